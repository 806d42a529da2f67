//! Canvas: `name_[LATE_]48213_9917342_Main.java`.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::{HandedFile, Owner, owner};
use crate::{model::IdKind, text::pattern};

pub fn owner_of(name: &str) -> Option<Owner> {
    static ANONYMOUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^()(LATE_|late_)?anon_([0-9A-Za-z]{5})_(?:([0-9]+)_)?(.+)$"));
    static UPLOAD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]*?)_(LATE_|late_)?([0-9]+)_([0-9]+)_(.+)$"));
    static TEXT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]*?)_(LATE_|late_)?([0-9]+)_()((?:text|link)\.html)$"));
    let parts = [&ANONYMOUS, &UPLOAD, &TEXT]
        .into_iter()
        .find_map(|form| form.captures(name))?;
    let kind = if ANONYMOUS.is_match(name) {
        IdKind::Anonymous
    } else {
        IdKind::Canvas
    };
    let mut owner = owner(&parts[3], Some(&parts[1]), &parts[5]).by(kind);
    owner.upload = parts
        .get(4)
        .and_then(|number| number.as_str().parse().ok())
        .unwrap_or(0);
    owner.address = (kind == IdKind::Canvas && owner.upload > 0)
        .then(|| format!("{}_{}", owner.id, owner.upload));
    owner.person.late = parts.get(2).is_some();
    Some(owner)
}

/// `ada_2031_03_hw.py` and `hw_2031_03_bo.py` look like Canvas's names. But there an id has one name,
/// and an attachment's number stands for one file, or for one archive and the folder made from it.
pub fn is_true_to(files: &[HandedFile]) -> bool {
    let (mut names, mut attachments) = (BTreeMap::new(), BTreeMap::new());
    files
        .iter()
        .filter_map(|file| Some((file, owner_of(&file.name)?)))
        .all(|(file, owner)| {
            let own_name = owner.file_name.unwrap_or_default();
            let prefix = &file.name[..file.name.len() - own_name.len()];
            let upload = own_name
                .split(['/', '.'])
                .next()
                .unwrap_or_default()
                .to_owned();
            *names.entry(owner.id).or_insert(owner.person.name.clone()) == owner.person.name
                && (own_name.ends_with(".html")
                    || *attachments.entry(prefix).or_insert(upload.clone()) == upload)
        })
}
