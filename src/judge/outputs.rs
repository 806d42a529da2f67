//! Judges output files that a student handed in instead of a program.

use std::{collections::BTreeMap, fs, path::PathBuf};

use super::{Attempt, Judge, Prepared, attempt::Run};
use crate::{
    error::AtPath,
    model::{CaseResult, MIB, Verdict, case_label},
    problem::Case,
    text,
};

impl<'a> Judge<'a> {
    /// Checks a handed-in `.out` file as if a program had printed it.
    pub fn attempt_output(
        &self,
        prepared: &Prepared<'a>,
        outputs: &BTreeMap<(Option<usize>, String), PathBuf>,
        tier: Option<usize>,
        case: &Case,
    ) -> Attempt {
        let Some(path) = outputs.get(&(tier, case.name.clone())) else {
            let message = format!("there is no {}.out", case_label(tier, &case.name));
            let lacking = CaseResult::hinted(Verdict::WrongAnswer, "no output was handed in")
                .with_message(message);
            return Run::default().judged(case, lacking);
        };
        let max_mib = case.output_mib(prepared.problem.allowance.limits.output_mib);
        if path
            .metadata()
            .is_ok_and(|metadata| metadata.len() > max_mib * MIB)
        {
            return Run::default().judged(
                case,
                CaseResult::new(
                    "",
                    Verdict::OutputLimit,
                    format!("the file is over {max_mib} MiB"),
                ),
            );
        }
        fs::read(path)
            .reading(path)
            .and_then(|bytes| {
                self.judge_run(
                    prepared,
                    case,
                    Run::from_output(text::clean_case_file(bytes)),
                )
            })
            .unwrap_or_else(|error| Attempt::fault(case, &error))
    }
}
