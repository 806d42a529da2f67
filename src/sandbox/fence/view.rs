//! Lays out the root that a run sees in its mount namespace: its files at their usual paths, and the links that lead to them.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::{CString, OsString},
    fs, io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Component, Path, PathBuf},
};

use super::Command;

/// The system's own names for what a toolchain reads.
const SYSTEM_LINKS: &str = "/bin /sbin /lib /lib32 /lib64 /usr/lib64 /etc/localtime /dev/stdin /dev/stdout /dev/stderr /dev/fd";
/// The second holds only links.
const ALWAYS_READ: [&str; 2] = ["/dev/null", "/etc/alternatives"];
/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// Each place is relative to the new root.
pub enum Step {
    Folder(CString),
    /// An empty one, to mount a file on.
    File(CString),
    Link {
        place: CString,
        target: CString,
    },
    Bind {
        place: CString,
        source: CString,
    },
    ReadOnly(CString),
    /// A mount that came along inside another.
    InnerReadOnly(CString),
}

pub struct View {
    pub ground: CString,
    pub steps: Vec<Step>,
}

/// All that a view follows from.
#[derive(PartialEq)]
struct Wish {
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    cwd: PathBuf,
    /// The paths that the command line and the environment spell out.
    named: Vec<PathBuf>,
    /// Processes that it starts find their own files by `/proc/self`, which only the whole of `/proc` keeps true for each.
    has_all_proc: bool,
}

/// Keeps the last view, since one submission's cases follow each other.
pub struct Views {
    ground: PathBuf,
    last: Option<(Wish, View)>,
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn place_of(path: &Path) -> io::Result<CString> {
    c_path(path.strip_prefix("/").unwrap_or(path))
}

/// Notes each link on the way to a path, and each folder that the way turns back from.
fn trace(path: &Path, links: &mut BTreeMap<PathBuf, PathBuf>, folders: &mut BTreeSet<PathBuf>) {
    let parts = |path: &Path| {
        Vec::from_iter(
            path.components()
                .rev()
                .map(|part| part.as_os_str().to_owned()),
        )
    };
    let (mut here, mut ahead, mut followed) = (PathBuf::new(), parts(path), 0);
    while let Some(part) = ahead.pop() {
        if part == Component::ParentDir.as_os_str() {
            folders.extend(here.is_dir().then(|| here.clone()));
            here.pop();
            continue;
        }
        here.push(part);
        if here.starts_with("/proc") || followed > MOST_LINKS {
            return;
        } else if let Ok(target) = fs::read_link(&here) {
            ahead.extend(parts(&target).into_iter().filter(|part| part != "."));
            links.insert(here.clone(), target);
            here.pop();
            followed += 1;
        }
    }
}

/// The kernel writes a blank in a path as `\040`.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at(part.len().min(3));
        bytes.extend(u8::from_str_radix(&String::from_utf8_lossy(digits), 8));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

fn mount_points() -> io::Result<BTreeSet<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let fields = table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    Ok(fields.map(unescaped).collect())
}

impl Wish {
    fn of(command: &Command) -> Self {
        let words = command.argv.iter().chain(&command.env);
        let parts = words.flat_map(|word| word.split(['=', ':', ',']).chain([word.as_str()]));
        Self {
            read: command.read.clone(),
            write: command.write.clone(),
            cwd: command.cwd.clone(),
            named: parts
                .filter(|part| part.starts_with('/'))
                .map(PathBuf::from)
                .collect(),
            has_all_proc: command.may_spawn || command.is_sanitized,
        }
    }

    /// By their real paths, outer ones first, each with whether it may be written.
    fn binds(&self) -> Vec<(PathBuf, bool)> {
        let read = self
            .read
            .iter()
            .map(PathBuf::as_path)
            .chain(ALWAYS_READ.map(Path::new));
        let all = read
            .map(|path| (path, false))
            .chain(self.write.iter().map(|path| (path.as_path(), true)));
        let mut real = BTreeMap::from_iter(
            all.filter_map(|(path, writes)| Some((path.canonicalize().ok()?, writes))),
        );
        real.insert(
            if self.has_all_proc {
                "/proc"
            } else {
                "/proc/self"
            }
            .into(),
            false,
        );
        let mut binds: Vec<(PathBuf, bool)> = Vec::new();
        for (path, writes) in real {
            if !binds
                .iter()
                .any(|(outer, is_open)| path.starts_with(outer) && (*is_open || !writes))
            {
                binds.push((path, writes));
            }
        }
        binds
    }

    fn steps(&self) -> io::Result<Vec<Step>> {
        let (binds, mut links, mut folders) = (self.binds(), BTreeMap::new(), BTreeSet::new());
        let own = self
            .read
            .iter()
            .chain(&self.write)
            .chain(&self.named)
            .chain([&self.cwd]);
        for path in own
            .map(PathBuf::as_path)
            .chain(SYSTEM_LINKS.split(' ').map(Path::new))
        {
            trace(path, &mut links, &mut folders);
        }
        let is_inside = |path: &Path| {
            binds
                .iter()
                .any(|(outer, _)| path != outer && path.starts_with(outer))
        };
        let (bound_folders, files): (Vec<&Path>, Vec<&Path>) = binds
            .iter()
            .map(|(path, _)| path.as_path())
            .partition(|path| path.is_dir());
        let cwd = self.cwd.canonicalize()?;
        let above = links
            .keys()
            .map(PathBuf::as_path)
            .chain(files.iter().copied())
            .filter_map(Path::parent);
        let ends = above
            .chain(bound_folders)
            .chain(folders.iter().map(PathBuf::as_path))
            .chain([cwd.as_path()]);
        let folders = BTreeSet::from_iter(
            ends.flat_map(Path::ancestors)
                .filter(|path| path.parent().is_some()),
        );

        let mut steps = Vec::new();
        for folder in folders.into_iter().filter(|path| !is_inside(path)) {
            steps.push(Step::Folder(place_of(folder)?));
        }
        for file in files.into_iter().filter(|path| !is_inside(path)) {
            steps.push(Step::File(place_of(file)?));
        }
        for (link, target) in links.iter().filter(|(link, _)| !is_inside(link)) {
            steps.push(Step::Link {
                place: place_of(link)?,
                target: c_path(target)?,
            });
        }
        let mounts = mount_points()?;
        for (path, writes) in &binds {
            steps.push(Step::Bind {
                place: place_of(path)?,
                source: c_path(path)?,
            });
            if !writes {
                steps.push(Step::ReadOnly(place_of(path)?));
                for inner in mounts
                    .iter()
                    .filter(|inner| *inner != path && inner.starts_with(path))
                {
                    steps.push(Step::InnerReadOnly(place_of(inner)?));
                }
            }
        }
        Ok(steps)
    }
}

impl Views {
    pub fn on(ground: PathBuf) -> Self {
        Self { ground, last: None }
    }

    pub fn get(&mut self, command: &Command) -> io::Result<&View> {
        let wish = Wish::of(command);
        let view = match self.last.take() {
            Some((last, view)) if last == wish => view,
            _ => View {
                ground: c_path(&self.ground)?,
                steps: wish.steps()?,
            },
        };
        Ok(&self.last.insert((wish, view)).1)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn every_link_on_the_way_is_noted_and_a_loop_ends() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("v1/bin")).unwrap();
        for (link, target) in [
            ("now", "./v1"),
            ("v1/bin/cc", "../../now/gcc"),
            ("loop", "loop"),
        ] {
            symlink(target, root.join(link)).unwrap();
        }
        let (mut links, mut folders) = Default::default();
        trace(&root.join("now/bin/cc"), &mut links, &mut folders);
        trace(&root.join("loop"), &mut links, &mut folders);
        assert!(
            links
                .into_keys()
                .eq(["loop", "now", "v1/bin/cc"].map(|name| root.join(name)))
        );
        assert!(
            folders
                .into_iter()
                .eq(["v1", "v1/bin"].map(|name| root.join(name)))
        );
        assert_eq!(unescaped(br"/my\040disk"), Path::new("/my disk"));
    }
}
