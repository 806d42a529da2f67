//! Reads which of a roster's members work together, from the roster itself or from a file of groups.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use super::{Member, Roster};
use crate::{
    error::{Result, usage},
    sheet::heading_key,
};

/// The word that stands in place of a file of groups to say that everyone works alone.
pub const NO_GROUPS: &str = "none";

/// How sure it is that the roster's groups hand in together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grouping {
    /// Nothing says what the groups are, if there are any. They may be teams or tutorials.
    Unstated,
    /// The roster's heading calls them teams, but they may be the teams of another assignment.
    CalledTeams,
    /// The TA or the platform has stated that each group hands in as one.
    Teams,
    /// The TA has stated that everyone works alone.
    Alone,
}

/// A group's name as lower-case words. A platform turns underscores, and characters that no file name may hold, into
/// spaces or nothing.
fn normalised(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}

/// What people write for a student without a group, and what Moodle calls those in some of its languages.
const NO_GROUP_NAMES: &str = "|n a|na|none|no|no group|no team|null|nan|solo|alone|individual|default group|standardgruppe|groupe par défaut|\
    grupo por defecto|grupo predeterminado|gruppo di default|standaardgroep|grupo padrão";

/// A name with one of these words may stand for no group, as `no partner` does.
const NO_TEAM_WORDS: [&str; 12] = [
    "no",
    "not",
    "none",
    "alone",
    "solo",
    "self",
    "individual",
    "individually",
    "dropped",
    "tbd",
    "tba",
    "unassigned",
];

/// The group that a cell names; `None` if it is empty, or says that there is none.
pub(super) fn named_in(cell: &str) -> Option<String> {
    let name = normalised(cell);
    NO_GROUP_NAMES.split('|').all(|none| none != name).then(|| {
        let parts = cell
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|part| !part.is_empty());
        crate::text::visible_line(Vec::from_iter(parts).join(" "))
    })
}

/// Gives each group one spelling, its first, so that `Team 1` and `team 1` are one group.
pub(super) fn spell_alike(members: &mut [Member]) {
    let mut firsts = HashMap::new();
    for group in members
        .iter_mut()
        .filter_map(|member| member.group.as_mut())
    {
        *group = firsts
            .entry(normalised(group))
            .or_insert(group.clone())
            .clone();
    }
}

impl Roster {
    /// Why a group may not be one team, if there is a reason to think so. `usual_size` is that of the other groups, and
    /// `has_several_works` says that its members handed in different files.
    pub fn doubt_about(
        &self,
        group: &str,
        members: &[usize],
        usual_size: Option<usize>,
        has_several_works: bool,
    ) -> Option<&'static str> {
        let mut by_section: HashMap<&String, usize> = HashMap::new();
        // A team may well span the class list's sections, so those count only where it handed in twice.
        let sections = members.iter().flat_map(|&member| {
            let member = &self.members[member];
            match &member.section {
                None if has_several_works => member.listed_section.as_ref(),
                section => section.as_ref(),
            }
        });
        for section in sections {
            *by_section.entry(section).or_default() += 1;
        }
        let has_number = |name: &str| name.contains(|letter: char| letter.is_numeric());
        let names = BTreeSet::from_iter(self.members.iter().filter_map(|own| own.group.as_deref()));
        let numbered = names.iter().filter(|name| has_number(name)).count();
        let is_odd_one = !has_number(group) && numbered * 2 > names.len();
        let name = normalised(group);
        if is_odd_one
            || name == "0"
            || !has_number(group) && name.split(' ').any(|word| NO_TEAM_WORDS.contains(&word))
        {
            Some("its name may stand for no group")
        } else if usual_size.is_some_and(|usual| members.len() > 3 * usual.max(2)) {
            Some("it is far larger than the others")
        } else if by_section.values().filter(|&&count| count > 1).count() > 1 {
            Some("several sections have a group of this name")
        } else {
            None
        }
    }
    /// Reads the class list, and takes its groups from the file of groups if there is one. Without a class list, that
    /// file serves as the list too.
    pub fn with_groups(
        root: &Path,
        list: Option<&Path>,
        groups: Option<&Path>,
    ) -> Result<Option<Self>> {
        let read = |path: &Path| Self::read(&root.join(path));
        let mut roster = list.map(read).transpose()?;
        let Some(path) = groups else {
            return Ok(roster);
        };
        if path == Path::new(NO_GROUPS) {
            if let Some(roster) = &mut roster {
                roster.grouping = Grouping::Alone;
                roster
                    .members
                    .iter_mut()
                    .for_each(|member| member.group = None);
            }
            return Ok(roster);
        }
        let groups = Self {
            grouping: Grouping::Teams,
            ..read(path)?
        };
        let headings = groups.sheet.header.cells.iter();
        let columns = Vec::from_iter(headings.filter(|own| {
            super::sounds_like_a_group(own, None) && !heading_key(own).ends_with("id")
        }));
        if columns.len() > 1 {
            return Err(usage!(
                "{}: the groups could be those under {}; keep this assignment's column alone",
                path.display(),
                crate::text::listed(columns)
            ));
        } else if groups.members.iter().all(|member| member.group.is_none()) {
            return Err(usage!(
                "{}: it puts nobody in a group; give it a row for each student, under the headings `id` and `group`",
                path.display()
            ));
        }
        match &mut roster {
            Some(roster) => roster.take_groups(&groups)?,
            None => roster = Some(groups),
        }
        Ok(roster)
    }

    /// Replaces the members' groups with those of a file of groups.
    fn take_groups(&mut self, groups: &Self) -> Result<()> {
        let rows = Vec::from_iter(groups.members.iter().map(|row| groups.ids_of(row)));
        let found = self.identify(&rows).members;
        if found.iter().all(Option::is_none) {
            return Err(usage!(
                "{}: none of its ids is on the roster {}; write the ids as the roster has them",
                groups.sheet.path.display(),
                self.sheet.path.display()
            ));
        }
        self.grouping = Grouping::Teams;
        for member in &mut self.members {
            (member.group, member.is_unlisted) = (None, true);
            member.listed_section = member.section.take();
        }
        for (row, member) in groups.members.iter().zip(found) {
            let Some(member) = member.map(|member| &mut self.members[member]) else {
                continue;
            };
            if !member.is_unlisted && member.group != row.group {
                return Err(groups.sheet.error(&groups.sheet.rows[row.row], "this student is in another group above, under another id; keep one of the rows"));
            }
            (member.group, member.section, member.is_unlisted) =
                (row.group.clone(), row.section.clone(), false);
        }
        Ok(())
    }

    /// Finds a worksheet's column of groups, whatever its heading's language, as the first that has one of the names of
    /// the download's folders.
    pub fn find_teams_named(&mut self, names: &[&str]) {
        // Those of the participant and of the full name.
        const OWN_COLUMNS: usize = 2;
        if !self.is_worksheet() || self.grouping != Grouping::Unstated {
            return;
        }
        let names = std::collections::HashSet::<String>::from_iter(
            names
                .iter()
                .map(|name| normalised(name))
                .filter(|name| !name.is_empty()),
        );
        let names_a_folder = |&column: &usize| {
            self.sheet
                .rows
                .iter()
                .any(|row| names.contains(&normalised(row.cell(column))))
        };
        let mut columns = (OWN_COLUMNS..self.sheet.header.cells.len()).filter(names_a_folder);
        if let Some(column) = columns.next() {
            self.grouping = Grouping::Teams;
            for member in &mut self.members {
                member.group = named_in(self.sheet.rows[member.row].cell(column));
            }
        }
    }

    /// The groups that a name in a download may mean, under the strictest spelling that fits any.
    pub fn groups_named(&self, name: &str) -> Vec<&str> {
        let mut groups = Vec::from_iter(
            self.members
                .iter()
                .filter_map(|member| member.group.as_deref()),
        );
        groups.sort_unstable();
        groups.dedup();
        let spellings: [fn(&str) -> String; 3] = [str::to_owned, normalised, heading_key];
        let fitting = |spell: fn(&str) -> String| {
            let name = spell(name);
            Vec::from_iter(
                groups
                    .iter()
                    .copied()
                    .filter(|group| !name.is_empty() && spell(group) == name),
            )
        };
        spellings
            .into_iter()
            .map(fitting)
            .find(|groups| !groups.is_empty())
            .unwrap_or_default()
    }
}
