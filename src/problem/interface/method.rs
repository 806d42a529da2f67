//! Parses and prints the signatures of an interface's methods, such as `int add(int a, int b)`.

use std::fmt;

use super::types::{Type, split_list};

/// A parameter of a method, or a field of a record.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
    /// Its value after the call is an answer.
    pub is_inout: bool,
}

/// The signature of a method, a function or the constructor.
#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    /// What it prints is an answer.
    pub prints: bool,
}

/// One of the answers that a call has. Each takes one line of the `.ans` file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slot<'m> {
    /// The value of an `inout` parameter after the call.
    Changed(&'m Parameter),
    /// The text that the call prints.
    Printed,
    /// The return value.
    Returned(&'m Type),
}

impl<'m> Slot<'m> {
    pub fn kind(self) -> &'m Type {
        match self {
            Self::Changed(parameter) => &parameter.kind,
            Self::Printed => &Type::String,
            Self::Returned(kind) => kind,
        }
    }
}

/// The name by which cases call the constructor.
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

/// Splits a signature into what stands before its brackets, and what stands in them.
fn halves(text: &str) -> Result<(&str, &str), String> {
    let text = text.trim().trim_end_matches(';').trim_end();
    let parts = text
        .strip_prefix("public ")
        .unwrap_or(text)
        .strip_suffix(')')
        .and_then(|text| text.split_once('('));
    let (head, list) =
        parts.ok_or("the parameters go in round brackets, as in `int add(int a, int b)`")?;
    Ok((head.trim(), list))
}

/// Parses a comma-separated list of parameters.
fn parameters(list: &str, records: &[String]) -> Result<Vec<Parameter>, String> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for part in split_list(list) {
        let changed = part.trim_start().strip_prefix("inout ");
        let (kind, name) = declaration(changed.unwrap_or(part))?;
        let kind = Type::parse(&kind, records)?;
        if parameters.iter().any(|earlier| earlier.name == name) {
            return Err(format!("two parameters are called {name}; rename one"));
        } else if changed.is_some() && (kind.bare().is_primitive() || kind == Type::String) {
            return Err(format!(
                "Java and Python cannot change a {kind} in place; return it, or pass an array"
            ));
        }
        parameters.push(Parameter {
            name: name.to_owned(),
            kind,
            is_inout: changed.is_some(),
        });
    }
    Ok(parameters)
}

impl Method {
    /// Parses a method's signature. `records` are the names of the types that the interface defines.
    pub fn parse(text: &str, records: &[String]) -> Result<Self, String> {
        let (head, list) = halves(text)?;
        let parameters = parameters(list, records)?;
        let (returns, name) = declaration(head)?;
        if returns.starts_with("static ") {
            return Err("the methods are called on an object; leave out `static`, or write `functions` in place of `class` and `methods`".into());
        } else if name == CONSTRUCTOR {
            return Err("`new` names the constructor; rename the method".into());
        }
        let returns = (returns != "void")
            .then(|| Type::parse(&returns, records))
            .transpose()?;
        Ok(Self {
            name: name.to_owned(),
            parameters,
            returns,
            prints: false,
        })
    }

    /// Extracts the name from a signature, even if its types are invalid.
    pub fn name_in(text: &str) -> Option<&str> {
        Some(declaration(halves(text).ok()?.0).ok()?.1)
    }

    /// Parses a constructor's parameters in brackets, before which the class's name may stand.
    pub fn parse_constructor(text: &str, class: &str, records: &[String]) -> Result<Self, String> {
        let (head, list) = halves(text)?;
        let parameters = parameters(list, records)?;
        if !head.is_empty() && head != class {
            return Err("write the parameters alone, as in `(int h, int w)`".into());
        } else if parameters.iter().any(|parameter| parameter.is_inout) {
            return Err("only a method or a function has answers; leave out `inout`".into());
        }
        Ok(Self {
            name: CONSTRUCTOR.into(),
            parameters,
            returns: None,
            prints: false,
        })
    }

    pub fn is_constructor(&self) -> bool {
        self.name == CONSTRUCTOR
    }

    /// The answers that a call of this method has, in the order of the `.ans` file.
    pub fn slots(&self) -> impl Iterator<Item = Slot<'_>> {
        let changed = self
            .parameters
            .iter()
            .filter(|parameter| parameter.is_inout)
            .map(Slot::Changed);
        changed
            .chain(self.prints.then_some(Slot::Printed))
            .chain(self.returns.iter().map(Slot::Returned))
    }

    /// Whether a call of this method has any answer to check.
    pub fn answers(&self) -> bool {
        self.slots().next().is_some()
    }

    /// The types of the parameters and of the result.
    pub fn kinds(&self) -> impl Iterator<Item = &Type> {
        self.parameters
            .iter()
            .map(|parameter| &parameter.kind)
            .chain(&self.returns)
    }

    /// A copy in which `change` has been applied to the types of the parameters and of the result.
    pub fn with_kinds(&self, change: impl Fn(&Type) -> Type) -> Self {
        let mut method = self.clone();
        let kinds = method
            .parameters
            .iter_mut()
            .map(|parameter| &mut parameter.kind);
        kinds
            .chain(&mut method.returns)
            .for_each(|kind| *kind = change(kind));
        method
    }

    /// The names that a student may give this method: as written, in snake_case and in camelCase.
    pub fn spellings(&self) -> Vec<String> {
        spellings(&self.name)
    }
}

/// `putStone` becomes `put_stone`, and `toJSON` becomes `to_json`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let before = index
            .checked_sub(1)
            .map(|before| letters[before])
            .filter(|&before| before != '_');
        let ends_capitals = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        if letter.is_ascii_uppercase()
            && before.is_some_and(|before| !before.is_ascii_uppercase() || ends_capitals)
        {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// The name as written, in snake_case and in camelCase, without duplicates.
pub fn spellings(name: &str) -> Vec<String> {
    let mut camel = String::new();
    for word in name.split('_').filter(|word| !word.is_empty()) {
        let mut letters = word.chars();
        let first = letters.next();
        camel.extend(if camel.is_empty() {
            first
        } else {
            first.map(|c| c.to_ascii_uppercase())
        });
        camel.extend(letters);
    }
    let mut all = vec![name.to_owned()];
    for other in [snake_case(name), camel] {
        if is_identifier(&other) && !all.contains(&other) {
            all.push(other);
        }
    }
    all
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.returns {
            Some(returns) => write!(f, "{returns} ")?,
            None if self.is_constructor() => {}
            None => f.write_str("void ")?,
        }
        let declared = |Parameter {
                            name,
                            kind,
                            is_inout,
                        }: &Parameter| {
            format!("{}{kind} {name}", if *is_inout { "inout " } else { "" })
        };
        write!(
            f,
            "{}({})",
            self.name,
            Vec::from_iter(self.parameters.iter().map(declared)).join(", ")
        )
    }
}
