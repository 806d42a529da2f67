//! Reads all that a batch's grades follow from, apart from the verdicts: the hand-ins, the roster, the deadlines and
//! the staff's rows.
//!
//! It runs before any program does, so that a mistake in those files shows at once.

use std::path::PathBuf;

use super::{
    BatchRequest, attempts,
    deadlines::{Deadlines, LatenessDoubts},
    enrol::{self, Class, Student},
    plan::Plan,
};
use crate::{
    course::{Assignment, AttemptPolicy, Course, RowScope, is_chosen, late::LateRules},
    error::{Result, usage},
    gradebook::{
        inputs::{digest_of, read_downloads, read_roster, roster_digest},
        staff_rows::StaffRows,
    },
    grading::Grading,
    model::{
        AssignmentInfo, Inputs, Lateness, Mark, Override, ProblemInfo, Question, Report,
        RubricItem, Topic, Warning,
    },
    roster::StudentIndex,
    submission::Reader,
};

/// All that the course's files say of one student on one problem.
#[derive(Debug)]
pub struct GradingTerms {
    /// How late each attempt is.
    pub lateness: Vec<Option<Lateness>>,
    /// The positions of the attempts whose time `course.toml` gives.
    pub stated: Vec<usize>,
    pub by_hand: Option<Override>,
    pub rubric: Vec<RubricItem>,
    pub marks: Vec<Mark>,
    /// What is in doubt about the student's attempts and their lateness.
    pub questions: Vec<Question>,
    /// Whether a broken rule costs points.
    pub has_rule_penalty: bool,
}

/// A class that is ready to be judged.
pub struct Gathered {
    /// The batch's report, with its problems and warnings and no results yet.
    pub report: Report,
    /// Each student, with their terms on each of the report's problems.
    pub students: Vec<(Student, Vec<GradingTerms>)>,
}

/// The positions in the class of the students that `--student` names.
fn chosen(typed: &[String], students: &StudentIndex, size: usize) -> Result<Vec<usize>> {
    let find = |id: &String| match students
        .find(id)
        .map_err(|cause| usage!("--student: {cause}"))?
    {
        Some(index) if index < size => Ok(index),
        _ => Err(usage!(
            "--student {id}: no single student has this id; {}",
            students.suggest(id)
        )),
    };
    typed.iter().map(find).collect()
}

/// A report with the assignment's problems, and with those reasons for a trial that show without reading the hand-ins.
fn blank_report(plan: &Plan, request: &BatchRequest, grading: &Grading) -> Report {
    let mut report = grading.report("batch", Vec::new());
    let (workspace, assignment) = (grading.workspace, &plan.assignment);
    let stated = plan.course.named(&assignment.name);
    let problems = match stated.filter(|stated| !stated.problems.is_empty()) {
        Some(_) => Vec::from_iter(
            workspace
                .problems
                .iter()
                .map(|problem| problem.name.clone()),
        ),
        None => plan
            .course
            .unassigned(workspace.claims.iter().map(|claim| claim.problem.clone())),
    };
    let name = assignment.name.clone();
    report.assignment = Some(AssignmentInfo { name, problems });
    report.keep_problems(|name| is_chosen(&plan.problems, name));
    report
        .problems
        .iter_mut()
        .for_each(|problem| problem.time_limit_given = request.flags.time_limit.is_some());
    report.trial = plan.departures.clone();
    report
        .trial
        .extend(report.partial.then(|| "--tier leaves out tiers".into()));
    report
        .trial
        .extend((!request.students.is_empty()).then(|| "--student leaves out students".into()));
    report
}

/// Notes in the report which files it came from, and their hashes.
fn note_inputs(
    report: &mut Report,
    assignment: &Assignment,
    hand_ins: String,
    roster: Option<String>,
) {
    let paths = &assignment.hand_ins;
    // JSON holds only UTF-8.
    let paths: Vec<PathBuf> = paths
        .iter()
        .map(|path| path.to_string_lossy().as_ref().into())
        .collect();
    let inputs = Inputs {
        hand_ins,
        roster,
        rules: Some(assignment.digest()),
    };
    for problem in &mut report.problems {
        problem.hand_ins = paths.first().cloned();
        problem.more_hand_ins = paths.iter().skip(1).cloned().collect();
        [problem.roster, problem.groups] = [&assignment.roster, &assignment.groups]
            .map(|path| Some(path.as_ref()?.to_string_lossy().as_ref().into()));
        problem.inputs = Some(inputs.clone());
    }
}

/// The questions about the attempts that may count, each once.
fn questions_about(
    student: &Student,
    counting: AttemptPolicy,
    doubts: &LatenessDoubts,
) -> Vec<Question> {
    let mut questions = student.questions.clone();
    questions.extend(doubts.about_lacking_hand_in(student));
    let first = match counting {
        AttemptPolicy::Best => 0,
        AttemptPolicy::Last => {
            questions.extend(
                attempts::passed_over(&student.attempts).or_else(|| doubts.about_order(student)),
            );
            student.attempts.len().saturating_sub(1)
        }
    };
    for question in
        (first..student.attempts.len()).flat_map(|position| doubts.about(student, position))
    {
        if !questions.contains(&question) {
            questions.push(question);
        }
    }
    questions
}

/// Reads the downloads and the roster into a class, and notes them in the report. Also says whether those are all of the
/// assignment's hand-ins.
fn read_class(
    plan: &Plan,
    grading: &Grading,
    reader: &Reader,
    report: &mut Report,
) -> Result<(Class, bool)> {
    let (course, assignment) = (&plan.course, &plan.assignment);
    // Hashed first, so that a change while they are read shows as a change since.
    let digest = digest_of(course, &assignment.hand_ins);
    let downloads = read_downloads(course, assignment, reader, &grading.selector())?;
    let is_one_student = matches!(&downloads[..], [only] if only.is_one_student);
    report
        .trial
        .extend(is_one_student.then(|| format!("{} is one student's work", downloads[0].name)));
    report.partial = !report.trial.is_empty();
    let has_all_hand_ins = !is_one_student
        && course
            .named(&assignment.name)
            .is_none_or(|stated| stated.hand_ins == assignment.hand_ins);

    let mut roster = read_roster(course, assignment)?;
    note_inputs(
        report,
        assignment,
        digest?,
        roster_digest(roster.as_ref(), assignment),
    );
    let mut class = enrol::enrol(&downloads, roster.as_mut())?;
    for attempt in class
        .students
        .iter_mut()
        .flat_map(|student| &mut student.attempts)
    {
        attempt.take_worksheet_time(&assignment.late.zone);
    }
    report.unmatched = std::mem::take(&mut class.unmatched);
    report.warnings.append(&mut class.warnings);
    report.warnings.extend(forgotten_roster(course, assignment));
    Ok((class, has_all_hand_ins))
}

/// A warning if the assignment has no roster and another one does, since a TA may expect it to carry over.
fn forgotten_roster(course: &Course, assignment: &Assignment) -> Option<Warning> {
    let mut others = course.assignments.iter();
    let roster = others.find_map(|other| other.roster.as_ref())?;
    (!assignment.has_roster()).then(|| {
        Topic::RosterMatch.warning(format!(
            "{} has no roster, so students without a hand-in are left out; to use {} for every assignment, write it as `roster` at the top of course.toml",
            assignment.name,
            roster.display()
        ))
    })
}

/// Whether breaking a rule of this problem costs points.
fn has_rule_penalty(grading: &Grading, name: &str) -> bool {
    let mut problems = grading.problems.iter();
    problems
        .any(|problem| problem.name == name && matches!(problem.judging.rules, Some((_, Some(_)))))
}

/// Reads the class, and works out the terms of each student who is to be graded.
pub fn gather(
    plan: &Plan,
    request: &BatchRequest,
    grading: &Grading,
    reader: &Reader,
) -> Result<Gathered> {
    let Plan {
        course, assignment, ..
    } = plan;
    let mut report = blank_report(plan, request, grading);
    // Penalties, marks and overrides are in points of the whole problem, so they mean nothing for some of its tiers.
    let has_all_tiers = !report.partial;
    let (class, has_all_hand_ins) = read_class(plan, grading, reader, &mut report)?;
    let ids = class
        .students
        .iter()
        .map(|student| student.person.ids(&student.id));
    let students = StudentIndex::new(ids);

    let files = assignment.overrides_files(course)?;
    for problem in &mut report.problems {
        if has_all_tiers {
            problem.overrides = files.first().cloned();
        } else {
            problem.overrides = None;
            problem.rubric.clear();
        }
    }
    let all_problems = Some(
        grading
            .workspace
            .claims
            .iter()
            .map(|claim| claim.problem.as_str())
            .collect(),
    );
    let scope = RowScope {
        course,
        assignment: &assignment.name,
        students: &students,
        problems: &report.problems,
        all_problems,
        is_whole_class: has_all_hand_ins,
    };
    let staff_rows = match has_all_tiers {
        true => StaffRows::read(&scope, assignment, plan.standing.as_ref())?,
        false => StaffRows::default(),
    };
    report
        .warnings
        .extend(staff_rows.marks.warnings.iter().cloned());

    let deadlines = Deadlines::new(assignment, &class, &students, assignment.has_roster())?;
    if has_all_hand_ins {
        report.warnings.extend_from_slice(&deadlines.warnings);
    }
    let no_rules = LateRules::default();
    let late = if has_all_tiers {
        &assignment.late
    } else {
        &no_rules
    };
    for problem in &mut report.problems {
        problem.late_policy = late.policy();
        problem.takes_best_attempt = assignment.attempt == AttemptPolicy::Best;
    }
    if has_all_tiers && has_all_hand_ins {
        deadlines.check(late)?;
        report.warnings.extend(deadlines.unpenalised(late));
    }
    let doubts = LatenessDoubts::new(&deadlines, late);

    let chosen = chosen(&request.students, &students, class.students.len())?;
    let is_wanted = |&(index, student): &(usize, &Student)| {
        if chosen.is_empty() {
            has_all_hand_ins || !student.attempts.is_empty()
        } else {
            chosen.contains(&index)
        }
    };
    let with_terms = |(_, student): (usize, &Student)| {
        let terms = |problem: &ProblemInfo| GradingTerms {
            lateness: deadlines.lateness(late, student),
            stated: (0..student.attempts.len())
                .filter(|&position| deadlines.is_stated(student, position))
                .collect(),
            by_hand: staff_rows
                .overrides
                .get(&student.id, &problem.name)
                .cloned(),
            rubric: problem.rubric.clone(),
            marks: staff_rows.marks.get(&student.id, &problem.name),
            questions: questions_about(student, assignment.attempt, &doubts),
            has_rule_penalty: has_rule_penalty(grading, &problem.name),
        };
        (student.clone(), report.problems.iter().map(terms).collect())
    };
    let students = class
        .students
        .iter()
        .enumerate()
        .filter(is_wanted)
        .map(with_terms)
        .collect();
    Ok(Gathered { report, students })
}
