//! Adds a hand-in's data files to its program, so that the program finds them when it runs.
//!
//! Students open files by paths that worked on their own machine, so each file is offered under every plausible path.
//! If a file that the code names cannot be supplied, that may be why tests fail. The student then gets a score only if
//! the program earns full marks anyway.

mod paths;
mod suite_build;
mod whole_hand_in;

use std::{fs, path::Path};

use super::{
    HandedFile, RequiredResult, State, archive,
    choose::{Candidate, Search},
};
use crate::{
    file_name::{base_name, extension, stem},
    languages::file_kinds,
    model::{DataFile, MIB, Program},
    problem::{Setup, suite::is_configuration},
    source::{SourceFile, folder_of},
    text,
};
use paths::{ProgramCode, lookup_paths};

/// The limit on the total size of one program's data files.
pub const MAX_DATA_BYTES: u64 = 64 * MIB;
const MAX_FILES: usize = 1000;
const LONGEST_NAME: usize = 255;
/// The extensions of files that are never data. Compiled code would run without anybody having read it, and no program
/// needs a report or a video.
const NO_DATA: &str =
    "class jar pyc pyo so o a exe dll obj pdb gch pdf doc docx odt ppt pptx mp4 mov mkv";

/// Whether a file that is not source code may be given to a program as data.
pub fn may_be_data(name: &str) -> bool {
    !NO_DATA
        .split(' ')
        .any(|ending| ending.eq_ignore_ascii_case(extension(name)))
        && name.split('/').all(|part| part.len() <= LONGEST_NAME)
}

impl DataFile {
    /// Hashes the file at `path`, which the program will see as `name`. Returns `None` if it cannot be read.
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
    /// This file as data called `name`, or `None` if it cannot be read or is larger than `most` bytes.
    pub(super) fn as_data(&self, name: &str, most: u64) -> Option<DataFile> {
        let path = self.stored_at().filter(|path| size_of(path) <= most)?;
        DataFile::read(name, path)
    }

    /// Where the content is on disk, also if the grader itself does not read it.
    fn stored_at(&self) -> Option<&Path> {
        match &self.state {
            State::At(path) | State::Data(path) => Some(path),
            _ => None,
        }
    }
}

/// The file's size, or `u64::MAX` if that is unknown, so that it exceeds every limit.
fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(u64::MAX, |about| about.len())
}

/// Whether two paths cannot both exist, because they are equal or one is a folder of the other.
fn paths_clash(first: &str, second: &str) -> bool {
    Path::new(first).starts_with(second) || Path::new(second).starts_with(first)
}

impl<'s> Search<'s> {
    /// The folder of the hand-in that the program's paths are relative to.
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
        let inner = folder_of(&start.name);
        Some(
            source
                .folder()
                .strip_suffix(inner)
                .unwrap_or(source.folder()),
        )
    }

    /// Whether this path is reserved for the problem. A student's file must not take the place of one that a case
    /// supplies, leaves out on purpose, or expects the program to write.
    fn is_reserved_path(&self, name: &str) -> bool {
        if let Some(suite) = self.problem.task.suite() {
            let is_named =
                |bytes: &[u8]| memchr::memmem::find(bytes, base_name(name).as_bytes()).is_some();
            let configures = is_configuration(name) || file_kinds::is_plugin(name);
            return configures
                || suite
                    .files
                    .iter()
                    .any(|file| is_named(&file.bytes) || paths_clash(&file.name, name));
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
                .map(|argument| argument.trim_start_matches("./"));
            files.into_iter().any(|path| paths_clash(path, name))
                || arguments.into_iter().any(|argument| argument == name)
        })
    }

    /// Lists the paths under which a file or a folder of the hand-in is offered to the program. Each has a distance,
    /// which is smaller for a more plausible path.
    fn offered_names(&self, code: ProgramCode, root: &str, file: &str) -> Vec<(usize, String)> {
        let mut names = lookup_paths(root, file, |folder| code.names_folder(folder));
        for (distance, name) in names.clone() {
            let spellings = code.windows_spellings(&name).into_iter();
            names.extend(spellings.map(|spelling| (distance + 1, spelling)));
        }
        // A test framework reads some files by itself, such as `test.txt`. So under a suite, the student's code must
        // have a use for the file.
        names.retain(|(_, name)| {
            let is_inert = !base_name(name).starts_with("test");
            (self.problem.task.suite().is_none()
                || self.problem.task.notebooks().is_some()
                || code.may_open(name)
                || is_inert && code.opens_files())
                && !self.is_reserved_path(name)
        });
        names
    }

    /// Describes something that the code names but that cannot be supplied as data: an archive, which has been
    /// unpacked, or a second program, which nothing builds.
    fn unavailable_resource(&self, code: ProgramCode) -> Option<String> {
        let parts = self
            .contents
            .hand_in
            .files
            .iter()
            .flat_map(|file| file.name.split('/'));
        let archive = parts
            .filter(|part| archive::strip_ending(part).is_some())
            .find(|part| code.quotes(part));
        // The code seems to run this file as `./name`: its strings have both parts of that path, and the file is not
        // part of the program.
        let is_started = |file: &&SourceFile| {
            file.has_linker()
                && !file.lacks_main()
                && code.quotes(".")
                && code.quotes(stem(&file.name))
                && code.0.iter().all(|source| source.text != file.text)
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

    /// Adds the hand-in's data files and folders to the program. Returns a message if the code names something that
    /// could not be added.
    fn add_data_files(&self, program: &mut Program) -> Option<String> {
        let is_in_program = |file: &&SourceFile| {
            program
                .files
                .iter()
                .any(|included| included.text == file.text)
        };
        let sources = Vec::from_iter(self.contents.sources.iter().filter(is_in_program));
        let (root, code) = (self.root_of(program)?, ProgramCode(&sources));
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
                .map(|file| &file.name)
                .chain(program.files.iter().map(|file| &file.name));
            taken.all(|path| !paths_clash(path, name))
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
        let shortfall = left_out.map(|name| {
            format!(
                "{} could not be put beside the code, whose data may be {} MiB in {MAX_FILES} files, without links and hidden files",
                text::shorten(name, 200),
                MAX_DATA_BYTES / MIB
            )
        });
        let shortfall = shortfall.or(self.unavailable_resource(code));
        program.data = data;
        shortfall
    }

    /// Adds as data the files that `hand_in` lists and that the program does not already hold as text. Returns the name
    /// of one that is too large.
    fn add_stated(candidate: &mut Candidate<'s>) -> Option<&'s String> {
        let (program, mut room) = (&mut candidate.start.programs[0], MAX_DATA_BYTES);
        for (other, place) in &candidate.stated {
            if program.files.iter().all(|source| source.name != *place) {
                let Some(data) = other.file.as_data(place, room) else {
                    return Some(&other.file.name);
                };
                room = room.saturating_sub(data.path.as_deref().map_or(0, size_of));
                program.data.push(data);
            }
        }
        None
    }

    /// Adds the data files to a candidate's programs. If any is missing, the score stands only with full marks.
    pub fn add_data(&self, candidate: &mut Candidate<'s>) {
        let task = &self.problem.task;
        let left_out = match task.suite() {
            _ if !task.hand_in.is_empty() => Self::add_stated(candidate),
            Some(suite) => {
                let left_out = self.add_to_build(suite, candidate);
                // If the TA has named the files to grade, a file that was left out raises no doubt.
                if self.named.is_empty() {
                    left_out
                } else {
                    None
                }
            }
            None => None,
        };
        let mut shortfall = left_out.map(|name| format!("{name} could not be put beside the code"));
        if task.hand_in.is_empty() {
            for program in &mut candidate.start.programs {
                shortfall = shortfall.or(match task.suite() {
                    Some(suite) if suite.framework.is_whole_checker() => {
                        self.add_whole_hand_in(suite, program)
                    }
                    _ => self.add_data_files(program),
                });
            }
        }
        if let Some(cause) = shortfall {
            candidate.require(RequiredResult::FullMarks, cause);
        }
    }
}
