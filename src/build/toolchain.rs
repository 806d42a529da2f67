//! Finds where a language's toolchain is installed, and what its programs must be able to read.
//!
//! Each language has a *probe*, a shell script that prints facts as `name=value` lines. It runs once, outside the
//! sandbox, where the user's `PATH` and version managers still work.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{
    libraries, software,
    template::{Variables, placeholders},
};
use crate::{
    cache::Key,
    error::{Result, fault, suggest},
    languages::{BUILT_IN, Language},
    sandbox::{Place, is_system_path},
    text,
};

/// The probe for a language whose definition has none, and only names its program.
const DEFAULT_PROBE: &str = r#"
program=$(readlink -f "$(command -v "$1")") || exit 1
echo "program=$program"
echo "file=$program"
echo "read=$program"
echo "path=${program%/*}"
echo "version=$("$program" --version 2>&1 | grep -m 1 '[0-9]')"
case $program in */bin/*) echo "prefix=${program%/bin/*}" ;; esac
for part in lib lib64 libexec; do echo "read=${program%/bin/*}/$part"; done
"#;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// The placeholders in a language's commands that the grader fills in. Its probe's facts and its lists add more.
const PLACEHOLDERS: [&str; 12] = [
    "main",
    "sources",
    "dir",
    "tmp",
    "entry",
    "memory",
    "mode",
    "support",
    "precompiled",
    "header",
    "libraries",
    "driver_link",
];

/// A language's installed tools, as the sandbox needs them: paths to open, an environment and a cache key.
#[derive(Debug, Clone, Default)]
pub struct Toolchain {
    pub version: String,
    /// The probe's facts, which fill the placeholders in the language's commands.
    pub variables: Variables,
    /// The paths that its definition and its probe name, which programs and compilers may read in full.
    pub read: Vec<PathBuf>,
    /// The rest of its prefix, of which they may read what any account could.
    pub software: Vec<PathBuf>,
    /// The folders of the `PATH` that its commands get.
    pub path: Vec<PathBuf>,
    /// `LD_LIBRARY_PATH=…`, where the toolchain needs some of the user's.
    pub library_path: Option<String>,
    /// The environment variables of the other languages that its commands may use, as `NAME=value`.
    pub more_variables: Vec<String>,
    /// The folders that packages are installed in.
    pub packages: Vec<PathBuf>,
    /// A cache key that changes with the language's definition, and when the toolchain is moved or upgraded.
    pub key: String,
}

/// Runs a language's probe, and returns its output. It fails if the toolchain is not installed, or if the machine lacks
/// the resources to run the probe. The programs of an `environment` come before the machine's.
pub fn probe(language: &Language, environment: Option<&Path>) -> Result<String> {
    let first_word = language
        .build
        .first()
        .or(language.run.first())
        .filter(|word| !word.contains('{'));
    let program = language
        .program
        .as_ref()
        .or(first_word)
        .map_or("true", String::as_str);
    let missing = |cause: &str| {
        let fix = if language.install.is_empty() {
            &format!("install {program}")
        } else {
            &language.install
        };
        let cause = cause
            .trim()
            .lines()
            .last()
            .map(|line| format!(" ({})", text::visible_line(line)))
            .unwrap_or_default();
        fault!("{} is not installed{cause}; {fix}", language.name)
    };
    let probe_fault = |cause: &str| {
        let shortage = crate::sandbox::process_shortage()
            .unwrap_or("check its memory, disk and limits".into());
        fault!(
            "the machine could not start the look-up of {} ({cause}); {shortage}",
            language.name
        )
    };
    // The probe's own tools must be found even under a bare PATH; the toolchain only on the user's.
    let script = language.probe.as_deref().unwrap_or(DEFAULT_PROBE);
    let helpers = "for tool in readlink sed find grep tail; do eval \"$tool() { command -p $tool \\\"\\$@\\\"; }\"; done\n";
    let mut shell = Command::new("/bin/sh");
    if let Some(prefix) = environment {
        let mut path = prefix.join("bin").into_os_string();
        path.extend([":".into(), env::var_os("PATH").unwrap_or_default()]);
        let isolating = BUILT_IN
            .iter()
            .flat_map(|language| language.without_user_packages());
        shell.env("PATH", path).envs(isolating.copied());
    }
    let probed = shell
        .args(["-c", &format!("{helpers}{script}"), "probe", program])
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .map_err(|cause| probe_fault(&cause.to_string()))?;
    let stderr = String::from_utf8_lossy(&probed.stderr);
    let is_resource_error = |line: &&str| {
        [
            "fork",
            "Resource temporarily unavailable",
            "Cannot allocate memory",
            "No space left",
            "Too many open files",
        ]
        .iter()
        .any(|sign| line.contains(sign))
    };
    if let Some(line) = stderr.lines().find(is_resource_error) {
        return Err(probe_fault(&text::visible_line(line)));
    } else if !probed.status.success() {
        return Err(missing(&stderr));
    }
    Ok(String::from_utf8_lossy(&probed.stdout).into_owned())
}

/// Fails if a command has a placeholder that nothing fills in. Left as it is, it would fail every student's program.
fn check_placeholders(language: &Language, facts: &[(&str, &str)]) -> Result<()> {
    let known: Vec<&str> = PLACEHOLDERS
        .into_iter()
        .chain(facts.iter().map(|(name, _)| *name))
        .chain(language.lists.keys().map(String::as_str))
        .collect();
    let arguments = language
        .build
        .iter()
        .chain(&language.run)
        .chain(language.lists.values().flatten());
    match arguments
        .flat_map(|word| placeholders(word))
        .find(|name| !known.contains(name))
    {
        Some(name) => Err(fault!(
            "languages/{}.toml: nothing fills in {{{name}}}; {}",
            language.id,
            suggest(name, &known)
        )),
        None => Ok(()),
    }
}

impl Toolchain {
    /// Probes a language's toolchain. It fails if one of the `private` folders lies inside a folder that programs must
    /// read.
    pub fn find(
        language: &Language,
        environment: Option<&Path>,
        private: &[PathBuf],
    ) -> Result<Self> {
        let mut facts = probe(language, environment)?;
        if let Some(prefix) = environment.map(Path::display) {
            // Commands may start any program of the environment.
            facts = format!("path={prefix}/bin\nprefix={prefix}\n{facts}");
        }
        let facts: Vec<(&str, &str)> = facts
            .lines()
            .filter_map(|line| line.split_once('='))
            .collect();
        check_placeholders(language, &facts)?;
        let all = |wanted: &'static str| {
            facts
                .iter()
                .filter(move |(name, _)| *name == wanted)
                .map(|(_, value)| *value)
        };
        let paths = |named: Vec<&str>| {
            let mut paths: Vec<PathBuf> = Vec::new();
            for path in named
                .into_iter()
                .filter(|path| path.starts_with('/'))
                .flat_map(fs::canonicalize)
            {
                if !paths.iter().any(|earlier| path.starts_with(earlier)) {
                    paths.push(path);
                }
            }
            paths
        };
        let declared = language.read.iter().map(String::as_str);
        let loaded = libraries::loaded_by(all("binary").chain(all("file")));
        let libraries = loaded
            .files
            .iter()
            .chain(&loaded.names)
            .filter_map(|file| file.to_str());
        // A run with its own file system needs the symbolic links too, and not only their targets.
        let with_links = |named: Vec<&str>| {
            let is_link = |path: &PathBuf| {
                path.is_absolute() && path.canonicalize().is_ok_and(|real| real != *path)
            };
            let links = Vec::from_iter(named.iter().map(PathBuf::from).filter(is_link));
            [paths(named), links].concat()
        };
        let named = ["read", "build_read", "path"].into_iter().flat_map(all);
        let mut read = with_links(declared.chain(named).chain(libraries).collect());
        read.retain(|path| {
            !is_system_path(path) || path.canonicalize().is_ok_and(|real| !is_system_path(&real))
        });
        let library_path = env::join_paths(&loaded.folders)
            .ok()
            .filter(|path| !path.is_empty());
        let path = paths(all("path").chain(SYSTEM_PATH).collect());
        for open in &read {
            if let Some(inside) = private.iter().find(|private| private.starts_with(open)) {
                let (inside, open, name) = (inside.display(), open.display(), &language.name);
                return Err(fault!(
                    "{inside} lies in {open}, which {name} programs must read; move it elsewhere"
                ));
            }
        }
        let stamps = all("file")
            .flat_map(fs::metadata)
            .map(|metadata| (metadata.len(), metadata.modified().ok()));
        Ok(Self {
            version: all("version").next().unwrap_or_default().trim().to_owned(),
            variables: facts.iter().fold(
                Variables::default().with("tmp", Place::Temporary.path()),
                |variables, (name, value)| variables.with(name, value),
            ),
            key: Key::for_this_build()
                .with_debug(&(language, &facts, &loaded.files, stamps.collect::<Vec<_>>()))
                .finish(),
            library_path: library_path
                .map(|path| format!("LD_LIBRARY_PATH={}", path.to_string_lossy())),
            packages: all("file")
                .map(PathBuf::from)
                .filter(|path| path.is_dir())
                .collect(),
            read,
            more_variables: Vec::new(),
            software: all("prefix")
                .flat_map(|prefix| software::folders_of_prefix(prefix.as_ref(), private))
                .collect(),
            path,
        })
    }

    /// Replaces a bare program name in `argv` with its path, since the sandbox searches no `PATH`.
    pub fn resolve(&self, mut argv: Vec<String>) -> Vec<String> {
        if let Some(name) = argv.first_mut().filter(|name| !name.contains('/'))
            && let Some(found) = software::find_program(name, &self.path)
        {
            *name = found.display().to_string();
        }
        argv
    }

    /// Lets programs use another toolchain too.
    pub fn add(&mut self, other: &Self) {
        self.read.extend(other.read.iter().cloned());
        self.software.extend(other.software.iter().cloned());
        self.path.splice(0..0, other.path.first().cloned());
    }

    /// Gives programs the environment of another language, by which its `toolchain` finds the user's packages.
    pub fn add_variables_of(&mut self, language: &Language, toolchain: &Self) {
        for (name, value) in &language.env {
            let variable = format!("{name}={}", toolchain.variables.fill(value));
            // A placeholder that is left names a folder which only that language's own builds have.
            if placeholders(&variable).next().is_none() && !self.more_variables.contains(&variable)
            {
                self.more_variables.push(variable);
            }
        }
    }

    /// Lets programs start an installed program by its name, wherever that lies.
    pub fn add_program(&mut self, program: &Path, private: &[PathBuf]) {
        let files = software::files_of_program(program);
        for prefix in files.iter().filter_map(|file| software::prefix_of(file)) {
            self.software
                .extend(software::folders_of_prefix(prefix, private));
        }
        for folder in files.iter().filter_map(|file| file.parent()) {
            if !self.path.iter().any(|known| known == folder) {
                // Before the system's folders, as on the user's own PATH.
                let first_of_system = self.path.iter().position(|known| is_system_path(known));
                self.path
                    .insert(first_of_system.unwrap_or(0), folder.to_owned());
            }
        }
        self.read.extend(files);
    }

    /// The environment that all of its commands start from.
    pub fn environment(&self) -> Vec<String> {
        let usual = ["LANG=C.UTF-8".to_owned(), self.path_variable()];
        let more = self.library_path.iter().chain(&self.more_variables);
        usual.into_iter().chain(more.cloned()).collect()
    }

    fn path_variable(&self) -> String {
        format!(
            "PATH={}",
            self.path
                .iter()
                .map(|folder| Path::to_string_lossy(folder))
                .collect::<Vec<_>>()
                .join(":")
        )
    }
}
