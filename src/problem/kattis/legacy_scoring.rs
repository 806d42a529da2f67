//! Makes tiers of a package that is scored by the legacy format's rules: `accept_score`, `grader_flags` and
//! `on_reject`.

use super::{
    Package,
    data::{Child, Folder},
    tiers::{SAMPLES, SCORES, has_flag, tier, with_worth},
    unsupported,
};
use crate::{
    error::{Result, usage},
    problem::{Aggregate, Group, Node, Scoring, Tier, Worth},
};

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
pub(super) fn legacy_tiers(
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
