//! Brightspace. Its download names each file `48213-7001 - Student A - Mar 9, 2031 904 PM/Main.java`, or ends the same
//! name with ` - Main.java`. Its export of grades has a column for each assignment.

use std::sync::LazyLock;

use jiff::{civil::DateTime, tz::TimeZone};
use regex::Regex;

use super::{
    Habits, Platform,
    formats::{
        FeedbackFormat, GradeColumns, GradebookFormat, TitledColumn, assignment_title, number,
    },
    naming::{Entry, Naming, Owner, Owners, Signature},
    sheets::{RosterFormat, SheetSignature},
};
use crate::{
    error::{Result, usage},
    model::IdKind,
    sheet::Sheet,
    text::pattern,
};

pub static PLATFORM: Platform = Platform {
    name: "brightspace",
    title: "Brightspace",
    habits: Habits {
        gives_times: true,
        lists_every_attempt: true,
        keeps_uploads_apart: true,
        needs_matching_by_name: true,
        ..Habits::NONE
    },
    naming: Naming {
        signature: Signature::Names,
        owners,
        shared_part: None,
    },
    roster: Some(RosterFormat {
        signature: SheetSignature::Headings(|sheet| {
            sheet.column(&[LAST_COLUMN, "orgdefinedid"]).is_some()
        }),
        own_id: None,
        has_hash_before_ids: true,
        worksheet: None,
    }),
    gradebook: Some(GradebookFormat {
        about: "Brightspace's export of grades, filled in",
        file: "brightspace.csv",
        source: "Brightspace's Grades > Enter Grades > Export",
        columns: GradeColumns::PerAssignment {
            list: assignments,
            title_in,
        },
        maximum,
        // Every other item's column would be imported too, as it stood at the export.
        is_kept: |sheet, column| {
            sheet
                .columns(&["orgdefinedid", "username", LAST_COLUMN])
                .contains(&column)
        },
        above_maximum: "so the platform will LOWER them to it, unless the item may exceed it",
    }),
    feedback: Some(FeedbackFormat {
        entry_name: |folder| format!("{folder}/feedback.html"),
        preface: None,
        instructions: "On the assignment's submissions, choose Add Feedback Files, and look at one student's before you publish.",
    }),
    run: None,
};

const LAST_COLUMN: &str = "endoflineindicator";

/// A pattern for the start of every name: the student's number, then the assignment's.
const START: &str = r"^(?<user>[0-9]+)-(?<folder>[0-9]+) - ";

fn time_of(parts: &regex::Captures) -> Option<DateTime> {
    const MONTHS: [&str; 12] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ];
    let part = |name: &str| parts.name(name).map(|part| part.as_str().to_lowercase());
    let month = part("month").or(part("month_second"))?;
    let month = MONTHS.iter().position(|name| month.starts_with(name))?;
    let hour: i8 = parts["hour"].parse().ok()?;
    let hour = match part("half").as_deref() {
        None => hour,
        Some("a") => hour % 12,
        Some(_) => hour % 12 + 12,
    };
    let day = part("day").or(part("day_first"))?.parse().ok()?;
    DateTime::new(
        parts["year"].parse().ok()?,
        month as i8 + 1,
        day,
        hour,
        parts["minute"].parse().ok()?,
        0,
        0,
    )
    .ok()
}

fn owner_of(name: &str, zone: &TimeZone) -> Option<Owner> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"(?:(?<month>[a-z]+)\.? (?<day>[0-9]{1,2})|(?<day_first>[0-9]{1,2}) (?<month_second>[a-z]+)\.?),? (?<year>[0-9]{4}),?";
        let time = r"(?<hour>[0-9]{1,2})[:_.]?(?<minute>[0-9]{2})(?:\s?(?<half>[ap])\.?m\.?)?";
        pattern(&format!(
            r"(?i){START}(?<name>[^/]*?) ?- {date} {time}(?: \([0-9]+\))?(?:$|(?:/| - )(?<file>.*))"
        ))
    });
    let parts = ENTRY.captures(name)?;
    let time = zone.to_timestamp(time_of(&parts)?).ok()?;
    let file = parts.name("file").map_or("", |file| file.as_str());
    let mut owner = Owner::new(&parts["user"], Some(parts["name"].trim()), file)
        .with_id_kind(IdKind::Brightspace);
    (owner.attempt, owner.person.submitted_at) = (time.as_nanosecond(), Some(time));
    let folder = &name[..name.len() - file.len()];
    owner.address = Some(folder.trim_end_matches(['/', ' ', '-']).into());
    owner.title = Some(parts["folder"].to_owned());
    Some(owner)
}

/// Fails on a name whose date is in another language, since only the dates tell which attempt is the last.
fn owners(entries: &[Entry], zone: &TimeZone) -> Result<Owners> {
    static LIKE_AN_ENTRY: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("{START}[^/]* - [^/]*20[0-9]{{2}}")));
    let of_entry = |entry: &Entry| match owner_of(entry.name, zone) {
        // Without the times, nothing tells which attempt is the last.
        None if LIKE_AN_ENTRY.is_match(entry.name) => Err(usage!(
            "{}: this is named as Brightspace does, but its date is not like `Mar 9, 2031 904 PM`; set your account's language to English, and download the hand-ins again",
            entry.name
        )),
        // The list of the students' comments.
        None if entry.name == "index.html" => Ok(vec![Owner::default()]),
        owner => Ok(Vec::from_iter(owner)),
    };
    entries.iter().map(of_entry).collect()
}

/// `Lab 3 Points Grade <…>` is the column of `Lab 3`.
fn title_in(heading: &str) -> Option<&str> {
    let (title, rest) = heading.trim().rsplit_once(" Points Grade")?;
    (rest.is_empty() || rest.starts_with(" <")).then_some(title)
}

fn assignments(sheet: &Sheet) -> Result<Vec<TitledColumn<'_>>> {
    if sheet.column(&[LAST_COLUMN]).is_none() {
        return Err(usage!(
            "{}: Brightspace takes no sheet without the column End-of-Line Indicator; export the grades again",
            sheet.path.display()
        ));
    }
    let headings = sheet.header.cells.iter().enumerate();
    Ok(headings
        .filter(|(_, heading)| heading.contains(" Points Grade"))
        .filter_map(|(column, heading)| Some((column, assignment_title(heading)?)))
        .collect())
}

/// The maximum in a heading such as `Lab 3 Points Grade <Numeric MaxPoints:100 Weight:10>`.
fn maximum_in(heading: &str) -> Option<f64> {
    let (_, details) = heading.rsplit_once("<Numeric ")?;
    number(
        details
            .split([' ', '>'])
            .find_map(|detail| detail.strip_prefix("MaxPoints:"))?,
    )
}

fn maximum(sheet: &Sheet, column: usize) -> Result<Option<f64>> {
    let heading = &sheet.header.cells[column];
    maximum_in(heading).map(Some).ok_or_else(|| {
        usage!(
            "{}: `{heading}` does not say what it is out of; make it a numeric item, and export the grades again",
            sheet.path.display()
        )
    })
}
