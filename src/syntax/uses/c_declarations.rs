//! Reads what opens a scope or binds a name in C and C++.

use std::collections::HashSet;

use super::{
    c::Widths,
    c_declarators::{Declarator, are_arguments, function, is_word, take_apart},
    nodes::Node,
    program::*,
    reader::Reader,
};
use crate::syntax::legacy::Grammar;

/// `static`, the type and the like are among so many of a declaration's first parts.
const MOST_SPECIFIERS: usize = 8;

pub struct Declarer<'w, 't> {
    pub widths: &'w Widths<'t>,
    /// Where the names go that other files do not see.
    private: ScopeId,
    /// The lists of parameters that belong to the body after them.
    defining: HashSet<usize>,
}

impl<'w, 't> Declarer<'w, 't> {
    pub fn new(private: ScopeId, widths: &'w Widths<'t>) -> Self {
        let defining = HashSet::new();
        Self {
            widths,
            private,
            defining,
        }
    }

    /// The scope that gets what is declared here.
    fn home(&self, reader: &Reader, is_private: bool) -> ScopeId {
        let scope = reader
            .program
            .nearest(reader.scope, |kind| kind != Kind::Template);
        match reader.kind(scope) {
            Kind::File if is_private => self.private,
            Kind::File => ROOT,
            _ => scope,
        }
    }

    fn variable(&self, reader: &mut Reader, home: ScopeId, name: Node, value: TermId) {
        if name.kind() == "structured_binding_declarator" {
            for word in name.children() {
                reader.bind(home, word, Meaning::Value(UNKNOWN), VALUE, word.start());
            }
        } else if is_word(name) {
            let from = if reader.kind(home) == Kind::Class {
                0
            } else {
                name.start()
            };
            reader.bind(home, name, Meaning::Value(value), VALUE, from);
        }
    }

    fn bind_function(&self, reader: &mut Reader, node: Node, name: Node, mut function: Function) {
        let specifiers = || node.children().take(MOST_SPECIFIERS);
        let is_static = specifiers().any(|part| reader.text(part) == "static");
        let mut home = self.home(reader, is_static);
        if node.parent().kind() == "friend_declaration" {
            home = reader.program.nearest(home, |kind| kind == Kind::Shared);
        }
        // A prototype may be a library's, unless it stands in a class or a namespace of the program's.
        let kind = reader.kind(home);
        let is_namespaced = kind == Kind::Shared && home != ROOT;
        function.is_prototype =
            node.kind() != "function_definition" && kind != Kind::Class && !is_namespaced;
        if is_namespaced {
            reader
                .program
                .namespaced
                .insert(reader.text(name), function.clone());
        }
        // A constructor does not hide its class.
        match specifiers().find(|part| part.role() == "type") {
            None if kind == Kind::Class => reader.skip([name]),
            _ => reader.bind(home, name, Meaning::Function(function), VALUE | METHOD, 0),
        }
    }

    fn definition(&mut self, reader: &mut Reader, node: Node) {
        let is_local = matches!(reader.kind(reader.scope), Kind::Block | Kind::Function);
        let scope = reader.open(node, Kind::Function);
        let result = reader.instance(node.field("type"));
        let Some(Declarator {
            mut name,
            value,
            parameters: Some(parameters),
        }) = node
            .field("declarator")
            .map(|declarator| take_apart(reader, declarator, result))
        else {
            return;
        };
        // A loop written as a macro: `rep(i, n) { … }`.
        if is_local && node.field("type").is_none() {
            for word in parameters
                .children()
                .filter_map(Node::first)
                .filter(|word| is_word(*word))
            {
                reader.program.macro_arguments.insert(reader.text(word));
            }
            return;
        }
        self.defining.insert(parameters.index);
        if is_word(name) {
            return self.bind_function(reader, node, name, function(reader, value, parameters));
        }
        while let (Some(class), Some(rest)) = (name.field("scope"), name.field("name")) {
            reader.program.bases.push((scope, reader.term(class)));
            name = rest;
        }
        reader.skip([name]);
    }

    fn declaration(&self, reader: &mut Reader, node: Node) {
        let named = node.field("type");
        let (instance, kind) = (reader.instance(named), named.map_or("", Node::kind));
        let is_local = matches!(reader.kind(reader.scope), Kind::Block | Kind::Function);
        let is_void = named.is_some_and(|named| reader.text(named) == "void");
        let may_construct = reader.program.grammar == Grammar::Cpp
            && node.kind() == "declaration"
            && !is_void
            && reader.kind(self.home(reader, true)) != Kind::Class;
        let (inferred, home) = (node.field("value"), self.home(reader, true));
        for declarator in node.fields("declarator") {
            let Declarator {
                name,
                mut value,
                parameters,
            } = take_apart(reader, declarator, instance);
            if kind == "placeholder_type_specifier" {
                value = reader.term(declarator.field("value").or(inferred));
            }
            match parameters {
                // A statement after a loop written as a macro: `rep(i, n) puts(s);`.
                Some(_) if kind == "macro_type_specifier" && is_local => {
                    reader.call(Some(name), Call::default())
                }
                Some(list) if !(may_construct && are_arguments(list, is_local)) => {
                    if is_word(name) {
                        self.bind_function(reader, node, name, function(reader, value, list));
                    }
                }
                _ => self.variable(reader, home, name, value),
            }
        }
    }

    fn class(&self, reader: &mut Reader, node: Node) {
        let (name, home) = (node.field("name"), self.home(reader, false));
        let Some(body) = node.field("body") else {
            // `class Node;` uses nothing.
            if node.role() != "type" {
                reader.skip(name);
            }
            return reader.same(node, name);
        };
        let word = name.filter(|name| is_word(*name));
        let scope = reader.new_scope(Kind::Class, word);
        reader.place(Some(body), scope);
        reader.set(node, Term::Own(scope));
        if let Some(word) = word {
            reader.bind(home, word, Meaning::Scope(scope), TYPE, 0);
        }
        let clauses = node
            .children()
            .filter(|part| part.kind() == "base_class_clause");
        for base in clauses
            .flat_map(Node::children)
            .filter(|base| base.kind() != "access_specifier")
        {
            reader.program.bases.push((scope, reader.term(base)));
        }
        let is_open_enum = node.kind() == "enum_specifier"
            && !node.has_token("class")
            && !node.has_token("struct");
        if is_open_enum {
            let home = if reader.program.grammar == Grammar::C && reader.kind(home) == Kind::Class {
                ROOT
            } else {
                home
            };
            for word in body.children().filter_map(|one| one.field("name")) {
                self.variable(reader, home, word, UNKNOWN);
            }
        }
    }

    fn namespace(&self, reader: &mut Reader, node: Node) {
        let Some(name) = node.field("name") else {
            return;
        };
        reader.skip([name]);
        // What a program adds to `std` leaves the rest of it the library's.
        if reader.text(name) == "std" {
            reader.open(node, Kind::Shared);
            return;
        }
        let outer = self.home(reader, false);
        let words = [name]
            .into_iter()
            .chain(name.descendants())
            .filter(|word| word.kind() == "namespace_identifier");
        let scope = words.fold(outer, |outer, word| {
            reader.program.shared(outer, reader.text(word), reader.file)
        });
        reader.enter(node, scope);
    }

    fn using(&self, reader: &mut Reader, node: Node) {
        let (Some(mut word), term) = (node.last(), reader.term(node.last())) else {
            return;
        };
        if node.has_token("namespace") || node.has_token("enum") {
            return reader
                .program
                .wildcards
                .push((self.home(reader, true), term));
        }
        while let Some(inner) = word.field("name") {
            word = inner;
        }
        let (home, from) = (self.home(reader, false), reader.spot(node.end()));
        reader
            .program
            .bind(home, reader.text(word), Meaning::Import(term), PLAIN, from);
    }

    fn alias(&self, reader: &mut Reader, name: Option<Node>, of: TermId, from: usize) {
        if let Some(name) = name.filter(|name| name.is_leaf()) {
            let home = self.home(reader, false);
            let from = if reader.kind(home) == Kind::Class {
                0
            } else {
                from
            };
            reader.bind(home, name, Meaning::Value(of), PLAIN, from);
        }
    }

    pub fn visit(&mut self, reader: &mut Reader, node: Node) {
        let scope = reader.scope;
        match node.kind() {
            "function_definition" => self.definition(reader, node),
            "declaration" | "field_declaration" => self.declaration(reader, node),
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
                self.class(reader, node)
            }
            "namespace_definition" => self.namespace(reader, node),
            "using_declaration" => self.using(reader, node),
            "alias_declaration" | "namespace_alias_definition" | "concept_definition" => self
                .alias(
                    reader,
                    node.field("name"),
                    reader.term(node.last()),
                    node.end(),
                ),
            "type_definition" => {
                let named = reader.term(node.field("type"));
                for declarator in node.fields("declarator") {
                    let instance = reader.program.add(Term::Instance(named));
                    let Declarator { name, value, .. } = take_apart(reader, declarator, instance);
                    self.alias(
                        reader,
                        Some(name),
                        if value == instance { named } else { value },
                        node.end(),
                    );
                }
            }
            "template_declaration" => drop(reader.open(node, Kind::Template)),
            "if_statement" if node.parent().kind() == "else_clause" => {}
            "compound_statement"
            | "for_statement"
            | "if_statement"
            | "while_statement"
            | "switch_statement"
            | "catch_clause"
            | "lambda_expression"
            | "requires_expression" => drop(reader.open(node, Kind::Block)),
            "parameter_list" => {
                let has_body = self.defining.remove(&node.index)
                    || matches!(node.parent().kind(), "catch_clause" | "requires_expression")
                    || node.parent().parent().kind() == "lambda_expression";
                if !has_body {
                    reader.open(node, Kind::Block);
                }
            }
            "parameter_declaration"
            | "optional_parameter_declaration"
            | "variadic_parameter_declaration"
            | "for_range_loop" => {
                let (named, range) = (node.field("type"), node.field("right"));
                let home = if range.is_some() {
                    reader.open(node, Kind::Block)
                } else {
                    scope
                };
                reader.place(range, scope);
                let is_auto =
                    named.is_some_and(|named| named.kind() == "placeholder_type_specifier");
                let value = if is_auto {
                    reader.element(range)
                } else {
                    reader.instance(named)
                };
                if let Some(declarator) = node.field("declarator") {
                    let Declarator { name, value, .. } = take_apart(reader, declarator, value);
                    self.variable(reader, home, name, value);
                }
            }
            "type_parameter_declaration"
            | "optional_type_parameter_declaration"
            | "variadic_type_parameter_declaration"
            | "lambda_capture_initializer"
            | "enumerator" => {
                if let Some(word) = node.first().filter(|word| is_word(*word)) {
                    reader.bind(scope, word, Meaning::Value(UNKNOWN), PLAIN, node.end());
                }
            }
            _ => {}
        }
    }
}
