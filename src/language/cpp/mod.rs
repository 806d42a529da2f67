//! C++: generated glue follows the student's code.

pub mod glue;

use super::dialect::{Dialect, SupportFiles};
use super::{
    c::CRASH,
    extension,
    stage::{Staging, path_to_class},
};
use crate::{
    model::Source,
    problem::interface::Interface,
    syntax::{Grammar, Outline},
};

pub struct Cpp;

impl Dialect for Cpp {
    fn grammar(&self) -> Grammar {
        Grammar::Cpp
    }

    fn support_files(&self) -> SupportFiles {
        &[CRASH, ("calls.cpp", include_str!("driver/calls.cpp"))]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        if let Some(interface) = staging.interface {
            let glue = add_driver(&mut staging.sources, interface)?;
            staging
                .staged
                .files
                .insert("grader_driver.hpp".into(), glue.into_bytes());
        }
        Ok(())
    }
}

/// The driver goes after the student's code, which so compiles just as it did for them.
fn add_driver(sources: &mut Vec<Source>, interface: &Interface) -> Result<String, String> {
    let class = path_to_class(Grammar::Cpp, &sources[0], interface)?;
    let macros = sources
        .iter()
        .flat_map(|source| Outline::of(Grammar::Cpp, &source.text).macros);
    let undefined: String = macros
        .filter(|name| !name.is_empty() && !name.starts_with('_'))
        .map(|name| format!("#undef {name}\n"))
        .collect();
    // A header stays as it is, since other files include it too.
    if extension(&sources[0].name).starts_with('h') {
        let text = format!(
            "#include <string>\n#include <vector>\n#include \"{}\"",
            sources[0].name
        );
        sources.insert(
            0,
            Source {
                name: "grader_main.cpp".into(),
                text,
            },
        );
    }
    sources[0].text += "\n\n#include \"grader_driver.hpp\"\n";
    Ok(undefined + &glue::dispatch(interface, &class))
}
