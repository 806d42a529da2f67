//! Rule 2, "the framework decides": each test's result here equals that of the framework's plain command.
//!
//! This is the harness. Each framework's suites and its plain command are in a file of their own.

use std::{path::Path, process::Command};

use serde_json::Value;

use super::{Class, Files, hand_in, with_suite};
use crate::workspace::{Workspace, cases};

/// One test, as the plain command reports it. A test that the reference skips is left out.
#[derive(Debug, Clone)]
pub struct Plain {
    /// As our reports name it, without the number that tells apart tests of one name.
    pub name: String,
    pub passes: bool,
    /// Where the framework gives points.
    pub score: Option<f64>,
}

impl Plain {
    pub fn new(name: impl Into<String>, passes: bool) -> Self {
        Self {
            name: name.into(),
            passes,
            score: None,
        }
    }
}

pub struct Comparison<'c> {
    pub manifest: &'c str,
    pub suite: Files<'c>,
    pub reference: Files<'c>,
    pub hand_ins: &'c [(&'c str, Files<'c>)],
    /// Runs the framework in a folder with a hand-in's files and the suite's, and reads its report.
    pub plain: fn(&Path) -> Vec<Plain>,
}

/// What a line for the shell prints in a folder. It may fail, as a framework does with any of its tests.
pub fn shell(folder: &Path, line: &str) -> String {
    let mut command = Command::new("sh");
    let output = command.args(["-c", line]).current_dir(folder).output();
    let output = output.unwrap();
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Numbers the second and later tests of one name, as our reports do.
fn numbered(tests: Vec<Plain>) -> Vec<Plain> {
    let with_number = |(index, test): (usize, &Plain)| {
        let earlier = tests[..index].iter().filter(|own| own.name == test.name);
        let name = match earlier.count() {
            0 => test.name.clone(),
            count => format!("{} #{}", test.name, count + 1),
        };
        Plain { name, ..*test }
    };
    tests.iter().enumerate().map(with_number).collect()
}

fn our_score(case: &Value) -> f64 {
    let usual = match case["verdict"] == "AC" {
        true => case["test"]["points"].as_f64().unwrap(),
        false => 0.0,
    };
    case["score"].as_f64().unwrap_or(usual)
}

impl Comparison<'_> {
    fn run_plainly(&self, files: Files) -> Vec<Plain> {
        let folder = Workspace::new();
        let is_starter = |name: &str| self.reference.iter().any(|(own, _)| *own == name);
        let staffs = self.suite.iter().filter(|(name, _)| !is_starter(name));
        for (name, text) in files.iter().chain(staffs) {
            folder.write(name, text);
        }
        numbered((self.plain)(&folder.path("")))
    }

    /// Grades the reference and each hand-in both ways, and returns our results.
    #[track_caller]
    pub fn assert_same(&self) -> (Workspace, Class) {
        let workspace = with_suite(self.manifest, self.suite, self.reference);
        hand_in(&workspace, "reference", self.reference);
        for (student, files) in self.hand_ins {
            hand_in(&workspace, student, files);
        }
        let class = Class::of(&workspace);
        let listed = self.run_plainly(self.reference);
        assert!(!listed.is_empty(), "the plain command ran no test");
        self.assert_student(&class, "reference", &listed, &listed);
        for (student, files) in self.hand_ins {
            self.assert_student(&class, student, &listed, &self.run_plainly(files));
        }
        (workspace, class)
    }

    #[track_caller]
    fn assert_student(&self, class: &Class, student: &str, listed: &[Plain], plain: &[Plain]) {
        let result = class.result(student);
        let has_new_names = plain
            .iter()
            .any(|own| listed.iter().all(|test| test.name != own.name));
        let of_plain = |(index, test): (usize, &Plain)| {
            // The framework may name a test after a student's object. One that it did not run has failed.
            let own = match has_new_names && plain.len() == listed.len() {
                true => plain.get(index),
                false => plain.iter().find(|own| own.name == test.name),
            };
            let score = test.score.and(own.map_or(Some(0.0), |own| own.score));
            (test.name.clone(), own.is_some_and(|own| own.passes), score)
        };
        let of_ours = |case: &Value| {
            let name = case["name"].as_str().unwrap().to_owned();
            let test = listed.iter().find(|test| test.name == name);
            let score = test.and_then(|test| test.score).map(|_| our_score(case));
            (name, case["verdict"] == "AC", score)
        };
        let mut theirs = Vec::from_iter(listed.iter().enumerate().map(of_plain));
        let mut ours = Vec::from_iter(
            cases(result)
                .into_iter()
                .chain(result["samples"].as_array().unwrap())
                .map(of_ours),
        );
        theirs.sort_by(|a, b| a.0.cmp(&b.0));
        ours.sort_by(|a, b| a.0.cmp(&b.0));
        assert_eq!(ours, theirs, "{student}: {result:#}");
        assert!(result["score"].is_number(), "{student}: {result:#}");
    }
}
