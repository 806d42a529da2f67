//! Reads the log of Rust's own test program.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    build::suite::events::{Ends, LoggedEvent, Outcome, TestOutcome, lines},
    text::pattern,
};

/// Turns libtest's log, `side`, and the printed output, `log`, into events. Verdicts come from the log file alone. What
/// was printed, which the student's code can add to, only explains them.
pub fn read_log(
    side: &[u8],
    log: &[u8],
    wanted: Option<&[&str]>,
    has_ended_well: bool,
) -> Vec<LoggedEvent> {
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
        let find = |from: usize, text: &str| {
            Some(from + memchr::memmem::find(&log[from..], text.as_bytes())?)
        };
        let start = find(printed, &format!("test {id} ")).unwrap_or(printed);
        printed = find(start, "\ntest ").unwrap_or(log.len());
        let mut message = String::new();
        if outcome == Outcome::Fail {
            let test_output = String::from_utf8_lossy(&log[start..printed]);
            message = match PANIC.captures_iter(&test_output).last() {
                Some(panic) if panic[2].starts_with("assertion") => {
                    format!("{}\nat {}", panic[2].trim(), &panic[1])
                }
                Some(panic) => {
                    outcome = Outcome::Error;
                    format!("panicked: {}\nat {}", panic[2].trim(), &panic[1])
                }
                None => {
                    test_output
                        .split_once("... ")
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
        ends.add(id, TestOutcome::new(outcome, message), at, printed);
    }
    // A test that calls `exit` can give any status, so a clean exit does not show that all wanted tests ran.
    ends.finish(wanted, has_ended_well && wanted.is_none())
}
