//! Rust: generated glue is a module of the student's crate.

pub mod glue;

use super::dialect::{Dialect, SupportFiles};
use super::stage::{Staging, path_to_class};
use crate::{
    model::Source,
    problem::interface::Interface,
    syntax::{Grammar, Outline},
};

pub struct Rust;

impl Dialect for Rust {
    fn grammar(&self) -> Grammar {
        Grammar::Rust
    }

    fn support_files(&self) -> SupportFiles {
        &[]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        if let Some(interface) = staging.interface {
            let glue = add_driver(&mut staging.sources[0], interface)?;
            staging
                .staged
                .files
                .insert("grader_driver.rs".into(), glue.into_bytes());
        }
        Ok(())
    }
}

fn add_driver(source: &mut Source, interface: &Interface) -> Result<String, String> {
    let class = format!("crate{}", path_to_class(Grammar::Rust, source, interface)?);
    for main in Outline::of(Grammar::Rust, &source.text).mains.iter().rev() {
        source.text.insert_str(main.offset, "students_");
    }
    let up = "../".repeat(source.name.matches('/').count());
    source.text += &format!(
        "\n#[path = \"{up}grader_driver.rs\"] mod grader_driver; use grader_driver::main;\n"
    );
    Ok(glue::dispatch(interface, &class))
}
