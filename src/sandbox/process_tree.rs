//! All of a run's processes, and what they use together.
//!
//! A launcher adopts the orphans of its runs and has one run at a time. So the run is all that descends from the
//! launcher, whatever session or group a process has moved to.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    os::unix::fs::MetadataExt,
    path::Path,
    time::Duration,
};

use super::procfs::{self, Stat, process_folder};

/// The processes of one run, found again in `/proc` whenever they are needed.
pub struct ProcessTree {
    launcher: i32,
    /// The fork server, which is a child of the launcher but no part of the run.
    pub fork_server_pid: Option<i32>,
    /// The processes that the last search found, parents first.
    members: Vec<i32>,
    /// The newest id that the kernel had given out at that search. While it stays the same, no process has started.
    newest_pid: Option<String>,
    /// The CPU time of each live process at the last sample, and that of all that have gone since the start.
    own_cpu: HashMap<i32, Duration>,
    gone_cpu: Duration,
}

/// What a run's live processes use at one moment.
#[derive(Default)]
pub struct UsageSample {
    pub busy: bool,
    /// Their CPU time, including that of the children which they have reaped.
    pub cpu: Duration,
    pub system_time: Duration,
    /// The CPU time of every process that any sample has seen, which includes those that nobody reaped.
    pub seen_cpu: Duration,
    pub processes: usize,
    pub threads: u64,
    pub resident_bytes: u64,
}

/// The processes below `top` by the lists that the kernel keeps, parents first.
fn listed_below(top: i32, fork_server_pid: Option<i32>) -> Vec<i32> {
    let (mut found, mut next) = (vec![top], 0);
    while let Some(&pid) = found.get(next) {
        next += 1;
        for list in procfs::threads(&process_folder(pid))
            .flat_map(|thread| fs::read_to_string(thread.join("children")))
        {
            let children = list.split_whitespace().flat_map(str::parse);
            found.extend(children.filter(|&child| Some(child) != fork_server_pid));
        }
    }
    found.split_off(1)
}

/// The same for a kernel that keeps no such lists, from every process's parent.
fn searched_below(top: i32, fork_server_pid: Option<i32>) -> Vec<i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let parents = Vec::from_iter(
        pids.filter_map(|pid| Some((pid, procfs::stat(&process_folder(pid))?.parent))),
    );
    let (mut found, mut next) = (vec![top], 0);
    while let Some(&pid) = found.get(next) {
        next += 1;
        let children = parents
            .iter()
            .filter(|&&(child, parent)| parent == pid && Some(child) != fork_server_pid);
        found.extend(children.map(|(child, _)| child));
    }
    found.split_off(1)
}

/// The memory of several processes. Pages that a fork shares with its parent are in the resident size of both, so
/// above `bound` each page is counted once, which takes longer.
fn joint_memory(processes: &BTreeMap<i32, Stat>, bound: u64) -> u64 {
    let size = |process: &Stat| (process.virtual_bytes, process.resident_bytes);
    let has_own_memory = |(pid, own): &(&i32, &Stat)| {
        processes.get(&own.parent).is_none_or(|parent| {
            !procfs::share_memory(**pid, own.parent).unwrap_or_else(|| size(own) == size(parent))
        })
    };
    let separate = Vec::from_iter(processes.iter().filter(has_own_memory));
    let sum = separate.iter().map(|(_, own)| own.resident_bytes).sum();
    if sum <= bound || separate.len() == 1 {
        return sum;
    }
    let share = |(pid, own): &(&i32, &Stat)| {
        let folder = process_folder(**pid);
        // A process that has ended meanwhile has no share; one that is closed to us has all of its size.
        procfs::size_in(&folder.join("smaps_rollup"), "Pss:").unwrap_or_else(|| {
            procfs::stat_of_all_threads(&folder)
                .map_or(0, |now| now.resident_bytes.min(own.resident_bytes))
        })
    };
    separate.iter().map(share).sum()
}

impl ProcessTree {
    pub fn below(launcher: i32, fork_server_pid: Option<i32>) -> Self {
        Self {
            launcher,
            fork_server_pid,
            members: Vec::new(),
            newest_pid: None,
            own_cpu: HashMap::new(),
            gone_cpu: Duration::ZERO,
        }
    }

    /// Searches for the run's processes, and returns their ids with parents first.
    pub fn find(&self) -> Vec<i32> {
        static HAS_LISTS: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
        match *HAS_LISTS {
            true => listed_below(self.launcher, self.fork_server_pid),
            false => searched_below(self.launcher, self.fork_server_pid),
        }
    }

    /// As [`Self::find`], but it spares the search while there is one process and no other has started.
    pub fn members(&mut self) -> &[i32] {
        let loads = fs::read_to_string("/proc/loadavg").unwrap_or_default();
        // A kernel that does not count says 0.
        let newest = loads.split_whitespace().last().filter(|pid| *pid != "0");
        if newest.is_none() || newest != self.newest_pid.as_deref() || self.members.len() != 1 {
            self.members = self.find();
            self.newest_pid = newest.map(Into::into);
        }
        &self.members
    }

    /// Whether a process or a thread is one of the run's.
    pub fn contains(&self, pid: i32) -> bool {
        let folder = |pid: i32| format!("/proc/{pid}/task");
        pid > 0
            && self
                .find()
                .into_iter()
                .any(|member| Path::new(&folder(member)).join(pid.to_string()).exists())
    }

    /// Whether there is one process, which has never waited for a child.
    pub fn is_one_childless_process(&mut self) -> bool {
        match *self.members() {
            [only] => {
                procfs::stat(&process_folder(only)).is_some_and(|process| !process.has_had_children)
            }
            _ => false,
        }
    }

    pub fn has_group(&self, group: i32) -> bool {
        let mut processes = self
            .find()
            .into_iter()
            .filter_map(|pid| procfs::stat(&process_folder(pid)));
        processes.any(|process| process.group == group)
    }

    /// Takes a usage sample. Above `memory_bound` it counts shared pages once, which is exact but slower.
    pub fn read(&mut self, memory_bound: u64) -> UsageSample {
        let stat = |&pid: &i32| Some((pid, procfs::stat_of_all_threads(&process_folder(pid))?));
        // Children are read after their parents, so that none is counted both alive and as waited for.
        let processes = BTreeMap::from_iter(self.members().iter().filter_map(stat));
        let mut reading = UsageSample {
            processes: processes.len(),
            resident_bytes: joint_memory(&processes, memory_bound),
            ..UsageSample::default()
        };
        let mut earlier = std::mem::take(&mut self.own_cpu);
        for (&pid, process) in &processes {
            let own = procfs::cpu_time(pid).unwrap_or(process.cpu);
            earlier.remove(&pid);
            self.own_cpu.insert(pid, own);
            reading.busy |= process.busy;
            reading.cpu += own + process.childrens_cpu;
            reading.system_time += process.system_time;
            reading.threads += process.threads;
        }
        // A search can miss a process while others start and end. That one is not gone.
        for (pid, own) in earlier {
            match procfs::cpu_time(pid) {
                Some(_) => drop(self.own_cpu.insert(pid, own)),
                None => self.gone_cpu += own,
            }
        }
        reading.seen_cpu = self.gone_cpu + self.own_cpu.values().sum::<Duration>();
        reading
    }

    /// The CPU time so far, as far as it can be seen from outside the launcher.
    pub fn cpu(&mut self) -> Duration {
        let reading = self.read(u64::MAX);
        reading.cpu.max(reading.seen_cpu)
    }

    /// The size of the unlinked files that the processes hold open, each counted once. It leaves out those that
    /// `is_counted` picks by their device and inode.
    pub fn unlinked_bytes(&self, is_counted: impl Fn((u64, u64)) -> bool) -> u64 {
        let files = self
            .members
            .iter()
            .flat_map(|&pid| procfs::unlinked_files(&process_folder(pid)));
        let sizes = BTreeMap::from_iter(
            files.map(|metadata| ((metadata.dev(), metadata.ino()), metadata.blocks() * 512)),
        );
        sizes
            .into_iter()
            .filter(|(file, _)| !is_counted(*file))
            .map(|(_, size)| size)
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        process::{Command, Stdio},
    };

    use super::*;

    #[test]
    fn a_search_of_all_processes_finds_children_and_their_children() {
        let mut shell = Command::new("sh")
            .args(["-c", "sh -c 'echo $$; read line' ; :"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(shell.stdout.take().unwrap()).lines().next();
        let (outer, inner) = (shell.id() as i32, line.unwrap().unwrap().parse().unwrap());
        let own = std::process::id() as i32;
        assert!(searched_below(own, None).contains(&inner));
        assert!(!searched_below(own, Some(outer)).contains(&inner));
        shell.wait().unwrap();
    }
}
