//! Gradescope. Its export has a folder such as `submission_88120457/` for each submission, and an index that says whose
//! each is. When it runs the grader itself, it reads the scores from `results.json`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{Timestamp, tz::TimeZone};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Habits, Platform,
    formats::RunFormat,
    naming::{Entry, Naming, Owner, Owners, Signature},
};
use crate::{
    error::{Result, usage},
    model::{
        CaseResult, Id, IdKind, Points, ProblemInfo, Report, Status, StudentResult, TierResult,
        Verdict, Visibility,
    },
    text,
};

pub static PLATFORM: Platform = Platform {
    name: "gradescope",
    title: "Gradescope",
    habits: Habits {
        gives_times: true,
        times_have_zone: true,
        lists_group_members: true,
        students_type_their_number: true,
        ..Habits::NONE
    },
    naming: Naming {
        signature: Signature::Index(INDEX),
        owners,
        shared_part: None,
    },
    roster: None,
    gradebook: None,
    feedback: None,
    run: Some(RunFormat {
        about: "The last `grader run`, as Gradescope's results.json",
        file: "gradescope.json",
        write: |run, _| Ok(format!("{:#}\n", results(&run.report.for_students())).into_bytes()),
    }),
};

const INDEX: &str = "submission_metadata.yml";

/// Removes YAML's document markers from the index. Gradescope writes each record by itself, and Ruby ends some with a
/// marker that would end the whole file.
fn one_document(text: &str) -> String {
    let lines = text.lines().map(|line| {
        if ["...", "---"].contains(&line.trim_end()) {
            ""
        } else {
            line
        }
    });
    Vec::from_iter(lines).join("\n")
}

/// One submission in the index.
#[derive(Deserialize)]
struct Record {
    #[serde(rename = ":submitters", alias = "submitters", default)]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at", alias = "created_at")]
    created_at: Option<String>,
}

/// One of the students who made a submission.
#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name", alias = "name")]
    name: Option<String>,
    #[serde(rename = ":sid", alias = "sid")]
    sid: Option<String>,
    #[serde(rename = ":email", alias = "email")]
    email: Option<String>,
}

/// Looks each folder up in the index. Every member of a group owns the group's files.
fn owners(entries: &[Entry], _: &TimeZone) -> Result<Owners> {
    let index = entries.iter().find(|entry| entry.name == INDEX);
    let records: BTreeMap<String, Record> = crate::yaml::parse(&one_document(
        &index.and_then(Entry::text).unwrap_or_default(),
    ))
    .map_err(|cause| usage!("{INDEX}: {cause}; export the submissions from Gradescope again"))?;
    // Students type their own number, so two may have the same.
    let mut emails: BTreeMap<&Option<String>, BTreeSet<&Option<String>>> = BTreeMap::new();
    for submitter in records.values().flat_map(|record| &record.submitters) {
        emails
            .entry(&submitter.sid)
            .or_default()
            .insert(&submitter.email);
    }
    let ids_of = |submitter: &Submitter| -> Vec<Id> {
        let sid = match emails[&submitter.sid].len() {
            1 => submitter.sid.as_ref(),
            _ => None,
        };
        let id = |kind, text: Option<&String>| {
            Some(Id::new(
                kind,
                text::visible_line(text.filter(|text| !text.is_empty())?),
            ))
        };
        let ids = Vec::from_iter(
            id(IdKind::Number, sid)
                .into_iter()
                .chain(id(IdKind::Email, submitter.email.as_ref())),
        );
        if ids.is_empty() {
            Vec::from_iter(id(IdKind::Unstated, submitter.name.as_ref()))
        } else {
            ids
        }
    };
    let owners = |entry: &Entry| {
        let (folder, file_name) = entry.name.split_once('/').unwrap_or((entry.name, ""));
        if entry.name == INDEX {
            return vec![Owner::default()];
        }
        let Some(record) = records.get(folder) else {
            return Vec::new();
        };
        let time = record.created_at.as_ref().and_then(|time| {
            time.replacen(' ', "T", 1)
                .replace(' ', "")
                .parse::<Timestamp>()
                .ok()
        });
        let member = |submitter: &Submitter| {
            let ids = ids_of(submitter);
            let mut owner = Owner::new(
                &ids.first()?.text,
                submitter.name.as_ref().map(text::visible_line).as_deref(),
                file_name,
            );
            ids.into_iter()
                .for_each(|id| owner.person.add_id(&owner.id, id));
            (owner.attempt, owner.person.submitted_at) =
                (time.map_or(0, Timestamp::as_nanosecond), time);
            owner.address = Some(folder.into());
            Some(owner)
        };
        record.submitters.iter().filter_map(member).collect()
    };
    Ok(entries.iter().map(owners).collect())
}

/// The entry of `results.json` for a tier that is scored as a whole.
fn tier_entry(problem: &ProblemInfo, tier: &TierResult) -> Value {
    let failures = tier.cases.iter().filter(|case| case.has_failed());
    let lines = failures.map(|case| format!("{}: {} {}", case.name, case.verdict, case.message));
    json!({
        "name": format!("{}, tier {}", problem.title, tier.tier),
        "score": tier.score,
        "max_score": tier.max_score,
        "status": if tier.score >= Some(tier.max_score) { "passed" } else { "failed" },
        "output": tier.message.iter().cloned().chain(lines).collect::<Vec<_>>().join("\n"),
    })
}

/// The score and the entry of a unit test; `None` for any other case. Gradescope itself keeps the entry back for as
/// long as its `@visibility` says.
fn unit_test_entry(case: &CaseResult) -> Option<(f64, Value)> {
    let about = case.test.as_ref()?;
    let passes = case.verdict == Verdict::Accepted;
    let score = case
        .score
        .unwrap_or(if passes { about.points } else { 0.0 });
    let mut test = json!({
        "name": case.name,
        "score": Points::new(score),
        "max_score": Points::new(about.points),
        "status": if passes { "passed" } else { "failed" },
        "output": if passes { String::new() } else { format!("{} {}", case.verdict, case.message) },
    });
    if let Some(visibility) = about.visibility {
        test["visibility"] = json!(visibility);
    }
    Some((score, test))
}

/// The entries of one tier: one for each unit test if their scores add up to the tier's, and otherwise one for the
/// tier.
fn scored_entries((problem, tier): (&ProblemInfo, &TierResult)) -> Vec<Value> {
    let own: Option<(Vec<f64>, Vec<Value>)> = tier.cases.iter().map(unit_test_entry).collect();
    match own {
        Some((scores, tests)) if tier.score == Some(Points::new(scores.iter().sum())) => tests,
        _ => vec![tier_entry(problem, tier)],
    }
}

/// The content of `results.json`. Students read it, so `report` must be one that [`Report::for_students`] made.
fn results(report: &Report) -> Value {
    let notes = report.results.iter().flat_map(|result| {
        let breaches = String::from_iter(
            result
                .judged
                .breaches
                .iter()
                .map(|breach| format!("\n{breach}")),
        );
        let broken = result
            .breach_remark()
            .map(|remark| format!("The code {remark}.{breaches}"));
        let left_out = report
            .problem(&result.problem)
            .and_then(ProblemInfo::rubric_left_out);
        broken
            .into_iter()
            .chain(result.judged.compile_output.clone())
            .chain(left_out)
    });
    let cases = report.tiers().flat_map(|(_, tier)| &tier.cases);
    let leaderboard = Vec::from_iter(cases.filter_map(|case| case.leaderboard.as_ref()));
    let total: Option<Points> = report.results.iter().map(|result| result.score).sum();
    // The default format would read `vector<int>` as a tag.
    let mut all = json!({
        "score": total,
        "output": Vec::from_iter(notes).join("\n\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": report.tiers().flat_map(scored_entries).collect::<Vec<_>>(),
    });
    if !leaderboard.is_empty() {
        all["leaderboard"] = json!(leaderboard);
    }
    all
}

/// The entry of a sample, which has a status and no score.
fn sample_entry(problem: &ProblemInfo, case: &CaseResult) -> Value {
    let details = [&case.diff, &case.talk, &case.debug].into_iter().flatten();
    let summary = format!("{} {}", case.verdict, case.message);
    json!({
        "name": format!("{}, sample {}", problem.title, case.name),
        "status": if case.verdict == Verdict::Accepted { "passed" } else { "failed" },
        "output": Vec::from_iter([summary].into_iter().chain(details.cloned())).join("\n").trim_end(),
        "visibility": Visibility::Visible,
    })
}

/// The entries that students can always see of a problem: whether its file was found and builds, and its samples.
fn unscored_entries(problem: &ProblemInfo, result: &StudentResult) -> Vec<Value> {
    let failed = |what: &str, output: &str| json!({"name": format!("{}: {what}", problem.title), "status": "failed", "output": output, "visibility": Visibility::Visible});
    match &result.judged.compile_output {
        _ if result.status == Status::Missing => {
            let mut missing = failed(
                "no file was found",
                &format!("Nothing was handed in for {}.", problem.name),
            );
            (missing["score"], missing["max_score"]) = (0.into(), json!(result.max_score));
            vec![missing]
        }
        Some(output) => vec![failed("the code does not compile", output)],
        None => {
            let is_open = |case: &&CaseResult| case.is_open(true);
            result
                .judged
                .samples
                .iter()
                .filter(is_open)
                .map(|case| sample_entry(problem, case))
                .collect()
        }
    }
}

/// The content of `results.json` inside our own autograder, which adds the unscored entries. `visibility` is for the
/// scored tests that state none of their own.
pub fn for_autograder(report: &Report, visibility: Visibility) -> Value {
    let report = &report.for_students();
    let mut all = results(report);
    let of_result =
        |result: &StudentResult| Some(unscored_entries(report.problem(&result.problem)?, result));
    if let Some(tests) = all["tests"].as_array_mut() {
        for test in tests
            .iter_mut()
            .filter(|test| test.get("visibility").is_none())
        {
            test["visibility"] = json!(visibility);
        }
        tests.splice(0..0, report.results.iter().filter_map(of_result).flatten());
    }
    all["stdout_visibility"] = json!(Visibility::Hidden);
    all
}
