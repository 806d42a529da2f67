//! The disk under the folders that programs may write to.

use std::{io::Write, path::Path};

use crate::{
    error::{Result, fault},
    model::{Limits, MIB},
};

const LEAST_CAP_MIB: u64 = 256;
const LEAST_FREE_FILES: u64 = 1000;

/// How many bytes one folder may hold.
pub fn cap(limits: Limits) -> u64 {
    limits.output_mib.max(LEAST_CAP_MIB) * MIB
}

fn free_bytes(place: &Path) -> u64 {
    match rustix::fs::statvfs(place) {
        // Some file systems count no files, or no blocks.
        Ok(disk) if disk.f_files > 0 && disk.f_favail < LEAST_FREE_FILES => 0,
        Ok(disk) if disk.f_blocks > 0 => disk.f_bavail.saturating_mul(disk.f_frsize),
        _ => u64::MAX,
    }
}

/// A program can write as much again before it is seen to be over its cap.
pub fn has_room_for(place: &Path, limits: Limits, programs: usize) -> bool {
    free_bytes(place) / 2 / programs as u64 >= cap(limits)
}

/// Fails where a program could not have written all that it may. A quota shows only on writing.
pub fn check_room(place: &Path, limits: Limits) -> Result<()> {
    let (free, place_name) = (free_bytes(place), place.display());
    if free < cap(limits) {
        return Err(fault!(
            "the disk of {place_name} has {} MiB or too few files free, and a program may write {}; free some space",
            free / MIB,
            cap(limits) / MIB
        ));
    }
    let written = tempfile::tempfile_in(place).and_then(|mut file| file.write_all(&[0; 1 << 12]));
    written.map_err(|cause| {
        fault!("the disk of {place_name} takes no more ({cause}); free some space")
    })
}
