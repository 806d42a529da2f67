//! Turns the errors of a build or a run with hidden tests into hints for the student.
//!
//! Those errors quote the tests freely, so a hint copies none of their text. It names only the student's own lines and
//! the names that the task requires.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::{
    file_name::stem,
    languages::Language,
    model::{Hint, Source, SourceLine},
    problem::suite::Suite,
    text::{self, pattern},
};

/// Matches the file and line at the start of an error, as in "calc.cpp:3:9: error: …".
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([^:\s][^:]*\.\w+):(\d+:)?"));

/// Whether any of the compiler's errors is in this file.
pub fn blames(errors: &str, file: &str) -> bool {
    let mut lines = errors.lines().filter(|line| line.contains(": error: "));
    lines.any(|line| {
        PLACE
            .captures(line)
            .is_some_and(|place| place[1].trim_start_matches("./") == file)
    })
}

/// The names that a hand-in must have and that `errors` mention: the reference's modules, types and functions, as far
/// as the suite uses them. The task tells students these, so they give no test away.
fn required_names<'w>(suite: &Suite, language: &Language, errors: &'w str) -> Vec<&'w str> {
    let mut declared = BTreeSet::new();
    for file in &suite.expected {
        let outline = language.outline(&text::decode(&file.bytes));
        declared.extend(outline.functions);
        declared.extend(outline.types.into_iter().map(|declared| declared.name));
        declared.insert(stem(&file.name).to_owned());
    }
    let is_used = |name: &&str| {
        let mut files = suite.files.iter().chain(&suite.staff_copies);
        files.any(|file| {
            text::words(&String::from_utf8_lossy(&file.bytes)).any(|word| word == *name)
        })
    };
    let mentioned = text::words(errors).filter(|word| declared.remove(*word));
    mentioned.filter(is_used).collect()
}

/// "the code has no `half`", where `errors` mention a name that the hand-in must have and does not.
pub fn lacking_name(
    suite: &Suite,
    language: &Language,
    student_sources: &[Source],
    errors: &str,
) -> Option<Hint> {
    let has = |name: &str| {
        student_sources.iter().any(|file| {
            stem(&file.name) == name || text::words(&file.text).any(|word| word == name)
        })
    };
    let name = required_names(suite, language, errors)
        .into_iter()
        .find(|name| !has(name))?;
    Some(Hint::known_to_student(format!("the code has no `{name}`")))
}

/// What follows "does not build" for a student, in place of the compiler's `errors`.
pub fn hint_for_build(
    suite: &Suite,
    language: &Language,
    student_sources: &[Source],
    errors: &str,
) -> Hint {
    if let Some(hint) = lacking_name(suite, language, student_sources, errors) {
        return Hint::from("; ").and(hint);
    }
    let from_error = errors.find("error").map_or(errors, |at| {
        &errors[errors[..at].rfind('\n').map_or(0, |end| end + 1)..]
    });
    // Some compilers, such as rustc, name the place on the line after the message.
    let complaint = Vec::from_iter(from_error.lines().take(2)).join("\n");
    if let Some(line) = SourceLine::all_in(&complaint, student_sources).next() {
        return Hint::from("; the first error is").at(Some(line));
    }
    let is_file = |name: &&str| student_sources.iter().any(|file| stem(&file.name) == *name);
    match required_names(suite, language, &complaint)
        .into_iter()
        .find(|name| !is_file(name))
    {
        Some(name) => Hint::known_to_student(format!(
            "; check that `{name}` is declared as the task says"
        )),
        None => "".into(),
    }
}
