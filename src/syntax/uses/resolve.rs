//! Works out what each term stands for, once. A term that needs another gives way to it on a stack of
//! our own, since chains of calls and aliases have no end either.

use std::{
    collections::{BTreeSet, HashSet},
    rc::Rc,
};

use super::{Path, Use, Used, Uses, library, program::*};
use crate::syntax::legacy::Grammar;

/// Far more than a megabyte of real code needs. It stops thousands of wildcards times thousands of names.
const MOST_STEPS: usize = 100_000_000;
/// What a path counts for, so that the limit bounds memory too.
pub const STEPS_OF_A_PATH: usize = 50;

pub type Paths<'t> = Rc<[Path<'t>]>;

#[derive(Clone)]
pub enum Value<'t> {
    Unknown,
    /// Adds nothing to what else is known of a name. A term that depends on itself sees this.
    Nothing,
    /// A library's module, type or function, and for a generic type its elements.
    Library(Paths<'t>, TermId),
    /// A value of a library's type, and its elements.
    Object(Paths<'t>, TermId),
    Own(ScopeId),
    OwnObject(ScopeId),
    /// Its result, and where the given files define it.
    Function(TermId, Option<(ScopeId, &'t str)>),
}

/// The error is a term that must be worked out first.
pub type Step<T> = Result<T, TermId>;

#[derive(Clone)]
pub struct Link<'t> {
    pub to: Value<'t>,
    /// Else it is a wildcard import.
    pub is_base: bool,
}

pub struct Resolver<'p, 't> {
    pub program: &'p Program<'t>,
    /// For each scope, where else its names come from.
    pub links: Vec<Vec<Link<'t>>>,
    /// Rust: the methods that the program adds to types that are not its own.
    pub added_methods: HashSet<&'t str>,
    pub steps: usize,
    values: Vec<Option<Value<'t>>>,
    found: Vec<(Spot, Used<'t>, bool)>,
    held_types: BTreeSet<Path<'t>>,
    /// The file of the last word looked at, which is blamed if the steps run out.
    pub file: usize,
}

impl<'t> Resolver<'_, 't> {
    pub fn value(&self, term: TermId) -> Step<Value<'t>> {
        self.values[term].clone().ok_or(term)
    }

    pub fn note(&mut self, mention: Mention, used: Used<'t>, is_doubtful: bool) {
        if !mention.is_quiet {
            self.found.push((mention.spot, used, is_doubtful));
        }
    }

    pub fn note_import(&mut self, value: &Value<'t>, spot: Spot, is_wildcard: bool) {
        if let Value::Library(paths, _) = value
            && let Some(path) = paths.first()
            && path.implied == 0
        {
            let parts = library::canonical(self.program.grammar, path)
                .unwrap_or(path.clone())
                .parts;
            self.found
                .push((spot, Used::Import { parts, is_wildcard }, false));
        }
    }

    /// Notes a word as a use, if what it stands for is not the student's.
    pub fn noted(
        &mut self,
        mention: Mention<'t>,
        value: Value<'t>,
        is_doubtful: bool,
    ) -> Value<'t> {
        let Program {
            grammar,
            scopes,
            files,
            ..
        } = self.program;
        let used = match &value {
            Value::Library(paths, _) => {
                self.steps += paths.len() * STEPS_OF_A_PATH;
                let others = paths
                    .iter()
                    .filter_map(|path| library::canonical(*grammar, path));
                Used::Name {
                    paths: paths.iter().cloned().chain(others).collect(),
                    is_macro: mention.spaces == MACRO,
                }
            }
            &Value::Own(scope)
                if scopes[scope].kind != Kind::Shared && files[scopes[scope].file].is_given =>
            {
                Used::Given(scopes[scope].path.to_vec())
            }
            &Value::Function(_, Some((scope, name))) => {
                Used::Given([&scopes[scope].path[..], &[name]].concat())
            }
            _ => return value,
        };
        // A compact Java source imports each class that it takes from `java.base` without a word.
        if let Used::Name { paths, .. } = &used
            && files[mention.spot.file].is_compact
            && paths
                .first()
                .is_some_and(|path| path.implied + 1 == path.parts.len() && path.is_guess)
            && let Some(package) = library::package_in_java_base(mention.name)
        {
            let parts = package.split('.').chain([mention.name]).collect();
            let is_wildcard = false;
            self.note(mention, Used::Import { parts, is_wildcard }, is_doubtful);
        }
        self.note(mention, used, is_doubtful);
        value
    }

    pub fn instance(&mut self, of: Value<'t>) -> Step<Value<'t>> {
        let grammar = self.program.grammar;
        Ok(match of {
            Value::Library(paths, element) if library::is_transparent(grammar, &paths) => {
                self.value(element)?
            }
            Value::Library(paths, _) if library::is_vague(grammar, &paths) => Value::Unknown,
            Value::Library(paths, element) => {
                self.steps += paths.len() * STEPS_OF_A_PATH;
                self.held_types.extend(paths.iter().cloned());
                Value::Object(paths, element)
            }
            Value::Own(scope) => Value::OwnObject(scope),
            Value::Function(..) => Value::Unknown,
            other => other,
        })
    }

    /// The class of the method in which a scope lies.
    fn class_round(&self, mut scope: ScopeId) -> Option<ScopeId> {
        while scope != ROOT {
            let Scope { kind, parent, .. } = self.program.scopes[scope];
            // A C++ method that is defined outside its class has the class as a base.
            match (kind, self.links[scope].last()) {
                (Kind::Class, _) => return Some(scope),
                (
                    Kind::Function,
                    Some(&Link {
                        to: Value::Own(class),
                        is_base: true,
                    }),
                ) => return Some(class),
                _ => scope = parent,
            }
        }
        None
    }

    fn evaluate(&mut self, term: TermId) -> Step<Value<'t>> {
        Ok(match self.program.terms[term] {
            Term::Unknown => Value::Unknown,
            Term::Nothing => Value::Nothing,
            Term::Lambda => Value::Function(UNKNOWN, None),
            Term::Same(inner) => self.value(inner)?,
            Term::Name(scope, mention) => self.name(scope, mention)?,
            Term::Module(folder, mention) => self.module(folder, mention)?,
            Term::Member(owner, mention) => self.member(self.value(owner)?, mention)?,
            Term::Library(name) => Value::Library(Rc::new([library::path(name)]), UNKNOWN),
            Term::Own(scope) => Value::Own(scope),
            Term::Literal(name, element) => Value::Object(Rc::new([library::path(name)]), element),
            Term::This(scope) => self
                .class_round(scope)
                .map_or(Value::Unknown, Value::OwnObject),
            Term::Super(scope) => match self
                .class_round(scope)
                .and_then(|class| self.links[class].first())
            {
                Some(base) => self.instance(base.to.clone())?,
                None => Value::Unknown,
            },
            Term::Instance(of) => self.instance(self.value(of)?)?,
            Term::Generic(of, element) => match self.value(of)? {
                Value::Library(paths, _) => Value::Library(paths, element),
                other => other,
            },
            Term::Element(of) => match self.value(of)? {
                Value::Object(_, element) => self.value(element)?,
                Value::Own(class) if self.program.grammar == Grammar::Python => Value::Own(class),
                _ => Value::Unknown,
            },
            Term::Call(callee, argument) => self.result(self.value(callee)?, argument)?,
            Term::CallByName(callee, argument, mention) => {
                self.by_name(self.value(callee)?, argument, mention)?
            }
        })
    }

    fn settle(&mut self, term: TermId) -> Result<Value<'t>, String> {
        let mut stack = Vec::from_iter(self.values[term].is_none().then_some(term));
        while let Some(&top) = stack.last() {
            if self.steps > MOST_STEPS {
                return Err(self.program.files[self.file].source.name.clone());
            }
            self.values[top] = Some(Value::Nothing);
            let noted = self.found.len();
            match self.evaluate(top) {
                Ok(value) => {
                    self.values[top] = Some(value);
                    stack.pop();
                }
                Err(needed) => {
                    self.found.truncate(noted);
                    stack.push(needed);
                }
            }
        }
        Ok(self.value(term).unwrap_or(Value::Unknown))
    }

    /// Lookups follow links, so those are settled before all else.
    fn link(&mut self) -> Result<(), String> {
        let program = self.program;
        for (list, is_base) in [(&program.wildcards, false), (&program.bases, true)] {
            for &(scope, term) in list {
                let to = self.settle(term)?;
                self.links[scope].push(Link { to, is_base });
            }
        }
        let mut added = BTreeSet::new();
        for &(block, term) in &program.extensions {
            if let Value::Own(class) | Value::OwnObject(class) = self.settle(term)? {
                let to = Value::Own(block);
                self.links[class].push(Link { to, is_base: true });
            } else if added.insert(block) {
                added.extend(self.links[block].iter().filter_map(|link| match link.to {
                    Value::Own(own_trait) => Some(own_trait),
                    _ => None,
                }));
            }
        }
        let names = added
            .iter()
            .flat_map(|&scope| program.scopes[scope].names.keys());
        self.added_methods.extend(names);
        Ok(())
    }
}

pub fn uses(mut program: Program) -> Result<Uses, String> {
    for bindings in program
        .scopes
        .iter_mut()
        .flat_map(|scope| scope.names.values_mut())
    {
        bindings.sort_by_key(|binding| binding.from.offset);
    }
    let plain = program.plain_uses.drain(..);
    let found = plain.map(|(spot, used)| (spot, used, false)).collect();
    let mut resolver = Resolver {
        program: &program,
        links: vec![Vec::new(); program.scopes.len()],
        added_methods: HashSet::new(),
        steps: 0,
        values: vec![None; program.terms.len()],
        found,
        held_types: BTreeSet::new(),
        file: 0,
    };
    resolver.link()?;
    for term in 0..program.terms.len() {
        resolver.settle(term)?;
    }
    for &(term, spot, is_wildcard) in &program.imports {
        let value = resolver.settle(term)?;
        resolver.note_import(&value, spot, is_wildcard);
    }

    let files = &program.files;
    let given = files.iter().filter(|file| file.is_given).count();
    let line_ends: Vec<Vec<usize>> = files
        .iter()
        .map(|file| {
            file.source
                .text
                .match_indices('\n')
                .map(|(at, _)| at)
                .collect()
        })
        .collect();
    let all = resolver
        .found
        .into_iter()
        .filter(|(spot, ..)| files[spot.file].is_checked)
        .map(|(Spot { file, offset }, used, is_doubtful)| Use {
            file: file - given,
            line: line_ends[file].partition_point(|&end| end < offset) + 1,
            used,
            is_doubtful: is_doubtful || files[file].doubts[offset],
        })
        .collect();
    Ok(Uses {
        all,
        held_types: resolver.held_types,
        own_functions: program.own_functions,
    })
}
