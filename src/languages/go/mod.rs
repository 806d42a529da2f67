//! Go. Programs and tests are built by the `go` command, as one module without dependencies.

mod rules;
mod suite;
mod syntax;
mod test_log;

use super::{
    BuiltIn, Linking, Modules,
    built_in::{ProjectFiles, SupportFiles},
    framework::TestFramework,
};
use crate::{
    build::Reuse,
    build::{Builder, Target, compile::CommandContext, stage::Staging, suite::words},
    error::Result,
    file_name::stem,
    model::{Program, Source},
    problem::File,
    rules::Vocabulary,
    syntax::Grammar,
    text::pattern,
};

static MODULES: Modules = Modules {
    linking: Linking::Packages,
    not_found: &[
        r"no required module provides package ([^\s;:]+)",
        r"package (\S+) is not in (?:GOROOT|std)",
    ],
    ..Modules::PLAIN
};

/// Fills `cache/` by building a test that imports the common packages. That also caches what `go vet` knows of them.
const FILL_CACHE: &str = r#"export GOCACHE="$PWD/cache" && "$0" mod init standard && "$0" test -c -o /dev/null && rm -f cache/trim.txt"#;

pub struct Go;

impl BuiltIn for Go {
    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn grammar(&self) -> &'static Grammar {
        &syntax::GRAMMAR
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn stdio_starter(&self) -> &'static str {
        "package main\n\nfunc main() {\n}\n"
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["golang-go"]
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &suite::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            configuration: &["go.mod", "go.sum", "go.work"],
            ..ProjectFiles::NONE
        }
    }

    fn support_files(&self) -> SupportFiles {
        &[("build.sh", include_str!("driver/build.sh"))]
    }

    /// Go comes without a compiled standard library, and compiling it for each student would take many seconds.
    fn prepare<'a>(
        &self,
        builder: &Builder<'a>,
        setting: CommandContext<'a>,
        _: &Target,
    ) -> Result<CommandContext<'a>> {
        let source = File {
            name: "standard_test.go".into(),
            bytes: include_str!("driver/standard_test.go").into(),
        };
        let shared_setting = CommandContext {
            is_shared: true,
            ..setting.clone()
        };
        let command = words(["sh", "-c", FILL_CACHE, "{go}"]);
        let folder = builder.shared_folder(
            "Go's standard library",
            Reuse::Anywhere,
            &shared_setting,
            &[source],
            &command,
        )?;
        Ok(setting.with_folder("libraries", folder))
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        // The go command ignores a file with such a name.
        for source in &mut staging.sources {
            if stem(&source.name).ends_with("_test") || stem(&source.name).starts_with('_') {
                let (folder, own) = source
                    .name
                    .split_at(source.name.rfind('/').map_or(0, |at| at + 1));
                source.name = format!("{folder}own{}.go", stem(own).replace('_', "-"));
            }
        }
        staging.staged.entry = module_path(&staging.sources)
            .unwrap_or("hand-in")
            .to_owned();
        Ok(())
    }

    /// Asks the TA if the code needs a newer Go, or has a name that the tests in its package have too. The student could
    /// not know of either.
    fn doubt_about_build(&self, _: &Program, errors: &str) -> Option<String> {
        // An old compiler knows nothing of what later ones added, so it cannot say that a newer one is needed.
        const NEWER: &str = r"requires go1\.|undefined: (min|max|clear) |cannot range over \S+ \((untyped int|(variable|value) of type int)|package (slices|maps|cmp|iter) is not in";
        let doubt = if pattern(NEWER).is_match(errors) {
            "the code needs a newer Go than this machine has; try it with the student's go.mod, and set the score"
        } else if pattern(r"_test\.go:\d+:\d+: (\w+ redeclared|other declaration)").is_match(errors)
        {
            "the code declares a name that the suite has too; rename yours, and grade again"
        } else {
            return None;
        };
        Some(doubt.into())
    }
}

/// The name of the student's module, as their imports of their own folders show it. Students seldom hand in `go.mod`.
fn module_path(sources: &[Source]) -> Option<&str> {
    let folders = sources
        .iter()
        .filter_map(|source| Some(source.name.rsplit_once('/')?.0));
    let strings = || {
        sources
            .iter()
            .flat_map(|source| source.text.lines())
            .flat_map(|line| line.split('"').skip(1).step_by(2))
    };
    let is_path = |module: &&str| {
        !module.is_empty()
            && module
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "-._/~".contains(letter))
    };
    let mut modules = folders.flat_map(|folder| {
        strings().filter_map(move |path| path.strip_suffix(folder)?.strip_suffix('/'))
    });
    modules.find(|module| is_path(module) && !module.starts_with(['.', '-', '/']))
}
