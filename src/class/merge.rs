//! `grader merge`: publishes a batch that was graded in shards.

use std::path::{Path, PathBuf};

use super::shard;
use crate::{
    error::{Result, usage},
    gradebook::{
        open::{AssignmentGrades, open_course},
        publish::{self, PublishOptions, Published},
    },
    model::Report,
};

/// Joins shards, and publishes them as the batch of one machine would be.
pub fn merge(
    root: &Path,
    shards: Vec<PathBuf>,
    name: Option<&str>,
    out: Option<&Path>,
    replaces: bool,
) -> Result<Published> {
    let read = |path: PathBuf| Report::read(&path).map(|report| (path, report));
    let merged = shard::merge(shards.into_iter().map(read).collect::<Result<_>>()?)?;
    let own = merged.assignment_name();
    if let Some(name) = name.filter(|&name| own != name) {
        return Err(usage!(
            "--assignment {name}: these are the shards of {own}; name {name}'s own"
        ));
    }
    let course = open_course(root, out)?;
    // Shards from elsewhere are of files that this machine need not have, unless it holds the assignment.
    let is_stated = course.named(own).is_some();
    let assignment = course.assignment(own).unwrap_or_else(|_| {
        let mut unknown = course.blank_default();
        unknown.name = own.to_owned();
        unknown
    });
    let grades = AssignmentGrades::load(course, assignment, out)?;
    let changes = (is_stated && !merged.partial).then(|| grades.gradebook_with(&merged).changes());
    let mut published = publish::publish(
        (&grades.course, &grades.assignment),
        &grades.folder,
        merged,
        &PublishOptions {
            replaces,
            ..PublishOptions::default()
        },
    )?;
    published.attention.splice(
        0..0,
        published
            .report
            .warnings
            .iter()
            .cloned()
            .chain(changes.into_iter().flatten()),
    );
    Ok(published)
}
