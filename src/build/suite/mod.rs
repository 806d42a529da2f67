//! Builds a hand-in with a problem's suite. Each framework's part is in its language's folder.

mod alone;
mod commands;
pub mod events;
pub mod framework;
mod messages;
mod running;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Build, Builder, Executable, Target, compile::Setting, stage::safe_path};
use crate::{
    cache::{Key, write_file},
    error::{AtPath, Result, fault},
    file_name::base_name,
    languages::{Language, file_kinds},
    model::{Hint, Program, Source},
    problem::{
        File,
        suite::{Framework, Suite},
    },
};

pub use commands::xml_files;
pub use framework::Runner;
pub use messages::blames;
pub use messages::{hint_for_build, lacking_name};
pub use running::{Harness, Launch, Protocol};

const OUTCOME: &str = ".outcome";

/// A framework as this machine or the problem has it.
#[derive(Debug, Clone, Default)]
pub struct Found {
    pub version: String,
    /// Its files outside the problem.
    pub paths: Vec<PathBuf>,
}

/// A file of tests that does not build with one hand-in.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unbuilt {
    pub file: String,
    pub words: String,
    /// What a student may be told in their place.
    pub hint: Hint,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Built {
    /// None, where nothing can run.
    pub launches: Vec<Launch>,
    pub unbuilt: Vec<Unbuilt>,
}

/// One hand-in on its way through one suite's build.
pub struct SuiteBuild<'b, 'a> {
    pub builder: &'b Builder<'a>,
    pub target: &'b Target<'b>,
    pub suite: &'b Suite,
    pub setting: Setting<'a>,
    pub found: Found,
    pub own: Vec<Source>,
    /// The folder of the student's data files.
    pub data: Option<PathBuf>,
    pub lasting: bool,
}

impl Framework {
    pub fn runner(&self) -> &'static dyn Runner {
        match self {
            Self::BuiltIn(framework) => framework.runner,
            Self::Other(_) => &commands::OwnCommands,
        }
    }
}

/// The suite's files, then those of `lib/` that neither the suite nor a student has.
fn staff_files<'t>(target: &Target<'t>, suite: &'t Suite) -> Vec<&'t File> {
    let is_taken = |lib: &File| {
        suite.files.iter().any(|own| own.name == lib.name)
            || suite
                .expected
                .iter()
                .any(|own| base_name(&own.name) == lib.name)
    };
    let lib = target
        .lib
        .iter()
        .map(|lib| &lib.file)
        .filter(|lib| !is_taken(lib));
    suite.files.iter().chain(lib).collect()
}

impl<'b> SuiteBuild<'b, '_> {
    /// With the staff's header for each that the student lacks.
    pub fn staff(&self) -> Vec<&'b File> {
        let is_lacking = |file: &&File| {
            !file_kinds::language_of(&file.name).is_some_and(Language::is_script)
                && self
                    .own
                    .iter()
                    .all(|own| base_name(&own.name) != base_name(&file.name))
        };
        let mut files = staff_files(self.target, self.suite);
        files.extend(self.suite.stand_ins.iter().filter(is_lacking));
        // A file of `lib/` that the reference has too fills in likewise.
        let lib = self.target.lib.iter().map(|lib| &lib.file);
        let is_new = |file: &&File| {
            files
                .iter()
                .all(|own| base_name(&own.name) != base_name(&file.name))
        };
        let lib = Vec::from_iter(lib.filter(|file| is_lacking(file) && is_new(file)));
        files.extend(lib);
        files
    }

    pub fn unbuilt(&self, file: &str, words: String) -> Unbuilt {
        Unbuilt {
            file: file.to_owned(),
            hint: hint_for_build(self.suite, self.setting.language, &self.own, &words),
            words,
        }
    }

    /// Where nothing can run.
    pub fn rejected(&self, words: String) -> Built {
        Built {
            launches: Vec::new(),
            unbuilt: vec![self.unbuilt("", words)],
        }
    }

    /// `None` where it built, else the compiler's words.
    pub fn compile(
        &self,
        setting: &Setting,
        words: &[String],
        folder: &Path,
    ) -> Result<Option<String>> {
        self.builder.compile(setting, words, folder, &self.own)
    }
}

pub fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

impl<'a> Builder<'a> {
    fn language_for(&self, framework: &Framework, handed_in: &str) -> Result<&'a Language> {
        let Some(id) = framework.language_id() else {
            return self.languages.get(handed_in);
        };
        let fitting = || {
            self.languages
                .all()
                .iter()
                .filter(|language| language.is_based_on(id))
        };
        let found = fitting()
            .find(|language| language.id == handed_in)
            .or(fitting().next());
        found.ok_or_else(|| {
            fault!(
                "no language here can run {}; give yours a `driver`",
                framework.name()
            )
        })
    }

    fn find(&self, language: &'a Language, target: &Target, suite: &Suite) -> Result<Found> {
        self.frameworks
            .get(&format!("{} {}", language.id, target.key), || {
                let setting = self.setting(language, target)?;
                suite.framework.runner().find(
                    self,
                    &setting,
                    &suite.framework,
                    &staff_files(target, suite),
                )
            })
    }

    /// Each framework's name, and its version or else what to install.
    pub fn frameworks(&self) -> Vec<(&'static str, Result<String>)> {
        let find = |framework: &Framework, file: File| {
            let setting = self.setting(self.language_for(framework, "")?, &Target::default())?;
            Ok(framework
                .runner()
                .find(self, &setting, framework, &[&file])?
                .version)
        };
        let mut rows = Vec::new();
        for framework in Framework::built_in() {
            for &(label, name, text) in framework.doctor_rows {
                let file = File {
                    name: name.into(),
                    bytes: text.into(),
                };
                rows.push((label, find(&Framework::BuiltIn(framework), file)));
            }
        }
        rows
    }

    /// Adds the framework, as far as that is not the toolchain or the problem.
    pub fn with_framework(
        &self,
        key: Key,
        target: &Target,
        suite: &Suite,
        program: &Program,
    ) -> Result<Key> {
        let language = self.language_for(&suite.framework, &program.language)?;
        let found = self.find(language, target, suite)?;
        let stamps = found
            .paths
            .iter()
            .flat_map(fs::metadata)
            .map(|about| (about.len(), about.modified().ok()));
        Ok(key
            .with(&self.toolchain(language)?.key)
            .with([u8::from(suite.is_framework_stated)])
            // A build is relocated only between paths of one length.
            .with(self.cache.area().as_os_str().len().to_le_bytes())
            .with_debug(&(&found, Vec::from_iter(stamps))))
    }

    pub fn build_with_suite(
        &self,
        target: &Target,
        suite: &Suite,
        program: &Program,
        lasting: bool,
    ) -> Result<Build<'a>> {
        let language = self.language_for(&suite.framework, &program.language)?;
        let own = program.files.iter().map(|file| Source {
            name: safe_path(&file.name),
            text: file.text.clone(),
        });
        let mut own = Vec::from_iter(own);
        if let Some(built_in) = language.built_in() {
            let others = suite
                .files
                .iter()
                .chain(target.lib.iter().map(|lib| &lib.file));
            built_in.correct_paths(&mut own, &Vec::from_iter(others.map(|file| &*file.name)));
        }
        let mut bench = SuiteBuild {
            builder: self,
            target,
            suite,
            setting: self.setting(language, target)?,
            found: self.find(language, target, suite)?,
            own,
            data: self.data_folder(program)?,
            lasting,
        };
        bench.setting.flags = target.flags(language, &bench.setting.variables);
        let runner = suite.framework.runner();
        runner.prepare(&mut bench)?;
        let folder = self
            .cache
            .folder(&self.key(target, program)?, lasting, |folder| {
                let built = runner.build(&bench, folder)?;
                if !built.unbuilt.is_empty() {
                    self.self_test(language)?;
                }
                write_file(
                    &folder.join(OUTCOME),
                    &serde_json::to_vec(&built).writing(folder)?,
                )
            })?;
        let built: Built =
            serde_json::from_slice(&fs::read(folder.join(OUTCOME)).writing(&folder)?)
                .writing(&folder)?;
        if built.launches.is_empty() {
            let told = built.unbuilt.into_iter().map(|unbuilt| unbuilt.words);
            return Ok(Build::Rejected(Vec::from_iter(told).join("\n")));
        }
        let harness = Harness::new(&bench, program, built);
        let Setting {
            toolchain,
            variables,
            read,
            ..
        } = bench.setting;
        Ok(Build::Ready(Arc::new(Executable {
            language,
            folder,
            sources: bench.own,
            to_rebuild: target.left_to_rebuild(language, program),
            spellings: Vec::new(),
            is_sanitized: target.sanitizes(language),
            lib: None,
            data: bench.data,
            is_traced: target.is_traced,
            harness: Some(harness),
            toolchain,
            variables,
            read,
        })))
    }
}
