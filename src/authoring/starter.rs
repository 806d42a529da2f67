//! `grader starter` prints the code that a student starts from.

use std::path::Path;

use crate::{Workspace, error::Result, languages::starter::in_language, problem::Loading};

/// Returns a problem's starter code in the language `wanted`.
pub fn starter(problem: String, wanted: &String) -> Result<String> {
    // The cases show which types may be null. If they cannot be loaded yet, it goes on without them, since an author may
    // want the starter in order to write the reference solution.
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
