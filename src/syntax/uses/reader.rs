//! What the readers of all languages share: one pass over a file's nodes, parents first. Each node has
//! a term from the start, so a parent can refer to its children before they are read.

use std::collections::HashMap;

use super::{
    Used,
    nodes::{Node, Nodes},
    program::*,
};

pub struct Reader<'p, 't> {
    pub program: &'p mut Program<'t>,
    pub file: usize,
    /// That of the node being read.
    pub scope: ScopeId,
    text: &'t str,
    first_term: TermId,
    /// For each node, the scope of its children.
    inner: Vec<ScopeId>,
    skipped: Vec<bool>,
    placed: HashMap<usize, ScopeId>,
    qualifiers: HashMap<usize, TermId>,
    calls: HashMap<usize, Call>,
}

/// The last part of a file's name.
pub fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// The keyword that a node is. Every language's anonymous function counts as `lambda`.
fn keyword<'t>(node: Node, text: &'t str) -> Option<&'t str> {
    let kind = node.kind();
    if matches!(kind, "lambda_expression" | "closure_expression") {
        return Some("lambda");
    }
    let is_word = node.is_leaf()
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && (kind == text && kind != "identifier"
            || matches!(
                kind,
                "primitive_type" | "boolean_type" | "void_type" | "mutable_specifier"
            ));
    let means_otherwise = matches!(
        (kind, node.parent().kind()),
        (
            "for",
            "impl_item" | "higher_ranked_trait_bound" | "for_lifetimes"
        ) | ("delete", "delete_method_clause")
    );
    (is_word && !means_otherwise).then_some(text)
}

impl<'p, 't> Reader<'p, 't> {
    /// `code` is the file's text, or a copy with the same offsets. The error is the file's name.
    pub fn read(
        program: &'p mut Program<'t>,
        file: usize,
        code: &str,
        scope: ScopeId,
        mut visit: impl FnMut(&mut Self, Node),
    ) -> Result<(), String> {
        let source = program.files[file].source;
        let nodes = Nodes::parse(program.grammar, code).ok_or_else(|| source.name.clone())?;
        let first_term = program.terms.len();
        program
            .terms
            .resize(first_term + nodes.count(), Term::Unknown);
        let mut reader = Self {
            program,
            file,
            scope,
            text: &source.text,
            first_term,
            inner: vec![scope; nodes.count()],
            skipped: vec![false; nodes.count()],
            placed: HashMap::new(),
            qualifiers: HashMap::new(),
            calls: HashMap::new(),
        };
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            if reader.skipped[next] {
                next = node.after();
                continue;
            }
            let inherited = reader.inner[node.parent().index];
            reader.scope = reader.placed.remove(&next).unwrap_or(inherited);
            reader.inner[next] = reader.scope;
            if let Some(word) = keyword(node, reader.text(node)) {
                let spot = reader.spot(node.start());
                reader.program.plain_uses.push((spot, Used::Keyword(word)));
            }
            if node.is_named() {
                visit(&mut reader, node);
            }
            next += 1;
        }
        Ok(())
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.text.get(node.start()..node.end()).unwrap_or_default()
    }

    pub fn spot(&self, offset: usize) -> Spot {
        let file = self.file;
        Spot { file, offset }
    }

    pub fn kind(&self, scope: ScopeId) -> Kind {
        self.program.scopes[scope].kind
    }

    pub fn term<'n>(&self, node: impl Into<Option<Node<'n>>>) -> TermId {
        node.into()
            .map_or(UNKNOWN, |node| self.first_term + node.index)
    }

    pub fn set(&mut self, node: Node, term: Term<'t>) {
        self.program.terms[self.first_term + node.index] = term;
    }

    /// The node stands for what `inner` does.
    pub fn same(&mut self, node: Node, inner: Option<Node>) {
        self.set(node, Term::Same(self.term(inner)));
    }

    /// A value of the type that the node names.
    pub fn instance(&mut self, of: Option<Node>) -> TermId {
        self.program.add(Term::Instance(self.term(of)))
    }

    pub fn element(&mut self, of: Option<Node>) -> TermId {
        self.program.add(Term::Element(self.term(of)))
    }

    /// The node is the type `name` with those arguments.
    pub fn generic(&mut self, node: Node, name: Option<Node>, arguments: Option<Node>) {
        self.hand_down(node, name);
        let element = self.instance(arguments.and_then(Node::last));
        self.set(node, Term::Generic(self.term(name), element));
    }

    /// Leaves a node and all under it unread.
    pub fn skip<'n>(&mut self, nodes: impl IntoIterator<Item = Node<'n>>) {
        for node in nodes {
            self.skipped[node.index] = true;
        }
    }

    /// Gives the node's children a scope.
    pub fn enter(&mut self, node: Node, scope: ScopeId) -> ScopeId {
        self.inner[node.index] = scope;
        scope
    }

    pub fn new_scope(&mut self, kind: Kind, name: Option<Node>) -> ScopeId {
        let name = name.map(|name| self.text(name));
        self.program.open(self.scope, kind, name, self.file)
    }

    pub fn open(&mut self, node: Node, kind: Kind) -> ScopeId {
        let scope = self.new_scope(kind, None);
        self.enter(node, scope)
    }

    /// Has a node read in another scope than its siblings.
    pub fn place(&mut self, node: Option<Node>, scope: ScopeId) {
        self.placed.extend(node.map(|node| (node.index, scope)));
    }

    /// Makes the word a name of the program's own, from that offset on.
    pub fn bind(
        &mut self,
        scope: ScopeId,
        word: Node,
        meaning: Meaning,
        spaces: Spaces,
        from: usize,
    ) {
        self.skip([word]);
        let (name, from) = (self.text(word), self.spot(from));
        self.program.bind(scope, name, meaning, spaces, from);
    }

    pub fn qualify(&mut self, name: Option<Node>, by: TermId) {
        self.qualifiers.extend(name.map(|name| (name.index, by)));
    }

    pub fn take_qualifier(&mut self, node: Node) -> Option<TermId> {
        self.qualifiers.remove(&node.index)
    }

    pub fn call(&mut self, callee: Option<Node>, call: Call) {
        self.calls.extend(callee.map(|callee| (callee.index, call)));
    }

    pub fn is_called(&self, node: Node) -> bool {
        self.calls.contains_key(&node.index)
    }

    /// The node only wraps `inner`, which is what is qualified or called.
    pub fn hand_down(&mut self, node: Node, inner: Option<Node>) {
        if let Some(by) = self.take_qualifier(node) {
            self.qualify(inner, by);
        }
        if let Some(call) = self.calls.remove(&node.index) {
            self.call(inner, call);
        }
        self.same(node, inner);
    }

    /// The node is the member `name` of `owner`.
    pub fn member(&mut self, node: Node, owner: TermId, name: Option<Node>) {
        self.hand_down(node, name);
        self.qualify(name, owner);
    }

    pub fn mention(&mut self, word: Node, spaces: Spaces) -> Mention<'t> {
        // A word that the parser could not place may be a declaration as well as a use.
        if word.parent().kind() == "ERROR" {
            self.program.files[self.file].doubts[word.start()] = true;
        }
        Mention {
            name: self.text(word),
            spaces,
            spot: self.spot(word.start()),
            sees: word.start(),
            call: self.calls.remove(&word.index),
            is_quiet: false,
        }
    }

    /// The word is used: as a member if it has been qualified, else as a name in scope.
    pub fn refer(&mut self, word: Node, mention: Mention<'t>) {
        let term = match self.take_qualifier(word) {
            Some(owner) => Term::Member(owner, mention),
            None => Term::Name(self.scope, mention),
        };
        self.set(word, term);
    }

    pub fn use_word(&mut self, word: Node, spaces: Spaces) {
        let mention = self.mention(word, spaces);
        self.refer(word, mention);
    }

    pub fn import(&mut self, term: TermId, at: Node, is_wildcard: bool) {
        let spot = self.spot(at.start());
        self.program.imports.push((term, spot, is_wildcard));
        if is_wildcard {
            self.program.wildcards.push((self.scope, term));
        }
    }
}
