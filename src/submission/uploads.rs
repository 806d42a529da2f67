//! Puts a student's uploaded files together into attempts.
//!
//! Usually each attempt is whole. On a platform that keeps uploads apart, one upload may hold only a part of the work,
//! and needs files from the earlier ones.

use std::collections::BTreeMap;

use super::{HandIn, HandedFile, Reader, Selector, entry_names::without_clutter, files::State};
use crate::{
    error::Result,
    file_name::{base_name, unnumbered},
    model::Person,
    platforms::{Habits, Platform, naming::Owner},
    source::{Graph, SourceFile},
};

impl HandIn {
    /// Whether it has a file of the other's name, ignoring folders and a platform's numbering such as `-1`.
    fn has_version_of(&self, other: &HandedFile) -> bool {
        let plain = |file: &HandedFile| unnumbered(base_name(&file.name));
        self.files.iter().any(|file| plain(file) == plain(other))
    }

    /// Whether it replaces none of the earlier hand-in's files, and so may be an addition to them.
    pub fn only_adds_to(&self, earlier: &Self) -> bool {
        !earlier.files.iter().any(|file| self.has_version_of(file))
    }
}

impl Selector<'_> {
    /// Completes an upload with those files of earlier uploads that its sources need. `earlier` has the oldest first.
    pub fn with_earlier_helpers(&self, upload: &HandIn, earlier: &[&HandIn]) -> HandIn {
        let source = |file: &HandedFile| {
            SourceFile::new(self.languages, &file.name, file.source_text()?.as_bytes())
        };
        // Of each earlier file that the upload has no version of, the newest version is offered.
        let mut offered = upload.clone();
        for file in earlier.iter().rev().flat_map(|hand_in| &hand_in.files) {
            if !offered.has_version_of(file) {
                offered.files.push(file.clone());
            }
        }
        let (uploaded, older) = offered.files.split_at(upload.files.len());
        let [uploaded, older] =
            [uploaded, older].map(|files| Vec::from_iter(files.iter().filter_map(source)));
        let needed = Graph::new(&older).with_needed(uploaded.iter().collect());
        offered.files.retain(|file| {
            upload.has_version_of(file) || needed.iter().any(|helper| helper.name == file.name)
        });
        offered
    }
}

/// Makes one hand-in of the entries of one attempt, and opens the archives among them.
fn attempt(reader: &Reader, id: &str, entries: Vec<(Owner, State)>) -> Result<HandIn> {
    let mut hand_in = HandIn {
        id: id.to_owned(),
        ..HandIn::default()
    };
    let mut has_receipt = false;
    for (owner, state) in entries {
        has_receipt |= owner.file_name.is_none();
        // The platform's prefix hid a name such as `._Main.java`.
        hand_in.files.extend(
            owner
                .file_name
                .and_then(|name| without_clutter(&name, state)),
        );
        if owner.upload >= hand_in.number || hand_in.address.is_none() {
            hand_in.address = owner.address.or(hand_in.address);
        }
        hand_in.number = hand_in.number.max(owner.attempt).max(owner.upload);
        hand_in.person = Person {
            late: hand_in.person.late || owner.person.late,
            ..owner.person
        };
    }
    // Blackboard keeps what a student typed into the text box in the receipt.
    if has_receipt && hand_in.files.is_empty() {
        hand_in.files.push(HandedFile {
            name: "the platform's receipt".into(),
            state: State::Unread,
        });
    }
    (hand_in.files, hand_in.folders) = reader.open_archives(hand_in.files)?;
    Ok(hand_in)
}

/// Sorts one student's entries into attempts. It returns the newest, which holds the others.
pub(super) fn newest_attempt(
    reader: &Reader,
    platform: Option<&Platform>,
    id: String,
    entries: Vec<(Owner, State)>,
) -> Result<HandIn> {
    let mut by_attempt: BTreeMap<i128, Vec<(Owner, State)>> = BTreeMap::new();
    for entry in entries {
        by_attempt.entry(entry.0.attempt).or_default().push(entry);
    }
    let attempts = by_attempt
        .into_values()
        .map(|entries| attempt(reader, &id, entries));
    let mut earlier = attempts.collect::<Result<Vec<_>>>()?;
    for attempt in &mut earlier {
        attempt.has_forced_names = Habits::of_platform(platform).forces_file_names;
    }
    let newest = earlier.pop().unwrap_or_default();
    Ok(HandIn { earlier, ..newest })
}
