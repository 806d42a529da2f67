//! The bytes of a case. Only so much stays in memory, however many cases there are; the rest is read for each use.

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

const ALWAYS_HELD_BYTES: usize = 1 << 10;
const MAX_HELD_BYTES: usize = 1 << 20;
const ALL_HELD_BYTES: usize = 16 << 20;
const OPENING_BYTES: usize = 600;
const MAX_FILE_MIB: u64 = 1024;

type Clean = fn(Vec<u8>) -> Vec<u8>;

static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Held(Box<[u8]>);

impl Drop for Held {
    fn drop(&mut self) {
        HELD_BYTES.fetch_sub(self.0.len(), Relaxed);
    }
}

fn may_hold(length: usize) -> bool {
    length <= ALWAYS_HELD_BYTES
        || length <= MAX_HELD_BYTES && HELD_BYTES.load(Relaxed) + length <= ALL_HELD_BYTES
}

/// A file's size, unless that is over the limit.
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

/// While it is kept, no other worker loads a large case.
pub fn turn_to_load(bytes: u64) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    (bytes > MAX_HELD_BYTES as u64).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn changed(path: &Path) -> Error {
    fault!(
        "{} changed while grading; run the command again",
        path.display()
    )
}

/// What is known of some bytes without reading them.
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
    fn of(bytes: &[u8]) -> Self {
        Self {
            hash: blake3::hash(bytes).into(),
            length: bytes.len(),
            opening: opening(bytes),
        }
    }
}

type Making = LazyLock<Result<Vec<Content>>, Box<dyn FnOnce() -> Result<Vec<Content>> + Send>>;

#[derive(Clone)]
enum Place {
    Held(Arc<Held>),
    /// A problem's own file.
    File(PathBuf, Clean),
    Scratch(Arc<TempPath>),
    /// One of several that are made when the first is needed.
    Later(Arc<Making>, usize),
}

#[derive(Clone)]
pub struct Content {
    pub digest: Digest,
    place: Place,
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest.fmt(f)
    }
}

impl Content {
    pub fn held(bytes: Vec<u8>) -> Self {
        HELD_BYTES.fetch_add(bytes.len(), Relaxed);
        Self {
            digest: Digest::of(&bytes),
            place: Place::Held(Held(bytes.into()).into()),
        }
    }

    pub fn read(path: &Path, clean: Clean) -> Result<Self> {
        let _turn = turn_to_load(size_within(path, MAX_FILE_MIB)?);
        let bytes = clean(fs::read(path).reading(path)?);
        Ok(match may_hold(bytes.len()) {
            true => Self::held(bytes),
            false => Self {
                digest: Digest::of(&bytes),
                place: Place::File(path.to_owned(), clean),
            },
        })
    }

    /// `make` must give contents with these digests.
    pub fn later<const N: usize>(
        digests: [Digest; N],
        make: impl FnOnce() -> Result<[Self; N]> + Send + 'static,
    ) -> [Self; N] {
        let making: Arc<Making> = Arc::new(LazyLock::new(Box::new(|| make().map(Vec::from))));
        let mut count = 0;
        digests.map(|digest| {
            count += 1;
            let place = Place::Later(making.clone(), count - 1);
            Self { digest, place }
        })
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        let (path, bytes): (&Path, _) = match &self.place {
            Place::Held(held) => return Ok(Cow::Borrowed(&held.0)),
            Place::Later(making, index) => return made(making, *index)?.bytes(),
            Place::File(path, clean) => (path, fs::read(path).map(clean)),
            Place::Scratch(path) => (path, fs::read(&**path)),
        };
        match bytes {
            Ok(bytes) if blake3::hash(&bytes) == self.digest.hash => Ok(bytes.into()),
            _ => Err(changed(path)),
        }
    }

    /// Gives the bytes in order, without holding them all where that can be helped.
    pub fn each_part(&self, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let path = match &self.place {
            Place::Later(making, index) => return made(making, *index)?.each_part(take),
            Place::Held(_) | Place::File(..) => return take(&self.bytes()?),
            Place::Scratch(path) => path,
        };
        let mut file = fs::File::open(&**path).map_err(|_| changed(path))?;
        let (mut hasher, mut part) = (blake3::Hasher::new(), vec![0; 256 << 10]);
        loop {
            match file.read(&mut part) {
                Ok(0) if hasher.finalize() == self.digest.hash => return Ok(()),
                Ok(length @ 1..) => {
                    hasher.update(&part[..length]);
                    take(&part[..length])?;
                }
                _ => return Err(changed(path)),
            }
        }
    }
}

fn made(making: &Making, index: usize) -> Result<&Content> {
    Ok(&making.as_ref().map_err(Error::clone)?[index])
}

/// Content as it is being written, which moves to the cache's scratch folder as it grows. Only `finish` fails.
pub struct Draft<'c> {
    cache: &'c Cache,
    recent: Vec<u8>,
    earlier: Option<Result<Spill>>,
}

struct Spill {
    file: NamedTempFile,
    hasher: blake3::Hasher,
    opening: String,
}

impl<'c> Draft<'c> {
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
            return Ok(Content::held(self.recent));
        }
        let spill = self.spill()?;
        Ok(Content {
            digest: Digest {
                hash: spill.hasher.finalize().into(),
                length: spill.hasher.count() as usize,
                opening: spill.opening,
            },
            place: Place::Scratch(spill.file.into_temp_path().into()),
        })
    }
}

impl Write for Draft<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
