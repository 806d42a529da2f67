//! Writes a handout's files to disk. The folder may hold the TA's own edits, so nothing is replaced unless asked for.

use std::{collections::BTreeSet, fs, path::Path};

use crate::{
    cache::replace_file,
    error::{Result, refuse_all, usage},
    model::{Messages, Topic},
    problem::File,
    text::listed,
};

/// Refuses names that Windows and macOS would not take or could not tell apart.
fn check_names(files: &[File]) -> Result<()> {
    let (mut seen, mut findings) = (BTreeSet::new(), Vec::new());
    for File { name, .. } in files {
        if name.contains(|c: char| c.is_control() || r#"<>:"\|?*"#.contains(c)) {
            findings.push(format!(
                "Windows takes no file called {name}; rename it in the problem"
            ));
        } else if !seen.insert(name.to_lowercase()) {
            findings.push(format!("two files of the handout would be called {name}, letter case aside; rename one in the problem"));
        }
    }
    refuse_all(findings)
}

/// The names of the files in `out` that are no part of the handout.
fn others_in(out: &Path, files: &[File]) -> Vec<String> {
    let entries = walkdir::WalkDir::new(out)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let name =
        |entry: walkdir::DirEntry| Some(entry.path().strip_prefix(out).ok()?.display().to_string());
    let names = entries
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(name);
    names
        .filter(|name| files.iter().all(|file| file.name != *name))
        .collect()
}

pub fn write(out: &Path, files: &[File], may_replace: bool, told: &mut Messages) -> Result<()> {
    check_names(files)?;
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    let differs = |file: &&File| {
        fs::read(out.join(&file.name))
            .ok()
            .is_none_or(|old| old != file.bytes)
    };
    let (new, mut replaced) = (Vec::from_iter(files.iter().filter(differs)), Vec::new());
    for file in &new {
        let path = out.join(&file.name);
        let is_in_the_way = |above: &&Path| is_there(above) && above.is_dir() == (*above == path);
        if let Some(obstacle) = path.ancestors().find(is_in_the_way) {
            return Err(usage!(
                "{} is in the way of {}; move it, or choose another --out",
                obstacle.display(),
                file.name
            ));
        }
        replaced.extend(is_there(&path).then_some(&file.name));
    }
    if !replaced.is_empty() {
        let (out, names) = (out.display(), listed(replaced));
        if !may_replace {
            return Err(usage!(
                "{out} has another {names}; nothing was written. Choose another --out, or add --force to replace what differs"
            ));
        }
        told.lines.push(format!("Replaced {names}"));
    }
    new.iter()
        .try_for_each(|file| replace_file(&out.join(&file.name), &file.bytes))?;
    // A sample of an earlier handout may be a hidden case by now.
    let others = others_in(out, files);
    if !others.is_empty() {
        told.warnings.push(Topic::HandoutFiles.warning(format!(
            "{} also holds {}; remove what students must not get",
            out.display(),
            listed(others)
        )));
    }
    Ok(())
}
