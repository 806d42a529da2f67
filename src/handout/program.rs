//! The self-check of each language, as one file.

use std::collections::BTreeSet;

use super::{SelfCheck, file};
use crate::{languages::Driver, problem::File, submission::sealed};

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("check/", $name))
    };
}

/// `java Check.java` reads one file, in which the imports come first.
fn java() -> String {
    let all = [
        source!("java/Check.java"),
        source!("java/CheckBuild.java"),
        source!("java/CheckPatterns.java"),
        source!("java/CheckPlan.java"),
    ]
    .join("\n");
    let (imports, rest): (Vec<_>, Vec<_>) =
        all.lines().partition(|line| line.starts_with("import "));
    let mut lines = rest;
    lines.splice(2..2, BTreeSet::from_iter(imports));
    lines.join("\n") + "\n"
}

fn c() -> String {
    let parts = [
        ("system", source!("c/system.h")),
        ("patterns", source!("c/patterns.h")),
        ("plan", source!("c/plan.h")),
        ("build", source!("c/build.h")),
    ];
    parts
        .iter()
        .fold(source!("c/check.c").into(), |all, (name, text)| {
            all.replace(&format!("#include \"{name}.h\""), text)
        })
}

fn rust() -> String {
    let parts = [
        ("build", source!("rust/build.rs")),
        ("patterns", source!("rust/patterns.rs")),
        ("plan", source!("rust/plan.rs")),
    ];
    parts
        .iter()
        .fold(source!("rust/check.rs").into(), |all, (name, text)| {
            all.replace(
                &format!("mod {name};"),
                &format!("mod {name} {{\n{text}}}\n"),
            )
        })
}

pub fn of(driver: Driver) -> File {
    match driver {
        Driver::Python => file("check.py", sealed(source!("python/check.py"), "#")),
        Driver::Java => file("Check.java", sealed(&java(), "//")),
        Driver::Cpp => file("check.cpp", sealed(&c(), "//")),
        Driver::C => file("check.c", sealed(&c(), "//")),
        Driver::Rust => file("check.rs", sealed(&rust(), "//")),
    }
}

pub fn commands(driver: Driver) -> &'static [&'static str] {
    driver
        .built_in()
        .self_check()
        .map_or(&[], SelfCheck::commands)
}

pub fn needs(driver: Driver) -> &'static str {
    driver.built_in().self_check().map_or("", SelfCheck::needs)
}
