//! Blackboard. Its download names each file `Lab 3_login_attempt_2031-03-09-21-04-55_Main.java`, and has a receipt for
//! each attempt, which gives the student's name.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use jiff::{civil::DateTime, tz::TimeZone};
use regex::Regex;

use super::{
    Habits, Platform,
    naming::{Entry, Naming, Owner, Owners, Signature},
};
use crate::{
    model::IdKind,
    text::{self, pattern},
};

pub static PLATFORM: Platform = Platform {
    name: "blackboard",
    title: "Blackboard",
    habits: Habits {
        gives_times: true,
        lists_every_attempt: true,
        leaves_groups_unnamed: true,
        ..Habits::NONE
    },
    naming: Naming {
        signature: Signature::Names,
        owners: |entries, zone| Ok(owners(entries, zone)),
        shared_part: None,
    },
    roster: None,
    gradebook: None,
    feedback: None,
    run: None,
};

/// Both the assignment's title and the username may hold underscores, so a name alone does not tell where one ends. The
/// receipt gives the username, and with it the length of the title.
fn owners(entries: &[Entry], zone: &TimeZone) -> Owners {
    static ATTEMPT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]+?)_attempt_([0-9]{4}(?:-[0-9]{2}){5})(?:_(.+)|\.txt)$"));
    static NAME_LINE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[^:：\n]*[:：] *(.*?) *\(([^()\n]+)\) *\n"));
    let parsed: Vec<_> = entries
        .iter()
        .map(|entry| ATTEMPT.captures(entry.name))
        .collect();
    let mut receipts: BTreeMap<&str, (String, String)> = BTreeMap::new();
    let mut prefixes = BTreeSet::new();
    for (entry, parts) in entries.iter().zip(&parsed) {
        let Some(prefix) = parts
            .as_ref()
            .and_then(|parts| parts.get(1))
            .map(|prefix| prefix.as_str())
        else {
            continue;
        };
        prefixes.insert(prefix);
        let receipt = parts
            .as_ref()
            .filter(|parts| parts.get(3).is_none())
            .and_then(|_| entry.text())
            .unwrap_or_default();
        if let Some(line) = NAME_LINE
            .captures(&receipt)
            .filter(|line| prefix.ends_with(&format!("_{}", &line[2])))
        {
            receipts.insert(prefix, (text::visible_line(&line[1]), line[2].to_owned()));
        }
    }
    // Without any receipt, the title is what all entries share.
    let title_length = receipts
        .iter()
        .next()
        .map(|(prefix, (_, id))| prefix.len() - id.len())
        .or_else(|| {
            let (first, last) = (prefixes.first()?, prefixes.last()?);
            let shared =
                &first.as_bytes()[..crate::check::common_prefix(first.as_bytes(), last.as_bytes())];
            Some(shared.iter().rposition(|&byte| byte == b'_')? + 1)
        });
    let owner_of = |parts: &regex::Captures| {
        let mut owner = match receipts.get(&parts[1]) {
            Some((name, id)) => Owner::new(id, Some(name), ""),
            None => Owner::new(parts[1].get(title_length.unwrap_or(0)..)?, None, ""),
        };
        let time = zone
            .to_timestamp(DateTime::strptime("%Y-%m-%d-%H-%M-%S", &parts[2]).ok()?)
            .ok()?;
        (owner.attempt, owner.person.submitted_at) = (time.as_nanosecond(), Some(time));
        owner.file_name = parts.get(3).map(|name| name.as_str().to_owned());
        owner.title = parts[1]
            .strip_suffix(&owner.id)
            .map(|title| title.trim_end_matches('_').to_owned());
        Some(owner.with_id_kind(IdKind::Login))
    };
    parsed
        .iter()
        .map(|parts| parts.as_ref().and_then(owner_of).into_iter().collect())
        .collect()
}
