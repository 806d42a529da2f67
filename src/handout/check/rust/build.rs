//! Compiles the student's code with the handout's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::patterns::{mismatch, Node};
use crate::plan::{with_changes, Outcome, Pairs, Plan};

pub const RUN: &str = ".check-run";

/// The grader allows deep recursion. On Linux the shell sees to that.
const WIDE_STACK: &[&str] = if cfg!(target_env = "msvc") {
    &["-Clink-arg=/STACK:268435456"]
} else if cfg!(windows) {
    &["-Clink-arg=-Wl,--stack,268435456"]
} else if cfg!(target_os = "macos") {
    &["-Clink-arg=-Wl,-stack_size,0x10000000"]
} else {
    &[]
};

pub fn inside(name: &str) -> PathBuf {
    Path::new(RUN).join(name)
}

pub fn write(name: &str, content: &[u8]) -> Outcome<()> {
    let path = inside(name);
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    Ok(fs::write(path, content)?)
}

pub fn write_all(files: &[(String, Vec<u8>)]) -> Outcome<()> {
    files
        .iter()
        .try_for_each(|(name, content)| write(name, content))
}

/// Each line of the glue has a rank and several ways. Those of the lowest rank that the compiler names take their next.
fn fall_back(lines: &mut [(i64, Vec<String>)], file: &str, words: &str) -> bool {
    let is_named = |&index: &usize| {
        lines[index].1.len() > 1 && words.contains(&format!("{}:{}:", file, index + 1))
    };
    let named: Vec<usize> = (0..lines.len()).filter(is_named).collect();
    let lowest = named.iter().map(|&index| lines[index].0).min();
    for index in named {
        if Some(lines[index].0) == lowest {
            lines[index].1.remove(0);
        }
    }
    lowest.is_some()
}

/// Gives the text of the files that must be there.
fn copy_own(needed: &[String]) -> Outcome<Vec<u8>> {
    let mut code = Vec::new();
    for name in needed {
        code.extend(
            fs::read(name).map_err(|_| format!("{name} is not here; your code belongs in it"))?,
        );
        for entry in fs::read_dir(Path::new(".").join(name).with_file_name(""))? {
            let path = entry?.path();
            if path.extension() == Some("rs".as_ref()) && path.is_file() {
                write(&format!("build/{}", path.display()), &fs::read(&path)?)?;
            }
        }
    }
    Ok(code)
}

/// Gives the files that every run finds.
pub fn build(plan: &mut Plan, nodes: &[Node]) -> Outcome<Pairs> {
    plan.texts()?;
    let code = copy_own(&plan.texts()?)?;
    write_all(&plan.pairs()?)?;
    let beside = plan.pairs()?;
    for _ in 0..plan.word()? {
        let (name, before, after) = (plan.text()?, plan.text()?, plan.text()?);
        let text = before + &with_changes(&fs::read(&name)?, &plan.pairs()?) + &after;
        write(&format!("build/{name}"), text.as_bytes())?;
    }
    let (glue, mut lines) = (plan.text()?, Vec::new());
    // A later row takes the place of an earlier one where the code fits its condition.
    for _ in 0..plan.word()? {
        let (line, rank, condition, ways) =
            (plan.word()?, plan.word()?, plan.word()?, plan.texts()?);
        if condition < 0 {
            lines.push((rank, ways));
        } else if mismatch(nodes, condition, 0, &code).is_none() {
            lines[line as usize] = (rank, ways);
        }
    }
    let environment = plan.list(|plan| Ok((plan.text()?, plan.text()?)))?;
    for command in plan.list(Plan::texts)? {
        loop {
            if !lines.is_empty() {
                let ways: Vec<&str> = lines.iter().map(|line| &*line.1[0]).collect();
                write(&format!("build/{glue}"), ways.join("\n").as_bytes())?;
            }
            let built = Command::new("rustc")
                .args(&command)
                .args(WIDE_STACK)
                .envs(environment.clone())
                .current_dir(inside("build"))
                .output()
                .map_err(|cause| format!("rustc does not start ({cause}); put it on your PATH"))?;
            let words = String::from_utf8_lossy(&built.stderr);
            if built.status.success() {
                break;
            } else if !fall_back(&mut lines, &glue, &words) {
                return Err(format!("your code does not compile:\n{words}").into());
            }
        }
    }
    Ok(beside)
}
