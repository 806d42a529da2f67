use proptest::prelude::*;

use super::*;
use crate::seeded;

fn tokens(absolute: Option<f64>, relative: Option<f64>) -> Rule {
    Rule::Tokens(Tokens {
        ignore_case: false,
        exact_spaces: false,
        tolerance: Tolerance { absolute, relative },
    })
}

fn accepts(rule: Rule, expected: &str, actual: &str) -> bool {
    rule.mismatch(expected.as_bytes(), actual.as_bytes())
        .is_none()
}

fn explain(expected: &[u8], actual: &[u8]) -> (String, String) {
    diff::explain_mismatch(
        expected,
        actual,
        Rule::Lines.mismatch(expected, actual).unwrap(),
        false,
    )
}

#[test]
fn lines_forgive_only_what_cannot_be_seen() {
    assert!(accepts(Rule::Lines, "a\nb\n", "a \t\r\nb\n\n\n"));
    assert!(!accepts(Rule::Lines, "a\nb\n", " a\nb\n"));
    assert!(!accepts(Rule::Lines, "a\nb\n", "a\n\nb\n"));
    assert!(!accepts(Rule::Lines, "a\n", ""));
    assert!(!accepts(Rule::Exact, "a\n", "a"));
}

#[test]
fn infinity_and_nan_are_words() {
    let rule = tokens(Some(1e300), Some(1.0));
    assert!(accepts(rule, "inf nan", "inf  nan"));
    assert!(!accepts(rule, "1", "nan"));
    assert!(!accepts(rule, "1e308", "inf"));
    assert!(!accepts(rule, "inf", "infinity"));
}

#[test]
fn numbers_are_words_without_a_tolerance() {
    assert!(!accepts(tokens(None, None), "1", "1.0"));
    assert!(accepts(tokens(Some(0.0), None), "1", "+1.0e0"));
    assert!(accepts(tokens(None, None), "a b", "a\x0bb"));
}

#[test]
fn a_tolerance_reaches_nested_doubles_but_no_integers() {
    let rule = tokens(Some(1.5), None);
    let same = |rule: Rule, wanted: &str, given: &str| {
        rule.accepts_answer(wanted.as_bytes(), given.as_bytes(), super::Form::Sequence)
    };
    assert!(same(rule, "[[1.0,2.5]]", "[[2, 2.4]]") && same(rule, r#"{"a":1.0}"#, r#"{"a":1.5}"#));
    assert!(!same(rule, "7", "8"));
    assert!(same(Rule::Lines, "1.0", "1") && same(Rule::Lines, r#""a""#, r#""\u0061""#));
    assert!(!same(Rule::Lines, "9007199254740993", "9007199254740992"));
    let unordered = Rule::Loose(Loose::Unordered);
    assert!(!unordered.accepts_answer(b"[1,2]", b"[2,1]", super::Form::Other));
    assert!(
        same(unordered, "[[1,2],[3]]", "[[3],[1,2]]") && same(unordered, "[1.0,2.5]", "[2.5,1]")
    );
    assert!(!same(unordered, "[[1,2]]", "[[2,1]]") && !same(unordered, "[1,1,2]", "[1,2,2]"));
}

#[test]
fn loose_checkers_leave_free_what_they_promise_and_no_more() {
    use Loose::{Contains, Regex, Unordered};
    for (loose, answer, right, wrong) in [
        (
            Unordered,
            "a\nb\nb\n",
            &["b \r\na\nb\n\n"][..],
            &["a\nb\n", "a\na\nb\n", "a\nb\nb\nb", ""][..],
        ),
        (
            Contains,
            "3\n",
            &["a? b? 3", "Sum:3.\n", "sum3", "3cm", "Wait...3"],
            &["13", "-3", "3.5", "0.3", "31", "3e5", "3,000", "is .3", ""],
        ),
        (
            Contains,
            "Hello\n\neven\n",
            &["Your nameHello!\nIt is even."],
            &["even Hello", "Hello uneven", "Hello evens", "hello even"],
        ),
        (Contains, "*\n**\n", &["*\n**"], &["***"]),
        (Contains, "1\n1\n", &["1 1"], &["1"]),
        (
            Regex,
            "yes|no\n\\d+ s\n",
            &["no\n12 s \n\n"],
            &["yes", "no\n12 s\nmore", "oh no\n1 s"],
        ),
        (
            Regex,
            "(?is)^total.*done$\n",
            &["TOTAL\n1\ndone\n"],
            &["total"],
        ),
        (Regex, "(\\d\n)+\n", &["1\n2\n"], &["1\nx\n"]),
    ] {
        let accepts = |output: &&str| {
            loose
                .rejection(answer.as_bytes(), output.as_bytes())
                .is_none()
        };
        assert_eq!(
            right.iter().find(|output| !accepts(output)),
            None,
            "{answer:?}"
        );
        assert_eq!(
            wrong.iter().find(|output| accepts(output)),
            None,
            "{answer:?}"
        );
    }
    let text = b"f(x) = [1+2]*3? $\n";
    assert_eq!(Regex.rejection(&super::loose::escaped(text), text), None);
    assert!(
        super::loose::pattern(b"f(x")
            .unwrap_err()
            .contains("unclosed group")
    );
}

#[test]
fn unseen_and_far_differences_are_shown() {
    assert!(
        explain(b"ab\n", "a\u{200b}b\n".as_bytes())
            .0
            .contains("a\\u{200b}b")
    );
    assert!(explain(b"ab\n", b"a\xff\n").0.contains("a\\xff"));
    let long = "x".repeat(10_000);
    let (message, _) = explain(
        format!("{long}yes\n").as_bytes(),
        format!("{long}no\n").as_bytes(),
    );
    assert!(
        message.contains("xyes") && message.contains("xno") && message.len() < 300,
        "{message}"
    );
}

#[test]
fn a_huge_difference_gets_a_small_diff() {
    let text = |from: u32| {
        (from..from + 200_000)
            .map(|n| format!("{n}\n"))
            .collect::<String>()
    };
    let (message, diff) = explain(text(0).as_bytes(), text(500_000).as_bytes());
    assert_eq!(message, "output line 1: expected \"0\", got \"500000\"");
    assert_eq!(diff.lines().count(), 8);
}

fn plain_lines(text: &str) -> Vec<String> {
    let text = text.replace('\r', "");
    text.trim_end()
        .split('\n')
        .map(|line| line.trim_end().to_owned())
        .collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn lines_agree_with_a_plain_reading(a in "[a \r\n]{0,6}", b in "[a \r\n]{0,6}") {
        prop_assert_eq!(accepts(Rule::Lines, &a, &b), plain_lines(&a) == plain_lines(&b));
    }

    #[test]
    fn tokens_agree_with_splitting(a in "[ab \n]{0,5}", b in "[ab \n]{0,5}") {
        prop_assert_eq!(accepts(tokens(None, None), &a, &b), a.split_whitespace().eq(b.split_whitespace()));
    }

    #[test]
    fn a_tolerance_has_an_inside_and_an_outside(value in -1e6..1e6f64, bound in 1e-6..1.0f64) {
        let rule = tokens(Some(bound), None);
        let off_by = |times: f64| accepts(rule, &value.to_string(), &(value + bound * times).to_string());
        prop_assert!(off_by(0.9) && off_by(-0.9) && !off_by(1.1) && !off_by(-1.1));
    }

    #[test]
    fn any_mismatch_can_be_explained(a in prop::collection::vec(any::<u8>(), 0..300), b in prop::collection::vec(any::<u8>(), 0..300)) {
        for rule in [Rule::Lines, Rule::Exact, tokens(Some(0.1), None)] {
            prop_assert_eq!(rule.mismatch(&a, &a), None);
            if let Some(mismatch) = rule.mismatch(&a, &b) {
                let (message, diff) = diff::explain_mismatch(&a, &b, mismatch, rule == Rule::Exact);
                prop_assert!(!(message + &diff).chars().any(|c| c.is_control() && c != '\n'));
            }
        }
    }
}
