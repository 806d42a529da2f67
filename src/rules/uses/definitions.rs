//! Reads the `@define` captures: decides which scope gets each name, and from where on it is seen.

use std::ops::RangeInclusive;

use tree_sitter::{Node, Point};

use super::{
    captures::Captures,
    imports::split,
    program::*,
    reader::{Context, Reader, items},
};

#[derive(Clone, Copy, PartialEq)]
enum Definition {
    Macro,
    Function,
    Class,
    Module,
    Alias,
    Variable,
}

const DEFINITIONS: [(&str, Definition); 6] = [
    ("define.macro", Definition::Macro),
    ("define.function", Definition::Function),
    ("define.class", Definition::Class),
    ("define.module", Definition::Module),
    ("define.alias", Definition::Alias),
    ("define.variable", Definition::Variable),
];

/// The namespaces in the setting `as`.
pub fn namespaces(captures: &Captures) -> Option<Namespaces> {
    let words = captures.setting("as")?;
    let all = [
        ("value", VALUE),
        ("call", CALL),
        ("type", TYPE),
        ("macro", MACRO),
    ];
    Some(
        all.iter()
            .filter(|one| words.contains(one.0))
            .map(|one| one.1)
            .sum(),
    )
}

impl<'t> Reader<'_, 't, '_> {
    /// A binding at this node, with no type or value yet.
    pub fn binding(
        &self,
        node: Node,
        captures: &Captures,
        context: Context,
        kind: BindingKind,
    ) -> Binding {
        let place = self.place(node, context);
        let is_value = matches!(kind, BindingKind::Variable | BindingKind::Function);
        Binding {
            kind,
            namespaces: namespaces(captures).unwrap_or(if is_value {
                VALUE | CALL
            } else {
                VALUE | CALL | TYPE
            }),
            place,
            from: match captures.setting("hoisted") {
                Some(_) => Point::default(),
                None => context.assignment_end.unwrap_or(place.point),
            },
            loop_start: context.loop_start,
            branch: None,
            declared_type: UNKNOWN,
            value: UNKNOWN,
            arity: 0..=usize::MAX,
            ranges: "",
        }
    }

    fn arity(&self, parameters: Node) -> RangeInclusive<usize> {
        let all = items(parameters);
        let count = |tag| all.iter().filter(|one| self.is_tagged(**one, tag)).count();
        let least = all.len().saturating_sub(count("optional") + count("rest"));
        if count("rest") > 0 || self.is_tagged(parameters, "rest") {
            least..=usize::MAX
        } else {
            least..=all.len()
        }
    }

    /// The scope that gets a name which is defined in `scope`.
    fn home(
        &self,
        mut scope: ScopeId,
        definition: Definition,
        captures: &Captures,
        context: Context,
    ) -> ScopeId {
        let scopes = &self.program.scopes;
        let file = self.program.file_scopes[self.file].0;
        if definition != Definition::Variable && scopes[scope].kind == ScopeKind::Generic {
            scope = scopes[scope].parent;
        }
        scope = match captures.setting("in") {
            Some("class") => context.class.unwrap_or(scope),
            Some("file") if scope == file => return file,
            Some("module") => file,
            Some("program") => ROOT,
            _ => scope,
        };
        scopes[scope].package.unwrap_or(scope)
    }

    /// Binds the node's name, and returns whether it is a definition.
    pub fn define(&mut self, node: Node, captures: &Captures, context: Context) -> bool {
        let Some(definition) = captures.choose(&DEFINITIONS) else {
            return false;
        };
        let (mut name, inner) = (self.text(node), context.scope);
        let Scope { kind, parent, .. } = self.program.scopes[inner];
        let names_scope = matches!(
            (definition, kind),
            (Definition::Function, ScopeKind::Function)
                | (Definition::Class, ScopeKind::Class)
                | (Definition::Module, ScopeKind::Module)
                | (Definition::Macro, ScopeKind::Macro)
        );
        if captures.part("owner").is_some() && definition == Definition::Function && !names_scope {
            return false;
        }
        if captures.setting("in") == Some("class") && context.class.is_none() {
            // It is a member of a class that the syntax does not show.
            self.program.methods.insert(name);
            return true;
        }
        let home = self.home(
            if names_scope { parent } else { inner },
            definition,
            captures,
            context,
        );
        let is_member = self.program.scopes[home].kind == ScopeKind::Class;
        let is_given = self.program.files[self.file].is_given;
        let kind = match definition {
            Definition::Variable => BindingKind::Variable,
            Definition::Function => BindingKind::Function,
            _ => BindingKind::Alias,
        };
        let mut binding = self.binding(node, captures, context, kind);
        binding.value = self.term(captures.part("value"));
        binding.declared_type = match captures.part("type") {
            None if definition != Definition::Macro => context.declared_type,
            stated => self.term(stated),
        };
        let is_dynamic = self.program.vocabulary.is_dynamic;
        let is_local = self.program.scopes[home].kind == ScopeKind::Function;
        if is_member
            || if is_dynamic {
                is_local
            } else {
                definition == Definition::Class
            }
        {
            binding.from = Point::default();
        }
        if !is_member && !is_local {
            binding.branch = context.branch.map(|(start, end)| start..end);
        }
        match definition {
            Definition::Function => {
                if let Some(parameters) = captures.part("parameters") {
                    binding.arity = self.arity(parameters);
                    let list = self.captures.get(&parameters.id());
                    binding.ranges = list
                        .and_then(|list| list.setting("range"))
                        .unwrap_or_default();
                }
                if names_scope {
                    self.note_function(name, home);
                } else if !is_member {
                    binding.kind = BindingKind::Prototype;
                    if captures.has("maybe_variable") {
                        let (kind, namespaces) = (BindingKind::Variable, VALUE);
                        self.bind(
                            home,
                            name,
                            Binding {
                                kind,
                                namespaces,
                                ..binding.clone()
                            },
                        );
                    }
                }
                if let Some(owner) = captures.part("owner") {
                    self.program.scopes[inner].owner = Some(self.term(Some(owner)));
                    self.program.methods.insert(name);
                    // Its type finds it in its own scope.
                    self.bind(inner, name, binding);
                    return true;
                }
                // A constructor must not hide its class.
                if is_member && !is_dynamic && self.program.scopes[home].path.last() == Some(&name)
                {
                    return true;
                }
            }
            Definition::Class if names_scope => {
                self.program.scopes[inner].path = self.program.path_in(home, name);
                self.program.scopes[inner].is_given = is_given;
                binding.value = self.program.add_term(Term::Scope(inner));
            }
            Definition::Module if names_scope => {
                self.join_package(inner, home, name);
                name = split(name).next().unwrap_or(name);
                let outermost = self.program.package(home, name);
                binding.value = self.program.add_term(Term::Scope(outermost));
            }
            Definition::Macro if captures.setting("hoisted").is_none() => {
                binding.from = context.scope_end
            }
            Definition::Variable => drop(self.program.variables.insert(name)),
            _ => {}
        }
        let is_literal = captures
            .part("value")
            .is_some_and(|value| self.is_tagged(value, "instance"));
        if is_member && binding.namespaces & CALL != 0 && !is_literal {
            self.program.methods.insert(name);
        }
        self.bind(home, name, binding);
        true
    }

    fn note_function(&mut self, name: &'t str, home: ScopeId) {
        self.program.functions.insert(name);
        if self.program.scopes[home].kind == ScopeKind::Package {
            self.program.namespaced_functions.insert(name);
        }
        if !self.program.files[self.file].is_given {
            self.program.own_functions.insert(name);
        }
    }

    pub fn bind(&mut self, scope: ScopeId, name: &'t str, binding: Binding) {
        self.program.scopes[scope]
            .names
            .entry(name)
            .or_default()
            .push(binding);
    }
}
