//! The empty class, functions or program that students start from.

use super::{Language, Languages, snippet::Start};
use crate::{
    error::{Result, suggest, usage},
    model::Source,
    problem::{Problem, interface::Interface},
    text,
};

/// The records that `lib/` has in this language, each with its file.
fn given<'p>(
    problem: &'p Problem,
    sketch: &'p Interface,
    languages: &Languages,
    language: &Language,
) -> Vec<(&'p str, &'p str)> {
    let is_ours = |name: &str| {
        language.accompanies(name)
            || languages
                .of_file(name)
                .is_some_and(|own| own.id == language.id && own.companions.is_empty())
    };
    let mut given = Vec::new();
    for file in problem
        .task
        .lib
        .iter()
        .map(|lib| &lib.file)
        .filter(|file| is_ours(&file.name))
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
    let own = files
        .filter(|file| languages.of_source(&file.name).is_some())
        .map(|file| Source {
            text: text::decode(&file.bytes),
            name: file.name,
        });
    Ok(own.chain(in_every_language(problem, languages)).collect())
}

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
            calls.starter(&Start {
                sketch,
                given,
                given_code,
            })
        }
        None => built_in.empty_program().into(),
    })
}
