//! Maps a package's groups and scoring rules onto tiers.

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

const SAMPLES: usize = 0;
const SCORES: std::ops::RangeInclusive<f64> = 0.0..=1e9;

/// Case names become relative to the group, whose path is the tier's title.
fn tier(number: usize, folder: &Folder, points: f64, scoring: Scoring, worth: Worth) -> Tier {
    Tier { title: folder.name.clone(), points, scoring, cases: cases_of(folder, worth), ..Tier::plain(number) }
}

fn cases_of(folder: &Folder, worth: Worth) -> Vec<Case> {
    let settle = |mut case: Case| {
        case.name = case.name[folder.name.len()..].trim_start_matches('/').to_owned();
        case.worth = worth;
        case.sealed()
    };
    folder.cases().into_iter().map(settle).collect()
}

pub fn arrange(problem: &mut Problem, package: &Package, data: Folder) -> Result<()> {
    let named = |name: &str| data.folders().find(|folder| folder.name == name);
    let secret = named("secret").filter(|secret| !secret.cases().is_empty());
    let secret = secret.ok_or_else(|| {
        usage!("{}: there are no cases in data/secret/; add a.in with a.ans", problem.folder.display())
    })?;
    problem.samples = named("sample").map(|sample| cases_of(sample, Worth::Unscored)).unwrap_or_default();
    if data.any_file(&|file| file.words("grading") == ["custom"]) {
        return Err(unsupported(&problem.folder, "custom graders (grading: custom)"));
    }
    let has_any = |keys: &[&str]| data.any_file(&|file| keys.iter().any(|key| file.get(key).is_some()));
    let has_old_keys = has_any(&["accept_score", "grader_flags", "on_reject", "range"]);
    let follows_legacy =
        !has_any(&["max_score", "score_aggregation", "scoring"]) && (package.is_legacy || has_old_keys);
    problem.tiers = if !package.is_scored {
        let worth = if package.is_legacy { Worth::Unscored } else { Worth::AllOrNothing };
        let ignores_samples = data.config.words("grader_flags").iter().any(|flag| flag == "ignore_sample");
        if data.any_file(&|file| {
            file.words("grader_flags").iter().any(|flag| flag == "always_accept" || flag == "accept_if_any_accepted")
        }) {
            return Err(unsupported(
                &problem.folder,
                "pass-fail problems that accept failed cases (always_accept, accept_if_any_accepted)",
            ));
        }
        vec![Tier {
            needs: Vec::from_iter((!ignores_samples).then_some(SAMPLES)),
            ..tier(1, secret, 100.0, Scoring::All, worth)
        }]
    } else if follows_legacy {
        legacy(package, &data, named("sample"), secret)?
    } else {
        modern(secret)?
    };
    Ok(())
}

/// The rule for a legacy group, and the most that it can score. Cases are numbered from `next` on.
fn legacy_group(package: &Package, folder: &Folder, next: &mut usize) -> Result<(Group, f64)> {
    let config = &folder.config;
    let mut group = Group {
        children: Vec::new(),
        aggregate: Aggregate::Sum,
        stops_at_rejection: config.words("on_reject") != ["continue"],
        always_accepts: false,
        accepts_if_any: false,
        accept_score: config.number("accept_score", SCORES)?.unwrap_or(1.0),
        reject_score: config.number("reject_score", -1e9..=1e9)?.unwrap_or(0.0),
    };
    for flag in config.words("grader_flags") {
        match flag.as_str() {
            "sum" => group.aggregate = Aggregate::Sum,
            "avg" => group.aggregate = Aggregate::Average,
            "min" => group.aggregate = Aggregate::Min,
            "max" => group.aggregate = Aggregate::Max,
            "always_accept" => group.always_accepts = true,
            "worst_error" | "first_error" => group.always_accepts = false,
            "accept_if_any_accepted" => group.accepts_if_any = true,
            "ignore_sample" => {}
            other => {
                return Err(usage!("{}: the default grader has no flag `{other}`; correct it", config.path.display()));
            }
        }
    }
    let mut bests = Vec::new();
    for child in &folder.children {
        let (node, best) = match child {
            Child::Folder(inner) => {
                legacy_group(package, inner, next).map(|(inner, best)| (Node::Group(inner), best))?
            }
            Child::Case(_) => {
                *next += 1;
                (Node::Case(*next - 1), if package.checker_scores { f64::INFINITY } else { group.accept_score })
            }
        };
        group.children.push(node);
        bests.push(best);
    }
    let top = config.words("range").get(1).and_then(|top| top.parse().ok()).filter(|_| package.checker_scores);
    let best = group.aggregate.of(&bests).min(top.unwrap_or(f64::INFINITY));
    Ok((group, best))
}

fn legacy(package: &Package, data: &Folder, sample: Option<&Folder>, secret: &Folder) -> Result<Vec<Tier>> {
    let rule = |folder: &Folder| legacy_group(package, folder, &mut 0);
    let as_tier = |number: usize, folder: &Folder| {
        let (group, points) = rule(folder)?;
        if !points.is_finite() {
            return Err(unsupported(&folder.config.path, "scores without an upper bound (give the group a `range`)"));
        }
        Ok(tier(
            number,
            folder,
            points,
            Scoring::Tree(group),
            if package.checker_scores { Worth::AsChecked } else { Worth::Unscored },
        ))
    };
    let (root, _) = rule(data)?;
    let ignores_samples = data.config.words("grader_flags").iter().any(|flag| flag == "ignore_sample");
    let sample_rule = sample.map(rule).transpose()?;
    let is_plain = |(group, best): &(Group, f64)| {
        *best == 0.0 && group.reject_score == 0.0 && !group.always_accepts && !group.accepts_if_any
    };
    let samples_only_gate =
        matches!(root.aggregate, Aggregate::Sum | Aggregate::Max) && sample_rule.as_ref().is_none_or(is_plain);
    // Where samples earn points or the groups do not simply add up, the whole tree is one tier.
    if !ignores_samples && !samples_only_gate {
        return Ok(vec![as_tier(1, data)?]);
    }
    let gate = Vec::from_iter((root.stops_at_rejection && !ignores_samples).then_some(SAMPLES));
    let (whole, best) = rule(secret)?;
    let parts: f64 = secret.folders().map(|folder| Ok(rule(folder)?.1)).sum::<Result<f64>>()?;
    let adds_up =
        whole.aggregate == Aggregate::Sum && secret.folders().count() == secret.children.len() && parts == best;
    let groups: Vec<&Folder> = if adds_up { secret.folders().collect() } else { vec![secret] };
    let with_needs = |(number, folder): (usize, &Folder)| {
        let earlier = (1..number).filter(|_| whole.stops_at_rejection);
        Ok(Tier { needs: gate.iter().copied().chain(earlier).collect(), ..as_tier(number, folder)? })
    };
    (1..).zip(groups).map(with_needs).collect()
}

/// A group's own `max_score` and `score_aggregation`, also under the names that a draft gave them.
fn modern_keys(folder: &Folder, aggregation: &str) -> Result<(Config, Option<f64>, String)> {
    let mut own = folder.own.clone().unwrap_or_default();
    for (old, new) in [("score", "max_score"), ("aggregation", "score_aggregation"), ("require_pass", "require_pass")] {
        let drafted = own.child("scoring").get(old).cloned();
        own.values.extend(drafted.map(|value| (new.to_owned(), value)));
    }
    if own.words("max_score") == ["unbounded"] {
        return Err(unsupported(&own.path, "scores without an upper bound (max_score: unbounded)"));
    }
    let (points, aggregation) =
        (own.number("max_score", SCORES)?, own.words("score_aggregation").pop().unwrap_or(aggregation.into()));
    Ok((own, points, aggregation))
}

fn modern_tier(number: usize, folder: &Folder, points: f64, aggregation: &str) -> Result<Tier> {
    let count = folder.cases().len();
    let place = folder.config.path.display();
    let (scoring, worth) = match aggregation {
        _ if count == 0 => return Err(usage!("{place}: this group has no cases; add some, or remove it")),
        "pass-fail" => (Scoring::All, Worth::AllOrNothing),
        "sum" => (Scoring::Each, Worth::UpTo(points / count as f64)),
        "min" => (Scoring::Lowest, Worth::UpTo(points)),
        other => return Err(usage!("{place}: unknown score_aggregation `{other}`; write pass-fail, sum or min")),
    };
    Ok(tier(number, folder, points, scoring, worth))
}

fn modern(secret: &Folder) -> Result<Vec<Tier>> {
    let (top, total, aggregation) = modern_keys(secret, "sum")?;
    let groups: Vec<&Folder> = secret.folders().filter(|folder| folder.own.is_some()).collect();
    let place = secret.config.path.display();
    let needs_of = |own: &Config, earlier: &[Tier]| {
        let number = |name: &String| match earlier.iter().find(|tier| tier.title == *name) {
            None if name == "sample" => Ok(SAMPLES),
            found => found.map(|tier| tier.number).ok_or_else(|| {
                usage!("{}: require_pass names `{name}`, which is no earlier group", own.path.display())
            }),
        };
        [top.words("require_pass"), own.words("require_pass")]
            .concat()
            .iter()
            .map(number)
            .collect::<Result<Vec<usize>>>()
    };
    if groups.is_empty() {
        return Ok(vec![Tier {
            needs: needs_of(&top, &[])?,
            ..modern_tier(1, secret, total.unwrap_or(100.0), &aggregation)?
        }]);
    } else if groups.iter().map(|group| group.cases().len()).sum::<usize>() != secret.cases().len() {
        return Err(usage!("{place}: data/secret/ holds both groups and cases of its own; put every case in a group"));
    } else if aggregation != "sum" {
        return Err(unsupported(&top.path, &format!("groups that data/secret/ joins by `{aggregation}`")));
    }
    let mut tiers = Vec::new();
    for (number, folder) in (1..).zip(groups) {
        let (own, points, aggregation) = modern_keys(folder, "pass-fail")?;
        let points = points
            .ok_or_else(|| unsupported(&own.path, "scores without an upper bound (give the group a `max_score`)"))?;
        tiers.push(Tier { needs: needs_of(&own, &tiers)?, ..modern_tier(number, folder, points, &aggregation)? });
    }
    let sum: f64 = tiers.iter().map(|tier| tier.points).sum();
    match total.filter(|&total| sum > total) {
        Some(total) => {
            Err(usage!("{place}: the groups are worth {sum} points, but max_score is {total}; make them agree"))
        }
        None => Ok(tiers),
    }
}
