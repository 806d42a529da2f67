//! A suite's test framework, and how its files tell which one that is.

use std::fmt;

use super::Commands;
use crate::{
    build::suite::framework::{Evidence, TestFramework},
    languages::BUILT_IN,
    problem::File,
    text,
};

/// What builds and runs a suite.
#[derive(Debug, Clone, PartialEq)]
pub enum Framework {
    BuiltIn(&'static TestFramework),
    /// The commands that `problem.toml` states.
    Other(Commands),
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
    pub fn built_in() -> impl Iterator<Item = &'static TestFramework> {
        BUILT_IN.iter().flat_map(|language| language.frameworks())
    }

    /// The words that `framework` in `problem.toml` may be.
    pub(super) fn keys() -> Vec<&'static str> {
        Self::built_in()
            .map(|framework| framework.keys[0])
            .collect()
    }

    pub fn named(key: &str) -> Option<Self> {
        let is_its = |own: &&str| text::squashed(own) == text::squashed(key);
        let found = Self::built_in().find(|framework| framework.keys.iter().any(is_its));
        found.map(Self::BuiltIn)
    }

    /// Whether it is the built-in framework that `problem.toml` calls so.
    pub fn is(&self, key: &str) -> bool {
        matches!(self, Self::BuiltIn(framework) if framework.keys[0] == key)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(framework) => framework.name,
            Self::Other(_) => "the suite's own commands",
        }
    }

    /// The id of the built-in language that it is for. A suite's own commands may be for any.
    pub fn language_id(&self) -> Option<&'static str> {
        let Self::BuiltIn(own) = self else {
            return None;
        };
        let language = BUILT_IN
            .iter()
            .find(|language| language.frameworks().contains(own))?;
        Some(language.grammar().id)
    }

    /// A suite's own commands may run the tests of any framework, but hardly the examples in a document.
    pub fn has_tests(&self, file: &File) -> bool {
        let is_more_than_examples = |own: &TestFramework| {
            (own.evidence)(own, std::slice::from_ref(file)) != Evidence::Examples
        };
        match self {
            Self::BuiltIn(framework) => framework.has_tests(file),
            Self::Other(_) => {
                Self::built_in().any(|own| own.has_tests(file) && is_more_than_examples(own))
            }
        }
    }

    /// The one framework that the files point to most strongly.
    pub fn detect(files: &[File]) -> Result<Self, String> {
        let weighed = Vec::from_iter(Self::built_in().map(|own| (own, (own.evidence)(own, files))));
        let strongest = weighed.iter().map(|&(_, evidence)| evidence).max();
        let used = weighed
            .iter()
            .filter(|&&(_, evidence)| Some(evidence) == strongest && evidence > Evidence::None);
        match Vec::from_iter(used.map(|&(framework, _)| framework))[..] {
            [only] => Ok(Self::BuiltIn(only)),
            [] => Err(format!(
                "there is no test here for {}; for any other framework, give `run` and `results` under [suite] in problem.toml",
                Vec::from_iter(Self::built_in().map(|own| own.name)).join(", ")
            )),
            ref several => Err(format!(
                "there are tests for {}; keep one kind, or name the `framework` under [suite] in problem.toml",
                text::listed(several.iter().map(|framework| framework.name))
            )),
        }
    }
}

/// Names the tests that stand behind a condition in a file, for the warning about skipped tests.
pub fn unreported_place(condition: &str, file: &File) -> String {
    text::visible_line(format!("those behind `{condition}` in {}", file.name))
}
