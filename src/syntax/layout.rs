//! Code apart from its layout: two texts are the same code if only comments, docstrings and spacing differ.

use super::{
    Grammar,
    tree::{self, Place, text_of},
};

/// Each node's depth and kind, which in Python follow the indentation, each literal's content, and then each token.
fn parts(grammar: Grammar, text: &str) -> Option<Vec<(usize, &str)>> {
    let tree = tree::parse(grammar, text)?;
    let (mut parts, mut docstring_end) = (Vec::new(), 0);
    let tokens = tree::tokens(&tree, text, |Place { node, above }| {
        let is_string = |child: tree_sitter::Node| child.kind() == "string";
        match node.kind() {
            _ if node.start_byte() < docstring_end => {}
            "expression_statement" if node.child(0).is_some_and(is_string) => {
                docstring_end = node.end_byte()
            }
            // Formatters change Python's quotation marks.
            "string_start" | "string_end" => {}
            kind if kind.ends_with("comment") => {}
            kind if tree::is_opaque(kind) => parts.push((above.len(), text_of(node, text))),
            kind => parts.push((above.len(), kind)),
        }
    });
    parts.extend(tokens.iter().map(|token| (0, token.text)));
    Some(parts)
}

pub fn is_same_code(grammar: Grammar, first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|text| text.replace("\r\n", "\n"));
    first == second
        || parts(grammar, &first).is_some_and(|own| Some(own) == parts(grammar, &second))
}

#[cfg(test)]
mod tests {
    use super::{Grammar::*, is_same_code};

    #[test]
    fn only_layout_and_comments_may_differ() {
        for (grammar, first, second, is_same) in [
            (
                Python,
                "f(a,'b')",
                "\"\"\"By me\"\"\"\nf(a, \"b\")  # Now\r\n",
                true,
            ),
            (
                Python,
                "def f():\n\tg()",
                "def f():\n    'Calls g.'\n    g()",
                true,
            ),
            (Python, "if a:\n  b()\n  c()", "if a:\n  b()\nc()", false),
            (Python, "f('a b')", "f('a  b')", false),
            (
                C,
                "int f(){return 1+2;}",
                "/* f */ int f()\n{\n  return 1 + 2;\n}",
                true,
            ),
            (
                C,
                "int f() { return 1 + 2; }",
                "int f() { return 1 - 2; }",
                false,
            ),
            (C, "#define A 1\n", "#define A 2\n", false),
            (
                Java,
                "class A { char c = 'a'; }",
                "class A { char c = 'b'; }",
                false,
            ),
            (Rust, "fn f(){}", "/// Mine.\nfn f() {}", true),
        ] {
            assert_eq!(is_same_code(grammar, first, second), is_same, "{second}");
        }
    }
}
