//! `grader handout`: what it writes and refuses, and its self-checks against the grader's own verdicts.

mod calls;
mod checkers;
mod folder;
mod frameworks;
mod programs;
mod suites;

use std::{collections::BTreeMap, fs, process::Command};

use crate::{
    run::support::only_result,
    workspace::{Ran, Workspace, repository},
};

/// A student's folder may have any name.
const OUT: &str = "my work é";

/// A handout in the folder `OUT`, used as a student would use it.
struct Handout<'h> {
    workspace: &'h Workspace,
    problem: &'h str,
    language: &'h str,
}

impl<'h> Handout<'h> {
    /// Writes it, and compiles its check.
    #[track_caller]
    fn new(workspace: &'h Workspace, problem: &'h str, language: &'h str) -> Self {
        let _ = fs::remove_dir_all(workspace.path(OUT));
        workspace
            .grader(&format!("handout {problem} {language} --out '{OUT}'"))
            .exits(0);
        let handout = Self {
            workspace,
            problem,
            language,
        };
        match language {
            "c" => handout.run(&["gcc", "check.c", "-o", "check"]).exits(0),
            "cpp" => handout.run(&["g++", "check.cpp", "-o", "check"]).exits(0),
            "rust" => handout
                .run(&["rustc", "check.rs"])
                .exits(0)
                .never_says("warning"),
            _ => return handout,
        };
        handout
    }

    fn run(&self, words: &[&str]) -> Ran {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.workspace.path(OUT));
        command
            .env("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
            .output()
            .unwrap()
            .into()
    }

    fn write(&self, name: &str, source: impl AsRef<[u8]>) -> &Self {
        self.workspace.write(&format!("{OUT}/{name}"), source);
        self
    }

    fn check(&self) -> Ran {
        self.run(match self.language {
            "python" => &["python3", "check.py"],
            "java" => &["java", "Check.java"],
            _ => &["./check"],
        })
    }

    /// The check with this code must pass just the samples that the grader passes.
    #[track_caller]
    fn agrees(&self, name: &str, source: &str) -> Ran {
        let ran = self.write(name, source).check();
        let mut grader = self.workspace.command(&format!(
            "run --json --all-cases --problem {} '{OUT}/{name}'",
            self.problem
        ));
        let result = only_result(&mut grader);
        let samples = result["samples"].as_array().unwrap().iter();
        let graded = BTreeMap::from_iter(samples.map(|case| {
            (
                case["name"].as_str().unwrap().trim_start_matches("sample/"),
                case["verdict"] == "AC",
            )
        }));
        let checked = BTreeMap::from_iter(ran.stdout.lines().filter_map(|line| {
            match line.strip_prefix("FAIL ") {
                Some(failure) => Some((failure.split(": ").next()?, false)),
                None => Some((line.strip_prefix("ok   ")?, true)),
            }
        }));
        assert!(!graded.is_empty(), "{result:#}");
        assert_eq!(
            checked, graded,
            "{}{}{:#}",
            ran.stdout, ran.stderr, result["samples"]
        );
        let status = i32::from(graded.values().any(|passed| !passed));
        ran.exits(status)
    }

    #[track_caller]
    fn holds_no(&self, secret: &str) {
        let found = self.run(&["grep", "-rlF", secret, "."]);
        assert_eq!((found.status, found.stdout.as_str()), (Some(1), ""));
    }
}

/// Holds that the self-check agrees with the grader on each solution of a problem in the repository's `folder`.
fn holds_for_every_solution(folder: &str, problem: &str, sample: &str) {
    let (workspace, source) = (Workspace::new(), format!("{folder}/{problem}"));
    workspace.copy(&source, &format!("problems/{problem}"));
    // Only the samples are compared, so one small case stands in for all tiers.
    let path = |name: &str| format!("problems/{problem}/{name}");
    for tier in 1..=5 {
        let _ = fs::remove_dir_all(workspace.path(&path(&format!("tier{tier}"))));
    }
    let manifest = workspace.read(&path("problem.toml"));
    let read = |ending| workspace.read(&path(&format!("samples/{sample}.{ending}")));
    workspace
        .write(
            &path("problem.toml"),
            manifest.split("[[tier]]").next().unwrap(),
        )
        .case(&format!("{problem}/tier1/a"), read("in"), read("ans"));
    let solutions = walkdir::WalkDir::new(repository(&source).join("solutions"));
    let solutions = Vec::from_iter(
        solutions
            .into_iter()
            .map(|entry| entry.unwrap().into_path()),
    );
    for (language, ending) in [
        ("python", "py"),
        ("java", "java"),
        ("cpp", "cpp"),
        ("rust", "rs"),
    ] {
        let handout = Handout::new(&workspace, problem, language);
        let readme = workspace.read(&format!("{OUT}/README.md"));
        let own = readme.split('`').nth(1).unwrap();
        handout.check().exits(1).says("Samples passed: 0 of");
        for path in solutions
            .iter()
            .filter(|path| path.extension() == Some(ending.as_ref()))
        {
            let ran = handout.agrees(own, &fs::read_to_string(path).unwrap());
            println!("{}: exit status {:?}", path.display(), ran.status);
        }
    }
}

#[test]
#[ignore = "it checks and grades every solution"]
fn every_solution_of_boardgame_gets_the_graders_verdicts() {
    holds_for_every_solution("problems", "boardgame", "1-walk-through");
}

#[test]
#[ignore = "it checks and grades every solution"]
fn every_solution_of_diamond_gets_the_graders_verdicts() {
    holds_for_every_solution("problems", "diamond", "example-0");
}

#[test]
#[ignore = "it checks and grades every solution"]
fn every_solution_of_sensors_gets_the_graders_verdicts() {
    holds_for_every_solution("examples", "sensors", "two-rooms");
}
