//! The `environment` setting: a file that states the software which a problem's programs run with.
//!
//! This module only reads it. `build::environment` installs it and writes its lock file.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use serde::Deserialize;

use crate::{
    cache::Key,
    error::{Result, usage},
    file_name::{extension, stem},
    section::Section,
    text,
};

/// The one channel that a conda environment is installed from.
pub const CHANNEL: &str = "conda-forge";

/// The kind of an environment's file, which its ending tells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EnvironmentKind {
    Conda,
    Pip,
}

/// A stated environment.
#[derive(Debug, Clone)]
pub struct Environment {
    pub path: PathBuf,
    pub kind: EnvironmentKind,
    /// A hash of the file's text.
    pub hash: String,
    /// The folder that it is installed in, or why that failed. All copies share it, so it is tried once.
    pub prefix: Arc<OnceLock<Result<PathBuf>>>,
}

impl EnvironmentKind {
    fn of_file(name: &str) -> Option<Self> {
        match &*extension(name).to_lowercase() {
            "yml" | "yaml" => Some(Self::Conda),
            "txt" => Some(Self::Pip),
            _ => None,
        }
    }

    /// The program that installs it.
    pub fn installer(self) -> &'static str {
        match self {
            Self::Conda => "micromamba",
            Self::Pip => "uv",
        }
    }
}

/// Refuses a conda file that names another channel, whose packages would be replaced unnoticed.
fn check_channels(path: &Path, yaml: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct CondaFile {
        channels: Option<Vec<String>>,
    }
    let file: CondaFile =
        crate::yaml::parse(yaml).map_err(|cause| usage!("{}: {cause}", path.display()))?;
    let mut channels = file.channels.into_iter().flatten();
    match channels.find(|name| ![CHANNEL, "nodefaults"].contains(&&**name)) {
        Some(name) => Err(usage!(
            "{}: it names the channel {name}, and the grader installs from {CHANNEL} alone; remove that line",
            path.display()
        )),
        None => Ok(()),
    }
}

impl Environment {
    /// Reads a table's `environment`, the name of a file.
    pub fn file_in(table: &mut Section) -> Option<PathBuf> {
        table.parsed("environment", |name| match EnvironmentKind::of_file(name) {
            Some(_) => Ok(name.replace('\\', "/").into()),
            None => Err("name a file such as \"environment.yml\" or \"requirements.txt\"".into()),
        })
    }

    pub fn read(path: PathBuf) -> Result<Self> {
        let text = text::read(&path)?;
        let kind =
            EnvironmentKind::of_file(&path.to_string_lossy()).unwrap_or(EnvironmentKind::Pip);
        if kind == EnvironmentKind::Conda {
            check_channels(&path, &text)?;
        }
        Ok(Self {
            hash: Key::default().with(text.trim()).finish(),
            path,
            kind,
            prefix: Arc::default(),
        })
    }

    /// The file beside it that has every package's exact version, such as `environment.lock.yml`.
    pub fn lock_path(&self) -> PathBuf {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let lock = format!("{}.lock.{}", stem(&name), extension(&name).to_lowercase());
        self.path.with_file_name(lock)
    }
}
