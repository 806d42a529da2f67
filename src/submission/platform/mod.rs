//! How the course platforms name the entries of their bulk downloads.

mod autolab;
mod blackboard;
mod brightspace;
mod canvas;
mod gradescope;
mod moodle;

use jiff::tz::TimeZone;

use super::{HandedFile, archive, files::State};
use crate::{
    error::Result,
    file_name::stem,
    model::{Id, IdKind, Person, Platform},
    text,
};

/// Whose an entry is.
#[derive(Debug, Clone, Default)]
pub struct Owner {
    pub id: String,
    pub person: Person,
    /// Later attempts have greater numbers.
    pub attempt: i128,
    /// Canvas's number for the file, which grows with each upload.
    pub upload: i128,
    /// What the platform knows the hand-in by; see [`crate::model::Upload`].
    pub address: Option<String>,
    /// The assignment, where the name tells it.
    pub title: Option<String>,
    /// The student's own name for the file; `None` for the platform's paperwork.
    pub file_name: Option<String>,
}

fn owner(id: &str, name: Option<&str>, file_name: &str) -> Owner {
    let person = Person {
        name: name.filter(|name| !name.is_empty()).map(Into::into),
        ..Person::default()
    };
    Owner {
        id: id.to_owned(),
        person,
        attempt: 0,
        upload: 0,
        address: None,
        title: None,
        file_name: Some(file_name.to_owned()),
    }
}

impl Owner {
    fn by(mut self, kind: IdKind) -> Self {
        self.person.add_id(&self.id, Id::new(kind, &self.id));
        self
    }
}

/// `<student>/…`, `<student>.<ext>` or `<student>.zip`.
pub fn plain(file: &HandedFile) -> Owner {
    match file.name.split_once('/') {
        Some((id, rest)) => owner(id, None, rest),
        None if file.state == State::Folder => owner(&file.name, None, ""),
        None => owner(
            archive::strip_ending(&file.name).unwrap_or(stem(&file.name)),
            None,
            &file.name,
        ),
    }
}

fn read_text(file: &HandedFile) -> Option<String> {
    text::read(file.path()?).ok()
}

pub const GRADESCOPE_INDEX: &str = "submission_metadata.yml";

/// The platform that named most of the entries, and each entry's owners (several for a group).
pub fn recognise(
    files: &[HandedFile],
    zone: &TimeZone,
) -> Result<Option<(Platform, Vec<Vec<Owner>>)>> {
    if let Some(index) = files.iter().find(|file| file.name == GRADESCOPE_INDEX) {
        return Ok(Some((
            Platform::Gradescope,
            gradescope::owners(files, index)?,
        )));
    }
    let by_name = |parse: fn(&str) -> Option<Owner>| -> Vec<Vec<Owner>> {
        files
            .iter()
            .map(|file| parse(&file.name).into_iter().collect())
            .collect()
    };
    // Canvas's naming is the loosest, so it comes last.
    for platform in [
        Platform::Moodle,
        Platform::Brightspace,
        Platform::Blackboard,
        Platform::Autolab,
        Platform::Canvas,
    ] {
        let owners = match platform {
            Platform::Moodle => by_name(moodle::owner_of),
            Platform::Blackboard => blackboard::owners(files, zone),
            Platform::Brightspace => brightspace::owners(files, zone)?,
            Platform::Autolab => autolab::owners(files),
            _ => by_name(canvas::owner_of),
        };
        let work = || {
            files
                .iter()
                .zip(&owners)
                .filter(|(file, _)| file.state != State::Folder && !is_paperwork(&file.name))
        };
        let named: Vec<&Owner> = work().flat_map(|(_, owners)| owners).collect();
        let names_most =
            named.iter().any(|owner| !owner.id.is_empty()) && named.len() * 2 >= work().count();
        if names_most && (platform != Platform::Canvas || canvas::is_true_to(files)) {
            return Ok(Some((platform, owners)));
        }
    }
    Ok(None)
}

/// A TA's own file at the top of the class's folder.
pub fn is_paperwork(name: &str) -> bool {
    let lower = name.to_lowercase();
    let endings = [".csv", ".tsv", ".xlsx", ".md", ".json", ".toml", ".yml"];
    !name.contains('/')
        && (stem(&lower) == "readme"
            || lower == "index.html"
            || endings.iter().any(|ending| lower.ends_with(ending)))
}
