//! Scores in the formats that other tools take. Each format is a file, and a line in [`FORMATS`].

mod autolab;
mod brightspace;
mod canvas;
mod columns;
mod feedback;
mod gradebook;
pub mod gradescope;
mod gradescope_autograder;
mod mail;
mod moodle;
mod source;
mod titles;
mod xlsx;

use std::{io::Write, path::PathBuf};

use crate::{
    autograder::Packed,
    class::grades::Grades,
    course::Wanted,
    error::{Result, usage},
    model::{Told, Visibility},
    report::Store,
};
use source::{Class, Run};

pub use feedback::Destination;

pub const FORMATS: [Format; 8] = [
    canvas::FORMAT,
    moodle::FORMAT,
    brightspace::FORMAT,
    xlsx::FORMAT,
    feedback::FORMAT,
    gradescope::FORMAT,
    gradescope_autograder::FORMAT,
    autolab::FORMAT,
];

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    file: &'static str,
    make: Make,
}

/// Gives the file's content, and adds what there is to say of it.
#[derive(Clone, Copy)]
enum Make {
    FromClass(fn(&Class, &mut Told) -> Result<Vec<u8>>),
    Several(fn(&Class, &mut Told) -> Result<Written>),
    FromRun(fn(&Run, &mut Told) -> Result<Vec<u8>>),
    FromProblems(fn(&Request, &mut Told) -> Result<Packed>),
}

/// By their names in the reports' folder.
struct Written {
    /// The file, or the folder that holds them all.
    place: &'static str,
    files: Vec<(String, Vec<u8>)>,
    removed: Vec<String>,
}

impl Written {
    fn one(name: &'static str, bytes: Vec<u8>) -> Self {
        Self {
            place: name,
            files: vec![(name.into(), bytes)],
            removed: Vec::new(),
        }
    }
}

/// The files that are out of date once a standing score moves.
pub fn gradebook_files() -> impl Iterator<Item = &'static str> {
    FORMATS
        .into_iter()
        .filter(|format| matches!(format.make, Make::FromClass(_) | Make::Several(_)))
        .map(|format| format.file)
        .chain([mail::FOLDER])
}

pub struct Request {
    pub root: PathBuf,
    pub format: Format,
    pub assignment: Option<String>,
    pub roster: Option<PathBuf>,
    pub column: Option<String>,
    pub scale: bool,
    /// Where the hand-ins came from, if `None`.
    pub to: Option<Destination>,
    pub binary: Option<PathBuf>,
    pub visibility: Option<Visibility>,
    pub problems: Vec<String>,
    pub out: Option<PathBuf>,
}

impl Request {
    fn of_class(
        &self,
        told: &mut Told,
        make: impl FnOnce(&Class, &mut Told) -> Result<Written>,
    ) -> Result<(PathBuf, Written)> {
        let wanted = Wanted {
            name: self.assignment.as_deref(),
            problems: &self.problems,
            column: self.column.as_deref(),
            ..Wanted::default()
        };
        let grades = Grades::open(&self.root, &wanted, self.out.as_deref())?;
        let class = Class::read(self, &grades)?;
        let written = make(&class, told)?;
        told.warnings.extend(class.warnings);
        Ok((class.folder, written))
    }

    pub fn write(&self) -> Result<Told> {
        let autograder = gradescope_autograder::FORMAT.name;
        let own_options = [
            ("--to", self.to.is_some(), feedback::FORMAT.name),
            ("--binary", self.binary.is_some(), autograder),
            ("--visibility", self.visibility.is_some(), autograder),
        ];
        if let Some((option, _, format)) = own_options
            .into_iter()
            .find(|&(_, is_given, format)| is_given && format != self.format.name)
        {
            return Err(usage!(
                "{option} is for `grader export {format}`; leave it out"
            ));
        }
        let mut told = Told::default();
        let one = |bytes| Written::one(self.format.file, bytes);
        let (folder, written) = match self.format.make {
            Make::FromClass(make) => {
                self.of_class(&mut told, |class, told| make(class, told).map(one))?
            }
            Make::Several(make) => self.of_class(&mut told, make)?,
            Make::FromProblems(make) => {
                make(self, &mut told).map(|packed| (packed.folder, one(packed.bytes)))?
            }
            Make::FromRun(make) => {
                let folder = self
                    .out
                    .clone()
                    .unwrap_or(self.root.join(crate::course::REPORTS));
                // The last student's score must not stand in for this one's.
                let _ = std::fs::remove_file(folder.join(self.format.file));
                let bytes = make(&Run::read(self, &folder)?, &mut told)?;
                (folder, one(bytes))
            }
        };
        let mut store = Store::open(&folder)?;
        for (name, bytes) in &written.files {
            store.add(name, |file| file.write_all(bytes))?;
        }
        written
            .removed
            .into_iter()
            .for_each(|name| store.remove(name));
        store.commit()?;
        let place = if matches!(self.format.make, Make::FromRun(_)) {
            0
        } else {
            told.lines.len()
        };
        told.lines.insert(
            place,
            format!("Wrote {}", folder.join(written.place).display()),
        );
        Ok(told)
    }
}
