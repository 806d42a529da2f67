//! Runs a problem's custom checker on an output, and turns the checker's reply into a result.
//!
//! Checkers and interactors follow the Kattis protocol: the exit status gives the verdict, and files in a feedback
//! folder give messages and scores.

use std::{fs, io::Read, path::Path};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{
    BuiltTool, Judge, Prepared,
    attempt::{Run, accepted},
};
use crate::{
    cache::write_file,
    error::{AtPath, Result, fault},
    model::{CaseResult, Hint, Verdict},
    problem::{Case, Checker, Problem, Worth},
    sandbox::{Command, Ending, Finished, Place},
    text,
};

/// The exit status with which a checker accepts an output.
pub const ACCEPTED: i32 = 42;
/// The exit status with which a checker rejects an output.
pub const REJECTED: i32 = 43;
/// The feedback file in which a checker asks for another pass, and gives that pass's input.
const NEXT_PASS: &str = "nextpass.in";
const INPUT: &str = "case.in";
const ANSWER: &str = "case.ans";
const FEEDBACK_FOLDER: &str = "feedback/";

/// Reads the start of a feedback file, or returns `None` if the checker did not write that file.
fn read_feedback_file(folder: &Path, name: &str) -> Option<String> {
    let mut bytes = Vec::new();
    fs::File::open(folder.join(name))
        .ok()?
        .take(1 << 16)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(text::excerpt(bytes.trim_ascii(), 1500))
}

/// Returns a checker's message as a hint for the student, if the whole message is a string literal in the checker's
/// source. Any other message might quote a hidden case, or what the student's program printed.
fn hint_if_literal(problem: &Problem, message: &str) -> Option<Hint> {
    let literal = format!(r#"["']{}(\\n)?["']"#, regex::escape(message));
    let literal = regex::bytes::Regex::new(&literal).ok()?;
    let mut files = problem
        .judging
        .checker_tools
        .iter()
        .flat_map(|tool| &tool.files);
    let is_fixed = files.any(|file| literal.is_match(&file.bytes));
    is_fixed.then(|| Hint::known_to_student(message))
}

/// Converts the text of a checker's `score.txt` (`score`) or `score_multiplier.txt` (`share`) into points. `None` means
/// that the verdict alone decides the points. The error says how the checker broke the protocol.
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
                .ok_or(format!("wrote `{text}` in {name}, which is not a number"))
        };
        text.map(parse).transpose()
    };
    match (
        worth,
        number("score.txt", score)?,
        number("score_multiplier.txt", share)?,
    ) {
        (Worth::Unscored | Worth::ByMethod, ..) => Ok(None),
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
        (Worth::UpTo(max_points), Some(score), _) if (0.0..=max_points + 1e-9).contains(&score) => {
            Ok(Some(score.min(max_points)))
        }
        (Worth::UpTo(max_points), _, Some(share)) if (0.0..=1.0).contains(&share) => {
            Ok(Some(max_points * share))
        }
        (Worth::UpTo(max_points), ..) => Err(format!(
            "gave a score outside the case's 0 to {max_points} points"
        )),
    }
}

impl<'a> Judge<'a> {
    /// Returns the problem's checkers, which are built on first use.
    pub(super) fn checkers<'p>(&self, prepared: &'p Prepared<'a>) -> Result<&'p [BuiltTool<'a>]> {
        let build = || {
            prepared
                .problem
                .judging
                .checker_tools
                .iter()
                .map(|tool| self.tool(prepared.problem, tool))
                .collect()
        };
        prepared
            .checkers
            .get_or_init(build)
            .as_deref()
            .map_err(Clone::clone)
    }

    /// Runs each checker in turn. Returns the first rejection, or else the last checker's result.
    pub(super) fn ask_checkers(
        &self,
        prepared: &Prepared<'a>,
        case: &Case,
        run: &Run,
    ) -> Result<CaseResult> {
        let mut result = accepted();
        for checker in self.checkers(prepared)? {
            if result.verdict == Verdict::Accepted {
                result = self.ask_checker(
                    prepared,
                    checker,
                    case,
                    &CheckerFiles::new(self, &case.input()?, case, None)?,
                    run,
                )?;
            }
        }
        Ok(result)
    }

    /// Runs one checker with the program's output on its standard input, and returns its result.
    pub(super) fn ask_checker(
        &self,
        prepared: &Prepared,
        checker: &BuiltTool,
        case: &Case,
        checker_files: &CheckerFiles,
        program_run: &Run,
    ) -> Result<CaseResult> {
        let (command, _working) = self.checker_command(prepared, checker, case, checker_files)?;
        let finished = self.run_command(checker, &command, &program_run.output)?;
        checker_files.read_result(prepared, checker, case, &finished, program_run)
    }

    /// Returns the command `checker INPUT ANSWER FEEDBACK/ ARGS…`, and the checker's working folder if it needs one.
    /// The caller must keep that folder until the command has run.
    pub(super) fn checker_command(
        &self,
        prepared: &Prepared,
        checker: &BuiltTool,
        case: &Case,
        checker_files: &CheckerFiles,
    ) -> Result<(Command, Option<TempDir>)> {
        let mut arguments = Vec::from(
            [INPUT, ANSWER, FEEDBACK_FOLDER]
                .map(|name| format!("{}/{name}", Place::Exchange.path())),
        );
        if let Checker::Program { args } = &case.checker {
            arguments.extend_from_slice(args);
        }
        let (mut command, working) = self.tool_command(
            checker,
            &arguments,
            prepared.problem.conventions.checker_time,
            &case.setup.files,
        )?;
        command
            .given
            .push(Place::Exchange.with(checker_files.0.path()));
        command.keep = Some(Place::Exchange.with(checker_files.0.path()));
        Ok((command, working))
    }
}

/// A temporary folder that is shared with a checker. It holds the case's input and answer, and the feedback folder to
/// which the checker writes.
pub struct CheckerFiles(TempDir);

impl CheckerFiles {
    /// Writes the files for one run of a checker. The feedback folder starts as a copy of the `earlier` pass's, without
    /// the file that asked for this pass.
    pub fn new(judge: &Judge, input: &[u8], case: &Case, earlier: Option<&Self>) -> Result<Self> {
        let checker_files = Self(judge.cache.temporary()?);
        write_file(&checker_files.0.path().join(INPUT), input)?;
        write_file(&checker_files.0.path().join(ANSWER), &case.answer()?)?;
        let folder = checker_files.0.path().join(FEEDBACK_FOLDER);
        fs::create_dir(&folder).writing(&folder)?;
        let Some(earlier_feedback) = earlier.map(|earlier| earlier.0.path().join(FEEDBACK_FOLDER))
        else {
            return Ok(checker_files);
        };
        for entry in WalkDir::new(&earlier_feedback).min_depth(1) {
            let entry = entry.reading(&earlier_feedback)?;
            let name = entry
                .path()
                .strip_prefix(&earlier_feedback)
                .reading(&earlier_feedback)?;
            let copy = folder.join(name);
            if entry.file_type().is_dir() {
                fs::create_dir(&copy).writing(&copy)?;
            } else if name != Path::new(NEXT_PASS) {
                fs::copy(entry.path(), &copy).writing(&copy)?;
            }
        }
        Ok(checker_files)
    }

    /// Returns the input of the next pass, if the checker asked for one.
    pub fn next_input(&self) -> Result<Option<Vec<u8>>> {
        let path = self.0.path().join(FEEDBACK_FOLDER).join(NEXT_PASS);
        let input = path.is_file().then(|| fs::read(&path).reading(&path));
        input.transpose()
    }

    /// Reads the result from the checker's exit status and feedback files. `finished` is the checker's process, and
    /// `program_run` is the run that it checked. A checker that breaks the protocol is a fault.
    pub fn read_result(
        &self,
        prepared: &Prepared,
        checker: &BuiltTool,
        case: &Case,
        finished: &Finished,
        program_run: &Run,
    ) -> Result<CaseResult> {
        let role = if prepared.problem.task.interaction().is_live {
            "interactor"
        } else {
            "checker"
        };
        let protocol_fault = |what: String| fault!("the {role} {} {what}", checker.label);
        if finished.facts.ending != Ending::Exited(ACCEPTED)
            && let Some(environment_fault) = finished.excuse()
        {
            return Err(protocol_fault(format!(
                "cannot work here: {environment_fault}"
            )));
        }
        let accepted = match finished.facts.ending {
            Ending::Exited(ACCEPTED) => true,
            Ending::Exited(REJECTED) => false,
            _ => {
                return Err(protocol_fault(format!(
                    "must exit with {ACCEPTED} (right) or {REJECTED} (wrong), but {}",
                    checker.ending(finished)
                )));
            }
        };
        let feedback_file = |name| read_feedback_file(&self.0.path().join(FEEDBACK_FOLDER), name);
        let team_message = feedback_file("teammessage.txt").filter(|text| !text.is_empty());
        let message = feedback_file("judgemessage.txt")
            .filter(|text| !text.is_empty())
            .or(team_message.clone());
        let result = if accepted {
            CaseResult::new("", Verdict::Accepted, message.clone().unwrap_or_default())
        } else {
            program_run.rejected(
                message
                    .clone()
                    .unwrap_or(format!("the {role} rejected the output")),
            )
        };
        // Only the last pass has a score.
        let worth = if self.0.path().join(FEEDBACK_FOLDER).join(NEXT_PASS).exists() {
            Worth::Unscored
        } else {
            case.worth
        };
        let is_strict = prepared.problem.conventions.has_strict_scores;
        Ok(CaseResult {
            score: points(
                worth,
                accepted,
                is_strict,
                feedback_file("score.txt"),
                feedback_file("score_multiplier.txt"),
            )
            .map_err(protocol_fault)?,
            for_staff_only: message != team_message,
            hint: team_message
                .as_deref()
                .and_then(|text| hint_if_literal(prepared.problem, text)),
            team_message: team_message.filter(|text| Some(text) != message.as_ref()),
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
