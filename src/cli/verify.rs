//! `grader verify`: checks the problems themselves.

use clap::Args;

use super::{Outcome, options::SharedOptions};
use crate::{error::Result, text::count, ui, verify::verify};

/// Check a problem's cases and solutions
#[derive(Args)]
#[command(after_help = "Examples:
  grader verify
  grader verify --problem diamond --tier 1-2")]
pub struct Verify {
    #[command(flatten)]
    shared: SharedOptions,
}

impl Verify {
    pub fn execute(self) -> Result<Outcome> {
        let workspace = self.shared.workspace()?;
        let grading = self.shared.grading(&workspace, false)?;
        self.shared.check_out()?;
        let mut judge = grading.judge()?;
        let (mut results, mut findings, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for prepared in grading.prepared() {
            judge.options.all_cases =
                self.shared.all_cases || prepared.problem.conventions.verifies_every_case;
            let (graded, found) = verify(&judge, &prepared)?;
            lines.push(ui::verification::matrix(&graded));
            results.extend(graded);
            findings.extend(found);
        }
        let failures = findings.iter().filter(|finding| finding.fails).count();
        lines.push(format!("{}\n", ui::verification::LEGEND));
        lines.extend(findings.iter().map(ui::verification::finding));
        // The problems' own warnings were printed as they were loaded.
        let warnings = findings.len() - failures + grading.warnings.len();
        lines.push(format!(
            "{}, {}.",
            count(failures, "failure"),
            count(warnings, "warning")
        ));
        let mut report = grading.report("verify", results);
        report.findings = Some(findings);
        self.shared
            .save_and_print(&report, &judge, || lines.join("\n"))?;
        Ok(Outcome::new(report.has_fault(), failures > 0))
    }
}
