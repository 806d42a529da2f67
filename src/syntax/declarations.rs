//! Types and `main`s, each with the scopes round it.
//!
//! The scopes follow the braces. A parser that recovers from an error may close a class too early or too
//! late, and macros cause such errors in C++ that compiles.

use super::{Declared, Grammar, Main, Outline, tree::Token};

const TYPES: [&str; 8] = [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "class_definition",
    "struct_item",
    "class_specifier",
    "struct_specifier",
];
const FUNCTIONS: [&str; 4] = [
    "method_declaration",
    "function_definition",
    "function_item",
    "function_signature_item",
];

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

/// A token among its neighbours.
struct Spot<'s> {
    grammar: Grammar,
    tokens: &'s [Token<'s>],
    index: usize,
}

impl Spot<'_> {
    fn text(&self, step: isize) -> &str {
        self.index
            .checked_add_signed(step)
            .and_then(|index| self.tokens.get(index))
            .map_or("", |token| token.text)
    }

    /// In broken code, the parser may have given up on a declaration whose keyword and name are there.
    fn names_a_type(&self, is_broken: bool) -> bool {
        let follows_keyword = match self.grammar {
            Grammar::Java => {
                matches!(self.text(-1), "class" | "interface" | "enum") && self.text(-2) != "."
            }
            Grammar::Python => self.text(-1) == "class",
            Grammar::Rust => self.text(-1) == "struct",
            Grammar::Cpp => matches!(self.text(-1), "class" | "struct"),
            Grammar::C => return false,
        };
        let is_parsed = self.tokens[self.index]
            .names
            .is_some_and(|kind| TYPES.contains(&kind));
        // `class A;` only promises one.
        let has_body = self.grammar != Grammar::Cpp || matches!(self.text(1), "{" | ":" | "final");
        (is_parsed || (is_broken && follows_keyword)) && has_body && is_word(self.text(0))
    }

    /// The namespace or module that the next brace opens; an unnamed one is empty.
    fn names_a_space(&self) -> Option<String> {
        let keyword = match self.grammar {
            Grammar::Cpp => "namespace",
            Grammar::Rust => "mod",
            _ => return None,
        };
        if self.text(0) != keyword {
            return None;
        }
        let name = self.tokens[self.index + 1..]
            .iter()
            .map(|token| token.text)
            .take_while(|&text| is_word(text) || text == "::")
            .take(20);
        Some(name.collect())
    }

    fn is_main(&self, depth: usize) -> bool {
        (self.text(0), self.text(1)) == ("main", "(")
            && match self.grammar {
                Grammar::Java => self.text(-1) == "void",
                Grammar::Rust => self.text(-1) == "fn" && depth == 0,
                Grammar::C | Grammar::Cpp => depth == 0 && self.text(-1) != "::",
                Grammar::Python => false,
            }
    }
}

pub fn note(outline: &mut Outline, grammar: Grammar, tokens: &[Token]) {
    // One entry for each open brace, named where it opens a type or a namespace.
    let mut open: Vec<Option<String>> = Vec::new();
    let (mut opening, mut is_public) = (None, false);
    let mut statement_start = 0;
    for (index, token) in tokens.iter().enumerate() {
        let spot = Spot {
            grammar,
            tokens,
            index,
        };
        let scopes =
            |open: &[Option<String>]| open.iter().cloned().collect::<Option<Vec<String>>>();
        match token.text {
            "{" | "}" if grammar == Grammar::Python => {}
            "{" => open.push(opening.take()),
            "}" => {
                if let Some(name) = open.pop().flatten()
                    && let Some(closed) = outline
                        .types
                        .iter_mut()
                        .rfind(|own| own.name == name && own.scopes.len() == open.len())
                {
                    closed.span.end = token.offset + 1;
                }
            }
            ";" => opening = None,
            "public" => is_public = true,
            name if spot.names_a_type(outline.has_errors) => {
                outline.types.extend(scopes(&open).map(|scopes| Declared {
                    name: name.to_owned(),
                    scopes,
                    is_public,
                    is_generic: if grammar == Grammar::Cpp {
                        spot.text(-2).ends_with('>')
                    } else {
                        spot.text(1) == "<"
                    },
                    span: statement_start..statement_start,
                }));
                opening = Some(name.to_owned());
            }
            _ if spot.is_main(open.len()) => {
                outline.mains.extend(scopes(&open).map(|scopes| Main {
                    scopes,
                    offset: token.offset,
                    is_void: spot.text(-1) == "void",
                }));
            }
            _ => opening = spot.names_a_space().or(opening),
        }
        if matches!(token.text, "{" | "}" | ";") {
            (is_public, statement_start) = (false, token.offset + 1);
        }
        if token.names.is_some_and(|kind| FUNCTIONS.contains(&kind)) {
            outline.functions.insert(token.text.to_owned());
        }
        if is_word(token.text) && !outline.words.contains(token.text) {
            outline.words.insert(token.text.to_owned());
        }
    }
}
