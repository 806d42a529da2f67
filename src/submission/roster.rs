//! The class list, and which hand-in is whose.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use super::{
    Class, HandIn,
    platform::Platform,
    sheet::{Sheet, heading_key, id_in},
};
use crate::{
    error::{Result, refuse_all, usage},
    text,
};

/// In the order in which they are preferred as a student's id.
#[rustfmt::skip]
const ID_HEADINGS: &[&str] = &[
    "id", "identifier", "studentid", "studentnumber", "studentno", "sid", "idnumber", "userid", "學號", "学号", "学籍番号", "학번",
    "matrikelnummer", "identifiant", "identificador", "sisuserid", "username", "login", "loginid", "sisloginid", "netid",
    "githubusername", "email", "emailaddress", "emailadresse",
];
const NAME_HEADINGS: &[&str] = &["name", "fullname", "studentname", "student", "姓名", "氏名", "vollständigername"];
const FIRST_NAME_HEADINGS: &[&str] = &["firstname", "givenname"];
const LAST_NAME_HEADINGS: &[&str] = &["lastname", "surname", "familyname"];

#[derive(Debug)]
pub struct Member {
    /// An index into the sheet's rows.
    pub row: usize,
    /// One for each id column; some may be empty.
    pub ids: Vec<String>,
    pub name: Option<String>,
}

#[derive(Debug)]
pub struct Roster {
    pub sheet: Sheet,
    pub members: Vec<Member>,
    /// The platform whose export this is; its own id comes first.
    pub platform: Option<Platform>,
}

/// The ways of spelling one id, strictest first.
const SPELLINGS: [fn(&str) -> String; 4] = [
    str::to_owned,
    str::to_lowercase,
    |id| {
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            id.trim_start_matches('0').to_owned()
        } else {
            id.to_lowercase()
        }
    },
    |id| id.split('@').next().unwrap_or(id).to_lowercase(),
];

/// Finds people by any of their ids, however a spreadsheet spelled it.
pub struct Directory(Vec<HashMap<String, Vec<usize>>>, Vec<Vec<String>>);

impl Directory {
    pub fn new(people: Vec<Vec<String>>) -> Self {
        let index = |spell: fn(&str) -> String| {
            let mut index: HashMap<String, Vec<usize>> = HashMap::new();
            for (person, ids) in people.iter().enumerate() {
                for id in ids.iter().filter(|id| !id.is_empty()) {
                    let found = index.entry(spell(id)).or_default();
                    if !found.contains(&person) {
                        found.push(person);
                    }
                }
            }
            index
        };
        Self(SPELLINGS.map(index).into(), people)
    }

    /// Everyone who fits under the strictest spelling that fits anyone.
    pub fn find(&self, id: &str) -> Vec<usize> {
        let fits = |(spell, index): (&fn(&str) -> String, &HashMap<String, Vec<usize>>)| {
            // Two full addresses with different hosts are two people.
            let is_same_host = |own: &String| !(own.contains('@') && id.contains('@')) || own.eq_ignore_ascii_case(id);
            let holds = |person: &usize| self.1[*person].iter().any(|own| spell(own) == spell(id) && is_same_host(own));
            Some(index.get(&spell(id))?.iter().copied().filter(holds).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        };
        SPELLINGS.iter().zip(&self.0).find_map(fits).unwrap_or_default()
    }
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let headings = [ID_HEADINGS, NAME_HEADINGS, FIRST_NAME_HEADINGS, LAST_NAME_HEADINGS].concat();
        let sheet = Sheet::read(path, |heading| headings.contains(&heading))?;
        let mut id_columns = sheet.columns(ID_HEADINGS);
        let mut name_column = sheet.column(NAME_HEADINGS);
        if id_columns.is_empty() {
            let is_plain_list = sheet.header.cells.is_empty() && sheet.rows.iter().all(|row| row.cells.len() == 1);
            id_columns.extend(sheet.column(&["student"]).or(name_column).or(is_plain_list.then_some(0)));
            name_column = sheet.columns(NAME_HEADINGS).into_iter().find(|column| !id_columns.contains(column));
        }
        let Some(&first_id) = id_columns.first() else {
            return Err(usage!(
                "{}: no column holds the students' ids; head one with `id`, `student id` or `email`",
                path.display()
            ));
        };
        // Moodle's ids read "Participant 730114", in the site's language.
        let word = |cell: &str| cell.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let mut words = sheet.rows.iter().map(|row| word(row.cell(first_id)));
        let is_worksheet = sheet.header.cells.len() >= 6 || sheet.column(&["identifier"]).is_some();
        let is_moodle =
            is_worksheet && words.next().is_some_and(|first| first.len() >= 6 && words.all(|word| word == first));
        let is_canvas = sheet.column(&["section"]).is_some()
            && sheet.column(&["id"]).is_some()
            && sheet.column(&["student", "lastname"]) == Some(0);
        let platform = [(is_moodle, Platform::Moodle), (is_canvas, Platform::Canvas)]
            .into_iter()
            .find(|(is, _)| *is)
            .map(|(_, it)| it);

        let (mut members, mut findings) = (Vec::<Member>::new(), Vec::new());
        let mut seen: HashMap<String, usize> = HashMap::new();
        for (index, row) in sheet.rows.iter().enumerate() {
            let mut ids: Vec<String> =
                id_columns.iter().map(|&column| text::visible_line(id_in(row.cell(column)))).collect();
            if is_moodle {
                ids[0] = ids[0][word(&ids[0]).len()..].to_owned();
            }
            let parts = [FIRST_NAME_HEADINGS, LAST_NAME_HEADINGS]
                .map(|headings| sheet.column(headings).map(|column| row.cell(column)));
            let name = name_column.map_or_else(
                || parts.into_iter().flatten().collect::<Vec<_>>().join(" "),
                |column| row.cell(column).into(),
            );
            let is_summary =
                ["pointspossible", "total", "totals", "average", "studenttest"].contains(&&*heading_key(row.cell(0)));
            let is_note = row.cell(0).starts_with('#')
                || sheet.header.cells.len() > 1
                    && row.cell(0).contains(' ')
                    && (1..row.cells.len()).all(|column| row.cell(column).is_empty())
                    && first_id == 0;
            let Some(id) = ids.iter().find(|id| !id.is_empty()).filter(|_| !is_summary && !is_note) else {
                if !is_summary && !is_note && !name.trim().is_empty() {
                    findings
                        .push(sheet.error(row, format!("{name} has no id; fill it in, or remove the row")).to_string());
                }
                continue;
            };
            if id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok() {
                findings.push(
                    sheet
                        .error(
                            row,
                            format!("a spreadsheet rounded the id {id}; format the column as text and enter it again"),
                        )
                        .to_string(),
                );
            }
            let member = Member {
                row: index,
                name: Some(text::visible_line(name.trim())).filter(|name| !name.is_empty()),
                ids: ids.clone(),
            };
            match seen.get(id).map(|&earlier| &members[earlier]) {
                Some(earlier) if earlier.ids == member.ids && earlier.name == member.name => {}
                Some(earlier) => {
                    let line = sheet.rows[earlier.row].line;
                    findings.push(
                        sheet
                            .error(row, format!("the id {id} is on line {line} too; give each student their own"))
                            .to_string(),
                    );
                }
                None => {
                    seen.insert(id.clone(), members.len());
                    members.push(member);
                }
            }
        }
        refuse_all(findings)?;
        if members.is_empty() {
            return Err(usage!("{}: there is no student below the header", path.display()));
        }
        Ok(Self { sheet, members, platform })
    }

    /// For each person, given by their ids, the one member who is that person; and the column that fitted most.
    /// With `own_ids_only`, both sides come from one platform, and a like number in another column is chance.
    pub fn identify(&self, people: &[Vec<&str>], own_ids_only: bool) -> (Vec<Option<usize>>, usize) {
        let width = if own_ids_only { 1 } else { self.members[0].ids.len() };
        let by_column = |column: usize| {
            let directory =
                Directory::new(self.members.iter().map(|member| vec![member.ids[column].clone()]).collect());
            let only = |id: &&str| if let [member] = directory.find(id)[..] { Some(member) } else { None };
            (people.iter().map(|ids| ids.iter().find_map(only)).collect::<Vec<_>>(), column)
        };
        let mut readings: Vec<_> = (0..width).map(by_column).collect();
        readings.sort_by_key(|(found, _)| std::cmp::Reverse(found.iter().flatten().count()));
        ((0..people.len()).map(|person| readings.iter().find_map(|(found, _)| found[person])).collect(), readings[0].1)
    }

    /// For hand-ins that carry none of the roster's kinds of id. A name that two people share matches nobody.
    fn identify_by_name(&self, hand_ins: &[HandIn]) -> Vec<Option<usize>> {
        let names: Vec<String> =
            hand_ins.iter().map(|hand_in| heading_key(hand_in.person.name.as_ref().unwrap_or(&hand_in.id))).collect();
        let directory = Directory::new(
            self.members.iter().map(|member| member.name.iter().map(|name| heading_key(name)).collect()).collect(),
        );
        let only = |name: &String| match directory.find(name)[..] {
            [member] if names.iter().filter(|other| *other == name).count() == 1 => Some(member),
            _ => None,
        };
        names.iter().map(only).collect()
    }

    /// Names the hand-ins, adds an empty one for each member without any, and returns the ids that match nobody.
    pub fn apply(&self, class: &mut Class) -> Result<Vec<String>> {
        let people: Vec<Vec<&str>> = class.hand_ins.iter().map(ids_of).collect();
        let (mut found, column) = self.identify(&people, self.platform.is_some() && self.platform == class.platform);
        if found.iter().all(Option::is_none) {
            found = self.identify_by_name(&class.hand_ins);
            if found.iter().all(Option::is_none) {
                let (theirs, ours) = (&class.hand_ins[0].id, self.members[0].ids.join(", "));
                let path = self.sheet.path.display();
                return Err(usage!(
                    "{path}: no hand-in matches this roster: hand-ins have ids like {theirs}, the roster like {ours}; use the platform's own export"
                ));
            }
            class.warnings.push("the roster has none of the hand-ins' ids, so they were matched by full name; check the names in the report".into());
        }
        let mut matched: BTreeMap<usize, HandIn> = BTreeMap::new();
        let mut strangers = Vec::new();
        for (hand_in, member) in class.hand_ins.drain(..).zip(found) {
            match member.map(|member| (member, matched.get_mut(&member))) {
                None => strangers.push(hand_in),
                Some((member, None)) => drop(matched.insert(member, hand_in)),
                Some((_, Some(first))) => {
                    class.warnings.push(format!(
                        "{} and {} are one student on the roster, and were graded as one hand-in",
                        first.id, hand_in.id
                    ));
                    let renamed = |file: super::HandedFile| super::HandedFile {
                        name: format!("{}/{}", hand_in.id, file.name),
                        ..file
                    };
                    first.files.extend(hand_in.files.into_iter().map(renamed));
                    first.person.late |= hand_in.person.late;
                }
            }
        }
        for (index, member) in self.members.iter().enumerate() {
            let mut ids = [&member.ids[column]].into_iter().chain(&member.ids).filter(|id| !id.is_empty());
            let hand_in = matched
                .entry(index)
                .or_insert_with(|| HandIn { id: ids.clone().next().cloned().unwrap_or_default(), ..HandIn::default() });
            // The roster's spelling wins, unless a spreadsheet dropped its leading zeros.
            if let Some(spelled) =
                ids.clone().find(|id| id.eq_ignore_ascii_case(&hand_in.id) || id.trim_start_matches('0') == hand_in.id)
            {
                hand_in.id = spelled.clone();
            }
            hand_in.person.name = member.name.clone().or(hand_in.person.name.take());
            for id in ids.by_ref() {
                if *id != hand_in.id && !hand_in.person.other_ids.contains(id) {
                    hand_in.person.other_ids.push(id.clone());
                }
            }
        }
        let unmatched = strangers.iter().map(|stranger| stranger.id.clone()).collect();
        class.hand_ins = matched.into_values().chain(strangers).collect();
        class.hand_ins.sort_by(|a, b| a.id.cmp(&b.id));
        match class.hand_ins.windows(2).find(|pair| pair[0].id == pair[1].id) {
            Some(pair) => Err(usage!(
                "{}: the id {} fits two students; give each their own",
                self.sheet.path.display(),
                pair[0].id
            )),
            None => Ok(unmatched),
        }
    }
}

fn ids_of(hand_in: &HandIn) -> Vec<&str> {
    [&hand_in.id].into_iter().chain(&hand_in.person.other_ids).map(String::as_str).collect()
}
