//! Finds the program's own binding of a name: in the scopes around it, their bases and their wildcard imports.

use std::collections::HashSet;

use super::{
    Path,
    program::*,
    resolve::{Resolver, STEPS_OF_A_PATH, Value},
};

/// Of a name that one scope binds more often, only the latest bindings count.
const MAX_BINDINGS: usize = 32;

/// One search for a name, with what it has met on its way.
#[derive(Default)]
pub struct Search<'t> {
    /// It sees the bindings that come later in the file too.
    pub sees_later: bool,
    /// The library modules and classes that the name may come from.
    pub wildcards: Vec<Path<'t>>,
    pub bases: Vec<Path<'t>>,
    /// It has passed over a definition that may be the one meant.
    pub is_doubtful: bool,
}

impl<'t> Resolver<'_, 't> {
    fn meaning(&self, scope: ScopeId, name: &'t str, binding: &Binding) -> Value<'t> {
        let is_given = self.program.files[binding.place.file].is_given;
        let declared = self.instance(&self.values[binding.declared_type]);
        match (binding.kind, &self.values[binding.value]) {
            (BindingKind::Function | BindingKind::Prototype, _) => {
                Value::Function(binding.declared_type, is_given.then_some((scope, name)))
            }
            (BindingKind::Variable, _) if declared != Value::Unknown => declared,
            (BindingKind::Alias, _) if binding.value == UNKNOWN && !is_given => {
                self.values[binding.declared_type].clone().imported()
            }
            (BindingKind::Alias, _) if binding.value == UNKNOWN => declared,
            // Whoever uses the staff's alias does not use what they made it of.
            (BindingKind::Variable | BindingKind::Alias, Value::Library(paths)) if is_given => {
                Value::Object(paths.clone())
            }
            (_, value) => value.clone().imported(),
        }
    }

    /// Whether a binding can be the one that a name means. If that cannot be told, the search becomes doubtful.
    fn fits(&self, binding: &Binding, mention: Mention, search: &mut Search) -> bool {
        let Mention { place, call, .. } = mention;
        let is_variable = binding.kind == BindingKind::Variable;
        let is_here = binding.place.file == place.file;
        let is_later = is_here && binding.from > place.point;
        let is_in_own_definition = is_later && !is_variable && binding.place.point < place.point;
        let is_in_loop = is_variable
            && call.is_none()
            && binding.loop_start.is_some_and(|start| start <= place.point);
        let arguments = call.and_then(|call| call.arguments);
        if binding.namespaces & mention.namespaces == 0
            || binding.place == place
            || is_in_own_definition
            || is_later && !search.sees_later && !is_in_loop
            || binding.kind == BindingKind::Prototype
                && !self.program.functions.contains(mention.name)
            || arguments.is_some_and(|count| !binding.arity.contains(&count))
        {
            return false;
        }
        let is_function = matches!(binding.kind, BindingKind::Function | BindingKind::Prototype);
        let may_be_overload = is_function
            && call
                .and_then(|call| call.range)
                .is_some_and(|range| !binding.ranges.contains(range));
        let may_be_undefined = is_here
            && binding
                .branch
                .as_ref()
                .is_some_and(|branch| !branch.contains(&place.point));
        let is_doubtful = if is_variable {
            // A call of a builtin may run before a variable takes its name.
            let is_data = matches!(self.values[binding.value], Value::Null | Value::Object(_));
            let calls_builtin = call.is_some() && self.program.vocabulary.prelude.has(mention.name);
            calls_builtin && (is_later || may_be_undefined || is_data)
        } else {
            may_be_overload || may_be_undefined
        };
        search.is_doubtful |= is_doubtful;
        !is_doubtful
    }

    /// What the scope itself binds the name to.
    fn bound(
        &mut self,
        scope: ScopeId,
        mention: Mention<'t>,
        search: &mut Search,
    ) -> Option<Value<'t>> {
        let mut all = &self.program.scopes[scope].names.get(mention.name)?[..];
        if all.len() > MAX_BINDINGS {
            let seen = all.partition_point(|binding| {
                search.sees_later || binding.from <= mention.place.point
            });
            all = &all[seen.saturating_sub(MAX_BINDINGS)..seen.max(1)];
        }
        self.steps += all.len();
        let is_dynamic = self.program.vocabulary.is_dynamic;
        let mut found = None;
        for binding in all.iter().rev() {
            if !self.fits(binding, mention, search) {
                continue;
            }
            let value = self.meaning(scope, mention.name, binding);
            match (binding.kind, &found) {
                // An imported function leaves room for the program's own overloads.
                (BindingKind::Import, _) if !is_dynamic => found = found.or(Some(value)),
                (BindingKind::Variable, None | Some(Value::Null)) if is_dynamic => {
                    found = Some(value)
                }
                // The tree does not say which of a variable's assignments holds.
                (BindingKind::Variable, Some(other)) if is_dynamic => {
                    if value != Value::Null && value != *other {
                        found = Some(Value::Unknown);
                    }
                }
                _ => return Some(value),
            }
        }
        found
    }

    /// Looks in a scope, in its bases and in what it imports by wildcard.
    pub fn within(
        &mut self,
        first: ScopeId,
        mention: Mention<'t>,
        search: &mut Search<'t>,
    ) -> Option<Value<'t>> {
        let (mut next, mut waiting, mut seen) = (Some(first), Vec::new(), HashSet::new());
        while let Some(id) = next {
            if let Some(value) = self.bound(id, mention, search) {
                return Some(value);
            }
            let scope = &self.program.scopes[id];
            let wildcards = scope
                .wildcards
                .iter()
                .filter(|one| one.1 & mention.namespaces != 0);
            let owner = if id == first && !self.program.vocabulary.has_implicit_this {
                None
            } else {
                scope.owner
            };
            let bases = scope.bases.iter().copied().chain(owner);
            let mut own = self.extensions.get(&id).cloned().unwrap_or_default();
            for (term, is_base) in wildcards
                .map(|one| (one.0, false))
                .chain(bases.map(|base| (base, true)))
            {
                match &self.values[term] {
                    Value::Own(other) | Value::Instance(other) => own.push(*other),
                    Value::Library(paths) | Value::Object(paths) => {
                        self.steps += paths.len() * STEPS_OF_A_PATH;
                        let list = if is_base {
                            &mut search.bases
                        } else {
                            &mut search.wildcards
                        };
                        list.extend(paths.iter().cloned());
                    }
                    _ => {}
                }
            }
            self.steps += 1 + own.len() + scope.wildcards.len() + scope.bases.len();
            waiting.extend(own.into_iter().rev().filter(|other| seen.insert(*other)));
            next = waiting.pop();
        }
        None
    }

    /// Looks in the scopes around a name, from the inside out.
    pub fn around(&mut self, mention: Mention<'t>, search: &mut Search<'t>) -> Option<Value<'t>> {
        let vocabulary = self.program.vocabulary;
        let sees_members = vocabulary.has_implicit_this || mention.namespaces == TYPE;
        let mut scope = mention.scope;
        loop {
            let Scope { kind, parent, .. } = self.program.scopes[scope];
            if (kind != ScopeKind::Class || sees_members || scope == mention.scope)
                && let Some(value) = self.within(scope, mention, search)
            {
                return Some(value);
            }
            if scope == ROOT {
                return None;
            }
            self.steps += 1;
            // These run after what follows them has been bound.
            search.sees_later |=
                kind == ScopeKind::Macro || vocabulary.is_dynamic && kind == ScopeKind::Function;
            scope = parent;
        }
    }

    /// The program's own top-level module of that name, as seen from a file.
    pub fn own_module(&self, mention: Mention) -> Option<Value<'t>> {
        let (scopes, vocabulary) = (&self.program.scopes, self.program.vocabulary);
        if vocabulary.relative_roots.has(mention.name) {
            return Some(Value::Own(ALL_FILES));
        }
        let mut folder = self.program.file_scopes[mention.place.file].1;
        while !vocabulary.built_in_modules.has(mention.name) {
            if let Some(&module) = scopes[folder].modules.get(mention.name) {
                return Some(Value::Own(module));
            }
            if folder == ROOT {
                break;
            }
            folder = scopes[folder].parent;
        }
        None
    }
}
