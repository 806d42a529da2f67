//! Finds programs that are installed outside the system's folders, and the folders that they need.
//!
//! A tool needs more than its binary, so runs may read its *prefix*: the folder above its `bin`, such as a conda
//! environment. A prefix that also holds other things is opened only in part.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use crate::sandbox::is_system_path;

/// The folders of a shared prefix that hold software. The rest of it may be somebody's own files.
const PARTS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "include"];
/// Conda keeps other environments and its downloads in these.
const OTHER_PREFIXES: [&str; 2] = ["envs", "pkgs"];

/// Finds an executable by its name, in `folders` first and then on the user's `PATH`.
pub fn find_program(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
    };
    let user_path = env::var_os("PATH").unwrap_or_default();
    let folders = folders.iter().cloned().chain(env::split_paths(&user_path));
    folders.map(|folder| folder.join(name)).find(is_program)
}

/// The folders of a prefix, such as a conda environment, that programs get. That is all of it, unless it is also
/// a place for other things, as `~/.local` is, or it holds one of the `private` folders.
pub fn folders_of_prefix(prefix: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    let Ok(real) = prefix.canonicalize() else {
        return Vec::new();
    };
    let has = |names: &[&str]| names.iter().any(|name| real.join(name).exists());
    // A folder at the top, such as /opt, holds many things even if it has a `lib`.
    let is_one_product =
        has(&["conda-meta", "pyvenv.cfg"]) || has(&["lib", "pkg"]) && real.iter().count() > 2;
    let is_shared = !is_one_product
        || real.ends_with(".local")
        || private.iter().any(|private| private.starts_with(&real));
    if is_system_path(&real.join("bin")) {
        Vec::new()
    } else if is_shared {
        let parts = PARTS.iter().map(|part| prefix.join(part));
        let holds_private = |part: &PathBuf| {
            private
                .iter()
                .any(|private| private.starts_with(real.join(part.file_name().unwrap_or_default())))
        };
        parts
            .filter(|part| part.exists() && !holds_private(part))
            .collect()
    } else if has(&["conda-meta"]) && has(&OTHER_PREFIXES) {
        let entries = fs::read_dir(prefix).into_iter().flatten().flatten();
        let is_of_this_prefix = |entry: &fs::DirEntry| {
            OTHER_PREFIXES
                .iter()
                .all(|other| entry.file_name() != *other)
        };
        entries
            .filter(is_of_this_prefix)
            .map(|entry| entry.path())
            .collect()
    } else {
        vec![prefix.to_owned()]
    }
}

/// The interpreter that a script's `#!` line names. One behind `env` is looked up on the user's `PATH`.
fn shebang_interpreter(program: &Path) -> Option<PathBuf> {
    let mut line = String::new();
    BufReader::new(fs::File::open(program).ok()?.take(1024))
        .read_line(&mut line)
        .ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    match Path::new(words.next()?) {
        env if env.ends_with("env") => {
            find_program(words.find(|word| !word.starts_with('-'))?, &[])
        }
        interpreter => Some(interpreter.to_owned()),
    }
}

/// A program, its interpreter if it is a script, and the files that their links lead to.
pub fn files_of_program(program: &Path) -> Vec<PathBuf> {
    let named = [program.to_owned()]
        .into_iter()
        .chain(shebang_interpreter(program));
    let all = named
        .flat_map(|file| [file.canonicalize().ok(), Some(file)])
        .flatten();
    all.filter(|file| !is_system_path(file)).collect()
}

/// The prefix that a program is installed under, if it lies in a `bin`.
pub fn prefix_of(program: &Path) -> Option<&Path> {
    program
        .parent()
        .filter(|folder| folder.ends_with("bin"))?
        .parent()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_is_given_whole_unless_it_holds_other_things() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let folders = "venv/lib venv/share .local/lib .local/share course/bin course/lib course/problems \
            conda/lib conda/conda-meta conda/envs scripts/bin scripts/answers";
        for name in folders.split_whitespace() {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        for (prefix, given) in [
            ("venv", "venv"),
            (".local", ".local/lib"),
            ("course", "course/bin course/lib"),
            ("conda", "conda/conda-meta conda/lib"),
            ("scripts", "scripts/bin"),
        ] {
            let mut found = folders_of_prefix(&root.join(prefix), &[root.join("course")]);
            found.sort();
            assert_eq!(
                found,
                Vec::from_iter(given.split(' ').map(|name| root.join(name)))
            );
        }
        assert!(folders_of_prefix(Path::new("/usr"), &[]).is_empty());
    }
}
