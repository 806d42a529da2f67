//! An *area* is a folder of builds, with a scratch folder for each grader that is using it.
//!
//! The scratch folders also tell which graders are running, so that the cache is trimmed only when none is.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::Duration,
};

use tempfile::TempDir;

use super::{BUILDS, Key, SCRATCH, eviction};
use crate::error::{AtPath, Result};

/// An area that this grader has open. Dropping it removes this grader's scratch folder.
#[derive(Debug)]
pub struct Area {
    pub root: PathBuf,
    scratch: TempDir,
    /// Held while this grader lives, which tells others to leave its scratch folder alone.
    _lock: File,
}

/// The prefix of this machine's scratch folders, which tells them from other machines' on a shared file system.
fn host() -> String {
    let name = Key::default().with(rustix::system::uname().nodename().to_bytes());
    format!("{}-", &name.finish()[..8])
}

/// Whether a scratch folder's grader was killed. Locks may not reach across a shared file system, so another machine's
/// folder is judged by its age alone.
fn is_abandoned(scratch: &fs::DirEntry) -> bool {
    let is_older = |seconds| eviction::age(&scratch.path()) > Duration::from_secs(seconds);
    match scratch.file_name().to_string_lossy().starts_with(&host()) {
        // An older grader does not hold the area while it makes and locks its folder.
        true => {
            is_older(2) && File::open(scratch.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        }
        false => is_older(3 * 24 * 3600),
    }
}

/// The scratch folders of graders that were killed, and those of the ones that are running.
pub fn scratch_folders(root: &Path) -> [Vec<PathBuf>; 2] {
    let entries = fs::read_dir(root.join(SCRATCH))
        .into_iter()
        .flatten()
        .flatten();
    let (abandoned, live): (Vec<_>, Vec<_>) = entries
        .filter(eviction::is_cache_entry)
        .partition(is_abandoned);
    [abandoned, live].map(|entries| entries.iter().map(fs::DirEntry::path).collect())
}

impl Area {
    /// Opens an area and removes abandoned scratch folders. If no other grader is running, it trims the area too.
    pub fn open(root: &Path) -> Result<Self> {
        for folder in [BUILDS, SCRATCH] {
            fs::create_dir_all(root.join(folder)).writing(root)?;
        }
        let root = root.canonicalize().writing(root)?;
        let _alone = eviction::lock(&root);
        let [abandoned, live] = scratch_folders(&root);
        abandoned
            .iter()
            .for_each(|folder| drop(fs::remove_dir_all(folder)));
        if live.is_empty() {
            eviction::trim(&root)?;
        }
        let scratch = TempDir::with_prefix_in(host(), root.join(SCRATCH)).writing(&root)?;
        let lock = File::open(scratch.path()).writing(&root)?;
        let _ = lock.try_lock();
        Ok(Self {
            root,
            scratch,
            _lock: lock,
        })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }
}
