//! A course's JSON test files, in their two forms: a list of tiers, or a bare list of cases.

use std::path::Path;

use serde_json::Value;

use super::{
    calls::{self, Call},
    interface::{CONSTRUCTOR, Interface},
};
use crate::{
    error::{Result, refuse_all, usage},
    text,
};

pub struct ImportedTier {
    /// `None` in the form without tiers.
    pub number: Option<usize>,
    pub points: Option<f64>,
    /// Each case's `.in` and `.ans`.
    pub cases: Vec<(String, String)>,
}

const MOST_FINDINGS: usize = 20;

fn call(interface: &Interface, entry: &Value) -> Result<(Call, Option<Value>), String> {
    let name = entry["func"]
        .as_str()
        .ok_or("there is no \"func\"; write {\"func\": …, \"args\": […], \"answer\": …}")?;
    let index = interface.find(name).or_else(|unknown| {
        if name == "init" {
            interface.find(CONSTRUCTOR)
        } else {
            Err(unknown)
        }
    })?;
    let method = &interface.methods[index];
    let mut arguments = match &entry["args"] {
        Value::Array(arguments) => arguments.clone(),
        Value::Null => Vec::new(),
        _ => return Err("\"args\" must be a list".into()),
    };
    let mut answer = entry["answer"].clone();
    // A query without parameters may carry its expected value as its argument.
    if method.parameters.is_empty()
        && method.returns.is_some()
        && answer.is_null()
        && arguments.len() == 1
    {
        answer = arguments.remove(0);
    }
    let answer = match &method.returns {
        Some(kind) => kind
            .admit(&mut answer)
            .map(|()| Some(answer))
            .map_err(|cause| format!("in the answer to `{method}`, {cause}"))?,
        None if answer.is_null() => None,
        None => {
            return Err(format!(
                "`{method}` returns nothing, so its answer must be null"
            ));
        }
    };
    Ok((Call::new(interface, 1, index, arguments)?, answer))
}

fn case(interface: &Interface, entries: &Value) -> Result<(String, String), String> {
    let entries = entries
        .as_array()
        .ok_or(": a case must be a list of calls")?;
    let (mut all, mut answers) = (Vec::new(), String::new());
    for (number, entry) in (1..).zip(entries) {
        let (call, answer) =
            call(interface, entry).map_err(|cause| format!(", call {number}: {cause}"))?;
        all.push(call);
        answers.extend(answer.map(|answer| format!("{answer}\n")));
    }
    let all = calls::with_constructor(interface, all).map_err(|(_, cause)| format!(": {cause}"))?;
    Ok((calls::render(interface, &all), answers))
}

pub fn read(interface: &Interface, path: &Path) -> Result<Vec<ImportedTier>> {
    let file = path.display();
    let whole: Value = serde_json::from_str(&text::read(path)?)
        .map_err(|cause| usage!("{file}: this is no valid JSON: {cause}"))?;
    let items = whole.as_array().filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| {
        usage!("{file}: write a list of cases, or of tiers such as {{\"case\": 1, \"data\": […]}}")
    })?;
    let mut findings = Vec::new();
    let mut cases_in = |cases: &[Value], tier: &str| {
        let read = |(number, entries)| {
            case(interface, entries)
                .map_err(|cause| findings.push(format!("{file}: {tier}case {number}{cause}")))
                .ok()
        };
        (1..).zip(cases).filter_map(read).collect()
    };
    let mut tiers: Vec<ImportedTier> = Vec::new();
    if items[0].is_array() {
        tiers.push(ImportedTier {
            number: None,
            points: None,
            cases: cases_in(items, ""),
        });
    } else {
        for (position, item) in (1..).zip(items) {
            let number = item["case"]
                .as_u64()
                .map(|number| number as usize)
                .filter(|number| (1..1000).contains(number));
            let is_new = tiers.iter().all(|tier| tier.number != number);
            let data = item["data"].as_array().filter(|data| !data.is_empty());
            let Some((number, data)) = number.filter(|_| is_new).zip(data) else {
                return Err(usage!(
                    "{file}: entry {position} needs a \"case\" of its own, from 1 to 999, and a list of cases as its \"data\""
                ));
            };
            let points = item["score"]
                .as_f64()
                .filter(|points| (0.0..=1e6).contains(points));
            if points.is_none() && !item["score"].is_null() {
                return Err(usage!(
                    "{file}: tier {number}: \"score\" must be a number from 0 to 1000000"
                ));
            }
            tiers.push(ImportedTier {
                number: Some(number),
                points,
                cases: cases_in(data, &format!("tier {number}, ")),
            });
        }
    }
    if findings.len() > MOST_FINDINGS {
        let more = findings.split_off(MOST_FINDINGS).len();
        findings.push(format!(
            "{file}: and {} more",
            text::count(more, "bad case")
        ));
    }
    refuse_all(findings)?;
    tiers.sort_by_key(|tier| tier.number);
    Ok(tiers)
}
