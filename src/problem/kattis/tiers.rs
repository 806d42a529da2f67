//! Maps a Kattis package's test groups and scoring rules onto tiers.
//!
//! A pass-fail problem becomes one tier. A scored one is read by the rules of its format's version, in `legacy_scoring`
//! or `modern_scoring`.

use super::{
    Package,
    config::Config,
    data::{Child, Folder},
    unsupported,
};
use crate::{
    error::{Result, usage},
    problem::{Aggregate, Case, Group, Node, Problem, Scoring, Tier, Worth},
};

/// The number that stands for the samples in [`Tier::needs`].
const SAMPLES: usize = 0;
/// The keys that show a group to be scored by the rules of the 2025-09 format.
const MODERN_KEYS: [&str; 3] = ["max_score", "score_aggregation", "scoring"];
const SCORES: std::ops::RangeInclusive<f64> = 0.0..=1e9;

/// Makes a tier of a group. The group's path becomes the title, and case names become relative to it.
fn tier(number: usize, folder: &Folder, points: f64, scoring: Scoring, cases: Vec<Case>) -> Tier {
    Tier {
        title: folder.name.clone(),
        points,
        scoring,
        cases: named_under(folder, cases),
        ..Tier::plain(number)
    }
}

/// Makes the cases' names relative to the folder.
fn named_under(folder: &Folder, mut cases: Vec<Case>) -> Vec<Case> {
    for case in &mut cases {
        case.name = case.name[folder.name.len()..]
            .trim_start_matches('/')
            .to_owned();
    }
    cases
}

/// A finished copy of the case with this worth.
fn with_worth(case: &Case, worth: Worth) -> Case {
    let mut case = case.clone();
    case.worth = worth;
    case.with_key()
}

/// Finished copies of all cases under the folder, each with this worth.
fn cases_of(folder: &Folder, worth: Worth) -> Vec<Case> {
    folder
        .cases()
        .into_iter()
        .map(|(_, case)| with_worth(case, worth))
        .collect()
}

fn has_flag(config: &Config, flag: &str) -> bool {
    config
        .string_list("grader_flags")
        .iter()
        .any(|stated| stated == flag)
}

/// Sets the problem's samples and tiers from the `data/` tree.
pub fn arrange(problem: &mut Problem, package: &Package, data: Folder) -> Result<()> {
    let named = |name: &str| data.folders().find(|folder| folder.name == name);
    let secret = named("secret").filter(|secret| !secret.cases().is_empty());
    let Some(secret) = secret else {
        let lack = format!(
            "{}: there are no cases in data/secret/; add a.in with a.ans",
            problem.folder.display()
        );
        let samples = named("sample")
            .filter(|sample| !sample.cases().is_empty())
            .ok_or_else(|| usage!("{lack}"))?;
        // Many packages generate their secret cases. The samples are enough to try their own programs on.
        problem.tiers = vec![tier(
            1,
            samples,
            100.0,
            Scoring::All,
            cases_of(samples, Worth::Unscored),
        )];
        problem.kit.unfinished = Some(lack);
        return Ok(());
    };
    problem.samples = named("sample")
        .map(|sample| named_under(sample, cases_of(sample, Worth::Unscored)))
        .unwrap_or_default();
    if data.any_file(&|file| file.string_list("grading") == ["custom"]) {
        return Err(unsupported(
            &problem.folder,
            "custom graders (grading: custom)",
        ));
    }
    let has_any =
        |keys: &[&str]| data.any_file(&|file| keys.iter().any(|key| file.get(key).is_some()));
    let has_old_keys = has_any(&["accept_score", "grader_flags", "on_reject", "range"]);
    let follows_legacy = !has_any(&MODERN_KEYS) && (package.is_legacy || has_old_keys);
    problem.tiers = if !package.is_scored {
        let worth = if package.is_legacy {
            Worth::Unscored
        } else {
            Worth::AllOrNothing
        };
        let ignores_samples = has_flag(&data.config, "ignore_sample")
            && data.config.string_list("on_reject") == ["continue"];
        if data.any_file(&|file| {
            has_flag(file, "always_accept") || has_flag(file, "accept_if_any_accepted")
        }) {
            return Err(unsupported(
                &problem.folder,
                "pass-fail problems that accept failed cases (always_accept, accept_if_any_accepted)",
            ));
        }
        vec![Tier {
            needs: Vec::from_iter((!ignores_samples).then_some(SAMPLES)),
            ..tier(1, secret, 100.0, Scoring::All, cases_of(secret, worth))
        }]
    } else if follows_legacy {
        legacy_tiers(package, &data, named("sample"), secret)?
    } else {
        modern_tiers(secret)?
    };
    Ok(())
}

fn accept_score(folder: &Folder) -> Result<f64> {
    Ok(folder.config.number("accept_score", SCORES)?.unwrap_or(1.0))
}

/// How a validator's score applies to a case in `holder`. A score is never silently dropped: if the package provides
/// for none, it is a judge error.
fn legacy_worth(package: &Package, holder: &Folder) -> Result<Worth> {
    Ok(match (package.checker_scores, package.is_legacy) {
        (true, _) => Worth::AsChecked,
        (false, true) => Worth::AllOrNothing,
        (false, false) => Worth::UpTo(accept_score(holder)?),
    })
}

/// Reads a legacy group's scoring rule, and computes the most that it can score. Its cases are numbered from `next` on.
fn legacy_group(package: &Package, folder: &Folder, next: &mut usize) -> Result<(Group, f64)> {
    let config = &folder.config;
    let stops_at_rejection = match config.string_list("on_reject").concat().as_str() {
        "" | "break" => true,
        "continue" => false,
        other => {
            return Err(usage!(
                "{}: unknown on_reject `{other}`; write break or continue",
                config.path.display()
            ));
        }
    };
    let mut group = Group {
        stops_at_rejection,
        reject_score: config.number("reject_score", -1e9..=1e9)?.unwrap_or(0.0),
        ..Group::new(Aggregate::Sum, accept_score(folder)?, Vec::new())
    };
    for flag in config.string_list("grader_flags") {
        match flag.as_str() {
            "sum" => group.aggregate = Aggregate::Sum,
            "avg" => group.aggregate = Aggregate::Average,
            "min" => group.aggregate = Aggregate::Min,
            "max" => group.aggregate = Aggregate::Max,
            "always_accept" => group.always_accepts = true,
            "worst_error" | "no_errors" | "first_error" => group.always_accepts = false,
            "accept_if_any_accepted" => group.accepts_if_any = true,
            "ignore_sample" => {}
            other => {
                return Err(usage!(
                    "{}: the default grader has no flag `{other}`; correct it",
                    config.path.display()
                ));
            }
        }
    }
    let mut bests = Vec::new();
    for child in &folder.children {
        let (node, best) = match child {
            Child::Folder(inner) => legacy_group(package, inner, next)
                .map(|(inner, best)| (Node::Group(inner), best))?,
            Child::Case(_) => {
                *next += 1;
                (
                    Node::Case(*next - 1),
                    if package.checker_scores {
                        f64::INFINITY
                    } else {
                        group.accept_score
                    },
                )
            }
        };
        group.children.push(node);
        bests.push(best);
    }
    let top = if package.checker_scores {
        config
            .string_list("range")
            .get(1)
            .and_then(|top| top.parse().ok())
    } else {
        None
    };
    let best = group
        .aggregate
        .combine(&bests)
        .min(top.unwrap_or(f64::INFINITY));
    Ok((group, best))
}

/// Makes the tiers of a package with legacy scoring. Each group of `data/secret/` becomes a tier if their scores simply
/// add up. Otherwise there is one tier.
fn legacy_tiers(
    package: &Package,
    data: &Folder,
    sample: Option<&Folder>,
    secret: &Folder,
) -> Result<Vec<Tier>> {
    let rule = |folder: &Folder| legacy_group(package, folder, &mut 0);
    let as_tier = |number: usize, folder: &Folder| {
        let (group, points) = rule(folder)?;
        if !points.is_finite() {
            return Err(unsupported(
                &folder.config.path,
                "scores without an upper bound (give the group a `range`)",
            ));
        }
        let cases = folder
            .cases()
            .into_iter()
            .map(|(holder, case)| Ok(with_worth(case, legacy_worth(package, holder)?)));
        Ok(tier(
            number,
            folder,
            points,
            Scoring::Tree(group),
            cases.collect::<Result<_>>()?,
        ))
    };
    let (root, _) = rule(data)?;
    let ignores_samples = has_flag(&data.config, "ignore_sample");
    let sample_rule = sample.map(rule).transpose()?;
    let is_plain = |(group, best): &(Group, f64)| {
        let is_flat = group
            .children
            .iter()
            .all(|child| matches!(child, Node::Case(_)));
        *best == 0.0 && group.reject_score == 0.0 && is_flat && !group.accepts_if_any
    };
    let samples_only_gate = matches!(root.aggregate, Aggregate::Sum | Aggregate::Max)
        && sample_rule.as_ref().is_none_or(is_plain);
    // Where samples earn points or the groups do not simply add up, the whole tree is one tier.
    if !ignores_samples && !samples_only_gate {
        return Ok(vec![as_tier(1, data)?]);
    }
    // `ignore_sample` drops the samples' result, but `break` has by then ended the run.
    let samples_can_fail = sample_rule.is_some_and(|(group, _)| !group.always_accepts);
    let gate = Vec::from_iter((root.stops_at_rejection && samples_can_fail).then_some(SAMPLES));
    let (whole, best) = rule(secret)?;
    let parts: f64 = secret
        .folders()
        .map(|folder| Ok(rule(folder)?.1))
        .sum::<Result<f64>>()?;
    let adds_up = whole.aggregate == Aggregate::Sum
        && secret.folders().count() == secret.children.len()
        && parts == best;
    let groups: Vec<&Folder> = if adds_up {
        secret.folders().collect()
    } else {
        vec![secret]
    };
    let with_needs = |(number, folder): (usize, &Folder)| {
        let earlier = if whole.stops_at_rejection {
            1..number
        } else {
            0..0
        };
        Ok(Tier {
            needs: gate.iter().copied().chain(earlier).collect(),
            ..as_tier(number, folder)?
        })
    };
    (1..).zip(groups).map(with_needs).collect()
}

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
fn modern_tiers(secret: &Folder) -> Result<Vec<Tier>> {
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
                    "{}: require_pass names `{name}`, which is no earlier group",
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
