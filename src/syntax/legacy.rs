use std::ops::ControlFlow;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grammar {
    Java,
    Python,
    Cpp,
    C,
    Rust,
}
const MOST_REPORTS: usize = 200_000;

pub fn parse(grammar: Grammar, text: &str) -> Option<Tree> {
    let language = match grammar {
        Grammar::Java => tree_sitter_java::LANGUAGE,
        Grammar::Python => tree_sitter_python::LANGUAGE,
        Grammar::Cpp => tree_sitter_cpp::LANGUAGE,
        Grammar::C => tree_sitter_c::LANGUAGE,
        Grammar::Rust => tree_sitter_rust::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    let mut reports = 0;
    let mut within_bounds = |_: &ParseState| {
        reports += 1;
        if reports > MOST_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(
        &mut read,
        None,
        Some(ParseOptions::new().progress_callback(&mut within_bounds)),
    )
}

pub fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}
