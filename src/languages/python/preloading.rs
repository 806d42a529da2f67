//! Chooses what a fork server loads for a suite, so that no run has to import it again.
//!
//! Only the staff's files decide that. So nothing of a student's is ever in the server, and all students start alike.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::{
    build::suite::SuiteBuild,
    file_name::{extension, stem},
    languages::notebooks::script_of,
    notebook::is_notebook,
    text,
};

/// Whether a source may prepare for an import by setting a variable, or may test whether an import took place.
fn depends_on_order(source: &str) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"\b(environ|putenv|sys\.modules)\b"));
    SIGN.is_match(source)
}

/// The modules that a source imports at its top level. A name after `from` may be a module too, and is listed as one.
fn imported_modules(source: &str) -> Vec<String> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?m)^(?:from (\w[\w.]*) )?import ([^#;\n]*)"));
    let mut modules = Vec::new();
    for import in IMPORT.captures_iter(source) {
        let package = import.get(1).map(|package| package.as_str());
        modules.extend(package.map(String::from));
        let names = import[2]
            .split(',')
            .filter_map(|part| part.split_whitespace().next());
        let names = names.filter(|name| name.starts_with(char::is_alphabetic));
        modules.extend(
            names.map(|name| package.map_or(name.into(), |package| format!("{package}.{name}"))),
        );
    }
    modules
}

/// The fork server's arguments: the framework, and the installed modules to import. They are empty if there is to be no
/// server, since a wheel in `lib/` may have any module.
pub fn arguments(suite_build: &SuiteBuild) -> Vec<String> {
    let suite = suite_build.suite;
    let lib = suite_build.target.lib.iter().map(|lib| &lib.file);
    let files = Vec::from_iter(suite.files.iter().chain(&suite.expected).chain(lib));
    if files.iter().any(|file| extension(&file.name) == "whl") {
        return Vec::new();
    }
    let mut sources = Vec::new();
    for file in &files {
        if is_notebook(&file.name) {
            sources.extend(script_of(&file.name, &file.bytes));
        } else if extension(&file.name) == "py" {
            sources.push(text::decode(&file.bytes));
        }
    }
    let cells = suite
        .notebooks
        .iter()
        .flat_map(|notebooks| &notebooks.templates)
        .flat_map(|template| &template.cells);
    sources.extend(
        cells
            .filter(|cell| cell.role.is_supplied())
            .map(|cell| cell.solved.clone()),
    );
    if sources.iter().any(|source| depends_on_order(source)) {
        sources.clear();
    }
    let local = BTreeSet::from_iter(files.iter().flat_map(|file| file.name.split('/').map(stem)));
    let modules = sources.iter().flat_map(|source| imported_modules(source));
    let installed =
        modules.filter(|module| !local.contains(module.split('.').next().unwrap_or_default()));
    let framework = suite.framework.name().to_owned();
    [framework]
        .into_iter()
        .chain(BTreeSet::from_iter(installed))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_top_level_imports_are_listed() {
        let source = "import a.b as c, d  # e\nfrom f import g as h, i\nfrom j import *\nfrom . import k\ndef l():\n    import m\n";
        assert_eq!(
            super::imported_modules(source),
            ["a.b", "d", "f", "f.g", "f.i", "j"]
        );
    }
}
