//! Asks the staff about lost points that the problem's own settings may have caused, such as a doubtful time limit.

use crate::{
    languages::Language,
    model::{QuestionKind, StudentResult, Verdict},
    problem::Problem,
};

/// Returns the text of a question, if a method of the interface has a name that is reserved in this language.
fn reserved_method(problem: &Problem, language: &Language) -> Option<String> {
    let interface = problem.task.interface()?;
    let method = interface
        .methods
        .iter()
        .find(|method| language.forbids_name(&method.name))?;
    Some(format!(
        "`{}` is a reserved word in {}, so no hand-in in it can have that method; rename the method, or leave the language out with `languages`",
        method.name, language.name
    ))
}

/// Adds a question to a result below full marks for each setting that may be to blame.
pub fn ask_about(problem: &Problem, language: Option<&Language>, result: &mut StudentResult) {
    if result
        .raw_score
        .is_none_or(|score| score >= result.max_score)
    {
        return;
    }
    let has_timed_out = result
        .cases()
        .any(|(_, case)| case.verdict == Verdict::TimeLimit);
    if has_timed_out && let Some(doubt) = &problem.allowance.time_doubt {
        result.ask(
            QuestionKind::ProblemSetting,
            format!("a case timed out, and {doubt}"),
        );
    }
    let language = language.filter(|language| language.is_allowed_in(problem));
    if let Some(doubt) = language.and_then(|language| reserved_method(problem, language)) {
        result.ask(QuestionKind::ProblemSetting, doubt);
    }
}
