//! Matches a hand-in's files against the patterns that a problem lists in `hand_in`.
//!
//! Students wrap their work in folders, upload a file twice, or keep copies, so one pattern may match several files.
//! This module picks among them, or returns a question for the TA.

use std::collections::BTreeMap;

use super::{Search, listed};
use crate::{
    file_name::{base_name, stem, unnumbered},
    problem::{Pattern, suite::is_configuration},
    source::{Origin, SourceFile, folder_of},
    submission::contents::OtherFile,
};

/// A file of the hand-in, whether or not it is source code in a known language.
#[derive(Clone, Copy)]
pub enum Item<'s> {
    Source(&'s SourceFile<'s>),
    Other(&'s OtherFile<'s>),
}

impl<'s> Item<'s> {
    pub fn name(self) -> &'s String {
        match self {
            Self::Source(file) => &file.name,
            Self::Other(other) => &other.file.name,
        }
    }

    pub fn text(self) -> Option<&'s String> {
        match self {
            Self::Source(file) => Some(&file.text),
            Self::Other(other) => other.text.as_ref(),
        }
    }

    pub fn origin(self) -> Origin {
        match self {
            Self::Source(file) => file.origin,
            Self::Other(other) => other.origin,
        }
    }

    fn is_named_as_test(self) -> bool {
        matches!(self, Self::Source(file) if file.is_named_as_test())
    }

    /// Whether the two are the same file, or have the same text.
    pub fn is_copy_of(self, other: Self) -> bool {
        std::ptr::eq(self.name(), other.name())
            || self.text().is_some() && self.text() == other.text()
    }
}

/// A file that a `hand_in` pattern matches.
#[derive(Clone)]
pub struct Match<'s> {
    pub item: Item<'s>,
    /// The folders of its path that come before the matching part.
    pub root: String,
    /// The path that it gets in the program.
    pub place: String,
}

/// Keeps the elements with the greatest key.
pub fn keep_best<T, K: Ord>(all: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let best = all.iter().map(&key).max();
    all.retain(|element| Some(key(element)) == best);
}

/// The message for a TA who must choose between these matches.
fn could_be_meant<'m>(matches: impl IntoIterator<Item = &'m Match<'m>>) -> String {
    let names = listed(matches.into_iter().map(|found| found.item.name()));
    format!("{} could each be the work", names.unwrap_or_default())
}

impl<'s> Search<'s> {
    /// Whether this file may be one that `hand_in` asks for, under a wrong name.
    pub(super) fn may_be_stated(&self, other: &OtherFile) -> bool {
        other.origin.is_work() && self.resembles_stated(&other.file.name, |_| true)
    }

    /// Whether the name has the extension or the stem of a `hand_in` pattern. Only patterns that pass `among` count.
    pub(super) fn resembles_stated(&self, name: &str, among: impl Fn(&Pattern) -> bool) -> bool {
        let mut patterns = self
            .problem
            .task
            .hand_in
            .iter()
            .filter(|pattern| among(pattern));
        patterns.any(|pattern| {
            let stated_stem = format!("{}.", stem(&pattern.text).to_lowercase());
            pattern.takes_ending_of(name)
                || base_name(name).to_lowercase().starts_with(&stated_stem)
        })
    }

    /// Whether the problem itself supplies a file of this name, in its suite, `lib/` or `driver/`.
    pub(super) fn is_staff_file(&self, name: &str) -> bool {
        let (task, name) = (&self.problem.task, unnumbered(base_name(name)));
        let suite = task
            .suite()
            .into_iter()
            .flat_map(|suite| suite.files.iter().chain(&suite.staff_copies));
        let mut files = suite
            .chain(task.lib.iter().map(|lib| &lib.file))
            .chain(&task.driver);
        files.any(|file| base_name(&file.name) == name)
    }

    /// The paths of the reference's files that a suite expects from students. There are none without a suite.
    pub(super) fn reference_names(&self) -> impl Iterator<Item = &'s str> {
        let suite = self.problem.task.suite().into_iter();
        suite
            .flat_map(|suite| &suite.expected)
            .map(|file| file.name.as_str())
    }

    /// Matches one file against one pattern. It returns `None` also for a file in another problem's folder, and for a
    /// test or a staff file that only a glob matches.
    pub(super) fn match_of(&self, pattern: &Pattern, item: Item<'s>) -> Option<Match<'s>> {
        let (name, plain) = (item.name(), unnumbered(item.name()));
        let is_in_reference = |place: &str| {
            let mut places = self
                .reference_names()
                .filter_map(|expected| pattern.split(expected));
            places.any(|(_, expected)| expected == place)
        };
        // A platform numbers a file that is handed in a second time, but `q-1.sql` may be a name as it is.
        let (root, place) = match (pattern.split(name), pattern.split(&plain)) {
            (Some(exact), _) if is_in_reference(exact.1) => exact,
            (_, Some(plain)) if is_in_reference(plain.1) || matches!(item, Item::Source(_)) => {
                plain
            }
            (exact, plain) => exact.or(plain)?,
        };
        // A glob takes none of the files that decide how the student is tested.
        let is_for_tests = match self.problem.task.suite() {
            Some(_) => is_configuration(place) || item.is_named_as_test(),
            None => matches!(item, Item::Source(file) if file.is_framework_test()),
        };
        let is_barred = (is_for_tests || self.is_staff_file(place))
            && !pattern.is_literal()
            && !is_in_reference(place);
        (!is_barred && !self.names_other_problem(root)).then(|| Match {
            item,
            root: root.to_owned(),
            place: place.to_owned(),
        })
    }

    /// Lets a file count for a pattern although it matches none. That happens if the TA named the file, or if it is the
    /// whole hand-in and so was named after the student or by the platform.
    fn renamed_for(
        &self,
        pattern: &Pattern,
        item: Item<'s>,
        items: &[Item<'s>],
    ) -> Option<Match<'s>> {
        let (name, patterns) = (item.name(), &self.problem.task.hand_in);
        let hand_in = self.contents.hand_in;
        let is_whole = items.len() == 1
            && self.selector.selected.len() == 1
            && (stem(name) == hand_in.id || hand_in.has_forced_names);
        if !is_whole && !self.named.contains(name)
            || patterns
                .iter()
                .any(|other| self.match_of(other, item).is_some())
        {
            return None;
        }
        let mut fitting = Vec::from_iter(patterns);
        keep_best(&mut fitting, |other| {
            let is_lacking = items
                .iter()
                .all(|&item| self.match_of(other, item).is_none());
            let has_its_name = base_name(&other.text).eq_ignore_ascii_case(base_name(name));
            (other.takes_ending_of(name), has_its_name, is_lacking)
        });
        let is_its_kind = self.named.contains(name) || pattern.takes_ending_of(name);
        let place = match pattern.is_literal() {
            true => pattern.text.clone(),
            false => {
                let folders = pattern.text.split_inclusive('/');
                let folders = folders.take_while(|part| part.ends_with('/') && !part.contains('*'));
                String::from_iter(folders) + base_name(name)
            }
        };
        let root = folder_of(name).to_owned();
        (is_its_kind && matches!(fitting[..], [only] if only.text == pattern.text))
            .then_some(Match { item, root, place })
    }

    /// Returns the files that count for a pattern. If several folders have matches, the student's work wins over given
    /// code, and then the outermost folder wins. The error names files between which nothing decides.
    pub(super) fn matches_of(
        &self,
        pattern: &Pattern,
        items: &[Item<'s>],
    ) -> Result<Vec<Match<'s>>, String> {
        let rank = |found: &Match| {
            let origin = found.item.origin();
            (
                self.named.contains(found.item.name()),
                origin.is_work(),
                origin == Origin::Blank,
            )
        };
        let mut by_root = BTreeMap::<String, Vec<Match>>::new();
        for found in items
            .iter()
            .filter_map(|&item| self.match_of(pattern, item))
        {
            by_root.entry(found.root.clone()).or_default().push(found);
        }
        let mut roots = Vec::from_iter(by_root);
        keep_best(&mut roots, |(root, matches)| {
            let is_ours = self.selector.problem_named_by(root).is_some();
            let has_more_than_tests = matches.iter().any(|found| !found.item.is_named_as_test());
            (matches.iter().map(rank).max(), has_more_than_tests, is_ours)
        });
        let renamed = items
            .iter()
            .filter_map(|&item| self.renamed_for(pattern, item, items));
        let mut all = Vec::from_iter(renamed);
        if let Some(((top, first), others)) = roots.split_first() {
            let is_in_first =
                |found: &Match| first.iter().any(|top| top.item.is_copy_of(found.item));
            let is_rival = |(root, matches): &&(String, Vec<Match>)| {
                !root.starts_with(top) && !matches.iter().all(is_in_first)
            };
            if all.is_empty()
                && let Some((_, rivals)) = others.iter().find(is_rival)
            {
                return Err(could_be_meant(first.iter().chain(rivals)));
            }
            all.extend(first.iter().cloned());
        }
        let mut by_place = BTreeMap::<String, Vec<Match>>::new();
        for found in all {
            by_place.entry(found.place.clone()).or_default().push(found);
        }
        let only = |mut versions: Vec<Match<'s>>| {
            keep_best(&mut versions, rank);
            match versions
                .iter()
                .all(|version| version.item.is_copy_of(versions[0].item))
            {
                true => Ok(versions.swap_remove(0)),
                false => Err(could_be_meant(&versions)),
            }
        };
        by_place.into_values().map(only).collect()
    }
}
