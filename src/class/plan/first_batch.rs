//! Works out the table that an assignment's first batch writes into `course.toml`, including the problems if the TA
//! named none.

use super::problems_of_default;
use crate::{
    Workspace,
    course::{Assignment, Course, Edit, Flags, is_chosen},
    error::{Result, usage},
    gradebook::inputs,
    grading::selector_for,
    model::DEFAULT_ASSIGNMENT,
    problem::Loading,
    submission::Work,
    text,
};

/// The problems that most of the class handed in. It fails if the hand-ins do not show that plainly.
fn problems_handed_in(course: &Course, name: &str, flags: &Flags) -> Result<Vec<String>> {
    let workspace = Workspace::select(
        &course.root,
        &[],
        &Loading {
            without_cases: true,
            ..Loading::default()
        },
    )?;
    let selector = selector_for(&workspace);
    let reader = workspace.reader()?;
    let (assignment, _) = flags.laid_over(course, &course.blank_default());
    let downloads = inputs::read_downloads(course, &assignment, &reader, &selector)?;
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
        let is_free = course.having(&problem.name).all(|owner| owner.is_default());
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

/// The assignment that has graded some of these downloads before they had a named one. That is `default`, or one that
/// the grader named after its first problem.
fn predecessor<'c>(course: &'c Course, flags: &Flags) -> Option<&'c Assignment> {
    course.assignments.iter().find(|earlier| {
        let is_unnamed = earlier.is_default() || earlier.problems.first() == Some(&earlier.name);
        is_unnamed
            && flags
                .hand_ins
                .iter()
                .any(|path| course.lists(&earlier.hand_ins, path))
    })
}

/// The edits that start the assignment. It takes over the rules and the downloads of its predecessor, which gives up
/// these problems.
pub fn edits(course: &Course, name: &str, flags: &Flags) -> Result<Vec<Edit>> {
    if flags.adds {
        return Err(usage!(
            "--add: there is no assignment {name} to add to yet; first grade its earlier downloads with --assignment {name}, which keeps their rules"
        ));
    }
    let mut flags = flags.clone();
    if flags.hand_ins.is_empty() {
        flags.hand_ins = course.assignment(DEFAULT_ASSIGNMENT)?.hand_ins;
    }
    let earlier = predecessor(course, &flags);
    let mut taken = match earlier {
        Some(earlier) if earlier.is_default() => problems_of_default(course, None)?,
        Some(earlier) => earlier.problems.clone(),
        None => Vec::new(),
    };
    if flags.problems.is_empty() {
        flags.problems = match earlier.filter(|earlier| !earlier.is_default()) {
            Some(_) => taken.clone(),
            None => problems_handed_in(course, name, &flags)?,
        };
    }
    // Without its reports, a `default` that lists no problems is for those that its downloads are for.
    if taken.is_empty() {
        taken = flags.problems.clone();
    }
    let (moved, left): (Vec<_>, Vec<_>) = taken
        .into_iter()
        .partition(|problem| is_chosen(&flags.problems, problem));
    let (Some(earlier), false) = (earlier, moved.is_empty()) else {
        flags
            .roster
            .take_if(|roster| course.lists(course.roster.as_slice(), roster));
        return Ok(vec![course.setting(name, &flags)]);
    };
    let own = Flags {
        problems: flags.problems.clone(),
        hand_ins: [
            earlier.hand_ins.clone(),
            flags.new_hand_ins(course, earlier),
        ]
        .concat(),
        ..flags.changes_to(course, earlier)
    };
    let from = earlier.name.clone();
    let rest = if left.is_empty() {
        Edit::Remove { name: from.clone() }
    } else {
        let flags = Flags {
            problems: left,
            ..Flags::default()
        };
        course.setting(&from, &flags)
    };
    let copy = Edit::Copy {
        name: name.to_owned(),
        from,
    };
    Ok(vec![copy, course.setting(name, &own), rest])
}
