//! Reads the call stacks that Python's `faulthandler` prints.

use std::sync::LazyLock;

use regex::Regex;

use crate::{build::stacks::Stack, sandbox::Samples, text::pattern};

/// Returns each stack's frames. It decodes their paths, in which all that is not ASCII is escaped.
pub fn read(samples: &Samples) -> Vec<Stack> {
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^  File "(/.*)", line ([0-9]+) in "#));
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})"));
    let letter = |escape: &regex::Captures| {
        String::from_iter(
            u32::from_str_radix(&escape[1][1..], 16)
                .ok()
                .and_then(char::from_u32),
        )
    };
    let frame = |found: regex::Captures| {
        Some((
            ESCAPE.replace_all(&found[1], letter).into_owned(),
            found[2].parse().ok()?,
        ))
    };
    let stacks = samples.log.split("Stack (most recent call first):").skip(1);
    stacks
        .map(|stack| FRAME.captures_iter(stack).filter_map(frame).collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pythons_escapes_are_read_and_its_drivers_frames_are_not() {
        let log = "1\nStack (most recent call first):\n  File \"/w/\\u4f5c\\xe9.py\", line 3 in f\n  File \"driver.py\", line 9 in main\n";
        let samples = Samples {
            program: "python".into(),
            log: log.into(),
            is_from_other_case: false,
            was_waiting: false,
        };
        assert_eq!(read(&samples), [[("/w/作é.py".to_owned(), 3)]]);
    }
}
