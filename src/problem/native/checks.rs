//! Finds the mistakes in a problem's folder that would otherwise change scores unnoticed, such as a misspelt folder or
//! an empty answer file.

use std::path::{Path, PathBuf};

use crate::{
    check::{Loose, Rule},
    error::Result,
    model::{Topic, Warning},
    problem::{Case, Checker, File, Problem, Tier, files::sorted_entries},
};

/// Returns an error for each folder or setting that belongs to another kind of problem, and that a suite would leave
/// unread.
pub(super) fn conflicts_with_suite(problem: &Problem) -> Result<Vec<String>> {
    let is_conflicting = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.is_dir() && (name.starts_with("tier") || name == "samples" || name == "driver")
    };
    let folders = sorted_entries(&problem.folder)?
        .into_iter()
        .filter(is_conflicting);
    let judges_outputs = problem.task.interface().is_some()
        || problem.task.accept_outputs
        || problem.judging.checker != Checker::BuiltIn(Rule::Lines);
    let settings = judges_outputs.then(|| {
        format!(
            "{}: an [interface], a checker or `accept_outputs`",
            problem.folder.join("problem.toml").display()
        )
    });
    let conflicts = folders
        .map(|path| format!("{}: this folder", path.display()))
        .chain(settings);
    Ok(conflicts.map(|conflict| format!("{conflict} has no effect beside suite/, whose tests are the cases; remove it, or make it a problem of its own")).collect())
}

/// Reports files and folders whose names are nearly right, such as `Samples`. All of them are optional, so a misspelt
/// one would otherwise go unnoticed.
pub(super) fn check_names(problem: &mut Problem, findings: &mut Vec<String>) -> Result<()> {
    let has_manifest = problem.folder.join("problem.toml").exists();
    for path in sorted_entries(&problem.folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (lower, place) = (name.to_lowercase(), path.display());
        if !has_manifest && lower.starts_with("problem") && lower.contains(".toml") {
            findings.push(format!(
                "{place}: its settings would not be read; rename it to problem.toml"
            ));
        }
        let is_meant = |known: &&str| {
            **known != name && known.trim_end_matches('s') == lower.trim_end_matches('s')
        };
        if let Some(known) = [
            "samples",
            "solutions",
            "tools",
            "lib",
            "driver",
            "suite",
            "starter",
        ]
        .into_iter()
        .find(is_meant)
        {
            let mistake = format!("{place} is not read; rename it to {known}");
            // Without these, hand-ins would be built or judged in another way than the staff meant.
            let decides_scores = ["tools", "lib", "driver", "suite"].contains(&known);
            if decides_scores && path.is_dir() && !problem.folder.join(known).exists() {
                problem.staff_programs.unfinished = Some(mistake);
            } else {
                problem.warnings.push(Topic::ProblemFiles.warning(mistake));
            }
        }
    }
    Ok(())
}

/// Why a tier's cases would give other scores than the staff meant: a case is not generated yet, or any output would
/// pass it.
pub(super) fn unfinished_cases(tier: &Tier, cases: &[Case], folder: &Path) -> Option<String> {
    let is_lacking = |name: &&String| cases.iter().all(|case| case.name != **name);
    if let Some(name) = tier.generate.keys().find(is_lacking) {
        return Some(format!(
            "{} lacks {name}, which problem.toml lists; run `grader generate`, or remove the line",
            folder.display()
        ));
    }
    let passes_anything = |case: &&Case| {
        case.checker == Checker::BuiltIn(Rule::Loose(Loose::Contains))
            && case.script.is_none()
            && !case.setup.is_stated
            && case
                .answer()
                .is_ok_and(|answer| answer.trim_ascii().is_empty())
    };
    cases.iter().find(passes_anything).map(|case| {
        format!(
            "{}: its answer is blank, and every output contains that; write what must appear",
            case.path.display()
        )
    })
}

/// Warnings about cases that are valid but probably mistakes, such as the empty file that a failed redirection leaves.
pub(super) fn case_warnings(tier: &Tier, cases: &[Case]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |test: &dyn Fn(&Case) -> bool, message: &str| {
        let mut written = cases
            .iter()
            .filter(|case| case.script.is_none() && !tier.generate.contains_key(&case.name));
        warnings.extend(written.find(|case| test(case)).map(|case| {
            Topic::ProblemFiles.warning(format!("{}: {message}", case.path.display()))
        }));
    };
    let is_compared =
        |case: &Case| matches!(case.checker, Checker::BuiltIn(rule) if rule != Rule::Exact);
    warn(
        &|case| is_compared(case) && case.has_empty_answer() && !case.setup.is_stated,
        "its answer file is empty; if no output is meant, put an empty line in it",
    );
    warn(
        &|case| {
            case.has_empty_input()
                && case.path.with_extension("in").exists()
                && !case.setup.is_stated
        },
        "this input file is empty; if no input is meant, put an empty line in it",
    );
    let is_from_windows = |file: &File| {
        file.is_text()
            && (file.bytes.ends_with(b"\r\n") || file.bytes.starts_with("\u{feff}".as_bytes()))
    };
    warn(
        &|case| case.setup.files.iter().any(is_from_windows),
        "one of its files has Windows line ends or a BOM, which programs get as they are; unless that is meant, save it with LF and without a BOM",
    );
    warnings
}

/// The error for a tier that has no cases, or none with anything to check.
pub(super) fn empty_tier_error(cases: &[Case], folder: &Path) -> Option<String> {
    let folder = folder.display();
    let asks_nothing = |case: &Case| {
        case.script
            .as_ref()
            .is_some_and(|script| script.asked.is_empty())
    };
    if cases.is_empty() {
        Some(format!(
            "{folder}: this tier has no cases; add a.in with a.ans, or remove the tier"
        ))
    } else if cases.iter().all(asks_nothing) {
        Some(format!(
            "{folder}: no call here has an answer to check, so any class would pass; add one, or ignore fewer methods"
        ))
    } else {
        None
    }
}
