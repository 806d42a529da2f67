//! The matcher, which finds what a program takes from outside itself, under full names. It knows no language and
//! nothing of bans. A language describes its syntax in `queries/uses.scm`, and the rest in its [`Vocabulary`].
//!
//! `captures` runs the query, `reader` turns the captures into scopes, bindings and terms, and `resolve` works out
//! what each term stands for. A value's type is known only where a declaration, a constructor or a literal states it.
//!
//! # Writing a query
//!
//! A *tag* says what a node is. A *part* or a `#set!` *setting* belongs to each tagged node of its pattern. A node
//! collects these from all patterns, and of two parts or settings of one name the later pattern's holds. A capture
//! that starts with `_` serves only predicates. An anchor passes over anonymous nodes, so among bare tokens
//! `(#adjacent? @a @b)` says that only spaces lie between the captures. A node can have at most three captures in a pattern.
//!
//! | Tag | The node is | Parts and settings |
//! |---|---|---|
//! | `@name`, `@name.type`, `@name.any`, `@name.macro` | The name of a value, a type, either, or a macro. | |
//! | `@member` | The name after a module, type or value. | `@owner` |
//! | `@member.value` | The same, where the owner can only be a value. | `@owner` |
//! | `@qualifier` | An owner, where a full name counts as an import: the name goes on after it. | |
//! | `@same` | An expression that stands for one inside it, as `a.b` does for its `b`. | `@value` |
//! | `@call` | A call. | `@callee`, `@arguments`, and `range "kind"` if those start with a range, as for a library's overload |
//! | `@instance` | A literal or a new object. | `@type`, or `type "full.name"` |
//! | `@this`, `@super`, `@null` | The method's object, that as its base class, or no value. | |
//! | `@keyword` | A use of a keyword. Anonymous nodes that are words need no tag. | `keyword "lambda"` |
//! | `@scope`, `@scope.function`, `@scope.class`, `@scope.module` | A scope. | `@owner`, the type that it adds methods to; `@type`, the base of a class without a name |
//! | `@scope.generic`, `@scope.macro` | A scope of type parameters, or a macro's body. | |
//! | `@define.variable`, `@define.alias`, `@define.macro` | A name that is being defined. | `@type`, `@value` |
//! | `@define.function`, `@define.class`, `@define.module` | The name of the scope around it. A function without one is a prototype. | `@type` of its result, `@parameters` if it can be overloaded, `@owner` |
//! | `@base` | A base class of the class around it. | |
//! | `@declaration` | What gives its type to the variables inside it. | `@type` |
//! | `@assignment` | What binds the variables inside it only at its end. | |
//! | `@import` | A path, in code or in a string. It binds its last part, or its alias. `.`, `::` and `/` divide it, and a leading dot makes it the program's own. | `@alias`, `binds "first"`, `"all"` or `"nothing"`, `own` |
//! | `@import.group` | A statement or list of imports, in which no other name counts. | `@prefix` of its paths |
//! | `@package`, `@include` | The path of the file's package, or a header with its delimiters. | |
//! | `@bundle` | A sign that the file imports the vocabulary's bundle. | |
//!
//! A definition takes these settings, and a wildcard import takes `as`:
//!
//! | Setting | Meaning |
//! |---|---|
//! | `as "value call type macro"` | The kinds of use that see it. |
//! | `in "class"`, `"file"`, `"module"` or `"program"` | The scope that gets it, if not the nearest. |
//! | `hoisted` | It is seen before its place too, as classes and their members always are. |
//!
//! `@import` and `@member` may be a string in a call. With a `@callee` and `through "names"`, they count only if the
//! callee is a library function of one of those names. As the `@value` of the `@call` they are then its result.
//!
//! | Tag | Effect |
//! |---|---|
//! | `@ignore` | The node is no name or keyword. |
//! | `@skip` | Nothing in it is read. |
//! | `@skip.next` | The same for its next sibling that is no `@attribute`. |
//! | `@module` | If it is skipped, so is the module that its `@file` part names. |
//! | `@quiet` | Names in it are looked up, but are no uses. |
//! | `@outside` | It belongs to the scope around the nearest. |
//! | `@loop`, `@branch` | A variable bound in it may be read earlier in it. What is defined in it may not exist after it. |
//! | `@main` | It runs only if the file is run as the program. |
//! | `@signature` | A list of parameters, which is a scope of its own in a prototype. With `range "kinds"`, it starts with a range of such a kind. |
//! | `@optional`, `@rest` | A parameter that takes up to one argument, or a parameter or argument that stands for any number. |
//! | `@maybe_variable` | A prototype that may be a variable with a constructor's arguments. |
//!
//! For example, JavaScript's `const {a: b} = require("m")` is an `@import.group` with the string as its `@prefix`, `a`
//! as an `@import` and `b` as its `@alias`. Go's `import r "math/rand"` is an `@import` on the string with an
//! `@alias`, and a Go method is a `@scope.function` whose `@define.function` has the receiver's type as `@owner`. A
//! closure is a `@scope.function` and a `@keyword` with `keyword "lambda"`.

mod captures;
mod definitions;
mod imports;
mod library;
mod lookup;
mod members;
mod names;
mod program;
mod reader;
mod resolve;

use std::collections::{BTreeSet, HashSet};

pub use library::Path;

use super::{Code, Vocabulary};

/// One of a program's files. The given ones are the staff's, whose own uses are not reported.
pub struct File<'t> {
    pub name: &'t str,
    pub code: &'t Code,
    pub is_given: bool,
}

/// What a use is a use of.
#[derive(Debug, Clone)]
pub enum Used<'t> {
    Keyword(&'t str),
    /// Something of a library, under each name that it may have.
    Name {
        paths: Vec<Path<'t>>,
        is_macro: bool,
    },
    /// A method that the program does not define for its receiver, and the receiver's library types if they are known.
    Method {
        name: &'t str,
        receiver: Option<Vec<Path<'t>>>,
    },
    /// A module, type or function of the given files.
    Given(Vec<&'t str>),
    /// A library's module or member, imported or written in full.
    Import {
        parts: Vec<&'t str>,
        is_wildcard: bool,
    },
    Header {
        name: &'t str,
        is_given: bool,
    },
}

/// One place where the program uses something that is not its own.
#[derive(Debug, Clone)]
pub struct Use<'t> {
    pub place: Place,
    pub used: Used<'t>,
    /// It may be the program's own, or lie in code that is not built.
    pub is_doubtful: bool,
}

/// A place in one of the files.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    pub file: usize,
    pub point: tree_sitter::Point,
    /// It runs only if its file is run as the program.
    pub is_in_main: bool,
}

/// All that a program uses.
pub struct Uses<'t> {
    pub all: Vec<Use<'t>>,
    /// The library types of which the program may have values.
    pub held_types: BTreeSet<Path<'t>>,
    /// The functions and methods that the student defines.
    pub own_functions: HashSet<&'t str>,
}

/// The uses in the files that are not given. The error is the index of a file that takes too much work.
pub fn find<'t>(vocabulary: &'static Vocabulary, files: &'t [File<'t>]) -> Result<Uses<'t>, usize> {
    let program = reader::read(vocabulary, files)?;
    let (mut all, held_types) = resolve::resolve(&program)?;
    let is_checked = Vec::from_iter(
        (0..files.len()).map(|file| !files[file].is_given && !program.is_skipped(file)),
    );
    all.extend(program.plain_uses);
    all.retain(|one| is_checked[one.place.file]);
    for Use {
        place, is_doubtful, ..
    } in &mut all
    {
        *is_doubtful |= files[place.file]
            .code
            .doubtful_lines
            .contains(&place.point.row);
    }
    Ok(Uses {
        all,
        held_types,
        own_functions: program.own_functions,
    })
}
