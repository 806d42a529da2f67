//! Reads how a problem's outputs are judged: the `checker` setting of `problem.toml`, and an interactor in `tools/`.

use crate::{
    check::{Loose, Rule, Tokens, Tolerance},
    error::suggest,
    problem::{Checker, Interaction, Problem, Tests, Tool, files::named_file},
    section::Section,
};

const CHECKERS: [&str; 8] = [
    "lines",
    "exact",
    "tokens",
    "float",
    "unordered",
    "contains",
    "regex",
    "program",
];

const DEFAULT_TOLERANCE: f64 = 1e-6;

/// Sets the problem's checker, from either `checker = "tokens"` or a table with `kind` and that kind's settings.
pub(super) fn read_checker(root: &mut Section, problem: &mut Problem) {
    let mut table = if root.is_table("checker") {
        root.table("checker")
    } else {
        None
    };
    let kind: Option<String> = match &mut table {
        Some(table) => table.get("kind", "text such as \"float\""),
        None => root.get("checker", "text such as \"tokens\", or a [checker] table"),
    };
    let has = |key: &str| {
        table
            .as_ref()
            .is_some_and(|table| table.keys().iter().any(|known| known.contains(key)))
    };
    let implied = [("program", "program"), ("tolerance", "float")]
        .into_iter()
        .find(|(key, _)| has(key));
    let kind = kind.or(implied.map(|(_, kind)| kind.to_owned()));
    let mut tolerance = |key| {
        table
            .as_mut()?
            .get_if(key, "a number such as 1e-6", |n: &f64| {
                n.is_finite() && *n >= 0.0
            })
    };
    let tokens = |tolerance| {
        Checker::BuiltIn(Rule::Tokens(Tokens {
            tolerance,
            ignore_case: false,
            exact_spaces: false,
        }))
    };
    let found_program = named_file(&problem.folder.join("tools"), "checker")
        .into_iter()
        .next();
    problem.judging.checker = match kind.as_deref() {
        // Grading by lines what was meant for a checker would fail right answers.
        None if found_program.is_some() => {
            root.complain(
                "checker",
                "tools/ has a checker that is not used; add checker = \"program\", or \"lines\"",
            );
            return;
        }
        None | Some("lines") => Checker::BuiltIn(Rule::Lines),
        Some("exact") => Checker::BuiltIn(Rule::Exact),
        Some("unordered") => Checker::BuiltIn(Rule::Loose(Loose::Unordered)),
        Some("contains") => Checker::BuiltIn(Rule::Loose(Loose::Contains)),
        Some("regex") => Checker::BuiltIn(Rule::Loose(Loose::Regex)),
        Some("tokens") => tokens(Tolerance::default()),
        Some("float") => tokens(
            match (
                tolerance("tolerance"),
                tolerance("absolute_tolerance"),
                tolerance("relative_tolerance"),
            ) {
                (None, None, None) => Tolerance {
                    absolute: Some(DEFAULT_TOLERANCE),
                    relative: Some(DEFAULT_TOLERANCE),
                },
                (both, absolute, relative) => Tolerance {
                    absolute: absolute.or(both),
                    relative: relative.or(both),
                },
            },
        ),
        Some("program") => {
            let named = table.as_mut().and_then(|table| {
                table.get::<String>("program", "a path such as \"tools/checker.py\"")
            });
            match named
                .map(|path| problem.folder.join(path))
                .or(found_program)
                .map(|path| Tool::read(&path))
            {
                Some(Ok(tool)) => problem.judging.checker_tools.push(tool),
                Some(Err(error)) => root.complain("checker", error),
                None => root.complain(
                    "checker",
                    "there is no checker program; add tools/checker.py, or .cpp, .rs, …",
                ),
            }
            Checker::Program {
                args: table
                    .as_mut()
                    .and_then(|table| table.get("args", "a list of strings"))
                    .unwrap_or_default(),
            }
        }
        Some(other) => {
            root.complain(
                "checker",
                format!("unknown checker `{other}`; {}", suggest(other, &CHECKERS)),
            );
            return;
        }
    };
}

/// Makes the problem interactive if `tools/` has an interactor, which then serves as the checker too.
pub(super) fn read_interactor(root: &Section, problem: &mut Problem) {
    if named_file(&problem.folder.join("tools"), "interactor").is_empty() {
        return;
    }
    if problem.task.interface().is_some() || root.keys().contains(&"checker".into()) {
        root.complain("checker", "tools/ has an interactor, which talks to a program and judges it alone; remove it, or `checker` and [interface]");
    }
    problem.judging.checker = Checker::Program { args: Vec::new() };
    // Beside an interface, which is an error, the cases are still read as calls.
    if let Tests::Io = problem.task.tests {
        problem.task.tests = Tests::Interactive(Interaction {
            is_live: true,
            most_passes: 1,
        });
    }
}
