//! What only Java builds need: the class path, the promised libraries and the warm compiler.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use super::{Target, base_name, stage::Staged};
use crate::{
    model::Program,
    problem::{File, Library},
    sandbox::{Command, Sandbox, Session},
};

const SYSTEM_JARS: [&str; 2] = ["/usr/share/java", "/usr/local/share/java"];

/// The problem's jars and Java files, and the system's jar for each promised library that it lacks.
pub fn library_files(target: &Target) -> Vec<File> {
    let is_java = |name: &str| name.ends_with(".java") || name.ends_with(".class");
    let own = target.lib.iter().filter(|lib| {
        lib.file.name.ends_with(".jar") || lib.include.is_none() && is_java(&lib.file.name)
    });
    let mut files: Vec<File> = own.map(|lib| lib.file.clone()).collect();
    for library in target.libraries {
        let system = || {
            SYSTEM_JARS
                .iter()
                .find_map(|folder| fs::read(Path::new(folder).join(base_name(&library.jar))).ok())
        };
        if !has_jar(&files, library)
            && let Some(bytes) = system()
        {
            files.push(File {
                name: base_name(&library.jar).to_owned(),
                bytes,
            });
        }
    }
    files
}

/// A jar lists its entries' names uncompressed, so it is known by its package under any name.
fn has_jar(files: &[File], library: &Library) -> bool {
    let folder = format!("{}/", library.package.replace('.', "/"));
    let holds = |jar: &File| {
        jar.bytes
            .windows(folder.len())
            .any(|window| window == folder.as_bytes())
    };
    files
        .iter()
        .any(|file| file.name.ends_with(".jar") && holds(file))
}

/// Says so where a build failed, or may have, for want of a library that students were promised.
pub fn broken_promise(
    target: &Target,
    files: &[File],
    program: &Program,
    messages: &str,
) -> Option<String> {
    let lines: Vec<&str> = messages.lines().collect();
    target.libraries.iter().filter(|library| !has_jar(files, library)).find_map(|library| {
        let package = &library.package;
        let is_unknown = |line: &str| line.ends_with("cannot find symbol") || line.ends_with("does not exist");
        let named = lines.windows(2).find(|pair| is_unknown(pair[0]) && pair.iter().any(|line| line.contains(package)));
        // Under `import package.*`, javac cannot say where an unknown class was meant to come from.
        let imports_all = program.files.iter().any(|file| file.text.contains(&format!("{package}.*")));
        let unknown_class = lines.iter().find_map(|line| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let name = match words[..] {
                ["symbol:", "class" | "variable", name] | [.., "package", name, "does", "not", "exist"] => name,
                _ => return None,
            };
            (imports_all && name.starts_with(char::is_uppercase)).then(|| format!("{name}, under `import {package}.*`"))
        });
        let needed = named.map(|pair| format!("`{}`", pair[1].trim())).or(unknown_class)?;
        Some(format!(
            "{needed} needs the library {}, which students were promised and this machine lacks; put {} in {} \
             (`grader init` writes out a built-in problem)",
            library.name, library.jar, target.lib_label
        ))
    })
}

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
    /// The classes, or `None` for any failure at all: only a cold javac may reject a program.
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
