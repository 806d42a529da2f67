//! Loads Kattis/ICPC problem packages, in the legacy and the 2025-09 format.
//!
//! Real packages bend the specification, so an unknown key is only a warning. A feature that cannot be graded correctly
//! is refused with an error that names it.

mod config;
mod data;
mod legacy_scoring;
mod limits;
mod modern_scoring;
mod submissions;
mod tiers;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    Conventions, Interaction, LibFile, Library, Loading, Problem, Tests, Tool,
    files::{is_note_or_header, read_folder, sorted_entries},
};
use crate::{
    error::{Result, suggest, usage},
    text,
};
use config::{Config, Constants};
use limits::read_limits;

const KNOWN_KEYS: &str = "problem_format_version type name uuid author source source_url license rights_owner keywords version \
    credits embargo_until limits validation validator_flags grading scoring languages allow_file_writing constants";
const KINDS: [&str; 7] = [
    "pass-fail",
    "scoring",
    "default",
    "custom",
    "score",
    "interactive",
    "multi-pass",
];

/// The settings of `problem.yaml` that the rest of the package is read with.
struct Package {
    is_legacy: bool,
    /// The problem gives points, and is not just passed or failed.
    is_scored: bool,
    /// The output validator reports a score for each case.
    checker_scores: bool,
    checker_flags: Vec<String>,
    /// Settings that override those of every test group.
    group_overrides: Config,
    constants: Constants,
}

/// The error for a feature that the grader does not support.
fn unsupported(place: &Path, what: &str) -> crate::Error {
    usage!(
        "{}: {what} are not supported; leave this problem out with --problem, or move it out of problems/",
        place.display()
    )
}

/// Whether the format allows this file name. It says to ignore all others.
fn is_valid_name(name: &str) -> bool {
    !name.starts_with(['.', '-'])
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// The names and paths in `folder`, in order.
fn all_entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let named = |path: PathBuf| {
        (
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            path,
        )
    };
    Ok(sorted_entries(folder)?.into_iter().map(named).collect())
}

/// The entries of `folder` that may be programs.
fn programs_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut entries = all_entries(folder)?;
    entries.retain(|(name, _)| {
        is_valid_name(name) && !name.starts_with("README") && !is_note_or_header(name)
    });
    Ok(entries)
}

/// The group settings that an old package has in `problem.yaml`. As in problemtools, they win over the groups' files.
fn group_overrides(config: &Config) -> Config {
    let mut grading = config.child("grading");
    let on_reject = match grading.string_list("on_reject").concat().as_str() {
        "first_error" => Some("break"),
        "grade" => Some("continue"),
        _ => None,
    };
    grading
        .values
        .retain(|key, _| ["accept_score", "reject_score", "range"].contains(&key.as_str()));
    grading
        .values
        .extend(on_reject.map(|word| ("on_reject".into(), word.into())));
    grading
}

impl Package {
    /// Reads one of the package's programs, and substitutes the constants in it.
    fn tool(&self, path: &Path) -> Result<Tool> {
        let mut tool = Tool::read(path)?;
        tool.files
            .iter_mut()
            .for_each(|file| self.constants.fill_file(file));
        Ok(tool)
    }
}

/// Fills a blank problem from the package in its folder.
pub fn load(mut problem: Problem, loading: &Loading) -> Result<Problem> {
    let root = problem.folder.clone();
    refuse_links_out(&root)?;
    let config = Config::read(&root.join("problem.yaml"), &Constants::default())?;
    problem.warnings.extend(config.unknown_keys(KNOWN_KEYS));
    let is_legacy = match config
        .string_list("problem_format_version")
        .first()
        .map(String::as_str)
    {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2023-07" | "2023-07-draft") => false,
        Some(other) => {
            return Err(unsupported(
                &config.path,
                &format!("packages of the version {other}"),
            ));
        }
    };
    let kinds = [config.string_list("type"), config.string_list("validation")].concat();
    let has = |kind: &str| kinds.iter().any(|stated| stated == kind);
    if has("submit-answer") {
        return Err(unsupported(&config.path, "submit-answer problems"));
    }
    if let Some(kind) = kinds.iter().find(|kind| !KINDS.contains(&kind.as_str())) {
        let file = config.path.display();
        return Err(usage!(
            "{file}: `{kind}` is not a known `type` or `validation`; {}",
            suggest(kind, &KINDS)
        ));
    }
    if ["grading", "scoring"]
        .iter()
        .any(|key| config.child(key).string_list("objective") == ["min"])
    {
        return Err(unsupported(
            &config.path,
            "problems in which the lowest score wins (objective: min)",
        ));
    }
    if root.join("static_validator").exists() {
        return Err(unsupported(&root, "static validators"));
    }
    let package = Package {
        is_legacy,
        is_scored: has("scoring"),
        checker_scores: has("score"),
        checker_flags: config.string_list("validator_flags"),
        group_overrides: group_overrides(&config),
        constants: Constants::from_config(&config),
    };

    problem.conventions = Conventions::KATTIS;
    let name = config.get("name").and_then(|name| {
        name.as_object().map_or(Some(name), |names| {
            names.get("en").or(names.values().next())
        })
    });
    problem.title = name
        .and_then(Value::as_str)
        .map_or(problem.title, text::visible_line);
    problem.allowance.had_scratch = config.get("allow_file_writing") == Some(&Value::Bool(true));
    problem.task.languages = config
        .string_list("languages")
        .into_iter()
        .filter(|code| code != "all")
        .collect();
    problem.task.libraries = promised_libraries(&problem.task.languages);
    read_limits(&mut problem, &config, is_legacy)?;
    let is_interactive = has("interactive") || has("multi-pass");
    read_programs(
        &mut problem,
        &package,
        &config,
        has("custom") || is_interactive,
    )?;
    if is_interactive {
        let most_passes = match has("multi-pass") {
            true => config
                .child("limits")
                .number("validation_passes", 2.0..=1000.0)?
                .unwrap_or(2.0) as usize,
            false => 1,
        };
        problem.task.tests = Tests::Interactive(Interaction {
            is_live: has("interactive"),
            most_passes,
        });
    }
    if is_interactive && problem.judging.checker_tools.len() > 1 {
        return Err(usage!(
            "{}: an interactive or multi-pass problem has one output validator; remove the others",
            root.display()
        ));
    }
    if !loading.without_cases {
        let data = data::read(&mut problem, &package)?;
        tiers::arrange(&mut problem, &package, data)?;
    }
    Ok(problem)
}

/// The libraries that the package's language codes promise to students, as `python3numpy` does.
fn promised_libraries(codes: &[String]) -> Vec<Library> {
    let known = [
        ("numpy", "numpy", "numpy"),
        ("algs4", "algs4", "edu.princeton.cs.algs4"),
        ("gmp", "GMP", "gmp"),
    ];
    let promised = known
        .into_iter()
        .filter(|(ending, ..)| codes.iter().any(|code| code.ends_with(ending)));
    promised
        .map(|(ending, name, package)| Library {
            name: name.into(),
            package: package.into(),
            jar: format!("{ending}.jar"),
        })
        .collect()
}

/// Fails if a link in the package points outside it, or to a folder that contains the link.
fn refuse_links_out(root: &Path) -> Result<()> {
    let inside = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    let mut links = walkdir::WalkDir::new(root)
        .min_depth(1)
        .into_iter()
        .flatten()
        .filter(walkdir::DirEntry::path_is_symlink);
    let leads_astray = |link: &Path| {
        let holder = link
            .parent()
            .and_then(|parent| parent.canonicalize().ok())
            .unwrap_or_default();
        link.canonicalize()
            .is_ok_and(|target| !target.starts_with(&inside) || holder.starts_with(&target))
    };
    match links.find(|link| leads_astray(link.path())) {
        Some(link) => Err(usage!(
            "{}: this link leads out of the package, or into itself; put a copy in its place",
            link.path().display()
        )),
        None => Ok(()),
    }
}

/// Reads the validators, the `include/` files and the example submissions. `is_custom` says that the package must have
/// an output validator.
fn read_programs(
    problem: &mut Problem,
    package: &Package,
    config: &Config,
    is_custom: bool,
) -> Result<()> {
    let root = problem.folder.clone();
    let programs = |folder: &str| programs_in(&root.join(folder)).map(Vec::into_iter);
    if root.join("output_validator").exists() && (is_custom || !package.is_legacy) {
        problem
            .judging
            .checker_tools
            .push(package.tool(&root.join("output_validator"))?);
    } else if is_custom || !package.is_legacy {
        problem.judging.checker_tools = programs("output_validators")?
            .map(|(_, path)| package.tool(&path))
            .collect::<Result<_>>()?;
    } else if programs("output_validators")?
        .chain(programs("output_validator")?)
        .next()
        .is_some()
    {
        return Err(usage!(
            "{}: the package has an output validator that it does not use; add `validation: custom`, or remove it",
            config.path.display()
        ));
    }
    if is_custom && problem.judging.checker_tools.is_empty() {
        return Err(usage!(
            "{}: a custom, interactive or multi-pass validation needs a program in output_validators/; add one",
            config.path.display()
        ));
    }
    for (name, path) in programs("input_validators")?.chain(programs("input_format_validators")?) {
        if name.ends_with(".ctd") || name.ends_with(".viva") {
            problem.staff_programs.skipped_programs.push(format!(
                "{} needs an interpreter of its own",
                path.display()
            ));
        } else {
            problem.staff_programs.validators.push(package.tool(&path)?);
        }
    }
    for (language, folder) in all_entries(&root.join("include"))? {
        for mut file in read_folder(&folder)? {
            package.constants.fill_file(&mut file);
            problem.task.lib.push(LibFile {
                file,
                include: Some(language.clone()),
            });
        }
    }
    submissions::read(problem, package)
}
