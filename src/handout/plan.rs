//! `check.data`, which each program in `check/` reads from start to end.
//!
//! A word is 8 bytes, little-endian. A text is its length and its bytes, and a list is its length and its items. Files
//! are named from the check's own folder, in which a program is built in `build/` and runs in `work/`.

use super::{
    Subject,
    build::Build,
    papers,
    patterns::{Pattern, Patterns},
};
use crate::{
    languages::Driver,
    model::{MIB, Source},
    problem::File,
};

/// It does not survive a change of line ends.
const MARK: &[u8; 16] = b"self-check 1\r\n\0\n";

#[derive(Default)]
pub struct Data(Vec<u8>);

impl Data {
    pub fn word(&mut self, word: impl TryInto<i64>) -> &mut Self {
        self.0
            .extend(word.try_into().unwrap_or(i64::MAX).to_le_bytes());
        self
    }

    pub fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.word(text.as_ref().len()).0.extend(text.as_ref());
        self
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        put: impl Fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items = Vec::from_iter(items);
        let count = items.len();
        items.into_iter().fold(self.word(count), put)
    }

    pub fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> &mut Self {
        self.list(texts, Self::text)
    }

    pub fn pairs(
        &mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<[u8]>, impl AsRef<[u8]>)>,
    ) -> &mut Self {
        self.list(pairs, |data, (first, second)| data.text(first).text(second))
    }

    fn files(&mut self, files: &[File]) -> &mut Self {
        self.pairs(files.iter().map(|file| (&file.name, &file.bytes)))
    }
}

pub mod flag {
    pub const DROP_CR: u8 = 1;
    /// Drops blanks at the lines' ends, and empty lines at the end.
    pub const TRIM: u8 = 2;
    /// The text may also fit with a newline after it.
    pub const OR_NEWLINE: u8 = 4;
    /// On Windows, CRLF is LF.
    pub const IS_TEXT: u8 = 8;
    /// How far the pattern fits is where the text goes wrong.
    pub const LOCATE: u8 = 16;
    pub const SHOW: u8 = 32;
}

#[derive(Clone, Copy, Default)]
pub enum Origin {
    #[default]
    Output,
    /// The one that the demand's `place` names.
    File,
    /// Of the driver's lines, one field.
    Reply { line: usize, column: usize },
    /// Of the output, a piece between the driver's marks.
    Printed { piece: usize },
}

/// One thing that a run must have got right.
#[derive(Default)]
pub struct Demand {
    pub origin: Origin,
    pub flags: u8,
    pub pattern: Pattern,
    /// These two make the sentence for a failure.
    pub place: String,
    pub complaint: String,
    pub expected: Vec<u8>,
    /// What to replace in both texts before they are shown.
    pub legible: &'static [(&'static str, &'static str)],
}

pub struct Sample {
    pub name: String,
    /// Where the student finds it.
    pub about: String,
    pub arguments: Vec<String>,
    pub input: Vec<u8>,
    /// Those in the working folder.
    pub files: Vec<File>,
    pub statuses: std::ops::RangeInclusive<u8>,
    pub demands: Vec<Demand>,
}

fn put_demand<'d>(data: &'d mut Data, demand: &Demand) -> &'d mut Data {
    let origin = match demand.origin {
        Origin::Output => [0, 0, 0],
        Origin::File => [1, 0, 0],
        Origin::Reply { line, column } => [2, line, column],
        Origin::Printed { piece } => [3, piece, 0],
    };
    origin
        .into_iter()
        .fold(&mut *data, Data::word)
        .word(demand.flags)
        .word(demand.pattern);
    data.text(&demand.place)
        .text(&demand.complaint)
        .text(&demand.expected)
        .pairs(demand.legible.iter().copied())
}

fn put_sample<'d>(data: &'d mut Data, sample: &Sample) -> &'d mut Data {
    let mut files = super::under("work", &sample.files);
    files.extend([
        super::file("input", sample.input.clone()),
        super::file("replies", ""),
    ]);
    data.text(&sample.name)
        .text(&sample.about)
        .texts(&sample.arguments)
        .files(&files);
    data.word(*sample.statuses.start())
        .word(*sample.statuses.end())
        .list(&sample.demands, put_demand)
}

/// A student's machine may be slow, so only a run far over the limit is stopped.
fn seconds_to_hang(subject: &Subject) -> u64 {
    (subject.problem.limits_for(&subject.language.id).time * 3).as_secs() + 3
}

pub fn encode(
    subject: &Subject,
    own: &[Source],
    patterns: &Patterns,
    build: &Build,
    samples: &[Sample],
) -> Vec<u8> {
    let (mut data, language) = (Data::default(), subject.language);
    // A failed test says what a crash says.
    let signs = language
        .crash_starts
        .iter()
        .map(String::as_str)
        .filter(|_| subject.problem.task.suite.is_none());
    // There an abort is an exit status like any other.
    let on_windows =
        matches!(subject.driver, Driver::C | Driver::Cpp).then_some("Assertion failed: ");
    patterns.put(&mut data);
    data.text(papers::not_checked(subject))
        .word(seconds_to_hang(subject));
    let stated = subject.problem.allowance.limits.output_mib;
    let cases = subject.problem.samples.iter();
    data.word(cases.fold(stated, |most, case| case.output_mib(most)) * MIB)
        .texts(signs.chain(["[crash]"]).chain(on_windows));
    data.texts(language.extensions.iter().chain(&language.companions))
        .texts(own.iter().map(|own| &own.name));
    data.files(&build.given)
        .files(&build.beside)
        .0
        .extend(&build.steps.0);
    data.list(samples, put_sample);
    let size = (MARK.len() + 8 + data.0.len()) as u64;
    [&MARK[..], &size.to_le_bytes(), &data.0].concat()
}
