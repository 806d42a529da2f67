//! Java: its driver finds the methods by reflection.

mod libraries;
mod warm;

use super::dialect::{Dialect, SupportFiles};
use super::{
    stage::{Staging, lacks_class, safe_path},
    stem,
};
use crate::{
    model::Source,
    problem::interface::Interface,
    syntax::{Grammar, Outline},
};

pub use libraries::{broken_promise, library_files};
pub use warm::WarmCompilers;

pub struct Java;

impl Dialect for Java {
    fn grammar(&self) -> Grammar {
        Grammar::Java
    }

    fn support_files(&self) -> SupportFiles {
        &[
            ("Driver.java", include_str!("driver/Driver.java")),
            ("Calls.java", include_str!("driver/Calls.java")),
            ("Compiler.java", include_str!("driver/Compiler.java")),
        ]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        staging.staged.entry = entry(&mut staging.sources, staging.interface)?;
        Ok(())
    }

    fn greets(&self) -> bool {
        true
    }
}

/// javac wants a public class in a file of its name.
fn entry(sources: &mut [Source], interface: Option<&Interface>) -> Result<String, String> {
    let outlines: Vec<Outline> = sources
        .iter()
        .map(|source| Outline::of(Grammar::Java, &source.text))
        .collect();
    let nesting = match interface {
        Some(interface) => {
            let class = outlines[0]
                .find(&interface.class)
                .ok_or_else(|| lacks_class(&sources[0], interface))?;
            [&class.scopes[..], std::slice::from_ref(&class.name)].concat()
        }
        None => {
            // As the `java` command would, prefer the class that the file is about.
            let is_public =
                |name: &String| outlines[0].find(name).is_some_and(|class| class.is_public);
            let rank = |scopes: &Vec<String>| {
                (
                    scopes.len(),
                    !scopes.iter().any(is_public),
                    *scopes != ["Main"],
                )
            };
            let mains = outlines[0].mains.iter().map(|main| main.scopes.clone());
            let mut scopes = mains
                .min_by_key(rank)
                .ok_or_else(|| format!("{}: there is no main method", sources[0].name))?;
            if scopes.is_empty() {
                // A compact source's class is named after its file, and `Main-1` is no name for one.
                let is_taken = outlines
                    .iter()
                    .any(|outline| outline.find("Main").is_some());
                scopes.push(if is_taken { "CompactSource" } else { "Main" }.to_owned());
                sources[0].name = format!("{}.java", scopes[0]);
            }
            scopes
        }
    };
    let mut taken: Vec<String> = Vec::new();
    for (source, outline) in sources.iter_mut().zip(&outlines) {
        let public = outline
            .types
            .iter()
            .find(|declared| declared.is_public && declared.scopes.is_empty())
            .filter(|_| outline.mains.iter().all(|main| !main.scopes.is_empty()));
        let name = safe_path(&format!(
            "{}.java",
            public.map_or(stem(&source.name), |public| &public.name)
        ));
        source.name = if taken.contains(&name) {
            format!("{}/{name}", taken.len())
        } else {
            name
        };
        taken.push(source.name.clone());
    }
    Ok([&outlines[0].package[..], &[nesting.join("$")]]
        .concat()
        .join("."))
}
