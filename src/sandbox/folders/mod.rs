//! The folders that a run has for itself. A launcher fills them before a run and empties them after it.
//!
//! Most runs change nothing, and the next is usually of the same program. So inotify watches the folders, and
//! they are filled anew only after a change or for other files.

mod copy;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    io,
    mem::MaybeUninit,
    os::{
        fd::OwnedFd,
        unix::fs::{MetadataExt, PermissionsExt, lchown, symlink},
    },
    path::{Path, PathBuf},
};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{
    Command, Place, Transfer,
    confinement::{SkeletonEntry, own_ids},
};

pub use copy::LINK_ENDING;

pub const HOME: &str = "home/student";
/// The folders that a run may write in, relative to its root. The first holds the working folder and the build.
pub const WRITABLE: [&str; 5] = ["sandbox", "tmp", "var/tmp", "dev/shm", HOME];
/// Each file counts as at least this much, which bounds their number too.
const BLOCK: u64 = 4096;

/// A user and a group.
pub type Owner = (u32, u32);

/// The writable folders that one launcher gives to each of its runs, with what it knows of their content.
pub struct RunFolders {
    root: PathBuf,
    open_root: fs::File,
    /// The root's handle, if it lies on disk. Otherwise the root is a tmpfs of the launcher's own.
    on_disk: Option<TempDir>,
    /// It is `None` where the account has too many inotify instances already. Every run then counts as a change.
    inotify: Option<OwnedFd>,
    /// The mount points and links of the root, which no clearing may remove, and the watches on them.
    skeleton: BTreeSet<PathBuf>,
    skeleton_watches: BTreeSet<i32>,
    /// The transfers and the owner of the last fill, for as long as the next run could reuse it.
    content: Option<(Vec<Transfer>, Option<Owner>)>,
    /// The size of the last fill, which does not count toward the run's disk limit.
    given_bytes: u64,
    is_touched: bool,
    /// A run has changed what clearing does not restore.
    is_damaged: bool,
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Removes a file or a folder, whatever modes a run gave them.
fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    fs::remove_dir_all(path).or_else(|_| {
        set_mode(path, 0o700)?;
        fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        fs::remove_dir(path)
    })
}

impl RunFolders {
    /// Makes the folders on the tmpfs that is mounted at `root`.
    pub fn in_memory(root: &Path) -> io::Result<Self> {
        Self::new(root.to_owned(), None)
    }

    /// Makes the folders in a new folder under `ground`. Only the grader's user and the group `worker` may enter it.
    pub fn on_disk(ground: &Path, worker: Option<u32>) -> io::Result<Self> {
        let root = TempDir::with_prefix_in("run-", ground)?;
        set_mode(root.path(), if worker.is_some() { 0o710 } else { 0o700 })?;
        if worker.is_some() {
            set_mode(ground, 0o711)?;
            lchown(root.path(), None, worker)?;
        }
        Self::new(root.path().to_owned(), Some(root))
    }

    fn new(root: PathBuf, on_disk: Option<TempDir>) -> io::Result<Self> {
        let mut folders = Self {
            open_root: fs::File::open(&root)?,
            root,
            on_disk,
            inotify: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok(),
            skeleton: BTreeSet::new(),
            skeleton_watches: BTreeSet::new(),
            content: None,
            given_bytes: 0,
            is_touched: false,
            is_damaged: false,
        };
        for path in WRITABLE.map(|name| folders.root.join(name)) {
            fs::create_dir_all(&path)?;
            set_mode(
                &path,
                if path.ends_with("tmp") || path.ends_with("shm") {
                    0o1777
                } else {
                    0o755
                },
            )?;
            folders.add_to_skeleton(path.parent().unwrap_or(&path).to_owned());
        }
        Ok(folders)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a real path lies in the folders that a run may write in.
    pub fn holds(&self, real: &Path) -> bool {
        real.strip_prefix(&self.root)
            .is_ok_and(|inner| WRITABLE.iter().any(|name| inner.starts_with(name)))
    }

    fn watch(&self, path: &Path) -> Option<i32> {
        use WatchFlags as On;
        // A file that was changed through a mapping shows only as it is closed.
        let changes =
            On::MODIFY | On::CLOSE_WRITE | On::ATTRIB | On::CREATE | On::DELETE | On::MOVE;
        let flags = changes | On::DELETE_SELF | On::MOVE_SELF | On::DONT_FOLLOW;
        inotify::add_watch(self.inotify.as_ref()?, path, flags).ok()
    }

    /// Keeps a path from being cleared, and watches it, since a change to it cannot be undone.
    fn add_to_skeleton(&mut self, path: PathBuf) {
        match self.watch(&path) {
            Some(watch) => drop(self.skeleton_watches.insert(watch)),
            None => self.is_damaged = true,
        }
        self.skeleton.insert(path);
    }

    /// Adds mount points and links, with the folders above them, to the root.
    pub fn add_skeleton(&mut self, entries: &BTreeMap<PathBuf, SkeletonEntry>) -> io::Result<()> {
        // A copy could lie where one of them must.
        self.clear()?;
        for (path, entry) in entries {
            let inner = path.strip_prefix("/").unwrap_or(path);
            for part in Vec::from_iter(inner.ancestors()).into_iter().rev().skip(1) {
                let place = self.root.join(part);
                if self.skeleton.contains(&place)
                    || WRITABLE.iter().any(|name| part == Path::new(name))
                {
                    continue;
                }
                match if part == inner {
                    entry
                } else {
                    &SkeletonEntry::Folder
                } {
                    SkeletonEntry::Folder => {
                        fs::create_dir(&place).and_then(|()| set_mode(&place, 0o555))?
                    }
                    SkeletonEntry::File(text, mode) => {
                        fs::write(&place, text).and_then(|()| set_mode(&place, *mode))?
                    }
                    SkeletonEntry::Link(target) => symlink(target, &place)?,
                }
                self.add_to_skeleton(place);
            }
        }
        self.forget_events();
        Ok(())
    }

    /// Drains the pending inotify events, and returns the watch of each. `None` stands for events that were lost.
    fn take_events(&self) -> Vec<Option<i32>> {
        let Some(inotify) = &self.inotify else {
            return vec![None];
        };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let (mut reader, mut watches) = (inotify::Reader::new(inotify, &mut buffer), Vec::new());
        // A run could keep this busy for ever.
        while let Some(event) = (watches.len() < 1 << 15)
            .then(|| reader.next().ok())
            .flatten()
        {
            watches.push((!event.events().contains(ReadFlags::QUEUE_OVERFLOW)).then(|| event.wd()));
        }
        watches
    }

    /// Drops the events of the launcher's own changes.
    fn forget_events(&self) {
        self.take_events();
    }

    /// Whether the run has changed anything so far.
    pub fn is_touched(&mut self) -> bool {
        for watch in self.take_events() {
            self.is_touched = true;
            self.is_damaged |= watch.is_none_or(|watch| self.skeleton_watches.contains(&watch));
        }
        self.is_touched
    }

    fn clear(&mut self) -> io::Result<()> {
        self.content = None;
        for name in WRITABLE {
            for entry in fs::read_dir(self.root.join(name))? {
                let path = entry?.path();
                if !self.skeleton.contains(&path) {
                    remove(&path)?;
                }
            }
        }
        Ok(())
    }

    /// Makes the folders hold what the command is given, and nothing else. `owner` is the run's user, if it has its
    /// own.
    pub fn fill(&mut self, command: &Command, owner: Option<Owner>) -> io::Result<()> {
        let is_same =
            |(given, last): &(Vec<Transfer>, _)| *given == command.given && *last == owner;
        if command.keep.is_none() && self.content.as_ref().is_some_and(is_same) {
            return Ok(());
        }
        self.clear()?;
        fs::create_dir(self.root.join(Place::Work.name()))?;
        for given in &command.given {
            let (outside, back) = (
                &given.outside,
                self.relocation(given).map(|[own, mark]| [mark, own]),
            );
            copy::copy_in(outside, &self.root, &given.inside, &back).map_err(|cause| {
                io::Error::other(format!("cannot copy {}: {cause}", outside.display()))
            })?;
        }
        let (user, group) = owner.unwrap_or_else(own_ids);
        let mut is_watched = true;
        for name in WRITABLE {
            let walk = WalkDir::new(self.root.join(name)).into_iter();
            for entry in walk.filter_entry(|entry| !self.skeleton.contains(entry.path())) {
                let entry = entry?;
                if owner.is_some() || entry.depth() == 0 {
                    lchown(entry.path(), Some(user), Some(group))?;
                }
                is_watched &= !entry.file_type().is_dir() || self.watch(entry.path()).is_some();
            }
        }
        self.forget_events();
        self.given_bytes = self.used_bytes();
        self.is_touched = !is_watched;
        self.content = command
            .keep
            .is_none()
            .then(|| (command.given.clone(), owner));
        Ok(())
    }

    /// The root's path, and the mark that stands for it outside, where a transfer needs the one replaced by the other.
    fn relocation(&self, transfer: &Transfer) -> copy::Replacement {
        let own = self.root.as_os_str().as_encoded_bytes().to_vec();
        let mark = format!("{:@<1$}", "/root-of-a-run", own.len()).into_bytes();
        (transfer.is_relocated && self.on_disk.is_some()).then_some([own, mark])
    }

    fn used_bytes(&self) -> u64 {
        if self.on_disk.is_none() {
            return rustix::fs::fstatvfs(&self.open_root).map_or(0, |disk| {
                let files = (disk.f_files - disk.f_ffree) * BLOCK;
                files.max((disk.f_blocks - disk.f_bfree) * disk.f_frsize)
            });
        }
        let entries = WRITABLE
            .into_iter()
            .flat_map(|name| WalkDir::new(self.root.join(name)));
        let sizes = entries.flatten().flat_map(|entry| entry.metadata());
        sizes.map(|metadata| metadata.len().max(BLOCK)).sum()
    }

    /// How many bytes the run has added to what it was given.
    pub fn written_bytes(&mut self) -> u64 {
        // In memory, the count includes the files that have no name, and so no events.
        match self.is_touched() || self.on_disk.is_none() {
            true => self.used_bytes().saturating_sub(self.given_bytes),
            false => 0,
        }
    }

    /// Whether [`Self::written_bytes`] counts the files of this device that were deleted and are still open.
    pub fn counts_deleted_files_on(&self, device: u64) -> bool {
        self.on_disk.is_none()
            && self
                .open_root
                .metadata()
                .is_ok_and(|metadata| metadata.dev() == device)
    }

    /// Copies a folder out, once the run's processes are gone. Gives `false` if it holds more than `max_bytes` new bytes.
    pub fn keep(&self, kept: &Transfer, max_bytes: u64) -> io::Result<bool> {
        for entry in fs::read_dir(&kept.outside)? {
            remove(&entry?.path())?;
        }
        let owner = self.root.join(WRITABLE[0]).metadata()?.uid();
        copy::copy_out(
            &self.root.join(&kept.inside),
            &kept.outside,
            owner,
            max_bytes + self.given_bytes,
            &self.relocation(kept),
        )
    }

    /// Removes what the run wrote. Gives `false` where these folders must not serve another run.
    pub fn reset(&mut self) -> bool {
        let is_cleared = !self.is_touched() || self.clear().is_ok();
        is_cleared && !self.is_damaged
    }
}

impl Drop for RunFolders {
    fn drop(&mut self) {
        if self.on_disk.is_some() {
            let _ = remove(&self.root);
        }
    }
}
