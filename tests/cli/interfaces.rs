//! Generic classes, functions, records, `inout`, `prints` and `throws`, as students write them.

use crate::{
    hand_ins::{
        choosing::{Row, check},
        kit::batch,
    },
    run::support::{assert_case, assert_full_marks, case, grade},
    workspace::{Workspace, needs, result},
};

fn problem(interface: &str, cases: &[(&str, &str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write(
        "problems/p/problem.toml",
        format!("[interface]\n{interface}"),
    );
    for (name, calls, answers) in cases {
        workspace.case(&format!("p/tier1/{name}"), calls, answers);
    }
    workspace
}

#[test]
fn a_generic_class_throws_and_later_calls_go_on() {
    needs!("javac", "python3", "g++");
    let workspace = problem(
        "class = 'Stack<String>'\nconstructor = '(int room)'\nmethods = ['void push(String item)', 'String pop()', 'String peek()', 'List<String> allItems()']",
        &[(
            "a",
            "new 2\npop throws NoSuchElementException LookupError logic_error\npeek\npush \"a\"\nnew -1 throws\npush \"b\"\nallItems\npop\npeek\n",
            "null\n[\"a\",\"b\"]\n\"b\"\n\"a\"\n",
        )],
    );
    let java = "import java.util.*; public class Stack<T extends Comparable<T>> { static class Empty extends NoSuchElementException {} Deque<T> all = new ArrayDeque<>();
        Stack(int room) { int[] a = new int[room]; } void push(T item) { all.addLast(item); } T peek() { return all.peekLast(); }
        T pop() { if (all.isEmpty()) throw new Empty(); return all.removeLast(); } Iterable<T> allItems() { return all; } }";
    let python = "class Stack:\n def __init__(self, room):\n  assert room >= 0\n  self.all = []\n def push(self, item): self.all.append(item)\n def pop(self): return self.all.pop()\n \
        def peek(self): return self.all[-1] if self.all else None\n def all_items(self): yield from self.all";
    let cpp = "#include <list>\n#include <optional>\n#include <stdexcept>\ntemplate <class T> class Stack { std::list<T> all; public:
        Stack(int room) { if (room < 0) throw 1; } void push(const T &item) { all.push_back(item); } void push(T &&item) { all.push_back(item); }
        T pop() { if (all.empty()) throw std::out_of_range(\"\"); T top = all.back(); all.pop_back(); return top; }
        std::optional<T> peek() const { if (all.empty()) return {}; return all.back(); } const std::list<T> &all_items() { return all; } };";
    let rust = "pub struct Stack<T>(Vec<T>); trait Top<T> { fn peek(&self) -> Option<&T>; } impl<T> Top<T> for Stack<T> { fn peek(&self) -> Option<&T> { self.0.last() } }
        impl<T> Stack<T> { fn new(room: i32) -> Result<Self, ()> { if room < 0 { Err(()) } else { Ok(Self(vec![])) } } fn push(&mut self, item: T) { self.0.push(item) }
        fn pop(&mut self) -> T { self.0.pop().unwrap() } fn all_items(&self) -> impl Iterator<Item = &T> { self.0.iter() } }";
    for (file, source) in [
        ("Stack.java", java),
        ("s.py", python),
        ("s.cpp", cpp),
        ("s.rs", rust),
    ] {
        assert_full_marks(&grade(&workspace, file, source, ""));
    }
    for (file, source, words) in [
        (
            "Stack.java",
            java.replace("throw new Empty()", "return null"),
            "it threw nothing",
        ),
        (
            "Stack.java",
            java.replace("new Empty()", "new Error()"),
            "it threw java.lang.Error",
        ),
        (
            "s.py",
            python.replace("self.all.pop()", "self.al.pop()"),
            "it threw AttributeError",
        ),
        (
            "s.cpp",
            cpp.replace("out_of_range", "range_error"),
            "it threw std::range_error",
        ),
    ] {
        let result = grade(&workspace, file, source, "");
        assert_case(
            &result,
            "a",
            if file == "s.py" { "RE" } else { "WA" },
            if file == "s.py" {
                "AttributeError"
            } else {
                words
            },
        );
    }
    for language in ["java", "python", "cpp", "rust"] {
        let starter = workspace
            .grader(&format!("starter p {language}"))
            .exits(0)
            .stdout;
        let file = format!(
            "Stack.{}",
            language.replace("python", "py").replace("rust", "rs")
        );
        let result = grade(&workspace, &file, &starter, "");
        assert!(
            starter.contains("T")
                && case(&result, "a")["verdict"] == "RE"
                && !result.to_string().contains("missing"),
            "{result:#}"
        );
    }
}

const FUNCTIONS: &str = "functions = ['int twoOfThree(int a, int b)', 'int sort(inout int[] all)', 'void hailstone(int n)', 'int gcd(int a, int b)']\nprints = ['hailstone']";
const CALLS: [(&str, &str, &str); 4] = [
    ("two", "twoOfThree 1 2\n", "3\n"),
    ("sort", "sort [2,1]\nsort []\n", "[1,2]\n2\n[]\n0\n"),
    (
        "hail",
        "hailstone 4\ntwoOfThree 1 1\nhailstone 1\n",
        "\"4\\n2\\n1\\n\"\n2\n\"1\"\n",
    ),
    ("gcd", "gcd 4 6\n", "2\n"),
];

#[test]
fn functions_change_their_arguments_and_print() {
    needs!("javac", "python3", "g++");
    let workspace = problem(FUNCTIONS, &CALLS);
    let c = "#include <stdio.h>\nint two_of_three(int a, int b) { puts(\"debug\"); return a + b; }\nvoid hailstone(int n) { for (; n; n /= 2) printf(\"%d \\n\", n); }
        int sort(int all[], size_t n) { if (n) { all[0] = 1; all[1] = 2; } return n; }\nint gdc(int a, int b) { return 2; }\nint main(void) { return 1; }";
    let java = "class Help { static int twoOfThree(int a, int b) { System.out.println(\"debug\"); return a + b; } }
        public class Hw { static java.io.PrintWriter out = new java.io.PrintWriter(System.out, true); static { System.out.print(\"x\"); }
        static void hailstone(int n) { for (; n > 0; n /= 2) out.println(n); } int gcd(int a, int b) { return 2; }
        static int sort(java.util.List<Integer> all) { all.sort(null); return all.size(); } }";
    let python = "def two_of_three(a, b):\n print('debug')\n return a + b\ndef sort(all):\n all.sort()\n return len(all)\n\
        def hailstone(n):\n while n:\n  print(n)\n  n //= 2\ndef gcd(a): return 2\nprint(two_of_three(int(input()), 1))";
    let cpp = "#include <bits/stdc++.h>\nusing namespace std;\nint twoOfThree(int a, int b, int c = 0) { cout << \"debug\"; return a + b; }
        int sort(vector<long> &all) { std::sort(all.begin(), all.end()); return all.size(); } void hailstone(int n) { for (; n; n /= 2) cout << n << '\\n'; }";
    let rust = "fn two_of_three(a: i32, b: i32) -> i32 { print!(\"debug\"); a + b } fn sort<T: Ord>(all: &mut [T]) -> usize { all.sort(); all.len() }
        fn hailstone(n: u32) { if n > 0 { println!(\"{n}\"); hailstone(n / 2) } } fn gcd(a: &str, b: i32) -> i32 { 2 }";
    for (file, source, has) in [
        ("a.c", c, "int gdc(int a, int b)"),
        ("b.cpp", c, "int gdc(int a, int b)"),
        ("Hw.java", java, "the code has int gcd(int, int)"),
        ("a.py", python, "the code has def gcd(a)"),
        ("a.cpp", cpp, "there is no int gcd(int a, int b)"),
        ("a.rs", rust, "the code has fn gcd(a: &str, b: i32) -> i32"),
    ] {
        let result = grade(&workspace, file, source, "");
        ["two", "sort", "hail"]
            .iter()
            .for_each(|name| assert_case(&result, name, "AC", ""));
        assert!(
            case(&result, "hail")["debug"]
                .as_str()
                .unwrap()
                .contains("debug"),
            "{result:#}"
        );
        assert_case(&result, "gcd", "RE", has);
        let hint = case(&result, "gcd")["hint"].as_str().unwrap();
        let lack = "missing function: there is no int gcd(int a, int b); the code has ";
        assert!(
            hint.starts_with(lack) && !hint.ends_with("none at all"),
            "{hint}"
        );
    }
    let copying = grade(
        &workspace,
        "a.py",
        python
            .replace("all.sort()", "all = sorted(all)")
            .replace("print(n)", "print(-n)"),
        "",
    );
    assert_case(&copying, "sort", "WA", "left all as [2,1], expected [1,2]");
    assert_case(&copying, "hail", "WA", "printed \"-4");
    assert_case(
        &grade(&workspace, "a.cpp", cpp.replace("&all", "all"), ""),
        "sort",
        "RE",
        "changes only a copy",
    );
}

#[test]
fn c_calls_the_students_own_function_under_strict_flags() {
    let workspace = problem(
        "functions = ['long strlen(String text)', 'int[] evens(int[][] rows)']\n[flags]\nc = ['-std=c89', '-Wall', '-Wextra', '-pedantic', '-Werror']",
        &[("a", "strlen \"ab\"\nevens [[1,2],[4,5]]\n", "2\n[2,4]\n")],
    );
    let source = "#include <stdlib.h>\n#define size 2\nsize_t strlen(const char *s) { return *s ? 1 + strlen(s + 1) : 0; }
        int *evens(int **rows, int h, int w, size_t *count) { int *all = malloc(h * w * sizeof *all), i; *count = 0;
        for (i = 0; i < h * w; i++) if (rows[i / w][i % w] % size == 0) all[(*count)++] = rows[i / w][i % w];\nreturn all; }\n";
    assert_full_marks(&grade(&workspace, "a.c", source, ""));
    assert_case(
        &grade(
            &workspace,
            "a.c",
            source.replace("1 + strlen", "2 + strlen"),
            "",
        ),
        "a",
        "WA",
        "returned 4",
    );
    assert_case(
        &grade(
            &workspace,
            "a.c",
            source
                .replace("int **rows", "int *rows")
                .replace("[i / w][i % w]", "[i]"),
            "",
        ),
        "a",
        "RE",
        "the code has int *evens(int *rows",
    );
    assert!(
        grade(
            &workspace,
            "a.c",
            source.replace("*count = 0;", "int unused; *count = 0;"),
            ""
        )["compile_output"]
            .as_str()
            .unwrap()
            .contains("unused")
    );
}

#[test]
fn records_come_from_lib_or_from_the_student_and_a_cycle_is_a_wrong_answer() {
    needs!("javac", "python3", "g++");
    let chain = format!("{}null{}", "[1,".repeat(900), "]".repeat(900));
    let workspace = problem(
        "functions = ['Spot flip(Spot spot)', 'Node link(Node head, boolean round)']\nrecords.Spot = '(int x, int y)'\nrecords.Node = '(int value, Node next)'",
        &[
            (
                "a",
                &format!("flip [1,2]\nlink {chain} false\nlink null false\n"),
                &format!("[2,1]\n{chain}\nnull\n"),
            ),
            ("round", "link [1,null] true\n", "[1,null]\n"),
        ],
    );
    workspace
        .write("problems/p/lib/Spot.java", "public class Spot { private final int a, b; public Spot(int x, int y) { a = x; b = y; } public int getX() { return a; } public int y() { return b; } }")
        .write("problems/p/lib/geometry.py", "import collections\nSpot = collections.namedtuple('Spot', 'x y')")
        .write("problems/p/lib/spot.h", "typedef struct Spot { int y; int x; } Spot;");
    let c = "#include \"spot.h\"\nstruct Node { int value; struct Node *next; };\nSpot flip(const Spot *s) { Spot t; t.x = s->y; t.y = s->x; return t; }
        struct Node *link(struct Node *head, int round) { if (round) head->next = head; return head; }";
    for (file, source) in [
        ("A.java", "class A { static class Node { int value; Node next; Node(int v) { value = v; } } static Spot flip(Spot s) { return new Spot(s.y(), s.getX()); }
            static Node link(Node head, boolean round) { if (round) head.next = head; return head; } }"),
        ("a.py", "class Node:\n def __init__(self, value): self.value, self.next = value, None\ndef flip(s): return type(s)(s.y, s.x)\ndef link(head, round):\n if round: head.next = head\n return head"),
        ("a.c", c),
        ("b.cpp", c),
        ("a.cpp", "#include <memory>\nclass Spot { int a, b; public: Spot(int x, int y) : a(x), b(y) {} int getX() { return a; } int y() const { return b; } };
            struct Node { int value; std::shared_ptr<Node> next; Node(int v) : value(v) {} }; Spot flip(Spot s) { return {s.y(), s.getX()}; }
            std::shared_ptr<Node> link(std::shared_ptr<Node> head, bool round) { if (round) head->next = head; return head; }"),
        ("a.rs", "use std::{cell::RefCell, rc::Rc}; struct Spot(i32, i32); type Link = Option<Rc<RefCell<Node>>>; struct Node { value: i32, next: Link }
            fn flip(s: &Spot) -> Spot { Spot(s.1, s.0) } fn link(head: Link, round: bool) -> Link { if round { head.as_ref()?.borrow_mut().next = head.clone(); } head }"),
    ] {
        let result = grade(&workspace, file, source, "");
        assert_case(&result, "a", "AC", "");
        assert_case(&result, "round", "WA", "a cycle");
    }
    workspace
        .grader("starter p c")
        .says("#include \"spot.h\"")
        .never_says("struct Spot");
}

#[test]
fn in_java_lists_and_arrays_stand_in_for_each_other() {
    needs!("javac");
    let workspace = problem(
        "class = 'A'\nmethods = ['List<int[]> same(List<int[]> all)']",
        &[("a", "same [[1,2],[]]\n", "[[1,2],[]]\n")],
    );
    for kind in [
        "List<int[]>",
        "int[][]",
        "ArrayList<List<Integer>>",
        "Collection<? extends long[]>",
        "List<Integer>[]",
    ] {
        assert_full_marks(&grade(
            &workspace,
            "A.java",
            format!(
                "import java.util.*; class A {{ static Object same({kind} all) {{ return all; }} }}"
            ),
            "",
        ));
    }
    let other = grade(
        &workspace,
        "A.java",
        "import java.util.*; class A { List<String> same(List<String> all) { return all; } }",
        "",
    );
    assert_case(
        &other,
        "a",
        "RE",
        "A has no List<int[]> same(List<int[]> all); the code has List<String> same(List<String>)",
    );
}

#[test]
fn cpp_11_is_enough_for_the_driver() {
    needs!("g++");
    let workspace = problem(
        "class = 'A'\nmethods = ['Map<String, Integer> count(Set<String> all)']\n[flags]\ncpp = ['-std=c++11', '-Wall', '-Werror']",
        &[("a", "count [\"b\",\"aa\"]\n", "{\"b\":1,\"aa\":2}\n")],
    );
    let source = "#include <string>\n#include <unordered_map>\n#include <unordered_set>\nusing namespace std;\nstruct A { unordered_map<string, size_t> count(const unordered_set<string> &all) {
        unordered_map<string, size_t> sizes; for (auto &word : all) sizes[word] = word.size(); return sizes; } };";
    assert_full_marks(&grade(&workspace, "a.cpp", source, ""));
}

#[test]
fn the_file_with_the_functions_is_found_or_asked_about() {
    needs!("javac", "python3");
    let workspace = problem(
        "functions = ['int f()', 'int g()']",
        &[("a", "f\n", "1\n"), ("b", "g\n", "2\n")],
    );
    workspace.case("sum/tier1/a", "1 2\n", "3\n");
    let (f, g) = ("def f(): return 1\n", "def g(): return 2\n");
    let both = &format!("{f}{g}");
    let rows: &[Row] = &[
        (
            "one",
            &[
                ("hw.py", both),
                ("test_hw.py", "from hw import *\nassert f() == 1"),
            ],
            "100 missing",
        ),
        (
            "helper",
            &[("sum.py", &format!("{f}print(3)"))],
            "missing 100",
        ),
        (
            "imports",
            &[("a.py", &format!("from b import g\n{f}")), ("b.py", g)],
            "100 missing",
        ),
        ("spread", &[("a.py", f), ("b.py", g)], "unreadable missing"),
        (
            "classes",
            &[
                ("A.java", "class A { static int f() { return 1; } }"),
                ("B.java", "class B { static int g() { return 2; } }"),
            ],
            "100 missing",
        ),
        (
            "header",
            &[
                ("p.h", "int f(void); int g(void);"),
                ("a.c", "#include \"p.h\"\nint f(void) { return 1; }"),
                ("b.c", "#include \"p.h\"\nint g(void) { return 2; }"),
            ],
            "100 missing",
        ),
    ];
    check(&workspace, "", rows);
}

#[test]
fn what_c_cannot_express_is_no_zero() {
    let workspace = problem(
        "functions = ['int f(int a)']",
        &[("a", "f 1\nf -1 throws\n", "1\n")],
    );
    workspace.write("submissions/a/p.c", "int f(int a) { return a; }");
    workspace.grader("batch").exits(3).says("C has none");
    workspace.write(
        "problems/p/problem.toml",
        "[interface]\nfunctions = ['int f(int a)', 'int g(Map<String, String> a)']",
    );
    assert_eq!(
        result(&batch(&workspace, ""), "a", "p")["status"],
        "unreadable"
    );
}

#[test]
fn a_records_constructor_may_take_its_parts_in_another_order_or_only_some() {
    needs!("javac", "python3", "g++");
    let workspace = problem(
        "functions = ['int wide(Rect rect)', 'int leftmost(Node root)']\nrecords.Rect = '(int width, int height)'\nrecords.Node = '(int value, Node left, Node right)'",
        &[(
            "a",
            "wide [3,1]\nleftmost [1,[2,null,null],null]\n",
            "3\n2\n",
        )],
    );
    for (file, source) in [
        ("a.py", "class Rect:\n def __init__(self, height, width): self.w = width\nclass Node:\n def __init__(self, value, parent=None): self.value, self.left, self.right = value, None, None\n\
            def wide(r): return r.w\ndef leftmost(n): return leftmost(n.left) if n.left else n.value"),
        ("A.java", "class Rect { int w; Rect(int height, int width) { w = width; } } class Node { int value; Node left, right; Node(int v, Node parent) { value = v; } }
            class A { static int wide(Rect r) { return r.w; } static int leftmost(Node n) { return n.left == null ? n.value : leftmost(n.left); } }"),
        ("a.cpp", "struct Rect { int w; Rect(int height, int width) : w(width) {} }; struct Node { int value; Node *left = 0, *right = 0; Node(int v, Node *parent = 0) : value(v) {} };
            int wide(Rect r) { return r.w; } int leftmost(Node *n) { return n->left ? leftmost(n->left) : n->value; }"),
        ("a.rs", "struct Rect { w: i32 } impl Rect { fn new(height: i32, width: i32) -> Self { Self { w: width } } } struct Node { right: Option<Box<Node>>, left: Option<Box<Node>>, value: i32 }
            fn wide(r: Rect) -> i32 { r.w } fn leftmost(n: &Node) -> i32 { n.left.as_deref().map_or(n.value, leftmost) }"),
    ] {
        assert_full_marks(&grade(&workspace, file, source, ""));
    }
}

#[test]
fn a_starter_or_endless_recursion_throws_nothing_that_counts() {
    needs!("javac", "python3", "g++");
    let workspace = problem(
        "functions = ['int fact(int n)']",
        &[("a", "fact -1 throws\n", "")],
    );
    for (language, file) in [
        ("java", "Solution.java"),
        ("python", "a.py"),
        ("cpp", "a.cpp"),
        ("rust", "a.rs"),
    ] {
        let starter = workspace.grader(&format!("starter p {language}")).stdout;
        assert_case(&grade(&workspace, file, starter, ""), "a", "RE", "yet");
    }
    assert_case(
        &grade(
            &workspace,
            "A.java",
            "class A { static int fact(int n) { return n * fact(n - 1); } }",
            "",
        ),
        "a",
        "RE",
        "StackOverflowError",
    );
}

#[test]
fn a_record_of_lib_is_seen_from_a_package_and_without_a_typedef() {
    needs!("javac");
    let workspace = problem(
        "functions = ['int x(Spot spot)']\nrecords.Spot = '(int x)'",
        &[("a", "x [1]\n", "1\n")],
    );
    workspace
        .write(
            "problems/p/lib/Spot.java",
            "public class Spot { public int x; }",
        )
        .write("problems/p/lib/spot.h", "struct Spot { int x; };");
    assert_full_marks(&grade(
        &workspace,
        "A.java",
        "package hw; class A { static int x(Spot spot) { return spot.x; } }",
        "",
    ));
    let starter = workspace.grader("starter p c").stdout;
    assert_full_marks(&grade(
        &workspace,
        "a.c",
        starter.replace("abort()", "return spot.x"),
        "",
    ));
}

#[test]
fn a_helper_that_was_never_defined_is_blamed_on_what_stopped_the_import() {
    needs!("python3");
    let workspace = problem(
        "functions = ['int twice(int n)']",
        &[("a", "twice 2\n", "4\n"), ("b", "twice -1 throws\n", "")],
    );
    let calling = |helper: &str| {
        let source = format!("def twice(n): return {helper}(n)\ndouble = eval(input())");
        grade(&workspace, "a.py", source, "")
    };
    let stopped = calling("double");
    for name in ["a", "b"] {
        assert_case(
            &stopped,
            name,
            "RE",
            "A statement had failed at import: EOFError",
        );
        assert_case(&stopped, name, "RE", "a.py:2");
    }
    let misspelt = calling("duoble");
    assert_case(&misspelt, "a", "RE", "NameError: name 'duoble'");
    assert!(!misspelt.to_string().contains("failed at import"));
}

#[test]
fn a_failed_statement_is_blamed_only_for_the_functions_that_it_would_define() {
    needs!("python3");
    let workspace = problem(
        "functions = ['int one()', 'int two()']",
        &[("a", "one\ntwo\n", "1\n2\n")],
    );
    let ending_with = |rest: &str| {
        let source = format!("def one(): return 1\nif True:\n raise SystemExit\n {rest}");
        grade(&workspace, "a.py", source, "")
    };
    assert_case(&ending_with(""), "a", "RE", "missing function");
    let below = ending_with("def two(): return 2");
    assert_eq!(case(&below, "a")["hint"], "SystemExit at a.py:3");
}

#[test]
fn a_python_number_of_any_class_is_right_if_it_equals_the_answer() {
    needs!("python3");
    let workspace = problem(
        "functions = ['long whole()', 'double[] parts()']",
        &[("a", "whole\nparts\n", "100000000000000000\n[1.5,2.0]\n")],
    );
    for (whole, parts, verdict) in [
        ("Fraction(10**17)", "Fraction(3, 2), Fraction(2)", "AC"),
        ("Decimal(10**17)", "Decimal('1.50'), 2 + 0j", "AC"),
        ("10**17 + Fraction(1, 2)", "1.5, 2", "WA"),
        ("Decimal('NaN')", "1.5, 2", "WA"),
        ("10**17", "1.5, 2 + 1j", "WA"),
    ] {
        let source = format!(
            "from decimal import Decimal\nfrom fractions import Fraction\ndef whole(): return {whole}\ndef parts(): return {parts}"
        );
        assert_case(&grade(&workspace, "a.py", source, ""), "a", verdict, "");
    }
}

#[test]
fn a_python_import_goes_on_after_a_statement_that_fails() {
    needs!("python3");
    let workspace = problem(
        "functions = ['int one()', 'int two()']",
        &[("a", "one\ntwo\n", "1\n2\n")],
    );
    let right = "def two(): return 2";
    for (rest, verdict) in [
        (format!("input()\n{right}"), "AC"),
        (
            format!("def two(): return 0\nn = input()\nprint(n)\n{right}"),
            "AC",
        ),
        (
            format!("{right}\nprint(\n input())\ndef two(): return 0"),
            "WA",
        ),
        (
            "def two(): return TWO\nraise SystemExit\nTWO = 2".into(),
            "AC",
        ),
        (
            "input()\n@(lambda f: f)\ndef two() -> Later: return 2".into(),
            "AC",
        ),
        (
            format!("input()\nwhile True:\n try: input(); break\n except EOFError: pass\n{right}"),
            "AC",
        ),
    ] {
        let source = format!("from __future__ import annotations\ndef one(): return 1\n{rest}");
        assert_case(&grade(&workspace, "a.py", source, ""), "a", verdict, "");
    }
    let first = format!("name = input()\ndef one(): return 1\n{right}");
    assert_full_marks(&grade(&workspace, "a.py", first, ""));
}

#[test]
fn points_that_a_setting_may_have_cost_are_a_question() {
    needs!("python3");
    let third = problem(
        "functions = ['double part(int n)']",
        &[("a", "part 3\n", "0.3\n")],
    );
    let score = |body: &str| grade(&third, "a.py", format!("def part(n): return {body}"), "");
    assert_full_marks(&score("n / 10"));
    assert_eq!(score("0.31")["score"], 0);
    assert_eq!(score("n * 0.1")["questions"][0]["kind"], "problem-setting");
    let manifest = third.read("problems/p/problem.toml");
    third.write(
        "problems/p/problem.toml",
        format!("checker = 'exact'\n{manifest}"),
    );
    assert_eq!(score("n * 0.1")["score"], 0);

    let reserved = problem(
        "functions = ['int pass(int n)']",
        &[("a", "pass 3\n", "3\n")],
    );
    let result = grade(&reserved, "a.py", "def pass_on(n): return n", "");
    assert_eq!(
        result["questions"][0]["kind"], "problem-setting",
        "{result:#}"
    );
}

#[test]
fn an_exception_that_only_other_languages_have_is_a_question() {
    needs!("python3");
    for (names, body, is_question) in [
        ("NoSuchElementException", "[].pop()", true),
        ("NoSuchElementException", "0", false),
        ("NoSuchElementException KeyError", "[].pop()", false),
        ("EmptyError", "[].pop()", false),
    ] {
        let calls = format!("pop throws {names}\n");
        let workspace = problem("functions = ['int pop()']", &[("a", &calls, "")]);
        let result = grade(&workspace, "a.py", format!("def pop(): return {body}"), "");
        assert_case(&result, "a", "WA", "");
        assert_eq!(result["score"].is_null(), is_question, "{result:#}");
    }
}
