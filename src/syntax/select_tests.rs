//! Cuts a file of unit tests down to the chosen tests, so that students can be given the samples without the hidden
//! tests.
//!
//! Everything is removed except the imports, the chosen tests, the classes or modules around them, and the set-up and
//! helpers that they need. A helper stays only if it has no literal, since a literal may be a hidden test's value. Line
//! numbers are preserved.

use std::{collections::BTreeSet, ops::Range};

use tree_sitter::Node;

use super::{Capture, Grammar, Parsed};
use crate::text;

/// One declaration or statement of a file, a class or a module.
struct Item<'t> {
    /// Its bytes, including the attributes before it and a separate body after it.
    range: Range<usize>,
    node: Node<'t>,
}

/// The node and all named nodes below it, in source order.
fn descendants(node: Node) -> impl Iterator<Item = Node> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        let children = Vec::from_iter(node.named_children(&mut node.walk()));
        pending.extend(children.into_iter().rev());
        Some(node)
    })
}

/// A file of tests, and the names of those that are to stay.
struct TestFilter<'c> {
    parsed: &'c Parsed<'c>,
    tests: &'c BTreeSet<&'c str>,
}

impl<'c> TestFilter<'c> {
    /// Splits the body of a file, a class or a module into its items.
    fn items_of<'t>(&self, body: Node<'t>) -> Vec<Item<'t>> {
        let (mut items, mut attributes_start) = (Vec::<Item>::new(), None);
        for node in body.named_children(&mut body.walk()) {
            let captures = self.parsed.captures(node);
            match items.last_mut() {
                _ if captures.has(Capture::Comment) => {}
                _ if captures.has(Capture::Attribute) => {
                    attributes_start = attributes_start.or(Some(node.start_byte()))
                }
                Some(last)
                    if captures.has(Capture::TestBody)
                        && self.parsed.is(last.node, Capture::Test) =>
                {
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

    /// The first part of an item that has the capture `part`, if the item itself has `whole`.
    fn part<'t>(&self, item: &Item<'t>, whole: Capture, part: Capture) -> Option<Node<'t>> {
        self.parsed.is(item.node, whole).then_some(())?;
        descendants(item.node).find(|&node| self.parsed.is(node, part))
    }

    /// What is inside an item that is a class, a module or a group of tests.
    fn body<'t>(&self, item: &Item<'t>) -> Option<Node<'t>> {
        self.part(item, Capture::Container, Capture::ContainerBody)
    }

    /// The name that an item defines. That is `Adds` in `TEST(Calc, Adds)`, and the string in `TEST_CASE("adds")`.
    fn name(&self, item: &Item) -> Option<&'c str> {
        let field = |name| item.node.child_by_field_name(name);
        match self
            .part(item, Capture::Test, Capture::TestName)
            .or(field("name"))
        {
            Some(name) => Some(self.parsed.text_of(name).trim_matches(['"', '\'', '`'])),
            None => text::words(
                self.parsed
                    .text_of(field("declarator").unwrap_or(item.node)),
            )
            .next(),
        }
    }

    /// Whether an item may hold a value. Code that does not parse may hold anything.
    fn has_literal(&self, item: &Item) -> bool {
        let parent = item.node.parent();
        let decorated = parent.filter(|parent| parent.child_by_field_name("definition").is_some());
        item.range.end > item.node.end_byte()
            || descendants(decorated.unwrap_or(item.node))
                .any(|node| node.is_error() || self.parsed.is(node, Capture::Literal))
    }

    /// Whether the item is a chosen test, or contains one.
    fn is_chosen(&self, item: &Item) -> bool {
        match self.body(item) {
            Some(body) => self
                .items_of(body)
                .iter()
                .any(|inner| self.is_chosen(inner)),
            None => self
                .name(item)
                .is_some_and(|name| self.tests.contains(name)),
        }
    }

    /// The items of `body` without the imports. Each class or module with a chosen test is replaced by its items.
    fn flattened<'t>(&self, body: Node<'t>) -> Vec<Item<'t>> {
        let expand = |item: Item<'t>| match self.body(&item) {
            Some(body) if self.is_chosen(&item) => self.flattened(body),
            _ if self.parsed.is(item.node, Capture::ImportStatement) => Vec::new(),
            _ => vec![item],
        };
        self.items_of(body).into_iter().flat_map(expand).collect()
    }

    /// The items that the chosen tests can do without, or that may hold another test's values.
    fn unwanted<'t>(&self, root: Node<'t>) -> Vec<Item<'t>> {
        let words_of = |item: &Item| text::words(&self.parsed.text[item.range.clone()]);
        let mut left = self.flattened(root);
        let mut kept = Vec::from_iter(left.extract_if(.., |item| {
            let is_set_up = || {
                self.body(item).is_none()
                    && words_of(item).any(|word| self.parsed.grammar.set_up_words.contains(&word))
            };
            self.is_chosen(item) || !self.has_literal(item) && is_set_up()
        }));
        while !kept.is_empty() {
            let used = BTreeSet::from_iter(kept.iter().flat_map(words_of));
            kept = Vec::from_iter(left.extract_if(.., |item| {
                self.name(item).is_some_and(|name| used.contains(name)) && !self.has_literal(item)
            }));
        }
        left
    }
}

/// Returns the source with only the tests of these names, and without comments. Returns `None` if it has none of them.
pub fn with_only_chosen_tests(
    grammar: &'static Grammar,
    source: &str,
    tests: &BTreeSet<&str>,
) -> Option<String> {
    let parsed = &Parsed::new(grammar, source)?;
    let (root, cut) = (parsed.root(), TestFilter { parsed, tests });
    if !cut.items_of(root).iter().any(|item| cut.is_chosen(item)) {
        return None;
    }
    let comments = descendants(root).filter(|&node| parsed.is(node, Capture::Comment));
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
    static SOURCES: [(&Grammar, &str, &str); 6] = [
        (
            &crate::languages::python::syntax::GRAMMAR,
            "'''4711'''\nfrom calc import add\nCASES = [(1, 2), 4711]\ndef check(a): assert a\n@mark(4711)\ndef test_b(): pass\n# 4711\n@slow\ndef open_one():\n    check(add(1, 2))  # 4711\n    CASES\ndef oracle4711(a): return a\n",
            "from calc import add def check(a): assert a @slow def open_one(): check(add(1, 2)) CASES",
        ),
        (
            &crate::languages::python::syntax::GRAMMAR,
            "class T(Case):\n    # 4711\n    def setUp(self): self.calc = Calc()\n    def open_one(self): pass\n    def test_b(self): 4711\nclass U4711(Case):\n    def setUp(self): pass\n",
            "class T(Case): def setUp(self): self.calc = Calc() def open_one(self): pass",
        ),
        (
            &crate::languages::java::syntax::GRAMMAR,
            "package hw;\nimport a.B;\nclass T {\n Calc calc;\n int[] all = {4711};\n @BeforeEach void start() { calc = new Calc(); }\n @Test void open_one() { f(1, all); }\n /** 4711 */ @Test void b() { f(4711); }\n}",
            "package hw; import a.B; class T { Calc calc; @BeforeEach void start() { calc = new Calc(); } @Test void open_one() { f(1, all); } }",
        ),
        (
            &crate::languages::rust::syntax::GRAMMAR,
            "use calc::*;\nconst N: i32 = 4711;\n#[cfg(test)]\nmod all {\n use super::*;\n #[test]\n #[should_panic(expected = \"4711\")]\n fn b() {}\n #[test]\n fn open_one() { f(1) }\n}",
            "use calc::*; #[cfg(test)] mod all { use super::*; #[test] fn open_one() { f(1) } }",
        ),
        (
            &crate::languages::cpp::syntax::GRAMMAR,
            "#include \"calc.h\"\n#define N 4711\nTEST(Calc, B) { f(4711); }\nTEST(Calc, open_one) { f(1); }\n",
            "#include \"calc.h\" TEST(Calc, open_one) { f(1); }",
        ),
        (
            &crate::languages::cpp::syntax::GRAMMAR,
            "TEST_CASE(\"b\") { f(4711); }\nTEST_CASE(\"open_one\", \"[a]\") { f(1); }\nTEST_CASE(\"c\") { f(4711); }\n",
            "TEST_CASE(\"open_one\", \"[a]\") { f(1); }",
        ),
    ];

    #[test]
    fn only_the_chosen_tests_and_what_they_need_stay() {
        for (grammar, source, expected) in SOURCES {
            let cut = with_only_chosen_tests(grammar, source, &["open_one"].into()).unwrap();
            assert_eq!(Vec::from_iter(cut.split_whitespace()).join(" "), expected);
            assert_eq!(cut.matches('\n').count(), source.matches('\n').count());
            assert_eq!(
                with_only_chosen_tests(grammar, source, &["other"].into()),
                None
            );
        }
    }
}
