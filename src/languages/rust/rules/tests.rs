//! Tables of what `[rules]` finds in Rust. `rules::tests` describes the rows.

use super::VOCABULARY;
use crate::rules::tests::{allowing, banning, check};

#[test]
fn no_alias_hides_a_use() {
    #[rustfmt::skip]
    let rows = [
        ("std::collections::BTreeMap",
         "use std::{io, collections::{BTreeMap as M, HashMap}}; fn f() {\nM::new(); }",
         "1 2"),
        ("std::collections::BTreeMap",
         "use std::{cmp::*, collections::*}; fn f() {\nBTreeMap::<u8, u8>::new();\nHashMap::new(); }",
         "2"),
        ("std::collections::BTreeMap",
         "use std::collections::{self as c}; fn f() {\nlet m: c::BTreeMap<u8, u8>;\nc::btree_map::BTreeMap::new(); }",
         "2 3"),
        ("std.cmp.max",
         "use std::cmp::{self}; fn f() {\ncore::cmp::max(1, 2);\n::std::cmp::max(1, 2);\nprintln!(\"{}\", cmp::max(1, 2));\na.max(b); }",
         "2 3 4"),
        ("BinaryHeap",
         "use util::*; fn f(h: Heap) {}\nmod util;\n--- util.rs\npub type Heap = std::collections::BinaryHeap<u8>;",
         "1 util.rs:1"),
        ("sort sort_unstable", "fn f() {\nv.sort();\nassert!({ v.sort_unstable(); true }); }", "2 3"),
        ("sort", "macro_rules! s { ($v:expr) => {\n$v.sort() } }", "2"),
        ("Vec::sort", "fn f() {\nlet mut v = vec![1];\nv.sort(); }", "3"),
        ("vec! println", "fn f() {\nVec::new();\nvec![1];\nprintln!(); }", "3 4"),
        ("unsafe for", "impl A for B {}\nfn f() { for i in a {}\nunsafe {} }", "2 3"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn the_students_names_are_no_use() {
    #[rustfmt::skip]
    let rows = [
        ("sort", "fn sort(v: &mut [u8]) { /* v.sort() */ sort(v); m!(\"v.sort()\", sort(v));\nv.sort(); }", "2"),
        ("sort",
         "struct A; impl A { fn new() -> Self { A } fn sort(&self) { self.sort(); Self::sort(self); A::new().sort(); } }",
         ""),
        ("sort",
         "struct A { v: Vec<u8> } impl A { fn sort(&mut self, b: Box<A>) {\nself.v.sort();\nb.sort(); m!(self.sort());\ng().sort(); } }",
         "2 4?"),
        ("sort",
         "trait S { fn sort(&self); } impl S for Vec<u8> { fn sort(&self) {} }\nfn f(v: Vec<u8>) { v.sort(); }",
         "2?"),
        ("max",
         "use std::cmp::*; fn f() {\nlet max = max(1, 2);\ng(max, |max| max, P { max }, p.max); m!(max); }",
         "2"),
        ("HashMap sort",
         "mod a; use crate::a::HashMap; fn f() { a::sort(); self::a::sort(); }\n--- a.rs\npub struct HashMap; pub fn sort() { super::a::sort() }",
         ""),
        ("max", "#[macro_use] mod m; fn f() { max!(1); }\n--- m.rs\nmacro_rules! max { () => {} }", ""),
        ("sort", "struct A; impl A { fn sort(&self) {} }\nfn f() { let v: Vec<_> = g(); v[0].sort(); }", "2?"),
        ("max min", "fn f() { g(i32::MAX, std::i64::MIN, u8::max_value(), u8::min_value());\ni32::max(1, 2); }", "2"),
        ("Vec Option", "struct Vec; enum Option { A } fn f(v: Vec) -> Option { Option::A }", ""),
        ("sort",
         "#[cfg(test)]\n#[allow(x)]\nmod t { fn f() { v.sort(); } }\n#[test] fn g() { v.sort(); }\nfn h() { v.sort(); }",
         "5"),
        ("sort", "#[cfg(test)] mod tests;\n--- tests.rs\nfn f() { v.sort(); }", ""),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn only_listed_imports_are_allowed() {
    #[rustfmt::skip]
    let rows = [
        ("std::io",
         "use std::io::{self, Read};\nuse std::{io::*,\nfs};\nuse rand::Rng;\nfn f() { std::io::stdin(); Vec::new(); i32::MAX;\nstd::process::exit(0); }",
         "3 4 6"),
        ("",
         "mod a; use a::E::*; use crate::a::*; use self::a::E;\n--- a.rs\nuse super::*; pub enum E { X } macro_rules! m { () => {} } pub(crate) use m;",
         ""),
        ("io", "fn f() {\nm!(std::io::stdin());\nm!(std::cmp::max(1, 2)); }", "3"),
    ];
    check(&VOCABULARY, allowing, &rows);
}

#[test]
fn each_way_to_bind_a_name_is_followed() {
    #[rustfmt::skip]
    let rows = [
        ("sort", "--- a.rs\n#[cfg(test)] mod a; #[cfg(test)] mod rs; mod b;\nfn f() { v.sort(); }\n--- b.rs\n#[cfg(test)] mod a;", "a.rs:2"),
        ("sort", "mod t { #![cfg(test)] fn f() { v.sort(); } }", ""),
        ("Ord max", "#[derive(Ord)]\n#[allow(max, clippy::max)] struct A;", "1"),
        ("String", "enum E {\nString(String) }", "2"),
        ("sort", "macro_rules! m { ($t:ty) => { impl $t { fn sort(&self) {} } } }\nfn f() { g().sort(); }", "2?"),
        ("sort",
         "trait S { fn sort(&self); } fn f<T: S>(a: T, b: &dyn S, c: impl S) { a.sort(); b.sort(); c.sort(); }",
         ""),
        ("sort", "#[path = \"b.rs\"] mod a; fn f() { a::sort(); }\n--- b.rs\npub fn sort() {}", ""),
        ("max",
         "use std::cmp::*; fn f((max, n): P) { g(max); }\nfn h() { if let Some(max) = a { g(max) } else {\nmax(1, 2) } }",
         "3"),
        ("max", "fn f(p: P) { println!(\"{} {}\", p.max, (1 + 2));\nprintln!(\"{}\", a.len().max(2)); }", "2"),
        ("HashMap", "use std::collections::*; fn f() {\nlet v = vec![HashMap::<u8, u8>::new(); 3]; }", "2"),
        ("sum", "fn f() {\nprintln!(\"{}\", v.iter().sum::<u8>());\nv.iter().sum::<u8>(); let sum = 1; }", "2 3"),
        ("sort", "mod a { pub fn sort() {} } mod b { use super::a::sort; fn f() { sort(); crate::a::sort(); } }", ""),
        ("cmp", "struct A<F> { cmp: F } impl<F> A<F> { fn f(&self) { (self.cmp)(1, 2); } }", ""),
    ];
    check(&VOCABULARY, banning, &rows);
}
