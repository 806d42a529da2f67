//! Writes the table of `scores.csv` as an Excel workbook.

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::Producer;
use crate::{
    error::fault,
    model::Report,
    report::scores::{self, Cell},
};

pub const FORMAT: super::Format = super::Format {
    name: "xlsx",
    about: "A workbook of the class's scores",
    file: "xlsx.xlsx",
    produce: Producer::FromClass(|class, _| {
        workbook(&class.report).map_err(|cause| fault!("cannot make the workbook: {cause}"))
    }),
};

/// Text is written as strings, which no spreadsheet runs or rounds.
fn workbook(report: &Report) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Scores")?;
    let header = scores::header(report);
    sheet.write_row_with_format(0, 0, &header, &Format::new().set_bold())?;
    let as_text = Format::new().set_num_format("@");
    let mut last_row = 0;
    for results in report.students() {
        last_row += 1;
        for (column, cell) in (0..).zip(scores::row(report, results)) {
            match cell {
                Cell::Text(text) => sheet.write_string_with_format(
                    last_row,
                    column,
                    crate::text::shorten(&text, 1000),
                    &as_text,
                )?,
                Cell::Score(Some(score)) => sheet.write_number(last_row, column, score.value())?,
                Cell::Score(None) => continue,
            };
        }
    }
    sheet
        .set_freeze_panes(1, 2)?
        .autofilter(0, 0, last_row, header.len() as u16 - 1)?
        .autofit();
    workbook.save_to_buffer()
}
