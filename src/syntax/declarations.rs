//! Finds a file's type definitions and `main` functions among its tokens, each with the scopes that enclose it.
//!
//! Scopes are tracked by counting braces, not from the syntax tree. A parser that recovers from an error may close a
//! class too early or too late, and macros cause such errors even in code that compiles.

use super::{Declared, EntryPoint, Grammar, Main, Outline, tree::Token};

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

/// A token among its neighbours.
struct Position<'s> {
    grammar: &'static Grammar,
    tokens: &'s [Token<'s>],
    index: usize,
}

impl Position<'_> {
    /// The text of the token `step` places away, or an empty string beyond either end.
    fn text(&self, step: isize) -> &str {
        self.index
            .checked_add_signed(step)
            .and_then(|index| self.tokens.get(index))
            .map_or("", |token| token.text)
    }

    /// Whether this token is the name in a type's definition. In broken code the parser may have given up on the
    /// definition, so there a preceding keyword is enough.
    fn names_a_type(&self, is_broken: bool) -> bool {
        let (keywords, body_starts) = (self.grammar.type_keywords, self.grammar.type_body_starts);
        let follows_keyword = keywords.contains(&self.text(-1)) && self.text(-2) != ".";
        let is_parsed = self.tokens[self.index].names_type && !keywords.is_empty();
        // `class A;` is only a forward declaration.
        let has_body = body_starts.is_empty() || body_starts.contains(&self.text(1));
        (is_parsed || (is_broken && follows_keyword)) && has_body && is_word(self.text(0))
    }

    /// If this token is the keyword that opens a namespace or a module, returns that one's name, which is empty if it
    /// has none.
    fn namespace_name(&self) -> Option<String> {
        if Some(self.text(0)) != self.grammar.namespace_keyword {
            return None;
        }
        let name = self.tokens[self.index + 1..]
            .iter()
            .map(|token| token.text)
            .take_while(|&text| is_word(text) || text == "::")
            .take(20);
        Some(name.collect())
    }

    /// Whether this token is the name of the program's entry point. `depth` is the number of open braces.
    fn is_main(&self, depth: usize) -> bool {
        (self.text(0), self.text(1)) == ("main", "(")
            && match self.grammar.entry_point {
                EntryPoint::Method(keyword) => self.text(-1) == keyword,
                EntryPoint::Function(Some(keyword)) => depth == 0 && self.text(-1) == keyword,
                EntryPoint::Function(None) => depth == 0 && self.text(-1) != "::",
                EntryPoint::Script => false,
            }
    }
}

/// Adds the types, the `main` functions and all identifiers among the tokens to the outline.
pub fn add_to_outline(outline: &mut Outline, grammar: &'static Grammar, tokens: &[Token]) {
    // One entry for each open brace, named where it opens a type or a namespace.
    let mut open: Vec<Option<String>> = Vec::new();
    let (mut opening, mut is_public) = (None, false);
    let mut statement_start = 0;
    for (index, token) in tokens.iter().enumerate() {
        let position = Position {
            grammar,
            tokens,
            index,
        };
        let scopes =
            |open: &[Option<String>]| open.iter().cloned().collect::<Option<Vec<String>>>();
        match token.text {
            "{" | "}" if !grammar.has_braces => {}
            "{" => open.push(opening.take()),
            "}" => {
                if let Some(name) = open.pop().flatten()
                    && let Some(closed) = outline.types.iter_mut().rfind(|declared| {
                        declared.name == name && declared.scopes.len() == open.len()
                    })
                {
                    closed.span.end = token.offset + 1;
                }
            }
            ";" => opening = None,
            "public" => is_public = true,
            name if position.names_a_type(outline.has_errors) => {
                outline.types.extend(scopes(&open).map(|scopes| Declared {
                    name: name.to_owned(),
                    scopes,
                    is_public,
                    is_generic: position.text(1) == "<" || position.text(-2).ends_with('>'),
                    span: statement_start..statement_start,
                }));
                opening = Some(name.to_owned());
            }
            _ if position.is_main(open.len()) => {
                outline.mains.extend(scopes(&open).map(|scopes| Main {
                    scopes,
                    offset: token.offset,
                    is_void: position.text(-1) == "void",
                }));
            }
            _ => opening = position.namespace_name().or(opening),
        }
        if matches!(token.text, "{" | "}" | ";") {
            (is_public, statement_start) = (false, token.offset + 1);
        }
        if is_word(token.text) && !outline.words.contains(token.text) {
            outline.words.insert(token.text.to_owned());
        }
    }
}
