//! The results of programs that have no harness of ours: Rust's test log, TAP and JUnit XML.

use std::{collections::HashMap, sync::LazyLock, time::Duration};

use regex::Regex;

use super::events::{Event, Outcome, Said, Told, lines, named};
use crate::text::pattern;

/// Tests that tell only of their ends. Each is taken to begin where the one before ended.
struct Ends(Vec<Said>);

impl Ends {
    fn new() -> Self {
        Self(vec![Said {
            event: Event::Ready,
            at: 0,
            printed: 0,
        }])
    }

    fn begin(&mut self, id: &str) {
        let (at, printed) = self.0.last().map_or((0, 0), |last| (last.at, last.printed));
        self.0.push(Said {
            event: Event::Begin(named(id)),
            at,
            printed,
        });
    }

    fn add(&mut self, id: &str, told: Told, at: usize, printed: usize) {
        self.begin(id);
        self.0.push(Said {
            event: Event::End(id.to_owned(), told),
            at,
            printed,
        });
    }

    fn has(&self, id: &str) -> bool {
        self.0
            .iter()
            .any(|said| matches!(&said.event, Event::End(own, _) if own == id))
    }

    /// A run that stopped early was in the first test that it had not ended.
    fn finish(mut self, wanted: Option<&[&str]>, has_ended_well: bool) -> Vec<Said> {
        match wanted.map(|ids| ids.iter().find(|id| !self.has(id))) {
            Some(Some(next)) if !has_ended_well => self.begin(next),
            None if !has_ended_well => {}
            _ => self.0.push(Said {
                event: Event::Done,
                at: usize::MAX,
                printed: 0,
            }),
        }
        self.0
    }
}

/// Verdicts come from the log file alone. What was printed, which the student's code can add to, only explains them.
pub fn libtest(
    side: &[u8],
    log: &[u8],
    wanted: Option<&[&str]>,
    has_ended_well: bool,
) -> Vec<Said> {
    static PANIC: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)panicked at ([^:\n]+:\d+):\d+:\n(.*?)(\nnote: run with|\n(?:FAILED|ok)\n|$)")
    });
    let (mut ends, mut outcome, mut printed) = (Ends::new(), None, 0);
    for (line, at) in lines(side) {
        outcome = outcome.or(match line.split([' ', ':']).next() {
            Some("ok") => Some(Outcome::Pass),
            Some("ignored") => Some(Outcome::Skip),
            Some("failed") => Some(Outcome::Fail),
            _ => None,
        });
        let id = line.rsplit(' ').next().unwrap_or_default();
        // A failure's note may have several lines before the name.
        let Some(mut outcome) = outcome.take_if(|_| wanted.is_none_or(|ids| ids.contains(&id)))
        else {
            continue;
        };
        let find = |from: usize, words: &str| {
            Some(from + memchr::memmem::find(&log[from..], words.as_bytes())?)
        };
        let start = find(printed, &format!("test {id} ")).unwrap_or(printed);
        printed = find(start, "\ntest ").unwrap_or(log.len());
        let mut message = String::new();
        if outcome == Outcome::Fail {
            let own = String::from_utf8_lossy(&log[start..printed]);
            message = match PANIC.captures_iter(&own).last() {
                Some(panic) if panic[2].starts_with("assertion") => {
                    format!("{}\nat {}", panic[2].trim(), &panic[1])
                }
                Some(panic) => {
                    outcome = Outcome::Error;
                    format!("panicked: {}\nat {}", panic[2].trim(), &panic[1])
                }
                None => {
                    own.split_once("... ")
                        .map_or("", |(_, rest)| rest)
                        .trim_end()
                        .trim_end_matches("FAILED")
                        .to_owned()
                        + line
                            .strip_prefix("failed: ")
                            .and_then(|note| note.strip_suffix(id))
                            .unwrap_or_default()
                }
            };
        }
        ends.add(id, Told::new(outcome, message), at, printed);
    }
    // A test's own `exit` has any status.
    ends.finish(wanted, has_ended_well && wanted.is_none())
}

/// A second test of one name gets a number. One too many of a name means that some were not the framework's.
fn numbered(results: Vec<(String, Told, usize)>, known: Option<&[&str]>) -> Ends {
    let (mut counts, mut ends) = (HashMap::<&str, usize>::new(), Ends::new());
    let id = |name: &str, count: usize| {
        if count > 1 {
            format!("{name} #{count}")
        } else {
            name.to_owned()
        }
    };
    let mut totals = HashMap::<&str, usize>::new();
    results
        .iter()
        .for_each(|(name, ..)| *totals.entry(name).or_default() += 1);
    let is_known = |id: &str| known.is_none_or(|ids| ids.contains(&id));
    for (name, told, at) in &results {
        let count = counts.entry(name).or_default();
        *count += 1;
        let own = id(name, *count);
        if !is_known(&own) {
            continue;
        } else if is_known(&id(name, totals[name.as_str()])) {
            ends.add(&own, told.clone(), *at, 0);
        } else {
            ends.add(
                &own,
                Told::new(Outcome::Fail, "it was reported more than once"),
                *at,
                0,
            );
        }
    }
    ends
}

/// A test is known by its description, or else by its number. `known` are all the tests, and `wanted` this run's.
pub fn tap(
    printed: &[u8],
    known: Option<&[&str]>,
    wanted: Option<&[&str]>,
    has_ended_well: bool,
) -> Vec<Said> {
    static RESULT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(|\S.*?)(not )??ok(?: +(\d+))?(?: +(?:- *)?(.*?))?(?i: *# *(skip|todo).*)?\s*$")
    });
    let (mut results, mut is_explaining) = (Vec::<(String, Told, usize)>::new(), false);
    let mut notes = String::new();
    for (line, at) in lines(printed) {
        let found = RESULT.captures(&line).filter(|_| !line.starts_with('#'));
        // What a student printed without a line end may stand before a result.
        let Some(found) =
            found.filter(|found| found[1].is_empty() || known.is_some() && found.get(3).is_some())
        else {
            let note = line.trim_start_matches(['#', ' ']);
            if line.starts_with(['#', ' ']) && !["---", "...", ""].contains(&note) {
                let last = results.last_mut().filter(|_| is_explaining);
                *last.map_or(&mut notes, |(_, told, _)| &mut told.message) += &format!("{note}\n");
            }
            continue;
        };
        let description = found.get(4).map_or("", |words| words.as_str());
        let name = match (description, found.get(3)) {
            ("", Some(number)) => format!("test {}", number.as_str()),
            ("", None) => format!("test {}", results.len() + 1),
            _ => description.to_owned(),
        };
        let outcome = match (found.get(2), found.get(5)) {
            (_, Some(_)) => Outcome::Skip,
            (Some(_), _) => Outcome::Fail,
            _ => Outcome::Pass,
        };
        is_explaining = outcome == Outcome::Fail;
        notes.truncate(if is_explaining { notes.len() } else { 0 });
        results.push((name, Told::new(outcome, std::mem::take(&mut notes)), at));
    }
    numbered(results, known).finish(wanted, has_ended_well)
}

/// Nothing for a text that is no such report. A test that says that it took longer than `limit` has timed out.
pub fn junit_xml(texts: &[String], known: Option<&[&str]>, limit: Duration) -> Vec<Said> {
    let mut results = Vec::new();
    for text in texts {
        let start = text.find("<testsuite").unwrap_or(0);
        let end = text
            .rfind("</testsuite")
            .and_then(|at| Some(at + text[at..].find('>')? + 1));
        let Ok(document) = roxmltree::Document::parse(
            text.get(start..end.unwrap_or(text.len()))
                .unwrap_or_default(),
        ) else {
            continue;
        };
        for case in document
            .descendants()
            .filter(|node| node.has_tag_name("testcase"))
        {
            let name = Vec::from_iter(
                ["classname", "name"]
                    .into_iter()
                    .filter_map(|key| case.attribute(key))
                    .filter(|part| !part.is_empty()),
            )
            .join(".");
            let of_child = |(tag, outcome)| {
                let child = case.children().find(|child| child.has_tag_name(tag))?;
                let words = child.text().filter(|words| !words.trim().is_empty());
                Some(Told::new(
                    outcome,
                    child
                        .attribute("message")
                        .or(words)
                        .unwrap_or_default()
                        .trim(),
                ))
            };
            let seconds = case
                .attribute("time")
                .and_then(|time| time.parse::<f64>().ok());
            let told = [
                ("failure", Outcome::Fail),
                ("error", Outcome::Error),
                ("skipped", Outcome::Skip),
            ]
            .into_iter()
            .find_map(of_child);
            let told = told.unwrap_or_else(|| match case.attribute("status") {
                Some("notrun" | "disabled") => Told::new(Outcome::Skip, ""),
                _ if seconds.is_some_and(|seconds| seconds > limit.as_secs_f64()) => {
                    Told::new(Outcome::Timeout, "")
                }
                _ => Told::new(Outcome::Pass, ""),
            });
            results.push((name, told, 0));
        }
    }
    let has_results = !results.is_empty();
    numbered(results, known).finish(None, has_results)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(said: Vec<Said>) -> Vec<String> {
        let shown = |said: Said| match said.event {
            Event::End(id, told) => Some(
                format!("{id}: {:?} {}", told.outcome, told.message)
                    .trim()
                    .to_owned(),
            ),
            _ => None,
        };
        said.into_iter().filter_map(shown).collect()
    }

    #[test]
    fn tap_is_read_as_its_producers_write_it() {
        let printed = b"TAP version 13\n1..6\nok 1 - adds\r\nnot ok 2 adds\n# got 3\n  ---\n    ok 1 - inner\nok 3 - later # SKIP no\nnot ok 4 # todo\nok\nlook ok\n";
        let expected = [
            "adds: Pass",
            "adds #2: Fail got 3\nok 1 - inner",
            "later: Skip",
            "test 4: Skip",
            "test 5: Pass",
        ];
        assert_eq!(outcomes(tap(printed, None, None, true)), expected);
    }

    #[test]
    fn a_students_prints_neither_pass_nor_cost_a_test() {
        let known = Some(&["a", "b", "c"][..]);
        let printed = b"ok\ndebugok 1 - a\nok 2 - b\nnot ok 2 - b\nxnot ok 3 - c\nok 9 - d\n";
        assert_eq!(
            outcomes(tap(printed, known, known, true)),
            [
                "a: Pass",
                "b: Fail it was reported more than once",
                "c: Fail"
            ]
        );
    }
}
