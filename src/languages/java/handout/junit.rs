//! Hands out JUnit's samples. They run with `JUnitCore` or the console launcher, so students need no build tool.

use std::collections::BTreeSet;

use crate::{
    file_name::{base_name, extension, stem},
    handout::{
        Instructions, Runner, SampleTests, SelfCheck, Subject, quoted_words, suite::SampleFiles,
    },
    languages::java::libraries::holds_package,
    model::Source,
    problem::{File, suite::Test},
    text,
};

/// The samples of a JUnit 4 or 5 suite.
pub struct Junit;

/// The full name of the file's class, and the test's method, if the test is in that class or in one inside it.
fn class_and_method<'t>(file: &File, test: &'t Test) -> Option<(&'t str, &'t str)> {
    let name = test.name.split(['[', '(', ' ']).next()?;
    let (classes, method) = name.rsplit_once('.')?;
    let mut ends = classes
        .match_indices(['.', '$'])
        .map(|(end, _)| &classes[..end])
        .chain([classes]);
    let class = ends.find(|class| class.rsplit('.').next() == Some(stem(&file.name)))?;
    (extension(&file.name) == "java").then_some((class, method))
}

/// For each folder that has a file with this extension, the folder followed by `wildcard`.
fn wildcards(names: &[&String], wanted: &str, wildcard: &str) -> BTreeSet<String> {
    let names = names.iter().filter(|name| extension(name) == wanted);
    let in_folder =
        |name: &&String| format!("{}{wildcard}", &name[..name.len() - base_name(name).len()]);
    names.map(in_folder).collect()
}

impl SampleTests for Junit {
    fn declared_tests(&self, source: &str) -> Vec<String> {
        let method = text::pattern(
            r"(?s)@[\w.]*(?:Test|TestFactory|TestTemplate|Theory|Property)\b.*?(?:\bvoid|\w>+)\s+(\w+)\s*\(|\bpublic\s+void\s+(test\w*)\s*\(",
        );
        let found = method.captures_iter(source);
        found
            .map(|found| found.extract::<1>().1[0].to_owned())
            .collect()
    }

    fn name_in(&self, file: &File, test: &Test) -> Option<String> {
        Some(class_and_method(file, test)?.1.into())
    }

    /// A jar is known by its name and its content, since the staff's own may hold tests or the reference.
    fn is_support(&self, file: &File) -> bool {
        ["junit", "hamcrest", "opentest4j", "apiguardian", "assertj"]
            .iter()
            .any(|maker| {
                base_name(&file.name).starts_with(maker)
                    && holds_package(file, &format!("org.{maker}"))
            })
    }

    fn runner(&self, subject: &Subject, own: &[Source], files: &SampleFiles) -> Runner {
        let library = super::Check.library(subject);
        let given = || library.iter().chain(files.all());
        let names = given().map(|file| &file.name);
        let names = Vec::from_iter(names.chain(own.iter().map(|own| &own.name)));
        let mut jars = wildcards(&names, "jar", "*");
        jars.insert("*".into());
        let class_path = format!("\"classes:.:{}\"", Vec::from_iter(jars).join(":"));
        let classes = files.samples.iter();
        let classes =
            classes.filter_map(|(index, test)| class_and_method(&files.tests[*index], test));
        let classes = Vec::from_iter(BTreeSet::from_iter(classes.map(|(class, _)| class)));
        let is_version_5 = |file: &File| text::decode(&file.bytes).contains("org.junit.jupiter");
        let (main, package, download) = match files.tests.iter().any(is_version_5) {
            true => (
                format!(
                    "org.junit.platform.console.ConsoleLauncher -c {}",
                    classes.join(" -c ")
                ),
                "org.junit.platform.console",
                "`junit-platform-console-standalone` (version 1.x)",
            ),
            false => (
                format!("org.junit.runner.JUnitCore {}", classes.join(" ")),
                "org.junit.runner",
                "`junit` (version 4) and `hamcrest-core`",
            ),
        };
        let sources = Vec::from_iter(wildcards(&names, "java", "*.java")).join(" ");
        let options = ["javac", "-encoding", "UTF-8", "-d", "classes"].into_iter();
        let compile = quoted_words(options.chain(subject.flags().iter().map(String::as_str)));
        let mut notes = String::from("It needs a JDK. On Windows, write `;` for each `:`.");
        if !given().any(|file| holds_package(file, package)) {
            notes += &format!(
                " First download {download} from Maven Central into this folder, with any other jars that the tests import."
            );
        }
        let commands = vec![
            format!("{compile} -cp {class_path} {sources}"),
            format!("java -ea -cp {class_path} {main}"),
        ];
        Runner::Framework(Instructions { commands, notes }, Vec::new())
    }
}
