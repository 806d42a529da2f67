//! Puts a program together from the file that it starts in and the helpers that this one needs.

use std::cmp::Reverse;

use super::{candidate::Candidate, claims::names};
use crate::{
    language::{Driver, Languages, base_name, stem},
    model::{Program, Source},
    problem::Tool,
    text,
};

/// What a program is put together for.
pub struct Goal<'g> {
    /// The problem's name; empty for a tool.
    pub problem: &'g str,
    pub class: Option<&'g str>,
    /// Tells the files that belong to no other problem.
    pub is_free: &'g dyn Fn(&Candidate) -> bool,
}

type Files<'c, 'a> = Vec<&'c Candidate<'a>>;

fn could_be_meant(files: &[&Candidate]) -> String {
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    format!(
        "{} could each be meant; keep one",
        text::shorten(&names.join(" and "), 400)
    )
}

/// Copies of one file leave nothing to guess.
fn without_copies<'c, 'a>(mut files: Files<'c, 'a>) -> Files<'c, 'a> {
    files.sort_by_key(|file| (file.name.len(), &file.name));
    let mut distinct: Files = Vec::new();
    for file in files {
        if distinct.iter().all(|kept| kept.text != file.text) {
            distinct.push(file);
        }
    }
    distinct
}

/// Drops the files that cannot be where a program starts. A rule that would leave none is passed over.
fn likely_starts<'c, 'a>(all: Files<'c, 'a>, problem: &str) -> Files<'c, 'a> {
    let is_called_main = |file: &Candidate| stem(&file.unnumbered).eq_ignore_ascii_case("main");
    // A benchmark that imports `sum.py` does not make a helper of it.
    let stands_alone = |file: &Candidate| {
        file.can_start() && (is_called_main(file) || names(stem(&file.name), problem))
    };
    let is_helper = |file: &Candidate| {
        let mut users = all
            .iter()
            .filter(|user| !user.is_named_as_test() && user.uses(file));
        users.any(|user| is_called_main(user) || !stands_alone(file))
    };
    let rules: [&dyn Fn(&Candidate) -> bool; 4] = [
        &|file| stem(&file.name) == "__main__",
        &|file| !file.lacks_main(),
        &|file| !file.is_test(&all),
        &|file| !is_helper(file),
    ];
    rules.iter().fold(all.clone(), |left, rule| {
        let kept: Files = left.iter().copied().filter(|file| rule(file)).collect();
        if kept.is_empty() { left } else { kept }
    })
}

/// The one file of `choices` to start from.
pub fn choose_entry<'c, 'a>(
    choices: Files<'c, 'a>,
    goal: &Goal,
) -> Result<&'c Candidate<'a>, String> {
    let declares = |file: &&Candidate| goal.class.is_some_and(|class| file.declares(class));
    let declaring: Files = choices.iter().copied().filter(declares).collect();
    let left = match declaring.is_empty() {
        true => likely_starts(without_copies(choices), goal.problem),
        false => without_copies(declaring),
    };
    match left[..] {
        [only] => Ok(only),
        _ => Err(could_be_meant(&left)),
    }
}

/// A C or C++ file that nothing includes, but that the linker needs.
fn is_linked_unit(file: &Candidate, chosen: &[&Candidate], all: &[Candidate], goal: &Goal) -> bool {
    let entry = chosen[0];
    if !file.is_c_family() || file.is_header() || file.language.id != entry.language.id {
        return false;
    }
    let defines_methods = goal
        .class
        .is_some_and(|class| file.text.contains(&format!("{class}::")));
    let has_own_purpose =
        !file.outline.mains.is_empty() && !defines_methods || file.is_test(&Vec::from_iter(all));
    let implements = |header: &&Candidate| {
        header.is_header()
            && file.uses(header)
            && (file.folder() == header.folder() || (goal.is_free)(file))
    };
    let lies_beside =
        || goal.class.is_none() && file.folder() == entry.folder() && (goal.is_free)(file);
    !has_own_purpose && (chosen.iter().any(implements) || lies_beside())
}

/// The leading folders that two files have in common.
fn shared_folder<'c>(a: &'c Candidate, b: &Candidate) -> &'c str {
    let parts = a
        .folder()
        .split_inclusive('/')
        .zip(b.folder().split_inclusive('/'));
    &a.name[..parts
        .take_while(|(a, b)| a == b)
        .map(|(part, _)| part.len())
        .sum()]
}

/// Leaves out what the entry does not need, such as a student's own tests, which may not even build.
fn gather<'c, 'a>(
    entry: &'c Candidate<'a>,
    all: &'c [Candidate<'a>],
    goal: &Goal,
) -> Result<Files<'c, 'a>, String> {
    // Of two versions of a helper, the student's own build took the one nearer to the entry.
    let nearness = |file: &Candidate| {
        (
            shared_folder(entry, file).len(),
            file.folder() == entry.folder(),
        )
    };
    let mut chosen = vec![entry];
    let mut next = 0;
    while let Some(&user) = chosen.get(next) {
        next += 1;
        let is_new = |file: &&Candidate| chosen.iter().all(|taken| taken.name != file.name);
        let is_needed =
            |file: &&Candidate| user.may_need(file) || is_linked_unit(file, &chosen, all, goal);
        let mut wanted: Files = all.iter().filter(is_new).filter(is_needed).collect();
        wanted.sort_by_key(|file| (Reverse(nearness(file)), file.name.len()));
        for file in wanted {
            let Some(&taken) = chosen
                .iter()
                .find(|taken| are_versions(taken, file, goal.class))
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
fn are_versions(a: &Candidate, b: &Candidate, class: Option<&str>) -> bool {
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
            let defines_constructor = |file: &Candidate| {
                !file.is_header()
                    && class.is_some_and(|class| file.text.contains(&format!("{class}::{class}")))
            };
            base_name(&a.unnumbered) == base_name(&b.unnumbered)
                || defines_constructor(a) && defines_constructor(b)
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
        base_name(name)
    } else {
        &name[root..]
    }
    .to_owned()
}

/// Names are made relative to the folder that the files share, so wrappers change nothing.
pub fn program<'a>(
    entry: &Candidate<'a>,
    all: &[Candidate<'a>],
    goal: &Goal,
) -> Result<Program, String> {
    let files = gather(entry, all, goal)?;
    let root = files
        .iter()
        .map(|file| shared_folder(entry, file).len())
        .min()
        .unwrap_or(0);
    let source = |file: &&Candidate| Source {
        name: name_in_program(file, &files, root),
        text: file.text.clone(),
    };
    Ok(Program {
        language: entry.language.id.clone(),
        files: files.iter().map(source).collect(),
    })
}

/// A problem's own program: a solution, a checker, a generator.
pub fn program_of_tool(
    languages: &Languages,
    tool: &Tool,
    class: Option<&str>,
) -> Result<Program, String> {
    let all: Vec<Candidate> = tool
        .files
        .iter()
        .filter_map(|file| Candidate::new(languages, &file.name, &file.bytes))
        .collect();
    let may_start =
        |file: &&Candidate| !file.is_header() || class.is_some_and(|class| file.declares(class));
    let choices: Files = all.iter().filter(may_start).collect();
    if choices.is_empty() {
        return Err(
            "it is in no language that this workspace knows; add one under languages/".into(),
        );
    }
    let goal = Goal {
        problem: "",
        class,
        is_free: &|_| true,
    };
    program(choose_entry(choices, &goal)?, &all, &goal)
}
