//! The events that a suite's run reports, and the protocol by which the grader's harnesses send them.
//!
//! A harness reads a plan on standard input, with one item a line: a secret, then `all`, or `some` and the ids of
//! tests, or `steps` and a notebook's steps as JSON. It writes one event a line to descriptor 3, with tabs between the fields: the secret, the event's kind, how
//! many bytes have been printed, and that kind's own fields. A line without the secret is ignored, since the student's
//! code may have written it. Tabs, line ends and backslashes are escaped as in C.

use serde_json::Value;

use crate::{model::Visibility, problem::suite::Test};

/// How a test ended, according to its framework.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Outcome {
    Pass,
    /// An assertion failed.
    #[default]
    Fail,
    /// Anything else was thrown.
    Error,
    Skip,
    /// The test ran out of memory.
    Memory,
    /// The framework's own time limit ended the test.
    Timeout,
}

/// All that a framework reports at the end of one test.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestOutcome {
    pub outcome: Outcome,
    pub message: String,
    /// What a `@partial_credit` test gave, in the units of its weight. It may be more than that, or less than 0.
    pub score: Option<f64>,
    /// What a `@leaderboard` test measured: a number, a text or `null`.
    pub measured: Value,
}

/// One step of a suite's run, as the harness reports it.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// The harness has started, and none of the student's code has run yet.
    Ready,
    /// Set-up code starts for the tests whose ids have this prefix.
    Enter(String),
    /// The tests whose ids have this prefix cannot run.
    Broken(String, TestOutcome),
    Begin(Test),
    End(String, TestOutcome),
    /// A reason why the results may be incomplete or wrong.
    Unclear(String),
    /// The ids of the tests that the framework has found, also those that are not to run.
    Collected(Vec<String>),
    /// A sign that a pass means nothing, such as a control assertion that did not fail.
    Tampering(String),
    /// One of the suite's files, and why it cannot be used. Only the reference's first run tells that.
    Unusable(String),
    Done,
}

/// An event, and how far the run's two streams had come when it was reported.
#[derive(Debug, Clone, PartialEq)]
pub struct LoggedEvent {
    pub event: Event,
    /// The bytes written to descriptor 3 so far.
    pub at: usize,
    /// The bytes that the program has printed so far.
    pub printed: usize,
}

impl TestOutcome {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            message: message.into(),
            ..Self::default()
        }
    }
}

/// Makes a test with this id and name, and no weight or visibility of its own.
pub fn named(name: &str) -> Test {
    Test {
        id: name.to_owned(),
        name: name.to_owned(),
        ..Test::default()
    }
}

/// Lists each line of a text, with the offset of its end.
pub fn lines(text: &[u8]) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, usize)> {
    text.split_inclusive(|&byte| byte == b'\n')
        .scan(0, |at, line| {
            *at += line.len();
            Some((
                String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line)),
                *at,
            ))
        })
}

/// Writes the plan that a harness reads on standard input. `wanted` are the ids to run, or `None` for all.
pub fn plan(secret: &str, wanted: Option<&[&str]>) -> Vec<u8> {
    let escaped = |id: &&str| {
        id.replace('\\', r"\\")
            .replace('\t', r"\t")
            .replace('\n', r"\n")
            .replace('\r', r"\r")
            + "\n"
    };
    match wanted {
        None => format!("{secret}\nall").into(),
        Some(ids) => format!(
            "{secret}\nsome\n{}",
            String::from_iter(ids.iter().map(escaped))
        )
        .into(),
    }
}

fn unescaped(field: &str) -> String {
    let (mut text, mut letters) = (String::new(), field.chars());
    while let Some(letter) = letters.next() {
        text.push(match (letter == '\\').then(|| letters.next()).flatten() {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            _ => letter,
        });
    }
    text
}

/// Parses a leaderboard's value as a number if it can, and else keeps it as a short text.
fn leaderboard_value(field: &str) -> Value {
    const MAX_BYTES: usize = 100;
    match field.parse() {
        Ok(number) => Value::Number(number),
        Err(_) if field.is_empty() => Value::Null,
        Err(_) => crate::text::shorten(field, MAX_BYTES).into(),
    }
}

/// Parses one event from its kind and its fields. Returns `None` for an unknown kind.
fn event(kind: &str, fields: &[String]) -> Option<Event> {
    let field = |index: usize| fields.get(index).cloned().unwrap_or_default();
    let outcome = || TestOutcome {
        outcome: match field(1).as_str() {
            "pass" => Outcome::Pass,
            "error" => Outcome::Error,
            "skip" => Outcome::Skip,
            "memory" => Outcome::Memory,
            "timeout" => Outcome::Timeout,
            _ => Outcome::Fail,
        },
        message: field(2),
        score: field(3)
            .parse()
            .ok()
            .filter(|score: &f64| score.is_finite()),
        measured: leaderboard_value(&field(4)),
    };
    Some(match kind {
        "ready" => Event::Ready,
        "enter" => Event::Enter(field(0)),
        "broken" => Event::Broken(field(0), outcome()),
        "begin" => Event::Begin(Test {
            id: field(0),
            name: field(1),
            weight: (!field(2).is_empty()).then(|| field(2).parse().unwrap_or(-1.0)),
            visibility: match field(3).as_str() {
                "" => None,
                "visible" => Some(Visibility::Visible),
                "after_due_date" => Some(Visibility::AfterDueDate),
                "after_published" => Some(Visibility::AfterPublished),
                _ => Some(Visibility::Hidden),
            },
            error_text: Some(field(4)).filter(|text| !text.is_empty()),
            leaderboard: (!field(5).is_empty()).then(|| (field(5), field(6))),
        }),
        "end" => Event::End(field(0), outcome()),
        "unclear" => Event::Unclear(field(0)),
        "collected" => Event::Collected(fields.to_vec()),
        "tampering" => Event::Tampering(field(0)),
        "unusable" => Event::Unusable(field(0)),
        "done" => Event::Done,
        _ => return None,
    })
}

/// Parses the events in what a harness wrote to descriptor 3.
pub fn read(secret: &str, side: &[u8]) -> Vec<LoggedEvent> {
    let logged = |(line, at): (std::borrow::Cow<str>, usize)| {
        let mut fields = line.strip_prefix(secret)?.strip_prefix('\t')?.split('\t');
        let (kind, printed) = (fields.next()?, fields.next()?.parse().unwrap_or(0));
        Some(LoggedEvent {
            event: event(kind, &Vec::from_iter(fields.map(unescaped)))?,
            at,
            printed,
        })
    };
    lines(side).filter_map(logged).collect()
}

/// Collects events for a framework that reports only the ends of tests. Each test is taken to begin where the one
/// before it ended.
pub struct Ends(Vec<LoggedEvent>);

impl Ends {
    pub fn new() -> Self {
        Self(vec![LoggedEvent {
            event: Event::Ready,
            at: 0,
            printed: 0,
        }])
    }

    fn begin(&mut self, id: &str) {
        let (at, printed) = self.0.last().map_or((0, 0), |last| (last.at, last.printed));
        self.0.push(LoggedEvent {
            event: Event::Begin(named(id)),
            at,
            printed,
        });
    }

    /// Records that a test began and ended.
    pub fn add(&mut self, id: &str, outcome: TestOutcome, at: usize, printed: usize) {
        self.begin(id);
        self.0.push(LoggedEvent {
            event: Event::End(id.to_owned(), outcome),
            at,
            printed,
        });
    }

    fn has(&self, id: &str) -> bool {
        self.0
            .iter()
            .any(|logged| matches!(&logged.event, Event::End(ended, _) if ended == id))
    }

    /// Returns the events. A run that stopped early is taken to have been in the first wanted test that did not end.
    pub fn finish(mut self, wanted: Option<&[&str]>, has_ended_well: bool) -> Vec<LoggedEvent> {
        match wanted.map(|ids| ids.iter().find(|id| !self.has(id))) {
            Some(Some(next)) if !has_ended_well => self.begin(next),
            None if !has_ended_well => {}
            _ => self.0.push(LoggedEvent {
                event: Event::Done,
                at: usize::MAX,
                printed: 0,
            }),
        }
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_with_the_secret_are_reports() {
        let side = b"x\tend\t0\ta\tpass\n\nkey\tend\t7\ta\\tb\tfail\t1\\n\\\\n\nkeys\tdone\t0\n";
        let event = Event::End("a\tb".into(), TestOutcome::new(Outcome::Fail, "1\n\\n"));
        assert_eq!(
            read("key", side),
            [LoggedEvent {
                event,
                at: 43,
                printed: 7
            }]
        );
    }
}
