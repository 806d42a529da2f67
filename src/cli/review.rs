//! `grader review`: serves the marking page.

use std::{
    io::{IsTerminal, stdout},
    path::PathBuf,
};

use clap::Args;

use super::{Outcome, options::SharedOptions};
use crate::{
    error::Result,
    review::{self, ReviewRequest},
    ui,
};

/// Read and mark the code, and answer questions, in a browser
#[derive(Args)]
#[command(after_help = "Examples:
  grader review --assignment hw1
  grader review --as ta2 --anonymous
  grader review --port 8123    # for ssh -L 8123:127.0.0.1:8123")]
pub struct Review {
    /// The assignment, if the course has several
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    problems: Vec<String>,
    /// Save to files of your own, marks-NAME.csv and overrides-NAME.csv
    #[arg(long = "as", value_name = "NAME")]
    marker: Option<String>,
    /// Start with one of N equal shares of the class, such as 2/3
    #[arg(long, value_name = "I/N", value_parser = super::batch::parse_share)]
    share: Option<(usize, usize)>,
    /// Start with one section of the roster
    #[arg(long, value_name = "NAME", conflicts_with = "share")]
    section: Option<String>,
    /// Start with the students' names hidden
    #[arg(long)]
    anonymous: bool,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Where the reports are [default: reports, or reports/NAME for an assignment]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run code without the sandbox, where it can do all that you can
    #[arg(long)]
    no_sandbox: bool,
}

impl Review {
    pub fn execute(self) -> Result<Outcome> {
        let shared = SharedOptions {
            no_sandbox: self.no_sandbox,
            ..SharedOptions::default()
        };
        let request = ReviewRequest {
            root: PathBuf::new(),
            assignment: self.assignment,
            problems: self.problems,
            marker: self.marker,
            section: self.section,
            share: self.share,
            hides_names: self.anonymous,
            port: self.port,
            opens_browser: !self.no_open && stdout().is_terminal(),
            out: self.out,
            settings: Box::new(move || shared.settings(true)),
        };
        ui::print_messages(&review::serve(request, ui::print_messages)?);
        Ok(Outcome::Done)
    }
}
