//! The empty class or program that students start from.

use std::path::Path;

use crate::{
    Workspace,
    error::{Result, suggest, usage},
    language::{Language, snippet},
    problem::Loading,
};

pub fn starter(problem: String, wanted: &String) -> Result<String> {
    let workspace = Workspace::select(
        Path::new(""),
        &[problem],
        &Loading {
            without_cases: true,
            ..Loading::default()
        },
    )?;
    let interface = workspace.problems[0].task.interface.as_ref();
    let fits = |language: &&Language| {
        language.driver.is_some() && (interface.is_none() || language.takes_classes())
    };
    let languages: Vec<&Language> = workspace.languages.all().iter().filter(fits).collect();
    let named = languages
        .iter()
        .find(|language| language.is_called(wanted) || language.extensions.contains(wanted));
    let Some(driver) = named.and_then(|language| language.driver) else {
        let ids: Vec<&String> = languages.iter().map(|language| &language.id).collect();
        return Err(usage!(
            "there is no starter in `{}` for this problem; {}",
            wanted,
            suggest(wanted, &ids)
        ));
    };
    Ok(interface.map_or_else(
        || snippet::empty_program(driver).into(),
        |interface| snippet::starter(driver, interface),
    ))
}
