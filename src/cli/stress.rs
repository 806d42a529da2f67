//! `grader stress`: searches for an input on which a submission is wrong.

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
    class::weak_tests,
    course::Flags,
    error::{Result, usage},
    model::REPORT_FORMAT,
    stress::search::{Request, Search},
    text, ui,
};

/// Find a small input on which a hand-in is wrong
#[derive(Args)]
#[command(after_help = "Examples:
  grader stress BoardGame.java
  grader stress submissions/wrong-answer --problem diamond --seed 7 --budget 30
  grader stress BoardGame.py --save problems/boardgame/samples
  grader stress --class --assignment hw1 --save")]
pub struct Stress {
    /// A file, folder or archive, or a student's id; with --class, the class's hand-ins
    #[arg(required_unless_present = "class")]
    path: Option<PathBuf>,
    /// Search every hand-in that has full marks
    #[arg(long)]
    class: bool,
    /// The same seed tries the same cases
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to search each hand-in on each problem, and then at most to shrink
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    budget: Duration,
    /// Save the failing case here; with --class, the fewest cases that catch everyone [default: the last tier]
    #[arg(long, value_name = "DIR")]
    save: Option<Option<PathBuf>>,
    /// The assignment whose class or student to search
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    #[command(flatten)]
    shared: SharedOptions,
}

fn describe(search: &Search) -> String {
    let (problem, tried) = (
        text::visible_line(&search.problem),
        text::count(search.cases_tried, "generated case"),
    );
    match (&search.compile_output, &search.example) {
        (Some(output), _) => format!(
            "{problem}: the code does not compile\n{}\n",
            ui::indented(output, 4)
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
    fn search_class(self) -> Result<Outcome> {
        let search = weak_tests::WeakTestsRequest {
            flags: Flags {
                hand_ins: Vec::from_iter(self.path),
                ..self.shared.flags(self.assignment)
            },
            seed: self.seed,
            budget: self.budget,
            save: self.save,
            out: self.shared.out.clone(),
        };
        let found = search.run(Path::new(""), || self.shared.settings(true))?;
        options::print(self.shared.json, &found, || ui::weak_tests::all(&found));
        found.warnings.iter().for_each(ui::warn);
        Ok(Outcome::new(
            found.has_fault,
            found
                .searches
                .iter()
                .any(|search| !search.causes.is_empty() || !search.unsteady.is_empty()),
        ))
    }

    pub fn execute(self) -> Result<Outcome> {
        if !self.shared.tiers.is_empty() {
            return Err(usage!(
                "--tier: stress makes its own cases, which belong to no tier; leave the option out"
            ));
        }
        let (Some(path), false) = (self.path.clone(), self.class) else {
            return self.search_class();
        };
        if self.save == Some(None) {
            return Err(usage!(
                "--save: name the folder for the case, such as problems/NAME/samples"
            ));
        }
        let scope = self.shared.scope(self.assignment, &[&path])?;
        let workspace = scope.workspace()?;
        let grading = self.shared.grading(&workspace, true)?;
        let (judge, reader) = (grading.judge()?, grading.reader()?);
        let handed = scope.find(&grading, &judge, &reader, &path)?;
        let request = Request {
            seed: self.seed,
            budget: self.budget,
            save: self.save.flatten(),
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
        Ok(Outcome::new(
            false,
            searches
                .iter()
                .any(|search| search.example.is_some() || search.compile_output.is_some()),
        ))
    }
}
