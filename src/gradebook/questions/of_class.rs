//! The questions that arise only when the class's results are seen side by side, such as a failure that nearly everyone
//! shares. One line answers each for the whole class.

use std::collections::{BTreeMap, BTreeSet};

use super::{is_nearly_all, notices::causes};
use crate::{
    cache::Key,
    model::{
        ProblemInfo, Question, QuestionKind, Report, Status, StudentResult, Verdict, case_label,
    },
    text,
};

/// Fewer different programs than this may fail alike by chance, and get only a notice.
const FEWEST_PROGRAMS: usize = 5;
/// Zeros have no cause in common, so it takes more of them.
const FEWEST_ZEROS: usize = 10;

/// A result, with its position in the report.
type IndexedResult<'r> = (usize, &'r StudentResult);
/// A question, and the results that it is about.
type SharedQuestion<'r> = (Question, Vec<IndexedResult<'r>>);

/// Whether the results are of enough different programs to show a pattern. Copies of one program count once.
fn are_many(results: &[IndexedResult]) -> bool {
    BTreeSet::from_iter(results.iter().map(|(_, result)| result.version())).len() >= FEWEST_PROGRAMS
}

fn grouped<'r, K: Ord, Keys: IntoIterator<Item = K>>(
    results: &[IndexedResult<'r>],
    keys: impl Fn(&'r StudentResult) -> Keys,
) -> BTreeMap<K, Vec<IndexedResult<'r>>> {
    let mut groups: BTreeMap<K, Vec<IndexedResult>> = BTreeMap::new();
    for &placed in results {
        for key in keys(placed.1) {
            groups.entry(key).or_default().push(placed);
        }
    }
    groups
}

/// A question about a whole problem. Its subject includes the problem's fingerprint, so an answer holds only until the
/// problem changes.
fn problem_question(
    problem: &ProblemInfo,
    kind: QuestionKind,
    text: String,
    detail: &str,
) -> Question {
    let hash = Key::default()
        .with(&problem.fingerprint)
        .with(detail)
        .finish();
    Question::new(kind, text).with_subject(format!("{} {}", problem.name, &hash[..8]))
}

/// Asks if half of one language's hand-ins fail for one cause, or if all of them get nothing.
fn shared_failure<'r>(
    problem: &ProblemInfo,
    results: &[IndexedResult<'r>],
) -> Vec<SharedQuestion<'r>> {
    let mut asked = Vec::new();
    // A missing import has a question of its own.
    let mut results = results.to_vec();
    results.retain(|(_, result)| {
        let mut questions = result.questions.iter();
        questions.all(|question| question.kind != QuestionKind::Layout)
    });
    for (language, results) in grouped(&results, |result| {
        result.judged.program.iter().map(|own| &own.language)
    }) {
        for (cause, some) in grouped(&results, causes) {
            if are_many(&some) && some.len() * 2 >= results.len() {
                let text = format!(
                    "{} of {} {language} hand-ins fail for one cause, `{cause}`; check what students were told and given",
                    some.len(),
                    results.len()
                );
                asked.push((
                    problem_question(problem, QuestionKind::SharedCause, text, &cause),
                    some,
                ));
            }
        }
        let is_zero = |(_, result): &IndexedResult| {
            result
                .test_score()
                .is_some_and(|score| score.value() == 0.0)
        };
        if results.len() >= FEWEST_ZEROS && are_many(&results) && results.iter().all(is_zero) {
            let text = format!(
                "all {language} hand-ins get 0; check that the download and the problem belong together"
            );
            asked.push((
                problem_question(problem, QuestionKind::AllZero, text, language),
                results,
            ));
        }
    }
    asked
}

/// Asks if most of the class agrees on a wrong output. The case's answer is then more likely wrong than the class is.
fn shared_output<'r>(
    problem: &ProblemInfo,
    results: &[IndexedResult<'r>],
) -> Option<SharedQuestion<'r>> {
    let wrong_outputs = |result: &'r StudentResult| {
        let wrong = result
            .cases()
            .filter(|(tier, case)| tier.is_some() && case.verdict == Verdict::WrongAnswer);
        wrong.filter_map(|(tier, case)| {
            Some((case_label(tier, &case.name), case.output_hash.as_ref()?))
        })
    };
    let mut passes = BTreeMap::<String, usize>::new();
    for (tier, case) in results.iter().flat_map(|(_, result)| result.cases()) {
        if case.verdict == Verdict::Accepted {
            *passes.entry(case_label(tier, &case.name)).or_default() += 1;
        }
    }
    let mut outputs = grouped(results, wrong_outputs);
    // Programs that fail in other ways speak for neither output, so they do not count.
    outputs.retain(|(case, _), some| {
        let passing = passes.get(case).copied().unwrap_or_default();
        is_nearly_all(some.len(), some.len() + passing) && are_many(some)
    });
    let cases = text::listed(outputs.keys().map(|(case, _)| case));
    let text = format!(
        "many give the same wrong output on {cases}, and hardly anyone gives the expected one; check the .ans against the statement"
    );
    let question = problem_question(problem, QuestionKind::SharedOutput, text, "")
        .confirmed_if("the answers are right");
    (!outputs.is_empty()).then(|| (question, outputs.into_values().flatten().collect()))
}

/// Asks if nearly everyone loses points for the same breach, such as an import that the starter has.
fn shared_breach<'r>(
    problem: &ProblemInfo,
    results: &[IndexedResult<'r>],
) -> Vec<SharedQuestion<'r>> {
    let costly = |result: &'r StudentResult| {
        let breaches = result
            .judged
            .breaches
            .iter()
            .filter(|breach| !breach.is_doubtful && result.judged.rules_penalty.is_some());
        BTreeSet::from_iter(breaches.map(|breach| &breach.message))
    };
    let shared = grouped(results, costly).into_iter();
    let shared =
        shared.filter(|(_, some)| is_nearly_all(some.len(), results.len()) && are_many(some));
    let ask = |(message, some): (&String, _)| {
        let text = format!(
            "nearly everyone {message}; check the rule against what students were told and given"
        );
        (
            problem_question(problem, QuestionKind::SharedBreach, text, message),
            some,
        )
    };
    shared.map(ask).collect()
}

/// Asks about each student without a hand-in, if some hand-in matches nobody and so may be theirs. One that has a
/// platform's own id is known to be someone else's.
fn unmatched<'r>(report: &Report, results: &[IndexedResult<'r>]) -> Option<SharedQuestion<'r>> {
    let is_stray = |result: &&StudentResult| {
        report.unmatched.contains(&result.student)
            && !result.ids()[0].kind.is_assigned_by_platform()
    };
    let strays = BTreeSet::from_iter(
        report
            .results
            .iter()
            .filter(is_stray)
            .map(|result| &result.student),
    );
    let text = format!(
        "they have no hand-in, and one that matches nobody on the roster may be theirs ({}); correct the roster, or the hand-in's name",
        text::listed(&strays)
    );
    let hash = strays.iter().fold(Key::default(), Key::with).finish();
    let question = Question::new(QuestionKind::Unmatched, text)
        .with_subject(&hash[..8])
        .confirmed_if("it is none of theirs");
    let missing = results
        .iter()
        .filter(|(_, result)| result.status == Status::Missing && result.graded.hand_in.is_none());
    (!strays.is_empty()).then(|| (question, missing.copied().collect()))
}

/// Asks about those who would get 0 on the whole assignment, although they handed in code for other problems.
fn other_problems_only<'r>(
    report: &Report,
    results: &[IndexedResult<'r>],
) -> Option<SharedQuestion<'r>> {
    let is_whole = report.assignment.as_ref()?.problems.len() == report.problems.len();
    let has_other_code = |(_, result): &IndexedResult| {
        result.status == Status::Missing
            && result.judged.message.is_none()
            && !result.judged.sources.is_empty()
    };
    let students = results.chunk_by(|a, b| a.1.student == b.1.student);
    let asked = students.filter(|own| is_whole && own.iter().all(has_other_code));
    let text = "they handed in files, but only for other problems";
    let question = Question::new(QuestionKind::OtherProblem, text)
        .with_advice("look at what the files hold, and name the right one in the overrides")
        .confirmed_if("the 0 is right");
    Some((question, asked.flatten().copied().collect()))
}

/// Asks about a program that earns nothing, if the student has no file for another problem, or one that earns nothing too. The program may be that
/// problem's, under the wrong name.
fn misnamed_work<'r>(results: &[IndexedResult<'r>]) -> Vec<SharedQuestion<'r>> {
    let fails_every_case = |(_, result): &&IndexedResult| {
        let mut cases = result.cases();
        result.status == Status::Graded
            && result.judged.compile_output.is_none()
            && result.named_file().is_empty()
            && cases.all(|(_, case)| case.verdict != Verdict::Accepted)
    };
    let is_chosen_by_name = |(_, result): &&IndexedResult| {
        let main = result
            .judged
            .program
            .as_ref()
            .and_then(|program| program.files.first());
        main.is_some_and(|main| {
            text::squashed(&main.name).contains(&text::squashed(&result.problem))
        }) && result
            .cases()
            .all(|(_, case)| case.test.is_none() && case.verdict != Verdict::TimeLimit)
    };
    let mut asked = Vec::new();
    for own in results.chunk_by(|a, b| a.1.student == b.1.student) {
        if let Some((_, failing)) = own.iter().find(fails_every_case) {
            let text = format!(
                "there is no file for this problem, and the one for {} passes no case",
                failing.problem
            );
            let question = Question::new(QuestionKind::OtherProblem, text)
                .with_advice("if that one is meant for this problem, name it in the overrides");
            let missing = own
                .iter()
                .filter(|(_, result)| result.status == Status::Missing);
            asked.push((
                question.confirmed_if("the 0 is right"),
                missing.copied().collect(),
            ));
        }
        let failing = Vec::from_iter(
            own.iter()
                .filter(fails_every_case)
                .filter(is_chosen_by_name)
                .copied(),
        );
        if failing.len() > 1 {
            let text = "their programs for several problems build, and pass no case, so the files may have each other's names";
            asked.push((
                Question::new(QuestionKind::OtherProblem, text)
                    .with_advice("if so, name them in the overrides")
                    .confirmed_if("the 0 is right"),
                failing,
            ));
        }
    }
    asked
}

/// The question for each result that gets one, by the result's position. A result gets one at most, since one look at
/// it settles them all.
pub fn questions(report: &Report) -> BTreeMap<usize, Question> {
    let all = Vec::from_iter(report.results.iter().enumerate());
    let mut asked = Vec::from_iter(unmatched(report, &all));
    asked.extend(other_problems_only(report, &all));
    asked.extend(misnamed_work(&all));
    for problem in &report.problems {
        let is_graded = |(_, result): &&IndexedResult| {
            result.problem == problem.name && result.status == Status::Graded
        };
        let results = Vec::from_iter(all.iter().filter(is_graded).copied());
        asked.extend(shared_failure(problem, &results));
        asked.extend(shared_output(problem, &results));
        asked.extend(shared_breach(problem, &results));
    }
    let mut questions = BTreeMap::new();
    for (question, results) in asked {
        for (index, _) in results {
            questions.entry(index).or_insert_with(|| question.clone());
        }
    }
    questions
}
