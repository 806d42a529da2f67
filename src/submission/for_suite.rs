//! Which of a hand-in's files stand for the reference's, where a suite imports or includes those by name.

use super::{
    Choice, Condition, NAME_THE_FILE, Start, Work,
    candidate::Candidate,
    search::Search,
    sources::{Files, could_be_meant, shared_folder, supplies},
    unread::listed,
};
use crate::{
    language::{Driver, Languages, base_name, stem, unnumbered},
    model::{Program, Source},
    problem::{File, Solution, suite::Suite},
    text,
};

const MOST_VERSIONS: usize = 12;

fn read_all<'a>(languages: &'a Languages, files: &[File]) -> Vec<Candidate<'a>> {
    files
        .iter()
        .filter_map(|file| Candidate::new(languages, &file.name, &file.bytes))
        .collect()
}

/// Many packages have an `__init__.py`, so there the folder is a part of the name.
fn short_name(name: &str) -> String {
    let parts = if ["__init__", "mod"].contains(&stem(name)) {
        2
    } else {
        1
    };
    Vec::from_iter(name.rsplit('/').take(parts))
        .join("/")
        .to_lowercase()
}

fn has_name(file: &Candidate, expected: &Candidate) -> bool {
    [&file.name, &file.unnumbered]
        .iter()
        .any(|name| short_name(name) == short_name(&expected.name))
}

/// The same work under another name.
fn has_content(file: &Candidate, expected: &Candidate) -> bool {
    let shared = file
        .outline
        .functions
        .intersection(&expected.outline.functions)
        .filter(|name| !["main", "new", "__init__"].contains(&name.as_str()));
    match expected.language.driver {
        _ if file.language.id != expected.language.id
            || file.is_header() != expected.is_header() =>
        {
            false
        }
        Some(Driver::Java) => file.declares(stem(&expected.name)),
        _ => shared.count() * 2 > expected.outline.functions.len(),
    }
}

/// Where `file` lies in the program, given that `user`, which needs it, lies at `place`.
fn place_beside(file: &Candidate, user: &Candidate, place: &str) -> String {
    let shared = shared_folder(user, file).len();
    let name = if user.text.contains(base_name(&file.name)) {
        &file.name
    } else {
        &file.unnumbered
    };
    let mut folders = Vec::from_iter(
        place
            .split_inclusive('/')
            .filter(|part| part.ends_with('/')),
    );
    let steps_up = user.folder()[shared..].matches('/').count();
    if file.is_loose_module(&[user]) || steps_up > folders.len() {
        return folders.concat() + base_name(name);
    }
    folders.truncate(folders.len() - steps_up);
    folders.concat() + &name[shared..]
}

/// One hand-in's sources, without tests and without files that the staff's replace.
struct Pool<'p, 'a> {
    suite: &'p Suite,
    expected: &'p [Candidate<'a>],
    files: Files<'p, 'a>,
    named: &'p [String],
}

impl<'p, 'a> Pool<'p, 'a> {
    /// Those with its name come first.
    fn versions(&self, expected: &Candidate) -> Files<'p, 'a> {
        let those = |test: &dyn Fn(&Candidate) -> bool| {
            Vec::from_iter(self.files.iter().copied().filter(|file| test(file)))
        };
        let is_spare = |file: &Candidate| self.expected.iter().all(|other| !has_name(file, other));
        let mut versions = those(&|file| has_name(file, expected));
        let is_part = |file: &Candidate| {
            versions
                .iter()
                .any(|own| own.uses(file) || file.uses(own) && !file.is_c_family())
        };
        let renamed =
            those(&|file| is_spare(file) && has_content(file, expected) && !is_part(file));
        versions.extend(renamed);
        let alike = |file: &Candidate| {
            file.language.id == expected.language.id && file.is_header() == expected.is_header()
        };
        let is_only = self.expected.iter().filter(|other| alike(other)).count() == 1;
        let named = those(&|file| {
            self.named.contains(&file.name)
                && (versions.iter().any(|own| own.name == file.name) || is_only && alike(file))
        });
        let others = those(&|file| is_spare(file) && alike(file));
        match (&named[..], &versions[..], &others[..]) {
            ([_, ..], ..) => named,
            (_, [], [_]) if is_only && self.files.iter().all(|file| is_spare(file)) => others,
            _ => versions,
        }
    }

    /// Of several versions, the student's own build took the one nearest to `anchor`.
    fn nearest(
        &self,
        versions: Files<'p, 'a>,
        anchor: &Candidate,
        is_named: impl Fn(&Candidate) -> bool,
    ) -> Result<Option<&'p Candidate<'a>>, String> {
        let nearness = |file: &Candidate| {
            (
                file.name == anchor.name,
                self.named.contains(&file.name),
                shared_folder(anchor, file).len(),
                file.folder() == anchor.folder(),
                is_named(file),
            )
        };
        let Some(best) = versions.iter().copied().max_by_key(|file| nearness(file)) else {
            return Ok(None);
        };
        match versions
            .iter()
            .find(|file| nearness(file) == nearness(best) && file.text != best.text)
        {
            Some(other) => Err(could_be_meant(&[other, best])),
            None => Ok(Some(best)),
        }
    }

    fn program(&self, anchor: &'p Candidate<'a>) -> Result<Program, String> {
        let (mut chosen, mut spare) = (Vec::<(&Candidate, String)>::new(), self.files.clone());
        for expected in self.expected {
            let versions = self.versions(expected);
            spare.retain(|file| versions.iter().all(|version| version.name != file.name));
            let own = self.nearest(versions, anchor, |file| has_name(file, expected))?;
            chosen.extend(
                own.filter(|own| chosen.iter().all(|(taken, _)| taken.name != own.name))
                    .map(|own| (own, expected.name.clone())),
            );
        }
        let tests = String::from_iter(self.suite.test_texts().map(|(_, text)| text));
        let is_used_by_tests = |file: &Candidate| match file.language.driver {
            Some(Driver::Java) => {
                text::words(&tests).any(|word| word == stem(&file.unnumbered))
                    && !file.is_named_as_test()
                    && file.lacks_main()
            }
            _ => false,
        };
        let mut next = 0;
        while let Some((user, place)) = chosen.get(next).cloned() {
            next += 1;
            let so_far = Vec::from_iter(chosen.iter().map(|(file, _)| *file));
            let is_linked = |file: &Candidate| {
                file.is_c_family()
                    && !file.is_header()
                    && file.lacks_main()
                    && supplies(file, &so_far)
            };
            let mut needed = Vec::from_iter(spare.extract_if(.., |file| {
                user.may_need(file) || is_linked(file) || is_used_by_tests(file)
            }));
            while let Some(first) = needed.first().map(|file| short_name(&file.unnumbered)) {
                let versions = needed
                    .extract_if(.., |file| short_name(&file.unnumbered) == first)
                    .collect();
                let own = self.nearest(versions, user, |_| true)?;
                let own = own.filter(|own| {
                    chosen.iter().all(|(taken, _)| {
                        short_name(&taken.unnumbered) != short_name(&own.unnumbered)
                    })
                });
                chosen.extend(own.map(|own| (own, place_beside(own, user, &place))));
            }
        }
        let mut files = Vec::from_iter(chosen.iter().map(|(file, place)| Source {
            name: place.clone(),
            text: file.text.clone(),
        }));
        // The student's other files know a renamed one by its own name.
        for (file, place) in chosen.iter().filter(|(file, place)| {
            base_name(place) != base_name(&file.unnumbered)
                && chosen.iter().any(|(user, _)| user.uses(file))
        }) {
            let (own, known) = (base_name(&file.unnumbered), base_name(place));
            let text = match file.language.driver {
                Some(Driver::Python) => format!(
                    "import sys, {0}\nsys.modules[__name__] = {0}\n",
                    stem(known)
                ),
                Some(Driver::C | Driver::Cpp) if file.is_header() => {
                    format!("#include \"{known}\"\n")
                }
                _ => continue,
            };
            files.push(Source {
                name: format!("{}{own}", &place[..place.len() - known.len()]),
                text,
            });
        }
        let language = self
            .expected
            .iter()
            .find(|file| !file.is_header())
            .unwrap_or(&self.expected[0])
            .language;
        Ok(Program {
            language: language.id.clone(),
            files,
        })
    }

    /// One for each version of the first file that the hand-in has several of.
    fn starts(&self) -> Result<Vec<Start>, String> {
        let all = Vec::from_iter(
            self.expected
                .iter()
                .map(|expected| (expected, self.versions(expected))),
        );
        let differ = |versions: &Files| versions.iter().any(|file| file.text != versions[0].text);
        let found = all
            .iter()
            .find(|(_, versions)| differ(versions))
            .or(all.iter().find(|(_, versions)| !versions.is_empty()));
        let Some((_, versions)) = found else {
            return Ok(Vec::new());
        };
        if versions.len() > MOST_VERSIONS {
            return Err(could_be_meant(versions));
        }
        let mut starts = Vec::<Start>::new();
        for anchor in versions {
            let program = self.program(anchor)?;
            if starts.iter().all(|start| start.programs[0] != program) {
                starts.push(Start {
                    name: anchor.name.clone(),
                    is_likely: true,
                    is_called_main: false,
                    programs: vec![program],
                });
            }
        }
        Ok(starts)
    }
}

fn is_students_test(suite: &Suite, file: &Candidate) -> bool {
    let as_file = File {
        name: file.name.clone(),
        bytes: file.text.clone().into(),
    };
    file.is_named_as_test() && suite.framework.has_tests(&as_file)
        || ["conftest", "sitecustomize", "usercustomize"].contains(&stem(&file.unnumbered))
}

/// A solution of the staff's, whose files are known to belong.
pub fn program_for_suite(
    languages: &Languages,
    suite: &Suite,
    solution: &Solution,
) -> Result<Program, String> {
    let expected = read_all(languages, &suite.expected);
    let Some(first) = expected
        .iter()
        .find(|file| !file.is_header())
        .or(expected.first())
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
        let source = |file: &Candidate| Source {
            name: file.name.clone(),
            text: file.text.clone(),
        };
        Program {
            language: first.language.id.clone(),
            files: expected.iter().map(source).collect(),
        }
    } else {
        let pool = Pool {
            suite,
            expected: &expected,
            files: own.iter().collect(),
            named: &[],
        };
        match &mut pool.starts()?[..] {
            [only] => only.programs.remove(0),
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
    /// A file that is no source, but that the reference has too.
    fn data_for(&self, expected: &File) -> Result<Option<Source>, String> {
        let versions = self
            .unread()
            .filter(|file| short_name(&unnumbered(&file.name)) == short_name(&expected.name));
        let mut texts = Vec::from_iter(versions.filter_map(|file| file.source_text()));
        texts.dedup();
        match texts.len() {
            2.. => Err(format!(
                "there are several versions of {}; keep one",
                expected.name
            )),
            _ => Ok(texts.pop().map(|text| Source {
                name: expected.name.clone(),
                text,
            })),
        }
    }

    pub(super) fn work_for(&self, suite: &Suite) -> Result<Work, String> {
        let languages = self.selector.languages;
        let expected = read_all(languages, &suite.expected);
        let is_expected = |file: &Candidate| expected.iter().any(|own| has_name(file, own));
        let staffs = Vec::from_iter(
            suite
                .files
                .iter()
                .chain(self.problem.task.lib.iter().map(|lib| &lib.file)),
        );
        let replacement = |file: &Candidate| {
            staffs.iter().find(|own| {
                !is_expected(file) && short_name(&own.name) == short_name(&file.unnumbered)
            })
        };
        // Only its folder gives a file with an expected name to another problem.
        let is_ours = |(file, owners): &(&Candidate, &Vec<&str>)| match self
            .selector
            .problem_named_by(file.folder())
        {
            _ if !self.is_anothers(owners) => true,
            named => named.is_none_or(|named| named == self.problem.name) && is_expected(file),
        };
        let ours = Vec::from_iter(
            self.sources
                .iter()
                .zip(self.owners)
                .filter(is_ours)
                .map(|(file, _)| file),
        );
        let is_work = |file: &&Candidate| {
            is_expected(file)
                || self.named.contains(&file.name)
                || replacement(file).is_none() && !is_students_test(suite, file)
        };
        let pool = Pool {
            suite,
            expected: &expected,
            files: ours.iter().copied().filter(is_work).collect(),
            named: self.named,
        };
        let mut starts = pool
            .starts()
            .map_err(|doubt| format!("{doubt}; {NAME_THE_FILE}"))?;
        let owned = self.sources_owned(|owners| owners.contains(&self.problem.name.as_str()));
        // A stray file is this problem's only by its name or its content.
        let is_plain = |file: &&Candidate| {
            is_expected(file) || expected.iter().any(|own| has_content(file, own))
        };
        if starts.is_empty() || owned.is_empty() && !pool.files.iter().any(is_plain) {
            let wanted = listed(expected.iter().map(|file| &file.name)).unwrap_or_default();
            return match listed(owned.iter().map(|file| &file.name)) {
                Some(given) => Err(format!(
                    "the tests need {wanted}, and the hand-in has only {given}; if one is the work, {NAME_THE_FILE}"
                )),
                None => Ok(self.without_source()),
            };
        }
        for file in suite
            .expected
            .iter()
            .filter(|file| languages.of_source(&file.name).is_none())
        {
            let data = self.data_for(file)?;
            starts
                .iter_mut()
                .for_each(|start| start.programs[0].files.extend(data.clone()));
        }

        let graded = &starts[0].programs[0].files;
        let tests = String::from_iter(suite.test_texts().map(|(_, text)| text));
        let is_lacking = |own: &&Candidate| {
            graded.iter().all(|file| file.name != own.name)
                && text::words(&tests).any(|word| word == stem(&own.name))
        };
        let unused = pool
            .files
            .iter()
            .filter(|file| !file.is_header() && graded.iter().all(|own| own.text != file.text));
        let is_changed = |file: &&&Candidate| {
            let differs = replacement(file).is_some_and(|own| {
                !text::decode(&own.bytes)
                    .split_whitespace()
                    .eq(file.text.split_whitespace())
            });
            differs
                && !is_students_test(suite, file)
                && pool.files.iter().any(|user| user.uses(file))
        };
        let cause = match (
            expected.iter().find(is_lacking),
            listed(unused.map(|file| &file.name)),
            ours.iter().find(is_changed),
        ) {
            (Some(lacking), Some(unused), _) if !lacking.is_header() => Some(format!(
                "there is no {}, which {unused} may stand for",
                lacking.name
            )),
            (.., Some(changed)) => Some(format!(
                "the staff's {} took the place of the student's, which differs",
                base_name(&changed.name)
            )),
            _ => None,
        };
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
