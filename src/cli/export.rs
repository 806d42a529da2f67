//! `grader export`: writes scores or feedback for another tool.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};

use super::Outcome;
use crate::{
    error::Result,
    export::{Destination, ExportRequest, Format, formats},
    model::Visibility,
    ui,
};

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let names = PossibleValuesParser::new(
        formats()
            .into_iter()
            .map(|format| PossibleValue::new(format.name).help(format.about)),
    );
    names.try_map(|name| {
        formats()
            .into_iter()
            .find(|format| format.name == name)
            .ok_or("there is no such format")
    })
}

/// Write a gradebook, the students' feedback, or files for Gradescope or Autolab
#[derive(Args)]
#[command(after_help = "Examples:
  grader export canvas --assignment hw1
  grader export canvas --roster gradebook.csv
  grader export moodle --roster worksheet.csv --problem boardgame --scale
  grader export xlsx
  grader export feedback --to eml
  grader export gradescope-autograder --assignment hw1 --visibility after_due_date
  grader run hand-in/; grader export gradescope")]
pub struct Export {
    /// What to write
    #[arg(value_parser = format_parser())]
    format: Format,
    /// The assignment, if the course has several
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    /// The sheet that the platform exported, for canvas, moodle and brightspace [default: the assignment's roster]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The column to fill, where the sheet has several or is not in English
    #[arg(long, value_name = "HEADING")]
    column: Option<String>,
    /// Scale the scores to the sheet's maximum
    #[arg(long)]
    scale: bool,
    /// Where `feedback` goes [default: the platform that the hand-ins came from, or else eml]
    #[arg(long, value_name = "WHERE")]
    to: Option<Destination>,
    /// When `gradescope-autograder` shows the scored tests: visible, after_due_date or after_published [default: visible]
    #[arg(long, value_name = "WHEN", value_parser = super::autograde::parse_visibility)]
    visibility: Option<Visibility>,
    /// The grader that `gradescope-autograder` packs [default: this one]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    problems: Vec<String>,
    /// Where the reports are [default: reports, or reports/NAME for an assignment]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn execute(self) -> Result<Outcome> {
        let request = ExportRequest {
            root: PathBuf::new(),
            format: self.format,
            assignment: self.assignment,
            roster: self.roster,
            column: self.column,
            scale: self.scale,
            to: self.to,
            binary: self.binary,
            visibility: self.visibility,
            problems: self.problems,
            out: self.out,
        };
        ui::print_messages(&request.write()?);
        Ok(Outcome::Done)
    }
}
