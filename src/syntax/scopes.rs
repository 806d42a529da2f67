//! Finds the lines that each function and each loop of a source takes up.

use std::ops::RangeInclusive;

use super::{Capture, Grammar, Parsed, tree::Visit};

/// A function or a loop.
#[derive(Debug, PartialEq)]
pub struct Scope {
    /// Its lines, counted from 1. A function starts on the line of its name.
    pub lines: RangeInclusive<usize>,
    /// The function's name, or `None` for a loop.
    pub function: Option<String>,
}

/// Returns the source's functions and loops, each before those nested in it.
pub fn scopes(grammar: &'static Grammar, text: &str) -> Vec<Scope> {
    let mut scopes = Vec::new();
    let Some(parsed) = Parsed::new(grammar, text) else {
        return scopes;
    };
    parsed.walk(|Visit { node, captures, .. }| {
        let is_function = captures.has_any([Capture::Function, Capture::Constructor]);
        let name = is_function.then(|| parsed.name_of(node)).flatten();
        if name.is_some() || captures.has(Capture::Loop) {
            scopes.push(Scope {
                lines: name.unwrap_or(node).start_position().row + 1..=node.end_position().row + 1,
                function: name.map(|name| parsed.text_of(name).to_owned()),
            });
        }
    });
    scopes
}
