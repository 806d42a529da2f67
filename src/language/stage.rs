//! Lays out a program's files for its compiler: renamed copies, the problem's own files, the driver.

use std::collections::BTreeMap;

use super::{Driver, Language, Target, base_name, extension, stem, unnumbered};
use crate::{
    model::{Program, Source},
    problem::interface::Interface,
    syntax::{Grammar, Outline},
    text,
};

#[derive(Debug, Default)]
pub struct Staged {
    pub files: BTreeMap<String, Vec<u8>>,
    pub main: String,
    /// What the compiler is given.
    pub sources: Vec<String>,
    /// Java's class to start from.
    pub entry: String,
}

/// A program on its way to the compiler.
pub struct Staging<'s> {
    /// The first is the start.
    pub sources: Vec<Source>,
    pub staged: Staged,
    pub interface: Option<&'s Interface>,
}

/// A path that stays inside the build folder, and that no command line or message can trip over.
pub fn safe_path(name: &str) -> String {
    let part = |part: &str| {
        let plain: String = part
            .chars()
            .map(|c| {
                if c.is_control() || "\"\\".contains(c) {
                    '_'
                } else {
                    c
                }
            })
            .collect();
        let start = plain
            .char_indices()
            .map(|(index, _)| index)
            .find(|index| plain.len() - index <= 200)
            .unwrap_or(0);
        if plain[start..].starts_with(['-', '@', '.']) {
            format!("_{}", &plain[start..])
        } else {
            plain[start..].to_owned()
        }
    };
    name.split('/')
        .filter(|part| !part.is_empty())
        .map(part)
        .collect::<Vec<_>>()
        .join("/")
}

fn is_source(language: &Language, name: &str) -> bool {
    language
        .extensions
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension(name)))
}

/// A package's included file starts the program if it has the entry's name, or the only `main`.
fn is_included_start(language: &Language, included: &Source, own: &[Source]) -> bool {
    let has_main = |source: &Source| !language.outline(&source.text).mains.is_empty();
    let has_entry_name = match language.driver {
        Some(Driver::Java) => stem(&included.name) == "Main" && has_main(included),
        _ => ["__main__", "main"].contains(&stem(&included.name)),
    };
    has_entry_name || (has_main(included) && !own.iter().any(has_main))
}

/// The problem's own files. A package's win a clash; `lib/`'s have had theirs settled when the files were chosen.
fn add_lib(language: &Language, target: &Target, sources: &mut Vec<Source>, staged: &mut Staged) {
    let has_own_folder = target.lib.iter().any(|lib| {
        lib.include
            .as_ref()
            .is_some_and(|code| language.is_called(code))
    });
    for lib in target.lib {
        let (name, bytes) = (&lib.file.name, &lib.file.bytes);
        let is_on_class_path = lib.include.is_none()
            && ["java", "class"].contains(&extension(name))
            || name.ends_with(".jar");
        let is_for_us = lib
            .include
            .as_ref()
            .is_none_or(|code| language.is_called(code) || code == "default" && !has_own_folder);
        if is_on_class_path || !is_for_us {
            continue;
        } else if lib.include.is_some() {
            sources.retain(|source| source.name != *name && unnumbered(&source.name) != *name);
        }
        if !is_source(language, name) {
            staged.files.insert(name.clone(), bytes.clone());
        } else if sources.iter().all(|source| source.name != *name) {
            let source = Source {
                name: name.clone(),
                text: text::decode(bytes),
            };
            // The staff's file knows `solution-1.py` as `solution.py`.
            for index in 0..sources.len() {
                let plain = unnumbered(&sources[index].name);
                if text::words(&source.text).any(|word| word == stem(&plain))
                    && sources.iter().all(|other| other.name != plain)
                {
                    sources[index].name = plain;
                }
            }
            let starts = lib.include.is_some() && is_included_start(language, &source, sources);
            sources.insert(if starts { 0 } else { sources.len() }, source);
        }
    }
}

/// `Err` is the student's compile error.
pub fn stage(language: &Language, target: &Target, program: &Program) -> Result<Staged, String> {
    let mut sources: Vec<Source> = program
        .files
        .iter()
        .map(|file| Source {
            name: safe_path(&file.name),
            text: file.text.clone(),
        })
        .collect();
    let mut staged = Staged::default();
    add_lib(language, target, &mut sources, &mut staged);
    if sources.is_empty() {
        return Err("there is no source file".into());
    }

    if target.interface.is_some() && !language.takes_classes() {
        return Err(format!(
            "this problem asks for a class in Java, Python, C++ or Rust, not {}",
            language.name
        ));
    }
    let mut staging = Staging {
        sources,
        staged,
        interface: target.interface,
    };
    if let Some(driver) = language.driver {
        driver.dialect().stage(&mut staging)?;
    }
    let Staging {
        sources,
        mut staged,
        ..
    } = staging;
    staged.main = sources[0].name.clone();
    let is_c = matches!(language.driver, Some(Driver::C | Driver::Cpp));
    let included: Vec<String> = sources
        .iter()
        .filter(|_| is_c)
        .flat_map(|source| language.outline(&source.text).imports)
        .collect();
    let is_unit = |name: &&String| {
        **name == staged.main
            || is_source(language, name) && included.iter().all(|file| file != base_name(name))
    };
    staged.sources = sources
        .iter()
        .map(|source| &source.name)
        .filter(is_unit)
        .cloned()
        .collect();
    staged.files.extend(
        sources
            .into_iter()
            .map(|source| (source.name, source.text.into_bytes())),
    );
    Ok(staged)
}

pub fn lacks_class(source: &Source, interface: &Interface) -> String {
    format!(
        "{}: the class {} is not declared here; check its spelling and its capitals",
        source.name, interface.class
    )
}

pub fn path_to_class(
    grammar: Grammar,
    source: &Source,
    interface: &Interface,
) -> Result<String, String> {
    let outline = Outline::of(grammar, &source.text);
    let scopes = match outline.find(&interface.class) {
        Some(class) => &class.scopes[..],
        // An alias or a macro may declare it, which only the compiler can tell.
        None if outline.words.contains(&interface.class) => &[],
        None => return Err(lacks_class(source, interface)),
    };
    Ok(scopes
        .iter()
        .chain([&interface.class])
        .filter(|name| !name.is_empty())
        .map(|name| format!("::{name}"))
        .collect())
}
