//! What a hand-in has for a suite, which imports or includes the reference's files by name.

mod pool;

use super::{
    Choice, Condition, HandedFile, NAME_THE_FILE, Work,
    data::{MOST_DATA_BYTES, may_be_data},
    search::Search,
    unread::listed,
};
use crate::{
    file_name::{base_name, stem, unnumbered},
    language::{Driver, Languages},
    model::{Program, Source},
    problem::{
        File, Solution,
        suite::{Suite, is_configuration},
    },
    source::{Files, SourceFile},
    text,
};
use pool::{Placed, Pool, has_content, has_name, place_beside, short_name};

fn read_all<'a>(languages: &'a Languages, files: &[File]) -> Vec<SourceFile<'a>> {
    files
        .iter()
        .filter_map(|file| SourceFile::new(languages, &file.name, &file.bytes))
        .collect()
}

/// The reference's files that the suite names, links or builds as a crate; all, where it shows none.
fn used_by<'c>(suite: &Suite, reference: &'c [SourceFile<'c>]) -> Files<'c> {
    const MOST_BYTES: usize = 200 << 10;
    let staffs = suite
        .files
        .iter()
        .chain(&suite.stand_ins)
        .filter(|file| file.bytes.len() < MOST_BYTES);
    let texts = Vec::from_iter(staffs.map(|file| String::from_utf8_lossy(&file.bytes)));
    let words = std::collections::HashSet::<&str>::from_iter(
        texts.iter().flat_map(|text| text::words(text)),
    );
    let is_used = |file: &&SourceFile| match (file.language.driver, stem(&file.name)) {
        (Some(Driver::Python), "__init__") => {
            words.contains(base_name(file.folder().trim_end_matches('/')))
        }
        (Some(Driver::Rust), "lib" | "main") => true,
        (Some(Driver::C | Driver::Cpp), _) if !file.is_header() => {
            file.outline
                .functions
                .iter()
                .any(|name| name != "main" && words.contains(name.as_str()))
                || words.contains(stem(&file.name))
        }
        (Some(Driver::Java), _) => file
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

/// A solution of the staff's, whose files are known to belong.
pub fn program_for_suite(
    languages: &Languages,
    suite: &Suite,
    solution: &Solution,
) -> Result<Program, String> {
    let reference = read_all(languages, &suite.expected);
    let Some(first) = reference
        .iter()
        .find(|file| !file.is_header())
        .or(reference.first())
    else {
        return Err(
            "it is in no language that this workspace knows; add one under languages/".into(),
        );
    };
    let as_source = |file: &File| Source {
        name: file.name.clone(),
        text: text::decode(&file.bytes),
    };
    let data = suite
        .expected
        .iter()
        .filter(|file| languages.of_source(&file.name).is_none());
    let own = read_all(languages, &solution.tool.files);
    let mut program = if solution.tool.path.ends_with("reference") {
        let source = |file: &SourceFile| Source {
            name: file.name.clone(),
            text: file.text.clone(),
        };
        Program {
            data: Vec::new(),
            language: first.language.id.clone(),
            files: reference.iter().map(source).collect(),
        }
    } else {
        let pool = Pool {
            expected: used_by(suite, &reference),
            reference: &reference,
            files: own.iter().collect(),
            tests: Vec::new(),
            named: &[],
        };
        match &mut pool.starts()?[..] {
            [(only, _)] => only.programs.remove(0),
            _ => return Err(format!("it must have one version of {}", first.name)),
        }
    };
    program.files.extend(
        data.filter_map(|file| solution.tool.files.iter().find(|own| own.name == file.name))
            .map(as_source),
    );
    Ok(program)
}

impl<'s> Search<'s> {
    /// The staff's file that takes the place of one with this name.
    fn staffs(&self, suite: &'s Suite, name: &str) -> Option<&'s File> {
        let mut files = suite
            .files
            .iter()
            .chain(self.problem.task.lib.iter().map(|lib| &lib.file));
        files.find(|own| short_name(&own.name) == short_name(&unnumbered(name)))
    }

    /// Where a file that is no source belongs, if the reference has it too or the student's code names it.
    fn place_of_data(&self, suite: &Suite, file: &HandedFile, placed: &[Placed]) -> Option<String> {
        let name = unnumbered(&file.name);
        if let Some(expected) = suite
            .expected
            .iter()
            .find(|own| short_name(&own.name) == short_name(&name))
        {
            return Some(expected.name.clone());
        }
        // Java finds a bundle by its stem.
        let is_quoted = |user: &SourceFile| {
            user.quotes(base_name(&name))
                || name.ends_with(".properties") && user.quotes(stem(&name))
        };
        let (user, place) = placed.iter().find(|(user, _)| is_quoted(user))?;
        let is_barred = (is_configuration(&name) || self.staffs(suite, &name).is_some())
            && !name.ends_with(".md");
        (!is_barred).then(|| {
            name.rsplit_once("resources/").map_or_else(
                || place_beside(&name, user, place),
                |(_, inside)| inside.to_owned(),
            )
        })
    }

    /// Adds them to the program. It names one that it needs and that cannot be read, or has several versions.
    fn add_data(&self, suite: &Suite, placed: &[Placed], program: &mut Program) -> Option<String> {
        let mut left_out = None;
        for (file, name) in self
            .unread()
            .filter_map(|file| Some((file, self.place_of_data(suite, file, placed)?)))
        {
            let lacking = || Some(format!("{} could not be put beside the code", file.name));
            let text = file.source_text().filter(|text| !text.contains('\0'));
            match (text, program.files.iter().find(|own| own.name == name)) {
                (Some(text), None) => program.files.push(Source { name, text }),
                (Some(text), Some(own)) if own.text == text => {}
                (None, None)
                    if may_be_data(&name) && program.data.iter().all(|own| own.name != name) =>
                {
                    match file.as_data(&name, MOST_DATA_BYTES) {
                        Some(data) => program.data.push(data),
                        None => left_out = lacking(),
                    }
                }
                _ => left_out = lacking(),
            }
        }
        left_out
    }

    /// Why what is graded may not be all of the work, or not the work that was meant.
    fn doubt_about(
        &self,
        suite: &'s Suite,
        pool: &Pool,
        placed: &[Placed],
        replaced: &[&SourceFile],
    ) -> Option<String> {
        let is_unused = |file: &&SourceFile| placed.iter().all(|(own, _)| own.text != file.text);
        let rival = pool.expected.iter().find_map(|expected| {
            Some((
                expected,
                pool.renamed(expected).into_iter().find(is_unused)?,
            ))
        });
        let is_lacking = |expected: &&&SourceFile| {
            !expected.is_header()
                && placed.iter().all(|(_, place)| {
                    !place.starts_with(&expected.name[..expected.name.rfind('.').unwrap_or(0)])
                })
        };
        let unused = listed(
            pool.files
                .iter()
                .copied()
                .filter(is_unused)
                .filter(|file| !file.is_header())
                .map(|file| &file.name),
        );
        let differs = |file: &SourceFile| {
            self.staffs(suite, &file.name).is_some_and(|own| {
                !text::differ_only_in_blanks(&text::decode(&own.bytes), &file.text)
            })
        };
        let changed = replaced.iter().find(|file| {
            differs(file)
                && !is_students_test(suite, file)
                && placed.iter().any(|(user, _)| user.imports(file))
        });
        match (
            rival,
            pool.expected.iter().find(is_lacking).zip(unused),
            changed,
        ) {
            (Some((expected, rival)), ..) => {
                Some(format!("{} may be meant as {}", rival.name, expected.name))
            }
            (_, Some((lacking, unused)), _) => Some(format!(
                "there is no {}, which {unused} may stand for",
                lacking.name
            )),
            (.., changed) => changed.map(|file| {
                format!(
                    "the staff's {} took the place of the student's, which differs",
                    base_name(&file.name)
                )
            }),
        }
    }

    pub(super) fn work_for(&self, suite: &'s Suite) -> Result<Work, String> {
        let reference = read_all(self.selector.languages, &suite.expected);
        let expected = used_by(suite, &reference);
        let is_expected = |file: &SourceFile| expected.iter().any(|own| has_name(file, own));
        // Only its folder gives a file with an expected name to another problem.
        let is_ours = |(file, owners): &(&SourceFile, &Vec<&str>)| match self
            .selector
            .problem_named_by(file.folder())
        {
            _ if !self.is_anothers(owners) => true,
            named => {
                named.is_none_or(|named| named == self.problem.name)
                    && reference.iter().any(|own| has_name(file, own))
            }
        };
        let mut files = Vec::from_iter(
            self.sources
                .iter()
                .zip(self.owners)
                .filter(is_ours)
                .map(|(file, _)| file),
        );
        let is_free = |file: &SourceFile| !is_expected(file) && !self.named.contains(&file.name);
        let replaced = Vec::from_iter(files.extract_if(.., |file| {
            is_free(file)
                && (self.staffs(suite, &file.name).is_some() || is_configuration(&file.unnumbered))
        }));
        let tests = files
            .extract_if(.., |file| is_free(file) && is_students_test(suite, file))
            .collect();
        let pool = Pool {
            expected: expected.clone(),
            reference: &reference,
            files,
            tests,
            named: self.named,
        };
        let found = pool
            .starts()
            .map_err(|doubt| format!("{doubt}; {NAME_THE_FILE}"))?;
        let owned = self.sources_owned(|owners| owners.contains(&self.problem.name.as_str()));
        // A stray file is this problem's only by its name or its content.
        let is_plain = |file: &&SourceFile| {
            is_expected(file) || expected.iter().any(|own| has_content(file, own))
        };
        if found.is_empty() || owned.is_empty() && !pool.files.iter().any(is_plain) {
            let wanted = listed(expected.iter().map(|file| &file.name)).unwrap_or_default();
            return match listed(owned.iter().map(|file| &file.name)) {
                Some(given) => Err(format!(
                    "the tests need {wanted}, and the hand-in has only {given}; if one is the work, {NAME_THE_FILE}"
                )),
                None => Ok(self.without_source()),
            };
        }
        let names = listed(found.iter().map(|(start, _)| &start.name)).filter(|_| found.len() > 1);
        let (mut starts, mut cause) = (
            Vec::new(),
            names.map(|names| format!("{names} could each be meant")),
        );
        for (mut start, placed) in found {
            let left_out = self.add_data(suite, &placed, &mut start.programs[0]);
            cause = cause
                .or(left_out)
                .or(self.doubt_about(suite, &pool, &placed, &replaced));
            starts.push(start);
        }
        let condition = cause
            .map(|cause| Condition {
                cause,
                needs_full_marks: true,
            })
            .or(self.hidden_work());
        Ok(
            match (&mut starts[..], condition.filter(|_| self.named.is_empty())) {
                ([only], None) => Work::Program(only.programs.remove(0)),
                (_, condition) => Work::Choice(Choice { starts, condition }),
            },
        )
    }
}
