//! `grader similar`: finds hand-ins that are unusually alike.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Outcome, options};
use crate::{
    class::similar::{SimilarRequest, find},
    course::Flags,
    error::Result,
    report, ui,
};

fn parse_share(text: &str) -> Result<f32, String> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f32| percent / 100.0),
        None => text.parse(),
    };
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("write a number from 0 to 1, as in 0.4, or 40%".into())
}

/// Find hand-ins that may be copied
#[derive(Args)]
#[command(after_help = "Examples:
  grader similar
  grader similar --assignment hw1 --past hw1-last-year.zip --starter skeleton/
  grader similar essays.zip --all-files")]
pub struct Similar {
    /// Folders or platforms' downloads [default: the assignment's, the last batch's, or submissions]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The assignment
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    /// Only this problem (repeatable; all by default)
    #[arg(
        long = "problem",
        short,
        value_name = "NAME",
        conflicts_with = "all_files"
    )]
    problems: Vec<String>,
    /// An earlier class's hand-ins, to compare this one's with (repeatable)
    #[arg(long, value_name = "PATH")]
    past: Vec<PathBuf>,
    /// More code that everyone was given, which does not count (repeatable)
    #[arg(long = "starter", value_name = "PATH")]
    starters: Vec<PathBuf>,
    /// Compare whole hand-ins, with any text in them; no problem is needed
    #[arg(long)]
    all_files: bool,
    /// List every pair that is at least this alike, from 0 to 1 [default: the flagged ones, and the next 20]
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    min: Option<f32>,
    /// The class list, or the platform's gradebook export (CSV)
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Who hands in together: a CSV with the columns id and group, or none
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// Print similar.json, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// Where the files go [default: reports, or reports/NAME for an assignment]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Similar {
    pub fn execute(self) -> Result<Outcome> {
        let request = SimilarRequest {
            flags: Flags {
                assignment: self.assignment,
                problems: self.problems,
                hand_ins: self.paths,
                roster: self.roster,
                groups: self.groups,
                ..Flags::default()
            },
            past: self.past,
            starters: self.starters,
            all_files: self.all_files,
            least: self.min,
            out: self.out,
        };
        let (found, folder) = find(Path::new(""), &request)?;
        report::similar::write(&found, &folder)?;
        options::print(self.json, &found, || {
            format!(
                "{}\nA flag is a reason to read the two, and no proof. Open {}",
                ui::similar::all(&found),
                folder.join("similar.html").display()
            )
        });
        found.warnings.iter().for_each(ui::warn);
        Ok(Outcome::Done)
    }
}
