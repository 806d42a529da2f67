//! What a problem is, and how one is loaded from its folder.
//!
//! A folder is either in the grader's own layout (`native`) or a Kattis package (`kattis`). Both load into the same
//! [`Problem`], so no other module knows the formats. Nothing is built or run here.

pub mod answers;
pub mod calls;
mod case;
mod content;
mod conventions;
pub mod course_json;
mod discover;
pub mod environment;
mod files;
mod fingerprint;
mod hand_in;
pub mod interface;
mod kattis;
mod kind;
#[cfg(test)]
mod loading_tests;
mod manifest;
mod native;
pub mod notebooks;
pub mod rubric;
mod scoring;
mod script;
mod setup;
mod staff_programs;
mod student_tests;
pub mod suite;
#[cfg(test)]
mod tests;
mod wire;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use crate::{
    cache::Cache,
    check::{Loose, Rule},
    error::Result,
    model::{Limits, Penalty, Points, ProblemInfo, RubricItem, TierInfo, Warning},
    rules::Rules,
};
use interface::{Interface, Wanted};

pub use case::{Case, Worth};
pub use conventions::Conventions;
pub use discover::cases_without_answers;
pub use environment::{Environment, EnvironmentKind};
pub use files::{File, Tool, read_whole_folder, with_files};
pub use hand_in::Pattern;
pub use kind::{Interaction, Tests};
pub use scoring::{Aggregate, Group, Node, Scoring};
pub use script::{Listing, Script, Steps};
pub use setup::{Exit, Setup};
pub use staff_programs::{Expectation, Solution, StaffPrograms, glob_matches};
pub use student_tests::{Bug, StudentTests};
pub use wire::PRINT_MARK;

/// A loaded problem: what students hand in, the cases that it is tested on, and how those are judged and scored.
#[derive(Debug, Clone)]
pub struct Problem {
    /// The name of its folder.
    pub name: String,
    pub folder: PathBuf,
    pub title: String,
    pub task: Task,
    pub allowance: RunLimits,
    pub judging: Judging,
    /// The cases that students may see. They earn no points.
    pub samples: Vec<Case>,
    pub tiers: Vec<Tier>,
    /// The items that a person scores by hand.
    pub rubric: Vec<RubricItem>,
    pub staff_programs: StaffPrograms,
    pub conventions: Conventions,
    pub warnings: Vec<Warning>,
    /// Stores the summaries of parsed cases, and the contents that are too large for memory.
    cache: Arc<Cache>,
}

/// What students hand in, and what it is built with.
#[derive(Debug, Clone, Default)]
pub struct Task {
    /// The files that students hand in. If it is empty, they are found by their names and their content.
    pub hand_in: Vec<Pattern>,
    pub tests: Tests,
    /// Set if students' own tests are graded too.
    pub student_tests: Option<StudentTests>,
    pub lib: Vec<LibFile>,
    pub libraries: Vec<Library>,
    /// The languages that may be handed in; any, if empty.
    pub languages: Vec<String>,
    pub code_limit_kib: Option<u64>,
    pub accept_outputs: bool,
    /// The staff's files that start the program.
    pub driver: Vec<File>,
    /// Folders of software that programs may read, beside the system's and their toolchain's.
    pub read: Vec<PathBuf>,
    /// The software that its programs run with. Without one, they get the machine's.
    pub environment: Option<Environment>,
    /// Extra compiler arguments, by language.
    pub flags: BTreeMap<String, Vec<String>>,
}

/// The time, memory and output that one run may use.
#[derive(Debug, Clone)]
pub struct RunLimits {
    pub limits: Limits,
    /// Set where the time limit is still to be worked out from the accepted solutions.
    pub derive_time: Option<TimeRule>,
    /// Why the limit that was worked out may be too low.
    pub time_doubt: Option<String>,
    /// Factors on the time limit, by language.
    pub time_multipliers: BTreeMap<String, f64>,
    /// Whether programs had a folder to write in under the releases where not all did. It changes no run, but it is
    /// part of the fingerprint that stored reports hold.
    pub had_scratch: bool,
}

/// How outputs are judged, and how much of that students are shown.
#[derive(Debug, Clone)]
pub struct Judging {
    pub checker: Checker,
    /// The programs that [`Checker::Program`] runs; all must accept.
    pub checker_tools: Vec<Tool>,
    /// The methods whose calls the command line or the assignment leaves out of the cases.
    pub ignored_methods: Vec<String>,
    /// Whether programs run on a terminal, and their prompts are not compared.
    pub has_prompts: bool,
    pub show_cases: bool,
    /// What students' code may not use, and the penalty for a breach if there is one.
    pub rules: Option<(Rules, Option<Penalty>)>,
}

/// A group of cases that is scored together.
#[derive(Debug, Clone)]
pub struct Tier {
    pub number: usize,
    pub title: String,
    pub points: f64,
    /// Whether `problem.toml` states the points. Otherwise they are a share of what the other tiers leave.
    pub has_own_points: bool,
    pub scoring: Scoring,
    /// Globs that select a suite's tests. If there are none, the tier takes all tests that the other tiers leave.
    pub tests: Vec<String>,
    /// Whether its cases run under the sanitizers.
    pub sanitizes: bool,
    /// Tiers that must pass for this one to score; 0 stands for the samples.
    pub needs: Vec<usize>,
    /// The methods that are meant to have one answer throughout the tier, which `grader verify` otherwise rejects.
    pub constant_answers: Vec<String>,
    /// The cases that are generated: each name with the generator's arguments.
    pub generate: BTreeMap<String, String>,
    pub cases: Vec<Case>,
}

/// What decides whether an output is right: a built-in comparison, or the problem's checker programs.
#[derive(Debug, Clone, PartialEq)]
pub enum Checker {
    BuiltIn(Rule),
    Program { args: Vec<String> },
}

impl Checker {
    /// The rule for comparing two programs' outputs with each other. A checker that is not symmetric falls back to
    /// comparing lines.
    pub fn between_outputs(&self) -> Rule {
        match self {
            Self::Program { .. } | Self::BuiltIn(Rule::Loose(Loose::Contains | Loose::Regex)) => {
                Rule::Lines
            }
            Self::BuiltIn(rule) => *rule,
        }
    }
}

/// How a time limit is derived from the slowest accepted solution: its time is multiplied, and rounded up to a multiple
/// of `resolution` seconds.
#[derive(Debug, Clone, Copy)]
pub struct TimeRule {
    pub multiplier: f64,
    pub resolution: f64,
}

impl TimeRule {
    pub fn limit_for(self, slowest: Duration) -> Duration {
        // Without the slack, rounding could push an exact multiple up by a whole step.
        let steps = (slowest.as_secs_f64() * self.multiplier / self.resolution - 1e-9)
            .ceil()
            .max(1.0);
        Duration::from_millis((steps * self.resolution * 1000.0).round() as u64)
    }
}

/// A file that is put beside every submission.
#[derive(Debug, Clone)]
pub struct LibFile {
    pub file: File,
    /// For a file from a Kattis `include/` folder: the language's code, or `default`. Such a file wins a name clash.
    pub include: Option<String>,
}

/// A third-party library that students were promised.
#[derive(Debug, Clone)]
pub struct Library {
    /// The package by which students import it.
    pub name: String,
    pub package: String,
    pub jar: String,
}

/// How much of a problem to read, and what the command line changes in it.
#[derive(Debug, Clone, Default)]
pub struct Loading {
    pub without_cases: bool,
    pub ignored_methods: Vec<String>,
    pub time_limit: Option<Duration>,
    /// Prefixes for error messages, such as "course.toml:7: ", if a file named the problems or the ignored methods.
    pub problems_at: String,
    pub ignored_at: String,
}

impl Problem {
    /// Loads the problem in a folder, in whichever format it has.
    pub fn load(folder: &Path, loading: &Loading, cache: &Arc<Cache>) -> Result<Self> {
        let name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let blank = Self::blank(name, folder, cache.clone());
        let is_package = !folder.join("problem.toml").exists()
            && (folder.join("problem.yaml").exists() || folder.join("data/secret").is_dir());
        let mut problem = if is_package {
            kattis::load(blank, loading)?
        } else {
            native::load(blank, loading)?
        };
        if let Some(time) = loading.time_limit {
            problem.allowance.limits.time = time;
            problem.allowance.derive_time = None;
        }
        Ok(problem)
    }

    /// What a problem asks for and the names of its methods, even where the rest of the problem is broken.
    pub fn wanted_in(folder: &Path) -> (Wanted, Vec<String>) {
        let manifest = crate::text::read(&folder.join("problem.toml"))
            .ok()
            .and_then(|text| text.parse::<toml::Table>().ok());
        manifest
            .and_then(|manifest| Wanted::in_table(manifest.get("interface")?))
            .unwrap_or_default()
    }

    pub fn wanted(&self) -> Wanted {
        self.task
            .interface()
            .map(Interface::wanted)
            .unwrap_or_default()
    }

    /// The indexes of the ignored methods in the interface.
    fn ignored(&self, interface: &Interface) -> Vec<usize> {
        let is_ignored = |&index: &usize| {
            let name = &interface.methods[index].name;
            self.judging.ignored_methods.contains(name)
        };
        (0..interface.methods.len()).filter(is_ignored).collect()
    }

    /// The interface as students write it, for a starter or a snippet. It has an optional type wherever one of the
    /// problem's cases, or the extra case `more`, has a `null`.
    pub fn sketch(&self, more: Option<&Case>) -> Result<Option<Interface>> {
        let Some(interface) = self.task.interface() else {
            return Ok(None);
        };
        let mut view = interface.sketch();
        for case in self.cases().map(|(_, case)| case).chain(more) {
            case.note_nulls(interface, &mut view)?;
        }
        Ok(Some(view))
    }

    /// A problem with default settings and no cases, for a loader to fill.
    fn blank(name: String, folder: &Path, cache: Arc<Cache>) -> Self {
        Self {
            title: name.clone(),
            name,
            folder: folder.to_owned(),
            task: Task::default(),
            allowance: RunLimits {
                limits: Limits {
                    time: Duration::from_secs(2),
                    memory_mib: 1024,
                    output_mib: 64,
                },
                derive_time: None,
                time_doubt: None,
                time_multipliers: BTreeMap::new(),
                had_scratch: false,
            },
            judging: Judging {
                checker: Checker::BuiltIn(Rule::Lines),
                checker_tools: Vec::new(),
                ignored_methods: Vec::new(),
                has_prompts: false,
                show_cases: false,
                rules: None,
            },
            samples: Vec::new(),
            tiers: Vec::new(),
            rubric: Vec::new(),
            staff_programs: StaffPrograms {
                stress: "{seed} {size}".into(),
                ..StaffPrograms::default()
            },
            conventions: Conventions::NATIVE,
            warnings: Vec::new(),
            cache,
        }
    }

    /// Every case with its tier's number. The samples come first, with `None`.
    pub fn cases(&self) -> impl Iterator<Item = (Option<usize>, &Case)> {
        let scored = self
            .tiers
            .iter()
            .flat_map(|tier| tier.cases.iter().map(|case| (Some(tier.number), case)));
        self.samples.iter().map(|case| (None, case)).chain(scored)
    }

    /// The limits for a program in this language, with its time multiplier applied.
    pub fn limits_for(&self, language: &str) -> Limits {
        let multiplier = self
            .allowance
            .time_multipliers
            .get(language)
            .copied()
            .unwrap_or(1.0);
        Limits {
            time: self.allowance.limits.time.mul_f64(multiplier),
            ..self.allowance.limits
        }
    }

    /// What a report stores about the problem. Only tiers whose number passes `is_selected` are included.
    pub fn info(&self, is_selected: impl Fn(usize) -> bool) -> ProblemInfo {
        let describe = |tier: &Tier| TierInfo {
            tier: tier.number,
            title: tier.title.clone(),
            max_score: Points::new(tier.points),
            scoring: Some(tier.scoring.rule()),
        };
        ProblemInfo {
            name: self.name.clone(),
            title: self.title.clone(),
            fingerprint: self.fingerprint(),
            starter: Some(self.starter_hash()),
            time_limit: self.allowance.limits.time.as_secs_f64(),
            memory_limit: self.allowance.limits.memory_mib,
            show_cases: self.judging.show_cases,
            tiers: self
                .scored_tiers()
                .filter(|tier| is_selected(tier.number))
                .map(describe)
                .collect(),
            rubric: self.rubric.clone(),
            ignored_methods: self.judging.ignored_methods.clone(),
            ..ProblemInfo::default()
        }
    }
}
