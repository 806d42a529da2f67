use super::*;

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
    check(Grammar::Cpp, banning, &rows);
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
    check(Grammar::Cpp, banning, &rows);
}

#[test]
fn a_method_goes_by_its_receivers_type() {
    #[rustfmt::skip]
    let rows = [
        ("std::sort", "void f() {\nstd::list<int> a; a.sort(); x.sort(); }", ""),
        ("sort list::sort", "void f() {\nstd::list<int> a;\na.sort(); }", "3 3"),
        ("sort",
         "struct A { void sort() {} }; void f() {\nA a, *p; vector<A> v; auto q = make_unique<A>();\na.sort(); p->sort(); v[0].sort(); q->sort();\ng().sort(); }",
         "4?"),
    ];
    check(Grammar::Cpp, banning, &rows);
}

#[test]
fn c_has_prototypes_tags_and_conditions() {
    #[rustfmt::skip]
    let rows = [
        ("strlen", "size_t strlen(const char *);\nint n = strlen(s);\nvoid *p = strlen;", "2 3"),
        ("strlen", "int n = strlen(s);\n--- own.c\nint strlen(char *s) { return 0; }", ""),
        ("strlen", "int n = strlen(s);\n--- own.c\nstatic int strlen(char *s) { return strlen(s); }", "1"),
        ("time free", "struct time { void (*free)(int); };\nvoid f(struct time *t) { t->free(1);\ntime(0); }", "3"),
        ("list", "typedef struct list list;\nstruct list { list *next; };", ""),
        ("puts", "void f() {\n#if 0\nputs(s); don't {\n#if 1\nputs(s);\n#endif\n#else\nputs(s);\n#endif\n }", "8"),
        ("puts", "void f() {\n#ifdef DEBUG\nputs(s);\n#endif\n#ifndef ONLINE_JUDGE\nputs(s);\n#endif\n }", "3?"),
        ("puts", "#undef ONLINE_JUDGE\n#ifndef ONLINE_JUDGE\nint a = puts(s);\n#else\nint a = puts(s);\n#endif", "3"),
        ("puts", "#ifdef ONLINE_JUDGE\n#undef ONLINE_JUDGE\n#endif\n#if !defined(ONLINE_JUDGE)\nint a = puts(s);\n#endif", "5"),
        ("puts", "#ifndef ONLINE_JUDGE\nint a = puts(s);\n#endif\n#undef ONLINE_JUDGE", ""),
        ("puts", "#undef ONLINE_JUDGE\n#define ONLINE_JUDGE\n#ifndef ONLINE_JUDGE\nint a = puts(s);\n#endif", ""),
        ("puts", "#if 0\n#undef ONLINE_JUDGE\n#endif\n#ifndef ONLINE_JUDGE\nint a = puts(s);\n#endif", ""),
        ("puts", "#ifdef __APPLE__\n#undef ONLINE_JUDGE\n#endif\n#ifndef ONLINE_JUDGE\nint a = puts(s);\n#endif", "5?"),
        ("puts", "#include \"a.h\"\n#ifndef ONLINE_JUDGE\nint a = puts(s);\n#endif\n--- a.h\n#undef ONLINE_JUDGE", "3?"),
        ("puts", "#ifndef A_H\n#define A_H\nvoid f() { puts(s); }\n#endif", "3"),
        ("puts",
         "#define rep(i, n) for (int i = 0; i < n; i++)\nvoid f() {\nrep(i, n) puts(s);\nrep(i, n) { puts(s); } }",
         "3 4"),
        ("lib.h solve", "#include \"lib.h\"\nint n = solve();\n+++ lib.h\nint solve(void) { return 1; }", "1 2"),
    ];
    check(Grammar::C, banning, &rows);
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
    check(Grammar::Cpp, allowing, &rows);
}
