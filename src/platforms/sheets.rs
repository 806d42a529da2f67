//! Tells which platform a sheet of students is from, and describes how to read it as a roster.

use jiff::{SignedDuration, civil::DateTime};

use super::{ALL, Platform};
use crate::{
    model::IdKind,
    sheet::{Row, Sheet, heading_key},
};

/// How a platform's sheet of students differs from a class list that a person typed.
pub struct RosterFormat {
    pub signature: SheetSignature,
    /// The platform's own id for each student, if the sheet has it.
    pub own_id: Option<OwnId>,
    /// Whether every id has a `#` before it. In other sheets that starts a comment.
    pub has_hash_before_ids: bool,
    pub worksheet: Option<Worksheet>,
}

/// What shows that a sheet is from a platform.
pub enum SheetSignature {
    Headings(fn(&Sheet) -> bool),
    /// The headings may be in any language, so this test looks at the shape of the header and of the rows below it.
    Shape(fn(&Row, &[Row]) -> bool),
}

/// The column with the platform's own id, which its download has too.
pub struct OwnId {
    pub kind: IdKind,
    /// The column's position, where no heading tells it. Otherwise it is the first of the roster's id columns.
    pub column: Option<usize>,
    /// Cuts the id out of its cell.
    pub in_cell: fn(&str) -> &str,
    /// Takes a student's row, their name on the roster, and the name on a hand-in that has their id. It says whether
    /// that name is someone else's, such as a group's.
    pub is_other_name: fn(&Row, Option<&str>, &str) -> bool,
}

/// How to read a sheet that is for one assignment, and gives the state of each student's hand-in. Such a sheet has a
/// column of groups only if the assignment is for teams.
pub struct Worksheet {
    /// `None` where the row says nothing of time or lateness.
    pub entry: fn(&Sheet, &Row) -> Option<WorksheetEntry>,
    pub says_submitted: fn(&Sheet, &Row) -> bool,
    pub says_no_submission: fn(&Sheet, &Row) -> bool,
}

/// What one row of a worksheet says of when the hand-in came.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WorksheetEntry {
    /// The time of the upload, in the zone of the TA who downloaded the worksheet.
    pub time: Option<DateTime>,
    /// `None` unless the row calls the hand-in late, or names an extension.
    pub is_late: Option<bool>,
    /// By how much the row calls it late. This may be rounded down to two units, such as days and hours.
    pub late_by: Option<SignedDuration>,
    pub has_extension: bool,
}

fn find(fits: impl Fn(&SheetSignature) -> bool) -> Option<&'static Platform> {
    ALL.iter().copied().find(|platform| {
        platform
            .roster
            .as_ref()
            .is_some_and(|format| fits(&format.signature))
    })
}

/// The platform whose sheets have this shape, whatever the language of the header.
pub fn recognise_shape(header: &Row, rows: &[Row]) -> Option<&'static Platform> {
    find(|signature| matches!(signature, SheetSignature::Shape(fits) if fits(header, rows)))
}

/// The platform that a sheet is from. Headings are surer than a shape, so they are tried first.
pub fn recognise(sheet: &Sheet) -> Option<&'static Platform> {
    find(|signature| matches!(signature, SheetSignature::Headings(fits) if fits(sheet)))
        .or_else(|| recognise_shape(&sheet.header, &sheet.rows))
}

/// The words of a person's name, sorted and in lower case, so that "Lovelace, Ada" equals "Ada Lovelace".
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = Vec::from_iter(
        name.split([' ', ',', '-', '_'])
            .map(heading_key)
            .filter(|word| !word.is_empty()),
    );
    words.sort();
    words
}
