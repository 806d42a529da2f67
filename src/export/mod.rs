//! Scores in the formats that other tools take. Each format is a file, and a line in [`FORMATS`].

mod columns;
mod feedback;
mod gradebook;
mod gradescope_autograder;
mod mail;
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
    platforms::{
        self,
        formats::{RunFormat, ScoredRun},
    },
    report::Store,
};
use source::Class;

pub use feedback::Destination;

/// The formats that no platform's file describes.
const OWN_FORMATS: &[Format] = &[
    xlsx::FORMAT,
    feedback::FORMAT,
    gradescope_autograder::FORMAT,
];

/// Every format, in the order of `--help`: those for a class, and then the others by their platform.
pub fn formats() -> Vec<Format> {
    let mut formats = Vec::new();
    for &platform in platforms::ALL {
        let name = platform.name;
        formats.extend(platform.gradebook.iter().map(|format| Format {
            name,
            about: format.about,
            file: format.file,
            make: Make::Gradebook(gradebook::Gradebook { platform, format }),
        }));
        formats.extend(platform.run.iter().map(|format| Format {
            name,
            about: format.about,
            file: format.file,
            make: Make::FromRun(format),
        }));
    }
    formats.extend(OWN_FORMATS);
    let platform = |name: &str| {
        platforms::ALL
            .iter()
            .position(|platform| name.starts_with(platform.name))
    };
    formats.sort_by_key(|format| (!format.is_of_class()).then(|| platform(format.name)));
    formats
}

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    file: &'static str,
    make: Make,
}

impl Format {
    fn is_of_class(&self) -> bool {
        matches!(
            self.make,
            Make::Gradebook(_) | Make::FromClass(_) | Make::Several(_)
        )
    }
}

/// Gives the file's content, and adds what there is to say of it.
#[derive(Clone, Copy)]
enum Make {
    Gradebook(gradebook::Gradebook),
    FromClass(fn(&Class, &mut Told) -> Result<Vec<u8>>),
    Several(fn(&Class, &mut Told) -> Result<Written>),
    FromRun(&'static RunFormat),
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
    formats()
        .into_iter()
        .filter(Format::is_of_class)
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
            Make::Gradebook(sheet) => self.of_class(&mut told, |class, told| {
                gradebook::fill(class, &sheet, told).map(one)
            })?,
            Make::FromClass(make) => {
                self.of_class(&mut told, |class, told| make(class, told).map(one))?
            }
            Make::Several(make) => self.of_class(&mut told, make)?,
            Make::FromProblems(make) => {
                make(self, &mut told).map(|packed| (packed.folder, one(packed.bytes)))?
            }
            Make::FromRun(format) => {
                let folder = self
                    .out
                    .clone()
                    .unwrap_or(self.root.join(crate::course::REPORTS));
                // The last student's score must not stand in for this one's.
                let _ = std::fs::remove_file(folder.join(self.format.file));
                let run = ScoredRun {
                    report: &source::read_run(self, &folder)?,
                    count_problems: &|| source::count_problems(self),
                };
                let bytes = (format.write)(&run, &mut told)?;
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
