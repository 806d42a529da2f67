//! Reads the insides of macros, of which a tree has only the tokens.

use super::{Used, library::is_rust_root, program::*};
use crate::syntax::legacy::Grammar;

#[derive(Clone, Copy, Default)]
pub struct Token<'t> {
    pub text: &'t str,
    pub offset: usize,
    pub is_word: bool,
}

/// The keywords of C and C++ that an expression or a type may follow, so that the next word is not declared.
const LEADING: &str = "case class const constexpr delete do else enum extern goto inline namespace new return \
                       sizeof static struct throw typedef typename union using volatile";

fn is_leading(word: &str) -> bool {
    LEADING.split(' ').any(|one| one == word)
}

fn is_declared(grammar: Grammar, [earlier, before, after, later]: [Token; 4]) -> bool {
    if grammar != Grammar::Rust {
        let is_assigned = after.text == "=" && later.text != "=";
        return is_assigned || before.is_word && !is_leading(before.text) && after.text != "::";
    }
    matches!(
        (earlier.text, before.text, after.text),
        (_, "let" | "fn" | "struct" | "enum", _)
            | ("let", "mut", _)
            | (_, "for", "in")
            | (_, "|", "|" | "," | ":")
            | (_, ",", "|")
    )
}

/// Gives the term of the last token.
pub fn read<'t>(
    program: &mut Program<'t>,
    file: usize,
    scope: ScopeId,
    tokens: &[Token<'t>],
    defined: &str,
) -> TermId {
    let (grammar, is_rust) = (program.grammar, program.grammar == Grammar::Rust);
    let at = |index: usize| tokens.get(index).copied().unwrap_or_default();
    let mut terms = vec![UNKNOWN; tokens.len()];
    // What stands before each `<` that is still open.
    let mut generics = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let (earlier, before) = (at(index.wrapping_sub(2)), at(index.wrapping_sub(1)));
        let (name, after) = (token.text, at(index + 1));
        let back = |by: usize| {
            terms
                .get(index.wrapping_sub(by))
                .copied()
                .unwrap_or(UNKNOWN)
        };
        let (previous, owner) = (back(1), back(2));
        match name {
            "<" => generics.push(if before.text == "::" { owner } else { previous }),
            ">" => terms[index] = generics.pop().unwrap_or(UNKNOWN),
            _ => {}
        }
        // A pasted word is only a part of a name.
        if !token.is_word || before.text == "##" || after.text == "##" {
            continue;
        }
        let spot = Spot {
            file,
            offset: token.offset,
        };
        if !is_rust && is_leading(name) {
            program.plain_uses.push((spot, Used::Keyword(name)));
            continue;
        }
        let is_selected = before.text == "." || !is_rust && before.text == "->";
        let is_called = after.text == "(" || is_selected && after.text == "::";
        let mut mention = Mention {
            name,
            // A macro is not expanded within itself.
            spaces: if name == defined {
                PLAIN
            } else {
                PLAIN | MACRO
            },
            spot,
            sees: token.offset,
            call: is_called.then(|| Call {
                arguments: None,
                passes_iterator: false,
                passes_range: grammar == Grammar::Cpp && at(index + 4).text == "begin",
            }),
            is_quiet: false,
        };
        if is_rust {
            mention.spaces = match after.text {
                "!" => MACRO,
                "::" => TYPE,
                _ if before.text == "::" => PLAIN,
                _ if name == "self" => VALUE,
                _ => TYPE | VALUE,
            };
        }
        let term = if is_selected {
            if grammar == Grammar::C {
                continue;
            }
            mention.spaces = if is_called { METHOD } else { FIELD | VALUE };
            let owner = if before.text == "->" {
                program.add(Term::Element(owner))
            } else {
                owner
            };
            Term::Member(owner, mention)
        } else if before.text == "::" && (owner != UNKNOWN || earlier.text.starts_with(['>', '$']))
        {
            Term::Member(owner, mention)
        } else if is_declared(grammar, [earlier, before, after, at(index + 2)]) {
            program.bind(scope, name, Meaning::Value(UNKNOWN), PLAIN, spot);
            continue;
        } else if is_rust && matches!(after.text, ":" | "=") {
            continue;
        } else {
            Term::Name(scope, mention)
        };
        terms[index] = program.add(term);
        if is_rust && before.text == "::" && (after.text != "::" || !at(index + 2).is_word) {
            let mut parts = (1..=MOST_PARTS).map(|step| index.wrapping_sub(2 * step));
            let root = parts
                .find(|&part| at(part.wrapping_sub(1)).text != "::" || is_rust_root(at(part).text));
            if root.is_some_and(|root| is_rust_root(at(root).text)) {
                program.imports.push((terms[index], spot, false));
            }
        }
    }
    terms.last().copied().unwrap_or(UNKNOWN)
}
