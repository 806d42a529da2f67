//! Writes empty classes in place of those that a hand-in lacks, or that do not compile.
//!
//! Without them, a class of the same name in `lib/` or in the JDK would pass the tests and earn the student's points.

use std::collections::BTreeSet;

use super::{suite::sources_of, syntax::GRAMMAR};
use crate::{build::suite::SuiteBuild, file_name::stem, model::Source, syntax::Outline};

/// Lists the simple names of a source's outermost classes.
fn class_names_in(source: &Source) -> impl Iterator<Item = String> + use<> {
    let types = Outline::parse(&GRAMMAR, &source.text).types.into_iter();
    types
        .filter(|class| class.scopes.is_empty())
        .map(|class| class.name)
}

/// Makes a source with an empty class for each class of `source`.
pub fn placeholder(source: &Source) -> Source {
    let outline = Outline::parse(&GRAMMAR, &source.text);
    let names = BTreeSet::from_iter(class_names_in(source).chain([stem(&source.name).to_owned()]));
    let mut text = match outline.package.join(".") {
        package if package.is_empty() => String::new(),
        package => format!("package {package};"),
    };
    for name in names
        .into_iter()
        .filter(|name| outline.words.contains(name))
    {
        let access = if name == stem(&source.name) {
            "public"
        } else {
            ""
        };
        text += &format!("{access} final class {name} {{ private {name}() {{}} }}");
    }
    Source {
        name: source.name.clone(),
        text,
    }
}

/// Placeholders for the reference's classes that the tests use, and that neither the hand-in nor `lib/` has.
pub fn placeholders_for_lacking(
    suite_build: &SuiteBuild,
    student_sources: &[Source],
    tests: &[Source],
) -> Vec<Source> {
    let words_of = |files: &[Source]| {
        BTreeSet::from_iter(
            files
                .iter()
                .flat_map(|file| Outline::parse(&GRAMMAR, &file.text).words),
        )
    };
    let (student_words, tested) = (words_of(student_sources), words_of(tests));
    let given = sources_of(&suite_build.target.library_files);
    let declared = BTreeSet::from_iter(given.iter().chain(tests).flat_map(class_names_in));
    let is_lacking = |file: &&Source| {
        tested.contains(stem(&file.name))
            && student_sources
                .iter()
                .all(|source| stem(&source.name) != stem(&file.name))
            && class_names_in(file)
                .all(|name| !student_words.contains(&name) && !declared.contains(&name))
    };
    let expected = sources_of(&suite_build.suite.expected);
    expected
        .iter()
        .filter(is_lacking)
        .map(placeholder)
        .collect()
}
