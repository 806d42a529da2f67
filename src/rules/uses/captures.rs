//! Runs a language's query, and gathers for each node what all the patterns say about it.

use std::collections::HashMap;

use tree_sitter::{Node, Query, QueryCursor, QueryMatch, QueryPredicateArg, StreamingIterator};

/// The query is run on this many levels of the tree at a time. On a whole tree, its time grows with the square of
/// the depth.
pub const LEVELS: usize = 32;

const PARTS: [&str; 9] = [
    "alias",
    "arguments",
    "callee",
    "file",
    "owner",
    "parameters",
    "prefix",
    "type",
    "value",
];

/// The tags, parts and settings of one node. Parts and settings have the index of their pattern.
#[derive(Default)]
pub struct Captures<'n> {
    tags: Vec<&'static str>,
    parts: Vec<(&'static str, usize, Node<'n>)>,
    settings: Vec<(&'static str, usize, &'static str)>,
}

fn latest<T: Copy>(all: &[(&str, usize, T)], name: &str) -> Option<T> {
    let named = all.iter().filter(|one| one.0 == name);
    named.max_by_key(|one| one.1).map(|one| one.2)
}

impl<'n> Captures<'n> {
    pub fn has(&self, tag: &str) -> bool {
        self.tags.contains(&tag)
    }

    /// What the first of these tags that the node has stands for.
    pub fn choose<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|one| self.has(one.0)).map(|one| one.1)
    }

    pub fn part(&self, name: &str) -> Option<Node<'n>> {
        latest(&self.parts, name)
    }

    pub fn setting(&self, name: &str) -> Option<&'static str> {
        latest(&self.settings, name)
    }
}

/// Whether only spaces lie between the captures of the pattern's `#adjacent?`, if it has one.
fn is_adjacent(query: &Query, found: &QueryMatch, text: &str) -> bool {
    let predicates = query.general_predicates(found.pattern_index).iter();
    let nodes = predicates
        .flat_map(|predicate| &predicate.args)
        .filter_map(|argument| match argument {
            QueryPredicateArg::Capture(index) => found.nodes_for_capture_index(*index).next(),
            QueryPredicateArg::String(_) => None,
        });
    Vec::from_iter(nodes).windows(2).all(|pair| {
        let between = text.get(pair[0].end_byte()..pair[1].start_byte());
        between.is_some_and(|between| between.trim().is_empty())
    })
}

/// Adds the matches that start in the [`LEVELS`] levels below `top`, by the ids of their tagged nodes.
/// The last level is the first of the next run, which does not see its nodes' parents and siblings.
pub fn gather<'n>(
    query: &'static Query,
    top: Node<'n>,
    text: &str,
    all: &mut HashMap<usize, Captures<'n>>,
) {
    let name = |index: u32| query.capture_names()[index as usize];
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(LEVELS as u32));
    let mut matches = cursor.matches(query, top, text.as_bytes());
    while let Some(found) = matches.next() {
        let pattern = found.pattern_index;
        if !is_adjacent(query, found, text) {
            continue;
        }
        let named = found
            .captures
            .iter()
            .map(|one| (name(one.index), pattern, one.node));
        let parts = named.clone().filter(|one| PARTS.contains(&one.0));
        let settings = query.property_settings(pattern).iter();
        let settings =
            settings.map(|one| (&*one.key, pattern, one.value.as_deref().unwrap_or_default()));
        for (tag, _, node) in named.filter(|one| !PARTS.contains(&one.0) && !one.0.starts_with('_'))
        {
            let captures = all.entry(node.id()).or_default();
            captures.tags.push(tag);
            captures.parts.extend(parts.clone());
            captures.settings.extend(settings.clone());
        }
    }
}
