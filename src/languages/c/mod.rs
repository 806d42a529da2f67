//! Support for C. For a problem with an `[interface]`, generated glue is appended to the student's main file, and is
//! written to match their own signatures.

pub mod frameworks;
mod glue;
pub mod handout;
mod includes;
pub mod native;
pub mod returns;
pub mod rules;
mod snippet;
pub mod syntax;

use super::{
    Language, Linking, Modules,
    built_in::{BuiltIn, Calls, Exceptions, ProjectFiles, SupportFiles},
    file_kinds,
    framework::TestFramework,
    snippet::SnippetSyntax,
    starter::StarterSpec,
};
use crate::{
    build::{Builder, Target, compile::CommandContext, stacks::StackReader, stage::Staging},
    error::Result,
    file_name::extension,
    handout::SelfCheck,
    model::{Program, Source},
    problem::interface::{Interface, Method, Type, Wanted},
    rules::Vocabulary,
    source::SourceFile,
    syntax::{Grammar, Outline},
    text::pattern,
};
use syntax::GRAMMAR;

pub use includes::correct_includes;

/// The support file that prints a call stack when a native program crashes. C++ and Rust link it too.
pub const CRASH: (&str, &str) = ("crash.c", include_str!("driver/crash.c"));

/// The support file that reads calls and prints their results.
pub const CALLS: (&str, &str) = ("calls.c", include_str!("driver/calls.c"));
pub const CALLS_HEADER: &str = include_str!("driver/calls.h");

/// The built-in support for C.
pub struct C;

pub const MODULES: Modules = Modules {
    linking: Linking::Headers,
    imported_file: |source, import| {
        source
            .contains(&format!("\"{import}\""))
            .then(|| import.into())
    },
    alias: |path| file_kinds::is_header(path).then(|| format!("#include \"{path}\"\n")),
    not_found: &[r"fatal error: (\S+): No such file"],
    ..Modules::PLAIN
};

impl BuiltIn for C {
    /// Asks the TA if the code calls one of the `_s` functions that only Microsoft's compiler has.
    fn doubt_about_build(&self, _: &Program, errors: &str) -> Option<String> {
        let lacked = pattern(
            r"(reference to|function|error:) \W((f|s)?scanf|s?printf|gets|fopen|str(n?cpy|n?cat|tok)|memcpy)_s\b",
        );
        let doubt = "the code calls a function such as scanf_s, which only Microsoft's compiler has; try it without the `_s`, and set the score";
        lacked.is_match(errors).then(|| doubt.into())
    }

    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["gcc", "libc6-dev"]
    }

    fn calls(&self) -> Option<&'static dyn Calls> {
        Some(&C)
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &frameworks::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            library_endings: &["so"],
            ..ProjectFiles::NONE
        }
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
        native::prepare(builder, setting, target)
    }

    fn correct_paths(&self, sources: &mut [Source], others: &[&str]) {
        correct_includes(sources, others);
    }

    fn lacking_library(&self, target: &Target, _: &Program, errors: &str) -> Option<String> {
        native::lacking_gmp(target, errors)
    }

    fn may_lack_return(&self, source: &str) -> bool {
        returns::may_lack_return(&GRAMMAR, source)
    }

    fn compiler_names(&self) -> &'static [&'static str] {
        &["cc", "gcc"]
    }

    fn leaking_program(&self) -> Option<&'static str> {
        Some(native::LEAKING_PROGRAM)
    }

    fn other_language_of(&self, file: &SourceFile, _: &Wanted) -> Option<&'static str> {
        native::includes_cpp(file).then_some("cpp")
    }

    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn stdio_starter(&self) -> &'static str {
        "#include <stdio.h>\n\nint main(void) {\n    return 0;\n}\n"
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn support_files(&self) -> SupportFiles {
        &[CRASH, CALLS, ("calls.h", CALLS_HEADER)]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        let Some(interface) = staging.interface else {
            wrap_void_main(&mut staging.sources);
            return Ok(());
        };
        let glue = glue::write(interface, &staging.code(&GRAMMAR));
        append_glue(staging, glue.file, "grader_main.c", "");
        staging.staged.glue = Some(glue);
        Ok(())
    }
}

impl Calls for C {
    fn starter(&self, start: &StarterSpec) -> String {
        snippet::starter(start)
    }

    fn snippet_syntax(&self) -> &'static dyn SnippetSyntax {
        &C
    }

    fn cannot_take(&self, language: &Language, interface: &Interface) -> Option<&'static str> {
        let is_too_deep = |kind: &Type| {
            kind.item()
                .and_then(Type::item)
                .and_then(Type::item)
                .is_some()
        };
        let parts = || interface.records.iter().flat_map(|record| &record.parts);
        // An edited copy of the definition may link no driver.
        if !language.build.iter().any(|word| word == "{driver_link}") {
            Some("a class or functions")
        } else if interface.class.is_some() {
            Some("a class")
        } else if interface.uses(|kind| matches!(kind, Type::Map(..))) {
            Some("a map")
        } else if interface
            .methods
            .iter()
            .flat_map(Method::kinds)
            .any(is_too_deep)
        {
            Some("an array of three dimensions")
        } else {
            parts()
                .any(|part| part.kind.item().is_some())
                .then_some("a record with an array in it")
        }
    }

    fn exceptions(&self) -> Exceptions {
        Exceptions::None
    }

    fn calls_only_support_files(&self) -> &'static [&'static str] {
        &["calls.c"]
    }
}

/// Renames a `void main()`, and adds a `main` that calls it and returns 0. The exit status would otherwise be whatever
/// was left in a register.
fn wrap_void_main(sources: &mut Vec<Source>) {
    const CALLER: &str = "void students_main();\nint main(int count, char **words) { students_main(count, words); return 0; }\n";
    let mains = Outline::parse(&GRAMMAR, &sources[0].text).mains;
    if mains.iter().any(|main| main.is_void) {
        mains
            .iter()
            .rev()
            .for_each(|main| sources[0].text.insert_str(main.offset, "students_"));
        sources.push(Source {
            name: "grader_main.c".into(),
            text: CALLER.into(),
        });
    }
}

/// Includes the file `glue` at the end of the main file, so that the student's code compiles just as it did for them.
///
/// If the main file is a header, it must stay as it is, since other files include it too. A new main file named `unit`
/// then includes it, after the text `opening`.
pub fn append_glue(staging: &mut Staging, glue: &str, unit: &str, opening: &str) {
    let sources = &mut staging.sources;
    if extension(&sources[0].name).starts_with('h') {
        let text = format!("{opening}#include \"{}\"", sources[0].name);
        sources.insert(
            0,
            Source {
                name: unit.into(),
                text,
            },
        );
    }
    sources[0].text += &format!("\n\n#include \"{glue}\"\n");
}
