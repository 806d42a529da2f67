//! Where programs run as other users, keeps them out of the staff's folders for as long as any grader needs that.

use std::{
    fs::{self, File, OpenOptions, Permissions},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use crate::cache::Key;

const OTHERS: u32 = 0o007;

/// Gives other users their rights back when the last grader drops it. After a kill, the next one does.
pub struct Closed {
    pub path: PathBuf,
    /// Holds the rights that were taken, and a shared lock for each grader.
    record: File,
}

/// Closing it would lock other programs out of what is theirs, or ours out of `area`.
pub fn is_everyones(path: &Path, area: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    area.starts_with(path)
        || path
            .metadata()
            .is_ok_and(|about| about.mode() & STICKY != 0)
}

impl Closed {
    /// `path` is a real path.
    pub fn new(path: PathBuf, area: &Path) -> io::Result<Self> {
        let name = Key::default()
            .with(path.as_os_str().as_encoded_bytes())
            .finish();
        let mut record = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(area.join("users").join(name))?;
        record.lock_shared()?;
        let mode = path.metadata()?.mode();
        if mode & OTHERS != 0 {
            record.write_all(&[(mode & OTHERS) as u8])?;
            fs::set_permissions(&path, Permissions::from_mode(mode & !OTHERS))?;
        }
        // A folder that is shared with another system may take no mode.
        match path.metadata()?.mode() & OTHERS {
            0 => Ok(Self { path, record }),
            _ => Err(io::Error::other("its file system keeps no permissions")),
        }
    }

    fn open_again(&mut self) -> io::Result<()> {
        self.record.try_lock()?;
        let mut taken = Vec::new();
        io::Seek::rewind(&mut self.record)?;
        self.record.read_to_end(&mut taken)?;
        if let Some(&rights) = taken.last() {
            let mode = self.path.metadata()?.mode() | u32::from(rights) & OTHERS;
            fs::set_permissions(&self.path, Permissions::from_mode(mode))?;
        }
        self.record.set_len(0)
    }
}

impl Drop for Closed {
    fn drop(&mut self) {
        let _ = self.open_again();
    }
}
