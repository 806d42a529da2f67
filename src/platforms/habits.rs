//! The ways in which platforms behave differently, as plain data.

/// What a platform's downloads show and leave out. The rules for attempts, lateness and groups read these flags.
#[derive(Debug, Clone, Copy)]
pub struct Habits {
    /// Its download says which hand-ins are late, without saying when they came.
    pub marks_late: bool,
    /// Its download gives the time of each attempt.
    pub gives_times: bool,
    /// Those times name their zone. Otherwise they are read in the class's zone.
    pub times_have_zone: bool,
    /// It may apply a late policy of its own to an imported grade, on top of the grader's penalty.
    pub may_deduct_for_lateness: bool,
    /// Its download has every attempt. Otherwise it has only the one that is in force, which need not be the newest.
    pub lists_every_attempt: bool,
    /// A new upload does not replace the one before, so a student may hand in a program one file at a time.
    pub keeps_uploads_apart: bool,
    /// One growing series numbers all students' files, so the numbers tell who uploaded first and who shares a file.
    pub numbers_uploads: bool,
    /// Its download lists all the members of each group submission.
    pub lists_group_members: bool,
    /// A hand-in without a student's name is a group's.
    pub leaves_groups_unnamed: bool,
    /// Students type in their own student number, so it may be a classmate's.
    pub students_type_their_number: bool,
    /// The ids in its download are in none of its sheets, so hand-ins must be matched to the roster by name.
    pub needs_matching_by_name: bool,
    /// It gives every hand-in the same file name, so the ending may not be the student's.
    pub forces_file_names: bool,
}

impl Habits {
    /// The habits of a plain folder of hand-ins. A platform states only how it differs from these.
    pub const NONE: Self = Self {
        marks_late: false,
        gives_times: false,
        times_have_zone: false,
        may_deduct_for_lateness: false,
        lists_every_attempt: false,
        keeps_uploads_apart: false,
        numbers_uploads: false,
        lists_group_members: false,
        leaves_groups_unnamed: false,
        students_type_their_number: false,
        needs_matching_by_name: false,
        forces_file_names: false,
    };

    /// The habits of a download's platform, if it came from one.
    pub fn of_platform(platform: Option<&super::Platform>) -> Self {
        platform.map_or(Self::NONE, |platform| platform.habits)
    }
}
