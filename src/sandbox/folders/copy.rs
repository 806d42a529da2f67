//! Copies files into a run's folders and out of them, with their modes and times, which `make` goes by.
//!
//! No link that a run made may lead the grader to another file. So on the way out, a link that leaves its folder
//! becomes a plain file with a special ending, and on the way in, such a file becomes a link again.

use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::{
        ffi::OsStrExt,
        fs::{MetadataExt, PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::{BLOCK, remove, set_mode};

/// The extension of a plain file that stands for a symbolic link, and holds its target.
pub const LINK_ENDING: &str = "grader-link";
/// Folders that are nested deeper are not kept.
const MAX_DEPTH: usize = 100;

/// A text to look for in copied files, and one of the same length to write in its place.
pub type Replacement = Option<[Vec<u8>; 2]>;

fn copy_file(
    from: &Path,
    metadata: &fs::Metadata,
    to: &Path,
    replacement: &Replacement,
) -> io::Result<()> {
    let mut copy = File::create_new(to)?;
    if let Some([old, new]) = replacement {
        let mut bytes = fs::read(from)?;
        for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, old)) {
            bytes[at..at + new.len()].copy_from_slice(new);
        }
        copy.write_all(&bytes)?;
        drop(bytes);
        // This resets the launcher's memory peak, which later runs would inherit.
        let _ = fs::write("/proc/self/clear_refs", "5");
    } else {
        io::copy(&mut File::open(from)?, &mut copy)?;
    }
    copy.set_permissions(Permissions::from_mode(metadata.mode() & 0o111 | 0o644))?;
    copy.set_modified(metadata.modified()?)
}

/// Makes `path` a real folder, whatever an earlier copy left there.
fn make_folder(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => Ok(()),
        Ok(_) => fs::remove_file(path).and_then(|()| fs::create_dir(path)),
        Err(_) => fs::create_dir(path),
    }
}

/// Copies a folder's content to `inside` under `root`. It replaces what has the same name.
pub fn copy_in(
    from: &Path,
    root: &Path,
    inside: &Path,
    replacement: &Replacement,
) -> io::Result<()> {
    let mut place = root.to_owned();
    for part in inside {
        make_folder(&place)?;
        place.push(part);
    }
    let mut walk = WalkDir::new(from).into_iter();
    while let Some(entry) = walk.next().transpose()? {
        let mut to = place.clone();
        to.extend(entry.path().strip_prefix(from).unwrap_or(Path::new("")));
        if entry.file_type().is_dir() {
            make_folder(&to)?;
            continue;
        } else if entry.depth() == 1 && entry.file_name() == crate::cache::SEAL {
            continue;
        }
        let target = if entry.path_is_symlink() {
            Some(fs::read_link(entry.path())?)
        } else if to.extension() == Some(OsStr::new(LINK_ENDING)) {
            to.set_extension("");
            Some(OsStr::from_bytes(&fs::read(entry.path())?).into())
        } else {
            None
        };
        if to.symlink_metadata().is_ok() {
            remove(&to)?;
        }
        match target {
            Some(target) => symlink(target, &to)?,
            None => copy_file(entry.path(), &entry.path().metadata()?, &to, replacement)?,
        }
    }
    Ok(())
}

/// Where a link at `depth` below `top` leads, as a path that passes through no other link; `None` if that is outside.
fn target_within(link: &Path, top: &Path, depth: usize) -> Option<PathBuf> {
    let real = link.canonicalize().ok()?;
    if link.starts_with(&real) {
        return None;
    }
    let inner = real.strip_prefix(top).ok()?;
    Some(PathBuf::from_iter(std::iter::repeat_n("..", depth - 1)).join(inner))
}

/// Copies the content of `from` that belongs to `owner` into the empty folder `to`. Gives `false`, and stops, once
/// that is more than `max_bytes` bytes, as hard links and sparse files can make it.
pub fn copy_out(
    from: &Path,
    to: &Path,
    owner: u32,
    max_bytes: u64,
    replacement: &Replacement,
) -> io::Result<bool> {
    // The run may have put a link in the folder's place.
    if !from
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_dir())
    {
        return Ok(true);
    }
    let (mut pending, mut total) = (vec![(from.to_owned(), to.to_owned(), 1)], 0);
    while let Some((folder, copy, depth)) = pending.pop() {
        set_mode(&folder, 0o700)?;
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let (path, metadata, copy) = (
                entry.path(),
                entry.metadata()?,
                copy.join(entry.file_name()),
            );
            total += metadata.len().max(BLOCK);
            if total > max_bytes {
                return Ok(false);
            } else if metadata.uid() != owner || copy.extension() == Some(OsStr::new(LINK_ENDING)) {
                continue;
            } else if metadata.is_dir() && depth < MAX_DEPTH {
                fs::create_dir(&copy)?;
                pending.push((path, copy, depth + 1));
            } else if metadata.is_file() {
                set_mode(&path, 0o600)?;
                copy_file(&path, &metadata, &copy, replacement)?;
            } else if let Some(target) = metadata
                .is_symlink()
                .then(|| target_within(&path, from, depth))
            {
                let mut note = copy.clone().into_os_string();
                note.push(format!(".{LINK_ENDING}"));
                match target {
                    Some(target) => symlink(target, copy)?,
                    None => fs::write(note, fs::read_link(path)?.as_os_str().as_bytes())?,
                }
            }
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_leaves_its_folder_is_a_link_only_inside_a_run() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().canonicalize().unwrap().join(name);
        for name in ["first/work/sub/real", "secret"] {
            crate::cache::write_file(&path(name), name.as_bytes()).unwrap();
        }
        symlink(path("first/work/sub/real"), path("first/work/sub/near")).unwrap();
        symlink("../../secret", path("first/work/far")).unwrap();
        for name in ["kept", "second"] {
            fs::create_dir(path(name)).unwrap();
        }
        let owner = path("kept").metadata().unwrap().uid();
        assert!(copy_out(&path("first/work"), &path("kept"), owner, 1 << 20, &None).unwrap());
        assert_eq!(
            fs::read_link(path("kept/sub/near")).unwrap(),
            Path::new("../sub/real")
        );
        assert!(path("kept/far").symlink_metadata().is_err());
        copy_in(&path("kept"), &path("second"), Path::new("work"), &None).unwrap();
        assert_eq!(
            fs::read_to_string(path("second/work/far")).unwrap(),
            "secret"
        );
        assert_eq!(
            fs::read_to_string(path("second/work/sub/near")).unwrap(),
            "first/work/sub/real"
        );
    }
}
