//! Finds the tests that a student wrote, for a problem that grades them, and adds them to the student's work.

use std::collections::BTreeMap;

use super::{Search, assemble::could_be_meant, listed, place_beside, suite::read_all};
use crate::{
    file_name::{base_name, unnumbered},
    languages::file_kinds,
    model::{Program, Source},
    problem::StudentTests,
    source::{Files, SourceFile},
    submission::{Condition, RequiredResult, Work},
};

fn as_source((place, file): &(String, &SourceFile)) -> Source {
    Source {
        name: place.clone(),
        text: file.text.clone(),
    }
}

/// The names of the types and the functions that a file defines, other than `main`.
fn defined_names<'f>(file: &'f SourceFile) -> impl Iterator<Item = &'f String> {
    let types = file.outline.types.iter().map(|class| &class.name);
    types
        .chain(&file.outline.functions)
        .filter(|name| *name != "main")
}

/// Whether the file defines a function or a type that the reference has, and so is a solution or has one in it.
fn has_solution(reference: &[SourceFile], file: &SourceFile) -> bool {
    let mut of_reference = reference.iter().flat_map(defined_names);
    of_reference.any(|name| defined_names(file).any(|own| own == name))
}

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

    /// The student's other files that their tests need: the helpers that they import, the framework's settings, and the
    /// data that they name. The student's own solution is never among them.
    fn helpers_of(
        &self,
        settings: &StudentTests,
        reference: &[SourceFile],
        tests: &[(String, &'s SourceFile<'s>)],
    ) -> Vec<Source> {
        let is_free = |name: &str| {
            let mut of_staff = settings
                .reference
                .iter()
                .chain(self.problem.task.lib.iter().map(|lib| &lib.file));
            !self.names_other_problem(name)
                && of_staff.all(|file| base_name(&file.name) != base_name(&unnumbered(name)))
        };
        let mut found = tests.to_vec();
        let mut data = Vec::<Source>::new();
        let mut next = 0;
        while let Some((place, user)) = found.get(next).cloned() {
            for file in self
                .contents
                .sources
                .iter()
                .filter(|file| is_free(&file.name))
            {
                let beside = place_beside(&file.name, user, &place);
                if (user.imports(file) || file_kinds::is_configuration(&file.name))
                    && found
                        .iter()
                        .all(|(place, other)| *other != file && *place != beside)
                    && !has_solution(reference, file)
                {
                    found.push((beside, file));
                }
            }
            for other in self.other_files().map(|other| other.file) {
                let name = place_beside(&other.name, user, &place);
                if is_free(&other.name)
                    && user.quotes(base_name(&other.name))
                    && data.iter().all(|file| file.name != name)
                {
                    data.extend(other.source_text().map(|text| Source { name, text }));
                }
            }
            next += 1;
        }
        found[tests.len()..]
            .iter()
            .map(as_source)
            .chain(data)
            .collect()
    }

    /// Why the tests may catch fewer bugs here than the student meant them to.
    fn doubt_about_tests(
        &self,
        reference: &[SourceFile],
        found: &[(String, &SourceFile)],
        taken: &[Source],
    ) -> Option<String> {
        if let Some((_, file)) = found.iter().find(|(_, file)| has_solution(reference, file)) {
            return Some(format!(
                "{} has a solution in it, and may test that in place of the reference",
                file.name
            ));
        }
        let mut sources = self.contents.sources.iter();
        let other = sources.find(|file| {
            file.origin.is_work()
                && file.is_framework_test()
                && !has_solution(reference, file)
                && !self.names_other_problem(&file.name)
                && taken.iter().all(|source| source.text != file.text)
        })?;
        Some(format!(
            "{} has tests too, and `files` under [student_tests] leaves it out",
            other.name
        ))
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
        let mut tests = Vec::from_iter(found.iter().map(as_source));
        let reference = read_all(self.selector.languages, &settings.reference);
        tests.extend(self.helpers_of(settings, &reference, &found));
        let doubt = self.doubt_about_tests(&reference, &found, &tests);
        let needs_program = !self.problem.tiers.is_empty() && !matches!(work, Work::Missing(_));
        let work = match found.first() {
            Some((_, first)) if !needs_program => {
                Work::Program(Program::new(&first.language.id, tests.clone()))
            }
            _ => work,
        };
        let work = match doubt {
            Some(cause) => work.only_if(Condition {
                cause,
                proof: RequiredResult::FullMarks,
            }),
            None => work,
        };
        work.with_each_start(|start| {
            let programs = start.programs.iter_mut();
            programs.for_each(|program| program.tests = Some(tests.clone()));
        })
    }
}
