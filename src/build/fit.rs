//! What a program's files have of an interface, and how a lack is told.

use std::collections::BTreeMap;

use crate::{
    problem::interface::{Interface, Method, Record, spellings},
    syntax::{Declared, Grammar, Outline, Signature},
    text::{shorten, squashed},
};

/// Each file's name and outline; the start comes first.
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

    pub fn mentions(&self, word: &str) -> bool {
        self.0
            .iter()
            .any(|(_, outline)| outline.words.contains(word))
    }

    /// Each with the index of its file.
    pub fn signatures(&self) -> impl Iterator<Item = (usize, &Signature)> {
        let files = self.0.iter().enumerate();
        files.flat_map(|(file, (_, outline))| {
            outline
                .signatures
                .iter()
                .map(move |signature| (file, signature))
        })
    }

    pub fn find_type(&self, name: &str) -> Option<(usize, &Declared)> {
        self.0
            .iter()
            .enumerate()
            .find_map(|(file, (_, outline))| Some((file, outline.find(name)?)))
    }

    /// The name as the code spells it; as it is written, where the code has no spelling of it.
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

    /// For each of the interface's methods.
    pub fn spellings(&self, interface: &Interface) -> Vec<String> {
        interface
            .methods
            .iter()
            .map(|method| self.spelling(&method.name))
            .collect()
    }

    /// For each argument of a record's constructor, the part that it is: by their names, where all are the parts'.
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
        let own = self
            .signatures()
            .map(|(_, own)| own)
            .filter(|own| own.name == constructor && own.scopes.last() == Some(&record.name));
        let is_whole = |order: &Vec<usize>| {
            order.len() == record.parts.len() && (0..order.len()).all(|part| order.contains(&part))
        };
        own.filter_map(|own| own.parameters.iter().map(place).collect())
            .find(is_whole)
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

    /// A library's function of that name must not earn the points. A macro or a variable may hide one from the parser.
    pub fn may_define(&self, name: &str) -> bool {
        let may_hide = |(_, outline): &(String, Outline)| {
            outline.linked_variables.contains(name)
                || outline.has_errors && outline.words.contains(name)
        };
        self.function(name).is_some() || self.0.iter().any(may_hide)
    }

    /// What was looked for, in the student's language, and what is there in its place.
    pub fn lack(&self, interface: &Interface, method: &Method, wanted: &str) -> String {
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
        let lack = class.map_or("missing function: there is no".into(), |class| {
            format!("missing method: {class} has no")
        });
        format!(
            "{lack} {wanted}; the code has {}",
            if has.is_empty() { "none at all" } else { &has }
        )
    }
}
