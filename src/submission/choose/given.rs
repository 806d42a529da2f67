//! Keeps code that was handed out from being graded in place of a file that the student wrote or changed.
//!
//! A starter or a demo often passes some tests, so grading it would give points that the student did not earn.

use super::{
    Candidate, Search,
    assemble::{self, Requirements},
    listed,
};
use crate::{
    file_name::{base_name, extension, stem},
    source::{Files, Graph, Origin, SourceFile},
    submission::{RequiredResult, names},
};

/// Whether `student_file` may be the student's version of the `given` file that `program` contains.
fn may_replace(student_file: &SourceFile, given: &SourceFile, program: &[&SourceFile]) -> bool {
    let is_unit = |file: &SourceFile| file.has_linker() && !file.is_header() && file.lacks_main();
    // If only the linker pulled the given file in, it may be filling in for a function that the student failed to
    // define.
    let is_only_linked = is_unit(given) && program.iter().all(|user| !user.imports(given));
    student_file.module().eq_ignore_ascii_case(given.module())
        && extension(&student_file.name) == extension(&given.name)
        || student_file.language.id == given.language.id
            && student_file.is_version_of(given, program)
        || student_file.is_rewrite_of(given)
        || is_only_linked && is_unit(student_file)
}

impl<'s> Search<'s> {
    /// Removes from the possible main files any given code that does not lead to the student's work. What remains is
    /// the student's files, and given files that call them. If the student wrote nothing, their empty file is preferred
    /// to given code.
    pub(super) fn without_given_mains(
        &self,
        mut choices: Files<'s>,
        graph: &Graph<'s>,
        requirements: &Requirements,
    ) -> Files<'s> {
        let is_work = |file: &SourceFile| file.origin.is_work() && !file.is_test(&graph.files);
        let calls_work = |file: &'s SourceFile<'s>| {
            let could_be_main = !file.lacks_main()
                || file.can_start()
                || file.provides(&self.wanted)
                || requirements.is_driven(file);
            could_be_main
                && assemble::sources_of(file, graph, requirements)
                    .map_or(true, |files| files.into_iter().any(is_work))
        };
        let is_left_empty =
            |file: &&SourceFile| file.origin == Origin::Blank && !file.is_folder_file();
        let leading = choices.iter().copied();
        let leading = Vec::from_iter(leading.filter(|file| is_work(file) || calls_work(file)));
        if !leading.is_empty() {
            // A student's test is seldom the work, but it stays in so that running can decide.
            choices.retain(|file| leading.contains(file) || file.origin.is_work());
        } else if choices.iter().any(is_left_empty) {
            choices.retain(|file| file.origin != Origin::Given);
        }
        choices
    }

    /// Doubts a main file that is an edited copy of a given file, when the student also has an unused file that is
    /// named for the problem. The edited file may be only a demo that they tried out.
    fn doubt_edited_demo(&self, candidate: &mut Candidate, left_out: &[&SourceFile]) {
        let is_named_for_problem =
            |file: &&&SourceFile| names(stem(&file.name), &self.problem.name);
        let is_given = |file: &SourceFile| {
            let mut given = self.contents.given.iter();
            given.any(|handed_out| base_name(&handed_out.name) == base_name(&file.unnumbered))
        };
        let (task, Some(main)) = (&self.problem.task, candidate.sources.first()) else {
            return;
        };
        if !task.hand_in.is_empty()
            || task.suite().is_some()
            || candidate
                .sources
                .iter()
                .any(|file| is_named_for_problem(&file))
        {
            return;
        }
        if is_given(main)
            && let Some(student_file) = left_out.iter().find(is_named_for_problem)
        {
            let cause = format!(
                "a file called {} was handed out, so the work may be in {}",
                main.name, student_file.name
            );
            candidate.start.attribution_doubt = Some(cause);
        }
    }

    /// Withholds the score of each candidate in which given code may have taken the place of the student's.
    pub(super) fn doubt_given_code(&self, candidates: &mut [Candidate<'s>]) {
        let available = self.available_sources();
        let likely = candidates
            .iter()
            .filter(|candidate| candidate.start.is_likely);
        let mut student_mains =
            Vec::from_iter(likely.filter_map(|candidate| candidate.sources.first().copied()));
        student_mains.retain(|file| file.origin.is_work() && !file.lacks_main());
        for candidate in candidates {
            let mut left_out = available.clone();
            left_out.retain(|file| {
                file.origin != Origin::Given
                    && !file.is_test(&available)
                    && candidate
                        .sources
                        .iter()
                        .all(|source| source.text != file.text)
            });
            doubt_given_helpers(candidate, &left_out);
            if self.problem.task.hand_in.is_empty() {
                doubt_common_code(candidate, &left_out);
            }
            if !self.problem.task.calls_students_code() {
                doubt_given_main(candidate, &student_mains);
            }
            self.doubt_edited_demo(candidate, &left_out);
            if !candidate.has_work() && candidate.origins().any(|origin| origin == Origin::Given) {
                let name = &candidate.start.name;
                let cause = format!("{name} has only the code that was handed out");
                candidate.start.attribution_doubt = Some(cause);
            }
        }
    }
}

/// Withholds the score if the program has a given file while the student's version of that file is left out.
fn doubt_given_helpers(candidate: &mut Candidate, left_out: &[&SourceFile]) {
    let program = candidate.sources.clone();
    for given in program.iter().filter(|file| file.origin == Origin::Given) {
        if let Some(student_file) = left_out
            .iter()
            .find(|student_file| may_replace(student_file, given, &program))
        {
            let cause = format!(
                "{} has only the code that was handed out, and {} may be the work instead",
                given.name, student_file.name
            );
            candidate.withhold(cause);
            return;
        }
    }
}

/// Doubts a program that most of the class has too, when the student has other files. It may be a demo that is missing
/// from the problem's `starter/`.
fn doubt_common_code(candidate: &mut Candidate, left_out: &[&SourceFile]) {
    let is_common = candidate.origins().all(|origin| origin != Origin::Own)
        && candidate.origins().any(|origin| origin == Origin::Common);
    let rivals = left_out.iter().filter(|file| !file.is_folder_file());
    if is_common && let Some(rivals) = listed(rivals.map(|file| &file.name)) {
        candidate.start.attribution_doubt = Some(format!(
            "most hand-ins have the same {}, so the work may be in {rivals} (if everyone was given that file, put it in the problem's starter/)",
            candidate.start.name
        ));
    }
}

/// Doubts a main file that was handed out, when the student wrote a main file too. The given one may be the real entry
/// point, or only a demo of the student's code.
fn doubt_given_main(candidate: &mut Candidate, student_mains: &[&SourceFile]) {
    let Some(main) = candidate.sources.first() else {
        return;
    };
    let rival = student_mains
        .iter()
        .filter(|file| !file.is_demo_beside(main))
        .min_by_key(|file| candidate.sources.contains(file));
    if main.origin == Origin::Given
        && let Some(student_file) = rival
    {
        let cause = format!(
            "{} was handed out, and the student's {} has a main too",
            main.name, student_file.name
        );
        if candidate.sources.contains(student_file) {
            candidate.require(RequiredResult::FullMarks, cause);
        } else {
            candidate.start.attribution_doubt = Some(cause);
        }
    }
}
