//! Tells a student that a function lacks its `return`, in a language whose compiler allows that, such as C.
//!
//! An optimised program may then do anything, such as loop for ever, so its verdict points nowhere near the cause. Such
//! a program may also work, so this only explains a failure, and changes no verdict.

use std::sync::LazyLock;

use regex::Regex;

use super::{Judge, Prepared};
use crate::{
    build::Build,
    model::{CaseResult, Hint, SourceLine, StudentResult},
    text::pattern,
};

impl<'a> Judge<'a> {
    /// Returns the line at which a function can end without a `return`, if the program failed a case. It finds the line
    /// by building the program again with that warning as an error.
    pub(super) fn missing_return(
        &self,
        prepared: &Prepared<'a>,
        result: &StudentResult,
    ) -> Option<SourceLine> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| {
            pattern("error: (no return statement in function|control reaches end of non-void)")
        });
        result.cases().find(|(_, case)| case.verdict.is_failure())?;
        let program = result.judged.program.as_ref()?;
        let language = self.builder.languages.get(&program.language).ok()?;
        let built_in = language.built_in()?;
        (program.files.iter()).find(|file| built_in.may_lack_return(&file.text))?;
        let _shared_lock = self.lock_shared();
        let target = prepared.target.requiring_returns();
        let Ok(Build::Rejected(errors)) =
            self.builder.build(&target, program, self.options.use_cache)
        else {
            return None;
        };
        let mut matching = errors.lines().filter(|line| ERROR.is_match(line));
        matching.find_map(|error| SourceLine::all_in(error, &program.files).next())
    }
}

/// Adds a note about the missing `return` at `line` to the message and hint of each failed case.
pub(super) fn explain(result: &mut StudentResult, line: SourceLine) {
    let note = Hint::from("a function can end without its `return`")
        .at(Some(line))
        .and(", which may be the cause");
    let tiers = result.tiers.iter_mut().flat_map(|tier| &mut tier.cases);
    let has_failed = |case: &&mut CaseResult| case.verdict.is_failure();
    for case in tiers.chain(&mut result.judged.samples).filter(has_failed) {
        case.message += &format!("\n{}", note.as_str());
        case.hint = Some(match case.hint.take() {
            Some(hint) => hint.and("; ").and(note.clone()),
            None => note.clone(),
        });
    }
}
