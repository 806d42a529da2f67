//! Tells the code that students were given from the code that they wrote.
//!
//! Given code is known from the problems' folders and generated starters, or is suspected because most of the class has
//! the same file.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
};

use rayon::prelude::*;

use super::{HandIn, HandedFile};
use crate::{
    cache::Key,
    file_name::{base_name, extension},
    languages::{Languages, starter},
    model::Source,
    problem::{File, Problem},
    source::{Origin, SourceFile},
    text,
};

/// The code that was handed out for the selected problems. Each part is read when it is first needed.
#[derive(Default)]
pub struct Given {
    files: OnceLock<Vec<Source>>,
    generated: OnceLock<Vec<Source>>,
    starters: OnceLock<BTreeMap<String, Vec<File>>>,
}

impl Given {
    /// The text files that students may have seen: those in the problems' `starter/`, `lib/`, `driver/` and suites.
    pub(super) fn files(&self, problems: &[Problem]) -> &[Source] {
        self.files.get_or_init(|| {
            let files = problems.iter().flat_map(Problem::given_files).flatten();
            let sources = files.filter(|file| file.is_text()).map(|file| Source {
                text: text::decode(&file.bytes),
                name: file.name,
            });
            sources.collect()
        })
    }

    /// The files in the `starter/` of one of the problems.
    pub(super) fn starter(&self, problems: &[Problem], problem: &Problem) -> &[File] {
        let read = |problem: &Problem| {
            (
                problem.name.clone(),
                problem.starter_files().unwrap_or_default(),
            )
        };
        let starters = self
            .starters
            .get_or_init(|| problems.iter().map(read).collect());
        starters.get(&problem.name).map_or(&[], Vec::as_slice)
    }

    /// The starters that `grader starter` generates. They are costly, since making them reads every case.
    pub(super) fn generated(&self, problems: &[Problem], languages: &Languages) -> &[Source] {
        let generate = |problem| starter::in_every_language(problem, languages);
        self.generated
            .get_or_init(|| problems.iter().flat_map(generate).collect())
    }
}

/// Decides whose code a source holds. `is_common` says that most of the class has the same file.
pub fn origin_of_source(file: &SourceFile, given: &[&Source], is_common: bool) -> Origin {
    let has_no_code = match file.language.grammar() {
        Some(_) => file.outline.words.is_empty(),
        None => file.text.trim().is_empty(),
    };
    if has_no_code {
        Origin::Blank
    } else if given
        .iter()
        .any(|handed_out| file.has_the_code_of(&handed_out.text))
    {
        Origin::Given
    } else if is_common {
        Origin::Common
    } else {
        Origin::Own
    }
}

/// As [`origin_of_source`], for a file in no known language.
pub fn origin_of_text(name: &str, text: &str, given: &[&Source]) -> Origin {
    let is_same = |handed_out: &&Source| {
        extension(&handed_out.name) == extension(name)
            && text::differ_only_in_blanks(&handed_out.text, text)
    };
    if text.trim().is_empty() {
        Origin::Blank
    } else if given.iter().any(is_same) {
        Origin::Given
    } else {
        Origin::Own
    }
}

/// Notes in each hand-in the sources that most of the class has too, under the same name. They may come from a
/// template that is in no problem's `starter/`. A hand-in with one source has nothing to choose, and is not read.
pub fn note_common_files(hand_ins: &mut [HandIn], languages: &Languages) {
    let keys_of = |hand_in: &HandIn| {
        let is_source = |file: &&HandedFile| languages.of_source(&file.name).is_some();
        let sources = Vec::from_iter(hand_in.files.iter().filter(is_source));
        if sources.len() < 2 {
            return Vec::new();
        }
        let keyed = sources.into_iter().filter_map(|file| {
            let key = Key::default().with(base_name(&file.name));
            let key = file.source_text()?.split_whitespace().fold(key, Key::with);
            Some((key.finish(), file.name.clone()))
        });
        Vec::from_iter(keyed)
    };
    let keys: Vec<_> = hand_ins.par_iter().map(keys_of).collect();
    // The members of a group may each have a copy of one hand-in, which counts once.
    let distinct = keys
        .iter()
        .map(|of_hand_in| BTreeSet::from_iter(of_hand_in.iter().map(|(key, _)| key)));
    let distinct = BTreeSet::from_iter(distinct);
    let mut counts = BTreeMap::<&String, usize>::new();
    for key in distinct.iter().flatten() {
        *counts.entry(key).or_default() += 1;
    }
    for (hand_in, keys) in hand_ins.iter_mut().zip(&keys) {
        let is_common = |key| counts[key] > 1 && counts[key] * 2 > distinct.len();
        let common = keys.iter().filter(|(key, _)| is_common(key));
        hand_in.common = common.map(|(_, name)| name.clone()).collect();
    }
}
