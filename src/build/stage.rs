//! Lays out a program's files for its compiler: renamed copies, the problem's own files, the driver.

use std::collections::BTreeMap;

use super::{Target, fit::Code, glue::Glue, staff_driver::StaffDriver};
use crate::{
    file_name::{base_name, extension, stem, unnumbered},
    languages::{Language, Linking},
    model::{Program, Source},
    problem::{LibFile, interface::Interface},
    syntax::Grammar,
    text,
};

#[derive(Debug, Default)]
pub struct Staged {
    pub files: BTreeMap<String, Vec<u8>>,
    pub main: String,
    /// What the compiler is given.
    pub sources: Vec<String>,
    /// The class to start from, in a language that starts one.
    pub entry: String,
    /// Written beside the files, anew for each try.
    pub glue: Option<Glue>,
    /// For each of the interface's methods, its name in this program.
    pub spellings: Vec<String>,
    /// The staff's files, whose lines tell a student nothing.
    pub driver_names: Vec<String>,
}

impl Staged {
    /// Those whose lines a message may name.
    pub fn told_files(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        let files = self.files.iter();
        files.filter(|(name, _)| !name.starts_with("grader_") && !self.driver_names.contains(name))
    }

    pub fn own_sources(&self, target: &Target, program: &Program) -> Vec<Source> {
        let is_lib = |name: &str| {
            let has_own = program.files.iter().any(|own| own.name == name);
            target
                .lib
                .iter()
                .any(|lib| lib.file.name == name && (lib.include.is_some() || !has_own))
        };
        let source = |(name, bytes): (&String, &Vec<u8>)| Source {
            name: name.clone(),
            text: String::from_utf8_lossy(bytes).into_owned(),
        };
        self.told_files()
            .filter(|(name, _)| !is_lib(name))
            .map(source)
            .collect()
    }
}

/// A program on its way to the compiler.
pub struct Staging<'s> {
    pub language: &'s Language,
    /// The first is the start.
    pub sources: Vec<Source>,
    pub staged: Staged,
    pub interface: Option<&'s Interface>,
    /// How many of the first sources are the staff's driver.
    pub driver_files: usize,
    /// How many of the sources are the student's, where there is no driver.
    pub own_files: usize,
    pub lib: &'s [LibFile],
}

impl Staging<'_> {
    /// The sources, and after them the problem's headers.
    pub fn code(&self, grammar: &'static Grammar) -> Code {
        let is_header =
            |name: &str| self.language.accompanies(name) && extension(name).starts_with('h');
        let headers = self.staged.files.iter().filter(|(name, _)| is_header(name));
        let headers =
            headers.filter_map(|(name, bytes)| Some((name.as_str(), str::from_utf8(bytes).ok()?)));
        Code::parse(
            grammar,
            self.sources
                .iter()
                .map(|source| (source.name.as_str(), source.text.as_str()))
                .chain(headers),
        )
    }

    /// An alias or a macro may declare the class, which only the compiler can tell.
    pub fn check_class(&self, code: &Code) -> Result<(), String> {
        match self
            .interface
            .and_then(|interface| interface.class.as_ref())
        {
            Some(class) if !code.0[0].1.words.contains(class) => {
                Err(lacks_class(&self.sources[0], class))
            }
            _ => Ok(()),
        }
    }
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

pub fn is_source(language: &Language, name: &str) -> bool {
    language
        .extensions
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension(name)))
}

/// A package's included file starts the program if it has the entry's name, or the only `main`.
fn is_included_start(language: &Language, included: &Source, own: &[Source]) -> bool {
    let has_main = |source: &Source| !language.outline(&source.text).mains.is_empty();
    let has_entry_name = match language.linking() {
        Linking::Classes => stem(&included.name) == "Main" && has_main(included),
        _ => stem(&included.name).trim_matches('_') == "main",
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
        let is_library = target
            .library_files
            .iter()
            .any(|own| own.name == *name && own.bytes == *bytes);
        let is_for_us = lib
            .include
            .as_ref()
            .is_none_or(|code| language.is_called(code) || code == "default" && !has_own_folder);
        if is_library || !is_for_us {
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
    let (mut staged, own_files) = (Staged::default(), sources.len());
    let driver = StaffDriver::in_language(language, target.driver);
    let driver_files = driver.map_or(0, |driver| {
        driver.take_the_lead(target, &mut sources, &mut staged)
    });
    add_lib(language, target, &mut sources, &mut staged);
    if let Some(built_in) = language.built_in() {
        let others = Vec::from_iter(staged.files.keys().map(String::as_str));
        built_in.correct_paths(&mut sources, &others);
    }
    if sources.is_empty() {
        return Err("there is no source file".into());
    }

    if let Some(words) = target
        .interface
        .and_then(|interface| language.cannot_take(interface))
    {
        return Err(words);
    }
    let mut staging = Staging {
        language,
        sources,
        staged,
        interface: target.interface,
        driver_files,
        own_files,
        lib: target.lib,
    };
    if let Some(built_in) = language.built_in() {
        if let Some(interface) = target.interface {
            staging.staged.spellings = staging.code(built_in.grammar()).spellings(interface);
        }
        built_in.stage(&mut staging)?;
    }
    let Staging {
        sources,
        mut staged,
        ..
    } = staging;
    staged.main = sources[0].name.clone();
    let included: Vec<String> = sources
        .iter()
        .filter(|_| language.linking() == Linking::Headers)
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
    // A compiler that cares for the order, as OCaml's and Fortran's do, wants each file before those that use it.
    if language.linking() == Linking::Words {
        staged.sources.reverse();
    }
    staged.files.extend(
        sources
            .into_iter()
            .map(|source| (source.name, source.text.into_bytes())),
    );
    Ok(staged)
}

pub fn lacks_class(source: &Source, class: &str) -> String {
    format!(
        "{}: the class {class} is not declared here; check its spelling and its capitals",
        source.name
    )
}
