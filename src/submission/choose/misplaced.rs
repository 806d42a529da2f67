//! Checks for programs that may fail only because the grader picked the wrong files or put them in the wrong place.
//!
//! Each check adds a condition to the candidate. If the program then fails, the TA is asked and the student gets no
//! zero.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{base_name, extension},
    languages::Linking,
    model::Source,
    source::SourceFile,
    submission::RequiredResult,
};

impl<'s> Search<'s> {
    /// Requires the samples to pass if the code may work only inside a package whose folder the program does not keep.
    pub(super) fn doubt_missing_package(&self, candidate: &mut Candidate<'s>) {
        let Some(main) = candidate.sources.first() else {
            return;
        };
        let placed = &candidate.start.programs[0].files;
        let is_lost = |folder: &str| {
            let is_kept = |placed_file: &Source| {
                format!("/{}", placed_file.name).contains(&format!("/{folder}/"))
                    || placed_file.name == format!("{folder}.{}", extension(&main.name))
                        && placed_file.text != main.text
            };
            let mut sources = candidate.sources.iter();
            sources.any(|source| source.outline.imports.contains(folder))
                && !placed.iter().any(is_kept)
        };
        let has_search_path = main.has_search_path();
        let mut folders = candidate
            .sources
            .iter()
            .flat_map(|source| source.folder().split('/'));
        let is_loose = main.outline.has_relative_import
            && (self.problem.task.suite().is_none() || !placed[0].name.contains('/'));
        if has_search_path && (is_loose || folders.any(is_lost)) {
            candidate.require(
                RequiredResult::Samples,
                format!("{} may run only as a part of its package", main.name),
            );
        }
    }

    /// Requires the program to build if one of the student's sources was left out, or if a file named like a test was
    /// included. A build failure may then be the grader's doing.
    pub(super) fn doubt_omitted_sources(&self, candidate: &mut Candidate<'s>) {
        if !self.problem.task.hand_in.is_empty() {
            return;
        }
        let Some(main) = candidate.sources.first() else {
            return;
        };
        let available = self.available_sources();
        let left_out = available.iter().filter(|file| {
            file.origin.is_work()
                && file.language.id == main.language.id
                && !file.is_named_as_test()
                && !file.outline.functions.is_empty()
                && (file.lacks_main() && !file.can_start())
                && candidate
                    .sources
                    .iter()
                    .all(|source| source.text != file.text && !source.redefines(file))
        });
        if let Some(names) = listed(left_out.map(|file| &file.name)) {
            candidate.require(
                RequiredResult::Build,
                format!("{names} of the student's is not in the program"),
            );
        } else if let Some(test) = candidate.sources[1..]
            .iter()
            .find(|source| source.is_named_as_test())
        {
            candidate.require(
                RequiredResult::Build,
                format!("{} may not belong to the program", test.name),
            );
        }
    }

    /// Adds a condition if a helper may have been included by coincidence. Classes and linked functions are found by
    /// name, and an unrelated file may use the same name.
    pub(super) fn doubt_coincidental_helpers(&self, candidate: &mut Candidate<'s>) {
        if !self.problem.task.hand_in.is_empty() {
            return;
        }
        let Some((main, helpers)) = candidate.sources.split_first() else {
            return;
        };
        let has_classes = main.linking() == Linking::Classes;
        let is_apart = |file: &SourceFile| match has_classes {
            true => file.folder() != main.folder() && file.outline.package == main.outline.package,
            false => {
                let is_tied = |source: &&SourceFile| file.imports(source) || source.imports(file);
                file.has_linker()
                    && file.folder() != main.folder()
                    && !candidate.sources.iter().any(is_tied)
            }
        };
        // A class called `A` may have been matched by a constant of that name.
        let is_like_constant =
            |file: &SourceFile| has_classes && !file.module().contains(char::is_lowercase);
        let is_expected = |file: &SourceFile| {
            self.reference_names()
                .any(|name| base_name(name) == base_name(&file.name))
        };
        let mut written = helpers
            .iter()
            .filter(|file| file.origin.is_work() && !is_expected(file));
        if let Some(file) = written.find(|file| is_apart(file) || is_like_constant(file)) {
            let proof = if has_classes && is_apart(file) {
                RequiredResult::FullMarks
            } else {
                RequiredResult::Build
            };
            candidate.require(
                proof,
                format!("{} may not belong to the program", file.name),
            );
        }
    }
}
