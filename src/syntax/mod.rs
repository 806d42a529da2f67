//! Reads source code with tree-sitter: its outline, its functions and loops, its tokens and its colours.
//!
//! It names no language. Each language's folder supplies a [`Grammar`], whose query file says which nodes are what.

mod capture;
pub mod colours;
mod cut;
mod declarations;
mod grammar;
mod layout;
mod links;
mod outline;
mod scopes;
pub mod shape;
mod signatures;
#[cfg(test)]
mod tests;
pub mod tree;

pub use capture::{Capture, Captures};
pub use cut::with_only_tests;
pub use grammar::{EntryPoint, Grammar, LazyQuery};
pub use layout::is_same_code;
pub use outline::{Declared, Main, Outline};
pub use scopes::{Scope, scopes};
pub use signatures::Signature;
pub use tree::Parsed;
