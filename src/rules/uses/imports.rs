//! Reads the captures of imports, packages and headers. A path is read from its text, so it may be code or a string.

use tree_sitter::Node;

use super::{
    Used,
    captures::Captures,
    definitions::namespaces,
    library::MAX_PARTS,
    program::*,
    reader::{Context, Reader},
};

/// The parts of a path. A relative path starts with an empty one.
pub fn split(path: &str) -> impl Iterator<Item = &str> {
    let path = path.trim_matches(['"', '\'', '`']);
    let parts = path.split(['.', ':', '/']).map(str::trim);
    let parts = parts.filter(|part| !matches!(*part, "" | "*"));
    path.starts_with('.').then_some("").into_iter().chain(parts)
}

impl<'t> Reader<'_, 't, '_> {
    /// A path after the prefix of the group that it is in.
    fn full_path(&self, path: Option<Node>, context: Context) -> Vec<&'t str> {
        let prefix = context
            .prefix
            .map_or(&[][..], |index| &self.prefixes[index]);
        let own = split(path.map_or("", |path| self.text(path)));
        // In a group, a relative root stands for the prefix itself.
        let own = own
            .filter(|part| prefix.is_empty() || !self.program.vocabulary.relative_roots.has(part));
        prefix.iter().copied().chain(own).take(MAX_PARTS).collect()
    }

    /// Reads what the node imports or includes, and returns the term of an import.
    pub fn import(
        &mut self,
        node: Node,
        captures: &Captures,
        context: &mut Context,
    ) -> Option<TermId> {
        if captures.has("import.group") {
            self.prefixes
                .push(self.full_path(captures.part("prefix"), *context));
            context.prefix = Some(self.prefixes.len() - 1);
        }
        if captures.has("bundle") {
            self.program.files_with_bundle.insert(self.file);
        }
        if captures.has("include") {
            self.include(node, *context);
        }
        if captures.has("package") {
            self.join_package(self.program.file_scopes[self.file].0, ROOT, self.text(node));
        }
        if !captures.has("import") {
            return None;
        }
        let parts = self.full_path(Some(node), *context);
        let is_own = parts.first() == Some(&"") || captures.setting("own").is_some();
        let mut parts = parts.into_iter().filter(|part| !part.is_empty());
        let first_name = parts.next()?;
        if is_own {
            self.program.declared_modules.insert(first_name);
        }
        let mut mention = Mention {
            name: first_name,
            namespaces: ANY,
            is_owner: true,
            ..self.mention(node, captures, *context)
        };
        let first = self.program.add_term(Term::Module { mention, is_own });
        let mut path = first;
        for name in parts {
            mention.name = name;
            path = self.program.add_term(Term::Member {
                owner: path,
                mention,
                is_on_value: false,
            });
        }
        let binds = captures.setting("binds");
        let (place, is_wildcard) = (mention.place, binds == Some("all"));
        self.program.add_term(Term::Import {
            path,
            place,
            is_wildcard,
        });
        let (name, value) = match (captures.part("alias"), binds) {
            (_, Some("nothing")) => return Some(path),
            (_, Some("all")) => {
                let wildcard = (path, namespaces(captures).unwrap_or(ANY));
                self.program.scopes[context.scope].wildcards.push(wildcard);
                return Some(path);
            }
            (Some(alias), _) => (self.text(alias), path),
            (None, Some("first")) => (first_name, first),
            (None, _) => (mention.name, path),
        };
        let binding = self.binding(node, captures, *context, BindingKind::Import);
        self.bind(
            context.scope,
            name,
            Binding {
                value,
                namespaces: namespaces(captures).unwrap_or(ANY),
                ..binding
            },
        );
        Some(path)
    }

    /// Makes a scope a part of the package at `path` in `outer`, which then gets its definitions.
    pub fn join_package(&mut self, scope: ScopeId, outer: ScopeId, path: &'t str) {
        let parts = split(path).take(MAX_PARTS);
        let package = parts.fold(outer, |outer, name| self.program.package(outer, name));
        let term = self.program.add_term(Term::Scope(package));
        self.program.scopes[scope].package = Some(package);
        self.program.scopes[scope].wildcards.push((term, ANY));
    }

    fn include(&mut self, node: Node, context: Context) {
        let (written, vocabulary) = (self.text(node), self.program.vocabulary);
        let name = written.trim_matches(['<', '>', '"']).trim();
        let is_standard = written.starts_with('<') && vocabulary.headers.has_key(name);
        let mut files = self.program.files.iter();
        let file = files
            .find(|file| !is_standard && file.name.rsplit('/').next() == name.rsplit('/').next());
        if file.is_none_or(|file| file.is_given) {
            let is_given = file.is_some();
            self.add_use(node, context, Used::Header { name, is_given });
        }
    }
}
