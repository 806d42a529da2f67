//! A [`Report`] holds the results that were parsed from TAP or JUnit XML. This module matches them by name to the tests
//! that the reference ran, and notes where they do not fit.

use std::collections::{HashMap, HashSet};

use crate::build::suite::events::{Ends, Event, LoggedEvent, Outcome, TestOutcome};

/// One test's result, under the name that the run gave it.
pub struct Reported {
    pub name: String,
    pub test_outcome: TestOutcome,
    /// The offset in the output at which the result ends. It is 0 for a result from a file.
    pub at: usize,
}

/// The results of one run, in the order in which they were reported.
#[derive(Default)]
pub struct Report {
    pub results: Vec<Reported>,
    /// The reasons why the results may be incomplete or wrong.
    pub flaws: Vec<String>,
    /// Whether the run said how many tests it has.
    pub has_plan: bool,
}

/// Returns the id of the `count`th test with this name: the name itself for the first, and `name #2` for the second.
fn numbered(name: &str, count: usize) -> String {
    match count {
        1 => name.to_owned(),
        _ => format!("{name} #{count}"),
    }
}

/// Returns the name in an id that [`numbered`] made.
pub fn without_number(id: &str) -> &str {
    match id.rsplit_once(" #") {
        Some((name, count)) if count.parse::<usize>().is_ok() => name,
        _ => id,
    }
}

impl Report {
    /// Turns each result's name into its id.
    fn number_repeats(&mut self) {
        let mut counts = HashMap::<String, usize>::new();
        for result in &mut self.results {
            let count = counts.entry(result.name.clone()).or_default();
            *count += 1;
            result.name = numbered(&result.name, *count);
        }
    }

    /// Removes the results that belong to no known test, and returns those that are neither skips nor repeats. If a
    /// repeat has another outcome than the test that it repeats, one of the two is not the framework's, so that test
    /// fails.
    fn take_unknown(&mut self, known: &[&str]) -> Vec<Reported> {
        let known = HashSet::<&str>::from_iter(known.iter().copied());
        let mut unknown =
            Vec::from_iter((self.results).extract_if(.., |result| !known.contains(&*result.name)));
        unknown.retain(|extra| {
            if extra.test_outcome.outcome == Outcome::Skip {
                return false;
            }
            let (name, mut is_repeat) = (without_number(&extra.name), false);
            let namesakes = self.results.iter_mut();
            for result in namesakes.filter(|result| without_number(&result.name) == name) {
                is_repeat = true;
                if result.test_outcome.outcome != extra.test_outcome.outcome {
                    result.test_outcome =
                        TestOutcome::new(Outcome::Fail, "it was reported more than once");
                    let flaw = format!("`{name}` was reported twice, with different results");
                    if !self.flaws.contains(&flaw) {
                        self.flaws.push(flaw);
                    }
                }
            }
            !is_repeat
        });
        unknown
    }

    /// Assigns failures under unknown names to the wanted tests that have no result, if there are enough for all of
    /// them. A failure often has a longer description than a pass, or is reported for a whole group. A pass under an
    /// unknown name is noted as a flaw instead.
    fn assign_unknown_failures(&mut self, wanted: &[&str], unknown: Vec<Reported>) {
        let reported = HashSet::<&str>::from_iter(self.results.iter().map(|result| &*result.name));
        let missing = Vec::from_iter(wanted.iter().filter(|id| !reported.contains(**id)));
        let Some(first) = missing.first() else {
            return;
        };
        let has_passed = |result: &&Reported| result.test_outcome.outcome == Outcome::Pass;
        if let Some(pass) = unknown.iter().find(has_passed) {
            self.flaws.push(format!(
                "the run has no result for `{first}`, and a pass for `{}`, which the reference's run lacks",
                pass.name
            ));
        } else if unknown.len() >= missing.len() {
            for (id, mut failure) in missing.into_iter().zip(unknown) {
                failure.test_outcome.message =
                    format!("{}\n{}", failure.name, failure.test_outcome.message);
                failure.name = (*id).to_owned();
                self.results.push(failure);
            }
            self.results.sort_by_key(|result| result.at);
        }
    }

    /// Converts the report into the events that the grader's own harnesses send. `known` are all tests and `wanted` are
    /// this run's; both are `None` for the reference's run. A run that ended early is taken to have been in the first
    /// test of `stopped_in` that has no result.
    pub fn events(
        mut self,
        known: Option<&[&str]>,
        wanted: Option<&[&str]>,
        stopped_in: Option<&[&str]>,
        has_ended_well: bool,
    ) -> Vec<LoggedEvent> {
        self.number_repeats();
        if let Some((known, wanted)) = known.zip(wanted) {
            let unknown = self.take_unknown(known);
            self.assign_unknown_failures(wanted, unknown);
        }
        let mut ends = Ends::new();
        for Reported {
            name,
            test_outcome,
            at,
        } in self.results
        {
            ends.add(&name, test_outcome, at, 0);
        }
        let mut events = ends.finish(stopped_in, has_ended_well);
        events.extend(self.flaws.into_iter().map(|flaw| LoggedEvent {
            event: Event::Unclear(flaw),
            at: 0,
            printed: 0,
        }));
        events
    }

    #[cfg(test)]
    pub fn summary(&self) -> String {
        let results = self.results.iter().map(
            |Reported {
                 name, test_outcome, ..
             }| {
                let line = format!(
                    "{name}: {:?} {}",
                    test_outcome.outcome, test_outcome.message
                );
                line.trim().to_owned()
            },
        );
        Vec::from_iter(results.chain(self.flaws.clone())).join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::super::tap;

    #[test]
    fn results_are_matched_to_the_known_tests_or_else_in_doubt() {
        let known = ["a", "a #2", "b"];
        #[rustfmt::skip]
        let rows = [
            ("ok a\nnot ok a\nok b\nok c\n", "a: Pass; a #2: Fail; b: Pass"),
            ("ok a\nok a\nok a # skip\nok b\nok b\n", "a: Pass; a #2: Pass; b: Pass"),
            ("ok a\nok a\nok b\nnot ok b\n",
             "a: Pass; a #2: Pass; b: Fail it was reported more than once; `b` was reported twice, with different results"),
            ("ok a\nok a\nnot ok b, but got 4\n", "a: Pass; a #2: Pass; b: Fail b, but got 4"),
            ("ok a\nok a\nok b of (1, 2)\n",
             "a: Pass; a #2: Pass; the run has no result for `b`, and a pass for `b of (1, 2)`, which the reference's run lacks"),
            ("not ok whole file\n", ""),
        ];
        for (printed, expected) in rows {
            let mut report = tap::read(printed.as_bytes(), Some(&known));
            report.number_repeats();
            let unknown = report.take_unknown(&known);
            report.assign_unknown_failures(&known, unknown);
            assert_eq!(report.summary(), expected);
        }
    }
}
