use super::VOCABULARY;
use crate::rules::tests::{allowing, banning, check};

#[test]
fn no_alias_hides_a_use() {
    #[rustfmt::skip]
    let rows = [
        ("sort", "package main\nimport \"sort\"\nfunc f() { sort.Ints(a) }", "2 3"),
        ("sort.Ints", "package main\nimport s \"sort\"\nfunc f() { s.Ints(a) }\nfunc g() { s.Strings(a) }", "3"),
        ("sort.Ints", "package main\nimport . \"sort\"\nfunc f() { Ints(a) }", "3"),
        ("container.heap heap", "package main\nimport \"container/heap\"\nfunc f() { heap.Init(h) }", "2 2 3 3"),
        ("container/heap", "package main\nimport \"container/heap\"\nfunc f() { heap.Init(h) }", "2 3"),
        ("rand.Intn", "package main\nimport \"math/rand/v2\"\nfunc f() { rand.Intn(2) }", "3"),
        ("max append", "package main\nfunc f() { max(1, 2) }\nfunc g() { a = append(a, 1) }", "2 3"),
        ("for go lambda map", "package main\nfunc f() { for {} }\nfunc g() { go h() }\nvar k = func() {}\nvar m map[int]int", "2 3 4 5"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn the_students_names_are_no_use() {
    #[rustfmt::skip]
    let rows = [
        ("max sort", "package main\nfunc f() { max(1, 2); sort(a) }\n--- b.go\npackage main\nfunc max(a, b int) int { return a }\nfunc sort(a []int) {}", ""),
        ("max", "package main\nfunc f(max int) { g(max) }\nfunc h() { max := 1; g(max, P{max: 1}) }\nfunc i() { max := max(1, 2) }", "4"),
        ("Sort", "package main\ntype L struct{}\nfunc (l *L) Sort() { l.Sort() }\nfunc f() { l := &L{}; l.Sort() }", ""),
        ("Sort", "package main\nimport \"hw/util\"\nfunc f() { util.Sort(a) }\n--- util/util.go\npackage util\nfunc Sort(a []int) {}", ""),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn only_listed_imports_are_allowed() {
    #[rustfmt::skip]
    let rows = [
        ("fmt math/rand", "package main\nimport (\n\"fmt\"\n\"os\"\n\"math/rand\"\n\"math\"\n\"example.org/hw/util\"\n)\n--- util/a.go\npackage util", "4 6"),
    ];
    check(&VOCABULARY, allowing, &rows);
}
