//! Detects code that may have failed only because the grader's machine or layout is not the student's, so that the
//! staff are asked before the student loses points.

use crate::{
    file_name::base_name,
    languages::Language,
    model::{Program, Question, QuestionKind, StudentResult, Verdict},
    problem::Problem,
    text,
};

/// Asks about something that the student's code imports and that was not found. It may be a library or a file that
/// their own machine has. One answer holds for everyone who lacks the same thing on this problem.
fn missing_import(problem: &str, program: &Program, name: &str) -> Option<Question> {
    let first_word = text::words(base_name(name)).next()?;
    let mut words = program
        .files
        .iter()
        .flat_map(|file| text::words(&file.text));
    // Otherwise it is the staff's tests that import a file which the student has not written.
    if !words.any(|word| word == first_word) {
        return None;
    }
    let name = text::visible_line(text::shorten(base_name(name), 80));
    let text = format!(
        "the code imports `{name}`, which was not found; install it if students may use it, or try the code in the student's own folder and set the score"
    );
    let question = Question::new(QuestionKind::Layout, text);
    Some(question.with_subject(format!("{problem} {name}")))
}

/// Returns a question if the result's errors may come from where and how the code was built.
pub fn question(
    problem: &Problem,
    result: &StudentResult,
    language: &Language,
) -> Option<Question> {
    // A notebook's run tells which of its failed imports matter.
    if problem.task.notebooks().is_some() {
        return None;
    }
    let suite = problem.task.suite();
    let has_checker = suite.is_some_and(|suite| suite.framework.course_checker().is_some());
    // A script is put together only as it runs, and a course's checker may compile within any test.
    let is_unbuilt = |verdict| match verdict {
        Verdict::CompileError => true,
        Verdict::RuntimeError => has_checker || language.is_script(),
        Verdict::WrongAnswer => has_checker,
        _ => false,
    };
    let cases = result.cases().map(|(_, case)| case);
    let messages = cases
        .filter(|case| is_unbuilt(case.verdict))
        .flat_map(|case| {
            let printed = if has_checker {
                case.debug.as_ref()
            } else {
                None
            };
            printed.into_iter().chain([&case.message])
        });
    let messages = messages.chain(&result.judged.compile_output);
    let words = messages.flat_map(|text| text.split_whitespace());
    let errors = String::from_iter(words.flat_map(|word| [word, " "]));
    if errors.is_empty() {
        return None;
    }
    let program = result.judged.program.as_ref()?;
    let missing = language.modules().missing_import(&errors);
    let question = missing.and_then(|name| missing_import(&result.problem, program, name));
    question.or_else(|| {
        let text = language.built_in()?.doubt_about_build(program, &errors)?;
        Some(Question::new(QuestionKind::Layout, text))
    })
}
