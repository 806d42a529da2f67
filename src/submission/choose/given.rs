//! Code that everyone was given never stands in for a file that the student wrote or changed.

use super::{
    Candidate, Search,
    assemble::{self, Goal},
    listed,
};
use crate::{
    file_name::{base_name, extension, stem},
    source::{Files, Graph, Origin, SourceFile},
    submission::{Proof, names},
};

/// Whether the student's file may be their version of the given one, in a program with these files.
fn may_replace(own: &SourceFile, given: &SourceFile, program: &[&SourceFile]) -> bool {
    let is_unit = |file: &SourceFile| file.has_linker() && !file.is_header() && file.lacks_main();
    // Only the linker took it, and the student's own may fail to define what it should.
    let is_only_linked = is_unit(given) && program.iter().all(|user| !user.imports(given));
    own.module().eq_ignore_ascii_case(given.module())
        && extension(&own.name) == extension(&given.name)
        || own.language.id == given.language.id && own.is_version_of(given, program)
        || own.is_rewrite_of(given)
        || is_only_linked && is_unit(own)
}

impl<'s> Search<'s> {
    /// Of the files that could be the main one, those that stand for the student's work: their own, and given files
    /// that call their own. Where they wrote nothing, an empty file is still theirs.
    pub(super) fn without_stand_ins(
        &self,
        mut choices: Files<'s>,
        graph: &Graph<'s>,
        goal: &Goal,
    ) -> Files<'s> {
        let is_work = |file: &SourceFile| file.origin.is_work() && !file.is_test(&graph.files);
        let calls_work = |file: &'s SourceFile<'s>| {
            let could_lead = !file.lacks_main()
                || file.can_start()
                || file.provides(&self.wanted)
                || goal.is_driven(file);
            could_lead
                && assemble::sources_of(file, graph, goal)
                    .map_or(true, |files| files.into_iter().any(is_work))
        };
        let is_left_empty =
            |file: &&SourceFile| file.origin == Origin::Blank && !file.is_folder_file();
        let leading = choices.iter().copied();
        let leading = Vec::from_iter(leading.filter(|file| is_work(file) || calls_work(file)));
        if !leading.is_empty() {
            // A test is seldom the work, but running tells.
            choices.retain(|file| leading.contains(file) || file.origin.is_work());
        } else if choices.iter().any(is_left_empty) {
            choices.retain(|file| file.origin != Origin::Given);
        }
        choices
    }

    /// A given file that the student has changed may be their work, or a demo that they tried out. It may be the
    /// demo if another file of theirs is called after the problem, and it is not.
    fn guard_edited_demo(&self, candidate: &mut Candidate, left_out: &[&SourceFile]) {
        let names_us = |file: &&&SourceFile| names(stem(&file.name), &self.problem.name);
        let is_given = |file: &SourceFile| {
            let mut given = self.contents.given.iter();
            given.any(|own| base_name(&own.name) == base_name(&file.unnumbered))
        };
        let (task, Some(main)) = (&self.problem.task, candidate.sources.first()) else {
            return;
        };
        if !task.hand_in.is_empty()
            || task.suite().is_some()
            || candidate.sources.iter().any(|file| names_us(&file))
        {
            return;
        }
        if let Some(own) = left_out.iter().find(names_us).filter(|_| is_given(main)) {
            let cause = format!(
                "a file called {} was handed out, so the work may be in {}",
                main.name, own.name
            );
            candidate.start.borrowed = Some(cause);
        }
    }

    /// Withholds the score of each candidate in which given code may have taken the place of the student's.
    pub(super) fn guard_against_given_code(&self, candidates: &mut [Candidate<'s>]) {
        let ours = self.sources_owned(|owners| !self.is_anothers(owners));
        let likely = candidates.iter().filter(|own| own.start.is_likely);
        let mut own_mains = Vec::from_iter(likely.filter_map(|own| own.sources.first().copied()));
        own_mains.retain(|file| file.origin.is_work() && !file.lacks_main());
        for candidate in candidates {
            let mut left_out = ours.clone();
            left_out.retain(|file| {
                file.origin != Origin::Given
                    && !file.is_test(&ours)
                    && candidate.sources.iter().all(|own| own.text != file.text)
            });
            guard_helpers(candidate, &left_out);
            if self.problem.task.hand_in.is_empty() {
                guard_common_code(candidate, &left_out);
            }
            if self.wanted.is_program() && !self.has_driver() && self.problem.task.suite().is_none()
            {
                guard_main(candidate, &own_mains);
            }
            self.guard_edited_demo(candidate, &left_out);
            if !candidate.has_work() && candidate.origins().any(|own| own == Origin::Given) {
                let name = &candidate.start.name;
                let cause = format!("{name} has only the code that was handed out");
                candidate.start.borrowed = Some(cause);
            }
        }
    }
}

/// A given file may be in the program while the student's version of it is not.
fn guard_helpers(candidate: &mut Candidate, left_out: &[&SourceFile]) {
    let program = candidate.sources.clone();
    for given in program.iter().filter(|file| file.origin == Origin::Given) {
        if let Some(own) = left_out
            .iter()
            .find(|own| may_replace(own, given, &program))
        {
            let cause = format!(
                "{} has only the code that was handed out, and {} may be meant in its place",
                given.name, own.name
            );
            candidate.withhold(cause);
            return;
        }
    }
}

/// A program that most of the class has may be a demo that the grader was not told of.
fn guard_common_code(candidate: &mut Candidate, left_out: &[&SourceFile]) {
    let is_common = candidate.origins().all(|own| own != Origin::Own)
        && candidate.origins().any(|own| own == Origin::Common);
    let rivals = left_out.iter().filter(|file| !file.is_folder_file());
    if is_common && let Some(rivals) = listed(rivals.map(|file| &file.name)) {
        candidate.start.borrowed = Some(format!(
            "most hand-ins have the same {}, so the work may be in {rivals} (if everyone was given that file, put it in the problem's starter/)",
            candidate.start.name
        ));
    }
}

/// A given main file that calls the student's code may be what starts it, or only a demo of it.
fn guard_main(candidate: &mut Candidate, own_mains: &[&SourceFile]) {
    let Some(main) = candidate.sources.first() else {
        return;
    };
    // A main that reads no input, where the given one does, only tries the code out.
    let rival = own_mains
        .iter()
        .filter(|own| own.outline.reads_input || !main.outline.reads_input)
        .min_by_key(|own| candidate.sources.contains(own));
    if main.origin == Origin::Given
        && let Some(own) = rival
    {
        let cause = format!(
            "{} was handed out, and the student's {} has a main too",
            main.name, own.name
        );
        if candidate.sources.contains(own) {
            candidate.require(Proof::FullMarks, cause);
        } else {
            candidate.start.borrowed = Some(cause);
        }
    }
}
