//! Converts a course's JSON test files into `.in` and `.ans` texts.
//!
//! A file is a list of tiers, or a bare list of cases. A case is a list of calls, or one object whose keys name the
//! parameters.

use std::path::Path;

use serde_json::{Map, Value};

use super::{
    calls::{self, Call},
    interface::{CONSTRUCTOR, Interface, Method, Slot},
};
use crate::{
    error::{Result, refuse_all, usage},
    text::{self, squashed},
};

/// One tier of a JSON test file, with its cases converted.
pub struct ImportedTier {
    /// The tier's number, or `None` if the file is a bare list of cases.
    pub number: Option<usize>,
    pub points: Option<f64>,
    /// Each case's `.in`, and its `.ans` where the file has one.
    pub cases: Vec<(String, Option<String>)>,
}

const MAX_FINDINGS: usize = 20;

/// Reads one `{"func", "args", "answer"}` object into a call and its answers.
fn read_call(interface: &Interface, entry: &Value) -> Result<(Call, Vec<Value>), String> {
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
    if method.answers()
        && entry.get("answer").is_none()
        && arguments.len() == method.parameters.len()
    {
        return Err("there is no \"answer\"; add one".into());
    }
    // A query without parameters may carry its expected value as its argument.
    if method.parameters.is_empty()
        && method.returns.is_some()
        && answer.is_null()
        && arguments.len() == 1
    {
        answer = arguments.remove(0);
    }
    Ok((
        Call::new(interface, 1, index, arguments)?,
        answers(interface, method, answer)?,
    ))
}

/// Checks a call's `answer` and splits it into one value for each slot. A method with several answers has a list of
/// them.
fn answers(interface: &Interface, method: &Method, answer: Value) -> Result<Vec<Value>, String> {
    let kinds = Vec::from_iter(method.slots().map(Slot::kind));
    let mut answers = match (kinds.len(), answer) {
        (0, Value::Null) => Vec::new(),
        (0, _) => {
            return Err(format!(
                "`{method}` returns nothing, so its answer must be null"
            ));
        }
        (1, answer) => vec![answer],
        (count, Value::Array(answers)) if answers.len() == count => answers,
        (count, _) => {
            return Err(format!(
                "`{method}` has {count} answers; write a list of them"
            ));
        }
    };
    for (kind, answer) in kinds.into_iter().zip(&mut answers) {
        interface
            .admit(kind, answer)
            .map_err(|cause| format!("in the answer to `{method}`, {cause}"))?;
    }
    Ok(answers)
}

/// Reads a case that is one object. It becomes a call of the constructor, and a call of the one method whose parameters
/// the keys name.
fn named_calls(
    interface: &Interface,
    fields: &Map<String, Value>,
) -> Result<Vec<(Call, Vec<Value>)>, String> {
    let field = |name: &str| {
        fields.get(name).or_else(|| {
            fields
                .iter()
                .find(|(key, _)| squashed(key) == squashed(name))
                .map(|(_, value)| value)
        })
    };
    let arguments = |method: &Method| {
        method
            .parameters
            .iter()
            .map(|parameter| field(&parameter.name).cloned())
            .collect::<Option<Vec<_>>>()
    };
    let keys = text::listed(fields.keys());
    let mut fitting = Vec::from_iter(
        interface
            .methods
            .iter()
            .enumerate()
            .filter(|(_, method)| method.answers() && arguments(method).is_some()),
    );
    let most = fitting
        .iter()
        .map(|(_, method)| method.parameters.len())
        .max();
    fitting.retain(|(_, method)| Some(method.parameters.len()) == most);
    let (&[(index, method)], Some(first)) = (&fitting[..], arguments(&interface.methods[0])) else {
        return Err(format!(
            "its keys ({keys}) name the parameters of no single method; name the parameters in problem.toml as the keys are named"
        ));
    };
    let answer = fields
        .get("answer")
        .map(|answer| answers(interface, method, answer.clone()));
    Ok(vec![
        (Call::new(interface, 1, 0, first)?, Vec::new()),
        (
            Call::new(interface, 1, index, arguments(method).unwrap_or_default())?,
            answer.transpose()?.unwrap_or_default(),
        ),
    ])
}

/// Converts one case into its `.in` text, and its `.ans` text if it has answers. An error is worded to follow the
/// case's number.
fn read_case(interface: &Interface, entries: &Value) -> Result<(String, Option<String>), String> {
    let numbered = |(number, entry)| {
        read_call(interface, entry).map_err(|cause| format!(", call {number}: {cause}"))
    };
    let (all, answers): (Vec<_>, Vec<_>) = match entries {
        Value::Array(entries) => (1..).zip(entries).map(numbered).collect::<Result<_, _>>()?,
        Value::Object(fields) => named_calls(interface, fields)
            .map_err(|cause| format!(": {cause}"))?
            .into_iter()
            .unzip(),
        _ => return Err(": a case must be a list of calls, or an object of arguments".into()),
    };
    let all = calls::with_constructor(interface, all).map_err(|(_, cause)| format!(": {cause}"))?;
    let answers = answers
        .iter()
        .flatten()
        .map(|answer| format!("{answer}\n"))
        .collect();
    Ok((
        calls::render(interface, &all),
        (entries.is_array() || entries.get("answer").is_some()).then_some(answers),
    ))
}

/// Reads a JSON test file, and returns its tiers in order. The error lists the bad cases.
pub fn read(interface: &Interface, path: &Path) -> Result<Vec<ImportedTier>> {
    let file = path.display();
    let whole: Value = serde_json::from_str(&text::read(path)?)
        .map_err(|cause| usage!("{file}: this is not valid JSON: {cause}"))?;
    let items = whole.as_array().filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| {
        usage!("{file}: write a list of cases, or of tiers such as {{\"case\": 1, \"data\": […]}}")
    })?;
    let mut findings = Vec::new();
    let mut cases_in = |cases: &[Value], tier: &str| {
        let read = |(number, entries)| {
            read_case(interface, entries)
                .map_err(|cause| findings.push(format!("{file}: {tier}case {number}{cause}")))
                .ok()
        };
        (1..).zip(cases).filter_map(read).collect()
    };
    let mut tiers: Vec<ImportedTier> = Vec::new();
    if items[0].get("answer").is_some()
        || ["case", "data"]
            .iter()
            .all(|key| items[0].get(key).is_none())
    {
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
            let (true, Some(number), Some(data)) = (is_new, number, data) else {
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
    if findings.len() > MAX_FINDINGS {
        let more = findings.split_off(MAX_FINDINGS).len();
        findings.push(format!(
            "{file}: and {} more",
            text::count(more, "bad case")
        ));
    }
    refuse_all(findings)?;
    tiers.sort_by_key(|tier| tier.number);
    Ok(tiers)
}
