//! The `[student_tests]` table: students hand in tests of their own, which earn points for each buggy solution that
//! they tell from the reference.

use std::path::Path;

use super::{
    Case, Expectation, File, Pattern, Problem, Scoring, Tests, Tier, Tool,
    files::{is_note_or_header, sorted_entries},
    glob_matches, hand_in,
    suite::{Baseline, Framework, Suite, Test, is_configuration},
    with_files,
};
use crate::{
    cache::Key,
    error::{Result, usage},
    file_name::{base_name, extension},
    languages::file_kinds,
    model::AboutTest,
    section::Section,
    text,
};

/// What `problem.toml` says under `[student_tests]`.
pub struct Settings {
    files: Vec<Pattern>,
    pub points: Option<f64>,
    /// Globs under `solutions/`.
    bugs: Vec<String>,
}

/// What students' own tests are graded with.
#[derive(Debug, Clone)]
pub struct StudentTests {
    /// The files of tests that students hand in.
    pub files: Vec<Pattern>,
    /// The files of the right solution.
    pub reference: Vec<File>,
    /// The staff's own tests from the reference's folder, which `grader verify` tries.
    pub model: Vec<File>,
    pub bugs: Vec<Bug>,
    /// The tier after the problem's others, with one case for each bug.
    pub tier: Tier,
}

/// A solution with a mistake in it.
#[derive(Debug, Clone)]
pub struct Bug {
    /// Its path under `solutions/`, which students never see.
    pub name: String,
    /// The reference's files, with the bug's own in their places.
    pub files: Vec<File>,
}

impl Settings {
    pub(super) fn read(mut table: Section) -> Self {
        let files = hand_in::read_patterns(&mut table, "files");
        if !table.keys().contains(&"files".into()) {
            table.complain("files", "[student_tests] needs the files that students hand in, as in files = [\"test_calc.py\"]");
        }
        let points = table.get_if("points", "a number above 0, up to 1000000", |points| {
            (1e-4..=1e6).contains(points)
        });
        let bugs = table.texts("bugs", "a list such as [\"wrong/*\"]");
        Self {
            files,
            points,
            bugs: bugs.unwrap_or_else(|| vec!["wrong/*".into()]),
        }
    }
}

/// The outermost files and folders in `solutions/`, from `inner` down, that one of the globs names.
fn matching(solutions: &Path, inner: &str, globs: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for path in sorted_entries(&solutions.join(inner))? {
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{inner}{own}");
        if own.starts_with(['.', '_']) || is_note_or_header(&own) && !file_kinds::is_header(&own) {
            continue;
        } else if globs.iter().any(|glob| glob_matches(glob, &name)) {
            names.push(name);
        } else {
            names.extend(matching(solutions, &format!("{name}/"), globs)?);
        }
    }
    Ok(names)
}

impl Bug {
    /// Reads a bug. Each of its files replaces the reference's file of that name, or else the only one with its ending.
    fn read(solutions: &Path, name: String, reference: &[File]) -> Result<Self> {
        let (tool, mut files) = (Tool::read(&solutions.join(&name))?, reference.to_vec());
        let place = tool.path.display();
        for own in &tool.files {
            let fitting = |key: fn(&str) -> &str| {
                let indexes = 0..reference.len();
                Vec::from_iter(
                    indexes.filter(|&index| key(&reference[index].name) == key(&own.name)),
                )
            };
            match (
                &fitting(|name| name)[..],
                &fitting(base_name)[..],
                &fitting(extension)[..],
            ) {
                ([index], ..) | (_, [index], _) => files[*index].bytes = own.bytes.clone(),
                _ if tool.path.is_dir() => files.push(own.clone()),
                (_, _, [index]) => files[*index].bytes = own.bytes.clone(),
                _ => {
                    return Err(usage!(
                        "{place}: it is not clear which of the reference's files this replaces; put it in a folder of its own, under that file's name"
                    ));
                }
            }
        }
        let has_errors = |file: &File| {
            let language =
                file_kinds::language_of(&file.name).filter(|language| language.is_script());
            language.is_some_and(|language| language.outline(&text::decode(&file.bytes)).has_errors)
        };
        if files == reference {
            Err(usage!(
                "{place}: it is the same as the reference, so no test can catch it; put a bug into it, or remove it"
            ))
        } else if files
            .iter()
            .any(|file| !reference.contains(file) && has_errors(file))
        {
            Err(usage!(
                "{place}: it has a syntax error, so every test would catch it; fix that"
            ))
        } else {
            Ok(Self { name, files })
        }
    }
}

impl StudentTests {
    /// Reads the reference and the bugs. The problem's solutions and tiers must have been read already. The staff's own
    /// tests are taken out of the reference, and the bugs out of the solutions that must get full marks.
    pub(super) fn read(problem: &mut Problem, settings: Settings, points: f64) -> Result<Self> {
        let folder = problem.folder.join("solutions");
        let solutions = &mut problem.staff_programs.solutions;
        let Some(solution) = solutions
            .iter_mut()
            .find(|solution| solution.is_reference && solution.tool.path.is_dir())
        else {
            return Err(usage!(
                "{}: students' tests need a right solution; put one here, under the file names that the tests use",
                folder.join("reference/").display()
            ));
        };
        let is_test = |file: &mut File| {
            settings
                .files
                .iter()
                .any(|pattern| pattern.split(&file.name).is_some())
        };
        let model = Vec::from_iter(solution.tool.files.extract_if(.., is_test));
        let reference = solution.tool.files.clone();
        let names = matching(&folder, "", &settings.bugs)?;
        if names.is_empty() {
            return Err(usage!(
                "{}: nothing here matches {}; add a solution with a bug for students' tests to catch, such as wrong/off_by_one.py",
                folder.display(),
                text::listed(&settings.bugs)
            ));
        }
        solutions.retain(|solution| {
            let is_bug = names
                .iter()
                .any(|name| Path::new(&solution.name).starts_with(name));
            !is_bug || solution.expectations != [Expectation::FullMarks]
        });
        let bugs = names
            .into_iter()
            .map(|name| Bug::read(&folder, name, &reference));
        let bugs = bugs.collect::<Result<Vec<_>>>()?;
        let case = |number| {
            let name = format!("bug {number}");
            let test = Test {
                id: format!("\0{name}"),
                name,
                ..Test::default()
            };
            let about = AboutTest {
                points: points / bugs.len() as f64,
                ..AboutTest::default()
            };
            Case::from_test(problem, &test, about, false)
        };
        let tier = Tier {
            title: "Your tests".into(),
            points,
            has_own_points: true,
            scoring: Scoring::Each,
            cases: (1..=bugs.len()).map(case).collect(),
            ..Tier::plain(problem.tiers.len() + 1)
        };
        Ok(Self {
            files: settings.files,
            reference,
            model,
            bugs,
            tier,
        })
    }

    /// Adds to the key everything that can change what a student's tests earn.
    pub(super) fn with_content(&self, key: Key) -> Key {
        let key = key
            .with("student_tests")
            .with(self.tier.points.to_le_bytes());
        let key = self
            .files
            .iter()
            .fold(key, |key, pattern| key.with(&pattern.text));
        let key = with_files(key, &self.reference);
        self.bugs
            .iter()
            .fold(key, |key, bug| with_files(key.with(&bug.name), &bug.files))
    }

    /// Returns a copy of the problem whose suite is these `tests`. Of the staff's suite it has only the framework's own
    /// files, so that no test of theirs catches a bug for the student. The error says why the tests cannot be run.
    pub fn problem_with_suite(
        &self,
        problem: &Problem,
        tests: Vec<File>,
    ) -> Result<Problem, String> {
        let of_staff = problem.task.suite();
        let of_staff = of_staff.filter(|suite| suite.framework.is_built_in());
        let framework = Framework::detect(&tests)
            .or_else(|_| of_staff.map(|suite| suite.framework.clone()).ok_or(()))
            .map_err(|()| "it is not clear which test framework they are for")?;
        let is_support = |file: &&File| match &framework {
            Framework::BuiltIn(built_in) => (built_in.is_support_file)(base_name(&file.name)),
            _ => false,
        };
        let (configuration, expected): (Vec<File>, _) = self
            .reference
            .iter()
            .cloned()
            .partition(|file| is_configuration(&file.name));
        let support = of_staff
            .iter()
            .flat_map(|suite| &suite.files)
            .filter(is_support);
        let mut files = tests;
        for file in support.chain(&configuration) {
            if files.iter().all(|other| other.name != file.name) {
                files.push(file.clone());
            }
        }
        let checked = framework
            .runner()
            .check_files(&mut files, &expected, Path::new("the tests"));
        checked.map_err(|error| error.to_string())?;
        let mut copy = problem.clone();
        copy.task.tests = Tests::Suite(Box::new(Suite {
            framework,
            is_framework_stated: false,
            files,
            expected,
            staff_copies: Vec::new(),
            samples: Vec::new(),
            skip: Vec::new(),
            tests: Vec::new(),
            notebooks: None,
            baseline: Baseline::default(),
            fault: None,
            key: String::new(),
        }));
        (copy.task.student_tests, copy.task.driver) = (None, Vec::new());
        copy.tiers = vec![Tier {
            number: 1,
            cases: Vec::new(),
            ..self.tier.clone()
        }];
        copy.samples.clear();
        Ok(copy)
    }
}

impl Problem {
    /// The tiers that a student is scored on: those of the problem's cases, and then that of their own tests.
    pub fn scored_tiers(&self) -> impl Iterator<Item = &Tier> {
        let own = self.task.student_tests.iter().map(|tests| &tests.tier);
        self.tiers.iter().chain(own)
    }
}
