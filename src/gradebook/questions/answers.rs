//! Works out which line of the course's files would answer a question, and whether the files have it.

use crate::{
    course::{
        self, Assignment, Course,
        confirmed::{self, Confirmed},
        overrides,
        rows::{POINTS, STUDENT},
    },
    error::Result,
    model::{Question, QuestionKind, Status, StudentResult},
    sheet::{Sheet, heading_key},
    text,
};

/// What answers a question, apart from a final score, which answers any.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// An override names the file to grade.
    File,
    /// `handed_in` gives the time.
    Time,
    /// Only a final score does, since nothing was graded.
    Score,
    /// A line of `confirmed.txt` lets the score stand.
    Confirmation,
}

impl Answer {
    pub fn to(kind: QuestionKind, result: &StudentResult) -> Self {
        match kind {
            QuestionKind::WhichFile | QuestionKind::Unreadable
                if !result.judged.sources.is_empty() =>
            {
                Self::File
            }
            QuestionKind::Lateness => Self::Time,
            _ if result.status == Status::Unreadable && kind != QuestionKind::StaleOverride => {
                Self::Score
            }
            _ => Self::Confirmation,
        }
    }
}

/// The key under `handed_in` that gives the time of the attempt that counts.
pub fn arrival_key(result: &StudentResult) -> String {
    let download = result.counting_download().map(|name| format!(" in {name}"));
    text::visible_line(&result.student) + &download.unwrap_or_default()
}

/// The course's confirmations, and what it takes to suggest a row that fits its file of overrides.
#[derive(Default)]
pub struct Answers {
    pub confirmed: Confirmed,
    /// The name of the file that takes new overrides.
    overrides_file: String,
    /// That file's headings and separator, if it has any.
    layout: Option<(Vec<String>, u8)>,
}

impl Answers {
    pub fn read(course: &Course, assignment: &Assignment) -> Result<Self> {
        let file = assignment.overrides_file();
        let sheet = Sheet::read(&course.root.join(&file), overrides::is_heading).ok();
        Ok(Self {
            confirmed: Confirmed::read(course)?,
            overrides_file: file.display().to_string(),
            layout: sheet
                .filter(|sheet| !sheet.header.cells.is_empty())
                .map(|sheet| (sheet.header.cells, sheet.separator)),
        })
    }

    /// Suggests a row of the overrides that has `value` under one of `headings`. It returns the instruction and the
    /// row.
    fn row(
        &self,
        assignment: &str,
        result: &StudentResult,
        headings: &[&str],
        value: &str,
    ) -> (String, String) {
        let (file, column) = (&self.overrides_file, headings[0]);
        if result.graded.override_row.is_some() {
            return (
                format!("fill in `{column}` in their row of the overrides"),
                String::new(),
            );
        }
        let usual = (
            Vec::from_iter(overrides::HEADER.split(',').map(String::from)),
            b',',
        );
        let (mut header, separator) = self.layout.clone().unwrap_or(usual);
        let has_column = header
            .iter()
            .any(|heading| headings.contains(&&*heading_key(heading)));
        if !has_column {
            header.push(column.into());
        }
        let cells = header.iter().map(|heading| match &*heading_key(heading) {
            "problem" => &result.problem,
            "assignment" => assignment,
            key if STUDENT.contains(&key) => &result.student,
            key if headings.contains(&key) => value,
            _ => "",
        });
        let mut csv = csv::WriterBuilder::new()
            .delimiter(separator)
            .from_writer(Vec::new());
        let row = csv
            .write_record(cells)
            .ok()
            .and_then(|()| csv.into_inner().ok());
        let how = match (&self.layout, has_column) {
            (None, _) => format!("start {file} with the line {}, and add:", header.join(",")),
            (Some(_), false) => format!("give {file} a last column headed `{column}`, and add:"),
            (Some(_), true) => format!("add to {file}:"),
        };
        (
            how,
            text::visible(row.unwrap_or_default())
                .trim_end_matches('\n')
                .to_owned(),
        )
    }

    /// The question with its answer filled in. A final score in the overrides answers every question but the one
    /// about that very score.
    pub fn with_answer(
        &self,
        assignment: &str,
        result: &StudentResult,
        question: &Question,
    ) -> Question {
        let (kind, student) = (question.kind, text::visible_line(&result.student));
        let mut is_confirmed = false;
        let (answer, line) = match Answer::to(kind, result) {
            Answer::File => {
                let (how, row) = self.row(assignment, result, &["file"], "FILE");
                (format!("To name the file, {how}"), row)
            }
            Answer::Time => {
                let key = toml_edit::Key::new(arrival_key(result));
                let table = toml_edit::Key::new(assignment);
                let how = format!(
                    "Say when it came, as in {}, or write \"on time\". In {}, under a line [assignment.{table}.handed_in], add:",
                    course::late::EXAMPLE_TIME,
                    course::FILE
                );
                (how, format!("{key} = TIME"))
            }
            Answer::Score => {
                let (how, row) = self.row(assignment, result, POINTS, "POINTS");
                (format!("To set the score yourself, {how}"), row)
            }
            Answer::Confirmation => {
                let line = match &question.subject {
                    _ if kind == QuestionKind::CanvasLatePolicy => {
                        "canvas has no late policy".into()
                    }
                    Some(subject) => format!("{assignment} {} {subject}", kind.word()),
                    None => format!(
                        "{assignment} {} {} {student} {}",
                        kind.word(),
                        result.problem,
                        result.version()
                    ),
                };
                is_confirmed = self.confirmed.has(&line);
                let condition = question
                    .condition
                    .as_deref()
                    .unwrap_or("the score is right as it is");
                (format!("If {condition}, add to {}:", confirmed::FILE), line)
            }
        };
        let is_about_override = kind == QuestionKind::StaleOverride
            || kind == QuestionKind::OtherMaximum
                && result
                    .graded
                    .override_row
                    .as_ref()
                    .is_some_and(|row| row.out_of != Some(result.max_score));
        let is_overridden = result.final_points().is_some() && !is_about_override;
        let has_nothing_to_lose =
            kind.is_about_penalty() && result.raw_score.is_some_and(|raw| raw.value() == 0.0);
        Question {
            answer,
            line,
            is_answered: is_confirmed || is_overridden || has_nothing_to_lose,
            ..question.clone()
        }
    }
}
