//! Reads the `results.json` of a Gradescope autograder.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::whole::{Report, ReportedTest};
use crate::{model::Visibility, problem::suite::Test};

#[derive(Deserialize)]
struct Results {
    #[serde(default, deserialize_with = "number")]
    score: Option<f64>,
    visibility: Option<Visibility>,
    output: Option<String>,
    tests: Option<Vec<TestResult>>,
}

#[derive(Deserialize)]
struct TestResult {
    name: Option<String>,
    #[serde(default, deserialize_with = "number")]
    score: Option<f64>,
    #[serde(default, deserialize_with = "number")]
    max_score: Option<f64>,
    status: Option<String>,
    output: Option<String>,
    visibility: Option<Visibility>,
}

/// Reads a score. Shell scripts often write it in quotes.
fn number<'de, D: Deserializer<'de>>(json: D) -> Result<Option<f64>, D::Error> {
    let number = match Value::deserialize(json)? {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    let number = number.filter(|number: &f64| number.abs() <= 1e6);
    number
        .map(Some)
        .ok_or_else(|| D::Error::custom("a score is not a number up to 1000000"))
}

/// The error follows the words "the checker".
pub fn read(json: &str) -> Result<Report, String> {
    let results: Results = serde_json::from_str(json)
        .map_err(|cause| format!("wrote results that cannot be read ({cause})"))?;
    if results.score.is_none() && results.tests.is_none() {
        return Err("wrote results with neither a score nor tests".into());
    }
    let mut counts = HashMap::<String, usize>::new();
    let reported = |test: TestResult| {
        let name = test.name.unwrap_or_else(|| "test".into());
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        let is_full = test
            .score
            .zip(test.max_score)
            .is_none_or(|(score, most)| score >= most);
        ReportedTest {
            test: Test {
                id: format!("{name} #{count}"),
                name,
                // A test without a score is a check that earns nothing.
                weight: Some(
                    test.score
                        .map_or(0.0, |score| test.max_score.unwrap_or(score).max(0.0)),
                ),
                visibility: test.visibility.or(results.visibility),
                ..Test::default()
            },
            has_passed: test.status.map_or(is_full, |status| status == "passed"),
            score: test.score,
            output: test.output.unwrap_or_default(),
            unmet_need: None,
            is_broken: false,
        }
    };
    Ok(Report {
        tests: results.tests.into_iter().flatten().map(reported).collect(),
        total: results.score,
        output: results.output.unwrap_or_default(),
    })
}
