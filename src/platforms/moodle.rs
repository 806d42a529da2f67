//! Moodle. Its download names each file `Name_730114_assignsubmission_file/Main.java`, and gives no times. Those are in
//! the grading worksheet, which is also the sheet that takes the grades.

use jiff::{SignedDuration, civil::DateTime};

use super::{
    Habits, Platform,
    formats::{FeedbackFormat, GradeColumns, GradebookFormat, number},
    naming::{Naming, Owner, Signature, owners_by_name},
    sheets::{OwnId, RosterFormat, SheetSignature, Worksheet, WorksheetEntry, name_words},
};
use crate::{
    error::{Result, usage},
    model::IdKind,
    sheet::{Row, Sheet, heading_key},
};

pub static PLATFORM: Platform = Platform {
    name: "moodle",
    title: "Moodle",
    habits: Habits::NONE,
    naming: Naming {
        signature: Signature::Names,
        owners: |entries, _| Ok(owners_by_name(entries, owner_of)),
        shared_part: None,
    },
    roster: Some(RosterFormat {
        signature: SheetSignature::Shape(is_worksheet),
        own_id: Some(OwnId {
            kind: IdKind::Moodle,
            column: Some(0),
            in_cell: |cell| word_and_number(cell).1,
            is_other_name,
        }),
        has_hash_before_ids: false,
        worksheet: Some(Worksheet {
            entry: worksheet_entry,
            says_submitted,
            says_no_submission: |sheet, row| status(sheet, row).starts_with("No submission"),
        }),
    }),
    gradebook: Some(GradebookFormat {
        about: "Moodle's grading worksheet, filled in",
        file: "moodle.csv",
        source: "Moodle's Download grading worksheet",
        columns: GradeColumns::Single("Grade"),
        maximum,
        is_kept: |_, _| true,
        above_maximum: "so the platform will SKIP them without a warning; lower them, or enter them there",
    }),
    feedback: Some(FeedbackFormat {
        entry_name: |participant| {
            format!("Participant_{participant}_assignsubmission_file_feedback.html")
        },
        preface: None,
        instructions: "With Feedback files on in the assignment's settings, choose Upload multiple feedback files in a zip.",
    }),
    run: None,
};

/// Reads a name with or without the participant's number. The file's own name may follow in a folder, or directly.
fn owner_of(name: &str) -> Option<Owner> {
    let (who, rest) = name
        .split_once("_assignsubmission_")
        .filter(|(who, _)| !who.contains('/'))?;
    let after_plugin = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let file_name = ["_/", "/", "_"]
        .into_iter()
        .find_map(|joint| after_plugin.strip_prefix(joint))
        .unwrap_or(after_plugin);
    Some(
        match who
            .rsplit_once('_')
            .filter(|(_, id)| id.parse::<u64>().is_ok())
        {
            Some((name, id)) => Owner {
                address: Some(id.into()),
                ..Owner::new(id, Some(name), file_name).with_id_kind(IdKind::Moodle)
            },
            None => Owner::new(who, None, file_name),
        },
    )
}

/// Splits Moodle's "Participant 730114", which is in the site's language.
fn word_and_number(cell: &str) -> (&str, &str) {
    cell.split_at(cell.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// Whether every row starts with one word and a number, as "Participant 730114" does in any language.
fn is_worksheet(header: &Row, rows: &[Row]) -> bool {
    // Blind marking leaves the fewest.
    const FEWEST_COLUMNS: usize = 7;
    let word = rows
        .first()
        .map_or("", |row| word_and_number(row.cell(0)).0);
    let is_participant = |row: &Row| matches!(word_and_number(row.cell(0)), (own, number) if own == word && !number.is_empty());
    (heading_key(header.cell(0)).starts_with("identifi") || header.cells.len() >= FEWEST_COLUMNS)
        && word.len() >= 6
        && !word.starts_with(|c: char| c.is_ascii_lowercase())
        && rows.iter().all(is_participant)
}

/// Under blind marking, a download calls each student by the word in the worksheet's first column.
fn is_other_name(row: &Row, own: Option<&str>, name: &str) -> bool {
    let known = name_words(&format!(
        "{} {} {}",
        row.cell(0).replace(char::is_numeric, ""),
        row.cell(1),
        own.unwrap_or_default()
    ));
    !name_words(name).iter().any(|word| known.contains(word))
}

/// How Moodle's English language packs write a time, less the weekday.
const TIME_FORMS: [&str; 4] = [
    "%d %B %Y, %I:%M %p",
    "%d %B %Y, %H:%M",
    "%B %d, %Y, %I:%M %p",
    "%B %d, %Y, %H:%M",
];

fn time_in(cell: &str) -> Option<DateTime> {
    let (_weekday, rest) = cell.split_once(',')?;
    let rest = Vec::from_iter(rest.split_whitespace()).join(" ");
    TIME_FORMS
        .iter()
        .find_map(|form| DateTime::strptime(form, &rest).ok())
}

/// The time before "late" in a Status such as "submitted for grading - 1 day 2 hours late".
fn late_by(status: &str) -> Option<SignedDuration> {
    const UNITS: [(&str, i64); 4] = [("day", 86_400), ("hour", 3600), ("min", 60), ("sec", 1)];
    let words = Vec::from_iter(status.split_once(" late")?.0.split_whitespace());
    let seconds = words.windows(2).filter_map(|pair| {
        let (_, seconds) = UNITS.iter().find(|(unit, _)| pair[1].starts_with(unit))?;
        Some(i64::from(pair[0].parse::<u16>().ok()?) * seconds)
    });
    seconds.reduce(|a, b| a + b).map(SignedDuration::from_secs)
}

fn status<'r>(sheet: &Sheet, row: &'r Row) -> &'r str {
    sheet
        .column(&["status"])
        .map_or("", |column| row.cell(column))
}

/// Only an English worksheet's times and statuses are understood.
fn worksheet_entry(sheet: &Sheet, row: &Row) -> Option<WorksheetEntry> {
    let status = status(sheet, row).to_lowercase();
    let says = |word| status.split(' ').any(|own| own == word);
    let entry = WorksheetEntry {
        time: sheet
            .column(&["lastmodifiedsubmission"])
            .and_then(|column| time_in(row.cell(column))),
        is_late: (says("late") || says("extension")).then(|| says("late")),
        late_by: late_by(&status),
        has_extension: says("extension"),
    };
    (entry.time.is_some() || entry.is_late.is_some()).then_some(entry)
}

fn says_submitted(sheet: &Sheet, row: &Row) -> bool {
    worksheet_entry(sheet, row).is_some_and(|entry| entry.time.is_some())
        && status(sheet, row).starts_with("Submitted")
}

/// The maximum is in the column after the grade, in any language. An assignment that is graded on a scale has none.
fn maximum(sheet: &Sheet, column: usize) -> Result<Option<f64>> {
    let place = sheet.column(&["maximumgrade"]).unwrap_or(column + 1);
    let maximum = sheet.rows.first().and_then(|row| number(row.cell(place)));
    if maximum.is_none() || sheet.column(&["scale"]).is_some() {
        return Err(usage!(
            "{}: no maximum follows `{}`; if the assignment is graded on a scale, set it to points in Moodle, and \
             download the worksheet again",
            sheet.path.display(),
            sheet.header.cell(column)
        ));
    }
    Ok(maximum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_each_english_form_and_in_no_other() {
        let evening = Some(jiff::civil::date(2031, 3, 9).at(20, 5, 0, 0));
        for (cell, time) in [
            ("Sunday, 9 March 2031, 8:05 PM", evening),
            ("Sunday, 9 March 2031, 8:05\u{202f}pm", evening),
            ("Sunday,  9 March 2031, 20:05", evening),
            ("Sunday, March 9, 2031, 8:05 PM", evening),
            ("Sonntag, 9. März 2031, 20:05", None),
            ("-", None),
        ] {
            assert_eq!(time_in(cell), time, "{cell}");
        }
    }
}
