//! Finds the cases under a folder, pairs each input with its answer, and reads them.
//!
//! A case that is silently left out would be a wrong grade, so any file that looks like a case but is not one is
//! reported.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{Case, Checker, Exit, Problem, Setup, files::files_under, interface::Slot};
use crate::{
    check::{Loose, Rule, answer_lines, loose, values},
    error::{Result, usage},
    file_name::base_name,
};

/// The paths of one case's input and answer. A file need not exist if the case can do without it.
pub struct Pair {
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
}

/// The files that were found for one case name.
#[derive(Default)]
struct CaseFiles {
    input: Option<PathBuf>,
    answer: Option<PathBuf>,
    /// The case's `.toml`, or its `.files` or `.writes` folder.
    setup: Option<PathBuf>,
}

/// Whether a `.toml` file has a case's settings. One that lies beside no case may be anything else.
fn is_settings(path: &Path) -> bool {
    let table = crate::text::read(path)
        .ok()
        .and_then(|text| text.parse::<toml::Table>().ok());
    table.is_some_and(|table| table.contains_key("args") || table.contains_key("exit"))
}

/// Whether the name is one that courses give to an input or an answer, such as `input2.txt` or `3.expected`.
fn is_named_like_a_case(name: &str) -> bool {
    let name = base_name(name).to_lowercase();
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    ["input", "output", "answer", "expected"]
        .iter()
        .any(|word| name.contains(word))
        || words.any(|word| ["in", "out", "ans", "stdin", "stdout"].contains(&word))
}

/// Groups the files under a folder by case name. Misnamed and conflicting files are added to `findings`.
fn files_by_case(folder: &Path, findings: &mut Vec<String>) -> Vec<(String, CaseFiles)> {
    let files = files_under(folder).unwrap_or_else(|error| {
        findings.push(error.to_string());
        Vec::new()
    });
    let mut found: BTreeMap<String, CaseFiles> = BTreeMap::new();
    for (name, path) in files {
        let setup_folder = [".files/", ".writes/"]
            .iter()
            .filter_map(|ending| Some((name.find(ending)?, ending.len())))
            .min();
        if let Some((end, length)) = setup_folder {
            found.entry(name[..end].to_owned()).or_default().setup =
                Some(folder.join(&name[..end + length - 1]));
            continue;
        }
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
        let place = path.display().to_string();
        let content = |path: &Path| fs::read(path).ok().map(crate::text::clean_case_file);
        let is_misnamed = [".in", ".ans", ".out", ".toml"]
            .iter()
            .any(|inner| stem.ends_with(inner));
        let slot = match ending.to_lowercase().as_str() {
            "in" => &mut found.entry(stem.to_owned()).or_default().input,
            "ans" | "out" => &mut found.entry(stem.to_owned()).or_default().answer,
            "toml" if ending == "toml" && (found.contains_key(stem) || is_settings(&path)) => {
                found.entry(stem.to_owned()).or_default().setup = Some(path);
                continue;
            }
            "txt" if is_misnamed => {
                findings.push(format!(
                    "{place}: an editor added .txt; rename it to {stem}"
                ));
                continue;
            }
            "" | "txt" | "dat" | "input" | "output" | "answer" | "expected" | "stdin"
            | "stdout"
                if is_named_like_a_case(&name) =>
            {
                findings.push(format!(
                    "{place}: this would be left out; a case is NAME.in with NAME.ans, so rename it, or move it away"
                ));
                continue;
            }
            _ => continue,
        };
        if let Some(other) = slot
            .replace(path.clone())
            .filter(|other| content(other) != content(&path))
        {
            findings.push(format!(
                "{place}: it differs from {}; keep one answer",
                other.display()
            ));
        }
    }
    let mut found = Vec::from_iter(found);
    found.sort_by_cached_key(|(name, _)| format!("{name}.in"));
    found
}

/// Returns the cases under a folder. An input without an answer, or the reverse, is added to `findings`.
pub fn pairs(problem: &Problem, folder: &Path, findings: &mut Vec<String>) -> Vec<Pair> {
    let all = files_by_case(folder, findings);
    // If other cases have an input, a missing one was more likely lost than left out on purpose.
    let have_inputs = all
        .iter()
        .any(|(_, found)| found.input.is_some() && found.setup.is_none());
    let mut pairs = Vec::new();
    for (
        name,
        CaseFiles {
            input,
            answer,
            setup,
        },
    ) in all
    {
        let needs_input = problem.task.interface().is_some() || have_inputs && setup.is_none();
        match (input.as_ref().or(setup.as_ref()), &answer) {
            (Some(path), None) if !problem.task.interaction().is_live => findings.push(format!(
                "{}: this case has no answer; add {name}.ans beside it, or let `grader generate` write it",
                path.display()
            )),
            (_, Some(answer)) if input.is_none() && needs_input => findings.push(format!(
                "{}: this answer has no input; add {name}.in beside it, with an empty line if no input is meant, or remove it",
                answer.display()
            )),
            _ => pairs.push(Pair {
                input: input.unwrap_or_else(|| folder.join(format!("{name}.in"))),
                answer: answer.unwrap_or_else(|| folder.join(format!("{name}.ans"))),
                name,
            }),
        }
    }
    pairs
}

/// Returns the `.in` path of each case that has no answer yet. That file need not exist for a case with arguments or
/// files.
pub fn cases_without_answers(folder: &Path) -> Vec<PathBuf> {
    let all = files_by_case(folder, &mut Vec::new()).into_iter();
    let unanswered = all.filter(|(_, found)| found.answer.is_none());
    unanswered
        .map(|(name, found)| {
            found
                .input
                .unwrap_or_else(|| folder.join(format!("{name}.in")))
        })
        .collect()
}

/// Reads one case with its setup, and checks that it suits the problem's kind and checker.
fn read_case(problem: &Problem, pair: &Pair) -> Result<Case> {
    let mut case = Case::read(problem, &pair.name, &pair.input, &pair.answer)?;
    case.setup = Setup::read(&pair.input)?;
    let Setup {
        args, writes, exit, ..
    } = &case.setup;
    if case.script.is_some() && (!args.is_empty() || !writes.is_empty() || *exit != Exit::Zero) {
        return Err(usage!(
            "{}: calls have no `args`, `exit` or files to write; remove those, or the [interface]",
            pair.input.display()
        ));
    } else if problem.task.interaction().is_live && !writes.is_empty() {
        return Err(usage!(
            "{}: an interactor judges no files; remove {}.writes",
            case.path.display(),
            pair.name
        ));
    }
    if case.checker == Checker::BuiltIn(Rule::Loose(Loose::Regex)) {
        let check = |path: &Path, text: &[u8]| {
            loose::pattern(text)
                .map(drop)
                .map_err(|cause| usage!("{}: {cause}", path.display()))
        };
        for file in writes.iter().filter(|file| file.is_text()) {
            check(
                &pair.input.with_extension("writes").join(&file.name),
                &file.bytes,
            )?;
        }
        let answer = case.answer()?;
        let Some((interface, script)) = problem.task.interface().zip(case.script.as_ref()) else {
            return check(&pair.answer, &answer).map(|()| case.clone());
        };
        for (_, line) in script
            .steps()?
            .slots(interface)
            .zip(answer_lines(&answer))
            .filter(|((_, slot), _)| *slot == Slot::Printed)
        {
            check(
                &pair.answer,
                values::parse(line)
                    .unwrap_or_default()
                    .as_str()
                    .unwrap_or_default()
                    .as_bytes(),
            )?;
        }
    }
    Ok(case)
}

/// Reads the cases in parallel. A case that cannot be read is added to `findings` and left out.
pub fn read_cases(problem: &Problem, pairs: &[Pair], findings: &mut Vec<String>) -> Vec<Case> {
    let read: Vec<Result<Case>> = pairs
        .par_iter()
        .map(|pair| read_case(problem, pair))
        .collect();
    read.into_iter()
        .filter_map(|case| case.map_err(|error| findings.push(error.to_string())).ok())
        .collect()
}
