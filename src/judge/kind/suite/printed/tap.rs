//! Reads test results in the Test Anything Protocol (TAP) into a [`Report`].
//!
//! `tap_lines` parses the single lines. This module gives each indented subtest an id such as `group::test`, and notes
//! any sign that the results are incomplete or include text that the student printed.

use std::collections::HashSet;

use super::{
    report::{Report, Reported, without_number},
    tap_lines::{GROUP_SEPARATOR, KnownNames, Stream, TestPoint},
};
use crate::build::suite::events::Outcome;

/// A test, or a group with all the tests in it.
struct Branch {
    indent: usize,
    number: Option<usize>,
    tests: Vec<Reported>,
}

/// Returns the tests, each with the names of its groups before its own, and with the indentation of its outermost
/// group. A group's line follows the lines of its subtests, and is not itself a test.
fn flatten_groups(
    points: Vec<TestPoint>,
    names: Option<&KnownNames>,
    flaws: &mut Vec<String>,
) -> Vec<(usize, Reported)> {
    let mut branches = Vec::<Branch>::new();
    for point in points {
        let (indent, number, result) = (point.indent, point.number, point.result);
        let outside = branches.iter().rposition(|other| other.indent <= indent);
        let mut start = outside.map_or(0, |last| last + 1);
        // Spaces that a student printed may indent a line that is not a subtest. So only a known group takes subtests,
        // and only from the last one with the number 1.
        if let Some(names) = names {
            let first = branches.iter().rposition(|other| other.number == Some(1));
            start = match names.has_group(&result.name) {
                true => start.max(first.unwrap_or(0)),
                false => branches.len(),
            };
        }
        let mut tests = Vec::from_iter(branches.drain(start..).flat_map(|inner| inner.tests));
        let has_failed = |test: &Reported| test.test_outcome.outcome == Outcome::Fail;
        if has_failed(&result) && !tests.is_empty() && !tests.iter().any(has_failed) {
            flaws.push(format!(
                "`{}` failed, though none of its subtests did",
                result.name
            ));
        }
        for test in &mut tests {
            test.name = format!("{}{GROUP_SEPARATOR}{}", result.name, test.name);
        }
        if tests.is_empty() && (!point.is_group || result.test_outcome.outcome != Outcome::Pass) {
            tests.push(result);
        }
        branches.push(Branch {
            indent,
            number,
            tests,
        });
    }
    let with_indent =
        |Branch { indent, tests, .. }| tests.into_iter().map(move |test| (indent, test));
    Vec::from_iter(branches.into_iter().flat_map(with_indent))
}

/// Gives its full id to each subtest whose group's line is missing, because the run ended inside that group.
fn complete_ids(leaves: &mut [(usize, Reported)], known: &[&str]) {
    let finished = leaves.iter().rposition(|(indent, _)| *indent == 0);
    let (finished, unfinished) = leaves.split_at_mut(finished.map_or(0, |last| last + 1));
    let mut taken =
        HashSet::<String>::from_iter(finished.iter().map(|(_, result)| result.name.clone()));
    for (_, result) in unfinished {
        let end = format!("{GROUP_SEPARATOR}{}", result.name);
        let fits =
            |id: &&&str| (**id == result.name || id.ends_with(&end)) && !taken.contains(**id);
        if let Some(id) = known.iter().find(fits) {
            result.name = without_number(id).to_owned();
            taken.insert((*id).to_owned());
        }
    }
}

/// Parses a TAP stream into a report. A test is named by its description, or else by its number. `known` has the ids of
/// all tests, and is `None` for the reference's run, which must have as many results as it planned.
pub fn read(printed: &[u8], known: Option<&[&str]>) -> Report {
    let names = known.map(KnownNames::new);
    let stream = Stream::read(printed, names.as_ref());
    let mut report = Report {
        has_plan: stream.planned.contains_key(&0),
        ..Report::default()
    };
    let is_extra = |point: &TestPoint| {
        point.is_bare
            && point.result.test_outcome.outcome != Outcome::Skip
            && known.is_some_and(|ids| !ids.contains(&&*point.result.name))
    };
    if stream.points.iter().all(|point| point.is_bare) && stream.points.iter().any(is_extra) {
        (report.flaws).push("the run printed more results than there are tests".into());
    }
    if let Some(point) = stream.points.iter().find(|point| point.is_unclear) {
        let name = &point.result.name;
        (report.flaws).push(format!(
            "the `not` before the result of `{name}` may be the student's text"
        ));
    }
    if known.is_none() {
        report.flaws.extend(stream.shortfall());
    }
    let mut leaves = flatten_groups(stream.points, names.as_ref(), &mut report.flaws);
    match known {
        Some(known) => complete_ids(&mut leaves, known),
        None if leaves.iter().any(|(indent, _)| *indent > 0) => {
            (report.flaws).push("the run ended inside a group of subtests".into())
        }
        None => {}
    }
    report.results = Vec::from_iter(leaves.into_iter().map(|(_, result)| result));
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    const NESTED: &str = "# Subtest: A \\# b\n    ok 1 - one\n    not ok 2 - two\n      ---\n      actual: |-\n        ok 1 - one\n      ...\n        ok 1 - one\n        1..1\n    ok 3 - deep\n    1..3\nnot ok 1 - A \\# b\nok 2 - empty\n  ---\n  type: 'suite'\n  ...\n    ok 1 - one\nok 3 - C\n1..3\n";

    #[test]
    fn the_references_run_is_read_as_producers_write_it() {
        #[rustfmt::skip]
        let rows = [
            ("TAP version 13\n1..5\nok 1 - adds\r\nnot ok 2 adds\n# got 3\nok 3 - later # SKIP no\nnot ok 4 # todo\nok 5\nlook ok\n",
             "adds: Pass; adds: Fail got 3; later: Skip; test 4: Skip; test 5: Pass"),
            ("ok\nnot ok\n", "test 1: Pass; test 2: Fail"),
            ("ok 1 - a \\# skip\n", "a # skip: Pass"),
            (NESTED, "A # b::one: Pass; A # b::two: Fail actual: |-\nok 1 - one; A # b::deep::one: Pass; C::one: Pass"),
            ("1..4\nok 1 - a\nok 2 - b\n", "a: Pass; b: Pass; the run ended after 2 of 4 planned tests"),
            ("1..1\nok 1 - a\n1..2\nok 1 - b\n", "a: Pass; b: Pass; the run ended after 2 of 3 planned tests"),
            ("    1..2\n    ok 1 - a\nok 1 - g\n", "g::a: Pass; the run ended after 1 of 2 planned tests"),
            ("ok 1 - a\nBail out! no data\n", "a: Pass; the run bailed out"),
            ("ok 1 - a\n    ok 1 - b\n", "a: Pass; b: Pass; the run ended inside a group of subtests"),
        ];
        for (printed, expected) in rows {
            assert_eq!(read(printed.as_bytes(), None).summary(), expected);
        }
    }

    #[test]
    fn what_a_student_prints_before_a_result_changes_nothing() {
        let known = ["a", "ok b", "g::a", "test 4"];
        let results = [
            "ok 1 - a",
            "not ok 2 - ok b",
            "    ok 1 - a\nok 3 - g",
            "ok 4",
        ];
        for noise in [
            "",
            "here",
            "#",
            "# ",
            "trace\n    ",
            "input ok ",
            "ok\n",
            "---\n",
            "look a\n",
            "12",
        ] {
            let printed = String::from_iter(results.map(|result| format!("{noise}{result}\n")));
            let outcomes = read(printed.as_bytes(), Some(&known)).results;
            let outcomes = outcomes
                .iter()
                .map(|result| (&*result.name, result.test_outcome.outcome));
            let expected = [Outcome::Pass, Outcome::Fail, Outcome::Pass, Outcome::Pass];
            assert_eq!(
                Vec::from_iter(outcomes),
                Vec::from_iter(known.into_iter().zip(expected)),
                "{noise:?}"
            );
        }
    }

    #[test]
    fn a_students_run_of_subtests_is_matched_to_the_references() {
        let known = ["g::a", "g::b", "h::a", "h::b"];
        #[rustfmt::skip]
        let rows = [
            ("    ok 1 - a\n    ok 2 - b\nok 1 - g\n    ok 1 - a\n", "g::a: Pass; g::b: Pass; h::a: Pass"),
            ("null or not not ok 1 - g\nnull or not ok 2 - h\n", "g: Fail; h: Fail; the `not` before the result of `h` may be the student's text"),
            ("not ok 1 - g\n  ---\n  failureType: 'cancelledByParent'\n  ...\nnot ok 2 - h\n", "h: Fail"),
            ("not ok 1 - g\n    ok 1 - a\nok 2 - h\n", "g: Fail; h::a: Pass"),
            ("    ok 1 - a\nnot ok 1 - g\n", "g::a: Pass; `g` failed, though none of its subtests did"),
        ];
        for (printed, expected) in rows {
            assert_eq!(read(printed.as_bytes(), Some(&known)).summary(), expected);
        }
    }
}
