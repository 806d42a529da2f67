//! The edges of the source graph: when one file needs another, and when two files are versions of the same file.
//!
//! The rules depend on the language's [`Linking`], and use only the files' outlines, so they work on code that does not
//! compile.

use super::SourceFile;
use crate::{
    file_name::{base_name, stem},
    languages::Linking,
    text::words,
};

/// How one file needs another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    /// It imports or includes the file, or uses a class of it.
    Import,
    /// It has the file's name in a string, to load it or to start it as a second process.
    Name,
    /// It uses a function or a variable that the file gives the linker.
    Link,
}

/// Whether `file` defines a function or a variable for the linker that `users` mention but do not define.
pub fn supplies(file: &SourceFile, users: &[&SourceFile]) -> bool {
    let is_used = |name: &str| {
        words(name).all(|word| word == "operator" || users.iter().any(|user| user.mentions(word)))
    };
    let is_there = |name: &str| {
        users.iter().any(|user| {
            user.outline.linked_functions.contains(name)
                || user.outline.linked_variables.contains(name)
        })
    };
    let outline = &file.outline;
    let mut defined = outline
        .linked_functions
        .iter()
        .chain(&outline.linked_variables);
    !file.is_header() && defined.any(|name| name != "main" && is_used(name) && !is_there(name))
}

impl SourceFile<'_> {
    /// How this file needs the other, if it does.
    pub fn need_of(&self, other: &SourceFile) -> Option<Need> {
        if self.name == other.name {
            None
        } else if self.imports(other) {
            Some(Need::Import)
        } else if self.names_in_string(other) {
            Some(Need::Name)
        } else {
            let links = self.has_linker() && other.lacks_main() && supplies(other, &[self]);
            links.then_some(Need::Link)
        }
    }

    /// Whether this file imports the other or names it in a string. A need that only the linker would find does not
    /// count.
    pub fn refers_to(&self, other: &SourceFile) -> bool {
        self.name != other.name && (self.imports(other) || self.names_in_string(other))
    }

    /// Whether this file imports or includes the other, or uses a class or a package that the other defines.
    pub fn imports(&self, other: &SourceFile) -> bool {
        let imports = &self.outline.imports;
        match self.linking() {
            _ if self.name == other.name => false,
            Linking::Headers => [&other.name, &other.unnumbered].iter().any(|name| {
                imports
                    .iter()
                    .any(|import| import.eq_ignore_ascii_case(base_name(name)))
            }),
            _ if self.language.id != other.language.id => false,
            Linking::Classes => other.outermost_types().any(|class| {
                self.mentions(class)
                    && !self.declares(class)
                    && !self.outline.library_names.contains(class)
            }),
            Linking::Imports => {
                let names = [
                    other.module(),
                    stem(&other.unnumbered),
                    base_name(&other.unnumbered),
                ];
                names.iter().any(|name| imports.contains(*name))
                    || (imports.contains(other.package()) || self.outline.has_relative_import)
                        && self.mentions(other.module())
            }
            Linking::Packages if self.folder() == other.folder() => self.shares_package_with(other),
            Linking::Packages => imports.contains(other.package()) && !other.is_named_as_test(),
            // Languages differ in how they spell a file's name: OCaml knows `utils.ml` as `Utils`.
            Linking::Words if self.module() == other.module() => other.is_header(),
            Linking::Words => {
                words(other.module()).all(|word| self.plain_words.contains(&word.to_lowercase()))
            }
        }
    }

    /// Whether another file in the same folder is compiled with this one. A file with its own `main` is a separate
    /// program.
    fn shares_package_with(&self, other: &SourceFile) -> bool {
        self.outline.package == other.outline.package
            && (self.outline.is_excluded || !other.outline.is_excluded)
            && other.lacks_main()
            && !other.is_framework_test()
            && !other.redefines(self)
    }

    /// Whether it imports the other from a folder that it names, as `from impl.calc import add` does.
    pub fn imports_by_folder(&self, other: &SourceFile) -> bool {
        self.package() != other.package()
            && self.outline.imports.contains(other.package())
            && self.imports(other)
    }

    /// Whether this file has the other's name in a string, and has a way to load or to run it.
    fn names_in_string(&self, other: &SourceFile) -> bool {
        let file_name = base_name(&other.unnumbered);
        let quotes_the_file = file_name != base_name(&self.unnumbered) && self.quotes(file_name);
        // A message may name a file or a class too, so the code must have a way to run or to read one.
        let loaders = self.language.modules().loader_words;
        let can_load =
            || self.linking() == Linking::Words || loaders.iter().any(|word| self.mentions(word));
        match self.linking() {
            // A macro may hold the name of a header.
            Linking::Headers => other.is_header() && quotes_the_file,
            _ if self.language.id != other.language.id => false,
            Linking::Classes => {
                can_load()
                    && other
                        .outermost_types()
                        .any(|class| self.quotes(class) && !self.declares(class))
            }
            _ => {
                let is_below = other.folder().len() > self.folder().len()
                    && other.folder().starts_with(self.folder());
                quotes_the_file && can_load()
                    || self.loads(other.module())
                    || is_below && self.loads(other.package())
            }
        }
    }

    /// Whether this file imports modules by computed names, and has this module's name, or the start of it, in a
    /// string.
    fn loads(&self, module: &str) -> bool {
        let mut quoted = self.outline.quoted.iter().flat_map(|part| words(part));
        self.outline.imports_at_run_time
            && quoted.any(|word| word == module || word.len() > 2 && module.starts_with(word))
    }

    /// Whether `users` import this module by its bare name without mentioning its folder, as works when an IDE puts
    /// that folder on the search path.
    pub fn is_loose_module(&self, users: &[&SourceFile]) -> bool {
        let package = self.package();
        let knows_its_folder = |user: &&SourceFile| {
            user.outline.imports.contains(package)
                || user.outline.has_relative_import
                || user.need_of(self) == Some(Need::Name)
                    && (user.quotes(package) || user.loads(package))
        };
        self.has_search_path()
            && !self.is_folder_file()
            && !self.language.modules().is_standard_module(self.module())
            && !users.iter().any(knows_its_folder)
    }

    /// Whether the two files are versions of each other, so that a program with these `users` can have only one of
    /// them.
    pub fn is_version_of(&self, other: &SourceFile, users: &[&SourceFile]) -> bool {
        let have_one_name = base_name(&self.unnumbered) == base_name(&other.unnumbered);
        match self.linking() {
            Linking::Classes => {
                self.outline.package == other.outline.package
                    && self
                        .outermost_types()
                        .any(|name| other.outermost_types().any(|class| class == name))
            }
            Linking::Headers => have_one_name || self.clashes_with(other),
            _ if self.unnumbered == other.unnumbered => true,
            Linking::Packages => self.folder() == other.folder() && self.redefines(other),
            Linking::Imports => {
                have_one_name && self.is_loose_module(users) && other.is_loose_module(users)
            }
            Linking::Words => {
                let is_told_apart = |file: &&SourceFile| {
                    let folder = file.package().to_lowercase();
                    users.iter().any(|user| user.plain_words.contains(&folder))
                };
                have_one_name && ![self, other].iter().any(is_told_apart)
            }
        }
    }

    /// Whether the linker would find functions defined twice.
    fn clashes_with(&self, other: &SourceFile) -> bool {
        let (functions, others) = (
            &self.outline.linked_functions,
            &other.outline.linked_functions,
        );
        let shared = functions
            .intersection(others)
            .filter(|name| *name != "main");
        let shared = shared.count();
        // Where a name may be overloaded across files, only a copy defines most of the same ones.
        let is_copy = shared * 2 > functions.len().min(others.len());
        shared > 0
            && (!self.language.modules().has_overloads || is_copy)
            && !(self.is_header() || other.is_header())
            && !(self.imports(other) || other.imports(self))
    }
}
