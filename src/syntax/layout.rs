//! Compares two sources while ignoring comments, docstrings and spacing. This recognises given code even after a
//! formatter has been run on it.

use super::{Capture, Grammar, Parsed, tree::Visit};

/// The code in a form that does not depend on layout: each inner node's depth and kind, each literal's content, and
/// then each token. The depths matter where indentation has a meaning.
fn layout_free_form<'t>(grammar: &'static Grammar, text: &'t str) -> Option<Vec<(usize, &'t str)>> {
    let (parsed, mut parts) = (Parsed::new(grammar, text)?, Vec::new());
    let tokens = parsed.walk(
        |Visit {
             node,
             captures,
             above,
             depth,
         }| {
            // Formatters change quotation marks.
            if captures
                .union(above)
                .has_any([Capture::Docstring, Capture::Comment, Capture::Quote])
            {
                return;
            }
            if captures.is_opaque() {
                parts.push((depth, parsed.text_of(node)));
            } else if node.child_count() > 0 {
                parts.push((depth, node.kind()));
            }
        },
    );
    parts.extend(tokens.iter().map(|token| (0, token.text)));
    Some(parts)
}

/// Whether two texts differ at most in comments, docstrings, spacing and quotation marks.
pub fn is_same_code(grammar: &'static Grammar, first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| text.replace("\r\n", "\n"));
    first == second
        || layout_free_form(grammar, &first)
            .is_some_and(|first_parts| Some(first_parts) == layout_free_form(grammar, &second))
}

#[cfg(test)]
mod tests {
    use super::is_same_code;
    use crate::languages::{c, java, python, rust};

    #[test]
    fn only_layout_and_comments_may_differ() {
        for (grammar, first, second, is_same) in [
            (
                &python::syntax::GRAMMAR,
                "f(a,'b')",
                "\"\"\"By me\"\"\"\nf(a, \"b\")  # Now\r\n",
                true,
            ),
            (
                &python::syntax::GRAMMAR,
                "def f():\n\tg()",
                "def f():\n    'Calls g.'\n    g()",
                true,
            ),
            (
                &python::syntax::GRAMMAR,
                "if a:\n  b()\n  c()",
                "if a:\n  b()\nc()",
                false,
            ),
            (&python::syntax::GRAMMAR, "f('a b')", "f('a  b')", false),
            (
                &c::syntax::GRAMMAR,
                "int f(){return 1+2;}",
                "/* f */ int f()\n{\n  return 1 + 2;\n}",
                true,
            ),
            (
                &c::syntax::GRAMMAR,
                "int f() { return 1 + 2; }",
                "int f() { return 1 - 2; }",
                false,
            ),
            (&c::syntax::GRAMMAR, "#define A 1\n", "#define A 2\n", false),
            (
                &java::syntax::GRAMMAR,
                "class A { char c = 'a'; }",
                "class A { char c = 'b'; }",
                false,
            ),
            (
                &rust::syntax::GRAMMAR,
                "fn f(){}",
                "/// Mine.\nfn f() {}",
                true,
            ),
        ] {
            assert_eq!(is_same_code(grammar, first, second), is_same, "{second}");
        }
    }
}
