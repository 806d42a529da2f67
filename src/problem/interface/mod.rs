//! A problem's `[interface]`: the class or the functions that students write, with their signatures and types.
//!
//! It is described once, for all languages. Cases are checked against it, and drivers and starters are generated from
//! it.

mod method;
mod read;
mod student_view;
mod types;
mod value_parts;
mod values;

use crate::{error::suggest, text::shorten};

pub use method::{CONSTRUCTOR, Method, Parameter, Slot, is_identifier, snake_case, spellings};
pub(super) use read::read;
pub use types::Type;
pub use value_parts::ValuePart;
pub use values::{NON_FINITE, key_of};

/// The class or the functions that a problem's cases call.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Interface {
    /// The class's name, or `None` if students hand in functions.
    pub class: Option<String>,
    /// The constructor, followed by the methods. For functions, the constructor is a placeholder that does nothing.
    pub methods: Vec<Method>,
    pub records: Vec<Record>,
    /// A generic class's type variables, each with the type that it is tested at.
    pub generics: Vec<(String, Type)>,
    /// The methods with their type variables, as students write them.
    generic_methods: Vec<Method>,
}

/// A type that the interface defines under `[interface.records]`: a name with a list of fields.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub name: String,
    pub parts: Vec<Parameter>,
}

/// What a problem asks students to write: a whole program, a class, or functions. File choice recognises the work by
/// it.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Wanted {
    #[default]
    Program,
    Class(String),
    Functions(Vec<String>),
}

impl Wanted {
    pub fn class(&self) -> Option<&str> {
        if let Self::Class(class) = self {
            Some(class)
        } else {
            None
        }
    }

    pub fn functions(&self) -> &[String] {
        if let Self::Functions(names) = self {
            names
        } else {
            &[]
        }
    }

    pub fn is_program(&self) -> bool {
        *self == Self::Program
    }

    /// Reads what is wanted, and the names of a class's methods, from a raw `[interface]` table. This works even if the
    /// rest of the table is invalid.
    pub(super) fn in_table(table: &toml::Value) -> Option<(Self, Vec<String>)> {
        let names = |key: &str| {
            let listed = table
                .get(key)
                .and_then(toml::Value::as_array)
                .into_iter()
                .flatten();
            Vec::from_iter(
                listed.filter_map(|method| Some(Method::name_in(method.as_str()?)?.to_owned())),
            )
        };
        let wanted = match table.get("class") {
            Some(class) => Self::Class(types::split_generic(class.as_str()?).0.to_owned()),
            None => Self::Functions(names("functions")),
        };
        Some((wanted, names("methods")))
    }
}

impl Interface {
    /// Parses the body of an `[interface]` table.
    #[cfg(test)]
    pub fn from_toml(table: &str) -> Result<Self, String> {
        let document = crate::section::Document::new("problem.toml".as_ref(), table);
        let interface = read(document.root().unwrap());
        let findings = document.findings();
        match interface {
            Some(interface) if findings.is_empty() => Ok(interface),
            _ => Err(findings.join("\n")),
        }
    }

    pub fn wanted(&self) -> Wanted {
        let names = || {
            self.methods[1..]
                .iter()
                .map(|method| method.name.clone())
                .collect()
        };
        self.class
            .clone()
            .map_or_else(|| Wanted::Functions(names()), Wanted::Class)
    }

    /// The index of the method of this name. The error suggests a similar name.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        let first = usize::from(self.class.is_none());
        let names = Vec::from_iter(self.methods[first..].iter().map(|method| &method.name));
        let found = names.iter().position(|known| *known == name);
        found.map(|index| first + index).ok_or_else(|| {
            let lack = self
                .class
                .as_ref()
                .map_or("there is no function".into(), |class| {
                    format!("{class} has no method")
                });
            format!(
                "{lack} `{}`; {}",
                shorten(name, 40),
                suggest(&shorten(name, 40), &names)
            )
        })
    }

    /// The methods that have an answer.
    pub fn queries(&self) -> impl Iterator<Item = &Method> {
        self.methods.iter().filter(|method| method.answers())
    }

    pub fn prints(&self) -> bool {
        self.methods.iter().any(|method| method.prints)
    }

    /// The index of the record of this name. Parsing ensures that every record that a type names exists.
    pub fn record_index(&self, name: &str) -> usize {
        self.records
            .iter()
            .position(|record| record.name == name)
            .unwrap_or_default()
    }

    /// The fields of a record type. Any other type has none.
    pub fn parts_of(&self, kind: &Type) -> &[Parameter] {
        let is_it =
            |record: &&Record| matches!(kind.bare(), Type::Record(name) if *name == record.name);
        self.records
            .iter()
            .find(is_it)
            .map_or(&[], |record| &record.parts)
    }

    /// Whether this type, or any type nested in it or in its records' fields, passes the test.
    pub fn reaches(&self, kind: &Type, test: &impl Fn(&Type) -> bool) -> bool {
        let (mut open, mut closed) = (vec![kind], Vec::from_iter(&self.records));
        while let Some(kind) = open.pop() {
            if kind.has(test) {
                return true;
            }
            let is_named = |record: &mut &Record| {
                kind.has(&|inner| matches!(inner, Type::Record(name) if *name == record.name))
            };
            open.extend(
                closed
                    .extract_if(.., is_named)
                    .flat_map(|record| &record.parts)
                    .map(|part| &part.kind),
            );
        }
        false
    }

    /// Whether this type is a record that can hold another of its kind, as the node of a list or a tree does.
    pub fn is_linked(&self, kind: &Type) -> bool {
        self.parts_of(kind).iter().any(|part| {
            matches!(part.kind.bare(), Type::Record(_))
                && self.reaches(&part.kind, &|inner| inner == kind.bare())
        })
    }

    /// Whether any parameter or result has a type that passes the test, at any depth.
    pub fn uses(&self, test: impl Fn(&Type) -> bool) -> bool {
        self.methods
            .iter()
            .flat_map(Method::kinds)
            .any(|kind| self.reaches(kind, &test))
    }
}
