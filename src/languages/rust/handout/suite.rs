//! Hands out the samples of a `#[test]` suite. The self-check runs them, since `cargo test` could not run a file of
//! tests that is a module of the hand-in without a change to the student's code.

use super::{compilation, edit};
use crate::{
    file_name::{base_name, stem},
    handout::{
        Runner, SampleTests, Subject, Table,
        expectations::expect,
        suite::{SampleFiles, sample},
        under,
    },
    languages::rust::suite::{Package, is_module},
    model::Source,
    problem::{File, suite::Test},
    text,
};

/// Pairs of an old and a new text, which switch off the student's own tests.
const WITHOUT_OWN_TESTS: [&str; 4] = ["#[cfg(test)]", "#[cfg(any())]", "#[test]", "#[cfg(any())]"];

/// The samples of a `#[test]` suite.
pub struct Tests;

/// A test's path within its file.
fn path_in<'t>(file: &File, test: &'t Test) -> Option<&'t str> {
    test.id
        .strip_prefix(&file.name)?
        .strip_prefix(char::is_control)
}

/// Builds as the grader does: the hand-in as a library, and each file of tests as a program.
fn build(subject: &Subject, own: &[Source], files: &SampleFiles) -> Table {
    let package = Package::from_files(&Vec::from_iter(files.all()));
    let texts = files.tests.iter();
    let texts = Vec::from_iter(texts.map(|own| (&*own.name, String::from_utf8_lossy(&own.bytes))));
    let called = |name| own.iter().find(|file| base_name(&file.name) == name);
    let root = &called("lib.rs")
        .or(called("main.rs"))
        .unwrap_or(&own[0])
        .name;
    let edition = package.edition.as_deref().unwrap_or("2021");
    let compile = |options: &str, source: &str| {
        let options = format!("--edition={edition} -Awarnings -Cdebug-assertions=on {options}");
        let words = options.split_whitespace().chain([source]);
        compilation(subject, words.map(String::from).collect())
    };
    let (mut compilations, mut uses_library, mut modules) =
        (Vec::new(), String::new(), String::new());
    if let Some(name) = package.library_used_by(&texts) {
        compilations.push(compile(
            &format!("--crate-type=rlib --crate-name={name} -o libhandin.rlib"),
            root,
        ));
        uses_library = format!("--extern={name}=libhandin.rlib");
    }
    for (index, (name, text)) in texts.iter().enumerate() {
        let options = format!("--test --crate-name=tests -o tests{index}.exe");
        if is_module(text, own) {
            let (up, module) = (
                "../".repeat(root.matches('/').count()),
                stem(name).replace('-', "_"),
            );
            modules += &format!("\n#[cfg(test)] #[path = \"{up}{name}\"] mod {module};\n");
            compilations.push(compile(&options, root));
        } else {
            compilations.push(compile(&format!("{options} {uses_library}"), name));
        }
    }
    let after = |own: &Source| if own.name == *root { &*modules } else { "" };
    let environment = [
        [
            "CARGO_PKG_NAME",
            package.name.as_deref().unwrap_or_default(),
        ],
        ["CARGO_PKG_VERSION", &package.version],
        ["CARGO_MANIFEST_DIR", "."],
    ];
    Table::default()
        .with_files(
            "files",
            &under("build", subject.given_files().chain(&files.tests)),
        )
        .with_list(
            "edits",
            own.iter()
                .map(|own| edit(own, &WITHOUT_OWN_TESTS, after(own))),
        )
        .with_list("environment", environment.concat())
        .with_list("compilations", compilations)
}

impl SampleTests for Tests {
    fn declared_tests(&self, source: &str) -> Vec<String> {
        let test = text::pattern(r"#\[test\][^{]*?\bfn (\w+)");
        let found = test.captures_iter(source);
        found.map(|found| found[1].to_owned()).collect()
    }

    fn name_in(&self, file: &File, test: &Test) -> Option<String> {
        Some(path_in(file, test)?.rsplit(':').next()?.into())
    }

    fn is_support(&self, file: &File) -> bool {
        base_name(&file.name) == "Cargo.toml"
    }

    fn runner(&self, subject: &Subject, own: &[Source], files: &SampleFiles) -> Runner {
        let samples = files.samples.iter().filter_map(|(index, test)| {
            let file = &files.tests[*index];
            // An exit status of 0 is no pass, since the student's code may have ended the program.
            let passes = expect("output", "the test").with_rule(
                "contains",
                "test result: ok. 1 passed",
                " fails",
            );
            let sample =
                sample(subject, file, test, passes)?.with("program", format!("tests{index}.exe"));
            Some(sample.with_list(
                "arguments",
                ["--nocapture", "--exact", path_in(file, test)?],
            ))
        });
        Runner::SelfCheck(build(subject, own, files).with_list("samples", samples))
    }
}
