//! The files of a hand-in that are no source. A problem is missing only where none of them could be the work.

use super::{HandedFile, Work, candidate::is_code, files::State, outputs, search::Search};
use crate::{
    file_name::{base_name, extension, stem},
    syntax::Outline,
    text,
};

/// Archives that the grader does not open, and languages that it may not know.
const MAY_HOLD_CODE: &[&str] = &[
    "rar", "7z", "xz", "bz2", "gz", "zst", "jar", "ipynb", "cs", "dart", "go", "hs", "jl", "js",
    "kt", "lua", "m", "ml", "pas", "php", "pl", "pyw", "r", "rb", "rkt", "scala", "swift", "ts",
    "zig",
];
const NAME_IT: &str =
    "see what it holds, and name it for its problem in overrides.csv, in a column headed `file`";

pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Option<String> {
    let names: Vec<String> = names
        .into_iter()
        .map(|name| name.as_ref().to_owned())
        .collect();
    (!names.is_empty()).then(|| text::shorten(&names.join(", "), 200))
}

pub fn describe(file: &HandedFile) -> String {
    match file.state {
        State::Link => format!("{} (a link, not followed)", file.name),
        State::Skipped => format!("{} (taken for clutter)", file.name),
        State::EditedCheck(_) => format!("{} (the handout's own, edited)", file.name),
        _ => file.name.clone(),
    }
}

impl<'s> Search<'s> {
    pub fn takes_outputs(&self) -> bool {
        self.selector.accept_outputs || self.problem.task.accept_outputs
    }

    pub fn outputs(&self, test: impl Fn(&HandedFile) -> bool) -> Option<Work> {
        let is_ours = |file: &&HandedFile| {
            self.selector
                .problems_of(self.context, &file.name, &Outline::default())
                == [&self.problem.name]
        };
        let files = self
            .files
            .iter()
            .filter(|file| extension(&file.name) == "out" && test(file));
        outputs::match_cases(self.problem, files.filter(is_ours))
    }

    /// The files that are no source, and that name no other problem.
    pub fn unread(&self) -> impl Iterator<Item = &'s HandedFile> {
        self.files.iter().filter(|file| {
            let is_source =
                file.path().is_some() && self.selector.languages.of_source(&file.name).is_some();
            !is_source
                && self
                    .selector
                    .problem_named_by(&file.name)
                    .is_none_or(|named| named == self.problem.name)
        })
    }

    /// `Main.java.txt`, or a program in `sum.txt`. A copy of a source that was read is none.
    pub fn is_misnamed_source(&self, file: &HandedFile) -> bool {
        let languages = self.selector.languages;
        let is_text = extension(&file.name).eq_ignore_ascii_case("txt");
        let text = file.source_text().filter(|_| is_text);
        is_text
            && self
                .sources
                .iter()
                .all(|source| Some(&source.text) != text.as_ref())
            && (languages.of_source(stem(&file.name)).is_some()
                || text.is_some_and(|text| is_code(languages, &text)))
    }

    /// Also what a student typed into the platform's text box.
    pub fn may_hold_code(&self, file: &HandedFile) -> bool {
        matches!(file.state, State::Link | State::EditedCheck(_))
            || (file.state == State::Unread
                && self.selector.languages.of_source(&file.name).is_some())
            || MAY_HOLD_CODE.contains(&&*extension(&file.name).to_lowercase())
            || self
                .selector
                .languages
                .of_source(stem(&file.name))
                .is_some()
            || self.is_misnamed_source(file)
            || ["text.html", "link.html", "onlinetext.html"].contains(&base_name(&file.name))
    }

    pub fn without_source(&self) -> Work {
        match self.outputs(|_| true) {
            Some(work) if self.takes_outputs() => return work,
            Some(_) => {
                return Work::Unreadable(
                    "these are outputs, not a program; only if students were allowed to hand in outputs, add --accept-outputs".into(),
                );
            }
            None => {}
        }
        let is_named = |name: &str| self.selector.problem_named_by(name).is_some();
        let stray = self.without_others_helpers(self.sources_owned(|owners| owners.is_empty()));
        let are_outputs_for = |problem| outputs::match_cases(problem, self.unread()).is_some();
        let is_named_for_us = |name: &&String| {
            self.selector.problem_named_by(base_name(name)) == Some(&self.problem.name)
        };
        let could_be_it = |file: &&HandedFile| {
            self.sources.is_empty() || is_named(&file.name) || self.may_hold_code(file)
        };

        if let Some(stray) = listed(stray.iter().map(|file| &file.name)) {
            Work::Doubtful(format!(
                "cannot tell which problem {stray} is for; {NAME_IT}"
            ))
        } else if let Some(torn) = listed(
            self.sources
                .iter()
                .map(|file| &file.name)
                .filter(is_named_for_us),
        ) {
            Work::Doubtful(format!(
                "{torn} has this problem's name, but another's class; see what it holds, and name it for its problem in overrides.csv, in a column headed `file`"
            ))
        } else if self.selector.selected.iter().any(are_outputs_for) {
            Work::Doubtful(format!(
                "cannot tell which problem these outputs are for; {NAME_IT}"
            ))
        } else if let Some(unread) = listed(self.unread().filter(could_be_it).map(describe)) {
            Work::Doubtful(format!(
                "there is no source file in a known language, only {unread}; ask for the source"
            ))
        } else {
            let passed_over = listed(
                self.unread()
                    .filter(|file| file.state != State::Skipped)
                    .map(describe),
            );
            Work::Missing(
                passed_over.map(|files| format!("no file for this problem; not read: {files}")),
            )
        }
    }
}
