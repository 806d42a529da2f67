//! Reads what a Go test program prints under `-test.v`. A subtest counts as a part of its test.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    build::suite::events::{Event, LoggedEvent, Outcome, TestOutcome, lines, named},
    text::pattern,
};

/// The tests in `driver/`.
const OUR_TESTS: [&str; 2] = ["TestGraderFirst", "TestGraderLast"];

/// A panic and the lines that it passed through, if the program's standard error has one.
fn panic_in(printed: &str) -> Option<String> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\t(\S+\.go:\d+)"));
    let report = &printed[printed
        .rfind("\npanic: ")
        .map(|at| at + 1)
        .or(printed.find("panic: "))?..];
    let message = report.lines().next()?.split(" [recovered").next()?;
    let places = PLACE
        .captures_iter(report)
        .filter_map(|found| found.get(1))
        .map(|place| place.as_str());
    let own =
        places.filter(|place| !place.starts_with("testing/") && !place.starts_with("runtime/"));
    let own = own.map(|place| format!("\nat {}", place.rsplit('/').next().unwrap_or(place)));
    Some(message.to_owned() + &String::from_iter(own.take(8)))
}

/// The testing package indents all that a test logs, so only its own lines start at the margin.
pub fn read(
    log: &[u8],
    printed: &[u8],
    _wanted: Option<&[&str]>,
    has_exited: bool,
) -> Vec<LoggedEvent> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(=== (?:RUN|CONT|NAME|PAUSE)|--- (?:PASS|FAIL|SKIP):) +([^/\s]+)(/\S*)?")
    });
    let mut said = vec![LoggedEvent {
        event: Event::Ready,
        at: 0,
        printed: 0,
    }];
    let (mut running, mut notes, mut subtest) = (String::new(), String::new(), String::new());
    // The last word goes to the log only if there are examples.
    let mut is_done = printed.ends_with(b"PASS\n") || printed.ends_with(b"FAIL\n");
    for (line, at) in lines(log) {
        let mut say = |event, printed| said.push(LoggedEvent { event, at, printed });
        let Some(mark) = MARK.captures(&line) else {
            is_done = line == "PASS" || line == "FAIL" || is_done;
            let line = line.trim();
            if !line.starts_with("--- ") {
                notes += &format!("{}{line}\n", std::mem::take(&mut subtest));
            }
            continue;
        };
        let name = &mark[2];
        if OUR_TESTS.contains(&name) {
            continue;
        }
        // Parallel tests take turns.
        if running != name {
            running = name.to_owned();
            notes.clear();
            say(Event::Begin(named(name)), 0);
        }
        subtest = mark
            .get(3)
            .map_or(String::new(), |own| format!("{}: ", &own.as_str()[1..]));
        let outcome = match &mark[1] {
            "--- PASS:" => Outcome::Pass,
            "--- SKIP:" => Outcome::Skip,
            "--- FAIL:" => Outcome::Fail,
            _ => continue,
        };
        // The log does not tell which test printed what, so all of it goes with a failure.
        let shown = if outcome == Outcome::Fail {
            printed.len()
        } else {
            0
        };
        say(
            Event::End(
                name.to_owned(),
                TestOutcome::new(outcome, std::mem::take(&mut notes)),
            ),
            shown,
        );
        running.clear();
    }
    if is_done && has_exited {
        said.push(LoggedEvent {
            event: Event::Done,
            at: usize::MAX,
            printed: 0,
        });
    } else if let Some(LoggedEvent {
        event: Event::End(_, told),
        printed: shown,
        ..
    }) = said.last_mut()
        && told.outcome == Outcome::Fail
        && let Some(panic) = panic_in(&String::from_utf8_lossy(printed))
    {
        // A panic fails its test, and then ends the program.
        *told = TestOutcome::new(Outcome::Error, panic);
        *shown = memchr::memmem::find(printed, b"panic: ").unwrap_or(0);
    }
    said
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(log: &str, printed: &str) -> Vec<(String, Outcome, String)> {
        let end = |said: LoggedEvent| match said.event {
            Event::End(name, told) => Some((name, told.outcome, told.message)),
            _ => None,
        };
        read(log.as_bytes(), printed.as_bytes(), None, true)
            .into_iter()
            .filter_map(end)
            .collect()
    }

    #[test]
    fn a_subtest_and_a_logged_line_give_no_result_of_their_own() {
        let log = "=== RUN   TestA\n=== RUN   TestA/one\n    a_test.go:5: got\n        --- PASS: TestB (0.00s)\n--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/one (0.00s)\nFAIL\n";
        assert_eq!(
            ends(log, ""),
            [(
                "TestA".into(),
                Outcome::Fail,
                "one: a_test.go:5: got\n".into()
            )]
        );
    }

    #[test]
    fn a_panic_is_the_error_of_the_last_test() {
        let printed = "panic: boom [recovered]\n\tpanic: boom\n\ngoroutine 7:\n\ttesting/testing.go:9 +0x1\nhw.Add()\n\thw/add.go:4 +0x2\n";
        assert_eq!(
            ends("=== RUN   TestA\n--- FAIL: TestA (0.00s)\n", printed),
            [(
                "TestA".into(),
                Outcome::Error,
                "panic: boom\nat add.go:4".into()
            )]
        );
    }
}
