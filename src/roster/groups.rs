//! Which of a roster's members work together.

use std::path::Path;

use super::Roster;
use crate::{
    error::{Result, usage},
    model::Platform,
    sheet::heading_key,
};

/// In place of a file of groups: everyone works alone.
pub const NO_GROUPS: &str = "none";

/// What the members' groups mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grouping {
    /// If there are any, they may be teams or tutorials.
    Unstated,
    /// Each hands in as one.
    Teams,
    Alone,
}

/// A platform turns a name's underscores, and what no file's name may hold, into spaces or nothing.
fn words(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}

impl Roster {
    /// The class list with the groups of their own file, which by itself serves as the list too.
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
        if groups.members.iter().all(|member| member.group.is_none()) {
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
        }
        for (row, member) in groups.members.iter().zip(found) {
            let Some(member) = member.map(|member| &mut self.members[member]) else {
                continue;
            };
            if !member.is_unlisted && member.group != row.group {
                return Err(groups.sheet.error(&groups.sheet.rows[row.row], "this student is in another group above, under another id; keep one of the rows"));
            }
            (member.group, member.is_unlisted) = (row.group.clone(), false);
        }
        Ok(())
    }

    /// Finds a Moodle worksheet's groups, in any language, by the names of the download's folders.
    pub fn find_teams_named(&mut self, names: &[&str]) {
        // Those of the participant and of the full name.
        const OWN_COLUMNS: usize = 2;
        if self.platform != Some(Platform::Moodle) || self.grouping != Grouping::Unstated {
            return;
        }
        let names = std::collections::HashSet::<String>::from_iter(
            names
                .iter()
                .map(|name| words(name))
                .filter(|name| !name.is_empty()),
        );
        let names_a_folder = |&column: &usize| {
            self.sheet
                .rows
                .iter()
                .any(|row| names.contains(&words(row.cell(column))))
        };
        let mut columns = (OWN_COLUMNS..self.sheet.header.cells.len()).filter(names_a_folder);
        if let Some(column) = columns.next() {
            self.grouping = Grouping::Teams;
            for member in &mut self.members {
                member.group = Some(crate::text::visible_line(
                    self.sheet.rows[member.row].cell(column),
                ))
                .filter(|group| !group.is_empty());
            }
        }
    }

    /// The groups that a download may mean by this name, under the strictest spelling that fits any.
    pub fn groups_named(&self, name: &str) -> Vec<&str> {
        let mut groups = Vec::from_iter(
            self.members
                .iter()
                .filter_map(|member| member.group.as_deref()),
        );
        groups.sort_unstable();
        groups.dedup();
        let spellings: [fn(&str) -> String; 3] = [str::to_owned, words, heading_key];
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
