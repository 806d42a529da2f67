//! Looks up the classes and functions of a problem's `[interface]` in a program's parsed files.
//!
//! The generators of glue code use this to learn how the student spelled and declared each part, and to say what is
//! missing.

use std::collections::BTreeMap;

use crate::{
    problem::interface::{Interface, Method, Record, spellings},
    syntax::{Declared, Grammar, Outline, Signature},
    text::{shorten, squashed},
};

/// The name and outline of each of a program's files. The main file comes first.
pub struct Code(pub Vec<(String, Outline)>);

impl Code {
    pub fn parse<'f>(
        grammar: &'static Grammar,
        files: impl Iterator<Item = (&'f str, &'f str)>,
    ) -> Self {
        Self(
            files
                .map(|(name, text)| (name.to_owned(), Outline::parse(grammar, text)))
                .collect(),
        )
    }

    /// Whether any file has this identifier.
    pub fn mentions(&self, word: &str) -> bool {
        self.0
            .iter()
            .any(|(_, outline)| outline.words.contains(word))
    }

    /// Lists the signatures of all functions, each with the index of its file.
    pub fn signatures(&self) -> impl Iterator<Item = (usize, &Signature)> {
        let files = self.0.iter().enumerate();
        files.flat_map(|(file, (_, outline))| {
            outline
                .signatures
                .iter()
                .map(move |signature| (file, signature))
        })
    }

    /// Finds a type's declaration, and the index of its file.
    pub fn find_type(&self, name: &str) -> Option<(usize, &Declared)> {
        self.0
            .iter()
            .enumerate()
            .find_map(|(file, (_, outline))| Some((file, outline.find(name)?)))
    }

    /// Returns a name of the interface as the code spells it, such as `addAll` or `add_all`. If the code has no
    /// spelling of it, the name is returned as it is.
    pub fn spelling(&self, name: &str) -> String {
        let all = spellings(name);
        let is_declared = |name: &&String| {
            self.signatures()
                .any(|(_, signature)| signature.name == **name)
        };
        let found = all
            .iter()
            .find(is_declared)
            .or_else(|| all.iter().find(|name| self.mentions(name)));
        found.unwrap_or(&all[0]).clone()
    }

    /// Returns the code's spelling of each of the interface's methods.
    pub fn spellings(&self, interface: &Interface) -> Vec<String> {
        interface
            .methods
            .iter()
            .map(|method| self.spelling(&method.name))
            .collect()
    }

    /// For each parameter of a record's constructor, returns the index of the record's part that it sets. They are
    /// matched by name. If no constructor names all parts, the interface's order is assumed.
    pub fn order_of_parts(&self, record: &Record, constructor: &str) -> Vec<usize> {
        let place = |parameter: &String| {
            let mut words = crate::text::words(parameter.split('=').next()?).map(squashed);
            words.find_map(|word| {
                record
                    .parts
                    .iter()
                    .position(|part| squashed(&part.name) == word)
            })
        };
        let signature = self
            .signatures()
            .map(|(_, signature)| signature)
            .filter(|signature| {
                signature.name == constructor && signature.scopes.last() == Some(&record.name)
            });
        let is_permutation = |order: &Vec<usize>| {
            order.len() == record.parts.len() && (0..order.len()).all(|part| order.contains(&part))
        };
        signature
            .filter_map(|signature| signature.parameters.iter().map(place).collect())
            .find(is_permutation)
            .unwrap_or_else(|| (0..record.parts.len()).collect())
    }

    /// The outermost function of that name that has a body.
    pub fn function(&self, name: &str) -> Option<(usize, &Signature)> {
        self.definitions(name)
            .min_by_key(|(_, signature)| signature.scopes.len())
    }

    /// Every function of that name that has a body. Under `#if`, there may be several.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = (usize, &Signature)> {
        self.signatures()
            .filter(move |(_, signature)| signature.name == name && signature.has_body)
    }

    /// Whether the code may define this function itself, since a library's function of that name must not earn the
    /// points. A macro or a variable can hide a definition from the parser, so those count too.
    pub fn may_define(&self, name: &str) -> bool {
        let may_hide = |(_, outline): &(String, Outline)| {
            outline.linked_variables.contains(name)
                || outline.has_errors && outline.words.contains(name)
        };
        self.function(name).is_some() || self.0.iter().any(may_hide)
    }

    /// Writes the message for a missing method: the signature `wanted`, and the signatures that the code has instead.
    pub fn describe_missing(&self, interface: &Interface, method: &Method, wanted: &str) -> String {
        const MAX_LISTED: usize = 8;
        let class = interface.class.as_deref();
        let is_in_place = |signature: &&Signature| {
            class.is_none_or(|class| signature.scopes.iter().any(|scope| scope == class))
        };
        let all = Vec::from_iter(
            self.signatures()
                .map(|(_, signature)| signature)
                .filter(is_in_place),
        );
        let is_alike = |signature: &Signature| {
            squashed(&signature.name) == squashed(&method.name)
                || method.is_constructor() && Some(&*signature.name) == class
        };
        let has_alike = all.iter().any(|signature| is_alike(signature));
        // A definition repeats its declaration.
        let mut shown = BTreeMap::new();
        for signature in all
            .into_iter()
            .filter(|signature| !has_alike || is_alike(signature))
        {
            shown
                .entry((&signature.name, signature.parameters.len()))
                .or_insert(shorten(&signature.text, 200));
        }
        let has = Vec::from_iter(shown.into_values().take(MAX_LISTED)).join(", ");
        let message = class.map_or("missing function: there is no".into(), |class| {
            format!("missing method: {class} has no")
        });
        format!(
            "{message} {wanted}; the code has {}",
            if has.is_empty() { "none at all" } else { &has }
        )
    }
}
