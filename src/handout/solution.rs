//! Keeps a solution that was left among the students' files out of a handout.

use super::Subject;
use crate::{
    problem::File,
    text::{decode, differ_only_in_blanks, listed},
};

/// The comment with which nbgrader, otter and many a course's own script open a solution inside a starter.
const MARKER: &str = "BEGIN SOLUTION";

/// Says which of the handout's files give the solution away, if any do.
pub fn among(subject: &Subject, files: &[File]) -> Option<String> {
    let is_source = |file: &&File| subject.languages.of_source(&file.name).is_some();
    let sources = files.iter().filter(is_source);
    let sources = Vec::from_iter(sources.map(|file| (&file.name, decode(&file.bytes))));
    if let Some((name, _)) = sources.iter().find(|(_, text)| text.contains(MARKER)) {
        return Some(format!(
            "{name} has a part that is marked {MARKER}; take that out"
        ));
    }
    let copy_of = |own: &File| {
        let own = decode(&own.bytes);
        let copy = sources
            .iter()
            .find(|(_, text)| differ_only_in_blanks(text, &own));
        copy.map(|(name, _)| *name)
    };
    // A reference may share some files with the starter, such as a header, but not all.
    let references = subject
        .problem
        .kit
        .solutions
        .iter()
        .filter(|own| own.is_reference);
    let copies = references.filter_map(|reference| {
        let files = reference.tool.files.iter().filter(is_source);
        files.map(copy_of).collect::<Option<Vec<_>>>()
    });
    let copies = Vec::from_iter(copies.flatten());
    (!copies.is_empty()).then(|| {
        format!(
            "it would hold your reference, as {}; take that out of starter/ or lib/",
            listed(copies)
        )
    })
}
