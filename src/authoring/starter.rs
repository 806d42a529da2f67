//! `grader starter` prints the code that a student starts from.

use std::path::Path;

use crate::{Workspace, error::Result, languages::starter::in_language, problem::Loading};

/// Returns a problem's starter code in the language `wanted`.
pub fn starter(problem: String, wanted: &String) -> Result<String> {
    // The cases tell where a null may stand, but the starter is also what the reference is written from.
    let select = |without_cases| {
        Workspace::select(
            Path::new(""),
            std::slice::from_ref(&problem),
            &Loading {
                without_cases,
                ..Loading::default()
            },
        )
    };
    let workspace = select(false).or_else(|_| select(true))?;
    in_language(&workspace.problems[0], &workspace.languages, wanted)
}
