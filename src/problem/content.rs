//! Holds the bytes of cases' inputs and answers within a fixed memory budget.
//!
//! Small contents stay in memory. Larger ones are read from disk on each use and checked against their hash, so that a
//! file which changes during grading is a fault and no wrong verdict.

use std::{
    borrow::Cow,
    fmt, fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use crate::{
    cache::Cache,
    error::{AtPath, Error, Result, fault, usage},
    model::MIB,
    text,
};

/// Contents up to this size stay in memory regardless of the budget.
const ALWAYS_HELD_BYTES: usize = 1 << 10;
/// Contents above this size never stay in memory.
const MAX_HELD_BYTES: usize = 1 << 20;
/// The budget for all contents in memory together.
const ALL_HELD_BYTES: usize = 16 << 20;
/// How much of a content's beginning is kept for display.
const OPENING_BYTES: usize = 600;
const MAX_FILE_MIB: u64 = 1024;

/// A function that normalises a file's bytes after reading, such as its line ends.
type Clean = fn(Vec<u8>) -> Vec<u8>;

static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Bytes in memory, which count against the budget until they are dropped.
struct InMemory(Box<[u8]>);

impl Drop for InMemory {
    fn drop(&mut self) {
        HELD_BYTES.fetch_sub(self.0.len(), Relaxed);
    }
}

/// Whether a content of this length may stay in memory.
fn may_hold(length: usize) -> bool {
    length <= ALWAYS_HELD_BYTES
        || length <= MAX_HELD_BYTES && HELD_BYTES.load(Relaxed) + length <= ALL_HELD_BYTES
}

/// Returns a file's size, or an error if that is over the limit.
pub fn size_within(path: &Path, most_mib: u64) -> Result<u64> {
    match fs::metadata(path).reading(path)?.len() {
        size if size <= most_mib * MIB => Ok(size),
        size => Err(usage!(
            "{}: it has {} MiB, and this file of a case may have {most_mib} at most; split the case, or make it smaller",
            path.display(),
            size.div_ceil(MIB)
        )),
    }
}

/// Takes a global lock if `bytes` is large, so that only one worker at a time loads a large case.
pub fn lock_for_large_load(bytes: u64) -> Option<MutexGuard<'static, ()>> {
    static LOCK: Mutex<()> = Mutex::new(());
    (bytes > MAX_HELD_BYTES as u64).then(|| LOCK.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The fault for a file whose content is no longer what was hashed.
pub fn changed_file_fault(path: &Path) -> Error {
    fault!(
        "{} changed while grading; run the command again",
        path.display()
    )
}

/// A summary of a content that is available without reading it: its hash, its length and its beginning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub hash: [u8; 32],
    pub length: usize,
    /// Their first lines, safe to show.
    pub opening: String,
}

fn opening(bytes: &[u8]) -> String {
    match bytes.len() {
        ..=OPENING_BYTES => text::visible(bytes),
        _ => text::visible(&bytes[..OPENING_BYTES]) + "\n… (cut)",
    }
}

impl Digest {
    fn from_bytes(bytes: &[u8]) -> Self {
        Self {
            hash: blake3::hash(bytes).into(),
            length: bytes.len(),
            opening: opening(bytes),
        }
    }
}

/// A computation of several contents that runs once, when the first of them is needed.
type LazyContents =
    LazyLock<Result<Vec<Content>>, Box<dyn FnOnce() -> Result<Vec<Content>> + Send>>;

/// Where a content's bytes are.
#[derive(Clone)]
enum Storage {
    InMemory(Arc<InMemory>),
    /// A file of the problem, and the function that normalises it after each read.
    File(PathBuf, Clean),
    /// A temporary file in the cache's scratch folder.
    Scratch(Arc<TempPath>),
    /// The result at this index of a computation that may not have run yet.
    Later(Arc<LazyContents>, usize),
}

/// A case's input or answer, or a form derived from them. It is cheap to clone.
#[derive(Clone)]
pub struct Content {
    pub digest: Digest,
    storage: Storage,
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest.fmt(f)
    }
}

impl Content {
    /// Keeps the bytes in memory, whatever their size.
    pub fn in_memory(bytes: Vec<u8>) -> Self {
        HELD_BYTES.fetch_add(bytes.len(), Relaxed);
        Self {
            digest: Digest::from_bytes(&bytes),
            storage: Storage::InMemory(InMemory(bytes.into()).into()),
        }
    }

    /// Reads and hashes a file. Its bytes stay in memory only if the budget allows.
    pub fn read(path: &Path, clean: Clean) -> Result<Self> {
        let _lock = lock_for_large_load(size_within(path, MAX_FILE_MIB)?);
        let bytes = clean(fs::read(path).reading(path)?);
        Ok(match may_hold(bytes.len()) {
            true => Self::in_memory(bytes),
            false => Self {
                digest: Digest::from_bytes(&bytes),
                storage: Storage::File(path.to_owned(), clean),
            },
        })
    }

    /// Contents that `make` computes when one of them is first read. It must return contents with these digests.
    pub fn later<const N: usize>(
        digests: [Digest; N],
        make: impl FnOnce() -> Result<[Self; N]> + Send + 'static,
    ) -> [Self; N] {
        let contents: Arc<LazyContents> =
            Arc::new(LazyLock::new(Box::new(|| make().map(Vec::from))));
        let mut count = 0;
        digests.map(|digest| {
            count += 1;
            let storage = Storage::Later(contents.clone(), count - 1);
            Self { digest, storage }
        })
    }

    /// Returns the bytes. It fails if their file has changed since it was hashed.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        let (path, bytes): (&Path, _) = match &self.storage {
            Storage::InMemory(in_memory) => return Ok(Cow::Borrowed(&in_memory.0)),
            Storage::Later(contents, index) => return computed(contents, *index)?.bytes(),
            Storage::File(path, clean) => (path, fs::read(path).map(clean)),
            Storage::Scratch(path) => (path, fs::read(&**path)),
        };
        match bytes {
            Ok(bytes) if blake3::hash(&bytes) == self.digest.hash => Ok(bytes.into()),
            _ => Err(changed_file_fault(path)),
        }
    }

    /// Passes the bytes to `take` in chunks, without loading them all if that can be avoided.
    pub fn each_part(&self, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let path = match &self.storage {
            Storage::Later(contents, index) => return computed(contents, *index)?.each_part(take),
            Storage::InMemory(_) | Storage::File(..) => return take(&self.bytes()?),
            Storage::Scratch(path) => path,
        };
        let mut file = fs::File::open(&**path).map_err(|_| changed_file_fault(path))?;
        let (mut hasher, mut part) = (blake3::Hasher::new(), vec![0; 256 << 10]);
        loop {
            match file.read(&mut part) {
                Ok(0) if hasher.finalize() == self.digest.hash => return Ok(()),
                Ok(length @ 1..) => {
                    hasher.update(&part[..length]);
                    take(&part[..length])?;
                }
                _ => return Err(changed_file_fault(path)),
            }
        }
    }
}

/// Runs the computation if it has not run yet, and returns one of its results.
fn computed(contents: &LazyContents, index: usize) -> Result<&Content> {
    Ok(&contents.as_ref().map_err(Error::clone)?[index])
}

/// Writes a [`Content`] bit by bit, and moves it to a scratch file once it grows large. A write error is kept until
/// [`Self::finish`] reports it.
pub struct ContentWriter<'c> {
    cache: &'c Cache,
    /// The bytes that have not been written to the scratch file.
    recent: Vec<u8>,
    earlier: Option<Result<Spill>>,
}

/// The scratch file of a content that outgrew memory, with what its digest needs.
struct Spill {
    file: NamedTempFile,
    hasher: blake3::Hasher,
    opening: String,
}

impl<'c> ContentWriter<'c> {
    pub fn new(cache: &'c Cache) -> Self {
        Self {
            cache,
            recent: Vec::new(),
            earlier: None,
        }
    }

    pub fn put(&mut self, bytes: &[u8]) {
        self.recent.extend_from_slice(bytes);
        if self.recent.len() > MAX_HELD_BYTES {
            self.earlier = Some(self.spill());
            self.recent.clear();
        }
    }

    /// Appends the buffered bytes to the scratch file, which is created on first use.
    fn spill(&mut self) -> Result<Spill> {
        let mut spill = match self.earlier.take() {
            Some(earlier) => earlier?,
            None => Spill {
                file: self.cache.temporary_file()?,
                hasher: blake3::Hasher::new(),
                opening: opening(&self.recent),
            },
        };
        spill.hasher.update(&self.recent);
        let written = spill.file.as_file().write_all(&self.recent);
        written.writing(spill.file.path()).map(|()| spill)
    }

    pub fn finish(mut self) -> Result<Content> {
        if self.earlier.is_none() && may_hold(self.recent.len()) {
            return Ok(Content::in_memory(self.recent));
        }
        let spill = self.spill()?;
        Ok(Content {
            digest: Digest {
                hash: spill.hasher.finalize().into(),
                length: spill.hasher.count() as usize,
                opening: spill.opening,
            },
            storage: Storage::Scratch(spill.file.into_temp_path().into()),
        })
    }
}

impl Write for ContentWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
