//! Reads the call stacks in the JVM's thread dumps.

use std::sync::LazyLock;

use regex::Regex;

use crate::{build::stacks::Stack, sandbox::Samples, text::pattern};

/// Returns the stacks of the threads that took the time: the running ones, or the waiting ones if the program was idle.
/// A thread that only waits to join another counts last.
pub fn read(samples: &Samples) -> Vec<Stack> {
    // The JDK's own frames have a module, and so a slash, before the file.
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^\tat ([^(\n]+)\(([^/:\n]+):([0-9]+)\)"));
    let frame = |found: regex::Captures| {
        if found[1].starts_with("grader.") {
            return None;
        }
        let line = found[3].parse().ok()?;
        Some((found[2].to_owned(), line))
    };
    let (mut stacks, mut joining) = (Vec::new(), Vec::new());
    for thread in samples.log.split("\n\"").skip(1) {
        let stack = Stack::from_iter(FRAME.captures_iter(thread).filter_map(frame));
        let is_daemon = thread
            .lines()
            .next()
            .is_some_and(|head| head.contains(" daemon "));
        if !samples.was_waiting {
            let is_running = thread.contains("Thread.State: RUNNABLE\n\tat ");
            stacks.extend((is_running && !(is_daemon && stack.is_empty())).then_some(stack));
        } else if thread.contains("\tat java.lang.Thread.join(") {
            joining.extend((!stack.is_empty()).then_some(stack));
        } else {
            stacks.extend((!stack.is_empty()).then_some(stack));
        }
    }
    if stacks.is_empty() { joining } else { stacks }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_java_thread_counts_if_it_did_what_took_the_time() {
        let thread = |head: &str, state: &str, library: &str, line: usize| {
            format!(
                "\n\"t\" #1 {head}\n   java.lang.Thread.State: {state}\n\tat java.lang.{library}(java.base@17/A.java:1)\n\tat A.f(A.java:{line})\n\tat grader.Driver.run(Driver.java:7)\n"
            )
        };
        let lines = |log: &str, was_waiting| {
            let stacks = read(&Samples {
                program: "java".into(),
                log: log.into(),
                is_from_other_case: false,
                was_waiting,
            });
            Vec::from_iter(stacks.into_iter().flatten().map(|(_, line)| line))
        };
        let joining = thread("", "WAITING", "Thread.join", 2);
        let waiting = joining.clone() + &thread("", "TIMED_WAITING", "Thread.sleep", 3);
        assert_eq!(lines(&joining, true), [2]);
        assert_eq!(lines(&waiting, true), [3]);
        assert_eq!(
            lines(
                &(waiting + &thread("daemon ", "RUNNABLE", "String.concat", 4)),
                false
            ),
            [4]
        );
    }
}
