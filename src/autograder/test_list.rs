//! The unit tests that the staff's machine found, against which Gradescope's are checked.
//!
//! A framework of another version, or without a plugin, may skip tests without a word. The reference would still get
//! full marks, and so would a hand-in that fails only those.

use std::{collections::BTreeSet, path::Path};

use crate::{
    error::{AtPath, Result, fault},
    model::Points,
    problem::Problem,
    text,
};

/// The list's name in the zip, where it lies beside `problems/`.
pub const FILE: &str = "tests.txt";

/// A line for each test. The problems' tests must have been listed. It fails if a problem cannot run on this machine.
fn lines(problems: &[Problem]) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::new();
    for problem in problems {
        if let Some(environment) = &problem.task.environment {
            environment.installed()?;
        }
        let Some(suite) = problem.task.suite() else {
            continue;
        };
        if let Some(fault) = &suite.fault {
            return Err(fault.clone());
        }
        lines.extend(suite.tests.iter().map(|test| match test.weight {
            Some(weight) => format!(
                "{}: {} (weight {})",
                problem.name,
                test.name,
                Points::new(weight)
            ),
            None => format!("{}: {}", problem.name, test.name),
        }));
    }
    Ok(lines)
}

/// The content of the list.
pub fn text_of(problems: &[Problem]) -> Result<String> {
    Ok(lines(problems)?
        .into_iter()
        .map(|line| line + "\n")
        .collect())
}

/// Fails unless this machine finds the tests that are listed in the workspace at `root`.
pub fn check(root: &Path, problems: &[Problem]) -> Result<()> {
    let (path, here) = (root.join(FILE), lines(problems)?);
    let listed = std::fs::read_to_string(&path).reading(&path)?;
    let listed = BTreeSet::from_iter(listed.lines().map(String::from));
    let differences = [
        ("not run here", &listed - &here),
        ("run only here", &here - &listed),
    ];
    let differences = differences.iter().filter(|(_, tests)| !tests.is_empty());
    let details = String::from_iter(
        differences.map(|(how, tests)| format!("\n  {how}: {}", text::listed(tests))),
    );
    if details.is_empty() {
        return Ok(());
    }
    Err(fault!(
        "the tests differ from those on the machine that made this zip; install the same framework and plugins in {}{details}",
        super::OWN_SETUP
    ))
}
