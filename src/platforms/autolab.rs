//! Autolab. Its download names each file `a@uni.example_3_handin.py`, with the number of the attempt. When it runs the
//! grader itself, it reads the scores from one line of JSON.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, json};

use super::{
    Habits, Platform,
    formats::{RunFormat, ScoredRun},
    naming::{Entry, Naming, Owner, Owners, Signature},
};
use crate::{
    check::common_prefix,
    error::Result,
    file_name::base_name,
    model::{Id, IdKind, Messages, Points, ProblemInfo, TierResult},
    text::pattern,
};

pub static PLATFORM: Platform = Platform {
    name: "autolab",
    title: "Autolab",
    habits: Habits {
        forces_file_names: true,
        ..Habits::NONE
    },
    naming: Naming {
        signature: Signature::Names,
        owners: |entries, _| Ok(owners(entries)),
        shared_part: None,
    },
    roster: None,
    gradebook: None,
    feedback: None,
    run: Some(RunFormat {
        about: "The last `grader run`, as Autolab's score line",
        file: "autolab.json",
        write: score_line,
    }),
};

const EMAIL: &str = r"(?<email>[^@/]+@[^@/_]+)";
/// A pattern for Autolab's other order, `3_a@uni.example_two_sum.py`. Autolab puts the email before the last two pieces
/// of the stored name, so an underscore in that name moves the attempt's number to the front.
static MOVED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<version>[0-9]+)_{EMAIL}_(?<file>[^_/]+_[^_/]+)$"
    ))
});

fn owner_of(name: &str) -> Option<Owner> {
    static USUAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^{EMAIL}[_/](?<version>[0-9]+)_(?<file>.+)$")));

    let name = without_doubled_email(name);
    if name.starts_with("archive/") || base_name(name).starts_with("annotated_") {
        return Some(Owner::default());
    }
    let parts = USUAL.captures(name).or_else(|| MOVED.captures(name))?;
    let mut owner = Owner::new(&parts["email"], None, &parts["file"]).with_id_kind(IdKind::Email);
    // The old layout's files get the email twice.
    let twice = parts["file"]
        .split_once('@')
        .and_then(|(_, rest)| rest.split_once('_'));
    owner.file_name = Some(twice.map_or(&parts["file"], |(_, file)| file).to_owned())
        .filter(|file| !file.ends_with("autograde.txt"));
    owner.attempt = parts["version"].parse().ok()?;
    Some(owner)
}

/// `ada@uni_ada@uni_3_handin.py` is `ada@uni_3_handin.py`.
fn without_doubled_email(name: &str) -> &str {
    let end = name
        .find('@')
        .and_then(|at| Some(at + name[at..].find('_')? + 1));
    end.filter(|&end| name[end..].starts_with(&name[..end]))
        .map_or(name, |end| &name[end..])
}

/// In `3_my_a@uni.example_two_sum.py`, `my_` may start the email or the file's name. It is taken for the file's if
/// every student's entry has it.
fn owners(entries: &[Entry]) -> Owners {
    let moved = |entry: &Entry| Some(MOVED.captures(entry.name)?["email"].to_owned());
    let emails = BTreeSet::from_iter(entries.iter().filter_map(moved));
    let shared = emails
        .first()
        .zip(emails.last())
        .filter(|(first, last)| first != last)
        .and_then(|(first, last)| {
            let shared = &first.as_bytes()[..common_prefix(first.as_bytes(), last.as_bytes())];
            first.get(..=shared.iter().rposition(|&byte| byte == b'_')?)
        });
    let of_entry = |entry: &Entry| {
        let mut found = owner_of(entry.name)?;
        if let Some((shared, email)) = shared
            .zip(moved(entry))
            .filter(|(_, email)| *email == found.id)
        {
            let name = format!("{shared}{}", found.file_name?);
            found = Owner {
                attempt: found.attempt,
                ..Owner::new(&email[shared.len()..], None, &name).with_id_kind(IdKind::Email)
            };
            // All emails may start alike, too.
            found
                .person
                .add_id(&found.id, Id::new(IdKind::Email, email));
        }
        Some(found)
    };
    entries
        .iter()
        .map(|entry| Vec::from_iter(of_entry(entry)))
        .collect()
}

/// Writes the line of scores. Its keys are `tier1` and so on, or `<problem>_tier1` if several problems were set. They
/// are the same for every student, whichever problems they handed in.
fn score_line(run: &ScoredRun, messages: &mut Messages) -> Result<Vec<u8>> {
    let problems = (run.count_problems)()?;
    let names_problems = problems.max(run.report.problems.len()) > 1;
    let score = |(problem, tier): (&ProblemInfo, &TierResult)| {
        // Autolab's parser breaks on a colon.
        let prefix = if names_problems {
            format!("{}_", problem.name.replace(':', "_"))
        } else {
            String::new()
        };
        // Autolab adds the tiers up, so each bears its share of a penalty.
        let kept = run.report.results_on(&problem.name).find_map(|result| {
            let (left, lost) = (
                result.raw_score?.value(),
                result.judged.rules_penalty?.value(),
            );
            (lost > 0.0).then(|| left / (left + lost))
        });
        let score = tier
            .score
            .map(|score| Points::new(score.value() * kept.unwrap_or(1.0)));
        (format!("{prefix}tier{}", tier.tier), json!(score))
    };
    let line = json!({ "scores": run.report.tiers().map(score).collect::<Map<_, _>>() });
    messages.lines.extend(
        run.report
            .problems
            .iter()
            .filter_map(ProblemInfo::rubric_left_out),
    );
    // Autolab reads the last line of the output.
    messages.lines.push(line.to_string());
    Ok(format!("{line}\n").into_bytes())
}
