//! How a self-check builds and starts a student's code: with the grader's own driver, less what that asks of Linux.

mod c;
mod glue;
mod java;
mod python;
mod rust;

use super::{Subject, file, patterns::Patterns, plan::Data, under};
use crate::{
    build::stage::{Staged, stage},
    error::{Result, fault, usage},
    file_name::extension,
    languages::Driver,
    model::{Program, Source},
    problem::File,
};

/// Every system starts a file of this name.
pub const PROGRAM: &str = "program.exe";

pub struct Build {
    /// Written once, over the copies of the student's files.
    pub given: Vec<File>,
    /// Written before each run.
    pub beside: Vec<File>,
    /// What only this language's check reads.
    pub steps: Data,
}

/// What the check does to its copy of a student's file.
#[derive(Default)]
struct Rewrite {
    name: String,
    before: &'static str,
    after: String,
    changes: &'static [(&'static str, &'static str)],
}

fn put_rewrite<'d>(data: &'d mut Data, rewrite: &Rewrite) -> &'d mut Data {
    data.text(&rewrite.name)
        .text(rewrite.before)
        .text(&rewrite.after)
        .pairs(rewrite.changes.iter().copied())
}

/// The grader's layout of these files, as if they had been handed in.
fn staged(subject: &Subject, own: &[Source]) -> Result<Staged> {
    let folder = subject.problem.folder.join("starter/");
    let program = Program {
        data: Vec::new(),
        language: subject.language.id.clone(),
        files: own.to_vec(),
    };
    let staged = stage(subject.language, &subject.target(), &program)
        .map_err(|cause| usage!("{}{cause}", folder.display()))?;
    match own.iter().find(|own| !staged.files.contains_key(&own.name)) {
        Some(renamed) => Err(usage!(
            "{}{}: it would be built under another name; give it that of its class, or the one that the driver uses",
            folder.display(),
            renamed.name
        )),
        None => Ok(staged),
    }
}

/// The problem's files and the driver's, among those that were laid out.
fn given_in(staged: &Staged, own: &[Source]) -> Vec<File> {
    let given = staged
        .files
        .iter()
        .filter(|(name, _)| own.iter().all(|own| own.name != **name));
    given
        .map(|(name, bytes)| file(format!("build/{name}"), bytes.clone()))
        .collect()
}

/// What the grader puts after a student's code.
fn appended(staged: &Staged, own: &Source) -> String {
    let more = staged
        .files
        .get(&own.name)
        .and_then(|bytes| bytes.strip_prefix(own.text.as_bytes()));
    String::from_utf8_lossy(more.unwrap_or_default()).into_owned()
}

/// A driver's text with all matches of each pattern replaced. It fails where a driver has changed and a pattern has not.
fn patched(text: &str, changes: &[(&str, &str)]) -> Result<String> {
    changes
        .iter()
        .try_fold(text.to_owned(), |text, (old, new)| {
            let pattern = crate::text::pattern(old);
            match pattern.is_match(&text) {
                true => Ok(pattern.replace_all(&text, *new).into_owned()),
                false => Err(fault!(
                    "a driver lacks `{old}`; this is a bug in the grader, please report it"
                )),
            }
        })
}

/// The driver's files in `support/`; the one called `name` is patched.
fn support(subject: &Subject, name: &str, changes: &[(&str, &str)]) -> Result<Vec<File>> {
    let one = |&(own, text): &(&str, &str)| {
        Ok(file(
            format!("support/{own}"),
            patched(text, if own == name { changes } else { &[] })?,
        ))
    };
    subject
        .driver
        .built_in()
        .support_files()
        .iter()
        .map(one)
        .collect()
}

/// `tests` are a suite's files of samples.
pub fn of(
    subject: &Subject,
    own: &[Source],
    tests: &[File],
    patterns: &mut Patterns,
) -> Result<Build> {
    let (given, steps) = match (subject.driver, tests) {
        (Driver::Python, []) => python::program(subject, own)?,
        (Driver::Python, _) => python::suite(subject, own, tests),
        (Driver::Java, _) => java::program(subject, own)?,
        (Driver::C | Driver::Cpp, _) => c::program(subject, own, patterns)?,
        (Driver::Rust, []) => rust::program(subject, own, patterns)?,
        (Driver::Rust, _) => rust::suite(subject, own, tests),
    };
    let beside = subject
        .lib
        .iter()
        .map(|lib| &lib.file)
        .chain(&subject.staff_driver);
    let beside = under(
        "work",
        beside.filter(|file| !["jar", "class", "java"].contains(&extension(&file.name))),
    );
    Ok(Build {
        given,
        beside,
        steps,
    })
}

/// What a suite's tests are built with.
fn given_to_tests(subject: &Subject, tests: &[File]) -> Vec<File> {
    under(
        "build",
        subject.lib.iter().map(|lib| &lib.file).chain(tests),
    )
}
