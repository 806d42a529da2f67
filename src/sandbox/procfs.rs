//! Reads the state and the usage of one process from `/proc`.
//!
//! A process may end at any moment, so a failed read gives `None` or nothing, and is never an error.

use std::{
    fs,
    io::Read,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

/// The fields of `/proc/PID/stat` that matter here.
pub struct Stat {
    /// Whether it is running, waiting for a core, waiting for the disk, or exiting.
    pub busy: bool,
    pub parent: i32,
    pub group: i32,
    /// Its own CPU time, to the nearest clock tick.
    pub cpu: Duration,
    /// The CPU time of the children that it has reaped.
    pub childrens_cpu: Duration,
    pub has_had_children: bool,
    /// The part of both CPU times that was spent in the kernel.
    pub system_time: Duration,
    pub threads: u64,
    pub virtual_bytes: u64,
    pub resident_bytes: u64,
}

pub fn process_folder(pid: i32) -> PathBuf {
    format!("/proc/{pid}").into()
}

/// Parses the `stat` file in the `/proc` folder of a process or a thread.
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
    let time =
        |ticks| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    Some(Stat {
        busy: matches!(*fields.first()?, "R" | "D"),
        parent: number(1)? as i32,
        group: number(2).unwrap_or(0) as i32,
        cpu: time(number(11)? + number(12)?),
        childrens_cpu: time(number(13)? + number(14)?),
        // Even the shortest child has page faults.
        has_had_children: number(8)? > 0,
        system_time: time(number(12)? + number(14)?),
        threads: number(17)?,
        virtual_bytes: number(20)?,
        resident_bytes: number(21)? * rustix::param::page_size() as u64,
    })
}

/// The folders of a process's threads, oldest first.
pub fn threads(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let tasks = fs::read_dir(folder.join("task")).into_iter().flatten();
    tasks.flatten().map(|task| task.path())
}

/// As [`stat`], but busy if any thread is. A process whose first thread has ended shows no memory; its others do.
pub fn stat_of_all_threads(folder: &Path) -> Option<Stat> {
    let mut process = stat(folder)?;
    let is_settled =
        |process: &Stat| process.threads == 1 || process.busy && process.resident_bytes > 0;
    if !is_settled(&process) {
        for thread in threads(folder).filter_map(|thread| stat(&thread)) {
            process.resident_bytes = process.resident_bytes.max(thread.resident_bytes);
            process.busy |= thread.busy;
            if is_settled(&process) {
                break;
            }
        }
    }
    Some(process)
}

/// A size from a file of lines such as `VmHWM:  12 kB`.
pub fn size_in(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&text);
    let line = text.lines().find_map(|line| line.strip_prefix(label))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// The files that a process has open and that have no name, such as deleted ones.
pub fn unlinked_files(folder: &Path) -> impl Iterator<Item = fs::Metadata> + use<> {
    let descriptors = fs::read_dir(folder.join("fd"))
        .into_iter()
        .flatten()
        .flatten();
    let files = descriptors.flat_map(|descriptor| fs::metadata(descriptor.path()));
    files.filter(|metadata| metadata.is_file() && metadata.nlink() == 0)
}

/// The CPU time of all of a live process's threads, more exactly than [`stat`] has it.
pub fn cpu_time(pid: i32) -> Option<Duration> {
    // SAFETY: all zeros is a valid timespec, and both pointers are to live locals.
    unsafe {
        let (mut clock, mut time): (libc::clockid_t, libc::timespec) = (0, std::mem::zeroed());
        let is_known = libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0;
        is_known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

/// Whether two processes have one memory, as after `vfork`. `None` where the kernel does not tell.
pub fn share_memory(first: i32, second: i32) -> Option<bool> {
    const KCMP_VM: libc::c_int = 1;
    // SAFETY: the call takes only numbers.
    match unsafe { libc::syscall(libc::SYS_kcmp, first, second, KCMP_VM, 0usize, 0usize) } {
        ..0 => None,
        order => Some(order == 0),
    }
}
