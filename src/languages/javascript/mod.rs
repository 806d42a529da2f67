//! JavaScript, on Node.js. A program may be written as CommonJS or as ES modules.

mod rules;
mod suite;
mod syntax;
mod test_names;

use std::collections::BTreeSet;

use super::{
    BuiltIn, Linking, Modules,
    built_in::{ProjectFiles, SupportFiles},
    file_kinds,
    framework::TestFramework,
};
use crate::{
    build::stage::Staging,
    file_name::{base_name, extension},
    model::Program,
    rules::Vocabulary,
    syntax::{Grammar, tree},
};

const ERRORS: (&str, &str) = ("errors.cjs", include_str!("driver/errors.cjs"));

static MODULES: Modules = Modules {
    linking: Linking::Imports,
    folder_file: Some("index.js"),
    loader_words: &["spawn", "spawnSync", "execSync", "fork", "Worker"],
    imported_file: |_, import| match extension(import) {
        "" => Some(format!("{import}.js")),
        "js" | "mjs" | "cjs" => Some(import.into()),
        _ => None,
    },
    not_found: &[
        r"Cannot find (?:module|package) '([^']+)'",
        r#"Package import specifier "([^"]+)""#,
    ],
    ..Modules::PLAIN
};

pub struct JavaScript;

impl BuiltIn for JavaScript {
    /// Asks the TA if the code calls a built-in function that this Node.js lacks. New methods of values are listed, since
    /// the error does not say what kind of value lacked one.
    fn doubt_about_build(&self, _: &Program, errors: &str) -> Option<String> {
        let lacked = crate::text::pattern(
            r"(\b(Array|Iterator|Map|Math|Number|Object|Promise|RegExp|String)\.\w+|\.(at|findLast|findLastIndex|toSorted|toReversed|toSpliced|with|union|intersection|difference|isSubsetOf|isSupersetOf)) is not a function",
        );
        let doubt = "the code may need a newer Node.js than this machine has; try it with one, and set the score";
        lacked.is_match(errors).then(|| doubt.into())
    }

    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn grammar(&self) -> &'static Grammar {
        &syntax::GRAMMAR
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn stdio_starter(&self) -> &'static str {
        "const words = require(\"fs\").readFileSync(0, \"utf8\").trim().split(/\\s+/);\n"
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["nodejs"]
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &suite::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            configuration: &[
                "package.json",
                "package-lock.json",
                "jest.config.js",
                "jest.config.cjs",
                "jest.config.mjs",
                "jest.config.json",
                "babel.config.js",
                "babel.config.cjs",
                "babel.config.json",
                ".babelrc",
                "eslint.config.js",
                "eslint.config.mjs",
            ],
            plugin_paths: &["__mocks__/", "__snapshots__/"],
            ..ProjectFiles::NONE
        }
    }

    /// Javadoc, Doxygen and coverage reports put scripts beside their pages.
    fn generated_files<'n>(&self, names: &[&'n str]) -> Vec<&'n str> {
        let is_ours =
            |name: &str| file_kinds::language_of(name).map(|own| own.is_based_on("javascript"));
        if !names.iter().any(|name| is_ours(name) == Some(false)) {
            return Vec::new();
        }
        let pages = names.iter().filter(|name| extension(name) == "html");
        let sites = BTreeSet::from_iter(pages.filter_map(|page| Some(&page[..=page.rfind('/')?])));
        let is_in_site = |name: &str| {
            name.match_indices('/')
                .any(|(at, _)| sites.contains(&name[..=at]))
        };
        names
            .iter()
            .copied()
            .filter(|name| is_ours(name) == Some(true) && is_in_site(name))
            .collect()
    }

    fn support_files(&self) -> SupportFiles {
        &[("crash.cjs", include_str!("driver/crash.cjs")), ERRORS]
    }

    /// Node.js learns from `package.json` whether a `.js` file is an ES module, and students seldom hand that in.
    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        if staging
            .staged
            .files
            .keys()
            .all(|name| base_name(name) != "package.json")
        {
            let mut plain = staging
                .sources
                .iter()
                .filter(|source| extension(&source.name) == "js");
            let package = package_json(plain.any(|source| is_es_module(&source.text)));
            staging
                .staged
                .files
                .insert("package.json".into(), package.into());
        }
        Ok(())
    }
}

fn package_json(has_es_modules: bool) -> &'static str {
    match has_es_modules {
        true => "{\"type\": \"module\"}",
        false => "{}",
    }
}

/// Whether a source has an `import` or an `export` statement.
fn is_es_module(text: &str) -> bool {
    tree::parse(&syntax::GRAMMAR, text).is_some_and(|tree| {
        let root = tree.root_node();
        root.children(&mut root.walk())
            .any(|node| ["import_statement", "export_statement"].contains(&node.kind()))
    })
}
