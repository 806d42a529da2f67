//! A starter that comes back unchanged is no proof that the work is not in another file.

use super::{Condition, Work, candidate::is_code, search::Search, unread::listed};
use crate::{language::extension, model::Program};

impl Search<'_> {
    /// The files outside a program that could hold the work in its place.
    fn files_beside(&self, program: &Program) -> Vec<(&str, &str)> {
        let sources = self
            .sources_owned(|owners| !self.is_anothers(owners))
            .into_iter();
        let sources = sources.filter(|file| {
            !file.is_named_as_test() && program.files.iter().all(|own| own.text != file.text)
        });
        let is_bare_code = |file: &super::HandedFile| {
            extension(&file.name).is_empty()
                && file
                    .source_text()
                    .is_some_and(|text| is_code(self.selector.languages, &text))
        };
        let unread = self.unread().filter(|file| {
            (self.may_hold_code(file) && extension(&file.name) != "jar") || is_bare_code(file)
        });
        // No file that was given has this text.
        let unread = unread.map(|file| (file.name.as_str(), "\0"));
        sources
            .map(|file| (file.name.as_str(), file.text.as_str()))
            .chain(unread)
            .collect()
    }

    fn doubt(&self, program: &Program) -> Option<String> {
        let rivals = Some(self.files_beside(program)).filter(|rivals| !rivals.is_empty())?;
        let given =
            (self.selector.given)(self.problem, self.selector.languages).unwrap_or_default();
        let is_given = |text: &str| {
            text.trim().is_empty()
                || given
                    .iter()
                    .any(|file| file.text.split_whitespace().eq(text.split_whitespace()))
        };
        let others = listed(
            rivals
                .into_iter()
                .filter(|(_, text)| !is_given(text))
                .map(|(name, _)| name),
        )?;
        let is_untouched = program.files.iter().all(|file| is_given(&file.text));
        is_untouched.then(|| {
            format!(
                "{} is as it was handed out, so the work may be in {others}",
                program.files[0].name
            )
        })
    }

    pub fn work_beyond_the_starter(&self) -> Work {
        let work = self.work();
        let programs = match &work {
            _ if !self.named.is_empty() => Vec::new(),
            Work::Program(program) => vec![program],
            Work::Choice(choice) => choice
                .starts
                .iter()
                .map(|start| &start.programs[0])
                .collect(),
            _ => Vec::new(),
        };
        match programs.into_iter().find_map(|program| self.doubt(program)) {
            Some(cause) => work.only_if(Condition {
                cause,
                needs_full_marks: false,
            }),
            None => work,
        }
    }
}
