//! Parses the lines of a TAP stream into a flat list of test points and plans, which `tap` then arranges into groups.
//!
//! The student's code prints into the same stream, so its text may come before a result on the same line. The names
//! from the reference's run help to tell the results from that text.

use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use super::report::{Reported, without_number};
use crate::{
    build::suite::events::{Outcome, TestOutcome, lines},
    text::pattern,
};

/// The separator in an id between the name of a group and the name of a subtest.
pub const GROUP_SEPARATOR: &str = "::";

/// One `ok` or `not ok` line, which TAP calls a test point, before subtests are put under their groups.
pub struct TestPoint {
    pub indent: usize,
    pub number: Option<usize>,
    /// Whether the line has neither a number nor a description, so that only its position tells which test it is.
    pub is_bare: bool,
    /// Whether its YAML block marks it as a group, as `node:test` does.
    pub is_group: bool,
    /// Whether its YAML block marks it as cancelled, as `node:test` does with all tests after one that never finishes.
    is_cancelled: bool,
    /// Whether its `not` follows an "or", and so may be the end of a sentence that the student printed.
    pub is_unclear: bool,
    pub result: Reported,
}

/// The names of the tests in the reference's run.
pub struct KnownNames<'k> {
    ids: &'k [&'k str],
    /// The descriptions that the lines of those tests and of their groups can have.
    descriptions: HashSet<&'k str>,
}

impl<'k> KnownNames<'k> {
    pub fn new(ids: &'k [&'k str]) -> Self {
        let mut descriptions = HashSet::new();
        // A description may hold the separator itself, so every run of parts is taken for one.
        for id in ids.iter().flat_map(|id| [*id, without_number(id)]) {
            let cuts = Vec::from_iter(id.match_indices(GROUP_SEPARATOR).map(|(at, _)| at));
            for start in cuts
                .iter()
                .map(|cut| cut + GROUP_SEPARATOR.len())
                .chain([0])
            {
                let ends = cuts.iter().copied().chain([id.len()]);
                descriptions.extend(ends.filter_map(|end| id.get(start..end)));
            }
        }
        Self { ids, descriptions }
    }

    /// Whether some known test is inside a group with this name.
    pub fn has_group(&self, name: &str) -> bool {
        let (first, inner) = (
            format!("{name}{GROUP_SEPARATOR}"),
            format!("{GROUP_SEPARATOR}{name}{GROUP_SEPARATOR}"),
        );
        (self.ids.iter()).any(|id| id.starts_with(&first) || id.contains(&inner))
    }
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Parses the result whose `ok` is at `offset` in the line. `count` results came before it, and the line ends at `at`
/// in the output.
fn point_at(line: &str, offset: usize, count: usize, at: usize) -> Option<TestPoint> {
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
    Some(TestPoint {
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
fn point_in(line: &str, names: Option<&KnownNames>, count: usize, at: usize) -> Option<TestPoint> {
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
pub struct Stream {
    pub points: Vec<TestPoint>,
    /// For each depth of indentation, the sum of its plans.
    pub planned: BTreeMap<usize, usize>,
    has_bailed_out: bool,
}

impl Stream {
    /// Parses a stream line by line. Comments and YAML blocks become the messages of failures.
    pub fn read(printed: &[u8], names: Option<&KnownNames>) -> Self {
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
    pub fn shortfall(&self) -> Option<String> {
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
