//! C++: generated glue follows the student's code.

mod frameworks;
mod glue;
pub mod handout;
pub mod rules;
mod snippet;
mod suite;
mod undefined;
mod units;

use super::{
    built_in::{BuiltIn, SupportFiles},
    c::{self, CALLS, CRASH},
    snippet::{Phrases, Start},
};
use crate::{build::stage::Staging, handout::SelfCheck, rules::Vocabulary, syntax::Grammar};

pub struct Cpp;

impl BuiltIn for Cpp {
    fn grammar(&self) -> Grammar {
        Grammar::Cpp
    }

    fn starter(&self, start: &Start) -> String {
        snippet::starter(start)
    }

    fn empty_program(&self) -> &'static str {
        "#include <iostream>\n\nint main() {\n}\n"
    }

    fn phrases(&self) -> &'static dyn Phrases {
        &Cpp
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
        let code = staging.code(Grammar::Cpp);
        staging.check_class(&code)?;
        let macros = code.0.iter().flat_map(|(_, outline)| &outline.macros);
        let undefined = macros
            .filter(|name| !name.is_empty() && !name.starts_with('_'))
            .map(|name| format!("#undef {name}\n"));
        let writer = glue::Writer {
            interface,
            code: &code,
            own_files: staging.own_files,
        };
        let glue = String::from_iter(undefined) + &writer.text();
        staging
            .staged
            .files
            .insert("grader_driver.hpp".into(), glue.into_bytes());
        c::follow_with(
            staging,
            "grader_driver.hpp",
            "grader_main.cpp",
            "#include <string>\n#include <vector>\n",
        );
        Ok(())
    }
}
