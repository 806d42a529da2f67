//! The bytes of a case's file, in memory or on the disk.

use std::{
    borrow::Cow,
    fs,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    error::{AtPath, Result, fault},
    text,
};

#[derive(Debug, Clone)]
pub enum Content {
    Held(Arc<[u8]>),
    /// Large files are read again for each run, so that a big problem does not fill the memory.
    OnDisk {
        path: PathBuf,
        clean: Clean,
        hash: blake3::Hash,
    },
}

const MOST_HELD_BYTES: usize = 256 << 10;

type Clean = fn(Vec<u8>) -> Vec<u8>;

fn read_file(path: &Path, clean: Clean) -> Result<Vec<u8>> {
    fs::read(path).reading(path).map(clean)
}

impl Content {
    pub fn read(path: &Path, clean: Clean) -> Result<Self> {
        let bytes = read_file(path, clean)?;
        Ok(match bytes.len() {
            ..=MOST_HELD_BYTES => Self::Held(bytes.into()),
            _ => Self::OnDisk {
                path: path.to_owned(),
                clean,
                hash: blake3::hash(&bytes),
            },
        })
    }

    pub fn hash(&self) -> blake3::Hash {
        match self {
            Self::Held(bytes) => blake3::hash(bytes),
            Self::OnDisk { hash, .. } => *hash,
        }
    }

    /// Its first lines, without reading the rest.
    pub fn opening(&self) -> String {
        const MOST_BYTES: usize = 600;
        let mut start = Vec::new();
        match self {
            Self::Held(bytes) => start.extend(bytes.iter().take(MOST_BYTES + 1)),
            Self::OnDisk { path, clean, .. } => {
                let _ = fs::File::open(path)
                    .and_then(|file| file.take(4 * MOST_BYTES as u64).read_to_end(&mut start));
                start = clean(start);
            }
        }
        match start.get(..MOST_BYTES).filter(|_| start.len() > MOST_BYTES) {
            Some(part) => text::visible(part) + "\n… (cut)",
            None => text::visible(start),
        }
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Held(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::OnDisk { path, clean, hash } => match read_file(path, *clean) {
                Ok(bytes) if blake3::hash(&bytes) == *hash => Ok(bytes.into()),
                _ => Err(fault!(
                    "{} changed while grading; run the command again",
                    path.display()
                )),
            },
        }
    }
}
