//! The question about a build that may have failed only because of how the grader laid out the student's files.

use crate::{
    file_name::base_name,
    languages::Language,
    model::{Program, StudentResult, Verdict},
};

/// What the program has, each with the words in which a compiler says that it cannot find that.
fn parts_of(program: &Program, language: &Language) -> Vec<(String, String)> {
    let mut parts = Vec::new();
    for file in &program.files {
        let (name, outline) = (base_name(&file.name), language.outline(&file.text));
        parts.push((name.to_owned(), format!("/{name}: No such file")));
        // Only a class in a package can be out of another's sight.
        if !outline.package.is_empty() {
            let package = format!("package {}", outline.package.join("."));
            parts.push((package.clone(), format!("{package} does not exist")));
            for class in outline.types.iter().filter(|own| own.scopes.is_empty()) {
                let sign = |kind| {
                    (
                        format!("class {}", class.name),
                        format!("symbol: {kind} {} ", class.name),
                    )
                };
                parts.extend(["class", "variable"].map(sign));
            }
        }
    }
    parts
}

/// The text of a question, if the compiler misses a file, a package or a class that the hand-in has.
pub fn question(result: &StudentResult, language: &Language) -> Option<String> {
    let cases = result.cases().map(|(_, case)| case);
    let unbuilt = cases.filter(|case| case.verdict == Verdict::CompileError);
    let said = unbuilt
        .map(|case| &case.message)
        .chain(&result.compile_output);
    let words = said.flat_map(|text| text.split_whitespace());
    let said = String::from_iter(words.flat_map(|word| [word, " "]));
    if said.is_empty() {
        return None;
    }
    // Cargo's projects state an edition of their own.
    if said.contains("Rust 2024") {
        return Some("the code needs Rust 2024, and the grader builds it as Rust 2021; try it with Cargo, and set the score".into());
    }
    let parts = parts_of(result.program.as_ref()?, language);
    let (part, _) = parts.iter().find(|(_, sign)| said.contains(sign))?;
    Some(format!(
        "the compiler does not find {part}, although the hand-in has it, so the code may build only in the student's own layout; try it there, and set the score"
    ))
}
