//! Reads a suite's settings from `problem.toml`: its framework or its own commands, and the globs that select tests.

use std::path::Path;

use super::{CommandTest, Commands, CourseChecker, Framework, Results, is_in};
use crate::{error::suggest, section::Section};

/// The suite's settings in `problem.toml`.
#[derive(Default)]
pub struct SuiteSettings {
    pub(super) framework: Option<Framework>,
    pub(super) samples: Vec<String>,
    pub(super) skip: Vec<String>,
}

const GLOBS: &str = "a list such as [\"*test_add*\"]";

/// Reads a table's `tests`, a list of globs over test names.
pub fn globs(table: &mut Section) -> Vec<String> {
    let globs = table.texts("tests", GLOBS);
    if globs.as_ref().is_some_and(Vec::is_empty) {
        table.complain("tests", format!("`tests` must be {GLOBS}"));
    }
    globs.unwrap_or_default()
}

/// Reads a command, which is empty if the key is absent. A single string with spaces is run by the shell.
pub(super) fn command(table: &mut Section, key: &str) -> Vec<String> {
    let argv = table.texts(key, "a list of words, such as [\"make\", \"test\"]");
    match &argv.unwrap_or_default()[..] {
        [line] if line.contains(char::is_whitespace) => {
            vec!["sh".into(), "-c".into(), line.clone()]
        }
        argv => argv.to_vec(),
    }
}

/// Reads the custom commands in `[suite]`, if there are any.
fn commands(table: &mut Section) -> Option<Commands> {
    let [build, run, run_one] = ["build", "run", "run_one"].map(|key| command(table, key));
    let results = table.parsed("results", |word| match word {
        "tap" => Ok(Results::Tap),
        "junit" => Ok(Results::JunitXml),
        _ => Err("write \"tap\" or \"junit\"".into()),
    });
    if !run_one.is_empty() && !run_one.iter().any(|word| word == "{test}") {
        table.complain(
            "run_one",
            "`run_one` needs a word for the test's name, as in [\"./test\", \"{test}\"]",
        );
    }
    if run.is_empty() && build.is_empty() && run_one.is_empty() && results.is_none() {
        return None;
    } else if run.is_empty() || !table.keys().contains(&"results".into()) {
        table.complain("run", "commands of your own need both `run`, such as [\"./test\"], and `results`, \"tap\" or \"junit\"");
    }
    Some(Commands {
        build,
        run,
        run_one,
        results: results.unwrap_or(Results::Tap),
    })
}

impl SuiteSettings {
    /// Reads `[suite]`, `[[test]]` and `[samples]` from the top table of the problem in `folder`.
    pub fn read(root: &mut Section, folder: &Path) -> Self {
        let (mut stated, mut build) = (Self::default(), Vec::new());
        let tests = CommandTest::read_all(root.tables("test"));
        if let Some(mut table) = root.table("suite") {
            stated.skip = table.texts("skip", GLOBS).unwrap_or_default();
            if root.keys().contains(&"test".into()) {
                build = command(&mut table, "build");
            } else {
                let named = table.parsed("framework", |word| {
                    Framework::named(word).ok_or_else(|| suggest(word, &Framework::keys()))
                });
                let custom = commands(&mut table).map(Framework::Other);
                if named.is_some() && custom.is_some() {
                    table.complain("framework", "keep either `framework` or your own commands");
                }
                stated.framework = named.or(custom);
            }
        }
        if !tests.is_empty() {
            stated.framework = Some(Framework::Checker(CourseChecker::Commands { build, tests }));
        }
        if let Some(mut table) = root.table("samples") {
            stated.samples = globs(&mut table);
        }
        for key in ["suite", "samples"] {
            if root.is_table(key) && !is_in(folder) {
                root.complain(
                    key,
                    format!("[{key}] is for unit tests; put them in a folder called suite"),
                );
            }
        }
        stated
    }
}
