//! Reads a hand-in's sources, and sorts them by the problems that they are for.

use std::fs;

use super::{HandIn, HandedFile, Work, claims::Claim, files::State, search::Search};
use crate::{
    cache::Cache,
    language::Languages,
    model::{MIB, Source},
    problem::Problem,
    source::SourceFile,
    text,
};

pub const MAX_SOURCE_BYTES: u64 = MIB;
pub const MAX_SOURCES: usize = 500;

pub struct Selector<'a> {
    pub languages: &'a Languages,
    pub cache: &'a Cache,
    /// Every problem of the workspace, so that a file for one is never graded as another.
    pub claims: Vec<Claim>,
    pub selected: &'a [Problem],
    pub accept_outputs: bool,
    /// The code that every student was given for a problem.
    pub given: fn(&Problem, &Languages) -> crate::error::Result<Vec<Source>>,
}

/// How a TA settles which file is meant.
pub const NAME_THE_FILE: &str =
    "name the one that counts in overrides.csv, in a column headed `file`";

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
    /// The sources, and what keeps some of the hand-in from being read.
    fn read_sources(&self, files: &[HandedFile]) -> (Vec<SourceFile<'_>>, Option<String>) {
        let read = |file: &HandedFile| {
            let name = &file.name;
            if let State::Damaged(cause) = &file.state {
                return Err(format!("{name}: {cause}; ask for it again"));
            }
            let Some(path) = file
                .path()
                .filter(|_| self.languages.of_source(name).is_some())
            else {
                return Ok(None);
            };
            if path
                .metadata()
                .is_ok_and(|about| about.len() > MAX_SOURCE_BYTES)
            {
                return Err(format!(
                    "{name}: a source file may be {} MiB at most; ask for a smaller one",
                    MAX_SOURCE_BYTES / MIB
                ));
            }
            let bytes = fs::read(path).map_err(|cause| {
                format!("{name}: it cannot be read ({cause}); check its permissions")
            })?;
            Ok(SourceFile::cached(self.languages, self.cache, name, &bytes))
        };
        let (mut candidates, mut trouble) = (Vec::new(), None);
        if files
            .iter()
            .filter(|file| self.languages.of_source(&file.name).is_some())
            .count()
            > MAX_SOURCES
        {
            return (
                candidates,
                Some(format!(
                    "there are more than {MAX_SOURCES} source files; keep the student's own"
                )),
            );
        }
        for file in files {
            match read(file) {
                Ok(candidate) => candidates.extend(candidate),
                Err(cause) => trouble = trouble.or(Some(cause)),
            }
        }
        (candidates, trouble)
    }

    /// The sources for a person to choose among, as far as a report can hold them.
    pub fn sources_to_show(&self, hand_in: &HandIn) -> Vec<Source> {
        const MOST_FILES: usize = 60;
        const MOST_CHARS: usize = 30_000;
        let sources = hand_in
            .files
            .iter()
            .filter(|file| self.languages.of_source(&file.name).is_some());
        let read = |file: &HandedFile| {
            Some(Source {
                name: file.name.clone(),
                text: text::shorten(&file.source_text()?, MOST_CHARS),
            })
        };
        sources.filter_map(read).take(MOST_FILES).collect()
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
        let mut files = hand_in.files.clone();
        for file in &mut files {
            if let State::EditedCheck(path) = &file.state
                && named.iter().any(|(_, names)| names.contains(&file.name))
            {
                file.state = State::At(path.clone());
            }
        }
        let (files, context) = (&files[..], hand_in.context.as_str());
        let (sources, trouble) = self.read_sources(files);
        let owners_of = |file: &SourceFile| {
            let stated: Vec<&str> = named
                .iter()
                .filter(|(_, names)| names.contains(&file.name))
                .map(|(problem, _)| *problem)
                .collect();
            if stated.is_empty() {
                self.problems_of(context, &file.name, &file.outline)
            } else {
                stated
            }
        };
        let owners: Vec<Vec<&str>> = sources.iter().map(owners_of).collect();
        let work = |problem: &Problem| {
            let named = named
                .iter()
                .find(|(name, _)| *name == problem.name)
                .map_or(&[][..], |(_, names)| names);
            match (
                &trouble,
                named
                    .iter()
                    .find(|name| sources.iter().all(|file| file.name != **name)),
            ) {
                (Some(cause), unread) if named.is_empty() || unread.is_some() => {
                    Work::Unreadable(cause.clone())
                }
                (_, Some(name)) => Work::Unreadable(format!(
                    "{name}, which the overrides name, is no source file in a known language"
                )),
                _ => Search {
                    selector: self,
                    problem,
                    wanted: problem.wanted(),
                    files,
                    folders: &hand_in.folders,
                    context,
                    sources: &sources,
                    owners: &owners,
                    named,
                }
                .work_beyond_the_starter(),
            }
        };
        self.selected.iter().map(work).collect()
    }
}
