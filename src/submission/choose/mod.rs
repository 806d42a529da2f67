//! Chooses which files of a hand-in to grade for each problem.
//!
//! [`choose`] is a pure function of the hand-in's contents, the problems and the given code: it reads no file and runs
//! nothing. For each problem it works in three steps:
//!
//! 1. Find the candidate programs: by the problem's `hand_in` (`stated`), by the reference's file names (`suite`), by
//!    a notebook's cells (`notebooks`), or by what the code looks like (`program`).
//! 2. Run the `doubt_*` checks. Each attaches a condition to a candidate that may not be what the student meant, so
//!    that the TA is asked instead of a wrong score being given.
//! 3. If the student wrote nothing for the problem, decide whether the work is missing or may be elsewhere (`unused`).

mod assemble;
mod given;
mod layout;
mod main_files;
mod matching;
mod misplaced;
mod notebooks;
mod outputs;
mod program;
mod reference_match;
mod relative_paths;
mod staff_files;
mod stated;
mod student_tests;
mod suite;
mod suite_solution;
#[cfg(test)]
mod tests;
mod unused;
mod versions;

use super::{
    CandidateProgram, Condition, RequiredResult, Selector, Work,
    contents::{Contents, OtherFile},
};
use crate::{
    model::Program,
    problem::{Problem, interface::Wanted},
    source::{Files, Origin},
    text,
};

pub use layout::{PathMatch, place_beside};
pub use main_files::program_for_tool;
pub use suite::{language_of, short_name};
pub use suite_solution::program_for_suite;

/// One possible reading of a hand-in as the work on a problem: a main file and the files that go with it.
pub struct Candidate<'s> {
    /// The hand-in's sources that are in the candidate's first program, in that program's order.
    pub sources: Files<'s>,
    /// The files that the problem's `hand_in` asks for and that are not source code, each with its path in the program.
    pub stated: Vec<(&'s OtherFile<'s>, String)>,
    /// The programs and conditions that are passed on to the judge.
    pub start: CandidateProgram,
}

impl<'s> Candidate<'s> {
    fn new(sources: Files<'s>, programs: Vec<Program>) -> Self {
        let main = sources.first();
        let start = CandidateProgram {
            name: main.map(|file| file.name.clone()).unwrap_or_default(),
            is_called_main: main.is_some_and(|file| file.is_called_main()),
            ..CandidateProgram::new(programs)
        };
        Self {
            sources,
            stated: Vec::new(),
            start,
        }
    }

    fn origins(&self) -> impl Iterator<Item = Origin> {
        let stated = self.stated.iter().map(|(file, _)| file.origin);
        self.sources.iter().map(|file| file.origin).chain(stated)
    }

    /// Whether the student wrote or changed any of its files.
    fn has_work(&self) -> bool {
        self.origins().any(Origin::is_work)
    }

    /// Adds a condition: the candidate gets no score unless it reaches `proof`. `cause` tells the TA why.
    pub fn require(&mut self, proof: RequiredResult, cause: impl Into<String>) {
        let cause = cause.into();
        self.start.conditions.push(Condition { cause, proof });
    }

    /// Leaves the candidate without a score whatever it earns, so that the TA decides.
    fn withhold(&mut self, cause: String) {
        self.start.attribution_doubt = Some(cause.clone());
        self.require(RequiredResult::FullMarks, cause);
    }
}

/// The outcome of searching a hand-in for one problem.
pub enum Found<'s> {
    /// The programs that could be the work, among which running decides. An empty list is replaced by [`Self::Settled`]
    /// once all problems have been searched.
    Candidates(Vec<Candidate<'s>>),
    /// There is no program to run: the hand-in has output files, raises a question, or lacks the work.
    Settled(Work),
}

/// The search of one hand-in for the work on one problem. Its methods are spread over this module's files.
pub struct Search<'s> {
    pub selector: &'s Selector<'s>,
    pub contents: &'s Contents<'s>,
    pub problem: &'s Problem,
    wanted: Wanted,
    /// The files that the TA named for this problem.
    pub named: &'s [String],
}

/// Joins names for a message, or returns `None` if there are none.
fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Option<String> {
    Some(text::listed(names)).filter(|names| !names.is_empty())
}

/// Searches the hand-in for each selected problem, and returns the outcomes in the same order.
pub fn choose<'s>(selector: &'s Selector<'s>, contents: &'s Contents<'s>) -> Vec<Found<'s>> {
    let search = |problem| Search::new(selector, contents, problem);
    let searches = Vec::from_iter(selector.selected.iter().map(search));
    let mut found = Vec::from_iter(searches.iter().map(Search::find));
    let unused = unused::sources(&searches, &found);
    for (search, found) in searches.iter().zip(&mut found) {
        search.settle_missing_work(found, &unused);
    }
    found
}

impl<'s> Search<'s> {
    pub fn new(
        selector: &'s Selector<'s>,
        contents: &'s Contents<'s>,
        problem: &'s Problem,
    ) -> Self {
        let named = contents
            .named
            .iter()
            .find(|(name, _)| *name == problem.name);
        Self {
            selector,
            contents,
            problem,
            wanted: problem.wanted(),
            named: named.map_or(&[], |(_, names)| names),
        }
    }

    /// Finds this problem's candidates and attaches the doubts about them. Most checks are skipped if the TA named the
    /// files.
    fn find(&self) -> Found<'s> {
        let (task, sources) = (&self.problem.task, &self.contents.sources);
        let is_unread = |name: &&String| sources.iter().all(|file| file.name != **name);
        let unread = self.named.iter().find(is_unread);
        if let Some(cause) = &self.contents.read_error
            && (self.named.is_empty() || unread.is_some())
        {
            return Found::Settled(Work::Unreadable(cause.clone()));
        }
        if let Some((suite, notebooks)) = task.suite().zip(task.notebooks()) {
            return self.find_notebooks(suite, notebooks);
        }
        let candidates = match (unread, task.suite()) {
            // Only the student's own tests are graded, and those are found apart.
            _ if task.student_tests.is_some() && self.problem.tiers.is_empty() => Ok(Vec::new()),
            _ if !task.hand_in.is_empty() => self.stated_files(),
            (Some(name), _) => Err(format!(
                "{name}, which the overrides name, is not a source file in a known language"
            )),
            (None, Some(suite)) => self.files_for_suite(suite),
            (None, None) => self.programs(),
        };
        match candidates {
            Ok(mut candidates) => {
                if self.named.is_empty() {
                    self.doubt_given_code(&mut candidates);
                    self.doubt_competing_mains(&mut candidates);
                    self.doubt_unused_versions(&mut candidates);
                    self.doubt_misnamed_work(&mut candidates);
                    self.doubt_omitted_definitions(&mut candidates);
                    self.doubt_ungradable_code(&mut candidates);
                    self.doubt_own_build_file(&mut candidates);
                    for candidate in &mut candidates {
                        self.doubt_old_copies(candidate);
                        self.doubt_omitted_sources(candidate);
                        self.doubt_coincidental_helpers(candidate);
                        self.doubt_renamed_starter(candidate);
                    }
                }
                for candidate in &mut candidates {
                    self.doubt_missing_starter_files(candidate);
                    self.doubt_missing_package(candidate);
                    if let Some(suite) = task.suite() {
                        self.doubt_model_answer_use(suite, candidate);
                    }
                }
                Found::Candidates(candidates)
            }
            Err(doubt) => Found::Settled(Work::Unreadable(doubt)),
        }
    }

    /// The sources whose owners, which are the problems that a file is for, pass the test.
    fn sources_owned(&self, test: impl Fn(&[&str]) -> bool) -> Files<'s> {
        let owned = self.contents.sources.iter().zip(&self.contents.owners);
        let passing = owned.filter(|(_, owners)| test(owners));
        passing.map(|(file, _)| file).collect()
    }

    /// The sources that are for this problem.
    fn this_problems_sources(&self) -> Files<'s> {
        self.sources_owned(|owners| self.is_among(owners))
    }

    /// The sources that are for other problems only.
    fn other_problems_sources(&self) -> Files<'s> {
        self.sources_owned(|owners| !owners.is_empty() && !self.is_among(owners))
    }

    /// The sources that are for this problem, or for no problem in particular.
    fn available_sources(&self) -> Files<'s> {
        self.sources_owned(|owners| owners.is_empty() || self.is_among(owners))
    }

    /// Whether this problem is one of a file's owners.
    fn is_among(&self, owners: &[&str]) -> bool {
        owners.contains(&self.problem.name.as_str())
    }

    /// Whether the path has the name of another problem in it.
    pub fn names_other_problem(&self, path: &str) -> bool {
        let named = self.selector.problem_named_by(path);
        named.is_some_and(|named| named != self.problem.name)
    }

    /// The files that are not source code, except those whose path names another problem.
    pub fn other_files(&self) -> impl Iterator<Item = &'s OtherFile<'s>> {
        let others = self.contents.others.iter();
        others.filter(|other| !self.names_other_problem(&other.file.name))
    }
}
