//! Detects a build that may have failed only because of how the grader laid out the student's files, so that the staff
//! are asked before the student gets a 0.

use crate::{
    languages::Language,
    model::{StudentResult, Verdict},
};

/// Returns the text of a question, if the compiler could not find a file, a package or a class that the hand-in has.
pub fn question(result: &StudentResult, language: &Language) -> Option<String> {
    let cases = result.cases().map(|(_, case)| case);
    // A script is put together only as it runs.
    let unbuilt = cases.filter(|case| {
        case.verdict == Verdict::CompileError
            || case.verdict == Verdict::RuntimeError && language.is_script()
    });
    let messages = unbuilt
        .map(|case| &case.message)
        .chain(&result.judged.compile_output);
    let words = messages.flat_map(|text| text.split_whitespace());
    let errors = String::from_iter(words.flat_map(|word| [word, " "]));
    if errors.is_empty() {
        return None;
    }
    language
        .built_in()?
        .doubt_about_build(result.judged.program.as_ref()?, &errors)
}
