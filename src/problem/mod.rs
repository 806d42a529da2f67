//! What a problem is, and how one is read from its folder. It knows nothing of running.

pub mod calls;
mod case;
pub mod course_json;
mod discover;
pub mod interface;
mod kattis;
mod manifest;
mod native;
mod scoring;

#[cfg(test)]
mod tests;
mod wire;

use std::{
    collections::BTreeMap,
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    cache::Key,
    check::Rule,
    error::{AtPath, Result},
    model::{Limits, Points, ProblemInfo, TierInfo, Verdict},
};
use interface::Interface;

pub use case::{Case, Script, Worth};
pub use discover::{files_under, inputs_without_answers};
pub use scoring::{Aggregate, Group, Node, Scoring};

#[derive(Debug, Clone)]
pub struct Problem {
    pub name: String,
    pub folder: PathBuf,
    pub title: String,
    pub limits: Limits,
    /// Set where the time limit is still to be worked out from the accepted solutions.
    pub derive_time: Option<TimeRule>,
    pub time_multipliers: BTreeMap<String, f64>,
    pub interface: Option<Interface>,
    pub checker: Checker,
    /// The programs that [`Checker::Program`] runs; all must accept.
    pub checker_tools: Vec<Tool>,
    pub samples: Vec<Case>,
    pub tiers: Vec<Tier>,
    pub lib: Vec<LibFile>,
    pub libraries: Vec<Library>,
    /// The languages that may be handed in; any, if empty.
    pub languages: Vec<String>,
    pub code_limit_kib: Option<u64>,
    pub scratch: bool,
    pub show_cases: bool,
    pub accept_outputs: bool,
    pub ignored_methods: Vec<String>,
    pub solutions: Vec<Solution>,
    /// Declared, but not in the folder.
    pub lost_solutions: Vec<String>,
    /// A package's programs that cannot be run, each with the reason.
    pub skipped_programs: Vec<String>,
    pub validators: Vec<Tool>,
    pub generator: Option<Tool>,
    pub drawer: Option<Tool>,
    /// The generator's arguments for `grader stress`.
    pub stress: String,
    pub is_package: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Tier {
    pub number: usize,
    pub title: String,
    pub points: f64,
    pub scoring: Scoring,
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

#[derive(Debug, Clone)]
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A program of the problem's own: one file, or a folder of them.
#[derive(Debug, Clone)]
pub struct Tool {
    pub path: PathBuf,
    pub files: Vec<File>,
}

impl Tool {
    pub fn read(path: &Path) -> Result<Self> {
        let files = if path.is_dir() {
            read_folder(path)?
        } else {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            vec![File {
                name,
                bytes: fs::read(path).reading(path)?,
            }]
        };
        Ok(Self {
            path: path.to_owned(),
            files,
        })
    }

    /// A Kattis program that brings its own `build` or `run` script.
    pub fn is_scripted(&self) -> bool {
        self.path.is_dir()
            && self
                .files
                .iter()
                .any(|file| file.name == "build" || file.name == "run")
    }
}

fn read_folder(folder: &Path) -> Result<Vec<File>> {
    let read = |(name, path): (String, PathBuf)| {
        Ok(File {
            name,
            bytes: fs::read(&path).reading(&path)?,
        })
    };
    files_under(folder)?.into_iter().map(read).collect()
}

pub fn with_files<'a>(key: Key, files: impl IntoIterator<Item = &'a File>) -> Key {
    files
        .into_iter()
        .fold(key, |key, file| key.with(&file.name).with(&file.bytes))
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

#[derive(Debug, Clone)]
pub struct Solution {
    pub name: String,
    pub tool: Tool,
    pub is_reference: bool,
    /// The file or class to start from, where a package names one.
    pub entry: Option<String>,
    /// Whether its times count towards a derived time limit.
    pub sets_time_limit: bool,
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expectation {
    FullMarks,
    TierScores(Vec<f64>),
    /// Of the whole problem, or of the groups that a glob names.
    Total {
        group: Option<String>,
        range: RangeInclusive<f64>,
    },
    /// Some points, but not all.
    Partial,
    /// Every case has a permitted verdict, and one has a required one. `cases` is a glob under `data/`.
    Verdicts {
        cases: Option<String>,
        permitted: Vec<Verdict>,
        required: Vec<Verdict>,
    },
}

/// Whether a package's glob names `path` or a folder above it.
pub fn glob_matches(glob: &str, path: &str) -> bool {
    let matcher = globset::GlobBuilder::new(glob)
        .literal_separator(true)
        .build()
        .map(|glob| glob.compile_matcher());
    matcher.is_ok_and(|matcher| {
        Path::new(path)
            .ancestors()
            .any(|above| matcher.is_match(above))
    })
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
    pub fn load(folder: &Path, loading: &Loading) -> Result<Self> {
        let name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let blank = Self::blank(name, folder);
        let is_package = !folder.join("problem.toml").exists()
            && (folder.join("problem.yaml").exists() || folder.join("data/secret").is_dir());
        let mut problem = if is_package {
            kattis::load(blank, loading)?
        } else {
            native::load(blank, loading)?
        };
        if let Some(time) = loading.time_limit {
            problem.limits.time = time;
            problem.derive_time = None;
        }
        Ok(problem)
    }

    /// The class that a problem asks for and the names of its methods, even where the rest of the problem is broken.
    pub fn class_of(folder: &Path) -> Option<(String, Vec<String>)> {
        let manifest: toml::Table = crate::text::read(&folder.join("problem.toml"))
            .ok()?
            .parse()
            .ok()?;
        let table = manifest.get("interface")?;
        let listed = table
            .get("methods")
            .and_then(toml::Value::as_array)
            .into_iter()
            .flatten();
        let methods =
            listed.filter_map(|method| Some(interface::Method::parse(method.as_str()?).ok()?.name));
        Some((table.get("class")?.as_str()?.to_owned(), methods.collect()))
    }

    fn blank(name: String, folder: &Path) -> Self {
        Self {
            title: name.clone(),
            name,
            folder: folder.to_owned(),
            limits: Limits {
                time: Duration::from_secs(2),
                memory_mib: 1024,
                output_mib: 64,
            },
            derive_time: None,
            time_multipliers: BTreeMap::new(),
            interface: None,
            checker: Checker::BuiltIn(Rule::Lines),
            checker_tools: Vec::new(),
            samples: Vec::new(),
            tiers: Vec::new(),
            lib: Vec::new(),
            libraries: Vec::new(),
            languages: Vec::new(),
            code_limit_kib: None,
            scratch: false,
            show_cases: false,
            accept_outputs: false,
            ignored_methods: Vec::new(),
            solutions: Vec::new(),
            lost_solutions: Vec::new(),
            skipped_programs: Vec::new(),
            validators: Vec::new(),
            generator: None,
            drawer: None,
            stress: "{seed} {size}".into(),
            is_package: false,
            warnings: Vec::new(),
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
        let multiplier = self.time_multipliers.get(language).copied().unwrap_or(1.0);
        Limits {
            time: self.limits.time.mul_f64(multiplier),
            ..self.limits
        }
    }

    /// Adds all that can change a case's result, apart from the case and the submission.
    pub fn with_rules(&self, key: Key) -> Key {
        let key = key.with_debug(&(
            self.limits,
            &self.time_multipliers,
            &self.interface,
            self.scratch,
        ));
        let key = key.with_debug(&(&self.libraries, &self.languages, self.code_limit_kib));
        let key = self.lib.iter().fold(key, |key, lib| {
            with_files(key.with_debug(&lib.include), [&lib.file])
        });
        with_files(key, self.checker_tools.iter().flat_map(|tool| &tool.files))
    }

    pub fn info(&self, is_selected: impl Fn(usize) -> bool) -> ProblemInfo {
        let key = self
            .cases()
            .fold(self.with_rules(Key::default()), |key, (tier, case)| {
                key.with_debug(&tier).with(&case.name).with(&case.key)
            });
        let key = self.tiers.iter().fold(key, |key, tier| {
            key.with_debug(&(tier.points, &tier.scoring, &tier.needs))
        });
        let describe = |tier: &Tier| TierInfo {
            tier: tier.number,
            title: tier.title.clone(),
            max_score: Points::new(tier.points),
        };
        ProblemInfo {
            name: self.name.clone(),
            title: self.title.clone(),
            fingerprint: key.finish(),
            time_limit: self.limits.time.as_secs_f64(),
            memory_limit: self.limits.memory_mib,
            show_cases: self.show_cases,
            tiers: self
                .tiers
                .iter()
                .filter(|tier| is_selected(tier.number))
                .map(describe)
                .collect(),
            ignored_methods: self.ignored_methods.clone(),
            ..ProblemInfo::default()
        }
    }
}
