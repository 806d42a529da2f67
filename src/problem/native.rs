//! Loads a problem in the grader's own layout: `problem.toml`, `samples/`, and either `tier<N>/` folders or a `suite/`.
//!
//! Errors are collected as findings, so that the author sees all of them at once.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use super::{
    Case, Checker, Expectation, File, LibFile, Loading, Problem, Scoring, Solution, Tests, Tier,
    Tool, Worth, discover,
    files::{files_under, is_note_or_header, named_file, read_folder, sorted_entries},
    hand_in, manifest, suite,
};
use crate::{
    check::{Loose, Rule},
    error::{AtPath, Result, refuse_all, usage},
    languages::file_kinds,
    section::Document,
    text,
};

const DEFAULT_POINTS: f64 = 100.0;

/// Fills a blank problem from its folder.
pub fn load(mut problem: Problem, loading: &Loading) -> Result<Problem> {
    let path = problem.folder.join("problem.toml");
    let source = if path.exists() {
        text::read(&path)?
    } else {
        String::new()
    };
    let document = Document::new(&path, &source);
    let declared = manifest::read(document.root()?, &mut problem);
    let mut findings = document.findings();
    check_names(&mut problem, &mut findings)?;
    let queries = problem
        .task
        .interface()
        .into_iter()
        .flat_map(|interface| interface.queries())
        .map(|method| method.name.clone());
    problem.judging.ignored_methods = queries
        .filter(|name| loading.ignored_methods.contains(name))
        .collect();

    let has_suite = suite::is_in(&problem.folder);
    let mut tiers = match (has_suite, declared.tiers) {
        (true, tiers) if tiers.is_empty() => vec![declared.default_tier],
        (true, tiers) => tiers,
        (false, tiers) => tiers_from_folders(
            tiers,
            &declared.default_tier,
            &problem.folder,
            loading,
            &mut findings,
        )?,
    };
    share_points(&mut tiers, &path, &mut findings);
    if has_suite {
        findings.extend(conflicts_with_suite(&problem)?);
    } else if !loading.without_cases {
        let cases_in = |folder: &Path, findings: &mut Vec<String>| {
            let pairs = discover::pairs(&problem, folder, findings);
            let readable = if declared.interface_is_broken {
                &[]
            } else {
                &pairs[..]
            };
            discover::read_cases(&problem, readable, findings)
        };
        let samples = cases_in(&problem.folder.join("samples"), &mut findings)
            .into_iter()
            .map(Case::with_key)
            .collect();
        let (mut warnings, mut gap) = (Vec::new(), None);
        for tier in &mut tiers {
            let folder = problem.folder.join(format!("tier{}", tier.number));
            let found_before = findings.len();
            let cases = cases_in(&folder, &mut findings);
            if findings.len() == found_before && !declared.interface_is_broken {
                findings.extend(empty_tier_error(&cases, &folder));
            }
            gap = gap.or(unfinished_cases(tier, &cases, &folder));
            warnings.extend(case_warnings(tier, &cases));
            let worth = match tier.scoring {
                Scoring::Each => Worth::UpTo(tier.points / cases.len() as f64),
                Scoring::Methods => Worth::ByMethod,
                _ => Worth::AllOrNothing,
            };
            for mut case in cases {
                case.worth = worth;
                case.sanitizes = tier.sanitizes;
                case.validator_args = vec![tier.number.to_string()];
                tier.cases.push(case.with_key());
            }
        }
        problem.samples = samples;
        problem.kit.unfinished = problem.kit.unfinished.take().or(gap);
        problem.warnings.extend(warnings);
    }
    problem.tiers = tiers;
    let must_write = problem
        .cases()
        .any(|(_, case)| !case.setup.writes.is_empty());
    problem.allowance.had_scratch |= must_write;
    findings.extend(
        read_programs(&mut problem, declared.solutions)
            .err()
            .map(|error| error.to_string()),
    );
    refuse_all(findings)?;
    if has_suite {
        let suite = hand_in::read_suite(&mut problem, declared.suite)?;
        if !declared.has_time_limit {
            problem.allowance.time_doubt = suite.doubt_about_default(problem.allowance.limits.time);
        }
        problem.task.tests = Tests::Suite(Box::new(suite));
    }
    Ok(problem)
}

/// Returns an error for each folder or setting that belongs to another kind of problem, and that a suite would leave
/// unread.
fn conflicts_with_suite(problem: &Problem) -> Result<Vec<String>> {
    let is_conflicting = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.is_dir() && (name.starts_with("tier") || name == "samples" || name == "driver")
    };
    let folders = sorted_entries(&problem.folder)?
        .into_iter()
        .filter(is_conflicting);
    let judges_outputs = problem.task.interface().is_some()
        || problem.task.accept_outputs
        || problem.judging.checker != Checker::BuiltIn(Rule::Lines);
    let settings = judges_outputs.then(|| {
        format!(
            "{}: an [interface], a checker or `accept_outputs`",
            problem.folder.join("problem.toml").display()
        )
    });
    let conflicts = folders
        .map(|path| format!("{}: this folder", path.display()))
        .chain(settings);
    Ok(conflicts.map(|conflict| format!("{conflict} is of no use beside suite/, whose tests are the cases; remove it, or make it a problem of its own")).collect())
}

/// Reports files and folders whose names are nearly right, such as `Samples`. All of them are optional, so a misspelt
/// one would otherwise go unnoticed.
fn check_names(problem: &mut Problem, findings: &mut Vec<String>) -> Result<()> {
    let has_manifest = problem.folder.join("problem.toml").exists();
    for path in sorted_entries(&problem.folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (lower, place) = (name.to_lowercase(), path.display());
        if !has_manifest && lower.starts_with("problem") && lower.contains(".toml") {
            findings.push(format!(
                "{place}: its settings would not be read; rename it to problem.toml"
            ));
        }
        let is_meant = |known: &&str| {
            **known != name && known.trim_end_matches('s') == lower.trim_end_matches('s')
        };
        if let Some(known) = [
            "samples",
            "solutions",
            "tools",
            "lib",
            "driver",
            "suite",
            "starter",
        ]
        .into_iter()
        .find(is_meant)
        {
            let mistake = format!("{place} is not read; rename it to {known}");
            // Without these, hand-ins would be built or judged in another way than the staff meant.
            let decides_scores = ["tools", "lib", "driver", "suite"].contains(&known);
            if decides_scores && path.is_dir() && !problem.folder.join(known).exists() {
                problem.kit.unfinished = Some(mistake);
            } else {
                problem.warnings.push(mistake);
            }
        }
    }
    Ok(())
}

/// Why a tier's cases would give other scores than the staff meant: a case is not generated yet, or any output would
/// pass it.
fn unfinished_cases(tier: &Tier, cases: &[Case], folder: &Path) -> Option<String> {
    let is_lacking = |name: &&String| cases.iter().all(|case| case.name != **name);
    if let Some(name) = tier.generate.keys().find(is_lacking) {
        return Some(format!(
            "{} lacks {name}, which problem.toml lists; run `grader generate`, or remove the line",
            folder.display()
        ));
    }
    let passes_anything = |case: &&Case| {
        case.checker == Checker::BuiltIn(Rule::Loose(Loose::Contains))
            && case.script.is_none()
            && !case.setup.is_stated
            && case
                .answer()
                .is_ok_and(|answer| answer.trim_ascii().is_empty())
    };
    cases.iter().find(passes_anything).map(|case| {
        format!(
            "{}: its answer is blank, and every output contains that; write what must appear",
            case.path.display()
        )
    })
}

/// Warnings about cases that are valid but probably mistakes, such as the empty file that a failed redirection leaves.
fn case_warnings(tier: &Tier, cases: &[Case]) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut warn = |test: &dyn Fn(&Case) -> bool, message: &str| {
        let mut written = cases
            .iter()
            .filter(|case| case.script.is_none() && !tier.generate.contains_key(&case.name));
        warnings.extend(
            written
                .find(|case| test(case))
                .map(|case| format!("{}: {message}", case.path.display())),
        );
    };
    let is_compared =
        |case: &Case| matches!(case.checker, Checker::BuiltIn(rule) if rule != Rule::Exact);
    warn(
        &|case| is_compared(case) && case.has_empty_answer() && !case.setup.is_stated,
        "its answer file is empty; if no output is meant, put an empty line in it",
    );
    warn(
        &|case| {
            case.has_empty_input()
                && case.path.with_extension("in").exists()
                && !case.setup.is_stated
        },
        "this input file is empty; if no input is meant, put an empty line in it",
    );
    let is_from_windows = |file: &File| {
        file.is_text()
            && (file.bytes.ends_with(b"\r\n") || file.bytes.starts_with("\u{feff}".as_bytes()))
    };
    warn(
        &|case| case.setup.files.iter().any(is_from_windows),
        "one of its files has Windows line ends or a BOM, which programs get as they are; unless that is meant, save it with LF and without a BOM",
    );
    warnings
}

/// The error for a tier that has no cases, or none with anything to check.
fn empty_tier_error(cases: &[Case], folder: &Path) -> Option<String> {
    let folder = folder.display();
    let asks_nothing = |case: &Case| {
        case.script
            .as_ref()
            .is_some_and(|script| script.asked.is_empty())
    };
    if cases.is_empty() {
        Some(format!(
            "{folder}: this tier has no cases; add a.in with a.ans, or remove the tier"
        ))
    } else if cases.iter().all(asks_nothing) {
        Some(format!(
            "{folder}: no call here has an answer to check, so any class would pass; add one, or ignore fewer methods"
        ))
    } else {
        None
    }
}

/// Returns the declared tiers, or one tier for each `tier<N>/` folder if none is declared. Folders that do not fit are
/// added to `findings`.
fn tiers_from_folders(
    declared: Vec<Tier>,
    default_tier: &Tier,
    folder: &Path,
    loading: &Loading,
    findings: &mut Vec<String>,
) -> Result<Vec<Tier>> {
    let mut last = 0;
    for path in sorted_entries(folder)?.iter().filter(|path| path.is_dir()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let lower = name.to_lowercase();
        let number = lower
            .strip_prefix("tier")
            .and_then(|rest| rest.trim_matches([' ', '_', '-']).parse::<usize>().ok());
        let place = path.display();
        match number {
            None => {}
            Some(0 | 1000..) => findings.push(format!(
                "{place}: tiers are numbered from 1 to 999; rename it"
            )),
            Some(number) if name != format!("tier{number}") => {
                findings.push(format!("{place}: rename it to tier{number}"))
            }
            Some(number) if !declared.is_empty() && number > declared.len() => {
                findings.push(format!(
                    "{place}: problem.toml has no [[tier]] for it; add one, or remove the folder"
                ));
            }
            Some(number) => last = last.max(number),
        }
    }
    if declared.is_empty() && last == 0 && !loading.without_cases {
        findings.push(format!(
            "{}: this problem has no tiers; add tier1/a.in with tier1/a.ans, or put unit tests in suite/",
            folder.display()
        ));
    }
    Ok(if declared.is_empty() {
        (1..=last)
            .map(|number| Tier {
                number,
                ..default_tier.clone()
            })
            .collect()
    } else {
        declared
    })
}

/// Gives each tier without stated points an equal share of what the other tiers leave of 100.
fn share_points(tiers: &mut [Tier], manifest: &Path, findings: &mut Vec<String>) {
    let left = DEFAULT_POINTS
        - tiers
            .iter()
            .map(|tier| tier.points)
            .filter(|points| !points.is_nan())
            .sum::<f64>();
    let mut open: Vec<&mut Tier> = tiers
        .iter_mut()
        .filter(|tier| tier.points.is_nan())
        .collect();
    if left <= 0.0
        && let Some(tier) = open.first()
    {
        let (file, number) = (manifest.display(), tier.number);
        findings.push(format!(
            "{file}: the other tiers leave nothing of 100 for tier {number}; give it `points`"
        ));
    }
    let share = left / open.len() as f64;
    open.iter_mut().for_each(|tier| tier.points = share);
}

/// Reads the tool called `<stem>.<extension>` in the folder, if there is one, together with the headers beside it.
fn read_tool(folder: &Path, stem: &str) -> Result<Option<Tool>> {
    match &named_file(folder, stem)[..] {
        [] => Ok(None),
        [path] => Tool::read(path).and_then(with_headers).map(Some),
        [first, second, ..] => Err(usage!(
            "{} and {} could both be the {stem}; keep one",
            first.display(),
            second.display()
        )),
    }
}

/// Adds to a single-file tool the headers in its folder, such as `testlib.h`.
fn with_headers(mut tool: Tool) -> Result<Tool> {
    let files = match tool.path.parent() {
        Some(folder) if tool.path.is_file() => files_under(folder)?,
        _ => Vec::new(),
    };
    for (name, path) in files {
        if file_kinds::is_header(&name) {
            tool.files.push(File {
                name,
                bytes: fs::read(&path).reading(&path)?,
            });
        }
    }
    Ok(tool)
}

/// Reads `tools/`, `driver/`, `lib/` and `solutions/` into the problem. `expected` has the results that `[solutions]`
/// states.
fn read_programs(problem: &mut Problem, mut expected: BTreeMap<String, Expectation>) -> Result<()> {
    let tools = problem.folder.join("tools");
    problem.kit.generator = read_tool(&tools, "generator")?;
    problem.kit.validators = read_tool(&tools, "validator")?.into_iter().collect();
    problem.kit.drawer = read_tool(&tools, "draw")?;
    problem.judging.checker_tools = problem
        .judging
        .checker_tools
        .drain(..)
        .map(with_headers)
        .collect::<Result<_>>()?;
    problem
        .judging
        .checker_tools
        .extend(read_tool(&tools, "interactor")?);
    problem.task.driver = read_folder(&problem.folder.join("driver"))?;
    if !problem.task.driver.is_empty() && problem.task.interface().is_some() {
        return Err(usage!(
            "{}: a driver of your own stands in place of the [interface]; keep one",
            problem.folder.join("driver").display()
        ));
    }
    problem.task.lib = read_folder(&problem.folder.join("lib"))?
        .into_iter()
        .map(|file| LibFile {
            file,
            include: None,
        })
        .collect();

    let folder = problem.folder.join("solutions");
    let mut references = named_file(&folder, "reference");
    let is_reference = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("reference"))
    };
    references.extend(
        sorted_entries(&folder)?
            .into_iter()
            .filter(|path| path.is_dir() && is_reference(path)),
    );
    // A folder is one solution if it is a reference, or if `[solutions]` lists it.
    let whole = |(name, path): (String, PathBuf)| {
        let mut above = name.match_indices('/').map(|(end, _)| &name[..end]);
        let found = above.find(|above| {
            expected.contains_key(*above) || references.contains(&folder.join(above))
        });
        found.map_or((name.clone(), path), |above| {
            (above.to_owned(), folder.join(above))
        })
    };
    let files = files_under(&folder)?.into_iter();
    for (name, path) in BTreeMap::from_iter(
        files
            .map(whole)
            .filter(|(name, _)| !is_note_or_header(name)),
    ) {
        let expectation = expected.remove(&name).unwrap_or(Expectation::FullMarks);
        problem.kit.solutions.push(Solution {
            is_reference: references.contains(&path),
            sets_time_limit: false,
            entry: None,
            tool: with_headers(Tool::read(&path)?)?,
            expectations: vec![expectation],
            name,
        });
    }
    problem.kit.lost_solutions = expected.into_keys().collect();
    Ok(())
}
