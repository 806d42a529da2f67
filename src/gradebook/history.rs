//! `history.json`: every change of a standing score, oldest first. It only grows.

use std::{collections::HashMap, path::Path};

use serde::{Deserialize, Serialize};

use crate::{
    error::{Result, usage},
    model::{Change, Points},
    text,
};

pub const FILE: &str = "history.json";
const FORMAT: u32 = 1;

/// The content of `history.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct History {
    format: u32,
    pub changes: Vec<Change>,
}

impl Default for History {
    fn default() -> Self {
        Self {
            format: FORMAT,
            changes: Vec::new(),
        }
    }
}

impl History {
    /// Reads the history in a reports folder. It is empty if there is no file.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        match serde_json::from_str::<Self>(&text::read(&path)?) {
            Ok(history) if history.format == FORMAT => Ok(history),
            Ok(Self { format, .. }) => Err(usage!(
                "{}: it has format {format}, and this grader knows {FORMAT}; upgrade the grader",
                path.display()
            )),
            Err(cause) => Err(usage!(
                "{}: it is damaged ({cause}); restore it, or move it away to start a new history; no grade depends on it",
                path.display()
            )),
        }
    }

    /// Appends changes, and returns them as they were recorded. `renamed` maps old ids of students to their new ones.
    ///
    /// If `class.json` was lost, a batch takes every score for a first one. Those are compared with the history's last
    /// score.
    pub fn record(&mut self, renamed: &HashMap<String, String>, changes: Vec<Change>) -> &[Change] {
        let mut last: HashMap<(String, String), Option<Points>> = HashMap::new();
        for change in &mut self.changes {
            if let Some(id) = renamed.get(&change.student) {
                change.student = id.clone();
            }
            last.insert((change.student.clone(), change.problem.clone()), change.to);
        }
        let before = self.changes.len();
        for change in changes {
            match last.get(&(change.student.clone(), change.problem.clone())) {
                _ if !change.is_first => self.changes.push(change),
                None => self.changes.push(change),
                Some(&from) if from == change.to => {}
                Some(&from) => self.changes.push(Change {
                    is_first: false,
                    from,
                    cause: "graded again, with no earlier result to compare with".into(),
                    ..change
                }),
            }
        }
        &self.changes[before..]
    }
}
