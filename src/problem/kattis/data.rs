//! Reads the `data/` tree of a Kattis package: its groups, and each case with the settings that it inherits.

use std::path::Path;

use rayon::prelude::*;

use super::{
    Package, all_entries,
    config::{Config, string_list},
    is_valid_name,
};
use crate::{
    check::{Rule, Tokens, Tolerance},
    error::{Result, refuse_all, usage},
    model::{Topic, Warning},
    problem::{Case, Checker, Problem, files::read_folder},
};

const KNOWN_KEYS: &str = "on_reject grading grader_flags input_validator_flags output_validator_flags accept_score reject_score \
    range scoring max_score score_aggregation require_pass args input_validator_args output_validator_args full_feedback \
    input_visualizer_args output_visualizer_args static_validator_args static_validation_score hint description";

/// A folder under `data/`, which is a test group.
pub struct Folder {
    /// Its path under `data/`.
    pub name: String,
    /// The settings in the folder's own group file, if it has one.
    pub group_file: Option<Config>,
    /// Those settings together with the inherited ones.
    pub config: Config,
    pub children: Vec<Child>,
}

/// An entry of a test group: a case, or a nested group.
pub enum Child {
    Case(Box<Case>),
    Folder(Box<Folder>),
}

impl Folder {
    pub fn folders(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| {
            if let Child::Folder(folder) = child {
                Some(&**folder)
            } else {
                None
            }
        })
    }

    /// The cases at any depth, each with the folder that directly holds it.
    pub fn cases(&self) -> Vec<(&Self, &Case)> {
        let mut cases = Vec::new();
        for child in &self.children {
            match child {
                Child::Case(case) => cases.push((self, &**case)),
                Child::Folder(folder) => cases.extend(folder.cases()),
            }
        }
        cases
    }

    /// Whether the group file of this folder, or of any below it, passes the test.
    pub fn any_file(&self, test: &impl Fn(&Config) -> bool) -> bool {
        self.group_file.as_ref().is_some_and(test)
            || self.folders().any(|folder| folder.any_file(test))
    }
}

/// Translates the flags of Kattis's default output validator into a comparison rule.
fn default_validator(flags: &[String], is_legacy: bool) -> Result<Rule, String> {
    let mut rule = Tokens {
        ignore_case: true,
        exact_spaces: false,
        tolerance: Tolerance::default(),
    };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let Tolerance { absolute, relative } = &mut rule.tolerance;
        let bounds = match flag.as_str() {
            "case_sensitive" => {
                rule.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                rule.exact_spaces = true;
                continue;
            }
            "float_absolute_tolerance" => vec![absolute],
            "float_relative_tolerance" => vec![relative],
            "float_tolerance" => vec![absolute, relative],
            other => {
                return Err(format!(
                    "the default validator has no flag `{other}`; correct it, or add the validator that it is for"
                ));
            }
        };
        let value = flags
            .next()
            .and_then(|value| value.parse().ok())
            .filter(|value: &f64| value.is_finite() && *value >= 0.0);
        let value = value.ok_or(format!("{flag} needs a number after it, such as 1e-6"))?;
        for bound in bounds {
            if bound.replace(value).is_some() && !is_legacy {
                return Err(format!(
                    "{flag} sets a tolerance that is already set; keep one"
                ));
            }
        }
    }
    Ok(Rule::Tokens(rule))
}

/// Reads one case. Its settings come from its own `.yaml`, and else from its `group`.
fn read_case(
    problem: &Problem,
    package: &Package,
    input: &Path,
    name: &str,
    group: &Config,
) -> Result<Case> {
    let answer = input.with_extension("ans");
    if !answer.exists() {
        return Err(usage!(
            "{}: this case has no answer; add {} beside it",
            input.display(),
            answer.display()
        ));
    }
    let config = Config::read(&input.with_extension("yaml"), &package.constants)?.inheriting(group);
    let either = |new: &str, old: &str| {
        config
            .get(new)
            .or(config.get(old))
            .cloned()
            .unwrap_or_default()
    };
    let flags = [
        package.checker_flags.clone(),
        string_list(&either("output_validator_args", "output_validator_flags")),
    ]
    .concat();
    let mut case = Case::read(problem, name, input, &answer)?;
    case.checker = if problem.judging.checker_tools.is_empty() {
        Checker::BuiltIn(
            default_validator(&flags, package.is_legacy)
                .map_err(|cause| usage!("{}: {cause}", problem.folder.display()))?,
        )
    } else {
        Checker::Program { args: flags }
    };
    case.setup.args = config.string_list("args");
    let with_args =
        |flags: &serde_json::Value| [string_list(flags), config.string_list("args")].concat();
    match either("input_validator_args", "input_validator_flags") {
        serde_json::Value::Object(by_name) => {
            case.validator_args = config.string_list("args");
            case.args_by_validator = by_name
                .iter()
                .map(|(name, flags)| (name.clone(), with_args(flags)))
                .collect();
        }
        flags => case.validator_args = with_args(&flags),
    }
    case.setup.files = read_folder(&input.with_extension("files"))?;
    Ok(case)
}

/// Reads a group and everything below it. `name` is its path under `data/`, and `outer` has the settings that it
/// inherits.
fn read_folder_at(
    problem: &Problem,
    package: &Package,
    path: &Path,
    name: &str,
    outer: &Config,
    notes: &mut Notes,
) -> Result<Folder> {
    let file = ["test_group.yaml", "testdata.yaml"]
        .map(|file| path.join(file))
        .into_iter()
        .find(|file| file.exists());
    let group_file = file
        .map(|file| Config::read(&file, &package.constants))
        .transpose()?;
    notes.warnings.extend(
        group_file
            .iter()
            .flat_map(|group_file| group_file.unknown_keys(KNOWN_KEYS)),
    );
    let mut config = group_file
        .clone()
        .map_or_else(|| outer.clone(), |group_file| group_file.inheriting(outer));
    config.values.extend(package.group_overrides.values.clone());
    let under = |child: &str| {
        if name.is_empty() {
            child.to_owned()
        } else {
            format!("{name}/{child}")
        }
    };

    let (listed, ignored): (Vec<_>, Vec<_>) = all_entries(path)?
        .into_iter()
        .partition(|(file, _)| is_valid_name(file));
    for (_, path) in ignored
        .iter()
        .filter(|(file, path)| !file.starts_with('.') && (file.ends_with(".in") || path.is_dir()))
    {
        notes.warnings.push(Topic::ProblemFiles.warning(format!(
            "{} is left out, as the format asks; name it with a-z, A-Z, 0-9, _, . and -",
            path.display()
        )));
    }
    let read = |(file, path): &(String, std::path::PathBuf)| {
        let stem = file.strip_suffix(".in")?;
        let is_case = !name.is_empty() && path.is_file();
        is_case.then(|| read_case(problem, package, path, &under(stem), &config))
    };
    let cases: Vec<Option<Result<Case>>> = listed.par_iter().map(read).collect();
    let mut children = Vec::new();
    for ((file, path), case) in listed.iter().zip(cases) {
        // Other folders of `data/` test the validators, and are never graded on.
        let is_group = if name.is_empty() {
            file == "sample" || file == "secret"
        } else {
            !file.ends_with(".files")
        };
        match case {
            Some(Ok(case)) => children.push(Child::Case(Box::new(case))),
            Some(Err(error)) => notes.findings.push(error.to_string()),
            None if path.is_dir() && is_group => {
                let inner = read_folder_at(problem, package, path, &under(file), &config, notes)?;
                // As in problemtools, an empty folder is no group that could pull a minimum down to 0.
                if !inner.children.is_empty() || !package.is_legacy && inner.group_file.is_some() {
                    children.push(Child::Folder(Box::new(inner)));
                }
            }
            None if file.ends_with(".ans") && !path.with_extension("in").exists() => {
                notes.findings.push(format!(
                    "{}: this answer has no input; add the .in file, or remove it",
                    path.display()
                ));
            }
            None => {}
        }
    }
    Ok(Folder {
        name: name.to_owned(),
        group_file,
        config,
        children,
    })
}

/// The warnings and errors that are collected while the tree is read.
#[derive(Default)]
struct Notes {
    warnings: Vec<Warning>,
    findings: Vec<String>,
}

/// Reads the whole `data/` tree. The error lists every bad case.
pub fn read(problem: &mut Problem, package: &Package) -> Result<Folder> {
    let mut notes = Notes::default();
    let outermost = Config {
        path: problem.folder.join("data"),
        ..Config::default()
    };
    let data = read_folder_at(
        problem,
        package,
        &problem.folder.join("data"),
        "",
        &outermost,
        &mut notes,
    )?;
    problem.warnings.extend(notes.warnings);
    notes.findings.dedup();
    refuse_all(notes.findings)?;
    Ok(data)
}
