//! What is known of the standard libraries without reading them.

mod java_base;
mod tables;

use super::{Path, program::*, reader::is_capitalised};
use crate::syntax::legacy::Grammar;
pub use java_base::{is_in_java_base, package_in_java_base};
use tables::*;

impl<'t> Path<'t> {
    pub(super) fn written(parts: Vec<&'t str>) -> Self {
        Self {
            parts,
            implied: 0,
            is_guess: false,
        }
    }

    pub(super) fn with(&self, name: &'t str) -> Option<Self> {
        (self.parts.len() < MOST_PARTS).then(|| Self {
            parts: [&self.parts[..], &[name]].concat(),
            ..*self
        })
    }

    pub fn last(&self) -> &'t str {
        self.parts.last().copied().unwrap_or_default()
    }
}

pub fn path(dotted: &str) -> Path<'_> {
    Path::written(dotted.split('.').collect())
}

/// The name that all the candidates for a word end in.
pub fn last<'t>(paths: &[Path<'t>]) -> &'t str {
    paths.first().map_or("", Path::last)
}

fn implied<'t>(prefix: &'t str, name: &'t str, is_guess: bool) -> Path<'t> {
    let parts: Vec<_> = prefix.split('.').chain([name]).collect();
    let implied = parts.len() - 1;
    Path {
        parts,
        implied,
        is_guess,
    }
}

/// What a name is if it comes through one of the wildcard imports.
pub fn through<'t>(mut wildcards: Vec<Path<'t>>, name: &'t str) -> Vec<Path<'t>> {
    wildcards.sort();
    wildcards.dedup();
    let is_guess = wildcards.len() > 1;
    let member = |wildcard: &Path<'t>| {
        Some(Path {
            implied: wildcard.parts.len(),
            is_guess,
            ..wildcard.with(name)?
        })
    };
    wildcards.iter().filter_map(member).collect()
}

/// What a name may be that the program does not bind.
pub fn candidates<'t>(
    grammar: Grammar,
    mention: Mention<'t>,
    mut wildcards: Vec<Path<'t>>,
) -> Vec<Path<'t>> {
    let name = mention.name;
    let bare = Path::written(vec![name]);
    let beside = |mut first: Vec<Path<'t>>, wildcards| {
        let guesses = through(wildcards, name).into_iter();
        first.extend(guesses.map(|path| Path {
            is_guess: true,
            ..path
        }));
        first
    };
    match grammar {
        Grammar::Python if name == "__builtins__" => vec![path("builtins")],
        Grammar::Python if is_python_builtin(name) => {
            beside(vec![implied("builtins", name, false)], wildcards)
        }
        Grammar::Python => through(wildcards, name),
        Grammar::Java if mention.spaces & TYPE != 0 && is_capitalised(name) => {
            if JAVA_LANG.has(name) {
                return vec![implied("java.lang", name, false)];
            }
            let mut paths = if wildcards.is_empty() {
                vec![bare]
            } else {
                through(wildcards, name)
            };
            paths.push(implied("java.lang", name, true));
            paths
        }
        Grammar::Java
            if mention.spaces == TYPE || mention.spaces & TYPE != 0 && is_java_root(name) =>
        {
            vec![bare]
        }
        Grammar::Java => {
            // Only a class has static members.
            wildcards.retain(|wildcard| is_capitalised(wildcard.last()));
            through(wildcards, name)
        }
        Grammar::C | Grammar::Cpp if name == "std" => vec![bare],
        // A call finds `std` through its arguments, and C's functions are there too.
        Grammar::C | Grammar::Cpp => {
            let name = name.strip_prefix("__builtin_").unwrap_or(name);
            wildcards.retain(|wildcard| wildcard.parts != ["std"]);
            beside(
                vec![Path::written(vec![name]), implied("std", name, true)],
                wildcards,
            )
        }
        Grammar::Rust if mention.spaces == MACRO => {
            beside(vec![implied("std", name, false)], wildcards)
        }
        Grammar::Rust if is_rust_root(name) || RUST_PRIMITIVES.has(name) => vec![bare],
        Grammar::Rust => match RUST_PRELUDE.keys_of(name).next() {
            Some(module) => beside(vec![implied(module, name, false)], wildcards),
            // Another crate, unless a wildcard brings in a module of that name.
            None if mention.spaces & VALUE == 0 && !is_capitalised(name) => {
                beside(vec![bare], wildcards)
            }
            None => through(wildcards, name),
        },
    }
}

/// The usual name of what a library has under two.
pub fn canonical<'t>(grammar: Grammar, path: &Path<'t>) -> Option<Path<'t>> {
    let mut usual = path.clone();
    if grammar == Grammar::Rust && matches!(path.parts[..], ["core" | "alloc", ..]) {
        usual.parts[0] = "std";
    }
    let detour = match (grammar, &usual.parts[..]) {
        (Grammar::Cpp, ["std", "ranges" | "pmr", _, ..]) => Some(1),
        (Grammar::Rust, ["std", "collections", module, name, ..])
            if module.replace('_', "").eq_ignore_ascii_case(name) =>
        {
            Some(2)
        }
        _ => None,
    };
    if let Some(index) = detour {
        usual.parts.remove(index);
        usual.implied -= usize::from(usual.implied > index);
    }
    (usual != *path).then_some(usual)
}

pub fn is_python_builtin(name: &str) -> bool {
    PYTHON_BUILTINS.has(name)
}

/// Python has these before it looks at any file.
pub fn is_built_in_module(name: &str) -> bool {
    matches!(name, "builtins" | "sys" | "itertools" | "time" | "os")
}

pub fn is_java_root(name: &str) -> bool {
    matches!(
        name,
        "java" | "javax" | "javafx" | "jdk" | "sun" | "com" | "org" | "net" | "edu"
    )
}

pub fn is_rust_root(name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc")
}

pub fn is_stream(paths: &[Path]) -> bool {
    matches!(last(paths), "cin" | "cout" | "cerr")
}

pub fn is_type(grammar: Grammar, name: &str) -> bool {
    match grammar {
        Grammar::Python => is_capitalised(name) || PYTHON_TYPES.has(name),
        Grammar::Java => is_capitalised(name),
        Grammar::C | Grammar::Cpp => CPP_TYPES.has(name),
        Grammar::Rust => is_capitalised(name) || RUST_PRIMITIVES.has(name),
    }
}

/// A wrapper whose methods are those of what it holds.
pub fn is_transparent(grammar: Grammar, paths: &[Path]) -> bool {
    match grammar {
        Grammar::Python => last(paths) == "Optional",
        Grammar::Rust => RUST_POINTERS.has(last(paths)),
        _ => false,
    }
}

/// A type that says nothing of whose a value's methods are.
pub fn is_vague(grammar: Grammar, paths: &[Path]) -> bool {
    let name = last(paths);
    match grammar {
        Grammar::Python => {
            let is_abstract = |path: &Path| {
                path.parts
                    .iter()
                    .any(|part| matches!(*part, "typing" | "abc"))
            };
            name == "object"
                || paths.iter().any(is_abstract) && supertypes(grammar, name).is_empty()
        }
        Grammar::Cpp => {
            name.ends_with("reference") || name.ends_with("_type") || name.ends_with("_t")
        }
        _ => false,
    }
}

/// The type that a call makes a value of.
pub fn constructed<'t>(grammar: Grammar, callee: &[Path<'t>]) -> Option<Vec<Path<'t>>> {
    let name = last(callee);
    let owner = |path: &Path<'t>| {
        let mut owner = path.clone();
        owner.parts.pop();
        is_type(grammar, owner.last()).then_some(owner)
    };
    match grammar {
        Grammar::Rust if matches!(name, "new" | "with_capacity" | "from" | "from_iter") => {
            callee.iter().map(owner).collect()
        }
        Grammar::Java | Grammar::Rust => None,
        Grammar::Cpp if matches!(name, "make_unique" | "make_shared") => Some(callee.to_vec()),
        _ => is_type(grammar, name).then(|| callee.to_vec()),
    }
}

pub fn function_result(grammar: Grammar, name: &str) -> TermId {
    match (grammar, name) {
        (Grammar::Python, "input") | (Grammar::Java, "toString") => STRING,
        (Grammar::Python, "sorted") | (Grammar::Java, "asList") | (Grammar::Rust, "vec") => LIST,
        _ => UNKNOWN,
    }
}

/// `element` is what the receiver holds.
pub fn method_result(grammar: Grammar, name: &str, element: TermId) -> TermId {
    match (grammar, name) {
        (Grammar::Python, "split" | "splitlines" | "readlines") => LIST,
        (Grammar::Python, "strip" | "rstrip" | "lstrip" | "lower" | "upper" | "readline") => STRING,
        (Grammar::Java, _) if JAVA_GIVES_STRING.has(name) => STRING,
        (Grammar::Java, _) if JAVA_GIVES_ELEMENT.has(name) => element,
        (Grammar::Cpp, "at" | "front" | "back" | "top") | (Grammar::Rust, "unwrap" | "expect") => {
            element
        }
        (Grammar::Rust, "to_string") => STRING,
        (Grammar::Rust, "to_vec") => LIST,
        _ => UNKNOWN,
    }
}

/// The standard types that have a method of that name, where the table has them all.
pub fn owners(grammar: Grammar, method: &str) -> Vec<Path<'static>> {
    let table = match grammar {
        Grammar::Python => &PYTHON_METHODS,
        Grammar::Java => &JAVA_METHODS,
        Grammar::C | Grammar::Cpp => &CPP_METHODS,
        Grammar::Rust => &RUST_METHODS,
    };
    table.keys_of(method).map(path).collect()
}

/// The Java streams that a library's method of that name makes. Code seldom names their types.
pub fn streams_from(grammar: Grammar, method: &str) -> impl Iterator<Item = Path<'static>> {
    let types = JAVA_GIVES_STREAM.keys_of(method);
    types.filter(move |_| grammar == Grammar::Java).map(path)
}

/// Whether it is a type's greatest or least value, which only shares its name with the function `max` or `min`.
pub fn is_limit(grammar: Grammar, path: &Path) -> bool {
    match (grammar, &path.parts[..]) {
        (Grammar::Cpp, [.., owner, "max" | "min"]) => CPP_HAS_LIMITS.has(owner),
        (Grammar::Python, ["sys" | "datetime", .., "max" | "min"]) => true,
        _ => false,
    }
}

/// The types whose methods a standard type has too.
pub fn supertypes(grammar: Grammar, name: &str) -> Vec<Path<'static>> {
    let table = match grammar {
        Grammar::Python => &PYTHON_SUBTYPES,
        Grammar::Java => &JAVA_SUBTYPES,
        Grammar::C | Grammar::Cpp => return Vec::new(),
        Grammar::Rust => &RUST_SUBTYPES,
    };
    table.keys_of(name).map(path).collect()
}

pub fn has_method(grammar: Grammar, of: &Path, method: &str) -> bool {
    let above = supertypes(grammar, of.last());
    owners(grammar, method).iter().any(|owner| {
        above
            .iter()
            .chain([of])
            .any(|one| one.last() == owner.last())
    })
}

/// Whether a word is a well-known name of the language's own library.
pub fn is_standard(grammar: Grammar, name: &str) -> bool {
    !owners(grammar, name).is_empty()
        || !supertypes(grammar, name).is_empty()
        || match grammar {
            Grammar::Python => {
                is_python_builtin(name) || PYTHON_TYPES.has(name) || PYTHON_COMMON.has(name)
            }
            Grammar::Java => JAVA_LANG.has(name) || JAVA_COMMON.has(name),
            Grammar::C | Grammar::Cpp => HEADERS.has(name) || CPP_TYPES.has(name),
            Grammar::Rust => RUST_PRELUDE.has(name) || RUST_COMMON.has(name),
        }
}

/// One spelling for a header: `cstring` is `string.h`.
pub fn header_name(header: &str) -> String {
    match header.strip_prefix('c') {
        Some(stem) if C_HEADERS.has(stem) => format!("{stem}.h"),
        _ => header.into(),
    }
}

pub fn is_c_header(header: &str) -> bool {
    header
        .strip_suffix(".h")
        .is_some_and(|stem| C_HEADERS.has(stem))
}

/// Whether a standard header, as [`header_name`] spells it, declares that name.
pub fn is_in_header(header: &str, name: &str) -> bool {
    HEADERS.keys_of(name).any(|key| key == header)
}
