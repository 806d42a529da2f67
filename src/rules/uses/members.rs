//! Works out what a member stands for. Whose method it is depends on its owner, and is doubtful where the syntax
//! does not tell the owner's type and the program has a method of that name too.

use super::{
    Path, Used,
    library::{self, MAX_PARTS},
    lookup::Search,
    program::*,
    resolve::{Resolver, Value},
};

impl<'t> Resolver<'_, 't> {
    pub fn member(&mut self, owner: TermId, mention: Mention<'t>, is_on_value: bool) -> Value<'t> {
        let (program, name) = (self.program, mention.name);
        let may_be_own = program.methods.contains(name);
        match self.values[owner].clone() {
            Value::Own(ALL_FILES) if program.vocabulary.relative_roots.has(name) => {
                return Value::Own(ALL_FILES);
            }
            Value::Own(scope) | Value::Instance(scope) => return self.own_member(scope, mention),
            Value::Library(paths) if !is_on_value && paths[0].parts.len() < MAX_PARTS => {
                let longer = paths.iter().map(|path| path.with(name)).collect();
                return self.noted(mention, Value::Library(longer), false);
            }
            Value::Object(paths) => {
                // An unlisted type may be a pointer or a wrapper, which passes the call on.
                let is_listed = program.vocabulary.types.has(paths[0].last());
                let is_doubtful = may_be_own && !is_listed || self.added_methods.contains(name);
                self.note_method(mention, Some(paths), is_doubtful);
            }
            _ => self.note_method(mention, None, may_be_own),
        }
        Value::Unknown
    }

    fn has_method(&self, types: &[Path], name: &str) -> bool {
        types
            .iter()
            .any(|one| self.program.vocabulary.has_method(one.last(), name))
    }

    fn note_method(
        &mut self,
        mention: Mention<'t>,
        receiver: Option<Vec<Path<'t>>>,
        is_doubtful: bool,
    ) {
        let (program, name) = (self.program, mention.name);
        let may_be_method = program.vocabulary.is_dynamic && program.vocabulary.methods.has(name);
        let is_known = may_be_method
            && receiver
                .as_ref()
                .is_some_and(|types| self.has_method(types, name));
        if mention.call.is_some() || is_known {
            self.note(mention, Used::Method { name, receiver }, is_doubtful);
        } else if may_be_method
            && !program.variables.contains(name)
            && !program.functions.contains(name)
        {
            // What is not called may be a field, such as `args.sort`.
            self.note(mention, Used::Method { name, receiver }, true);
        }
    }

    fn own_member(&mut self, id: ScopeId, mention: Mention<'t>) -> Value<'t> {
        let (program, name) = (self.program, mention.name);
        let scope = &program.scopes[id];
        let mut search = Search {
            sees_later: true,
            ..Search::default()
        };
        let module = scope.modules.get(name).map(|&module| Value::Own(module));
        if let Some(value) = module.or_else(|| self.within(id, mention, &mut search)) {
            return self.noted(mention, value, false);
        }
        if scope.kind == ScopeKind::Class {
            // Another class's method of that name is a subclass's, unless a library's base has one.
            let is_inherited =
                !program.methods.contains(name) || self.has_method(&search.bases, name);
            if is_inherited || !search.bases.is_empty() {
                self.note_method(mention, Some(search.bases), !is_inherited);
            }
            return Value::Unknown;
        }
        let paths = if program.vocabulary.files_are_modules || program.vocabulary.has_headers {
            library::through(search.wildcards, name, false)
        } else {
            // The program's package `com.example` does not make all of `com` its own.
            vec![Path {
                is_in_full: true,
                ..Path::new(program.path_in(id, name))
            }]
        };
        self.noted(mention, Value::Library(paths), search.is_doubtful)
    }
}
