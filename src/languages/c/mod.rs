//! C: generated glue follows the student's code, and is written after their own signatures.

mod glue;
pub mod handout;
mod includes;
pub mod rules;
mod snippet;

use super::{
    built_in::{BuiltIn, SupportFiles},
    snippet::{Phrases, Start},
};
use crate::{
    build::stage::Staging,
    file_name::extension,
    handout::SelfCheck,
    model::Source,
    problem::interface::{Interface, Method, Type},
    rules::Vocabulary,
    syntax::{Grammar, Outline},
};

pub use includes::correct_includes;

pub const CRASH: (&str, &str) = ("crash.c", include_str!("driver/crash.c"));

pub const CALLS: (&str, &str) = ("calls.c", include_str!("driver/calls.c"));
pub const CALLS_HEADER: &str = include_str!("driver/calls.h");

pub struct C;

impl BuiltIn for C {
    fn grammar(&self) -> Grammar {
        Grammar::C
    }

    fn starter(&self, start: &Start) -> String {
        snippet::starter(start)
    }

    fn empty_program(&self) -> &'static str {
        "#include <stdio.h>\n\nint main(void) {\n    return 0;\n}\n"
    }

    fn phrases(&self) -> &'static dyn Phrases {
        &C
    }

    fn reserved_words(&self) -> &'static str {
        snippet::RESERVED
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
            end_void_main_well(&mut staging.sources);
            return Ok(());
        };
        let glue = glue::write(interface, &staging.code(Grammar::C));
        follow_with(staging, glue.file, "grader_main.c", "");
        staging.staged.glue = Some(glue);
        Ok(())
    }

    fn cannot_take(&self, interface: &Interface) -> Option<&'static str> {
        let is_too_deep = |kind: &Type| {
            kind.item()
                .and_then(Type::item)
                .and_then(Type::item)
                .is_some()
        };
        let parts = || interface.records.iter().flat_map(|record| &record.parts);
        if interface.class.is_some() {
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
}

/// `void main()` leaves whatever was in a register as the exit status, so another `main` calls it.
fn end_void_main_well(sources: &mut Vec<Source>) {
    const CALLER: &str = "void students_main();\nint main(int count, char **words) { students_main(count, words); return 0; }\n";
    let mains = Outline::of(Grammar::C, &sources[0].text).mains;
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

/// The glue goes after the student's code, which so compiles just as it did for them. A header stays as it is, since
/// other files include it too: a new file, `unit`, includes it after `opening`.
pub fn follow_with(staging: &mut Staging, glue: &str, unit: &str, opening: &str) {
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
