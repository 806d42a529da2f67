//! The data that a language supplies to `[rules]`: its query, how it scopes names, and the well-known names of its
//! library. With this in the language's folder, the matcher needs to know no language.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::OnceLock,
};

use tree_sitter::Query;

use crate::syntax::Grammar;

/// A list of words, written as `word word`, or of words under keys, written as `key: word word key: word`.
#[derive(Default)]
pub struct Table {
    keys_by_word: HashMap<&'static str, Vec<&'static str>>,
    keys: HashSet<&'static str>,
}

impl Table {
    /// Reads the texts as if they were one.
    pub fn new(texts: &[&'static str]) -> Self {
        let (mut table, mut key) = (Self::default(), "");
        for word in texts.iter().flat_map(|text| text.split_whitespace()) {
            if let Some(next) = word.strip_suffix(':') {
                key = next;
                table.keys.insert(key);
            } else {
                table.keys_by_word.entry(word).or_default().push(key);
            }
        }
        table
    }

    /// The keys under which a word is listed.
    pub fn keys(&self, word: &str) -> &[&'static str] {
        self.keys_by_word.get(word).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, word: &str) -> bool {
        !self.keys(word).is_empty()
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.keys.contains(key)
    }
}

/// A source file as the parser gets it. A language rewrites the text where its grammar cannot read the original.
#[derive(Default)]
pub struct Code {
    /// Pieces that are parsed one by one, each with the line of the file where it starts, from 0.
    pub pieces: Vec<(usize, String)>,
    /// The lines, from 0, that may or may not be compiled.
    pub doubtful_lines: BTreeSet<usize>,
}

impl Code {
    pub fn whole(text: &str) -> Self {
        Self {
            pieces: vec![(0, text.into())],
            ..Self::default()
        }
    }
}

/// What the rules need to know of one language. Full names are written with dots in every language.
/// A name that the tables lack is still found wherever the code spells out where it comes from.
pub struct Vocabulary {
    pub grammar: &'static Grammar,
    /// The texts of its query. The matcher's module, `rules::uses`, describes the captures.
    pub query: &'static [&'static str],
    pub(crate) compiled_query: OnceLock<Query>,
    /// Makes the code of each of a program's files from their texts.
    pub prepare: fn(&[&str]) -> Vec<Code>,
    /// What stands between the parts of a name in a message.
    pub separator: &'static str,

    /// Each file is a module, named after its path. Otherwise files share the scope of their package or program.
    pub files_are_modules: bool,
    /// The stems of the files that stand for their folder's module.
    pub folder_files: Table,
    /// The first parts of a path that lead to the program's own modules.
    pub relative_roots: Table,
    /// An import's first part may be any name in scope, and not only a top-level module.
    pub imports_see_scope: bool,
    /// A method sees its class's members by their bare names.
    pub has_implicit_this: bool,
    /// Names are bound as the program runs, so a variable has no single declaration, a function sees what is
    /// defined after it, and a method is a value.
    pub is_dynamic: bool,
    /// The library comes through headers, so every name that the program does not define is the library's.
    pub has_headers: bool,

    /// The names that need no import, under their modules.
    pub prelude: Table,
    /// The module that an undefined name may come from without an import.
    pub implicit_module: &'static str,
    /// The module that messages leave out of a name.
    pub module_omitted_in_messages: &'static str,
    /// The module whose types need no place in `allow_imports`.
    pub allowed_module: &'static str,
    /// The top-level modules that code can name without importing them.
    pub roots: Table,
    /// The modules that a file of the same name does not replace.
    pub built_in_modules: Table,
    /// Other paths to a module, under the usual one.
    pub synonyms: Table,
    /// What the compiler's own version of a library function has in front of its name.
    pub intrinsic_prefix: &'static str,
    /// A unit that imports many packages at once, and their classes under each package.
    pub bundle: (&'static str, Table),
    /// The well-known names under their headers.
    pub headers: Table,
    /// Other names of a header, under the usual one.
    pub header_synonyms: Table,

    /// A name with a capital first letter is a type's.
    pub capitalises_types: bool,
    /// The library types whose methods are never the student's.
    pub types: Table,
    /// The types that do not tell whose methods a value has.
    pub vague_types: Table,
    /// Types under each type whose methods they have too.
    pub subtypes: Table,
    /// Methods under every standard type that has one of that name.
    pub methods: Table,
    /// The same for rarer types, which count only in a program that may have values of them.
    pub rare_methods: Table,
    /// Methods under the types that they count as a use of, since code seldom names those.
    pub factories: Table,
    /// The names that, as an entry of one word, never mean a method.
    pub never_methods: Table,
    /// The types and modules whose member is a limit and not the function of its name, under that name.
    pub limits: Table,
    /// More names that mean the library's in an entry, although a given file defines them too.
    pub well_known: Table,
}

impl Vocabulary {
    /// A vocabulary with no data, for a language to fill in.
    pub fn new(grammar: &'static Grammar) -> Self {
        Self {
            grammar,
            query: &[],
            compiled_query: OnceLock::new(),
            prepare: |texts| texts.iter().map(|text| Code::whole(text)).collect(),
            separator: ".",
            files_are_modules: false,
            folder_files: Table::default(),
            relative_roots: Table::default(),
            imports_see_scope: false,
            has_implicit_this: false,
            is_dynamic: false,
            has_headers: false,
            prelude: Table::default(),
            implicit_module: "",
            module_omitted_in_messages: "",
            allowed_module: "",
            roots: Table::default(),
            built_in_modules: Table::default(),
            synonyms: Table::default(),
            intrinsic_prefix: "",
            bundle: ("", Table::default()),
            headers: Table::default(),
            header_synonyms: Table::default(),
            capitalises_types: false,
            types: Table::default(),
            vague_types: Table::default(),
            subtypes: Table::default(),
            methods: Table::default(),
            rare_methods: Table::default(),
            factories: Table::default(),
            never_methods: Table::default(),
            limits: Table::default(),
            well_known: Table::default(),
        }
    }

    pub(super) fn compiled_query(&self) -> &Query {
        self.compiled_query.get_or_init(|| {
            Query::new(&(self.grammar.parser)(), &self.query.concat())
                .expect("a built-in query is tested against its grammar")
        })
    }

    pub(super) fn is_type(&self, name: &str) -> bool {
        self.types.has(name) || self.capitalises_types && name.starts_with(char::is_uppercase)
    }

    /// Whether a standard type is known to have a method of that name.
    pub(super) fn has_method(&self, owner: &str, method: &str) -> bool {
        self.methods.keys(method).iter().any(|full| {
            full.rsplit('.').next() == Some(owner) || self.subtypes.keys(owner).contains(full)
        })
    }

    pub(super) fn is_well_known(&self, name: &str) -> bool {
        let tables = [
            &self.prelude,
            &self.headers,
            &self.subtypes,
            &self.methods,
            &self.well_known,
        ];
        tables.iter().any(|table| table.has(name))
    }

    pub(super) fn usual_header<'h>(&self, header: &'h str) -> &'h str {
        self.header_synonyms.keys(header).first().unwrap_or(&header)
    }
}
