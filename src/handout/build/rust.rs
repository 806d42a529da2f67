//! For `check/rust/build.rs`: rewrites, glue, and rustc's environment and words for each build.

use std::borrow::Cow;

use super::{
    PROGRAM, Rewrite, appended, given_in, given_to_tests,
    glue::{self, Glue, Line},
    patched, put_rewrite, staged,
};
use crate::{
    build::{stage::Staged, with_flags},
    error::Result,
    file_name::{base_name, stem},
    handout::{Subject, patterns::Patterns, plan::Data, suite::program_of},
    languages::{Package, is_module},
    model::Source,
    problem::File,
};

const WITHOUT_MAIN: &[(&str, &str)] = &[
    ("fn main(", "fn _students_main("),
    ("fn main (", "fn _students_main("),
];
const WITHOUT_OWN_TESTS: &[(&str, &str)] = &[
    ("#[cfg(test)]", "#[cfg(any())]"),
    ("#[test]", "#[cfg(any())]"),
];

fn lines(_: &Subject, staged: &Staged, _: &[Source]) -> Result<(&'static str, Vec<Line>)> {
    let (file, mut lines) = glue::choices(staged);
    let first_ways = Vec::from_iter(lines.iter().map(|(_, ways)| ways[0].as_str())).join("\n");
    let portable = patched(&first_ways, &[("/proc/self/fd/3", "../replies")])?;
    lines
        .iter_mut()
        .zip(portable.split('\n'))
        .for_each(|((_, ways), line)| ways[0] = line.into());
    Ok((file, lines))
}

fn steps(
    subject: &Subject,
    rewrites: &[Rewrite],
    glue: &Glue,
    environment: &[(&str, &str)],
    commands: Vec<Vec<String>>,
) -> Data {
    let (mut steps, target) = (Data::default(), subject.target());
    glue.put(steps.list(rewrites, put_rewrite))
        .pairs(environment.iter().copied());
    steps.list(commands, |data, words| {
        data.texts(with_flags(words, target.stated_flags(subject.language)))
    });
    steps
}

pub fn program(
    subject: &Subject,
    own: &[Source],
    patterns: &mut Patterns,
) -> Result<(Vec<File>, Data)> {
    let (mut own, mut rewrites) = (own.to_vec(), Vec::new());
    let has_calls = subject.problem.task.interface.is_some();
    if has_calls {
        own[0].text = WITHOUT_MAIN
            .iter()
            .fold(own[0].text.clone(), |text, (old, new)| {
                text.replace(old, new)
            });
    }
    let staged = staged(subject, &own)?;
    rewrites.extend(has_calls.then(|| Rewrite {
        name: own[0].name.clone(),
        after: appended(&staged, &own[0]),
        changes: WITHOUT_MAIN,
        ..Rewrite::default()
    }));
    let [mut command, _] = subject.language.fixed_options();
    command.retain(|word| word != "-o");
    command.extend(["-o", PROGRAM, &staged.main].map(String::from));
    let glue = Glue::of(subject, &own, patterns, lines)?;
    Ok((
        given_in(&staged, &own),
        steps(subject, &rewrites, &glue, &[], vec![command]),
    ))
}

/// As the grader builds a suite: the hand-in as a library, and each file of tests as a program.
pub fn suite(subject: &Subject, own: &[Source], tests: &[File]) -> (Vec<File>, Data) {
    let package = Package::of(&Vec::from_iter(
        subject
            .problem
            .task
            .suite
            .iter()
            .flat_map(|suite| &suite.files),
    ));
    let texts: Vec<(&str, Cow<str>)> = tests
        .iter()
        .map(|file| (&*file.name, String::from_utf8_lossy(&file.bytes)))
        .collect();
    let called = |name| own.iter().position(|file| base_name(&file.name) == name);
    let root = called("lib.rs").or(called("main.rs")).unwrap_or(0);
    let (root_name, edition) = (
        &own[root].name,
        format!("--edition={}", package.edition.as_deref().unwrap_or("2021")),
    );
    let command = |more: &[&str]| {
        Vec::from_iter(
            [&edition, "-Awarnings", "-Cdebug-assertions=on"]
                .iter()
                .chain(more)
                .map(|word| word.to_string()),
        )
    };
    let mut rewrites = Vec::from_iter(own.iter().map(|own| Rewrite {
        name: own.name.clone(),
        changes: WITHOUT_OWN_TESTS,
        ..Rewrite::default()
    }));
    let library = package.library_used_by(&texts);
    let mut commands = Vec::from_iter(library.iter().map(|name| {
        command(&[
            "--crate-type=rlib",
            "--crate-name",
            name,
            "-o",
            "libhandin.rlib",
            root_name,
        ])
    }));
    for (index, (name, text)) in texts.iter().enumerate() {
        let mut words = command(&["--test", "--crate-name=tests", "-o", &program_of(index)]);
        if is_module(text, own) {
            let up = "../".repeat(root_name.matches('/').count());
            rewrites[root].after += &format!(
                "\n#[cfg(test)] #[path = \"{up}{name}\"] mod {};\n",
                stem(name).replace('-', "_")
            );
            words.push(root_name.clone());
        } else {
            words.extend(
                library
                    .iter()
                    .map(|name| format!("--extern={name}=libhandin.rlib"))
                    .chain([name.to_string()]),
            );
        }
        commands.push(words);
    }
    let environment = [
        (
            "CARGO_PKG_NAME",
            package.name.as_deref().unwrap_or_default(),
        ),
        ("CARGO_PKG_VERSION", &package.version),
        ("CARGO_MANIFEST_DIR", "."),
    ];
    (
        given_to_tests(subject, tests),
        steps(subject, &rewrites, &Glue::default(), &environment, commands),
    )
}
