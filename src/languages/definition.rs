//! Reads the definitions of languages: the built-in ones, and those in a workspace's `languages/` folder.

use std::{collections::BTreeMap, fmt, fs, path::Path, sync::LazyLock};

use serde::Deserialize;

use super::{BUILT_IN, BuiltIn, Calls, Linking, Modules};
use crate::{
    build::{precompile, template, toolchain},
    error::{Result, fault, suggest, usage},
    file_name::extension,
    syntax::{EntryPoint, Grammar, Outline},
    text,
};

/// A language's definition: its file extensions, and the commands that build and run its programs.
///
/// It is read from one TOML file, and docs/reference/languages.md describes the keys that have no comment here.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// The name of the definition's file, without `.toml`.
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    pub companions: Vec<String>,
    pub install: String,
    /// The built-in language whose syntax, driver and frameworks it has.
    pub driver: Option<Driver>,
    pub program: Option<String>,
    /// A shell script in place of the look-up of `program`. It runs outside the sandbox, and fails if the toolchain is
    /// not installed. Each `name=value` line that it prints becomes a placeholder. These names mean more:
    ///
    /// - `version` is shown by `grader doctor`.
    /// - `read` and `build_read` are paths that programs and builds may read.
    /// - `prefix` is a folder that the toolchain is installed under. Runs may read of it what any account could.
    /// - `path` is a folder for the runs' `PATH`.
    /// - `file` is a file that changes with an upgrade, which makes cached builds and results stale.
    /// - `binary` is a program or library whose shared libraries may be read, as those of a `file` may.
    pub probe: Option<String>,
    pub read: Vec<String>,
    /// The command that builds the driver, once for all hand-ins.
    pub support: Vec<String>,
    pub build: Vec<String>,
    /// The command of a compiler that stays running. A build that fails there is done again with `build`.
    pub warm_build: Vec<String>,
    pub run: Vec<String>,
    /// The command of a runtime that tries all of one student's cases, and may only award passes.
    pub shared_run: Vec<String>,
    /// A command that turns the addresses of a crash or a timeout, which are appended to it, into lines.
    pub locate: Vec<String>,
    /// Flags for a second build, where only that can tell a timeout's line.
    pub sampling_flags: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub lists: BTreeMap<String, Vec<String>>,
    pub stack: Option<u64>,
    pub memory_overhead: u64,
    pub out_of_memory: Vec<String>,
    pub machine_faults: Vec<String>,
    /// Texts that mark the line of standard error on which the runtime's crash report starts.
    pub crash_starts: Vec<String>,
    pub exceptions: Vec<String>,
    /// The `header` that holds all others, and the `build` command that precompiles `all.h` as `{header}.gch`.
    pub precompile: Option<precompile::Precompile>,
    pub self_test: Option<SelfTest>,
}

/// What stands for the language of a hand-in that only a course's own checker can read, such as SQL queries. It has no
/// extensions and no commands.
pub static PLAIN_TEXT: LazyLock<Language> = LazyLock::new(|| Language {
    id: "text".into(),
    name: "text".into(),
    program: Some("sh".into()),
    ..Language::default()
});

/// The value of `driver` in a definition.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Driver(&'static dyn BuiltIn);

impl TryFrom<String> for Driver {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let ids = Vec::from_iter(BUILT_IN.iter().map(|language| language.grammar().id));
        match ids.iter().position(|known| *known == id) {
            Some(index) => Ok(Self(BUILT_IN[index])),
            None => Err(format!(
                "there is no built-in language `{id}`; {}",
                suggest(&id, &ids)
            )),
        }
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.grammar().fmt(f)
    }
}

/// A program that prints the word that it reads, which proves that the toolchain works.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfTest {
    pub file: String,
    pub source: String,
}

impl Language {
    /// Parses and checks a definition. `origin` names the file in errors.
    fn parse(id: &str, source: &str, origin: &Path) -> Result<Self> {
        let place = origin.display();
        let mut language: Self =
            toml::from_str(source).map_err(|error| usage!("{place}: {error}"))?;
        language.id = id.to_owned();
        if language.name.is_empty() {
            language.name = id.to_owned();
        }
        for extension in language
            .extensions
            .iter_mut()
            .chain(&mut language.companions)
        {
            *extension = extension.trim_start_matches('.').to_owned();
        }
        // The program's files need not lie in its working folder.
        for word in language
            .run
            .iter_mut()
            .filter(|word| *word == "{main}" || word.starts_with("./"))
        {
            *word = format!("{{dir}}/{}", word.trim_start_matches("./"));
        }
        if language.extensions.is_empty() || language.run.is_empty() {
            return Err(usage!(
                "{place}: a language needs `extensions` and `run`, such as [\"rb\"] and [\"ruby\", \"{{main}}\"]"
            ));
        }
        if language.memory_overhead.max(language.stack.unwrap_or(0)) > 65_536 {
            return Err(usage!(
                "{place}: `stack` and `memory_overhead` are in MiB, 65536 at most"
            ));
        }
        Ok(language)
    }

    /// Returns the code that supports this language, if its `driver` names a built-in language.
    pub fn built_in(&self) -> Option<&'static dyn BuiltIn> {
        Some(self.driver?.0)
    }

    /// Whether it has the same built-in support as the language with this id.
    pub fn is_based_on(&self, id: &str) -> bool {
        self.grammar().is_some_and(|grammar| grammar.id == id)
    }

    pub fn grammar(&self) -> Option<&'static Grammar> {
        Some(self.built_in()?.grammar())
    }

    pub fn modules(&self) -> &'static Modules {
        self.built_in().map_or(&Modules::PLAIN, BuiltIn::modules)
    }

    pub fn linking(&self) -> Linking {
        self.modules().linking
    }

    /// Returns its driver for problems with an `[interface]`, if it has one.
    pub fn calls(&self) -> Option<&'static dyn Calls> {
        self.built_in()?.calls()
    }

    /// Whether its programs are known to start at their first line, and not in a `main`.
    pub fn is_script(&self) -> bool {
        self.grammar()
            .is_some_and(|grammar| grammar.entry_point == EntryPoint::Script)
    }

    /// Whether no method of an interface can have this name in it.
    pub fn forbids_name(&self, name: &str) -> bool {
        let names = self.calls().map_or("", Calls::forbidden_names);
        names.split_whitespace().any(|word| word == name)
    }

    /// Parses a source into an outline, which is empty for a language without a grammar.
    pub fn outline(&self, text: &str) -> Outline {
        self.grammar()
            .map(|grammar| Outline::parse(grammar, text))
            .unwrap_or_default()
    }

    /// The options in its commands to build and to run, but for those that depend on the machine.
    pub fn fixed_options(&self) -> [Vec<String>; 2] {
        [&self.build, &self.run].map(|command| {
            let mut options = template::Variables::default().fill_command(command, &self.lists);
            options.retain(|word| word.starts_with('-') && !word.contains('{'));
            options
        })
    }

    pub fn is_installed(&self) -> bool {
        toolchain::probe(self, None).is_ok()
    }

    pub fn has_sanitizers(&self) -> bool {
        self.built_in().and_then(BuiltIn::leaking_program).is_some()
    }

    pub fn has_self_test(&self) -> bool {
        self.self_test.is_some()
    }

    /// Whether several cases may run in one process. A language that can fork its runs does that instead.
    pub fn can_share(&self) -> bool {
        self.announces_ready() && !self.can_fork() && !self.shared_run.is_empty()
    }

    /// Given the command `run`, returns the command that starts a parent process which forks such runs, if there is
    /// one.
    pub fn parent(&self, run: &[String]) -> Option<Vec<String>> {
        self.built_in()?.parent(run)
    }

    pub fn can_fork(&self) -> bool {
        self.parent(&self.run).is_some()
    }

    /// Whether its driver says "ready" before the student's code runs.
    pub fn announces_ready(&self) -> bool {
        self.built_in().is_some_and(BuiltIn::announces_ready)
    }

    /// Whether a name from a problem or a Kattis package means this language. A Kattis name may end in a version or a
    /// library, as in `python3numpy`.
    pub fn is_called(&self, code: &str) -> bool {
        let code = ["numpy", "algs4", "gmp"]
            .into_iter()
            .find_map(|library| code.strip_suffix(library))
            .unwrap_or(code);
        code.eq_ignore_ascii_case(&self.id)
            || code.eq_ignore_ascii_case(&self.name)
            || code == format!("{}3", self.id)
    }

    /// Whether a file has one of the `companions` extensions, as a header does.
    pub fn accompanies(&self, file_name: &str) -> bool {
        self.companions
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension(file_name)))
    }
}

/// All languages of a workspace. Its own come first, and replace built-in ones of the same id.
#[derive(Debug)]
pub struct Languages(Vec<Language>);

impl Languages {
    /// Reads each `.toml` file in `folder`, which need not exist, and adds the built-in languages.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut paths: Vec<_> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        let mut languages = Vec::new();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if let Some(id) = name.strip_suffix(".toml").filter(|id| !id.starts_with('.')) {
                languages.push(Language::parse(id, &text::read(&path)?, &path)?);
            }
        }
        Self::with_built_in(languages)
    }

    pub(super) fn with_built_in(mut languages: Vec<Language>) -> Result<Self> {
        for built_in in BUILT_IN {
            let id = built_in.grammar().id;
            if languages.iter().all(|known| known.id != id) {
                languages.push(Language::parse(id, built_in.definition(), Path::new(id))?);
            }
        }
        Ok(Self(languages))
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub fn get(&self, id: &str) -> Result<&Language> {
        let mut all = self.0.iter().chain([&*PLAIN_TEXT]);
        let found = all.find(|language| language.id == id);
        found
            .ok_or_else(|| fault!("the language {id} is not defined here; add languages/{id}.toml"))
    }

    /// Finds a source's language by its extension. An exact match wins, since `.C` is C++, and then any letter case
    /// will do.
    pub fn of_file(&self, name: &str) -> Option<&Language> {
        let find = |same: fn(&str, &str) -> bool| {
            self.0.iter().find(|language| {
                language
                    .extensions
                    .iter()
                    .any(|known| same(known, extension(name)))
            })
        };
        find(|known, given| known == given).or_else(|| find(str::eq_ignore_ascii_case))
    }

    /// As [`Self::of_file`], but a header counts as its language's.
    pub fn of_source(&self, name: &str) -> Option<&Language> {
        self.of_file(name)
            .or_else(|| self.0.iter().find(|language| language.accompanies(name)))
    }
}
