//! The cache in `.grader/`: finished builds, known results, outlines of sources, and scratch space.
//!
//! All of it is disposable. Several graders may share it at once, because an entry appears by a rename or by a single
//! append. The cache does not know what its entries mean; callers describe them with a [`Key`].

mod area;
pub mod eviction;
mod lines;
pub mod store;

use std::{
    collections::HashMap,
    fs::{self, File, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use serde::{Serialize, de::DeserializeOwned};
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

use crate::error::{AtPath, Result, fault};
use area::Area;

const FOLDER: &str = ".grader";
/// Where builds go when runs are other users, who may not be able to enter the workspace.
const SYSTEM_AREA: &str = "/var/cache/grader";
pub const BUILDS: &str = "builds";
const SCRATCH: &str = "scratch";
const RESULTS: &str = "results";
const OUTLINES: &str = "outlines";
const NOTEBOOKS: &str = "notebooks";
/// The mode of a folder that only its owner may list, and that anyone may pass through.
const TRAVERSE_ONLY_MODE: u32 = 0o711;

/// A builder for a cache key, which is a hash of all that an entry depends on.
///
/// Each part is hashed with its length, so moving a byte from one part to the next changes the key.
#[derive(Debug, Clone, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    /// Starts a key from the grader's own build id, since a change to the grader can change any result.
    pub fn for_this_build() -> Self {
        Self::default().with(env!("GRADER_BUILD"))
    }

    pub fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0
            .update(&(part.len() as u64).to_le_bytes())
            .update(part);
        self
    }

    /// Adds `count` numbers as one part, as [`Self::with`] would add their bytes, without holding them all in memory.
    pub fn with_numbers(mut self, count: usize, mut numbers: impl Iterator<Item = u64>) -> Self {
        const AT_ONCE: usize = 8192;
        self.0.update(&(count as u64 * 8).to_le_bytes());
        for _ in 0..count.div_ceil(AT_ONCE) {
            let some = Vec::from_iter(numbers.by_ref().take(AT_ONCE).map(u64::to_le_bytes));
            self.0.update(some.as_flattened());
        }
        self
    }

    /// Adds a value by its `Debug` form, which must spell out all of its content. That form changes with the code, so a
    /// hash that a later release reads must use [`crate::stored_form`] instead.
    pub fn with_debug(self, part: &impl std::fmt::Debug) -> Self {
        self.with(format!("{part:?}"))
    }

    /// Returns the key as 32 hexadecimal digits.
    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

/// The file in each finished build that holds a hash of the rest of it, so that damage can be detected.
pub const SEAL: &str = ".seal";

/// Hashes the name, content and executable bit of every file in a folder, apart from its seal.
fn digest(folder: &Path) -> std::io::Result<String> {
    let mut key = Key::default();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && entry.path() != folder.join(SEAL) {
            let content = blake3::Hasher::new()
                .update_reader(File::open(entry.path())?)?
                .finalize();
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let is_executable = fs::metadata(entry.path())?.mode() & 0o100 != 0;
            key = key
                .with(name.as_os_str().as_encoded_bytes())
                .with([u8::from(is_executable)])
                .with(content.as_bytes());
        }
    }
    Ok(key.finish())
}

fn is_intact(folder: &Path) -> bool {
    fs::read_to_string(folder.join(SEAL))
        .is_ok_and(|sealed| digest(folder).is_ok_and(|now| now == sealed))
}

/// An in-memory table that computes each value once, however many threads ask for it at the same time.
pub struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<Result<T>>>>>);

impl<T: Clone> Memo<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let cell = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key.to_owned())
            .or_default()
            .clone();
        cell.get_or_init(make).clone()
    }
}

/// One grader's handle on a workspace's cache.
#[derive(Debug)]
pub struct Cache {
    own: Area,
    /// When this is set, builds and scratch folders go here instead of into the workspace.
    system_area: OnceLock<Area>,
}

impl Cache {
    pub fn open(workspace: &Path) -> Result<Self> {
        let root = workspace.join(FOLDER);
        for kind in [RESULTS, OUTLINES] {
            fs::create_dir_all(root.join(kind)).writing(&root)?;
        }
        if !root.join(".gitignore").exists() {
            fs::write(root.join(".gitignore"), "*\n").writing(&root)?;
        }
        Ok(Self {
            own: Area::open(&root)?,
            system_area: OnceLock::new(),
        })
    }

    /// Makes the system-wide area, which only root may list and anyone may pass through, and returns its path.
    pub fn system_area() -> Result<PathBuf> {
        let root = Path::new(SYSTEM_AREA);
        for folder in [root.to_owned(), root.join(BUILDS), root.join(SCRATCH)] {
            fs::create_dir_all(&folder)
                .and_then(|()| {
                    fs::set_permissions(&folder, Permissions::from_mode(TRAVERSE_ONLY_MODE))
                })
                .writing(&folder)?;
        }
        root.canonicalize().writing(root)
    }

    /// Puts builds and scratch folders in the system-wide area from now on.
    pub fn move_to_system_area(&self) -> Result<()> {
        let area = Area::open(&Self::system_area()?)?;
        fs::set_permissions(area.scratch(), Permissions::from_mode(TRAVERSE_ONLY_MODE))
            .writing(&area.root)?;
        self.system_area.get_or_init(|| area);
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.own.root
    }

    /// The folder that holds the builds and the scratch folders.
    pub fn area(&self) -> &Path {
        &self.system_area.get().unwrap_or(&self.own).root
    }

    /// A new folder that goes away with its handle.
    pub fn temporary(&self) -> Result<TempDir> {
        let (area, mode) = self
            .system_area
            .get()
            .map_or((&self.own, 0o777), |area| (area, 0o700));
        tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempdir_in(area.scratch())
            .writing(area.scratch())
    }

    /// A new file that goes away with its handle, and that no program can read.
    pub fn temporary_file(&self) -> Result<NamedTempFile> {
        NamedTempFile::new_in(self.own.scratch()).writing(self.own.scratch())
    }

    fn build_path(&self, key: &str) -> PathBuf {
        self.area().join(BUILDS).join(key)
    }

    /// Whether a folder for `key` was finished. It may have been damaged since.
    pub fn has_folder(&self, key: &str) -> bool {
        self.build_path(key).is_dir()
    }

    /// Returns the build folder for `key`, and calls `fill` to make it if it is missing or damaged. Unless `uses_cache` is
    /// set, the folder is always made anew and goes away with this grader.
    pub fn folder(
        &self,
        key: &str,
        uses_cache: bool,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.build_path(key);
        if uses_cache && folder.symlink_metadata().is_ok() {
            if is_intact(&folder) {
                eviction::mark_used(&folder);
                return Ok(folder);
            }
            let _ = fs::rename(&folder, self.temporary()?.path().join("damaged"));
        }
        let draft = self.temporary()?;
        fill(draft.path())?;
        let seal = draft.path().join(SEAL);
        digest(draft.path())
            .and_then(|digest| fs::write(&seal, digest))
            .writing(&seal)?;
        if !uses_cache {
            return Ok(draft.keep());
        }
        match fs::rename(draft.path(), &folder) {
            // Another worker or grader may have finished the same folder first.
            Err(cause) if !is_intact(&folder) => Err(cause).writing(&folder),
            _ => Ok(folder),
        }
    }

    /// Fails if a build has changed since it was made. It is asked after a run fails, so that damage to the cache is
    /// not blamed on the student.
    pub fn check_again(&self, folder: &Path) -> Result<()> {
        is_intact(folder).then_some(()).ok_or_else(|| {
            fault!(
                "{} changed while grading; run the command again",
                folder.display()
            )
        })
    }

    /// The known results of one submission, by case key.
    pub fn results<T: DeserializeOwned>(&self, submission: &str) -> HashMap<String, T> {
        HashMap::from_iter(lines::read(&self.root().join(RESULTS).join(submission)))
    }

    /// Stores the result of one submission on one case.
    pub fn remember(&self, submission: &str, case: &str, result: &impl Serialize) {
        lines::append(&self.root().join(RESULTS).join(submission), &(case, result));
    }

    /// Keeps a copy of a student's notebook for the marking page, since a report holds none of its plots.
    pub fn keep_notebook(&self, hash: &str, bytes: &[u8]) {
        let path = self.root().join(NOTEBOOKS).join(hash);
        match path.exists() {
            true => eviction::mark_used(&path),
            // Without the copy, the page says that it lacks the outputs.
            false => drop(replace_file(&path, bytes)),
        }
    }

    /// The notebook that a workspace's cache keeps under this hash, if it still has it.
    pub fn kept_notebook(workspace: &Path, hash: &str) -> Option<Vec<u8>> {
        let is_hash = hash.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_hash.then(|| fs::read(workspace.join(FOLDER).join(NOTEBOOKS).join(hash)).ok())?
    }

    /// Returns the cached outline of the source that `key` stands for, or calls `parse` and stores the result.
    pub fn outline<T: Serialize + DeserializeOwned>(
        &self,
        key: &Key,
        parse: impl FnOnce() -> T,
    ) -> T {
        let path = self.root().join(OUTLINES).join(key.finish());
        lines::read(&path).pop().unwrap_or_else(|| {
            let outline = parse();
            lines::append(&path, &outline);
            outline
        })
    }
}

/// Takes an exclusive lock on a folder, which is held until the returned file is dropped.
pub fn lock_folder(folder: &Path) -> std::io::Result<File> {
    let locked = |file: File| file.lock().map(|()| file);
    // Network file systems lock only files that are open for writing, and some lock nothing.
    File::open(folder)
        .and_then(locked)
        .or_else(|_| File::create(folder.join(".lock")).inspect(|file| drop(file.lock())))
}

/// Writes a file and the folders above it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, bytes))
        .writing(path)
}

/// Replaces a text file that people edit too. It keeps the file's line ends and byte order mark, and a link stays one.
pub fn replace_text_file(path: &Path, mut text: String) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let before = fs::read(&path).unwrap_or_default();
    if crate::text::decode_exactly(&before).contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if before.starts_with("\u{feff}".as_bytes()) {
        text.insert(0, '\u{feff}');
    }
    replace_file(&path, text.as_bytes())
}

/// As [`write_file`], but nobody ever sees the file half written.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_file_name(format!(
        ".{}.draft",
        path.file_name().unwrap_or_default().to_string_lossy()
    ));
    write_file(&draft, bytes)
        .and_then(|()| fs::rename(&draft, path).writing(path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
