//! `grader init` copies the built-in problems into the workspace, where the staff can edit them.

use std::{collections::BTreeMap, fs, path::Path};

use crate::{
    cache::write_file,
    error::{AtPath, Result},
    model::Messages,
    text::count,
    workspace::built_in_files,
};

/// Writes each built-in problem that has no folder yet, and overwrites nothing.
pub fn write_built_in() -> Result<Messages> {
    let mut told = Messages::default();
    let files = built_in_files()?;
    let mut problems: BTreeMap<&str, Vec<(&str, &[u8])>> = BTreeMap::new();
    for file in &files {
        let (problem, name) = file.name.split_once('/').unwrap_or_default();
        problems
            .entry(problem)
            .or_default()
            .push((name, &file.bytes));
    }
    for (problem, files) in problems {
        let folder = Path::new("problems").join(problem);
        // Not even lacking files are added: a case that somebody removed would count again.
        if folder.symlink_metadata().is_ok() {
            told.lines
                .push(format!("Left {} as it is", folder.display()));
            continue;
        }
        let draft = folder.with_file_name(format!(".{problem}.draft"));
        files
            .iter()
            .try_for_each(|(name, bytes)| write_file(&draft.join(name), bytes))?;
        fs::rename(&draft, &folder).writing(&folder)?;
        told.lines.push(format!(
            "Wrote {} ({})",
            folder.display(),
            count(files.len(), "file")
        ));
    }
    fs::create_dir_all("submissions").writing(Path::new("submissions"))?;
    told.lines
        .push("Put hand-ins in submissions/, then run: grader batch".into());
    Ok(told)
}
