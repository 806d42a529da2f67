//! All the files of a program as scopes, bindings and terms, alike for every language.

use std::{
    collections::{HashMap, HashSet},
    ops::{Range, RangeInclusive},
    rc::Rc,
};

use super::Used;
use crate::{model::Source, syntax::legacy::Grammar};

pub type ScopeId = usize;
pub type TermId = usize;

/// What all files share.
pub const ROOT: ScopeId = 0;

pub const UNKNOWN: TermId = 0;
pub const NOTHING: TermId = 1;
pub const STRING: TermId = 2;
pub const LIST: TermId = 3;

/// Deeper scopes are merged, and longer names not followed, so that no lookup grows with the source.
const MOST_DEPTH: usize = 100;
pub const MOST_PARTS: usize = 12;

/// A set of the kinds of name that a language keeps apart.
pub type Spaces = u8;
pub const TYPE: Spaces = 1;
pub const VALUE: Spaces = 2;
pub const METHOD: Spaces = 4;
pub const FIELD: Spaces = 8;
pub const MACRO: Spaces = 16;
pub const PLAIN: Spaces = TYPE | VALUE | METHOD;

#[derive(Clone, Copy, Default)]
pub struct Spot {
    pub file: usize,
    pub offset: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Call {
    /// Only where it chooses among overloads.
    pub arguments: Option<usize>,
    /// C++: the arguments start with what look like two iterators.
    pub passes_range: bool,
    /// C++: the first argument comes from a `begin`, and so is seldom a pointer.
    pub passes_iterator: bool,
}

/// A word where it is used.
#[derive(Clone, Copy)]
pub struct Mention<'t> {
    pub name: &'t str,
    pub spaces: Spaces,
    pub spot: Spot,
    /// Bindings that take effect after this offset are not in force.
    pub sees: usize,
    pub call: Option<Call>,
    /// It says what type something has, but is no use.
    pub is_quiet: bool,
}

/// An expression or a type, as far as it matters to what a name stands for.
#[derive(Clone, Copy)]
pub enum Term<'t> {
    Unknown,
    /// A value that has no methods of interest and cannot be called, such as `None`.
    Nothing,
    Lambda,
    Same(TermId),
    Name(ScopeId, Mention<'t>),
    /// Python: a module, looked for from that folder upwards.
    Module(ScopeId, Mention<'t>),
    Member(TermId, Mention<'t>),
    Library(&'static str),
    Own(ScopeId),
    /// A value of a standard type, and its elements.
    Literal(&'static str, TermId),
    This(ScopeId),
    Super(ScopeId),
    /// A value of that type.
    Instance(TermId),
    /// A type, and a value of its last argument.
    Generic(TermId, TermId),
    Element(TermId),
    /// The callee, and the first argument.
    Call(TermId, TermId),
    /// Python: a call with a string that may name a member of the first argument, or a module.
    CallByName(TermId, TermId, Mention<'t>),
}

#[derive(Clone)]
pub struct Function {
    pub result: TermId,
    pub arguments: RangeInclusive<usize>,
    /// Its first two parameters are of one type.
    pub takes_range: bool,
    /// C++: its first parameter is a pointer.
    pub takes_pointer: bool,
    pub is_prototype: bool,
}

impl Function {
    pub fn giving(result: TermId) -> Self {
        Self {
            result,
            arguments: 0..=usize::MAX,
            takes_range: true,
            takes_pointer: false,
            is_prototype: false,
        }
    }
}

#[derive(Clone)]
pub enum Meaning {
    /// A variable, or an alias.
    Value(TermId),
    Import(TermId),
    Function(Function),
    Scope(ScopeId),
}

pub struct Binding {
    pub meaning: Meaning,
    pub spaces: Spaces,
    /// Where it takes effect.
    pub from: Spot,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A package, a namespace or a folder, to which any file may add.
    Shared,
    /// Sees no names of the scopes round it.
    Module,
    File,
    Class,
    Function,
    Block,
    /// C++: holds only a template's parameters.
    Template,
    /// C and C++: a macro's body, which may be expanded anywhere.
    Macro,
}

pub struct Scope<'t> {
    pub kind: Kind,
    pub parent: ScopeId,
    pub file: usize,
    pub path: Rc<[&'t str]>,
    depth: usize,
    pub names: HashMap<&'t str, Vec<Binding>>,
}

pub struct File<'t> {
    pub source: &'t Source,
    pub is_given: bool,
    pub is_checked: bool,
    /// Java: it declares no class, and so imports the module `java.base` without saying so.
    pub is_compact: bool,
    /// For each byte, whether a use that starts there is doubtful.
    pub doubts: Vec<bool>,
    /// In Python its folder, where imports are looked for; in C and C++ its own scope.
    pub top: ScopeId,
}

pub struct Program<'t> {
    pub grammar: Grammar,
    /// The given ones come first, so that the student's definitions are the later.
    pub files: Vec<File<'t>>,
    pub scopes: Vec<Scope<'t>>,
    pub terms: Vec<Term<'t>>,
    pub wildcards: Vec<(ScopeId, TermId)>,
    pub bases: Vec<(ScopeId, TermId)>,
    /// Rust's `impl` blocks, each with its type.
    pub extensions: Vec<(ScopeId, TermId)>,
    /// Each with whether it is a wildcard.
    pub imports: Vec<(TermId, Spot, bool)>,
    /// Uses that need no resolving.
    pub plain_uses: Vec<(Spot, Used<'t>)>,
    /// The methods of all its classes.
    pub methods: HashSet<&'t str>,
    /// Every name that it binds anywhere, or sets as an attribute.
    pub declared: HashSet<&'t str>,
    pub own_functions: HashSet<&'t str>,
    /// C++: the functions in its namespaces, which a call may find through its arguments.
    pub namespaced: HashMap<&'t str, Function>,
    /// C and C++: names that it hands to a macro, which may declare them.
    pub macro_arguments: HashSet<&'t str>,
    /// Python: for a function that a module defines only in a branch, by the module and the offset of its
    /// binding, that branch.
    pub branches: HashMap<(ScopeId, usize), Range<usize>>,
}

impl<'t> Program<'t> {
    pub fn new(grammar: Grammar, files: &'t [Source], given: &'t [Source]) -> Self {
        let (string, list) = match grammar {
            Grammar::Python => ("builtins.str", "builtins.list"),
            Grammar::Java => ("java.lang.String", "java.util.List"),
            Grammar::C | Grammar::Cpp => ("std.string", "std.vector"),
            Grammar::Rust => ("std.string.String", "std.vec.Vec"),
        };
        let file = |(index, source): (usize, &'t Source)| File {
            source,
            is_given: index < given.len(),
            is_checked: index >= given.len(),
            is_compact: false,
            doubts: vec![false; source.text.len() + 1],
            top: ROOT,
        };
        Self {
            grammar,
            files: given.iter().chain(files).enumerate().map(file).collect(),
            scopes: vec![Scope {
                kind: Kind::Shared,
                parent: ROOT,
                file: 0,
                path: Rc::new([]),
                depth: 0,
                names: HashMap::new(),
            }],
            terms: vec![
                Term::Unknown,
                Term::Nothing,
                Term::Literal(string, UNKNOWN),
                Term::Literal(list, UNKNOWN),
            ],
            wildcards: Vec::new(),
            bases: Vec::new(),
            extensions: Vec::new(),
            imports: Vec::new(),
            plain_uses: Vec::new(),
            methods: HashSet::new(),
            declared: HashSet::new(),
            own_functions: HashSet::new(),
            namespaced: HashMap::new(),
            macro_arguments: HashSet::new(),
            branches: HashMap::new(),
        }
    }

    pub fn add(&mut self, term: Term<'t>) -> TermId {
        self.terms.push(term);
        self.terms.len() - 1
    }

    pub fn open(
        &mut self,
        parent: ScopeId,
        kind: Kind,
        name: Option<&'t str>,
        file: usize,
    ) -> ScopeId {
        let outer = &self.scopes[parent];
        if outer.depth >= MOST_DEPTH {
            return parent;
        }
        let path = match name {
            Some(name) if outer.path.len() < MOST_PARTS => {
                [&outer.path[..], &[name]].concat().into()
            }
            _ => outer.path.clone(),
        };
        self.scopes.push(Scope {
            kind,
            parent,
            file,
            path,
            depth: outer.depth + 1,
            names: HashMap::new(),
        });
        self.scopes.len() - 1
    }

    /// The package, namespace or folder of that name, which is made at its first mention.
    pub fn shared(&mut self, parent: ScopeId, name: &'t str, file: usize) -> ScopeId {
        let first = self.scopes[parent]
            .names
            .get(name)
            .and_then(|all| all.first());
        if let Some(&Meaning::Scope(scope)) = first.map(|binding| &binding.meaning) {
            return scope;
        }
        let scope = self.open(parent, Kind::Shared, Some(name), file);
        self.bind(
            parent,
            name,
            Meaning::Scope(scope),
            TYPE,
            Spot { file, offset: 0 },
        );
        scope
    }

    pub fn bind(
        &mut self,
        scope: ScopeId,
        name: &'t str,
        meaning: Meaning,
        spaces: Spaces,
        from: Spot,
    ) {
        self.declared.insert(name);
        if matches!(meaning, Meaning::Function(_)) {
            if self.scopes[scope].kind == Kind::Class {
                self.methods.insert(name);
            }
            if !self.files[from.file].is_given {
                self.own_functions.insert(name);
            }
        }
        self.scopes[scope]
            .names
            .entry(name)
            .or_default()
            .push(Binding {
                meaning,
                spaces,
                from,
            });
    }

    /// The scope itself, or the nearest round it, whose kind is wanted.
    pub fn nearest(&self, mut scope: ScopeId, is_wanted: impl Fn(Kind) -> bool) -> ScopeId {
        while scope != ROOT && !is_wanted(self.scopes[scope].kind) {
            scope = self.scopes[scope].parent;
        }
        scope
    }
}
