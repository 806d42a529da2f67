//! Canvas's gradebook export, filled in.

use super::{
    Class, Format, Make,
    columns::{Target, number},
    gradebook::{self, Gradebook},
    titles,
};
use crate::{
    error::Result,
    model::{Platform, ProblemInfo},
    sheet::{Row, Sheet, assignment_title, heading_key},
};

pub const FORMAT: Format = Format {
    name: "canvas",
    about: "Canvas's gradebook export, filled in",
    file: "canvas.csv",
    make: Make::FromClass(|class, told| gradebook::fill(class, &CANVAS, told)),
};

const CANVAS: Gradebook = Gradebook {
    platform: Platform::Canvas,
    source: "Canvas's Grades > Export",
    targets,
    // Canvas would take every other assignment's column as a change too.
    is_kept: |sheet, column| sheet.column(&["section"]).is_none_or(|last| column <= last),
    above_maximum: None,
};

fn points_row(sheet: &Sheet) -> Option<&Row> {
    sheet
        .rows
        .iter()
        .find(|row| heading_key(row.cell(0)) == "pointspossible")
}

fn targets<'r>(
    class: &Class,
    sheet: &Sheet,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<Target<'r>>> {
    let points = |column| points_row(sheet).map_or("", |row| row.cell(column));

    let headings = sheet
        .header
        .cells
        .iter()
        .enumerate()
        .filter(|&(column, _)| !points(column).contains("read only"));
    let all: Vec<(usize, &str)> = headings
        .filter_map(|(column, heading)| Some((column, assignment_title(heading)?)))
        .collect();
    titles::targets(class, sheet, problems, &all, |column| {
        number(points(column))
    })
}
