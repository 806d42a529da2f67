//! Any other framework, by the suite's own commands.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Bench, Built, Found, Launch, Tester};
use crate::{
    error::{Result, fault},
    language::{
        Builder,
        build::{make_executable, write_files},
        compile::Setting,
        sanitize,
        toolchain::Toolchain,
    },
    problem::{
        File,
        suite::{Commands, Framework},
    },
};

pub struct OwnCommands;

fn commands(framework: &Framework) -> Result<&Commands> {
    match framework {
        Framework::Other(commands) => Ok(commands),
        known => Err(fault!("{} has no commands of its own", known.name())),
    }
}

/// A compiler for each of these names that adds the sanitizers, whatever a Makefile says.
fn sanitizing_compilers(bench: &Bench) -> Result<PathBuf> {
    let script = |name: &str| {
        let real = bench
            .setting
            .toolchain
            .resolve(vec![name.to_owned()])
            .remove(0);
        let text = format!(
            "#!/bin/sh\nexec {} \"$@\" -no-pie {}\n",
            shlex::try_quote(&real).ok()?,
            sanitize::FLAGS.join(" ")
        );
        real.contains('/').then(|| File {
            name: name.into(),
            bytes: text.into(),
        })
    };
    let files = Vec::from_iter(["cc", "c++", "gcc", "g++"].into_iter().filter_map(script));
    bench
        .builder
        .shared_folder("the sanitizing compilers", &bench.setting, &files, &[])
}

impl Tester for OwnCommands {
    fn find(
        &self,
        _: &Builder,
        setting: &Setting,
        framework: &Framework,
        _: &[&File],
    ) -> Result<Found> {
        let Commands {
            build,
            run,
            run_one,
            ..
        } = commands(framework)?;
        let mut found = Found::default();
        for name in [build, run, run_one]
            .into_iter()
            .filter_map(|words| words.first())
            .filter(|name| !name.contains('/'))
        {
            let path = setting.toolchain.resolve(vec![name.clone()]).remove(0);
            if path == *name {
                return Err(fault!(
                    "the suite's command {name} is not installed; install it, or write ./{name} for a file of the suite's"
                ));
            }
            found.paths.push(path.into());
        }
        Ok(found)
    }

    /// The commands may use the languages of the suite's files, and the system's other programs.
    fn prepare(&self, bench: &mut Bench) -> Result<()> {
        let builder = bench.builder;
        let mut toolchain = Toolchain::clone(&bench.setting.toolchain);
        let mut languages = Vec::from_iter(
            bench
                .suite
                .files
                .iter()
                .filter_map(|file| builder.languages.of_file(&file.name)),
        );
        languages.dedup_by_key(|language| &language.id);
        for other in languages
            .into_iter()
            .flat_map(|language| builder.toolchain(language))
        {
            toolchain
                .build_read
                .extend(other.read.iter().chain(&other.build_read).cloned());
            toolchain.path.splice(0..0, other.path.first().cloned());
        }
        let shared = ["/usr/share", "/usr/local/share", "/etc/alternatives"].map(PathBuf::from);
        toolchain
            .build_read
            .extend(shared.into_iter().filter(|folder| builder.may_open(folder)));
        toolchain
            .build_read
            .extend(bench.found.paths.iter().cloned());
        if bench.target.sanitizes(bench.setting.language) {
            let compilers = sanitizing_compilers(bench)?;
            toolchain.path.insert(0, compilers.clone());
            toolchain.build_read.push(compilers);
        }
        bench.setting.toolchain = Arc::new(toolchain);
        bench.setting.flags.clear();
        Ok(())
    }

    fn build(&self, bench: &Bench, folder: &Path) -> Result<Built> {
        let Commands { build, run, .. } = commands(&bench.suite.framework)?;
        write_files(
            folder,
            bench
                .own
                .iter()
                .map(|file| (&file.name, file.text.as_bytes())),
        )?;
        write_files(
            folder,
            bench
                .staff()
                .into_iter()
                .map(|file| (&file.name, file.bytes.as_slice())),
        )?;
        make_executable(folder)?;
        let is_there = || run[0].contains('/') && folder.join(&run[0]).is_file();
        let is_given = is_there();
        match bench.compile(&bench.setting, build, folder)? {
            // A build that also runs what it made fails here, since it may not make that executable.
            Some(words) if is_given || !is_there() => Ok(bench.rejected(words)),
            _ => Ok(Built {
                launches: vec![Launch {
                    file: String::new(),
                    words: run.clone(),
                }],
                unbuilt: Vec::new(),
            }),
        }
    }
}
