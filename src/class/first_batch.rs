//! What the first batch of an assignment leaves unsaid, and `course.toml` must state.

use std::path::Path;

use super::inputs;
use crate::{
    Workspace,
    course::{
        Course, Flags,
        late::{LateRules, Moment},
        overrides, problem_name,
    },
    error::{Result, usage},
    grading::selector_of,
    model::ProblemInfo,
    problem::Loading,
    report::Store,
    submission::Work,
    text,
};

/// The problems that the class handed in. Where that is not plain, the TA must say.
fn problems_handed_in(course: &Course, name: &str, flags: &Flags) -> Result<Vec<String>> {
    let workspace = Workspace::select(
        &course.root,
        &[],
        &Loading {
            without_cases: true,
            ..Loading::default()
        },
    )?;
    let selector = selector_of(&workspace);
    let reader = workspace.reader()?;
    let downloads = inputs::read_downloads(course, &flags.unnamed(course), &reader, &selector)?;
    let works: Vec<Vec<Work>> = downloads
        .iter()
        .flat_map(|download| &download.hand_ins)
        .map(|hand_in| selector.select(hand_in))
        .collect();
    let (mut by_most, mut by_few, mut free) = (Vec::new(), Vec::new(), Vec::new());
    for (index, problem) in workspace.problems.iter().enumerate() {
        let count = works
            .iter()
            .filter(|works| matches!(works[index], Work::Program(_) | Work::Choice(_)))
            .count();
        let is_free = course.having(&problem.name).next().is_none();
        free.extend(is_free.then(|| problem.name.clone()));
        if count * 2 > works.len() {
            by_most.push(problem.name.clone());
        } else if count > 0 && is_free {
            by_few.push(problem.name.clone());
        }
    }
    let namesake = free
        .iter()
        .find(|problem| text::squashed(problem) == text::squashed(name));
    match (&by_most[..], &by_few[..], &free[..], namesake) {
        ([_, ..], [], ..) if by_most.iter().all(|problem| free.contains(problem)) => Ok(by_most),
        ([], _, [only], _) | ([], [], _, Some(only)) => Ok(vec![only.clone()]),
        _ => {
            let seen = [("most", &by_most), ("a few", &by_few)]
                .into_iter()
                .filter(|(_, problems)| !problems.is_empty());
            let seen: String = seen
                .map(|(who, problems)| format!("; {who} have files for {}", text::listed(problems)))
                .collect();
            Err(usage!(
                "the hand-ins do not show which problems are {name}'s{seen}. Check that this is {name}'s download, and name each problem with --problem; those of no assignment yet are: {}",
                if free.is_empty() {
                    "none".into()
                } else {
                    text::listed(&free)
                }
            ))
        }
    }
}

/// Where the same downloads were graded without an assignment, its rules come along.
fn with_earlier_rules(course: &Course, mut flags: Flags) -> Result<Flags> {
    let Some(class) = Store::class(&course.reports(None, None))? else {
        return Ok(flags);
    };
    let is_same = |problem: &&ProblemInfo| {
        flags
            .problems
            .iter()
            .any(|typed| problem_name(typed) == problem.name)
            && flags
                .hand_ins
                .iter()
                .all(|path| course.lists(&problem.downloads(), path))
    };
    let Some(earlier) = class.problems.iter().find(is_same) else {
        return Ok(flags);
    };
    flags.hand_ins = earlier.downloads();
    flags.roster = flags.roster.or(earlier
        .roster
        .clone()
        .filter(|path| course.root.join(path).exists()));
    flags.groups = flags.groups.or(earlier.groups.clone());
    flags.overrides = flags.overrides.or(earlier
        .overrides
        .clone()
        .filter(|path| path != Path::new(overrides::DEFAULT_FILE)));
    if flags.ignore_methods.is_empty() {
        flags.ignore_methods = earlier.ignored_methods.clone();
    }
    if let Some(rules) = earlier
        .late_policy
        .as_ref()
        .map(LateRules::of)
        .filter(|_| flags.late_penalty.is_none())
    {
        (flags.late_penalty, flags.due) = (
            Some(rules.rate),
            rules.due.map(|due| Moment::at(due, &rules.zone)),
        );
    }
    Ok(flags)
}

pub fn completed(course: &Course, name: &str, flags: &Flags) -> Result<Flags> {
    let mut flags = Flags {
        hand_ins: flags.hand_ins_or_default(),
        ..flags.clone()
    };
    if flags.problems.is_empty() {
        flags.problems = problems_handed_in(course, name, &flags)?;
    }
    with_earlier_rules(course, flags)
}
