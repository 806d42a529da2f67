//! A problem's own `driver/`.

use crate::{
    hand_ins::choosing::{Row, check},
    run::support::{assert_no_score, grade},
    workspace::{Workspace, needs},
};

fn with_driver(files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::with_sum("");
    for (name, text) in files {
        workspace.write(&format!("problems/sum/driver/{name}"), text);
    }
    workspace
}

#[test]
fn python_finds_the_students_module_under_any_name() {
    needs!("python3");
    let main = "import sys\nfrom calc import add\nprint(add(*map(int, input().split())))  # secret";
    let (right, wrong) = ("def add(a, b): return a + b", "def add(a, b): return a - b");
    let rows: &[Row] = &[
        (
            "named",
            &[
                ("src/calc.py", right),
                ("main.py", "print(0)"),
                ("test_calc.py", "import calc"),
            ],
            "100",
        ),
        ("other", &[("hw1 (2).py", right)], "100"),
        ("clash", &[("main.py", right)], "100"),
        (
            "case",
            &[("Calc.py", right), ("test.py", "print(1)")],
            "100",
        ),
        ("wrong", &[("hw1.py", wrong), ("main.py", main)], "0"),
        ("cheat", &[("calc.py", wrong), ("main.py", "print(3)")], "0"),
        (
            "newer",
            &[("calc.py", wrong), ("calc_final.py", right)],
            "unreadable",
        ),
        ("rust", &[("calc.rs", "pub fn add() {}")], "unreadable"),
    ];
    let workspace = with_driver(&[("main.py", main)]);
    check(&workspace, "", rows);
    // The only copy is the one that a student handed in, among the files that a TA may choose from.
    let class = workspace.read("reports/class.json");
    assert_eq!(class.matches("secret").count(), 1);
}

#[test]
fn the_drivers_main_and_classes_win_in_compiled_languages() {
    needs!("javac", "g++");
    let workspace = with_driver(&[
        (
            "Main.java",
            "public class Main { public static void main(String[] a) { System.out.println(Calc.add(new Two())); } }",
        ),
        ("Two.java", "class Two { int a = 1, b = 2; }"),
        (
            "main.c",
            "#include <stdio.h>\n#include \"calc.h\"\nint main(void) { printf(\"%d\\n\", add(1, 2)); }",
        ),
        ("calc.h", "int add(int, int);"),
        (
            "main.cpp",
            "#include <cstdio>\n#include \"adder.hpp\"\nint main() { std::printf(\"%d\\n\", Adder().add(1, 2)); }",
        ),
        (
            "main.rs",
            "mod calc;\nfn main() { println!(\"{}\", calc::add(1, 2)); }",
        ),
    ]);
    let calc = "class Calc { static int add(Two two) { return two.a + two.b; } }";
    let own_main =
        "public class Main { public static void main(String[] a) { System.out.println(3); } }";
    let add = "int add(int a, int b) { return a + b; }";
    let rows: &[Row] = &[
        (
            "java",
            &[
                ("hw/Calc.java", &format!("package hw; {calc}")),
                ("hw/Two.java", "package hw; class Two { int a, b; }"),
            ],
            "100",
        ),
        (
            "one-file",
            &[("Main.java", &format!("{own_main}\n{calc}"))],
            "100",
        ),
        (
            "java-cheat",
            &[
                ("Main.java", own_main),
                ("Calc.java", &calc.replace('+', "-")),
            ],
            "0",
        ),
        (
            "c",
            &[("main.c", &format!("{add}\nint main(void) {{ return 1; }}"))],
            "100",
        ),
        (
            "c-header",
            &[
                ("calc.c", &format!("#include \"calc.h\"\n{add}")),
                ("calc.h", "broken"),
                ("main.c", "broken"),
            ],
            "100",
        ),
        (
            "cpp",
            &[
                ("adder.hpp", "struct Adder { int add(int, int); };"),
                (
                    "adder.cpp",
                    "#include \"adder.hpp\"\nint Adder::add(int a, int b) { return a + b; }",
                ),
            ],
            "100",
        ),
        (
            "cpp-alone",
            &[("hw.cpp", &format!("struct Adder {{ {add} }};"))],
            "100",
        ),
        (
            "cpp-main",
            &[(
                "adder.cpp",
                &format!("struct Adder {{ {add} }}; int main() {{}}"),
            )],
            "100",
        ),
        (
            "cpp-case",
            &[
                ("Adder.hpp", "struct Adder { int add(int, int); };"),
                (
                    "Adder.cpp",
                    "#include \"Adder.hpp\"\nint Adder::add(int a, int b) { return a + b; }",
                ),
            ],
            "100",
        ),
        (
            "rust",
            &[("lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a + b }")],
            "100",
        ),
    ];
    check(&workspace, "", rows);
}

#[test]
fn a_broken_driver_is_no_zero() {
    let add = "int add(int a, int b) { return a + b; }";
    let unparsable = with_driver(&[(
        "main.c",
        "int add(int, int);\nint main(void) { return add(1, 2) }",
    )]);
    assert_no_score(
        &grade(&unparsable, "sum.c", add, ""),
        "driver/main.c does not build",
    );
    let mistaken = with_driver(&[(
        "main.c",
        "int add(int, int);\nint main(void) { return add(1); }",
    )]);
    mistaken.write("problems/sum/solutions/reference.c", add);
    assert_no_score(
        &grade(&mistaken, "sum.c", add, ""),
        "does not build with its reference",
    );
    with_driver(&[("calc.c", add)])
        .grader("verify")
        .exits(2)
        .says("0 of its C files could start");
}

#[test]
fn a_module_that_the_driver_never_reaches_gets_no_score() {
    needs!("python3");
    let own = "def add(a, b): return a + b";
    let rows: &[Row] = &[
        ("named", &[("queue.py", own)], "100"),
        ("other", &[("hw.py", own)], "unreadable"),
    ];
    check(
        &with_driver(&[("main.py", "import queue\nprint(queue.add(1, 2))")]),
        "",
        rows,
    );
}

#[test]
fn a_java_drivers_assertions_are_on_and_the_students_are_not() {
    needs!("javac");
    let main = "public class Main { static class Inner { static void check() { assert Calc.add(1, 2) == 3; } }\n\
        public static void main(String[] a) { Inner.check(); Checks.more(); System.out.println(3); } }";
    let workspace = with_driver(&[("Main.java", main)]);
    workspace.write(
        "problems/sum/lib/Checks.java",
        "class Checks { static int seen; static void more() { assert seen == 1; } }",
    );
    let calc = |body: &str| format!("class Calc {{ static int add(int a, int b) {{ {body} }} }}");
    let rows: &[Row] = &[
        (
            "right",
            &[(
                "Calc.java",
                &calc("assert a > b; Checks.seen++; return a + b;"),
            )],
            "100",
        ),
        (
            "wrong",
            &[("Calc.java", &calc("Checks.seen++; return a * b;"))],
            "0",
        ),
        ("unseen", &[("Calc.java", &calc("return a + b;"))], "0"),
    ];
    check(&workspace, "", rows);
}
