//! Finds which columns of a class list hold what, by their headings, and reads a member from a row.

use super::{Member, format_of, groups, sounds_like_a_group};
use crate::{
    error::{Result, usage},
    model::IdKind,
    platforms::{Platform, sheets},
    sheet::{Row, Sheet, heading_key, id_in},
    text,
};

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
pub const TEAM_HEADINGS: &[&str] = &["team", "teamname", "projectgroup"];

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

fn id_headings() -> Vec<&'static str> {
    ID_HEADINGS
        .iter()
        .flat_map(|(_, headings)| *headings)
        .copied()
        .collect()
}

/// All the headings that show a row to be a roster's header.
pub fn known_headings() -> Vec<&'static str> {
    [
        &id_headings(),
        NAME_HEADINGS,
        FIRST_NAME_HEADINGS,
        LAST_NAME_HEADINGS,
        TEAM_HEADINGS,
        GROUP_HEADINGS,
    ]
    .concat()
}

fn kind_under(heading: &str) -> IdKind {
    let key = heading_key(heading);
    let known = ID_HEADINGS
        .iter()
        .find(|(_, headings)| headings.contains(&key.as_str()));
    known.map_or(IdKind::Unstated, |&(kind, _)| kind)
}

/// Which columns of a sheet hold the ids, the name, the group and the section.
pub struct Layout {
    pub platform: Option<&'static Platform>,
    ids: Vec<usize>,
    pub kinds: Vec<IdKind>,
    /// The column of the full name, or those of its parts.
    name: Vec<usize>,
    pub group: Option<usize>,
    section: Option<usize>,
}

impl Layout {
    pub fn find(sheet: &Sheet) -> Result<Self> {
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

    pub fn member(&self, index: usize, row: &Row) -> Member {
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
    pub fn is_no_student(&self, sheet: &Sheet, row: &Row) -> bool {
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
