//! Finds what a member stands for, and what a call gives.

use std::rc::Rc;

use super::{
    Path, Receiver, Used, library,
    lookup::Outside,
    program::*,
    resolve::{Resolver, STEPS_OF_A_PATH, Step, Value},
};
use crate::syntax::legacy::Grammar;

impl<'t> Resolver<'_, 't> {
    pub fn method_of(&mut self, types: Vec<Path<'t>>, mention: Mention<'t>, is_doubtful: bool) {
        self.steps += types.len() * STEPS_OF_A_PATH;
        let (name, receiver) = (mention.name, Receiver::Known(types));
        self.note(mention, Used::Method { name, receiver }, is_doubtful);
    }

    /// Whether a member of a value is a method. Python may take one without calling it.
    fn is_method(&self, mention: Mention) -> bool {
        let Program {
            grammar, declared, ..
        } = self.program;
        mention.call.is_some()
            || *grammar == Grammar::Python
                && !declared.contains(mention.name)
                && !library::owners(*grammar, mention.name).is_empty()
    }

    /// Whether one of the types is known to have a Python method of that name.
    fn has_method(&self, types: &[Path], name: &str) -> bool {
        let grammar = self.program.grammar;
        grammar == Grammar::Python
            && types
                .iter()
                .any(|one| library::has_method(grammar, one, name))
    }

    fn member_of_unknown(&mut self, mention: Mention<'t>) -> Value<'t> {
        let (grammar, name) = (self.program.grammar, mention.name);
        let may_be_own = self.program.methods.contains(name);
        if self.is_method(mention) {
            let receiver = Receiver::Unknown(library::owners(grammar, name));
            // What is not called may be a field, such as `args.sort`.
            let is_doubtful = may_be_own || mention.call.is_none();
            self.note(mention, Used::Method { name, receiver }, is_doubtful);
        }
        match mention.call {
            Some(_) if !may_be_own => {
                Value::Function(library::method_result(grammar, name, UNKNOWN), None)
            }
            _ => Value::Unknown,
        }
    }

    fn member_of_own(&mut self, scope: ScopeId, mut mention: Mention<'t>) -> Step<Value<'t>> {
        let (program, name) = (self.program, mention.name);
        let mut outside = Outside::default();
        mention.sees = usize::MAX;
        if let Some(value) = self.within(scope, mention, &mut outside)? {
            return Ok(self.noted(mention, value, false));
        }
        let Scope { kind, path, .. } = &program.scopes[scope];
        if *kind == Kind::Class {
            // Another class's method of that name is a subclass's, unless a base is known to have one.
            let is_inherited = !program.methods.contains(name)
                || outside
                    .bases
                    .iter()
                    .any(|base| library::has_method(program.grammar, base, name));
            if is_inherited && self.is_method(mention) {
                let may_be_field = mention.call.is_none() && !self.has_method(&outside.bases, name);
                self.method_of(outside.bases, mention, may_be_field);
            }
            return Ok(Value::Unknown);
        }
        let paths = if program.grammar == Grammar::Java {
            // The program's `com.example` does not make all of `com` its own.
            vec![Path::written([&path[..], &[name]].concat())]
        } else {
            library::through(outside.wildcards, name)
        };
        if paths.is_empty() {
            return Ok(Value::Unknown);
        }
        Ok(self.noted(mention, Value::Library(paths.into(), UNKNOWN), false))
    }

    pub fn member(&mut self, owner: Value<'t>, mention: Mention<'t>) -> Step<Value<'t>> {
        let (grammar, name) = (self.program.grammar, mention.name);
        // Where `.` and `::` differ, what stands before a dot is a value, whose type the name does not tell.
        let is_of_value =
            matches!(grammar, Grammar::Cpp | Grammar::Rust) && mention.spaces & (TYPE | MACRO) == 0;
        Ok(match owner {
            Value::Own(scope) | Value::OwnObject(scope) => self.member_of_own(scope, mention)?,
            Value::Library(paths, element) if !is_of_value || library::is_stream(&paths) => {
                let longer = paths.iter().filter_map(|path| path.with(name));
                let paths: Rc<[_]> = longer.collect();
                if paths.is_empty() {
                    return Ok(self.member_of_unknown(mention));
                }
                let element = if mention.call.is_some() {
                    element
                } else {
                    UNKNOWN
                };
                self.noted(mention, Value::Library(paths, element), false)
            }
            Value::Object(paths, element)
                if mention.call.is_some() || self.has_method(&paths, name) =>
            {
                self.method_of(paths.to_vec(), mention, self.added_methods.contains(name));
                Value::Function(library::method_result(grammar, name, element), None)
            }
            Value::Object(paths, _) => {
                // The tables lack most types, so this may be a field as well as a method.
                if self.is_method(mention) {
                    self.method_of(paths.to_vec(), mention, true);
                }
                Value::Unknown
            }
            _ => self.member_of_unknown(mention),
        })
    }

    pub fn result(&mut self, callee: Value<'t>, argument: TermId) -> Step<Value<'t>> {
        let grammar = self.program.grammar;
        match callee {
            Value::Function(result, _) => self.value(result),
            Value::Own(class) => Ok(Value::OwnObject(class)),
            Value::Library(paths, element) => match library::constructed(grammar, &paths) {
                Some(made) if library::is_transparent(grammar, &made) => self.value(argument),
                Some(made) => self.instance(Value::Library(made.into(), element)),
                None => self.value(library::function_result(grammar, library::last(&paths))),
            },
            _ => Ok(Value::Unknown),
        }
    }

    /// Python's `getattr`, `__import__` and `import_module`, with the name in a plain string.
    pub fn by_name(
        &mut self,
        callee: Value<'t>,
        argument: TermId,
        mention: Mention<'t>,
    ) -> Step<Value<'t>> {
        let Value::Library(paths, _) = &callee else {
            return self.result(callee, argument);
        };
        match library::last(paths) {
            "getattr" => self.member(self.value(argument)?, mention),
            function @ ("__import__" | "import_module") if !mention.name.starts_with('.') => {
                let mut parts = mention.name.split('.').map(|name| Mention {
                    name,
                    call: None,
                    ..mention
                });
                let folder = self.program.files[mention.spot.file].top;
                let top = self.module(folder, parts.next().unwrap_or(mention))?;
                let mut module = top.clone();
                for part in parts.take(MOST_PARTS) {
                    module = self.member(module, part)?;
                }
                self.note_import(&module, mention.spot, false);
                Ok(if function == "__import__" {
                    top
                } else {
                    module
                })
            }
            _ => self.result(callee, argument),
        }
    }
}
