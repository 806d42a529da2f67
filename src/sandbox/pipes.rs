//! Passes a run's standard input and output through pipes, for a program that files would mislead.
//!
//! On a file, a child that calls `exit` moves its parent's input back to what it had not read itself, and opening
//! `/dev/stdout` erases what was printed so far.

use std::{
    fs::File,
    io::{self, Read},
    os::fd::OwnedFd,
    thread::Scope,
};

/// The pipes' capacity. A program is charged for waiting on a full pipe, so this is the most that any account may ask
/// for.
const PIPE_BYTES: usize = 1 << 20;

/// Starts two threads that copy `input` to the run and its output to `output`, and returns the run's ends of the pipes.
/// They go on until every copy of those ends is closed, or more than `most` bytes have come.
pub fn connect<'s>(
    scope: &'s Scope<'s, '_>,
    mut input: &'s File,
    mut output: &'s File,
    most: u64,
) -> io::Result<[OwnedFd; 2]> {
    let ((their_input, mut feed), (drain, their_output)) = (io::pipe()?, io::pipe()?);
    let ends: [OwnedFd; 2] = [their_input.into(), their_output.into()];
    for end in &ends {
        let _ = rustix::pipe::fcntl_setpipe_size(end, PIPE_BYTES);
    }
    let builder = std::thread::Builder::new;
    // A program need not read all of its input.
    builder().spawn_scoped(scope, move || drop(io::copy(&mut input, &mut feed)))?;
    builder().spawn_scoped(scope, move || {
        drop(io::copy(&mut drain.take(most + 1), &mut output))
    })?;
    Ok(ends)
}
