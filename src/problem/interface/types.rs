//! The types that an interface may use. `problem.toml` spells them in one notation for all languages, such as `int[]`
//! and `Map<String, Integer>`.

use std::fmt;

use crate::error::suggest;

/// The type of a parameter, a result or a record's field.
#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Int,
    Long,
    Double,
    Boolean,
    Char,
    String,
    Array(Box<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>, Box<Type>),
    /// A boxed primitive, which may be `null`. In the student view, it wraps any type for which a case has a `null`.
    Optional(Box<Type>),
    /// A record of this name. In the student view, it may also be a type variable.
    Record(String),
}

/// Each primitive type with its plain and its boxed name.
const PRIMITIVES: [(Type, &str, &str); 5] = [
    (Type::Int, "int", "Integer"),
    (Type::Long, "long", "Long"),
    (Type::Double, "double", "Double"),
    (Type::Boolean, "boolean", "Boolean"),
    (Type::Char, "char", "Character"),
];

/// The names that all mean [`Type::List`].
const LISTS: [&str; 8] = [
    "List",
    "ArrayList",
    "LinkedList",
    "Collection",
    "Iterable",
    "Iterator",
    "Queue",
    "Deque",
];

/// The deepest that a type may nest, which bounds every recursion over a type.
const MAX_DEPTH: usize = 100;

/// Splits at the commas that lie in no angle brackets.
pub fn split_list(list: &str) -> Vec<&str> {
    if list.trim().is_empty() {
        return Vec::new();
    }
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ',' && depth == 0
    };
    list.split(is_between).collect()
}

/// Splits `Map<K, V>` into its name and its arguments.
pub fn split_generic(text: &str) -> (&str, Vec<&str>) {
    match text
        .trim()
        .strip_suffix('>')
        .and_then(|text| text.split_once('<'))
    {
        Some((name, list)) => (name.trim(), split_list(list)),
        None => (text.trim(), Vec::new()),
    }
}

impl Type {
    /// Parses a type. `records` are the names that it may use beside the built-in ones.
    pub fn parse(text: &str, records: &[String]) -> Result<Self, String> {
        if text.matches(['[', '<']).count() > MAX_DEPTH {
            return Err(format!("a type may be {MAX_DEPTH} deep at most"));
        }
        let text = text.trim();
        if let Some(inner) = text
            .strip_suffix(']')
            .and_then(|rest| rest.trim_end().strip_suffix('['))
        {
            return Ok(Self::Array(Self::parse(inner, records)?.into()));
        }
        let (name, arguments) = split_generic(text);
        let name = name.trim_start_matches("java.util.");
        let argument = |text: &str| Ok::<_, String>(Box::new(Self::parse(text, records)?.boxed()));
        let primitive = PRIMITIVES
            .iter()
            .find(|(_, plain, boxed)| [plain, boxed].contains(&&name));
        Ok(match (name, &arguments[..], primitive) {
            _ if records.iter().any(|record| record == name) => Self::Record(name.to_owned()),
            (_, [], Some((kind, plain, _))) if *plain == name => kind.clone(),
            (_, [], Some((kind, ..))) => kind.clone().boxed(),
            ("String", [], _) => Self::String,
            (_, [item], _) if LISTS.contains(&name) => Self::List(argument(item)?),
            ("Set" | "HashSet" | "TreeSet", [item], _) => Self::Set(argument(item)?),
            ("Map" | "HashMap" | "TreeMap", [key, value], _) => {
                Self::Map(argument(key)?, argument(value)?)
            }
            ("List" | "Set" | "Map", ..) => {
                return Err(format!(
                    "`{text}` needs its types, as in List<String>, Set<Integer> or Map<String, Integer>"
                ));
            }
            _ => {
                let plain = PRIMITIVES.iter().map(|(_, plain, _)| *plain);
                let others = records
                    .iter()
                    .map(String::as_str)
                    .chain(["String", "List", "Set", "Map", "Integer"]);
                return Err(format!(
                    "unknown type `{name}`; {}, and arrays of them. A class of your own goes under [interface.records]",
                    suggest(name, &Vec::from_iter(plain.chain(others)))
                ));
            }
        })
    }

    pub fn is_primitive(&self) -> bool {
        PRIMITIVES.iter().any(|(kind, ..)| kind == self)
    }

    /// Makes a primitive type optional. Other types can be `null` already, and are returned unchanged.
    pub fn boxed(self) -> Self {
        if self.is_primitive() {
            Self::Optional(self.into())
        } else {
            self
        }
    }

    /// The type without its [`Self::Optional`] wrapper, if it has one.
    pub fn bare(&self) -> &Self {
        if let Self::Optional(inner) = self {
            inner
        } else {
            self
        }
    }

    /// What an array, a list or a set holds.
    pub fn item(&self) -> Option<&Self> {
        match self.bare() {
            Self::Array(item) | Self::List(item) | Self::Set(item) => Some(item),
            _ => None,
        }
    }

    /// Whether it, or a type in it, passes the test. Records are not opened.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(inner)
                | Self::List(inner)
                | Self::Set(inner)
                | Self::Optional(inner) => inner.has(test),
                Self::Map(key, value) => key.has(test) || value.has(test),
                _ => false,
            }
    }

    /// A copy in which each type for which `change` returns a replacement is replaced. Replacements are not searched
    /// further.
    pub fn replaced(&self, change: &impl Fn(&Self) -> Option<Self>) -> Self {
        let inside = |inner: &Self| Box::new(inner.replaced(change));
        change(self).unwrap_or_else(|| match self {
            Self::Array(item) => Self::Array(inside(item)),
            Self::List(item) => Self::List(inside(item)),
            Self::Set(item) => Self::Set(inside(item)),
            Self::Optional(inner) => Self::Optional(inside(inner)),
            Self::Map(key, value) => Self::Map(inside(key), inside(value)),
            other => other.clone(),
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let boxed = |kind: &Self| kind.clone().boxed();
        match (
            self,
            PRIMITIVES.iter().find(|(kind, ..)| kind == self.bare()),
        ) {
            (Self::Optional(_), Some((.., boxed))) => f.write_str(boxed),
            (_, Some((_, plain, _))) => f.write_str(plain),
            (Self::Optional(inner), _) => inner.fmt(f),
            (Self::Array(item), _) => write!(f, "{item}[]"),
            (Self::List(item), _) => write!(f, "List<{}>", boxed(item)),
            (Self::Set(item), _) => write!(f, "Set<{}>", boxed(item)),
            (Self::Map(key, value), _) => write!(f, "Map<{}, {}>", boxed(key), boxed(value)),
            (Self::Record(name), _) => f.write_str(name),
            _ => f.write_str("String"),
        }
    }
}
