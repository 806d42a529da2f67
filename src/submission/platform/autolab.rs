//! Autolab: `a@uni.example_3_handin.py`.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{HandedFile, Owner, owner};
use crate::{
    check::common_prefix,
    file_name::base_name,
    model::{Id, IdKind},
    text::pattern,
};

const EMAIL: &str = r"(?<email>[^@/]+@[^@/_]+)";
/// The email stands before the last two pieces of the stored name, so an underscore in that name moves the version to the front.
static MOVED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<version>[0-9]+)_{EMAIL}_(?<file>[^_/]+_[^_/]+)$"
    ))
});

fn owner_of(name: &str) -> Option<Owner> {
    static USUAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^{EMAIL}[_/](?<version>[0-9]+)_(?<file>.+)$")));

    let name = without_doubled_email(name);
    if name.starts_with("archive/") || base_name(name).starts_with("annotated_") {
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

/// In `3_my_a@uni.example_two_sum.py`, `my_` starts the file's name if every student's entry has it.
pub fn owners(files: &[HandedFile]) -> Vec<Vec<Owner>> {
    let moved = |file: &HandedFile| Some(MOVED.captures(&file.name)?["email"].to_owned());
    let emails = BTreeSet::from_iter(files.iter().filter_map(moved));
    let shared = emails
        .first()
        .zip(emails.last())
        .filter(|(first, last)| first != last)
        .and_then(|(first, last)| {
            let shared = &first.as_bytes()[..common_prefix(first.as_bytes(), last.as_bytes())];
            first.get(..=shared.iter().rposition(|&byte| byte == b'_')?)
        });
    let of_file = |file: &HandedFile| {
        let mut found = owner_of(&file.name)?;
        if let Some((shared, email)) = shared
            .zip(moved(file))
            .filter(|(_, email)| *email == found.id)
        {
            let name = format!("{shared}{}", found.file_name?);
            found = Owner {
                attempt: found.attempt,
                ..owner(&email[shared.len()..], None, &name).by(IdKind::Email)
            };
            // All emails may start alike, too.
            found
                .person
                .add_id(&found.id, Id::new(IdKind::Email, email));
        }
        Some(found)
    };
    files
        .iter()
        .map(|file| Vec::from_iter(of_file(file)))
        .collect()
}
