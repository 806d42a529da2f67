//! Assembles the program for a problem that lists its files in `hand_in`.
//!
//! The program has exactly the files that match the list. If a file that was left out may be a part of the work, the
//! score stands only with full marks.

use super::{
    Candidate, Search,
    assemble::{self, Requirements},
    listed, main_files,
    matching::{Item, Match, keep_best},
    suite::{describe_replaced, language_of},
};
use crate::{
    file_name::{base_name, extension, unnumbered},
    model::{Program, Source},
    problem::{Pattern, Problem, suite::is_build_file},
    source::{Files, SourceFile},
    submission::{RequiredResult, State, contents::OtherFile},
    text,
};

/// Whether a file that is no source code is still run, as a build file or a shell script is.
fn is_script_or_build_file(name: &str) -> bool {
    is_build_file(name) || ["mk", "cmake", "sh"].contains(&extension(name))
}

impl<'s> Search<'s> {
    /// Chooses the main file among the matched sources. If several could be it, the one that matches the earliest
    /// pattern wins.
    fn stated_main(
        &self,
        sources: &Files<'s>,
        matches: &[Vec<Match>],
    ) -> Result<&'s SourceFile<'s>, String> {
        let driver = main_files::driver_of(self.selector.languages, self.problem);
        let requirements = Requirements {
            languages: self.selector.languages,
            wanted: &self.wanted,
            driver: &driver,
            is_free: &|_| true,
            named: self.named,
        };
        let mut choices = sources.clone();
        keep_best(&mut choices, |file| {
            self.named.contains(&file.name) || !self.names_other_problem(&file.name)
        });
        keep_best(&mut choices, |file| {
            self.named.contains(&file.name) && !file.lacks_main()
        });
        let mut mains = main_files::unimported(choices, &requirements, self.lib_support());
        keep_best(&mut mains, |file| {
            let has_it =
                |group: &Vec<Match>| group.iter().any(|found| *found.item.name() == file.name);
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
            [first, ..] => self.unsupported_language(first).map_or(Ok(first), |lack| {
                Err(format!("{}: {lack}; grade it by hand", first.name))
            }),
        }
    }

    /// Returns the one candidate, or none if no file matches. The error is a question for the TA.
    pub(super) fn stated_files(&self) -> Result<Vec<Candidate<'s>>, String> {
        let (task, contents) = (&self.problem.task, self.contents);
        let sources = contents.sources.iter().map(Item::Source);
        let items = Vec::from_iter(sources.chain(contents.others.iter().map(Item::Other)));
        let matches = task
            .hand_in
            .iter()
            .map(|pattern| self.matches_of(pattern, &items));
        let matches: Vec<Vec<Match>> = matches.collect::<Result<_, _>>()?;
        let mut taken = Vec::<Match>::new();
        for (pattern, matches) in task.hand_in.iter().zip(&matches) {
            // The suite finds the files where the reference has them.
            let folder = self.reference_names().find_map(|name| pattern.split(name));
            for found in matches {
                let place = format!("{}{}", folder.map_or("", |(folder, _)| folder), found.place);
                let is_new =
                    |other: &Match| other.place != place && other.item.name() != found.item.name();
                if taken.iter().all(is_new) {
                    taken.push(Match {
                        place,
                        ..found.clone()
                    });
                }
            }
        }
        let is_taken = |name: &&String| taken.iter().any(|found| found.item.name() == *name);
        if let Some(name) = self.named.iter().find(|name| !is_taken(name)) {
            return Err(format!(
                "the overrides name {name}, which fits no single entry of `hand_in`"
            ));
        } else if taken.is_empty() {
            return Ok(Vec::new());
        }
        let mut candidate = self.candidate_of(&taken, &matches)?;
        if let Some(cause) = self.left_out(&candidate, &taken, &items, &matches) {
            candidate.require(RequiredResult::FullMarks, cause);
        }
        if let Some(cause) = self.competing_problem(&candidate) {
            candidate.withhold(cause);
        }
        Ok(vec![candidate])
    }

    /// Why the program may be meant for another problem. If two problems both want a whole program of this name, only
    /// its path can tell which one it is for.
    fn competing_problem(&self, candidate: &Candidate) -> Option<String> {
        let is_whole = |problem: &Problem| !problem.task.calls_students_code();
        let (name, context) = (
            &candidate.sources.first()?.name,
            &self.contents.hand_in.context,
        );
        let named = self.selector.problem_named_by(&format!("{context}/{name}"));
        if !is_whole(self.problem) || !self.named.is_empty() || named == Some(&self.problem.name) {
            return None;
        }
        let other = self.selector.selected.iter().find(|other| {
            let states_it = other
                .task
                .hand_in
                .iter()
                .any(|pattern| pattern.split(name).is_some());
            other.name != self.problem.name && is_whole(other) && states_it
        })?;
        Some(format!(
            "{name} may be meant for {}, whose `hand_in` takes it too",
            other.name
        ))
    }

    /// Makes the candidate from the `taken` files. `matches` holds each pattern's matches, in the order of `hand_in`.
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
        let language = match self.problem.task.suite() {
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
        // A suite is built with all text files. Any other program finds files that are not source code in its working
        // folder.
        if self.problem.task.suite().is_some() {
            files.extend(texts);
        }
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

    /// Why a file that was not taken may be a part of the work, if there is such a file.
    fn left_out(
        &self,
        candidate: &Candidate<'s>,
        taken: &[Match<'s>],
        items: &[Item<'s>],
        matches: &[Vec<Match>],
    ) -> Option<String> {
        let task = &self.problem.task;
        let of_other_problems = self.other_problems_sources();
        let untaken = items.iter().copied().filter(|item| {
            taken.iter().all(|found| !found.item.is_copy_of(*item))
                && !self.is_staff_file(item.name())
        });
        let untaken = Vec::from_iter(untaken);
        let rest = Vec::from_iter(untaken.iter().copied().filter(|item| {
            !self.names_other_problem(item.name())
                && !matches!(item, Item::Source(file) if of_other_problems.contains(file))
        }));
        let is_needed = |item: &&Item| {
            let name = unnumbered(base_name(item.name()));
            let needs = |user: &&SourceFile| match item {
                Item::Source(file) => user.need_of(file).is_some(),
                Item::Other(_) => user.quotes(&name),
            };
            // A Makefile or a script names the files that it needs without quotes.
            let names_it = |(user, _): &(&OtherFile, String)| {
                is_script_or_build_file(&user.file.name)
                    && user
                        .text
                        .iter()
                        .any(|code| text::mentions_name(code, &name))
            };
            taken.iter().all(|found| base_name(&found.place) != name)
                && (candidate.sources.iter().any(needs) || candidate.stated.iter().any(names_it))
        };
        let is_edited = |item: &&Item| {
            let (Item::Source(file), Some(suite)) = (item, task.suite()) else {
                return false;
            };
            taken.iter().all(|found| !found.item.is_copy_of(**item))
                && self.is_edited_staff_file(suite, file, &candidate.sources)
        };
        let is_lacking = |pattern: &Pattern| {
            let mut places = self
                .reference_names()
                .filter(|name| pattern.split(name).is_some());
            let index = task
                .hand_in
                .iter()
                .position(|other| other.text == pattern.text);
            index.is_some_and(|index| {
                matches[index]
                    .iter()
                    .all(|found| !found.item.origin().is_work())
            }) || places.any(|name| taken.iter().all(|found| found.place != name))
        };
        let may_be_meant = |item: &&Item<'s>| {
            let is_test = matches!(item, Item::Source(file) if file.is_test(&candidate.sources));
            let matches = task
                .hand_in
                .iter()
                .any(|pattern| self.match_of(pattern, **item).is_some());
            item.origin().is_work()
                && !is_test
                && (matches || self.resembles_stated(item.name(), is_lacking))
        };
        let is_placed = |name: &&str| taken.iter().any(|found| found.place == *name);
        let is_unexpected = |found: &&Match| !self.problem.is_in_reference(&found.place);
        if !self.named.is_empty() {
            None
        } else if let Some(lacking) = self.reference_names().find(|name| !is_placed(name))
            && let Some(other) = taken.iter().find(is_unexpected)
        {
            Some(format!(
                "there is no {lacking}, which {} may stand for",
                other.item.name()
            ))
        } else if let Some(needed) =
            listed(untaken.iter().filter(is_needed).map(|item| item.name()))
        {
            Some(format!(
                "the code needs {needed}, which `hand_in` leaves out"
            ))
        } else if let Some(edited) = items.iter().find(is_edited) {
            Some(describe_replaced(edited.name()))
        } else {
            let others = listed(rest.iter().filter(may_be_meant).map(|item| item.name()))?;
            Some(format!(
                "{others} may be meant as a file that `hand_in` states"
            ))
        }
    }
}
