//! `grader new` writes a small working problem to start from. The templates are the files in `new/`.

use std::path::Path;

use crate::{
    cache::write_file,
    error::{Result, usage},
    model::{Messages, Topic},
    problem::interface::is_identifier,
};

macro_rules! templates {
    ($kind:literal: $($name:literal),*) => { [$(($name, include_str!(concat!("new/", $kind, "/", $name)))),*] };
}

/// The kind of problem to write, by what students hand in.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Program,
    /// A class with this name. With `None`, it is named after the problem.
    Class(Option<String>),
    Functions,
    Driver,
    Files,
    Interactive,
    Suite,
    Commands,
    StudentTests,
}

impl Kind {
    /// The files of this kind's template, each as its path and its text.
    fn templates(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Program => {
                &templates!("stdio": "problem.toml", "samples/example.in", "solutions/reference.py",
                "solutions/wrong/starts_at_zero.py", "statement.md", "tools/generator.py",
                "tools/validator.py")
            }
            Self::Class(_) => {
                &templates!("class": "problem.toml", "samples/example.in", "solutions/reference.py",
                "solutions/wrong/starts_at_zero.py", "statement.md", "tools/generator.py",
                "tools/validator.py")
            }
            Self::Functions => {
                &templates!("functions": "problem.toml", "samples/example.in", "solutions/reference.py",
                "solutions/wrong/starts_at_zero.py", "statement.md", "tools/generator.py",
                "tools/validator.py")
            }
            Self::Driver => {
                &templates!("driver": "driver/main.py", "problem.toml", "samples/example.in",
                "solutions/reference/shapes.py", "statement.md", "tier1/narrow.in",
                "tier1/three.in")
            }
            Self::Files => {
                &templates!("files": "problem.toml", "samples/example.files/in.txt", "samples/example.toml",
                "solutions/reference.py", "statement.md", "tier1/absent.toml",
                "tier1/three.files/in.txt", "tier1/three.toml")
            }
            Self::Suite => {
                &templates!("suite": "problem.toml", "solutions/reference/shapes.py", "statement.md",
                "suite/test_samples.py", "suite/test_shapes.py")
            }
            Self::Commands => {
                &templates!("commands": "problem.toml", "solutions/reference/words.sh", "statement.md",
                "suite/count-right.sh", "suite/poem.txt")
            }
            Self::StudentTests => {
                &templates!("student-tests": "problem.toml", "solutions/reference/shapes.py",
                "solutions/reference/test_shapes.py", "solutions/wrong/adds_the_sides.py",
                "solutions/wrong/takes_a_negative_height.py", "statement.md")
            }
            Self::Interactive => {
                &templates!("interactive": "problem.toml", "samples/example.in", "solutions/reference.py",
                "solutions/wrong/counts_up.py", "statement.md", "tier1/first.in",
                "tier1/last.in", "tools/interactor.py")
            }
        }
    }
}

fn camel_case(name: &str) -> String {
    let capitalised = |word: &str| {
        word.chars()
            .take(1)
            .map(|c| c.to_ascii_uppercase())
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    name.split(['-', '_']).map(capitalised).collect()
}

/// Writes a new problem to `problems/NAME`, which must not exist yet.
pub fn write_problem(name: &str, kind: &Kind) -> Result<Messages> {
    let mut told = Messages::default();
    if name.len() > 100
        || !name.starts_with(|c: char| c.is_alphanumeric())
        || !name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
    {
        return Err(usage!(
            "`{name}` is not a problem name; use letters, digits, - and _, as in two-sum"
        ));
    }
    let class = match kind {
        Kind::Class(class) => Some(class.clone().unwrap_or_else(|| camel_case(name))),
        _ => None,
    };
    if let Some(class) = class.as_ref().filter(|class| !is_identifier(class)) {
        return Err(usage!(
            "`{class}` is not a class name; give one such as --class TwoSum"
        ));
    }
    let folder = Path::new("problems").join(name);
    if folder.symlink_metadata().is_ok() {
        return Err(usage!(
            "{} is there already; choose another name",
            folder.display()
        ));
    } else if !Path::new("problems").exists() {
        told.warnings.push(
                Topic::ProblemFiles.warning("With a problems/ folder, the built-in problems are no longer used; `grader init` adds them to it."),
            );
    }
    for (file, text) in kind.templates() {
        let text = text
            .replace("TemplateClass", class.as_deref().unwrap_or_default())
            .replace("template-name", name);
        write_file(&folder.join(file), text.as_bytes())?;
    }
    told.lines.push(format!("Wrote {}", folder.display()));
    Ok(told)
}
