//! Reads the class list, from a spreadsheet or from a platform's own export, and finds students on it.
//!
//! It knows who is who and who is in which group, and nothing of scores.

mod directory;
mod groups;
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
    sheet::{Row, Sheet, heading_key, id_in},
    stored_form::StoredForm,
    text,
};

pub use directory::{IdIndex, StudentIndex};
pub use groups::{Grouping, NO_GROUPS};
pub use matching::recognise;
pub use names::sounds_like_a_group;

/// The message for hand-ins whose ids no roster can have.
pub const ANONYMOUS: &str = "the hand-ins have Canvas's anonymous ids, which no sheet has; once the names may be seen, download the hand-ins again, and grade those";

/// The headings of id columns, with the kind of id under each. An earlier one is preferred as the student's own id.
#[rustfmt::skip]
const ID_HEADINGS: &[(IdKind, &[&str])] = &[
    (IdKind::Canvas, &["canvasuserid"]),
    (IdKind::Unstated, &["id", "identifier", "studentid", "rosteridentifier"]),
    (IdKind::Number, &["studentnumber", "studentno", "sid", "idnumber", "orgdefinedid"]),
    (IdKind::Unstated, &["userid"]),
    (IdKind::Number, &["學號", "学号", "学籍番号", "학번", "matrikelnummer"]),
    (IdKind::Unstated, &["identifiant", "identificador"]),
    (IdKind::Number, &["sisuserid"]),
    (IdKind::Login, &["username", "login", "loginid", "sisloginid", "netid", "githubusername", "githublogin", "github"]),
    (IdKind::Email, &["email", "emailaddress", "emailadresse"]),
];
const NAME_HEADINGS: &[&str] = &[
    "name",
    "fullname",
    "studentname",
    "student",
    "姓名",
    "氏名",
    "vollständigername",
];
const FIRST_NAME_HEADINGS: &[&str] = &["firstname", "givenname"];
const LAST_NAME_HEADINGS: &[&str] = &["lastname", "surname", "familyname"];
/// Headings which say that the members of a group work together.
const TEAM_HEADINGS: &[&str] = &["team", "teamname", "projectgroup"];
/// Headings under which a group may be a team, or just as well a tutorial.
const GROUP_HEADINGS: &[&str] = &[
    "group",
    "groupname",
    "gruppe",
    "groupe",
    "grupo",
    "gruppo",
    "groep",
    "partner",
];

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

fn id_headings() -> Vec<&'static str> {
    ID_HEADINGS
        .iter()
        .flat_map(|(_, headings)| *headings)
        .copied()
        .collect()
}

fn kind_under(heading: &str) -> IdKind {
    let key = heading_key(heading);
    let known = ID_HEADINGS
        .iter()
        .find(|(_, headings)| headings.contains(&key.as_str()));
    known.map_or(IdKind::Unstated, |&(kind, _)| kind)
}

/// Which columns of a sheet hold the ids, the name, the group and the section.
struct Layout {
    platform: Option<&'static Platform>,
    ids: Vec<usize>,
    kinds: Vec<IdKind>,
    /// The column of the full name, or those of its parts.
    name: Vec<usize>,
    group: Option<usize>,
    section: Option<usize>,
}

impl Layout {
    fn find(sheet: &Sheet) -> Result<Self> {
        let platform = sheets::recognise(sheet);
        let own_id = format_of(platform).and_then(|format| format.own_id.as_ref());
        let mut ids = sheet.columns(&id_headings());
        if let Some(own) = own_id.and_then(|id| id.column) {
            ids.retain(|&column| column != own);
            ids.insert(0, own);
        } else if ids.is_empty() {
            let is_plain_list =
                sheet.header.cells.is_empty() && sheet.rows.iter().all(|row| row.cells.len() == 1);
            ids.extend(
                sheet
                    .column(&["student"])
                    .or(sheet.column(NAME_HEADINGS))
                    .or(is_plain_list.then_some(0)),
            );
        }
        if ids.is_empty() {
            let path = sheet.path.display();
            return Err(usage!(
                "{path}: no column holds the students' ids; head one with `id`, `student id` or `email`"
            ));
        }
        let name = match sheet
            .columns(NAME_HEADINGS)
            .into_iter()
            .find(|column| !ids.contains(column))
        {
            Some(full_name) => vec![full_name],
            None => [FIRST_NAME_HEADINGS, LAST_NAME_HEADINGS]
                .iter()
                .filter_map(|part| sheet.column(part))
                .collect(),
        };
        let kind = |&column: &usize| match own_id {
            Some(own) if column == ids[0] => own.kind,
            _ => kind_under(sheet.header.cell(column)),
        };
        Ok(Self {
            platform,
            kinds: ids.iter().map(kind).collect(),
            ids,
            name,
            group: sheet
                .column(TEAM_HEADINGS)
                .or(sheet.column(GROUP_HEADINGS))
                .or_else(|| {
                    // A gradebook's other columns are assignments, such as "Group project".
                    if platform.is_some() {
                        return None;
                    }
                    let mut headings = sheet.header.cells.iter();
                    headings.position(|heading| sounds_like_a_group(heading, None))
                }),
            section: sheet.column(&["section"]),
        })
    }

    fn has_hash_before_ids(&self) -> bool {
        format_of(self.platform).is_some_and(|format| format.has_hash_before_ids)
    }

    fn member(&self, index: usize, row: &Row) -> Member {
        let filled =
            |cell: &str| Some(text::visible_line(cell.trim())).filter(|cell| !cell.is_empty());
        let mut ids: Vec<String> = self
            .ids
            .iter()
            .map(|&column| row.cell(column))
            .map(|cell| {
                if self.has_hash_before_ids() {
                    cell.trim_start_matches('#')
                } else {
                    cell
                }
            })
            .map(|cell| text::visible_line(id_in(cell)))
            .collect();
        if let Some(own) = format_of(self.platform).and_then(|format| format.own_id.as_ref()) {
            ids[0] = (own.in_cell)(&ids[0]).to_owned();
        }
        let name = self
            .name
            .iter()
            .map(|&column| row.cell(column))
            .collect::<Vec<_>>()
            .join(" ");
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        Member {
            row: index,
            ids,
            name: filled(&name),
            group: self
                .group
                .and_then(|column| groups::named_in(row.cell(column))),
            section: self.section.and_then(|column| filled(row.cell(column))),
            listed_section: None,
            is_unlisted: false,
        }
    }

    /// Whether a row is a total, a remark, or one of a gradebook's own rows, such as "Points Possible".
    fn is_no_student(&self, sheet: &Sheet, row: &Row) -> bool {
        let first = row.cell(0);
        let is_alone = (1..row.cells.len()).all(|column| row.cell(column).is_empty());
        let is_remark =
            self.ids[0] == 0 && sheet.header.cells.len() > 1 && is_alone && first.contains(' ');
        let has_id_elsewhere = self.ids[0] != 0 && !row.cell(self.ids[0]).is_empty();
        match &*heading_key(first) {
            "pointspossible" | "studenttest" => true,
            "total" | "totals" | "average" => !has_id_elsewhere,
            _ => is_remark || (row.is_comment() && (is_alone || !self.has_hash_before_ids())),
        }
    }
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
        let headings = [
            &id_headings(),
            NAME_HEADINGS,
            FIRST_NAME_HEADINGS,
            LAST_NAME_HEADINGS,
            TEAM_HEADINGS,
            GROUP_HEADINGS,
        ]
        .concat();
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
        let of = |member: &Member| {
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
        let mut members: Vec<String> = self.members.iter().map(of).collect();
        members.sort();
        members.iter().fold(Key::default(), Key::with).finish()
    }
}
