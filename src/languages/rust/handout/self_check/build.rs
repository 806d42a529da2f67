//! Compiles the student's code with the handout's.

use std::fs;
use std::iter::FromIterator;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::table::{text, Table};
use crate::Outcome;

pub const RUN: &str = ".check-run";

/// The grader allows deep recursion. On Linux the shell sets the stack's size instead.
const LARGE_STACK: &[&str] = if cfg!(target_env = "msvc") {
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

fn write(name: &str, content: &[u8]) -> Outcome<()> {
    let path = inside(name);
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    Ok(fs::write(path, content)?)
}

pub fn write_files(table: &Table, key: &str) -> Outcome<()> {
    let mut files = table.pairs(key).into_iter();
    files.try_for_each(|(name, content)| write(name, content))
}

/// The glue is the code that calls the student's. Each line has a rank and ways to write it, and the first is in use.
type Line<'t> = (usize, Vec<&'t str>);

fn read_glue<'t>(data: &Table<'t>, code: &str) -> Vec<Line<'t>> {
    let read = |line: &Table<'t>| (line.number("rank"), line.texts("ways"));
    let words = Vec::from_iter(
        code.split(|sign: char| !sign.is_alphanumeric() && sign != '_')
            .filter(|word| !word.is_empty()),
    );
    let has_function = |name: &str| words.windows(2).any(|pair| pair == ["fn", name]);
    let mut lines = Vec::from_iter(data.tables("glue").iter().map(read));
    for line in data.tables("respellings") {
        if has_function(line.text("other")) && !has_function(line.text("usual")) {
            lines[line.number::<usize>("index")] = read(&line);
        }
    }
    lines
}

/// Of the lines that the compiler's messages name, those of the lowest rank take their next way.
fn fall_back(lines: &mut [Line], file: &str, errors: &str) -> bool {
    let mut named = Vec::from_iter(lines.iter_mut().zip(1..));
    named
        .retain(|(line, number)| line.1.len() > 1 && errors.contains(&format!("{file}:{number}:")));
    let lowest = named.iter().map(|(line, _)| line.0).min();
    for ((rank, ways), _) in named {
        if Some(*rank) == lowest {
            ways.remove(0);
        }
    }
    lowest.is_some()
}

/// Returns the text of the required files.
fn copy_sources(data: &Table) -> Outcome<String> {
    let mut code = String::new();
    for name in data.texts("required") {
        let lack = format!("{name} is not here; your code belongs in it");
        code += &String::from_utf8_lossy(&fs::read(name).or(Err(lack))?);
        for entry in fs::read_dir(Path::new(".").join(name).with_file_name(""))? {
            let path = entry?.path();
            if path.extension() == Some("rs".as_ref()) && path.is_file() {
                write(&format!("build/{}", path.display()), &fs::read(&path)?)?;
            }
        }
    }
    write_files(data, "files")?;
    for edit in data.tables("edits") {
        let edited = edit.replace_in(&fs::read(edit.text("name"))?) + edit.text("after");
        write(&format!("build/{}", edit.text("name")), edited.as_bytes())?;
    }
    Ok(code)
}

pub fn build(data: &Table) -> Outcome<()> {
    let (mut glue, glue_file) = (
        read_glue(data, &copy_sources(data)?),
        data.text("glue_file"),
    );
    let environment = data.pairs("environment");
    for compilation in data.tables("compilations") {
        loop {
            if !glue.is_empty() {
                let lines = Vec::from_iter(glue.iter().map(|(_, ways)| ways[0]));
                write(&format!("build/{glue_file}"), lines.join("\n").as_bytes())?;
            }
            let built = Command::new("rustc")
                .args(compilation.texts("arguments"))
                .args(LARGE_STACK)
                .envs(environment.iter().map(|(name, value)| (name, text(value))))
                .current_dir(inside("build"))
                .output()
                .map_err(|cause| format!("rustc does not start ({cause}); put it on your PATH"))?;
            let errors = String::from_utf8_lossy(&built.stderr);
            if built.status.success() {
                break;
            } else if !fall_back(&mut glue, glue_file, &errors) {
                return Err(format!("your code does not compile:\n{errors}").into());
            }
        }
    }
    Ok(())
}
