//! What `[rules]` needs to know of C++: its query, how it scopes names, and its library's well-known names.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::syntax::GRAMMAR;
use crate::{
    languages::c::rules::{HEADER_SYNONYMS, HEADERS, QUERY, preprocessor},
    rules::{Table, Vocabulary},
};

const CONTAINERS: &str =
    "array bitset deque forward_list list map multimap multiset pair priority_queue queue set
     stack string string_view stringstream unordered_map unordered_set vector";

const HAVE_LIMITS: &str =
    "default_random_engine duration hours microseconds milliseconds minstd_rand minutes mt19937
     mt19937_64 nanoseconds numeric_limits random_device seconds time_point";

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    query: &[QUERY, include_str!("../queries/uses.scm")],
    prepare: preprocessor::prepare,
    imports_see_scope: true,
    has_implicit_this: true,
    separator: "::",
    has_headers: true,
    implicit_module: "std",
    roots: Table::new(&["std"]),
    intrinsic_prefix: "__builtin_",
    header_synonyms: Table::new(&[HEADER_SYNONYMS]),
    synonyms: Table::new(&["std: std.pmr std.ranges"]),
    headers: Table::new(&[
        HEADERS,
        "algorithm: adjacent_find all_of any_of binary_search clamp copy copy_if copy_n count
               count_if equal equal_range fill fill_n find find_if find_if_not for_each generate
               includes inplace_merge is_heap is_permutation is_sorted lexicographical_compare
               lower_bound make_heap max max_element merge min min_element minmax minmax_element
               mismatch next_permutation none_of nth_element partial_sort partial_sort_copy
               partition pop_heap prev_permutation push_heap remove_if replace replace_if reverse
               reverse_copy rotate search set_difference set_intersection set_union shuffle sort
               sort_heap stable_partition stable_sort transform unique upper_bound
             numeric: accumulate adjacent_difference gcd inner_product iota lcm partial_sum
               reduce
             bitset: bitset
             deque: deque
             forward_list: forward_list
             iostream: cerr cin cout
             list: list
             map: map multimap
             queue: priority_queue queue
             regex: regex regex_match regex_replace regex_search
             set: multiset set
             sstream: istringstream ostringstream stringstream
             stack: stack
             string: stod stoi stol stoll string to_string
             unordered_map: unordered_map unordered_multimap
             unordered_set: unordered_multiset unordered_set
             vector: vector",
    ]),
    types: Table::new(&[CONTAINERS]),
    vague_types: Table::new(&[
        "const_iterator const_reference iterator optional reference shared_ptr unique_ptr
             value_type",
    ]),
    methods: Table::new(&["std.list: sort splice
             std.string: c_str rfind substr"]),
    never_methods: Table::new(&[CONTAINERS]),
    limits: Table::new(&["max:", HAVE_LIMITS, "min:", HAVE_LIMITS]),
    well_known: Table::new(&[CONTAINERS]),
    ..Vocabulary::new(&GRAMMAR)
});
