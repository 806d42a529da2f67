//! The class that students hand in: its types and signatures.

use std::fmt;

use serde_json::Value;

use crate::{error::suggest, text::shorten};

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Int,
    Long,
    Double,
    Boolean,
    Char,
    String,
    Array(Box<Type>),
}

const SCALARS: [(&str, Type); 6] = [
    ("int", Type::Int),
    ("long", Type::Long),
    ("double", Type::Double),
    ("boolean", Type::Boolean),
    ("char", Type::Char),
    ("String", Type::String),
];

/// JSON has no words for these, so they are written as strings.
pub const NON_FINITE: [(&str, f64); 3] = [
    ("NaN", f64::NAN),
    ("Infinity", f64::INFINITY),
    ("-Infinity", f64::NEG_INFINITY),
];

/// The JVM's own limit; it also bounds every recursion over a type.
const MAX_DEPTH: usize = 100;

impl Type {
    fn parse(text: &str) -> Result<Self, String> {
        let (mut name, mut depth) = (text.trim(), 0);
        while let Some(inner) = name
            .strip_suffix(']')
            .and_then(|rest| rest.trim_end().strip_suffix('['))
        {
            (name, depth) = (inner.trim_end(), depth + 1);
        }
        let Some((_, scalar)) = SCALARS.iter().find(|(known, _)| *known == name) else {
            return Err(format!(
                "unknown type `{name}`; {}, and arrays of them",
                suggest(name, &SCALARS.map(|scalar| scalar.0))
            ));
        };
        if depth > MAX_DEPTH {
            return Err(format!("arrays may be {MAX_DEPTH} deep at most"));
        }
        Ok((0..depth).fold(scalar.clone(), |inner, _| Self::Array(Box::new(inner))))
    }

    pub fn scalar(&self) -> &Self {
        match self {
            Self::Array(inner) => inner.scalar(),
            scalar => scalar,
        }
    }

    /// Checks a value, and gives a double its one spelling.
    pub fn admit(&self, value: &mut Value) -> Result<(), String> {
        let (fits, wanted) = match (self, &mut *value) {
            (Self::Array(inner), Value::Array(items)) => {
                return items.iter_mut().try_for_each(|item| inner.admit(item));
            }
            (Self::Array(_), _) => (false, "an array such as [] or [1,2]"),
            (Self::Int, _) => (
                value.as_i64().is_some_and(|n| i32::try_from(n).is_ok()),
                "a whole number of 32 bits",
            ),
            (Self::Long, _) => (value.is_i64(), "a whole number of 64 bits"),
            (Self::Double, Value::Number(number)) => {
                *value = number.as_f64().into();
                return Ok(());
            }
            (Self::Double, _) => (
                NON_FINITE.iter().any(|(word, _)| value == word),
                "a number such as 0.5",
            ),
            (Self::Boolean, _) => (value.is_boolean(), "true or false"),
            (Self::Char, _) => (
                value.as_str().is_some_and(|text| text.len() == 1),
                "one ASCII character in double quotes",
            ),
            (Self::String, _) => (value.is_string(), "text in double quotes"),
        };
        if fits {
            Ok(())
        } else {
            Err(format!(
                "{} is no {self}; write {wanted}",
                shorten(&value.to_string(), 40)
            ))
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Array(inner) => write!(f, "{inner}[]"),
            scalar => f.write_str(
                SCALARS
                    .iter()
                    .find(|(_, known)| known == scalar)
                    .map_or("", |(name, _)| name),
            ),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
}

pub const CONSTRUCTOR: &str = "new";

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Splits `int[] x`, or C's `int x[]`, into its type and its name.
fn declaration(text: &str) -> Result<(String, &str), String> {
    let head = text.trim_end_matches(|c: char| c == '[' || c == ']' || c.is_whitespace());
    let kind = head.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &head[kind.len()..];
    if kind.trim().is_empty() || !is_identifier(name) {
        return Err(format!(
            "`{}` needs a type and a name, as in `int count`",
            text.trim()
        ));
    }
    Ok((
        format!("{}{}", kind.trim(), text[head.len()..].trim()),
        name,
    ))
}

/// Splits a signature into what stands before its brackets, and its parameters.
fn signature(text: &str) -> Result<(&str, Vec<Parameter>), String> {
    let text = text.trim().trim_end_matches(';').trim_end();
    let parts = text
        .strip_prefix("public ")
        .unwrap_or(text)
        .strip_suffix(')')
        .and_then(|text| text.split_once('('));
    let (head, list) =
        parts.ok_or("the parameters go in round brackets, as in `int add(int a, int b)`")?;
    let mut parameters: Vec<Parameter> = Vec::new();
    for part in list.split(',').filter(|_| !list.trim().is_empty()) {
        let (kind, name) = declaration(part)?;
        if parameters.iter().any(|earlier| earlier.name == name) {
            return Err(format!("two parameters are called {name}; rename one"));
        }
        parameters.push(Parameter {
            name: name.to_owned(),
            kind: Type::parse(&kind)?,
        });
    }
    Ok((head.trim(), parameters))
}

impl Method {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (head, parameters) = signature(text)?;
        let (returns, name) = declaration(head)?;
        if returns.starts_with("static ") {
            return Err("the methods are called on an object; leave out `static`".into());
        }
        if name == CONSTRUCTOR {
            return Err("`new` names the constructor; rename the method".into());
        }
        let returns = (returns != "void")
            .then(|| Type::parse(&returns))
            .transpose()?;
        Ok(Self {
            name: name.to_owned(),
            parameters,
            returns,
        })
    }

    pub fn parse_constructor(text: &str, class: &str) -> Result<Self, String> {
        match signature(text)? {
            (head, parameters) if head.is_empty() || head == class => Ok(Self {
                name: CONSTRUCTOR.into(),
                parameters,
                returns: None,
            }),
            _ => Err("write the parameters alone, as in `(int h, int w)`".into()),
        }
    }

    pub fn is_constructor(&self) -> bool {
        self.name == CONSTRUCTOR
    }

    /// `int h, int w`
    pub fn parameter_list(&self) -> String {
        let declared = self
            .parameters
            .iter()
            .map(|parameter| format!("{} {}", parameter.kind, parameter.name));
        declared.collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.returns {
            Some(returns) => write!(f, "{returns} ")?,
            None if self.is_constructor() => {}
            None => f.write_str("void ")?,
        }
        write!(f, "{}({})", self.name, self.parameter_list())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Interface {
    pub class: String,
    /// The constructor comes first.
    pub methods: Vec<Method>,
}

impl Interface {
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.methods
            .iter()
            .position(|method| method.name == name)
            .ok_or_else(|| {
                let names: Vec<&String> = self.methods.iter().map(|method| &method.name).collect();
                format!(
                    "{} has no method `{}`; {}",
                    self.class,
                    shorten(name, 40),
                    suggest(&shorten(name, 40), &names)
                )
            })
    }

    /// The methods that return something.
    pub fn queries(&self) -> impl Iterator<Item = &Method> {
        self.methods
            .iter()
            .filter(|method| method.returns.is_some())
    }
}
