//! What `[rules]` needs to know of Rust: its query, how it scopes names, and its library's well-known names.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::syntax::GRAMMAR;
use crate::rules::{Table, Vocabulary};

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    query: &[include_str!("../queries/uses.scm")],
    separator: "::",
    files_are_modules: true,
    folder_files: Table::new(&["lib main mod"]),
    relative_roots: Table::new(&["crate self super"]),
    imports_see_scope: true,
    prelude: Table::new(&["std.boxed: Box
             std.clone: Clone
             std.cmp: Eq Ord PartialEq PartialOrd
             std.convert: AsMut AsRef From Into TryFrom TryInto
             std.default: Default
             std.iter: DoubleEndedIterator ExactSizeIterator Extend FromIterator IntoIterator
               Iterator
             std.marker: Copy Send Sized Sync
             std.mem: drop size_of
             std.ops: Drop Fn FnMut FnOnce
             std.option: None Option Some
             std.result: Err Ok Result
             std.string: String ToString
             std.vec: Vec"]),
    implicit_module: "std",
    roots: Table::new(&["alloc core std"]),
    synonyms: Table::new(&["std: alloc core
             std.collections: std.collections.binary_heap std.collections.btree_map
               std.collections.btree_set std.collections.hash_map std.collections.hash_set
               std.collections.linked_list std.collections.vec_deque"]),
    capitalises_types: true,
    types: Table::new(&[
        "bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize slice
             BTreeMap BTreeSet BinaryHeap HashMap HashSet LinkedList Option Result String Vec
             VecDeque",
    ]),
    vague_types: Table::new(&["Arc Box Cow MutexGuard Pin Rc Ref RefMut"]),
    subtypes: Table::new(&["std.slice: Vec
             std.vec.Vec: slice
             std.str: String
             std.string.String: str"]),
    methods: Table::new(&[
        "std.slice: binary_search binary_search_by reverse select_nth_unstable sort sort_by
               sort_by_cached_key sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key
             std.vec.Vec: dedup
             std.str: chars parse split_whitespace to_lowercase to_uppercase trim
             std.iter.Iterator: collect enumerate fold product rev sum",
    ]),
    rare_methods: Table::new(&["Ordering: reverse VecDeque: binary_search binary_search_by"]),
    well_known: Table::new(&[
        "BTreeMap BTreeSet BinaryHeap HashMap HashSet LinkedList VecDeque max min swap",
    ]),
    ..Vocabulary::new(&GRAMMAR)
});
