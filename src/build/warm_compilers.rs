//! Keeps compilers running from one build to the next, for a language whose compiler is slow to start.
//!
//! A request is each source's name and text, and the answer is each output file's name and bytes. Every such part has
//! its length before it, as four bytes in little-endian order.

use std::{path::PathBuf, sync::Mutex, time::Duration};

use super::stage::Staged;
use crate::sandbox::{Command, Sandbox, Session};

/// A pool of idle compiler processes, each with the command that started it.
#[derive(Default)]
pub struct WarmCompilers(Mutex<Vec<(Vec<String>, Session)>>);

const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// Takes one length-prefixed part off the front of an answer.
fn take_part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some(part)
}

impl WarmCompilers {
    /// Compiles the staged sources with an idle compiler, or a new one, and returns the output files. Any failure gives
    /// `None`, since only a freshly started compiler may reject a program.
    pub fn compile(
        &self,
        sandbox: &Sandbox,
        command: &Command,
        staged: &Staged,
    ) -> Option<Vec<(PathBuf, Vec<u8>)>> {
        let mut request = Vec::new();
        for part in staged
            .sources
            .iter()
            .flat_map(|name| [name.as_bytes(), &staged.files[name]])
        {
            request.extend((part.len() as u32).to_le_bytes());
            request.extend(part);
        }
        let idle = self.0.lock().ok().and_then(|mut idle| {
            let index = idle.iter().position(|(argv, _)| *argv == command.argv)?;
            Some(idle.swap_remove(index).1)
        });
        let mut session = idle.or_else(|| sandbox.open(command).ok())?;
        let answer = session.ask(&request, ANSWER_TIMEOUT).ok()?;
        self.0.lock().ok()?.push((command.argv.clone(), session));
        let (mut reply, mut files) = (answer.body.as_slice(), Vec::new());
        while !reply.is_empty() {
            let name = str::from_utf8(take_part(&mut reply)?)
                .ok()
                .filter(|name| !name.starts_with('/') && !name.contains(".."))?;
            files.push((name.into(), take_part(&mut reply)?.to_vec()));
        }
        (!files.is_empty()).then_some(files)
    }

    /// Ends all idle compilers.
    pub fn stop(&self) {
        if let Ok(mut idle) = self.0.lock() {
            idle.clear();
        }
    }
}
