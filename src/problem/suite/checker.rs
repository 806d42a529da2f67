//! A course's own checker, which takes the place of a test framework: the commands in `[[test]]` tables, a Gradescope
//! autograder, or check50's checks.

use std::time::Duration;

use regex::Regex;

use super::settings::command;
use crate::{
    error::suggest,
    problem::{File, manifest::time_limit},
    section::Section,
    stored_form::{StoredForm, tuple},
};

/// The script that starts a Gradescope autograder.
pub const RUN_AUTOGRADER: &str = "run_autograder";
const CHECK50_SETTINGS: [&str; 2] = [".cs50.yml", ".cs50.yaml"];

/// What decides the tests of a suite that has no test framework.
#[derive(Debug, Clone, PartialEq)]
pub enum CourseChecker {
    /// `build` runs once for each hand-in, and then each test's command in a copy of the result.
    Commands {
        build: Vec<String>,
        tests: Vec<CommandTest>,
    },
    Gradescope,
    Check50,
}

/// One `[[test]]` table.
#[derive(Debug, Clone, PartialEq)]
pub struct CommandTest {
    pub name: String,
    pub run: Vec<String>,
    pub points: Option<f64>,
    /// The names of earlier tests that must pass for this one to run.
    pub needs: Vec<String>,
    pub measure: Option<Measure>,
    pub time_limit: Option<Duration>,
}

/// How a number in a command's output becomes a share of the test's points.
#[derive(Debug, Clone)]
pub struct Measure {
    /// Its one group captures the number.
    pub pattern: Regex,
    /// The number that earns all points. It may lie above or below `zero`.
    pub full: f64,
    pub zero: f64,
}

impl PartialEq for Measure {
    fn eq(&self, other: &Self) -> bool {
        self.stored_form() == other.stored_form()
    }
}

impl Measure {
    /// The share of the points that a number earns, from 0 to 1.
    pub fn share(&self, number: f64) -> f64 {
        ((number - self.zero) / (self.full - self.zero)).clamp(0.0, 1.0)
    }

    fn read(mut table: Section) -> Option<Self> {
        let pattern = table.parsed("pattern", |text| {
            let pattern = regex::RegexBuilder::new(text).multi_line(true).build();
            let pattern = pattern.map_err(|_| "it is not a regular expression")?;
            match pattern.captures_len() {
                2 => Ok(pattern),
                _ => Err(
                    r"put the number, and nothing else, in round brackets: 'Score: (\d+)'".into(),
                ),
            }
        });
        let [full, zero] =
            ["full", "zero"].map(|key| table.get_if(key, "a number", |n: &f64| n.is_finite()));
        let has = |key: &str| table.keys().contains(&key.into());
        if !has("pattern") || !has("full") {
            let example = r"{ pattern = 'Score: (\d+)', full = 50, zero = 0 }";
            table.complain("pattern", format!("write `measure` as in {example}"));
        }
        let (pattern, full, zero) = (pattern?, full?, zero.unwrap_or(0.0));
        if full == zero {
            table.complain("full", "`full` and `zero` must differ");
        }
        Some(Self {
            pattern,
            full,
            zero,
        })
    }
}

impl CommandTest {
    /// Reads one table. `earlier` are the tests above it.
    fn read(mut table: Section, earlier: &[Self]) -> Option<Self> {
        let name = table.get_if("name", "text in quotes, on one line", |name: &String| {
            !name.trim().is_empty() && !name.contains(char::is_control)
        });
        let run = command(&mut table, "run");
        let points = table.get_if("points", "a number from 0 to 1000000", |points| {
            (0.0..=1e6).contains(points)
        });
        let needs = table.texts("needs", "a list of the names of earlier tests");
        let measure = table.table("measure").and_then(Measure::read);
        let time_limit = time_limit(&mut table);
        let Some(name) = name.filter(|_| !run.is_empty()) else {
            let example = "name = \"Card\" and run = \"make test\"";
            table.complain("name", format!("a [[test]] needs both, as in {example}"));
            return None;
        };
        let (name, needs) = (name.trim().to_owned(), needs.unwrap_or_default());
        let names = Vec::from_iter(earlier.iter().map(|test| &test.name));
        if names.contains(&&name) {
            let cause = format!("another test is called {name} too; give each its own name");
            table.complain("name", cause);
        }
        for need in needs.iter().filter(|need| !names.contains(need)) {
            let advice = suggest(need, &names);
            table.complain(
                "needs",
                format!("no test above is called `{need}`; {advice}"),
            );
        }
        let has_points = table.keys().contains(&"points".into());
        if earlier
            .first()
            .is_some_and(|first| first.points.is_some() != has_points)
        {
            table.complain("points", "give `points` to every [[test]], or to none");
        }
        Some(Self {
            name,
            run,
            points,
            needs,
            measure,
            time_limit,
        })
    }

    /// Reads all `[[test]]` tables, in order.
    pub(super) fn read_all(tables: Vec<Section>) -> Vec<Self> {
        let mut tests = Vec::new();
        for table in tables {
            let test = Self::read(table, &tests);
            tests.extend(test);
        }
        tests
    }
}

impl CourseChecker {
    /// The checker that a suite's files are, if the file that marks one lies at their top.
    pub(super) fn detect(files: &[File]) -> Option<Self> {
        let has = |name: &str| files.iter().any(|file| file.name == name);
        if has(RUN_AUTOGRADER) {
            Some(Self::Gradescope)
        } else {
            CHECK50_SETTINGS
                .into_iter()
                .any(has)
                .then_some(Self::Check50)
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Commands { .. } => "the commands in problem.toml",
            Self::Gradescope => "a Gradescope autograder",
            Self::Check50 => "check50",
        }
    }

    /// Whether it is a whole checker, which decides all tests in one run. Its files and the student's lie in two
    /// folders, so that their names cannot clash.
    pub fn is_whole(&self) -> bool {
        !matches!(self, Self::Commands { .. })
    }

    /// The time limit where the problem states none. A command may compile as well as test, and a whole checker gets
    /// the time that Gradescope gives it.
    pub fn default_time_limit(&self) -> Duration {
        Duration::from_secs(match self {
            Self::Commands { .. } => 60,
            Self::Gradescope | Self::Check50 => 600,
        })
    }
}

impl StoredForm for Measure {
    fn stored_form(&self) -> String {
        tuple(&[&self.pattern.to_string(), &self.full, &self.zero])
    }
}

impl StoredForm for CommandTest {
    fn stored_form(&self) -> String {
        tuple(&[
            &self.name,
            &self.run,
            &self.points,
            &self.needs,
            &self.measure,
            &self.time_limit,
        ])
    }
}

impl StoredForm for CourseChecker {
    fn stored_form(&self) -> String {
        match self {
            Self::Commands { build, tests } => tuple(&[build, tests]),
            Self::Gradescope => "Gradescope".into(),
            Self::Check50 => "Check50".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measure_is_linear_in_either_direction_and_stops_at_its_ends() {
        for (full, zero, number, share) in [
            (300.0, 600.0, 450.0, 0.5),
            (300.0, 600.0, 100.0, 1.0),
            (300.0, 600.0, 900.0, 0.0),
            (40.0, 0.0, 10.0, 0.25),
            (40.0, 0.0, 50.0, 1.0),
            (40.0, 0.0, -5.0, 0.0),
        ] {
            let pattern = crate::text::pattern("(.)");
            assert_eq!(
                Measure {
                    pattern,
                    full,
                    zero
                }
                .share(number),
                share
            );
        }
    }
}
