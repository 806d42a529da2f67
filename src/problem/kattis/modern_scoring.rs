//! Makes tiers of a package that is scored by the 2025-09 format's rules: `max_score`, `score_aggregation` and
//! `require_pass`.

use super::{
    config::Config,
    data::Folder,
    tiers::{MODERN_KEYS, SAMPLES, SCORES, cases_of, tier},
    unsupported,
};
use crate::{
    error::{Result, usage},
    problem::{Aggregate, Group, Node, Scoring, Tier, Worth},
};

/// Returns a group's own settings, its `max_score` and its `score_aggregation`, for which `aggregation` is the default.
/// The names in a draft of the format are accepted too.
fn modern_keys(folder: &Folder, aggregation: &str) -> Result<(Config, Option<f64>, String)> {
    let mut settings = folder.group_file.clone().unwrap_or_default();
    for (old, new) in [
        ("score", "max_score"),
        ("aggregation", "score_aggregation"),
        ("require_pass", "require_pass"),
    ] {
        let drafted = settings.child("scoring").get(old).cloned();
        settings
            .values
            .extend(drafted.map(|value| (new.to_owned(), value)));
    }
    if settings.string_list("max_score") == ["unbounded"] {
        return Err(unsupported(
            &settings.path,
            "scores without an upper bound (max_score: unbounded)",
        ));
    }
    let (points, aggregation) = (
        settings.number("max_score", SCORES)?,
        settings
            .string_list("score_aggregation")
            .pop()
            .unwrap_or(aggregation.into()),
    );
    Ok((settings, points, aggregation))
}

fn unknown_aggregation(folder: &Folder, word: &str) -> crate::Error {
    usage!(
        "{}: unknown score_aggregation `{word}`; write pass-fail, sum or min",
        folder.config.path.display()
    )
}

/// Makes a tier of a group whose cases are combined by `aggregation`.
fn modern_tier(number: usize, folder: &Folder, points: f64, aggregation: &str) -> Result<Tier> {
    let count = folder.cases().len();
    let place = folder.config.path.display();
    let (scoring, worth) = match aggregation {
        _ if count == 0 => {
            return Err(usage!(
                "{place}: this group has no cases; add some, or remove it"
            ));
        }
        "pass-fail" => (Scoring::All, Worth::AllOrNothing),
        "sum" => (Scoring::Each, Worth::UpTo(points / count as f64)),
        "min" => (Scoring::Lowest, Worth::UpTo(points)),
        other => return Err(unknown_aggregation(folder, other)),
    };
    Ok(tier(
        number,
        folder,
        points,
        scoring,
        cases_of(folder, worth),
    ))
}

/// Merges the groups into one tier that scores the lowest of them, since tiers can only add up.
fn lowest_of(secret: &Folder, groups: Vec<Tier>) -> Tier {
    let points = groups
        .iter()
        .map(|group| group.points)
        .fold(f64::INFINITY, f64::min);
    let (mut cases, mut children) = (Vec::new(), Vec::new());
    for group in groups {
        let count = group.cases.len();
        let nodes = (cases.len()..cases.len() + count).map(Node::Case).collect();
        children.push(Node::Group(match group.scoring {
            Scoring::Each => Group::new(Aggregate::Sum, group.points / count as f64, nodes),
            _ => Group::new(Aggregate::Min, group.points, nodes),
        }));
        for mut case in group.cases {
            case.name = format!("{}/{}", group.title, case.name);
            cases.push(case);
        }
    }
    tier(
        1,
        secret,
        points,
        Scoring::Tree(Group::new(Aggregate::Min, 0.0, children)),
        cases,
    )
}

/// Makes the tiers of a package with 2025-09 scoring: one for each group of `data/secret/` if they add up, and
/// otherwise one in all.
pub(super) fn modern_tiers(secret: &Folder) -> Result<Vec<Tier>> {
    let (top, total, aggregation) = modern_keys(secret, "sum")?;
    let groups: Vec<&Folder> = secret
        .folders()
        .filter(|folder| folder.group_file.is_some())
        .collect();
    let place = secret.config.path.display();
    let needs_of = |settings: &Config, earlier: &[Tier]| {
        let number = |name: &String| match earlier.iter().find(|tier| tier.title == *name) {
            None if name == "sample" => Ok(SAMPLES),
            found => found.map(|tier| tier.number).ok_or_else(|| {
                usage!(
                    "{}: require_pass names `{name}`, which is not an earlier group",
                    settings.path.display()
                )
            }),
        };
        [
            top.string_list("require_pass"),
            settings.string_list("require_pass"),
        ]
        .concat()
        .iter()
        .map(number)
        .collect::<Result<Vec<usize>>>()
    };
    let is_scored = |file: &Config| MODERN_KEYS.iter().any(|key| file.get(key).is_some());
    if let Some(nested) = secret
        .folders()
        .flat_map(Folder::folders)
        .find(|inner| inner.any_file(&is_scored))
    {
        return Err(unsupported(
            &nested.config.path,
            "scored groups inside groups",
        ));
    }
    // If the groups end up as one tier, only their need of the samples matters: a failed group costs that tier anyway.
    let needs_samples =
        secret.any_file(&|file| file.string_list("require_pass").contains(&"sample".into()));
    let gate = Vec::from_iter(needs_samples.then_some(SAMPLES));
    if groups.is_empty() || aggregation == "pass-fail" {
        return Ok(vec![Tier {
            needs: if groups.is_empty() {
                needs_of(&top, &[])?
            } else {
                gate
            },
            ..modern_tier(1, secret, total.unwrap_or(100.0), &aggregation)?
        }]);
    } else if groups
        .iter()
        .map(|group| group.cases().len())
        .sum::<usize>()
        != secret.cases().len()
    {
        return Err(usage!(
            "{place}: data/secret/ holds both groups and cases of its own; put every case in a group"
        ));
    }
    let mut tiers = Vec::new();
    for (number, folder) in (1..).zip(groups) {
        let (settings, points, aggregation) = modern_keys(folder, "pass-fail")?;
        let points = points.ok_or_else(|| {
            unsupported(
                &settings.path,
                "scores without an upper bound (give the group a `max_score`)",
            )
        })?;
        tiers.push(Tier {
            needs: needs_of(&settings, &tiers)?,
            ..modern_tier(number, folder, points, &aggregation)?
        });
    }
    match aggregation.as_str() {
        "sum" => {}
        "min" => {
            tiers = vec![Tier {
                needs: gate,
                ..lowest_of(secret, tiers)
            }]
        }
        other => return Err(unknown_aggregation(secret, other)),
    }
    let sum: f64 = tiers.iter().map(|tier| tier.points).sum();
    match total.filter(|&total| sum > total) {
        Some(total) => Err(usage!(
            "{place}: the groups are worth {sum} points, but max_score is {total}; make them agree"
        )),
        None => Ok(tiers),
    }
}
