//! The glue for C, C++ and Rust. The grader writes it after each student's code; here it is written after the starter.

use super::staged;
use crate::{
    build::stage::Staged,
    error::Result,
    handout::{
        Subject,
        patterns::{Pattern, Patterns},
        plan::Data,
        start,
    },
    model::Source,
    text,
};

/// One line's rank, and the ways to write it.
pub type Line = (usize, Vec<String>);

#[derive(Default)]
pub struct Glue {
    pub file: &'static str,
    lines: Vec<Line>,
    /// Each takes the place of the line of its index where the student's code fits the pattern.
    variants: Vec<(usize, Pattern, Line)>,
}

/// Takes the file's name and its lines out of what was laid out for these files.
pub type Reader = fn(&Subject, &Staged, &[Source]) -> Result<(&'static str, Vec<Line>)>;

pub fn choices(staged: &Staged) -> (&'static str, Vec<Line>) {
    let lines = staged.glue.iter().flat_map(|glue| glue.choices());
    (
        staged.glue.as_ref().map_or("", |glue| glue.file),
        lines.map(|(rank, ways)| (rank, ways.to_vec())).collect(),
    )
}

/// The staff's starter, unless that leaves a method for students to add.
fn model(subject: &Subject, own: &[Source]) -> Result<Vec<Source>> {
    let signatures = Vec::from_iter(
        own.iter()
            .flat_map(|own| subject.language.outline(&own.text).signatures),
    );
    let mut methods = subject
        .problem
        .task
        .interface
        .iter()
        .flat_map(|interface| &interface.methods[1..]);
    if methods.all(|method| {
        signatures
            .iter()
            .any(|own| own.has_body && method.spellings().contains(&own.name))
    }) {
        return Ok(own.to_vec());
    }
    Ok(vec![Source {
        name: own[0].name.clone(),
        ..start::generated(subject)?
    }])
}

impl Glue {
    pub fn of(
        subject: &Subject,
        own: &[Source],
        patterns: &mut Patterns,
        read: Reader,
    ) -> Result<Self> {
        let Some(interface) = &subject.problem.task.interface else {
            return Ok(Self::default());
        };
        let starters_own = text::pattern(r#"; the code has (?:[^"\\]|\\.)*""#);
        let glue_for = |files: &[Source]| {
            let staged = staged(subject, files)?;
            let (file, mut lines) = read(subject, &staged, files)?;
            for way in lines.iter_mut().flat_map(|(_, ways)| ways) {
                *way = starters_own
                    .replace_all(way, "; keep the starter's name and types\"")
                    .into_owned();
            }
            Ok::<_, crate::Error>((file, lines, staged.spellings))
        };
        let model = model(subject, own)?;
        let ((file, lines, usual), mut variants) = (glue_for(&model)?, Vec::new());
        for (method, usual) in interface.methods.iter().zip(&usual).skip(1) {
            let word = text::pattern(&format!(r"\b{usual}\b"));
            for other in method
                .spellings()
                .into_iter()
                .filter(|other| other != usual)
            {
                let respelled = |own: &Source| Source {
                    name: own.name.clone(),
                    text: word.replace_all(&own.text, &other).into_owned(),
                };
                let (_, others, _) = glue_for(&Vec::from_iter(model.iter().map(respelled)))?;
                let [has_usual, has_other] =
                    [usual, &other].map(|name| patterns.holding_function(name));
                let only_other = [patterns.not(has_usual), has_other];
                let only_other = patterns.all(only_other);
                let is_alike = others.len() == lines.len();
                let changed = others
                    .into_iter()
                    .enumerate()
                    .filter(|(index, line)| is_alike && lines[*index] != *line);
                variants.extend(changed.map(|(index, line)| (index, only_other, line)));
            }
        }
        Ok(Self {
            file,
            lines,
            variants,
        })
    }

    pub fn put<'d>(&self, data: &'d mut Data) -> &'d mut Data {
        let plain = self
            .lines
            .iter()
            .enumerate()
            .map(|(index, line)| (index, -1, line));
        let rows = plain.chain(
            self.variants
                .iter()
                .map(|(index, condition, line)| (*index, *condition, line)),
        );
        data.text(self.file)
            .list(rows, |data, (index, condition, (rank, ways))| {
                data.word(index).word(*rank).word(condition).texts(ways)
            })
    }
}
