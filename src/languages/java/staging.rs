//! Prepares Java sources for javac: names each file after its public class, finds the class to start, and removes what
//! clashes with the staff's classes.

use std::collections::BTreeSet;

use super::{suite, syntax::GRAMMAR};
use crate::{
    build::stage::{Staging, lacks_class, safe_path},
    file_name::stem,
    model::Source,
    problem::interface::{Interface, Wanted, spellings},
    syntax::Outline,
};

/// Stages the sources, and sets `{entry}`. With a staff's driver, the staff's classes follow the entry after commas.
pub fn stage(staging: &mut Staging) -> Result<(), String> {
    resolve_clashes_with_staff(staging);
    staging.staged.entry = entry(&mut staging.sources, staging.interface)?;
    if staging.driver_file_count > 0 {
        for class in staff_classes(staging) {
            staging.staged.entry += &format!(",{class}");
        }
    }
    Ok(())
}

/// The full names of the outermost classes in some sources.
pub fn class_names(sources: &[Source]) -> Vec<String> {
    let of_source = |source: &Source| {
        let outline = Outline::parse(&GRAMMAR, &source.text);
        let outermost = outline.types.iter().filter(|class| class.scopes.is_empty());
        Vec::from_iter(outermost.map(|class| {
            [&outline.package[..], std::slice::from_ref(&class.name)]
                .concat()
                .join(".")
        }))
    };
    sources.iter().flat_map(of_source).collect()
}

/// Lists the classes of the staff's driver and of `lib/`. Their `assert` statements are switched on, since a driver may
/// test with them.
fn staff_classes(staging: &Staging) -> Vec<String> {
    let lib = suite::sources_of(staging.lib.iter().map(|lib| &lib.file));
    let (driver, student_sources) = staging.sources.split_at(staging.driver_file_count);
    let (mut of_lib, student_sources) = (class_names(&lib), class_names(student_sources));
    of_lib.retain(|class| !student_sources.contains(class));
    // A compact source file's class is named by the entry alone.
    let start = vec![staging.staged.entry.clone()];
    [start, class_names(driver), of_lib].concat()
}

/// Returns the class for the driver to load: the interface's class, the classes that may hold its functions, or the one
/// with `main`. It also renames the sources, since javac wants a public class in a file of its name.
fn entry(sources: &mut [Source], interface: Option<&Interface>) -> Result<String, String> {
    let outlines: Vec<Outline> = sources
        .iter()
        .map(|source| Outline::parse(&GRAMMAR, &source.text))
        .collect();
    let binary_name = |outline: &Outline, nesting: &[String]| {
        [&outline.package[..], &[nesting.join("$")]]
            .concat()
            .join(".")
    };
    let entry = match interface.map(Interface::wanted) {
        Some(Wanted::Class(class)) => {
            let class = outlines[0]
                .find(&class)
                .ok_or_else(|| lacks_class(&sources[0], &class))?;
            binary_name(
                &outlines[0],
                &[&class.scopes[..], std::slice::from_ref(&class.name)].concat(),
            )
        }
        Some(wanted) => {
            let names = Vec::from_iter(wanted.functions().iter().flat_map(|name| spellings(name)));
            let mut owners = Vec::new();
            for outline in &outlines {
                let signature = outline
                    .signatures
                    .iter()
                    .filter(|signature| names.contains(&signature.name));
                let declared = |scopes: &[String]| {
                    outline
                        .types
                        .iter()
                        .any(|class| scopes.split_last() == Some((&class.name, &class.scopes[..])))
                };
                owners.extend(
                    signature
                        .filter(|signature| declared(&signature.scopes))
                        .map(|signature| binary_name(outline, &signature.scopes)),
                );
            }
            // For the message that says what the code has.
            let outermost = outlines[0]
                .types
                .iter()
                .filter(|class| class.scopes.is_empty());
            owners.extend(
                outermost.map(|class| binary_name(&outlines[0], std::slice::from_ref(&class.name))),
            );
            let mut seen = BTreeSet::new();
            owners.retain(|owner| seen.insert(owner.clone()));
            Some(owners.join(","))
                .filter(|owners| !owners.is_empty())
                .ok_or_else(|| {
                    format!(
                        "{}: there is no class to hold the functions",
                        sources[0].name
                    )
                })?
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
            binary_name(&outlines[0], &scopes)
        }
    };
    let mut taken: Vec<String> = Vec::new();
    for (source, outline) in sources.iter_mut().zip(&outlines) {
        let is_compact = outline.mains.iter().any(|main| main.scopes.is_empty());
        let public = outline
            .types
            .iter()
            .find(|declared| !is_compact && declared.is_public && declared.scopes.is_empty());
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
    Ok(entry)
}

/// Overwrites a span with spaces, so that the lines keep their numbers.
fn blank(text: &mut String, span: std::ops::Range<usize>) {
    let blanks = String::from_iter(
        text[span.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
    );
    text.replace_range(span, &blanks);
}

/// Removes the student's classes that the staff's driver also declares. It also takes the student's code out of a
/// package that the driver does not know, or from which a class of `lib/` could not be seen.
fn resolve_clashes_with_staff(staging: &mut Staging) {
    let (driver, student_sources) = staging.sources.split_at_mut(staging.driver_file_count);
    let unpackaged = staging
        .lib
        .iter()
        .filter(|lib| lib.file.name.ends_with(".java") && !lib.file.name.contains('/'));
    let lib = Vec::from_iter(
        unpackaged
            .filter(|lib| {
                !String::from_utf8_lossy(&lib.file.bytes)
                    .lines()
                    .any(|line| line.starts_with("package "))
            })
            .map(|lib| stem(&lib.file.name)),
    );
    if driver.is_empty() && lib.is_empty() {
        return;
    }
    let outline = |source: &Source| Outline::parse(&GRAMMAR, &source.text);
    let (driver_outlines, student_outlines) = (
        Vec::from_iter(driver.iter().map(outline)),
        Vec::from_iter(student_sources.iter().map(outline)),
    );
    let needs_lib = |class: &&str| {
        student_outlines
            .iter()
            .any(|outline| outline.words.contains(*class))
            && student_outlines
                .iter()
                .all(|outline| outline.find(class).is_none())
    };
    if driver.is_empty() && !lib.iter().any(needs_lib) {
        return;
    }
    let packages = student_outlines
        .iter()
        .filter(|outline| !outline.package.is_empty())
        .map(|outline| outline.package.join("."));
    let unknown = Vec::from_iter(packages.filter(|package| {
        driver.iter().all(|file| {
            !file.text.contains(&format!("{package}."))
                && !file.text.contains(&format!("package {package};"))
        })
    }));
    for (source, outline) in student_sources.iter_mut().zip(&student_outlines) {
        let is_taken = |name: &str| {
            driver_outlines.iter().any(|outline| {
                outline
                    .find(name)
                    .is_some_and(|class| class.scopes.is_empty())
            })
        };
        for class in outline
            .types
            .iter()
            .filter(|class| class.scopes.is_empty() && is_taken(&class.name))
        {
            blank(&mut source.text, class.span.clone());
        }
        for package in unknown.iter().map(|package| regex::escape(package)) {
            let mention = crate::text::pattern(&format!(
                r"\bpackage\s+{package}\s*;|\bimport\s+{package}\.(\w+|\*)\s*;"
            ));
            for span in Vec::from_iter(mention.find_iter(&source.text).map(|found| found.range())) {
                blank(&mut source.text, span);
            }
        }
    }
}
