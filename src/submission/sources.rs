//! Puts a program together from the file that it starts in and the helpers that this one needs.

use std::cmp::Reverse;

use super::candidate::Candidate;
use crate::{
    file_name::{base_name, extension, stem},
    language::{Driver, Languages},
    model::{Program, Source},
    problem::interface::Wanted,
    text,
};

/// What a program is put together for.
pub struct Goal<'g> {
    pub languages: &'g Languages,
    pub wanted: &'g Wanted,
    /// The staff's files that start the program, if there are any.
    pub driver: &'g [Candidate<'g>],
    /// Tells the files that belong to no other problem.
    pub is_free: &'g dyn Fn(&Candidate) -> bool,
    /// The files that the TA named, which win over their other versions.
    pub named: &'g [String],
}

impl Goal<'_> {
    /// Whether the staff's driver imports, includes or calls what the file holds.
    pub fn is_driven(&self, file: &Candidate) -> bool {
        let driver = Vec::from_iter(self.driver.iter().filter(|own| {
            own.language.id == file.language.id || own.is_c_family() && file.is_header()
        }));
        match file.language.driver {
            Some(Driver::Java) => file
                .outline
                .types
                .iter()
                .filter(|class| class.scopes.is_empty())
                .any(|class| {
                    driver.iter().any(|own| own.mentions(&class.name))
                        && !driver.iter().any(|own| own.declares(&class.name))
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
                        .any(|own| own.may_need(file) || own.outline.imports.iter().any(is_named))
                    || file.is_c_family() && !file.is_header() && supplies(file, &driver)
            }
        }
    }

    /// Whether the file has a part of the work that the entry lacks, and need not use.
    fn needs_beside(&self, entry: &Candidate, file: &Candidate) -> bool {
        // Java's driver looks for a function in every class.
        let has_more = || {
            self.wanted
                .functions()
                .iter()
                .any(|name| file.defines(name) && !entry.defines(name))
        };
        let are_java = [entry, file]
            .iter()
            .all(|own| own.language.driver == Some(Driver::Java));
        let fits = entry.language.id == file.language.id || entry.is_c_family() && file.is_header();
        (self.is_free)(file)
            && !entry.is_rewrite_of(file)
            && (are_java && has_more() || fits && self.is_driven(file))
    }
}

pub type Files<'c, 'a> = Vec<&'c Candidate<'a>>;

pub fn could_be_meant(files: &[&Candidate]) -> String {
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    format!(
        "{} could each be meant",
        text::shorten(&names.join(" and "), 400)
    )
}

/// Whether a C or C++ file defines something that the chosen files name and lack.
pub fn supplies(file: &Candidate, chosen: &[&Candidate]) -> bool {
    let is_named = |name: &str| {
        text::words(name)
            .all(|word| word == "operator" || chosen.iter().any(|user| user.mentions(word)))
    };
    let is_there = |name: &str| {
        chosen.iter().any(|own| {
            own.outline.linked_functions.contains(name)
                || own.outline.linked_variables.contains(name)
        })
    };
    let mut defined = file
        .outline
        .linked_functions
        .iter()
        .chain(&file.outline.linked_variables);
    defined.any(|name| name != "main" && is_named(name) && !is_there(name))
}

/// A C or C++ file that nothing includes, but that the linker may need.
fn is_linked_unit(
    file: &Candidate,
    chosen: &[&Candidate],
    all: &[&Candidate],
    goal: &Goal,
    linking: Linking,
) -> bool {
    let entry = chosen[0];
    if !file.is_c_family() || file.is_header() || file.language.id != entry.language.id {
        return false;
    }
    let defines_methods = goal
        .wanted
        .class()
        .is_some_and(|class| file.text.contains(&format!("{class}::")));
    let has_own_purpose = !file.outline.mains.is_empty() && !defines_methods || file.is_test(all);
    let implements = |header: &&Candidate| {
        header.is_header()
            && file.uses(header)
            && (file.folder() == header.folder() || (goal.is_free)(file))
    };
    let is_in_reach = linking == Linking::Needed || file.folder() == entry.folder();
    let lies_beside = || goal.wanted.class().is_none() && is_in_reach && (goal.is_free)(file);
    !has_own_purpose && (chosen.iter().any(implements) || lies_beside())
}

/// The leading folders that two files have in common.
pub fn shared_folder<'c>(a: &'c Candidate, b: &Candidate) -> &'c str {
    let parts = a
        .folder()
        .split_inclusive('/')
        .zip(b.folder().split_inclusive('/'));
    &a.name[..parts
        .take_while(|(a, b)| a == b)
        .map(|(part, _)| part.len())
        .sum()]
}

/// Which of the C or C++ files round the entry are linked with it.
#[derive(Clone, Copy, PartialEq)]
enum Linking {
    Needed,
    All,
}

/// Leaves out what the entry does not need, such as a student's own tests, which may not even build.
fn gather<'c, 'a>(
    entry: &'c Candidate<'a>,
    all: &[&'c Candidate<'a>],
    goal: &Goal,
    linking: Linking,
) -> Result<Files<'c, 'a>, String> {
    // Of two versions of a helper, the student's own build took the one nearer to the entry.
    let nearness = |file: &Candidate| {
        (
            goal.named.contains(&file.name),
            shared_folder(entry, file).len(),
            file.folder() == entry.folder(),
        )
    };
    let mut chosen = vec![entry];
    let mut next = 0;
    while let Some(&user) = chosen.get(next) {
        next += 1;
        let is_new = |file: &&Candidate| chosen.iter().all(|taken| taken.name != file.name);
        let is_linked = |file: &Candidate| {
            is_linked_unit(file, &chosen, all, goal, linking)
                && (linking == Linking::All || supplies(file, &chosen))
        };
        let mut wanted: Files = all
            .iter()
            .copied()
            .filter(is_new)
            .filter(|file| {
                user.may_need(file)
                    || is_linked(file)
                    || (next == 1 && goal.needs_beside(entry, file))
            })
            .collect();
        wanted.sort_by_key(|file| (Reverse(nearness(file)), file.name.len()));
        for file in wanted {
            let has_its_place = |taken: &Candidate| {
                base_name(&taken.unnumbered) == base_name(&file.unnumbered)
                    && taken.is_loose_module(&chosen)
                    && file.is_loose_module(&chosen)
            };
            let Some(&taken) = chosen
                .iter()
                .find(|taken| are_versions(taken, file) || has_its_place(taken))
            else {
                chosen.push(file);
                continue;
            };
            if taken.name != entry.name
                && taken.text != file.text
                && nearness(taken) <= nearness(file)
            {
                return Err(could_be_meant(&[taken, file]));
            }
        }
    }
    Ok(chosen)
}

/// Whether two files cannot both be part of one program.
fn are_versions(a: &Candidate, b: &Candidate) -> bool {
    match a.language.driver {
        Some(Driver::Java) => {
            let is_outermost = |file: &Candidate, name| {
                file.outline
                    .find(name)
                    .is_some_and(|own| own.scopes.is_empty())
            };
            let mut types = b
                .outline
                .types
                .iter()
                .map(|declared| declared.name.as_str());
            a.outline.package == b.outline.package
                && types.any(|name| is_outermost(a, name) && is_outermost(b, name))
        }
        Some(Driver::Cpp | Driver::C) => {
            // C++ may overload a name across files; a copy defines most of the same ones.
            let (own, other) = (&a.outline.linked_functions, &b.outline.linked_functions);
            let shared = own
                .intersection(other)
                .filter(|name| *name != "main")
                .count();
            let clash = shared > 0
                && (a.language.driver == Some(Driver::C)
                    || shared * 2 > own.len().min(other.len()));
            base_name(&a.unnumbered) == base_name(&b.unnumbered)
                || (clash && !a.is_header() && !b.is_header() && !a.uses(b) && !b.uses(a))
        }
        _ => a.unnumbered == b.unnumbered,
    }
}

/// The name under which the other files look for this one.
fn name_in_program(file: &Candidate, files: &[&Candidate], root: usize) -> String {
    let asks_for_plain_name =
        |user: &&Candidate| user.may_need(file) && !user.text.contains(base_name(&file.name));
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
fn program(files: &[&Candidate]) -> Program {
    let root = files
        .iter()
        .map(|file| shared_folder(files[0], file).len())
        .min()
        .unwrap_or(0);
    let source = |file: &&Candidate| Source {
        name: name_in_program(file, files, root),
        text: file.text.clone(),
    };
    Program {
        data: Vec::new(),
        language: files[0].language.id.clone(),
        files: files.iter().map(source).collect(),
    }
}

/// The program that starts in `entry`, and after it other ways to read the same work, for when that does not build.
pub fn programs<'a>(
    entry: &Candidate<'a>,
    all: &[&Candidate<'a>],
    goal: &Goal,
) -> Result<Vec<Program>, String> {
    const MOST_LEFT_OUT: usize = 4;
    let files = gather(entry, all, goal, Linking::Needed)?;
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
    let may_be_stray = |file: &&&Candidate| match entry.language.driver {
        Some(Driver::Java) => file.outline.has_errors || file.folder() != entry.folder(),
        _ => file.is_c_family() && !files.iter().any(|user| user.uses(file)),
    };
    for stray in files[1..].iter().filter(may_be_stray).take(MOST_LEFT_OUT) {
        programs.push(program(&Vec::from_iter(
            files.iter().copied().filter(|file| file.name != stray.name),
        )));
    }
    // The staff's files, or a macro, may call what the student's own do not name.
    programs.extend(
        gather(entry, all, goal, Linking::All)
            .ok()
            .filter(|more| more.len() > files.len())
            .map(|more| program(&more)),
    );
    if let Some(language) = entry
        .other_language(goal.languages)
        .filter(|language| language.driver != Some(Driver::C) || goal.wanted.class().is_none())
        .filter(|_| goal.driver.is_empty())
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
    Ok(programs)
}
