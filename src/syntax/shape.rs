//! A source as it is whatever its layout: its tokens, function by function, without comments, imports and modifiers.

use std::collections::HashMap;

use tree_sitter::Node;

use super::{
    Grammar, Outline, Signature,
    links::declared,
    tree::{parse, text_of},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// A keyword, an operator or a literal.
    Fixed,
    /// A name where it gets its meaning.
    Declares,
    /// A name that is called.
    Called,
    Named,
}

#[derive(Debug, Clone, Copy)]
pub struct Atom {
    /// Of its text.
    pub hash: u32,
    pub role: Role,
    /// Its bytes in the source.
    pub start: u32,
    pub end: u32,
}

/// A function, a macro, or what a type or the file holds beside those.
#[derive(Debug, Default)]
pub struct Piece {
    /// Empty for the file's own.
    pub name: String,
    pub is_type: bool,
    /// The index of the piece round it, which comes before it.
    pub within: usize,
    /// It may run without being named: an operator, an override, a test, or a callback such as `compareTo`.
    pub is_implicit: bool,
    pub atoms: Vec<Atom>,
}

#[derive(Debug)]
pub struct Shape(pub Vec<Piece>);

/// FNV-1a. Tokens are short, and a clash costs one false token among thousands.
pub fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

fn is_left_out(grammar: Grammar, node: Node, kind: &str, field: Option<&str>) -> bool {
    match kind {
        "{"
        | "}"
        | "::"
        | "import_declaration"
        | "package_declaration"
        | "modifiers"
        | "throws"
        | "import_statement"
        | "import_from_statement"
        | "future_import_statement"
        | "preproc_include"
        | "using_declaration"
        | "use_declaration"
        | "visibility_modifier"
        | "mutable_specifier"
        | "type_qualifier"
        | "storage_class_specifier"
        | "access_specifier"
        | "attribute_item"
        | "pass_statement"
        | "line_continuation"
        | "namespace_identifier"
        | "preproc_call"
        | "\n" => true,
        // A docstring, or an annotation.
        "expression_statement" if grammar == Grammar::Python => {
            node.child_count() == 1 && node.child(0).is_some_and(|only| only.kind() == "string")
        }
        "->" | ":" | ";" if grammar == Grammar::Python => true,
        _ => {
            kind.ends_with("comment")
                || grammar == Grammar::Python && matches!(field, Some("type" | "return_type"))
        }
    }
}

fn is_literal(kind: &str) -> bool {
    matches!(
        kind,
        "string_literal"
            | "raw_string_literal"
            | "char_literal"
            | "character_literal"
            | "string_content"
    )
}

/// Its name, and whether it is a type.
fn piece_of<'t>(node: Node, kind: &str, text: &'t str) -> Option<(&'t str, bool)> {
    let field = |name| node.child_by_field_name(name);
    let (name, is_type) = match kind {
        "function_definition" => (
            field("name").or_else(|| Some(declared(field("declarator")?).0))?,
            false,
        ),
        "method_declaration"
        | "function_item"
        | "preproc_def"
        | "preproc_function_def"
        | "macro_definition" => (field("name")?, false),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "class_definition"
        | "struct_item"
        | "enum_item" => (field("name")?, true),
        "class_specifier" | "struct_specifier" => (field("body").and(field("name"))?, true),
        "impl_item" => (field("type")?, true),
        _ => return None,
    };
    let name = text_of(name, text);
    let name = if is_type {
        name.split('<').next()
    } else {
        name.rsplit("::").next()
    };
    Some((name?.trim(), is_type))
}

fn is_implicit(name: &str, node: Node, text: &str) -> bool {
    const CALLBACKS: [&str; 8] = [
        "run",
        "call",
        "compare",
        "compareTo",
        "equals",
        "hashCode",
        "toString",
        "iterator",
    ];
    let is_trait_method = || {
        node.kind() == "function_item"
            && node
                .parent()
                .and_then(|body| body.parent())
                .is_some_and(|block| block.child_by_field_name("trait").is_some())
    };
    name.starts_with("__")
        || name.starts_with("operator")
        || name.starts_with('~')
        || node.kind() == "method_declaration"
            && (CALLBACKS.contains(&name) || text_of(node, text).starts_with("@Override"))
        || is_trait_method()
}

/// Whether the names under this field get their meaning there; `None` leaves it as it is above.
fn declares(grammar: Grammar, above: &str, field: Option<&str>) -> Option<bool> {
    Some(match field? {
        "name"
            if matches!(
                above,
                "method_invocation"
                    | "qualified_identifier"
                    | "scoped_identifier"
                    | "scoped_type_identifier"
                    | "template_function"
                    | "template_type"
                    | "template_method"
                    | "keyword_argument"
            ) =>
        {
            return None;
        }
        "name" | "declarator" | "pattern" | "alias" | "parameters" => true,
        "left" => {
            grammar == Grammar::Python
                && matches!(above, "assignment" | "for_statement" | "for_in_clause")
        }
        "attribute" => return None,
        _ => false,
    })
}

/// For each `X as Y` of an import, Y's hash and X's.
fn aliases(import: &str) -> impl Iterator<Item = (u32, u32)> {
    let words = Vec::from_iter(crate::text::words(import));
    let renamed = words.windows(3).filter(|three| three[1] == "as");
    Vec::from_iter(renamed.map(|three| (hash(three[2]), hash(three[0])))).into_iter()
}

/// Where the walk is.
#[derive(Clone, Copy)]
struct Level {
    kind: &'static str,
    piece: usize,
    declares: bool,
}

impl Piece {
    fn add(&mut self, text: &str, start: usize, role: Role) {
        self.atoms.push(Atom {
            hash: hash(text),
            role,
            start: start as u32,
            end: (start + text.len()) as u32,
        });
    }

    /// A macro's body, which the grammar leaves as text.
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
    /// Any other text. Letter case and punctuation do not count, and in a script without blanks each letter is a word.
    pub fn of_words(text: &str) -> Self {
        let mut piece = Piece::default();
        let mut add = |word: &str| {
            let start = word.as_ptr() as usize - text.as_ptr() as usize;
            piece.atoms.push(Atom {
                hash: hash(&word.to_lowercase()),
                role: Role::Fixed,
                start: start as u32,
                end: (start + word.len()) as u32,
            });
        };
        crate::text::words(text)
            .flat_map(|word| word.split_inclusive(|letter| letter >= '\u{2e80}'))
            .for_each(&mut add);
        Self(vec![piece])
    }

    /// Code that does not compile has one too.
    pub fn of(grammar: Grammar, text: &str) -> Self {
        let Some(tree) = parse(grammar, text) else {
            return Self::of_words(text);
        };
        let (mut pieces, mut cursor) = (vec![Piece::default()], tree.walk());
        let (mut above, mut outer) = (
            Level {
                kind: "",
                piece: 0,
                declares: false,
            },
            Vec::new(),
        );
        let (mut originals, mut previous) = (HashMap::new(), "");
        loop {
            let node = cursor.node();
            // Looking a field up is slow, and a sign's tells nothing.
            let (kind, field) = (
                node.kind(),
                node.is_named().then(|| cursor.field_name()).flatten(),
            );
            if matches!(
                kind,
                "import_statement" | "import_from_statement" | "use_declaration"
            ) {
                originals.extend(aliases(text_of(node, text)));
            }
            // `this.` is a matter of taste.
            if std::mem::replace(&mut previous, kind) == "this" && matches!(kind, "." | "->") {
                pieces[above.piece].atoms.pop();
            } else if !is_left_out(grammar, node, kind, field) && !node.is_missing() {
                let mut level = Level {
                    kind,
                    piece: above.piece,
                    declares: declares(grammar, above.kind, field).unwrap_or(above.declares),
                };
                if let Some((name, is_type)) = piece_of(node, kind, text) {
                    level.piece = pieces.len();
                    let is_implicit = !is_type && is_implicit(name, node, text);
                    pieces.push(Piece {
                        name: name.to_owned(),
                        is_type,
                        within: above.piece,
                        is_implicit,
                        atoms: Vec::new(),
                    });
                }
                if node.child_count() > 0 && !is_literal(kind) && cursor.goto_first_child() {
                    outer.push(std::mem::replace(&mut above, level));
                    continue;
                }
                let (own, piece) = (text_of(node, text), &mut pieces[level.piece]);
                let is_before = |signs: &[char]| {
                    text.get(node.end_byte()..)
                        .is_some_and(|rest| rest.trim_start().starts_with(signs))
                };
                // Broken code has no fields to tell by, and most of its bare names are the student's.
                let is_loose =
                    matches!(above.kind, "ERROR" | "parameters") && !is_before(&['(', '.']);
                match kind {
                    "preproc_arg" => piece.add_unparsed(own, node.start_byte()),
                    "string_start" | "string_end" => {}
                    _ if !kind.ends_with("identifier") => {
                        piece.add(own, node.start_byte(), Role::Fixed)
                    }
                    _ if level.declares || is_loose => {
                        piece.add(own, node.start_byte(), Role::Declares)
                    }
                    _ if is_before(&['(']) => piece.add(own, node.start_byte(), Role::Called),
                    _ => piece.add(own, node.start_byte(), Role::Named),
                }
            }
            while !cursor.goto_next_sibling() {
                match outer.pop().filter(|_| cursor.goto_parent()) {
                    Some(level) => above = level,
                    None => return Self(pieces).without_aliases(&originals),
                }
            }
        }
    }

    fn without_aliases(mut self, originals: &HashMap<u32, u32>) -> Self {
        let atoms = self.0.iter_mut().flat_map(|piece| &mut piece.atoms);
        for atom in atoms.filter(|atom| !originals.is_empty() && atom.role != Role::Fixed) {
            atom.hash = originals.get(&atom.hash).copied().unwrap_or(atom.hash);
        }
        self
    }

    /// Its types and functions alone, which is enough to tell what it is for.
    pub fn outline(&self) -> Outline {
        let mut outline = Outline::default();
        for Piece { name, is_type, .. } in self.0.iter().skip(1) {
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
