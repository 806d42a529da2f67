//! Which files a program could start in. Names and shapes only rule out; among the rest, running decides.

use super::{
    Candidate,
    assemble::{self, Goal, could_be_meant},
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
const MAX_STARTS: usize = 12;

/// Keeps the files that pass the test, unless none does.
fn narrow<'c>(files: Files<'c>, test: impl Fn(&SourceFile) -> bool) -> Files<'c> {
    let kept: Files = files.iter().copied().filter(|file| test(file)).collect();
    if kept.is_empty() { files } else { kept }
}

/// What the problem's `lib/` means for the choice.
#[derive(Clone, Copy, Default)]
pub struct Staff {
    /// It has the `main`, so the student's files need none.
    pub starts: bool,
}

/// Those that are worth a try.
pub fn possible<'c>(files: Files<'c>, goal: &Goal, staff: Staff) -> Files<'c> {
    let is_driven = |file: &SourceFile| goal.is_driven(file);
    let mut files = match files {
        _ if files.iter().any(|file| file.provides(goal.wanted)) => {
            narrow(files, |file| file.provides(goal.wanted))
        }
        _ if !goal.driver.is_empty() => {
            let driven = Vec::from_iter(files.iter().copied().filter(|file| is_driven(file)));
            let is_copy = |file: &SourceFile| {
                goal.driver
                    .iter()
                    .any(|own| text::differ_only_in_blanks(&own.text, &file.text))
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
                    || (staff.starts && file.has_linker() && !file.is_header())
            };
            let files = narrow(narrow(files, |file| !file.is_framework_test()), could_run);
            narrow(files, |file| !file.text.trim().is_empty())
        }
    };
    files.sort_by_key(|file| (file.name.len(), &file.name));
    files
}

/// Without tests, helpers and demos. Where no file passes, only one that stands alone here gets a score.
fn likely<'c>(possible: &Files<'c>, goal: &Goal, staff: Staff) -> Files<'c> {
    if !goal.driver.is_empty() {
        let files = narrow(
            narrow(possible.clone(), |file| goal.is_driven(file)),
            |file| !file.is_test(possible),
        );
        return narrow(files.clone(), |file| {
            goal.is_driven(file) || !files.iter().any(|user| user.imports(file))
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
        file.lacks_main() == (staff.starts && file.has_linker())
    });
    let files = narrow(narrow(files, |file| !file.is_test(possible)), |file| {
        !is_helper(file)
    });
    // Beside a program that reads input, one that reads none is a demo, or an IDE's sample.
    narrow(files, |file| {
        goal.wanted.is_program() && file.outline.reads_input
    })
}

/// The likely ones that no other imports, for where nothing is run to choose among them.
pub fn unimported<'c>(files: Files<'c>, goal: &Goal, staff: Staff) -> Files<'c> {
    let likely = likely(&possible(files, goal, staff), goal, staff);
    narrow(likely.clone(), |file| {
        !likely.iter().any(|user| user.imports(file))
    })
}

/// One for each of the possible main files, the likely first. Copies of one program count once.
pub fn candidates<'a>(
    possible: &Files<'a>,
    all: &Graph<'a>,
    goal: &Goal,
    staff: Staff,
) -> Result<Vec<Candidate<'a>>, String> {
    let likely = likely(possible, goal, staff);
    let texts = |candidate: &Candidate<'a>| {
        let mut texts = Vec::from_iter(candidate.sources.iter().map(|&file| &file.text));
        let has_classes = candidate.sources[0].linking() == Linking::Classes;
        // There it makes no difference which file comes first.
        if !goal.driver.is_empty() || !goal.wanted.functions().is_empty() && has_classes {
            texts.sort();
        }
        texts
    };
    let mut candidates = Vec::<Candidate>::new();
    let unlikely = possible.iter().filter(|file| !likely.contains(file));
    for &entry in likely.iter().chain(unlikely) {
        let mut candidate = assemble::candidate(entry, all, goal)?;
        candidate.start.is_likely = likely.contains(&entry);
        if candidates.iter().all(|own| texts(own) != texts(&candidate)) {
            candidates.push(candidate);
        }
        if candidates.len() > MAX_STARTS {
            return Err(could_be_meant(possible));
        }
    }
    let define = |files: &Files, name: &String| files.iter().any(|file| file.defines(name));
    let is_whole = |candidate: &Candidate| {
        let mut functions = goal.wanted.functions().iter();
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

pub fn driver_of<'a>(languages: &'a Languages, problem: &Problem) -> Vec<SourceFile<'a>> {
    problem
        .task
        .driver
        .iter()
        .filter_map(|file| SourceFile::new(languages, &file.name, &file.bytes))
        .collect()
}

/// A problem's own program: a solution, a checker, a generator. Its author can say which file is meant.
pub fn program_of_tool(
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
    let goal = Goal {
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
    let left = unimported(choices, &goal, Staff::default());
    if left.len() > 1 && driver.is_empty() && wanted.functions().len() < 2 {
        return Err(format!("{}; keep one", could_be_meant(&left)));
    }
    let candidate = assemble::candidate(left[0], &all, &goal)?;
    Ok(with_data(whole(candidate.start.programs)))
}

/// Staff keep no stray files, so all that can be linked belongs.
fn whole(mut programs: Vec<Program>) -> Program {
    let most = programs.iter().map(|program| program.files.len()).max();
    programs.swap_remove(
        programs
            .iter()
            .position(|program| Some(program.files.len()) == most)
            .unwrap_or(0),
    )
}
