//! The staff's files that a program uses: those of the starter that it lacks, and those of the suite that it must do without.

use super::{Candidate, Search, listed};
use crate::{
    file_name::{base_name, stem},
    problem::{File, suite::Suite},
    source::{Origin, SourceFile, supplies},
    submission::{HandedFile, Proof, State},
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

    /// The files of the starter that a program needs and lacks. A student may hand in only what they changed.
    fn lacking_starter(&self, candidate: &Candidate<'s>) -> Vec<&'s File> {
        let task = &self.problem.task;
        let is_called = !self.wanted.is_program() || self.has_driver() || task.suite().is_some();
        // A main that reads no input, where the starter's does, only tries the code out.
        let has_start = |given: &SourceFile| {
            let starts = |own: &&SourceFile| {
                own.can_start() && (own.outline.reads_input || !given.outline.reads_input)
            };
            is_called || candidate.sources.iter().any(starts)
        };
        let is_lacking = |file: &&File| {
            let mut own = candidate.sources.iter();
            !self.is_staffs(&file.name)
                && own.all(|own| base_name(&own.unnumbered) != base_name(&file.name))
        };
        let is_needed = |given: &SourceFile| {
            let is_linked =
                given.has_linker() && given.lacks_main() && supplies(given, &candidate.sources);
            let is_tied = |own: &&SourceFile| {
                own.refers_to(given) || !has_start(given) && given.need_of(own).is_some()
            };
            let is_alike = |own: &&SourceFile| {
                own.language.id == given.language.id || own.has_linker() && given.has_linker()
            };
            let is_tested = self
                .reference_names()
                .any(|name| base_name(name) == base_name(&given.name))
                && candidate.start.programs[0]
                    .files
                    .iter()
                    .all(|own| base_name(&own.name) != base_name(&given.name));
            candidate.sources.iter().any(is_alike)
                && (is_linked || is_tested || candidate.sources.iter().any(is_tied))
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
        needed.collect()
    }

    /// Those files as a part of the hand-in, each where the starter has it beside the student's. A hand-in that has a
    /// file of that name somewhere else gets no second one, and neither does one for a problem that states its files.
    pub fn starter_to_add(&self, candidates: &[Candidate<'s>]) -> Vec<HandedFile> {
        let Some(candidate) = candidates
            .first()
            .filter(|own| own.has_work() && self.problem.task.hand_in.is_empty())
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
            let mut own = self.contents.hand_in.files.iter();
            own.all(|own| !base_name(&own.name).eq_ignore_ascii_case(base_name(&file.name)))
        };
        let handed = |file: &File| HandedFile {
            name: match root {
                Some(root) => format!("{root}{}", file.name),
                None => format!("{}{}", main.folder(), base_name(&file.name)),
            },
            state: State::At(self.problem.folder.join("starter").join(&file.name)),
        };
        self.lacking_starter(candidate)
            .into_iter()
            .filter(is_new)
            .map(handed)
            .collect()
    }

    /// For the files that cannot be added.
    pub(super) fn guard_against_lacking_starter(&self, candidate: &mut Candidate<'s>) {
        let task = &self.problem.task;
        let lacking = self.lacking_starter(candidate);
        if let Some(names) = listed(lacking.iter().map(|file| &file.name)) {
            let cause = format!(
                "the program lacks {names} of the starter (what students need not hand in belongs in lib/, or in driver/ if it starts the program)"
            );
            let proof = if task.suite().is_some() {
                Proof::FullMarks
            } else {
                Proof::Samples
            };
            candidate.require(proof, cause);
        }
    }

    /// The starter's main does not find a helper that was renamed, and a stub of the starter's that was added may stand
    /// where a renamed file of the student's should.
    pub(super) fn guard_against_renamed_starter(&self, candidate: &mut Candidate<'s>) {
        let (task, Some(main)) = (&self.problem.task, candidate.sources.first()) else {
            return;
        };
        let ours = self.sources_owned(|owners| !self.is_anothers(owners));
        let unused = ours.iter().filter(|file| {
            file.origin.is_work()
                && file.lacks_main()
                && !file.is_named_as_test()
                && !candidate.sources.contains(file)
        });
        let is_whole = self.wanted.is_program() && !self.has_driver() && task.suite().is_none();
        let starts = |file: &&File| self.parsed(file).is_some_and(|own| own.can_start());
        if is_whole
            && main.origin.is_work()
            && main.lacks_main()
            && let Some(start) = self.starter().iter().find(starts)
        {
            let cause = format!(
                "{} runs nothing, and may be meant for the starter's {}",
                main.name, start.name
            );
            candidate.require(Proof::Samples, cause);
        } else if let Some(given) = candidate
            .sources
            .iter()
            .find(|own| own.origin == Origin::Given && !own.is_header())
            && let Some(unused) = listed(unused.map(|file| &file.name))
        {
            let cause = format!(
                "{} is the starter's, and {unused} may be meant in its place",
                given.name
            );
            candidate.require(Proof::FullMarks, cause);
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
