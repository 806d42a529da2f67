//! Moodle's grading worksheet, filled in.

use super::{
    Class, Format, Make,
    columns::{Target, named_column, number},
    gradebook::{self, Gradebook},
};
use crate::{
    error::{Result, usage},
    model::{Platform, ProblemInfo},
    sheet::Sheet,
};

pub const FORMAT: Format = Format {
    name: "moodle",
    about: "Moodle's grading worksheet, filled in",
    file: "moodle.csv",
    make: Make::FromClass(|class, told| gradebook::fill(class, &MOODLE, told)),
};

const MOODLE: Gradebook = Gradebook {
    platform: Platform::Moodle,
    source: "Moodle's Download grading worksheet",
    targets,
    is_kept: |_, _| true,
    above_maximum: Some(
        "so the platform will SKIP them without a word; lower them, or enter them there",
    ),
};

fn targets<'r>(
    class: &Class,
    sheet: &Sheet,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<Target<'r>>> {
    let path = sheet.path.display();
    let stated = class.assignment.column.as_deref();
    let column = match (&class.request.column, sheet.column(&["grade"]), stated) {
        (Some(name), ..) => named_column(sheet, name)?,
        (None, Some(grade), _) => grade,
        (None, None, Some(name)) => named_column(sheet, name)?,
        (None, None, None) => {
            return Err(usage!(
                "{path}: no column is headed Grade; name it with --column, as the worksheet's language has it"
            ));
        }
    };
    // The maximum follows the grade, in any language. A scale stands there in its place.
    let maximum = sheet.column(&["maximumgrade"]).unwrap_or(column + 1);
    let most = sheet
        .rows
        .first()
        .and_then(|row| number(row.cell(maximum)))
        .filter(|_| sheet.column(&["scale"]).is_none());
    if most.is_none() {
        return Err(usage!(
            "{path}: no maximum follows `{}`; if the assignment is graded on a scale, set it to points in Moodle, and \
             download the worksheet again",
            sheet.header.cell(column)
        ));
    }
    Ok(vec![Target {
        column,
        problems,
        most,
    }])
}
