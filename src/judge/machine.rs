//! Facts about the machine that grades: its free memory, how many runs it can hold at once, and known defects in its
//! setup.

use std::{fs, path::Path};

use crate::model::MIB;

/// The memory that a run may need beyond its limit, for the launcher and for a runtime such as the JVM.
pub const OVERHEAD_MIB: u64 = 512;

/// Returns the memory that is available: the kernel's estimate, capped by the limits of this process's cgroups.
pub fn available_bytes() -> Option<u64> {
    let memory = fs::read_to_string("/proc/meminfo").ok()?;
    let kib: u64 = memory.lines().find_map(|line| {
        line.strip_prefix("MemAvailable:")?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })?;
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let quotas =
        groups
            .lines()
            .filter_map(|line| match line.splitn(3, ':').collect::<Vec<_>>()[..] {
                [_, "", group] => Some(("/sys/fs/cgroup", group, "memory.max")),
                [_, "memory", group] => {
                    Some(("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"))
                }
                _ => None,
            });
    let quotas = quotas.flat_map(|(mount, group, file)| {
        let read = move |group: &Path| {
            fs::read_to_string(format!("{mount}{}/{file}", group.display()))
                .ok()?
                .trim()
                .parse::<u64>()
                .ok()
        };
        Path::new(group).ancestors().filter_map(read)
    });
    quotas.chain([kib * 1024]).min()
}

/// Describes a defect of the whole machine that could explain any fault, if it has one. `cache` is the cache's folder.
pub fn setup_defect(cache: &Path) -> Option<String> {
    const WINDOWS_DRIVE: u64 = 0x0102_1997;
    let is_on_windows =
        rustix::fs::statfs(cache).is_ok_and(|disk| disk.f_type as u64 == WINDOWS_DRIVE);
    let move_it = || {
        format!(
            "{} lies on a Windows drive or another 9p share, where Landlock may refuse every file; move the workspace into Linux's own file system, such as your home folder",
            cache.display()
        )
    };
    is_on_windows
        .then(move_it)
        .or_else(crate::sandbox::process_shortage)
}

/// Returns the default number of parallel runs: one for each physical core, as far as memory allows. Two runs on one
/// core slow each other down, and CPU time cannot tell that from a slow program.
pub fn default_jobs(memory_limit_mib: u64) -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    jobs_for(
        num_cpus::get_physical().min(allowed),
        available_bytes(),
        memory_limit_mib,
    )
}

fn jobs_for(cores: usize, available_bytes: Option<u64>, memory_limit_mib: u64) -> usize {
    let fitting = available_bytes.map_or(cores, |bytes| {
        (bytes / MIB / (memory_limit_mib + OVERHEAD_MIB)) as usize
    });
    cores.min(fitting).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_fit_both_cores_and_memory() {
        assert_eq!(jobs_for(16, Some(8192 * MIB), 1024), 5);
        assert_eq!(jobs_for(2, Some(8192 * MIB), 1024), 2);
        assert_eq!(jobs_for(8, Some(100 * MIB), 1024), 1);
    }
}
