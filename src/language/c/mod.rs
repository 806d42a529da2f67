//! C.

use super::dialect::{Dialect, SupportFiles};
use super::stage::Staging;
use crate::{
    model::Source,
    syntax::{Grammar, Outline},
};

pub const CRASH: (&str, &str) = ("crash.c", include_str!("driver/crash.c"));

pub struct C;

impl Dialect for C {
    fn grammar(&self) -> Grammar {
        Grammar::C
    }

    fn support_files(&self) -> SupportFiles {
        &[CRASH]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        end_void_main_well(&mut staging.sources);
        Ok(())
    }

    fn takes_classes(&self) -> bool {
        false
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
