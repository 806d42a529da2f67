//! Reads source code with tree-sitter: its outline, its functions and loops, its tokens and its colours.
//!
//! It names no language. Each language's folder supplies a [`Grammar`], whose query file says which nodes are what.

mod capture;
pub mod colours;
mod declarations;
mod grammar;
mod layout;
mod links;
mod outline;
mod scopes;
mod select_tests;
pub mod shape;
mod signatures;
#[cfg(test)]
mod tests;
pub mod tree;

pub use capture::{Capture, Captures};
pub use grammar::{EntryPoint, Grammar, LazyQuery};
pub use layout::is_same_code;
pub use outline::{Declared, Main, Outline};
pub use scopes::{Scope, scopes};
pub use select_tests::with_only_chosen_tests;
pub use signatures::Signature;
pub use tree::Parsed;
