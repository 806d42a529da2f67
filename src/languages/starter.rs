//! Generates starter code: the empty class, functions or program that students start from.

use super::{Language, Languages, snippet::joined};
use crate::{
    error::{Result, suggest, usage},
    model::Source,
    problem::{
        Problem,
        interface::{Interface, Method, Record, Type},
    },
    text,
};

/// What a language needs to write a starter: the interface, and the records that the problem already supplies.
pub struct StarterSpec<'s> {
    /// The interface as students see it, with its type variables.
    pub sketch: &'s Interface,
    /// The records that the problem's `lib/` has in this language, each with its file.
    pub given: Vec<(&'s str, &'s str)>,
    /// The text of those files.
    pub given_code: String,
}

impl StarterSpec<'_> {
    /// Lists the records that the student must define, each after those that it contains.
    pub fn student_records(&self) -> Vec<&Record> {
        let mut records = Vec::from_iter(
            self.sketch
                .records
                .iter()
                .filter(|record| self.given.iter().all(|(name, _)| *name != record.name)),
        );
        let holds = |record: &Record, other: &Record| {
            self.sketch
                .reaches(&record.kind(), &|inner| *inner == other.kind())
        };
        records.sort_by_key(|record| {
            self.sketch
                .records
                .iter()
                .filter(|other| holds(record, other))
                .count()
        });
        records
    }

    /// Lists the files of `lib/` that the starter must import.
    pub fn given_files(&self) -> Vec<&str> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            self.given.iter().map(|(_, file)| *file),
        ))
    }

    /// Lists the methods to write. An interface of plain functions has no constructor among them.
    pub fn methods(&self) -> &[Method] {
        &self.sketch.methods[usize::from(self.sketch.class.is_none())..]
    }

    /// Whether a record is in a set or is a map's key, and so must be comparable or hashable.
    pub fn is_key(&self, record: &Record) -> bool {
        self.sketch.uses(|kind| match kind {
            Type::Set(key) | Type::Map(key, _) => {
                self.sketch.reaches(key, &|inner| *inner == record.kind())
            }
            _ => false,
        })
    }

    /// Lists the type variables with commas, as in `K, V`, each formatted by `show`.
    pub fn variables(&self, show: impl Fn(&str) -> String) -> String {
        joined(&self.sketch.generics, |(name, _)| show(name))
    }
}

/// The records that `lib/` has in this language, each with its file.
fn given<'p>(
    problem: &'p Problem,
    sketch: &'p Interface,
    languages: &Languages,
    language: &Language,
) -> Vec<(&'p str, &'p str)> {
    let is_in_language = |name: &str| {
        language.accompanies(name)
            || languages
                .of_file(name)
                .is_some_and(|other| other.id == language.id && other.companions.is_empty())
    };
    let mut given = Vec::new();
    for file in problem
        .task
        .lib
        .iter()
        .map(|lib| &lib.file)
        .filter(|file| is_in_language(&file.name))
    {
        let outline = language.outline(&text::decode(&file.bytes));
        // Not every language's outline lists types.
        let has = |name: &String| {
            outline.find(name).is_some() || outline.types.is_empty() && outline.words.contains(name)
        };
        given.extend(
            sketch
                .records
                .iter()
                .filter(|record| has(&record.name))
                .map(|record| (record.name.as_str(), file.name.as_str())),
        );
    }
    given
}

/// The starter in each language that has one.
pub fn in_every_language(problem: &Problem, languages: &Languages) -> Vec<Source> {
    let generated = |language: &Language| {
        Some(Source {
            name: format!("starter.{}", language.extensions.first()?),
            text: in_language(problem, languages, &language.id).ok()?,
        })
    };
    languages.all().iter().filter_map(generated).collect()
}

/// The problem's own code that students see, and its starters.
pub fn given_to_all(problem: &Problem, languages: &Languages) -> Result<Vec<Source>> {
    let files = problem.given_files()?.into_iter();
    let given_code = files
        .filter(|file| languages.of_source(&file.name).is_some())
        .map(|file| Source {
            text: text::decode(&file.bytes),
            name: file.name,
        });
    Ok(given_code
        .chain(in_every_language(problem, languages))
        .collect())
}

/// Generates a problem's starter in the language that `wanted` names, by its name or its extension.
pub fn in_language(problem: &Problem, all: &Languages, wanted: &String) -> Result<String> {
    if !problem.task.driver.is_empty() || problem.task.suite().is_some() {
        return Err(usage!(
            "{} has a driver or a suite of its own, which alone says what students must write; give them a copy of your reference with its bodies taken out",
            problem.name
        ));
    }
    let sketch = problem.sketch(None)?;
    let fits = |language: &&Language| {
        language.built_in().is_some()
            && language.is_allowed_in(problem)
            && sketch
                .as_ref()
                .is_none_or(|sketch| language.cannot_take(sketch).is_none())
    };
    let languages: Vec<&Language> = all.all().iter().filter(fits).collect();
    let named = languages
        .iter()
        .find(|language| language.is_called(wanted) || language.extensions.contains(wanted));
    let Some((language, built_in)) =
        named.and_then(|language| Some((language, language.built_in()?)))
    else {
        let ids: Vec<&String> = languages.iter().map(|language| &language.id).collect();
        return Err(usage!(
            "there is no starter in `{wanted}` for this problem; {}",
            suggest(wanted, &ids)
        ));
    };
    Ok(match sketch.as_ref().zip(built_in.calls()) {
        Some((sketch, calls)) => {
            let given = given(problem, sketch, all, language);
            let files = problem
                .task
                .lib
                .iter()
                .filter(|lib| given.iter().any(|(_, name)| *name == lib.file.name));
            let given_code = files.map(|lib| text::decode(&lib.file.bytes)).collect();
            calls.starter(&StarterSpec {
                sketch,
                given,
                given_code,
            })
        }
        None => built_in.stdio_starter().into(),
    })
}
