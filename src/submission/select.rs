//! Turns a hand-in into its work on each problem: it reads the files, chooses among them, and adds starter and data
//! files.

use std::borrow::Cow;

use super::{
    Choice, HandIn, HandedFile, Work,
    choose::{Found, Search, choose},
    claims::Claim,
    contents::Contents,
    given::Given,
};
use crate::{
    cache::Cache, languages::Languages, model::Source, notebook::is_notebook, problem::Problem,
    text,
};

/// Chooses the files to grade in any hand-in. It holds what is the same for the whole class.
pub struct Selector<'a> {
    pub languages: &'a Languages,
    pub cache: &'a Cache,
    /// Every problem of the workspace, so that a file for one is never graded as another.
    pub claims: Vec<Claim>,
    /// The problems that are being graded.
    pub selected: &'a [Problem],
    /// Whether students may hand in outputs instead of a program, for every problem.
    pub accept_outputs: bool,
    /// The code that every student was given for the selected problems.
    pub given: Given,
}

/// The files that the TA named for a problem, with `;` between them.
pub struct Named<'n> {
    pub problem: &'n str,
    pub files: &'n str,
}

impl Named<'_> {
    /// Resolves the names that the TA typed to full paths in the hand-in. Returns `None` unless each fits exactly one
    /// file.
    pub fn found_in(&self, hand_in: &HandIn) -> Option<Vec<String>> {
        let find = |typed: &str| {
            let typed = typed.trim().replace('\\', "/");
            let fitting = |test: &dyn Fn(&str) -> bool| {
                Vec::from_iter(
                    hand_in
                        .files
                        .iter()
                        .map(|file| &file.name)
                        .filter(|name| test(name)),
                )
            };
            let exact = fitting(&|name| name == typed);
            match &(if exact.is_empty() {
                fitting(&|name| name.ends_with(&format!("/{typed}")))
            } else {
                exact
            })[..]
            {
                [only] => Some(only.to_string()),
                _ => None,
            }
        };
        self.files.split(';').map(find).collect()
    }
}

impl Selector<'_> {
    /// The hand-in's sources for a TA to choose among, cut down to what a report can hold.
    pub fn sources_to_show(&self, hand_in: &HandIn) -> Vec<Source> {
        const MAX_FILES: usize = 60;
        const MAX_CHARS: usize = 30_000;
        let sources = hand_in
            .files
            .iter()
            .filter(|file| self.languages.of_source(&file.name).is_some());
        let read = |file: &HandedFile| {
            Some(Source {
                name: file.name.clone(),
                text: match is_notebook(&file.name) {
                    true => file.script().ok()?,
                    false => text::shorten(&file.source_text()?, MAX_CHARS),
                },
            })
        };
        sources.filter_map(read).take(MAX_FILES).collect()
    }

    /// Returns the hand-in's work on each selected problem, in order.
    pub fn select(&self, hand_in: &HandIn) -> Vec<Work> {
        self.select_as_named(hand_in, &[])
    }

    /// Like [`Self::select`], but it uses the files that the TA named. An entry of `named` is ignored if this hand-in
    /// lacks its files.
    pub fn select_as_named(&self, hand_in: &HandIn, named: &[Named]) -> Vec<Work> {
        let named: Vec<(&str, Vec<String>)> = named
            .iter()
            .filter_map(|named| Some((named.problem, named.found_in(hand_in)?)))
            .collect();
        let chosen = self.choose_in(hand_in, &named).into_iter().enumerate();
        let completed = chosen.map(|(index, (mut work, mut lacking))| {
            // A file of the starter may need further ones. Each round adds at least one, or is the last.
            let mut whole = Cow::Borrowed(hand_in);
            while !lacking.is_empty() {
                whole.to_mut().files.append(&mut lacking);
                (work, lacking) = self.choose_in(&whole, &named).swap_remove(index);
            }
            let added = &whole.files[hand_in.files.len()..];
            if added.is_empty() {
                return work;
            }
            let names = text::listed(added.iter().map(|file| &file.name));
            let remark = format!("not handed in, and taken from the starter: {names}");
            work.with_each_start(|start| start.remark = Some(remark.clone()))
        });
        completed.collect()
    }

    /// For each selected problem, the work, and the files of the starter that would complete it.
    fn choose_in(
        &self,
        hand_in: &HandIn,
        named: &[(&str, Vec<String>)],
    ) -> Vec<(Work, Vec<HandedFile>)> {
        let contents = Contents::read(self, hand_in, named);
        let work = |(problem, found)| {
            let search = Search::new(self, &contents, problem);
            let (work, lacking) = match found {
                Found::Settled(work) => (work, Vec::new()),
                Found::Candidates(mut candidates) => {
                    let lacking = search.starter_to_add(&candidates);
                    candidates
                        .iter_mut()
                        .for_each(|candidate| search.add_data(candidate));
                    let starts = candidates
                        .into_iter()
                        .map(|candidate| candidate.start)
                        .collect();
                    (Choice { starts }.into_work(), lacking)
                }
            };
            (search.with_student_tests(work), lacking)
        };
        self.selected
            .iter()
            .zip(choose(self, &contents))
            .map(work)
            .collect()
    }
}
