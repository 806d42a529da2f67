//! What a hand-in has for a suite, which imports or includes the reference's files by name.

use super::{
    Candidate, Search,
    layout::{as_module, folder_of, import_root},
    listed,
    pool::{Pool, has_content, has_name},
};
use crate::{
    file_name::{base_name, stem, unnumbered},
    languages::{Languages, Linking, file_kinds},
    model::{DataFile, Program, Source},
    problem::{
        File, Pattern, Problem, Solution,
        suite::{Suite, is_configuration},
    },
    source::{Files, Origin, SourceFile},
    submission::Proof,
    text,
};

/// Many folders have a file that stands for them, so there the folder is a part of the name.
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

/// The id of the language that a suite is run in: the reference's. Where students hand in no source, it is that of
/// the suite's own files, or else the first scripting language, which needs no compiler.
pub fn language_of(languages: &Languages, suite: &Suite) -> String {
    let names = || suite.expected.iter().map(|file| &file.name);
    let language = names().find_map(|name| languages.of_file(name));
    let language = language.or_else(|| names().find_map(|name| languages.of_source(name)));
    let of_suite = || {
        suite
            .files
            .iter()
            .find_map(|file| languages.of_file(&file.name))
    };
    language
        .or_else(of_suite)
        .or_else(|| languages.all().iter().find(|own| own.is_script()))
        .map_or("", |own| &own.id)
        .to_owned()
}

fn read_all<'a>(languages: &'a Languages, files: &[File]) -> Vec<SourceFile<'a>> {
    files
        .iter()
        .filter_map(|file| SourceFile::new(languages, &file.name, &file.bytes))
        .collect()
}

/// The reference's files that the suite names, links or builds as a crate; all, where it shows none.
fn used_by<'c>(suite: &Suite, reference: &'c [SourceFile<'c>]) -> Files<'c> {
    const MAX_BYTES: usize = 200 << 10;
    let staffs = suite
        .files
        .iter()
        .chain(&suite.stand_ins)
        .filter(|file| file.bytes.len() < MAX_BYTES);
    let texts = Vec::from_iter(staffs.map(|file| String::from_utf8_lossy(&file.bytes)));
    let words = std::collections::HashSet::<&str>::from_iter(
        texts.iter().flat_map(|text| text::words(text)),
    );
    let is_used = |file: &&SourceFile| match (file.linking(), stem(&file.name)) {
        _ if file.is_folder_file() && words.contains(file.package()) => true,
        _ if file.is_folder_file() && file.has_search_path() => false,
        (_, own) if file.language.modules().roots.contains(&own) => true,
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
        (_, own) => {
            text::words(own).all(|word| words.contains(word))
                || suite.stand_ins.iter().any(|given| stem(&given.name) == own)
        }
    };
    Some(Vec::from_iter(reference.iter().filter(is_used)))
        .filter(|used| !used.is_empty())
        .unwrap_or(reference.iter().collect())
}

fn is_students_test(suite: &Suite, file: &SourceFile) -> bool {
    file.is_named_as_test()
        && suite.framework.has_tests(&File {
            name: file.name.clone(),
            bytes: file.text.clone().into(),
        })
}

/// Why the tests may not find the files where they were put. Naming a file does not settle that.
fn doubt_about_places(suite: &Suite, pool: &Pool, candidate: &Candidate) -> Option<String> {
    let placed = &candidate.start.programs[0].files;
    for (file, place) in candidate.sources.iter().zip(placed) {
        let meant = pool
            .expected
            .iter()
            .filter(|own| pool.stands_for(file, own));
        let meant = Vec::from_iter(meant.map(|own| &own.name));
        if file.origin.is_work() && meant.len() > 1 && meant.contains(&&place.name) {
            let meant = text::listed(meant);
            return Some(format!("{} could be meant as any of {meant}", file.name));
        }
        // A module that the test framework has loaded already is not imported again.
        let module = as_module(&place.name);
        let is_root =
            |own: &&SourceFile| import_root(&own.name, &pool.expected) == folder_of(&module);
        if file.language.modules().is_standard_module(stem(&module))
            && (folder_of(&module).is_empty() || pool.expected.iter().any(is_root))
            && suite
                .expected
                .iter()
                .all(|own| as_module(&own.name) != module)
        {
            return Some(format!(
                "{} has the name of one of {}'s own modules, which may be imported in its place whichever file you name",
                file.name, file.language.name
            ));
        }
    }
    None
}

/// A solution of the staff's, where the problem states its files.
fn stated_files_of(
    solution: &Solution,
    patterns: &[Pattern],
    suite: &Suite,
    language: &str,
) -> Result<Program, String> {
    let mut program = Program::new(language, Vec::new());
    for File { name, bytes } in &solution.tool.files {
        let is_stated = patterns.iter().any(|own| own.split(name).is_some());
        if !is_stated || suite.files.iter().any(|own| own.name == *name) {
            continue;
        }
        let text = text::decode(bytes);
        if text.contains('\0') {
            program
                .data
                .extend(DataFile::read(name, &solution.tool.path.join(name)));
        } else {
            program.files.push(Source {
                name: name.clone(),
                text,
            });
        }
    }
    match program.files.is_empty() {
        true => Err("it has no text file that `hand_in` states".into()),
        false => Ok(program),
    }
}

/// A solution of the staff's, whose files are known to belong.
pub fn program_for_suite(
    languages: &Languages,
    problem: &Problem,
    suite: &Suite,
    solution: &Solution,
) -> Result<Program, String> {
    let (language, patterns) = (language_of(languages, suite), &problem.task.hand_in);
    let as_source = |file: &File| Source {
        name: file.name.clone(),
        text: text::decode(&file.bytes),
    };
    if !patterns.is_empty() {
        return stated_files_of(solution, patterns, suite, &language);
    }
    let reference = read_all(languages, &suite.expected);
    let Some(first) = reference.first() else {
        return Err(
            "it is in no language that this workspace knows; add one under languages/, or state its files as `hand_in`".into(),
        );
    };
    let own = read_all(languages, &solution.tool.files);
    let mut program = if solution.tool.path.ends_with("reference") {
        let source = |file: &SourceFile| Source {
            name: file.name.clone(),
            text: file.text.clone(),
        };
        Program::new(&language, reference.iter().map(source).collect())
    } else {
        let pool = Pool {
            expected: used_by(suite, &reference),
            language,
            files: own.iter().collect(),
            tests: Vec::new(),
            named: &[],
        };
        match &mut pool.candidates()?[..] {
            [only] => only.start.programs.remove(0),
            _ => return Err(format!("it must have one version of {}", first.name)),
        }
    };
    let data = suite.expected.iter();
    let data = data.filter(|file| languages.of_source(&file.name).is_none());
    program.files.extend(
        data.filter_map(|file| solution.tool.files.iter().find(|own| own.name == file.name))
            .map(as_source),
    );
    Ok(program)
}

impl<'s> Search<'s> {
    /// The staff's file that takes the place of one with this name.
    pub fn staffs(&self, suite: &'s Suite, name: &str) -> Option<&'s File> {
        let mut files = suite
            .files
            .iter()
            .chain(self.problem.task.lib.iter().map(|lib| &lib.file));
        files.find(|own| short_name(&own.name) == short_name(&unnumbered(name)))
    }

    /// Why what is graded may not be all of the work, or not the work that was meant.
    fn doubt_about_files(
        &self,
        suite: &'s Suite,
        pool: &Pool,
        candidate: &Candidate,
        replaced: &[&SourceFile],
    ) -> Option<String> {
        let (sources, placed) = (&candidate.sources, &candidate.start.programs[0].files);
        let is_unused = |file: &&SourceFile| sources.iter().all(|own| own.text != file.text);
        for expected in &pool.expected {
            let namesakes = pool.files.iter().copied();
            let namesakes =
                namesakes.filter(|file| file.origin.is_work() && pool.stands_for(file, expected));
            if let Some(rival) = namesakes.chain(pool.renamed(expected)).find(is_unused) {
                return Some(format!("{} may be meant as {}", rival.name, expected.name));
            }
            // The student may have had no need to change this one of several files.
            let is_untouched = |file: &&SourceFile| {
                file.origin == Origin::Given && pool.stands_for(file, expected)
            };
            if pool.expected.len() > 1
                && !sources.iter().any(|own| pool.stands_for(own, expected))
                && let Some(given) = pool.files.iter().copied().find(is_untouched)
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
                    .all(|own| !own.name.starts_with(without_ending))
        };
        let unused = pool.files.iter().copied().filter(is_unused);
        let unused = unused.filter(|file| file.origin.is_work() && !file.is_header());
        if let Some(lacking) = pool.expected.iter().find(is_lacking)
            && let Some(unused) = listed(unused.map(|file| &file.name))
        {
            return Some(format!(
                "there is no {}, which {unused} may stand for",
                lacking.name
            ));
        }
        let changed = replaced.iter().find(|file| {
            let differs =
                |own: &File| !text::differ_only_in_blanks(&text::decode(&own.bytes), &file.text);
            self.staffs(suite, &file.name).is_some_and(differs)
                && !is_students_test(suite, file)
                && sources.iter().any(|user| user.imports(file))
        })?;
        Some(format!(
            "the staff's {} took the place of the student's, which differs",
            base_name(&changed.name)
        ))
    }

    /// Empty if no source is for this problem.
    pub(super) fn files_for_suite(&self, suite: &'s Suite) -> Result<Vec<Candidate<'s>>, String> {
        let reference = read_all(self.selector.languages, &suite.expected);
        let expected = used_by(suite, &reference);
        let is_expected = |file: &SourceFile| expected.iter().any(|own| has_name(file, own));
        let anothers = self.sources_owned(|owners| self.is_anothers(owners));
        // Only its folder gives a file with an expected name to another problem.
        let mut files = Vec::from_iter(self.contents.sources.iter().filter(|file| {
            !anothers.contains(file)
                || !self.names_another(file.folder())
                    && reference.iter().any(|own| has_name(file, own))
        }));
        let is_free = |file: &SourceFile| !is_expected(file) && !self.named.contains(&file.name);
        let replaced = Vec::from_iter(files.extract_if(.., |file| {
            is_free(file)
                && (self.staffs(suite, &file.name).is_some() || is_configuration(&file.unnumbered))
        }));
        let tests = files.extract_if(.., |file| is_free(file) && is_students_test(suite, file));
        let pool = Pool {
            tests: tests.collect(),
            expected: expected.clone(),
            language: language_of(self.selector.languages, suite),
            files,
            named: self.named,
        };
        let mut candidates = pool.candidates()?;
        let owned = self.sources_owned(|owners| self.is_ours(owners));
        // A stray file is this problem's only by its name or its content.
        let is_plain = |file: &&SourceFile| {
            is_expected(file) || expected.iter().any(|own| has_content(file, own))
        };
        if candidates.is_empty() || owned.is_empty() && !pool.files.iter().any(is_plain) {
            let wanted = text::listed(expected.iter().map(|file| &file.name));
            return match listed(owned.iter().map(|file| &file.name)) {
                Some(has) => Err(format!(
                    "the tests need {wanted}, and the hand-in has only {has}"
                )),
                None => Ok(Vec::new()),
            };
        }
        let names = text::listed(candidates.iter().map(|own| &own.start.name));
        let rivalry = (candidates.len() > 1).then(|| format!("{names} could each be meant"));
        for candidate in &mut candidates {
            let doubt = self.doubt_about_files(suite, &pool, candidate, &replaced);
            let doubt = rivalry.clone().or(doubt).filter(|_| self.named.is_empty());
            if let Some(cause) = doubt.or_else(|| doubt_about_places(suite, &pool, candidate)) {
                candidate.require(Proof::FullMarks, cause);
            }
        }
        Ok(candidates)
    }
}
