//! Finds what a bare name stands for: a binding of the program's, or else a library's name.

use std::{collections::HashSet, rc::Rc};

use super::{
    Path, library,
    program::*,
    resolve::{Resolver, STEPS_OF_A_PATH, Step, Value},
};
use crate::syntax::legacy::Grammar;

/// Of a name that one scope binds more often, only the latest bindings count.
const MOST_BINDINGS: usize = 32;

/// Where a name may come from if the program does not bind it.
#[derive(Default)]
pub struct Outside<'t> {
    pub wildcards: Vec<Path<'t>>,
    pub bases: Vec<Path<'t>>,
    /// A function of the program's was passed over: in C++ only for its parameters' types, in Python
    /// because its definition may not have run.
    is_doubtful: bool,
}

/// What a Python variable is, given two of its values.
fn either<'t>(one: Value<'t>, other: Value<'t>) -> Value<'t> {
    match (&one, &other) {
        (Value::Nothing, _) => other,
        (_, Value::Nothing) | (Value::OwnObject(_), Value::OwnObject(_)) => one,
        (Value::Function(..), Value::Function(..)) => one,
        (Value::Library(a, _), Value::Library(b, _)) if a == b => one,
        (Value::Object(a, _), Value::Object(b, _)) if library::last(a) == library::last(b) => one,
        _ => Value::Unknown,
    }
}

fn fits(function: &Function, call: Option<Call>) -> bool {
    call.and_then(|call| call.arguments)
        .is_none_or(|count| function.arguments.contains(&count))
}

impl<'t> Resolver<'_, 't> {
    fn meaning(&self, scope: ScopeId, name: &'t str, binding: &Binding) -> Step<Value<'t>> {
        let is_given = self.program.files[binding.from.file].is_given;
        Ok(match &binding.meaning {
            Meaning::Scope(inner) => Value::Own(*inner),
            Meaning::Function(function) => {
                Value::Function(function.result, is_given.then_some((scope, name)))
            }
            Meaning::Import(term) => self.value(*term)?,
            Meaning::Value(term) => match self.value(*term)? {
                // Who uses the staff's alias does not use what they made it of.
                Value::Library(paths, element) if is_given => Value::Object(paths, element),
                value => value,
            },
        })
    }

    /// A Python name may be bound many times over, and the tree does not say which holds.
    fn merged(&self, scope: ScopeId, name: &'t str, bindings: &[&Binding]) -> Step<Value<'t>> {
        let mut merged = Value::Nothing;
        for binding in bindings {
            let value = self.meaning(scope, name, binding)?;
            if !matches!(binding.meaning, Meaning::Value(_)) && !matches!(value, Value::Nothing) {
                return Ok(value);
            }
            merged = either(merged, value);
        }
        Ok(merged)
    }

    /// What the scope itself binds the name to.
    fn bound(
        &mut self,
        scope: ScopeId,
        mention: Mention<'t>,
        outside: &mut Outside,
    ) -> Step<Option<Value<'t>>> {
        let Mention { name, call, .. } = mention;
        let (grammar, here) = (self.program.grammar, &self.program.scopes[scope]);
        let Some(mut all) = here.names.get(name).map(Vec::as_slice) else {
            return Ok(None);
        };
        if all.len() > MOST_BINDINGS {
            let in_force = all.partition_point(|binding| binding.from.offset <= mention.sees);
            all = &all[in_force.saturating_sub(MOST_BINDINGS)..in_force.max(1)];
        }
        self.steps += all.len();
        let is_visible = |binding: &&Binding| {
            binding.spaces & mention.spaces != 0
                && (binding.from.file != mention.spot.file || binding.from.offset <= mention.sees)
        };
        let mut visible: Vec<_> = all.iter().rev().filter(is_visible).collect();
        let may_not_have_run = |binding: &Binding| {
            let branch = self.program.branches.get(&(scope, binding.from.offset));
            binding.from.file == mention.spot.file
                && branch.is_some_and(|branch| !branch.contains(&mention.spot.offset))
        };
        outside.is_doubtful |= visible
            .first()
            .is_some_and(|latest| may_not_have_run(latest));
        visible.retain(|binding| !may_not_have_run(binding));
        if grammar == Grammar::Python && !visible.is_empty() {
            return self.merged(scope, name, &visible).map(Some);
        }
        let is_defined = visible.iter().any(
            |binding| matches!(&binding.meaning, Meaning::Function(function) if !function.is_prototype),
        );
        // A C++ member hides all else of its name, whatever its parameters.
        let hides = grammar == Grammar::Cpp && here.kind == Kind::Class;
        let mut imported = None;
        for binding in visible {
            match &binding.meaning {
                Meaning::Function(function) if !hides => {
                    if !is_defined || !fits(function, call) {
                        continue;
                    }
                    let may_not_fit = |call: Call| {
                        call.passes_range && !function.takes_range
                            || call.passes_iterator && function.takes_pointer
                    };
                    if call.is_some_and(may_not_fit) {
                        outside.is_doubtful = true;
                        continue;
                    }
                }
                _ => {}
            }
            match (self.meaning(scope, name, binding)?, &binding.meaning) {
                (Value::Nothing, _) => {}
                (value, Meaning::Import(_)) => imported = imported.or(Some(value)),
                (value, _) => return Ok(Some(value)),
            }
        }
        Ok(imported)
    }

    /// Looks in a scope, in its bases and in what it imports by wildcard.
    pub fn within(
        &mut self,
        scope: ScopeId,
        mut mention: Mention<'t>,
        outside: &mut Outside<'t>,
    ) -> Step<Option<Value<'t>>> {
        self.file = mention.spot.file;
        let (mut next, mut waiting, mut seen) = (Some(scope), Vec::new(), HashSet::new());
        while let Some(scope) = next {
            self.steps += 1 + 4 * self.links[scope].len();
            if let Some(value) = self.bound(scope, mention, outside)? {
                return Ok(Some(value));
            }
            for link in self.links[scope].iter().rev() {
                match &link.to {
                    &(Value::Own(other) | Value::OwnObject(other)) if seen.insert(other) => {
                        waiting.push(other)
                    }
                    Value::Library(paths, _) | Value::Object(paths, _) => {
                        self.steps += paths.len() * STEPS_OF_A_PATH / 5;
                        let list = if link.is_base {
                            &mut outside.bases
                        } else {
                            &mut outside.wildcards
                        };
                        list.extend(paths.iter().cloned());
                    }
                    _ => {}
                }
            }
            (next, mention.sees) = (waiting.pop(), usize::MAX);
        }
        Ok(None)
    }

    /// Whether a Python builtin is called under a name that the module binds as well, but later or to
    /// nothing that can be called.
    fn may_be_builtin(&self, module: ScopeId, mention: Mention, value: &Value) -> bool {
        let first = self.program.scopes[module]
            .names
            .get(mention.name)
            .and_then(|all| all.first());
        let is_later = first.is_some_and(|binding| binding.from.offset > mention.spot.offset);
        mention.call.is_some()
            && library::is_python_builtin(mention.name)
            && match value {
                Value::Nothing | Value::Object(..) => true,
                Value::Unknown => is_later,
                _ => false,
            }
    }

    pub fn name(&mut self, start: ScopeId, mut mention: Mention<'t>) -> Step<Value<'t>> {
        let program = self.program;
        let is_python = program.grammar == Grammar::Python;
        let (mut scope, mut outside) = (start, Outside::default());
        loop {
            let Scope { kind, parent, .. } = program.scopes[scope];
            // A Python class's names are seen only from its own body, and its bases' not at all.
            let found = match kind {
                Kind::Class if is_python && scope != start => None,
                Kind::Class if is_python => self.bound(scope, mention, &mut outside)?,
                _ => self.within(scope, mention, &mut outside)?,
            };
            if let Some(value) = found {
                if is_python && kind == Kind::Module && self.may_be_builtin(scope, mention, &value)
                {
                    outside.is_doubtful = true;
                    break;
                }
                return Ok(self.noted(mention, value, outside.is_doubtful));
            }
            if scope == ROOT || kind == Kind::Module && mention.spaces != MACRO {
                break;
            }
            // These run after what follows them has been bound.
            if kind == Kind::Macro || is_python && kind == Kind::Function {
                mention.sees = usize::MAX;
            }
            // A C++ namespace is in many files, and the way out of it leads through the one at hand.
            let leaves_namespace =
                program.grammar == Grammar::Cpp && kind == Kind::Shared && parent == ROOT;
            scope = if leaves_namespace {
                program.files[mention.spot.file].top
            } else {
                parent
            };
        }
        Ok(self.unbound(program.scopes[start].kind, mention, outside))
    }

    fn unbound(&mut self, place: Kind, mention: Mention<'t>, outside: Outside<'t>) -> Value<'t> {
        let (program, Mention { name, call, .. }) = (self.program, mention);
        let mut is_doubtful = outside.is_doubtful;
        if let Some(call) = call
            && !outside.bases.is_empty()
        {
            self.method_of(outside.bases, mention, is_doubtful);
            if program.grammar == Grammar::Cpp && call.arguments == Some(0) {
                return Value::Unknown;
            }
        }
        if place == Kind::Macro && program.declared.contains(name) {
            // What is in scope where the macro is expanded is not known here.
            match call {
                None => return Value::Unknown,
                Some(_) => is_doubtful |= program.own_functions.contains(name),
            }
        }
        is_doubtful |= match call {
            Some(how) => {
                !how.passes_range
                    && program
                        .namespaced
                        .get(name)
                        .is_some_and(|function| fits(function, call))
            }
            None => program.macro_arguments.contains(name),
        };
        let paths = library::candidates(program.grammar, mention, outside.wildcards);
        if paths.is_empty() {
            return Value::Unknown;
        }
        self.noted(mention, Value::Library(paths.into(), UNKNOWN), is_doubtful)
    }

    /// The first part of what Python imports.
    pub fn module(&mut self, mut folder: ScopeId, mention: Mention<'t>) -> Step<Value<'t>> {
        while !library::is_built_in_module(mention.name) {
            if let Some(value) = self.bound(folder, mention, &mut Outside::default())? {
                return Ok(self.noted(mention, value, false));
            }
            if folder == ROOT {
                break;
            }
            folder = self.program.scopes[folder].parent;
        }
        let value = Value::Library(Rc::new([library::path(mention.name)]), UNKNOWN);
        Ok(self.noted(mention, value, false))
    }
}
