//! Chooses the programs to grade, from a hand-in's source graph, what each problem requires, and what everyone was
//! given. [`choose`] is a pure function: it reads no file and runs nothing.

mod assemble;
mod given;
mod layout;
mod matching;
mod misplaced;
mod outputs;
mod pool;
mod program;
mod staff_files;
mod starts;
mod stated;
mod suite;
#[cfg(test)]
mod tests;
mod unused;
mod versions;

use super::{
    Condition, Proof, Selector, Start, Work,
    contents::{Contents, OtherFile},
};
use crate::{
    model::Program,
    problem::{Problem, interface::Wanted},
    source::{Files, Origin},
    text,
};

pub use layout::{PathMatch, place_beside};
pub use starts::program_of_tool;
pub use suite::{program_for_suite, short_name};

/// One way to read a hand-in as the work on a problem.
pub struct Candidate<'s> {
    /// The hand-in's sources in its first program, in that program's order.
    pub sources: Files<'s>,
    /// The files in no known language that the problem's `hand_in` states, each with its name in the program.
    pub stated: Vec<(&'s OtherFile<'s>, String)>,
    pub start: Start,
}

impl<'s> Candidate<'s> {
    fn new(sources: Files<'s>, programs: Vec<Program>) -> Self {
        let main = sources.first();
        let start = Start {
            name: main.map(|file| file.name.clone()).unwrap_or_default(),
            is_called_main: main.is_some_and(|file| file.is_called_main()),
            ..Start::new(programs)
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

    /// Leaves it without a score unless it gives this proof.
    pub fn require(&mut self, proof: Proof, cause: impl Into<String>) {
        let cause = cause.into();
        self.start.conditions.push(Condition { cause, proof });
    }

    /// Leaves it without a score, whatever it earns.
    fn withhold(&mut self, cause: String) {
        self.start.borrowed = Some(cause.clone());
        self.require(Proof::FullMarks, cause);
    }
}

/// What a hand-in has for one problem.
pub enum Found<'s> {
    /// Programs among which only running can tell. It is empty only until the other problems have had their turn.
    Candidates(Vec<Candidate<'s>>),
    /// Outputs, a question, or nothing.
    Settled(Work),
}

/// One hand-in, seen from one problem.
pub struct Search<'s> {
    pub selector: &'s Selector<'s>,
    pub contents: &'s Contents<'s>,
    pub problem: &'s Problem,
    wanted: Wanted,
    /// The files that the TA named for this problem.
    pub named: &'s [String],
}

/// The names, for a message. `None` if there are none.
fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Option<String> {
    Some(text::listed(names)).filter(|names| !names.is_empty())
}

/// What the hand-in has for each selected problem.
pub fn choose<'s>(selector: &'s Selector<'s>, contents: &'s Contents<'s>) -> Vec<Found<'s>> {
    let search = |problem| Search::new(selector, contents, problem);
    let searches = Vec::from_iter(selector.selected.iter().map(search));
    let mut found = Vec::from_iter(searches.iter().map(Search::find));
    let unused = unused::sources(&searches, &found);
    for (search, found) in searches.iter().zip(&mut found) {
        search.settle_lack_of_work(found, &unused);
    }
    found
}

impl<'s> Search<'s> {
    pub fn new(
        selector: &'s Selector<'s>,
        contents: &'s Contents<'s>,
        problem: &'s Problem,
    ) -> Self {
        let named = contents.named.iter().find(|(own, _)| *own == problem.name);
        Self {
            selector,
            contents,
            problem,
            wanted: problem.wanted(),
            named: named.map_or(&[], |(_, names)| names),
        }
    }

    fn find(&self) -> Found<'s> {
        let (task, sources) = (&self.problem.task, &self.contents.sources);
        let is_unread = |name: &&String| sources.iter().all(|file| file.name != **name);
        let unread = self.named.iter().find(is_unread);
        if let Some(cause) = &self.contents.trouble
            && (self.named.is_empty() || unread.is_some())
        {
            return Found::Settled(Work::Unreadable(cause.clone()));
        }
        let candidates = match (unread, task.suite()) {
            _ if !task.hand_in.is_empty() => self.stated_files(),
            (Some(name), _) => Err(format!(
                "{name}, which the overrides name, is no source file in a known language"
            )),
            (None, Some(suite)) => self.files_for_suite(suite),
            (None, None) => self.programs(),
        };
        match candidates {
            Ok(mut candidates) => {
                if self.named.is_empty() {
                    self.guard_against_given_code(&mut candidates);
                    self.guard_against_other_versions(&mut candidates);
                    self.guard_against_unused_versions(&mut candidates);
                    self.guard_against_misnamed_work(&mut candidates);
                    self.guard_against_parts_left_out(&mut candidates);
                    self.guard_against_hidden_work(&mut candidates);
                    for candidate in &mut candidates {
                        self.guard_against_old_copies(candidate);
                        self.guard_against_sources_left_out(candidate);
                        self.guard_against_chance_helpers(candidate);
                        self.guard_against_renamed_starter(candidate);
                    }
                }
                for candidate in &mut candidates {
                    self.guard_against_lacking_starter(candidate);
                    self.guard_against_lacking_package(candidate);
                    if let Some(suite) = task.suite() {
                        self.guard_against_suites_code(suite, candidate);
                    }
                }
                Found::Candidates(candidates)
            }
            Err(doubt) => Found::Settled(Work::Unreadable(doubt)),
        }
    }

    /// The sources whose list of problems passes the test.
    fn sources_owned(&self, test: impl Fn(&[&str]) -> bool) -> Files<'s> {
        let owned = self.contents.sources.iter().zip(&self.contents.owners);
        let passing = owned.filter(|(_, owners)| test(owners));
        passing.map(|(file, _)| file).collect()
    }

    fn is_ours(&self, owners: &[&str]) -> bool {
        owners.contains(&self.problem.name.as_str())
    }

    fn is_anothers(&self, owners: &[&str]) -> bool {
        !owners.is_empty() && !self.is_ours(owners)
    }

    /// Whether the path has the name of another problem in it.
    fn names_another(&self, path: &str) -> bool {
        let named = self.selector.problem_named_by(path);
        named.is_some_and(|named| named != self.problem.name)
    }

    /// The files that are no source, and that name no other problem.
    pub fn other_files(&self) -> impl Iterator<Item = &'s OtherFile<'s>> {
        let others = self.contents.others.iter();
        others.filter(|other| !self.names_another(&other.file.name))
    }
}
