//! Turns the tests of a suite into a problem's samples and tiers.
//!
//! A suite's tests are known only once it has been run on the reference solution. The judge does that, and passes the
//! resulting [`Listing`] to [`Problem::take_tests`].

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Suite, public_names::public_name};
use crate::{
    error::{Error, Result, refuse_all, suggest},
    languages::framework::without_brackets,
    model::{AboutTest, Topic, Visibility, Warning},
    problem::{Case, Problem, Tests, Tier},
    text,
};

/// One test of a suite, with the annotations that it carries.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// The id by which its framework finds it.
    pub id: String,
    pub name: String,
    pub weight: Option<f64>,
    pub visibility: Option<Visibility>,
    /// What `@hide_errors` has a student read in place of the message.
    pub error_text: Option<String>,
    /// Its column on Gradescope's leaderboard, and that column's order.
    pub leaderboard: Option<(String, String)>,
}

impl Test {
    /// The names that it may have in its source: the last word before its parameters, its whole name, and the last part
    /// of that name.
    pub fn source_names(&self) -> impl Iterator<Item = &str> {
        let bare = self.name.split('[').next().unwrap_or_default();
        crate::text::words(bare)
            .last()
            .into_iter()
            .chain([&*self.name])
            .chain(self.name.rsplit("::").next())
    }
}

/// The tests that were found by running the suite on the reference solution.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub tests: Vec<Test>,
    /// The names of the tests that were skipped.
    pub skipped: Vec<String>,
    /// The names of the tests that pass even with empty files, and so give free points.
    pub free: Vec<String>,
    #[serde(default)]
    pub baseline: Baseline,
}

/// What the reference's run showed beside its results. A student's run that shows more raises a question.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// The id of every test that the framework collected, whether it ran or not.
    pub collected: BTreeSet<String>,
    /// The signs of tampering that the suite has by design, such as an expected value that equals everything.
    pub tampering: BTreeSet<String>,
}

/// Whether a glob from `problem.toml` matches a test's name. The glob may leave out the file, module or class before
/// the name, and the parameters after it.
fn matches(glob: &str, name: &str) -> bool {
    let literal = glob
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', r"\{")
        .replace('}', r"\}");
    let parts = without_brackets(name)
        .match_indices([':', '.', '/'])
        .map(|(at, _)| at + 1);
    let starts = Vec::from_iter([0].into_iter().chain(parts));
    [glob, &literal]
        .into_iter()
        .flat_map(globset::Glob::new)
        .any(|glob| {
            let glob = glob.compile_matcher();
            starts.iter().any(|&start| {
                glob.is_match(&name[start..]) || glob.is_match(&without_brackets(name)[start..])
            })
        })
}

/// Describes the places where the suite has tests that the reference's run did not report, such as those behind an
/// `#if`.
fn unreported_tests(suite: &Suite, listing: &Listing) -> Vec<String> {
    let ran = listing.tests.iter().map(|test| &test.name);
    let reported = Vec::from_iter(ran.chain(&listing.skipped).map(String::as_str));
    suite.framework.runner().unreported_tests(suite, &reported)
}

impl Suite {
    /// Whether `skip` takes this test out of the scoring.
    pub fn skips(&self, name: &str) -> bool {
        self.skip.iter().any(|glob| matches(glob, name))
    }
}

impl Problem {
    /// Records that the suite cannot run on this machine. Each tier gets one placeholder case, which will be a judge
    /// error.
    pub fn fail_suite(&mut self, fault: Error) {
        let test = Test {
            name: "suite".into(),
            ..Test::default()
        };
        let case = Case::from_test(self, &test, AboutTest::default(), false);
        self.tiers
            .iter_mut()
            .for_each(|tier| tier.cases = vec![case.clone()]);
        if let Tests::Suite(suite) = &mut self.task.tests {
            suite.fault = Some(fault);
        }
    }

    /// Makes a case of each listed test, and assigns it to the samples or to its tiers. Returns warnings about tests
    /// that may not count as the staff meant.
    pub fn take_tests(&mut self, listing: &Listing) -> Result<Vec<Warning>> {
        let Some(suite) = self.task.suite() else {
            return Ok(Vec::new());
        };
        let (tests, manifest) = (&listing.tests, self.folder.join("problem.toml"));
        let names = Vec::from_iter(tests.iter().map(|test| &test.name));
        let mut findings = Vec::new();
        let mut named_by = |globs: &[String]| -> BTreeSet<usize> {
            let of_glob = |glob: &String| {
                let found =
                    Vec::from_iter((0..tests.len()).filter(|&index| matches(glob, names[index])));
                if found.is_empty() {
                    findings.push(format!(
                        "{}: `{glob}` names no test that the reference runs; {}",
                        manifest.display(),
                        suggest(glob, &names)
                    ));
                }
                found
            };
            globs.iter().flat_map(of_glob).collect()
        };
        let skipped = named_by(&suite.skip);
        let samples = &named_by(&suite.samples) - &skipped;
        let unscored = &samples | &skipped;
        let mut members = Vec::from_iter(
            self.tiers
                .iter()
                .map(|tier| &named_by(&tier.tests) - &unscored),
        );
        // A hidden test that shares a sample's name would be shown to students, and lose its points.
        for name in suite
            .samples
            .iter()
            .filter(|name| !name.contains(['*', '?', '{']))
        {
            let named = names
                .iter()
                .filter(|full_name| matches(name, full_name))
                .map(|full_name| without_brackets(full_name));
            let named = BTreeSet::from_iter(named);
            if named.len() > 1 {
                findings.push(format!(
                    "{}: the sample `{name}` could be {}; write the whole name of each that students may see",
                    manifest.display(),
                    text::listed(named)
                ));
            }
        }
        let is_hidden = |index: &&usize| tests[**index].visibility == Some(Visibility::Hidden);
        if let Some(&index) = samples.iter().find(is_hidden) {
            findings.push(format!(
                "{}: [samples] takes {}, which its suite marks as hidden; name the samples so that it is not among them",
                manifest.display(),
                names[index]
            ));
        }
        let scored =
            BTreeSet::from_iter((0..tests.len()).filter(|index| !unscored.contains(index)));
        let stated = members.clone();
        for (tier, indexes) in self
            .tiers
            .iter()
            .zip(&mut members)
            .filter(|(tier, _)| tier.tests.is_empty())
        {
            let alike = self
                .tiers
                .iter()
                .zip(&stated)
                .filter(|(other, _)| other.sanitizes == tier.sanitizes);
            *indexes = alike.fold(scored.clone(), |left, (_, taken)| &left - taken);
        }
        let is_weighted = tests.iter().any(|test| test.weight.is_some());
        let weight = |index: usize| {
            tests[index]
                .weight
                .unwrap_or(if is_weighted { 0.0 } else { 1.0 })
        };
        for (tier, indexes) in self.tiers.iter().zip(&members) {
            if findings.is_empty()
                && indexes.iter().all(|&index| weight(index) == 0.0)
                && (indexes.is_empty() || tier.has_own_points && tier.points > 0.0)
            {
                findings.push(format!(
                    "{}: tier {} is left with no test that counts; give it `tests`, or remove it",
                    manifest.display(),
                    tier.number
                ));
            }
        }
        if let Some(test) = tests.iter().find(|test| {
            test.weight
                .is_some_and(|weight| !(0.0..=1e6).contains(&weight))
        }) {
            findings.push(format!(
                "{}: the @weight of {} must be from 0 to 1000000",
                self.folder.join("suite").display(),
                test.name
            ));
        }
        refuse_all(findings)?;

        let by_runner = suite.framework.runner().public_names(suite, &names);
        // `scale` is what one unit of weight is worth in the test's tier; a sample has none.
        let case = |index: usize, scale: Option<f64>, sanitizes: bool| {
            let about = AboutTest {
                public_name: scale.and_then(|_| {
                    public_name(
                        suite,
                        &tests[index],
                        tests,
                        by_runner.as_ref().map(|names| &names[index]),
                    )
                }),
                visibility: tests[index].visibility,
                points: scale.unwrap_or(0.0) * weight(index),
                scale: scale.unwrap_or(0.0),
            };
            Case::from_test(self, &tests[index], about, sanitizes)
        };
        let tier = |(tier, indexes): (&Tier, &BTreeSet<usize>)| {
            let whole: f64 = indexes.iter().map(|&index| weight(index)).sum();
            let points = if is_weighted && !tier.has_own_points {
                whole
            } else {
                tier.points
            };
            // A tier of bonuses and penalties alone has no weight to share its points by.
            let scale = if whole > 0.0 { points / whole } else { 1.0 };
            let cases = indexes
                .iter()
                .map(|&index| case(index, Some(scale), tier.sanitizes));
            Tier {
                points,
                cases: cases.collect(),
                ..tier.clone()
            }
        };
        let tiers = self.tiers.iter().zip(&members).map(tier).collect();
        let samples = samples
            .iter()
            .map(|&index| case(index, None, false))
            .collect();

        let count_in = |index: usize, sanitizes: Option<bool>| {
            let tiers = self.tiers.iter().zip(&members);
            tiers
                .filter(|(tier, indexes)| {
                    indexes.contains(&index) && sanitizes.is_none_or(|kind| kind == tier.sanitizes)
                })
                .count()
        };
        let names_where = |test: &dyn Fn(usize) -> bool| {
            Vec::from_iter(
                scored
                    .iter()
                    .filter(|&&index| test(index))
                    .map(|&index| names[index].clone()),
            )
        };
        let warnings = [
            (
                [listing.skipped.clone(), unreported_tests(suite, listing)].concat(),
                "are skipped or expected to fail, and count for nobody; if they should count, switch them on or remove that mark",
            ),
            (
                names_where(&|index| weight(index) > 0.0 && listing.free.contains(names[index])),
                "pass with empty files, so their points are free; check that they use the student's code",
            ),
            (
                names_where(&|index| count_in(index, None) == 0),
                "are in no tier, and count for nobody; a [[tier]] without `tests` takes them",
            ),
            (
                names_where(&|index| {
                    count_in(index, Some(false)) > 1 || count_in(index, Some(true)) > 1
                }),
                "are in several tiers, and count in each",
            ),
            (
                names_where(&|index| is_weighted && tests[index].weight.is_none()),
                "have no @weight, and so no points",
            ),
        ];
        let warnings = warnings.into_iter().filter(|(names, _)| !names.is_empty());
        let warnings = warnings
            .map(|(names, message)| {
                Topic::TestPoints.warning(format!(
                    "{}: these tests {message}: {}",
                    self.name,
                    text::listed(names)
                ))
            })
            .collect();
        (self.tiers, self.samples) = (tiers, samples);
        if let Tests::Suite(suite) = &mut self.task.tests {
            (suite.tests, suite.baseline) = (tests.clone(), listing.baseline.clone());
        }
        Ok(warnings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_names_a_test_with_or_without_its_file_and_parameters() {
        let name = "tests/test_calc.py::TestCalc::test_add[1-2.5]";
        for glob in [
            "*test_add*",
            "test_add",
            "TestCalc::*",
            "test_add[1-2.5]",
            "test_calc.py::*",
            "test_{add,sub}",
            name,
        ] {
            assert!(matches(glob, name), "{glob}");
        }
        for glob in ["add", "test_ad", "test_add[1-3]", "5]", "test_sub*"] {
            assert!(!matches(glob, name), "{glob}");
        }
    }
}
