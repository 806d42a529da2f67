//! Stages a program: lays out the files of its build folder in memory, before a compiler runs.
//!
//! They are the student's sources under safe names, the problem's `lib/` and `driver/`, and any generated glue.

use std::collections::BTreeMap;

use super::{Target, glue::Glue, outlines::Code, staff_driver::StaffDriver};
use crate::{
    file_name::{base_name, extension, stem, unnumbered},
    languages::{Language, Linking},
    model::{Program, Source},
    problem::{LibFile, interface::Interface},
    syntax::Grammar,
    text,
};

/// The files of a build, and the values that its commands need.
#[derive(Debug, Default)]
pub struct Staged {
    /// The content of each file, by its path in the build folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The path of the main file.
    pub main: String,
    /// The paths that the compiler is given.
    pub sources: Vec<String>,
    /// The class to start from, in a language that starts one.
    pub entry: String,
    /// The generated glue, which is written again for each attempt to compile.
    pub glue: Option<Glue>,
    /// For each of the interface's methods, its name in this program.
    pub spellings: Vec<String>,
    /// The staff's files, whose lines tell a student nothing.
    pub driver_names: Vec<String>,
}

impl Staged {
    /// Lists the files whose lines a message may name, which excludes generated files and the staff's driver.
    pub fn reportable_files(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        let files = self.files.iter();
        files.filter(|(name, _)| !name.starts_with("grader_") && !self.driver_names.contains(name))
    }

    /// Returns the student's files as they were staged, without the problem's.
    pub fn student_sources(&self, target: &Target, program: &Program) -> Vec<Source> {
        let is_lib = |name: &str| {
            let has_own = program.files.iter().any(|file| file.name == name);
            target
                .lib
                .iter()
                .any(|lib| lib.file.name == name && (lib.include.is_some() || !has_own))
        };
        let source = |(name, bytes): (&String, &Vec<u8>)| Source {
            name: name.clone(),
            text: String::from_utf8_lossy(bytes).into_owned(),
        };
        self.reportable_files()
            .filter(|(name, _)| !is_lib(name))
            .map(source)
            .collect()
    }
}

/// A program that is being staged. A built-in language changes it to suit its compiler and its driver.
pub struct Staging<'s> {
    pub language: &'s Language,
    /// The sources, with the main file first.
    pub sources: Vec<Source>,
    pub staged: Staged,
    pub interface: Option<&'s Interface>,
    /// How many of the first sources are the staff's driver.
    pub driver_file_count: usize,
    /// How many of the sources are the student's, where there is no driver.
    pub student_file_count: usize,
    pub lib: &'s [LibFile],
}

impl Staging<'_> {
    /// Parses the sources, and after them the problem's headers.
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

    /// Fails if the main file never mentions the interface's class. A mention is enough, since an alias or a macro may
    /// declare the class, which only the compiler can tell.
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

/// Turns a student's file name into a path that stays inside the build folder, and is safe in a command line.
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

/// Whether a file has one of the language's source extensions. A header does not.
pub fn is_source(language: &Language, name: &str) -> bool {
    language
        .extensions
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension(name)))
}

/// Whether a file from a Kattis package's `include/` is the main file: it has the usual name, or the only `main`.
fn is_included_main(language: &Language, included: &Source, student_sources: &[Source]) -> bool {
    let has_main = |source: &Source| !language.outline(&source.text).mains.is_empty();
    let has_entry_name = match language.linking() {
        Linking::Classes => stem(&included.name) == "Main" && has_main(included),
        _ => stem(&included.name).trim_matches('_') == "main",
    };
    has_entry_name || (has_main(included) && !student_sources.iter().any(has_main))
}

/// Adds the problem's files to the build. A file from a Kattis package's `include/` replaces the student's file of the
/// same name. Clashes with `lib/` were settled when the student's files were chosen.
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
            .any(|file| file.name == *name && file.bytes == *bytes);
        let is_for_language = lib
            .include
            .as_ref()
            .is_none_or(|code| language.is_called(code) || code == "default" && !has_own_folder);
        if is_library || !is_for_language {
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
            let starts = lib.include.is_some() && is_included_main(language, &source, sources);
            sources.insert(if starts { 0 } else { sources.len() }, source);
        }
    }
}

/// Stages a program for a problem. `Err` is the student's compile error.
pub fn stage(language: &Language, target: &Target, program: &Program) -> Result<Staged, String> {
    let mut sources: Vec<Source> = program
        .files
        .iter()
        .map(|file| Source {
            name: safe_path(&file.name),
            text: file.text.clone(),
        })
        .collect();
    let (mut staged, student_file_count) = (Staged::default(), sources.len());
    let driver = StaffDriver::in_language(language, target.driver);
    let driver_file_count = driver.map_or(0, |driver| {
        driver.prepend_to(target, &mut sources, &mut staged)
    });
    add_lib(language, target, &mut sources, &mut staged);
    if let Some(built_in) = language.built_in() {
        let others = Vec::from_iter(staged.files.keys().map(String::as_str));
        built_in.correct_paths(&mut sources, &others);
    }
    if sources.is_empty() {
        return Err("there is no source file".into());
    }

    if let Some(error) = target
        .interface
        .and_then(|interface| language.cannot_take(interface))
    {
        return Err(error);
    }
    let mut staging = Staging {
        language,
        sources,
        staged,
        interface: target.interface,
        driver_file_count,
        student_file_count,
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
    let mut included = Vec::new();
    if language.linking() == Linking::Headers {
        for source in &sources {
            included.extend(language.outline(&source.text).imports);
        }
    }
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
    // `Words` means a language that has no grammar here. Its compiler may need each file before those that use it, as
    // OCaml's and Fortran's do, so the main file goes last.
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

/// Writes the compile error for a source that does not declare the interface's class.
pub fn lacks_class(source: &Source, class: &str) -> String {
    format!(
        "{}: the class {class} is not declared here; check its spelling and its capitals",
        source.name
    )
}
