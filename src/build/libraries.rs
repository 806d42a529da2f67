//! The shared libraries that a toolchain's binaries load. Module systems and Spack keep each under a
//! prefix of its own, which the sandbox must open.

use std::{
    collections::BTreeSet,
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use elf::{ElfStream, abi, endian::AnyEndian};

/// What an ELF file asks of the loader: the names of libraries, folders to search, and the loader itself.
#[derive(Default)]
struct DynamicSection {
    names: Vec<String>,
    folders: Vec<PathBuf>,
    loader: Option<PathBuf>,
}

/// Reads a binary's dependencies. Returns `None` unless it is a dynamically linked ELF file.
fn dynamic_section(binary: &Path) -> Option<DynamicSection> {
    let mut file = ElfStream::<AnyEndian, _>::open_stream(File::open(binary).ok()?).ok()?;
    let entries: Vec<(i64, u64)> = file
        .dynamic()
        .ok()??
        .iter()
        .map(|entry| (entry.d_tag, entry.d_val()))
        .collect();
    let mut dynamic_section = DynamicSection::default();
    if let Some(header) = file.section_header_by_name(".interp").ok()?.copied() {
        dynamic_section.loader = Some(
            String::from_utf8_lossy(file.section_data(&header).ok()?.0)
                .trim_end_matches('\0')
                .into(),
        );
    }
    let header = *file.section_header_by_name(".dynstr").ok()??;
    let (strings, origin) = (
        file.section_data_as_strtab(&header).ok()?,
        binary.parent()?.to_string_lossy(),
    );
    for (tag, offset) in entries {
        let text = || strings.get(offset as usize).unwrap_or_default();
        match tag {
            abi::DT_NEEDED => dynamic_section.names.push(text().to_owned()),
            abi::DT_RPATH | abi::DT_RUNPATH => {
                dynamic_section
                    .folders
                    .extend(text().split(':').map(|folder| {
                        folder
                            .replace("${ORIGIN}", &origin)
                            .replace("$ORIGIN", &origin)
                            .into()
                    }))
            }
            _ => {}
        }
    }
    Some(dynamic_section)
}

/// Lists the library folders in `/etc/ld.so.conf` and `/etc/ld.so.conf.d`.
fn configured_folders() -> Vec<PathBuf> {
    let more = fs::read_dir("/etc/ld.so.conf.d")
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let texts = more
        .chain(["/etc/ld.so.conf".into()])
        .flat_map(fs::read_to_string);
    texts
        .flat_map(|text| {
            Vec::from_iter(
                text.lines()
                    .map(str::trim)
                    .filter(|line| line.starts_with('/'))
                    .map(PathBuf::from),
            )
        })
        .collect()
}

/// The libraries outside the system's folders that some binaries load.
#[derive(Default)]
pub struct SharedLibraries {
    /// The paths that the loader finds them by, which may be links.
    pub names: BTreeSet<PathBuf>,
    /// Their real paths.
    pub files: BTreeSet<PathBuf>,
    /// The folders of the user's `LD_LIBRARY_PATH` that hold any of the libraries.
    pub folders: Vec<PathBuf>,
}

/// Finds the libraries that the binaries load, directly or not. It does not follow the system's libraries, which need
/// only each other.
pub fn loaded_by<'b>(binaries: impl Iterator<Item = &'b str>) -> SharedLibraries {
    let user_folders: Vec<PathBuf> =
        env::split_paths(&env::var_os("LD_LIBRARY_PATH").unwrap_or_default())
            .filter(|folder| folder.is_absolute())
            .collect();
    let configured = configured_folders();
    let is_system = crate::sandbox::is_system_path;
    let mut pending: Vec<(PathBuf, Vec<PathBuf>)> = binaries
        .flat_map(fs::canonicalize)
        .map(|binary| (binary, Vec::new()))
        .collect();
    let (mut loaded, mut used) = (SharedLibraries::default(), BTreeSet::new());
    while let Some((binary, inherited)) = pending.pop() {
        let Some(DynamicSection {
            names,
            mut folders,
            loader,
        }) = dynamic_section(&binary)
        else {
            continue;
        };
        folders.extend(inherited);
        loaded
            .files
            .extend(loader.filter(|loader| !is_system(loader)));
        for name in names {
            let Some(folder) = folders
                .iter()
                .chain(&user_folders)
                .chain(&configured)
                .find(|folder| folder.join(&name).is_file())
            else {
                continue;
            };
            used.extend(
                user_folders
                    .iter()
                    .position(|user_folder| user_folder == folder),
            );
            loaded
                .names
                .extend(Some(folder.join(&name)).filter(|path| !is_system(path)));
            if let Ok(file) = folder.join(&name).canonicalize()
                && !is_system(&file)
                && loaded.files.insert(file.clone())
            {
                pending.push((file, folders.clone()));
            }
        }
    }
    loaded.folders = used
        .into_iter()
        .map(|index| user_folders[index].clone())
        .collect();
    loaded
}
