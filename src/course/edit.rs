//! Writes into `course.toml`, and keeps its comments and its layout.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use toml_edit::{Array, DocumentMut, Item, Table, Value, value};

use super::{
    Course, FILE, Flags,
    file::{self, FORMAT},
    late::{self, Rate},
};
use crate::{
    cache::{Cache, lock_folder, replace_text_file},
    error::{AtPath, Result, usage},
    model::Penalty,
};

/// A change to the table of the assignment `name`. Making it twice does no more than making it once.
#[derive(Debug, Clone)]
pub enum Edit {
    /// Sets keys, and starts the table if there is none.
    Set {
        name: String,
        keys: Table,
    },
    /// Extends the list under a key.
    Append {
        name: String,
        key: &'static str,
        values: Vec<String>,
    },
    /// States when a student's hand-in came, under `handed_in`.
    Arrival {
        name: String,
        student: String,
        time: String,
    },
    /// Starts the table as a copy of another assignment's.
    Copy {
        name: String,
        from: String,
    },
    Remove {
        name: String,
    },
}

impl Course {
    /// A path as `course.toml` should have it. One inside the course's folder is made relative, so that the file works
    /// on another machine.
    pub fn spell(&self, path: &Path) -> String {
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

    /// The edit that adds paths to a list of the assignment `name`.
    pub fn appending(&self, name: &str, key: &'static str, paths: &[PathBuf]) -> Edit {
        Edit::Append {
            name: name.to_owned(),
            key,
            values: paths.iter().map(|path| self.spell(path)).collect(),
        }
    }

    /// The edit that sets a key of the assignment `name` for each flag that is given.
    pub fn setting(&self, name: &str, flags: &Flags) -> Edit {
        let mut keys = Table::new();
        if !flags.problems.is_empty() {
            let names = flags
                .problems
                .iter()
                .map(|typed| super::problem_name(typed));
            keys["problems"] = value(Array::from_iter(names));
        }
        if !flags.hand_ins.is_empty() {
            let paths = flags.hand_ins.iter().map(|path| self.spell(path));
            keys["hand_ins"] = value(Array::from_iter(paths));
        }
        for (key, path) in [
            ("roster", &flags.roster),
            ("groups", &flags.groups),
            ("overrides", &flags.overrides),
        ] {
            if let Some(path) = path {
                keys[key] = value(self.spell(path));
            }
        }
        if let Some(due) = flags.due {
            keys["due"] = Item::Value(
                due.to_string()
                    .parse()
                    .unwrap_or_else(|_| Value::from(due.to_string())),
            );
            // A second TA's machine may be in another zone. Servers are often on UTC, and a class seldom is.
            let has_zone = self.named(name).is_some_and(|own| own.has_time_zone);
            let zone = TimeZone::system();
            let offset = zone.to_offset(due.in_zone(&zone));
            if self.time_zone.is_none() && !has_zone && !offset.is_zero() {
                let offset = late::spell_offset(offset);
                keys["time_zone"] = value(
                    zone.iana_name()
                        .filter(|name| late::parse_zone(name).is_ok())
                        .unwrap_or(&offset),
                );
            }
        }
        if let Some(rate) = flags.late_penalty {
            keys["late_penalty"] = value(match rate {
                Rate::Once(Penalty::Points(points)) if points < 1.0 => format!("{points} points"),
                Rate::Daily(Penalty::Points(points)) if points < 1.0 => {
                    format!("{points} points/day")
                }
                rate => rate.to_string(),
            });
        }
        if !flags.ignore_methods.is_empty() {
            keys["ignore_methods"] = value(Array::from_iter(&flags.ignore_methods));
        }
        if flags.accept_outputs {
            keys["accept_outputs"] = value(true);
        }
        Edit::Set {
            name: name.to_owned(),
            keys,
        }
    }

    fn text_after(&self, edits: &[Edit]) -> Result<String> {
        let text = file::read_text(&self.root)?;
        edits
            .iter()
            .try_fold(text, |text, edit| edit.applied(&text))
    }

    /// The course as it will be once the edits are saved.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self> {
        let mut course = Self::parse(&self.root, &self.text_after(edits)?)?;
        // No message may point to a line that the file does not have yet.
        for assignment in &mut course.assignments {
            let is_set = |key: &str| {
                edits.iter().any(|edit| {
                    matches!(edit, Edit::Set { name, keys } if *name == assignment.name && keys.contains_key(key))
                })
            };
            assignment.places.retain(|key, _| !is_set(key));
        }
        Ok(course)
    }

    /// Applies the edits to the file, and returns a message that says what it wrote. The file is read afresh and under
    /// a lock, so that nobody else's change is lost.
    pub fn save(&self, edits: &[Edit]) -> Result<String> {
        let named = self.root.join(FILE);
        let _lock = lock_folder(Cache::open(&self.root)?.root()).writing(&named)?;
        replace_text_file(&named, self.text_after(edits)?)?;
        let file = named.display();
        let account = edits.iter().map(|edit| match edit {
            Edit::Set { name, keys } => format!("Wrote to {file}:\n\n{}", table_text(name, keys)),
            Edit::Append { name, key, values } => {
                format!(
                    "Added {} to the {key} of {name} in {file}.",
                    values.join(" and ")
                )
            }
            Edit::Arrival { student, .. } => format!("Wrote the time of {student} to {file}."),
            Edit::Copy { name, from } => format!("{name} takes over the rules of {from}."),
            Edit::Remove { name } => format!("Took [assignment.{name}] out of {file}."),
        });
        Ok(Vec::from_iter(account).join("\n"))
    }
}

fn table_text(name: &str, keys: &Table) -> String {
    format!("[assignment.{}]\n{keys}", toml_edit::Key::new(name))
}

/// Adds the table as text, so that comments at the file's end stay above it.
fn with_new_table(text: &str, name: &str, keys: &Table) -> String {
    let start = match text.trim_end() {
        "" => format!("format = {FORMAT}"),
        text => text.to_owned(),
    };
    format!("{start}\n\n{}", table_text(name, keys))
}

/// Replaces a value, and keeps the comment behind it.
fn replace(item: &mut Item, mut new: Value) {
    if let Some(old) = item.as_value() {
        *new.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(new);
}

/// Adds the values that a list lacks. A single text becomes a list first.
fn append(item: &mut Item, values: &[String]) -> Option<()> {
    if !item.is_array() {
        replace(item, Array::from_iter(item.as_str()).into());
    }
    let list = item.as_array_mut()?;
    for value in values {
        if list.iter().all(|listed| listed.as_str() != Some(value)) {
            list.push(value);
        }
    }
    Some(())
}

impl Edit {
    fn name(&self) -> &str {
        match self {
            Self::Set { name, .. }
            | Self::Append { name, .. }
            | Self::Arrival { name, .. }
            | Self::Copy { name, .. }
            | Self::Remove { name } => name,
        }
    }

    /// The file's text after the edit; `None` if its layout leaves no place for the change.
    fn apply(&self, text: &str) -> Option<String> {
        let mut document: DocumentMut = text.parse().ok()?;
        let name = self.name();
        let is_stated = document
            .get("assignment")
            .is_some_and(|all| all.get(name).is_some());
        match self {
            Self::Set { keys, .. } if !is_stated => return Some(with_new_table(text, name, keys)),
            Self::Append { .. } | Self::Arrival { .. } if !is_stated => {
                document = with_new_table(text, name, &Table::new()).parse().ok()?
            }
            Self::Remove { .. } if !is_stated => return Some(text.to_owned()),
            _ => {}
        }
        let all = document.get_mut("assignment")?.as_table_like_mut()?;
        match self {
            Self::Set { keys, .. } => {
                let table = all.get_mut(name)?;
                for (key, new) in keys {
                    replace(&mut table[key], new.as_value()?.clone());
                }
            }
            Self::Append { key, values, .. } => append(&mut all.get_mut(name)?[key], values)?,
            Self::Arrival { student, time, .. } => {
                let table = all.get_mut(name)?.as_table_like_mut()?;
                let times = table.entry("handed_in").or_insert(Table::new().into());
                replace(times.get_mut(student)?, time.into());
            }
            Self::Copy { .. } if is_stated => {}
            Self::Copy { from, .. } => drop(all.insert(name, all.get(from)?.clone())),
            Self::Remove { .. } => drop(all.remove(name)),
        }
        Some(document.to_string())
    }

    fn applied(&self, text: &str) -> Result<String> {
        file::check_name(self.name()).map_err(|cause| usage!("--assignment: {cause}"))?;
        let edited = self.apply(text);
        edited.filter(|text| text.parse::<DocumentMut>().is_ok()).ok_or_else(|| {
            usage!(
                "{FILE}: the grader cannot edit it as it is laid out; give {0} a heading of its own, [assignment.{0}]",
                self.name()
            )
        })
    }
}
