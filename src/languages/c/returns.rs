//! Tells from the syntax whether a C or C++ function may end without a `return`. This is a quick filter: only the
//! programs that it flags are built again, so that the compiler can decide.

use tree_sitter::Node;

use crate::syntax::{
    Grammar, Parsed,
    tree::{self, text_of},
};

/// Whether each way through this statement plainly ends in `return` or `throw`.
fn always_returns(statement: Node) -> bool {
    let mut open = vec![Some(statement)];
    while let Some(next) = open.pop() {
        let Some(node) = next else {
            return false;
        };
        match node.kind() {
            "return_statement" | "throw_statement" => {}
            "compound_statement" | "else_clause" => {
                let mut cursor = node.walk();
                let inner = node.named_children(&mut cursor);
                open.push(inner.filter(|inner| inner.kind() != "comment").last());
            }
            "if_statement" => open
                .extend(["consequence", "alternative"].map(|part| node.child_by_field_name(part))),
            _ => return false,
        }
    }
    true
}

/// Whether the source has a function, other than `main`, that has a result and does not plainly return it.
pub fn may_lack_return(grammar: &'static Grammar, text: &str) -> bool {
    let mut has_one = false;
    let look_at = |tree::Visit { node, .. }: tree::Visit| {
        if node.kind() == "function_definition"
            && let [Some(result), Some(declarator), Some(body)] =
                ["type", "declarator", "body"].map(|part| node.child_by_field_name(part))
        {
            let is_void =
                text_of(result, text) == "void" && declarator.kind() != "pointer_declarator";
            let name = declarator.child_by_field_name("declarator");
            let is_main = name.is_some_and(|name| text_of(name, text) == "main");
            has_one |= !is_void && !is_main && !always_returns(body);
        }
    };
    if let Some(parsed) = Parsed::new(grammar, text) {
        parsed.walk(look_at);
    }
    has_one
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_function_with_a_result_and_no_plain_return_is_suspect() {
        for (source, expected) in [
            ("int main() {} void f() {} struct A { A() {} };", false),
            (
                "int f() { if (a) return 1; else { throw 2; } /* end */ }",
                false,
            ),
            ("int f() { g(); }", true),
            ("void *f() {}", true),
            ("struct A { bool f() { if (a) return true; } };", true),
        ] {
            assert_eq!(
                may_lack_return(&crate::languages::cpp::syntax::GRAMMAR, source),
                expected,
                "{source}"
            );
        }
    }
}
