//! `grader batch`: grades a class.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use super::{
    Outcome,
    options::{self, SharedOptions, parse_seconds},
};
use crate::{
    class::{self, BatchOutcome, BatchRequest, Execution},
    course::{Flags, late},
    error::Result,
    export,
    gradebook::publish::Published,
    ui,
};

/// Reads one of several shares of a class, written I/N.
pub fn parse_share(text: &str) -> Result<(usize, usize), String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parsed
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000)
        .ok_or("write I/N, with I from 1 to N, as in 2/8".into())
}

/// Grade all of a class's hand-ins
#[derive(Args)]
#[command(after_help = "Examples:
  grader batch hw1.zip --assignment hw1 --roster gradebook.csv --late-penalty 10%
  grader batch --assignment hw1 --explain
  grader batch hw1-late.zip --assignment hw1 --add
  grader batch --shard 2/8
  grader batch --slurm 8")]
pub struct Batch {
    /// Folders or platforms' downloads, oldest first [default: the assignment's, or submissions]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The assignment's name; its first batch adds it to course.toml
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    /// Add PATH to the hand-ins that the class already has
    #[arg(long, requires = "paths", conflicts_with = "replace_class")]
    add: bool,
    /// The class list, or the platform's gradebook export (CSV)
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Who hands in together: a CSV with the columns id and group, or none
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// Scores set by hand: student,problem,points,add,reason,comment [default: overrides.csv, if there is one]
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// What a late hand-in loses: 10 (points), 10%, 10%/day or none
    #[arg(long, value_name = "RATE", value_parser = late::parse_rate)]
    late_penalty: Option<late::Rate>,
    /// The deadline, for platforms that give each hand-in's time
    #[arg(long, value_name = "TIME", value_parser = late::parse_time, requires = "late_penalty")]
    due: Option<late::WrittenTime>,
    /// Only this student (repeatable), as a trial that changes no grade
    #[arg(long = "student", value_name = "ID")]
    students: Vec<String>,
    /// Put a small failing example on each failing student's feedback page
    #[arg(long)]
    explain: bool,
    /// How long --explain searches for each student, counted as 100 runs a second
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds, requires = "explain")]
    explain_time: Duration,
    /// Throw away the current grades, and use this batch in their place (to add hand-ins, use --add)
    #[arg(long)]
    replace_class: bool,
    /// Grade part I of N of the class, for `grader merge`
    #[arg(long, value_name = "I/N", value_parser = parse_share)]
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
    shared: SharedOptions,
}

impl Batch {
    pub fn execute(self) -> Result<Outcome> {
        let execution = match (self.shard, self.slurm) {
            (Some((index, count)), _) => Execution::Shard {
                index,
                count,
                into: self.shard_into,
            },
            (None, Some(count)) => Execution::Slurm {
                count: count.into(),
                sbatch: self.sbatch,
            },
            (None, None) => Execution::Here,
        };
        let request = BatchRequest {
            flags: Flags {
                hand_ins: self.paths,
                adds: self.add,
                roster: self.roster,
                groups: self.groups,
                overrides: self.overrides,
                late_penalty: self.late_penalty,
                due: self.due,
                ..self.shared.flags(self.assignment)
            },
            students: self.students,
            explain: self.explain.then_some(self.explain_time),
            replaces: self.replace_class,
            execution,
            out: self.shared.out.clone(),
        };
        Ok(
            match class::grade(Path::new(""), &request, self.shared.settings(true))? {
                BatchOutcome::Published(published, tally) => {
                    print_batch(&published, tally, self.shared.json)
                }
                BatchOutcome::Delivered { has_fault } => Outcome::new(has_fault, false),
            },
        )
    }
}

/// Prints a batch's scores, and after them what needs a person.
pub fn print_batch(published: &Published, tally: Option<(usize, usize)>, as_json: bool) -> Outcome {
    let report = &published.report;
    let page = published.folder.join(if report.partial {
        "partial/index.html"
    } else {
        "index.html"
    });
    let tally = tally
        .map(|tally| options::tally(tally) + " ")
        .unwrap_or_default();
    let kind = if report.partial {
        "This partial batch reaches no gradebook. "
    } else {
        ""
    };
    options::print(as_json, report, || {
        format!(
            "{}\n{tally}{kind}Open {}",
            ui::class::summary(report, &published.moved),
            page.display()
        )
    });
    published.attention.iter().for_each(ui::warn);
    if !published.moved.is_empty() {
        export::outdated_exports(&published.folder)
            .iter()
            .for_each(ui::warn);
    }
    published.conclusion.iter().for_each(ui::warn);
    Outcome::new(report.has_fault(), published.is_refused)
}
