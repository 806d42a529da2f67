//! Problems whose cases are unit tests. Each test grades one small class, since a framework is slow to set up.

mod checkers;
mod commands;
mod compiled;
pub mod differential;
mod files;
mod frameworks;
mod java;
mod python;
mod python_plain;
mod settings;
mod student_tests;
mod test_commands;

use serde_json::Value;

use crate::workspace::{Workspace, cases, result, verdicts};

pub type Files<'f> = &'f [(&'f str, &'f str)];

/// The problem `calc`.
pub fn with_suite(manifest: &str, suite: Files, reference: Files) -> Workspace {
    let workspace = Workspace::new();
    if !manifest.is_empty() {
        workspace.write("problems/calc/problem.toml", manifest);
    }
    for (folder, files) in [("suite", suite), ("solutions/reference", reference)] {
        for (name, text) in files {
            workspace.write(&format!("problems/calc/{folder}/{name}"), text);
        }
    }
    workspace
}

pub fn hand_in(workspace: &Workspace, student: &str, files: Files) {
    for (name, text) in files {
        workspace.write(&format!("submissions/{student}/{name}"), text);
    }
}

pub struct Class(pub Value);

impl Class {
    #[track_caller]
    pub fn of(workspace: &Workspace) -> Self {
        Self(workspace.grader("batch --json").exits(0).json())
    }

    #[track_caller]
    pub fn result(&self, student: &str) -> &Value {
        result(&self.0, student, "calc")
    }

    /// The verdicts in the tests' order, with blanks between.
    #[track_caller]
    pub fn gets(&self, student: &str, expected: &str) -> &Self {
        let result = self.result(student);
        assert_eq!(verdicts(result).join(" "), expected, "{result:#}");
        self
    }

    #[track_caller]
    pub fn scores(&self, student: &str, score: impl Into<Value>) -> &Self {
        let result = self.result(student);
        assert_eq!(result["score"], score.into(), "{result:#}");
        self
    }

    /// `field` of the one case whose name ends so.
    #[track_caller]
    pub fn tells(&self, student: &str, name: &str, field: &str, words: &str) -> &Self {
        let all = cases(self.result(student));
        let case = all
            .iter()
            .find(|case| case["name"].as_str().unwrap().ends_with(name));
        let case = case.unwrap_or_else(|| panic!("no {name} in {all:?}"));
        assert!(
            case[field].as_str().unwrap_or_default().contains(words),
            "no `{words}` in {case:#}"
        );
        self
    }
}

pub fn page(workspace: &Workspace, student: &str) -> String {
    workspace.read(&format!("reports/feedback/{student}.html"))
}

/// Every hidden test has this value in it.
pub const SECRET: &str = "4711";

#[track_caller]
pub fn assert_pages_keep_the_secret(workspace: &Workspace, class: &Class) {
    for result in class.0["results"].as_array().unwrap() {
        let page = page(workspace, result["student"].as_str().unwrap());
        assert!(!page.contains(SECRET), "{page}");
    }
    assert!(class.0.to_string().contains(SECRET));
}
