//! What a source file declares, found without compiling it, so that broken code has an outline too.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::Driver;

#[derive(Debug, Default)]
pub struct Outline {
    pub types: Vec<Declared>,
    pub mains: Vec<Main>,
    /// Every identifier outside comments and strings.
    pub words: BTreeSet<String>,
    /// Java's package.
    pub package: Vec<String>,
}

#[derive(Debug)]
pub struct Declared {
    pub name: String,
    /// The classes, namespaces or modules round it.
    pub scopes: Vec<String>,
    pub is_public: bool,
}

#[derive(Debug)]
pub struct Main {
    pub scopes: Vec<String>,
    /// Of the word `main` in the source.
    pub offset: usize,
}

/// The patterns are fixed, and the tests use each.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid built-in pattern")
}

/// Comments and literals come first and are dropped; group 1 is a word or a sign.
fn tokens(driver: Driver, text: &str) -> Vec<(usize, &str)> {
    const TOKEN: &str = r"([A-Za-z0-9_$[^\x00-\x7f]]+|[{}();:.=<,])";
    static BRACES: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r##"//[^\n]*|/\*(?s:.*?)\*/|"""(?s:.*?)"""|R"\((?s:.*?)\)"|r#"(?s:.*?)"#|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\[^\n][0-9a-fA-F{}]*|[^'\\\n])'"##;
        pattern(&format!("{skipped}|{TOKEN}"))
    });
    static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r#"#[^\n]*|"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\(?s:.)|[^'\\\n])*'"#;
        pattern(&format!("{skipped}|{TOKEN}"))
    });
    let lexer = if driver == Driver::Python {
        &PYTHON
    } else {
        &BRACES
    };
    let is_code = |token: &str| !token.contains(['"', '\'', '/', '#']);
    lexer
        .find_iter(text)
        .map(|token| (token.start(), token.as_str()))
        .filter(|(_, token)| is_code(token))
        .collect()
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

impl Outline {
    pub fn of(driver: Option<Driver>, text: &str) -> Self {
        let Some(driver) = driver else {
            return Self::default();
        };
        let tokens = tokens(driver, text);
        let token = |index: usize| tokens.get(index).map_or("", |&(_, token)| token);
        let mut outline = Self::default();
        // One entry for each open brace, named where it opens a type or a namespace.
        let mut open: Vec<Option<&str>> = Vec::new();
        let (mut opening, mut statement) = (None, 0);
        for (index, &(offset, word)) in tokens.iter().enumerate() {
            let (before, next, after) = (
                token(index.wrapping_sub(1)),
                token(index + 1),
                token(index + 2),
            );
            let named_scopes = || {
                open.iter()
                    .map(|scope| scope.map(str::to_owned))
                    .collect::<Option<Vec<String>>>()
            };
            let declares = is_word(next)
                && before != "."
                && match (driver, word) {
                    (Driver::Java, "class" | "interface" | "enum")
                    | (Driver::Python, "class")
                    | (Driver::Rust, "struct") => true,
                    (Driver::Java, "record") => matches!(after, "(" | "<"),
                    (Driver::Cpp, "class" | "struct") => matches!(after, "{" | ":" | "final"),
                    _ => false,
                };
            match word {
                "{" => open.push(opening.take()),
                "}" => drop(open.pop()),
                ";" => opening = None,
                _ if declares => {
                    let is_public = tokens[statement..index]
                        .iter()
                        .any(|&(_, word)| word == "public");
                    let scopes = if driver == Driver::Python {
                        Some(Vec::new())
                    } else {
                        named_scopes()
                    };
                    outline.types.extend(scopes.map(|scopes| Declared {
                        name: next.to_owned(),
                        scopes,
                        is_public,
                    }));
                    opening = Some(next);
                }
                "namespace" | "mod" if driver != Driver::Java && after == "{" => {
                    opening = Some(next)
                }
                "namespace" if driver == Driver::Cpp && next == "{" => opening = Some(""),
                "package" if driver == Driver::Java && open.is_empty() => {
                    let parts = tokens[index + 1..]
                        .iter()
                        .map(|&(_, part)| part)
                        .take_while(|&part| part != ";");
                    outline.package = parts
                        .filter(|part| is_word(part))
                        .map(str::to_owned)
                        .collect();
                }
                "main" if next == "(" => {
                    let is_main = match driver {
                        Driver::Java => before == "void",
                        Driver::Rust => before == "fn" && open.is_empty(),
                        Driver::C | Driver::Cpp => open.is_empty() && before != ":",
                        Driver::Python => false,
                    };
                    outline.mains.extend(
                        named_scopes()
                            .filter(|_| is_main)
                            .map(|scopes| Main { scopes, offset }),
                    );
                }
                _ => {}
            }
            if matches!(word, "{" | "}" | ";") {
                statement = index + 1;
            } else if is_word(word) && !outline.words.contains(word) {
                outline.words.insert(word.to_owned());
            }
        }
        outline
    }

    /// The outermost type of that name.
    pub fn find(&self, name: &str) -> Option<&Declared> {
        self.types
            .iter()
            .filter(|declared| declared.name == name)
            .min_by_key(|declared| declared.scopes.len())
    }
}

/// The files that C or C++ code includes, without their folders.
pub fn includes(text: &str) -> impl Iterator<Item = &str> {
    directives(text, "include")
        .filter_map(|rest| rest.get(1..)?.split(['"', '>']).next())
        .map(super::base_name)
}

pub fn macros(text: &str) -> impl Iterator<Item = &str> {
    directives(text, "define").filter_map(|rest| {
        rest.split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    })
}

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| {
        Some(
            line.trim_start()
                .strip_prefix('#')?
                .trim_start()
                .strip_prefix(name)?
                .trim_start(),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(driver: Driver, text: &str) -> Vec<String> {
        let outline = Outline::of(Some(driver), text);
        outline
            .types
            .iter()
            .map(|declared| {
                [&declared.scopes[..], std::slice::from_ref(&declared.name)]
                    .concat()
                    .join(".")
            })
            .collect()
    }

    #[test]
    fn comments_strings_and_forward_declarations_declare_nothing() {
        let java = "// class A {\n/* class B { */ class C { char q = '\"'; String s = \"class D {\"; static class E {} }";
        assert_eq!(names(Driver::Java, java), ["C", "C.E"]);
        assert_eq!(
            names(
                Driver::Cpp,
                "class A; template <class T> struct B {}; namespace n { class C : B<int> {}; }"
            ),
            ["B", "n.C"]
        );
        assert_eq!(
            names(
                Driver::Python,
                "'''\nclass A:\n'''\n# class B\nclass C(object):\n  x = {}"
            ),
            ["C"]
        );
        assert_eq!(
            names(
                Driver::Rust,
                "fn f<'a>(x: &'a str) { let c = '{'; } pub struct A;"
            ),
            ["A"]
        );
    }

    #[test]
    fn a_java_main_knows_its_class_and_package() {
        let outline = Outline::of(
            Some(Driver::Java),
            "package a.b; class U {} public final class M { static void main(String[] a) {} }",
        );
        assert_eq!(outline.package, ["a", "b"]);
        assert_eq!(outline.mains[0].scopes, ["M"]);
        assert_eq!(
            outline
                .types
                .iter()
                .map(|declared| declared.is_public)
                .collect::<Vec<_>>(),
            [false, true]
        );
    }
}
