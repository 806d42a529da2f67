//! Has each student's attempts judged, and makes one result of them for each problem.

use std::collections::BTreeSet;

use super::{
    attempts::{self, Attempt},
    enrol::Student,
    gather::{Gathered, GradingTerms},
};
use crate::{
    cache::Key,
    course::AttemptPolicy,
    gradebook::marks,
    grading::Grading,
    judge::{Entry, Judge, Prepared},
    model::{Points, ProblemInfo, Question, QuestionKind, Source, Status, StudentResult},
    submission::{Named, Selector, Work},
    text,
};

/// What there is to judge of one student on one problem.
pub struct Task<'t> {
    pub student: &'t Student,
    pub terms: &'t GradingTerms,
    /// An index into the grading's problems.
    pub problem: usize,
    /// A hash of the work in all the attempts; `None` if there is no attempt.
    pub digest: Option<String>,
    /// The work to grade, each with its attempt's position.
    pub works: Vec<(usize, Work)>,
    /// The work in the attempts before the one that is graded. It is tried only if that one gets no points.
    earlier: Vec<Work>,
}

impl<'t> Task<'t> {
    /// `works` has an entry for each of the student's attempts.
    pub fn new(
        student: &'t Student,
        terms: &'t GradingTerms,
        problem: usize,
        works: &[&Work],
        counting: AttemptPolicy,
    ) -> Self {
        let nothing = || {
            student
                .doubt
                .clone()
                .map_or(Work::Missing(None), Work::Doubtful)
        };
        let named = terms.by_hand.as_ref().and_then(|row| {
            let named = Named {
                problem: "",
                files: &row.file,
            };
            let has_file = |attempt: &Attempt| named.found_in(&attempt.hand_in).is_some();
            student.attempts.iter().rposition(has_file)
        });
        let to_grade = match works {
            [] => vec![(0, nothing())],
            _ => attempts::to_grade(works, counting, named),
        };
        let earlier = match counting {
            AttemptPolicy::Last => &works[..to_grade[0].0],
            AttemptPolicy::Best => &[],
        };
        Self {
            student,
            terms,
            problem,
            digest: attempts::digest(&student.attempts, works),
            earlier: earlier.iter().copied().cloned().collect(),
            works: to_grade,
        }
    }

    /// Makes the student's one result, with its questions, marks and override. It takes one result from `judged` for
    /// each of its works.
    pub fn result(&self, judged: &mut impl Iterator<Item = StudentResult>) -> StudentResult {
        let graded = self
            .works
            .iter()
            .map(|&(position, _)| position)
            .zip(judged)
            .collect();
        let mut result = attempts::counting_result(&self.student.attempts, self.terms, graded);
        (result.graded.hand_in, result.graded.override_row) =
            (self.digest.clone(), self.terms.by_hand.clone());
        result.graded.upload = self.student.attempts.iter().rev().find_map(Attempt::upload);
        if matches!(result.status, Status::Graded | Status::Error) {
            // No other attempt can do better than full marks on time, unless a unit test may give a bonus.
            let may_give_bonus = result
                .cases()
                .any(|(_, case)| case.test.is_some() && case.score.is_some());
            let is_unbeaten =
                result.is_flawless() && result.score == result.raw_score && !may_give_bonus;
            let matters = |question: &&Question| {
                !(is_unbeaten && question.kind == QuestionKind::WhichAttempt)
            };
            result
                .questions
                .extend(self.terms.questions.iter().filter(matters).cloned());
        } else if result.status == Status::Missing {
            let questions = self.terms.questions.iter();
            result.questions.extend(
                questions
                    .filter(|own| own.kind == QuestionKind::Extension)
                    .cloned(),
            );
        }
        // A sure breach has cost the penalty already, and it comes off only once.
        if self.terms.has_rule_penalty && result.judged.rules_penalty.is_none() {
            result.questions.extend(about_doubtful_breaches(&result));
        }
        marks::apply(&mut result, &self.terms.rubric, self.terms.marks.clone());
        result
    }

    /// The sources that a person may choose among, if the grader could not tell which file is meant, its choice
    /// earns nothing, or an override names one. They are those of the attempt that counts, or else of the last one before it that has any.
    fn sources_to_show(&self, result: &StudentResult, selector: &Selector) -> Vec<Source> {
        let is_open = result.judged.program.is_none()
            && matches!(result.status, Status::Unreadable | Status::Missing);
        let is_named = !result.named_file().is_empty();
        // Such a program may be meant for another problem, which only the finished class shows.
        let passes_nothing = result.status == Status::Graded
            && result.questions.is_empty()
            && result.judged.compile_output.is_none()
            && result.test_score() == Some(Points::default());
        if !is_open && !is_named && !passes_nothing {
            return Vec::new();
        }
        let counting = result
            .graded
            .attempts
            .iter()
            .position(|attempt| attempt.counts);
        let attempts = self.student.attempts.iter().take(counting.unwrap_or(0) + 1);
        let mut sources = attempts
            .rev()
            .map(|attempt| selector.sources_to_show(&attempt.hand_in));
        sources
            .find(|sources| !sources.is_empty())
            .unwrap_or_default()
    }
}

/// The question about a result's breaches, which must all be doubtful. If they are only in lines of the starter, one
/// line answers it for the whole class.
fn about_doubtful_breaches(result: &StudentResult) -> Option<Question> {
    let breach = result
        .judged
        .breaches
        .iter()
        .min_by_key(|own| own.is_in_starter)?;
    let ask = |text| Question::new(QuestionKind::MayBreakRule, text);
    if !breach.is_in_starter {
        let text = format!("the code may break a rule; read {breach}");
        return Some(
            ask(text)
                .with_advice("if it does, take the penalty off with `add` in the overrides")
                .confirmed_if("the score is then right"),
        );
    }
    let rules = text::listed(BTreeSet::from_iter(
        result.judged.breaches.iter().map(|own| &own.rule),
    ));
    let text = format!("the code breaks a rule ({rules}) only in lines that the starter has too");
    let question = ask(text)
        .with_advice(
            "if they had to replace those, take the penalty off with `add` in the overrides",
        )
        .with_subject(format!("{} starter {rules}", result.problem));
    Some(question.confirmed_if("the score is then right"))
}

/// The work in each attempt on each of the selector's problems. If an override names a file that no attempt has, the
/// last attempt is unreadable.
fn works_of(
    student: &Student,
    problems: &[ProblemInfo],
    terms: &[GradingTerms],
    selector: &Selector,
) -> Vec<Vec<Work>> {
    let named = problems.iter().zip(terms).filter_map(|(problem, terms)| {
        Some(Named {
            problem: &problem.name,
            files: &terms.by_hand.as_ref()?.file,
        })
    });
    let named: Vec<Named> = named.filter(|named| !named.files.is_empty()).collect();
    let mut works: Vec<Vec<Work>> = (0..student.attempts.len())
        .map(|position| attempts::works_in(&student.attempts[..=position], selector, &named))
        .collect();
    for lost in named.iter().filter(|named| {
        student
            .attempts
            .iter()
            .all(|attempt| named.found_in(&attempt.hand_in).is_none())
    }) {
        let index = selector
            .selected
            .iter()
            .position(|problem| problem.name == lost.problem);
        if let Some(((attempt, works), index)) =
            student.attempts.last().zip(works.last_mut()).zip(index)
        {
            let files = text::listed(attempt.hand_in.files.iter().map(|file| &file.name));
            works[index] = Work::Unreadable(format!(
                "the overrides name `{}`, which does not match exactly one file of the hand-in; it has: {files}",
                lost.files
            ));
        }
    }
    works
}

/// One task for each student and graded problem. Files are chosen among all the assignment's problems, so that grading
/// only some of them does not change the choice.
pub fn tasks<'t>(
    gathered: &'t Gathered,
    grading: &Grading,
    judge: &Judge,
    counting: AttemptPolicy,
) -> Vec<Task<'t>> {
    let selector = grading.selector();
    let is_graded = |&index: &usize| {
        gathered
            .report
            .problem(&grading.problems[index].name)
            .is_some()
    };
    let problems: Vec<usize> = (0..grading.problems.len()).filter(is_graded).collect();
    let positions: Vec<usize> = (0..gathered.students.len()).collect();
    let of_student = |&position: &usize| {
        let (student, terms) = &gathered.students[position];
        let works = works_of(student, &gathered.report.problems, terms, &selector);
        let task = |(&problem, terms)| {
            Task::new(
                student,
                terms,
                problem,
                &Vec::from_iter(works.iter().map(|works| &works[problem])),
                counting,
            )
        };
        problems.iter().zip(terms).map(task).collect::<Vec<_>>()
    };
    judge
        .in_parallel(&positions, of_student)
        .into_iter()
        .flatten()
        .collect()
}

/// Adds the tasks to the hash that the shards of one batch must agree on.
pub fn with_tasks(key: Key, tasks: &[Task]) -> Key {
    tasks.iter().fold(key, |key, task| {
        key.with_debug(&(
            task.student.record(),
            task.terms,
            &task.digest,
            task.works.len(),
        ))
    })
}

impl Task<'_> {
    fn entry<'p, 'a>(&self, prepared: &'p [Prepared<'a>], work: &Work) -> Entry<'p, 'a> {
        Entry {
            student: self.student.id.clone(),
            person: self.student.person.clone(),
            prepared: &prepared[self.problem],
            work: work.clone(),
        }
    }
}

/// A last attempt that earns nothing may be a slip, such as the starter or a partner's placeholder. So the earlier
/// attempts are judged too, and the TA is asked if one of them has points. `results` has one for each task.
fn ask_about_failing_last_attempts<'a>(
    judge: &Judge<'a>,
    prepared: &[Prepared<'a>],
    tasks: &[Task],
    results: &mut [StudentResult],
) {
    let has_points = |result: &StudentResult| result.test_score().map(|score| score.value() > 0.0);
    let failing = Vec::from_iter(tasks.iter().zip(results).filter(|(task, result)| {
        let is_asked = |own: &Question| own.kind == QuestionKind::WhichAttempt;
        !task.earlier.is_empty()
            && !result.questions.iter().any(is_asked)
            && result.status == Status::Graded
            && has_points(result) == Some(false)
    }));
    if failing.is_empty() {
        return;
    }
    let entries = failing
        .iter()
        .flat_map(|(task, _)| task.earlier.iter().map(|work| task.entry(prepared, work)));
    let mut judged = judge.grade(entries.collect()).into_iter();
    for (task, result) in failing {
        let earlier = Vec::from_iter(judged.by_ref().take(task.earlier.len()));
        if let Some(better) = earlier.iter().rfind(|own| has_points(own) == Some(true)) {
            let text = format!(
                "their last attempt gets no points, and an earlier one gets {} in the tests; look at whether the last was meant as the work",
                better.test_score().unwrap_or_default()
            );
            let question = Question::new(QuestionKind::LastAttemptFails, text);
            result
                .questions
                .push(question.confirmed_if("the 0 is right"));
        }
    }
}

/// Has all the tasks judged in one queue, and returns one result for each.
pub fn judge<'a>(
    judge: &Judge<'a>,
    prepared: &[Prepared<'a>],
    tasks: &[Task],
    selector: &Selector,
) -> Vec<StudentResult> {
    let entries = tasks.iter().flat_map(|task| {
        task.works
            .iter()
            .map(|(_, work)| task.entry(prepared, work))
    });
    let mut judged = judge.grade(entries.collect()).into_iter();
    let mut results = Vec::new();
    for task in tasks {
        let mut result = task.result(&mut judged);
        result.judged.sources = task.sources_to_show(&result, selector);
        results.push(result);
    }
    ask_about_failing_last_attempts(judge, prepared, tasks, &mut results);
    results
}
