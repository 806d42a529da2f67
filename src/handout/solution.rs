//! Keeps a solution that was left among the students' files out of a handout.

use super::Subject;
use crate::{
    file_name::{extension, stem},
    problem::File,
    source::SourceFile,
    text::{decode, listed},
};

/// The comments with which nbgrader, otter and many a course's own script mark what students must not get.
const MARKERS: [&str; 2] = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS"];

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether the file has the solution's code, with other comments, among other code, or compiled.
fn holds(file: &File, solution: &SourceFile) -> bool {
    if extension(&file.name) == "class" {
        return stem(&file.name) == stem(&solution.name);
    }
    let (text, code) = (decode(&file.bytes), without_blanks(&solution.text));
    !code.is_empty() && without_blanks(&text).contains(&code) || solution.has_the_code_of(&text)
}

/// Says which of the handout's files give the solution or the hidden tests away, if any do.
/// `samples` are the files of tests that students are to get.
pub fn among(subject: &Subject, files: &[File], samples: &[File]) -> Option<String> {
    for (file, marker) in files
        .iter()
        .flat_map(|file| MARKERS.map(|marker| (file, marker)))
    {
        if memchr::memmem::find(&file.bytes, marker.as_bytes()).is_some() {
            return Some(format!(
                "{} has a part that is marked {marker}; take that out",
                file.name
            ));
        }
    }
    let copy_of = |own: SourceFile| Some(&files.iter().find(|file| holds(file, &own))?.name);
    let hidden = subject.problem.task.suite.iter().flat_map(|suite| {
        let tests = suite
            .files
            .iter()
            .filter(|file| suite.framework.has_tests(file));
        tests.filter(|file| samples.iter().all(|sample| sample.name != file.name))
    });
    let mut hidden =
        hidden.filter_map(|file| SourceFile::new(subject.languages, &file.name, &file.bytes));
    if let Some(name) = hidden.find_map(copy_of) {
        return Some(format!(
            "it would hold hidden tests, as {name}; take that out of starter/ or lib/"
        ));
    }
    // A reference may share some files with the starter, such as a header, but not all.
    let references = subject
        .problem
        .kit
        .solutions
        .iter()
        .filter(|own| own.is_reference);
    let copies = references.filter_map(|reference| {
        let files = reference.tool.files.iter();
        let sources =
            files.filter_map(|file| SourceFile::new(subject.languages, &file.name, &file.bytes));
        sources.map(copy_of).collect::<Option<Vec<_>>>()
    });
    let copies = Vec::from_iter(copies.flatten());
    (!copies.is_empty()).then(|| {
        format!(
            "it would hold your reference, as {}; take what students are to write out of starter/ or lib/",
            listed(copies)
        )
    })
}
