//! `grader export`: writes scores and feedback in the formats that other tools take.
//!
//! A platform's formats are described in its file in `platforms/`. Any other format is a file here, and an entry in
//! [`OWN_FORMATS`].

mod columns;
mod feedback;
mod grade_sheet;
mod gradescope_autograder;
mod mail;
mod members;
mod source;
mod titles;
mod xlsx;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use crate::{
    autograder::Packed,
    course::AssignmentQuery,
    error::{Result, usage},
    gradebook::open::AssignmentGrades,
    model::{Messages, Topic, Visibility, Warning},
    platforms::{
        self,
        formats::{RunFormat, ScoredRun},
    },
    report::Store,
};
use source::ClassExport;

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
            produce: Producer::GradeSheet(grade_sheet::GradeSheet { platform, format }),
        }));
        formats.extend(platform.run.iter().map(|format| Format {
            name,
            about: format.about,
            file: format.file,
            produce: Producer::FromRun(format),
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

/// One thing that `grader export` can write.
#[derive(Clone, Copy)]
pub struct Format {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its line in `--help`.
    pub about: &'static str,
    /// The name of its file in the reports folder.
    file: &'static str,
    produce: Producer,
}

impl Format {
    /// Whether it is made from a class's grades, and so goes out of date when a score moves.
    fn is_of_class(&self) -> bool {
        matches!(
            self.produce,
            Producer::GradeSheet(_) | Producer::FromClass(_) | Producer::SeveralFromClass(_)
        )
    }
}

/// What a format is made from, with the function that makes it. Each function returns the content, and adds its
/// messages for the TA.
#[derive(Clone, Copy)]
enum Producer {
    /// A platform's own sheet, filled in with the class's grades.
    GradeSheet(grade_sheet::GradeSheet),
    /// One file, from the class's grades.
    FromClass(fn(&ClassExport, &mut Messages) -> Result<Vec<u8>>),
    /// Any number of files, from the class's grades.
    SeveralFromClass(fn(&ClassExport, &mut Messages) -> Result<OutputFiles>),
    /// One file, from the last `grader run`.
    FromRun(&'static RunFormat),
    /// One file, from the problems alone.
    FromProblems(fn(&ExportRequest, &mut Messages) -> Result<Packed>),
}

/// The files that an export adds and removes, by their names in the reports folder.
struct OutputFiles {
    /// What to point the TA to: the one file, or the folder that holds them all.
    place: &'static str,
    files: Vec<(String, Vec<u8>)>,
    removed: Vec<String>,
}

impl OutputFiles {
    fn one(name: &'static str, bytes: Vec<u8>) -> Self {
        Self {
            place: name,
            files: vec![(name.into(), bytes)],
            removed: Vec::new(),
        }
    }
}

/// A warning that names the class's exports in the folder, if there are any. Callers show it when scores have moved.
pub fn outdated_exports(folder: &Path) -> Option<Warning> {
    let files = formats()
        .into_iter()
        .filter(Format::is_of_class)
        .map(|format| format.file)
        .chain([mail::FOLDER]);
    let outdated = Vec::from_iter(files.filter(|name| folder.join(name).exists()));
    (!outdated.is_empty()).then(|| {
        Topic::OutOfDate.warning(format!(
            "scores have moved since the last export ({}); export again",
            outdated.join(", ")
        ))
    })
}

/// The arguments of `grader export`.
pub struct ExportRequest {
    pub root: PathBuf,
    pub format: Format,
    pub assignment: Option<String>,
    pub roster: Option<PathBuf>,
    pub column: Option<String>,
    pub scale: bool,
    /// Where feedback goes. With `None`, it goes back to where the hand-ins came from.
    pub to: Option<Destination>,
    pub binary: Option<PathBuf>,
    pub visibility: Option<Visibility>,
    pub problems: Vec<String>,
    pub out: Option<PathBuf>,
}

impl ExportRequest {
    /// Opens the class's grades and runs `produce` on them. Returns the reports folder too.
    fn of_class(
        &self,
        messages: &mut Messages,
        produce: impl FnOnce(&ClassExport, &mut Messages) -> Result<OutputFiles>,
    ) -> Result<(PathBuf, OutputFiles)> {
        let wanted = AssignmentQuery {
            name: self.assignment.as_deref(),
            problems: &self.problems,
            column: self.column.as_deref(),
            ..AssignmentQuery::default()
        };
        let grades = AssignmentGrades::open(&self.root, &wanted, self.out.as_deref())?;
        let class = ClassExport::read(self, &grades)?;
        let written = produce(&class, messages)?;
        messages.warnings.extend(class.warnings);
        Ok((class.folder, written))
    }

    /// Makes the export, writes all its files in one commit, and returns what there is to tell the TA.
    pub fn write(&self) -> Result<Messages> {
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
        let mut messages = Messages::default();
        let one = |bytes| OutputFiles::one(self.format.file, bytes);
        let (folder, written) = match self.format.produce {
            Producer::GradeSheet(sheet) => self.of_class(&mut messages, |class, messages| {
                grade_sheet::fill(class, &sheet, messages).map(one)
            })?,
            Producer::FromClass(produce) => self.of_class(&mut messages, |class, messages| {
                produce(class, messages).map(one)
            })?,
            Producer::SeveralFromClass(produce) => self.of_class(&mut messages, produce)?,
            Producer::FromProblems(produce) => {
                produce(self, &mut messages).map(|packed| (packed.folder, one(packed.bytes)))?
            }
            Producer::FromRun(format) => {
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
                let bytes = (format.write)(&run, &mut messages)?;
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
        let place = if matches!(self.format.produce, Producer::FromRun(_)) {
            0
        } else {
            messages.lines.len()
        };
        messages.lines.insert(
            place,
            format!("Wrote {}", folder.join(written.place).display()),
        );
        Ok(messages)
    }
}
