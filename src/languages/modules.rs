//! How the files of a program find each other. The source graph is drawn from this description.

use crate::{file_name::base_name, text::pattern};

/// What ties one file to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Linking {
    /// A file includes headers by their paths, and a linker joins the rest by the names of functions.
    Headers,
    /// A file uses a class by its name, whichever file has it.
    Classes,
    /// A file imports another by that one's name.
    Imports,
    /// The files of one folder are a package, and see each other's names. A package is imported by its folder's name.
    Packages,
    /// The language has no grammar here, so any word of a file may be another's name.
    Words,
}

/// One language's module system.
pub struct Modules {
    pub linking: Linking,
    /// The name of the file that is imported by the name of its folder.
    pub folder_file: Option<&'static str>,
    /// The name of the file that a folder starts in, whatever else is there.
    pub entry_file: Option<&'static str>,
    /// The names, without their endings, of the files that a test framework builds although no test names them.
    pub roots: &'static [&'static str],
    /// Whether two files may each define a function of one name.
    pub has_overloads: bool,
    /// The names by which code loads or starts another source that it names in a string.
    pub loader_words: &'static [&'static str],
    /// For a language that looks modules up along a path of folders.
    pub search_path: Option<SearchPath>,
    /// The name of the file that this import of a source means, unless it means a library.
    pub imported_file: fn(source: &str, import: &str) -> Option<String>,
    /// The text of a file that stands for the one with this path, so that a renamed file is found under both names.
    pub alias: fn(path: &str) -> Option<String>,
    /// The patterns of the messages by which its tools say that something imported is not there. Each captures the name.
    pub not_found: &'static [&'static str],
}

/// How a language looks up a module by its bare name.
pub struct SearchPath {
    /// Whether the language, or a library that courses often use, has a module of this name.
    pub is_standard_module: fn(&str) -> bool,
    /// The text of a module that stands for the package which is its own folder.
    pub own_folder_as_package: &'static str,
    /// The name by which code finds its own file, as it must to add a folder to the path.
    pub own_file_word: &'static str,
}

impl Modules {
    /// The module system of a language that has only a definition. A built-in language states where it differs.
    pub const PLAIN: Self = Self {
        linking: Linking::Words,
        folder_file: None,
        entry_file: None,
        roots: &[],
        has_overloads: false,
        loader_words: &[],
        search_path: None,
        imported_file: |_, _| None,
        alias: |_| None,
        not_found: &[],
    };

    /// The name of the import that these errors report as missing, if there is one.
    pub fn missing_import<'e>(&self, errors: &'e str) -> Option<&'e str> {
        let find = |message: &&str| Some(pattern(message).captures(errors)?.get(1)?.as_str());
        self.not_found.iter().find_map(find)
    }

    pub fn is_folder_file(&self, path: &str) -> bool {
        self.folder_file == Some(base_name(path))
    }

    /// Whether a module of the standard library would be found in place of one with this name.
    pub fn is_standard_module(&self, name: &str) -> bool {
        self.search_path
            .as_ref()
            .is_some_and(|path| (path.is_standard_module)(name))
    }
}
