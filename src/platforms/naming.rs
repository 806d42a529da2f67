//! Tells which platform a bulk download is from, and whose each of its entries is.

use std::path::Path;

use jiff::tz::TimeZone;

use super::{ALL, Platform};
use crate::{
    error::Result,
    model::{Id, IdKind, Person},
    text,
};

/// A file or a folder of a download.
pub struct Entry<'e> {
    /// Its path from the top of the download.
    pub name: &'e str,
    /// Where its content can be read, if it was unpacked.
    pub path: Option<&'e Path>,
    /// False for folders and for the TA's own files, which say nothing about the platform.
    pub may_be_work: bool,
}

impl Entry<'_> {
    pub(super) fn text(&self) -> Option<String> {
        text::read(self.path?).ok()
    }
}

/// The student whom an entry belongs to, with all else that its name tells.
#[derive(Debug, Clone, Default)]
pub struct Owner {
    /// Empty for an entry that the platform added and that is nobody's, such as an index.
    pub id: String,
    pub person: Person,
    /// A number that is equal for the entries of one attempt, and greater for a later attempt.
    pub attempt: i128,
    /// The platform's number for this one file, if it [numbers uploads](super::Habits::numbers_uploads); otherwise 0.
    pub upload: i128,
    /// What the platform knows the hand-in by, and takes feedback back under.
    pub address: Option<String>,
    /// The assignment's title, where the name tells it.
    pub title: Option<String>,
    /// The student's own name for the file; `None` for a file that the platform wrote, such as a receipt.
    pub file_name: Option<String>,
}

impl Owner {
    pub fn new(id: &str, name: Option<&str>, file_name: &str) -> Self {
        let person = Person {
            name: name.filter(|name| !name.is_empty()).map(Into::into),
            ..Person::default()
        };
        Self {
            id: id.to_owned(),
            person,
            file_name: Some(file_name.to_owned()),
            ..Self::default()
        }
    }

    /// Records which kind of id the owner's is.
    pub(super) fn with_id_kind(mut self, kind: IdKind) -> Self {
        self.person.add_id(&self.id, Id::new(kind, &self.id));
        self
    }
}

/// The owners of each entry of a download: several for a group's, and none where the name is not the platform's.
pub type Owners = Vec<Vec<Owner>>;

/// How a platform names the entries of its bulk download.
pub struct Naming {
    pub signature: Signature,
    /// Reads the names. Times that name no zone are read in the given one.
    pub owners: fn(&[Entry], &TimeZone) -> Result<Owners>,
    /// Where each member of a group has another [`Owner::address`] for one upload: the part that they have in common.
    pub shared_part: Option<fn(&str) -> &str>,
}

/// What shows that a download is from a platform.
pub enum Signature {
    /// The download has a file of this name at its top.
    Index(&'static str),
    /// At least half of the entries have the platform's names.
    Names,
    /// Likewise, but other files may have such names by chance, so the download must pass this test too.
    LooseNames(fn(&[Entry]) -> bool),
}

/// The owners where each entry's name tells its owner by itself.
pub(super) fn owners_by_name(entries: &[Entry], owner_of: fn(&str) -> Option<Owner>) -> Owners {
    entries
        .iter()
        .map(|entry| Vec::from_iter(owner_of(entry.name)))
        .collect()
}

/// Whether a file is some platform's index of its download.
pub fn is_index(name: &str) -> bool {
    ALL.iter().any(
        |platform| matches!(platform.naming.signature, Signature::Index(index) if index == name),
    )
}

fn names_half(entries: &[Entry], owners: &Owners) -> bool {
    let work = || {
        entries
            .iter()
            .zip(owners)
            .filter(|(entry, _)| entry.may_be_work)
    };
    let named: Vec<&Owner> = work().flat_map(|(_, owners)| owners).collect();
    named.iter().any(|owner| !owner.id.is_empty()) && named.len() * 2 >= work().count()
}

/// The platform that a download is from, with the owners of its entries. The surest signatures are tried first.
pub fn recognise(
    entries: &[Entry],
    zone: &TimeZone,
) -> Result<Option<(&'static Platform, Owners)>> {
    let mut platforms = ALL.to_vec();
    platforms.sort_by_key(|platform| match platform.naming.signature {
        Signature::Index(_) => 0,
        Signature::Names => 1,
        Signature::LooseNames(_) => 2,
    });
    for platform in platforms {
        let naming = &platform.naming;
        if let Signature::Index(index) = naming.signature
            && entries.iter().all(|entry| entry.name != index)
        {
            continue;
        }
        let owners = (naming.owners)(entries, zone)?;
        let fits = match naming.signature {
            Signature::Index(_) => true,
            Signature::Names => names_half(entries, &owners),
            Signature::LooseNames(is_consistent) => {
                names_half(entries, &owners) && is_consistent(entries)
            }
        };
        if fits {
            return Ok(Some((platform, owners)));
        }
    }
    Ok(None)
}
