//! Which assignment a batch is for, whether it is a trial, and what it writes into `course.toml`.

use std::path::{Path, PathBuf};

use super::{Request, first_batch};
use crate::{
    course::{Assignment, Course, Edit, FILE, Flags, is_chosen, problem_name},
    error::{Error, Result, usage},
    model::Report,
    report::Store,
    text,
};

pub struct Plan {
    /// As it will be once `edit` is saved.
    pub course: Course,
    pub assignment: Assignment,
    /// The problems to grade; all of the assignment's, if empty.
    pub problems: Vec<String>,
    /// Each way in which the flags depart from the assignment.
    pub departures: Vec<String>,
    /// Only `--add` is lacking for the hand-ins to count.
    pub could_add: bool,
    pub edit: Option<Edit>,
    pub out: PathBuf,
    pub standing: Option<Report>,
}

/// The standing grades of an assignment. `--out` must not mix two assignments in one folder.
pub fn standing(
    course: &Course,
    name: Option<&str>,
    out: Option<&Path>,
) -> Result<(PathBuf, Option<Report>)> {
    let folder = course.reports(name, out);
    match Store::class(&folder)? {
        Some(class) if out.is_some() && class.assignment_name() != name => Err(usage!(
            "{}: it holds the grades of {}; leave out --out, or give each assignment a folder of its own",
            folder.display(),
            class
                .assignment_name()
                .unwrap_or("a batch without an assignment")
        )),
        class => Ok((folder, class)),
    }
}

pub fn no_class(folder: &Path) -> Error {
    usage!(
        "{}: there is no class.json here; grade the whole class with `grader batch` first, since a trial does not count",
        folder.display()
    )
}

/// The downloads that the standing grades on these problems came from.
fn standing_downloads(standing: Option<&Report>, flags: &Flags) -> Result<Vec<PathBuf>> {
    let problems = standing
        .iter()
        .flat_map(|class| &class.problems)
        .filter(|problem| is_chosen(&flags.problems, &problem.name));
    let mut lists: Vec<Vec<PathBuf>> = problems.map(|problem| problem.downloads()).collect();
    lists.dedup();
    match lists.len() {
        0 => Err(usage!(
            "--add: there are no grades to add to; name all downloads, oldest first, as in `grader batch hw1.zip late.zip`"
        )),
        1 => Ok(lists.remove(0)),
        _ => Err(usage!(
            "--add: the problems were graded from different downloads; name this assignment's problems with --problem"
        )),
    }
}

fn unnamed(course: Course, request: &Request) -> Result<Plan> {
    let flags = &request.flags;
    let (out, standing) = standing(&course, None, request.out.as_deref())?;
    let mut assignment = flags.unnamed(&course);
    if flags.adds {
        let earlier = standing_downloads(standing.as_ref(), flags)?;
        assignment
            .hand_ins
            .retain(|path| !course.lists(&earlier, path));
        assignment.hand_ins.splice(0..0, earlier);
    }
    Ok(Plan {
        course,
        assignment,
        problems: Vec::new(),
        departures: Vec::new(),
        could_add: false,
        edit: None,
        out,
        standing,
    })
}

fn named(course: Course, name: &str, edit: Option<Edit>, request: &Request) -> Result<Plan> {
    let course = match &edit {
        Some(edit) => course.edited(edit)?,
        None => course,
    };
    let stated = course
        .named(name)
        .ok_or_else(|| usage!("{FILE}: it has no assignment {name}"))?;
    let (assignment, departures) = request.flags.laid_over(&course, stated);
    let (out, standing) = standing(&course, Some(name), request.out.as_deref())?;
    let could_add =
        departures.len() == 1 && !request.flags.new_hand_ins(&course, stated).is_empty();
    let problems = request
        .flags
        .problems
        .iter()
        .map(|typed| problem_name(typed).to_owned())
        .collect();
    Ok(Plan {
        assignment,
        problems,
        departures,
        could_add,
        edit,
        out,
        standing,
        course,
    })
}

impl Plan {
    pub fn of(root: &Path, request: &Request) -> Result<Self> {
        let (course, flags) = (Course::read(root)?, &request.flags);
        // A slip of the finger must not start an assignment.
        let is_new = |name: &&String| {
            course
                .names()
                .iter()
                .all(|known| text::squashed(known) != text::squashed(name))
                && (course.assignments.is_empty() || !flags.hand_ins.is_empty())
        };
        if let Some(name) = flags.assignment.as_ref().filter(is_new) {
            let edit = course.new_assignment(name, &first_batch::completed(&course, name, flags)?);
            return named(course, name, Some(edit), request);
        }
        let mut wanted = flags.wanted();
        if flags.adds {
            wanted.hand_ins = &[];
        }
        let Some((name, stated)) = course
            .find(&wanted)?
            .and_then(|stated| Some((stated.name.clone()?, stated)))
        else {
            return unnamed(course, request);
        };
        let added = flags.new_hand_ins(&course, stated);
        let has_one = |other: &&Assignment| {
            flags.adds && added.iter().any(|path| course.lists(&other.hand_ins, path))
        };
        if let Some(other) = course.assignments.iter().find(has_one) {
            return Err(usage!(
                "{}these are the hand-ins of {}, so they are not added to {name}; check the download's name",
                other.at("hand_ins"),
                other.name.as_deref().unwrap_or_default()
            ));
        }
        let edit = (flags.adds && !added.is_empty()).then(|| course.more_hand_ins(&name, &added));
        named(course, &name, edit, request)
    }
}
