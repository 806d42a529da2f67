//! Runs a program on a terminal, and types one line of its input each time it waits for one.
//!
//! The terminal does not echo or translate anything, so the output is only what the program printed. Waiting for a
//! line costs the program no time.

use std::{
    fs::File,
    io::{self, Write},
    os::fd::{AsFd, OwnedFd},
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    pty::{self, OpenptFlags},
    termios::{self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex},
};

use super::{
    Command, Finished, Sandbox, Streams,
    participant::Participant,
    process_state::{ProcessState, waits_for_terminal},
    protocol::LauncherReply,
    sandbox_fault,
};
use crate::error::Result;

/// The pause between two looks at the program starts short after each line, and doubles up to the longest.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(5);
/// Ctrl-D. It passes on what was typed so far, which at the start of a line is the end of the input.
const END_OF_FILE: u8 = 4;
/// A terminal drops what a line has beyond 4095 bytes, so a longer one is passed on in parts.
const MAX_PART_BYTES: usize = 2000;

/// One time that the program waited for input.
#[derive(Debug, Clone, PartialEq)]
pub struct Wait {
    /// How many bytes it had written by then to standard output, and to standard error.
    pub printed: [usize; 2],
    /// Whether there was a line left to type.
    pub is_answered: bool,
    /// The line that was typed, if the program had taken over the terminal. A line editor then prints the line itself.
    pub echoed: Option<Vec<u8>>,
}

/// Opens a terminal, and returns the grader's end and the program's.
fn open_terminal() -> io::Result<(File, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = pty::openpt(flags)?;
    pty::unlockpt(&ours)?;
    let theirs = pty::ioctl_tiocgptpeer(&ours, flags)?;
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.input_modes = InputModes::empty();
    modes.output_modes = OutputModes::empty();
    modes.local_modes = LocalModes::ICANON;
    modes.special_codes[SpecialCodeIndex::VERASE] = 0;
    modes.special_codes[SpecialCodeIndex::VKILL] = 0;
    termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
    rustix::io::ioctl_fionbio(&ours, true)?;
    Ok((ours.into(), theirs))
}

/// Splits the input into what is typed at each wait. The last line gets an end if it has none.
fn keystrokes(input: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    input
        .split_inclusive(|&byte| byte == b'\n')
        .flat_map(|line| {
            let line = [line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat();
            let parts = line
                .chunks(MAX_PART_BYTES)
                .map(|part| match part.ends_with(b"\n") {
                    true => part.to_vec(),
                    false => [part, &[END_OF_FILE]].concat(),
                });
            Vec::from_iter(parts)
        })
}

/// Waits at most `most` until one of the descriptors can be read, and returns whether the first can.
fn is_readable(descriptors: &[&dyn AsFd], most: Duration) -> io::Result<bool> {
    let mut watched = Vec::from_iter(
        descriptors
            .iter()
            .map(|fd| PollFd::from_borrowed_fd(fd.as_fd(), PollFlags::IN)),
    );
    let timeout = Timespec::try_from(most).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout)))?;
    Ok(!watched[0].revents().is_empty())
}

impl Sandbox {
    /// Runs a command with a terminal as its standard input and output. Returns the run, and each time that it waited.
    pub fn run_on_terminal(
        &self,
        mut command: Command,
        input: &[u8],
        streams: Streams,
    ) -> Result<(Finished, Vec<Wait>)> {
        let lines = keystrokes(input).count() as u32;
        command.bounds.partner_time = Some(Duration::from_secs(1) + LONGEST_PAUSE * lines);
        self.try_on_terminal(&command, input, streams)
            .map_err(sandbox_fault)
    }

    fn try_on_terminal(
        &self,
        command: &Command,
        input: &[u8],
        streams: Streams,
    ) -> io::Result<(Finished, Vec<Wait>)> {
        let (mut keyboard, terminal) = open_terminal()?;
        let ends = [terminal.as_fd(); 2];
        let mut program =
            Participant::start_on(self, command, streams, ends, keyboard.try_clone()?)?;
        let (mut lines, mut waits, mut chunk) = (keystrokes(input), Vec::new(), vec![0; 1 << 16]);
        let (mut pause, mut looked_at) = (SHORTEST_PAUSE, Instant::now());
        let (mut ends_of_file, mut time_waiting) = (0, Duration::ZERO);
        let mut read_all = |program: &mut Participant| -> io::Result<()> {
            // A program that prints without end is stopped at its output limit.
            while program.read_output(&mut chunk)? > 0 {}
            Ok(())
        };
        let facts = loop {
            if is_readable(&[&program.launcher.channel.0, &keyboard], pause)? {
                match program.launcher.reply()? {
                    LauncherReply::Sampling => continue,
                    reply => break program.take_ending(reply)?,
                }
            }
            read_all(&mut program)?;
            if looked_at.elapsed() < pause {
                continue;
            }
            // A long gap means that this thread was kept waiting, and saw nothing.
            let elapsed = std::mem::replace(&mut looked_at, Instant::now())
                .elapsed()
                .min(LONGEST_PAUSE * 10);
            // The last line must be seen to be taken first, or a wait for that one could be mistaken for a new wait.
            if is_readable(&[&terminal], Duration::ZERO)? || !waits_for_terminal(&mut program.tree)
            {
                if program.state() == ProcessState::Asleep {
                    program.charge(elapsed)?;
                }
                pause = LONGEST_PAUSE.min(pause * 2);
                continue;
            }
            read_all(&mut program)?;
            let typed = lines.next().unwrap_or_else(|| {
                ends_of_file += 1;
                vec![END_OF_FILE]
            });
            // A program that keeps asking after the end of its input would never use up its time.
            match ends_of_file {
                0 | 1 => time_waiting += elapsed,
                _ => program.charge(elapsed)?,
            }
            let is_raw = !termios::tcgetattr(&terminal)?
                .local_modes
                .contains(LocalModes::ICANON);
            waits.push(Wait {
                printed: program.bytes_printed()?,
                is_answered: ends_of_file == 0,
                echoed: is_raw.then(|| typed.clone()),
            });
            // The terminal is empty, so it has room. If not, the program has stopped it and gets no line.
            let _ = keyboard.write(&typed);
            pause = SHORTEST_PAUSE;
        };
        read_all(&mut program)?;
        Ok((program.finish(self, facts, time_waiting)?, waits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_typed_by_lines_and_a_long_line_in_parts() {
        let typed = |input: &str| Vec::from_iter(keystrokes(input.as_bytes()));
        assert_eq!(typed("1 2\n\n3"), [&b"1 2\n"[..], b"\n", b"3\n"]);
        assert!(typed("").is_empty());
        let parts = typed(&"x".repeat(MAX_PART_BYTES + 1));
        assert_eq!(
            (parts[0].last(), &parts[1][..]),
            (Some(&END_OF_FILE), &b"x\n"[..])
        );
    }
}
