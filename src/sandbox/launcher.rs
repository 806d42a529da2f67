//! The main loop of a launcher process.
//!
//! A launcher takes one run at a time from the grader. It fills the run's folders, has a spawning thread or a fork
//! server start it, monitors it, and cleans up after it. If the grader goes away, it kills the run and exits.

use std::{
    fs, io,
    os::fd::{AsFd, OwnedFd},
    process::ExitCode,
    sync::Arc,
    time::Instant,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::Mode,
    process::{Resource, Rlimit, getpid, getrlimit, set_child_subreaper, setrlimit},
};

use super::{
    Command, Ending, Isolation, Place, Stop,
    access::Access,
    confinement::{Confinement, RunUserGuard},
    folders::RunFolders,
    fork_server::ForkServer,
    monitor::{Run, RunReport},
    process_tree::ProcessTree,
    protocol::{Channel, LauncherReply, LauncherRequest},
    reaper::{ChildExits, ReapedUsage},
    spawner::Spawner,
    supervisor::Supervisor,
};

/// How many spawning threads a launcher keeps. It is enough for a program, its compiler and a checker to take turns.
const MAX_SPAWNERS: usize = 6;

/// Serves the grader on standard input until that closes.
pub fn serve() -> ExitCode {
    match serve_runs() {
        Err(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => ExitCode::from(3),
        _ => ExitCode::SUCCESS,
    }
}

/// The fork server that was last asked for, with the command and the access that it was started with.
struct ForkServerSlot {
    access: Arc<Access>,
    command: Command,
    /// `None` once it has failed, so that it is not tried again.
    parent: Option<ForkServer>,
}

/// The state that a launcher process keeps between runs.
struct Launcher {
    channel: Channel,
    exits: ChildExits,
    confinement: Confinement,
    folders: RunFolders,
    /// The spawning threads, with the most recently used last.
    spawners: Vec<Spawner>,
    forks: Option<ForkServerSlot>,
}

fn serve_runs() -> io::Result<()> {
    prepare_self()?;
    let channel = Channel(io::stdin().as_fd().try_clone_to_owned()?.into());
    let (LauncherRequest::Prepare(setup), _) = channel.receive()? else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let (confinement, isolation) = match Confinement::new(setup) {
        Ok(made) => made,
        Err(lack) => {
            let isolation = Isolation::Unconfined(lack);
            return channel.send(&LauncherReply::Prepared { isolation, pid: 0 }, &[]);
        }
    };
    set_child_subreaper(Some(getpid()))?;
    let folders = match confinement.folders() {
        Ok(folders) => folders,
        Err(cause) => {
            return channel.send(
                &LauncherReply::Failed(format!("no folder can be made for runs: {cause}")),
                &[],
            );
        }
    };
    channel.send(
        &LauncherReply::Prepared {
            isolation,
            pid: confinement.outer_pid(),
        },
        &[],
    )?;
    let mut launcher = Launcher {
        channel,
        exits: ChildExits::new()?,
        confinement,
        folders,
        spawners: Vec::new(),
        forks: None,
    };
    let served = launcher.serve();
    launcher.stop_fork_server();
    served
}

impl Launcher {
    fn serve(&mut self) -> io::Result<()> {
        let mut last_access = Arc::default();
        loop {
            let (command, parent, streams) = match self.channel.receive()? {
                (
                    LauncherRequest::Run {
                        command,
                        access,
                        parent,
                    },
                    streams,
                ) => {
                    last_access = access.unwrap_or(last_access);
                    (command, parent, streams)
                }
                (LauncherRequest::TouchMemory { bytes }, _) => {
                    return touch_memory(bytes, &self.channel);
                }
                _ => continue,
            };
            let outcome = self.run(&command, &last_access, parent, streams);
            let is_spent = !self.folders.reset()
                || !self.confinement.is_pristine()
                || self.confinement.sweep().is_err();
            let reply = match outcome {
                Ok(Some(watched)) => LauncherReply::Ended { watched, is_spent },
                Ok(None) => LauncherReply::Unforked { is_spent },
                Err(cause) => {
                    let program = command.argv.first().map_or("", String::as_str);
                    LauncherReply::Failed(format!(
                        "{}: {cause}",
                        self.confinement.translate(program, self.folders.root())
                    ))
                }
            };
            self.channel.send(&reply, &[])?;
        }
    }

    fn stop_fork_server(&mut self) {
        if let Some(parent) = self.forks.take().and_then(|forks| forks.parent) {
            parent.end();
        }
    }

    /// Finds or starts the spawning thread for this kind of run, and moves it to the end of the list.
    fn choose_spawner(&mut self, access: &Arc<Access>, is_traced: bool) -> io::Result<()> {
        let fits = |spawner: &Spawner| {
            spawner.is_traced == is_traced
                && (Arc::ptr_eq(&spawner.access, access) || spawner.access == *access)
        };
        let mut spawner = match self.spawners.iter().rposition(fits) {
            Some(index) => self.spawners.remove(index),
            None => Spawner::new(
                access.clone(),
                is_traced,
                self.confinement.plan(access, &mut self.folders)?,
            )?,
        };
        // The next comparison is then one of pointers.
        spawner.access = access.clone();
        self.spawners.push(spawner);
        if self.spawners.len() > MAX_SPAWNERS {
            let oldest = self.spawners.remove(0);
            if self
                .forks
                .as_ref()
                .is_some_and(|forks| forks.access == oldest.access)
            {
                self.stop_fork_server();
            }
        }
        Ok(())
    }

    /// Carries out one run, and leaves none of its processes, whatever the outcome. Returns `None` if the fork server
    /// could not serve it.
    fn run(
        &mut self,
        command: &Command,
        access: &Arc<Access>,
        parent: Option<Vec<String>>,
        streams: Vec<OwnedFd>,
    ) -> io::Result<Option<RunReport>> {
        let wanted = parent.map(|argv| command.fork_server_command(argv));
        let is_other = |wanted: &Command| {
            self.forks
                .as_ref()
                .is_some_and(|forks| forks.command != *wanted || forks.access != *access)
        };
        // The grader takes all that descends from the launcher for an interactive run's or a session's own.
        if wanted.as_ref().is_some_and(is_other) || command.is_monitored_by_grader() {
            self.stop_fork_server();
        }
        self.choose_spawner(access, command.is_traced)?;
        let spawner = self.spawners.last().ok_or(io::ErrorKind::NotFound)?;
        self.folders.fill(command, spawner.owner())?;

        let side = streams.get(3).map(OwnedFd::try_clone).transpose()?;
        let server_pid = |forks: &Option<ForkServerSlot>| {
            Some(forks.as_ref()?.parent.as_ref()?.pid.as_raw_pid())
        };
        let mut run = Run {
            owner: &self.channel,
            exits: &self.exits,
            confinement: &self.confinement,
            folders: &mut self.folders,
            supervisor: Supervisor::new(spawner, side.as_ref()),
            tree: ProcessTree::below(getpid().as_raw_pid(), server_pid(&self.forks)),
            reaped: ReapedUsage::default(),
            started: Instant::now(),
        };
        let as_user = RunUserGuard::new(spawner);
        let outcome = match wanted {
            Some(wanted) => {
                let forks = self.forks.get_or_insert_with(|| ForkServerSlot {
                    parent: ForkServer::start(&wanted, &streams, &mut run).ok(),
                    access: access.clone(),
                    command: wanted,
                });
                Ok(fork(forks, command, &streams, &mut run))
            }
            None => start(command, streams, &mut run).map(Some),
        };
        if !matches!(outcome, Ok(Some(_))) {
            run.end_all(None);
        }
        drop(as_user);
        // A run may have killed the parent, which the next one starts again.
        if run.tree.fork_server_pid != server_pid(&self.forks) {
            self.forks = None;
        }
        let mut watched = outcome?;
        if let Some((watched, kept)) = watched.as_mut().zip(command.keep.as_ref())
            && !self.folders.keep(kept, command.bounds.disk_bytes)?
        {
            watched.facts.ending = Ending::Stopped(Stop::Disk);
        }
        Ok(watched)
    }
}

/// Runs a command as a fork of the server. A server that fails is given up.
fn fork(
    forks: &mut ForkServerSlot,
    command: &Command,
    streams: &[OwnedFd],
    run: &mut Run,
) -> Option<RunReport> {
    let parent = forks.parent.as_ref()?;
    run.tree.fork_server_pid = Some(parent.pid.as_raw_pid());
    parent.run(command, streams, run).unwrap_or_else(|_| {
        // It is then ended as one of the run's processes.
        (forks.parent, run.tree.fork_server_pid) = (None, None);
        None
    })
}

/// Runs a command as a new process.
fn start(command: &Command, mut streams: Vec<OwnedFd>, run: &mut Run) -> io::Result<RunReport> {
    let pid = run.spawn(command, &Place::Work.path(), &streams)?;
    let mut first_output = 1;
    if command.is_monitored_by_grader() {
        // A copy that stayed open here would hide the end of a pipe.
        streams.drain(
            ..if command.bounds.partner_time.is_some() {
                2
            } else {
                1
            },
        );
        first_output = 0;
        // If the grader is gone, the watch notices at once and kills the run.
        let _ = run.owner.send(&LauncherReply::Started, &[]);
    }
    run.watch(pid, command, &streams, first_output)
}

/// Allocates and writes this much memory. It works in steps, so that it ends as soon as the grader does.
fn touch_memory(bytes: u64, channel: &Channel) -> io::Result<()> {
    const STEP: usize = 16 << 20;
    let mut held = Vec::new();
    let is_wanted = || {
        poll(
            &mut [PollFd::new(&channel.0, PollFlags::IN)],
            Some(&Timespec::default()),
        ) == Ok(0)
    };
    while ((held.len() * STEP) as u64) < bytes && is_wanted() {
        held.push(std::hint::black_box(vec![1u8; STEP]));
    }
    Ok(())
}

/// Drops the descriptors, umask, core dump limit and terminal that the launcher inherited from the TA's shell, since
/// its runs would inherit them in turn.
fn prepare_self() -> io::Result<()> {
    let open: Vec<i32> = fs::read_dir("/proc/self/fd")?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: this runs first in a fresh process, so nothing owns a descriptor above 2.
        unsafe { libc::close(descriptor) };
    }
    // Before Linux 6.4, the first call reads /proc/self/auxv, which is closed once the launcher acts as a run's user.
    std::hint::black_box(rustix::param::page_size());
    rustix::process::umask(Mode::from_raw_mode(0o022));
    // The kernel takes 1 to mean no dump at all, even where dumps are piped to a collector.
    let one = Some(
        getrlimit(Resource::Core)
            .maximum
            .map_or(1, |most| most.min(1)),
    );
    setrlimit(
        Resource::Core,
        Rlimit {
            current: one,
            maximum: one,
        },
    )?;
    // Away from the terminal, a Ctrl-C cannot end the launcher before it has ended its run.
    Ok(rustix::process::setsid().map(drop)?)
}
