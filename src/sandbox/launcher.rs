//! The launcher process: it takes one run at a time, and kills it when the grader goes away.

use std::{
    fs, io,
    os::fd::{AsFd, OwnedFd},
    process::ExitCode,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    Command, Isolation,
    channel::{Channel, Reply, Request},
    fence::{Fence, Kind},
    forks::Parent,
    spawn::{Confinement, spawn},
    syscalls::{self, RunFilters},
    watch::{ChildExits, Watched, watch},
};

/// Serves the grader on standard input until that closes.
pub fn serve() -> ExitCode {
    match serve_runs() {
        Err(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => ExitCode::from(3),
        _ => ExitCode::SUCCESS,
    }
}

struct Guards {
    fence: Fence,
    filters: RunFilters,
    /// The last one that was asked for; without a process, if it has failed.
    parent: Option<(Command, Option<Parent>)>,
}

impl Guards {
    fn fork(
        &mut self,
        command: &Command,
        wanted: Command,
        streams: &[OwnedFd],
        channel: &Channel,
        exits: &ChildExits,
    ) -> io::Result<Option<Watched>> {
        if self.parent.as_ref().is_none_or(|(last, _)| *last != wanted) {
            self.parent = None;
            let parent = Parent::start(&wanted, self.fence.open(&wanted, &[])?, streams, channel);
            self.parent = Some((wanted, parent.ok()));
        }
        let Some((_, slot)) = &mut self.parent else {
            return Ok(None);
        };
        let confinement = Confinement {
            gate: self.fence.open(command, streams)?,
            filters: self.filters.get(command),
        };
        let watched = slot.as_ref().map_or(Ok(None), |parent| {
            parent.run(command, streams, confinement, channel, exits)
        });
        watched.inspect_err(|_| *slot = None)
    }
}

fn serve_runs() -> io::Result<()> {
    close_inherited_descriptors()?;
    // Away from the terminal, a Ctrl-C cannot end the launcher before it has ended its run.
    rustix::process::setsid()?;
    let channel = Channel(io::stdin().as_fd().try_clone_to_owned()?.into());
    let exits = ChildExits::new()?;
    let mut guards: Option<Guards> = None;
    loop {
        let reply = match channel.receive()? {
            (Request::Prepare(None), _) => {
                Reply::Prepared(Isolation::Unconfined("--no-sandbox".into()))
            }
            (Request::Prepare(Some(kind)), _) => Reply::Prepared(match confine_self(kind) {
                Ok((made, isolation)) => {
                    guards = Some(made);
                    isolation
                }
                Err(lack) => Isolation::Unconfined(lack),
            }),
            (Request::Stop, _) => continue,
            (Request::TouchMemory { bytes }, _) => return touch_memory(bytes, &channel),
            (Request::Fork { command, parent }, streams) => guards
                .as_mut()
                .and_then(|guards| {
                    guards
                        .fork(&command, *parent, &streams, &channel, &exits)
                        .ok()?
                })
                .map_or(Reply::Unforked, Reply::Ended),
            (Request::Run(command), streams) => {
                let watched = run(&command, streams, guards.as_mut(), &channel, &exits);
                let closed = guards
                    .as_mut()
                    .map_or(Ok(()), |guards| guards.fence.close(&command));
                match closed.and(watched) {
                    Ok(watched) => Reply::Ended(watched),
                    Err(cause) => Reply::Failed(format!(
                        "{}: {cause}",
                        command.argv.first().map_or("", String::as_str)
                    )),
                }
            }
        };
        channel.send(&reply, &[])?;
    }
}

fn run(
    command: &Command,
    mut streams: Vec<OwnedFd>,
    guards: Option<&mut Guards>,
    channel: &Channel,
    exits: &ChildExits,
) -> io::Result<Watched> {
    let confinement = match guards {
        Some(guards) => Some(Confinement {
            gate: guards.fence.open(command, &streams)?,
            filters: guards.filters.get(command),
        }),
        None => None,
    };
    let pid = spawn(command, &streams, confinement)?;
    let talks = command.bounds.partner_time.is_some();
    // A copy that stayed open here would hide the end of a pipe.
    streams.drain(..if talks { 2 } else { 1 });
    if talks || command.bounds.time.is_none() {
        // If the grader is gone, the watch notices at once and kills the run.
        let _ = channel.send(
            &Reply::Started {
                pid: pid.as_raw_pid(),
            },
            &[],
        );
    }
    watch(pid, command, &streams, channel, exits)
}

/// In steps, so that it ends as soon as the grader does.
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

/// Puts on what all runs share, once, since loading a long filter costs more than starting a program.
fn confine_self(kind: Kind) -> Result<(Guards, Isolation), String> {
    let (fence, isolation) = Fence::new(kind)?;
    let filters = syscalls::install_allow_list(fence.own_calls())
        .map_err(|cause| format!("this kernel has no seccomp: {cause}"))?;
    let guards = Guards {
        fence,
        filters,
        parent: None,
    };
    Ok((guards, isolation))
}

/// Whatever the TA's shell left open must not reach a program.
fn close_inherited_descriptors() -> io::Result<()> {
    let open: Vec<i32> = fs::read_dir("/proc/self/fd")?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: this runs first in a fresh process, so nothing owns a descriptor above 2.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}
