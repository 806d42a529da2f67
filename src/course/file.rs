//! Reads `course.toml`, and finds every mistake in one go, each with its line.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use super::{
    Assignment, AttemptPolicy, Course, FILE, StudentSetting,
    late::{self, Arrival, Extension, LateRules, Rate},
    problem_name,
};
use crate::{
    error::{AtPath, Result, refuse_all, usage},
    model::DEFAULT_ASSIGNMENT,
    problem::Environment,
    section::{Document, Section},
    sheet::{half_width, heading_key},
    text,
};

pub const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_GRACE_MINUTES: u32 = 7 * 24 * 60;
/// The keys whose lines are remembered, because later messages point to them.
const KEYS_WITH_PLACES: [&str; 9] = [
    "required_files",
    "problems",
    "hand_ins",
    "roster",
    "groups",
    "overrides",
    "ignore_methods",
    "due",
    "column",
];

/// Refuses a name that an assignment cannot have. The name becomes a folder in `reports/`, beside the files of
/// `default`.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    let is_a_report = ["feedback", "partial", "shards"].contains(&name)
        || [".json", ".csv", ".html", ".xlsx"]
            .iter()
            .any(|ending| name.ends_with(ending));
    if !is_plain || name.len() > 100 {
        Err(format!(
            "`{name}` is not a valid name for an assignment; use letters, digits, - and _, as in hw1"
        ))
    } else if is_a_report {
        Err(format!(
            "reports/{name} has another use; give the assignment another name"
        ))
    } else {
        Ok(())
    }
}

/// The text of `course.toml`; empty if there is no such file.
pub fn read_text(root: &Path) -> Result<String> {
    let path = root.join(FILE);
    if path.symlink_metadata().is_err() {
        // Going on without it would grade without the course's rules.
        return match [format!("{FILE}.txt"), "Course.toml".into()]
            .into_iter()
            .find(|name| root.join(name).exists())
        {
            Some(name) => Err(usage!(
                "{name}: the grader reads the course from {FILE}; rename the file"
            )),
            None => Ok(String::new()),
        };
    } else if path.metadata().reading(&path)?.len() > MAX_BYTES {
        return Err(usage!(
            "{}: it may be {} MiB at most; is this the right file?",
            path.display(),
            MAX_BYTES >> 20
        ));
    }
    text::read(&path)
}

/// A path from the file, which has backslashes if it was written on Windows.
fn path_of(text: &str) -> PathBuf {
    text.trim().replace('\\', "/").into()
}

fn path(table: &mut Section, key: &str) -> Option<PathBuf> {
    table
        .get_if(key, "a file's name in quotes", |text: &String| {
            !text.trim().is_empty()
        })
        .map(|text| path_of(&text))
}

/// Reads a list that every assignment but `default` must have, without repeats.
fn required(table: &mut Section, name: &str, key: &str, example: &str) -> Vec<String> {
    let is_given = table.keys().iter().any(|own| own == key);
    let texts = table.texts(key, &format!("a list such as {example}"));
    if (!is_given && name != DEFAULT_ASSIGNMENT) || texts.as_ref().is_some_and(Vec::is_empty) {
        table.complain(
            key,
            format!("an assignment needs `{key}`, as in {key} = {example}"),
        );
    }
    let mut distinct = Vec::new();
    for text in texts.unwrap_or_default() {
        if !distinct.contains(&text) {
            distinct.push(text);
        }
    }
    distinct
}

fn parse_rate(text: &str) -> Result<Rate, String> {
    match late::parse_rate(text)? {
        rate @ (Rate::Once(penalty) | Rate::Daily(penalty)) => {
            penalty.doubt(text).map_or(Ok(rate), Err)
        }
        rate => Ok(rate),
    }
}

fn parse_counting(text: &str) -> Result<AttemptPolicy, String> {
    match &*text.to_lowercase() {
        "last" => Ok(AttemptPolicy::Last),
        "best" => Ok(AttemptPolicy::Best),
        _ => Err("write \"last\" or \"best\"".into()),
    }
}

fn parse_extension(text: &str, rules: &LateRules) -> Result<Extension, String> {
    if heading_key(text) == "ontime" {
        return Ok(Extension::NeverLate);
    }
    let until = late::parse_time(text)
        .map_err(|fix| format!("{fix}; or \"on time\""))?
        .in_zone(&rules.zone);
    match rules.due {
        Some(due) if until < due => {
            Err("an extension must end after `due`; correct the one or the other".into())
        }
        _ => Ok(Extension::Until(until)),
    }
}

const NO_DUE: &str =
    "a time needs a `due` to be compared with; add one, or write \"late\" or \"on time\"";

/// Reads when a hand-in came, as a value under `handed_in` says it.
pub fn parse_arrival(text: &str, rules: &LateRules) -> Result<Arrival, String> {
    match &*heading_key(text) {
        "ontime" => Ok(Arrival::OnTime),
        "late" => Ok(Arrival::MarkedLate),
        _ => {
            let moment = late::parse_time(text)
                .map_err(|fix| format!("{fix}; or \"on time\", or \"late\""))?;
            let time = moment.in_zone(&rules.zone);
            let due = rules.due.ok_or(NO_DUE)?;
            let days = due.duration_since(time).as_hours() / 24;
            if days > late::IMPLAUSIBLE_DAYS {
                return Err(format!("that is {days} days before `due`; check the year"));
            }
            if crate::sheet::half_width(text).contains(':') {
                return Ok(Arrival::At(time));
            }
            let local = moment.local.start_of_day();
            let first = late::WrittenTime { local, ..moment }.in_zone(&rules.zone);
            Ok(Arrival::OnDay(first, time))
        }
    }
}

/// Reads a table whose keys are students' ids, such as `extensions`.
fn by_student<T>(
    table: &mut Section,
    key: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Vec<StudentSetting<T>> {
    let Some(mut students) = table.table(key) else {
        return Vec::new();
    };
    let mut stated = Vec::new();
    for student in students.keys() {
        if students.is_table(&student) {
            students.get::<toml::Value>(&student, "");
            students.complain(
                &student,
                format!("put the whole id in quotes, as in \"{student}.b@uni.example\" = …"),
            );
        } else if KEYS_WITH_PLACES.contains(&&*student)
            || ["late_penalty", "grace_minutes", "attempt", "time_zone"].contains(&&*student)
        {
            students.get::<toml::Value>(&student, "");
            students.complain(&student, format!("`{student}` stands among the students of `{key}`; move it up, above that table's heading"));
        } else if let Some(value) = students.parsed(&student, &parse) {
            stated.push(StudentSetting {
                place: students.place(&student),
                student: half_width(student.trim()),
                value,
            });
        }
    }
    stated
}

fn assignment(name: &str, mut table: Section, course: &Course) -> Assignment {
    let time_zone = table
        .parsed("time_zone", late::parse_zone)
        .or(course.time_zone.clone());
    let due = table.parsed("due", late::parse_time);
    // The deadline's own offset is the same on every TA's machine.
    let zone = time_zone
        .clone()
        .or(due.and_then(|due| due.offset).map(TimeZone::fixed))
        .unwrap_or_else(TimeZone::system);
    let minutes = |text: &str| {
        text.parse()
            .ok()
            .filter(|&minutes| minutes <= MAX_GRACE_MINUTES)
            .ok_or(format!(
                "write a whole number from 0 to {MAX_GRACE_MINUTES}"
            ))
    };
    let late = LateRules {
        rate: table.parsed("late_penalty", parse_rate).unwrap_or_default(),
        due: due.map(|due| due.in_zone(&zone)),
        grace_minutes: table.parsed("grace_minutes", minutes).unwrap_or(0),
        zone,
    };
    if matches!(late.rate, Rate::Daily(_)) && !table.keys().contains(&"due".into()) {
        table.complain(
            "late_penalty",
            "a penalty for each day needs `due`, as in due = 2031-03-09T21:00:00",
        );
    }
    let hand_ins = match &required(&mut table, name, "hand_ins", "[\"hw1.zip\"]")[..] {
        [] => course.blank_default().hand_ins,
        texts => texts.iter().map(|text| path_of(text)).collect(),
    };
    Assignment {
        name: name.to_owned(),
        problems: required(&mut table, name, "problems", "[\"boardgame\"]")
            .iter()
            .map(|name| problem_name(name).to_owned())
            .collect(),
        hand_ins,
        roster: path(&mut table, "roster").or(course.roster.clone()),
        groups: path(&mut table, "groups"),
        overrides: path(&mut table, "overrides"),
        required_files: Vec::from_iter(
            table
                .texts("required_files", "a list of files' names")
                .iter()
                .flatten()
                .map(|text| path_of(text)),
        ),
        column: table.get("column", "the column's heading in quotes"),
        scale: table.get("scale", "true or false").unwrap_or(false),
        ignore_methods: table
            .texts("ignore_methods", "a list of methods' names")
            .unwrap_or_default(),
        accept_outputs: table
            .get("accept_outputs", "true or false")
            .unwrap_or(false),
        attempt: table.parsed("attempt", parse_counting).unwrap_or_default(),
        extensions: by_student(&mut table, "extensions", |text| {
            parse_extension(text, &late)
        }),
        handed_in: by_student(&mut table, "handed_in", |text| parse_arrival(text, &late)),
        has_time_zone: time_zone.is_some(),
        due_has_offset: due.is_some_and(|due| due.offset.is_some()),
        places: KEYS_WITH_PLACES
            .into_iter()
            .map(|key| (key, table.place(key)))
            .collect(),
        late,
    }
}

fn course(root: &Path, mut top: Section) -> Course {
    top.get_if(
        "format",
        "1; a newer format needs a newer grader",
        |&format: &u32| format == FORMAT,
    );
    let mut course = Course {
        root: root.to_owned(),
        roster: path(&mut top, "roster"),
        time_zone: top.parsed("time_zone", late::parse_zone),
        environment: Environment::file_in(&mut top),
        assignments: Vec::new(),
    };
    let Some(mut tables) = top.table("assignment") else {
        return course;
    };
    for name in tables.keys() {
        if !tables.is_table(&name) {
            tables.get::<toml::Value>(&name, "");
            tables.complain(&name, format!("`{name}` belongs to no assignment; put it under a heading such as [assignment.hw1]"));
            continue;
        } else if let Err(cause) = check_name(&name) {
            tables.complain(&name, cause);
        }
        let Some(table) = tables.table(&name) else {
            continue;
        };
        let assignment = assignment(&name, table, &course);
        if let Some(twin) = course
            .names()
            .iter()
            .find(|other| other.eq_ignore_ascii_case(&name))
        {
            tables.complain(
                &name,
                format!("{name} and {twin} differ only in their case; make them one table"),
            );
        }
        course.assignments.push(assignment);
    }
    course
}

impl Course {
    pub fn read(root: &Path) -> Result<Self> {
        Self::parse(root, &read_text(root)?)
    }

    pub(super) fn parse(root: &Path, text: &str) -> Result<Self> {
        let path = root.join(FILE);
        let document = Document::new(&path, text);
        let course = course(root, document.root()?);
        refuse_all(document.findings()).map(|()| course)
    }
}
