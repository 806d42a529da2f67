//! Holds the source to two rules of docs/internals/architecture.md: shared code names no language, and modules form no circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;
use walkdir::WalkDir;

/// The names of the built-in languages, and of their tools and test frameworks. C's is too short to search for.
const NAMES: &str = "cpp go golang java javac javascript js jvm python py rust rustc cargo \
    catch2 doctest googletest gtest jest junit pytest unittest unity";

/// Code that may have such a name, each with the reason.
const EXCEPTIONS: [(&str, &str); 10] = [
    ("build/environment.rs", "an option of uv, the installer"),
    ("rules/entry.rs", "an example in an error message"),
    ("languages/mod.rs", "the list of languages"),
    ("cli/", "examples in the commands' help"),
    (
        "authoring/new.rs",
        "the names of the files in the templates of `grader new`",
    ),
    ("problem/manifest", "examples in error messages"),
    (
        "problem/interface/",
        "an interface is written in Java's notation",
    ),
    (
        "autograder/mod.rs",
        "a placeholder in Gradescope's setup script",
    ),
    ("report/pages/", "the pages' own scripts"),
    ("review/server.rs", "the marking page's own scripts"),
];

/// Each Rust file of the crate by its path under `src/`, without its tests and its comments.
fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let mut sources = BTreeMap::new();
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        if path.ends_with(".rs") && !path.ends_with("tests.rs") && !path.contains("tests/") {
            let text = fs::read_to_string(entry.path()).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            sources.insert(path.to_owned(), comment.replace_all(code, "").into_owned());
        }
    }
    assert!(sources.len() > 100);
    sources
}

/// The names of languages in some code. `camelCase` and `snake_case` are taken apart.
fn languages_named_in(code: &str) -> BTreeSet<String> {
    // JUnit XML is a format that many frameworks write, and "go" is also English. The first two are our own build's.
    let harmless = Regex::new(
        r#"rust_xlsxwriter|CARGO_PKG|JunitXml|junit_xml|\\?"junit\\?"|JUnit XML|[ a-z] go\b"#,
    )
    .unwrap();
    let word = Regex::new("[A-Z]?[a-z0-9]+|[A-Z]+").unwrap();
    let code = harmless
        .replace_all(code, "")
        .replace("JavaScript", "javascript")
        .replace("JUnit", "junit");
    let words = word
        .find_iter(&code)
        .map(|word| word.as_str().to_lowercase());
    let names = BTreeSet::from_iter(NAMES.split_whitespace());
    let named = words.filter(|word| names.contains(word.as_str()));
    named
        .chain(code.contains("C++").then(|| "C++".into()))
        .collect()
}

#[test]
fn shared_code_names_no_language() {
    let found = languages_named_in("is_java(Framework::Pytest, \"a.py\", go::Go) // may go on");
    assert_eq!(Vec::from_iter(found), ["go", "java", "py", "pytest"]);

    let is_in_a_language =
        |path: &str| path.starts_with("languages/") && path.matches('/').count() > 1;
    let is_exception = |path: &str| EXCEPTIONS.iter().any(|(start, _)| path.starts_with(start));
    let mut naming = BTreeMap::new();
    for (path, code) in sources() {
        let names = languages_named_in(&code);
        if !names.is_empty() && !is_in_a_language(&path) && !is_exception(&path) {
            naming.insert(path, names);
        }
    }
    assert!(
        naming.is_empty(),
        "move this into the language's folder: {naming:#?}"
    );
}

/// The top-level modules that some code uses through `crate::`.
fn modules_used_in(code: &str) -> BTreeSet<&str> {
    let first_word = |path| {
        str::split(str::trim_start(path), |letter: char| {
            !letter.is_alphanumeric() && letter != '_'
        })
        .next()
    };
    let mut used = BTreeSet::new();
    for (at, _) in code.match_indices("crate::") {
        let rest = &code[at + "crate::".len()..];
        used.extend(first_word(rest));
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => used.extend(first_word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    used
}

/// `languages` is left out. Its trait has methods for the modules that call it, so it knows their types.
#[test]
fn the_modules_form_no_circle() {
    let sources = sources();
    let mut uses = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (path, code) in &sources {
        let module = path.split(['/', '.']).next().unwrap();
        let others = modules_used_in(code)
            .into_iter()
            .filter(|other| *other != module);
        uses.entry(module).or_default().extend(others);
    }
    assert!(uses["judge"].is_superset(&["build", "sandbox"].into()));
    uses.remove("languages");
    // Takes away the modules that use no other, and those that no other uses, until only circles are left.
    while let Some(&end) = uses.keys().find(|module| {
        let is_used = uses.values().any(|others| others.contains(*module));
        !is_used || uses[*module].iter().all(|other| !uses.contains_key(other))
    }) {
        uses.remove(end);
    }
    assert!(uses.is_empty(), "a circle among {:?}", uses.keys());
}
