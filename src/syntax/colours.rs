//! Syntax highlighting: finds the ranges of a source that a report page should colour, using the grammar's highlight
//! query.

use std::{cmp::Reverse, ops::Range};

use super::{Grammar, tree};

/// The kinds of code that a page tells apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Colour {
    Comment,
    Text,
    Number,
    Keyword,
    Type,
    /// The name of a function or a class, where it is declared or called.
    Name,
}

/// The colour of a capture of a highlight query, such as `function.method`.
fn colour_of(capture: &str) -> Option<Colour> {
    Some(match capture.split('.').next()? {
        "comment" => Colour::Comment,
        "string" => Colour::Text,
        "number" => Colour::Number,
        "keyword" => Colour::Keyword,
        "type" => Colour::Type,
        "function" => Colour::Name,
        _ if capture == "constant.builtin" => Colour::Number,
        _ if capture == "variable.builtin" => Colour::Keyword,
        _ => return None,
    })
}

/// Returns the ranges to colour, in order and without overlaps.
pub fn colours(grammar: &'static Grammar, text: &str) -> Vec<(Range<usize>, Colour)> {
    let Some(tree) = tree::parse(grammar, text) else {
        return Vec::new();
    };
    let query = grammar.highlights.compiled(grammar);
    let coloured = |(node, index): (tree_sitter::Node, usize)| {
        Some((node.byte_range(), colour_of(query.capture_names()[index])?))
    };
    let mut found = Vec::from_iter(
        tree::captured(query, &tree, text)
            .into_iter()
            .filter_map(coloured),
    );
    found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    found.dedup_by(|(inner, _), (outer, _)| inner.start < outer.end);
    found
}

#[cfg(test)]
mod tests {
    use super::{Colour::*, *};

    #[test]
    fn each_language_has_its_words_coloured() {
        let sources = [
            (
                &crate::languages::python::syntax::GRAMMAR,
                "def f(x): return 'a' * 2 # b",
            ),
            (
                &crate::languages::java::syntax::GRAMMAR,
                "class A { int f() { return \"a\" + 2; } } // b",
            ),
            (
                &crate::languages::c::syntax::GRAMMAR,
                "int f() { return \"a\" + 2; } // b",
            ),
            (
                &crate::languages::cpp::syntax::GRAMMAR,
                "int f() { return \"a\" + 2; } /* b */",
            ),
            (
                &crate::languages::rust::syntax::GRAMMAR,
                "fn f() { return \"a\" + 2; } // b",
            ),
        ];
        for (grammar, text) in sources {
            let found = colours(grammar, text);
            let last = Vec::from_iter(found[found.len() - 5..].iter().map(|(_, colour)| *colour));
            assert_eq!(last, [Name, Keyword, Text, Number, Comment], "{text}");
            assert_eq!(&text[found[found.len() - 4].0.clone()], "return");
        }
    }
}
