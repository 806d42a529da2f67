//! From a hand-in to its work on each problem: read it, choose its files, and add their data.

use std::borrow::Cow;

use super::{
    Choice, HandIn, HandedFile, Work,
    choose::{Found, Search, choose},
    claims::Claim,
    contents::Contents,
    given::Given,
};
use crate::{cache::Cache, languages::Languages, model::Source, problem::Problem, text};

pub struct Selector<'a> {
    pub languages: &'a Languages,
    pub cache: &'a Cache,
    /// Every problem of the workspace, so that a file for one is never graded as another.
    pub claims: Vec<Claim>,
    pub selected: &'a [Problem],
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
    /// Their names in the hand-in, which may have more folders before them; `None` unless each fits one file.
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
    /// The sources for a person to choose among, as far as a report can hold them.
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
                text: text::shorten(&file.source_text()?, MAX_CHARS),
            })
        };
        sources.filter_map(read).take(MAX_FILES).collect()
    }

    /// One for each selected problem.
    pub fn select(&self, hand_in: &HandIn) -> Vec<Work> {
        self.select_as_named(hand_in, &[])
    }

    /// A naming whose files this hand-in lacks is passed over.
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
        let work = |(problem, found)| match found {
            Found::Settled(work) => (work, Vec::new()),
            Found::Candidates(mut candidates) => {
                let search = Search::new(self, &contents, problem);
                let lacking = search.starter_to_add(&candidates);
                candidates.iter_mut().for_each(|own| search.add_data(own));
                let starts = candidates.into_iter().map(|own| own.start).collect();
                (Choice { starts }.into_work(), lacking)
            }
        };
        self.selected
            .iter()
            .zip(choose(self, &contents))
            .map(work)
            .collect()
    }
}
