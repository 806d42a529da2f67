//! Runs one program on one case, in a process of its own, and says what happened.

use std::sync::PoisonError;

use super::{
    Judge, Prepared,
    machine::available_bytes,
    scratch,
    verdict::{
        CROWDED_GRACE, Evidence, GRACE, decide, may_have_waited_for_memory, second_chances,
        was_crowded,
    },
};
use crate::{
    cache::write_file,
    error::{Error, Result, fault},
    language::{
        Executable, Mode,
        crash::{Crash, exception_name},
    },
    model::{CaseResult, Limits, Verdict},
    problem::{Case, Script},
    sandbox::{Ending, Finished, Stop, Streams, check_process_ceiling},
    text,
};

const GREETING: &[u8] = b"ready\n";
const MOST_DEBUG_BYTES: usize = 2000;

#[derive(Debug)]
pub struct Attempt {
    pub result: CaseResult,
    /// For a class, one JSON value a line.
    pub output: Vec<u8>,
    /// The index of the call that went wrong, where that is known.
    pub failed_step: Option<usize>,
    /// A timeout that a busy machine may have had a part in, which is not to be remembered.
    pub is_unconfirmed: bool,
    /// What the machine lacked during the run, so that a failure is not the student's.
    pub excuse: Option<Error>,
}

impl Attempt {
    pub fn fault(case: &Case, error: &Error) -> Self {
        Self {
            result: CaseResult::new(&case.name, Verdict::JudgeError, error.to_string()),
            output: Vec::new(),
            failed_step: None,
            is_unconfirmed: false,
            excuse: None,
        }
    }

    pub(super) fn measured(
        mut self,
        time: std::time::Duration,
        peak_bytes: u64,
        debug: &[u8],
    ) -> Self {
        self.result.time_ms = Some(time.as_millis() as u64);
        self.result.memory_kib = Some(peak_bytes / 1024);
        self.result.debug = Some(debug.trim_ascii_end())
            .filter(|debug| !debug.is_empty())
            .map(|debug| text::excerpt(debug, MOST_DEBUG_BYTES));
        self
    }
}

/// The answers among a driver's lines, and how many calls it finished.
pub(super) fn answers_in(script: &Script, lines: &[u8]) -> (Vec<u8>, usize) {
    let finished = || {
        lines
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|line| line.ends_with(b"\n"))
    };
    let answers = finished()
        .zip(&script.steps)
        .filter(|(_, step)| step.returns)
        .flat_map(|(line, _)| line);
    (answers.copied().collect(), finished().count())
}

impl<'a> Judge<'a> {
    fn execute(
        &self,
        prepared: &Prepared,
        executable: &Executable,
        case: &Case,
        limits: Limits,
        grace: f64,
    ) -> Result<Finished> {
        let mode = if case.script.is_some() {
            Mode::Calls
        } else {
            Mode::Stdio
        };
        let mut command = executable.command(mode, limits, &case.args);
        command.bounds.time = Some(limits.time.mul_f64(grace));
        let own_folder = (prepared.problem.allowance.scratch || !case.files.is_empty())
            .then(|| self.cache.temporary())
            .transpose()?;
        if let Some(folder) = &own_folder {
            for file in prepared
                .problem
                .task
                .lib
                .iter()
                .map(|lib| &lib.file)
                .chain(&case.files)
            {
                write_file(&folder.path().join(&file.name), &file.bytes)?;
            }
            command.cwd = folder.path().to_owned();
            command
                .env
                .push(format!("TMPDIR={}", folder.path().display()));
            if prepared.problem.allowance.scratch {
                &mut command.write
            } else {
                &mut command.read
            }
            .push(folder.path().to_owned());
            command.bounds.folder_bytes = prepared
                .problem
                .allowance
                .scratch
                .then(|| scratch::cap(limits));
        }
        let run = self
            .sandbox
            .run(&command, &case.stdin()?, executable.streams(mode))?;
        if !matches!(
            run.facts.ending,
            Ending::Exited(0) | Ending::Stopped(Stop::Time | Stop::Memory)
        ) {
            command.bounds.check_file_ceiling()?;
            command.bounds.check_memory_ceiling()?;
            command.bounds.check_stack_ceiling(run.facts.peak_bytes)?;
            check_process_ceiling(&run.log)?;
        }
        Ok(run)
    }

    /// The run that counts, and whether it took more than one.
    fn execute_fairly(
        &self,
        prepared: &Prepared,
        executable: &Executable,
        case: &Case,
        limits: Limits,
    ) -> Result<(Finished, bool)> {
        let execute = |grace| self.execute(prepared, executable, case, limits, grace);
        // Where programs together could fill the disk, one would fail for another's doing.
        let mut run = if prepared.problem.allowance.scratch
            && !scratch::has_room_for(self.cache.root(), limits, self.options.jobs)
        {
            let _alone = self.floor.write().unwrap_or_else(PoisonError::into_inner);
            execute(GRACE)?
        } else {
            let _beside_others = self.floor.read().unwrap_or_else(PoisonError::into_inner);
            execute(GRACE)?
        };
        if second_chances(&run.facts, limits.time) == 0 {
            return Ok((run, false));
        }
        let _alone = self.floor.write().unwrap_or_else(PoisonError::into_inner);
        let mut tries = 0;
        while tries < second_chances(&run.facts, limits.time) {
            if may_have_waited_for_memory(&run.facts, limits.time) {
                let wanted = executable
                    .memory_bound(limits)
                    .min(run.facts.peak_bytes * 4);
                self.sandbox
                    .warm_memory(wanted.min(available_bytes().unwrap_or(0) / 2));
            }
            run = execute(if was_crowded(&run.facts) {
                CROWDED_GRACE
            } else {
                GRACE
            })?;
            tries += 1;
        }
        Ok((run, true))
    }

    /// Runs the case and leaves its output unchecked: AC means only that the program ran to its end.
    pub fn produce(
        &self,
        prepared: &Prepared,
        executable: &Executable,
        case: &Case,
    ) -> Result<Attempt> {
        let limits = prepared.problem.limits_for(&executable.language.id);
        let (mut run, rerun) = self.execute_fairly(prepared, executable, case, limits)?;
        let lines = if executable.language.greets() {
            run.side.strip_prefix(GREETING)
        } else {
            Some(&run.side[..])
        };
        let (output, finished_calls) = match &case.script {
            Some(script) => answers_in(script, lines.unwrap_or_default()),
            None => (std::mem::take(&mut run.stdout), 0),
        };
        let crash = if run.facts.ending == Ending::Exited(0) {
            Crash::default()
        } else {
            executable.read_crash(&run.log)
        };
        let evidence = Evidence {
            facts: run.facts,
            limits,
            memory_bound: executable.memory_bound(limits),
            crash: &crash,
            started: lines.is_some(),
            completed: case
                .script
                .as_ref()
                .is_none_or(|script| finished_calls >= script.steps.len()),
        };
        let mut attempt = Attempt {
            result: CaseResult::new(&case.name, Verdict::Accepted, ""),
            output,
            failed_step: None,
            is_unconfirmed: false,
            excuse: None,
        };
        attempt.result.rerun = rerun;
        attempt.is_unconfirmed = run.facts.time > limits.time && was_crowded(&run.facts);
        if prepared.problem.allowance.scratch {
            // Others' folders are gone while this holds the floor.
            let has_room = || scratch::check_room(self.cache.root(), limits);
            attempt.excuse = has_room()
                .or_else(|_| {
                    let _alone = self.floor.write();
                    has_room()
                })
                .err();
        }
        if let Some((verdict, mut message)) = decide(&evidence) {
            let mut hint = message.clone();
            if verdict == Verdict::RuntimeError {
                self.cache.check_again(&executable.folder)?;
                self.clear_the_machine(prepared, executable, &crash)?;
                (message, hint) = self.describe_crash(executable, &crash, message, limits);
            }
            let known = case
                .script
                .as_ref()
                .filter(|script| script.flushes_each_call && verdict != Verdict::JudgeError);
            if let Some(step) = known.and_then(|script| script.steps.get(finished_calls)) {
                attempt.failed_step = Some(finished_calls);
                // Where a limit strikes depends on the machine, and the report must not.
                if verdict == Verdict::RuntimeError {
                    message = format!("{}: {message}", step.place());
                }
            }
            attempt.result = CaseResult {
                verdict,
                message,
                hint: Some(hint),
                ..attempt.result
            };
        }
        let debug = if attempt.result.verdict == Verdict::RuntimeError
            && run.facts.ending != Ending::Exited(0)
        {
            crash.debug.as_bytes()
        } else {
            &run.log
        };
        Ok(attempt.measured(run.facts.time, run.facts.peak_bytes, debug))
    }

    /// A crash is the student's only if the language works here and has all that they were promised.
    fn clear_the_machine(
        &self,
        prepared: &Prepared,
        executable: &Executable,
        crash: &Crash,
    ) -> Result<()> {
        let libraries = &prepared.problem.task.libraries;
        if let Some(library) = libraries.iter().find(|library| {
            crash
                .words
                .contains(&format!("No module named '{}'", library.package))
        }) {
            return Err(fault!(
                "students were promised {}, and this machine lacks it; install it",
                library.name
            ));
        }
        self.builder.self_test(executable.language)
    }

    /// The message for staff, and the part of it that cannot quote a hidden input.
    fn describe_crash(
        &self,
        executable: &Executable,
        crash: &Crash,
        ending: String,
        limits: Limits,
    ) -> (String, String) {
        let mut message = if crash.words.is_empty() {
            ending.clone()
        } else {
            text::excerpt(crash.words.as_bytes(), 1500)
        };
        let locator = executable
            .locator(limits, &crash.addresses)
            .filter(|_| !crash.addresses.is_empty());
        if let Some(located) = locator.and_then(|command| {
            self.sandbox
                .run(
                    &command,
                    &[],
                    Streams {
                        merged: false,
                        side: false,
                    },
                )
                .ok()
        }) {
            let mut places: Vec<String> = String::from_utf8_lossy(&located.stdout)
                .lines()
                .filter_map(|line| executable.first_place(line))
                .collect();
            places.dedup();
            message.extend(places.iter().take(6).map(|place| format!("\nat {place}")));
        }
        let hint = match (
            exception_name(&crash.words),
            executable.first_place(&message),
        ) {
            _ if crash.words.starts_with("missing method: ") => {
                "a method of the interface is missing, or has another signature".into()
            }
            (name, Some(place)) => format!("{} at {place}", name.unwrap_or(&ending)),
            (name, None) => name.map_or(ending, Into::into),
        };
        (message, hint)
    }

    /// Runs the case and checks its output. A fault becomes a JE.
    pub fn attempt(
        &self,
        prepared: &Prepared<'a>,
        executable: &Executable,
        case: &Case,
    ) -> Attempt {
        let checked =
            self.produce(prepared, executable, case)
                .and_then(|ran| match ran.result.verdict {
                    Verdict::Accepted => self.check(prepared, case, ran),
                    _ => Ok(ran),
                });
        let checked = checked.and_then(|attempt| match &attempt.excuse {
            Some(excuse) if attempt.result.verdict != Verdict::Accepted => Err(excuse.clone()),
            _ => Ok(attempt),
        });
        checked.unwrap_or_else(|error| Attempt::fault(case, &error))
    }
}
