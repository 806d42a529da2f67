//! What every kind of test needs to run one program on one case: limits, a folder, fair timing.

use std::{sync::PoisonError, time::Duration};

use tempfile::TempDir;

use super::{
    Judge, Prepared,
    attempt::{Attempt, Run, Usage},
    disk,
    machine::available_bytes,
    verdict::{
        CROWDED_GRACE, Evidence, GRACE, decide, is_unconfirmed_timeout, may_have_waited_for_memory,
        second_chances, was_crowded,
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

pub const GREETING: &[u8] = b"ready\n";

#[derive(Clone, Copy)]
pub struct Job<'j, 'a> {
    pub judge: &'j Judge<'a>,
    pub prepared: &'j Prepared<'a>,
    pub executable: &'j Executable<'a>,
    pub case: &'j Case,
    /// For a run that is only timed, and earns no verdict: it may take at least this long.
    pub measuring_time: Option<Duration>,
    /// Its runtime need not be started anew.
    pub may_fork: bool,
    /// The sandbox looks at all that it asks for, to explain a failure.
    pub is_traced: bool,
}

/// A process that has ended.
pub struct Process {
    pub finished: Finished,
    pub is_rerun: bool,
    /// What it left in its working folder, for a case that looks at that.
    pub folder: Option<TempDir>,
}

impl Job<'_, '_> {
    pub fn limits(&self) -> Limits {
        let mut limits = self
            .prepared
            .problem
            .limits_for(&self.executable.language.id);
        limits.time = limits.time.max(self.measuring_time.unwrap_or_default());
        limits.output_mib = self.case.output_mib(limits.output_mib);
        if self.executable.is_sanitized {
            sanitize::widened(limits)
        } else {
            limits
        }
    }

    /// With the folder that holds the case's files, where it has any or expects any. It is stopped at `grace` times its limit.
    pub fn command(&self, mode: Mode, grace: f64) -> Result<(Command, Option<TempDir>)> {
        let (setup, limits) = (&self.case.setup, self.limits());
        let has_files = setup.is_stated || !setup.files.is_empty();
        let folder = has_files
            .then(|| self.judge.folder_of(&setup.files))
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

    /// Fails where a limit of the grader's own account may have ended the run.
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

    /// The run that counts, and whether it took more than one. `execute` is given the job to run, and the grace.
    pub fn fairly<T>(
        &self,
        execute: impl Fn(Job, f64) -> Result<(Facts, T)>,
        program_of: impl Fn(&mut T) -> &mut Finished,
    ) -> Result<(T, bool)> {
        let (mut run, is_rerun) = self.with_second_chances(&execute)?;
        self.complete_samples(program_of(&mut run), |job, part| {
            let (_, mut extra) = self.in_turn(|| execute(job, part))?;
            Ok(std::mem::take(&mut program_of(&mut extra).samples))
        });
        Ok((run, is_rerun))
    }

    fn in_turn<T>(&self, execute: impl FnOnce() -> T) -> T {
        let judge = self.judge;
        // Where programs together could fill the disk, one would fail for another's doing.
        if judge.sandbox.isolation().writes_to_disk()
            && !disk::has_room_for(judge.cache.area(), self.limits(), judge.options.jobs)
        {
            let _alone = judge.floor.write().unwrap_or_else(PoisonError::into_inner);
            execute()
        } else {
            let _beside_others = judge.floor.read().unwrap_or_else(PoisonError::into_inner);
            execute()
        }
    }

    fn with_second_chances<T>(
        &self,
        execute: impl Fn(Job, f64) -> Result<(Facts, T)>,
    ) -> Result<(T, bool)> {
        let (judge, limits) = (self.judge, self.limits());
        let (mut facts, mut run) = self.in_turn(|| execute(*self, GRACE))?;
        if second_chances(&facts, limits.time) == 0 {
            return Ok((run, false));
        }
        let _alone = judge.floor.write().unwrap_or_else(PoisonError::into_inner);
        let afresh = Job {
            may_fork: false,
            is_traced: self.is_traced || facts.ending == Ending::Stopped(Stop::Killed),
            ..*self
        };
        let mut tries = 0;
        while tries < second_chances(&facts, limits.time) {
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
            (facts, run) = execute(afresh, grace)?;
            tries += 1;
        }
        Ok((run, true))
    }

    pub fn execute(&self, mode: Mode, input: Input) -> Result<Process> {
        let execute = |job: Job, grace| {
            let (mut command, folder) = job.command(mode, grace)?;
            // The case's files have been copied in by the time that the run's are copied out.
            command.keep = folder
                .as_ref()
                .map(|folder| Place::Work.with(folder.path()));
            // A parent need not wait for the child that prints the answer.
            command.bounds.orphan_time = Some(job.limits().time);
            command.has_pipes = mode == Mode::Stdio && self.executable.needs_pipes();
            let (sandbox, streams) = (self.judge.sandbox, self.executable.streams(mode));
            let parent = self.executable.language.parent(&command.argv);
            let parent = parent.filter(|_| job.may_fork);
            let run = sandbox.run_on(&command, parent, &input, streams)?;
            Self::check_rlimits(&command, &run)?;
            Ok((run.facts, (run, folder)))
        };
        let ((finished, folder), is_rerun) = self.fairly(execute, |(run, _)| run)?;
        Ok(Process {
            finished,
            is_rerun,
            folder,
        })
    }

    /// What the driver reported; `None` where it never got as far as the student's code.
    pub fn reports<'f>(&self, finished: &'f Finished) -> Option<&'f [u8]> {
        if self.executable.language.greets() {
            finished.side.strip_prefix(GREETING)
        } else {
            Some(&finished.side)
        }
    }

    /// Gives a run its verdict. A failure that the machine may have caused is a JE.
    pub fn judged(&self, mut run: Run, result: CaseResult) -> Attempt {
        self.judge
            .excuse_for_the_disk(self.limits(), &mut run, &result);
        run.judged(self.case, result)
    }

    /// `completed` is false where calls were still to be made.
    pub fn read(&self, process: Process, completed: bool) -> Result<Run> {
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
        // Where a status is asked for, any is an answer. An uncaught exception ends with one too, but is none.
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
        let excuse = finished.excuse();
        let mut run = Run {
            output: finished.stdout,
            usage: Some(Usage {
                time: facts.time,
                cpu: facts.cpu,
                peak_bytes: facts.peak_bytes,
                is_rerun,
                was_crowded: was_crowded(&facts),
            }),
            excuse,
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
                self.clear_the_machine(&crash)?;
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
    /// A new folder with these files, to be copied into a run.
    pub(super) fn folder_of<'f>(
        &self,
        files: impl IntoIterator<Item = &'f File>,
    ) -> Result<TempDir> {
        let folder = self.cache.temporary()?;
        for file in files {
            write_file(&folder.path().join(&file.name), &file.bytes)?;
        }
        Ok(folder)
    }

    pub(super) fn excuse_for_the_disk(&self, limits: Limits, run: &mut Run, result: &CaseResult) {
        let may_have_lacked_room = self.sandbox.isolation().writes_to_disk() && run.usage.is_some();
        if may_have_lacked_room && result.verdict != Verdict::Accepted && run.excuse.is_none() {
            // Others' folders are empty while this holds the floor.
            let has_room = || disk::check_room(self.cache.area(), limits, run.has_written);
            let alone = |_| {
                let _alone = self.floor.write();
                has_room()
            };
            run.excuse = has_room().or_else(alone).err();
        }
    }
}
