//! Reads the JSON that check50 writes. Its checks have no points, so they share the problem's equally.

use serde::Deserialize;
use serde_json::Value;

use super::whole::{Report, ReportedTest};
use crate::{problem::suite::Test, text};

#[derive(Deserialize)]
struct Output {
    #[serde(default)]
    results: Vec<Check>,
    /// It is set if check50 stopped before any check, as it does when a required file is missing.
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Check {
    name: String,
    description: Option<String>,
    /// `None` if the check did not run, or broke down.
    passed: Option<bool>,
    #[serde(default)]
    log: Vec<String>,
    #[serde(default)]
    cause: Value,
    dependency: Option<String>,
}

impl Check {
    fn into_reported(self) -> ReportedTest {
        let (cause, is_broken) = (&self.cause, !self.cause["error"].is_null());
        let reasons = [
            &cause["rationale"],
            &cause["help"],
            &cause["error"]["value"],
        ];
        let lines = (self.description.as_deref().into_iter())
            .chain(reasons.into_iter().filter_map(Value::as_str))
            .chain(self.log.iter().map(String::as_str));
        ReportedTest {
            output: Vec::from_iter(lines).join("\n"),
            has_passed: self.passed == Some(true),
            score: None,
            unmet_need: if self.passed.is_none() && !is_broken {
                self.dependency
            } else {
                None
            },
            is_broken,
            test: Test {
                id: self.name.clone(),
                name: self.name,
                ..Test::default()
            },
        }
    }
}

/// The error follows the words "the checker".
pub fn read(json: &str) -> Result<Report, String> {
    let output: Output = serde_json::from_str(json)
        .map_err(|cause| format!("wrote results that cannot be read ({cause})"))?;
    if let Some(error) = output.error {
        let cause = text::shorten(error["value"].as_str().unwrap_or_default().trim(), 300);
        return Err(format!("stopped before its checks ({cause})"));
    }
    Ok(Report {
        output: String::new(),
        tests: output
            .results
            .into_iter()
            .map(Check::into_reported)
            .collect(),
        total: None,
    })
}
