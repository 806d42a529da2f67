//! What a run of a suite tells, and our harnesses' way of telling it.
//!
//! A harness reads a plan on standard input: a secret, then `all`, or `some` and the ids of tests, a line each. It
//! reports on descriptor 3, a line each: the secret, a word, how much has been printed, and that word's fields, with
//! tabs between. A line without the secret is not the harness's. Tabs, line ends and backslashes are escaped as in C.

use serde_json::Value;

use crate::{model::Visibility, problem::suite::Test};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Outcome {
    Pass,
    /// An assertion failed.
    #[default]
    Fail,
    /// Anything else was thrown.
    Error,
    Skip,
    Memory,
    /// By the framework's own clock.
    Timeout,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestOutcome {
    pub outcome: Outcome,
    pub message: String,
    /// What a `@partial_credit` test gave, in the units of its weight. It may be more than that, or less than 0.
    pub score: Option<f64>,
    /// What a `@leaderboard` test measured: a number, a text or `null`.
    pub measured: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// Up to here none of the student's code has run.
    Ready,
    /// What runs next serves the tests whose ids start so.
    Enter(String),
    /// The tests whose ids start so cannot run.
    Broken(String, TestOutcome),
    Begin(Test),
    End(String, TestOutcome),
    /// Why the results may not be the whole truth.
    Unclear(String),
    /// The ids of the tests that the framework has found, also those that are not to run.
    Collected(Vec<String>),
    /// A sign that a pass means nothing, such as a control assertion that did not fail.
    Tampering(String),
    /// One of the suite's files, and why it cannot be used. Only the reference's first run tells that.
    Unusable(String),
    Done,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LoggedEvent {
    pub event: Event,
    /// The sizes of the reports and of the log by then.
    pub at: usize,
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

pub fn named(name: &str) -> Test {
    Test {
        id: name.to_owned(),
        name: name.to_owned(),
        ..Test::default()
    }
}

/// Each line, and the size of the text up to its end.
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

fn leaderboard_value(field: &str) -> Value {
    const MAX_BYTES: usize = 100;
    match field.parse() {
        Ok(number) => Value::Number(number),
        Err(_) if field.is_empty() => Value::Null,
        Err(_) => crate::text::shorten(field, MAX_BYTES).into(),
    }
}

fn event(word: &str, fields: &[String]) -> Option<Event> {
    let field = |index: usize| fields.get(index).cloned().unwrap_or_default();
    let told = || TestOutcome {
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
    Some(match word {
        "ready" => Event::Ready,
        "enter" => Event::Enter(field(0)),
        "broken" => Event::Broken(field(0), told()),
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
            error_text: Some(field(4)).filter(|words| !words.is_empty()),
            leaderboard: (!field(5).is_empty()).then(|| (field(5), field(6))),
        }),
        "end" => Event::End(field(0), told()),
        "unclear" => Event::Unclear(field(0)),
        "collected" => Event::Collected(fields.to_vec()),
        "tampering" => Event::Tampering(field(0)),
        "unusable" => Event::Unusable(field(0)),
        "done" => Event::Done,
        _ => return None,
    })
}

pub fn read(secret: &str, side: &[u8]) -> Vec<LoggedEvent> {
    let said = |(line, at): (std::borrow::Cow<str>, usize)| {
        let mut fields = line.strip_prefix(secret)?.strip_prefix('\t')?.split('\t');
        let (word, printed) = (fields.next()?, fields.next()?.parse().unwrap_or(0));
        Some(LoggedEvent {
            event: event(word, &Vec::from_iter(fields.map(unescaped)))?,
            at,
            printed,
        })
    };
    lines(side).filter_map(said).collect()
}

/// Tests that tell only of their ends. Each is taken to begin where the one before ended.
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

    pub fn add(&mut self, id: &str, told: TestOutcome, at: usize, printed: usize) {
        self.begin(id);
        self.0.push(LoggedEvent {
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
