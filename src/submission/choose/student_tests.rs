//! Finds the tests that a student wrote, for a problem that grades them, and adds them to the student's work.

use std::collections::BTreeMap;

use super::{Search, assemble::could_be_meant, listed};
use crate::{
    file_name::{base_name, unnumbered},
    model::{Program, Source},
    problem::StudentTests,
    source::{Files, SourceFile},
    submission::Work,
};

impl<'s> Search<'s> {
    /// The student's files that fit the patterns, by the paths that they get. Tests that were handed out and are
    /// unchanged do not count. The error is a question for the TA.
    fn own_tests(
        &self,
        settings: &StudentTests,
    ) -> Result<Vec<(String, &'s SourceFile<'s>)>, String> {
        let sources = self.contents.sources.iter();
        let own = Vec::from_iter(sources.filter(|file| file.origin.is_work()));
        let mut by_place = BTreeMap::<String, Files>::new();
        for &file in &own {
            let names = [unnumbered(&file.name), file.name.clone()];
            let splits = names.iter().flat_map(|name| {
                settings
                    .files
                    .iter()
                    .filter_map(|pattern| pattern.split(name))
            });
            let mut splits = splits.filter(|(root, _)| !self.names_other_problem(root));
            if let Some((_, place)) = splits.next() {
                by_place.entry(place.to_owned()).or_default().push(file);
            }
        }
        if by_place.is_empty() {
            let others = own
                .iter()
                .filter(|file| !self.names_other_problem(&file.name));
            let tests = others.filter(|file| file.is_framework_test() || file.is_named_as_test());
            let is_named_so = |name: &&String| base_name(name).to_lowercase().contains("test");
            let unread = self.other_files().filter(|other| self.may_hold_code(other));
            let unread = unread.map(|other| &other.file.name).filter(is_named_so);
            if let Some(tests) = listed(tests.map(|file| &file.name).chain(unread)) {
                let wanted =
                    listed(settings.files.iter().map(|pattern| &pattern.text)).unwrap_or_default();
                return Err(format!(
                    "their tests should be in {wanted}, and may be in {tests}; rename the file in the hand-in"
                ));
            }
        }
        let only = |(place, files): (String, Files<'s>)| match files
            .iter()
            .all(|file| file.text == files[0].text)
        {
            true => Ok((place, files[0])),
            false => Err(format!(
                "{} as their tests; keep one in the hand-in",
                could_be_meant(&files)
            )),
        };
        by_place.into_iter().map(only).collect()
    }

    /// Adds the student's tests to each program of their work. If they wrote only tests, those are the program too.
    pub fn with_student_tests(&self, work: Work) -> Work {
        let Some(settings) = &self.problem.task.student_tests else {
            return work;
        };
        let found = match self.own_tests(settings) {
            Ok(found) => found,
            Err(cause) => return Work::Unreadable(cause),
        };
        let source = |(place, file): &(String, &SourceFile)| Source {
            name: place.clone(),
            text: file.text.clone(),
        };
        let tests = Vec::from_iter(found.iter().map(source));
        let needs_program = !self.problem.tiers.is_empty() && !matches!(work, Work::Missing(_));
        let work = match found.first() {
            Some((_, first)) if !needs_program => {
                Work::Program(Program::new(&first.language.id, tests.clone()))
            }
            _ => work,
        };
        work.with_each_start(|start| {
            let programs = start.programs.iter_mut();
            programs.for_each(|program| program.tests = Some(tests.clone()));
        })
    }
}
