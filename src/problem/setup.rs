//! A case's setup: its command-line arguments, the files that it starts with, and the files and exit status that it
//! expects.
//!
//! These come from `NAME.toml`, `NAME.files/` and `NAME.writes/` beside the case's `.in` and `.ans`.

use std::path::Path;

use serde::Deserialize;

use super::files::{File, read_whole_folder, with_files};
use crate::{
    cache::Key,
    error::{Result, refuse_all},
    section::Document,
    stored_form::StoredForm,
    text,
};

/// The endings of what may lie beside a case's `.in` and `.ans`.
pub const ENDINGS: [&str; 3] = ["toml", "files", "writes"];

/// What a program is given and must produce in one case, beside its input and its output.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    pub args: Vec<String>,
    /// The files in the working folder at the start.
    pub files: Vec<File>,
    /// The files that must be in the working folder at the end.
    pub writes: Vec<File>,
    pub exit: Exit,
    /// The text that standard error must have. Without it, anything may be printed there.
    pub stderr: Option<String>,
    /// Whether the case has a `.toml`, a `.files` or a `.writes`.
    pub is_stated: bool,
}

/// The exit status that a case expects.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Exit {
    #[default]
    Zero,
    With(u8),
    NonZero,
}

impl Exit {
    pub fn allows(self, status: i32) -> bool {
        match self {
            Self::Zero => status == 0,
            Self::With(wanted) => status == i32::from(wanted),
            Self::NonZero => status != 0,
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(0) => Ok(Self::Zero),
            Ok(status) => Ok(Self::With(status)),
            Err(_) if text == "nonzero" => Ok(Self::NonZero),
            Err(_) => Err("write a number from 0 to 255, or \"nonzero\"".into()),
        }
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Zero => f.write_str("0"),
            Self::With(status) => status.fmt(f),
            Self::NonZero => f.write_str("any but 0"),
        }
    }
}

/// One entry of `args`. A decimal number is not accepted, since `1.50` would reach the program as `1.5`.
#[derive(Deserialize)]
#[serde(untagged)]
enum Argument {
    Text(String),
    Whole(i64),
}

impl Setup {
    /// Reads the setup of a case. `case` is the path of its `.in` or its `.ans`, which need not exist.
    pub fn read(case: &Path) -> Result<Self> {
        let [settings, files, writes] = ENDINGS.map(|ending| case.with_extension(ending));
        let mut setup = Self {
            is_stated: [&settings, &files, &writes]
                .iter()
                .any(|path| path.exists()),
            ..Self::default()
        };
        if !setup.is_stated {
            return Ok(setup);
        }
        (setup.files, setup.writes) = (read_whole_folder(&files)?, read_whole_folder(&writes)?);
        let source = if settings.exists() {
            text::read(&settings)?
        } else {
            String::new()
        };
        let document = Document::new(&settings, &source);
        let mut root = document.root()?;
        let is_passable = |arguments: &Vec<Argument>| {
            !arguments
                .iter()
                .any(|argument| matches!(argument, Argument::Text(text) if text.contains('\0')))
        };
        let arguments = root.get_if(
            "args",
            "a list of words in quotes, such as [\"in.txt\", \"3\"]",
            is_passable,
        );
        setup.args.extend(
            arguments
                .into_iter()
                .flatten()
                .map(|argument| match argument {
                    Argument::Text(text) => text,
                    Argument::Whole(number) => number.to_string(),
                }),
        );
        setup.exit = root.parsed("exit", Exit::parse).unwrap_or_default();
        setup.stderr = root.get("stderr", "text in quotes");
        drop(root);
        refuse_all(document.findings()).map(|()| setup)
    }

    /// Adds the expected exit status, standard error and files to the key. Nothing is added for a case without a setup.
    pub(super) fn add_expectations_to_key(&self, key: Key) -> Key {
        let key = self
            .stderr
            .iter()
            .fold(key, |key, text| key.with("stderr").with(text));
        if self.is_stated {
            with_files(key.with(self.exit.stored_form()), &self.writes)
        } else {
            key
        }
    }
}
