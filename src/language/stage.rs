//! Lays out a program's files for its compiler: renamed copies, the problem's own files, the driver.

use std::collections::BTreeMap;

use super::{Driver, Language, Target, base_name, dispatch, extension, stem, unnumbered};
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

/// A path that stays inside the build folder, and that no command line or message can trip over.
fn safe_path(name: &str) -> String {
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

    match (language.driver, target.interface) {
        (Some(Driver::Java), interface) => staged.entry = java(&mut sources, interface)?,
        (Some(Driver::Python), _) => sources
            .iter_mut()
            .for_each(|source| declare_utf8(&mut source.text)),
        (Some(Driver::Cpp), Some(interface)) => {
            staged.files.insert(
                "grader_driver.hpp".into(),
                cpp(&mut sources, interface)?.into_bytes(),
            );
        }
        (Some(Driver::Rust), Some(interface)) => {
            staged.files.insert(
                "grader_driver.rs".into(),
                rust(&mut sources[0], interface)?.into_bytes(),
            );
        }
        (_, Some(_)) => {
            return Err(format!(
                "this problem asks for a class in Java, Python, C++ or Rust, not {}",
                language.name
            ));
        }
        (Some(Driver::C), None) => end_void_main_well(&mut sources),
        (_, None) => {}
    }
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

fn lacks_class(source: &Source, interface: &Interface) -> String {
    format!(
        "{}: the class {} is not declared here; check its spelling and its capitals",
        source.name, interface.class
    )
}

/// javac wants a public class in a file of its name.
fn java(sources: &mut [Source], interface: Option<&Interface>) -> Result<String, String> {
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

/// `void main()` leaves whatever was in a register as the exit status, so another `main` calls it.
fn end_void_main_well(sources: &mut Vec<Source>) {
    const CALLER: &str = "void students_main();\nint main(int count, char **words) { students_main(count, words); return 0; }\n";
    let mains = Outline::of(Grammar::C, &sources[0].text).mains;
    if mains.iter().any(|main| main.is_void) {
        mains
            .iter()
            .rev()
            .for_each(|main| sources[0].text.insert_str(main.offset, "students_"));
        sources.push(Source {
            name: "grader_main.c".into(),
            text: CALLER.into(),
        });
    }
}

/// The copy is UTF-8, whatever the original said of itself.
fn declare_utf8(text: &mut String) {
    let mut lines: Vec<&str> = text.splitn(3, '\n').collect();
    for line in lines.iter_mut().take(2) {
        if line.trim_start().starts_with('#')
            && (line.contains("coding:") || line.contains("coding="))
        {
            *line = "#";
        }
    }
    *text = lines.join("\n");
}

fn path_to_class(driver: Driver, source: &Source, interface: &Interface) -> Result<String, String> {
    let outline = Outline::of(driver.grammar(), &source.text);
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

/// The driver goes after the student's code, which so compiles just as it did for them.
fn cpp(sources: &mut Vec<Source>, interface: &Interface) -> Result<String, String> {
    let class = path_to_class(Driver::Cpp, &sources[0], interface)?;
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
    Ok(undefined + &dispatch::cpp(interface, &class))
}

fn rust(source: &mut Source, interface: &Interface) -> Result<String, String> {
    let class = format!("crate{}", path_to_class(Driver::Rust, source, interface)?);
    for main in Outline::of(Grammar::Rust, &source.text).mains.iter().rev() {
        source.text.insert_str(main.offset, "students_");
    }
    let up = "../".repeat(source.name.matches('/').count());
    source.text += &format!(
        "\n#[path = \"{up}grader_driver.rs\"] mod grader_driver; use grader_driver::main;\n"
    );
    Ok(dispatch::rust(interface, &class))
}
