//! Autolab: `a@uni.example_3_handin.py`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Owner, owner};
use crate::{model::IdKind, text::pattern};

pub fn owner_of(name: &str) -> Option<Owner> {
    const EMAIL: &str = r"(?<email>[^@/]+@[^@/_]+)";
    static USUAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^{EMAIL}[_/](?<version>[0-9]+)_(?<file>.+)$")));
    // A hand-in name with an underscore moves the version to the front.
    static MOVED: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^(?<version>[0-9]+)_{EMAIL}_(?<file>.+)$")));
    let name = without_doubled_email(name);
    if name.starts_with("archive/") || crate::language::base_name(name).starts_with("annotated_") {
        return Some(Owner::default());
    }
    let parts = USUAL.captures(name).or_else(|| MOVED.captures(name))?;
    let mut owner = owner(&parts["email"], None, &parts["file"]).by(IdKind::Email);
    // The old layout's files get the email twice.
    let twice = parts["file"]
        .split_once('@')
        .and_then(|(_, rest)| rest.split_once('_'));
    owner.file_name = Some(twice.map_or(&parts["file"], |(_, file)| file).to_owned())
        .filter(|file| !file.ends_with("autograde.txt"));
    owner.attempt = parts["version"].parse().ok()?;
    Some(owner)
}

/// `ada@uni_ada@uni_3_handin.py` is `ada@uni_3_handin.py`.
fn without_doubled_email(name: &str) -> &str {
    let end = name
        .find('@')
        .and_then(|at| Some(at + name[at..].find('_')? + 1));
    end.filter(|&end| name[end..].starts_with(&name[..end]))
        .map_or(name, |end| &name[end..])
}
