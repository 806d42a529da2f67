//! The reports folder. Files are drafted aside and then renamed into place, under a lock, so a
//! kill, a full disk or a second grader never leaves one torn.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{pages, scores};
use crate::{
    error::{AtPath, Result, usage},
    interrupt,
    model::{REPORT_FORMAT, Report},
};

const DRAFT: &str = ".draft";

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
                "{}: this is no report of the grader's ({cause}); remove it and grade again",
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

/// Holds the folder's lock. Nothing shows until [`Store::commit`].
pub struct Store {
    folder: PathBuf,
    drafted: Vec<String>,
    _lock: File,
}

fn lock(folder: &Path) -> io::Result<File> {
    let locked = |file: File| file.lock().map(|()| file);
    // Network file systems lock only files that are open for writing, and some lock nothing.
    File::open(folder)
        .and_then(locked)
        .or_else(|_| File::create(folder.join(".lock")).inspect(|file| drop(file.lock())))
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(folder)
            .and_then(|()| lock(folder))
            .writing(folder)?;
        let _ = fs::remove_dir_all(folder.join(DRAFT));
        fs::create_dir(folder.join(DRAFT)).writing(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            drafted: Vec::new(),
            _lock: lock,
        })
    }

    pub fn class(folder: &Path) -> Result<Option<Report>> {
        let path = folder.join("class.json");
        path.exists().then(|| Report::read(&path)).transpose()
    }

    fn create(
        &self,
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
        write().writing(&self.folder.join(name))
    }

    pub fn add(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        // Some file systems report a full disk only now.
        self.create(name, fill)?
            .sync_data()
            .writing(&self.folder.join(name))?;
        self.drafted.push(name.to_owned());
        Ok(())
    }

    pub fn add_report(&mut self, name: &str, report: &Report) -> Result<()> {
        self.add(name, |file| {
            serde_json::to_writer(&mut *file, report)
                .map_err(io::Error::from)
                .and_then(|()| file.write_all(b"\n"))
        })
    }

    /// `scores.csv`, `index.html` and `feedback/`, with `prefix` before each.
    pub fn add_pages(&mut self, prefix: &str, report: &Report) -> Result<()> {
        self.add(&format!("{prefix}scores.csv"), |file| {
            scores::write_csv(report, file)
        })?;
        self.add(&format!("{prefix}index.html"), |file| {
            pages::write_index(report, file)
        })?;
        for results in report.students() {
            let name = format!(
                "{prefix}feedback/{}",
                pages::feedback_name(&results[0].student)
            );
            self.create(&name, |file| pages::write_feedback(report, results, file))?;
        }
        self.drafted
            .extend((!report.results.is_empty()).then(|| format!("{prefix}feedback")));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        let draft = self.folder.join(DRAFT);
        for name in &self.drafted {
            let target = self.folder.join(name);
            fs::create_dir_all(target.parent().unwrap_or(&target)).writing(&target)?;
            if target.is_dir() && !draft.join(name).is_dir() {
                return Err("a folder is in its place").writing(&target);
            }
        }
        interrupt::uninterrupted(|| {
            self.drafted.iter().try_for_each(|name| {
                let target = self.folder.join(name);
                if target.is_dir() {
                    replace_pages(&draft.join(name), &target)
                } else {
                    fs::rename(draft.join(name), &target)
                }
                .writing(&target)
            })
        })
    }
}

/// Leaves no page of a student who is gone, and all else that the TA keeps in the folder.
fn replace_pages(draft: &Path, target: &Path) -> io::Result<()> {
    for entry in fs::read_dir(target)? {
        let entry = entry?;
        let is_page = || fs::read(entry.path()).is_ok_and(|bytes| pages::is_feedback(&bytes));
        if !draft.join(entry.file_name()).exists() && is_page() {
            fs::remove_file(entry.path())?;
        }
    }
    let pages = fs::read_dir(draft)?.collect::<io::Result<Vec<_>>>()?;
    pages
        .iter()
        .try_for_each(|page| fs::rename(page.path(), target.join(page.file_name())))
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder.join(DRAFT));
    }
}
