//! Finds the cases under a folder and pairs each input with its answer.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{Case, Problem, files::files_under};
use crate::error::Result;

pub struct Pair {
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
}

/// Whatever could be a case and is not taken as one is a finding, since a lost case is a wrong grade.
pub fn pairs(folder: &Path, findings: &mut Vec<String>) -> Vec<Pair> {
    let files = files_under(folder).unwrap_or_else(|error| {
        findings.push(error.to_string());
        Vec::new()
    });
    let mut inputs = Vec::new();
    let mut answers: BTreeMap<&str, &PathBuf> = BTreeMap::new();
    for (name, path) in &files {
        let Some((stem, ending)) = name.rsplit_once('.') else {
            continue;
        };
        match ending.to_lowercase().as_str() {
            "in" => inputs.push((stem, path)),
            "ans" | "out" => {
                let content = |path| fs::read(path).ok().map(crate::text::clean_case_file);
                if let Some(other) = answers
                    .insert(stem, path)
                    .filter(|&other| content(other) != content(path))
                {
                    findings.push(format!(
                        "{}: it differs from {}; keep one answer",
                        path.display(),
                        other.display()
                    ));
                }
            }
            "txt"
                if [".in", ".ans", ".out"]
                    .iter()
                    .any(|inner| stem.ends_with(inner)) =>
            {
                findings.push(format!(
                    "{}: an editor added .txt; rename it to {stem}",
                    path.display()
                ));
            }
            _ => {}
        }
    }
    let mut pairs = Vec::new();
    for (name, input) in inputs {
        match answers.remove(name) {
            Some(answer) => pairs.push(Pair { name: name.to_owned(), input: input.clone(), answer: answer.clone() }),
            None => findings.push(format!(
                "{}: this case has no answer; add {name}.ans beside it, or let `grader generate` write it",
                input.display()
            )),
        }
    }
    for (name, answer) in answers {
        findings.push(format!(
            "{}: this answer has no input; add {name}.in beside it, or remove it",
            answer.display()
        ));
    }
    pairs
}

pub fn inputs_without_answers(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = files_under(folder)?;
    let ending_in = |endings: &'static [&str]| {
        files.iter().map(|(_, path)| path).filter(move |path| {
            path.extension().is_some_and(|own| {
                endings
                    .iter()
                    .any(|ending| own.eq_ignore_ascii_case(ending))
            })
        })
    };
    let answered: BTreeSet<PathBuf> = ending_in(&["ans", "out"])
        .map(|path| path.with_extension(""))
        .collect();
    Ok(ending_in(&["in"])
        .filter(|path| !answered.contains(&path.with_extension("")))
        .cloned()
        .collect())
}

pub fn read_cases(problem: &Problem, pairs: &[Pair], findings: &mut Vec<String>) -> Vec<Case> {
    let read: Vec<Result<Case>> = pairs
        .par_iter()
        .map(|pair| Case::read(problem, &pair.name, &pair.input, &pair.answer))
        .collect();
    read.into_iter()
        .filter_map(|case| case.map_err(|error| findings.push(error.to_string())).ok())
        .collect()
}
