//! What each stretch of a source is, so that a page can colour it.

use std::ops::Range;

use tree_sitter::TreeCursor;

use super::{Grammar, tree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Colour {
    Comment,
    Text,
    Number,
    Keyword,
    Type,
    /// Of a function or a class, where it is declared or called.
    Name,
}

fn colour_at(cursor: &TreeCursor, above: &str) -> Option<Colour> {
    let node = cursor.node();
    let kind = node.kind();
    let is_word = || {
        kind.trim_start_matches('#')
            .starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let names_code = || match cursor.field_name() {
        Some("function") => true,
        Some("name" | "declarator") => ["function", "method", "class", "constructor"]
            .iter()
            .any(|start| above.starts_with(start)),
        _ => false,
    };
    Some(match kind {
        _ if !node.is_named() => return is_word().then_some(Colour::Keyword),
        "string" | "string_literal" | "raw_string_literal" | "char_literal"
        | "character_literal" | "system_lib_string" => Colour::Text,
        "integer" | "float" | "number_literal" | "float_literal" => Colour::Number,
        "true" | "false" | "none" | "null" | "null_literal" | "this" | "self" | "super"
        | "auto" | "mutable_specifier" => Colour::Keyword,
        "type_identifier"
        | "primitive_type"
        | "void_type"
        | "boolean_type"
        | "integral_type"
        | "floating_point_type" => Colour::Type,
        "identifier" | "field_identifier" if names_code() => Colour::Name,
        _ if kind.ends_with("comment") => Colour::Comment,
        _ if kind.ends_with("integer_literal") || kind.ends_with("point_literal") => Colour::Number,
        _ => return None,
    })
}

/// In order, and none inside another.
pub fn colours(grammar: Grammar, text: &str) -> Vec<(Range<usize>, Colour)> {
    let Some(tree) = tree::parse(grammar, text) else {
        return Vec::new();
    };
    let (mut cursor, mut above, mut found) = (tree.walk(), Vec::new(), Vec::new());
    loop {
        let node = cursor.node();
        match colour_at(&cursor, above.last().copied().unwrap_or_default()) {
            Some(colour) => found.push((node.byte_range(), colour)),
            None if cursor.goto_first_child() => {
                above.push(node.kind());
                continue;
            }
            None => {}
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return found;
            }
            above.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Colour::*, *};

    #[test]
    fn each_language_has_its_words_coloured() {
        let sources = [
            (Grammar::Python, "def f(x): return 'a' * 2 # b"),
            (
                Grammar::Java,
                "class A { int f() { return \"a\" + 2; } } // b",
            ),
            (Grammar::C, "int f() { return 'a' + 2; } // b"),
            (Grammar::Cpp, "int f() { return 'a' + 2; } /* b */"),
            (Grammar::Rust, "fn f() { return \"a\" + 2; } // b"),
        ];
        for (grammar, text) in sources {
            let found = colours(grammar, text);
            let last = Vec::from_iter(found[found.len() - 5..].iter().map(|(_, colour)| *colour));
            assert_eq!(last, [Name, Keyword, Text, Number, Comment], "{text}");
            assert_eq!(&text[found[found.len() - 4].0.clone()], "return");
        }
    }
}
