//! `grader stress` for one submission: it searches each problem that the submission has work for.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;

use super::{Stress, budget::Budget};
use crate::{
    build::Build,
    cache::{Key, replace_file},
    error::{Result, usage},
    grading::{Grading, StudentWork},
    judge::Judge,
    model::Example,
    submission::Work,
};

/// The options of `grader stress`.
pub struct Request {
    pub seed: u64,
    /// The time for finding a failure on each problem, and again for shrinking it.
    pub budget: Duration,
    /// The folder to save failing cases in.
    pub save: Option<PathBuf>,
}

/// The result of searching one submission on one problem.
#[derive(Serialize)]
pub struct Search {
    pub problem: String,
    pub cases_tried: usize,
    pub example: Option<Example>,
    pub saved: Option<PathBuf>,
    pub compile_output: Option<String>,
}

/// Saves a case in `folder`, and returns its input's path. The name is a hash of the input, so no other case is
/// overwritten.
pub fn save(folder: &Path, problem: &str, [input, answer]: [&str; 2]) -> Result<PathBuf> {
    let name = format!("{problem}-{}", &Key::default().with(input).finish()[..8]);
    let path = |ending| folder.join(format!("{name}.{ending}"));
    replace_file(&path("ans"), answer.as_bytes())?;
    replace_file(&path("in"), input.as_bytes())?;
    Ok(path("in"))
}

impl Request {
    pub fn search<'a>(
        &self,
        grading: &'a Grading,
        judge: &Judge<'a>,
        handed: &StudentWork,
    ) -> Result<Vec<Search>> {
        grading.refuse_empty(handed, &handed.student)?;
        let prepared = grading.prepared();
        let mut searches = Vec::new();
        for (index, work) in handed.present() {
            let prepared = &prepared[index];
            let program = match judge.settle(prepared, work)? {
                Work::Program(program) => program,
                Work::Unreadable(cause) => return Err(usage!("{}: {cause}", handed.student)),
                _ => {
                    return Err(usage!(
                        "{}: outputs cannot be run on new cases; name a program",
                        handed.student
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
                Build::Rejected(compile_output) => search.compile_output = Some(compile_output),
                Build::Ready(executable) => {
                    let tools = Stress::new(judge, prepared)?;
                    let failure;
                    (failure, search.cases_tried) = tools.find_failure(
                        &executable,
                        self.seed,
                        &Budget::from_time(self.budget),
                        judge.options.jobs,
                    )?;
                    search.example = failure
                        .map(|failure| {
                            tools.example(&executable, failure, &Budget::from_time(self.budget))
                        })
                        .transpose()?;
                }
            }
            search.saved = self
                .save
                .as_ref()
                .zip(search.example.as_ref())
                .map(|(folder, example)| {
                    save(folder, &search.problem, [&example.input, &example.answer])
                })
                .transpose()?;
            searches.push(search);
        }
        Ok(searches)
    }
}
