//! Decides which files of a hand-in could be a program's main file.
//!
//! Names and content are used only to rule files out. Each file that remains becomes a candidate, and the judge chooses
//! among them by building and running.

use super::{
    Candidate,
    assemble::{self, Requirements, could_be_meant},
};
use crate::{
    file_name::{base_name, stem},
    languages::{Languages, Linking},
    model::{DataFile, Program},
    problem::{File, Problem, Tool},
    source::{Files, Graph, SourceFile},
    submission::data::may_be_data,
    text,
};

/// With more candidate main files than this, the TA is asked instead of trying each one.
const MAX_CANDIDATES: usize = 12;

/// Keeps the files that pass the test, unless none does.
fn narrow<'c>(files: Files<'c>, test: impl Fn(&SourceFile) -> bool) -> Files<'c> {
    let kept: Files = files.iter().copied().filter(|file| test(file)).collect();
    if kept.is_empty() { files } else { kept }
}

/// What the problem's `lib/` contributes to a program.
#[derive(Clone, Copy, Default)]
pub struct LibSupport {
    /// `lib/` has the `main` function, so the student's files need none.
    pub has_main: bool,
}

/// The files that are worth trying as the main file, with the shortest paths first.
pub fn possible<'c>(
    files: Files<'c>,
    requirements: &Requirements,
    lib_support: LibSupport,
) -> Files<'c> {
    let is_driven = |file: &SourceFile| requirements.is_driven(file);
    let mut files = match files {
        _ if files.iter().any(|file| file.provides(requirements.wanted)) => {
            narrow(files, |file| file.provides(requirements.wanted))
        }
        _ if !requirements.driver.is_empty() => {
            let driven = Vec::from_iter(files.iter().copied().filter(|file| is_driven(file)));
            let is_copy = |file: &SourceFile| {
                requirements
                    .driver
                    .iter()
                    .any(|driver_file| text::differ_only_in_blanks(&driver_file.text, &file.text))
            };
            let files = narrow(files, |file| {
                is_driven(file) || driven.iter().any(|other| file.is_rewrite_of(other))
            });
            narrow(
                narrow(narrow(files, |file| !is_copy(file)), |file| {
                    !file.is_framework_test()
                }),
                |file| !file.is_header(),
            )
        }
        _ => {
            let could_run = |file: &SourceFile| {
                !file.lacks_main()
                    || file.can_start()
                    || (lib_support.has_main && file.has_linker() && !file.is_header())
            };
            let files = narrow(narrow(files, |file| !file.is_framework_test()), could_run);
            narrow(files, |file| !file.text.trim().is_empty())
        }
    };
    files.sort_by_key(|file| (file.name.len(), &file.name));
    files
}

/// Narrows the possible main files to those that do not look like tests, helpers or demos. If no candidate passes the
/// samples, one gets a score only if it is the only likely one.
fn likely<'c>(
    possible: &Files<'c>,
    requirements: &Requirements,
    lib_support: LibSupport,
) -> Files<'c> {
    if !requirements.driver.is_empty() {
        let files = narrow(
            narrow(possible.clone(), |file| requirements.is_driven(file)),
            |file| !file.is_test(possible),
        );
        return narrow(files.clone(), |file| {
            requirements.is_driven(file) || !files.iter().any(|user| user.imports(file))
        });
    }
    let is_helper = |file: &SourceFile| {
        // Without a grammar, nothing tells which file reads the input.
        let leads = |user: &SourceFile| match user.language.grammar() {
            Some(_) => user.outline.reads_input && !file.outline.reads_input,
            None => !file.refers_to(user),
        };
        possible
            .iter()
            .any(|user| user.refers_to(file) && leads(user))
    };
    let files = narrow(possible.clone(), |file| {
        file.lacks_main() == (lib_support.has_main && file.has_linker())
    });
    let files = narrow(narrow(files, |file| !file.is_test(possible)), |file| {
        !is_helper(file)
    });
    // Beside a program that reads input, one that reads none is a demo, or an IDE's sample.
    narrow(files, |file| {
        requirements.wanted.is_program() && file.outline.reads_input
    })
}

/// The likely main files that no other of them imports. It is for callers that must choose without running anything.
pub fn unimported<'c>(
    files: Files<'c>,
    requirements: &Requirements,
    lib_support: LibSupport,
) -> Files<'c> {
    let likely = likely(
        &possible(files, requirements, lib_support),
        requirements,
        lib_support,
    );
    narrow(likely.clone(), |file| {
        !likely.iter().any(|user| user.imports(file))
    })
}

/// Makes a candidate for each possible main file, the likely ones first. Copies of one program count once.
pub fn candidates<'a>(
    possible: &Files<'a>,
    all: &Graph<'a>,
    requirements: &Requirements,
    lib_support: LibSupport,
) -> Result<Vec<Candidate<'a>>, String> {
    let likely = likely(possible, requirements, lib_support);
    let texts = |candidate: &Candidate<'a>| {
        let mut texts = Vec::from_iter(candidate.sources.iter().map(|&file| &file.text));
        let has_classes = candidate.sources[0].linking() == Linking::Classes;
        // With a driver, or with functions that live in classes, the order of the files makes no difference.
        if !requirements.driver.is_empty()
            || !requirements.wanted.functions().is_empty() && has_classes
        {
            texts.sort();
        }
        texts
    };
    let mut candidates = Vec::<Candidate>::new();
    let unlikely = possible.iter().filter(|file| !likely.contains(file));
    for &entry in likely.iter().chain(unlikely) {
        let mut candidate = assemble::candidate(entry, all, requirements)?;
        candidate.start.is_likely = likely.contains(&entry);
        if candidates
            .iter()
            .all(|earlier| texts(earlier) != texts(&candidate))
        {
            candidates.push(candidate);
        }
        if candidates.len() > MAX_CANDIDATES {
            return Err(could_be_meant(possible));
        }
    }
    let define = |files: &Files, name: &String| files.iter().any(|file| file.defines(name));
    let is_whole = |candidate: &Candidate| {
        let mut functions = requirements.wanted.functions().iter();
        functions.all(|name| define(&candidate.sources, name) || !define(possible, name))
    };
    if !candidates.iter().any(is_whole) {
        return Err(format!(
            "the functions are spread over {}, and none of these uses the others",
            text::listed(possible.iter().map(|file| &file.name))
        ));
    }
    Ok(candidates)
}

/// Parses the files in the problem's `driver/`.
pub fn driver_of<'a>(languages: &'a Languages, problem: &Problem) -> Vec<SourceFile<'a>> {
    problem
        .task
        .driver
        .iter()
        .filter_map(|file| SourceFile::new(languages, &file.name, &file.bytes))
        .collect()
}

/// Assembles one of the staff's programs, such as a solution, a checker or a generator. `solves` is the problem if the
/// program is a solution, and `entry` is the file or class that its author named as the entry point.
pub fn program_for_tool(
    languages: &Languages,
    tool: &Tool,
    solves: Option<&Problem>,
    entry: Option<&str>,
) -> Result<Program, String> {
    let wanted = solves.map(Problem::wanted).unwrap_or_default();
    let driver = solves
        .map(|problem| driver_of(languages, problem))
        .unwrap_or_default();
    let all: Vec<SourceFile> = tool
        .files
        .iter()
        .filter_map(|file| SourceFile::new(languages, &file.name, &file.bytes))
        .collect();
    let all = Graph::new(&all);
    let may_start =
        |file: &&SourceFile| !file.is_header() || file.provides(&wanted) || !driver.is_empty();
    let choices: Files = all.files.iter().copied().filter(may_start).collect();
    if choices.is_empty() {
        return Err(
            "it is in no language that this workspace knows; add one under languages/".into(),
        );
    }
    let requirements = Requirements {
        languages,
        wanted: &wanted,
        driver: &driver,
        is_free: &|_| true,
        named: &[],
    };
    // An entry may be a class, with its package.
    let is_entry = |file: &SourceFile| {
        entry.is_some_and(|entry| {
            file.name == entry
                || entry
                    .rsplit('.')
                    .next()
                    .is_some_and(|class| stem(&file.name) == class || file.declares(class))
        })
    };
    let with_data = |program: Program| {
        let is_data = |file: &&File| {
            tool.path.is_dir()
                && languages.of_source(&file.name).is_none()
                && may_be_data(&file.name)
        };
        let data = tool.files.iter().filter(is_data);
        Program {
            data: data
                .filter_map(|file| DataFile::read(&file.name, &tool.path.join(&file.name)))
                .collect(),
            ..program
        }
    };
    let choices = narrow(narrow(choices, is_entry), |file| {
        file.language.modules().entry_file == Some(base_name(&file.name))
    });
    let left = unimported(choices, &requirements, LibSupport::default());
    if left.len() > 1 && driver.is_empty() && wanted.functions().len() < 2 {
        return Err(format!("{}; keep one", could_be_meant(&left)));
    }
    let candidate = assemble::candidate(left[0], &all, &requirements)?;
    Ok(with_data(largest(candidate.start.programs)))
}

/// Picks the program with the most files. The staff keep no stray files, so everything that can be linked belongs.
fn largest(mut programs: Vec<Program>) -> Program {
    let most = programs.iter().map(|program| program.files.len()).max();
    programs.swap_remove(
        programs
            .iter()
            .position(|program| Some(program.files.len()) == most)
            .unwrap_or(0),
    )
}
