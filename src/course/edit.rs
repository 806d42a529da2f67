//! Writes into `course.toml`, and keeps its comments and its layout.

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::tz::TimeZone;
use toml_edit::{Array, DocumentMut, Item, Table, Value, value};

use super::{
    Course, FILE, Flags,
    file::{self, FORMAT},
    late::{self, Rate},
};
use crate::{
    cache::{Cache, lock_folder, replace_file},
    error::{AtPath, Result, usage},
    model::Penalty,
    text,
};

#[derive(Debug, Clone)]
pub enum Edit {
    NewAssignment { name: String, table: Table },
    MoreHandIns { name: String, paths: Vec<String> },
}

impl Course {
    /// From the course's own folder where it lies inside it, so that the file serves on another machine.
    fn spell(&self, path: &Path) -> String {
        let root = self.root.join(".").canonicalize().unwrap_or_default();
        let path: PathBuf = path
            .strip_prefix(root)
            .unwrap_or(path)
            .components()
            .collect();
        path.strip_prefix(".")
            .ok()
            .filter(|rest| !rest.as_os_str().is_empty())
            .unwrap_or(&path)
            .to_string_lossy()
            .into_owned()
    }

    pub fn more_hand_ins(&self, name: &str, paths: &[PathBuf]) -> Edit {
        Edit::MoreHandIns {
            name: name.to_owned(),
            paths: paths.iter().map(|path| self.spell(path)).collect(),
        }
    }

    /// The table that says what the flags say.
    pub fn new_assignment(&self, name: &str, flags: &Flags) -> Edit {
        let mut table = Table::new();
        table["problems"] = value(Array::from_iter(
            flags
                .problems
                .iter()
                .map(|typed| super::problem_name(typed)),
        ));
        table["hand_ins"] = value(Array::from_iter(
            flags.hand_ins.iter().map(|path| self.spell(path)),
        ));
        let is_own = |roster: &&PathBuf| !self.lists(self.roster.as_slice(), roster);
        for (key, path) in [
            ("roster", flags.roster.as_ref().filter(is_own)),
            ("groups", flags.groups.as_ref()),
            ("overrides", flags.overrides.as_ref()),
        ] {
            if let Some(path) = path {
                table[key] = value(self.spell(path));
            }
        }
        if let Some(due) = flags.due {
            table["due"] = Item::Value(
                due.to_string()
                    .parse()
                    .unwrap_or_else(|_| Value::from(due.to_string())),
            );
            // A second TA's machine may be in another zone.
            if self.time_zone.is_none() {
                let zone = TimeZone::system();
                let offset = late::spell_offset(zone.to_offset(due.in_zone(&zone)));
                table["time_zone"] = value(
                    zone.iana_name()
                        .filter(|name| late::parse_zone(name).is_ok())
                        .unwrap_or(&offset),
                );
            }
        }
        if let Some(rate) = flags.late_penalty {
            table["late_penalty"] = value(match rate {
                Rate::Once(Penalty::Points(points)) if points < 1.0 => format!("{points} points"),
                Rate::Daily(Penalty::Points(points)) if points < 1.0 => {
                    format!("{points} points/day")
                }
                rate => rate.to_string(),
            });
        }
        if !flags.ignore_methods.is_empty() {
            table["ignore_methods"] = value(Array::from_iter(&flags.ignore_methods));
        }
        if flags.accept_outputs {
            table["accept_outputs"] = value(true);
        }
        Edit::NewAssignment {
            name: name.to_owned(),
            table,
        }
    }

    /// The course as it will be once the edit is saved.
    pub fn edited(&self, edit: &Edit) -> Result<Self> {
        Self::parse(&self.root, &edit.applied(&file::read_text(&self.root)?)?)
    }

    /// Reads the file afresh and under a lock, so that nobody's change is lost. Says what it wrote.
    pub fn save(&self, edit: &Edit) -> Result<String> {
        let named = self.root.join(FILE);
        let _lock = lock_folder(Cache::open(&self.root)?.root()).writing(&named)?;
        let path = named.canonicalize().unwrap_or(named.clone());
        let before = fs::read(&path).unwrap_or_default();
        let mut text = edit.applied(&file::read_text(&self.root)?)?;
        if text::decode_exactly(&before).contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        if before.starts_with("\u{feff}".as_bytes()) {
            text.insert(0, '\u{feff}');
        }
        replace_file(&path, text.as_bytes())?;
        Ok(match edit {
            Edit::NewAssignment { name, table } => {
                format!("Wrote to {}:\n\n{}", named.display(), spelled(name, table))
            }
            Edit::MoreHandIns { name, paths } => format!(
                "Added {} to the hand_ins of {name} in {}.",
                paths.join(" and "),
                named.display()
            ),
        })
    }
}

fn spelled(name: &str, table: &Table) -> String {
    format!("[assignment.{}]\n{table}", toml_edit::Key::new(name))
}

impl Edit {
    fn applied(&self, text: &str) -> Result<String> {
        let by_hand = |what: &str| {
            usage!("{FILE}: the grader cannot edit it as it is laid out; add {what} yourself")
        };
        let mut document: DocumentMut = text.parse().map_err(|_| by_hand("the change"))?;
        match self {
            // The shards of one batch all write the same table.
            Self::NewAssignment { name, .. }
                if document
                    .get("assignment")
                    .is_some_and(|all| all.get(name).is_some()) =>
            {
                Ok(text.to_owned())
            }
            // Appended as text, so that comments at the file's end stay above it.
            Self::NewAssignment { name, table } => {
                file::check_name(name).map_err(|cause| usage!("--assignment: {cause}"))?;
                let start = if text.trim().is_empty() {
                    format!("format = {FORMAT}")
                } else {
                    text.trim_end().to_owned()
                };
                let whole = format!("{start}\n\n{}", spelled(name, table));
                whole
                    .parse::<DocumentMut>()
                    .map_err(|_| by_hand(&format!("[assignment.{name}]")))?;
                Ok(whole)
            }
            Self::MoreHandIns { name, paths } => {
                let item = document
                    .get_mut("assignment")
                    .and_then(|all| all.get_mut(name)?.get_mut("hand_ins")?.as_value_mut());
                let item = item.ok_or_else(|| by_hand(&paths.join(" and ")))?;
                if let Some(only) = item.as_str() {
                    let decor = item.decor().clone();
                    *item = Array::from_iter([only]).into();
                    *item.decor_mut() = decor;
                }
                let list = item
                    .as_array_mut()
                    .ok_or_else(|| by_hand(&paths.join(" and ")))?;
                for path in paths {
                    if list.iter().all(|listed| listed.as_str() != Some(path)) {
                        list.push(path);
                    }
                }
                Ok(document.to_string())
            }
        }
    }
}
