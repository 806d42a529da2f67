//! Brightspace's export of grades, filled in.

use super::{
    Class, Format, Make,
    columns::{Target, number},
    gradebook::{self, Gradebook},
    titles,
};
use crate::{
    error::{Result, usage},
    model::{Platform, ProblemInfo},
    sheet::{Sheet, assignment_title},
};

pub const FORMAT: Format = Format {
    name: "brightspace",
    about: "Brightspace's export of grades, filled in",
    file: "brightspace.csv",
    make: Make::FromClass(|class, told| gradebook::fill(class, &BRIGHTSPACE, told)),
};

const BRIGHTSPACE: Gradebook = Gradebook {
    platform: Platform::Brightspace,
    source: "Brightspace's Grades > Enter Grades > Export",
    targets,
    // Every other item's column would be imported too, as it stood at the export.
    is_kept: |sheet, column| {
        sheet
            .columns(&["orgdefinedid", "username", LAST_COLUMN])
            .contains(&column)
    },
    above_maximum: Some("so the platform will LOWER them to it, unless the item may exceed it"),
};

const LAST_COLUMN: &str = "endoflineindicator";

/// From a heading such as `Lab 3 Points Grade <Numeric MaxPoints:100 Weight:10>`.
fn maximum(heading: &str) -> Option<f64> {
    let (_, details) = heading.rsplit_once("<Numeric ")?;
    number(
        details
            .split([' ', '>'])
            .find_map(|detail| detail.strip_prefix("MaxPoints:"))?,
    )
}

fn targets<'r>(
    class: &Class,
    sheet: &Sheet,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<Target<'r>>> {
    let (path, headings) = (sheet.path.display(), &sheet.header.cells);
    if sheet.column(&[LAST_COLUMN]).is_none() {
        return Err(usage!(
            "{path}: Brightspace takes no sheet without the column End-of-Line Indicator; export the grades again"
        ));
    }
    let items = headings
        .iter()
        .enumerate()
        .filter(|(_, heading)| heading.contains(" Points Grade"));
    let all = Vec::from_iter(
        items.filter_map(|(column, heading)| Some((column, assignment_title(heading)?))),
    );
    let targets = titles::targets(class, sheet, problems, &all, |column| {
        maximum(&headings[column])
    })?;
    match targets.iter().find(|target| target.most.is_none()) {
        Some(target) => Err(usage!(
            "{path}: `{}` does not say what it is out of; make it a numeric item, and export the grades again",
            headings[target.column]
        )),
        None => Ok(targets),
    }
}
