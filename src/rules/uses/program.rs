//! A program reduced to scopes, bindings and terms, which are the same in every language.

use std::{
    collections::{HashMap, HashSet},
    ops::{Range, RangeInclusive},
};

use tree_sitter::Point;

use super::{File, Place, Use};
use crate::rules::Vocabulary;

pub type ScopeId = usize;
pub type TermId = usize;

/// The scope around all files, which holds the top-level modules too.
pub const ROOT: ScopeId = 0;
/// The scope that a relative root stands for. It has the names of all files.
pub const ALL_FILES: ScopeId = 1;
/// The term of which nothing is known.
pub const UNKNOWN: TermId = 0;

/// A set of namespaces. A name finds only the bindings that share one with it.
pub type Namespaces = u8;
pub const VALUE: Namespaces = 1;
pub const CALL: Namespaces = 2;
pub const TYPE: Namespaces = 4;
pub const MACRO: Namespaces = 8;
pub const ANY: Namespaces = VALUE | CALL | TYPE | MACRO;

#[derive(Clone, Copy, PartialEq, Default)]
pub enum ScopeKind {
    #[default]
    Block,
    Function,
    Class,
    /// A file, or a namespace in one.
    Module,
    /// A package, folder or namespace, which many files add to.
    Package,
    Generic,
    Macro,
}

/// A region of code with names of its own.
#[derive(Default)]
pub struct Scope<'t> {
    pub kind: ScopeKind,
    pub parent: ScopeId,
    /// The package that gets its definitions.
    pub package: Option<ScopeId>,
    /// Its full name, if it is a class or a module.
    pub path: Vec<&'t str>,
    pub is_given: bool,
    pub names: HashMap<&'t str, Vec<Binding>>,
    pub modules: HashMap<&'t str, ScopeId>,
    pub wildcards: Vec<(TermId, Namespaces)>,
    pub bases: Vec<TermId>,
    /// The type that it adds methods to.
    pub owner: Option<TermId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BindingKind {
    Variable,
    Function,
    Prototype,
    /// Another name for its value: a class, a type alias or a macro.
    Alias,
    Import,
}

/// One definition of a name.
#[derive(Clone)]
pub struct Binding {
    pub kind: BindingKind,
    pub namespaces: Namespaces,
    pub place: Place,
    /// Where its own file starts to see it.
    pub from: Point,
    /// Where the loop around it starts, from which a variable may be read.
    pub loop_start: Option<Point>,
    /// The branch outside which it may not have been defined.
    pub branch: Option<Range<Point>>,
    pub declared_type: TermId,
    pub value: TermId,
    /// The numbers of arguments that it takes.
    pub arity: RangeInclusive<usize>,
    /// The kinds of range that its parameters start with.
    pub ranges: &'static str,
}

/// How a name is called.
#[derive(Clone, Copy)]
pub struct Call {
    pub arguments: Option<usize>,
    /// The kind of range that the arguments start with.
    pub range: Option<&'static str>,
}

/// One occurrence of a name.
#[derive(Clone, Copy)]
pub struct Mention<'t> {
    pub name: &'t str,
    pub place: Place,
    pub scope: ScopeId,
    pub namespaces: Namespaces,
    pub call: Option<Call>,
    /// A member follows it.
    pub is_owner: bool,
    pub is_quiet: bool,
    /// It counts only if this term is a library function with one of these names.
    pub through: Option<(TermId, &'static str)>,
}

/// An expression or a type, as far as names depend on it.
#[derive(Clone, Copy)]
pub enum Term<'t> {
    Unknown,
    Null,
    Name(Mention<'t>),
    /// The first part of an import.
    Module {
        mention: Mention<'t>,
        is_own: bool,
    },
    Member {
        owner: TermId,
        mention: Mention<'t>,
        is_on_value: bool,
    },
    /// A whole import.
    Import {
        path: TermId,
        place: Place,
        is_wildcard: bool,
    },
    Same(TermId),
    Call {
        callee: TermId,
        result: TermId,
    },
    Instance(TermId),
    Literal(&'static str),
    Scope(ScopeId),
    This(ScopeId),
    Super(ScopeId),
}

/// All of a program's files, read.
pub struct Program<'t> {
    pub vocabulary: &'static Vocabulary,
    pub files: &'t [File<'t>],
    pub scopes: Vec<Scope<'t>>,
    /// For each file, its scope and the folder that its imports start from.
    pub file_scopes: Vec<(ScopeId, ScopeId)>,
    pub terms: Vec<Term<'t>>,
    /// The terms, each after those inside it.
    pub order: Vec<TermId>,
    /// The keywords and headers, which need no lookup.
    pub plain_uses: Vec<Use<'t>>,
    /// The modules that skipped code declares, each with the file that does, and those that other code declares.
    pub skipped_modules: Vec<(usize, &'t str)>,
    pub declared_modules: HashSet<&'t str>,
    pub files_with_bundle: HashSet<usize>,
    pub variables: HashSet<&'t str>,
    /// The members of classes that can be called.
    pub methods: HashSet<&'t str>,
    /// The functions with a body, those of them in a namespace, and those of them that are the student's.
    pub functions: HashSet<&'t str>,
    pub namespaced_functions: HashSet<&'t str>,
    pub own_functions: HashSet<&'t str>,
}

impl<'t> Program<'t> {
    pub fn new(vocabulary: &'static Vocabulary, files: &'t [File<'t>]) -> Self {
        Self {
            vocabulary,
            files,
            scopes: vec![Scope::default(), Scope::default()],
            file_scopes: Vec::new(),
            terms: vec![Term::Unknown],
            order: Vec::new(),
            plain_uses: Vec::new(),
            skipped_modules: Vec::new(),
            declared_modules: HashSet::new(),
            files_with_bundle: HashSet::new(),
            variables: HashSet::new(),
            methods: HashSet::new(),
            functions: HashSet::new(),
            namespaced_functions: HashSet::new(),
            own_functions: HashSet::new(),
        }
    }

    pub fn add_term(&mut self, term: Term<'t>) -> TermId {
        self.order.push(self.terms.len());
        self.terms.push(term);
        self.terms.len() - 1
    }

    pub fn add_scope(&mut self, kind: ScopeKind, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope {
            kind,
            parent,
            ..Scope::default()
        });
        self.scopes.len() - 1
    }

    /// The full name of something in a scope. Only the last parts of a very long one are kept.
    pub fn path_in(&self, scope: ScopeId, name: &'t str) -> Vec<&'t str> {
        let outer = &self.scopes[scope].path;
        [
            &outer[outer.len().saturating_sub(super::library::MAX_PARTS)..],
            &[name],
        ]
        .concat()
    }

    /// The package of that name in another, which is made if it is new.
    pub fn package(&mut self, outer: ScopeId, name: &'t str) -> ScopeId {
        if let Some(&known) = self.scopes[outer].modules.get(name) {
            return known;
        }
        let package = self.add_scope(ScopeKind::Package, outer);
        self.scopes[package].path = self.path_in(outer, name);
        self.scopes[outer].modules.insert(name, package);
        package
    }

    /// Makes the scope of the next file.
    pub fn add_file(&mut self, file: &File<'t>) -> ScopeId {
        let scope = self.add_scope(ScopeKind::Module, ROOT);
        let term = self.add_term(Term::Scope(scope));
        self.scopes[ALL_FILES].wildcards.push((term, ANY));
        let mut module = ROOT;
        if self.vocabulary.files_are_modules {
            let stem = file
                .name
                .rsplit_once('.')
                .map_or(file.name, |(stem, _)| stem);
            for part in stem.split('/') {
                if !self.vocabulary.folder_files.has(part) {
                    module = self.package(module, part);
                }
            }
            self.scopes[scope].path = self.scopes[module].path.clone();
            if module != ROOT {
                self.scopes[module].wildcards.push((term, ANY));
                self.scopes[module].is_given = file.is_given;
            }
        } else {
            self.scopes[scope].package = Some(ROOT);
        }
        self.file_scopes.push((scope, module));
        scope
    }

    /// Whether a file lies in a module that only skipped code declares. No file can declare itself or its parent.
    pub fn is_skipped(&self, file: usize) -> bool {
        let path = |file: usize| &self.scopes[self.file_scopes[file].0].path;
        self.skipped_modules.iter().any(|&(declaring, name)| {
            let is_root = path(declaring)
                .last()
                .is_none_or(|own| !self.declared_modules.contains(own));
            path(file).contains(&name)
                && !self.declared_modules.contains(name)
                && !path(declaring).contains(&name)
                && (is_root || path(file).starts_with(path(declaring)))
        })
    }

    /// Sorts the bindings, and lets lookups pass over the blocks that define nothing.
    pub fn finish(&mut self) {
        for id in 0..self.scopes.len() {
            let outer = &self.scopes[self.scopes[id].parent];
            if outer.kind == ScopeKind::Block
                && outer.names.is_empty()
                && outer.wildcards.is_empty()
            {
                self.scopes[id].parent = outer.parent;
            }
            for bindings in self.scopes[id].names.values_mut() {
                bindings.sort_by_key(|binding| binding.from);
            }
        }
    }
}
