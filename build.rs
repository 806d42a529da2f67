//! Packs the built-in problems and the example course, and fingerprints the source, which keys the result cache.

use std::{env, error::Error, fs, path::PathBuf};

use flate2::{Compression, write::GzEncoder};
use walkdir::WalkDir;

fn files_under(folder: &str) -> Result<Vec<PathBuf>, walkdir::Error> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Packs these files and folders of `root` into the file `name`, which the binary includes. Returns its hash.
fn pack(root: &str, paths: &[&str], name: &str) -> Result<blake3::Hash, Box<dyn Error>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    for path in paths {
        for file in files_under(&format!("{root}/{path}"))? {
            archive.append_path_with_name(&file, file.strip_prefix(root)?)?;
        }
    }
    let packed = archive.into_inner()?.finish()?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join(name), &packed)?;
    Ok(blake3::hash(&packed))
}

fn main() -> Result<(), Box<dyn Error>> {
    pack(
        "examples/course",
        &["downloads", "gradebook.csv", "problems"],
        "course.tar.gz",
    )?;
    let problems = pack("problems", &["boardgame", "diamond"], "problems.tar.gz")?;
    println!(
        "cargo::rustc-env=GRADER_PROBLEMS={}",
        &problems.to_hex()[..16]
    );

    let mut source = blake3::Hasher::new();
    for file in files_under("src")? {
        source.update(file.as_os_str().as_encoded_bytes());
        source.update(&fs::read(file)?);
    }
    println!("cargo::rerun-if-changed=Cargo.lock");
    source.update(&fs::read("Cargo.lock").unwrap_or_default());
    println!(
        "cargo::rustc-env=GRADER_BUILD={}",
        &source.finalize().to_hex()[..16]
    );
    Ok(())
}
