//! Asks a problem's own program whether an output is right.

use std::{fs, io::Read, path::Path};

use super::{
    BuiltTool, Judge, Prepared,
    attempt::{Run, accepted},
};
use crate::{
    error::{AtPath, Result, fault},
    model::{CaseResult, Verdict},
    problem::{Case, Checker, Worth},
    sandbox::Ending,
    text,
};

const ACCEPTED: i32 = 42;
const REJECTED: i32 = 43;

fn feedback(folder: &Path, name: &str) -> Option<String> {
    let mut bytes = Vec::new();
    fs::File::open(folder.join(name))
        .ok()?
        .take(1 << 16)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(text::excerpt(bytes.trim_ascii(), 1500))
}

/// The points that a checker's `score.txt` or `score_multiplier.txt` gives; `Err` says what is odd.
fn points(
    worth: Worth,
    accepted: bool,
    is_strict: bool,
    score: Option<String>,
    share: Option<String>,
) -> Result<Option<f64>, String> {
    let number = |name: &str, text: Option<String>| {
        let parse = |text: String| {
            text.parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .ok_or(format!("wrote `{text}` in {name}, which is no number"))
        };
        text.map(parse).transpose()
    };
    match (
        worth,
        number("score.txt", score)?,
        number("score_multiplier.txt", share)?,
    ) {
        (Worth::Unscored, ..) => Ok(None),
        (Worth::AsChecked, score, _) if accepted => {
            score.map(Some).ok_or("wrote no score.txt".into())
        }
        (Worth::AsChecked, ..) | (_, None, None) => Ok(None),
        (_, Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".into()),
        (_, Some(0.0), _) | (_, _, Some(0.0)) if !accepted && !is_strict => Ok(None),
        _ if !accepted => Err("gave a score to an output that it rejected".into()),
        (Worth::AllOrNothing, _, Some(1.0)) if !is_strict => Ok(None),
        (Worth::AllOrNothing, ..) if is_strict => {
            Err("gave a score, but this group takes none from its validator".into())
        }
        (Worth::AllOrNothing, ..) => {
            Err("gave a score in an all-or-nothing tier; set scoring = \"each\"".into())
        }
        (Worth::UpTo(most), Some(score), _) if (0.0..=most + 1e-9).contains(&score) => {
            Ok(Some(score.min(most)))
        }
        (Worth::UpTo(most), _, Some(share)) if (0.0..=1.0).contains(&share) => {
            Ok(Some(most * share))
        }
        (Worth::UpTo(most), ..) => Err(format!(
            "gave a score outside the case's 0 to {most} points"
        )),
    }
}

impl<'a> Judge<'a> {
    pub(super) fn checkers<'p>(&self, prepared: &'p Prepared<'a>) -> Result<&'p [BuiltTool<'a>]> {
        let build = || {
            prepared
                .problem
                .judging
                .checker_tools
                .iter()
                .map(|tool| self.tool(tool))
                .collect()
        };
        prepared
            .checkers
            .get_or_init(build)
            .as_deref()
            .map_err(Clone::clone)
    }

    pub(super) fn ask_checkers(
        &self,
        prepared: &Prepared<'a>,
        case: &Case,
        run: &Run,
    ) -> Result<CaseResult> {
        let mut result = accepted();
        for checker in self.checkers(prepared)? {
            if result.verdict == Verdict::Accepted {
                result = self.ask_checker(prepared, checker, case, run)?;
            }
        }
        Ok(result)
    }

    /// The Kattis convention: `checker INPUT ANSWER FEEDBACK/ ARGS… < OUTPUT`.
    fn ask_checker(
        &self,
        prepared: &Prepared,
        checker: &BuiltTool,
        case: &Case,
        ran: &Run,
    ) -> Result<CaseResult> {
        let args = if let Checker::Program { args } = &case.checker {
            &args[..]
        } else {
            &[]
        };
        let folder = self.cache.temporary()?;
        let [input, answer, notes] =
            ["case.in", "case.ans", "feedback/"].map(|name| folder.path().join(name));
        fs::write(&input, case.input()?).writing(&input)?;
        fs::write(&answer, case.answer()?).writing(&answer)?;
        fs::create_dir(&notes).writing(&notes)?;
        let arguments: Vec<String> = [&input, &answer, &notes]
            .map(|path| path.display().to_string())
            .into_iter()
            .chain(args.to_vec())
            .collect();
        let conventions = prepared.problem.conventions;
        let run = self.run_tool(
            checker,
            &arguments,
            &ran.output,
            conventions.checker_time,
            Some(folder.path()),
            &case.files,
        )?;
        let odd = |what: String| fault!("the checker {} {what}", checker.label);
        let accepted = match run.facts.ending {
            Ending::Exited(ACCEPTED) => true,
            Ending::Exited(REJECTED) => false,
            _ => {
                return Err(odd(format!(
                    "must exit with {ACCEPTED} (right) or {REJECTED} (wrong), but {}",
                    checker.ending(&run)
                )));
            }
        };
        let (score, share) = (
            feedback(&notes, "score.txt"),
            feedback(&notes, "score_multiplier.txt"),
        );
        let hint = feedback(&notes, "teammessage.txt").filter(|words| !words.is_empty());
        let words = feedback(&notes, "judgemessage.txt")
            .filter(|words| !words.is_empty())
            .or(hint.clone());
        let result = if accepted {
            CaseResult::new("", Verdict::Accepted, words.clone().unwrap_or_default())
        } else {
            ran.rejected(
                words
                    .as_deref()
                    .unwrap_or("the checker rejected the output"),
            )
        };
        Ok(CaseResult {
            score: points(
                case.worth,
                accepted,
                conventions.has_strict_scores,
                score,
                share,
            )
            .map_err(odd)?,
            for_staff_only: words != hint,
            hint,
            ..result
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(
        worth: Worth,
        accepted: bool,
        score: Option<&str>,
        share: Option<&str>,
    ) -> Result<Option<f64>, String> {
        points(
            worth,
            accepted,
            false,
            score.map(Into::into),
            share.map(Into::into),
        )
    }

    #[test]
    fn scores_are_held_to_the_cases_worth() {
        assert_eq!(
            given(Worth::UpTo(10.0), true, None, Some("0.25")),
            Ok(Some(2.5))
        );
        assert_eq!(
            given(Worth::UpTo(10.0), true, Some("7"), None),
            Ok(Some(7.0))
        );
        assert_eq!(given(Worth::UpTo(10.0), true, None, None), Ok(None));
        for (score, share) in [
            (Some("11"), None),
            (None, Some("1.5")),
            (Some("nan"), None),
            (Some("1"), Some("1")),
            (Some("-1"), None),
        ] {
            assert!(
                given(Worth::UpTo(10.0), true, score, share).is_err(),
                "{score:?} {share:?}"
            );
        }
        assert!(given(Worth::UpTo(10.0), false, Some("3"), None).is_err());
        assert!(given(Worth::AllOrNothing, true, None, Some("0.5")).is_err());
        assert!(given(Worth::AsChecked, true, None, None).is_err());
    }
}
