//! A syntax tree as a flat list in source order. Unlike tree-sitter's, its nodes find their parent
//! in constant time.

use std::{iter::successors, ops::Range};

use crate::syntax::legacy::Grammar;

struct Stored {
    kind: &'static str,
    role: &'static str,
    is_named: bool,
    bytes: Range<usize>,
    parent: usize,
    /// The index after its last descendant.
    after: usize,
}

pub struct Nodes(Vec<Stored>);

impl Nodes {
    /// Without comments, and without what the parser made up to mend an error.
    pub fn parse(grammar: Grammar, text: &str) -> Option<Self> {
        let tree = crate::syntax::legacy::parse(grammar, text)?;
        let (mut cursor, mut all, mut parent) = (tree.walk(), Vec::new(), 0);
        loop {
            let node = cursor.node();
            if all.is_empty() || !(node.is_missing() || node.kind().ends_with("comment")) {
                all.push(Stored {
                    kind: node.kind(),
                    role: cursor.field_name().unwrap_or_default(),
                    is_named: node.is_named(),
                    bytes: node.byte_range(),
                    parent,
                    after: all.len() + 1,
                });
                if cursor.goto_first_child() {
                    parent = all.len() - 1;
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some(Self(all));
                }
                all[parent].after = all.len();
                parent = all[parent].parent;
            }
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, index: usize) -> Option<Node<'_>> {
        (index < self.0.len()).then_some(Node { nodes: self, index })
    }
}

#[derive(Clone, Copy)]
pub struct Node<'n> {
    nodes: &'n Nodes,
    pub index: usize,
}

impl<'n> Node<'n> {
    fn stored(self) -> &'n Stored {
        &self.nodes.0[self.index]
    }

    pub fn kind(self) -> &'static str {
        self.stored().kind
    }

    /// The field of its parent that it fills, or nothing.
    pub fn role(self) -> &'static str {
        self.stored().role
    }

    pub fn is_named(self) -> bool {
        self.stored().is_named
    }

    pub fn is_leaf(self) -> bool {
        self.after() == self.index + 1
    }

    pub fn start(self) -> usize {
        self.stored().bytes.start
    }

    pub fn end(self) -> usize {
        self.stored().bytes.end
    }

    pub fn after(self) -> usize {
        self.stored().after
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        let index = self.stored().parent;
        Self { index, ..self }
    }

    /// The node that starts before it: an ancestor, or a token.
    pub fn previous(self) -> Self {
        let index = self.index.saturating_sub(1);
        Self { index, ..self }
    }

    fn run(self, first: usize, after: usize) -> impl Iterator<Item = Self> {
        let at = move |index| (index < after).then_some(Self { index, ..self });
        successors(at(first), move |node| at(node.after()))
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        self.run(self.after(), self.parent().after())
    }

    pub fn has_token(self, kind: &str) -> bool {
        self.run(self.index + 1, self.after())
            .any(|child| child.kind() == kind)
    }

    /// The named ones.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.run(self.index + 1, self.after())
            .filter(|child| child.is_named())
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn last(self) -> Option<Self> {
        self.children().last()
    }

    pub fn fields(self, role: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == role)
    }

    pub fn field(self, role: &'static str) -> Option<Self> {
        self.fields(role).next()
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.after()).map(move |index| Self { index, ..self })
    }
}
