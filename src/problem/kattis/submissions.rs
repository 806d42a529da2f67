//! Reads a Kattis package's example submissions, and the verdicts and scores that each is expected to get.

use serde_json::Value;

use super::{
    Package,
    config::{Config, string_list},
    programs_in,
};
use crate::{
    error::{Result, usage},
    languages::BUILT_IN,
    model::Verdict,
    problem::{Expectation, Problem, Solution, glob_matches},
};

const ANY: &str = "AC WA TLE RTE";

/// The permitted and the required verdicts of a standard folder.
fn folder_rule(folder: &str, is_legacy: bool) -> Option<(&'static str, &'static str)> {
    Some(match (folder, is_legacy) {
        ("accepted", _) => ("AC", ""),
        ("wrong_answer", _) => ("AC WA", "WA"),
        ("time_limit_exceeded", true) => ("AC WA TLE", "TLE"),
        ("time_limit_exceeded", false) => ("AC TLE", "TLE"),
        ("run_time_error", true) => (ANY, "RTE"),
        ("run_time_error", false) => ("AC RTE", "RTE"),
        ("rejected", _) => (ANY, "WA TLE RTE"),
        ("brute_force", _) => ("AC TLE RTE", "TLE RTE"),
        ("partially_accepted", _) => (ANY, ""),
        _ => return None,
    })
}

/// Translates the format's verdict names into ours. The format has none for the memory or the output limit, so each
/// name may stand for several.
fn verdicts(names: Vec<String>, file: &Config) -> Result<Vec<Verdict>> {
    let meaning = |name: &String| match name.as_str() {
        "AC" => Ok(vec![Verdict::Accepted]),
        "WA" => Ok(vec![Verdict::WrongAnswer, Verdict::OutputLimit]),
        // A program that prints without end meets the output limit first.
        "TLE" => Ok(vec![Verdict::TimeLimit, Verdict::OutputLimit]),
        "RTE" => Ok(vec![
            Verdict::RuntimeError,
            Verdict::MemoryLimit,
            Verdict::OutputLimit,
        ]),
        other => Err(usage!(
            "{}: unknown verdict `{other}`; write AC, WA, TLE or RTE",
            file.path.display()
        )),
    };
    Ok(names
        .iter()
        .map(meaning)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

const RULE_KEYS: [&str; 9] = [
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
    "language",
    "entrypoint",
    "authors",
    "model_solution",
];

/// Adds the expectations of one rule in `submissions.yaml`, and of the rules for case globs nested in it. `cases` is
/// the glob that this rule is limited to.
fn expectations(rule: &Config, cases: Option<&str>, into: &mut Vec<Expectation>) -> Result<()> {
    let permitted = verdicts(
        string_list(rule.get("permitted").unwrap_or(&ANY.into())),
        rule,
    )?;
    into.push(Expectation::Verdicts {
        cases: cases.map(Into::into),
        permitted,
        required: verdicts(rule.string_list("required"), rule)?,
    });
    let bounds: Vec<f64> = rule
        .string_list("score")
        .iter()
        .flat_map(|bound| bound.parse())
        .collect();
    if let Some((low, high)) = bounds.first().zip(bounds.last()) {
        into.push(Expectation::Total {
            group: cases.filter(|&group| group != "secret").map(Into::into),
            range: *low..=*high,
        });
    }
    for glob in rule
        .values
        .keys()
        .filter(|key| cases.is_none() && !RULE_KEYS.contains(&key.as_str()))
    {
        expectations(&rule.child(glob), Some(glob), into)?;
    }
    Ok(())
}

/// Adds each example submission to the problem's solutions, or notes why it is skipped.
pub fn read(problem: &mut Problem, package: &Package) -> Result<()> {
    let root = problem.folder.join("submissions");
    let file = Config::read(&root.join("submissions.yaml"), &package.constants)?;
    for (folder, path) in programs_in(&root)? {
        for (name, path) in programs_in(&path)? {
            let name = format!("{folder}/{name}");
            let mut standard = Config::default();
            if let Some((permitted, required)) = folder_rule(&folder, package.is_legacy) {
                standard.values.extend([
                    ("permitted".into(), permitted.into()),
                    ("required".into(), required.into()),
                ]);
            }
            // An entry for the folder itself changes its rule; other entries add to it.
            let mut rules = vec![file.child(&folder).inheriting(&standard)];
            rules.extend(
                file.values
                    .keys()
                    .filter(|glob| **glob != folder && glob_matches(glob, &name))
                    .map(|glob| file.child(glob)),
            );
            let tool = package.tool(&path)?;
            let stated = |key| rules.iter().find_map(|rule| rule.string_list(key).pop());
            let code = stated("language");
            let obsolete = BUILT_IN
                .iter()
                .find_map(|language| language.obsolete_version(code.as_deref(), &tool.files));
            if rules.iter().all(|rule| rule.values.is_empty()) || obsolete.is_some() {
                let cause = match obsolete {
                    Some(version) => format!("is {version}"),
                    None => "is in no folder that says what it must get".into(),
                };
                problem
                    .staff_programs
                    .skipped_programs
                    .push(format!("{} {cause}", path.display()));
                continue;
            }
            let mut expected =
                Vec::from_iter((folder == "partially_accepted").then_some(Expectation::Partial));
            rules
                .iter()
                .try_for_each(|rule| expectations(rule, None, &mut expected))?;
            let never_times_out = |expectation: &Expectation| matches!(expectation, Expectation::Verdicts { cases: None, permitted, .. } if !permitted.contains(&Verdict::TimeLimit));
            let is_timed = if package.is_legacy {
                folder == "accepted"
            } else {
                expected.iter().any(never_times_out)
            };
            problem.staff_programs.solutions.push(Solution {
                is_reference: folder == "accepted",
                entry: stated("entrypoint"),
                sets_time_limit: is_timed
                    && rules
                        .iter()
                        .all(|rule| rule.get("use_for_time_limit") != Some(&Value::Bool(false))),
                expectations: expected,
                name,
                tool,
            });
        }
    }
    Ok(())
}
