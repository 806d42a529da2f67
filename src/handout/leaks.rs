//! Searches a handout for the reference and the hidden tests, since staff may have left a copy in `starter/` or `lib/`.

use super::{Subject, subject::self_checks};
use crate::{
    problem::File,
    source::SourceFile,
    text::{decode, listed},
};

/// The comments with which nbgrader, otter and many a course's own script mark what students must not get.
const MARKERS: [&str; 2] = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS"];

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether `file` has the code of `secret`: with other comments, among other code, or compiled.
fn has_copy(subject: &Subject, file: &File, secret: &SourceFile) -> bool {
    let (text, code) = (decode(&file.bytes), without_blanks(&secret.text));
    self_checks(subject.languages)
        .any(|(_, check)| check.is_compiled_from(&file.name, &secret.name))
        || !code.is_empty() && without_blanks(&text).contains(&code)
        || secret.has_the_code_of(&text)
}

/// Says which of the handout's files give the solution or the hidden tests away, if any do.
/// `samples` are the files of tests that students are to get.
pub fn find(subject: &Subject, files: &[File], samples: &[File]) -> Option<String> {
    for file in files {
        let is_in_file =
            |marker: &&str| memchr::memmem::find(&file.bytes, marker.as_bytes()).is_some();
        if let Some(marker) = MARKERS.into_iter().find(is_in_file) {
            let name = &file.name;
            return Some(format!(
                "{name} has a part that is marked {marker}; take that out"
            ));
        }
    }
    let as_source = |file: &File| SourceFile::new(subject.languages, &file.name, &file.bytes);
    let find_copy = |secret: SourceFile| {
        let copy = files.iter().find(|file| has_copy(subject, file, &secret));
        copy.map(|file| &file.name)
    };
    if let Some(suite) = subject.problem.task.suite() {
        let is_hidden = |file: &&File| suite.framework.has_tests(file) && !samples.contains(file);
        let mut hidden = suite.files.iter().filter(is_hidden).filter_map(as_source);
        if let Some(name) = hidden.find_map(find_copy) {
            return Some(format!(
                "it would hold hidden tests, as {name}; take that out of starter/ or lib/"
            ));
        }
    }
    // A reference may share some files with the starter, such as a header, but not all.
    let solutions = subject.problem.staff_programs.solutions.iter();
    let copies = solutions
        .filter(|own| own.is_reference)
        .filter_map(|reference| {
            let sources = reference.tool.files.iter().filter_map(as_source);
            sources.map(find_copy).collect::<Option<Vec<_>>>()
        });
    let copies = Vec::from_iter(copies.flatten());
    (!copies.is_empty()).then(|| {
        format!(
            "it would hold your reference, as {}; take what students are to write out of starter/ or lib/",
            listed(copies)
        )
    })
}
