//! A compiler's words about a hand-in that was built with hidden tests, which it quotes freely.

use std::sync::LazyLock;

use regex::Regex;

use crate::{file_name::base_name, model::Source, text::pattern};

/// "calc.cpp:3:9: error: …" or "CalcTest.java:12: error: …".
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([^:\s][^:]*\.\w+):(\d+:)?"));

/// Whether an error lies in this file.
pub fn blames(words: &str, file: &str) -> bool {
    let mut errors = words.lines().filter(|line| line.contains(": error: "));
    errors.any(|line| {
        PLACE
            .captures(line)
            .is_some_and(|place| place[1].trim_start_matches("./") == file)
    })
}

fn without_values(words: &str) -> String {
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(\\.|[^"\\])*"?|\b\d[\w.]*|(static assertion failed|aka).*"#));
    VALUE.replace_all(words, "…").into_owned()
}

/// All that is said of the student's own lines. Of the others, only what is wrong, without values.
pub fn without_tests_lines(words: &str, own: &[Source]) -> String {
    static RUSTS_PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ *(?:-->|:::) ([^:]+):"));
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:(.*?)\b(?:fatal )?(error(?:\[\w+\])?: .*|undefined reference to .*|multiple definition of .*)|(  (?:symbol|location|required|found): .*|the compiler went over .*))",
        )
    });
    let is_own = |name: &str| {
        own.iter()
            .any(|file| base_name(&file.name) == base_name(name))
    };
    let (mut is_in_own, mut kept) = (false, Vec::<String>::new());
    // javac quotes a line as it is, right after an error.
    let mut is_quote = false;
    for line in words.lines() {
        if !is_quote {
            match RUSTS_PLACE.captures(line).or_else(|| PLACE.captures(line)) {
                Some(place) => is_in_own = is_own(&place[1]) && !line.contains(": In "),
                None if line.contains("(cut)") || line.starts_with(char::is_alphabetic) => {
                    is_in_own = false
                }
                None => {}
            }
        }
        let complaint = COMPLAINT
            .captures(line)
            .filter(|_| !is_quote && !line.contains(" | "));
        if is_in_own {
            kept.push(line.to_owned());
        } else if let Some(complaint) = complaint {
            let place = complaint.get(1).map_or("", |place| place.as_str());
            let told = format!("{place}{}", without_values(&line[place.len()..]));
            kept.push(told);
        }
        is_quote = !is_quote && line.contains(".java:") && line.contains(": error: ");
    }
    kept.dedup();
    if kept.is_empty() {
        "the code does not build with the tests".into()
    } else {
        kept.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_or_value_of_a_test_is_kept() {
        let own = ["Calc.java", "calc.h", "src/lib.rs"].map(|name| Source {
            name: name.into(),
            text: String::new(),
        });
        let cases = [
            (
                "CalcTest.java:9: error: cannot find symbol\ncheck(\"error: 4711\", c.add(4711));\n     ^\n  symbol:   method add(int)\n1 error",
                "CalcTest.java:9: error: cannot find symbol\n  symbol:   method add(int)",
            ),
            (
                "calc.h: In instantiation of 'T add(T) [with int N = 4711]':\nt.cpp:4:9:   required from here\n    4 | CHECK(add(4711));\ncalc.h:2:5: error: 'y' was not declared\n    2 |   y;\nt.cpp:5:1: error: static assertion failed: add(4711)\n    5 | static_assert(4711",
                "calc.h:2:5: error: 'y' was not declared\n    2 |   y;\nt.cpp:5:1: error: …",
            ),
            (
                "error[E0308]: mismatched types\n --> tests/t.rs:4:5\n  |\n4 | add(4711)\nnote: function defined here\n --> src/lib.rs:1:8\n1 | pub fn add()",
                "error[E0308]: mismatched types\n --> src/lib.rs:1:8\n1 | pub fn add()",
            ),
        ];
        for (words, told) in cases {
            assert_eq!(without_tests_lines(words, &own), told);
        }
    }
}
