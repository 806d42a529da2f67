//! `grader doctor`

use std::path::Path;

use clap::Args;
use serde_json::json;

use super::{
    Outcome,
    options::{self, LAUNCHER},
};
use crate::{
    cache::Cache,
    error::Result,
    judge::default_jobs,
    language::{Builder, Language, Languages},
    sandbox::{Isolation, Sandbox},
    text::visible,
    ui,
};

/// Show the isolation in force, and test each language in it
#[derive(Args)]
#[command(after_help = "Examples:
  grader doctor
  grader doctor --json

Exits with 3 if there is no sandbox or an installed language fails. One that is not installed is only listed.")]
pub struct Doctor {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Test the languages unconfined
    #[arg(long)]
    no_sandbox: bool,
}

impl Doctor {
    pub fn execute(self) -> Result<Outcome> {
        let (cache, languages) = (
            Cache::open(Path::new(""))?,
            Languages::load(Path::new("languages"))?,
        );
        let sandbox = Sandbox::new(Path::new(LAUNCHER), !self.no_sandbox)?;
        let builder = Builder::new(
            &sandbox,
            &cache,
            &languages,
            crate::workspace::private_folders(Path::new(""), &[]),
        );
        let check = |language: &'_ Language| match builder.version(language) {
            Err(error) => (
                String::new(),
                if language.is_installed() {
                    "FAILED"
                } else {
                    "unavailable"
                },
                error.to_string(),
            ),
            Ok(version) => match builder.self_test(language) {
                Ok(()) => (
                    version,
                    if language.has_self_test() {
                        "ok"
                    } else {
                        "untested"
                    },
                    String::new(),
                ),
                Err(error) => (version, "FAILED", error.to_string()),
            },
        };
        let checks: Vec<_> = languages
            .all()
            .iter()
            .map(|language| (language, check(language)))
            .collect();
        let is_open = matches!(sandbox.isolation(), Isolation::Unconfined(_)) && !self.no_sandbox;
        let jobs = default_jobs(1024);
        let rows = checks.iter().map(|(language, (version, state, fix))| json!({"language": language.id, "version": version, "state": state, "message": fix}));
        let findings = json!({"isolation": sandbox.isolation().to_string(), "jobs": jobs, "languages": rows.collect::<Vec<_>>()});
        options::print(self.json, &findings, || {
            let mut lines = vec![format!("Isolation: {}", sandbox.isolation())];
            lines.extend(is_open.then(|| "Students' code will not run. Use Linux 5.13 or later, with landlock in its lsm= boot option, or pass --no-sandbox.".into()));
            lines.push(format!("Jobs by default, at 1024 MiB each: {jobs}\n"));
            let rows = checks.iter().map(|(language, (version, state, _))| {
                vec![visible(&language.name), visible(version), (*state).into()]
            });
            lines.push(ui::table(
                ["language", "version", "self-test"].map(Into::into).into(),
                rows.collect(),
                0..0,
            ));
            lines.extend(
                checks
                    .iter()
                    .map(|(_, (_, _, fix))| visible(fix))
                    .filter(|fix| !fix.is_empty()),
            );
            lines.join("\n")
        });
        Ok(Outcome::of(
            is_open || checks.iter().any(|(_, (_, state, _))| *state == "FAILED"),
            false,
        ))
    }
}
