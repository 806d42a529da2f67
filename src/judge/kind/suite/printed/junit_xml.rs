//! Reads test results in the JUnit XML format, which many frameworks write.

use std::{borrow::Cow, sync::LazyLock, time::Duration};

use regex::{Captures, Regex};
use roxmltree::{Document, Node};

use super::report::{Report, Reported};
use crate::{
    build::suite::events::{Outcome, TestOutcome},
    text::pattern,
};

/// Removes what would keep a report from parsing: colour codes, characters that XML forbids, and XML declarations.
/// Frameworks copy a program's output into a report, and several reports may be printed in a row.
fn well_formed(text: &str) -> Cow<'_, str> {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\x1B\[[0-9;]*m|[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]|&#(?:x([0-9a-fA-F]+)|([0-9]+));|<\?xml [^<>]*\?>",
        )
    });
    SUSPECT.replace_all(text, |found: &Captures| {
        let code = match (found.get(1), found.get(2)) {
            (Some(hex), _) => u32::from_str_radix(hex.as_str(), 16).ok(),
            (_, Some(decimal)) => decimal.as_str().parse().ok(),
            _ => None,
        };
        match code {
            Some(0x9 | 0xA | 0xD | 0x20..=0xD7FF | 0xE000..=0xFFFD | 0x10000..=0x10FFFF) => {
                found[0].to_owned()
            }
            _ => String::new(),
        }
    })
}

/// Reads the name and outcome of one `<testcase>` element.
fn read_test_case(case: Node, limit: Duration) -> Reported {
    let parts = ["classname", "name"].map(|key| case.attribute(key).unwrap_or_default());
    let name = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(".");
    let outcome_from_child = |(tag, outcome)| {
        let child = case.children().find(|child| child.has_tag_name(tag))?;
        let message = child.attribute("message").or(child.text());
        Some(TestOutcome::new(
            outcome,
            message.unwrap_or_default().trim(),
        ))
    };
    let children = [
        ("failure", Outcome::Fail),
        ("error", Outcome::Error),
        ("skipped", Outcome::Skip),
    ];
    let test_outcome = children
        .into_iter()
        .find_map(outcome_from_child)
        .unwrap_or_else(|| {
            let seconds = case.attribute("time").and_then(|time| time.parse().ok());
            let outcome = match case.attribute("status") {
                Some("notrun" | "disabled") => Outcome::Skip,
                _ if seconds.unwrap_or(0.0) > limit.as_secs_f64() => Outcome::Timeout,
                _ => Outcome::Pass,
            };
            TestOutcome::new(outcome, "")
        });
    Reported {
        name,
        test_outcome,
        at: 0,
    }
}

/// Reads the results of all reports in `texts`, and ignores a text without a `<testcase>`. A passed test whose reported
/// time is over `limit` counts as timed out.
pub fn read(texts: &[String], limit: Duration) -> Report {
    let mut report = Report::default();
    for text in texts.iter().filter(|text| text.contains("<testcase")) {
        // A printed report may lie among other output.
        let start = text.find("<testsuite").or(text.find("<testcase"));
        let rest = &text[start.unwrap_or(0)..];
        let end = rest
            .rfind("</testsuite")
            .and_then(|at| Some(at + rest[at..].find('>')? + 1));
        let plain = well_formed(&rest[..end.unwrap_or(rest.len())]);
        match Document::parse(&format!("<all>{plain}</all>")) {
            Ok(document) => {
                let cases = document.descendants();
                let cases = cases.filter(|node| node.has_tag_name("testcase"));
                (report.results).extend(cases.map(|case| read_test_case(case, limit)));
            }
            Err(cause) => (report.flaws).push(format!("an XML report cannot be read: {cause}")),
        }
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_read_whatever_output_was_copied_into_it() {
        let failing = |message: &str| {
            format!(
                "noise<?xml version='1.0'?><testsuite><testcase classname='c' name='a'/><testcase name='b'><failure>{message}</failure></testcase></testsuite>noise"
            )
        };
        #[rustfmt::skip]
        let rows = [
            (failing("\x1b[31mred\x1b[0m\0"), "c.a: Pass; b: Fail red"),
            (failing("&#27;x&#x0;&#xD800;&#233;"), "c.a: Pass; b: Fail xé"),
            (failing("1") + &failing("2"), "c.a: Pass; b: Fail 1; c.a: Pass; b: Fail 2"),
            ("<testsuite><testcase name='a' time='9'/><testcase name='b' status='notrun'/></testsuite>".into(), "a: Timeout; b: Skip"),
            ("<project/>".into(), ""),
        ];
        for (text, expected) in rows {
            assert_eq!(read(&[text], Duration::from_secs(1)).summary(), expected);
        }
        let broken = read(&[failing("a < b")], Duration::from_secs(1));
        assert!(broken.summary().starts_with("an XML report cannot be read"));
    }
}
