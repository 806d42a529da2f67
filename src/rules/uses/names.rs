//! Works out what a bare name or the start of an import stands for: something of the program's, or else of a library.

use super::{
    Path, Used, library,
    lookup::Search,
    program::*,
    resolve::{Resolver, Value},
};

impl<'t> Resolver<'_, 't> {
    pub fn module(&mut self, mention: Mention<'t>, is_own: bool) -> Value<'t> {
        let sees_scope = self.program.vocabulary.imports_see_scope && !is_own;
        let as_module = Mention {
            namespaces: TYPE | MACRO,
            ..mention
        };
        let in_scope = if sees_scope {
            self.around(as_module, &mut Search::default())
        } else {
            None
        };
        let value = match in_scope.or_else(|| self.own_module(mention)) {
            Some(value) => value,
            None if is_own => Value::Own(ALL_FILES),
            None => Value::Library(vec![Path::new(vec![mention.name])]),
        };
        self.noted(mention, value, false)
    }

    pub fn name(&mut self, mention: Mention<'t>) -> Value<'t> {
        let (
            program,
            Mention {
                name, call, place, ..
            },
        ) = (self.program, mention);
        let vocabulary = program.vocabulary;
        let mut search = Search::default();
        let mut found = self.around(mention, &mut search);
        if found.is_none() && mention.is_owner && !vocabulary.is_dynamic {
            found = self.own_module(mention);
        }
        if let Some(value) = found {
            return self.noted(mention, value, search.is_doubtful);
        }
        if let Some(call) = call {
            // The types of its arguments may lead a call to a function in a namespace.
            search.is_doubtful |= vocabulary.has_headers
                && call.range.is_none()
                && program.namespaced_functions.contains(name);
            if vocabulary.has_implicit_this && !search.bases.is_empty() {
                self.note(
                    mention,
                    Used::Method {
                        name,
                        receiver: Some(search.bases),
                    },
                    search.is_doubtful,
                );
                if vocabulary.has_headers && call.arguments == Some(0) {
                    return Value::Unknown;
                }
            }
        }
        // What is in scope where a macro is expanded is not known in its body, and it may declare its arguments.
        let may_be_variable = mention.namespaces == VALUE && program.variables.contains(name);
        if self.is_in_macro(mention.scope) {
            if may_be_variable {
                return Value::Unknown;
            }
            search.is_doubtful |= program.functions.contains(name);
        }
        search.is_doubtful |= may_be_variable && vocabulary.has_headers;
        let has_bundle = program.files_with_bundle.contains(&place.file);
        let paths = library::candidates(vocabulary, mention, search.wildcards, has_bundle);
        if has_bundle
            && paths.first().is_some_and(|path| !path.is_guess)
            && vocabulary.bundle.1.has(name)
        {
            self.note_import(Path::new(paths[0].parts.clone()), place, false);
        }
        self.noted(mention, Value::Library(paths), search.is_doubtful)
    }

    fn is_in_macro(&self, mut scope: ScopeId) -> bool {
        while scope != ROOT && self.program.scopes[scope].kind != ScopeKind::Macro {
            scope = self.program.scopes[scope].parent;
        }
        scope != ROOT
    }
}
