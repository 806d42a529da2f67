//! What a Moodle grading worksheet says of when each hand-in came. Moodle's download does not say.

use jiff::{SignedDuration, civil::DateTime};

use super::{Member, Roster};
use crate::model::Platform;

/// How Moodle's English language packs write a time, less the weekday.
const TIME_FORMS: [&str; 4] = [
    "%d %B %Y, %I:%M %p",
    "%d %B %Y, %H:%M",
    "%B %d, %Y, %I:%M %p",
    "%B %d, %Y, %H:%M",
];

/// One student's row. Only an English worksheet is understood.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WorksheetEntry {
    /// In the zone of the TA who downloaded it.
    pub time: Option<DateTime>,
    /// `None` unless the Status calls it late, or names an extension.
    pub is_late: Option<bool>,
    /// By how much the Status calls it late. Moodle gives the two largest units.
    pub late_by: Option<SignedDuration>,
    pub has_extension: bool,
}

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

impl Roster {
    /// Whether a worksheet has an upload of theirs, with its time.
    pub fn says_submitted(&self, member: &Member) -> bool {
        let status = self
            .sheet
            .column(&["status"])
            .map(|column| self.sheet.rows[member.row].cell(column));
        let has_time = self
            .worksheet_entry(member)
            .is_some_and(|entry| entry.time.is_some());
        has_time && status.is_some_and(|status| status.starts_with("Submitted"))
    }

    /// Whether a worksheet says that they have handed in nothing.
    pub fn says_no_submission(&self, member: &Member) -> bool {
        let status = self
            .sheet
            .column(&["status"])
            .filter(|_| self.platform == Some(Platform::Moodle));
        status.is_some_and(|column| {
            self.sheet.rows[member.row]
                .cell(column)
                .starts_with("No submission")
        })
    }

    /// Whether this worksheet gives the member's upload another time than `earlier` does.
    pub fn has_other_upload_than(&self, earlier: &Roster, member: &Member) -> bool {
        let time = |roster: &Roster, member| roster.worksheet_entry(member)?.time;
        let before = earlier
            .members
            .iter()
            .find(|own| own.ids[0] == member.ids[0]);
        let before = before.and_then(|own| time(earlier, own));
        before.is_some() && before != time(self, member)
    }

    pub fn worksheet_entry(&self, member: &Member) -> Option<WorksheetEntry> {
        let cell = |heading| Some(self.sheet.rows[member.row].cell(self.sheet.column(&[heading])?));
        let status = cell("status").unwrap_or_default().to_lowercase();
        let says = |word| status.split(' ').any(|own| own == word);
        let entry = WorksheetEntry {
            time: cell("lastmodifiedsubmission").and_then(time_in),
            is_late: (says("late") || says("extension")).then(|| says("late")),
            late_by: late_by(&status),
            has_extension: says("extension"),
        };
        let is_told = entry.time.is_some() || entry.is_late.is_some();
        (self.platform == Some(Platform::Moodle) && is_told).then_some(entry)
    }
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
