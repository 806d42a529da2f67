//! Matches the graded students to the rows of a platform's sheet. The sheet need not be the roster that the batch used.

use super::{ClassExport, columns::TargetColumn};
use crate::{
    error::{Result, usage},
    model::{IdKind, Messages, Status, StudentResult, Topic},
    roster::Roster,
};

/// For each member of the roster, their results on the column's problems. It fails where the sheet cannot be this
/// class's, and warns of students who are not on it.
pub fn results_by_member<'c>(
    class: &'c ClassExport,
    roster: &Roster,
    target: &TargetColumn,
    messages: &mut Messages,
) -> Result<Vec<Vec<&'c StudentResult>>> {
    let refuse = |cause: String| {
        Err(usage!(
            "{}: {cause}; download this assignment's own sheet, and make that its roster",
            roster.sheet.path.display()
        ))
    };
    let counts = |result: &&StudentResult| {
        target
            .problems
            .iter()
            .any(|problem| problem.name == result.problem)
    };
    let students = class
        .report
        .students()
        .map(|results| Vec::from_iter(results.iter().filter(counts)));
    let students: Vec<Vec<&StudentResult>> =
        students.filter(|results| !results.is_empty()).collect();
    let ids = Vec::from_iter(students.iter().map(|results| results[0].ids()));
    if ids.iter().any(|ids| ids[0].kind == IdKind::Anonymous) {
        return Err(usage!(
            "{}: {}",
            roster.sheet.path.display(),
            crate::roster::ANONYMOUS
        ));
    } else if class
        .report
        .problems
        .iter()
        .all(|problem| problem.roster.is_none())
        && ids
            .iter()
            .any(|ids| matches!(&ids[..], [only] if only.kind.is_in_download_only()))
    {
        return Err(usage!(
            "{}: Brightspace's download has no id that its sheet has; run the batch again with this sheet as its roster, which matches the names",
            roster.sheet.path.display()
        ));
    }
    let members = roster.identify(&ids).members;
    let mut results_by_member: Vec<Vec<&StudentResult>> = vec![Vec::new(); roster.members.len()];
    let mut strangers = Vec::new();
    for (results, member) in students.into_iter().zip(members) {
        let student = &results[0].student;
        // One whom the batch's roster lacked may be on this sheet only by an id of the platform's own.
        let is_sure = !class.report.unmatched.contains(student)
            || results[0].ids()[0].kind == roster.kinds[0];
        // A Moodle team's number may be some student's too.
        let is_theirs = |&member: &usize| {
            let (kind, name) = (results[0].ids()[0].kind, results[0].person.name.as_ref());
            !kind.is_per_assignment()
                || name
                    .is_none_or(|name| !roster.is_other_name(&roster.members[member], kind, name))
        };
        match member
            .filter(|member| is_sure && is_theirs(member))
            .map(|member| &mut results_by_member[member])
        {
            None => strangers.push(student.as_str()),
            Some(place) if place.is_empty() => *place = results,
            Some(taken) => {
                return refuse(format!(
                    "{} and {student} are one row of it",
                    taken[0].student
                ));
            }
        }
    }
    if !strangers.is_empty()
        && results_by_member
            .iter()
            .flatten()
            .all(|result| result.status == Status::Missing)
    {
        return refuse("none of the graded students is on it".into());
    } else if !strangers.is_empty() {
        messages.warnings.push(Topic::NotOnSheet.warning(format!(
            "graded, but NOT ON THE SHEET: {}",
            strangers.join(", ")
        )));
    }
    Ok(results_by_member)
}
