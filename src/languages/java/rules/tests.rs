//! Tables of what `[rules]` finds in Java. `rules::tests` describes the rows.

use super::VOCABULARY;
use crate::rules::tests::{allowing, banning, check};

#[test]
fn no_import_hides_a_use() {
    #[rustfmt::skip]
    let rows = [
        ("java.util.TreeMap", "import java.util.TreeMap;\nclass A { void f() {\nnew TreeMap<>(); } }", "1 3"),
        ("java.util.TreeMap TreeMap",
         "import java.util.*; import java.io.*; class A { void f() {\nMap<A, A> m;\nm = new TreeMap<>(); } }",
         "3 3"),
        ("java.util.*", "import java.util.*; class A { void f() {\nString s;\nList<A> a; } }", "1 3"),
        ("java.util.TreeMap", "class A { void f() {\nvar m = new java.util.TreeMap<A, A>(); } }", "2"),
        ("Arrays.sort", "import static java.util.Arrays.*; class A { void f() {\nsort(a);\nfill(a, 1); } }", "2"),
        ("Arrays.sort", "import static java.util.Arrays.sort; class A { void f() {\nsort(a); } }", "1 2"),
        ("Arrays.sort",
         "import java.util.*; class A { void f() {\ng(Arrays::sort);\nCollections.sort(a);\nh().sort(null); } }",
         "2"),
        ("java.lang.Math.max System.exit", "class A { void f() {\nMath.max(1, 2);\nSystem.exit(0); } }", "2 3"),
        ("TreeMap", "import java.util.*; \nclass A extends TreeMap<A, A> {\nObject o = g(TreeMap::new); }", "2 3"),
        ("java.util.TreeMap", "void main() {\nnew TreeMap<>(); }", "2"),
        ("for lambda", "class A { void f() {\nfor (int i : a) {}\ng(x -> x); } }", "2 3"),
        ("Arrays.sort", "import java.util.*; class A { void f() {\nint x = ;\nArrays.sort(a); } }", "3"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn the_students_names_are_no_use() {
    #[rustfmt::skip]
    let rows = [
        ("TreeMap sort",
         "import java.util.*; class A { void f() {\n// TreeMap\nString TreeMap = \"sort()\"; int sort = 1; sort++; } }",
         ""),
        ("java.util.TreeMap TreeMap",
         "import java.util.*; class A { void f() {\nnew TreeMap();\nnew java.util.TreeMap<>(); } }\n--- TreeMap.java\nclass TreeMap {}",
         "3 3"),
        ("Stack",
         "import my.ds.*; class A { void f() {\nStack s; } }\n--- Stack.java\npackage my.ds; public class Stack {}",
         ""),
        ("Stack",
         "import java.util.Stack; class A { void f() {\nStack s; } }\n--- Stack.java\nclass Stack {}",
         "1 2"),
        ("sort",
         "class A { void sort() { sort(); this.sort(); new A().sort(); A[] a; a[0].sort(); g(A::sort); } }",
         ""),
        ("sort",
         "class A extends B { void f() { sort(); super.sort(); } }\n--- B.java\nclass B { void sort() {} }",
         ""),
        ("Arrays.sort",
         "import java.util.*; class A { void f() {\nArrays.sort(a); } }\n--- Arrays.java\nclass Arrays { static void sort(int[] a) {} }",
         ""),
        ("LinkedList",
         "import java.util.*; class A { void f() {\nnew LinkedList(); } }\n+++ LinkedList.java\nclass LinkedList { java.util.LinkedList a; }",
         ""),
        ("Lib.solve",
         "class A { void f() {\nLib.solve();\nLib.other(); } }\n+++ Lib.java\nclass Lib { static void solve() {} static void other() {} }",
         "2"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn a_method_goes_by_its_receivers_type() {
    #[rustfmt::skip]
    let rows = [
        ("String.replace",
         "import java.util.*; class A { void f() {\nString s; StringBuilder b; Scanner in;\ns.replace(x, y);\nb.replace(1, 2, y);\nin.nextLine().replace(x, y); } }",
         "3 5"),
        ("List.sort",
         "import java.util.*; class A { void f() {\nArrayList<A> a; var b = new LinkedList<A>();\na.sort(null);\nb.sort(null);\nArrays.sort(c); } }",
         "3 4"),
        ("sort",
         "import java.util.*; class A { List<A> all; void sort() {\nall.sort(null);\nall.get(0).sort();\ng(x -> x.sort()); } }",
         "2 3? 4?"),
        ("List.sort",
         "import java.util.*; class A extends ArrayList<A> { void sort() {\nsort(null);\nthis.sort(); } }",
         "2"),
        ("TreeMap.put",
         "import java.util.*; class A { void f() {\nMap<A, A> m = new TreeMap<>();\nm.put(a, a); } }",
         "3?"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn making_a_stream_uses_its_package() {
    let streams = "import java.util.*; class A { void f(List<A> a, String s) {\nArrays.stream(b).filter(p).count();\n\
                   a.stream().mapToInt(g);\nh().parallelStream();\ns.chars();\ng(String::chars); } }";
    #[rustfmt::skip]
    let rows = [
        ("java.util.stream", streams, "2 3 4 5 6"),
        ("java.util.stream.*", streams, "2 3 4 5 6"),
        ("Stream", streams, "2 3 4 5 6"),
        ("IntStream", streams, "3 5 6"),
        ("Collectors Stream.sorted", streams, ""),
        ("java.util.stream", "import static java.util.Arrays.*; class A { void f() {\nstream(b); } }", "2"),
        ("java.util.stream",
         "class A { int chars; void stream() { stream(); new A().stream(); g(h().chars);\nh().stream(); } }",
         "2?"),
        ("java.util.stream",
         "record R(int lines) { int f(R r) { return r.lines() + lines() +\nh().lines(); } }",
         "2?"),
        ("java.util.stream",
         "interface I { int chars(); } class A<T extends I> { int f(T t) { return\nt.chars(); } }",
         ""),
    ];
    check(&VOCABULARY, banning, &rows);
    check(
        &VOCABULARY,
        allowing,
        &[
            ("java.util.*", streams, ""),
            ("", "class A { long n = \"a\".chars().count(); }", ""),
        ],
    );
}

#[test]
fn only_listed_imports_are_allowed() {
    #[rustfmt::skip]
    let rows = [
        ("java.util.Scanner",
         "import java.util.Scanner;\nimport java.util.*;\nimport java.lang.Math;\nimport java.lang.reflect.*;",
         "2 4"),
        ("java.util.* BigInteger",
         "import java.util.List;\nimport static java.util.Arrays.*;\nimport java.math.BigInteger;",
         ""),
        ("",
         "class A { void f() {\njava.util.List<A> a;\njava.util.Arrays.sort(b);\njava.lang.Math.abs(1); System.out.println(); } }",
         "2 3"),
        ("",
         "import com.me.B;\nimport com.me.*;\nimport com.other.C;\n--- B.java\npackage com.me; public class B {}",
         "3"),
        ("java.util.Scanner", "// import module a;\nimport  module java.base;\nimport module java.sql;\nclass A {}", "2 3"),
        ("java.base", "import module java.base;\nimport java.util.List;\nimport java.sql.Date;\nclass A {}", "3"),
        ("java.util.Scanner", "void main() {\nnew Scanner(System.in);\nnew TreeMap<>();\nArrays.sort(a);\nIO.println(StackWalker.class); }", "3 4"),
        ("java.util.*", "record Path() {} void main() {\nnew TreeMap<Path, Lib>();\nFiles.delete(a); }", "3"),
    ];
    check(&VOCABULARY, allowing, &rows);
}

#[test]
fn each_way_to_bind_a_name_is_followed() {
    #[rustfmt::skip]
    let rows = [
        ("sort", "import java.util.*; class A { Object o = new ArrayList<A>() {{\nsort(null); }}; }", "2"),
        ("max Math.max",
         "class A { int max; static int max(int... a) { return max(1, 2, 3); } int f() { return max +\nMath.max(1, 2); } }",
         "2 2"),
        ("sort",
         "class A { A next; void sort() { next.sort(); this.next.next.sort(); for (A a : all) a.sort(); ((A) o).sort(); } }",
         ""),
        ("sort",
         "class A { static class B { void sort() {} B get() { return this; } } void f(B b) { b.get().sort(); } }",
         ""),
        ("write", "import java.io.*; class A { void write(Writer out) {\nout.write(1); } }", "2"),
        ("java.util.TreeMap", "import module java.base; class A {\nTreeMap<A, A> m; }", "2"),
        ("Integer", "class A { int f() {\nint best = Integer.MAX_VALUE;\nreturn best; } }", "2"),
        ("Collections.sort",
         "import java.util.*; class A { static void sort(List<A> a) {\nCollections.sort(a); } }",
         "2"),
        ("String.startsWith", "class A { void f(List<String> a) {\na.get(0).startsWith(s); } }", "2"),
        ("String.startsWith", "class A { void f(List<Path> a) {\na.get(0).startsWith(s); } }", "2?"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn a_static_factory_tells_the_receivers_type() {
    let program = "import java.util.regex.*; class A { void f() {\nPattern.compile(a).split(b);\nString.valueOf(1).split(b); } }";
    check(&VOCABULARY, banning, &[("String.split", program, "3")]);
}
