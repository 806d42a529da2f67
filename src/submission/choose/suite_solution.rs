//! Assembles the program that a suite is run on for one of the staff's solutions. Unlike a hand-in, a solution has no
//! stray files, so nothing is doubted.

use super::{
    reference_match::ReferenceMatcher,
    suite::{language_of, read_all, used_by},
};
use crate::{
    languages::{Languages, notebooks::script_of},
    model::{DataFile, Program, Source},
    notebook::is_notebook,
    problem::{
        File, Pattern, Problem, Solution,
        notebooks::Notebooks,
        suite::{Suite, is_program},
    },
    source::SourceFile,
    submission::data::may_be_data,
    text,
};

/// Makes the program of a staff solution from those of its files that `hand_in` lists.
fn stated_files_of(
    solution: &Solution,
    patterns: &[Pattern],
    suite: &Suite,
    language: &str,
) -> Result<Program, String> {
    let mut program = Program::new(language, Vec::new());
    for File { name, bytes } in &solution.tool.files {
        let is_stated = patterns.iter().any(|pattern| pattern.split(name).is_some());
        if !is_stated || suite.files.iter().any(|file| file.name == *name) {
            continue;
        }
        let text = text::decode(bytes);
        if text.contains('\0') {
            program
                .data
                .extend(DataFile::read(name, &solution.tool.path.join(name)));
        } else {
            program.files.push(Source {
                name: name.clone(),
                text,
            });
        }
    }
    match program.files.is_empty() {
        true => Err("it has no text file that `hand_in` states".into()),
        false => Ok(program),
    }
}

/// Makes the program of a staff solution from its notebooks and its modules. The only notebook may have any name.
fn notebooks_of(
    solution: &Solution,
    notebooks: &Notebooks,
    languages: &Languages,
    language: &str,
) -> Result<Program, String> {
    let (mut program, files) = (Program::new(language, Vec::new()), &solution.tool.files);
    for File { name, bytes } in files.iter().filter(|file| is_notebook(&file.name)) {
        let template = match &notebooks.templates[..] {
            [only] => Some(only),
            several => several.iter().find(|template| template.name == *name),
        };
        program.files.push(Source {
            name: template
                .ok_or_else(|| format!("suite/ has no notebook called {name}"))?
                .name
                .clone(),
            text: script_of(name, bytes).map_err(|cause| format!("{name}: {cause}"))?,
        });
    }
    if program.files.is_empty() {
        return Err("it has no notebook".into());
    }
    let modules = read_all(languages, files).into_iter();
    program
        .files
        .extend(modules.map(|SourceFile { name, text, .. }| Source { name, text }));
    Ok(program)
}

/// Makes the program that the suite is run on for a staff solution. The solution's files are all known to belong, so no
/// doubts are raised.
pub fn program_for_suite(
    languages: &Languages,
    problem: &Problem,
    suite: &Suite,
    solution: &Solution,
) -> Result<Program, String> {
    let (language, patterns) = (language_of(languages, suite), &problem.task.hand_in);
    let as_source = |file: &File| Source {
        name: file.name.clone(),
        text: text::decode(&file.bytes),
    };
    if let Some(notebooks) = &suite.notebooks {
        return notebooks_of(solution, notebooks, languages, &language);
    } else if !patterns.is_empty() {
        return stated_files_of(solution, patterns, suite, &language);
    }
    let reference = read_all(languages, &suite.expected);
    let Some(first) = reference.first() else {
        return Err(
            "it is in no language that this workspace knows; add one under languages/, or state its files as `hand_in`".into(),
        );
    };
    let sources = read_all(languages, &solution.tool.files);
    let mut program = if solution.tool.path.ends_with("reference") {
        let source = |file: &SourceFile| Source {
            name: file.name.clone(),
            text: file.text.clone(),
        };
        Program::new(&language, reference.iter().map(source).collect())
    } else {
        let matcher = ReferenceMatcher {
            expected: used_by(suite, &reference),
            language,
            files: sources.iter().collect(),
            tests: Vec::new(),
            named: &[],
        };
        match &mut matcher.candidates()?[..] {
            [only] => only.start.programs.remove(0),
            _ => return Err(format!("it must have one version of {}", first.name)),
        }
    };
    let data = suite.expected.iter();
    let data =
        data.filter(|file| languages.of_source(&file.name).is_none() || is_notebook(&file.name));
    program.files.extend(
        data.filter_map(|file| {
            solution
                .tool
                .files
                .iter()
                .find(|solution_file| solution_file.name == file.name)
        })
        .map(as_source),
    );
    if suite.framework.is_whole_checker() {
        let is_given = |file: &&File| {
            may_be_data(&file.name) && !is_program(file)
                || suite
                    .expected
                    .iter()
                    .any(|expected| expected.name == file.name)
        };
        let as_data =
            |file: &File| DataFile::read(&file.name, &solution.tool.path.join(&file.name));
        program.data.extend(
            solution
                .tool
                .files
                .iter()
                .filter(is_given)
                .filter_map(as_data),
        );
    }
    Ok(program)
}
