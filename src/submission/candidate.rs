//! What a source file means for a problem.

use crate::{
    language::{Driver, Language, Languages},
    problem::interface::{Wanted, spellings},
    source::SourceFile,
};

fn is_program_in(language: &Language, text: &str) -> bool {
    let outline = language.outline(text);
    !outline.has_errors
        && (!outline.mains.is_empty()
            || !outline.types.is_empty()
            || (outline.runs && outline.reads_input()))
}

pub fn is_code(languages: &Languages, text: &str) -> bool {
    // Spares the parsers a file of data.
    text.contains('(')
        && languages
            .all()
            .iter()
            .any(|language| is_program_in(language, text))
}

impl<'a> SourceFile<'a> {
    /// The language that its content fits, where its ending may be wrong: Windows ignores the case of `.C`,
    /// and Autolab gives every hand-in one name.
    pub fn other_language(&self, languages: &'a Languages) -> Option<&'a Language> {
        let with_driver = |driver| {
            languages
                .all()
                .iter()
                .find(|language| language.driver == Some(driver))
        };
        let includes_cpp = self
            .outline
            .imports
            .iter()
            .any(|header| !header.contains('.') || header == "stdc++.h");
        let fits = |language: &&Language| is_program_in(language, &self.text);
        match self.language.driver? {
            Driver::Cpp if self.name.ends_with(".C") && !includes_cpp => with_driver(Driver::C),
            Driver::C if includes_cpp => with_driver(Driver::Cpp),
            _ if !self.outline.has_errors || self.is_header() => None,
            _ => {
                let others: &[Driver] = if self.is_c_family() {
                    &[Driver::Java, Driver::Rust, Driver::Python]
                } else {
                    &[Driver::Java, Driver::Rust, Driver::Cpp, Driver::Python]
                };
                let found = others
                    .iter()
                    .filter_map(|&driver| with_driver(driver))
                    .filter(|language| language.id != self.language.id)
                    .find(fits)?;
                let is_plain_c = found.driver == Some(Driver::Cpp)
                    && found
                        .outline(&self.text)
                        .imports
                        .iter()
                        .all(|header| header.ends_with(".h") && header != "stdc++.h");
                if is_plain_c {
                    with_driver(Driver::C)
                } else {
                    Some(found)
                }
            }
        }
    }

    /// Whether it defines a function or a method under any spelling of that name.
    pub fn defines(&self, function: &str) -> bool {
        let names = spellings(function);
        self.outline
            .signatures
            .iter()
            .any(|own| own.has_body && names.contains(&own.name))
    }

    /// Whether it holds the class, or one of the functions.
    pub fn provides(&self, wanted: &Wanted) -> bool {
        wanted.class().is_some_and(|class| self.declares(class))
            || wanted.functions().iter().any(|name| self.defines(name))
    }
}
