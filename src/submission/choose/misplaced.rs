//! Finds the programs that may fail only because of which files were taken, or where those were put.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{base_name, extension},
    languages::Linking,
    model::Source,
    source::SourceFile,
    submission::Proof,
};

impl<'s> Search<'s> {
    /// Code on a search path may count on being imported as a part of a package, from a folder above those that the program keeps.
    pub(super) fn guard_against_lacking_package(&self, candidate: &mut Candidate<'s>) {
        let Some(main) = candidate.sources.first() else {
            return;
        };
        let placed = &candidate.start.programs[0].files;
        let is_lost = |folder: &str| {
            let is_kept = |own: &Source| {
                format!("/{}", own.name).contains(&format!("/{folder}/"))
                    || own.name == format!("{folder}.{}", extension(&main.name))
                        && own.text != main.text
            };
            let mut sources = candidate.sources.iter();
            sources.any(|own| own.outline.imports.contains(folder)) && !placed.iter().any(is_kept)
        };
        let has_search_path = main.has_search_path();
        let mut folders = candidate
            .sources
            .iter()
            .flat_map(|own| own.folder().split('/'));
        let is_loose = main.outline.has_relative_import
            && (self.problem.task.suite().is_none() || !placed[0].name.contains('/'));
        if has_search_path && (is_loose || folders.any(is_lost)) {
            candidate.require(
                Proof::Samples,
                format!("{} may run only as a part of its package", main.name),
            );
        }
    }

    /// A program that does not build may need a source of the student's in a way that its text does not show.
    pub(super) fn guard_against_sources_left_out(&self, candidate: &mut Candidate<'s>) {
        let Some(main) = candidate
            .sources
            .first()
            .filter(|_| self.problem.task.hand_in.is_empty())
        else {
            return;
        };
        let ours = self.sources_owned(|owners| !self.is_anothers(owners));
        let left_out = ours.iter().filter(|file| {
            file.origin.is_work()
                && file.language.id == main.language.id
                && !file.is_named_as_test()
                && !file.outline.functions.is_empty()
                && (file.lacks_main() && !file.can_start())
                && candidate
                    .sources
                    .iter()
                    .all(|own| own.text != file.text && !own.redefines(file))
        });
        if let Some(names) = listed(left_out.map(|file| &file.name)) {
            candidate.require(
                Proof::Build,
                format!("{names} of the student's is not in the program"),
            );
        } else if let Some(test) = candidate.sources[1..]
            .iter()
            .find(|own| own.is_named_as_test())
        {
            candidate.require(
                Proof::Build,
                format!("{} may not belong to the program", test.name),
            );
        }
    }

    /// Classes and linked functions are found by their names, which a file of another piece of work may have too.
    pub(super) fn guard_against_chance_helpers(&self, candidate: &mut Candidate<'s>) {
        let Some((main, helpers)) = candidate
            .sources
            .split_first()
            .filter(|_| self.problem.task.hand_in.is_empty())
        else {
            return;
        };
        let has_classes = main.linking() == Linking::Classes;
        let is_apart = |file: &SourceFile| match has_classes {
            true => file.folder() != main.folder() && file.outline.package == main.outline.package,
            false => {
                let is_tied = |own: &&SourceFile| file.imports(own) || own.imports(file);
                file.has_linker()
                    && file.folder() != main.folder()
                    && !candidate.sources.iter().any(is_tied)
            }
        };
        // A class such as `A` has the name of many a constant.
        let is_like_constant =
            |file: &SourceFile| has_classes && !file.module().contains(char::is_lowercase);
        let is_expected = |file: &SourceFile| {
            self.reference_names()
                .any(|name| base_name(name) == base_name(&file.name))
        };
        let mut own = helpers
            .iter()
            .filter(|file| file.origin.is_work() && !is_expected(file));
        if let Some(file) = own.find(|file| is_apart(file) || is_like_constant(file)) {
            let proof = if has_classes && is_apart(file) {
                Proof::FullMarks
            } else {
                Proof::Build
            };
            candidate.require(
                proof,
                format!("{} may not belong to the program", file.name),
            );
        }
    }
}
