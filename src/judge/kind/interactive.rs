//! The kind of test in which the problem's checker takes part in the run.
//!
//! In an interactive problem, the program and the checker (the *interactor*) run at once and exchange messages. In a
//! multi-pass problem, the checker can ask for the program to run again on a new input. Both follow Kattis's protocol.

use super::{Answer, Attempt, Job, Judge, Kind, Prepared, Run, streams::Streams};
use crate::{
    build::Mode,
    check::diff::around,
    error::{Result, fault},
    judge::{
        BuiltTool,
        attempt::Usage,
        checker::{ACCEPTED, CheckerFiles, REJECTED},
        job::Process,
    },
    model::{CaseResult, Verdict},
    problem::{Case, Problem},
    sandbox::{Ending, Input, InteractiveRun, Speaker},
};

/// How many of the transcript's last lines a failed case shows.
const MAX_LINES: usize = 10;

/// The [`Kind`] of an interactive or multi-pass problem.
pub struct Interactive;

/// One judged run of the program. A multi-pass case has several.
struct Pass {
    run: Run,
    result: CaseResult,
    checker_files: CheckerFiles,
    /// Whether the exchange deadlocked or never ended, which may be the interactor's fault.
    is_stuck: bool,
}

/// Everything that is needed to run one pass.
#[derive(Clone, Copy)]
struct PassSetup<'r, 'a> {
    job: Job<'r, 'a>,
    checker: &'r BuiltTool<'a>,
    input: &'r [u8],
    /// The checker's files from the previous pass.
    earlier: Option<&'r CheckerFiles>,
}

/// Returns the end of the transcript, with each line labelled by its sender, or `None` if nothing was sent.
fn transcript_tail(talk: &InteractiveRun) -> Option<String> {
    let mut lines = Vec::new();
    for (speaker, bytes) in &talk.turns {
        let who = if *speaker == Speaker::Program {
            "program:"
        } else {
            "judge:  "
        };
        let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        lines.extend(
            bytes
                .split(|&byte| byte == b'\n')
                .map(|line| format!("  {who} {}\n", around(line, 0))),
        );
    }
    Some(lines[lines.len().saturating_sub(MAX_LINES)..].concat()).filter(|lines| !lines.is_empty())
}

impl PassSetup<'_, '_> {
    /// Writes the checker's files for this pass.
    fn checker_files(self) -> Result<CheckerFiles> {
        CheckerFiles::new(self.job.judge, self.input, self.job.case, self.earlier)
    }

    /// Runs the program to its end, and then the checker on its output.
    fn run_then_check(self) -> Result<Pass> {
        let (job, checker_files) = (self.job, self.checker_files()?);
        let mut run = job.interpret(
            job.execute(Mode::Stdio, Input::from_bytes(self.input)?)?,
            true,
        )?;
        let result = match run.failure.take() {
            Some(failure) => failure,
            None => {
                job.judge
                    .ask_checker(job.prepared, self.checker, job.case, &checker_files, &run)?
            }
        };
        Ok(Pass {
            run,
            result,
            checker_files,
            is_stuck: false,
        })
    }

    /// Runs the program and the interactor at once, each reading the other's output.
    fn run_with_interactor(self) -> Result<Pass> {
        let Self { job, checker, .. } = self;
        let execute = |timed_job: Job, grace| {
            let (checker_files, (program, _folder)) = (
                self.checker_files()?,
                timed_job.command(Mode::Stdio, grace)?,
            );
            let (partner, _working) =
                job.judge
                    .checker_command(job.prepared, checker, job.case, &checker_files)?;
            let commands = [
                (program.clone(), job.executable.streams(Mode::Stdio)),
                (partner, checker.streams()),
            ];
            let talk = job
                .judge
                .sandbox
                .talk(commands, &|ending| ending == Ending::Exited(ACCEPTED))?;
            if !talk.partner_ended_first {
                Job::check_rlimits(&program, &talk.program)?;
            }
            Ok((talk.program.facts, (talk, checker_files)))
        };
        let ((mut talk, checker_files), is_rerun) =
            job.run_with_fair_timing(execute, |(talk, _)| &mut talk.program)?;
        let transcript = transcript_tail(&talk);
        // Once the interactor has rejected the program or has failed, it does not matter how the program ended.
        let interactor_has_decided =
            talk.partner_ended_first && talk.partner.facts.ending != Ending::Exited(ACCEPTED);
        let finished = Process {
            finished: talk.program,
            is_rerun,
            folder: None,
        };
        let mut run = job.interpret(finished, true)?;
        talk.is_deadlock &= !interactor_has_decided;
        if interactor_has_decided {
            run.failure = None;
        }
        let result = match run.failure.take() {
            _ if talk.is_endless => {
                let message = "the program kept asking until the judge's own time ran out";
                CaseResult::hinted(Verdict::TimeLimit, message)
            }
            Some(failure) if talk.is_deadlock => {
                let message = "the program and the judge each waited for the other; flush the output after each line, and read no more than is sent";
                CaseResult {
                    message: message.into(),
                    hint: Some(message.into()),
                    ..failure
                }
            }
            Some(failure) => failure,
            None => {
                checker_files.read_result(job.prepared, checker, job.case, &talk.partner, &run)?
            }
        };
        let transcript = if result.verdict == Verdict::Accepted {
            None
        } else {
            transcript
        };
        Ok(Pass {
            run,
            result: CaseResult {
                talk: transcript,
                ..result
            },
            checker_files,
            is_stuck: talk.is_deadlock || talk.is_endless,
        })
    }
}

/// Runs passes until one fails or the checker asks for no more. Returns the last pass, with the most time and memory
/// that any pass used.
fn run_passes(job: Job) -> Result<Pass> {
    let interaction = job.prepared.problem.task.interaction();
    let checker = job
        .judge
        .checkers(job.prepared)?
        .first()
        .ok_or_else(|| fault!("there is no interactor"))?;
    let (mut input, mut earlier, mut usage) = (job.case.input()?.into_owned(), None, None);
    for number in 1..=interaction.most_passes {
        let setup = PassSetup {
            job,
            checker,
            input: &input,
            earlier: earlier.as_ref(),
        };
        let mut pass = if interaction.is_live {
            setup.run_with_interactor()?
        } else {
            setup.run_then_check()?
        };
        usage = [usage, pass.run.usage]
            .into_iter()
            .flatten()
            .reduce(Usage::max_with);
        pass.run.usage = usage;
        let next = if interaction.most_passes > 1 {
            pass.checker_files.next_input()?
        } else {
            None
        };
        match next {
            Some(next) if pass.result.verdict == Verdict::Accepted => {
                (input, earlier) = (next, Some(pass.checker_files))
            }
            _ => {
                if interaction.most_passes > 1 && pass.result.verdict != Verdict::Accepted {
                    pass.result.message = format!("pass {number}: {}", pass.result.message);
                }
                return Ok(pass);
            }
        }
    }
    Err(fault!(
        "the checker {} asks for more than {} passes; raise `validation_passes`",
        checker.label,
        interaction.most_passes
    ))
}

impl Kind for Interactive {
    fn run(&self, job: Job) -> Result<Run> {
        let Pass { run, result, .. } = run_passes(job)?;
        Ok(Run {
            failure: Some(result).filter(|result| result.verdict != Verdict::Accepted),
            ..run
        })
    }

    fn check<'a>(
        &self,
        _: &Judge<'a>,
        _: &Prepared<'a>,
        _: &Case,
        _: &mut Run,
    ) -> Result<CaseResult> {
        Err(fault!(
            "this problem talks to a program, so a file of output cannot be graded"
        ))
    }

    fn attempt(&self, job: Job) -> Result<Attempt> {
        let Pass {
            run,
            result,
            is_stuck,
            ..
        } = run_passes(job)?;
        // An interactor that does not flush leaves every program waiting.
        if is_stuck
            && let Ok(reference) = job.judge.reference(job.prepared)
            && run_passes(Job {
                executable: &reference,
                ..job
            })?
            .is_stuck
        {
            return Err(fault!(
                "the exchange with the reference solution does not end either; both must flush their output, and the interactor must end with {ACCEPTED} or {REJECTED}"
            ));
        }
        Ok(job.judged(run, result))
    }

    /// Returns an empty answer. The interactor has already judged the reference, and any answer file is written by
    /// hand.
    fn answer(&self, _: Job, _: Run) -> Result<Answer, String> {
        Ok(Answer::default())
    }

    fn difference(
        &self,
        problem: &Problem,
        case: &Case,
        first: &[u8],
        second: &[u8],
    ) -> Option<String> {
        Streams.difference(problem, case, first, second)
    }
}
