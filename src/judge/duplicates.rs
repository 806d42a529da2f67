//! Lets identical programs share their results even when their files have different names.
//!
//! Identical programs are run once, so that a program whose result is random gives all its copies one score. One
//! student's file name must not appear in another's messages, so shared results hold a placeholder for it.

use crate::{
    file_name::{extension, stem},
    languages::file_kinds,
    model::{CaseResult, Hint, Program},
    problem::Problem,
    text,
};

/// The placeholder for the file's name in shared results. No message contains it, since control characters are escaped.
const NAME_PLACEHOLDER: &str = "\u{1}";

/// The name of a program's only file, if renaming that file cannot change what the program does. Otherwise it holds
/// `None`, and its methods change nothing.
#[derive(Default)]
pub struct IrrelevantFileName(Option<String>);

impl IrrelevantFileName {
    /// Works out whether the program's file name is irrelevant. The name may matter if the problem's own files can
    /// refer to it, if the source mentions it, or if it can shadow a module, as in Python.
    pub fn find(program: &Program, problem: &Problem) -> Self {
        let has_lib = !problem.task.lib.is_empty() || problem.task.suite().is_some();
        let [only] = &program.files[..] else {
            return Self(None);
        };
        let (name, stem) = (&only.name, stem(&only.name));
        let is_plain = name.len() < 100
            && name.starts_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.".contains(c));
        let may_matter = file_kinds::language_of(name)
            .is_some_and(|language| language.modules().search_path.is_some())
            && (!stem.contains(|c: char| c.is_ascii_digit())
                || text::words(&only.text).any(|word| word == stem));
        Self(
            (is_plain && !has_lib && !may_matter && !only.text.contains(name))
                .then(|| name.clone()),
        )
    }

    /// Returns the program with the placeholder as its file name, so that all its copies have one cache key.
    pub fn with_placeholder(&self, program: &Program) -> Program {
        let mut program = program.clone();
        if let Some(name) = &self.0 {
            program.files[0].name = format!("{NAME_PLACEHOLDER}.{}", extension(name));
        }
        program
    }

    /// Replaces the file's name in `text` with the placeholder, wherever it is not part of a longer word.
    pub fn hide(&self, text: &mut String) {
        let Some(name) = self.0.as_deref().filter(|name| text.contains(name)) else {
            return;
        };
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let stands_alone = |&(at, _): &(usize, &str)| {
            !text[..at].ends_with(is_in_word) && !text[at + name.len()..].starts_with(is_in_word)
        };
        let places: Vec<usize> = text
            .rmatch_indices(name)
            .filter(stands_alone)
            .map(|(at, _)| at)
            .collect();
        places
            .into_iter()
            .for_each(|at| text.replace_range(at..at + name.len(), NAME_PLACEHOLDER));
    }

    /// Replaces the placeholder in `text` with the file's name.
    pub fn show(&self, text: &mut String) {
        if let Some(name) = &self.0
            && text.contains(NAME_PLACEHOLDER)
        {
            *text = text.replace(NAME_PLACEHOLDER, name);
        }
    }
}

/// Returns each text of a result that may mention the file's name.
pub fn texts_mut(case: &mut CaseResult) -> impl Iterator<Item = &mut String> {
    [&mut case.team_message, &mut case.diff, &mut case.debug]
        .into_iter()
        .flatten()
        .chain(case.hint.as_mut().map(Hint::text_mut))
        .chain([&mut case.message])
        .chain(case.lost_methods.iter_mut().map(|loss| &mut loss.message))
}
