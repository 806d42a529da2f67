//! `grader example` writes the tutorial's course. Its files are those in `examples/course/`.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
    path::Path,
};

use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use crate::{
    cache::write_file,
    error::{Result, fault, usage},
    model::Messages,
    workspace::packed_files,
};

const COURSE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/course.tar.gz"));

fn zipped(files: &[(&str, &[u8])]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Writes the course to `folder`, which must not exist yet. Each folder of `downloads/` becomes a zip, as a platform
/// would give it.
pub fn write_course(folder: &Path) -> Result<Messages> {
    if folder.symlink_metadata().is_ok() {
        return Err(usage!(
            "{} is there already; name a new folder",
            folder.display()
        ));
    }
    let files = packed_files(COURSE)?;
    let mut downloads: BTreeMap<&str, Vec<(&str, &[u8])>> = BTreeMap::new();
    for file in &files {
        match file
            .name
            .strip_prefix("downloads/")
            .and_then(|path| path.split_once('/'))
        {
            Some((download, name)) => downloads
                .entry(download)
                .or_default()
                .push((name, &file.bytes)),
            None => write_file(&folder.join(&file.name), &file.bytes)?,
        }
    }
    for (download, files) in downloads {
        let zip = zipped(&files).map_err(|cause| fault!("cannot make {download}.zip: {cause}"))?;
        write_file(&folder.join(format!("{download}.zip")), &zip)?;
    }
    Ok(Messages {
        lines: vec![format!(
            "Wrote {}. In that folder, run:\n  grader batch hw1.zip --assignment hw1 --roster gradebook.csv --late-penalty 10%",
            folder.display()
        )],
        warnings: Vec::new(),
    })
}
