//! Reduces a source to its tokens, grouped by function, for the similarity check.
//!
//! Comments, imports, modifiers and layout are left out, since they are the first things that a copier changes.

use std::collections::HashMap;

use tree_sitter::Node;

use super::{Capture, Captures, Grammar, Outline, Parsed, Signature};

/// What a token does in the code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// A keyword, an operator or a literal.
    Fixed,
    /// A name at the place where it is declared.
    Declares,
    /// A name that is called.
    Called,
    /// Any other use of a name.
    Named,
}

/// One token of a source, reduced to a hash and a position.
#[derive(Debug, Clone, Copy)]
pub struct ShapeToken {
    /// The hash of its text.
    pub hash: u32,
    pub role: Role,
    /// The byte offset at which it starts in the source.
    pub start: u32,
    pub end: u32,
}

/// A unit of code with its tokens: a function, a macro, or what a type or the file holds outside of those.
#[derive(Debug, Default)]
pub struct CodeUnit {
    /// The name of the function, macro or type. It is empty for the file's top level.
    pub name: String,
    pub is_type: bool,
    /// The index of the enclosing unit, which comes earlier in the list.
    pub within: usize,
    /// It may run without being named: an operator, an override, a test, or a callback such as `compareTo`.
    pub is_implicit: bool,
    pub tokens: Vec<ShapeToken>,
}

/// A file as a list of its units of code. The first is the file's top level.
#[derive(Debug)]
pub struct Shape(pub Vec<CodeUnit>);

/// Hashes a token with FNV-1a. Tokens are short, and a collision costs only one false match among thousands.
pub fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

/// Whether a node says nothing about where the code came from, and so yields no tokens.
fn is_left_out(node: Node, captures: Captures) -> bool {
    captures.has_any([
        Capture::Ignored,
        Capture::Comment,
        Capture::Docstring,
        Capture::ImportStatement,
    ]) || !node.is_named() && matches!(node.kind(), "{" | "}" | "::" | "\n")
}

/// If this node defines a function, a macro or a type, returns its name and whether it is a type.
fn unit_of<'s>(parsed: &Parsed<'s>, node: Node, captures: Captures) -> Option<(&'s str, bool)> {
    let is_type = captures.has_any([Capture::Type, Capture::Members]);
    if !is_type && !captures.has_any([Capture::Function, Capture::Macro]) {
        return None;
    }
    let name = parsed.text_of(parsed.name_of(node)?);
    let name = if is_type {
        name.split('<').next()
    } else {
        name.rsplit("::").next()
    };
    Some((name?.trim(), is_type))
}

/// Whether a function's name is that of an operator, a destructor or a special method.
fn is_special(name: &str) -> bool {
    ["__", "operator", "~"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// Whether the names in a node are being declared there. `None` means that the node inherits the answer from its
/// parent.
fn declares(captures: Captures, parent: Captures, field: Option<&str>) -> Option<bool> {
    if captures.has(Capture::Binding) {
        return Some(true);
    }
    Some(match field? {
        "name" if parent.has(Capture::Reference) => return None,
        "attribute" => return None,
        "name" | "declarator" | "pattern" | "alias" | "parameters" => true,
        _ => false,
    })
}

/// For each `X as Y` in an import statement, the hashes of `Y` and of `X`.
fn aliases(import: &str) -> impl Iterator<Item = (u32, u32)> {
    let words = Vec::from_iter(crate::text::words(import));
    let renamed = words.windows(3).filter(|three| three[1] == "as");
    Vec::from_iter(renamed.map(|three| (hash(three[2]), hash(three[0])))).into_iter()
}

/// What the walk remembers about an ancestor of the current node.
#[derive(Clone, Copy)]
struct Ancestor {
    kind: &'static str,
    captures: Captures,
    unit: usize,
    declares: bool,
}

impl CodeUnit {
    fn add(&mut self, text: &str, start: usize, role: Role) {
        self.tokens.push(ShapeToken {
            hash: hash(text),
            role,
            start: start as u32,
            end: (start + text.len()) as u32,
        });
    }

    /// Splits text that the grammar leaves unparsed, such as a macro's body, into tokens and adds them.
    fn add_unparsed(&mut self, text: &str, offset: usize) {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut rest = text.split("//").next().unwrap_or_default();
        while let Some(first) = rest.chars().next() {
            let length = if is_word(first) {
                rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            let start = offset + (rest.as_ptr() as usize - text.as_ptr() as usize);
            if !first.is_whitespace() && first != '\\' {
                self.add(
                    &rest[..length],
                    start,
                    if first.is_alphabetic() || first == '_' {
                        Role::Named
                    } else {
                        Role::Fixed
                    },
                );
            }
            rest = &rest[length..];
        }
    }
}

impl Shape {
    /// The shape of a text without a grammar, with one token for each word. Case and punctuation are ignored. In a
    /// script without spaces, such as Chinese, each character is a word.
    pub fn from_words(text: &str) -> Self {
        let mut unit = CodeUnit::default();
        let mut add = |word: &str| {
            let start = word.as_ptr() as usize - text.as_ptr() as usize;
            unit.tokens.push(ShapeToken {
                hash: hash(&word.to_lowercase()),
                role: Role::Fixed,
                start: start as u32,
                end: (start + word.len()) as u32,
            });
        };
        crate::text::words(text)
            .flat_map(|word| word.split_inclusive(|letter| letter >= '\u{2e80}'))
            .for_each(&mut add);
        Self(vec![unit])
    }

    /// Parses a source into its shape. This works on code that does not compile too.
    pub fn parse(grammar: &'static Grammar, text: &str) -> Self {
        let Some(parsed) = Parsed::new(grammar, text) else {
            return Self::from_words(text);
        };
        let (mut units, mut cursor) = (vec![CodeUnit::default()], parsed.root().walk());
        let (mut above, mut outer) = (
            Ancestor {
                kind: "",
                captures: Captures::default(),
                unit: 0,
                declares: false,
            },
            Vec::new(),
        );
        let (mut originals, mut previous) = (HashMap::new(), "");
        loop {
            let node = cursor.node();
            // Looking up a field is slow, and punctuation has none that matters.
            let (kind, field) = (
                node.kind(),
                node.is_named().then(|| cursor.field_name()).flatten(),
            );
            let captures = parsed.captures(node);
            if captures.has(Capture::ImportStatement) {
                originals.extend(aliases(parsed.text_of(node)));
            }
            // Writing `this.` is a matter of style, so it is dropped.
            if std::mem::replace(&mut previous, kind) == "this" && matches!(kind, "." | "->") {
                units[above.unit].tokens.pop();
            } else if !is_left_out(node, captures) && !node.is_missing() {
                let mut level = Ancestor {
                    kind,
                    captures,
                    unit: above.unit,
                    declares: declares(captures, above.captures, field).unwrap_or(above.declares),
                };
                if let Some((name, is_type)) = unit_of(&parsed, node, captures) {
                    level.unit = units.len();
                    let is_implicit =
                        !is_type && (is_special(name) || captures.has(Capture::Implicit));
                    units.push(CodeUnit {
                        name: name.to_owned(),
                        is_type,
                        within: above.unit,
                        is_implicit,
                        tokens: Vec::new(),
                    });
                }
                if node.child_count() > 0
                    && !captures.has(Capture::Text)
                    && cursor.goto_first_child()
                {
                    outer.push(std::mem::replace(&mut above, level));
                    continue;
                }
                let (token, unit) = (parsed.text_of(node), &mut units[level.unit]);
                let is_before = |signs: &[char]| {
                    text.get(node.end_byte()..)
                        .is_some_and(|rest| rest.trim_start().starts_with(signs))
                };
                // Broken code has no fields to tell by, and most of its bare names are the student's.
                let is_loose =
                    matches!(above.kind, "ERROR" | "parameters") && !is_before(&['(', '.']);
                match kind {
                    _ if captures.has(Capture::Unparsed) => {
                        unit.add_unparsed(token, node.start_byte())
                    }
                    _ if captures.has(Capture::Quote) => {}
                    _ if !kind.ends_with("identifier") => {
                        unit.add(token, node.start_byte(), Role::Fixed)
                    }
                    _ if level.declares || is_loose => {
                        unit.add(token, node.start_byte(), Role::Declares)
                    }
                    _ if is_before(&['(']) => unit.add(token, node.start_byte(), Role::Called),
                    _ => unit.add(token, node.start_byte(), Role::Named),
                }
            }
            while !cursor.goto_next_sibling() {
                match outer.pop() {
                    Some(level) if cursor.goto_parent() => above = level,
                    _ => return Self(units).without_aliases(&originals),
                }
            }
        }
    }

    /// Replaces each import alias by the name that it stands for.
    fn without_aliases(mut self, originals: &HashMap<u32, u32>) -> Self {
        let tokens = self.0.iter_mut().flat_map(|unit| &mut unit.tokens);
        for token in tokens.filter(|token| !originals.is_empty() && token.role != Role::Fixed) {
            token.hash = originals.get(&token.hash).copied().unwrap_or(token.hash);
        }
        self
    }

    /// An outline with only the types and functions, which is enough to tell which problem the file is for.
    pub fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        for CodeUnit { name, is_type, .. } in self.0.iter().skip(1) {
            if *is_type {
                outline.types.push(super::Declared {
                    name: name.clone(),
                    scopes: Vec::new(),
                    is_public: false,
                    is_generic: false,
                    span: 0..0,
                });
            } else {
                outline.functions.insert(name.clone());
                outline.signatures.push(Signature {
                    name: name.clone(),
                    scopes: Vec::new(),
                    text: String::new(),
                    head: String::new(),
                    parameters: Vec::new(),
                    has_body: true,
                });
            }
        }
        outline
    }
}
