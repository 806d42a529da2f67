//! A starter that comes back unchanged is no proof that the work is not in another file.

use super::{Condition, HandedFile, Work, candidate::is_code, search::Search, unread::listed};
use crate::{
    file_name::extension,
    model::{Program, Source},
    source::SourceFile,
};

impl Search<'_> {
    /// The files that could hold code, but are no source that can be graded.
    fn ungradable(&self) -> impl Iterator<Item = &str> {
        let is_bare_code = |file: &HandedFile| {
            extension(&file.name).is_empty()
                && file
                    .source_text()
                    .is_some_and(|text| is_code(self.selector.languages, &text))
        };
        let may_be_work = move |file: &&HandedFile| {
            (self.may_hold_code(file) && extension(&file.name) != "jar") || is_bare_code(file)
        };
        self.unread()
            .filter(may_be_work)
            .map(|file| file.name.as_str())
    }

    fn doubt(&self, program: &Program) -> Option<String> {
        let sources = self.sources_owned(|owners| !self.is_anothers(owners));
        if sources.len() == 1 && self.ungradable().next().is_none() {
            return None;
        }
        let given =
            (self.selector.given)(self.problem, self.selector.languages).unwrap_or_default();
        let is_given = |file: &SourceFile| {
            let is_only_comments =
                file.language.grammar().is_some() && file.outline.words.is_empty();
            is_only_comments || given.iter().any(|own| file.has_the_code_of(&own.text))
        };
        let (untouched, written): (Vec<&SourceFile>, Vec<_>) =
            sources.into_iter().partition(|file| is_given(file));
        let is_untouched = |file: &&Source| untouched.iter().any(|source| source.text == file.text);
        let starters = Vec::from_iter(program.files.iter().filter(is_untouched));
        // `Shapes.py` beside the starter `shapes.py` is built along, and never used.
        let is_or_twins_a_starter = |file: &Source| {
            starters
                .iter()
                .any(|starter| starter.name.eq_ignore_ascii_case(&file.name))
        };
        let starter = starters
            .first()
            .filter(|_| program.files.iter().all(is_or_twins_a_starter))?;
        let written = written
            .into_iter()
            .filter(|file| !file.is_named_as_test())
            .map(|file| file.name.as_str());
        let others = listed(written.chain(self.ungradable()))?;
        Some(format!(
            "{} has only the code that was handed out, so the work may be in {others}",
            starter.name
        ))
    }

    pub fn work_beyond_the_starter(&self) -> Work {
        let work = self.with_data(self.work());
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
