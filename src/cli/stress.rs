//! `grader stress`

use std::{path::PathBuf, time::Duration};

use clap::Args;

use super::{
    Outcome,
    options::{self, Shared, parse_seconds},
};
use crate::{
    error::{Result, usage},
    model::REPORT_FORMAT,
    stress::search::{Request, Search},
    text, ui,
};

/// Find a smallest input on which a submission is wrong
#[derive(Args)]
#[command(after_help = "Examples:
  grader stress BoardGame.java
  grader stress submissions/wrong-answer --problem diamond --seed 7 --budget 30
  grader stress BoardGame.py --save problems/boardgame/samples")]
pub struct Stress {
    /// A file, folder or archive, or a student's id
    path: PathBuf,
    /// The same seed tries the same cases
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to search on each problem, and then at most to shrink
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    budget: Duration,
    /// Write the case here, as an .in and an .ans file
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// The assignment of course.toml that a student's id is looked up in
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

fn describe(search: &Search) -> String {
    let (problem, tried) = (
        text::visible_line(&search.problem),
        text::count(search.cases_tried, "generated case"),
    );
    match (&search.compile_output, &search.example) {
        (Some(words), _) => format!(
            "{problem}: the code does not compile\n{}\n",
            ui::indented(words, 4)
        ),
        (None, None) => format!("{problem}: no failure in {tried}.\n"),
        (None, Some(example)) => {
            let unfinished = if example.fully_shrunk {
                ""
            } else {
                " It may not be the smallest: that takes a validator, and enough --budget."
            };
            let saved = search
                .saved
                .as_ref()
                .map(|path| format!("\nSaved as {} with its .ans\n", path.display()))
                .unwrap_or_default();
            format!(
                "{problem}: a failure within {tried}.{unfinished}\n\n{}\n{saved}",
                ui::results::example(example)
            )
        }
    }
}

impl Stress {
    pub fn execute(self) -> Result<Outcome> {
        if !self.shared.tiers.is_empty() {
            return Err(usage!(
                "--tier: stress makes its own cases, which belong to no tier; leave the option out"
            ));
        }
        let scope = self.shared.scope(self.assignment, &[&self.path])?;
        let workspace = scope.workspace()?;
        let grading = self.shared.grading(&workspace, true)?;
        let (judge, reader) = (grading.judge()?, grading.reader()?);
        let handed = scope.find(&grading, &judge, &reader, &self.path)?;
        let request = Request {
            seed: self.seed,
            budget: self.budget,
            save: self.save,
        };
        let searches = request.search(&grading, &judge, &handed)?;
        let json = serde_json::json!({ "format": REPORT_FORMAT, "seed": self.seed, "isolation": judge.sandbox.isolation().to_string(), "searches": searches });
        options::print(self.shared.json, &json, || {
            searches
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join("\n")
                .trim_end()
                .into()
        });
        Ok(Outcome::of(
            false,
            searches
                .iter()
                .any(|search| search.example.is_some() || search.compile_output.is_some()),
        ))
    }
}
