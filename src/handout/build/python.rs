//! For `check/python/check.py`: the interpreter's words and its environment.

use std::collections::BTreeSet;

use super::{given_in, given_to_tests, staged, support};
use crate::{
    error::Result,
    handout::{Subject, file, plan::Data},
    model::Source,
    problem::File,
};

const REPLIES: (&str, &str) = (
    r"(?m)^SIDE_CHANNEL = 3$",
    r#"SIDE_CHANNEL = os.open("../replies", os.O_WRONLY | getattr(os, "O_BINARY", 0))"#,
);

fn steps(subject: &Subject, words: &[&str]) -> Data {
    let mut steps = Data::default();
    steps.texts(["-B"].iter().chain(words)).pairs(
        subject
            .language
            .env
            .iter()
            .filter(|(_, value)| !value.contains('{')),
    );
    steps
}

pub fn program(subject: &Subject, own: &[Source]) -> Result<(Vec<File>, Data)> {
    let staged = staged(subject, own)?;
    let given = [
        given_in(&staged, own),
        support(subject, "driver.py", &[REPLIES])?,
    ]
    .concat();
    let mode = if subject.problem.task.interface.is_some() {
        "calls"
    } else {
        "stdio"
    };
    Ok((
        given,
        steps(
            subject,
            &[
                "{run}/support/driver.py",
                mode,
                &format!("{{run}}/build/{}", staged.main),
            ],
        ),
    ))
}

pub fn suite(subject: &Subject, own: &[Source], tests: &[File]) -> (Vec<File>, Data) {
    let mut given = given_to_tests(subject, tests);
    given.push(file(
        "support/sample_test.py",
        include_str!("../check/python/sample_test.py"),
    ));
    let is_package = |folder: &str| {
        own.iter()
            .any(|own| own.name == format!("{folder}/__init__.py"))
    };
    let folders = own
        .iter()
        .flat_map(|own| own.name.match_indices('/').map(|(end, _)| &own.name[..end]));
    let folders = BTreeSet::from_iter(folders.filter(|folder| !is_package(folder)).chain(["."]));
    (
        given,
        steps(
            subject,
            &[
                "{run}/support/sample_test.py",
                &Vec::from_iter(folders).join(":"),
            ],
        ),
    )
}
