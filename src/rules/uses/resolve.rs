//! Works out what each term stands for, and notes the uses. A term may depend on a later one, so all terms are
//! evaluated in rounds until none changes. That needs no recursion, and ends even where definitions form a cycle.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem,
};

use super::{Path, Place, Use, Used, program::*};

/// Each round follows at least one more reference to a later definition.
const MAX_ROUNDS: usize = 8;
/// Far more than a round over a megabyte of real code needs. It stops thousands of wildcards times thousands of names.
const MAX_STEPS: usize = 50_000_000;
/// What a path counts for, so that the limit bounds memory too.
pub const STEPS_OF_A_PATH: usize = 20;

/// What a term stands for.
#[derive(Clone, PartialEq)]
pub enum Value<'t> {
    Unknown,
    Null,
    /// A library's module, type or function, under each name that it may have.
    Library(Vec<Path<'t>>),
    /// A value of a library's type.
    Object(Vec<Path<'t>>),
    /// A module or class of the program's.
    Own(ScopeId),
    /// A value of one of the program's classes.
    Instance(ScopeId),
    /// A function of the program's, with its result's type, and its place if a given file defines it.
    Function(TermId, Option<(ScopeId, &'t str)>),
}

impl Value<'_> {
    /// The value as it is reached through a name that the program binds.
    pub fn imported(mut self) -> Self {
        if let Self::Library(paths) = &mut self {
            paths.iter_mut().for_each(|path| path.is_in_full = false);
        }
        self
    }
}

/// The state of one round.
pub struct Resolver<'p, 't> {
    pub program: &'p Program<'t>,
    pub values: Vec<Value<'t>>,
    /// For each of the program's types, the scopes elsewhere that add methods to it.
    pub extensions: HashMap<ScopeId, Vec<ScopeId>>,
    pub steps: usize,
    /// The methods that the program adds to types that are not its own.
    pub added_methods: HashSet<&'t str>,
    uses: Vec<Use<'t>>,
    held_types: BTreeSet<Path<'t>>,
}

/// The uses, and the library types of which there may be values. The error is the file where the steps ran out.
pub fn resolve<'t>(program: &Program<'t>) -> Result<(Vec<Use<'t>>, BTreeSet<Path<'t>>), usize> {
    let mut round = Resolver::new(program, vec![Value::Unknown; program.terms.len()]);
    for number in 1..=MAX_ROUNDS {
        let mut has_changed = false;
        for &id in &program.order {
            let value = round.evaluate(program.terms[id]);
            if let Term::Name(mention) | Term::Member { mention, .. } | Term::Module { mention, .. } =
                program.terms[id]
                && round.steps > MAX_STEPS
            {
                return Err(mention.place.file);
            }
            if let Value::Object(paths) = &value {
                round.held_types.extend(paths.iter().cloned());
            }
            has_changed |= value != round.values[id];
            round.values[id] = value;
        }
        if !has_changed || number == MAX_ROUNDS {
            break;
        }
        round = Resolver::new(program, mem::take(&mut round.values));
    }
    Ok((round.uses, round.held_types))
}

impl<'p, 't> Resolver<'p, 't> {
    fn new(program: &'p Program<'t>, values: Vec<Value<'t>>) -> Self {
        let (mut extensions, mut added_methods) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for (id, scope) in program.scopes.iter().enumerate() {
            match scope.owner.map(|owner| &values[owner]) {
                // Where methods see their class, the class declares them all.
                _ if program.vocabulary.has_implicit_this => {}
                Some(&Value::Own(class)) => extensions.entry(class).or_default().push(id),
                Some(_) => {
                    let traits = scope.bases.iter().filter_map(|&base| match values[base] {
                        Value::Own(own) => Some(&program.scopes[own]),
                        _ => None,
                    });
                    added_methods.extend(traits.chain([scope]).flat_map(|one| one.names.keys()));
                }
                None => {}
            }
        }
        Self {
            program,
            values,
            extensions,
            steps: 0,
            added_methods,
            uses: Vec::new(),
            held_types: BTreeSet::new(),
        }
    }

    fn evaluate(&mut self, term: Term<'t>) -> Value<'t> {
        let vocabulary = self.program.vocabulary;
        match term {
            Term::Member { mention, .. } | Term::Module { mention, .. }
                if !self.counts(mention) =>
            {
                Value::Unknown
            }
            Term::Unknown => Value::Unknown,
            Term::Null => Value::Null,
            Term::Name(mention) => self.name(mention),
            Term::Module { mention, is_own } => self.module(mention, is_own),
            Term::Member {
                owner,
                mention,
                is_on_value,
            } => self.member(owner, mention, is_on_value),
            Term::Import {
                path,
                place,
                is_wildcard,
            } => {
                if let Value::Library(paths) = &self.values[path] {
                    self.note_import(paths[0].clone(), place, is_wildcard);
                }
                Value::Unknown
            }
            Term::Same(inner) => self.values[inner].clone(),
            Term::Call { result, .. } if self.values[result] != Value::Unknown => {
                self.values[result].clone()
            }
            Term::Call { callee, .. } => match &self.values[callee] {
                Value::Function(result, _) => self.instance(&self.values[*result]),
                Value::Library(paths) if vocabulary.is_type(paths[0].last()) => {
                    self.instance(&self.values[callee])
                }
                Value::Own(class) => Value::Instance(*class),
                _ => Value::Unknown,
            },
            Term::Instance(class) => self.instance(&self.values[class]),
            Term::Literal(name) => Value::Object(vec![Path::from_dotted(name)]),
            Term::Scope(scope) => Value::Own(scope),
            Term::This(scope) => self.this(scope),
            Term::Super(class) => self.instance(
                &self.values[*self.program.scopes[class].bases.first().unwrap_or(&UNKNOWN)],
            ),
        }
    }

    /// Whether a name in a string is given to a function that looks it up.
    fn counts(&self, mention: Mention) -> bool {
        mention.through.is_none_or(|(callee, names)| {
            matches!(&self.values[callee], Value::Library(paths) if names.split(' ').any(|name| name == paths[0].last()))
        })
    }

    /// A value of that type.
    pub fn instance(&self, class: &Value<'t>) -> Value<'t> {
        match class {
            Value::Library(paths) | Value::Object(paths)
                if !self.program.vocabulary.vague_types.has(paths[0].last()) =>
            {
                Value::Object(paths.clone())
            }
            Value::Own(class) | Value::Instance(class) => Value::Instance(*class),
            _ => Value::Unknown,
        }
    }

    fn this(&mut self, mut id: ScopeId) -> Value<'t> {
        while id != ROOT {
            let scope = &self.program.scopes[id];
            match scope.owner {
                Some(owner) => return self.instance(&self.values[owner]),
                None if scope.kind == ScopeKind::Class => return Value::Instance(id),
                None => id = scope.parent,
            }
            self.steps += 1;
        }
        Value::Unknown
    }

    pub fn note(&mut self, mention: Mention, used: Used<'t>, is_doubtful: bool) {
        if !mention.is_quiet {
            self.uses.push(Use {
                place: mention.place,
                used,
                is_doubtful,
            });
        }
    }

    pub fn note_import(&mut self, path: Path<'t>, place: Place, is_wildcard: bool) {
        let vocabulary = self.program.vocabulary;
        if !vocabulary.has_headers && path.implied == 0 {
            let parts = path.usual(vocabulary).unwrap_or(path).parts;
            self.uses.push(Use {
                place,
                used: Used::Import { parts, is_wildcard },
                is_doubtful: false,
            });
        }
    }

    /// Notes a name as a use if its value is not the student's, and returns the value.
    pub fn noted(
        &mut self,
        mention: Mention<'t>,
        value: Value<'t>,
        is_doubtful: bool,
    ) -> Value<'t> {
        let Program {
            scopes, vocabulary, ..
        } = self.program;
        let used = match &value {
            Value::Library(paths) if paths.is_empty() => return Value::Unknown,
            Value::Library(paths) => {
                self.steps += paths.len() * STEPS_OF_A_PATH;
                if !mention.is_owner && paths[0].is_in_full && paths[0].parts.len() > 1 {
                    self.note_import(paths[0].clone(), mention.place, false);
                }
                if !mention.is_owner
                    && mention.namespaces & TYPE != 0
                    && vocabulary.is_type(mention.name)
                {
                    self.held_types.extend(paths.iter().cloned());
                }
                let usual = paths.iter().filter_map(|path| path.usual(vocabulary));
                Used::Name {
                    paths: paths.iter().cloned().chain(usual).collect(),
                    is_macro: mention.namespaces == MACRO,
                }
            }
            &Value::Own(scope) if scopes[scope].is_given => Used::Given(scopes[scope].path.clone()),
            &Value::Function(_, Some((scope, name))) => {
                Used::Given(self.program.path_in(scope, name))
            }
            _ => return value,
        };
        self.note(mention, used, is_doubtful);
        value
    }
}
