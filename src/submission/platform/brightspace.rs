//! Brightspace: `48213-7001 - Student A - Mar 9, 2031 904 PM/Main.java`, or flat, with ` - Main.java`.

use std::sync::LazyLock;

use jiff::{civil::DateTime, tz::TimeZone};
use regex::Regex;

use super::{HandedFile, Owner, owner};
use crate::{
    error::{Result, usage},
    model::IdKind,
    text::pattern,
};

/// The student's number, then the assignment's.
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
    let mut owner = owner(&parts["user"], Some(parts["name"].trim()), file).by(IdKind::Brightspace);
    (owner.attempt, owner.person.submitted_at) = (time.as_nanosecond(), Some(time));
    let folder = &name[..name.len() - file.len()];
    owner.address = Some(folder.trim_end_matches(['/', ' ', '-']).into());
    owner.title = Some(parts["folder"].to_owned());
    Some(owner)
}

pub fn owners(files: &[HandedFile], zone: &TimeZone) -> Result<Vec<Vec<Owner>>> {
    static LIKE_AN_ENTRY: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("{START}[^/]* - [^/]*20[0-9]{{2}}")));
    let of_file = |file: &HandedFile| match owner_of(&file.name, zone) {
        // Without the times, nothing tells which attempt is the last.
        None if LIKE_AN_ENTRY.is_match(&file.name) => Err(usage!(
            "{}: this is named as Brightspace does, but its date is not like `Mar 9, 2031 904 PM`; set your account's language to English, and download the hand-ins again",
            file.name
        )),
        // The list of the students' comments.
        None if file.name == "index.html" => Ok(vec![Owner::default()]),
        owner => Ok(Vec::from_iter(owner)),
    };
    files.iter().map(of_file).collect()
}
