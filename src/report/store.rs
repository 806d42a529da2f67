//! Reads and writes the reports folder, so that a command changes all of its files or none.
//!
//! Files are first drafted in a hidden folder. A journal then lists the renames that put them in place. After a kill or
//! a full disk, either all files are old, or the next command finishes the journal and makes them all new.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use rustix::fs::Access;
use serde::{Deserialize, Serialize};

use super::{pages, scores};
use crate::{
    cache::lock_folder,
    error::{AtPath, Result, usage},
    interrupt,
    model::{REPORT_FORMAT, Report},
};

const DRAFT: &str = ".draft";
const JOURNAL: &str = ".draft/.journal";
/// The modification time, since 1970, that marks `report.json` as an earlier run's. The file has it from the start of a
/// `grader run` until that run's own report is there. Unlike a marker file, a time needs no space on a full disk.
const SUPERSEDED: Duration = Duration::from_secs(400_000_000);

fn is_superseded(report: &Path) -> bool {
    report
        .metadata()
        .and_then(|about| about.modified())
        .is_ok_and(|time| time == UNIX_EPOCH + SUPERSEDED)
}

impl Report {
    /// Reads a `report.json` or a `class.json`.
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Version {
            format: u32,
        }
        let bytes = fs::read(path).reading(path)?;
        let text = crate::text::decode_exactly(&bytes);
        let broken = |cause| {
            usage!(
                "{}: this is not one of the grader's reports ({cause}); remove it, and grade again",
                path.display()
            )
        };
        match serde_json::from_str::<Self>(&text) {
            Ok(report) if report.format == REPORT_FORMAT => Ok(report),
            parsed => match serde_json::from_str::<Version>(&text)
                .map_err(broken)?
                .format
            {
                REPORT_FORMAT => parsed.map_err(broken),
                format => Err(usage!(
                    "{}: it has format {format}, and this grader knows {REPORT_FORMAT}; upgrade the grader",
                    path.display()
                )),
            },
        }
    }
}

/// The renames and removals of one commit. Carrying it out twice does no more than carrying it out once.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    drafted: Vec<String>,
    removed: Vec<String>,
}

impl Journal {
    fn carry_out(&self, folder: &Path) -> Result<()> {
        let unless_done = |outcome: io::Result<()>| {
            outcome.or_else(|cause| {
                if cause.kind() == io::ErrorKind::NotFound {
                    Ok(())
                } else {
                    Err(cause)
                }
            })
        };
        for name in &self.drafted {
            let target = folder.join(name);
            fs::create_dir_all(target.parent().unwrap_or(folder)).writing(&target)?;
            unless_done(fs::rename(folder.join(DRAFT).join(name), &target)).writing(&target)?;
        }
        for name in &self.removed {
            let target = folder.join(name);
            unless_done(fs::remove_file(&target)).writing(&target)?;
        }
        fs::remove_file(folder.join(JOURNAL)).writing(folder)
    }

    /// Finds out before the first rename what would stop a later one.
    fn check(&self, folder: &Path) -> Result<()> {
        for name in self.drafted.iter().chain(&self.removed) {
            let target = folder.join(name);
            let above = target.parent().unwrap_or(folder);
            fs::create_dir_all(above).writing(above)?;
            rustix::fs::access(above, Access::WRITE_OK | Access::EXEC_OK).writing(above)?;
            if target.is_dir() {
                return Err("a folder is in its place").writing(&target);
            }
        }
        Ok(())
    }
}

/// A transaction on a reports folder, which holds the folder's lock. No file changes until [`Store::commit`].
pub struct Store {
    folder: PathBuf,
    journal: Journal,
    _lock: File,
}

impl Store {
    /// Locks the folder, and finishes any commit that a killed command left half done.
    pub fn open(folder: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(folder)
            .and_then(|()| lock_folder(folder))
            .writing(folder)?;
        if let Ok(bytes) = fs::read(folder.join(JOURNAL)) {
            serde_json::from_slice::<Journal>(&bytes)
                .unwrap_or_default()
                .carry_out(folder)?;
        }
        let _ = fs::remove_dir_all(folder.join(DRAFT));
        fs::create_dir(folder.join(DRAFT)).writing(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            journal: Journal::default(),
            _lock: lock,
        })
    }

    /// Makes the folder fit to be read. That takes the lock, and the right to write, only if a commit is half done.
    fn finish_interrupted_commit(folder: &Path) -> Result<()> {
        if folder.join(JOURNAL).exists() {
            Self::open(folder).map(drop)
        } else {
            Ok(())
        }
    }

    /// The content of `class.json`, as it is stored; `None` if there is none.
    pub fn class(folder: &Path) -> Result<Option<Report>> {
        Self::finish_interrupted_commit(folder)?;
        let path = folder.join("class.json");
        path.exists().then(|| Report::read(&path)).transpose()
    }

    /// Marks the last run's report as not this one's, however this one ends.
    pub fn begin_run(folder: &Path) -> Result<()> {
        Self::finish_interrupted_commit(folder)?;
        let report = folder.join("report.json");
        if !report.is_file() {
            return Ok(());
        }
        let _ = File::open(&report).and_then(|file| file.set_modified(UNIX_EPOCH + SUPERSEDED));
        if is_superseded(&report) {
            Ok(())
        } else {
            fs::remove_file(&report).writing(&report)
        }
    }

    /// The content of `report.json`. It fails if a later run began and left no report.
    pub fn last_run(folder: &Path) -> Result<Report> {
        Self::finish_interrupted_commit(folder)?;
        let path = folder.join("report.json");
        if is_superseded(&path) {
            return Err(usage!(
                "{}: the last `grader run` graded nothing, and this report is an earlier one's; fix what that run reported, and run it again",
                path.display()
            ));
        }
        Report::read(&path)
    }

    fn create(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<File> {
        let path = self.folder.join(DRAFT).join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            let mut file = BufWriter::with_capacity(1 << 16, File::create(&path)?);
            fill(&mut file)?;
            file.into_inner().map_err(io::IntoInnerError::into_error)
        };
        self.journal.drafted.push(name.to_owned());
        write().writing(&self.folder.join(name))
    }

    /// Drafts a file, and waits until it is on the disk.
    pub fn add(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        // Some file systems report a full disk only now.
        self.create(name, fill)?
            .sync_data()
            .writing(&self.folder.join(name))
    }

    pub fn add_json(&mut self, name: &str, content: &impl Serialize) -> Result<()> {
        self.add(name, |file| {
            serde_json::to_writer(&mut *file, content)
                .map_err(io::Error::from)
                .and_then(|()| file.write_all(b"\n"))
        })
    }

    pub fn remove(&mut self, name: String) {
        self.journal.removed.push(name);
    }

    /// Drafts `report.json`, which is the command's own report.
    pub fn add_report(&mut self, report: &Report) -> Result<()> {
        self.add_json("report.json", report)
    }

    /// Drafts `scores.csv`, `index.html` and `feedback/`, with `prefix` before each name.
    pub fn add_pages(&mut self, prefix: &str, report: &Report) -> Result<()> {
        self.add(&format!("{prefix}scores.csv"), |file| {
            scores::write_csv(report, file)
        })?;
        let mut index = pages::index(report);
        if self.folder.join(format!("{prefix}similar.html")).exists() {
            index = pages::with_link_to_similar(&index);
        }
        self.add(&format!("{prefix}index.html"), |file| {
            file.write_all(index.as_bytes())
        })?;
        let feedback = format!("{prefix}feedback");
        let (mut unchanged, mut page) = (HashSet::new(), Vec::new());
        for results in report.students() {
            let name = format!("{feedback}/{}", pages::feedback_name(&results[0].student));
            let path = self.folder.join(&name);
            page.clear();
            pages::write_feedback(report, results, &mut page).writing(&path)?;
            // Most pages of a regrade stay as they are, and reading one costs less than replacing it.
            if path.is_file() && fs::read(&path).is_ok_and(|old| old == page) {
                unchanged.insert(name);
            } else {
                self.create(&name, |file| file.write_all(&page))?;
            }
        }
        // No page of a student who is gone stays; all else that the TA keeps there does.
        for entry in fs::read_dir(self.folder.join(&feedback))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = format!("{feedback}/{}", entry.file_name().to_string_lossy());
            let is_page = || fs::read(entry.path()).is_ok_and(|bytes| pages::is_feedback(&bytes));
            let stays = unchanged.contains(&name) || self.folder.join(DRAFT).join(&name).exists();
            if !stays && is_page() {
                self.remove(name);
            }
        }
        Ok(())
    }

    /// Writes the journal. From then on the new files count, whatever happens.
    fn seal(&self) -> Result<()> {
        self.journal.check(&self.folder)?;
        let bytes = serde_json::to_vec(&self.journal).writing(&self.folder)?;
        crate::cache::replace_file(&self.folder.join(JOURNAL), &bytes)
    }

    /// Puts all the drafted files in place. Ctrl-C waits until that is done.
    pub fn commit(self) -> Result<()> {
        interrupt::uninterrupted(|| {
            self.seal()
                .and_then(|()| self.journal.carry_out(&self.folder))
        })
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if !self.folder.join(JOURNAL).exists() {
            let _ = fs::remove_dir_all(self.folder.join(DRAFT));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 3] = ["scores.csv", "feedback/a.html", "feedback/b.html"];

    fn drafted(folder: &Path, content: &str) -> Store {
        let mut store = Store::open(folder).unwrap();
        for name in NAMES {
            store
                .add(name, |file| file.write_all(content.as_bytes()))
                .unwrap();
        }
        store
    }

    fn contents(folder: &Path) -> [String; 3] {
        NAMES.map(|name| fs::read_to_string(folder.join(name)).unwrap())
    }

    #[test]
    fn a_kill_between_any_two_renames_is_mended_by_the_next_reader() {
        for renamed in 0..=NAMES.len() {
            let folder = tempfile::tempdir().unwrap();
            let folder = folder.path();
            drafted(folder, "old").commit().unwrap();
            let store = drafted(folder, "new");
            store.seal().unwrap();
            for name in &NAMES[..renamed] {
                fs::rename(folder.join(DRAFT).join(name), folder.join(name)).unwrap();
            }
            drop(store);
            Store::class(folder).unwrap();
            assert_eq!(contents(folder), ["new"; 3]);
            assert!(!folder.join(DRAFT).exists());
        }
    }

    #[test]
    fn what_would_stop_a_late_rename_stops_the_first() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        drafted(folder, "old").commit().unwrap();
        fs::write(folder.join("partial"), "a file").unwrap();
        let mut store = drafted(folder, "new");
        store.add("partial/index.html", |_| Ok(())).unwrap();
        assert!(store.commit().is_err());
        Store::class(folder).unwrap();
        assert_eq!(contents(folder), ["old"; 3]);
    }
}
