//! The ordinary kind of test, in which a whole program reads standard input, arguments or files, and prints or writes
//! its answer.

use std::{fs, path::Path};

use super::{Answer, Job, Judge, Kind, Prepared, Run, prompts};
use crate::{
    build::Mode,
    check::{Loose, Rule, loose},
    error::{Result, fault},
    judge::attempt::accepted,
    model::{CaseResult, MIB, Verdict},
    problem::{Case, Checker, File, Problem, read_whole_folder},
    sandbox::Input,
    text,
};

/// The [`Kind`] of a problem that is judged by a program's output, exit status and written files.
pub struct Streams;

/// Checks a run's output with the case's built-in rule, or with the problem's custom checkers.
fn check_output<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    case: &Case,
    run: &Run,
) -> Result<CaseResult> {
    let Checker::BuiltIn(rule) = &case.checker else {
        return judge.ask_checkers(prepared, case, run);
    };
    let answer = case.answer()?;
    // A program without prompts may print a line bit by bit as it reads. But a loose rule must find no answer in a
    // prompt.
    let is_right_whole = |whole: &Vec<u8>| {
        !matches!(rule, Rule::Loose(Loose::Contains | Loose::Regex))
            && rule.rejection(&answer, whole).is_none()
    };
    let rejection = match run.with_prompts.iter().any(is_right_whole) {
        true => None,
        false => rule.rejection(&answer, &run.output),
    };
    let doubt = || match &run.without_prompt_lines {
        Some(bare) if rule.rejection(&answer, bare).is_none() => {
            Some(prompts::doubt_about_prompt_lines(&prepared.problem.name))
        }
        _ => prompts::doubt_about_late_prompts(run, &answer),
    };
    Ok(
        rejection.map_or_else(accepted, |(message, diff)| CaseResult {
            diff: Some(diff),
            doubt: doubt(),
            ..run.rejected(message)
        }),
    )
}

/// Checks a file that the program had to write into `folder`, in the same way as an output. Under a built-in checker, a
/// binary file is compared byte for byte.
fn check_file<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    case: &Case,
    folder: &Path,
    expected: &File,
) -> Result<CaseResult> {
    let (name, path) = (
        text::visible_line(&expected.name),
        folder.join(&expected.name),
    );
    let max_mib = case.output_mib(prepared.problem.allowance.limits.output_mib);
    // The file's name belongs to the case, so no hint has it.
    let failure = |verdict, hint, message| CaseResult::hinted(verdict, hint).with_message(message);
    let bytes = match path.symlink_metadata() {
        Ok(metadata) if metadata.len() > max_mib * MIB => {
            return Ok(failure(
                Verdict::OutputLimit,
                "a file is too large",
                format!("{name} is over {max_mib} MiB"),
            ));
        }
        Ok(metadata) if metadata.is_file() => fs::read(&path)
            .map_err(|cause| fault!("the program's {name} cannot be read: {cause}"))?,
        _ => {
            return Ok(failure(
                Verdict::WrongAnswer,
                "the program did not write a file that it should",
                format!("the program did not write {name}"),
            ));
        }
    };
    let mut file_case = case.clone().with_answer(if expected.is_text() {
        text::clean_package_file(expected.bytes.clone())
    } else {
        expected.bytes.clone()
    });
    if !expected.is_text() && matches!(file_case.checker, Checker::BuiltIn(_)) {
        file_case.checker = Checker::BuiltIn(Rule::Exact);
    }
    let result = check_output(judge, prepared, &file_case, &Run::from_output(bytes))?;
    Ok(match result.verdict {
        Verdict::Accepted => result,
        _ => CaseResult {
            message: format!("{name}: {}", result.message.trim_start_matches("output ")),
            hint: result
                .hint
                .clone()
                .or(Some("a file is not as it should be".into())),
            ..result
        },
    })
}

/// Compares a run's standard error with the case's `stderr`, if it has one. Returns the WA if they differ.
fn check_stderr(case: &Case, run: &Run) -> Option<CaseResult> {
    let rule = match case.checker {
        Checker::BuiltIn(rule) => rule,
        Checker::Program { .. } => Rule::Lines,
    };
    let (message, diff) = rule.rejection(case.setup.stderr.as_ref()?.as_bytes(), &run.debug)?;
    let result = CaseResult::hinted(Verdict::WrongAnswer, "the text on standard error is wrong");
    Some(CaseResult {
        diff: Some(diff),
        ..result.with_message(format!(
            "standard error: {}",
            message.trim_start_matches("output ")
        ))
    })
}

impl Kind for Streams {
    fn run(&self, job: Job) -> Result<Run> {
        if job.prepared.problem.judging.has_prompts {
            return prompts::run(job);
        }
        let input = Input::from_bytes(&job.case.input()?)?;
        job.interpret(job.execute(Mode::Stdio, input)?, true)
    }

    fn check<'a>(
        &self,
        judge: &Judge<'a>,
        prepared: &Prepared<'a>,
        case: &Case,
        run: &mut Run,
    ) -> Result<CaseResult> {
        let (setup, status) = (&case.setup, run.exit_status);
        if run.usage.is_some() && !setup.exit.allows(status) {
            let hint = Some("the exit status is wrong".into());
            return Ok(CaseResult {
                hint,
                ..run.rejected(format!("exit status {status}, expected {}", setup.exit))
            });
        }
        let mut result = check_output(judge, prepared, case, run)?;
        if result.verdict == Verdict::Accepted && run.usage.is_some() {
            result = check_stderr(case, run).unwrap_or(result);
        }
        for expected in &setup.writes {
            let folder = run.folder.as_ref().ok_or_else(|| fault!("this case is judged by the files that a program writes, so a file of output cannot be graded"))?;
            if result.verdict == Verdict::Accepted {
                let file_result = check_file(judge, prepared, case, folder.path(), expected)?;
                let is_worse = file_result.verdict != Verdict::Accepted
                    || file_result
                        .score
                        .is_some_and(|score| result.score.is_none_or(|so_far| score < so_far));
                result = if is_worse { file_result } else { result };
            }
        }
        Ok(result)
    }

    fn answer(&self, job: Job, run: Run) -> Result<Answer, String> {
        let setup = &job.case.setup;
        if !setup.exit.allows(run.exit_status) {
            return Err(format!(
                "its exit status is {}, not {}",
                run.exit_status, setup.exit
            ));
        }
        if let Some(wrong) = check_stderr(job.case, &run) {
            return Err(wrong.message);
        }
        let mut writes = run
            .folder
            .map_or(Ok(Vec::new()), |folder| read_whole_folder(folder.path()))
            .map_err(|error| error.to_string())?;
        writes.retain(|file| !setup.files.contains(file) && !job.executable.starts_with_file(file));
        if job.case.checker != Checker::BuiltIn(Rule::Loose(Loose::Regex)) {
            return Ok(Answer {
                text: run.output,
                writes,
            });
        }
        writes
            .iter_mut()
            .filter(|file| file.is_text())
            .for_each(|file| file.bytes = loose::escaped(&file.bytes));
        Ok(Answer {
            text: loose::escaped(&run.output),
            writes,
        })
    }

    fn difference(&self, _: &Problem, case: &Case, first: &[u8], second: &[u8]) -> Option<String> {
        Some(case.checker.between_outputs().rejection(first, second)?.1)
    }
}
