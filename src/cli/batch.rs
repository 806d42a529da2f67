//! `grader batch`

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use super::{
    Outcome,
    options::{self, Shared, parse_seconds},
};
use crate::{
    Report,
    class::{self, Request},
    course::{Flags, late},
    error::Result,
    ui,
};

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000)
        .ok_or("write I/N, with I from 1 to N, as in 2/8".into())
}

/// Grade a class
#[derive(Args)]
#[command(after_help = "Examples:
  grader batch
  grader batch submissions.zip --roster gradebook.csv --late-penalty 10% --explain
  grader batch --shard 2/8
  grader batch --slurm 8")]
pub struct Batch {
    /// A folder, or a platform's download
    #[arg(default_value = "submissions")]
    path: PathBuf,
    /// The class list, or the platform's gradebook export (CSV)
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Final scores set by hand: student,problem,points,reason [default: overrides.csv, if there is one]
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Taken off a late hand-in: 10 (points), 10%, 10%/day or none. Regrading the same hand-ins keeps it
    #[arg(long, value_name = "RATE", value_parser = late::parse_rate)]
    late_penalty: Option<late::Rate>,
    /// The deadline, for platforms that give each hand-in's time
    #[arg(long, value_name = "TIME", value_parser = late::parse_due, requires = "late_penalty")]
    due: Option<jiff::Timestamp>,
    /// Only this student (repeatable); the class's report stays as it is
    #[arg(long = "student", value_name = "ID")]
    students: Vec<String>,
    /// Put a small failing example on each failing student's feedback page
    #[arg(long)]
    explain: bool,
    /// How long --explain may search for each student
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds, requires = "explain")]
    explain_time: Duration,
    /// Update class.json even though this batch lacks hand-ins that it has
    #[arg(long)]
    replace_class: bool,
    /// Grade share I of N of the students, for `grader merge`
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Grade as a Slurm job array of N shards, and merge them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..=1000))]
    slurm: Option<u16>,
    /// Passed on to sbatch, as in --sbatch=--partition=short (repeatable)
    #[arg(
        long,
        value_name = "OPTION",
        allow_hyphen_values = true,
        requires = "slurm"
    )]
    sbatch: Vec<String>,
    /// A Slurm task's report goes here, and nowhere else
    #[arg(long, hide = true, requires = "shard")]
    shard_into: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl Batch {
    pub fn execute(self) -> Result<Outcome> {
        let workspace = self.shared.workspace()?;
        // With Slurm, students' code runs on the nodes, which check for themselves.
        let grading = self.shared.grading(&workspace, self.slurm.is_none())?;
        if self.shard_into.is_none() {
            self.shared.check_out()?;
        }
        let request = Request {
            flags: Flags {
                hand_ins: self.path,
                roster: self.roster,
                overrides: self.overrides,
                late_penalty: self.late_penalty,
                due: self.due,
            },
            students: self.students,
            explain: self.explain.then_some(self.explain_time),
            shard: self.shard,
            shard_into: self.shard_into,
            slurm: self.slurm,
            sbatch: self.sbatch,
            afresh: self.shared.no_cache,
            jobs: self.shared.jobs,
            out: self.shared.out,
        };
        let (mut report, tally) = request.grade(&grading)?;
        if request.shard_into.is_some() {
            return Ok(Outcome::of(report.has_fault(), false));
        }
        let tally = if self.slurm.is_some() {
            String::new()
        } else {
            format!("{} ", options::tally(tally))
        };
        publish(
            &mut report,
            &request.out,
            self.shared.json,
            self.replace_class,
            &tally,
        )
    }
}

/// Writes a class's report and pages, and tells the TA of them.
pub fn publish(
    report: &mut Report,
    out: &Path,
    as_json: bool,
    replaces: bool,
    tally: &str,
) -> Result<Outcome> {
    let published = class::publish::publish(out, report, replaces)?;
    let page = out.join(if report.partial {
        "partial/index.html"
    } else {
        "index.html"
    });
    let kind = if report.partial {
        "This partial batch reaches no gradebook. "
    } else {
        ""
    };
    options::print(as_json, report, || {
        format!(
            "{}\n{tally}{kind}Open {}",
            ui::results::class(report, &published.moved),
            page.display()
        )
    });
    published
        .notes
        .iter()
        .chain(&ui::results::attention(report))
        .for_each(ui::warn);
    Ok(Outcome::of(report.has_fault(), false))
}
