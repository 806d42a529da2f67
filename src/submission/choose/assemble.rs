//! Puts a program together from the file that it starts in and the helpers that this one needs.

use super::Candidate;
use crate::{
    file_name::{base_name, extension, stem},
    languages::{Language, Languages, Linking},
    model::{Program, Source},
    problem::interface::{Wanted, spellings},
    source::{Files, Graph, Helper, Origin, Resolution, SourceFile, supplies},
    submission::Proof,
    text,
};

impl SourceFile<'_> {
    /// Whether it defines a function or a method under any spelling of that name.
    pub(super) fn defines(&self, function: &str) -> bool {
        let (names, mut signatures) = (spellings(function), self.outline.signatures.iter());
        signatures.any(|own| own.has_body && names.contains(&own.name))
    }

    /// Whether it holds the class that a problem asks for, or one of the functions.
    pub(super) fn provides(&self, wanted: &Wanted) -> bool {
        wanted.class().is_some_and(|class| self.declares(class))
            || wanted.functions().iter().any(|name| self.defines(name))
    }
}

/// What a program is put together for.
pub struct Goal<'g> {
    pub languages: &'g Languages,
    pub wanted: &'g Wanted,
    /// The staff's files that start the program, if there are any.
    pub driver: &'g [SourceFile<'g>],
    /// Tells the files that belong to no other problem.
    pub is_free: &'g dyn Fn(&SourceFile) -> bool,
    /// The files that the TA named, which win over their other versions.
    pub named: &'g [String],
}

impl Goal<'_> {
    /// Whether the staff's driver imports, includes or calls what the file holds.
    pub fn is_driven(&self, file: &SourceFile) -> bool {
        let driver = Vec::from_iter(self.driver.iter().filter(|own| {
            own.language.id == file.language.id || own.has_linker() && file.is_header()
        }));
        match file.linking() {
            Linking::Classes => file.outermost_types().any(|class| {
                driver.iter().any(|own| own.mentions(class))
                    && !driver.iter().any(|own| own.declares(class))
            }),
            _ => {
                let name = base_name(&file.unnumbered);
                let is_named = |import: &String| {
                    [name, stem(name)]
                        .iter()
                        .any(|own| own.eq_ignore_ascii_case(import))
                };
                let is_replaced = driver
                    .iter()
                    .any(|own| base_name(&own.name) == base_name(&file.unnumbered));
                !is_replaced
                    && driver
                        .iter()
                        .any(|own| own.refers_to(file) || own.outline.imports.iter().any(is_named))
                    || supplies(file, &driver)
            }
        }
    }

    /// Whether the file has a part of the work that the entry lacks, and need not use.
    fn needs_beside(&self, entry: &SourceFile, file: &SourceFile) -> bool {
        // Where functions live in classes, the driver looks for one in every class.
        let has_more = || {
            self.wanted
                .functions()
                .iter()
                .any(|name| file.defines(name) && !entry.defines(name))
        };
        let have_classes = [entry, file]
            .iter()
            .all(|own| own.linking() == Linking::Classes && own.origin != Origin::Given);
        let fits = entry.language.id == file.language.id || entry.has_linker() && file.is_header();
        (self.is_free)(file)
            && !entry.is_rewrite_of(file)
            && (have_classes && has_more() || fits && self.is_driven(file))
    }
}

pub fn could_be_meant(files: &[&SourceFile]) -> String {
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    format!(
        "{} could each be meant",
        text::shorten(&names.join(" and "), 400)
    )
}

/// Why a helper of a program may be the wrong one.
pub struct HelperDoubt {
    cause: String,
    /// The helper lies beside the file that uses it, and its rival is a copy in a folder below.
    is_slight: bool,
}

impl HelperDoubt {
    pub fn about(program: &[Helper]) -> Option<Self> {
        let doubts = program.iter().filter_map(|helper| {
            let (file, rival) = (helper.file, helper.rival?);
            Some(Self {
                cause: format!("{} may be meant in place of {}", rival.name, file.name),
                is_slight: file.folder() == program[helper.user].file.folder()
                    && rival.folder().starts_with(file.folder())
                    && base_name(&rival.unnumbered) == base_name(&file.unnumbered),
            })
        });
        doubts.min_by_key(|doubt| doubt.is_slight)
    }

    pub fn apply(self, candidate: &mut Candidate) {
        match self.is_slight {
            true => candidate.require(Proof::FullMarks, self.cause),
            false => candidate.withhold(self.cause),
        }
    }
}

/// A file that nothing includes, but that the linker may need.
fn is_linked_unit(
    file: &SourceFile,
    chosen: &[&SourceFile],
    all: &[&SourceFile],
    goal: &Goal,
    breadth: Breadth,
) -> bool {
    let entry = chosen[0];
    if !file.has_linker() || file.is_header() || file.language.id != entry.language.id {
        return false;
    }
    let defines_methods = goal
        .wanted
        .class()
        .is_some_and(|class| file.text.contains(&format!("{class}::")));
    let has_own_purpose = !file.outline.mains.is_empty() && !defines_methods || file.is_test(all);
    let implements = |header: &&SourceFile| {
        header.is_header()
            && file.imports(header)
            && (file.folder() == header.folder() || (goal.is_free)(file))
    };
    let is_in_reach = breadth == Breadth::Needed || file.folder() == entry.folder();
    let lies_beside = || goal.wanted.class().is_none() && is_in_reach && (goal.is_free)(file);
    !has_own_purpose && (chosen.iter().any(implements) || lies_beside())
}

/// Whether the compiler may want a file that nothing names, as Kotlin's does. Only a language without a grammar
/// leaves that open.
fn may_be_compiled_along(file: &SourceFile, entry: &SourceFile, goal: &Goal) -> bool {
    entry.language.grammar().is_none()
        && file.language.id == entry.language.id
        && file.folder() == entry.folder()
        && !file.is_named_as_test()
        && (goal.is_free)(file)
}

/// Which of the files round the entry are built with it.
#[derive(Clone, Copy, PartialEq)]
enum Breadth {
    Needed,
    All,
}

/// Leaves out what the entry does not need, such as a student's own tests, which may not even build. Gives the
/// files, and any doubt about them.
fn gather<'c>(
    entry: &'c SourceFile<'c>,
    graph: &Graph<'c>,
    goal: &Goal,
    breadth: Breadth,
) -> Result<(Files<'c>, Option<HelperDoubt>), String> {
    let may_link = |file: &SourceFile, chosen: &[&SourceFile]| {
        is_linked_unit(file, chosen, &graph.files, goal, breadth)
    };
    let how = Resolution {
        preferred: goal.named,
        is_free: goal.is_free,
        may_link: &may_link,
        belongs: &|file, chosen| {
            let is_in_reach = || may_link(file, chosen) || may_be_compiled_along(file, entry, goal);
            goal.needs_beside(entry, file) || breadth == Breadth::All && is_in_reach()
        },
    };
    match graph.resolve(&[entry], &how) {
        Ok(program) => {
            let files = Graph::new(program.iter().map(|helper| helper.file));
            let files = match entry.language.grammar() {
                Some(_) => files.files,
                None => files.users_first(),
            };
            Ok((files, HelperDoubt::about(&program)))
        }
        Err(versions) => Err(could_be_meant(&versions)),
    }
}

/// The entry, and all that it needs.
pub fn sources_of<'c>(
    entry: &'c SourceFile<'c>,
    graph: &Graph<'c>,
    goal: &Goal,
) -> Result<Files<'c>, String> {
    gather(entry, graph, goal, Breadth::Needed).map(|(files, _)| files)
}

/// The language that a file may really be in, where its ending misleads.
fn other_language<'l>(file: &SourceFile, goal: &Goal<'l>) -> Option<&'l Language> {
    let id = file
        .language
        .built_in()?
        .other_language_of(file, goal.wanted)?;
    goal.languages
        .all()
        .iter()
        .find(|language| language.is_based_on(id))
}

/// The name under which the other files look for this one.
fn name_in_program(file: &SourceFile, files: &[&SourceFile], root: usize) -> String {
    let asks_for_plain_name =
        |user: &&SourceFile| user.refers_to(file) && !user.text.contains(base_name(&file.name));
    let name = if files.iter().any(asks_for_plain_name) {
        &file.unnumbered
    } else {
        &file.name
    };
    // `#include "uf.h"` finds a header that the student's IDE kept in another folder.
    let with_folder = format!("/{}\"", base_name(name));
    let is_loose_header =
        file.is_header() && files.iter().all(|user| !user.text.contains(&with_folder));
    if is_loose_header {
        base_name(name).to_owned()
    } else if file.is_loose_module(files) {
        format!("{}{}", &files[0].folder()[root..], base_name(name))
    } else {
        name[root..].to_owned()
    }
}

/// Names are made relative to the folder that the files share, so wrappers change nothing.
fn program(files: &[&SourceFile]) -> Program {
    let root = files
        .iter()
        .map(|file| files[0].shared_folder(file).len())
        .min()
        .unwrap_or(0);
    let source = |file: &&SourceFile| Source {
        name: name_in_program(file, files, root),
        text: file.text.clone(),
    };
    let package = outer_package(files, &files[0].name[..root]);
    Program {
        data: Vec::new(),
        language: files[0].language.id.clone(),
        files: files.iter().map(source).chain(package).collect(),
    }
}

/// On a search path, code in `src/` may import its own files as `src.util`, since an IDE runs it from the folder above. This module
/// stands for that package.
fn outer_package(files: &[&SourceFile], root: &str) -> Option<Source> {
    let package = base_name(root.trim_end_matches('/'));
    let search_path = files[0].language.modules().search_path.as_ref()?;
    let is_imported = !(search_path.is_standard_module)(package)
        && files
            .iter()
            .any(|file| file.outline.imports.contains(package))
        && files
            .iter()
            .all(|file| !file.name[root.len()..].starts_with(package));
    is_imported.then(|| Source {
        name: format!("{package}.{}", files[0].language.extensions[0]),
        text: search_path.own_folder_as_package.into(),
    })
}

/// The program that starts in `entry`, and after it other ways to read the same work, for when that does not build.
pub fn candidate<'a>(
    entry: &'a SourceFile<'a>,
    all: &Graph<'a>,
    goal: &Goal,
) -> Result<Candidate<'a>, String> {
    const MAX_LEFT_OUT: usize = 4;
    let (files, doubt) = gather(entry, all, goal, Breadth::Needed)?;
    if let Some(unused) = goal
        .named
        .iter()
        .find(|name| files.iter().all(|file| file.name != **name))
    {
        return Err(format!(
            "the overrides name {unused} too, which {} does not use",
            entry.name
        ));
    }
    let mut programs = vec![program(&files)];
    // A file may have come along by a chance likeness of names.
    let may_be_stray = |file: &&&SourceFile| match entry.linking() {
        Linking::Classes => {
            file.outline.has_errors
                || file.folder() != entry.folder()
                || !files.iter().any(|user| user.imports(file))
        }
        Linking::Words | Linking::Packages => true,
        _ => file.has_linker() && !files.iter().any(|user| user.imports(file)),
    };
    for stray in files[1..].iter().filter(may_be_stray).take(MAX_LEFT_OUT) {
        programs.push(program(&Vec::from_iter(
            files.iter().copied().filter(|file| file.name != stray.name),
        )));
    }
    // The staff's files, or a macro, may call what the student's own do not name.
    programs.extend(
        gather(entry, all, goal, Breadth::All)
            .ok()
            .filter(|(more, _)| more.len() > files.len())
            .map(|(more, _)| program(&more)),
    );
    if goal.driver.is_empty()
        && let Some(language) = other_language(entry, goal)
    {
        let mut other = Program {
            language: language.id.clone(),
            ..programs[0].clone()
        };
        for file in other
            .files
            .iter_mut()
            .filter(|file| extension(&file.name) == extension(&entry.name))
        {
            file.name = format!(
                "{}{}",
                &file.name[..file.name.len() - extension(&entry.name).len()],
                language.extensions[0]
            );
        }
        programs.push(other);
    }
    let mut candidate = Candidate::new(files, programs);
    if let Some(doubt) = doubt {
        doubt.apply(&mut candidate);
    }
    Ok(candidate)
}
