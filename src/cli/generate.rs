//! `grader generate`: rebuilds a problem's generated cases and answers.

use std::path::Path;

use clap::Args;

use super::{Outcome, options::SharedOptions};
use crate::{
    Workspace,
    authoring::generate::{Generated, generate},
    error::Result,
    problem::Loading,
    text::count,
    ui,
};

/// Write the generated cases, and any missing answers
#[derive(Args, Default)]
#[command(after_help = "Examples:
  grader generate
  grader generate --problem boardgame --check")]
pub struct Generate {
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    pub problems: Vec<String>,
    /// Only this tier (repeatable; also a range such as 1-3)
    #[arg(long = "tier", short, value_name = "N", value_parser = super::options::parse_tiers)]
    pub tiers: Vec<super::options::Tiers>,
    /// Write nothing, and exit with 1 if anything would change
    #[arg(long)]
    pub check: bool,
    /// How many programs run at once
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: Option<u16>,
    /// Run the problem's programs without the sandbox
    #[arg(long)]
    pub no_sandbox: bool,
}

impl Generate {
    pub fn execute(self) -> Result<Outcome> {
        let mut workspace = Workspace::select(
            Path::new(""),
            &self.problems,
            &Loading {
                without_cases: true,
                ..Loading::default()
            },
        )?;
        for package in workspace
            .problems
            .extract_if(.., |problem| problem.conventions.is_imported)
        {
            ui::say(format!(
                "{}: a Kattis package, which is left as it is",
                package.name
            ));
        }
        if !self.check {
            workspace.refuse_built_in()?;
        }
        let shared = SharedOptions {
            tiers: self.tiers.clone(),
            jobs: self.jobs,
            no_sandbox: self.no_sandbox,
            ..SharedOptions::default()
        };
        let grading = shared.grading(&workspace, false)?;
        let judge = grading.judge()?;
        let (mut findings, mut has_changes) = (Vec::new(), false);
        for prepared in grading.prepared() {
            let Generated {
                cases,
                changed,
                findings: found,
            } = generate(&judge, &prepared, self.check)?;
            findings.extend(found);
            if self.check {
                for path in &changed {
                    ui::say(crate::text::visible_line(format!(
                        "{} would change",
                        path.display()
                    )));
                }
            }
            let verb = if self.check {
                "would change"
            } else {
                "written"
            };
            ui::say(format!(
                "{}: {} made, {} {verb}",
                prepared.problem.name,
                count(cases, "case"),
                count(changed.len(), "file")
            ));
            has_changes |= !changed.is_empty();
        }
        findings.dedup();
        crate::error::refuse_all(findings)?;
        Ok(Outcome::new(false, self.check && has_changes))
    }
}
