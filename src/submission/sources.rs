//! Puts a program together from the file that it starts in and the helpers that this one needs.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    language::{
        Driver, Language, Languages, base_name,
        outline::{self, Outline, pattern},
        stem,
    },
    model::{Program, Source},
    problem::Tool,
    text,
};

pub struct Candidate<'a> {
    pub name: String,
    pub text: String,
    pub language: &'a Language,
    pub outline: Outline,
}

impl<'a> Candidate<'a> {
    pub fn new(languages: &'a Languages, name: &str, bytes: &[u8]) -> Option<Self> {
        let language = languages.of_source(name)?;
        let text = text::decode(bytes);
        Some(Self { name: name.to_owned(), outline: Outline::of(language.driver, &text), text, language })
    }

    fn folder(&self) -> &str {
        &self.name[..self.name.len() - base_name(&self.name).len()]
    }

    fn is_header(&self) -> bool {
        self.language.accompanies(&self.name)
    }

    /// Canvas turns a second `helper.py` into `helper-1.py`.
    fn unnumbered(&self) -> String {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(-[0-9]{1,2}| ?\([0-9]{1,2}\))(\.[^./]+)$"));
        NUMBER.replace(&self.name, "$2").into_owned()
    }

    /// Whether this file imports, includes or names what `other` holds.
    pub fn uses(&self, other: &Self) -> bool {
        let other_name = other.unnumbered();
        let names = [base_name(&other.name), base_name(&other_name)];
        let mentions = |word: &str| self.outline.words.contains(word);
        let declared =
            || other.outline.types.iter().filter(|declared| declared.scopes.is_empty()).map(|declared| &declared.name);
        match self.language.driver {
            _ if self.name == other.name => false,
            Some(Driver::C | Driver::Cpp) => outline::includes(&self.text).any(|name| names.contains(&name)),
            _ if self.language.id != other.language.id => false,
            Some(Driver::Java) => declared().any(|name| mentions(name) && self.outline.find(name).is_none()),
            Some(Driver::Python | Driver::Rust) => {
                let is_import =
                    |line: &&str| ["import ", "mod ", "include!", "#[path"].iter().any(|word| line.contains(word));
                let module = match stem(&other_name) {
                    "__init__" | "mod" => base_name(other.folder().trim_end_matches('/')),
                    module => module,
                };
                let imports =
                    |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == module);
                self.text.lines().filter(is_import).any(imports)
            }
            None => self.text.contains(stem(&other_name)),
        }
    }

    /// A C or C++ file that nothing includes, and that may define what a header declares.
    fn is_linked_unit(&self, class: Option<&str>) -> bool {
        let defines_methods = class.is_some_and(|class| self.text.contains(&format!("{class}::")));
        matches!(self.language.driver, Some(Driver::C | Driver::Cpp))
            && !self.is_header()
            && (self.outline.mains.is_empty() || defines_methods)
    }
}

/// The one file to start from, or the names of those that could be meant.
pub fn choose_entry<'c, 'a>(
    mut choices: Vec<&'c Candidate<'a>>,
    declares_class: bool,
) -> Result<&'c Candidate<'a>, Vec<String>> {
    // Copies of one file leave nothing to guess.
    choices.sort_by_key(|choice| (choice.name.len(), &choice.name));
    let all = choices.clone();
    choices.retain(|choice| {
        all.iter().find(|first| first.text == choice.text).is_some_and(|first| first.name == choice.name)
    });
    if !declares_class {
        let all = choices.clone();
        let is_test = |choice: &Candidate| {
            stem(&choice.name).to_lowercase().starts_with("test") || stem(&choice.name).ends_with("Test")
        };
        let has_entry_name = |choice: &Candidate| stem(&choice.name) == "__main__";
        let lacks_main = |choice: &Candidate| {
            choice.language.driver.is_some_and(|driver| driver != Driver::Python) && choice.outline.mains.is_empty()
        };
        let is_helper = |choice: &Candidate| all.iter().any(|other| !is_test(other) && other.uses(choice));
        let rules: [&dyn Fn(&Candidate) -> bool; 4] =
            [&has_entry_name, &|choice| !lacks_main(choice), &|choice| !is_test(choice), &|choice| !is_helper(choice)];
        for rule in rules {
            if choices.iter().any(|choice| rule(choice)) {
                choices.retain(|choice| rule(choice));
            }
        }
    }
    match choices[..] {
        [only] => Ok(only),
        _ => Err(choices.iter().map(|choice| choice.name.clone()).collect()),
    }
}

/// Leaves out what the entry does not need, such as a student's own tests, which may not even build.
/// `is_free` tells the files that belong to no other problem.
pub fn gather<'c, 'a>(
    entry: &'c Candidate<'a>,
    all: &'c [Candidate<'a>],
    class: Option<&str>,
    is_free: impl Fn(&Candidate) -> bool,
) -> Result<Vec<&'c Candidate<'a>>, Vec<String>> {
    let mut chosen = vec![entry];
    let mut next = 0;
    while let Some(&user) = chosen.get(next) {
        next += 1;
        let is_unit = |other: &Candidate| {
            let same_family = other.language.id == entry.language.id;
            let implements = || chosen.iter().any(|header| header.is_header() && other.uses(header));
            same_family
                && other.is_linked_unit(class)
                && (implements() || class.is_none() && is_free(other) && other.folder() == entry.folder())
        };
        let is_new = |other: &&Candidate| chosen.iter().all(|taken| taken.name != other.name);
        let mut wanted: Vec<&Candidate> =
            all.iter().filter(is_new).filter(|other| user.uses(other) || is_unit(other)).collect();
        // Of two versions of a helper, the one nearer to the entry is the one that the student's own build took.
        let distance = |other: &Candidate| {
            usize::MAX - crate::check::common_prefix(other.folder().as_bytes(), entry.folder().as_bytes())
        };
        wanted.sort_by_key(|other| (distance(other), other.folder().len(), other.name.len()));
        for other in wanted {
            match chosen.iter().find(|taken| are_versions(taken, other, class)) {
                None => chosen.push(other),
                Some(taken)
                    if taken.text != other.text && taken.folder() == other.folder() && taken.name != entry.name =>
                {
                    return Err(vec![taken.name.clone(), other.name.clone()]);
                }
                Some(_) => {}
            }
        }
    }
    Ok(chosen)
}

/// Whether two files cannot both be part of one program.
fn are_versions(a: &Candidate, b: &Candidate, class: Option<&str>) -> bool {
    let same_name = base_name(&a.unnumbered()) == base_name(&b.unnumbered());
    match a.language.driver {
        Some(Driver::Java) => {
            let is_about = |file: &Candidate, other: &Candidate| {
                other.outline.find(stem(&file.unnumbered())).is_some_and(|own| own.scopes.is_empty())
            };
            a.outline.package == b.outline.package && (a.text == b.text || is_about(b, a) && is_about(b, b))
        }
        Some(Driver::Cpp | Driver::C) => {
            let defines = |file: &Candidate| {
                let constructor = class.map(|class| format!("{class}::{class}"));
                !file.is_header() && constructor.is_some_and(|constructor| file.text.contains(&constructor))
            };
            same_name || defines(a) && defines(b)
        }
        _ => a.unnumbered() == b.unnumbered(),
    }
}

/// Names are made relative to the folder that the files share, so wrappers change nothing.
pub fn program(files: &[&Candidate]) -> Program {
    let entry = files[0];
    let shared =
        files.iter().map(|file| crate::check::common_prefix(file.folder().as_bytes(), entry.folder().as_bytes())).min();
    let root = entry.name.as_bytes()[..shared.unwrap_or(0)]
        .iter()
        .rposition(|&byte| byte == b'/')
        .map_or(0, |slash| slash + 1);
    let source = |file: &&Candidate| {
        let is_asked_for = |other: &&Candidate| other.uses(file) && !other.text.contains(base_name(&file.name));
        let name = if files.iter().any(is_asked_for) { file.unnumbered() } else { file.name.clone() };
        Source { name: name[root..].to_owned(), text: file.text.clone() }
    };
    let mut sources: Vec<Source> = files.iter().map(source).collect();
    // `#include "uf.h"` finds a header that the student's IDE kept in another folder.
    for source in sources.iter_mut().filter(|source| entry.language.accompanies(&source.name)) {
        let has_path = |file: &&Candidate| file.text.contains(&format!("/{}\"", base_name(&source.name)));
        if !files.iter().any(has_path) {
            source.name = base_name(&source.name).to_owned();
        }
    }
    Program { language: entry.language.id.clone(), files: sources }
}

pub fn could_be_meant(names: &[String]) -> String {
    format!("{} could each be meant; keep one", text::shorten(&names.join(" and "), 400))
}

/// A problem's own program: a solution, a checker, a generator.
pub fn program_of_tool(languages: &Languages, tool: &Tool, class: Option<&str>) -> Result<Program, String> {
    let all: Vec<Candidate> =
        tool.files.iter().filter_map(|file| Candidate::new(languages, &file.name, &file.bytes)).collect();
    let declares = |file: &&Candidate| class.is_some_and(|class| file.outline.find(class).is_some());
    let declaring: Vec<&Candidate> = all.iter().filter(declares).filter(|file| !file.is_header()).collect();
    let is_declared = !declaring.is_empty();
    let choices = if is_declared { declaring } else { all.iter().filter(|file| !file.is_header()).collect() };
    if choices.is_empty() {
        return Err("it is in no language that this workspace knows; add one under languages/".into());
    }
    let files = choose_entry(choices, is_declared).and_then(|entry| gather(entry, &all, class, |_| true));
    files.map(|files| program(&files)).map_err(|names| could_be_meant(&names))
}
