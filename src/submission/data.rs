//! The data files of a hand-in, which lie beside its program as it runs.

use std::{fs, path::Path};

use super::{
    HandedFile, Proof, State, archive,
    choose::{Candidate, PathMatch, Search, place_beside, short_name},
};
use crate::{
    file_name::{base_name, extension, stem, unnumbered},
    languages::file_kinds,
    model::{DataFile, MIB, Program, Source},
    problem::{
        Setup,
        suite::{Suite, is_configuration},
    },
    source::SourceFile,
    text,
};

/// For one program's data, in all.
pub const MAX_DATA_BYTES: u64 = 64 * MIB;
const MAX_FILES: usize = 1000;
const LONGEST_NAME: usize = 255;
/// Compiled code would run without anybody having read it, and reports and videos are no program's data.
const NO_DATA: &str =
    "class jar pyc pyo so o a exe dll obj pdb gch pdf doc docx odt ppt pptx mp4 mov mkv";

/// Whether a file that is no source may be data.
pub fn may_be_data(name: &str) -> bool {
    !NO_DATA
        .split(' ')
        .any(|ending| ending.eq_ignore_ascii_case(extension(name)))
        && name.split('/').all(|part| part.len() <= LONGEST_NAME)
}

impl DataFile {
    pub(super) fn read(name: &str, path: &Path) -> Option<Self> {
        let hash = blake3::Hasher::new()
            .update_reader(fs::File::open(path).ok()?)
            .ok()?
            .finalize();
        Some(Self {
            name: name.to_owned(),
            hash: hash.to_hex()[..32].to_owned(),
            path: Some(path.to_owned()),
        })
    }
}

impl HandedFile {
    /// `None` if it cannot be read, or is larger than `most` bytes.
    pub(super) fn as_data(&self, name: &str, most: u64) -> Option<DataFile> {
        match &self.state {
            State::At(path) | State::Data(path) if size_of(path) <= most => {
                DataFile::read(name, path)
            }
            _ => None,
        }
    }
}

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(u64::MAX, |about| about.len())
}

/// The paths by which a program in the folder `root` may look for a file, each with its distance. Students run their
/// code from its own folder or from one above it, and an IDE puts `resources/` on the class path. `is_named` tells the
/// folders that the code names, as the start of a path or as its package.
fn names_from(
    root: &str,
    file: &str,
    is_named: impl Fn(&str) -> bool + Copy,
) -> Vec<(usize, String)> {
    let (mut above, mut steps) = (root, 0);
    while !file.starts_with(above) {
        above = above.trim_end_matches('/');
        (above, steps) = (&above[..above.len() - base_name(above).len()], steps + 1);
    }
    let inner = &file[above.len()..];
    let mut names = vec![(steps, inner.to_owned())];
    names.extend((steps == 1).then(|| (steps, format!("../{inner}"))));
    names.extend(
        inner
            .rsplit_once("resources/")
            .map(|(_, resource)| (steps + 1, resource.to_owned())),
    );
    let starts = above.match_indices('/').map(|(at, _)| at + 1).chain([0]);
    let longer = starts.filter(|&at| at < above.len() && above[at..].split('/').all(is_named));
    names.extend(longer.map(|at| (steps + 1, file[at..].to_owned())));
    // A platform numbers a file that is handed in a second time.
    names.extend(
        Some(unnumbered(inner))
            .filter(|plain| plain != inner)
            .map(|plain| (steps + 1, plain)),
    );
    names
}

/// Whether two names cannot both be files of one folder.
fn clash(first: &str, second: &str) -> bool {
    Path::new(first).starts_with(second) || Path::new(second).starts_with(first)
}

/// A program's sources, which tell by their strings what files they open.
#[derive(Clone, Copy)]
struct Code<'c>(&'c [&'c SourceFile<'c>]);

impl Code<'_> {
    fn quotes(self, name: &str) -> bool {
        self.0.iter().any(|source| source.quotes(name))
    }

    /// Whether it has the folder in a path, or as its package.
    fn names_folder(self, name: &str) -> bool {
        name.is_empty() || self.quotes(name) || self.0.iter().any(|source| source.mentions(name))
    }

    /// The path as its strings spell it, where only Windows would find the file so: in another letter case, or with `\`.
    fn windows_spellings(self, path: &str) -> Vec<String> {
        let as_quoted = |part: &str| {
            let mut quoted = self.0.iter().flat_map(|source| &source.outline.quoted);
            let other = quoted.find(|own| own.eq_ignore_ascii_case(part));
            other
                .filter(|_| !self.quotes(part))
                .cloned()
                .unwrap_or(part.into())
        };
        let parts = Vec::from_iter(path.split('/').map(as_quoted));
        let is_written = |separator: &str| {
            let written = parts.join(separator);
            self.0.iter().any(|source| source.text.contains(&written))
        };
        let mut spellings = vec![parts.join("/")];
        spellings.extend((is_written("\\") || is_written("\\\\")).then(|| parts.join("\\")));
        spellings.retain(|spelling| spelling != path);
        spellings
    }

    /// Whether it opens files at all. It may then put their names together in any way, or read them from another file.
    fn opens_files(self) -> bool {
        const OPENERS: &str =
            "open fopen ifstream fstream File FileReader FileInputStream Files Path read_to_string";
        OPENERS
            .split(' ')
            .any(|word| self.0.iter().any(|source| source.mentions(word)))
    }

    /// Whether it could make a part of this path from one of its strings.
    fn may_open(self, path: &str) -> bool {
        let is_quoted = |part| self.0.iter().any(|source| source.quotes_stem_of(part));
        path.split('/').any(|part| part != ".." && is_quoted(part))
    }
}

impl<'s> Search<'s> {
    /// The folder of the hand-in that the program's names start from.
    fn root_of(&self, program: &Program) -> Option<&str> {
        let start = program.files.first()?;
        let same = || {
            self.contents
                .sources
                .iter()
                .filter(|source| source.text == start.text)
        };
        let source = same()
            .find(|source| source.name.ends_with(&start.name))
            .or(same().next())?;
        let inner = &start.name[..start.name.len() - base_name(&start.name).len()];
        Some(
            source
                .folder()
                .strip_suffix(inner)
                .unwrap_or(source.folder()),
        )
    }

    /// Whether the problem decides what lies under this name. A file of the student's must not stand in for one that a
    /// case leaves out on purpose, or that the program is to write.
    fn is_the_problems(&self, name: &str) -> bool {
        if let Some(suite) = self.problem.task.suite() {
            let is_named =
                |bytes: &[u8]| memchr::memmem::find(bytes, base_name(name).as_bytes()).is_some();
            let configures = is_configuration(name) || file_kinds::is_plugin(name);
            return configures
                || suite
                    .files
                    .iter()
                    .any(|file| is_named(&file.bytes) || clash(&file.name, name));
        }
        self.problem.cases().any(|(_, case)| {
            let Setup { files, writes, .. } = &case.setup;
            // The program may have to make the folder of a file that it writes.
            let written = writes.iter().filter_map(|file| file.name.split('/').next());
            let files = files.iter().map(|file| &*file.name).chain(written);
            let arguments = case
                .setup
                .args
                .iter()
                .map(|word| word.trim_start_matches("./"));
            files.into_iter().any(|own| clash(own, name))
                || arguments.into_iter().any(|word| word == name)
        })
    }

    /// The names under which the program is offered a file or a folder of the hand-in.
    fn offered_names(&self, code: Code, root: &str, file: &str) -> Vec<(usize, String)> {
        let mut names = names_from(root, file, |folder| code.names_folder(folder));
        for (distance, name) in names.clone() {
            let spellings = code.windows_spellings(&name).into_iter();
            names.extend(spellings.map(|spelling| (distance + 1, spelling)));
        }
        // A framework reads files of its own accord, such as `test.txt`, so there the student's code must have a use for one.
        names.retain(|(_, name)| {
            let is_inert = !base_name(name).starts_with("test");
            (self.problem.task.suite().is_none()
                || code.may_open(name)
                || is_inert && code.opens_files())
                && !self.is_the_problems(name)
        });
        names
    }

    /// Something of the hand-in that the code names, and that can be no data: an archive, which was unpacked in its
    /// place, or a second program, which nothing builds.
    fn unusable(&self, code: Code) -> Option<String> {
        let parts = self
            .contents
            .hand_in
            .files
            .iter()
            .flat_map(|file| file.name.split('/'));
        let archive = parts
            .filter(|part| archive::strip_ending(part).is_some())
            .find(|part| code.quotes(part));
        let is_started = |file: &&SourceFile| {
            file.has_linker()
                && !file.lacks_main()
                && code.quotes(".")
                && code.quotes(stem(&file.name))
                && code.0.iter().all(|own| own.text != file.text)
        };
        let program = self.contents.sources.iter().find(is_started);
        let archive =
            archive.map(|name| format!("{name} was unpacked, and so is not beside the code"));
        archive.or(program.map(|file| {
            format!(
                "the code starts {} as a second program, which only a suite's `build` can make",
                file.name
            )
        }))
    }

    /// Gives the program its data files. Says what its code names and cannot have.
    fn add_data_files(&self, program: &mut Program) -> Option<String> {
        let is_in_program =
            |file: &&SourceFile| program.files.iter().any(|own| own.text == file.text);
        let sources = Vec::from_iter(self.contents.sources.iter().filter(is_in_program));
        let (root, code) = (self.root_of(program)?, Code(&sources));
        let mut offers = Vec::new();
        for file in self
            .other_files()
            .map(|other| other.file)
            .filter(|file| may_be_data(&file.name))
        {
            let names = self.offered_names(code, root, &file.name).into_iter();
            offers
                .extend(names.map(|(distance, name)| {
                    (!code.quotes(base_name(&name)), distance, name, file)
                }));
        }
        offers.sort_by(|a, b| (a.0, a.1, &a.2).cmp(&(b.0, b.1, &b.2)));
        let (mut data, mut room, mut left_out) = (program.data.clone(), MAX_DATA_BYTES, None);
        let is_free = |name: &str, data: &[DataFile]| {
            let mut taken = data
                .iter()
                .map(|own| &own.name)
                .chain(program.files.iter().map(|own| &own.name));
            taken.all(|own| !clash(own, name))
        };
        for (is_unquoted, _, name, file) in offers {
            if !is_free(&name, &data) {
                continue;
            }
            match (data.len() < MAX_FILES)
                .then(|| file.as_data(&name, room))
                .flatten()
            {
                Some(read) => {
                    room = room.saturating_sub(read.path.as_deref().map_or(0, size_of));
                    data.push(read);
                }
                None if is_unquoted => {}
                None => left_out = left_out.or(Some(&file.name)),
            }
        }
        for folder in self
            .contents
            .hand_in
            .folders
            .iter()
            .filter(|folder| may_be_data(folder) && code.may_open(base_name(folder)))
        {
            for (_, name) in self.offered_names(code, root, folder) {
                let (name, hash, path) = (name + "/", String::new(), None);
                data.extend(is_free(&name, &data).then_some(DataFile { name, hash, path }));
            }
        }
        let lack = left_out.map(|name| {
            format!(
                "{} could not be put beside the code, whose data may be {} MiB in {MAX_FILES} files, without links and hidden files",
                text::shorten(name, 200),
                MAX_DATA_BYTES / MIB
            )
        });
        let lack = lack.or(self.unusable(code));
        program.data = data;
        lack
    }

    /// Where a file that is no source belongs in a suite's build, if the reference has it too or the code names it.
    fn place_in_build(
        &self,
        suite: &'s Suite,
        file: &HandedFile,
        candidate: &Candidate,
    ) -> Option<String> {
        let name = unnumbered(&file.name);
        let expected = suite.expected.iter();
        let namesakes = expected.filter(|own| short_name(&own.name) == short_name(&name));
        if let Some(own) = namesakes.max_by_key(|own| PathMatch::new(&name, &own.name)) {
            return Some(own.name.clone());
        }
        // A name may be put together from its ending, as in `f"{level}.txt"`. Java finds a bundle by its stem.
        let is_quoted = |user: &SourceFile| {
            user.quotes(base_name(&name))
                || !extension(&name).is_empty() && user.quotes(&format!(".{}", extension(&name)))
                || name.ends_with(".properties") && user.quotes(stem(&name))
        };
        let mut users = candidate
            .sources
            .iter()
            .zip(&candidate.start.programs[0].files);
        let (user, placed) = users.find(|(user, _)| is_quoted(user))?;
        // A file that the tests name may be one that the code is to write.
        let is_barred = (self.is_the_problems(&name) || self.staffs(suite, &name).is_some())
            && !name.ends_with(".md");
        (!is_barred).then(|| match name.rsplit_once("resources/") {
            Some((_, inside)) => inside.to_owned(),
            None => place_beside(&name, user, &placed.name),
        })
    }

    /// Adds the files that a suite's build may read. Gives one that cannot be read, or has several versions.
    fn add_to_build(&self, suite: &'s Suite, candidate: &mut Candidate) -> Option<&'s String> {
        let mut left_out = None;
        for file in self.other_files().map(|other| other.file) {
            let Some(name) = self.place_in_build(suite, file, candidate) else {
                continue;
            };
            let program = &mut candidate.start.programs[0];
            let text = file.source_text().filter(|text| !text.contains('\0'));
            // The tests may ask for a file that is no program's data, such as a report.
            let is_expected = suite.expected.iter().any(|own| own.name == name);
            let is_new_data = (is_expected || may_be_data(&name))
                && program.data.iter().all(|own| own.name != name);
            match (text, program.files.iter().find(|own| own.name == name)) {
                (Some(text), None) => program.files.push(Source { name, text }),
                (Some(text), Some(own)) if own.text == text => {}
                (None, None) if is_new_data => match file.as_data(&name, MAX_DATA_BYTES) {
                    Some(data) => program.data.push(data),
                    None => left_out = Some(&file.name),
                },
                _ => left_out = Some(&file.name),
            }
        }
        left_out
    }

    /// Adds the files that `hand_in` states and that the program does not hold as text. Gives one that is too large.
    fn add_stated(candidate: &mut Candidate<'s>) -> Option<&'s String> {
        let (program, mut room) = (&mut candidate.start.programs[0], MAX_DATA_BYTES);
        for (other, place) in &candidate.stated {
            if program.files.iter().all(|own| own.name != *place) {
                let Some(data) = other.file.as_data(place, room) else {
                    return Some(&other.file.name);
                };
                room = room.saturating_sub(data.path.as_deref().map_or(0, size_of));
                program.data.push(data);
            }
        }
        None
    }

    /// Gives a candidate's programs their data. If they lack some, only full marks stand.
    pub fn add_data(&self, candidate: &mut Candidate<'s>) {
        let task = &self.problem.task;
        let left_out = match task.suite() {
            _ if !task.hand_in.is_empty() => Self::add_stated(candidate),
            Some(suite) => self
                .add_to_build(suite, candidate)
                .filter(|_| self.named.is_empty()),
            None => None,
        };
        let mut lack = left_out.map(|name| format!("{name} could not be put beside the code"));
        if task.hand_in.is_empty() {
            for program in &mut candidate.start.programs {
                lack = lack.or(self.add_data_files(program));
            }
        }
        if let Some(cause) = lack {
            candidate.require(Proof::FullMarks, cause);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_offered_under_each_path_that_the_student_may_have_used() {
        for (root, file, names) in [
            ("", "words.txt", "words.txt"),
            ("hw.zip/hw/", "hw.zip/hw/data/words.txt", "data/words.txt"),
            (
                "hw/src/",
                "hw/data/words.txt",
                "data/words.txt ../data/words.txt",
            ),
            ("src/main/java/", "words.txt", "words.txt"),
            (
                "main/java/app/",
                "main/resources/words.txt",
                "resources/words.txt words.txt",
            ),
            ("hw/app/", "hw/app/words.txt", "words.txt app/words.txt"),
            ("", "words-1.txt", "words-1.txt words.txt"),
        ] {
            let found = Vec::from_iter(
                names_from(root, file, |folder| ["", "app"].contains(&folder))
                    .into_iter()
                    .map(|(_, name)| name),
            );
            assert_eq!(found.join(" "), names);
        }
    }
}
