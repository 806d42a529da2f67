//! Scores in the formats that other tools take. Each format is a file, and a line in [`FORMATS`].

mod autolab;
mod brightspace;
mod canvas;
mod columns;
mod gradebook;
mod gradescope;
mod moodle;
mod source;
mod titles;
mod xlsx;

use std::{io::Write, path::PathBuf};

use crate::{course::Course, error::Result, model::Told, report::Store};
use source::{Class, Run};

pub const FORMATS: [Format; 6] = [
    canvas::FORMAT,
    moodle::FORMAT,
    brightspace::FORMAT,
    xlsx::FORMAT,
    gradescope::FORMAT,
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
    FromRun(fn(&Run, &mut Told) -> Result<Vec<u8>>),
}

/// The files that are out of date once a standing score moves.
pub fn gradebook_files() -> impl Iterator<Item = &'static str> {
    FORMATS
        .into_iter()
        .filter(|format| matches!(format.make, Make::FromClass(_)))
        .map(|format| format.file)
}

pub struct Request {
    pub root: PathBuf,
    pub format: Format,
    pub assignment: Option<String>,
    pub roster: Option<PathBuf>,
    pub column: Option<String>,
    pub scale: bool,
    pub problems: Vec<String>,
    pub out: Option<PathBuf>,
}

impl Request {
    pub fn write(&self) -> Result<Told> {
        let mut told = Told::default();
        let (folder, bytes) = match self.format.make {
            Make::FromClass(make) => {
                let course = Course::read(&self.root)?;
                let class = Class::read(self, &course)?;
                let bytes = make(&class, &mut told)?;
                told.warnings.extend(class.warnings);
                (class.folder, bytes)
            }
            Make::FromRun(make) => {
                let folder = self
                    .out
                    .clone()
                    .unwrap_or(self.root.join(crate::course::REPORTS));
                // The last student's score must not stand in for this one's.
                let _ = std::fs::remove_file(folder.join(self.format.file));
                let bytes = make(&Run::read(self, &folder)?, &mut told)?;
                (folder, bytes)
            }
        };
        let mut store = Store::open(&folder)?;
        store.add(self.format.file, |file| file.write_all(&bytes))?;
        store.commit()?;
        let place = if matches!(self.format.make, Make::FromRun(_)) {
            0
        } else {
            told.lines.len()
        };
        told.lines.insert(
            place,
            format!("Wrote {}", folder.join(self.format.file).display()),
        );
        Ok(told)
    }
}
