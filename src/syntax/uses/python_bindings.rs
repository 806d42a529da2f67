//! Reads what opens a scope or binds a name in Python.

use std::collections::HashMap;

use super::{nodes::Node, program::*, reader::Reader};

#[derive(Default)]
pub struct Binder<'t> {
    /// Where `global` and `nonlocal` send a function's names.
    sent: HashMap<(ScopeId, &'t str), ScopeId>,
    /// For each method, its name for `self` and its class.
    receivers: HashMap<ScopeId, (&'t str, ScopeId)>,
}

impl<'t> Binder<'t> {
    fn bind_in(
        &self,
        reader: &mut Reader<'_, 't>,
        scope: ScopeId,
        word: Node,
        meaning: Meaning,
        from: usize,
    ) {
        let scope = *self.sent.get(&(scope, reader.text(word))).unwrap_or(&scope);
        // A name that a function binds anywhere is its own throughout.
        let is_local = matches!(reader.kind(scope), Kind::Function | Kind::Block);
        reader.bind(scope, word, meaning, PLAIN, if is_local { 0 } else { from });
    }

    pub fn bind(&self, reader: &mut Reader<'_, 't>, word: Node, meaning: Meaning, from: usize) {
        self.bind_in(reader, reader.scope, word, meaning, from);
    }

    fn attribute(&self, reader: &mut Reader<'_, 't>, target: Node, value: TermId) {
        let (Some(object), Some(word)) = (target.field("object"), target.field("attribute")) else {
            return;
        };
        let name = reader.text(word);
        reader.program.declared.insert(name);
        let source = target
            .parent()
            .field("right")
            .filter(|_| target.role() == "left");
        if source.is_some_and(|source| source.kind() == "lambda") {
            reader.program.methods.insert(name);
        }
        if let Some(&(receiver, class)) = self.receivers.get(&reader.scope)
            && receiver == reader.text(object)
        {
            reader.bind(class, word, Meaning::Value(value), FIELD, 0);
        }
    }

    fn assign(
        &self,
        reader: &mut Reader<'_, 't>,
        target: Option<Node>,
        value: TermId,
        from: usize,
    ) {
        let mut waiting = Vec::from_iter(target.map(|target| (target, value)));
        while let Some((target, value)) = waiting.pop() {
            match target.kind() {
                "identifier" => self.bind(reader, target, Meaning::Value(value), from),
                "attribute" if target.role() == "left" => self.attribute(reader, target, value),
                "attribute" => reader.skip(target.field("attribute")),
                "pattern_list"
                | "tuple_pattern"
                | "list_pattern"
                | "list_splat_pattern"
                | "as_pattern_target"
                | "tuple"
                | "list"
                | "list_splat"
                | "parenthesized_expression" => {
                    waiting.extend(target.children().map(|part| (part, UNKNOWN)))
                }
                _ => {}
            }
        }
    }

    /// Defaults and annotations stay in the scope round the function.
    fn function(&mut self, reader: &mut Reader<'_, 't>, node: Node) {
        let (outer, scope) = (reader.scope, reader.new_scope(Kind::Function, None));
        reader.place(node.field("body"), scope);
        let is_decorated = |name| {
            node.role() == "definition"
                && node
                    .parent()
                    .children()
                    .any(|line| reader.text(line) == name)
        };
        let is_property = is_decorated("@property");
        let mut has_receiver = reader.kind(outer) == Kind::Class
            && node.kind() != "lambda"
            && !is_decorated("@staticmethod");
        for parameter in node
            .field("parameters")
            .into_iter()
            .flat_map(Node::children)
        {
            let mut word = parameter;
            while let Some(inner) = word.first() {
                word = inner;
            }
            if word.kind() != "identifier" {
                continue;
            }
            let value = if word.parent().kind().ends_with("splat_pattern") {
                UNKNOWN
            } else if has_receiver {
                self.receivers.insert(scope, (reader.text(word), outer));
                reader.program.add(Term::This(outer))
            } else {
                reader.instance(parameter.field("type"))
            };
            has_receiver = false;
            reader.bind(scope, word, Meaning::Value(value), PLAIN, 0);
        }
        if let Some(name) = node.field("name") {
            let result = reader.instance(node.field("return_type"));
            let meaning = if is_property {
                Meaning::Value(result)
            } else {
                Meaning::Function(Function::giving(result))
            };
            self.bind(reader, name, meaning, node.end());
            let statement = if node.role() == "definition" {
                node.parent()
            } else {
                node
            };
            let block = statement.parent();
            if reader.kind(outer) == Kind::Module && block.kind() == "block" {
                reader
                    .program
                    .branches
                    .insert((outer, node.end()), block.start()..block.end());
            }
        }
    }

    fn class(&self, reader: &mut Reader<'_, 't>, node: Node) {
        let scope = reader.new_scope(Kind::Class, node.field("name"));
        reader.place(node.field("body"), scope);
        for base in node
            .field("superclasses")
            .into_iter()
            .flat_map(Node::children)
        {
            let base = if base.kind() == "subscript" {
                base.first()
            } else {
                Some(base)
            };
            reader.program.bases.push((scope, reader.term(base)));
        }
        if let Some(name) = node.field("name") {
            self.bind(reader, name, Meaning::Scope(scope), node.end());
        }
    }

    fn assignment(&self, reader: &mut Reader<'_, 't>, node: Node) {
        let (left, right) = (node.field("left"), node.field("right"));
        reader.same(node, right);
        if right.is_none() && reader.kind(reader.scope) == Kind::Module {
            return reader.skip(left);
        }
        let value = match node.field("type") {
            Some(annotation) => reader.instance(Some(annotation)),
            None => reader.term(right),
        };
        if let (Some(left), Some(right)) = (left, right)
            && (left.kind(), right.kind()) == ("pattern_list", "expression_list")
            && left.children().count() == right.children().count()
        {
            for (target, value) in left.children().zip(right.children()) {
                self.assign(reader, Some(target), reader.term(value), node.end());
            }
        } else {
            self.assign(reader, left, value, node.end());
        }
    }

    /// In a `case`, a lone word takes the value, and a dotted one or a class's is looked up.
    fn pattern_name(&self, reader: &mut Reader<'_, 't>, node: Node) {
        if node.children().count() == 1 && node.parent().kind() != "class_pattern" {
            return self.assign(reader, node.first(), UNKNOWN, node.end());
        }
        for (owner, name) in node.children().zip(node.children().skip(1)) {
            reader.qualify(Some(name), reader.term(owner));
        }
    }

    pub fn visit(&mut self, reader: &mut Reader<'_, 't>, node: Node) {
        let scope = reader.scope;
        match node.kind() {
            "function_definition" | "lambda" => self.function(reader, node),
            "class_definition" => self.class(reader, node),
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => {
                reader.open(node, Kind::Block);
                let first = node.children().find(|part| part.kind() == "for_in_clause");
                reader.place(first.and_then(|clause| clause.field("right")), scope);
            }
            "assignment" => self.assignment(reader, node),
            "augmented_assignment" => {
                self.assign(reader, node.field("left"), NOTHING, node.start())
            }
            "for_statement" | "for_in_clause" => {
                let right = node.field("right");
                let element = reader.element(right);
                self.assign(
                    reader,
                    node.field("left"),
                    element,
                    right.unwrap_or(node).end(),
                );
            }
            "named_expression" => {
                let (home, value) = (
                    reader.program.nearest(scope, |kind| kind != Kind::Block),
                    node.field("value"),
                );
                reader.same(node, value);
                if let Some(word) = node.field("name") {
                    let from = if home == scope { node.end() } else { 0 };
                    self.bind_in(reader, home, word, Meaning::Value(reader.term(value)), from);
                }
            }
            "as_pattern" | "splat_pattern" => self.assign(reader, node.last(), UNKNOWN, node.end()),
            "keyword_pattern" => reader.skip(node.first()),
            "dotted_name" if node.parent().kind() != "ERROR" => self.pattern_name(reader, node),
            "global_statement" | "nonlocal_statement" => {
                let is_global = node.kind() == "global_statement";
                let start = if is_global {
                    scope
                } else {
                    reader.program.scopes[scope].parent
                };
                let wanted = if is_global {
                    Kind::Module
                } else {
                    Kind::Function
                };
                let home = reader.program.nearest(start, |kind| kind == wanted);
                self.sent.extend(
                    node.children()
                        .map(|word| ((scope, reader.text(word)), home)),
                );
                reader.skip(node.children());
            }
            _ => {}
        }
    }
}
