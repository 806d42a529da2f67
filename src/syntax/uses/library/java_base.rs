//! The classes of Java's module `java.base`, which a compact source file may use without importing them.

use std::{collections::HashMap, sync::LazyLock};

/// Each line has an exported package and some of its public classes. They are those of JDK 17, with the ones that
/// `java.lang`, `java.util` and its streams have gained up to JDK 25.
const CLASSES: &str = include_str!("java_base.txt");

/// The package of the class of this name. Of two, it is the one that sorts last.
pub fn package_in_java_base(class: &str) -> Option<&'static str> {
    static PACKAGES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let lines = CLASSES.lines().filter_map(|line| line.split_once(' '));
        let pairs = lines.flat_map(|(package, all)| all.split(' ').map(move |one| (one, package)));
        pairs.collect()
    });
    PACKAGES.get(class).copied()
}

/// Whether a full name lies in one of its packages.
pub fn is_in_java_base(parts: &[&str]) -> bool {
    let package = parts
        .iter()
        .take_while(|part| part.starts_with(char::is_lowercase));
    let start = Vec::from_iter(package.copied()).join(".") + " ";
    CLASSES.lines().any(|line| line.starts_with(&start))
}
