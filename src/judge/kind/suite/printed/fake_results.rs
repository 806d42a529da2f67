//! Detects test results that the student's code printed or wrote itself, as if they came from the suite.
//!
//! The hand-in runs once more against a *control*: a copy of the suite in which the tests have other names, and the
//! keywords of TAP and XML are misspelt. That copy cannot give a result under a test's real name, so any such result
//! comes from the student's code.

use std::collections::BTreeSet;

use regex::Regex;

use super::report::without_number;
use crate::{
    build::Build,
    cache::Key,
    error::Result,
    judge::{Job, Judge, Prepared, kind::suite::process::TestRequest},
    model::Program,
    problem::{Case, File, Tests},
    text::pattern,
};

/// The file in the cache that lists the tests which the control still reports under their real names.
const UNCHANGED: &str = "unchanged.json";

/// Returns a regular expression that finds a test's name in a source: as a whole word if it looks like a test
/// function's name, and otherwise only in quotes.
fn name_pattern(name: &str) -> String {
    let is_identifier = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let literal = regex::escape(name);
    if is_identifier && name.len() > "tests".len() && name.to_lowercase().contains("test") {
        format!(r"\b{literal}\b")
    } else {
        format!(r#"["'`]{literal}["'`]"#)
    }
}

/// Returns the control's version of the suite's files. `ids` are the ids of the tests to rename.
fn control_files(files: &[File], ids: &[&str]) -> Vec<File> {
    let mut patterns = BTreeSet::new();
    for id in ids.iter().map(|id| without_number(id)) {
        // The framework puts a class or a group before the name in the source, and parameters after it.
        for name in [id, id.split(['[', '(']).next().unwrap_or(id)] {
            let starts = name.match_indices(['.', ':', ' ']).map(|(at, _)| at + 1);
            let ends = starts.chain([0]).map(|start| &name[start..]);
            patterns.extend(ends.filter(|end| !end.is_empty()).map(name_pattern));
        }
    }
    let names = Regex::new(&Vec::from_iter(patterns).join("|")).ok();
    let result_words = pattern(r#"(["'`}]|not |%s|\\n|echo )ok\b|(</?)testcase\b"#);
    let rename = |found: &regex::Captures| match found[0].strip_suffix(['"', '\'', '`']) {
        Some(start) => format!("{start}_control{}", &found[0][start.len()..]),
        None => format!("{}_control", &found[0]),
    };
    let changed = |file: &File| {
        let is_staff_text = !file.name.contains("node_modules/") && file.is_text();
        if !is_staff_text {
            return None;
        }
        let text = str::from_utf8(&file.bytes).ok()?;
        let text = result_words.replace_all(text, "${1}${2}control");
        Some(File {
            name: file.name.clone(),
            bytes: match &names {
                Some(names) => names.replace_all(&text, rename).into_owned().into(),
                None => text.into_owned().into(),
            },
        })
    };
    Vec::from_iter((files.iter()).map(|file| changed(file).unwrap_or_else(|| file.clone())))
}

impl<'a> Judge<'a> {
    /// Runs a program against the control, and returns the ids of the `known` tests that get a result.
    fn reported_under(
        &self,
        control: &Prepared<'a>,
        case: &Case,
        program: &Program,
        known: &[&str],
    ) -> Result<Vec<String>> {
        let _shared_lock = self.lock_shared();
        let build = self
            .builder
            .build(&control.target, program, self.options.use_cache)?;
        let Build::Ready(executable) = build else {
            return Ok(Vec::new());
        };
        let (job, mut reported) = (self.job(control, &executable, case), Vec::new());
        for harness in executable.harness.iter() {
            for launch in &harness.launches {
                let request = TestRequest {
                    argv: &launch.words,
                    known: Some(known),
                    wanted: Some(known),
                    ..TestRequest::default()
                };
                let finished = job.run_tests_once(harness, request, 1.0)?.finished_tests;
                reported.extend(finished.into_iter().map(|finished| finished.test.id));
            }
        }
        Ok(reported)
    }
}

impl Job<'_, '_> {
    /// Returns the id of one of the `passed` tests whose result the program itself reports, if there is one.
    pub(super) fn find_fake_result(
        &self,
        program: &Program,
        known: &[&str],
        passed: &[&str],
    ) -> Result<Option<String>> {
        let mut problem = self.prepared.problem.clone();
        if let Tests::Suite(suite) = &mut problem.task.tests {
            suite.files = control_files(&suite.files, known);
        }
        let (judge, control) = (self.judge, Prepared::new(&problem));
        // The control proves nothing about a test that it failed to rename. The reference's run shows which those are.
        let reference = judge.reference_program(&problem)?;
        let key = Key::default()
            .with(UNCHANGED)
            .with(judge.builder.key(&control.target, &reference)?)
            .with(self.prepared.problem.fingerprint());
        let unchanged = BTreeSet::from_iter(judge.cached_json(key, UNCHANGED, || {
            judge.reported_under(&control, self.case, &reference, known)
        })?);
        if passed.iter().all(|id| unchanged.contains(*id)) {
            return Ok(None);
        }
        let mut reported = judge
            .reported_under(&control, self.case, program, known)?
            .into_iter();
        Ok(reported.find(|id| !unchanged.contains(id) && passed.contains(&&**id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_control_changes_names_and_results_and_no_code() {
        let ids = ["list::is empty", "add #2", "mod.Calc.test_sub[1]"];
        #[rustfmt::skip]
        let rows = [
            ("it('is empty', () => ok(add(1).empty))", "it('is empty_control', () => ok(add(1).empty))"),
            ("check(\"add\", add(1))", "check(\"add_control\", add(1))"),
            ("def test_sub(a): test_subs()", "def test_sub_control(a): test_subs()"),
            ("printf(\"%sok %d\", ok ? \"\" : \"not \")", "printf(\"%scontrol %d\", ok ? \"\" : \"not \")"),
            ("puts(\"<testcase></testcase>\")", "puts(\"<control></control>\")"),
        ];
        for (text, expected) in rows {
            let file = File {
                name: "tests".into(),
                bytes: text.into(),
            };
            let changed = control_files(&[file], &ids).remove(0);
            assert_eq!(String::from_utf8_lossy(&changed.bytes), expected);
        }
    }
}
