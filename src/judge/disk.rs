//! Checks the free space on the disk that holds programs' working folders, so that a full disk never costs a student
//! points. It is needed only where the sandbox does not keep those folders in memory.

use std::{io::Write, path::Path};

use crate::{
    error::{Result, fault},
    model::{Limits, MIB},
};

/// A disk with fewer free inodes than this counts as full.
const LEAST_FREE_FILES: u64 = 1000;

/// Returns the free space on the disk of `place`, or `u64::MAX` if that is not known.
fn free_bytes(place: &Path) -> u64 {
    match rustix::fs::statvfs(place) {
        // Some file systems count no files, or no blocks.
        Ok(disk) if disk.f_files > 0 && disk.f_favail < LEAST_FREE_FILES => 0,
        Ok(disk) if disk.f_blocks > 0 => disk.f_bavail.saturating_mul(disk.f_frsize),
        _ => u64::MAX,
    }
}

/// Whether this many programs can run at once without filling the disk. Each is allowed twice its limit, since it can
/// write that much before it is stopped.
pub fn has_room_for(place: &Path, limits: Limits, programs: usize) -> bool {
    free_bytes(place) / 2 / programs as u64 >= limits.disk_mib() * MIB
}

/// Returns a fault if the disk may have been too full for a run. A run that wrote files needed room for its whole
/// limit, and any other needed only one byte. A small file is written too, since a quota shows only on writing.
pub fn check_room(place: &Path, limits: Limits, has_written: bool) -> Result<()> {
    let (free, place_name) = (free_bytes(place), place.display());
    let needed = if has_written {
        limits.disk_mib() * MIB
    } else {
        1
    };
    if free < needed {
        return Err(fault!(
            "the disk of {place_name} has {} MiB or too few files free, and a program may write {}; free some space",
            free / MIB,
            limits.disk_mib()
        ));
    }
    let written = tempfile::tempfile_in(place).and_then(|mut file| file.write_all(&[0; 1 << 12]));
    written.map_err(|cause| {
        fault!("the disk of {place_name} takes no more ({cause}); free some space")
    })
}
