//! A syntax tree whose nodes carry the captures of the language's query.
//!
//! Trees are walked without recursion, since students' code may nest without end.

use std::ops::ControlFlow;

use foldhash::HashMap;
use tree_sitter::{
    Node, ParseOptions, ParseState, Parser, Query, QueryCursor, StreamingIterator, Tree,
};

use super::{Capture, Captures, Grammar};

/// The limit on the parser's progress reports, which come every hundred steps. It is far more than the largest source
/// needs, and unlike a timeout it is the same on every machine.
const MAX_REPORTS: usize = 200_000;
/// Queries match no deeper than this. Their cost grows with the square of the depth, and no real code nests so deep.
const DEEPEST_MATCH: u32 = 400;

/// Parses a text. Returns `None` if that takes the parser too many steps.
pub fn parse(grammar: &'static Grammar, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&(grammar.parser)()).ok()?;
    let mut reports = 0;
    let mut within_bounds = |_: &ParseState| {
        reports += 1;
        if reports > MAX_REPORTS {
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

/// Each node that the query captures, with the index of the capture.
pub fn captured<'t>(query: &Query, tree: &'t Tree, text: &str) -> Vec<(Node<'t>, usize)> {
    let (mut cursor, mut found) = (QueryCursor::new(), Vec::new());
    cursor.set_max_start_depth(Some(DEEPEST_MATCH));
    let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
    while let Some(one) = matches.next() {
        found.extend(
            one.captures
                .iter()
                .map(|capture| (capture.node, capture.index as usize)),
        );
    }
    found
}

/// A parsed source, with the captures of each node.
pub struct Parsed<'s> {
    pub grammar: &'static Grammar,
    pub text: &'s str,
    tree: Tree,
    /// The captures of each node, by the node's id.
    captures: HashMap<usize, Captures>,
}

/// A node that a walk has reached.
#[derive(Clone, Copy)]
pub struct Visit<'t> {
    pub node: Node<'t>,
    pub captures: Captures,
    /// The captures of all the nodes above it.
    pub above: Captures,
    /// How many nodes are above it.
    pub depth: usize,
}

/// A keyword, a name, a number or a punctuation mark. Comments and strings yield no tokens.
#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub text: &'s str,
    pub offset: usize,
    /// Whether it is the name in the definition of a type.
    pub names_type: bool,
}

impl Captures {
    /// Whether the node is a comment or text, and so holds no code.
    pub fn is_opaque(self) -> bool {
        self.has_any([
            Capture::Comment,
            Capture::Text,
            Capture::Quote,
            Capture::Unparsed,
        ])
    }
}

impl<'s> Parsed<'s> {
    /// Parses the text and runs the language's query on it. Returns `None` if parsing takes too many steps.
    pub fn new(grammar: &'static Grammar, text: &'s str) -> Option<Self> {
        let (tree, query) = (parse(grammar, text)?, grammar.structure.compiled(grammar));
        let known = Vec::from_iter(
            query
                .capture_names()
                .iter()
                .map(|name| Capture::named(name)),
        );
        let mut captures = HashMap::<_, Captures>::default();
        for (node, index) in captured(query, &tree, text) {
            if let Some(capture) = known[index] {
                captures.entry(node.id()).or_default().insert(capture);
            }
        }
        Some(Self {
            grammar,
            text,
            tree,
            captures,
        })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn captures(&self, node: Node) -> Captures {
        self.captures.get(&node.id()).copied().unwrap_or_default()
    }

    pub fn is(&self, node: Node, capture: Capture) -> bool {
        self.captures(node).has(capture)
    }

    pub fn text_of(&self, node: Node) -> &'s str {
        text_of(node, self.text)
    }

    /// The name inside a declarator such as `*add(int, int)`, and whether it is a function's. Any other node is its own name.
    pub fn declared<'t>(&self, mut node: Node<'t>) -> (Node<'t>, bool) {
        let mut is_function = false;
        while self.is(node, Capture::Declarator) {
            is_function |= self.is(node, Capture::Signature);
            match node
                .child_by_field_name("declarator")
                .or_else(|| node.named_child(0))
            {
                Some(inner) => node = inner,
                None => break,
            }
        }
        (node, is_function)
    }

    /// The name of the function, type, macro or namespace that this node defines.
    pub fn name_of<'t>(&self, definition: Node<'t>) -> Option<Node<'t>> {
        let field = |name| definition.child_by_field_name(name);
        match self.is(definition, Capture::Members) {
            true => field("type"),
            false => field("name").or_else(|| Some(self.declared(field("declarator")?).0)),
        }
    }

    /// Calls `visit` on each node in source order, without descending into comments and strings. Returns the tokens.
    pub fn walk<'t>(&'t self, mut visit: impl FnMut(Visit<'t>)) -> Vec<Token<'s>> {
        let (mut cursor, mut tokens) = (self.tree.walk(), Vec::new());
        // For each node above the cursor: its own captures, and those together with all further up.
        let mut path = Vec::<(Captures, Captures)>::new();
        loop {
            let node = cursor.node();
            let captures = self.captures(node);
            let (parent, above) = path.last().copied().unwrap_or_default();
            visit(Visit {
                node,
                captures,
                above,
                depth: path.len(),
            });
            if !captures.is_opaque() {
                if cursor.goto_first_child() {
                    path.push((captures, above.union(captures)));
                    continue;
                } else if !node.is_missing() {
                    tokens.push(Token {
                        text: self.text_of(node),
                        offset: node.start_byte(),
                        names_type: parent.has(Capture::Type)
                            && cursor.field_name() == Some("name"),
                    });
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return tokens;
                }
                path.pop();
            }
        }
    }
}
