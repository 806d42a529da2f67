//! Reads the class list, from a spreadsheet or from a platform's own export, and finds students on it.
//!
//! It knows who is who and who is in which group, and nothing of scores.

mod directory;
mod groups;
mod layout;
mod matching;
mod names;
mod worksheet;

use std::{collections::HashMap, path::Path};

use crate::{
    cache::Key,
    error::{Result, refuse_all, usage},
    model::IdKind,
    platforms::{
        Platform,
        sheets::{self, RosterFormat},
    },
    sheet::Sheet,
    stored_form::StoredForm,
};
use layout::{Layout, TEAM_HEADINGS};

pub use directory::{IdIndex, StudentIndex};
pub use groups::{Grouping, NO_GROUPS};
pub use matching::recognise;
pub use names::sounds_like_a_group;

/// The message for hand-ins whose ids no roster can have.
pub const ANONYMOUS: &str = "the hand-ins have Canvas's anonymous ids, which no sheet has; once the names may be seen, download the hand-ins again, and grade those";

/// One student on the roster.
#[derive(Debug)]
pub struct Member {
    /// An index into the sheet's rows.
    pub row: usize,
    /// Their id in each id column; some may be empty.
    pub ids: Vec<String>,
    pub name: Option<String>,
    pub group: Option<String>,
    pub section: Option<String>,
    /// Their section on the class list, where a file of groups has taken over `section`.
    pub listed_section: Option<String>,
    /// Whether there is a file of groups that has no row for this member.
    pub is_unlisted: bool,
}

impl Member {
    /// Their first id that is filled in.
    pub fn id(&self) -> Option<&String> {
        self.ids.iter().find(|id| !id.is_empty())
    }
}

/// A class list, with the sheet that it was read from.
#[derive(Debug)]
pub struct Roster {
    pub sheet: Sheet,
    pub members: Vec<Member>,
    /// The kind of id in each id column, in the order of [`Member::ids`].
    pub kinds: Vec<IdKind>,
    /// The platform whose export this is. If the sheet has that platform's own id, that is the first id column.
    pub platform: Option<&'static Platform>,
    pub grouping: Grouping,
}

fn format_of(platform: Option<&'static Platform>) -> Option<&'static RosterFormat> {
    platform?.roster.as_ref()
}

/// Whether a spreadsheet has turned a long id into something like `1.23E+11`.
fn is_rounded(id: &str) -> bool {
    id.to_uppercase().contains("E+") && id.replace(',', ".").parse::<f64>().is_ok()
}

/// Reads the students' rows, and reports all those with a missing, rounded or doubled id. A row that is repeated
/// exactly counts once.
fn members(sheet: &Sheet, layout: &Layout) -> Result<Vec<Member>> {
    let (mut members, mut findings) = (Vec::<Member>::new(), Vec::new());
    let mut seen: HashMap<String, usize> = HashMap::new();
    for (index, row) in sheet
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| !layout.is_no_student(sheet, row))
    {
        let member = layout.member(index, row);
        let mut complain = |cause: String| findings.push(sheet.error(row, cause).to_string());
        let Some(id) = member.id() else {
            member.name.iter().for_each(|name| {
                complain(format!("{name} has no id; fill it in, or remove the row"))
            });
            continue;
        };
        match seen.get(id).map(|&earlier| &members[earlier]) {
            _ if is_rounded(id) => {
                complain(format!(
                    "a spreadsheet rounded the id {id}; format the column as text and enter it again"
                ));
            }
            Some(earlier) if earlier.ids == member.ids && earlier.name == member.name => {
                if earlier.group != member.group {
                    let line = sheet.rows[earlier.row].line;
                    complain(format!(
                        "{id} is in another group on line {line}; keep one of the rows"
                    ));
                }
            }
            Some(earlier) => {
                let line = sheet.rows[earlier.row].line;
                complain(format!(
                    "the id {id} is on line {line} too; give each student their own"
                ));
            }
            None => {
                seen.insert(id.clone(), members.len());
                members.push(member);
            }
        }
    }
    refuse_all(findings).map(|()| members)
}

impl Roster {
    fn format(&self) -> Option<&'static RosterFormat> {
        format_of(self.platform)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let headings = layout::known_headings();
        let mut sheet = Sheet::read(path, |heading| headings.contains(&heading))?;
        // A worksheet in a language whose headings are all unknown.
        let is_worksheet = |(header, rows)| sheets::recognise_shape(header, rows).is_some();
        if sheet.header.cells.is_empty() && sheet.rows.split_first().is_some_and(is_worksheet) {
            sheet.header = sheet.rows.remove(0);
        }
        let layout = Layout::find(&sheet)?;
        let mut members = members(&sheet, &layout)?;
        if members.is_empty() {
            return Err(usage!(
                "{}: there is no student below the header",
                path.display()
            ));
        }
        groups::spell_alike(&mut members);
        // A worksheet has the column only where the assignment is for teams.
        let grouping = match layout.group {
            Some(_) if layout.platform.is_some_and(Platform::has_worksheet) => Grouping::Teams,
            Some(_) if sheet.column(TEAM_HEADINGS).is_some() => Grouping::CalledTeams,
            _ => Grouping::Unstated,
        };
        Ok(Self {
            grouping,
            sheet,
            members,
            kinds: layout.kinds,
            platform: layout.platform,
        })
    }

    /// A hash of what in the roster can move a score: the ids and the groups, and under a late penalty what a worksheet
    /// says of lateness. A gradebook's other columns change all term, and are left out.
    pub fn digest(&self, has_late_penalty: bool) -> String {
        let digest = |member: &Member| {
            let entry = if has_late_penalty {
                self.worksheet_entry(member)
            } else {
                None
            };
            let entry = entry.map(|entry| {
                (entry.time.map(|time| time.to_string()), entry.is_late).stored_form()
            });
            member
                .ids
                .iter()
                .chain(&member.group)
                .chain(member.is_unlisted.then_some(&String::new()))
                .chain(&entry)
                .fold(Key::default(), Key::with)
                .finish()
        };
        let mut members: Vec<String> = self.members.iter().map(digest).collect();
        members.sort();
        members.iter().fold(Key::default(), Key::with).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_roster_is_refused_with_its_line() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("roster.csv");
        for (roster, words) in [
            (
                "id,name\n0429,A\n\n0429,B\n",
                ":4: the id 0429 is on line 2 too",
            ),
            ("id,name\n0429,A\n,B\n", "roster.csv:3: B has no id"),
            ("id,name\n1.09E+11,A\n", ":2: a spreadsheet rounded the id"),
            ("id,name\n0429,\"A\nb02,B\n", ":2: a quote opens here"),
            ("colour,size\nred,1\n", "no column holds the students' ids"),
            ("PK\x03\x04", "save it as CSV"),
            ("", "there is no student"),
            (&"a,b\n".repeat(5 << 20), "16 MiB at most"),
            (&"a\n".repeat(200_000), "100000 rows at most"),
        ] {
            std::fs::write(&path, roster).unwrap();
            let Err(crate::Error::Usage(message)) = Roster::read(&path) else {
                panic!("not refused with `{words}`");
            };
            assert!(message.contains(words), "no `{words}` in: {message}");
        }
    }
}
