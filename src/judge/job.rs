//! A [`Job`] runs one program on one case. It does what all kinds of test have in common: it sets the limits, prepares
//! the working folder, repeats a run whose timing is in doubt, and interprets how the process ended.

use std::time::Duration;

use tempfile::TempDir;

use super::{
    Judge, Prepared,
    attempt::{Attempt, Run, Usage},
    disk,
    machine::available_bytes,
    verdict::{
        CROWDED_GRACE, Evidence, GRACE, allowed_reruns, decide, is_unconfirmed_timeout,
        may_have_waited_for_memory, was_crowded,
    },
};
use crate::{
    build::{CaseFiles, Executable, Mode, crash::Crash, sanitize},
    cache::write_file,
    error::Result,
    model::{CaseResult, Limits, Verdict},
    problem::{Case, Exit, File},
    sandbox::{Command, Ending, Facts, Finished, Input, Place, Stop, check_process_rlimit},
};

/// The line that a driver reports once it has started, before it runs any of the student's code.
pub const GREETING: &[u8] = b"ready\n";

/// One built program and one case to run it on, with the options for that run.
#[derive(Clone, Copy)]
pub struct Job<'j, 'a> {
    pub judge: &'j Judge<'a>,
    pub prepared: &'j Prepared<'a>,
    pub executable: &'j Executable<'a>,
    pub case: &'j Case,
    /// Replaces the problem's time limit, for a test that states its own.
    pub own_time_limit: Option<Duration>,
    /// Raises the time limit to at least this. It is set for a run that only measures time, and whose verdict is not
    /// the student's.
    pub measuring_time: Option<Duration>,
    /// Whether the process may be forked from a runtime that is already running, which saves its start-up.
    pub may_fork: bool,
    /// Whether the sandbox records every request that it refuses, in order to explain a failure.
    pub is_traced: bool,
}

/// A process that has ended and has not yet been interpreted as a [`Run`].
pub struct Process {
    pub finished: Finished,
    /// Whether the case was run again alone, because the machine may have disturbed the first run.
    pub is_rerun: bool,
    /// The working folder as the process left it, for a case that checks written files.
    pub folder: Option<TempDir>,
}

impl Job<'_, '_> {
    /// Returns the problem's limits, adjusted for this language, this case and the sanitizers.
    pub fn limits(&self) -> Limits {
        let mut limits = self
            .prepared
            .problem
            .limits_for(&self.executable.language.id);
        limits.time = self.own_time_limit.unwrap_or(limits.time);
        limits.time = limits.time.max(self.measuring_time.unwrap_or_default());
        limits.output_mib = self.case.output_mib(limits.output_mib);
        if self.executable.is_sanitized {
            sanitize::widened(limits)
        } else {
            limits
        }
    }

    /// Returns the sandbox command for this job, which is stopped at `grace` times the time limit. If the case gives or
    /// expects files, the folder that holds them is returned too.
    pub fn command(&self, mode: Mode, grace: f64) -> Result<(Command, Option<TempDir>)> {
        let (setup, limits) = (&self.case.setup, self.limits());
        let has_files = setup.is_stated || !setup.files.is_empty();
        let folder = has_files
            .then(|| self.judge.temporary_folder_with(&setup.files))
            .transpose()?;
        let files = CaseFiles {
            folder: folder.as_ref().map(TempDir::path),
            names: setup
                .files
                .iter()
                .chain(&setup.writes)
                .map(|file| &*file.name)
                .collect(),
        };
        let mut command = self
            .executable
            .command_among(&files, mode, limits, &setup.args);
        command.bounds.time = Some(limits.time.mul_f64(grace));
        command.bounds.is_sampled = self.is_sampled();
        command.is_traced |= self.is_traced;
        Ok((command, folder))
    }

    /// Returns a fault if the run may have failed on a resource limit of the account that runs the grader.
    pub fn check_rlimits(command: &Command, run: &Finished) -> Result<()> {
        if !matches!(
            run.facts.ending,
            Ending::Exited(0) | Ending::Stopped(Stop::Time | Stop::Memory)
        ) {
            command.bounds.check_file_rlimit()?;
            command.bounds.check_memory_rlimit()?;
            command.bounds.check_stack_rlimit(run.facts.peak_bytes)?;
            check_process_rlimit(&run.log)?;
        }
        Ok(())
    }

    /// Calls `execute`, and repeats it with no other run in progress if the machine may have caused a timeout. Returns
    /// the run that counts, and whether it was a repeat.
    ///
    /// `execute` is given the job and the multiple of the time limit at which to stop it. `program_of` picks the
    /// student's process out of a run, so that stack samples can be added to it.
    pub fn run_with_fair_timing<T>(
        &self,
        execute: impl Fn(Job, f64) -> Result<(Facts, T)>,
        program_of: impl Fn(&mut T) -> &mut Finished,
    ) -> Result<(T, bool)> {
        let (mut run, is_rerun) = self.run_with_reruns(&execute)?;
        self.complete_samples(program_of(&mut run), |job, part| {
            let (_, mut extra) = self.with_run_lock(|| execute(job, part))?;
            Ok(std::mem::take(&mut program_of(&mut extra).samples))
        });
        Ok((run, is_rerun))
    }

    /// Calls `execute` under the run lock: beside other runs as a rule, but alone if the disk is nearly full.
    fn with_run_lock<T>(&self, execute: impl FnOnce() -> T) -> T {
        let judge = self.judge;
        // If programs could fill the disk together, one might fail because of what another wrote.
        if judge.sandbox.isolation().writes_to_disk()
            && !disk::has_room_for(judge.cache.area(), self.limits(), judge.options.jobs)
        {
            let _exclusive_lock = judge.lock_exclusive();
            execute()
        } else {
            let _shared_lock = judge.lock_shared();
            execute()
        }
    }

    /// Runs the job, and then again alone as often as [`allowed_reruns`] says. Returns the last run, and whether there
    /// was more than one.
    fn run_with_reruns<T>(
        &self,
        execute: impl Fn(Job, f64) -> Result<(Facts, T)>,
    ) -> Result<(T, bool)> {
        let (judge, limits) = (self.judge, self.limits());
        let (mut facts, mut run) = self.with_run_lock(|| execute(*self, GRACE))?;
        if allowed_reruns(&facts, limits.time) == 0 {
            return Ok((run, false));
        }
        let _exclusive_lock = judge.lock_exclusive();
        let rerun_job = Job {
            may_fork: false,
            is_traced: self.is_traced || facts.ending == Ending::Stopped(Stop::Killed),
            ..*self
        };
        let mut tries = 0;
        while tries < allowed_reruns(&facts, limits.time) {
            if may_have_waited_for_memory(&facts, limits.time) {
                let wanted = self
                    .executable
                    .memory_bound(limits)
                    .min(facts.peak_bytes * 4);
                judge
                    .sandbox
                    .warm_memory(wanted.min(available_bytes().unwrap_or(0) / 2));
            }
            let grace = if was_crowded(&facts) {
                CROWDED_GRACE
            } else {
                GRACE
            };
            (facts, run) = execute(rerun_job, grace)?;
            tries += 1;
        }
        Ok((run, true))
    }

    /// Runs the program in the sandbox on this input, with fair timing.
    pub fn execute(&self, mode: Mode, input: Input) -> Result<Process> {
        let execute = |job: Job, grace| {
            let (mut command, folder) = job.command(mode, grace)?;
            // One folder serves both ways: the case's files are copied in before the run's files are copied out.
            command.keep = folder
                .as_ref()
                .map(|folder| Place::Work.with(folder.path()));
            // A child process may still print the answer after its parent has exited.
            command.bounds.orphan_time = Some(job.limits().time);
            command.has_pipes = mode == Mode::Stdio && self.executable.needs_pipes();
            let (sandbox, streams) = (self.judge.sandbox, self.executable.streams(mode));
            let parent = self.executable.language.parent(&command.argv);
            let parent = if job.may_fork { parent } else { None };
            let run = sandbox.run_on(&command, parent, &input, streams)?;
            Self::check_rlimits(&command, &run)?;
            Ok((run.facts, (run, folder)))
        };
        let ((finished, folder), is_rerun) = self.run_with_fair_timing(execute, |(run, _)| run)?;
        Ok(Process {
            finished,
            is_rerun,
            folder,
        })
    }

    /// Returns what the driver reported after its greeting, or `None` if it never reached the student's code.
    pub fn reports<'f>(&self, finished: &'f Finished) -> Option<&'f [u8]> {
        if self.executable.language.announces_ready() {
            finished.side.strip_prefix(GREETING)
        } else {
            Some(&finished.side)
        }
    }

    /// Joins a run and its result into an attempt. A failure that the machine may have caused becomes a JE.
    pub fn judged(&self, mut run: Run, result: CaseResult) -> Attempt {
        self.judge
            .note_disk_shortage(self.limits(), &mut run, &result);
        run.judged(self.case, result)
    }

    /// Turns an ended process into a [`Run`], whose `failure` is set if it crashed or went over a limit. `completed` is
    /// false if the process ended with calls or tests still to run.
    pub fn interpret(&self, process: Process, completed: bool) -> Result<Run> {
        let Process {
            finished,
            is_rerun,
            folder,
        } = process;
        let (judge, mut facts, limits) = (self.judge, finished.facts, self.limits());
        let has_failed = facts.ending != Ending::Exited(0);
        let crash = if has_failed {
            self.executable.read_crash(&finished.log)
        } else {
            Crash::default()
        };
        let mut exit_status = 0;
        // If the case checks the exit status, a status other than 0 is an answer and not a crash, unless it comes from
        // an uncaught exception.
        if let Ending::Exited(status) = facts.ending
            && self.case.setup.exit != Exit::Zero
            && crash.words.is_empty()
            && crash.machine_fault.is_none()
        {
            (facts.ending, exit_status) = (Ending::Exited(0), status);
        }
        let decided = decide(&Evidence {
            facts,
            limits,
            memory_bound: self.executable.memory_bound(limits),
            crash: &crash,
            started: self.reports(&finished).is_some(),
            completed,
            returns_values: self.case.script.is_some(),
        });
        let environment_fault = finished.excuse();
        let mut run = Run {
            output: finished.stdout,
            usage: Some(Usage {
                time: facts.time,
                cpu: facts.cpu,
                peak_bytes: facts.peak_bytes,
                is_rerun,
                was_crowded: was_crowded(&facts),
            }),
            environment_fault,
            refusals: finished.refusals,
            debug: finished.log,
            folder,
            exit_status,
            has_written: facts.has_written,
            is_unconfirmed: is_unconfirmed_timeout(&facts, limits.time),
            ..Run::default()
        };
        if let Some(mut failure) = decided {
            if failure.verdict == Verdict::TimeLimit
                && let Some(place) = self.describe_time(&finished.samples)
                && let Some(hint) = failure.hint.take()
            {
                failure = CaseResult::hinted(failure.verdict, hint.and("; ").and(place));
            }
            if failure.verdict == Verdict::RuntimeError {
                judge.cache.check_again(&self.executable.folder)?;
                self.rule_out_machine_fault(&crash)?;
                failure = self.describe_crash(&crash, failure);
                if has_failed {
                    run.debug = crash.debug.into_bytes();
                }
            }
            run.failure = Some(failure);
        }
        Ok(run)
    }
}

impl Judge<'_> {
    /// Returns a new temporary folder with these files, to be copied into a run.
    pub(super) fn temporary_folder_with<'f>(
        &self,
        files: impl IntoIterator<Item = &'f File>,
    ) -> Result<TempDir> {
        let folder = self.cache.temporary()?;
        for file in files {
            write_file(&folder.path().join(&file.name), &file.bytes)?;
        }
        Ok(folder)
    }

    /// Gives a failed run an environment fault if the disk may have been too full for it.
    pub(super) fn note_disk_shortage(&self, limits: Limits, run: &mut Run, result: &CaseResult) {
        let may_have_lacked_room = self.sandbox.isolation().writes_to_disk() && run.usage.is_some();
        if may_have_lacked_room
            && result.verdict != Verdict::Accepted
            && run.environment_fault.is_none()
        {
            // If the disk looks full, check again under the exclusive lock, when other runs' folders are empty.
            let has_room = || disk::check_room(self.cache.area(), limits, run.has_written);
            let alone = |_| {
                let _exclusive_lock = self.lock_exclusive();
                has_room()
            };
            run.environment_fault = has_room().or_else(alone).err();
        }
    }
}
