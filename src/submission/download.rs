//! Sorts a folder's or a download's files into one hand-in for each student.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use rayon::prelude::*;

use super::{
    HandIn, HandedFile, Reader, Selector, archive,
    files::{State, without_clutter},
    given::note_common_files,
    platform::{self, Owner},
};
use crate::{
    cache::Key,
    error::{AtPath, Result, usage},
    file_name::stem,
    model::{Person, Platform},
    text,
};

/// A download with more is some other collection of files.
const MOST_HAND_INS: usize = 20_000;

#[derive(Debug, Clone, Default)]
pub struct Download {
    /// Its file or folder, without the folders above.
    pub name: String,
    /// Each student's newest, ordered by id.
    pub hand_ins: Vec<HandIn>,
    pub platform: Option<Platform>,
    /// The assignments that the platform's file names tell.
    pub titles: BTreeSet<String>,
    /// The path was one student's work, not a class's.
    pub is_one_student: bool,
    /// The files at its top that were taken for the TA's own, apart from a README.
    pub paperwork: Vec<String>,
}

/// A file, a folder or an archive, as one student's work.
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
            "{}: this is no file, folder or archive",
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

/// Clutter at the top of a class is the TA's, and no student's.
fn without_own_clutter(mut files: Vec<HandedFile>) -> Vec<HandedFile> {
    files.retain(|file| {
        file.name.split('/').next() != Some("venv")
            && (file.state != State::Skipped || file.name.contains('/'))
    });
    files
}

fn top_names(files: &[HandedFile]) -> Vec<&str> {
    let mut names: Vec<&str> = files
        .iter()
        .filter(|file| !platform::is_paperwork(&file.name))
        .filter_map(|file| file.name.split('/').next())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The name and the content of the one folder or archive that holds everything else.
fn unwrap(reader: &Reader, files: &[HandedFile]) -> Option<(String, Vec<HandedFile>)> {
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
    Some((only.to_owned(), without_own_clutter(inside)))
}

/// Most of its top is named after the problems, where a class's is named after students.
fn is_one_students(files: &[HandedFile], selector: &Selector) -> bool {
    let names = top_names(files);
    let is_own = |name: &str| {
        ["src", "main"].contains(&&*name.to_lowercase()) || selector.is_problem_name(name)
    };
    let own = names.iter().filter(|name| is_own(stem(name))).count();
    own > 0 && own * 2 >= names.len()
}

type Named = (Option<Platform>, Vec<HandedFile>, Vec<Vec<Owner>>);

/// Looks through wrappers for the level at which students' names stand.
fn find_students(
    reader: &Reader,
    selector: &Selector,
    top: Vec<HandedFile>,
    is_archive: bool,
) -> Result<Named> {
    const MOST_WRAPPERS: usize = 4;
    let mut plain = without_own_clutter(top);
    let mut level = plain.clone();
    for _ in 0..MOST_WRAPPERS {
        if let Some((platform, owners)) = platform::recognise(&level, &reader.zone)? {
            return Ok((Some(platform), level, owners));
        }
        let Some((name, inside)) = unwrap(reader, &level) else {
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

/// A hash of a download as it lies on the disk, without the TA's own files.
pub fn digest_of(path: &Path) -> Result<String> {
    let files = match path.metadata().reading(path)?.is_dir() {
        true => Reader::list_folder(path)?,
        false => vec![HandedFile {
            name: String::new(),
            state: State::At(path.to_owned()),
        }],
    };
    let is_work = |file: &&HandedFile| {
        file.state != State::Skipped
            && (!platform::is_paperwork(&file.name) || file.name == platform::GRADESCOPE_INDEX)
    };
    let digests: Vec<String> = files
        .par_iter()
        .filter(is_work)
        .map(|file| file.added_to(Key::default()).finish())
        .collect();
    Ok(digests.iter().fold(Key::default(), Key::with).finish())
}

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
            if file.state != State::Folder && platform::is_paperwork(&file.name) && !may_be_work {
                if !stem(&file.name).eq_ignore_ascii_case("readme") {
                    class.paperwork.push(file.name);
                }
                continue;
            } else if platform.is_some() && file.state == State::Folder {
                continue;
            }
            owners.push(platform::plain(&file));
        }
        for owner in owners.into_iter().filter(|owner| !owner.id.is_empty()) {
            class.titles.extend(owner.title.clone());
            students
                .entry(owner.id.clone())
                .or_default()
                .push((owner, file.state.clone()));
        }
    }
    if students.len() > MOST_HAND_INS {
        return Err(usage!(
            "{}: this would be {} hand-ins, and a download may have {MOST_HAND_INS}; check that it is the class's",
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

fn attempt(reader: &Reader, id: &str, entries: Vec<(Owner, State)>) -> Result<HandIn> {
    let mut hand_in = HandIn {
        id: id.to_owned(),
        ..HandIn::default()
    };
    let mut has_receipt = false;
    for (owner, state) in entries {
        has_receipt |= owner.file_name.is_none();
        // The platform's prefix hid a name such as `._Main.java`.
        hand_in.files.extend(
            owner
                .file_name
                .and_then(|name| without_clutter(&name, state)),
        );
        if owner.upload >= hand_in.number || hand_in.address.is_none() {
            hand_in.address = owner.address.or(hand_in.address);
        }
        hand_in.number = hand_in.number.max(owner.attempt).max(owner.upload);
        hand_in.person = Person {
            late: hand_in.person.late || owner.person.late,
            ..owner.person
        };
    }
    // Blackboard keeps what a student typed into the text box in the receipt.
    if has_receipt && hand_in.files.is_empty() {
        hand_in.files.push(HandedFile {
            name: "the platform's receipt".into(),
            state: State::Unread,
        });
    }
    (hand_in.files, hand_in.folders) = reader.open_archives(hand_in.files)?;
    Ok(hand_in)
}

fn newest_attempt(
    reader: &Reader,
    platform: Option<Platform>,
    id: String,
    entries: Vec<(Owner, State)>,
) -> Result<HandIn> {
    let mut by_attempt: BTreeMap<i128, Vec<(Owner, State)>> = BTreeMap::new();
    for entry in entries {
        by_attempt.entry(entry.0.attempt).or_default().push(entry);
    }
    let attempts = by_attempt
        .into_values()
        .map(|entries| attempt(reader, &id, entries));
    let mut earlier = attempts.collect::<Result<Vec<_>>>()?;
    for attempt in &mut earlier {
        attempt.has_forced_names = platform == Some(Platform::Autolab);
    }
    let newest = earlier.pop().unwrap_or_default();
    Ok(HandIn { earlier, ..newest })
}
