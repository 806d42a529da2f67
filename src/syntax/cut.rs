//! Cuts a file of unit tests down to some of its tests.
//!
//! What stays is listed, not what goes: the imports, the chosen tests, the classes or modules around them, and the
//! set-up and helpers that they need, if those hold no literal. A literal outside a chosen test may be a value of
//! another test. Lines keep their numbers.

use std::{collections::BTreeSet, ops::Range};

use tree_sitter::Node;

use super::{Grammar, tree};
use crate::text;

const IMPORTS: [&str; 10] = [
    "import_statement",
    "import_from_statement",
    "future_import_statement",
    "import_declaration",
    "package_declaration",
    "preproc_include",
    "using_declaration",
    "use_declaration",
    "extern_crate_declaration",
    "inner_attribute_item",
];
const CONTAINERS: [&str; 4] = [
    "class_definition",
    "class_declaration",
    "mod_item",
    "namespace_definition",
];
/// Names and annotations by which a framework runs a function before each test.
const SET_UP: [&str; 5] = ["setUp", "setup_method", "SetUp", "Before", "BeforeEach"];

/// One declaration or statement of a file, a class or a module.
struct Item<'t> {
    /// With Rust's attributes before it, or Catch2's block after it.
    range: Range<usize>,
    node: Node<'t>,
}

fn descendants(node: Node) -> impl Iterator<Item = Node> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        let children = Vec::from_iter(node.named_children(&mut node.walk()));
        pending.extend(children.into_iter().rev());
        Some(node)
    })
}

fn items_of(body: Node) -> Vec<Item> {
    let (mut items, mut attributes_start) = (Vec::<Item>::new(), None);
    for node in body.named_children(&mut body.walk()) {
        match (node.kind(), items.last_mut()) {
            (kind, _) if kind.ends_with("comment") => {}
            ("attribute_item", _) => {
                attributes_start = attributes_start.or(Some(node.start_byte()))
            }
            ("compound_statement", Some(last)) if last.node.kind() == "expression_statement" => {
                last.range.end = node.end_byte();
            }
            _ => items.push(Item {
                range: attributes_start.take().unwrap_or(node.start_byte())..node.end_byte(),
                node: node.child_by_field_name("definition").unwrap_or(node),
            }),
        }
    }
    items
}

impl<'t> Item<'t> {
    fn is_import(&self) -> bool {
        IMPORTS.contains(&self.node.kind())
            || self.node.kind() == "mod_item" && self.body().is_none()
    }

    /// What is inside it, if it is a class or a module.
    fn body(&self) -> Option<Node<'t>> {
        let body = self.node.child_by_field_name("body")?;
        CONTAINERS.contains(&self.node.kind()).then_some(body)
    }

    /// What it defines. That is `Adds` in `TEST(Calc, Adds)`, and the string in `TEST_CASE("adds")`.
    fn name<'s>(&self, source: &'s str) -> Option<&'s str> {
        let text_of = |node| tree::text_of(node, source);
        if let Some(name) = self.node.child_by_field_name("name") {
            return Some(text_of(name));
        }
        let declared = self.node.child_by_field_name("declarator");
        let head = text_of(declared.unwrap_or(self.node));
        match (head.starts_with("TEST"), declared) {
            (true, Some(_)) => text::words(head).last(),
            (true, None) => head.split('"').nth(1),
            (false, _) => text::words(head).next(),
        }
    }

    fn has_literal(&self) -> bool {
        let is_literal = |node: Node| {
            let kind = node.kind();
            ["string", "integer", "float", "ERROR"].contains(&kind)
                || kind.ends_with("_literal") && kind != "null_literal"
        };
        self.range.end > self.node.end_byte()
            || descendants(
                self.node
                    .parent()
                    .filter(|parent| parent.kind() == "decorated_definition")
                    .unwrap_or(self.node),
            )
            .any(is_literal)
    }
}

struct Cut<'c> {
    source: &'c str,
    tests: &'c BTreeSet<&'c str>,
}

impl Cut<'_> {
    fn is_chosen(&self, item: &Item) -> bool {
        match item.body() {
            Some(body) => items_of(body).iter().any(|inner| self.is_chosen(inner)),
            None => item
                .name(self.source)
                .is_some_and(|name| self.tests.contains(name)),
        }
    }

    /// The items of `body` but the imports, with each chosen class or module replaced by its own.
    fn flattened<'t>(&self, body: Node<'t>) -> Vec<Item<'t>> {
        let own = |item: Item<'t>| match item.body() {
            Some(body) if self.is_chosen(&item) => self.flattened(body),
            _ if item.is_import() => Vec::new(),
            _ => vec![item],
        };
        items_of(body).into_iter().flat_map(own).collect()
    }

    /// The items that the chosen tests can do without, or that may hold another test's values.
    fn unwanted<'t>(&self, root: Node<'t>) -> Vec<Item<'t>> {
        let words_of = |item: &Item| text::words(&self.source[item.range.clone()]);
        let mut left = self.flattened(root);
        let mut kept = Vec::from_iter(left.extract_if(.., |item| {
            let is_set_up =
                || item.body().is_none() && words_of(item).any(|word| SET_UP.contains(&word));
            self.is_chosen(item) || !item.has_literal() && is_set_up()
        }));
        while !kept.is_empty() {
            let used = BTreeSet::from_iter(kept.iter().flat_map(words_of));
            kept = Vec::from_iter(left.extract_if(.., |item| {
                item.name(self.source)
                    .is_some_and(|name| used.contains(name))
                    && !item.has_literal()
            }));
        }
        left
    }
}

/// The source with only the tests of these names, and without comments; `None` if it has none of them.
pub fn with_only_tests(grammar: Grammar, source: &str, tests: &BTreeSet<&str>) -> Option<String> {
    let tree = tree::parse(grammar, source)?;
    let (root, cut) = (tree.root_node(), Cut { source, tests });
    if !items_of(root).iter().any(|item| cut.is_chosen(item)) {
        return None;
    }
    let comments = descendants(root).filter(|node| node.kind().ends_with("comment"));
    let unwanted = cut.unwanted(root).into_iter().map(|item| item.range);
    let mut is_cut = vec![false; source.len()];
    for range in unwanted.chain(comments.map(|comment| comment.byte_range())) {
        is_cut[range].fill(true);
    }
    let kept = source
        .char_indices()
        .filter(|&(at, letter)| !is_cut[at] || letter == '\n');
    Some(kept.map(|(_, letter)| letter).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each source, and the words that must stay of it. All that must go has 4711 in it.
    const SOURCES: [(Grammar, &str, &str); 6] = [
        (
            Grammar::Python,
            "'''4711'''\nfrom calc import add\nCASES = [(1, 2), 4711]\ndef check(a): assert a\n@mark(4711)\ndef test_b(): pass\n# 4711\n@slow\ndef open_one():\n    check(add(1, 2))  # 4711\n    CASES\ndef oracle4711(a): return a\n",
            "from calc import add def check(a): assert a @slow def open_one(): check(add(1, 2)) CASES",
        ),
        (
            Grammar::Python,
            "class T(Case):\n    # 4711\n    def setUp(self): self.calc = Calc()\n    def open_one(self): pass\n    def test_b(self): 4711\nclass U4711(Case):\n    def setUp(self): pass\n",
            "class T(Case): def setUp(self): self.calc = Calc() def open_one(self): pass",
        ),
        (
            Grammar::Java,
            "package hw;\nimport a.B;\nclass T {\n Calc calc;\n int[] all = {4711};\n @BeforeEach void start() { calc = new Calc(); }\n @Test void open_one() { f(1, all); }\n /** 4711 */ @Test void b() { f(4711); }\n}",
            "package hw; import a.B; class T { Calc calc; @BeforeEach void start() { calc = new Calc(); } @Test void open_one() { f(1, all); } }",
        ),
        (
            Grammar::Rust,
            "use calc::*;\nconst N: i32 = 4711;\n#[cfg(test)]\nmod all {\n use super::*;\n #[test]\n #[should_panic(expected = \"4711\")]\n fn b() {}\n #[test]\n fn open_one() { f(1) }\n}",
            "use calc::*; #[cfg(test)] mod all { use super::*; #[test] fn open_one() { f(1) } }",
        ),
        (
            Grammar::Cpp,
            "#include \"calc.h\"\n#define N 4711\nTEST(Calc, B) { f(4711); }\nTEST(Calc, open_one) { f(1); }\n",
            "#include \"calc.h\" TEST(Calc, open_one) { f(1); }",
        ),
        (
            Grammar::Cpp,
            "TEST_CASE(\"b\") { f(4711); }\nTEST_CASE(\"open_one\", \"[a]\") { f(1); }\nTEST_CASE(\"c\") { f(4711); }\n",
            "TEST_CASE(\"open_one\", \"[a]\") { f(1); }",
        ),
    ];

    #[test]
    fn only_the_chosen_tests_and_what_they_need_stay() {
        for (grammar, source, expected) in SOURCES {
            let cut = with_only_tests(grammar, source, &["open_one"].into()).unwrap();
            assert_eq!(Vec::from_iter(cut.split_whitespace()).join(" "), expected);
            assert_eq!(cut.matches('\n').count(), source.matches('\n').count());
            assert_eq!(with_only_tests(grammar, source, &["other"].into()), None);
        }
    }
}
