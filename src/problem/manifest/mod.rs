//! Reads `problem.toml`. Mistakes are recorded on the document, so that all of them are reported together.

mod checker;

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use serde::Deserialize;

use super::{
    Checker, Environment, Expectation, Library, Problem, Scoring, Tests, Tier, hand_in, interface,
    rubric, student_tests, suite,
};
use crate::{model::Penalty, rules::Rules, section::Section};
use checker::{read_checker, read_interactor};

const FORMAT: u32 = 1;

/// The settings of `problem.toml` that can be applied only once the problem's folders have been read.
pub struct Declared {
    /// The defaults for a tier that states nothing.
    pub default_tier: Tier,
    pub suite: suite::SuiteSettings,
    pub student_tests: Option<student_tests::Settings>,
    /// The `[[tier]]` tables. A tier's points are NaN if the file leaves them out.
    pub tiers: Vec<Tier>,
    /// The expected result of each solution under `[solutions]`.
    pub solutions: BTreeMap<String, Expectation>,
    /// The `[interface]` has errors, so cases cannot be read against it.
    pub interface_is_broken: bool,
    pub has_time_limit: bool,
    /// The file that `environment` names.
    pub environment: Option<PathBuf>,
}

/// Applies the file's settings to the problem, and returns those that have to wait for the folders.
pub fn read(mut root: Section, problem: &mut Problem) -> Declared {
    root.get_if(
        "format",
        "1; a newer format needs a newer grader",
        |&format: &u32| format == FORMAT,
    );
    if let Some(title) = root.get("title", "text in quotes") {
        problem.title = title;
    }
    let seconds = time_limit(&mut root);
    problem.allowance.limits.time = seconds.unwrap_or(problem.allowance.limits.time);
    let memory = root.get_if(
        "memory_limit",
        "a whole number of MiB from 16 to 65536",
        |mib| (16..=65_536).contains(mib),
    );
    problem.allowance.limits.memory_mib = memory.unwrap_or(problem.allowance.limits.memory_mib);
    let output = root.get_if(
        "output_limit",
        "a whole number of MiB from 1 to 1024",
        |mib| (1..=1024).contains(mib),
    );
    problem.allowance.limits.output_mib = output.unwrap_or(problem.allowance.limits.output_mib);
    problem.allowance.had_scratch = root.get("scratch", "true or false").unwrap_or(false);
    let are_absolute = |paths: &Vec<PathBuf>| paths.iter().all(|path| path.is_absolute());
    let read = root.get_if(
        "read",
        "a list of absolute paths, such as [\"/opt/ghc\"]",
        are_absolute,
    );
    problem.task.read = read.unwrap_or_default();
    problem.judging.show_cases = root.get("show_cases", "true or false").unwrap_or(false);
    problem.task.hand_in = hand_in::read_patterns(&mut root, "hand_in");
    problem.task.accept_outputs = root.get("accept_outputs", "true or false").unwrap_or(false);
    if let Some(stress) = root.get_if(
        "stress",
        "the generator's arguments, with {seed}",
        |args: &String| args.contains("{seed}"),
    ) {
        problem.staff_programs.stress = stress;
    }
    if let Some(mut table) = root.table("time_multiplier") {
        for language in table.keys() {
            let multiplier = table.get_if(&language, "a number from 0.1 to 100", |times: &f64| {
                (0.1..=100.0).contains(times)
            });
            problem
                .allowance
                .time_multipliers
                .extend(multiplier.map(|multiplier| (language, multiplier)));
        }
    }
    let declared_interface = root.table("interface").map(interface::read);
    let interface_is_broken = matches!(declared_interface, Some(None));
    if let Some(interface) = declared_interface.flatten() {
        problem.task.tests = Tests::Calls(interface);
    }
    problem.task.languages = root
        .texts("languages", "a list such as [\"java\", \"python\"]")
        .unwrap_or_default();
    if let Some(mut table) = root.table("flags") {
        for language in table.keys() {
            let flags = table.texts(&language, "a list such as [\"-std=c11\", \"-Wall\"]");
            problem
                .task
                .flags
                .extend(flags.map(|flags| (language, flags)));
        }
    }
    problem.judging.rules = root.table("rules").map(read_rules);
    problem.rubric = rubric::read(&mut root);
    read_checker(&mut root, problem);
    read_interactor(&root, problem);
    problem.judging.has_prompts = root.get("prompts", "true or false").unwrap_or(false);
    if problem.judging.has_prompts
        && (!matches!(problem.task.tests, Tests::Io) || suite::is_in(&problem.folder))
    {
        root.complain("prompts", "`prompts` is for whole programs that read their input, and not for an [interface], an interactor or a suite; remove it");
    }
    let mut default_tier = Tier::plain(1);
    if suite::is_in(&problem.folder) {
        default_tier.scoring = Scoring::Each;
    }
    default_tier.scoring = read_scoring(&mut root, problem).unwrap_or(default_tier.scoring);
    default_tier.sanitizes = root.get("sanitize", "true or false").unwrap_or(false);
    problem.task.libraries = root
        .tables("library")
        .into_iter()
        .filter_map(read_library)
        .collect();
    let tiers = (1..)
        .zip(root.tables("tier"))
        .map(|(number, table)| read_tier(number, table, problem, &default_tier))
        .collect();
    Declared {
        tiers,
        default_tier,
        suite: suite::SuiteSettings::read(&mut root, &problem.folder),
        student_tests: root
            .table("student_tests")
            .map(student_tests::Settings::read),
        solutions: root
            .table("solutions")
            .map(read_solutions)
            .unwrap_or_default(),
        interface_is_broken,
        environment: Environment::file_in(&mut root),
        has_time_limit: seconds.is_some(),
    }
}

/// Reads a table's `time_limit`.
pub(super) fn time_limit(table: &mut Section) -> Option<Duration> {
    let is_right = |seconds: &f64| (0.01..=3600.0).contains(seconds);
    let seconds = table.get_if(
        "time_limit",
        "a number of seconds from 0.01 to 3600",
        is_right,
    );
    seconds.map(Duration::from_secs_f64)
}

/// Reads a table's `scoring`, and checks that the problem supports it.
fn read_scoring(table: &mut Section, problem: &Problem) -> Option<Scoring> {
    let has_methods = problem.task.interface().is_some();
    let has_checker = matches!(problem.judging.checker, Checker::Program { .. });
    table.parsed("scoring", |word| match word {
        "all" => Ok(Scoring::All),
        "each" => Ok(Scoring::Each),
        "methods" if has_checker => Err(
            "a checker program does not tell which method is wrong; write \"all\" or \"each\""
                .into(),
        ),
        "methods" if has_methods => Ok(Scoring::Methods),
        "methods" => Err("that needs an [interface]; add one, or write \"all\" or \"each\"".into()),
        _ => Err("write \"all\", \"each\" or \"methods\"".into()),
    })
}

/// Reads `[rules]`: what students' code may not use, and the penalty for a breach.
fn read_rules(mut table: Section) -> (Rules, Option<Penalty>) {
    let [ban, allow_imports] = ["ban", "allow_imports"].map(|key| {
        let entries = table.texts(key, "a list such as [\"math\", \"heapq\"]")?;
        for entry in &entries {
            if let Err(fix) = Rules::check_entry(entry) {
                table.complain(key, format!("in `{key}`: {fix}"));
            }
        }
        Some(entries)
    });
    let penalty = table.parsed("penalty", |text| {
        let penalty = Penalty::parse(&text.to_lowercase().replace(char::is_whitespace, ""));
        let penalty = penalty.ok_or("write points, as in 10, or a share, as in \"50%\"")?;
        penalty.doubt(text).map_or(Ok(penalty), Err)
    });
    if table.keys().iter().all(|key| key == "penalty") {
        table.complain(
            "penalty",
            "[rules] has no rule; add `ban` or `allow_imports`",
        );
    }
    (
        Rules {
            ban: ban.unwrap_or_default(),
            allow_imports,
        },
        penalty,
    )
}

/// Reads one `[[library]]` table.
fn read_library(mut table: Section) -> Option<Library> {
    let [name, package, jar] =
        ["name", "package", "jar"].map(|key| table.get::<String>(key, "text in quotes"));
    let Some(package) = package else {
        table.complain(
            "package",
            "a [[library]] needs the package that students import: package = \"org.json.simple\"",
        );
        return None;
    };
    let name = name.unwrap_or_else(|| package.clone());
    Some(Library {
        jar: jar.unwrap_or_else(|| format!("{name}.jar")),
        name,
        package,
    })
}

impl Tier {
    /// A tier with default settings, no cases, and no points yet.
    pub(crate) fn plain(number: usize) -> Self {
        Self {
            number,
            title: String::new(),
            points: f64::NAN,
            has_own_points: false,
            scoring: Scoring::All,
            tests: Vec::new(),
            sanitizes: false,
            needs: Vec::new(),
            constant_answers: Vec::new(),
            generate: BTreeMap::new(),
            cases: Vec::new(),
        }
    }
}

/// Reads one `[[tier]]` table. `default_tier` has the defaults.
fn read_tier(number: usize, mut table: Section, problem: &Problem, default_tier: &Tier) -> Tier {
    let mut tier = Tier::plain(number);
    tier.points = table
        .get_if("points", "a number from 0 to 1000000", |points| {
            (0.0..=1e6).contains(points)
        })
        .unwrap_or(f64::NAN);
    tier.title = table.get("title", "text in quotes").unwrap_or_default();
    tier.scoring =
        read_scoring(&mut table, problem).unwrap_or_else(|| default_tier.scoring.clone());
    tier.has_own_points = !tier.points.is_nan();
    tier.sanitizes = table
        .get("sanitize", "true or false")
        .unwrap_or(default_tier.sanitizes);
    tier.tests = suite::globs(&mut table);
    if !tier.tests.is_empty() && !suite::is_in(&problem.folder) {
        table.complain(
            "tests",
            "`tests` names unit tests; put them in a folder called suite",
        );
    }
    tier.constant_answers =
        table.parsed_list("constant_answers", |name| match problem.task.interface() {
            Some(interface) => interface.find(name).map(|_| name.to_owned()),
            None => Ok(name.to_owned()),
        });
    if let Some(mut cases) = table.table("generate") {
        for name in cases.keys() {
            let arguments = cases.get(&name, "the generator's arguments, in quotes");
            if name
                .split('/')
                .any(|part| part.is_empty() || part.starts_with('.'))
            {
                cases.complain(
                    &name,
                    format!("`{name}` is not a case name; write one such as \"random-01\""),
                );
            }
            tier.generate
                .extend(arguments.map(|arguments| (name, arguments)));
        }
    }
    tier
}

/// Reads `[solutions]`: the score that each named solution must get.
fn read_solutions(mut table: Section) -> BTreeMap<String, Expectation> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Score {
        Total(f64),
        ByTier(Vec<f64>),
    }
    let names = table.keys();
    let read = |name: String| match table.get(
        &name,
        "a score, or a list with one for each tier; put the file's name in quotes",
    )? {
        Score::Total(total) => Some((
            name,
            Expectation::Total {
                group: None,
                range: total..=total,
            },
        )),
        Score::ByTier(scores) => Some((name, Expectation::TierScores(scores))),
    };
    names.into_iter().filter_map(read).collect()
}
