//! The text of `grader stress --class`: the hand-ins with full marks that are wrong, and the cases that catch them.

use console::style;

use super::{indented, results, score};
use crate::{
    class::weak_tests::WeakTests,
    stress::class::ClassSearch,
    text::{count, visible_line},
};

fn names(students: &[String]) -> String {
    visible_line(students.join(", "))
}

fn on_problem(search: &ClassSearch) -> String {
    let wrong: usize = search.causes.iter().map(|cause| cause.students.len()).sum();
    let others = search.cases_tried.map(|tried| {
        format!(
            "; the others pass {} or more",
            count(tried, "generated case")
        )
    });
    let mut parts = vec![format!(
        "{}: {wrong} of {} with full marks went wrong{}.",
        style(visible_line(&search.problem)).bold(),
        count(search.searched, "hand-in"),
        others.unwrap_or_default()
    )];
    for (number, cause) in (1..).zip(&search.causes) {
        let example = crate::model::Example {
            snippet: None,
            ..cause.example.clone()
        };
        parts.push(format!(
            "{} {}\n{}",
            style(format!("Cause {number}:")).bold(),
            names(&cause.students),
            indented(&results::example(&example), 4)
        ));
    }
    parts.extend((!search.unsteady.is_empty()).then(|| {
        format!(
            "These failed a case once, and not again: {}",
            names(&search.unsteady)
        )
    }));
    let saved = search.cases.iter().filter_map(|case| {
        Some(format!(
            "Saved {}, which catches {}",
            case.saved.as_ref()?.display(),
            names(&case.catches)
        ))
    });
    let saved = Vec::from_iter(saved);
    if !saved.is_empty() {
        parts.push(saved.join("\n"));
    } else if !search.cases.is_empty() {
        parts.push(format!(
            "{} would catch them all; --save adds what is needed to the tests.",
            count(search.cases.len(), "case")
        ));
    }
    parts.join("\n\n")
}

pub fn all(found: &WeakTests) -> String {
    let mut parts = Vec::from_iter(found.searches.iter().map(on_problem));
    let moves = found.moves.iter().map(|one| {
        format!(
            "\n  {} {}: {} → {}",
            visible_line(&one.student),
            visible_line(&one.problem),
            score(one.from),
            score(one.to)
        )
    });
    if !found.moves.is_empty() {
        parts.push(format!(
            "No grade has changed yet. The next `grader batch` would move {}:{}",
            count(found.moves.len(), "score"),
            String::from_iter(moves)
        ));
    } else if found
        .searches
        .iter()
        .flat_map(|search| &search.cases)
        .any(|case| case.saved.is_some())
    {
        parts.push("No score would move.".into());
    }
    parts.join("\n\n")
}
