//! Handles the staff's files that a student's program depends on.
//!
//! A student may hand in only the files that they changed, so starter files that the program lacks are added.
//! Conversely, a suite may contain model answers, which the student's code must not use.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{base_name, stem},
    problem::{File, suite::Suite},
    source::{Origin, SourceFile, supplies},
    submission::{HandedFile, RequiredResult, State},
    text,
};

impl<'s> Search<'s> {
    /// Parses a file of the staff's, or returns `None` if it is in no known language.
    fn parsed(&self, file: &File) -> Option<SourceFile<'s>> {
        let (languages, cache) = (self.selector.languages, self.selector.cache);
        SourceFile::cached(languages, cache, &file.name, &file.bytes)
    }

    fn starter(&self) -> &'s [File] {
        self.selector
            .given
            .starter(self.selector.selected, self.problem)
    }

    /// The starter's files that the candidate needs but does not have.
    fn missing_starter_files(&self, candidate: &Candidate<'s>) -> Vec<&'s File> {
        let is_called = self.problem.task.calls_students_code();
        let has_start = |given: &SourceFile| {
            let is_main =
                |source: &&SourceFile| source.can_start() && !source.is_demo_beside(given);
            is_called || candidate.sources.iter().any(is_main)
        };
        let is_lacking = |file: &&File| {
            let mut sources = candidate.sources.iter();
            !self.is_staff_file(&file.name)
                && sources.all(|source| base_name(&source.unnumbered) != base_name(&file.name))
        };
        let is_needed = |given: &SourceFile| {
            let is_linked =
                given.has_linker() && given.lacks_main() && supplies(given, &candidate.sources);
            let is_tied = |source: &&SourceFile| {
                source.refers_to(given) || !has_start(given) && given.need_of(source).is_some()
            };
            let is_alike = |source: &&SourceFile| {
                source.language.id == given.language.id || source.has_linker() && given.has_linker()
            };
            let is_tested = self
                .reference_names()
                .any(|name| base_name(name) == base_name(&given.name))
                && candidate.start.programs[0]
                    .files
                    .iter()
                    .all(|placed| base_name(&placed.name) != base_name(&given.name));
            candidate.sources.iter().any(is_alike)
                && (is_linked || is_tested || candidate.sources.iter().any(is_tied))
        };
        let is_opened = |file: &File| {
            let (name, mut files) = (base_name(&file.name), self.contents.hand_in.files.iter());
            candidate.sources.iter().any(|source| source.quotes(name))
                && files.all(|handed| base_name(&handed.name) != name)
        };
        let lacking = self.starter().iter().filter(is_lacking);
        let needed = lacking.filter(|file| {
            self.parsed(file)
                .map_or(is_opened(file), |source| is_needed(&source))
        });
        needed.collect()
    }

    /// The missing starter files to add to the hand-in, each placed as the starter has it relative to the student's
    /// file. Nothing is added if the hand-in has a file of that name elsewhere, or if the problem has a `hand_in` list.
    pub fn starter_to_add(&self, candidates: &[Candidate<'s>]) -> Vec<HandedFile> {
        let Some(candidate) = candidates
            .first()
            .filter(|candidate| candidate.has_work() && self.problem.task.hand_in.is_empty())
        else {
            return Vec::new();
        };
        let Some(main) = candidate.sources.first() else {
            return Vec::new();
        };
        let root = self.starter().iter().find_map(|file| {
            main.name
                .strip_suffix(&file.name)
                .filter(|root| root.is_empty() || root.ends_with('/'))
        });
        let is_new = |file: &&File| {
            let mut handed_in = self.contents.hand_in.files.iter();
            handed_in
                .all(|handed| !base_name(&handed.name).eq_ignore_ascii_case(base_name(&file.name)))
        };
        let handed = |file: &File| HandedFile {
            name: match root {
                Some(root) => format!("{root}{}", file.name),
                None => format!("{}{}", main.folder(), base_name(&file.name)),
            },
            state: State::At(self.problem.folder.join("starter").join(&file.name)),
        };
        self.missing_starter_files(candidate)
            .into_iter()
            .filter(is_new)
            .map(handed)
            .collect()
    }

    /// Adds a condition if the program still lacks starter files, which could not be added.
    pub(super) fn doubt_missing_starter_files(&self, candidate: &mut Candidate<'s>) {
        let task = &self.problem.task;
        let lacking = self.missing_starter_files(candidate);
        if let Some(names) = listed(lacking.iter().map(|file| &file.name)) {
            let cause = format!(
                "the program lacks {names} of the starter (what students need not hand in belongs in lib/, or in driver/ if it starts the program)"
            );
            let proof = if task.suite().is_some() {
                RequiredResult::FullMarks
            } else {
                RequiredResult::Samples
            };
            candidate.require(proof, cause);
        }
    }

    /// Adds a condition if the student may have renamed a starter file. The starter's main would not find the renamed
    /// file, or the starter's stub would be graded in its place.
    pub(super) fn doubt_renamed_starter(&self, candidate: &mut Candidate<'s>) {
        let (task, Some(main)) = (&self.problem.task, candidate.sources.first()) else {
            return;
        };
        let available = self.available_sources();
        let unused = available.iter().filter(|file| {
            file.origin.is_work()
                && file.lacks_main()
                && !file.is_named_as_test()
                && !candidate.sources.contains(file)
        });
        let is_whole = !task.calls_students_code();
        let starts = |file: &&File| self.parsed(file).is_some_and(|source| source.can_start());
        if is_whole
            && main.origin.is_work()
            && main.lacks_main()
            && let Some(start) = self.starter().iter().find(starts)
        {
            let cause = format!(
                "{} runs nothing, and may be meant for the starter's {}",
                main.name, start.name
            );
            candidate.require(RequiredResult::Samples, cause);
        } else if let Some(given) = candidate
            .sources
            .iter()
            .find(|source| source.origin == Origin::Given && !source.is_header())
            && let Some(unused) = listed(unused.map(|file| &file.name))
        {
            let cause = format!(
                "{} is the starter's, and {unused} may be the work instead",
                given.name
            );
            candidate.require(RequiredResult::FullMarks, cause);
        }
    }

    /// Doubts a program that imports a file of the suite which may hold a model answer. That is a file that the
    /// reference does not need, or the suite's copy of a reference file that the student did not hand in.
    pub(super) fn doubt_model_answer_use(&self, suite: &Suite, candidate: &mut Candidate<'s>) {
        let is_in_starter = |file: &File| {
            self.starter()
                .iter()
                .any(|starter_file| starter_file.bytes == file.bytes)
        };
        let is_mentioned = |file: &&File| {
            let mut sources = candidate.sources.iter();
            sources.any(|source| source.text.contains(stem(&file.name))) && !is_in_starter(file)
        };
        let is_imported = |file: &SourceFile| {
            let mut sources = candidate.sources.iter();
            sources.any(|source| source.imports(file))
        };
        let is_in_hand_in = |file: &SourceFile| {
            let mut sources = self.contents.sources.iter();
            sources.any(|source| source.has_the_code_of(&file.text))
        };
        let has_code = |file: &SourceFile| {
            file.outline
                .signatures
                .iter()
                .any(|signature| signature.has_body)
        };
        let reference = || suite.expected.iter().filter_map(|file| self.parsed(file));
        let is_model = |file: &SourceFile| match reference()
            .find(|expected| base_name(&expected.name) == base_name(&file.name))
        {
            Some(expected) => {
                let mut sources = candidate.sources.iter();
                text::differ_only_in_blanks(&expected.text, &file.text)
                    && sources.all(|source| base_name(&source.unnumbered) != base_name(&file.name))
            }
            None => reference().all(|expected| expected.need_of(file).is_none()),
        };
        let files = suite
            .files
            .iter()
            .chain(&suite.staff_copies)
            .filter(is_mentioned);
        let mut files = files
            .filter(|file| !suite.framework.has_tests(file))
            .filter_map(|file| self.parsed(file));
        let used = files.find(|file| {
            is_imported(file) && has_code(file) && !is_in_hand_in(file) && is_model(file)
        });
        if let Some(file) = used {
            candidate.start.attribution_doubt = Some(format!(
                "the code uses your suite/{}, which may do the student's work (if they were given that file, put a copy in starter/)",
                file.name
            ));
        }
    }
}
