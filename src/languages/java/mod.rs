//! Support for Java. Its driver finds the student's methods by reflection, so it needs no generated glue.

pub mod handout;
mod junit;
mod libraries;
mod placeholders;
pub mod rules;
mod snippet;
mod stacks;
mod staging;
mod suite;
pub mod syntax;

use super::{
    Linking, Modules,
    built_in::{BuiltIn, Calls, Exceptions, Packages, ProjectFiles, SupportFiles},
    framework::TestFramework,
    snippet::SnippetSyntax,
    starter::StarterSpec,
};
use crate::{
    build::{Builder, Target, compile::CommandContext, stacks::StackReader, stage::Staging},
    error::Result,
    handout::SelfCheck,
    model::{Program, Source},
    problem::{File, Problem},
    rules::Vocabulary,
    syntax::{Grammar, Outline},
};
use libraries::{library_files, missing_library_error};
use syntax::GRAMMAR;

/// The built-in support for Java.
pub struct Java;

static MODULES: Modules = Modules {
    linking: Linking::Classes,
    // A string can name a class only through reflection, or by starting a second JVM.
    loader_words: &["forName", "loadClass", "ProcessBuilder", "exec"],
    not_found: &[r"package (\S+) does not exist"],
    ..Modules::PLAIN
};

impl BuiltIn for Java {
    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["default-jdk-headless"]
    }

    fn calls(&self) -> Option<&'static dyn Calls> {
        Some(&Java)
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &suite::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            configuration: &[
                "pom.xml",
                "build.gradle",
                "settings.gradle",
                "junit-platform.properties",
                "*.jar",
            ],
            plugin_paths: &["META-INF/"],
            library_endings: &["jar"],
            compiled_endings: &["class"],
            build_folders: &[".gradle", "/target"],
        }
    }

    fn stack_reader(&self) -> Option<StackReader> {
        Some(StackReader::Printed(stacks::read))
    }

    fn library_files(&self, target: &Target) -> Vec<File> {
        library_files(target)
    }

    fn prepare<'a>(
        &self,
        builder: &Builder<'a>,
        setting: CommandContext<'a>,
        target: &Target,
    ) -> Result<CommandContext<'a>> {
        builder.with_java_libraries(setting, target)
    }

    fn lacking_library(&self, target: &Target, program: &Program, errors: &str) -> Option<String> {
        missing_library_error(target, &target.library_files, program, errors)
    }

    fn add_empty_main(&self, sources: &mut Vec<Source>) {
        sources.push(Source {
            name: "GraderMain.java".into(),
            text: "class GraderMain { public static void main(String[] words) {} }".into(),
        });
    }

    /// Asks the TA if javac cannot find a class that the hand-in has, which can happen only with packages.
    fn doubt_about_build(&self, program: &Program, errors: &str) -> Option<String> {
        let files = program.files.iter();
        let outlines = files.map(|file| Outline::parse(&GRAMMAR, &file.text));
        let packaged = outlines.filter(|outline| !outline.package.is_empty());
        let class = packaged.flat_map(|outline| outline.types).find(|class| {
            let is_missed = |kind| errors.contains(&format!("symbol: {kind} {} ", class.name));
            class.scopes.is_empty() && (is_missed("class") || is_missed("variable"))
        })?;
        Some(format!(
            "the compiler does not find class {}, although the hand-in has it, so the code may build only in the student's own layout; try it there, and set the score",
            class.name
        ))
    }

    fn more_packages(&self, problem: &Problem) -> Packages {
        let promises_json = problem
            .task
            .libraries
            .iter()
            .any(|library| library.package == "org.json.simple");
        Packages {
            system: Vec::from_iter(promises_json.then_some("libjson-simple-java")),
            ..Packages::default()
        }
    }

    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn stdio_starter(&self) -> &'static str {
        "import java.util.Scanner;\n\npublic class Main {\n    public static void main(String[] args) {\n        Scanner in = new Scanner(System.in);\n    }\n}\n"
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn support_files(&self) -> SupportFiles {
        &[
            ("Driver.java", include_str!("driver/Driver.java")),
            ("Kind.java", include_str!("driver/Kind.java")),
            ("Parts.java", include_str!("driver/Parts.java")),
            ("Reader.java", include_str!("driver/Reader.java")),
            ("Writer.java", include_str!("driver/Writer.java")),
            ("Calls.java", include_str!("driver/Calls.java")),
            ("Compiler.java", include_str!("driver/Compiler.java")),
        ]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        staging::stage(staging)
    }

    fn announces_ready(&self) -> bool {
        true
    }
}

impl Calls for Java {
    fn starter(&self, start: &StarterSpec) -> String {
        snippet::starter(start)
    }

    fn snippet_syntax(&self) -> &'static dyn SnippetSyntax {
        &Java
    }

    fn speed(&self) -> u32 {
        3
    }

    fn exceptions(&self) -> Exceptions {
        Exceptions::Named
    }
}
