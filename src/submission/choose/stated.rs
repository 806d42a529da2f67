//! The program of a problem that states its files in `hand_in`. It has those files and no others.

use std::collections::BTreeMap;

use super::{
    Candidate, Search,
    assemble::{self, Goal},
    listed, starts,
    suite::language_of,
};
use crate::{
    file_name::{base_name, stem, unnumbered},
    model::{Program, Source},
    problem::{Pattern, suite::is_configuration},
    source::{Files, Origin, SourceFile},
    submission::{State, contents::OtherFile},
};

/// A file of the hand-in, of any type.
#[derive(Clone, Copy)]
enum Item<'s> {
    Source(&'s SourceFile<'s>),
    Other(&'s OtherFile<'s>),
}

impl<'s> Item<'s> {
    fn name(self) -> &'s String {
        match self {
            Self::Source(file) => &file.name,
            Self::Other(other) => &other.file.name,
        }
    }

    fn text(self) -> Option<&'s String> {
        match self {
            Self::Source(file) => Some(&file.text),
            Self::Other(other) => other.text.as_ref(),
        }
    }

    fn origin(self) -> Origin {
        match self {
            Self::Source(file) => file.origin,
            Self::Other(other) => other.origin,
        }
    }

    fn is_copy_of(self, other: Self) -> bool {
        std::ptr::eq(self.name(), other.name())
            || self.text().is_some() && self.text() == other.text()
    }
}

/// A file that a pattern matches.
#[derive(Clone)]
struct Match<'s> {
    item: Item<'s>,
    /// The folders before the part that matches.
    root: String,
    /// Its name in the program.
    place: String,
}

/// Keeps the elements with the greatest key.
fn keep_best<T, K: Ord>(all: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let best = all.iter().map(&key).max();
    all.retain(|own| Some(key(own)) == best);
}

fn could_be_meant<'m>(matches: impl IntoIterator<Item = &'m Match<'m>>) -> String {
    let names = listed(matches.into_iter().map(|own| own.item.name()));
    format!("{} could each be meant", names.unwrap_or_default())
}

impl<'s> Search<'s> {
    /// Whether the file has the ending of one that `hand_in` states, or that one's name with another ending.
    pub(super) fn may_be_stated(&self, other: &OtherFile) -> bool {
        other.origin.is_work() && self.resembles_stated(&other.file.name, |_| true)
    }

    fn resembles_stated(&self, name: &str, among: impl Fn(&Pattern) -> bool) -> bool {
        let mut patterns = self.problem.task.hand_in.iter().filter(|own| among(own));
        patterns.any(|own| {
            let own_stem = format!("{}.", stem(&own.text).to_lowercase());
            own.takes_ending_of(name) || base_name(name).to_lowercase().starts_with(&own_stem)
        })
    }

    /// Whether the problem puts a file of this name beside every program.
    fn is_staffs(&self, name: &str) -> bool {
        let (task, name) = (&self.problem.task, unnumbered(base_name(name)));
        let suite = task
            .suite
            .iter()
            .flat_map(|suite| suite.files.iter().chain(&suite.stand_ins));
        let mut files = suite
            .chain(task.lib.iter().map(|lib| &lib.file))
            .chain(&task.driver);
        files.any(|own| base_name(&own.name) == name)
    }

    fn reference_names(&self) -> impl Iterator<Item = &'s str> {
        let suite = self.problem.task.suite.iter();
        suite
            .flat_map(|suite| &suite.expected)
            .map(|file| file.name.as_str())
    }

    fn match_of(&self, pattern: &Pattern, item: Item<'s>) -> Option<Match<'s>> {
        let (name, plain) = (item.name(), unnumbered(item.name()));
        let is_in_reference = |place: &str| {
            let mut places = self.reference_names().filter_map(|own| pattern.split(own));
            places.any(|(_, own)| own == place)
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
        let is_test = matches!(item, Item::Source(file) if file.is_named_as_test());
        let is_for_tests =
            self.problem.task.suite.is_some() && (is_configuration(place) || is_test);
        let is_barred = (is_for_tests || self.is_staffs(place))
            && !pattern.is_literal()
            && !is_in_reference(place);
        (!is_barred && !self.names_another(root)).then(|| Match {
            item,
            root: root.to_owned(),
            place: place.to_owned(),
        })
    }

    /// A file that counts for a pattern that it does not match: the TA named it, or it is a hand-in that is one
    /// file, and so has the student's name.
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
                .any(|own| self.match_of(own, item).is_some())
        {
            return None;
        }
        let mut fitting = Vec::from_iter(patterns);
        keep_best(&mut fitting, |own| {
            let is_lacking = items.iter().all(|&item| self.match_of(own, item).is_none());
            let has_its_name = base_name(&own.text).eq_ignore_ascii_case(base_name(name));
            (own.takes_ending_of(name), has_its_name, is_lacking)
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
        let root = name[..name.len() - base_name(name).len()].to_owned();
        (is_its_kind && matches!(fitting[..], [only] if only.text == pattern.text))
            .then_some(Match { item, root, place })
    }

    /// The files that count for a pattern. Where several folders match, the student's own work wins over given code,
    /// and then the folder that holds the others.
    fn matches_of(&self, pattern: &Pattern, items: &[Item<'s>]) -> Result<Vec<Match<'s>>, String> {
        let rank = |own: &Match| {
            let origin = own.item.origin();
            (
                self.named.contains(own.item.name()),
                origin.is_work(),
                origin == Origin::Blank,
            )
        };
        let mut by_root = BTreeMap::<String, Vec<Match>>::new();
        for own in items
            .iter()
            .filter_map(|&item| self.match_of(pattern, item))
        {
            by_root.entry(own.root.clone()).or_default().push(own);
        }
        let mut roots = Vec::from_iter(by_root);
        keep_best(&mut roots, |(root, matches)| {
            let is_ours = self.selector.problem_named_by(root).is_some();
            (matches.iter().map(rank).max(), is_ours)
        });
        let renamed = items
            .iter()
            .filter_map(|&item| self.renamed_for(pattern, item, items));
        let mut all = Vec::from_iter(renamed);
        if let Some(((top, first), others)) = roots.split_first() {
            let is_in_first = |own: &Match| first.iter().any(|top| top.item.is_copy_of(own.item));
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
        for own in all {
            by_place.entry(own.place.clone()).or_default().push(own);
        }
        let only = |mut versions: Vec<Match<'s>>| {
            keep_best(&mut versions, rank);
            match versions
                .iter()
                .all(|own| own.item.is_copy_of(versions[0].item))
            {
                true => Ok(versions.swap_remove(0)),
                false => Err(could_be_meant(&versions)),
            }
        };
        by_place.into_values().map(only).collect()
    }

    /// The stated source that the program starts in. Of several that could, the first that `hand_in` names counts.
    fn stated_main(
        &self,
        sources: &Files<'s>,
        matches: &[Vec<Match>],
    ) -> Result<&'s SourceFile<'s>, String> {
        let driver = starts::driver_of(self.selector.languages, self.problem);
        let goal = Goal {
            languages: self.selector.languages,
            wanted: &self.wanted,
            driver: &driver,
            is_free: &|_| true,
            named: self.named,
        };
        let mut choices = sources.clone();
        keep_best(&mut choices, |file| {
            self.named.contains(&file.name) && !file.lacks_main()
        });
        let mut mains = starts::unimported(choices, &goal, self.staff());
        keep_best(&mut mains, |file| {
            let has_it = |own: &Vec<Match>| own.iter().any(|own| *own.item.name() == file.name);
            std::cmp::Reverse(matches.iter().position(has_it))
        });
        let makes_a_difference = |file: &&SourceFile| match self.wanted.is_program() {
            true => !self.has_driver() && !file.lacks_main(),
            false => file.provides(&self.wanted),
        };
        match mains[..] {
            [] => Err("none of the files that `hand_in` states is in a known language".into()),
            [_, _, ..] if mains.iter().all(makes_a_difference) => {
                Err(assemble::could_be_meant(&mains))
            }
            [first, ..] => self.lack_of_language(first).map_or(Ok(first), |lack| {
                Err(format!("{}: {lack}; grade it by hand", first.name))
            }),
        }
    }

    pub(super) fn stated_files(&self) -> Result<Vec<Candidate<'s>>, String> {
        let (task, contents) = (&self.problem.task, self.contents);
        let sources = contents.sources.iter().map(Item::Source);
        let items = Vec::from_iter(sources.chain(contents.others.iter().map(Item::Other)));
        let matches = task.hand_in.iter().map(|own| self.matches_of(own, &items));
        let matches: Vec<Vec<Match>> = matches.collect::<Result<_, _>>()?;
        let mut taken = Vec::<Match>::new();
        for (pattern, matches) in task.hand_in.iter().zip(&matches) {
            // The suite finds the files where the reference has them.
            let folder = self.reference_names().find_map(|name| pattern.split(name));
            for own in matches {
                let place = format!("{}{}", folder.map_or("", |(folder, _)| folder), own.place);
                let is_new =
                    |other: &Match| other.place != place && other.item.name() != own.item.name();
                if taken.iter().all(is_new) {
                    taken.push(Match {
                        place,
                        ..own.clone()
                    });
                }
            }
        }
        let is_taken = |name: &&String| taken.iter().any(|own| own.item.name() == *name);
        if let Some(name) = self.named.iter().find(|name| !is_taken(name)) {
            return Err(format!(
                "the overrides name {name}, which fits no single entry of `hand_in`"
            ));
        } else if taken.is_empty() {
            return Ok(Vec::new());
        }
        let mut candidate = self.candidate_of(&taken, &matches)?;
        if let Some(cause) = self.left_out(&candidate, &taken, &items, &matches) {
            candidate.require_full_marks(cause);
        }
        Ok(vec![candidate])
    }

    fn candidate_of(
        &self,
        taken: &[Match<'s>],
        matches: &[Vec<Match>],
    ) -> Result<Candidate<'s>, String> {
        let (mut placed, mut stated) = (Vec::new(), Vec::new());
        for Match { item, place, .. } in taken {
            match *item {
                Item::Source(file) => placed.push((file, place.clone())),
                Item::Other(other) if matches!(other.file.state, State::At(_) | State::Data(_)) => {
                    stated.push((other, place.clone()))
                }
                Item::Other(other) => {
                    return Err(format!("{} cannot be read", super::unused::describe(other)));
                }
            }
        }
        let language = match &self.problem.task.suite {
            Some(suite) => language_of(self.selector.languages, suite),
            None => {
                let main =
                    self.stated_main(&placed.iter().map(|(file, _)| *file).collect(), matches)?;
                placed.sort_by_key(|(file, _)| *file != main);
                main.language.id.clone()
            }
        };
        let source = |name: &String, text: &String| Source {
            name: name.clone(),
            text: text.clone(),
        };
        let mut files =
            Vec::from_iter(placed.iter().map(|(file, place)| source(place, &file.text)));
        let texts = stated
            .iter()
            .filter_map(|(other, place)| Some(source(place, other.text.as_ref()?)));
        // A suite is built with all of its text. Any other program finds what is no source in its working folder.
        files.extend(texts.filter(|_| self.problem.task.suite.is_some()));
        if files.is_empty() {
            return Err("none of the files that `hand_in` states is text".into());
        }
        let sources = placed.into_iter().map(|(file, _)| file).collect();
        let mut candidate = Candidate::new(sources, vec![Program::new(&language, files)]);
        if candidate.sources.is_empty() {
            candidate.start.name = taken[0].item.name().clone();
        }
        Ok(Candidate {
            stated,
            ..candidate
        })
    }

    /// Why a file that was not taken may be a part of the work.
    fn left_out(
        &self,
        candidate: &Candidate<'s>,
        taken: &[Match<'s>],
        items: &[Item<'s>],
        matches: &[Vec<Match>],
    ) -> Option<String> {
        let task = &self.problem.task;
        let anothers = self.sources_owned(|owners| self.is_anothers(owners));
        let rest = items.iter().copied().filter(|item| {
            taken.iter().all(|own| !own.item.is_copy_of(*item))
                && !self.names_another(item.name())
                && !self.is_staffs(item.name())
                && !matches!(item, Item::Source(file) if anothers.contains(file))
        });
        let rest = Vec::from_iter(rest);
        let is_needed = |item: &&Item| {
            let name = unnumbered(base_name(item.name()));
            let needs = |user: &&SourceFile| match item {
                Item::Source(file) => user.need_of(file).is_some(),
                Item::Other(_) => user.quotes(&name),
            };
            taken.iter().all(|own| base_name(&own.place) != name)
                && candidate.sources.iter().any(needs)
        };
        let is_lacking = |pattern: &Pattern| {
            let mut places = self
                .reference_names()
                .filter(|name| pattern.split(name).is_some());
            let index = task.hand_in.iter().position(|own| own.text == pattern.text);
            index.is_some_and(|index| {
                matches[index]
                    .iter()
                    .all(|own| !own.item.origin().is_work())
            }) || places.any(|name| taken.iter().all(|own| own.place != name))
        };
        let may_be_meant = |item: &&Item<'s>| {
            let is_test = matches!(item, Item::Source(file) if file.is_test(&candidate.sources));
            let matches = task
                .hand_in
                .iter()
                .any(|own| self.match_of(own, **item).is_some());
            item.origin().is_work()
                && !is_test
                && (matches || self.resembles_stated(item.name(), is_lacking))
        };
        if !self.named.is_empty() {
            None
        } else if let Some(needed) = listed(rest.iter().filter(is_needed).map(|item| item.name())) {
            Some(format!(
                "the code needs {needed}, which `hand_in` leaves out"
            ))
        } else {
            let others = listed(rest.iter().filter(may_be_meant).map(|item| item.name()))?;
            Some(format!(
                "{others} may be meant as a file that `hand_in` states"
            ))
        }
    }
}
