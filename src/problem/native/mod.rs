//! Loads a problem in the grader's own layout: `problem.toml`, `samples/`, and either `tier<N>/` folders or a `suite/`.
//!
//! Errors are collected as findings, so that the author sees all of them at once.

mod checks;
mod programs;

use std::path::Path;

use super::{
    Case, Environment, Loading, Problem, Scoring, StudentTests, Tests, Tier, Worth, discover,
    files::sorted_entries,
    hand_in, manifest, rubric,
    suite::{self, NOTEBOOK_TIME_LIMIT, Suite},
};
use crate::{
    error::{Result, refuse_all},
    section::Document,
    text,
};
use checks::{
    case_warnings, check_names, conflicts_with_suite, empty_tier_error, unfinished_cases,
};
use programs::read_programs;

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
            loading.without_cases || declared.student_tests.is_some(),
            &mut findings,
        )?,
    };
    let tests_points = match declared
        .student_tests
        .as_ref()
        .map(|settings| settings.points)
    {
        None => 0.0,
        Some(Some(points)) => points,
        Some(None) if tiers.is_empty() => DEFAULT_POINTS,
        Some(None) => {
            let cause = "[student_tests] needs `points`, since the problem has other tests too";
            findings.push(format!("{}: {cause}", path.display()));
            0.0
        }
    };
    share_points(&mut tiers, tests_points, &path, &mut findings);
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
        problem.staff_programs.unfinished = problem.staff_programs.unfinished.take().or(gap);
        problem.warnings.extend(warnings);
    }
    problem.tiers = tiers;
    let mut with_stderr = problem
        .cases()
        .filter(|(_, case)| case.setup.stderr.is_some());
    if !matches!(problem.task.tests, Tests::Io)
        && let Some((_, case)) = with_stderr.next()
    {
        let place = case.path.with_extension("toml");
        findings.push(format!(
            "{}: `stderr` is not checked under an [interface] or an interactor; remove it",
            place.display()
        ));
    }
    drop(with_stderr);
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
    if let Some(file) = declared.environment {
        problem.task.environment = Some(Environment::read(problem.folder.join(file))?);
    }
    if let Some(settings) = declared.student_tests {
        problem.task.student_tests =
            Some(StudentTests::read(&mut problem, settings, tests_points)?);
    }
    if has_suite {
        let suite = match Suite::of_notebooks(&mut problem, &declared.suite)? {
            Some(suite) => suite,
            None => hand_in::read_suite(&mut problem, declared.suite)?,
        };
        if !declared.has_time_limit {
            let allowance = &mut problem.allowance;
            match suite.framework.course_checker() {
                Some(checker) => allowance.limits.time = checker.default_time_limit(),
                None if suite.notebooks.is_some() => allowance.limits.time = NOTEBOOK_TIME_LIMIT,
                None => allowance.time_doubt = suite.doubt_about_default(allowance.limits.time),
            }
        }
        problem.task.tests = Tests::Suite(Box::new(suite));
    }
    rubric::check_points(&problem.folder, &problem.rubric)?;
    Ok(problem)
}

/// Returns the declared tiers, or one tier for each `tier<N>/` folder if none is declared. Folders that do not fit are
/// added to `findings`.
fn tiers_from_folders(
    declared: Vec<Tier>,
    default_tier: &Tier,
    folder: &Path,
    may_have_none: bool,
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
    if declared.is_empty() && last == 0 && !may_have_none {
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

/// Gives each tier without stated points an equal share of what the other tiers leave of 100. `taken` are the points
/// of students' own tests.
fn share_points(tiers: &mut [Tier], taken: f64, manifest: &Path, findings: &mut Vec<String>) {
    let left = DEFAULT_POINTS
        - taken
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
