//! Support for Rust. For a problem with an `[interface]`, generated glue becomes a module of the student's crate.

mod frameworks;
mod glue;
pub mod handout;
mod libtest;
pub mod rules;
mod snippet;
pub mod suite;
pub mod syntax;
mod test_targets;

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Linking, Modules,
    built_in::{BuiltIn, Calls, Exceptions, ProjectFiles, SupportFiles},
    c::CRASH,
    framework::TestFramework,
    snippet::SnippetSyntax,
    starter::StarterSpec,
};
use crate::{
    build::{stacks::StackReader, stage::Staging},
    handout::SelfCheck,
    model::{Program, Source},
    rules::Vocabulary,
    syntax::Grammar,
    text::pattern,
};
use syntax::GRAMMAR;

/// The built-in support for Rust.
pub struct Rust;

static MODULES: Modules = Modules {
    linking: Linking::Imports,
    folder_file: Some("mod.rs"),
    roots: &["lib", "main"],
    loader_words: &["Command", "Path", "open", "exec"],
    imported_file: |source, import| {
        source
            .contains(&format!("mod {import};"))
            .then(|| format!("{import}.rs"))
    },
    not_found: &[
        r"can't find crate for `(\w+)`",
        r"(?:missing crate|undeclared crate or module|module or unlinked crate) `(\w+)`",
        r"file not found for module `(\w+)`",
    ],
    ..Modules::PLAIN
};

impl BuiltIn for Rust {
    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["rustc", "gcc", "libc6-dev"]
    }

    fn calls(&self) -> Option<&'static dyn Calls> {
        Some(&Rust)
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &frameworks::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            configuration: &["Cargo.toml", "Cargo.lock"],
            library_endings: &["rlib"],
            build_folders: &["/target"],
            ..ProjectFiles::NONE
        }
    }

    fn stack_reader(&self) -> Option<StackReader> {
        Some(StackReader::Addresses)
    }

    fn add_empty_main(&self, sources: &mut Vec<Source>) {
        if let Some(root) = sources.first_mut() {
            root.text += "\nfn main() {}\n";
        }
    }

    /// Asks the TA if the code needs a newer edition, which the student's Cargo project may have stated.
    fn doubt_about_build(&self, _: &Program, errors: &str) -> Option<String> {
        const DOUBT: &str = "the code needs Rust 2024, and the grader builds it as Rust 2021; try it with Cargo, and set the score";
        errors.contains("Rust 2024").then(|| DOUBT.into())
    }

    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn stdio_starter(&self) -> &'static str {
        "fn main() {\n    let input = std::io::read_to_string(std::io::stdin()).unwrap();\n}\n"
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    /// A thread's id changes with each run.
    fn tidy_crash_report(&self, report: &str) -> String {
        static NOISE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"thread '[^'\n]*' (\([0-9]+\) )?|.*RUST_BACKTRACE.*"));
        NOISE.replace_all(report, "").into_owned()
    }

    fn support_files(&self) -> SupportFiles {
        &[CRASH]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        let Some(interface) = staging.interface else {
            return Ok(());
        };
        let code = staging.code(&GRAMMAR);
        staging.check_class(&code)?;
        let (glue, start) = (glue::write(interface, &code), &mut staging.sources[0]);
        for main in code.0[0].1.mains.iter().rev() {
            start.text.insert_str(main.offset, "_students_");
        }
        let up = "../".repeat(start.name.matches('/').count());
        start.text += &format!(
            "\n#[path = \"{up}{}\"] #[allow(warnings)] #[macro_use] mod grader_driver; grader_main!();\n",
            glue.file
        );
        staging.staged.glue = Some(glue);
        Ok(())
    }
}

impl Calls for Rust {
    fn starter(&self, start: &StarterSpec) -> String {
        snippet::starter(start)
    }

    fn snippet_syntax(&self) -> &'static dyn SnippetSyntax {
        &Rust
    }

    fn exceptions(&self) -> Exceptions {
        Exceptions::Unnamed
    }
}
