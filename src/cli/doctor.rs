//! `grader doctor`: tests this machine's sandbox and languages.

use std::path::Path;

use clap::Args;

use super::{
    Outcome,
    options::{self, LAUNCHER},
};
use crate::{
    doctor::{Check, Feature, Health},
    error::Result,
    sandbox::{Ability, Isolation},
    text::visible,
    ui,
};

/// Check this machine's sandbox, languages and test frameworks
#[derive(Args)]
#[command(after_help = "Examples:
  grader doctor
  grader doctor --json

Exits with 3 if there is no sandbox or an installed language fails. One that is not installed is only listed.")]
pub struct Doctor {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Test the languages without the sandbox
    #[arg(long)]
    no_sandbox: bool,
}

fn table(header: [&str; 3], checks: &[Check]) -> String {
    let row = |check: &Check| {
        vec![
            visible(&check.name),
            visible(&check.version),
            <&str>::from(check.state).into(),
        ]
    };
    ui::table(
        header.map(Into::into).into(),
        checks.iter().map(row).collect(),
        0..0,
    )
}

fn features(health: &Health) -> String {
    let row = |feature: &Feature| {
        vec![
            feature.name.into(),
            if feature.is_given { "yes" } else { "no" }.into(),
        ]
    };
    let header = ["a run has", "here"].map(Into::into).into();
    let table = ui::table(header, health.features.iter().map(row).collect(), 0..0);
    match health.features.iter().all(|feature| feature.is_given) {
        true => table,
        false => format!(
            "{table}\nA run that fails after it was refused one of these gets no score. For all of them, {}.",
            Ability::HOW_TO_GET_ALL
        ),
    }
}

impl Doctor {
    pub fn execute(self) -> Result<Outcome> {
        let health = Health::check(Path::new(""), Path::new(LAUNCHER), !self.no_sandbox)?;
        options::print(self.json, &health, || {
            let mut lines = vec![format!("Isolation: {}", health.isolation)];
            lines.extend(health.is_open.then(|| {
                format!(
                    "Students' code will not run; {}, or pass --no-sandbox.",
                    Isolation::HOW_TO_GET_ONE
                )
            }));
            lines.push(format!(
                "Jobs by default, at 1024 MiB each: {}\n",
                health.jobs
            ));
            lines.push(features(&health) + "\n");
            lines.push(table(["language", "version", "self-test"], &health.languages) + "\n");
            lines.push(table(["for unit tests", "version", ""], &health.frameworks));
            for check in health.languages.iter().chain(&health.frameworks) {
                let fix = visible(&check.message);
                if !fix.is_empty() && !lines.contains(&fix) {
                    lines.push(fix);
                }
            }
            lines.join("\n")
        });
        Ok(Outcome::new(health.has_fault(), false))
    }
}
