//! An optional folder in which several workspaces share the builds of the grader's own support code.
//!
//! A driver, a precompiled header or a framework's `main` takes seconds to build, and is the same for every course.
//! Entries are copied in and out, so that a run never reads the store, and a workspace's cache stays whole without it.

use std::{
    env,
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{Key, SEAL, digest, is_intact};
use crate::error::{AtPath, Result};

const VARIABLE: &str = "GRADER_SUPPORT_CACHE";

/// Copies a folder's content. Times are kept, since a runtime may check them before it trusts its own cached data.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else {
            fs::copy(entry.path(), &copy)?;
            File::open(copy)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

/// Adds a finished build to the store. It appears by a rename, so other graders never see a part of it.
fn add(build: &Path, store: &Path, entry: &Path) -> io::Result<()> {
    fs::create_dir_all(store)?;
    let draft = TempDir::new_in(store)?;
    copy_folder(build, draft.path())?;
    fs::write(draft.path().join(SEAL), digest(draft.path())?)?;
    fs::rename(draft.path(), entry)
}

/// Fills the empty `folder` from the store's entry for `key`, or else by calling `build`, whose result is then stored.
pub fn fill(key: &Key, folder: &Path, build: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let Some(store) = env::var_os(VARIABLE).filter(|store| !store.is_empty()) else {
        return build(folder);
    };
    let entry = Path::new(&store).join(key.finish());
    if is_intact(&entry) {
        return copy_folder(&entry, folder).reading(&entry);
    }
    build(folder)?;
    // A store that cannot be written, or that another grader has just added to, costs only time.
    let _ = add(folder, store.as_ref(), &entry);
    Ok(())
}
