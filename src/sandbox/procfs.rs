//! What `/proc` says of running processes.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use rustix::process::Pid;

/// The fields of `/proc/PID/stat` that matter here.
pub struct Stat {
    /// Running, waiting for a core, waiting for the disk, or on its way out.
    pub busy: bool,
    group: i32,
    ticks: u64,
    system_ticks: u64,
    pub threads: u64,
    pub resident_pages: u64,
}

pub fn stat(folder: &Path) -> Option<Stat> {
    // It is read 200 times a second for each run, and one read gives it whole.
    let mut line = [0; 2048];
    let length = fs::File::open(folder.join("stat")).and_then(|mut file| file.read(&mut line));
    let line = &line[..length.ok()?];
    // The name, in brackets, may hold any bytes.
    let after_name = line.rsplit(|&byte| byte == b')').next()?;
    let fields: Vec<&str> = str::from_utf8(after_name)
        .ok()?
        .split_whitespace()
        .collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    Some(Stat {
        busy: matches!(*fields.first()?, "R" | "D"),
        group: number(2)? as i32,
        ticks: (11..=14).map(number).sum::<Option<u64>>()?,
        system_ticks: number(12)? + number(14)?,
        threads: number(17)?,
        resident_pages: number(21)?,
    })
}

#[derive(Default)]
pub struct Reading {
    pub busy: bool,
    pub cpu: Duration,
    pub system_time: Duration,
    pub threads: u64,
    pub resident_bytes: u64,
}

impl Reading {
    fn add(&mut self, folder: &Path, process: &Stat) {
        let mut resident_pages = process.resident_pages;
        self.busy |= process.busy;
        // A process whose first thread has ended shows no memory; its other threads do.
        if process.threads > 1 && (!self.busy || resident_pages == 0) {
            let tasks = fs::read_dir(folder.join("task"))
                .into_iter()
                .flatten()
                .flatten();
            for thread in tasks.filter_map(|task| stat(&task.path())) {
                resident_pages = resident_pages.max(thread.resident_pages);
                self.busy |= thread.busy;
                if self.busy && resident_pages > 0 {
                    break;
                }
            }
        }
        let time =
            |ticks| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        self.cpu += time(process.ticks);
        self.system_time += time(process.system_ticks);
        self.threads += process.threads;
        self.resident_bytes += resident_pages * rustix::param::page_size() as u64;
    }

    pub fn take(pid: Pid, whole_group: bool) -> Self {
        let mut reading = Self::default();
        for (folder, process) in processes(pid.as_raw_pid(), whole_group) {
            reading.add(&folder, &process);
        }
        reading
    }
}

/// Each with its folder under `/proc`.
pub fn processes(pid: i32, whole_group: bool) -> Vec<(PathBuf, Stat)> {
    let folders = if whole_group {
        let is_process =
            |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
        fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter(is_process)
            .map(|entry| entry.path())
            .collect()
    } else {
        vec![PathBuf::from(format!("/proc/{pid}"))]
    };
    let read = |folder: PathBuf| {
        stat(&folder)
            .filter(|process| !whole_group || process.group == pid)
            .map(|process| (folder, process))
    };
    folders.into_iter().filter_map(read).collect()
}
