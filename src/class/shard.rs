//! Divides a class into shards, and joins the shards' reports into the one that a single machine would give.

use std::path::PathBuf;

use crate::{
    error::{Result, refuse_all, usage},
    model::{ProblemInfo, Report, Warning},
};

/// The number of the student's shard, from 1. It depends on the id alone, so a new student moves nobody else.
pub fn shard_of(student: &str, count: usize) -> usize {
    let hash = blake3::hash(student.as_bytes()).as_bytes()[..8]
        .iter()
        .fold(0, |hash, &byte| hash << 8 | u64::from(byte));
    (hash % count as u64) as usize + 1
}

/// The problems without their paths, for comparing shards. Machines may hold the same files in different places.
fn without_paths(problems: &[ProblemInfo]) -> Vec<ProblemInfo> {
    problems
        .iter()
        .map(|problem| ProblemInfo {
            hand_ins: None,
            more_hand_ins: Vec::new(),
            roster: None,
            groups: None,
            overrides: None,
            inputs: None,
            ..problem.clone()
        })
        .collect()
}

/// Joins the reports, each given with its path. It fails unless they are all the shards of one batch, each once.
pub fn merge(mut shards: Vec<(PathBuf, Report)>) -> Result<Report> {
    let mut infos = Vec::new();
    shards.sort_by_key(|(_, report)| report.shard.as_ref().map(|shard| shard.index));
    for (path, report) in &shards {
        infos.push(report.shard.clone().ok_or_else(|| {
            usage!(
                "{}: this is not a shard's report; make it with `grader batch --shard I/N`",
                path.display()
            )
        })?);
    }
    let (Some((first_path, first)), Some(first_info)) = (shards.first(), infos.first()) else {
        return Err(usage!("name the shards' reports"));
    };
    let mut findings = Vec::new();
    for (position, ((path, report), info)) in shards.iter().zip(&infos).enumerate().skip(1) {
        let (path, other) = (path.display(), first_path.display());
        if info.count != first_info.count {
            findings.push(format!(
                "{path}: it is one of {} shards, and {other} one of {}; merge the shards of one batch",
                info.count, first_info.count
            ));
        } else if info.index == infos[position - 1].index {
            findings.push(format!(
                "{path}: shard {} is doubled, with {}; name each once",
                info.index,
                shards[position - 1].0.display()
            ));
        } else if without_paths(&report.problems) != without_paths(&first.problems) {
            findings.push(format!(
                "{path}: it was graded on different problems, tiers or limits than {other}; grade both alike"
            ));
        } else if info.class != first_info.class {
            findings.push(format!("{path}: it was graded on other hand-ins, or with another roster, options or grader, than {other}; grade both alike"));
        }
    }
    let missing = (1..=first_info.count)
        .filter(|&index| infos.iter().all(|info| info.index != index))
        .take(20);
    findings.extend(missing.map(|index| {
        format!(
            "shard {index} of {0} is missing; make it with `grader batch --shard {index}/{0}`",
            first_info.count
        )
    }));
    refuse_all(findings)?;

    let mut merged = Report {
        shard: None,
        partial: first_info.is_partial,
        results: Vec::new(),
        ..first.clone()
    };
    for (_, report) in shards {
        merged.add_isolation(&report.isolation);
        let new: Vec<Warning> = report
            .warnings
            .into_iter()
            .filter(|warning| !merged.warnings.contains(warning))
            .collect();
        merged.warnings.extend(new);
        merged.results.extend(report.results);
        merged.excerpts.extend(report.excerpts);
    }
    merged.sort();
    Ok(merged)
}
