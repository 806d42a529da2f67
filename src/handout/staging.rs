//! Lays out the starter as the grader would lay out a hand-in. A self-check gets the resulting files, so it builds with
//! the same driver and libraries.

use super::{Subject, file};
use crate::{
    build::stage::{Staged, stage},
    error::{Result, usage},
    languages::built_in::SupportFiles,
    model::{Program, Source},
    problem::File,
};

/// The grader's layout of these files, as if they had been handed in.
pub fn stage_starter(subject: &Subject, own: &[Source]) -> Result<Staged> {
    let folder = subject.problem.folder.join("starter/");
    let program = Program {
        tests: None,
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

/// The staged files that are not the student's, in the folder `build/`.
pub fn given_files(staged: &Staged, own: &[Source]) -> Vec<File> {
    let files = staged.files.iter();
    files
        .filter(|(name, _)| own.iter().all(|own| own.name != **name))
        .map(|(name, bytes)| file(format!("build/{name}"), bytes.clone()))
        .collect()
}

/// A driver's sources, in the folder `support/`.
pub fn driver_files(sources: SupportFiles) -> Vec<File> {
    let place = |&(name, text): &(&str, &str)| file(format!("support/{name}"), text);
    sources.iter().map(place).collect()
}

/// What the grader puts after the code in a student's file.
pub fn appended<'s>(staged: &'s Staged, own: &Source) -> &'s [u8] {
    let whole = staged.files.get(&own.name);
    let more = whole.and_then(|bytes| bytes.strip_prefix(own.text.as_bytes()));
    more.unwrap_or_default()
}
