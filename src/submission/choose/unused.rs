//! Looks at the files of a hand-in that no problem uses.
//!
//! A problem counts as missing, and scores 0, only if none of these files could be the work. Otherwise the TA is asked.
//! The module also doubts programs beside which such a file may hold the real work.

use super::{Candidate, Found, Search, listed, outputs};
use crate::{
    file_name::{base_name, extension, stem},
    languages::file_kinds,
    problem::suite::{is_build_file, is_configuration},
    source::{Files, Graph, Origin, SourceFile, supplies},
    submission::{HandedFile, RequiredResult, State, Work, contents::OtherFile, names},
    syntax::Outline,
};

/// The extensions of archives that the grader does not open, and of languages that it may not know.
const MAY_HOLD_CODE: &str = "rar 7z xz bz2 gz zst jar ipynb cs dart hs jl kt lua m ml pas php pl pyw r rb rkt scala swift ts zig";

/// The file's name for a message, with the reason why it was not read if that is not obvious.
pub fn describe(other: &OtherFile) -> String {
    let name = &other.file.name;
    match other.file.state {
        State::Link => format!("{name} (a link, not followed)"),
        State::Skipped => format!("{name} (taken for clutter)"),
        State::EditedCheck(_) => format!("{name} (the handout's own, edited)"),
        _ => other
            .damage
            .as_ref()
            .map_or(name.clone(), |cause| format!("{name} ({cause})")),
    }
}

/// A source of the student's that may end up in no problem's program.
pub struct Unused<'s> {
    file: &'s SourceFile<'s>,
    /// It imports a file that a problem uses.
    is_client: bool,
}

/// The sources that are in the program whichever likely candidate wins. A main file that names no problem does not
/// count as used, since it may be meant for another problem.
fn surely_used<'s>(search: &Search<'s>, candidates: &[Candidate<'s>]) -> Files<'s> {
    let likely = Vec::from_iter(
        candidates
            .iter()
            .filter(|candidate| candidate.start.is_likely),
    );
    let unowned = search.sources_owned(|owners| owners.is_empty());
    let is_stated = !search.problem.task.hand_in.is_empty();
    let mut used = likely
        .first()
        .map_or(Vec::new(), |candidate| candidate.sources.clone());
    used.retain(|file| {
        let is_stray = |candidate: &Candidate| {
            unowned.contains(file) && (candidate.sources[0] == *file || file.can_start())
        };
        is_stated
            || likely
                .iter()
                .all(|candidate| candidate.sources.contains(file) && !is_stray(candidate))
    });
    used
}

/// The student's sources that no problem is sure to use, without tests, copies and other versions of helpers.
pub fn sources<'s>(searches: &[Search<'s>], found: &[Found<'s>]) -> Vec<Unused<'s>> {
    let Some(any) = searches.first() else {
        return Vec::new();
    };
    let graph = Graph::new(&any.contents.sources);
    // A problem that is not being graded, or that has a question, may use any file of its own.
    let is_undecided = |problem: &&str| {
        let index = searches
            .iter()
            .position(|search| search.problem.name == *problem);
        index.is_none_or(|index| matches!(found[index], Found::Settled(_)))
    };
    let mut used = graph.with_needed(any.sources_owned(|owners| owners.iter().any(is_undecided)));
    let mut helpers = Vec::new();
    for (search, found) in searches.iter().zip(found) {
        if let Found::Candidates(candidates) = found {
            used.extend(surely_used(search, candidates));
            helpers.extend(
                candidates
                    .iter()
                    .flat_map(|candidate| candidate.sources.iter().skip(1)),
            );
        }
    }
    let unused = graph.select(|file| {
        let is_old_helper = |helper: &&SourceFile| {
            (file.lacks_main() && !file.can_start())
                && base_name(&helper.unnumbered) == base_name(&file.unnumbered)
        };
        file.origin.is_work()
            && used.iter().all(|source| source.text != file.text)
            && !helpers.iter().any(is_old_helper)
            && !file.is_test(&used)
            && !is_configuration(&file.name)
    });
    let unused = unused.into_iter().map(|file| Unused {
        file,
        is_client: used.iter().any(|source| file.imports(source)),
    });
    unused.collect()
}

impl<'s> Search<'s> {
    pub(super) fn takes_outputs(&self) -> bool {
        self.selector.accept_outputs || self.problem.task.accept_outputs
    }

    /// Matches those `.out` files that are for this problem and pass the test with the problem's cases.
    pub(super) fn outputs(&self, test: impl Fn(&HandedFile) -> bool) -> Option<Work> {
        let hand_in = self.contents.hand_in;
        let is_ours = |file: &&HandedFile| {
            self.selector
                .problems_of(&hand_in.context, &file.name, &Outline::default())
                == [&self.problem.name]
        };
        let files = hand_in.files.iter();
        let files = files.filter(|file| extension(&file.name) == "out" && test(file));
        outputs::match_cases(self.problem, files.filter(is_ours))
    }

    /// Whether a file that cannot be graded may contain the work. That includes what a student typed into the
    /// platform's text box.
    pub(super) fn may_hold_code(&self, other: &OtherFile) -> bool {
        let HandedFile { name, state } = other.file;
        let languages = self.selector.languages;
        let is_its_ending = |ending: &str| ending.eq_ignore_ascii_case(extension(name));
        other.is_misnamed_source
            || matches!(state, State::Link | State::EditedCheck(_))
            || (*state == State::Unread && languages.of_source(name).is_some())
            || MAY_HOLD_CODE.split(' ').any(is_its_ending)
            || languages.of_source(stem(name)).is_some()
            || ["text.html", "link.html", "onlinetext.html"].contains(&base_name(name))
    }

    /// Requires full marks if the hand-in has code that cannot be graded, such as a damaged notebook or a `.rar`. What is
    /// graded may then be only a draft.
    pub(super) fn doubt_ungradable_code(&self, candidates: &mut [Candidate]) {
        let is_hidden = |other: &&OtherFile| {
            let ending = extension(&other.file.name).to_lowercase();
            let is_named_for_it = ending != "txt"
                && !file_kinds::is_library(&other.file.name)
                && self.may_hold_code(other)
                && names(base_name(&other.file.name), &self.problem.name);
            is_named_for_it
                || ["rar", "7z", "ipynb"].contains(&&*ending)
                || other.is_misnamed_source && other.text.is_none()
        };
        for candidate in candidates {
            let is_stated = |other: &&OtherFile| {
                candidate
                    .stated
                    .iter()
                    .any(|(file, _)| file.file.name == other.file.name)
            };
            let hidden = self
                .other_files()
                .filter(|other| is_hidden(other) && !is_stated(other));
            if let Some(hidden) = listed(hidden.map(describe)) {
                candidate.require(
                    RequiredResult::FullMarks,
                    format!("{hidden} may hold the work but cannot be graded"),
                );
            }
        }
    }

    /// Requires a build if the student has a Makefile or the like of their own. The grader does not use it, and the code
    /// may need its flags. If it defines a macro, the code may build and do something else, so it needs full marks.
    pub(super) fn doubt_own_build_file(&self, candidates: &mut [Candidate]) {
        let is_own = |other: &&OtherFile| other.origin.is_work() && is_build_file(&other.file.name);
        let is_used = |other: &&OtherFile| {
            let hand_in = &self.problem.task.hand_in;
            match self.problem.task.suite() {
                Some(suite) if hand_in.is_empty() => suite.framework.is_whole_checker(),
                Some(_) => hand_in
                    .iter()
                    .any(|pattern| pattern.split(&other.file.name).is_some()),
                None => false,
            }
        };
        let Some(other) = self
            .other_files()
            .filter(is_own)
            .find(|other| !is_used(other))
        else {
            return;
        };
        let mut flags = other
            .text
            .iter()
            .flat_map(|text| text.split([' ', '\t', '=', '"', '(']));
        let proof = match flags.any(|flag| flag.starts_with("-D") || flag.ends_with("_definitions"))
        {
            true => RequiredResult::FullMarks,
            false => RequiredResult::Build,
        };
        let is_linked =
            |candidate: &&mut Candidate| candidate.sources.iter().any(|file| file.has_linker());
        for candidate in candidates.iter_mut().filter(is_linked) {
            let name = &other.file.name;
            let cause =
                format!("the flags in {name} are not used (build with them, and set `points`)");
            candidate.require(proof, cause);
        }
    }

    /// Adds a condition if a file that was left out defines something that the program lacks. That happens to a file
    /// with a second `main`, which cannot be linked in.
    pub(super) fn doubt_omitted_definitions(&self, candidates: &mut [Candidate]) {
        let available = self.available_sources();
        for candidate in candidates {
            let is_needed = |file: &&&SourceFile| {
                file.origin.is_work()
                    && !candidate.sources.contains(file)
                    && file
                        .outline
                        .linked_functions
                        .iter()
                        .any(|name| name != "main")
                    && supplies(file, &candidate.sources)
            };
            let Some(file) = available
                .iter()
                .filter(|file| file.has_linker())
                .find(is_needed)
            else {
                continue;
            };
            let cause = format!(
                "{} is left out, and defines something that the rest lacks",
                file.name
            );
            // Under a suite, a function that is never defined costs only the tests that call it.
            match self.problem.task.suite() {
                Some(_) => candidate.require(RequiredResult::FullMarks, cause),
                None => candidate.require(RequiredResult::Samples, cause),
            }
        }
    }

    /// If the student wrote nothing for this problem, decides whether the work is missing or the TA must be asked.
    /// Otherwise `found` is left as it is.
    pub(super) fn settle_missing_work(&self, found: &mut Found<'s>, unused: &[Unused]) {
        let candidates = match found {
            Found::Candidates(candidates) if !candidates.iter().any(Candidate::has_work) => {
                candidates
            }
            _ => return,
        };
        // A file that calls another problem's code only tries that out, unless it could be this one's work as well.
        let is_called = self.problem.task.calls_students_code();
        let could_be_work = |file: &SourceFile| {
            self.wanted.is_program() && (is_called || file.can_start() || !file.lacks_main())
        };
        let unused = unused
            .iter()
            .filter(|source| !source.is_client || could_be_work(source.file));
        let unused = Vec::from_iter(unused.map(|source| source.file.name.clone()));
        let Some(first) = candidates.first() else {
            *found = Found::Settled(self.without_source(&unused));
            return;
        };
        let ungradable = self.files_that_may_be_the_work().into_iter();
        let ungradable = ungradable
            .filter(|other| other.origin.is_work() && !file_kinds::is_library(&other.file.name));
        let untouched = format!("{} has only the code that was handed out", first.start.name);
        let has_given = first.origins().any(|origin| origin == Origin::Given);
        if let Some(others) = listed(unused.into_iter().chain(ungradable.map(describe))) {
            let doubt = format!("{untouched}, so the work may be in {others}");
            *found = Found::Settled(Work::Doubtful(doubt));
        } else if candidates.len() > 1 && has_given {
            *found = Found::Settled(Work::Missing(Some(untouched)));
        }
    }

    /// The files that may hold code but cannot be graded. Those in the folder of another selected problem count too,
    /// unless their base name names that problem.
    fn code_that_cannot_be_graded(&self) -> impl Iterator<Item = &'s OtherFile<'s>> {
        self.contents.others.iter().filter(|other| {
            let (name, selected) = (&other.file.name, self.selector.selected);
            let named = self.selector.problem_named_by(name);
            self.may_hold_code(other)
                && other.origin != Origin::Given
                && !self.names_other_problem(base_name(name))
                && named.is_none_or(|named| selected.iter().any(|problem| problem.name == named))
        })
    }

    /// The files that are no source, but may be the work on a problem for which the student wrote no source. If they
    /// wrote none at all, that is any file: code is also pasted into documents and photographed.
    fn files_that_may_be_the_work(&self) -> Vec<&'s OtherFile<'s>> {
        let sources = &self.contents.sources;
        let has_written_none = sources.iter().all(|file| !file.origin.is_work());
        let goes_with_starter =
            |file: &HandedFile| file.state == State::Skipped || is_configuration(&file.name);
        let could_be_work = |other: &&OtherFile| {
            sources.is_empty()
                || has_written_none && !goes_with_starter(other.file)
                || self.selector.problem_named_by(&other.file.name) == Some(&self.problem.name)
                || self.may_be_stated(other)
        };
        let files = self.other_files().filter(could_be_work);
        let mut files = Vec::from_iter(files.chain(self.code_that_cannot_be_graded()));
        files.sort_by_key(|other| &other.file.name);
        files.dedup_by_key(|other| &other.file.name);
        files
    }

    /// The outcome for a problem that has no candidate: outputs, a question, or missing. `unused` names the sources
    /// that no problem uses.
    fn without_source(&self, unused: &[String]) -> Work {
        match self.outputs(|_| true) {
            Some(work) if self.takes_outputs() => return work,
            Some(_) => {
                return Work::Unreadable(
                    "these are outputs, not a program; only if students were allowed to hand in outputs, add --accept-outputs".into(),
                );
            }
            None => {}
        }
        let (selector, sources) = (self.selector, &self.contents.sources);
        let is_named_for_problem =
            |name: &str| selector.problem_named_by(name) == Some(&self.problem.name);
        let are_outputs_for = |problem| {
            outputs::match_cases(problem, self.other_files().map(|other| other.file)).is_some()
        };
        let named_for_us = sources.iter().filter(|file| file.origin.is_work());
        let named_for_us = named_for_us.filter(|file| is_named_for_problem(base_name(&file.name)));
        let unread = Vec::from_iter(self.files_that_may_be_the_work().into_iter().map(describe));

        if let Some(stated) = listed(
            self.problem
                .task
                .hand_in
                .iter()
                .map(|pattern| &pattern.text),
        ) && let Some(others) = listed(unused.iter().chain(&unread))
        {
            Work::Doubtful(format!(
                "the problem asks for {stated}, and the hand-in has {others} instead"
            ))
        } else if let Some(unused) = listed(unused) {
            Work::Doubtful(format!(
                "there is no file for this problem, and no other problem clearly uses {unused}"
            ))
        } else if let Some(conflicting) = listed(named_for_us.map(|file| &file.name)) {
            Work::Doubtful(format!(
                "{conflicting} has this problem's name, but another's class"
            ))
        } else if selector.selected.iter().any(are_outputs_for) {
            Work::Doubtful("cannot tell which problem these outputs are for".into())
        } else if let Some(unread) = listed(unread) {
            Work::Doubtful(format!(
                "for this problem there is no source file in a known language, only {unread}; ask for the source"
            ))
        } else {
            let passed_over = self
                .other_files()
                .filter(|other| other.file.state != State::Skipped);
            let remark = listed(passed_over.map(describe));
            Work::Missing(
                remark.map(|files| format!("no file for this problem; not read: {files}")),
            )
        }
    }
}
