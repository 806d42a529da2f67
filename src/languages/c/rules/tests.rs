//! Tables of what `[rules]` finds in C. `rules::tests` describes the rows.

use super::VOCABULARY;
use crate::rules::tests::{banning, check};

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
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn each_way_to_bind_a_name_is_followed() {
    #[rustfmt::skip]
    let rows = [
        ("<stdlib.h>",
         "static void *xmalloc(size_t n) {\nreturn malloc(n); }\nvoid f(int (*rand)(void), char *system[]) { rand(); g(system); }",
         "2"),
        ("index time",
         "typedef struct { int index; } time;\nint f(time *t) { int a = 0, index = 1, b = index; return t->index; }",
         ""),
        ("strlen", "int f(char *s) {\nreturn __builtin_strlen(s); }", "2"),
        ("puts", "#define SAY(s) do { \\\n  puts(#s); /* a\n */ } while (0) // b\nint n = puts(s);", "2 4"),
        ("puts", "void f() { if (a\n#if 1\n|| puts(s)\n#endif\n) {} }", "3"),
    ];
    check(&VOCABULARY, banning, &rows);
}
