//! Evicts cache entries by age and by total size, and empties the cache for `grader clean`.
//!
//! Nothing is removed while another grader is running, since it may be using any entry.

use std::{
    env,
    fs::{self, File},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use walkdir::WalkDir;

use super::{
    BUILDS, FOLDER, NOTEBOOKS, OUTLINES, RESULTS, SYSTEM_AREA, area::scratch_folders, lock_folder,
};
use crate::{
    error::{AtPath, Result, usage},
    model::MIB,
};

const HOUR: Duration = Duration::from_secs(3600);
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3600);
const DEFAULT_MAX_MIB: u64 = 2048;
const LIMIT_VARIABLE: &str = "GRADER_CACHE_MIB";
/// A file whose modification time is that of the last trim. A trim walks the whole cache, so it is done once an hour.
const STAMP: &str = ".trimmed";

/// The time since a path was last modified, or zero if that is not known.
pub fn age(path: &Path) -> Duration {
    let modified = path
        .symlink_metadata()
        .and_then(|metadata| metadata.modified());
    modified
        .ok()
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}

/// Updates an entry's modification time, which eviction takes for its last use.
pub fn mark_used(entry: &Path) {
    if age(entry) > HOUR {
        let _ = File::open(entry).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

/// Locks an area. No grader can start on it while the returned file is held.
pub fn lock(root: &Path) -> Option<File> {
    Some(root.join(BUILDS))
        .filter(|builds| builds.is_dir())
        .and_then(|builds| lock_folder(&builds).ok())
}

/// Whether the grader made this entry, which shows in a name that starts with a hash. The cache may be a link to a
/// folder that holds a person's own files too.
pub fn is_cache_entry(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let hash = name
        .as_encoded_bytes()
        .split(|&byte| byte == b'-')
        .next()
        .unwrap_or_default();
    hash.len() >= 8 && hash.iter().all(u8::is_ascii_hexdigit)
}

fn entries(root: &Path, kind: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let found = fs::read_dir(root.join(kind))
        .into_iter()
        .flatten()
        .flatten();
    found.filter(is_cache_entry).map(|entry| entry.path())
}

fn bytes_on_disk(entry: &Path) -> u64 {
    let parts = WalkDir::new(entry)
        .follow_root_links(false)
        .into_iter()
        .flatten();
    parts
        .flat_map(|part| part.path().symlink_metadata())
        .map(|metadata| metadata.blocks() * 512)
        .sum()
}

fn remove(entry: &Path) -> std::io::Result<()> {
    fs::remove_file(entry).or_else(|_| fs::remove_dir_all(entry))
}

/// Takes out what has long gone unused, and then the least recently used until the rest fits.
pub fn trim(root: &Path) -> Result<()> {
    let read = |text: String| {
        text.trim().parse::<u64>().map_err(|_| {
            usage!("{LIMIT_VARIABLE}={text}: write the cache's size as a whole number of MiB")
        })
    };
    let stated = env::var(LIMIT_VARIABLE)
        .ok()
        .filter(|text| !text.is_empty())
        .map(read)
        .transpose()?;
    let stamp = root.join(STAMP);
    if stated.is_none() && stamp.exists() && age(&stamp) < HOUR {
        return Ok(());
    }
    let mut all = Vec::from_iter(
        [BUILDS, RESULTS, OUTLINES, NOTEBOOKS]
            .into_iter()
            .flat_map(|kind| entries(root, kind))
            .map(|entry| (age(&entry), entry)),
    );
    all.sort();
    let (mut total, most) = (0, stated.unwrap_or(DEFAULT_MAX_MIB).saturating_mul(MIB));
    // What cannot be removed costs only space.
    for (age, entry) in all {
        total += bytes_on_disk(&entry);
        if age > MAX_AGE || total > most {
            let _ = remove(&entry);
        }
    }
    // A job may still be waiting in Slurm's queue, so those go by age alone.
    entries(root, "slurm")
        .filter(|job| age(job) > MAX_AGE)
        .for_each(|job| drop(remove(&job)));
    let _ = fs::write(stamp, "\n");
    Ok(())
}

/// What `grader clean` removed from one cache.
pub struct Freed {
    pub place: PathBuf,
    pub bytes: u64,
    pub builds: usize,
    pub results: usize,
}

/// Removes every entry of one cache. It fails if another grader is using it.
fn empty(root: &Path) -> Result<Freed> {
    let _alone = lock(root);
    let [abandoned, live] = scratch_folders(root);
    if let Some(folder) = live.first() {
        return Err(usage!(
            "{}: another grader is using the cache; wait for it to end, or remove this folder if none is",
            folder.display()
        ));
    }
    let [builds, results] = [BUILDS, RESULTS].map(|kind| Vec::from_iter(entries(root, kind)));
    let mut freed = Freed {
        place: root.to_owned(),
        builds: builds.len(),
        results: results.len(),
        bytes: 0,
    };
    for entry in [builds, results, abandoned]
        .concat()
        .into_iter()
        .chain(entries(root, OUTLINES))
        .chain(entries(root, NOTEBOOKS))
        .chain(entries(root, "slurm"))
    {
        freed.bytes += bytes_on_disk(&entry);
        remove(&entry).writing(&entry)?;
    }
    Ok(freed)
}

/// Empties the workspace's cache. It empties the system-wide area too, if that has builds and no grader is using it.
pub fn clean(workspace: &Path) -> Result<Vec<Freed>> {
    let own = empty(&workspace.join(FOLDER))?;
    let system_area =
        Some(Path::new(SYSTEM_AREA)).filter(|area| entries(area, BUILDS).next().is_some());
    Ok([own]
        .into_iter()
        .chain(system_area.and_then(|area| empty(area).ok()))
        .collect())
}
