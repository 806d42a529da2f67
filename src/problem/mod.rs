//! What a problem is, and how one is read from its folder. It knows nothing of running.

pub mod answers;
pub mod calls;
mod case;
mod content;
mod conventions;
pub mod course_json;
mod discover;
mod files;
mod fingerprint;
mod hand_in;
pub mod interface;
mod kattis;
mod kind;
mod kit;
mod manifest;
mod native;
mod scoring;
mod script;
mod setup;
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
    model::{Limits, Penalty, Points, ProblemInfo, RubricItem, TierInfo},
    rules::Rules,
};
use interface::{Interface, Wanted};

pub use case::{Case, Worth};
pub use conventions::Conventions;
pub use discover::cases_without_answers;
pub use files::{File, Tool, read_whole_folder, with_files};
pub use hand_in::Pattern;
pub use kind::{Interaction, Tests};
pub use kit::{Expectation, Kit, Solution, glob_matches};
pub use scoring::{Aggregate, Group, Node, Scoring};
pub use script::{Listing, Script, Steps};
pub use setup::{Exit, Setup};
pub use wire::PRINT_MARK;

#[derive(Debug, Clone)]
pub struct Problem {
    pub name: String,
    pub folder: PathBuf,
    pub title: String,
    pub task: Task,
    pub allowance: Allowance,
    pub judging: Judging,
    pub samples: Vec<Case>,
    pub tiers: Vec<Tier>,
    pub rubric: Vec<RubricItem>,
    pub kit: Kit,
    pub conventions: Conventions,
    pub warnings: Vec<String>,
    /// For what is known of its cases, and for those that are too large to hold.
    cache: Arc<Cache>,
}

/// What students hand in, and what it is built with.
#[derive(Debug, Clone, Default)]
pub struct Task {
    /// The files that students hand in. If it is empty, they are found by their names and their content.
    pub hand_in: Vec<Pattern>,
    pub tests: Tests,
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
    /// More words for a language's compiler.
    pub flags: BTreeMap<String, Vec<String>>,
}

/// What a run may use.
#[derive(Debug, Clone)]
pub struct Allowance {
    pub limits: Limits,
    /// Set where the time limit is still to be worked out from the accepted solutions.
    pub derive_time: Option<TimeRule>,
    /// Why the limit that was worked out may be too low.
    pub time_doubt: Option<String>,
    pub time_multipliers: BTreeMap<String, f64>,
    /// Whether programs had a folder to write in under the releases where not all did. It changes no run, but it is
    /// part of the fingerprint that stored reports hold.
    pub had_scratch: bool,
}

/// How outputs are judged, and told.
#[derive(Debug, Clone)]
pub struct Judging {
    pub checker: Checker,
    /// The programs that [`Checker::Program`] runs; all must accept.
    pub checker_tools: Vec<Tool>,
    pub ignored_methods: Vec<String>,
    pub show_cases: bool,
    /// With what a breach of them costs, if anything.
    pub rules: Option<(Rules, Option<Penalty>)>,
}

#[derive(Debug, Clone)]
pub struct Tier {
    pub number: usize,
    pub title: String,
    pub points: f64,
    /// Or else it has a share of what the others leave.
    pub has_own_points: bool,
    pub scoring: Scoring,
    /// Globs over a suite's tests; if empty, all that the other tiers leave.
    pub tests: Vec<String>,
    pub sanitizes: bool,
    /// Tiers that must pass for this one to score; 0 stands for the samples.
    pub needs: Vec<usize>,
    pub constant_answers: Vec<String>,
    /// Case names, each with the generator's arguments.
    pub generate: BTreeMap<String, String>,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Checker {
    BuiltIn(Rule),
    Program { args: Vec<String> },
}

impl Checker {
    /// The rule by which two programs' outputs are alike.
    pub fn between_outputs(&self) -> Rule {
        match self {
            Self::Program { .. } | Self::BuiltIn(Rule::Loose(Loose::Contains | Loose::Regex)) => {
                Rule::Lines
            }
            Self::BuiltIn(rule) => *rule,
        }
    }
}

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
    /// A Kattis `include/` folder: a language's code, or `default`. Such a file wins a name clash.
    pub include: Option<String>,
}

/// A Java library that students were promised.
#[derive(Debug, Clone)]
pub struct Library {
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
    /// "course.toml:7: ", where a file names the problems, or the ignored methods.
    pub problems_at: String,
    pub ignored_at: String,
}

impl Problem {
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

    fn ignored(&self, interface: &Interface) -> Vec<usize> {
        let is_ignored = |&index: &usize| {
            let name = &interface.methods[index].name;
            self.judging.ignored_methods.contains(name)
        };
        (0..interface.methods.len()).filter(is_ignored).collect()
    }

    /// The interface as students write it, for a starter or a snippet. `more` is a case beside the problem's own.
    pub fn sketch(&self, more: Option<&Case>) -> Result<Option<Interface>> {
        let Some(interface) = self.task.interface() else {
            return Ok(None);
        };
        let mut sketch = interface.sketch();
        for case in self.cases().map(|(_, case)| case).chain(more) {
            case.note_nulls(interface, &mut sketch)?;
        }
        Ok(Some(sketch))
    }

    fn blank(name: String, folder: &Path, cache: Arc<Cache>) -> Self {
        Self {
            title: name.clone(),
            name,
            folder: folder.to_owned(),
            task: Task::default(),
            allowance: Allowance {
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
                show_cases: false,
                rules: None,
            },
            samples: Vec::new(),
            tiers: Vec::new(),
            rubric: Vec::new(),
            kit: Kit {
                stress: "{seed} {size}".into(),
                ..Kit::default()
            },
            conventions: Conventions::OWN,
            warnings: Vec::new(),
            cache,
        }
    }

    /// Samples first, under `None`, then each tier's cases under its number.
    pub fn cases(&self) -> impl Iterator<Item = (Option<usize>, &Case)> {
        let scored = self
            .tiers
            .iter()
            .flat_map(|tier| tier.cases.iter().map(|case| (Some(tier.number), case)));
        self.samples.iter().map(|case| (None, case)).chain(scored)
    }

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
                .tiers
                .iter()
                .filter(|tier| is_selected(tier.number))
                .map(describe)
                .collect(),
            rubric: self.rubric.clone(),
            ignored_methods: self.judging.ignored_methods.clone(),
            ..ProblemInfo::default()
        }
    }
}
