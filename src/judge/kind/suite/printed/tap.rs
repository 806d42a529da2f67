//! Parses test results in the Test Anything Protocol (TAP), with its plans (`1..4`) and indented subtests.
//!
//! The student's code prints into the same stream, so its text may come before a result on the same line. The names
//! from the reference's run help to tell the results from that text.

use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use super::report::{Report, Reported, without_number};
use crate::{
    build::suite::events::{Outcome, TestOutcome, lines},
    text::pattern,
};

/// The separator in an id between the name of a group and the name of a subtest.
const IN_GROUP: &str = "::";

/// One `ok` or `not ok` line, which TAP calls a test point, before subtests are put under their groups.
struct Point {
    indent: usize,
    number: Option<usize>,
    /// Whether the line has neither a number nor a description, so that only its position tells which test it is.
    is_bare: bool,
    /// Whether its YAML block marks it as a group, as `node:test` does.
    is_group: bool,
    /// Whether its YAML block marks it as cancelled, as `node:test` does with all tests after one that never finishes.
    is_cancelled: bool,
    /// Whether its `not` follows an "or", and so may be the end of a sentence that the student printed.
    is_unclear: bool,
    result: Reported,
}

/// The names of the tests in the reference's run.
struct Names<'k> {
    ids: &'k [&'k str],
    /// The descriptions that the lines of those tests and of their groups can have.
    descriptions: HashSet<&'k str>,
}

impl<'k> Names<'k> {
    fn new(ids: &'k [&'k str]) -> Self {
        let mut descriptions = HashSet::new();
        // A description may hold the separator itself, so every run of parts is taken for one.
        for id in ids.iter().flat_map(|id| [*id, without_number(id)]) {
            let cuts = Vec::from_iter(id.match_indices(IN_GROUP).map(|(at, _)| at));
            for start in cuts.iter().map(|cut| cut + IN_GROUP.len()).chain([0]) {
                let ends = cuts.iter().copied().chain([id.len()]);
                descriptions.extend(ends.filter_map(|end| id.get(start..end)));
            }
        }
        Self { ids, descriptions }
    }

    /// Whether some known test is inside a group with this name.
    fn has_group(&self, name: &str) -> bool {
        let (first, inner) = (
            format!("{name}{IN_GROUP}"),
            format!("{IN_GROUP}{name}{IN_GROUP}"),
        );
        (self.ids.iter()).any(|id| id.starts_with(&first) || id.contains(&inner))
    }
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Parses the result whose `ok` is at `offset` in the line. `count` results came before it, and the line ends at `at`
/// in the output.
fn point_at(line: &str, offset: usize, count: usize, at: usize) -> Option<Point> {
    static RESULT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^ok(?: +(\d+))?(?: +(?:- *)?((?:\\.|.)*?))?(?i: *# *(skip|todo).*)?\s*$")
    });
    let found = RESULT.captures(&line[offset..])?;
    let failed = line[..offset].strip_suffix("not ");
    let before = failed.unwrap_or(&line[..offset]);
    let (number, description) = (found.get(1), found.get(2).map_or("", |text| text.as_str()));
    let is_after_text = indent_of(before) < before.len();
    // After other text a result needs a number or a dash, or every "look" that a student prints would count as one.
    if is_after_text && number.is_none() && !line[offset..].starts_with("ok - ") {
        return None;
    }
    let name = match (description, number) {
        ("", Some(number)) => format!("test {}", number.as_str()),
        ("", None) => format!("test {}", count + 1),
        _ => description.replace(r"\#", "#"),
    };
    let outcome = match (failed, found.get(3)) {
        (_, Some(_)) => Outcome::Skip,
        (Some(_), None) => Outcome::Fail,
        (None, None) => Outcome::Pass,
    };
    Some(Point {
        indent: before.len() - before.trim_end_matches([' ', '\t']).len(),
        number: number.and_then(|number| number.as_str().parse().ok()),
        is_bare: number.is_none() && description.is_empty(),
        is_group: false,
        is_cancelled: false,
        is_unclear: failed
            .and_then(|text| text.strip_suffix(' '))
            .is_some_and(|text| text.ends_with(" or")),
        result: Reported {
            name,
            test_outcome: TestOutcome::new(outcome, ""),
            at,
        },
    })
}

/// Finds the result of a known test anywhere in the line, or else any result at the line's start.
fn point_in(line: &str, names: Option<&Names>, count: usize, at: usize) -> Option<Point> {
    let known = names.and_then(|names| {
        line.match_indices("ok")
            .filter_map(|(offset, _)| point_at(line, offset, count, at))
            .find(|point| names.descriptions.contains(&*point.result.name))
    });
    known.or_else(|| {
        let start = indent_of(line);
        let negation = if line[start..].starts_with("not ") {
            4
        } else {
            0
        };
        point_at(line, start + negation, count, at)
    })
}

/// The test points and plans of a TAP stream, in the order in which they were printed.
#[derive(Default)]
struct Stream {
    points: Vec<Point>,
    /// For each depth of indentation, the sum of its plans.
    planned: BTreeMap<usize, usize>,
    has_bailed_out: bool,
}

impl Stream {
    /// Parses a stream line by line. Comments and YAML blocks become the messages of failures.
    fn read(printed: &[u8], names: Option<&Names>) -> Self {
        static PLAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*1\.\.(\d+)\s*(#.*)?$"));
        let mut stream = Self::default();
        // Comments explain the failure that they follow, or else the next result.
        let mut notes = String::new();
        let (mut is_after_point, mut yaml_indent) = (false, None);
        for (line, at) in lines(printed) {
            let (text, indent) = (line.trim(), indent_of(&line));
            let last = stream.points.last_mut();
            if std::mem::take(&mut is_after_point) && text == "---" && indent > 0 {
                yaml_indent = Some(indent);
                continue;
            }
            if let Some((block, last)) = yaml_indent.take().zip(last)
                && (indent >= block || text.is_empty())
            {
                if indent > block || text != "..." {
                    yaml_indent = Some(block);
                    last.is_group |= indent == block && text == "type: 'suite'";
                    last.is_cancelled |= text == "failureType: 'cancelledByParent'";
                    if last.result.test_outcome.outcome == Outcome::Fail {
                        last.result.test_outcome.message += &format!("{text}\n");
                    }
                }
            } else if let Some(mut point) = point_in(&line, names, stream.points.len(), at) {
                let notes = std::mem::take(&mut notes);
                if point.result.test_outcome.outcome == Outcome::Fail {
                    point.result.test_outcome.message = notes;
                }
                stream.points.push(point);
                is_after_point = true;
            } else if let Some(plan) = PLAN.captures(&line) {
                let sum = stream.planned.entry(indent).or_default();
                *sum = sum.saturating_add(plan[1].parse().unwrap_or(usize::MAX));
            } else if text.starts_with("Bail out!") {
                stream.has_bailed_out = true;
            } else if line.starts_with(['#', ' ']) && !text.starts_with("# Subtest") {
                let last = stream
                    .points
                    .last_mut()
                    .map(|last| &mut last.result.test_outcome);
                let failure = last.filter(|test_outcome| test_outcome.outcome == Outcome::Fail);
                *failure.map_or(&mut notes, |test_outcome| &mut test_outcome.message) +=
                    &format!("{}\n", text.trim_start_matches(['#', ' ']));
            }
        }
        stream
            .points
            .retain(|point| !point.is_cancelled || names.is_none());
        if stream.points.iter().any(|point| point.number.is_some()) {
            stream.points.retain(|point| !point.is_bare);
        }
        stream
    }

    /// Returns the reason why the stream is incomplete, if the run bailed out or has fewer results than it planned.
    fn shortfall(&self) -> Option<String> {
        if self.has_bailed_out {
            return Some("the run bailed out".into());
        }
        self.planned.iter().find_map(|(&indent, &planned)| {
            let level = self.points.iter().filter(|point| point.indent == indent);
            let count = level.count();
            (count < planned)
                .then(|| format!("the run ended after {count} of {planned} planned tests"))
        })
    }
}

/// A test, or a group with all the tests in it.
struct Branch {
    indent: usize,
    number: Option<usize>,
    tests: Vec<Reported>,
}

/// Returns the tests, each with the names of its groups before its own, and with the indentation of its outermost
/// group. A group's line follows the lines of its subtests, and is not itself a test.
fn leaves(
    points: Vec<Point>,
    names: Option<&Names>,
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
            test.name = format!("{}{IN_GROUP}{}", result.name, test.name);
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
        let end = format!("{IN_GROUP}{}", result.name);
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
    let names = known.map(Names::new);
    let stream = Stream::read(printed, names.as_ref());
    let mut report = Report {
        has_plan: stream.planned.contains_key(&0),
        ..Report::default()
    };
    let is_extra = |point: &Point| {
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
    let mut leaves = leaves(stream.points, names.as_ref(), &mut report.flaws);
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
