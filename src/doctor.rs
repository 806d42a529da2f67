//! `grader doctor` finds out what this machine can grade: its isolation, its languages and its test frameworks.
//!
//! Each language runs its self-test in the real sandbox, so a broken toolchain shows before a class is graded.

use std::path::Path;

use serde::Serialize;

use crate::{
    build::{Builder, Target},
    cache::Cache,
    error::Result,
    judge::default_jobs,
    languages::{Language, Languages},
    sandbox::{Ability, Isolation, Sandbox},
};

/// The outcome of checking one language or framework.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&'static str")]
pub enum State {
    Works,
    /// It is installed, but has no self-test.
    Untested,
    /// It is not installed, or cannot be used here.
    Unavailable,
    /// It is installed, and its self-test failed.
    Fails,
}

impl From<State> for &'static str {
    fn from(state: State) -> Self {
        match state {
            State::Works => "ok",
            State::Untested => "untested",
            State::Unavailable => "unavailable",
            State::Fails => "FAILED",
        }
    }
}

/// The report's entry for one language or framework.
#[derive(Serialize)]
pub struct Check {
    /// A language's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<String>,
    pub name: String,
    pub version: String,
    pub state: State,
    /// What is wrong and how to fix it. It is empty if all is well.
    pub message: String,
}

/// Something that an ordinary machine gives a program, and whether runs have it here.
#[derive(Serialize)]
pub struct Feature {
    pub name: &'static str,
    pub is_given: bool,
}

/// The features that the report lists. Each has the ability that it needs, unless every kind of isolation gives it.
const FEATURES: [(&str, Option<Ability>); 10] = [
    ("a writable working folder, HOME and TMPDIR", None),
    ("its own /tmp and /dev/shm", Some(Ability::TemporaryFolders)),
    ("modes, times, links, locks and copies", None),
    (
        "moving files between its folders",
        Some(Ability::MovingFiles),
    ),
    ("child processes", None),
    ("terminals", Some(Ability::Terminals)),
    (
        "shared memory and message queues",
        Some(Ability::SharedMemory),
    ),
    ("loopback", Some(Ability::Loopback)),
    ("Unix sockets", Some(Ability::UnixSockets)),
    ("the installed software", None),
];

/// The whole report of `grader doctor`.
#[derive(Serialize)]
pub struct Health {
    pub isolation: String,
    pub features: Vec<Feature>,
    pub jobs: usize,
    pub languages: Vec<Check>,
    /// The test frameworks and the sanitizers. One that is missing affects only the problems that need it.
    pub frameworks: Vec<Check>,
    /// There is no sandbox, though one was asked for.
    #[serde(skip)]
    pub is_open: bool,
}

fn check_language(builder: &Builder, language: &Language) -> Check {
    let version = builder.version(language);
    let tested = version
        .clone()
        .and_then(|_| builder.self_test(language, &Default::default()));
    Check {
        language: Some(language.id.clone()),
        name: language.name.clone(),
        state: match &tested {
            Ok(()) if language.has_self_test() => State::Works,
            Ok(()) => State::Untested,
            Err(_) if version.is_err() && !language.is_installed() => State::Unavailable,
            Err(_) => State::Fails,
        },
        version: version.unwrap_or_default(),
        message: tested
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default(),
    }
}

impl Health {
    /// Runs all checks for the workspace at `root`.
    pub fn check(root: &Path, launcher: &Path, confine: bool) -> Result<Self> {
        let (cache, languages) = (
            Cache::open(root)?,
            Languages::load(&root.join("languages"))?,
        );
        let sandbox = Sandbox::new(launcher, confine, &cache)?;
        let builder = Builder::new(
            &sandbox,
            &cache,
            &languages,
            crate::workspace::private_folders(root, &[]),
        );
        let sanitized = Target::default().sanitized();
        let with_sanitizers = languages
            .all()
            .iter()
            .rfind(|language| sanitized.sanitizes(language));
        let sanitizers = with_sanitizers.map(|language| {
            (
                "sanitizers",
                builder
                    .prove_sanitizers(language)
                    .and_then(|()| builder.version(language)),
            )
        });
        let framework = |(name, version): (&str, Result<String>)| Check {
            language: None,
            name: name.to_owned(),
            state: if version.is_ok() {
                State::Works
            } else {
                State::Unavailable
            },
            message: version
                .as_ref()
                .err()
                .map(ToString::to_string)
                .unwrap_or_default(),
            version: version.unwrap_or_default(),
        };
        Ok(Self {
            isolation: sandbox.isolation().to_string(),
            features: Vec::from_iter(FEATURES.map(|(name, ability)| Feature {
                name,
                is_given: ability.is_none_or(|ability| sandbox.isolation().gives(ability)),
            })),
            jobs: default_jobs(1024),
            languages: languages
                .all()
                .iter()
                .map(|language| check_language(&builder, language))
                .collect(),
            frameworks: builder
                .frameworks()
                .into_iter()
                .chain(sanitizers)
                .map(framework)
                .collect(),
            is_open: confine && matches!(sandbox.isolation(), Isolation::Unconfined(_)),
        })
    }

    /// Whether the sandbox is missing or an installed language is broken.
    pub fn has_fault(&self) -> bool {
        self.is_open
            || self
                .languages
                .iter()
                .any(|check| check.state == State::Fails)
    }
}
