//! Hands out the samples of Python's test frameworks. pytest runs them with its own command. The self-check runs those
//! of unittest and doctest, whose own commands cannot find a student's files for gradescope-utils.

use std::collections::BTreeSet;

use crate::{
    file_name::{extension, stem},
    handout::{
        Instructions, Runner, SampleTests, Subject,
        expectations::expect_reply,
        file, quoted_words,
        suite::{SampleFiles, sample},
        under,
    },
    model::Source,
    problem::{
        File,
        suite::{Test, is_configuration},
    },
    text,
};

/// The samples of a pytest suite.
pub struct Pytest;

/// The samples of a unittest or doctest suite.
pub struct StandardLibrary;

fn test_functions(source: &str) -> Vec<String> {
    let definition = text::pattern(r"\bdef (test\w*)");
    let found = definition.captures_iter(source);
    found.map(|found| found[1].to_owned()).collect()
}

/// A test with gradescope-utils's `@partial_credit` passes or fails by its score, which only the grader reads.
fn partial_credit(source: &str) -> Option<&'static str> {
    let is_used = text::words(source).any(|word| word == "partial_credit");
    is_used.then_some("only the grader can judge @partial_credit; take it off the samples")
}

/// The folders from which the tests import the student's modules.
fn import_roots(own: &[Source]) -> Vec<&str> {
    let is_package = |folder| {
        own.iter()
            .any(|own| own.name == format!("{folder}/__init__.py"))
    };
    let names = own.iter().map(|own| own.name.as_str());
    let folders = names.flat_map(|name| name.match_indices('/').map(|(end, _)| &name[..end]));
    let roots = folders.filter(|folder| !is_package(*folder)).chain(["."]);
    BTreeSet::from_iter(roots).into_iter().collect()
}

impl SampleTests for Pytest {
    fn declared_tests(&self, source: &str) -> Vec<String> {
        test_functions(source)
    }

    fn obstacle(&self, source: &str) -> Option<&'static str> {
        partial_credit(source)
    }

    fn name_in(&self, file: &File, test: &Test) -> Option<String> {
        let name = test.name.strip_prefix(&file.name)?.strip_prefix("::")?;
        Some(name.split('[').next()?.rsplit(':').next()?.into())
    }

    /// `conftest.py` may hold the hidden tests' values, and so may settings that name a test.
    fn is_support(&self, file: &File) -> bool {
        let is_settings = ["ini", "toml", "cfg"].contains(&extension(&file.name));
        is_settings && is_configuration(&file.name) && !text::decode(&file.bytes).contains("::")
    }

    fn runner(&self, _: &Subject, own: &[Source], files: &SampleFiles) -> Runner {
        let path = format!("pythonpath={}", import_roots(own).join(" "));
        let mut command = vec!["python3", "-m", "pytest"];
        if path != "pythonpath=." {
            command.extend(["-o", &path]);
        }
        command.extend(files.tests.iter().map(|file| file.name.as_str()));
        let instructions = Instructions {
            commands: vec![quoted_words(command)],
            notes: "It needs pytest 7 or later: `python3 -m pip install pytest`. On Windows, write `py` for `python3`.".into(),
        };
        Runner::Framework(instructions, Vec::new())
    }
}

/// A test's class and method, or the file's name for a text file of examples.
fn path_in<'t>(file: &File, test: &'t Test) -> Option<&'t str> {
    if extension(&file.name) != "py" {
        return (test.id == file.name).then_some(&test.id);
    }
    let module = format!("{}.", stem(&file.name));
    let in_package = || Some(test.id.split_once(&format!(".{module}"))?.1);
    let path = test.id.strip_prefix(&module).or_else(in_package)?;
    path.contains('.').then_some(path)
}

impl SampleTests for StandardLibrary {
    fn declared_tests(&self, source: &str) -> Vec<String> {
        test_functions(source)
    }

    fn obstacle(&self, source: &str) -> Option<&'static str> {
        partial_credit(source)
    }

    fn name_in(&self, file: &File, test: &Test) -> Option<String> {
        Some(path_in(file, test)?.rsplit('.').next()?.into())
    }

    fn runner(&self, subject: &Subject, own: &[Source], files: &SampleFiles) -> Runner {
        let mut given = under("build", subject.given_files().chain(&files.tests));
        let script = include_str!("self_check/sample_test.py");
        given.push(file("support/sample_test.py", script));
        // A test may depend on those before it in its file, so they run too.
        let mut arguments = Vec::from_iter(files.tests.iter().map(|file| vec![&*file.name]));
        let samples = files.samples.iter().filter_map(|(index, test)| {
            let file = &files.tests[*index];
            arguments[*index].extend(path_in(file, test));
            let passes = expect_reply(0, 0, "the test").with_rule("exact", "pass", " fails");
            Some(sample(subject, file, test, passes)?.with_list("arguments", &arguments[*index]))
        });
        let command = ["{run}/support/sample_test.py", &import_roots(own).join(":")];
        Runner::SelfCheck(super::settings(subject, &given, &command).with_list("samples", samples))
    }
}
