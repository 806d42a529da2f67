//! A suite's sample tests. A file goes out whole or not at all, since no cut can tell what a helper or a table gives away.

use super::{
    Subject,
    patterns::Patterns,
    plan::{Demand, Origin, Sample},
};
use crate::{
    error::{Result, usage},
    file_name::{base_name, extension, stem},
    languages::Driver,
    problem::{
        Case, File,
        suite::{Suite, is_configuration},
    },
    text,
};

fn id_of(case: &Case) -> &str {
    case.test.as_ref().map_or("", |(id, _)| id)
}

/// A test's name within its file; `None` where it is another file's.
fn name_in<'i>(file: &File, id: &'i str) -> Option<&'i str> {
    match extension(&file.name) {
        "rs" => id.strip_prefix(&file.name)?.strip_prefix(char::is_control),
        "py" => {
            let module = format!("{}.", stem(&file.name));
            Some(
                id.strip_prefix(&module)
                    .or(id.split_once(&format!(".{module}")).map(|(_, name)| name))?,
            )
        }
        _ => (id == file.name).then_some(id),
    }
}

/// Why students must not get this file, or could not run it.
fn against(file: &File, suite: &Suite, samples: &[Case]) -> Option<String> {
    let source = text::decode(&file.bytes);
    let is_sample = |id: &str| samples.iter().any(|case| id_of(case) == id);
    let hidden = suite
        .tests
        .iter()
        .find(|test| !is_sample(&test.id) && name_in(file, &test.id).is_some());
    // A test that the reference skips is not listed, and one that a class inherits is listed elsewhere.
    let written = text::pattern(r"(?m)^\s*(?:async )?def (test\w*)|#\[test\][^{]*?\bfn (\w+)");
    let own = Vec::from_iter(
        samples
            .iter()
            .filter_map(|case| name_in(file, id_of(case))?.rsplit(['.', ':']).next()),
    );
    let unlisted = written
        .captures_iter(&source)
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
        .find(|name| !own.contains(name));
    if let Some(name) = hidden.map(|test| test.name.as_str()).or(unlisted) {
        return Some(format!(
            "it has samples and also {name}, which is none; move the samples to a file of their own"
        ));
    } else if text::words(&source).any(|word| word == "partial_credit") {
        return Some("a self-check knows no @partial_credit; take it off the samples".into());
    }
    let is_used = |other: &&File| {
        let module = if ["mod", "__init__"].contains(&stem(&other.name)) {
            other.name.rsplit('/').nth(1).unwrap_or_default()
        } else {
            stem(&other.name)
        };
        let import = format!(
            r"(?m)^\s*(import|from|(pub )?mod) .*\b{}\b",
            regex::escape(module)
        );
        let is_imported = ["py", "rs"].contains(&extension(&other.name))
            && !other.bytes.is_empty()
            && regex::Regex::new(&import).is_ok_and(|import| import.is_match(&source));
        let mut folders = other
            .name
            .split('/')
            .rev()
            .skip(1)
            .filter(|folder| !file.name.contains(&format!("{folder}/")));
        let is_in_named_folder = folders.any(|folder| {
            ["\"", "'", "/"].iter().any(|end| {
                ["\"", "'"]
                    .iter()
                    .any(|start| source.contains(&format!("{start}{folder}{end}")))
            })
        });
        other.name != file.name
            && !is_configuration(&other.name)
            && (is_imported || is_in_named_folder || source.contains(base_name(&other.name)))
    };
    let used = &suite.files.iter().find(is_used)?.name;
    Some(format!(
        "it uses {used}, which may give hidden tests away; if students may read that, move it to lib/"
    ))
}

/// Nothing for a problem without a suite.
pub fn sample_files(subject: &Subject) -> Result<Vec<File>> {
    let (problem, mut files) = (subject.problem, Vec::new());
    let (Some(suite), folder) = (&problem.task.suite, problem.folder.join("suite")) else {
        return Ok(files);
    };
    for case in &problem.samples {
        let owners = Vec::from_iter(
            suite
                .files
                .iter()
                .filter(|file| suite.framework.has_tests(file) || file.name == id_of(case))
                .filter(|file| name_in(file, id_of(case)).is_some()),
        );
        let [file] = owners[..] else {
            return Err(usage!(
                "{}: the sample {} has no one file of tests that could be handed out; move it to one",
                folder.display(),
                case.name
            ));
        };
        if let Some(cause) = against(file, suite, &problem.samples) {
            return Err(usage!(
                "{}: this cannot be handed out, since {cause}",
                folder.join(&file.name).display()
            ));
        } else if !files.contains(file) {
            files.push(file.clone());
        }
    }
    Ok(files)
}

pub fn program_of(file_index: usize) -> String {
    format!("tests{file_index}.exe")
}

pub fn samples(subject: &Subject, files: &[File], patterns: &mut Patterns) -> Vec<Sample> {
    let mut samples = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let mut so_far = vec![file.name.clone()];
        for (case, name) in subject
            .problem
            .samples
            .iter()
            .filter_map(|case| Some((case, name_in(file, id_of(case))?)))
        {
            so_far.push(name.to_owned());
            // Only the framework's own word is a pass.
            let (arguments, origin, pass) = match subject.driver {
                Driver::Rust => (
                    vec![
                        program_of(index),
                        "--nocapture".into(),
                        "--exact".into(),
                        name.into(),
                    ],
                    Origin::Output,
                    "test result: ok. 1 passed",
                ),
                _ => (so_far.clone(), Origin::Reply { line: 0, column: 0 }, "pass"),
            };
            samples.push(Sample {
                name: case.name.clone(),
                about: format!("test: samples/{}", file.name),
                arguments,
                input: Vec::new(),
                files: Vec::new(),
                statuses: 0..=255,
                demands: vec![Demand {
                    origin,
                    pattern: patterns.holding_text(pass),
                    place: "the test".into(),
                    complaint: " fails".into(),
                    ..Demand::default()
                }],
            });
        }
    }
    samples
}
