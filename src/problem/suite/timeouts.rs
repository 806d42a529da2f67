//! Finds the timeouts that a suite's tests state, to warn when the problem's default time limit would cut a test short.

use std::{sync::LazyLock, time::Duration};

use regex::bytes::Regex;

use super::Suite;

/// The longest timeout that the text states. Frameworks count in seconds or in milliseconds, and a number from 100 up
/// is far more often milliseconds.
fn longest_in(text: &[u8]) -> Option<Duration> {
    static TIMEOUT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)timeout[a-z_.(=: ]{1,40}([0-9][0-9_]{0,8})")
            .expect("a valid built-in pattern")
    });
    let numbers = TIMEOUT.captures_iter(text).filter_map(|found| {
        str::from_utf8(&found[1])
            .ok()?
            .replace('_', "")
            .parse()
            .ok()
    });
    let duration = |number| match number {
        ..100 => Duration::from_secs(number),
        _ => Duration::from_millis(number),
    };
    numbers.map(duration).max()
}

impl Suite {
    /// Why the default time limit may be too low for these tests, if one of them states a longer timeout.
    pub fn doubt_about_default(&self, limit: Duration) -> Option<String> {
        let tests = self
            .files
            .iter()
            .filter(|file| self.framework.has_tests(file));
        let stated = tests.filter_map(|file| Some((longest_in(&file.bytes)?, &file.name)));
        let (longest, name) = stated.max().filter(|(longest, _)| *longest > limit)?;
        Some(format!(
            "suite/{name} seems to allow a test {} s, where the grader allows {} s; state `time_limit` in problem.toml",
            longest.as_secs_f64(),
            limit.as_secs_f64()
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_frameworks_way_to_state_a_timeout_is_read() {
        for (text, millis) in [
            ("@Test(timeout = 30_000) @Test(timeout=900)", Some(30_000)),
            ("@Timeout(10)", Some(10_000)),
            ("@Timeout(value = 500, unit = MILLISECONDS)", Some(500)),
            ("assertTimeout(Duration.ofSeconds(5), run)", Some(5000)),
            ("@pytest.mark.timeout(3)", Some(3000)),
            ("except TimeoutError:\n    return 7", None),
        ] {
            assert_eq!(
                longest_in(text.as_bytes()),
                millis.map(Duration::from_millis),
                "{text}"
            );
        }
    }
}
