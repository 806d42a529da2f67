//! The programming languages. Each is a TOML definition, and a built-in one also has a folder with code of its own.
//!
//! To add a built-in language, implement [`BuiltIn`] in a new folder and add it to [`BUILT_IN`].

pub mod built_in;
pub mod c;
pub mod cpp;
mod definition;
pub mod file_kinds;
pub mod framework;
mod go;
pub mod java;
mod javascript;
mod modules;
pub mod notebooks;
pub mod python;
pub mod rust;
pub mod snippet;
pub mod starter;

pub use built_in::{BuiltIn, Calls};
pub use definition::{Language, Languages, PLAIN_TEXT, SelfTest};
pub use modules::{Linking, Modules, SearchPath};

/// The built-in languages. Where two know one ending, the earlier wins.
pub static BUILT_IN: &[&dyn BuiltIn] = &[
    &java::Java,
    &python::Python,
    &cpp::Cpp,
    &c::C,
    &rust::Rust,
    &javascript::JavaScript,
    &go::Go,
];
