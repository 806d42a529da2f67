//! Tables of what `[rules]` finds in C++. `rules::tests` describes the rows.

use super::VOCABULARY;
use crate::rules::tests::{allowing, banning, check};

#[test]
fn no_alias_hides_a_use() {
    #[rustfmt::skip]
    let rows = [
        ("std::sort", "#include <bits/stdc++.h>\nusing namespace std; void f() {\nsort(a, b); }", "3"),
        ("std::sort",
         "void f() {\nsort(v.begin(), v.end());\nstd::ranges::sort(v);\nauto p = &::std::sort<int*>; }",
         "2 3 4"),
        ("std::sort", "using std::sort; void f() {\nsort(a, b); }", "1 2"),
        ("std::sort",
         "namespace s = std; namespace r = std::ranges; void f() {\ns::sort(a, b);\nr::sort(v); }",
         "2 3"),
        ("std::map",
         "using namespace std; typedef map<int, int> M;\nusing N = M; void f() {\nM a;\nN b; }",
         "1 2 3 4"),
        ("std::sort",
         "#define S /* a */ \\\n std::sort\n#define T(v) sort(v.begin(), v.end())\nvoid f() { S(a, b); }",
         "2 3 4"),
        ("std::sort", "#define sort(v) sort(v.begin(), v.end())\n", "1"),
        ("std::sort",
         "#define rep(i, n) for (int i = 0; i < n; i++)\nvoid f() {\nrep(i, n) sort(a, a + n);\nrep(i, n) { sort(a, b); } }",
         "3 4"),
        ("std::sort", "#define FAST cin.tie(0);\nvoid f() {\nFAST sort(a, b); }", "3"),
        ("printf", "void f() {\nstd::printf(s);\nprintf(s); }", "2 3"),
        ("std::sort", "namespace std { template <> struct hash<A> {}; } void f() {\nstd::sort(a, b); }", "2"),
        ("goto lambda while", "#define W while (1)\nvoid f() { goto e;\ne: g([] {}); }", "1 2 3"),
        ("<algorithm>", "#include <bits/stdc++.h>\nvoid f() {\nsort(a, b);\nint count = 0; count++; }", "3"),
        ("algorithm string.h", "#include <algorithm>\n#include <cstring>\n#include <string>", "1 2"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn the_students_names_are_no_use() {
    #[rustfmt::skip]
    let rows = [
        ("std::sort sort",
         "using namespace std; void sort(int* a, int n) {} void f() {\nsort(a, n); ::sort(a, n);\nstd::sort(a, b); }",
         "3 3"),
        ("std::sort", "using namespace std; void sort(vector<int>& v) {\nsort(v.begin(), v.end());\nsort(v); }", "2"),
        ("std::sort", "#define all(v) v.begin(), v.end()\nvoid sort(V& v) { sort(all(v)); }", "2"),
        ("std::sort", "using namespace std; void sort(int* a, int n) {\nsort(a, a + n); }", "2?"),
        ("sort", "void sort(V& a, int lo, int hi) {\nsort(a.begin() + lo, a.begin() + hi, less<int>()); }", "2?"),
        ("sort", "void sort(int* a, int* b) {}\nvoid f() { sort(v.begin(), v.end()); }", "2?"),
        ("sort", "void sort(int*, int = 0);\nvoid f() { sort(a); }\nvoid sort(int* a, int n) {}", ""),
        ("sort", "template <class I> void sort(I a, I b) {}\nvoid f() { sort(v.begin(), v.end()); }", ""),
        ("sort", "struct A { void f() { sort(); this->sort(); } void sort(); };\nvoid A::sort() { sort(); }", ""),
        ("sort",
         "namespace my { void sort(int); }\nvoid my::sort(int) {}\nusing namespace my; void f() { sort(1); my::sort(1); }",
         ""),
        ("count max left",
         "using namespace std; void f() {\nvector<int> count(n * m); int max = 0; auto [left, r] = p;\ng(count[0], max, left, p.count); }",
         ""),
        ("max", "int f(int max) { return max; }\nint g(int max);\nint h() { return max(1, 2); }", "3"),
        ("max", "#define max(a, b) (a > b ? a : b)\nint n = max(1, 2);\nint m = std::max(1, 2);", "3"),
        ("max min std::max .max <algorithm>",
         "#define INF std::numeric_limits<long long>::max()\nusing namespace std; using L = numeric_limits<int>;\nint a = std::numeric_limits<int>::max(), b = numeric_limits<int>::min(), c = L::max();\ntemplate <class T> T f() { return (numeric_limits<T>::max)() + chrono::seconds::max(); }",
         ""),
        ("max", "int a = std::max(1,\nstd::numeric_limits<int>::max());", "1"),
        ("numeric_limits numeric_limits::max", "int a = std::numeric_limits<int>::max();", "1 1"),
        ("count", "#define INC count++\nvoid f() { int count; INC; }", ""),
        ("list stack",
         "class list;\nclass list { list(); ~list(); list* next; };\ntemplate <class stack> stack f(list a);",
         ""),
        ("sort", "// sort(a)\nauto s = R\"(\n#define S sort(a)\n)\"; auto t = \"sort(a)\";", ""),
        ("set queue delete",
         "struct A { A(A&) = delete; };\nvoid f() { std::bitset<8> b; b.set(1); std::priority_queue<int> q; }",
         ""),
        ("count", "#define F { char *count = 0; g(count); }", ""),
        ("std::map", "Graph g;\n+++ lib.h\ntypedef std::map<int, int> Graph;", ""),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn a_method_goes_by_its_receivers_type() {
    #[rustfmt::skip]
    let rows = [
        ("std::sort", "void f() {\nstd::list<int> a; a.sort(); x.sort(); }", ""),
        ("sort list::sort", "void f() {\nstd::list<int> a;\na.sort(); }", "3 3"),
        ("sort",
         "struct A { void sort() {} }; void f() {\nA a, *p; vector<A> v; auto q = make_unique<A>();\na.sort(); p->sort(); v[0].sort(); q->sort();\ng().sort(); }",
         "3? 4?"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn only_listed_headers_are_allowed() {
    #[rustfmt::skip]
    let rows = [
        ("<vector> stdio.h math string",
         "#include <vector>\n#include <cstdio>\n#include <cmath>\n#include <cstring>\n#include \"map\"",
         "4 5"),
        ("", "#include \"a.h\"\n#include <b.h>\n#if 0\n#include <map>\n#endif\n--- a.h\n+++ b.h\n#include <set>", ""),
    ];
    check(&VOCABULARY, allowing, &rows);
}

#[test]
fn each_way_to_bind_a_name_is_followed() {
    #[rustfmt::skip]
    let rows = [
        ("<algorithm>",
         "struct A { int count; ~A(); A& operator=(const A&); operator int(); };\nA::~A() { count--; }\nA& A::operator=(const A& o) { count = o.count; }\nA::operator int() { return count; }",
         ""),
        ("<algorithm>",
         "template <class T> class A { T max; public: A(T m) : max(m) {} T& find(int); };\ntemplate <class T> T& A<T>::find(int n) { find(n - 1); return max; }",
         ""),
        ("<algorithm>",
         "void f() { try {} catch (E& count) { g(count); }\nfor (auto& max : v) g(max);\nauto find = [&](int min) { return min; }; find(1); }",
         ""),
        ("sort", "namespace a::b { void sort(int) {} }\nvoid f() { a::b::sort(1); }", ""),
        ("max", "enum class Op { max };\nOp o = Op::max;\nint n = max(1, 2);", "3"),
        ("count", "#define READ(x) int x; cin >> x\nvoid f() { READ(count);\ncount++; }", "2? 3?"),
        ("swap max",
         "void swap(int& a, int& b) {} int max(int a, int b);\nvoid f() { swap(x, y); max(x, x + 1); }\nint max(int a, int b) {}",
         ""),
        ("sort",
         "#include \"a.h\"\nvoid A::sort() { this->sort(); next->sort(); }\nint main() { A a; a.sort(); }\n--- a.h\nclass A { A* next; void sort(); };",
         ""),
        ("std::sort", "class A { vector<int> v; void sort() {\nstd::sort(v.begin(), v.end()); } };", "2"),
        ("vector stack", "struct A {\nvector<int> v;\nstack<int> stack; };\nvector<int> f();", "2 3 4"),
        ("cin.getline", "void f() {\nstd::cin.getline(s, 9); }", "2"),
        ("max", "#define TOP max(1, 2)\n#define max(a, b) (a > b ? a : b)", ""),
        ("max", "int max(int a, int b) {}\ntemplate <class... T> int f(T... all) { return max(all...); }", ""),
    ];
    check(&VOCABULARY, banning, &rows);
}
