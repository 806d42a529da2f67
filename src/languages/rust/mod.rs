//! Rust: generated glue is a module of the student's crate.

mod glue;
pub mod handout;
pub mod rules;
mod snippet;
pub mod suite;
mod test_targets;

use super::{
    built_in::{BuiltIn, SupportFiles},
    c::CRASH,
    snippet::{Phrases, Start},
};
use crate::{build::stage::Staging, handout::SelfCheck, rules::Vocabulary, syntax::Grammar};

pub struct Rust;

impl BuiltIn for Rust {
    fn grammar(&self) -> Grammar {
        Grammar::Rust
    }

    fn starter(&self, start: &Start) -> String {
        snippet::starter(start)
    }

    fn empty_program(&self) -> &'static str {
        "fn main() {\n    let input = std::io::read_to_string(std::io::stdin()).unwrap();\n}\n"
    }

    fn phrases(&self) -> &'static dyn Phrases {
        &Rust
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn support_files(&self) -> SupportFiles {
        &[CRASH]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        let Some(interface) = staging.interface else {
            return Ok(());
        };
        let code = staging.code(Grammar::Rust);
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
