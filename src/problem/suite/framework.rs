//! The test framework that a suite uses, and its detection from the suite's files.

use std::fmt;

use super::{Commands, CourseChecker};
use crate::{
    languages::{
        BUILT_IN,
        framework::{Evidence, TestFramework},
    },
    problem::File,
    text,
};

/// What builds and runs a suite.
#[derive(Debug, Clone, PartialEq)]
pub enum Framework {
    BuiltIn(&'static TestFramework),
    /// The commands that `problem.toml` states for a framework that is not built in.
    Other(Commands),
    Checker(CourseChecker),
}

impl PartialEq for TestFramework {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for TestFramework {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Framework {
    /// The frameworks of all built-in languages.
    pub fn built_in() -> impl Iterator<Item = &'static TestFramework> {
        BUILT_IN.iter().flat_map(|language| language.frameworks())
    }

    /// The words that `framework` in `problem.toml` may be.
    pub(super) fn keys() -> Vec<&'static str> {
        Self::built_in()
            .map(|framework| framework.keys[0])
            .collect()
    }

    /// The built-in framework that `problem.toml` calls `key`, ignoring case and punctuation.
    pub fn named(key: &str) -> Option<Self> {
        let is_its = |spelling: &&str| text::squashed(spelling) == text::squashed(key);
        let found = Self::built_in().find(|framework| framework.keys.iter().any(is_its));
        found.map(Self::BuiltIn)
    }

    /// Whether it is the built-in framework that `problem.toml` calls so.
    pub fn is(&self, key: &str) -> bool {
        matches!(self, Self::BuiltIn(framework) if framework.keys[0] == key)
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self, Self::BuiltIn(_))
    }

    pub fn course_checker(&self) -> Option<&CourseChecker> {
        match self {
            Self::Checker(checker) => Some(checker),
            _ => None,
        }
    }

    /// Whether it is a checker that takes the student's folder and grades all of it in one run.
    pub fn is_whole_checker(&self) -> bool {
        self.course_checker().is_some_and(CourseChecker::is_whole)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(framework) => framework.name,
            Self::Other(_) => "the suite's own commands",
            Self::Checker(checker) => checker.name(),
        }
    }

    /// The id of the built-in language that it is for. A suite's own commands may be for any.
    pub fn language_id(&self) -> Option<&'static str> {
        let Self::BuiltIn(framework) = self else {
            return None;
        };
        let language = BUILT_IN
            .iter()
            .find(|language| language.frameworks().contains(framework))?;
        Some(language.grammar().id)
    }

    /// Whether the file has tests for this framework. A suite's own commands may run the tests of any framework, though
    /// hardly the examples in a document.
    pub fn has_tests(&self, file: &File) -> bool {
        let is_more_than_examples = |framework: &TestFramework| {
            (framework.evidence)(framework, std::slice::from_ref(file)) != Evidence::Examples
        };
        match self {
            Self::BuiltIn(framework) => framework.has_tests(file),
            Self::Other(_) | Self::Checker(_) => Self::built_in()
                .any(|framework| framework.has_tests(file) && is_more_than_examples(framework)),
        }
    }

    /// Detects a course's checker, or else the framework that the files point to most strongly. It fails if there is
    /// none, or a tie.
    pub fn detect(files: &[File]) -> Result<Self, String> {
        if let Some(checker) = CourseChecker::detect(files) {
            return Ok(Self::Checker(checker));
        }
        let weighed = Vec::from_iter(
            Self::built_in().map(|framework| (framework, (framework.evidence)(framework, files))),
        );
        let strongest = weighed.iter().map(|&(_, evidence)| evidence).max();
        let used = weighed
            .iter()
            .filter(|&&(_, evidence)| Some(evidence) == strongest && evidence > Evidence::None);
        match Vec::from_iter(used.map(|&(framework, _)| framework))[..] {
            [only] => Ok(Self::BuiltIn(only)),
            [] => Err(format!(
                "there is no test here for {}; for anything else, give its commands in problem.toml: each as a [[test]], or `run` and `results` under [suite]",
                Vec::from_iter(Self::built_in().map(|framework| framework.name)).join(", ")
            )),
            ref several => Err(format!(
                "there are tests for {}; keep one kind, or name the `framework` under [suite] in problem.toml",
                text::listed(several.iter().map(|framework| framework.name))
            )),
        }
    }
}

/// Names the conditions in a file behind which a test went unreported, for the warning about skipped tests.
/// `conditional` has the name and the condition of each test that stands behind one.
pub fn unreported_places(
    file: &File,
    conditional: &[(&str, String)],
    is_reported: impl Fn(&str) -> bool,
) -> Vec<String> {
    let unreported = conditional.iter().filter(|(name, _)| !is_reported(name));
    let mut places = Vec::from_iter(unreported.map(|(_, condition)| {
        text::visible_line(format!("those behind `{condition}` in {}", file.name))
    }));
    places.dedup();
    places
}
