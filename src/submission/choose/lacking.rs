//! Finds the programs that may fail, or pass, because of a file that is not where the student had it.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{base_name, stem},
    language::Driver,
    model::Source,
    problem::{File, suite::Suite},
    source::{SourceFile, supplies},
    submission::Proof,
    text,
};

impl<'s> Search<'s> {
    fn parsed(&self, file: &File) -> Option<SourceFile<'s>> {
        let (languages, cache) = (self.selector.languages, self.selector.cache);
        SourceFile::cached(languages, cache, &file.name, &file.bytes)
    }

    fn starter(&self) -> &'s [File] {
        self.selector
            .given
            .starter(self.selector.selected, self.problem)
    }

    /// A student may hand in only what they changed, and count on the rest of the starter being there.
    pub(super) fn guard_against_lacking_starter(&self, candidate: &mut Candidate<'s>) {
        let task = &self.problem.task;
        let is_called = !self.wanted.is_program() || self.has_driver() || task.suite.is_some();
        let has_start = is_called || candidate.sources.iter().any(|own| own.can_start());
        let is_lacking = |file: &&File| {
            let mut own = candidate.sources.iter();
            !self.is_staffs(&file.name)
                && own.all(|own| base_name(&own.unnumbered) != base_name(&file.name))
        };
        let is_needed = |given: &SourceFile| {
            let is_linked =
                given.is_c_family() && given.lacks_main() && supplies(given, &candidate.sources);
            let is_tied = |own: &&SourceFile| {
                own.refers_to(given) || !has_start && given.need_of(own).is_some()
            };
            is_linked || candidate.sources.iter().any(is_tied)
        };
        let is_opened = |file: &File| {
            let (name, mut files) = (base_name(&file.name), self.contents.hand_in.files.iter());
            candidate.sources.iter().any(|own| own.quotes(name))
                && files.all(|own| base_name(&own.name) != name)
        };
        let lacking = self.starter().iter().filter(is_lacking);
        let needed = lacking.filter(|file| {
            self.parsed(file)
                .map_or(is_opened(file), |own| is_needed(&own))
        });
        if let Some(names) = listed(needed.map(|file| &file.name)) {
            let cause = format!(
                "the program lacks {names} of the starter (what students need not hand in belongs in lib/, or in driver/ if it starts the program)"
            );
            let proof = if task.suite.is_some() {
                Proof::FullMarks
            } else {
                Proof::Samples
            };
            candidate.require(proof, cause);
        }
    }

    /// Python code may count on being imported as a part of a package, from a folder above those that the program keeps.
    pub(super) fn guard_against_lacking_package(&self, candidate: &mut Candidate<'s>) {
        let Some(main) = candidate
            .sources
            .first()
            .filter(|_| self.problem.task.suite.is_none())
        else {
            return;
        };
        let placed = &candidate.start.programs[0].files;
        let is_lost = |folder: &str| {
            let is_kept = |own: &Source| {
                own.name.starts_with(&format!("{folder}/"))
                    || own.name == format!("{folder}.py") && own.text != main.text
            };
            let mut sources = candidate.sources.iter();
            sources.any(|own| own.outline.imports.contains(folder)) && !placed.iter().any(is_kept)
        };
        let is_python = main.language.driver == Some(Driver::Python);
        if is_python && (main.outline.has_relative_import || main.folder().split('/').any(is_lost))
        {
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

    /// A suite's own files may hold model answers. They must not do the student's work, as they would for code that
    /// imports one which the reference does without, or where the reference's own header fills in for a lacking one.
    pub(super) fn guard_against_suites_code(&self, suite: &Suite, candidate: &mut Candidate<'s>) {
        let is_in_starter = |file: &File| self.starter().iter().any(|own| own.bytes == file.bytes);
        let is_mentioned = |file: &&File| {
            let mut sources = candidate.sources.iter();
            sources.any(|own| own.text.contains(stem(&file.name))) && !is_in_starter(file)
        };
        let is_imported = |file: &SourceFile| {
            let mut sources = candidate.sources.iter();
            sources.any(|own| own.imports(file))
        };
        let is_in_hand_in = |file: &SourceFile| {
            let mut sources = self.contents.sources.iter();
            sources.any(|own| own.has_the_code_of(&file.text))
        };
        let has_code = |file: &SourceFile| file.outline.signatures.iter().any(|own| own.has_body);
        let reference = || suite.expected.iter().filter_map(|file| self.parsed(file));
        let is_model = |file: &SourceFile| match reference()
            .find(|own| base_name(&own.name) == base_name(&file.name))
        {
            Some(own) => {
                let mut sources = candidate.sources.iter();
                text::differ_only_in_blanks(&own.text, &file.text)
                    && sources.all(|own| base_name(&own.unnumbered) != base_name(&file.name))
            }
            None => reference().all(|own| own.need_of(file).is_none()),
        };
        let files = suite
            .files
            .iter()
            .chain(&suite.stand_ins)
            .filter(is_mentioned);
        let mut files = files
            .filter(|file| !suite.framework.has_tests(file))
            .filter_map(|file| self.parsed(file));
        let used = files.find(|file| {
            is_imported(file) && has_code(file) && !is_in_hand_in(file) && is_model(file)
        });
        if let Some(file) = used {
            candidate.start.borrowed = Some(format!(
                "the code uses your suite/{}, which may do the student's work (if they were given that file, put a copy in starter/)",
                file.name
            ));
        }
    }
}
