//! Reads a class's folder or a platform's download, and sorts its files into one hand-in for each student.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use rayon::prelude::*;

use super::{
    HandIn, HandedFile, Reader, Selector, archive, files::State, given::note_common_files,
    uploads::newest_attempt,
};
use crate::{
    cache::Key,
    error::{AtPath, Result, usage},
    file_name::stem,
    platforms::{
        Platform,
        naming::{self, Entry, Owner, Owners},
    },
    text,
};

/// The most hand-ins in one download. A path with more is taken to be something other than a class.
const MAX_HAND_INS: usize = 20_000;

/// The hand-ins in one folder or archive that the TA named.
#[derive(Debug, Clone, Default)]
pub struct Download {
    /// The name of its file or folder, without the folders above.
    pub name: String,
    /// Each student's newest attempt, ordered by id. It holds the earlier ones.
    pub hand_ins: Vec<HandIn>,
    /// The platform that named its entries; `None` for a plain folder.
    pub platform: Option<&'static Platform>,
    /// The titles of the assignments that appear in the platform's file names.
    pub titles: BTreeSet<String>,
    /// The path was one student's work, not a class's.
    pub is_one_student: bool,
    /// The files at the top level that were taken for the TA's own, such as a roster. A README is not listed.
    pub paperwork: Vec<String>,
}

/// Reads a file, a folder or an archive as one student's work.
pub fn read_one(reader: &Reader, path: &Path) -> Result<HandIn> {
    let whole = path.canonicalize().reading(path)?;
    let name = text::visible_line(text::decode(
        path.file_name()
            .or(whole.file_name())
            .unwrap_or_default()
            .as_encoded_bytes(),
    ));
    let (id, files, above) = if whole.is_dir() {
        (name, Reader::list_folder(path)?, whole.as_path())
    } else if whole.is_file() {
        let id = archive::strip_ending(&name)
            .unwrap_or(stem(&name))
            .to_owned();
        (
            id,
            vec![HandedFile {
                name,
                state: State::At(whole.clone()),
            }],
            whole.parent().unwrap_or(&whole),
        )
    } else {
        return Err(usage!(
            "{}: this is not a file, folder or archive",
            path.display()
        ));
    };
    // Only folders inside the current one say anything about the work.
    let here = std::env::current_dir().unwrap_or_default();
    let context = above
        .strip_prefix(here)
        .unwrap_or(Path::new(above.file_name().unwrap_or_default()));
    let (files, folders) = reader.open_archives(files)?;
    Ok(HandIn {
        id,
        files,
        folders,
        context: context.to_string_lossy().into_owned(),
        ..HandIn::default()
    })
}

/// Whether a file looks like the TA's own, such as a roster or a README at the top of the class's folder.
fn is_paperwork(name: &str) -> bool {
    let lower = name.to_lowercase();
    let endings = [".csv", ".tsv", ".xlsx", ".md", ".json", ".toml", ".yml"];
    !name.contains('/')
        && (stem(&lower) == "readme"
            || lower == "index.html"
            || endings.iter().any(|ending| lower.ends_with(ending)))
}

/// The owner of a file that no platform has named: `<student>/…`, `<student>.<ext>` or `<student>.zip`.
fn owner_by_path(file: &HandedFile) -> Owner {
    match file.name.split_once('/') {
        Some((id, rest)) => Owner::new(id, None, rest),
        None if file.state == State::Folder => Owner::new(&file.name, None, ""),
        None => Owner::new(
            archive::strip_ending(&file.name).unwrap_or(stem(&file.name)),
            None,
            &file.name,
        ),
    }
}

/// Drops clutter at the top of a class's folder, which is the TA's and no student's.
fn without_top_level_clutter(mut files: Vec<HandedFile>) -> Vec<HandedFile> {
    files.retain(|file| {
        file.name.split('/').next() != Some("venv")
            && (file.state != State::Skipped || file.name.contains('/'))
    });
    files
}

/// The distinct names at the top level, without the TA's own files.
fn top_names(files: &[HandedFile]) -> Vec<&str> {
    let mut names: Vec<&str> = files
        .iter()
        .filter(|file| !is_paperwork(&file.name))
        .filter_map(|file| file.name.split('/').next())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// If a single folder or archive holds everything, returns its name and its content.
fn open_wrapper(reader: &Reader, files: &[HandedFile]) -> Option<(String, Vec<HandedFile>)> {
    let [only] = top_names(files)[..] else {
        return None;
    };
    let inside = match files
        .iter()
        .find(|file| file.name == only)
        .and_then(HandedFile::path)
    {
        Some(path) => archive::strip_ending(only).and_then(|_| reader.list_archive(path).ok())?,
        None => {
            let prefix = format!("{only}/");
            let inner = |file: &HandedFile| {
                Some(HandedFile {
                    name: file.name.strip_prefix(&prefix)?.into(),
                    ..file.clone()
                })
            };
            files.iter().filter_map(inner).collect()
        }
    };
    Some((only.to_owned(), without_top_level_clutter(inside)))
}

/// Whether the files are one student's work. That is so if at least half of the top-level names are those of problems,
/// `src` or `main`; a class has students' names there.
fn is_one_students(files: &[HandedFile], selector: &Selector) -> bool {
    let names = top_names(files);
    let is_work_name = |name: &str| {
        ["src", "main"].contains(&&*name.to_lowercase()) || selector.is_problem_name(name)
    };
    let work_names = names.iter().filter(|name| is_work_name(stem(name))).count();
    work_names > 0 && work_names * 2 >= names.len()
}

/// The platform, the files at the level of the students' names, and each file's owners.
type StudentEntries = (Option<&'static Platform>, Vec<HandedFile>, Owners);

/// Descends through folders and archives that wrap everything, to the level at which the students' names stand.
fn find_students(
    reader: &Reader,
    selector: &Selector,
    top: Vec<HandedFile>,
    is_archive: bool,
) -> Result<StudentEntries> {
    const MAX_WRAPPERS: usize = 4;
    let mut plain = without_top_level_clutter(top);
    let mut level = plain.clone();
    for _ in 0..MAX_WRAPPERS {
        let entries = Vec::from_iter(level.iter().map(|file| Entry {
            name: &file.name,
            path: file.path(),
            may_be_work: file.state != State::Folder && !is_paperwork(&file.name),
        }));
        if let Some((platform, owners)) = naming::recognise(&entries, &reader.zone)? {
            return Ok((Some(platform), level, owners));
        }
        let Some((name, inside)) = open_wrapper(reader, &level) else {
            break;
        };
        // A folder's only child is its only student; an archive's is mostly the folder that was zipped.
        let holds_a_class = name.starts_with("submissions")
            || name.ends_with("-submissions")
            || is_archive && top_names(&inside).len() > 1;
        if holds_a_class && !is_one_students(&inside, selector) {
            plain = inside.clone();
        }
        level = inside;
    }
    let owners = vec![Vec::new(); plain.len()];
    Ok((None, plain, owners))
}

/// Hashes a download as it lies on the disk, without the TA's own files, to tell later whether it has changed.
pub fn digest_of(path: &Path) -> Result<String> {
    let files = match path.metadata().reading(path)?.is_dir() {
        true => Reader::list_folder(path)?,
        false => vec![HandedFile {
            name: String::new(),
            state: State::At(path.to_owned()),
        }],
    };
    let is_work = |file: &&HandedFile| {
        file.state != State::Skipped && (!is_paperwork(&file.name) || naming::is_index(&file.name))
    };
    let digests: Vec<String> = files
        .par_iter()
        .filter(is_work)
        .map(|file| file.add_to_key(Key::default()).finish())
        .collect();
    Ok(digests.iter().fold(Key::default(), Key::with).finish())
}

/// Reads a class's download. A path that turns out to be one student's work gives a class of one.
pub fn read_class(reader: &Reader, selector: &Selector, path: &Path) -> Result<Download> {
    let name = text::visible_line(
        path.file_name()
            .unwrap_or(path.as_os_str())
            .as_encoded_bytes(),
    );
    let is_archive = !path.metadata().reading(path)?.is_dir();
    let one_student = || {
        Ok(Download {
            hand_ins: vec![read_one(reader, path)?],
            name: name.clone(),
            is_one_student: true,
            ..Download::default()
        })
    };
    if is_archive
        && reader
            .languages
            .of_source(&path.to_string_lossy())
            .is_some()
    {
        return one_student();
    }
    let top = if is_archive {
        reader.list_archive(path)?
    } else {
        Reader::list_folder(path)?
    };
    let (platform, files, owners) = find_students(reader, selector, top, is_archive)?;
    if platform.is_none() && is_one_students(&files, selector) {
        return one_student();
    }

    let mut class = Download {
        name,
        platform,
        ..Download::default()
    };
    let mut students: BTreeMap<String, Vec<(Owner, State)>> = BTreeMap::new();
    for (file, mut owners) in files.into_iter().zip(owners) {
        if owners.is_empty() {
            let is_essay = reader.reads_any_text && file.name.ends_with(".md");
            let may_be_work = (is_essay || reader.is_of_a_stated_type(&file.name))
                && !stem(&file.name).eq_ignore_ascii_case("readme");
            if file.state != State::Folder && is_paperwork(&file.name) && !may_be_work {
                if !stem(&file.name).eq_ignore_ascii_case("readme") {
                    class.paperwork.push(file.name);
                }
                continue;
            } else if platform.is_some() && file.state == State::Folder {
                continue;
            }
            owners.push(owner_by_path(&file));
        }
        for owner in owners.into_iter().filter(|owner| !owner.id.is_empty()) {
            class.titles.extend(owner.title.clone());
            students
                .entry(owner.id.clone())
                .or_default()
                .push((owner, file.state.clone()));
        }
    }
    if students.len() > MAX_HAND_INS {
        return Err(usage!(
            "{}: this would be {} hand-ins, and a download may have {MAX_HAND_INS}; check that it is the class's",
            path.display(),
            students.len()
        ));
    }
    class.hand_ins = students
        .into_par_iter()
        .map(|(id, entries)| newest_attempt(reader, platform, id, entries))
        .collect::<Result<_>>()?;
    note_common_files(&mut class.hand_ins, reader.languages);
    if class.hand_ins.is_empty() {
        return Err(usage!(
            "{}: there are no hand-ins here; add <student>/, <student>.<ext> or <student>.zip",
            path.display()
        ));
    }
    Ok(class)
}
