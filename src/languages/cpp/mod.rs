//! Support for C++. For a problem with an `[interface]`, generated glue is appended to the student's main file. Much of
//! the rest is shared with C.

mod frameworks;
mod glue;
pub mod handout;
pub mod rules;
mod snippet;
mod suite;
pub mod syntax;
mod undefined;
mod units;

use super::{
    Modules,
    built_in::{BuiltIn, Calls, Exceptions, SupportFiles},
    c::{self, CALLS, CRASH},
    framework::TestFramework,
    snippet::SnippetSyntax,
    starter::StarterSpec,
};
use crate::{
    build::{Builder, Target, compile::CommandContext, stacks::StackReader, stage::Staging},
    error::Result,
    handout::SelfCheck,
    model::{Program, Source},
    problem::{Problem, interface::Wanted},
    rules::Vocabulary,
    source::SourceFile,
    syntax::Grammar,
};
use syntax::GRAMMAR;

/// The built-in support for C++. It also builds the suites of C.
pub struct Cpp;

static MODULES: Modules = Modules {
    has_overloads: true,
    ..c::MODULES
};

impl BuiltIn for Cpp {
    fn doubt_about_build(&self, program: &Program, errors: &str) -> Option<String> {
        c::C.doubt_about_build(program, errors)
    }

    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["g++"]
    }

    fn calls(&self) -> Option<&'static dyn Calls> {
        Some(&Cpp)
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &frameworks::FRAMEWORKS
    }

    fn stack_reader(&self) -> Option<StackReader> {
        Some(StackReader::Addresses)
    }

    fn prepare<'a>(
        &self,
        builder: &Builder<'a>,
        setting: CommandContext<'a>,
        target: &Target,
    ) -> Result<CommandContext<'a>> {
        c::native::prepare(builder, setting, target)
    }

    fn correct_paths(&self, sources: &mut [Source], others: &[&str]) {
        c::correct_includes(sources, others);
    }

    fn lacking_library(&self, target: &Target, _: &Program, errors: &str) -> Option<String> {
        c::native::lacking_gmp(target, errors)
    }

    fn may_lack_return(&self, source: &str) -> bool {
        c::returns::may_lack_return(&GRAMMAR, source)
    }

    fn compiler_names(&self) -> &'static [&'static str] {
        &["c++", "g++"]
    }

    fn leaking_program(&self) -> Option<&'static str> {
        Some(c::native::LEAKING_PROGRAM)
    }

    /// A `.C` file may well be C, since Windows ignores the case of an extension.
    fn other_language_of(&self, file: &SourceFile, wanted: &Wanted) -> Option<&'static str> {
        (file.name.ends_with(".C") && !c::native::includes_cpp(file) && wanted.class().is_none())
            .then_some("c")
    }

    fn check_flags(&self, flags: &[String], problem: &Problem) -> Option<String> {
        let is_too_old =
            |flag: &String| flag.ends_with("++98") || flag.ends_with("++03") || flag == "-ansi";
        (problem.task.interface().is_some() && flags.iter().any(is_too_old))
            .then(|| "an [interface] needs C++11 or later; correct [flags]".into())
    }

    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn stdio_starter(&self) -> &'static str {
        "#include <iostream>\n\nint main() {\n}\n"
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn support_files(&self) -> SupportFiles {
        &[
            CRASH,
            CALLS,
            ("calls.h", c::CALLS_HEADER),
            ("calls.cpp", include_str!("driver/calls.cpp")),
        ]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        let Some(interface) = staging.interface else {
            return Ok(());
        };
        let code = staging.code(&GRAMMAR);
        staging.check_class(&code)?;
        let macros = code.0.iter().flat_map(|(_, outline)| &outline.macros);
        let undefined = macros
            .filter(|name| !name.is_empty() && !name.starts_with('_'))
            .map(|name| format!("#undef {name}\n"));
        let writer = glue::Writer {
            interface,
            code: &code,
            student_file_count: staging.student_file_count,
        };
        let glue = String::from_iter(undefined) + &writer.text();
        staging
            .staged
            .files
            .insert("grader_driver.hpp".into(), glue.into_bytes());
        c::append_glue(
            staging,
            "grader_driver.hpp",
            "grader_main.cpp",
            "#include <string>\n#include <vector>\n",
        );
        Ok(())
    }
}

impl Calls for Cpp {
    fn starter(&self, start: &StarterSpec) -> String {
        snippet::starter(start)
    }

    fn snippet_syntax(&self) -> &'static dyn SnippetSyntax {
        &Cpp
    }

    fn exceptions(&self) -> Exceptions {
        Exceptions::Named
    }

    fn forbidden_names(&self) -> &'static str {
        snippet::RESERVED
    }

    fn calls_only_support_files(&self) -> &'static [&'static str] {
        &["calls.c", "calls.cpp"]
    }
}
