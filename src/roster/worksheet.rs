//! What a roster says of each member's hand-in, where the roster is a platform's worksheet for one assignment.

use super::{Member, Roster};
use crate::platforms::sheets::{Worksheet, WorksheetEntry};

impl Roster {
    fn worksheet(&self) -> Option<&'static Worksheet> {
        self.format()?.worksheet.as_ref()
    }

    pub fn is_worksheet(&self) -> bool {
        self.worksheet().is_some()
    }

    /// Whether the worksheet has an upload of the member's, with its time.
    pub fn says_submitted(&self, member: &Member) -> bool {
        self.worksheet().is_some_and(|format| {
            (format.says_submitted)(&self.sheet, &self.sheet.rows[member.row])
        })
    }

    /// Whether the worksheet says that the member has handed in nothing.
    pub fn says_no_submission(&self, member: &Member) -> bool {
        self.worksheet().is_some_and(|format| {
            (format.says_no_submission)(&self.sheet, &self.sheet.rows[member.row])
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

    /// What the worksheet says of when the member's hand-in came.
    pub fn worksheet_entry(&self, member: &Member) -> Option<WorksheetEntry> {
        (self.worksheet()?.entry)(&self.sheet, &self.sheet.rows[member.row])
    }
}
