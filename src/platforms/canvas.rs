//! Canvas. Its download names each file `name_[LATE_]48213_9917342_Main.java`, with the numbers of the student and of
//! the file. Its gradebook export has a column for each assignment.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::{
    Habits, Platform,
    formats::{
        FeedbackFormat, GradeColumns, GradebookFormat, TitledColumn, assignment_title, number,
    },
    naming::{Entry, Naming, Owner, Signature, owners_by_name},
    sheets::{OwnId, RosterFormat, SheetSignature},
};
use crate::{
    error::Result,
    model::IdKind,
    sheet::{Row, Sheet, heading_key},
    text::pattern,
};

pub static PLATFORM: Platform = Platform {
    name: "canvas",
    title: "Canvas",
    habits: Habits {
        marks_late: true,
        may_deduct_for_lateness: true,
        numbers_uploads: true,
        ..Habits::NONE
    },
    naming: Naming {
        signature: Signature::LooseNames(is_consistent),
        owners: |entries, _| Ok(owners_by_name(entries, owner_of)),
        shared_part: Some(file_number),
    },
    roster: Some(RosterFormat {
        signature: SheetSignature::Headings(is_gradebook),
        own_id: Some(OwnId {
            kind: IdKind::Canvas,
            column: None,
            in_cell: |cell| cell,
            is_other_name,
        }),
        has_hash_before_ids: false,
        worksheet: None,
    }),
    gradebook: Some(GradebookFormat {
        about: "Canvas's gradebook export, filled in",
        file: "canvas.csv",
        source: "Canvas's Grades > Export",
        columns: GradeColumns::PerAssignment {
            list: assignments,
            title_in,
        },
        maximum: |sheet, column| Ok(number(points_possible(sheet, column))),
        // Canvas would take every other assignment's column as a change too.
        is_kept: |sheet, column| sheet.column(&["section"]).is_none_or(|last| column <= last),
        above_maximum: "which counts as extra credit",
    }),
    feedback: Some(FeedbackFormat {
        // Canvas takes the first two numbers of a name for the student's and the file's.
        entry_name: |numbers| format!("feedback_{numbers}_feedback.html"),
        preface: Some(
            "This is a web page. If you see it as code, give the file a name that ends in .html, and open it again.",
        ),
        instructions: "On the assignment's page, choose Re-Upload Submissions. Canvas attaches each page to a comment under the name of the student's own file, so tell students to give it the ending .html.",
    }),
    run: None,
};

/// Reads the name of an upload, of a text entry, or of either under anonymous grading.
fn owner_of(name: &str) -> Option<Owner> {
    static ANONYMOUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^()(LATE_|late_)?anon_([0-9A-Za-z]{5})_(?:([0-9]+)_)?(.+)$"));
    static UPLOAD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]*?)_(LATE_|late_)?([0-9]+)_([0-9]+)_(.+)$"));
    static TEXT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([^/]*?)_(LATE_|late_)?([0-9]+)_()((?:text|link)\.html)$"));
    let parts = [&ANONYMOUS, &UPLOAD, &TEXT]
        .into_iter()
        .find_map(|form| form.captures(name))?;
    let kind = if ANONYMOUS.is_match(name) {
        IdKind::Anonymous
    } else {
        IdKind::Canvas
    };
    let mut owner = Owner::new(&parts[3], Some(&parts[1]), &parts[5]).with_id_kind(kind);
    owner.upload = parts
        .get(4)
        .and_then(|number| number.as_str().parse().ok())
        .unwrap_or(0);
    owner.address = (kind == IdKind::Canvas && owner.upload > 0)
        .then(|| format!("{}_{}", owner.id, owner.upload));
    owner.person.late = parts.get(2).is_some();
    Some(owner)
}

/// Whether the names hold together as Canvas's do: an id has one name, and a file's number stands for one file, or for
/// one archive and the folder made from it. This rules out `ada_2031_03_hw.py` and `hw_2031_03_bo.py`, which fit the
/// pattern by chance.
fn is_consistent(entries: &[Entry]) -> bool {
    let (mut names, mut attachments) = (BTreeMap::new(), BTreeMap::new());
    entries
        .iter()
        .filter_map(|entry| Some((entry, owner_of(entry.name)?)))
        .all(|(entry, owner)| {
            let own_name = owner.file_name.unwrap_or_default();
            let prefix = &entry.name[..entry.name.len() - own_name.len()];
            let upload = own_name
                .split(['/', '.'])
                .next()
                .unwrap_or_default()
                .to_owned();
            *names.entry(owner.id).or_insert(owner.person.name.clone()) == owner.person.name
                && (own_name.ends_with(".html")
                    || *attachments.entry(prefix).or_insert(upload.clone()) == upload)
        })
}

/// Canvas may list a group's file once for each member, under that member's number and the one number of the file.
fn file_number(address: &str) -> &str {
    address
        .split_once('_')
        .map_or(address, |(_student, file)| file)
}

fn is_gradebook(sheet: &Sheet) -> bool {
    let has = |heading| sheet.column(&[heading]).is_some();
    has("section") && has("id") && sheet.column(&["student", "lastname"]) == Some(0)
}

/// A download runs the words of the sortable name ("Lovelace, Ada") together. A sheet that has the names in another
/// form cannot be compared with that.
fn is_other_name(_: &Row, own: Option<&str>, name: &str) -> bool {
    own.filter(|own| own.contains(',') || !own.is_ascii())
        .is_some_and(|own| {
            let (name, mut letters) = (heading_key(name), heading_key(own));
            !is_unaccented(&name, &letters)
                && !name
                    .chars()
                    .all(|c| letters.find(c).map(|at| letters.remove(at)).is_some())
        })
}

/// Whether `name` is `own`, letter for letter, but for accents that it has lost.
fn is_unaccented(name: &str, own: &str) -> bool {
    let fits = |(letter, own): (char, char)| {
        letter == own || (letter.is_ascii_alphabetic() && ('à'..='ɏ').contains(&own))
    };
    name.chars().count() == own.chars().count() && name.chars().zip(own.chars()).all(fits)
}

/// `Lab 3 (60412)` is the column of `Lab 3`.
fn title_in(heading: &str) -> Option<&str> {
    let (title, id) = heading.trim().strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().is_ok().then_some(title)
}

/// A column's cell in the row "Points Possible".
fn points_possible(sheet: &Sheet, column: usize) -> &str {
    let row = sheet
        .rows
        .iter()
        .find(|row| heading_key(row.cell(0)) == "pointspossible");
    row.map_or("", |row| row.cell(column))
}

/// The columns that take grades. Those that Canvas works out itself are marked as read-only.
fn assignments(sheet: &Sheet) -> Result<Vec<TitledColumn<'_>>> {
    let headings = sheet.header.cells.iter().enumerate();
    Ok(headings
        .filter(|&(column, _)| !points_possible(sheet, column).contains("read only"))
        .filter_map(|(column, heading)| Some((column, assignment_title(heading)?)))
        .collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_accents_may_differ() {
        let fitting = ["nunezjose", "nunezjos", "gomezjose", "a1"]
            .map(|name| super::is_unaccented(name, "núñezjosé"));
        assert_eq!(fitting, [true, false, false, false]);
    }
}
