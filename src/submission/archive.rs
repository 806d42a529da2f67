//! Unpacks zip and tar archives, within limits that stop archive bombs.
//!
//! An entry's name is never used as a path on disk. Its content goes into a temporary file with a generated name, so a
//! name such as `../x` or a link cannot lead outside the scratch folder.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufReader, Read},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use flate2::read::MultiGzDecoder;
use zip::{ZipReadOptions, unstable::read::ZipIterable};

use super::data::MAX_DATA_BYTES;
use crate::model::MIB;

const ENDINGS: [&str; 10] = [
    ".zip", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.zst", ".tzst", ".tar",
];
/// The most that an xz archive may ask for; its strongest preset needs 65 MiB.
const MAX_XZ_KIB: u32 = 256 << 10;

/// The format of a file, as its first bytes show it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Zip,
    Tar,
    Gzip,
    Xz,
    Bzip2,
    Zstd,
    /// A document, a picture, a compiled program or an archive that the grader does not open.
    Binary,
    Other,
}

impl Kind {
    /// Detects the format from the file's magic bytes.
    pub fn detect(file: &File) -> Self {
        const MAGIC_BYTES: [(&[u8], Kind); 15] = [
            (b"PK\x03\x04", Kind::Zip),
            (b"\x1f\x8b", Kind::Gzip),
            (b"\xfd7zXZ\0", Kind::Xz),
            (b"\x28\xb5\x2f\xfd", Kind::Zstd),
            (b"%PDF-", Kind::Binary),
            (b"{\\rtf", Kind::Binary),
            (b"\xd0\xcf\x11\xe0", Kind::Binary),
            (b"\x7fELF", Kind::Binary),
            (b"MZ\x90\0", Kind::Binary),
            (b"\xca\xfe\xba\xbe", Kind::Binary),
            (b"\xcf\xfa\xed\xfe", Kind::Binary),
            (b"Rar!\x1a", Kind::Binary),
            (b"7z\xbc\xaf", Kind::Binary),
            (b"\x89PNG", Kind::Binary),
            (b"\xff\xd8\xff", Kind::Binary),
        ];
        let mut start = [0; 263];
        let _ = file.read_at(&mut start, 0);
        match MAGIC_BYTES
            .iter()
            .find(|(magic, _)| start.starts_with(magic))
        {
            Some(&(_, kind)) => kind,
            None if start.starts_with(b"BZh") && start[4..].starts_with(b"1AY&SY") => Self::Bzip2,
            None if start.ends_with(b"ustar\0")
                || (start.ends_with(b"ustar ") && start.contains(&0)) =>
            {
                Self::Tar
            }
            None => Self::Other,
        }
    }
}

/// The name without its archive ending, if it has one.
pub fn strip_ending(name: &str) -> Option<&str> {
    let strip = |ending: &str| {
        let (stem, suffix) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        suffix.eq_ignore_ascii_case(ending).then_some(stem)
    };
    // Canvas numbers a second `hw.tar.gz` as `hw.tar-1.gz`.
    ENDINGS.into_iter().find_map(strip).or_else(|| {
        Some(
            [".gz", ".xz", ".bz2", ".zst"]
                .into_iter()
                .find_map(strip)?
                .rsplit_once(".tar-")?
                .0,
        )
    })
}

/// Limits on how much may be unpacked, which stop archive bombs. [`Unpacker`] keeps a second copy to count what is
/// left.
#[derive(Debug, Clone, Copy)]
pub struct UnpackLimits {
    pub entries: usize,
    /// The most files and folders that may lie side by side at an archive's top.
    pub top_entries: usize,
    pub bytes: u64,
}

/// The limits for all of one student's archives together.
pub const STUDENT_LIMITS: UnpackLimits = UnpackLimits {
    entries: 20_000,
    top_entries: 20_000,
    bytes: 256 * MIB,
};
/// The limits for the archive that holds a whole class.
pub const CLASS_LIMITS: UnpackLimits = UnpackLimits {
    entries: 500_000,
    top_entries: 50_000,
    bytes: 8192 * MIB,
};

/// What became of one entry of an archive.
pub enum Content {
    /// It was unpacked to this file.
    Stored(PathBuf),
    /// It was unpacked as a program's data; see [`Want::IfSmall`].
    Data(PathBuf),
    Folder,
    Link,
    /// It is nothing that the grader reads.
    Skipped,
    Damaged(String),
}

/// Whether an entry is to be unpacked, as decided from its name.
#[derive(Clone, Copy)]
pub enum Want {
    /// Unpack it, and report it as damaged if that fails.
    Whole,
    /// As a program's data. It is skipped, and costs the archive nothing, if it is large or damaged.
    IfSmall,
    Nothing,
}

/// Why a whole archive could not be unpacked.
pub enum Failure {
    /// The archive is damaged or too large, as the message says.
    Archive(String),
    /// The grader's own disk failed, which is no student's fault.
    Disk(io::Error),
}

fn damaged(cause: impl std::fmt::Display) -> Failure {
    Failure::Archive(format!(
        "it is damaged, or not a zip or tar archive: {cause}"
    ))
}

/// Counts the files and folders at the archive's top level, after descending through any folders that wrap everything.
fn count_top_entries(names: &[&[u8]]) -> usize {
    const MAX_WRAPPERS: usize = 8;
    let count_at = |depth| {
        let parts = names
            .iter()
            .filter_map(|name| name.split(|&byte| byte == b'/').nth(depth));
        HashSet::<&[u8]>::from_iter(parts.filter(|part| !part.is_empty())).len()
    };
    (0..MAX_WRAPPERS)
        .map(count_at)
        .find(|&count| count > 1)
        .unwrap_or(1)
}

/// Unpacks archives into one folder. All of them count against the same limits, so nesting archives gains nothing.
pub struct Unpacker<'a> {
    pub into: &'a Path,
    /// Decides from an entry's raw name whether to unpack it.
    pub is_wanted: &'a dyn Fn(&[u8]) -> Want,
    /// The limits as they were at the start, which messages quote.
    pub limits: UnpackLimits,
    /// What remains of the limits.
    pub left: UnpackLimits,
    /// The separate budget for entries that are unpacked as a program's data.
    pub data_bytes_left: u64,
}

impl Unpacker<'_> {
    fn too_large(&self) -> Failure {
        Failure::Archive(format!(
            "it unpacks to more than {} MiB",
            self.limits.bytes / MIB
        ))
    }

    /// Deducts this many entries from what is left, or fails if there are too many.
    fn count_entries(&mut self, entries: usize) -> Result<(), Failure> {
        let left = self.left.entries.checked_sub(entries);
        self.left.entries = left.ok_or_else(|| {
            Failure::Archive(format!("it holds more than {} files", self.limits.entries))
        })?;
        Ok(())
    }

    /// Copies an entry into a new file. The stated size may be a lie, so the bytes are counted as they come.
    fn store(&mut self, mut entry: impl Read, stated_size: u64) -> Result<Content, Failure> {
        let too_large = || {
            Ok(Content::Damaged(format!(
                "it unpacks to more than {} MiB",
                STUDENT_LIMITS.bytes / MIB
            )))
        };
        if stated_size > STUDENT_LIMITS.bytes {
            return too_large();
        }
        let file = tempfile::NamedTempFile::new_in(self.into).map_err(Failure::Disk)?;
        let (mut chunk, mut size) = ([0; 1 << 16], 0);
        loop {
            let read = match entry.read(&mut chunk) {
                Ok(0) => break,
                Ok(read) => read,
                Err(cause) => return Ok(Content::Damaged(format!("it is damaged ({cause})"))),
            };
            size += read as u64;
            if size > STUDENT_LIMITS.bytes {
                return too_large();
            }
            self.left.bytes = self
                .left
                .bytes
                .checked_sub(read as u64)
                .ok_or_else(|| self.too_large())?;
            io::Write::write_all(&mut file.as_file(), &chunk[..read]).map_err(Failure::Disk)?;
        }
        Ok(Content::Stored(
            file.keep().map_err(|failed| Failure::Disk(failed.error))?.1,
        ))
    }

    /// Like [`Self::store`], but it counts against the budget for data, and skips an entry that does not fit.
    fn store_data(&mut self, entry: impl Read, stated_size: u64) -> Result<Content, Failure> {
        if stated_size > MAX_DATA_BYTES.min(self.data_bytes_left) {
            return Ok(Content::Skipped);
        }
        self.data_bytes_left -= stated_size;
        let left = std::mem::replace(&mut self.left.bytes, u64::MAX);
        let stored = self.store(entry.take(stated_size), stated_size);
        self.left.bytes = left;
        Ok(match stored? {
            Content::Stored(path) => Content::Data(path),
            _ => Content::Skipped,
        })
    }

    /// Unpacks an archive, and returns each entry's raw name and content. The magic bytes decide the format, whatever
    /// the file is called.
    pub fn unpack(&mut self, path: &Path) -> Result<Vec<(Vec<u8>, Content)>, Failure> {
        let file = File::open(path)
            .map_err(|cause| Failure::Archive(format!("it cannot be opened ({cause})")))?;
        let (kind, file) = (Kind::detect(&file), BufReader::new(file));
        match kind {
            Kind::Tar => self.tar(file),
            Kind::Gzip => self.tar(MultiGzDecoder::new(file)),
            Kind::Xz => self.tar(lzma_rust2::XzReader::new_mem_limit(file, true, MAX_XZ_KIB)),
            Kind::Bzip2 => self.tar(bzip2::read::MultiBzDecoder::new(file)),
            Kind::Zstd => self.tar(ruzstd::decoding::StreamingDecoder::new(file).map_err(damaged)?),
            // A zip may have anything before its entries.
            Kind::Zip | Kind::Binary | Kind::Other => self.zip(file),
        }
    }

    /// Unpacks a zip. It uses `ZipIterable` because `ZipArchive` hides all but one of several entries with the same
    /// name.
    fn zip(&mut self, mut file: BufReader<File>) -> Result<Vec<(Vec<u8>, Content)>, Failure> {
        let unlisted = |_| damaged("its table of contents cannot be read");
        let mut archive = ZipIterable::try_new(&mut file, Default::default()).map_err(unlisted)?;
        self.count_entries(archive.len())?;
        let listed = archive.files().and_then(Iterator::collect);
        let listed: Vec<_> = listed.map_err(unlisted)?;
        let names = Vec::from_iter(listed.iter().map(|entry| entry.name_raw()));
        if count_top_entries(&names) > self.limits.top_entries {
            return Err(Failure::Archive(format!(
                "it has more than {} files side by side, which is too many for a class's hand-ins",
                self.limits.top_entries
            )));
        }
        let mut entries = Vec::new();
        for entry in listed {
            let (name, size) = (entry.name_raw().to_vec(), entry.size());
            let is_link = entry.is_symlink();
            let open = || entry.with_reader(&mut file, ZipReadOptions::new());
            let content = match (self.is_wanted)(&name) {
                _ if name.ends_with(b"/") => Content::Folder,
                _ if is_link => Content::Link,
                Want::Whole => match open() {
                    Ok(entry) => self.store(entry, size)?,
                    Err(cause) => Content::Damaged(format!("it cannot be unpacked ({cause})")),
                },
                Want::IfSmall => match open() {
                    Ok(entry) => self.store_data(entry, size)?,
                    Err(_) => Content::Skipped,
                },
                Want::Nothing => Content::Skipped,
            };
            entries.push((name, content));
        }
        Ok(entries)
    }

    /// Unpacks a tar stream, and counts every decompressed byte against the limit.
    fn tar(&mut self, file: impl Read) -> Result<Vec<(Vec<u8>, Content)>, Failure> {
        // Skipped entries and long headers must be read through, so they count too.
        let before = self.left.bytes;
        let mut archive = tar::Archive::new(file.take(before));
        let entries = self.tar_entries(&mut archive);
        let mut rest = archive.into_inner();
        // The checksum comes last.
        let checked = entries.and_then(|entries| {
            io::copy(&mut rest, &mut io::sink())
                .map(|_| entries)
                .map_err(damaged)
        });
        self.left.bytes = rest.limit();
        if rest.limit() == 0 {
            Err(self.too_large())
        } else {
            checked
        }
    }

    fn tar_entries(
        &mut self,
        archive: &mut tar::Archive<impl Read>,
    ) -> Result<Vec<(Vec<u8>, Content)>, Failure> {
        let mut entries = Vec::new();
        for entry in archive.entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            self.count_entries(1)?;
            let (name, kind, size) = (
                entry.path_bytes().into_owned(),
                entry.header().entry_type(),
                entry.size(),
            );
            let content = match kind {
                _ if kind.is_dir() => Content::Folder,
                _ if kind.is_symlink() || kind.is_hard_link() => Content::Link,
                _ if !kind.is_file() => continue,
                _ => match (self.is_wanted)(&name) {
                    Want::Whole => self.store(entry, size)?,
                    Want::IfSmall => self.store_data(entry, size)?,
                    Want::Nothing => Content::Skipped,
                },
            };
            entries.push((name, content));
        }
        Ok(entries)
    }
}
