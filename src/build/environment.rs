//! Installs a stated environment with micromamba or uv, and keeps its lock file.
//!
//! The versions are chosen once, and written to the lock file. Every installation is made from that file alone, so
//! each machine gets the same ones. The tools run outside the sandbox, since they need the network.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::software::find_program;
use crate::{
    cache::{Cache, Key, lock_folder, replace_file, write_file},
    error::{AtPath, Result, fault},
    problem::{Environment, EnvironmentKind, environment::CHANNEL},
    text,
};

/// The file that marks an installation as finished. One cannot be made elsewhere and renamed, since its programs have
/// their own path written into them.
const FINISHED: &str = ".finished";

/// The folder that holds all of this user's environments. Those of root lie where other users can run them.
fn all_environments() -> Result<PathBuf> {
    let absolute = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let cache = match (absolute("XDG_CACHE_HOME"), absolute("HOME")) {
        (Some(cache), _) => cache.join("grader"),
        _ if rustix::process::geteuid().is_root() => Cache::system_area()?,
        (_, Some(home)) => home.join(".cache/grader"),
        _ => return Err(fault!("there is no place for the environment; set HOME")),
    };
    Ok(cache.join("environments"))
}

impl Environment {
    /// The path of the program that installs it.
    pub fn installer(&self) -> Result<PathBuf> {
        let name = self.kind.installer();
        find_program(name, &[]).ok_or_else(|| {
            fault!(
                "{}: installing it takes {name}, which is not on your PATH; install {name}",
                self.path.display()
            )
        })
    }

    /// Runs the installer beside the environment's file, and returns its output. The words `PREFIX` and `FILE` in
    /// `arguments` stand for those paths.
    fn run_installer(&self, arguments: &str, prefix: &Path, file: &Path) -> Result<String> {
        let file = std::path::absolute(file).reading(file)?;
        let arguments = arguments.split(' ').map(|word| match word {
            "PREFIX" => prefix.as_os_str(),
            "FILE" => file.as_os_str(),
            "CHANNEL" => OsStr::new(CHANNEL),
            word => OsStr::new(word),
        });
        let own = std::path::absolute(&self.path).reading(&self.path)?;
        let (installer, name) = (self.installer()?, self.kind.installer());
        let mut command = Command::new(&installer);
        command
            .args(arguments)
            .current_dir(own.parent().unwrap_or(&own))
            .stdin(Stdio::null());
        let output = command.output().writing(&installer)?;
        if !output.status.success() {
            let message = text::excerpt([output.stdout, output.stderr].concat().trim_ascii(), 3000);
            return Err(fault!(
                "{}: {name} could not install it:\n{message}",
                self.path.display()
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Installs what `file` lists into the new folder `prefix`.
    fn install_from(&self, file: &Path, prefix: &Path) -> Result<()> {
        let steps: &[&str] = match self.kind {
            EnvironmentKind::Conda => &[
                "create --yes --quiet --override-channels --channel CHANNEL --prefix PREFIX --file FILE",
            ],
            // Runs cannot write to the environment, so its modules are compiled now.
            EnvironmentKind::Pip => &[
                "venv --quiet --no-project PREFIX",
                "pip sync --quiet --compile-bytecode --allow-empty-requirements --python PREFIX FILE",
            ],
        };
        steps
            .iter()
            .try_for_each(|step| self.run_installer(step, prefix, file).map(drop))
    }

    /// Chooses the version of every package, and returns the list. `scratch` is a folder to work in.
    fn choose_versions(&self, scratch: &Path) -> Result<String> {
        let prefix = scratch.join("trial");
        if self.kind == EnvironmentKind::Pip {
            let mut arguments =
                "pip compile --quiet --universal --no-header --no-annotate FILE".to_owned();
            // The lock names a source of packages only if the file does, so that each machine keeps its own mirror.
            let stated = text::read(&self.path)?;
            for option in ["index-url", "find-links"]
                .into_iter()
                .filter(|option| stated.contains(option))
            {
                arguments += &format!(" --emit-{option}");
            }
            return self.run_installer(&arguments, &prefix, &self.path);
        }
        // Only an installation tells the versions of the packages under `pip:`.
        self.install_from(&self.path, &prefix)?;
        let exported = self.run_installer("env export --prefix PREFIX", &prefix, &self.path)?;
        let is_of_this_machine =
            |line: &&str| line.starts_with("name:") || line.starts_with("prefix:");
        let lines = exported
            .lines()
            .filter(|line| !line.is_empty() && !is_of_this_machine(line));
        Ok(String::from_iter(lines.flat_map(|line| [line, "\n"])))
    }

    /// Returns the text of the lock file, which is written anew if the environment's file has changed.
    fn lock(&self, all: &Path) -> Result<String> {
        let path = self.lock_path();
        let heading = format!(
            "# Written by grader, for the file with the hash {}. Delete it to upgrade.\n",
            self.hash
        );
        if let Some(lock) = text::read(&path)
            .ok()
            .filter(|lock| lock.starts_with(&heading))
        {
            return Ok(lock);
        }
        let scratch = tempfile::tempdir_in(all).writing(all)?;
        let lock = heading + &self.choose_versions(scratch.path())?;
        replace_file(&path, lock.as_bytes()).map(|()| lock)
    }

    fn install(&self) -> Result<PathBuf> {
        let all = all_environments()?;
        fs::create_dir_all(&all).writing(&all)?;
        let _alone = lock_folder(&all).writing(&all)?;
        let prefix = all.join(Key::default().with(self.lock(&all)?).finish());
        // A virtual environment is lost with the interpreter that it links to.
        let mut programs = fs::read_dir(prefix.join("bin"))
            .into_iter()
            .flatten()
            .flatten();
        if !prefix.join(FINISHED).exists()
            || self.kind == EnvironmentKind::Pip && programs.any(|entry| !entry.path().exists())
        {
            let _ = fs::remove_dir_all(&prefix);
            self.install_from(&self.lock_path(), &prefix)?;
            write_file(&prefix.join(FINISHED), b"")?;
        }
        Ok(prefix)
    }

    /// The folder that the environment is installed in, whose name is a hash of the lock file. The first call installs
    /// it if need be.
    pub fn installed(&self) -> Result<PathBuf> {
        self.prefix.get_or_init(|| self.install()).clone()
    }
}
