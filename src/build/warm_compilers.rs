//! Compilers that stay alive from one build to the next.

use std::{path::PathBuf, sync::Mutex, time::Duration};

use super::stage::Staged;
use crate::sandbox::{Command, Sandbox, Session};

/// Idle compilers, each with the command that it was started by.
#[derive(Default)]
pub struct WarmCompilers(Mutex<Vec<(Vec<String>, Session)>>);

const PATIENCE: Duration = Duration::from_secs(20);

fn take_part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some(part)
}

impl WarmCompilers {
    /// The classes, or `None` for any failure at all: only a compiler that starts anew may reject a program.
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
        let answer = session.ask(&request, PATIENCE).ok()?;
        self.0.lock().ok()?.push((command.argv.clone(), session));
        let (mut reply, mut classes) = (answer.body.as_slice(), Vec::new());
        while !reply.is_empty() {
            let name = str::from_utf8(take_part(&mut reply)?)
                .ok()
                .filter(|name| !name.starts_with('/') && !name.contains(".."))?;
            classes.push((name.into(), take_part(&mut reply)?.to_vec()));
        }
        (!classes.is_empty()).then_some(classes)
    }

    pub fn stop(&self) {
        if let Ok(mut idle) = self.0.lock() {
            idle.clear();
        }
    }
}
