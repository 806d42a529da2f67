//! `grader stress`

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::Args;
use serde::Serialize;

use super::{
    Outcome,
    options::{self, Shared, parse_seconds},
};
use crate::{
    cache::{Key, replace_file},
    error::{Result, usage},
    language::Build,
    model::{Example, REPORT_FORMAT},
    stress,
    submission::{self, Work},
    text, ui,
};

/// Find a smallest input on which a submission is wrong
#[derive(Args)]
#[command(after_help = "Examples:
  grader stress BoardGame.java
  grader stress submissions/wrong-answer --problem diamond --seed 7 --budget 30
  grader stress BoardGame.py --save problems/boardgame/samples")]
pub struct Stress {
    /// A file, folder or archive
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
    #[command(flatten)]
    shared: Shared,
}

#[derive(Serialize)]
struct Search {
    problem: String,
    cases_tried: usize,
    example: Option<Example>,
    saved: Option<PathBuf>,
    compile_output: Option<String>,
}

/// The name comes from the input, so no other case is overwritten.
fn save(folder: &Path, problem: &str, example: &Example) -> Result<PathBuf> {
    let name = format!(
        "{problem}-{}",
        &Key::default().with(&example.input).finish()[..8]
    );
    let [input, answer] = ["in", "ans"].map(|ending| folder.join(format!("{name}.{ending}")));
    replace_file(&answer, example.answer.as_bytes())?;
    replace_file(&input, example.input.as_bytes())?;
    Ok(input)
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
        let workspace = self.shared.workspace()?;
        let grading = self.shared.grading(&workspace, true)?;
        let (judge, prepared, reader) = (grading.judge()?, grading.prepared(), grading.reader()?);
        let mut searches = Vec::new();
        for (index, work) in
            grading.works_in(&submission::read_one(&reader, &self.path)?, &self.path)?
        {
            let prepared = &prepared[index];
            let program = match work {
                Work::Program(program) => program,
                Work::Unreadable(cause) => return Err(usage!("{}: {cause}", self.path.display())),
                _ => {
                    return Err(usage!(
                        "{}: outputs cannot be run on new cases; name a program",
                        self.path.display()
                    ));
                }
            };
            let mut search = Search {
                problem: prepared.problem.name.clone(),
                cases_tried: 0,
                example: None,
                saved: None,
                compile_output: None,
            };
            match judge
                .builder
                .build(&prepared.target, &program, judge.options.use_cache)?
            {
                Build::Rejected(words) => search.compile_output = Some(words),
                Build::Ready(executable) => {
                    let tools = stress::Stress::new(&judge, prepared)?;
                    let failure;
                    (failure, search.cases_tried) = tools.hunt(
                        &executable,
                        self.seed,
                        Instant::now() + self.budget,
                        judge.options.jobs,
                    )?;
                    search.example = failure
                        .map(|failure| {
                            tools.example(&executable, failure, Instant::now() + self.budget)
                        })
                        .transpose()?;
                }
            }
            search.saved = self
                .save
                .as_ref()
                .zip(search.example.as_ref())
                .map(|(folder, example)| save(folder, &search.problem, example))
                .transpose()?;
            searches.push(search);
        }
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
