//! Builds programs in the sandbox, once for each content.

use std::{
    collections::{HashMap, HashSet},
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use regex::Regex;

use super::{
    Driver, Executable, Language, Languages, Mode, base_name,
    java::{self, WarmCompilers},
    outline::pattern,
    stage::{Staged, stage},
    template::Variables,
    toolchain::Toolchain,
};
use crate::{
    cache::{Cache, Key, write_file},
    error::{AtPath, Result, fault},
    model::{Limits, MIB, Program, Source},
    problem::{File, LibFile, Library, Problem, interface::Interface, with_files},
    sandbox::{Bounds, Command, Ending, MAX_THREADS, Sandbox, Stop, Streams},
    text,
};

/// Generous, and apart from the problem's own limits.
const COMPILE: Limits = Limits { time: Duration::from_secs(30), memory_mib: 2048, output_mib: 256 };
const MOST_MESSAGE_BYTES: usize = 6000;
/// From this many builds on, a warm compiler or a precompiled header pays for itself.
const WORTH_WARMING: usize = 4;
const REJECTION: &str = ".rejected";

/// What a compiler says when the machine failed it.
const MACHINE_FAULTS: [&str; 7] = [
    "No space left on device",
    "Disk quota exceeded",
    "Input/output error",
    "Resource temporarily unavailable",
    "Killed signal terminated",
    "internal compiler error",
    "An exception has occurred in the compiler",
];

/// What of a problem a build depends on. Tools are built for the default one.
#[derive(Debug, Clone, Default)]
pub struct Target<'a> {
    pub interface: Option<&'a Interface>,
    pub lib: &'a [LibFile],
    pub libraries: &'a [Library],
    pub lib_label: String,
    java_files: Vec<File>,
    key: String,
}

impl<'a> Target<'a> {
    pub fn of(problem: &'a Problem) -> Self {
        let mut target = Self {
            interface: problem.interface.as_ref(),
            lib: &problem.lib,
            libraries: &problem.libraries,
            lib_label: format!("problems/{}/lib/", problem.name),
            ..Self::default()
        };
        target.java_files = java::library_files(&target);
        let key = Key::default().with_debug(&(target.interface, target.libraries));
        let key = target.lib.iter().fold(key, |key, lib| with_files(key.with_debug(&lib.include), [&lib.file]));
        target.key = with_files(key, &target.java_files).finish();
        target
    }
}

#[derive(Debug, Clone)]
pub enum Build<'a> {
    Ready(Arc<Executable<'a>>),
    /// The compiler's words.
    Rejected(String),
}

/// Works out each value once, however many workers ask at the same time.
struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<Result<T>>>>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

pub struct Builder<'a> {
    sandbox: &'a Sandbox,
    cache: &'a Cache,
    pub languages: &'a Languages,
    private: Vec<PathBuf>,
    toolchains: Memo<Arc<Toolchain>>,
    shared_folders: Memo<PathBuf>,
    self_tests: Memo<()>,
    warmed: Mutex<HashSet<String>>,
    warm_compilers: WarmCompilers,
}

fn write_files<'f>(folder: &Path, files: impl IntoIterator<Item = (impl AsRef<Path>, &'f [u8])>) -> Result<()> {
    files.into_iter().try_for_each(|(name, bytes)| write_file(&folder.join(name), bytes))
}

/// A compiler in the sandbox may not change a file's mode.
fn make_executable(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).writing(folder)?.flatten().filter(|entry| entry.path().is_file()) {
        fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o755)).writing(folder)?;
    }
    Ok(())
}

/// A language with its toolchain, and what its commands may use so far.
#[derive(Clone)]
pub(super) struct Setting<'a> {
    pub language: &'a Language,
    pub toolchain: Arc<Toolchain>,
    pub variables: Variables,
    pub read: Vec<PathBuf>,
}

impl Setting<'_> {
    fn with_folder(mut self, name: &str, folder: PathBuf) -> Self {
        self.variables = self.variables.with(name, folder.display());
        self.read.push(folder);
        self
    }

    fn command(&self, words: &[String], cwd: &Path) -> Command {
        let mut env = vec!["LANG=C.UTF-8".to_owned(), self.toolchain.path_variable()];
        env.extend(self.language.env.iter().map(|(name, value)| format!("{name}={}", self.variables.fill(value))));
        Command {
            argv: self.toolchain.resolve(self.variables.fill_command(words, &self.language.lists)),
            env,
            cwd: cwd.to_owned(),
            read: [&self.read[..], &self.toolchain.build_read].concat(),
            write: Vec::new(),
            may_spawn: true,
            bounds: Bounds {
                time: Some(COMPILE.time),
                memory_bytes: COMPILE.memory_mib * MIB,
                stack_bytes: 64 * MIB,
                output_bytes: COMPILE.output_mib * MIB,
            },
        }
    }
}

impl<'a> Builder<'a> {
    /// `private` are the folders that no toolchain may open to programs.
    pub fn new(sandbox: &'a Sandbox, cache: &'a Cache, languages: &'a Languages, private: Vec<PathBuf>) -> Self {
        Self {
            sandbox,
            cache,
            languages,
            private,
            toolchains: Memo::new(),
            shared_folders: Memo::new(),
            self_tests: Memo::new(),
            warmed: Mutex::default(),
            warm_compilers: WarmCompilers::default(),
        }
    }

    pub(super) fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        self.toolchains.get(&language.id, || Toolchain::find(language, &self.private).map(Arc::new))
    }

    pub fn version(&self, language: &Language) -> Result<String> {
        Ok(self.toolchain(language)?.version.clone())
    }

    /// Covers everything that the build depends on, the isolation included.
    pub fn key(&self, target: &Target, program: &Program) -> Result<String> {
        let toolchain = self.toolchain(self.languages.get(&program.language)?)?;
        let key = Key::default().with(&toolchain.key).with(&target.key).with(self.sandbox.isolation().to_string());
        Ok(program.files.iter().fold(key, |key, file| key.with(&file.name).with(&file.text)).finish())
    }

    /// Tells which programs are about to be built, so that a fast path can be chosen. An empty list ends it.
    pub fn expect(&self, programs: &[&Program]) {
        let gains = |language: &Language, program: &Program| {
            let includes = |header: &str| program.files.iter().any(|file| file.text.contains(header));
            program.language == language.id
                && language.precompile.as_ref().is_none_or(|common| includes(&common.header))
        };
        let worth =
            |language: &&Language| programs.iter().filter(|program| gains(language, program)).count() >= WORTH_WARMING;
        let warmed = self.languages.all().iter().filter(worth).map(|language| language.id.clone()).collect();
        *self.warmed.lock().unwrap_or_else(PoisonError::into_inner) = warmed;
        self.warm_compilers.stop();
    }

    /// `None` where it built, else the compiler's words.
    fn compile(&self, setting: &Setting, words: &[String], folder: &Path) -> Result<Option<String>> {
        if words.is_empty() {
            return Ok(None);
        }
        let temporary = self.cache.temporary()?;
        let mut command = setting.command(words, folder);
        command.write = vec![folder.to_owned(), temporary.path().to_owned()];
        command.env.extend(["TMPDIR", "HOME"].map(|name| format!("{name}={}", temporary.path().display())));
        let run = self.sandbox.run(&command, &[], Streams { merged: true, side: false })?;
        static RANDOM_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"cc[A-Za-z0-9]{6}\.o"));
        let hide = |text: String, path: &Path| text.replace(&format!("{}/", path.display()), "");
        let words = hide(hide(String::from_utf8_lossy(&run.log).into_owned(), folder), temporary.path());
        let words = text::excerpt(RANDOM_NAME.replace_all(words.trim_end(), "object.o").as_bytes(), MOST_MESSAGE_BYTES);
        let over = |limit: String| {
            Ok(Some(format!("the compiler went over its limit of {limit}\n{words}").trim_end().to_owned()))
        };
        let too_large =
            ["File size limit exceeded", "File too large", "SIGXFSZ"].iter().any(|sign| words.contains(sign));
        let signs = || MACHINE_FAULTS.into_iter().chain(setting.language.machine_faults.iter().map(String::as_str));
        match run.facts.ending {
            Ending::Exited(0) => Ok(None),
            Ending::Stopped(Stop::Time) => over(format!("{} s", COMPILE.time.as_secs())),
            Ending::Stopped(Stop::Memory) => over(format!("{} MiB of memory", COMPILE.memory_mib)),
            Ending::Stopped(Stop::Threads) => Err(fault!("the compiler started over {MAX_THREADS} threads")),
            ending if too_large || ending == Ending::Stopped(Stop::Output) => {
                over(format!("{} MiB for a file", COMPILE.output_mib))
            }
            Ending::Exited(_) if signs().all(|sign| !words.contains(sign)) => Ok(Some(words)),
            ending => Err(fault!(
                "the {} compiler failed ({ending:?}); check the machine's disk and memory\n{words}",
                setting.language.name
            )),
        }
    }

    /// Something that all programs of a language use. It is no student's work, so a failure is a fault.
    pub(super) fn shared_folder(
        &self,
        what: &str,
        setting: &Setting,
        files: &[File],
        words: &[String],
    ) -> Result<PathBuf> {
        let key = with_files(Key::default().with(&setting.toolchain.key).with(what), files).finish();
        self.shared_folders.get(&key, || {
            self.cache.folder(&key, true, |folder| {
                write_files(folder, files.iter().map(|file| (&file.name, file.bytes.as_slice())))?;
                make_executable(folder)?;
                match self.compile(setting, words, folder)? {
                    None => make_executable(folder),
                    Some(words) => Err(fault!("{what} does not build; run `grader doctor`\n{words}")),
                }
            })
        })
    }

    fn setting(&self, language: &'a Language, target: &Target) -> Result<Setting<'a>> {
        let toolchain = self.toolchain(language)?;
        let setting =
            Setting { language, variables: toolchain.variables.clone(), read: toolchain.read.clone(), toolchain };
        let support_files = language.driver.map_or(&[][..], Driver::support_files).iter();
        let files: Vec<File> =
            support_files.map(|&(name, text)| File { name: name.into(), bytes: text.into() }).collect();
        let support =
            self.shared_folder(&format!("the {} driver", language.name), &setting, &files, &language.support)?;
        let link = [format!("{}/calls.o", support.display()), "-Wl,--wrap=main,--allow-multiple-definition".into()];
        let mut setting = setting.with_folder("support", support.clone()).with_folder("precompiled", support);
        setting.variables =
            setting.variables.with_list("driver_link", target.interface.map_or(Vec::new(), |_| link.into()));
        if language.driver == Some(Driver::Java) {
            setting = self.with_java_libraries(setting, target)?;
        }
        Ok(setting)
    }

    /// The class path is the jars, then lib/'s own classes.
    fn with_java_libraries(&self, mut setting: Setting<'a>, target: &Target) -> Result<Setting<'a>> {
        let named =
            |ending| target.java_files.iter().map(|file| file.name.clone()).filter(move |name| name.ends_with(ending));
        let class_path = |folder: &Path| {
            let entries = named(".jar").map(|jar| folder.join(jar)).chain([folder.to_owned()]);
            entries.map(|entry| entry.display().to_string()).collect::<Vec<_>>().join(":")
        };
        if self.cache.root().to_string_lossy().contains(':') {
            return Err(fault!(
                "{}: a Java class path cannot hold a colon; rename that folder",
                self.cache.root().display()
            ));
        }
        let sources: Vec<String> = named(".java").map(|name| format!("./{name}")).collect();
        let words = if sources.is_empty() { &[][..] } else { &setting.language.build };
        let mut own = setting.clone();
        own.variables = own.variables.with("libraries", class_path(Path::new("."))).with_list("sources", sources);
        let folder = self.shared_folder(&target.lib_label, &own, &target.java_files, words)?;
        setting.variables = setting.variables.with("libraries", class_path(&folder));
        setting.read.push(folder);
        Ok(setting)
    }

    /// A fast path may only succeed, so it can never change a verdict or a message.
    fn compile_quickly(&self, setting: &Setting, staged: &Staged, folder: &Path) -> Option<()> {
        let language = setting.language;
        self.warmed.lock().ok()?.get(&language.id)?;
        if let Some(common) = &language.precompile {
            let header = &common.header;
            let files = [("all.h", "include"), (header, "include_next")].map(|(name, directive)| File {
                name: name.to_owned(),
                bytes: format!("#{directive} <{header}>\n").into(),
            });
            let precompiled = self.shared_folder(header, setting, &files, &common.build).ok()?;
            let setting = setting.clone().with_folder("precompiled", precompiled);
            return self.compile(&setting, &language.build, folder).ok()?.is_none().then_some(());
        }
        language.warm_build.first()?;
        let command = setting.command(&language.warm_build, Path::new("/"));
        let classes = self.warm_compilers.compile(self.sandbox, &Command { may_spawn: false, ..command }, staged)?;
        write_files(folder, classes.iter().map(|(name, bytes)| (name, bytes.as_slice()))).ok()
    }

    /// Unless `lasting`, the cache is neither read nor filled.
    pub fn build(&self, target: &Target, program: &Program, lasting: bool) -> Result<Build<'a>> {
        self.build_checked(target, program, lasting, true)
    }

    fn build_checked(&self, target: &Target, program: &Program, lasting: bool, test_first: bool) -> Result<Build<'a>> {
        let language = self.languages.get(&program.language)?;
        let staged = match stage(language, target, program) {
            Ok(staged) => staged,
            Err(words) => return Ok(Build::Rejected(text::visible(words))),
        };
        let mut setting = self.setting(language, target)?;
        let variables = setting.variables.with("main", &staged.main).with("entry", &staged.entry).with("dir", ".");
        setting.variables = variables.with_list("sources", staged.sources.clone());
        let folder = self.cache.folder(&self.key(target, program)?, lasting, |folder| {
            write_files(folder, staged.files.iter().map(|(name, bytes)| (name, bytes.as_slice())))?;
            if self.compile_quickly(&setting, &staged, folder).is_none()
                && let Some(words) = self.compile(&setting, &language.build, folder)?
            {
                if let Some(lack) = java::broken_promise(target, &target.java_files, program, &words) {
                    return Err(fault!("{lack}"));
                }
                if !test_first {
                    return Err(fault!("{words}"));
                }
                self.self_test(language)?;
                return write_files(folder, [(REJECTION, words.as_bytes())]);
            }
            make_executable(folder)
        })?;
        if folder.join(REJECTION).exists() {
            return Ok(Build::Rejected(fs::read_to_string(folder.join(REJECTION)).writing(&folder)?));
        }
        let Setting { toolchain, variables, read, .. } = setting.with_folder("dir", folder.clone());
        let file_names = staged
            .files
            .keys()
            .filter(|name| !name.starts_with("grader_"))
            .map(|name| base_name(name).into())
            .collect();
        Ok(Build::Ready(Arc::new(Executable {
            language,
            folder,
            file_names,
            toolchain,
            variables,
            read,
            is_script: false,
        })))
    }

    /// Proves the toolchain in the sandbox. It must pass before a student is blamed for a failed build or a crash.
    pub fn self_test(&self, language: &Language) -> Result<()> {
        let Some(test) = &language.self_test else { return self.toolchain(language).map(drop) };
        self.self_tests.get(&language.id, || {
            self.toolchain(language)?;
            let failed = |cause: &str| {
                fault!("{} fails its self-test; {}\n{}", language.name, language.install, cause.trim_end())
            };
            let files = vec![Source { name: test.file.clone(), text: test.source.clone() }];
            let executable = match self.build_checked(
                &Target::default(),
                &Program { language: language.id.clone(), files },
                false,
                false,
            ) {
                Ok(Build::Ready(executable)) => executable,
                Ok(Build::Rejected(words)) => return Err(failed(&words)),
                Err(error) => return Err(failed(&error.to_string())),
            };
            let command = executable.command(Mode::Stdio, Limits { memory_mib: 256, ..COMPILE }, &[]);
            let run = self.sandbox.run(&command, b"echo\n", executable.streams(Mode::Stdio))?;
            match run.facts.ending {
                Ending::Exited(0) if run.stdout.trim_ascii() == b"echo" => Ok(()),
                ending => Err(failed(&format!("{ending:?}\n{}", text::excerpt(&run.log, 1000)))),
            }
        })
    }
}
