//! Reads and parses everything that the choice of a hand-in's files depends on, so that `choose` can be a pure
//! function.

use std::{collections::HashSet, fs};

use super::{
    HandIn, HandedFile, Selector, State,
    given::{origin_of_source, origin_of_text},
};
use crate::{
    file_name::{base_name, extension, stem, unnumbered},
    languages::{BUILT_IN, Language, Languages, notebooks},
    model::{MIB, Source},
    notebook::is_notebook,
    problem::suite::is_build_file,
    source::{Origin, SourceFile},
};

pub const MAX_SOURCE_BYTES: u64 = MIB;
pub const MAX_SOURCES: usize = 500;

/// One hand-in with its files read: the parsed sources, whom they are for, and the remaining files.
pub struct Contents<'c> {
    pub hand_in: &'c HandIn,
    /// For each problem that the TA named files for, those files.
    pub named: &'c [(&'c str, Vec<String>)],
    pub sources: Vec<SourceFile<'c>>,
    /// For each entry of `sources`, the names of the problems that it is for.
    pub owners: Vec<Vec<&'c str>>,
    /// The files that are not source code in a known language, or that were not read.
    pub others: Vec<OtherFile<'c>>,
    /// The code that everyone was given.
    pub given: Vec<&'c Source>,
    /// Why a part of the hand-in could not be read, if that is so.
    pub read_error: Option<String>,
}

/// A file in no known language, or one that cannot be read.
pub struct OtherFile<'c> {
    pub file: &'c HandedFile,
    /// The file is a program saved as text, such as `Main.java.txt` or `sum.txt`, and no copy of one of the sources.
    pub is_misnamed_source: bool,
    /// Its content, if it is a build file, or is text with an extension that some problem's `hand_in` takes.
    pub text: Option<String>,
    pub origin: Origin,
    /// What is wrong with it, if it is a notebook that cannot be read.
    pub damage: Option<String>,
}

/// Whether a course's own commands are to get this notebook as the file that it is, and not as a script.
fn is_wanted_whole(selector: &Selector, name: &str) -> bool {
    let reads_cells = selector
        .selected
        .iter()
        .any(|problem| problem.task.notebooks().is_some());
    let suites = selector
        .selected
        .iter()
        .filter_map(|problem| problem.task.suite());
    let expected = suites
        .filter(|suite| suite.notebooks.is_none())
        .flat_map(|suite| &suite.expected);
    let mut notebooks = expected.filter(|file| is_notebook(&file.name));
    notebooks.any(|file| !reads_cells || base_name(&file.name) == base_name(&unnumbered(name)))
}

/// Whether the text parses without errors as a program in some known language.
fn is_code(languages: &Languages, text: &str) -> bool {
    let is_program_in = |language: &Language| {
        let outline = language.outline(text);
        !outline.has_errors
            && (!outline.mains.is_empty()
                || !outline.types.is_empty()
                || !outline.functions.is_empty()
                || (outline.runs && outline.reads_input))
    };
    // The first test spares the parsers a file of data.
    text.contains('(') && languages.all().iter().any(is_program_in)
}

impl<'c> Contents<'c> {
    /// Reads the hand-in, and works out each source's problems and origin. Files that a tool generated are skipped
    /// unless the TA named them.
    pub fn read(
        selector: &'c Selector<'c>,
        hand_in: &'c HandIn,
        named: &'c [(&'c str, Vec<String>)],
    ) -> Self {
        let mut contents = Self {
            hand_in,
            named,
            sources: Vec::new(),
            owners: Vec::new(),
            others: Vec::new(),
            given: Vec::new(),
            read_error: None,
        };
        let names = Vec::from_iter(hand_in.files.iter().map(|file| &*file.name));
        let generated = HashSet::<&str>::from_iter(
            BUILT_IN
                .iter()
                .flat_map(|language| language.generated_files(&names)),
        );
        let is_kept = |file: &&HandedFile| {
            !generated.contains(&*file.name) || !contents.named_for(&file.name).is_empty()
        };
        let files = Vec::from_iter(hand_in.files.iter().filter(is_kept));
        let is_source = |file: &&&HandedFile| selector.languages.of_source(&file.name).is_some();
        if files.iter().filter(is_source).count() > MAX_SOURCES {
            contents.read_error = Some(format!(
                "there are more than {MAX_SOURCES} source files; keep the student's own"
            ));
            return contents;
        }
        let mut others = Vec::new();
        for file in files {
            match contents.read_source(selector, file) {
                Ok(Some(source)) => contents.sources.push(source),
                Ok(None) => others.push(file),
                Err(cause) => drop(contents.read_error.get_or_insert(cause)),
            }
        }
        let owners_of = |file: &SourceFile| match contents.named_for(&file.name) {
            named if named.is_empty() => {
                selector.problems_of(&hand_in.context, &file.name, &file.outline)
            }
            named => named,
        };
        contents.owners = contents.sources.iter().map(owners_of).collect();
        let given = contents.read_given(selector);
        for index in 0..contents.sources.len() {
            let file = &contents.sources[index];
            if contents.named_for(&file.name).is_empty() {
                let is_common = hand_in.common.contains(&file.name);
                contents.sources[index].origin = origin_of_source(file, &given, is_common);
            }
        }
        let read = |file| contents.read_other(selector, file, &given);
        contents.others = others.into_iter().map(read).collect();
        contents.given = given;
        contents
    }

    /// The problems that the TA named this file for.
    fn named_for(&self, name: &String) -> Vec<&'c str> {
        let naming = self.named.iter().filter(|(_, names)| names.contains(name));
        naming.map(|(problem, _)| *problem).collect()
    }

    /// Reads and parses a file if it is source code. The error says why it cannot be read, and what the TA can do.
    fn read_source(
        &self,
        selector: &'c Selector<'c>,
        file: &HandedFile,
    ) -> Result<Option<SourceFile<'c>>, String> {
        let name = &file.name;
        let path = match &file.state {
            State::Damaged(cause) => return Err(format!("{name}: {cause}; ask for it again")),
            _ if selector.languages.of_source(name).is_none() => return Ok(None),
            State::At(_) if is_notebook(name) && is_wanted_whole(selector, name) => {
                return Ok(None);
            }
            State::At(_) if is_notebook(name) => {
                let Ok(bytes) = file.notebook_bytes() else {
                    return Ok(None);
                };
                selector
                    .cache
                    .keep_notebook(&notebooks::hash_of(&bytes), &bytes);
                return Ok(SourceFile::cached(
                    selector.languages,
                    selector.cache,
                    name,
                    &bytes,
                ));
            }
            State::At(path) => path,
            State::EditedCheck(path) if !self.named_for(name).is_empty() => path,
            _ => return Ok(None),
        };
        let size = path.metadata().map_or(0, |about| about.len());
        if size > MAX_SOURCE_BYTES {
            return Err(format!(
                "{name}: a source file may be {} MiB at most; ask for a smaller one",
                MAX_SOURCE_BYTES / MIB
            ));
        }
        let bytes = fs::read(path).map_err(|cause| {
            format!("{name}: it cannot be read ({cause}); check its permissions")
        })?;
        Ok(SourceFile::cached(
            selector.languages,
            selector.cache,
            name,
            &bytes,
        ))
    }

    /// Collects the code that was handed out. Generating the starters is costly and they earn no points, so they are
    /// included only if the hand-in has files to choose between.
    fn read_given(&self, selector: &'c Selector<'c>) -> Vec<&'c Source> {
        let Selector {
            given,
            selected,
            languages,
            ..
        } = selector;
        let mut sole_owners = Vec::from_iter(self.owners.iter().filter(|owners| owners.len() == 1));
        sole_owners.sort();
        sole_owners.dedup();
        let count = self.hand_in.files.len();
        let generated = match count > 1 && sole_owners.len() < count {
            true => given.generated(selected, languages),
            false => &[],
        };
        given.files(selected).iter().chain(generated).collect()
    }

    /// Classifies a file that is not a source, and reads its text if that may be needed.
    fn read_other(
        &self,
        selector: &Selector,
        file: &'c HandedFile,
        given: &[&Source],
    ) -> OtherFile<'c> {
        let (languages, name) = (selector.languages, &file.name);
        let ending = extension(name).to_lowercase();
        let may_be_source = ending == "txt" || ending.is_empty();
        let mut patterns = selector
            .selected
            .iter()
            .flat_map(|problem| &problem.task.hand_in);
        let may_be_stated = patterns.any(|pattern| pattern.takes_ending_of(&unnumbered(name)));
        let text = (may_be_source || may_be_stated).then(|| file.source_text());
        let text = text.flatten().filter(|text| !text.contains('\0'));
        let is_misnamed_source = may_be_source
            && self
                .sources
                .iter()
                .all(|source| Some(&source.text) != text.as_ref())
            && (languages.of_source(stem(name)).is_some()
                || text.as_ref().is_some_and(|text| is_code(languages, text)));
        let origin = match &text {
            Some(text) if self.named_for(name).is_empty() => origin_of_text(name, text, given),
            _ => Origin::Own,
        };
        OtherFile {
            file,
            is_misnamed_source,
            text: if may_be_stated || is_build_file(name) {
                text
            } else {
                None
            },
            origin,
            damage: (is_notebook(name) && !is_wanted_whole(selector, name))
                .then(|| file.script().err())
                .flatten(),
        }
    }
}
