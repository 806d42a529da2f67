//! Finds the candidate programs for a problem that is graded by a suite of unit tests.
//!
//! This module decides which of the reference's files the tests need, and which of the hand-in's files are available
//! for them. `reference_match` then pairs the two, and any doubt about the pairing becomes a condition.

use super::{
    Candidate, Search,
    layout::{as_module, import_root},
    listed,
    reference_match::{ReferenceMatcher, has_content, has_name},
};
use crate::{
    file_name::{base_name, stem, unnumbered},
    languages::{Languages, Linking, file_kinds},
    notebook::is_notebook,
    problem::{
        File,
        suite::{Suite, is_configuration},
    },
    source::{Files, Origin, SourceFile, folder_of},
    submission::RequiredResult,
    text,
};

/// The part of a path by which files are compared: the base name in lower case. A file such as `__init__.py` exists in
/// many folders, so it keeps its folder's name too.
pub fn short_name(name: &str) -> String {
    let parts = if file_kinds::is_folder_file(name) {
        2
    } else {
        1
    };
    Vec::from_iter(name.rsplit('/').take(parts))
        .join("/")
        .to_lowercase()
}

/// The id of the language that a suite is run in, which is the reference's. If students hand in no source code, it is
/// the language of the suite's files, or else the first scripting language, since that needs no compiler.
pub fn language_of(languages: &Languages, suite: &Suite) -> String {
    let names = || suite.expected.iter().map(|file| &file.name);
    let language = names().find_map(|name| languages.of_file(name));
    let language = language.or_else(|| names().find_map(|name| languages.of_source(name)));
    if suite.framework.course_checker().is_some() {
        return language.unwrap_or(&crate::languages::PLAIN_TEXT).id.clone();
    }
    let of_suite = || {
        suite
            .files
            .iter()
            .find_map(|file| languages.of_file(&file.name))
    };
    language
        .or_else(of_suite)
        .or_else(|| languages.all().iter().find(|language| language.is_script()))
        .map_or("", |language| &language.id)
        .to_owned()
}

/// Parses those of the files that are in a known language. A notebook among a suite's files is data.
pub(super) fn read_all<'a>(languages: &'a Languages, files: &[File]) -> Vec<SourceFile<'a>> {
    files
        .iter()
        .filter(|file| !is_notebook(&file.name))
        .filter_map(|file| SourceFile::new(languages, &file.name, &file.bytes))
        .collect()
}

/// The reference's files that the suite imports, links to or builds as a root module. If it shows none, all are
/// returned.
pub(super) fn used_by<'c>(suite: &Suite, reference: &'c [SourceFile<'c>]) -> Files<'c> {
    const MAX_BYTES: usize = 200 << 10;
    let staff_files = suite
        .files
        .iter()
        .chain(&suite.staff_copies)
        .filter(|file| file.bytes.len() < MAX_BYTES);
    let texts = Vec::from_iter(staff_files.map(|file| String::from_utf8_lossy(&file.bytes)));
    let words = std::collections::HashSet::<&str>::from_iter(
        texts.iter().flat_map(|text| text::words(text)),
    );
    let is_used = |file: &&SourceFile| match (file.linking(), stem(&file.name)) {
        _ if file.is_folder_file() && words.contains(file.package()) => true,
        _ if file.is_folder_file() && file.has_search_path() => false,
        (_, module_name) if file.language.modules().roots.contains(&module_name) => true,
        (Linking::Headers | Linking::Packages, _) if !file.is_header() => {
            file.outline
                .functions
                .iter()
                .any(|name| name != "main" && words.contains(name.as_str()))
                || words.contains(stem(&file.name))
        }
        (Linking::Classes, _) => file
            .outline
            .types
            .iter()
            .any(|class| words.contains(class.name.as_str())),
        (_, module) => {
            text::words(module).all(|word| words.contains(word))
                || suite
                    .staff_copies
                    .iter()
                    .any(|given| stem(&given.name) == module)
        }
    };
    Some(Vec::from_iter(reference.iter().filter(is_used)))
        .filter(|used| !used.is_empty())
        .unwrap_or(reference.iter().collect())
}

/// The doubt about a file that the student edited, and in whose place the staff's version is used.
pub(super) fn describe_replaced(name: &str) -> String {
    format!(
        "the staff's {} took the place of the student's, which differs",
        base_name(name)
    )
}

fn is_students_test(suite: &Suite, file: &SourceFile) -> bool {
    file.is_named_as_test()
        && suite.framework.has_tests(&File {
            name: file.name.clone(),
            bytes: file.text.clone().into(),
        })
}

/// Why the tests may not find the files at the paths that they were given. This doubt holds even if the TA named the
/// files.
fn doubt_about_places(
    suite: &Suite,
    matcher: &ReferenceMatcher,
    candidate: &Candidate,
) -> Option<String> {
    let placed = &candidate.start.programs[0].files;
    for (file, place) in candidate.sources.iter().zip(placed) {
        let meant = matcher
            .expected
            .iter()
            .filter(|expected| matcher.stands_for(file, expected));
        let meant = Vec::from_iter(meant.map(|expected| &expected.name));
        if file.origin.is_work() && meant.len() > 1 && meant.contains(&&place.name) {
            let meant = text::listed(meant);
            return Some(format!("{} could be meant as any of {meant}", file.name));
        }
        // A module that the test framework has loaded already is not imported again.
        let module = as_module(&place.name);
        let is_root = |expected: &&SourceFile| {
            import_root(&expected.name, &matcher.expected) == folder_of(&module)
        };
        if file.language.modules().is_standard_module(stem(&module))
            && (folder_of(&module).is_empty() || matcher.expected.iter().any(is_root))
            && suite
                .expected
                .iter()
                .all(|expected| as_module(&expected.name) != module)
        {
            return Some(format!(
                "{} has the name of one of {}'s own modules, which may be imported in its place whichever file you name",
                file.name, file.language.name
            ));
        }
    }
    None
}

impl<'s> Search<'s> {
    /// The file of the suite or of `lib/` that replaces a student's file of this name.
    pub fn staff_replacement(&self, suite: &'s Suite, name: &str) -> Option<&'s File> {
        let mut files = suite
            .files
            .iter()
            .chain(self.problem.task.lib.iter().map(|lib| &lib.file));
        files.find(|file| short_name(&file.name) == short_name(&unnumbered(name)))
    }

    /// Whether the staff's version replaces this file of the student's, though it differs and the `sources` import it.
    pub(super) fn is_edited_staff_file(
        &self,
        suite: &'s Suite,
        file: &SourceFile,
        sources: &[&SourceFile],
    ) -> bool {
        let differs = |staff_file: &File| {
            !text::differ_only_in_blanks(&text::decode(&staff_file.bytes), &file.text)
        };
        self.staff_replacement(suite, &file.name)
            .is_some_and(differs)
            && !is_students_test(suite, file)
            && sources.iter().any(|user| user.imports(file))
    }

    /// Why the graded files may not be all of the work, or not the version that was meant. `replaced` lists the
    /// student's files that the staff's took the place of.
    fn doubt_about_files(
        &self,
        suite: &'s Suite,
        matcher: &ReferenceMatcher,
        candidate: &Candidate,
        replaced: &[&SourceFile],
    ) -> Option<String> {
        let (sources, placed) = (&candidate.sources, &candidate.start.programs[0].files);
        let is_unused = |file: &&SourceFile| sources.iter().all(|source| source.text != file.text);
        for expected in &matcher.expected {
            let namesakes = matcher.files.iter().copied();
            let namesakes = namesakes
                .filter(|file| file.origin.is_work() && matcher.stands_for(file, expected));
            if let Some(rival) = namesakes.chain(matcher.renamed(expected)).find(is_unused) {
                return Some(format!("{} may be meant as {}", rival.name, expected.name));
            }
            // The student may have had no need to change this one of several files.
            let is_untouched = |file: &&SourceFile| {
                file.origin == Origin::Given && matcher.stands_for(file, expected)
            };
            if matcher.expected.len() > 1
                && !sources
                    .iter()
                    .any(|source| matcher.stands_for(source, expected))
                && let Some(given) = matcher.files.iter().copied().find(is_untouched)
            {
                return Some(format!(
                    "a file of the student's was taken in place of {}",
                    given.name
                ));
            }
        }
        let is_lacking = |expected: &&&SourceFile| {
            let without_ending = &expected.name[..expected.name.rfind('.').unwrap_or(0)];
            !expected.is_header()
                && placed
                    .iter()
                    .all(|source| !source.name.starts_with(without_ending))
        };
        let unused = matcher.files.iter().copied().filter(is_unused);
        let unused = unused.filter(|file| file.origin.is_work() && !file.is_header());
        if let Some(lacking) = matcher.expected.iter().find(is_lacking)
            && let Some(unused) = listed(unused.map(|file| &file.name))
        {
            return Some(format!(
                "there is no {}, which {unused} may stand for",
                lacking.name
            ));
        }
        let changed = replaced
            .iter()
            .find(|file| self.is_edited_staff_file(suite, file, sources))?;
        Some(describe_replaced(&changed.name))
    }

    /// Returns the candidates for this suite, which are none if no source is for this problem. The error is a question
    /// for the TA.
    pub(super) fn files_for_suite(&self, suite: &'s Suite) -> Result<Vec<Candidate<'s>>, String> {
        let reference = read_all(self.selector.languages, &suite.expected);
        let expected = used_by(suite, &reference);
        let is_expected = |file: &SourceFile| {
            expected
                .iter()
                .any(|counterpart| has_name(file, counterpart))
        };
        let of_other_problems = self.other_problems_sources();
        // A file with a name that the reference has is left to another problem only if it lies in that problem's
        // folder.
        let mut files = Vec::from_iter(self.contents.sources.iter().filter(|file| {
            !of_other_problems.contains(file)
                || !self.names_other_problem(file.folder())
                    && reference
                        .iter()
                        .any(|counterpart| has_name(file, counterpart))
        }));
        let is_free = |file: &SourceFile| !is_expected(file) && !self.named.contains(&file.name);
        let replaced = Vec::from_iter(files.extract_if(.., |file| {
            is_free(file)
                && (self.staff_replacement(suite, &file.name).is_some()
                    || is_configuration(&file.unnumbered))
        }));
        let tests = files.extract_if(.., |file| is_free(file) && is_students_test(suite, file));
        let matcher = ReferenceMatcher {
            tests: tests.collect(),
            expected: expected.clone(),
            language: language_of(self.selector.languages, suite),
            files,
            named: self.named,
        };
        let mut candidates = matcher.candidates()?;
        let owned = self.this_problems_sources();
        // A stray file is this problem's only by its name or its content.
        let is_plain = |file: &&SourceFile| {
            is_expected(file)
                || expected
                    .iter()
                    .any(|counterpart| has_content(file, counterpart))
        };
        if candidates.is_empty() || owned.is_empty() && !matcher.files.iter().any(is_plain) {
            let wanted = text::listed(expected.iter().map(|file| &file.name));
            return match listed(owned.iter().map(|file| &file.name)) {
                Some(has) => Err(format!(
                    "the tests need {wanted}, and the hand-in has only {has}"
                )),
                None => Ok(Vec::new()),
            };
        }
        let names = text::listed(candidates.iter().map(|candidate| &candidate.start.name));
        let ambiguity = (candidates.len() > 1).then(|| format!("{names} could each be the work"));
        for candidate in &mut candidates {
            let doubt = if self.named.is_empty() {
                let about_files = || self.doubt_about_files(suite, &matcher, candidate, &replaced);
                ambiguity.clone().or_else(about_files)
            } else {
                None
            };
            if let Some(cause) = doubt.or_else(|| doubt_about_places(suite, &matcher, candidate)) {
                candidate.require(RequiredResult::FullMarks, cause);
            }
        }
        Ok(candidates)
    }
}
