//! Code that builds in the student's own layout gets its score, or a question.

use super::asked;
use crate::{
    hand_ins::kit::{printing, sum_and_product},
    suites::{Class, hand_in, with_suite},
    workspace::{Workspace, has, needs},
};

const HEADER: &str = "int add(int, int);\nint twice(int);\n";

fn unit(header: &str) -> String {
    format!("#include \"{header}\"\nint add(int a, int b) {{ return a + b; }}\n")
}

fn score(workspace: &Workspace, student: &str) -> serde_json::Value {
    let class = workspace.json("reports/class.json");
    crate::workspace::result(&class, student, "sum")["score"].clone()
}

#[test]
fn an_include_finds_its_header_under_a_suite() {
    needs!("make");
    let test = "#include <stdio.h>\n#include \"calc.h\"\nint main() { printf(\"1..1\\n%sok 1 - adds\\n\", add(1, 2) == 3 ? \"\" : \"not \"); }";
    let workspace = with_suite(
        "[suite]\nbuild = 'gcc test.c calc.c -o test'\nrun = ['./test']\nresults = 'tap'",
        &[("test.c", test)],
        &[("calc.c", &unit("calc.h")), ("calc.h", HEADER)],
    );
    let files = [
        ("src/calc.c", &*unit("../include/calc.h")),
        ("include/calc.h", HEADER),
    ];
    hand_in(&workspace, "folders", &files);
    workspace.write("problems/calc/lib/calc.h", HEADER);
    hand_in(&workspace, "lone", &[("calc.c", &unit("calc.h"))]);
    Class::of(&workspace)
        .scores("folders", 100)
        .scores("lone", 100);
}

#[test]
fn an_include_finds_its_header_without_folders_and_in_any_letter_case() {
    let workspace = Workspace::with_sum("");
    for (student, header) in [("flat", "../include/calc.h"), ("windows", "Calc.h")] {
        let main = format!("#include \"{header}\"\n{}", printing("add(a, b)"));
        let files = [
            ("main.c", &*main),
            ("calc.c", &unit(header)),
            ("calc.h", HEADER),
        ];
        hand_in(&workspace, student, &files);
    }
    workspace.grader("batch").exits(0);
    assert_eq!(
        [score(&workspace, "flat"), score(&workspace, "windows")],
        [100, 100]
    );
}

#[test]
fn a_driver_takes_nothing_of_the_students_away_unasked() {
    let workspace = Workspace::with_sum("");
    let main = format!("#include \"calc.h\"\n{}", printing("add(a, b) + twice(0)"));
    workspace
        .write("problems/sum/driver/main.c", main)
        .write("problems/sum/driver/calc.h", HEADER);
    let twice = "int twice(int a) { return 2 * a; }\n";
    let whole = unit("../include/calc.h") + twice;
    hand_in(
        &workspace,
        "folders",
        &[("src/calc.c", &whole), ("include/calc.h", HEADER)],
    );
    let with_macro = unit("calc.h") + "int twice(int a) { return TWO * a; }";
    let header = format!("#define TWO 2\n{HEADER}");
    hand_in(
        &workspace,
        "macro",
        &[("calc.c", &with_macro), ("calc.h", &header)],
    );
    let caller = unit("calc.h") + "int two(void);\nint twice(int a) { return two() * a; }";
    let files = [
        ("calc.c", &*caller),
        ("main.c", "int two(void) { return 2; }\nint main() {}"),
    ];
    hand_in(&workspace, "spread", &files);
    workspace.grader("batch").exits(0);
    assert_eq!(score(&workspace, "folders"), 100);
    assert_eq!(asked(&workspace), "macro which-file, spread which-file");
}

#[test]
fn a_draft_that_the_preprocessor_leaves_out_hides_no_function() {
    let workspace = Workspace::new();
    workspace
        .write(
            "problems/sum/problem.toml",
            "[interface]\nfunctions = ['int add(int a, int b)']",
        )
        .case("sum/tier1/a", "add 1 2\n", "3\n");
    let code =
        "#if 0\nint add(int a) { return a; }\n#endif\nint add(int a, int b) { return a + b; }\n";
    hand_in(&workspace, "draft", &[("sum.c", code)]);
    workspace.grader("batch").exits(0);
    assert_eq!(score(&workspace, "draft"), 100);
}

#[test]
fn java_that_needs_its_own_packages_gets_no_0_under_a_suite() {
    if !has("JUnit", "command -v javac && ls /usr/share/java/junit4.jar") {
        return;
    }
    let test = "public class CalcTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(3, Calc.add(1, 2)); } }";
    let calc = |opening: &str, sum: &str| {
        format!(
            "{opening}\npublic class Calc {{ public static int add(int a, int b) {{ return {sum}; }} }}"
        )
    };
    let workspace = with_suite(
        "",
        &[("CalcTest.java", test)],
        &[("Calc.java", &calc("", "a + b"))],
    );
    let util =
        |package| format!("package {package};\npublic class Util {{ public static int ZERO; }}");
    for (student, opening, sum, package) in [
        ("named", "package hw;", "a + b + hw.Util.ZERO", "hw"),
        (
            "two",
            "package hw.model; import hw.util.Util;",
            "a + b + Util.ZERO",
            "hw.util",
        ),
        ("typo", "package hw;", "a + b + Util.ZERO +", "hw"),
    ] {
        let files = [
            ("Calc.java", &*calc(opening, sum)),
            ("Util.java", &util(package)),
        ];
        hand_in(&workspace, student, &files);
    }
    Class::of(&workspace).scores("typo", 0);
    assert_eq!(asked(&workspace), "named layout, two layout");
}

#[test]
fn python_finds_what_it_found_in_an_ide_or_on_windows() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    let adds = "\nprint(sum(map(int, input().split())))";
    let main = format!("from src.util import zero{adds}");
    hand_in(
        &workspace,
        "package",
        &[("hw/src/main.py", &main), ("hw/src/util.py", "zero = 0")],
    );
    let main = format!("open('head.txt'), open('data\\\\Rows.txt'){adds}");
    hand_in(
        &workspace,
        "windows",
        &[("main.py", &main), ("Head.TXT", ""), ("data/rows.txt", "")],
    );
    workspace.grader("batch").exits(0);
    assert_eq!(
        [score(&workspace, "package"), score(&workspace, "windows")],
        [100, 100]
    );
}

#[test]
fn a_file_of_the_starter_that_was_not_handed_back_costs_nothing_unasked() {
    needs!("python3");
    for (manifest, question) in [("", ""), ("hand_in = ['util.py']", "a which-file")] {
        let workspace = Workspace::with_sum(manifest);
        workspace
            .write(
                "problems/sum/starter/main.py",
                "import util\nprint(util.add(*map(int, input().split())))",
            )
            .write("problems/sum/starter/util.py", "def add(a, b): pass")
            .write("submissions/a/util.py", "def add(a, b): return a + b");
        workspace.grader("batch").exits(0);
        assert_eq!(asked(&workspace), question);
        assert_eq!(score(&workspace, "a") == 100, question.is_empty());
        let is_told = workspace
            .read("reports/index.html")
            .contains("taken from the starter: main.py");
        assert_eq!(is_told, question.is_empty());
    }
}

#[test]
fn a_cargo_project_that_does_not_build_here_gets_no_0() {
    needs!("rustc");
    let workspace = Workspace::with_sum("");
    let main = "fn main() { println!(\"{}\", hw::three()); }";
    hand_in(
        &workspace,
        "library",
        &[
            ("src/main.rs", main),
            ("src/lib.rs", "pub fn three() -> i32 { 3 }"),
        ],
    );
    let chain = "fn main() { if let Some(a) = Some(3) && a > 0 { println!(\"{a}\"); } }";
    hand_in(&workspace, "newer", &[("src/main.rs", chain)]);
    hand_in(
        &workspace,
        "typo",
        &[("src/main.rs", "fn main() { three }")],
    );
    workspace.grader("batch").exits(0);
    assert_eq!(asked(&workspace), "library which-file, newer layout");
}

#[test]
fn a_loop_that_asks_for_input_until_it_gets_some_stops_no_import() {
    needs!("python3");
    let workspace = Workspace::new();
    let code = "while True:\n    try:\n        int(input())\n        break\n    except:\n        print('again')\ndef add(a, b): return a + b\n";
    workspace
        .write(
            "problems/sum/problem.toml",
            "[interface]\nfunctions = ['int add(int a, int b)']",
        )
        .case("sum/tier1/a", "add 1 2\n", "3\n")
        .write("submissions/menu.py", code)
        .grader("batch")
        .exits(0);
    assert_eq!(score(&workspace, "menu"), 100);
}

#[test]
fn a_suite_gives_code_the_files_whose_names_it_makes_as_it_runs() {
    needs!("python3");
    let test = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_add(self): assert calc.add(1, 2) == 3\n";
    let workspace = with_suite(
        "",
        &[("test_calc.py", test)],
        &[("calc.py", "def add(a, b): return a + b")],
    );
    workspace.write("problems/calc/starter/three.dat", "3");
    let reads = |name| format!("def add(a, b): return int(open({name}).read())");
    hand_in(
        &workspace,
        "format",
        &[("calc.py", &reads("'%s.txt' % b")), ("2.txt", "3")],
    );
    let loads =
        "import importlib\ndef add(a, b): return importlib.import_module('part_' + str(b)).SUM";
    hand_in(
        &workspace,
        "module",
        &[("calc.py", loads), ("part_2.py", "SUM = 3")],
    );
    hand_in(&workspace, "starter", &[("calc.py", &reads("'three.dat'"))]);
    Class::of(&workspace)
        .scores("format", 100)
        .scores("module", 100)
        .scores("starter", 100);
}

#[test]
fn a_file_of_the_starter_stands_in_for_no_renamed_one_and_yields_to_no_demo() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    let main = format!("int add(int, int);\n{}", printing("add(a, b)"));
    for (name, text) in [
        (
            "main.py",
            "import util\nprint(util.add(*map(int, input().split())))",
        ),
        ("util.py", "def add(a, b): pass"),
        ("main.c", &main),
    ] {
        workspace.write(&format!("problems/sum/starter/{name}"), text);
    }
    let adds = "def add(a, b): return a + b";
    hand_in(&workspace, "alone", &[("mine.py", adds)]);
    let edited = "import util\nprint(util.add(*[int(word) for word in input().split()]))";
    hand_in(
        &workspace,
        "ending",
        &[("main.py", edited), ("util.PY", adds)],
    );
    hand_in(
        &workspace,
        "renamed",
        &[
            ("main.py", edited),
            ("part1.py", "def plus(a, b): return a + b"),
        ],
    );
    let demo = "int add(int, int);\nint main() { return add(1, 1); }";
    hand_in(
        &workspace,
        "tried",
        &[
            ("add.c", "int add(int a, int b) { return a + b; }"),
            ("try.c", demo),
        ],
    );
    workspace.grader("batch").exits(0);
    assert_eq!(score(&workspace, "tried"), 100);
    for student in ["alone", "ending", "renamed"] {
        assert_ne!(score(&workspace, student), 0, "{student}");
    }
}

#[test]
fn a_class_that_does_not_compile_costs_no_test_of_another() {
    if !has("JUnit", "command -v javac && ls /usr/share/java/junit4.jar") {
        return;
    }
    let test = |class| {
        format!(
            "public class {class}Test {{ @org.junit.Test public void one() {{ org.junit.Assert.assertEquals(1, {class}.one()); }} }}"
        )
    };
    let class =
        |name, body| format!("public class {name} {{ static int one() {{ return {body}; }} }}");
    let (first, second, broken) = (
        class("First", "1"),
        class("Second", "1"),
        class("Second", "1 +"),
    );
    let workspace = with_suite(
        "",
        &[
            ("FirstTest.java", &test("First")),
            ("SecondTest.java", &test("Second")),
        ],
        &[("First.java", &first), ("Second.java", &second)],
    );
    hand_in(
        &workspace,
        "half",
        &[("First.java", &first), ("Second.java", &broken)],
    );
    Class::of(&workspace)
        .gets("half", "AC CE")
        .scores("half", 50);
}

#[test]
fn an_old_output_passes_no_test_that_is_to_write_it() {
    needs!("python3");
    let test = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_save(self):\n    calc.save('out.txt')\n    assert open('out.txt').read() == '3'\n";
    let saves = "def save(path):\n  with open(path, 'w') as file: file.write('3')";
    let workspace = with_suite("", &[("test_calc.py", test)], &[("calc.py", saves)]);
    hand_in(
        &workspace,
        "stale",
        &[
            ("calc.py", "def save(path='out.txt'): pass"),
            ("out.txt", "3"),
        ],
    );
    Class::of(&workspace).scores("stale", 0);
}

#[test]
fn code_that_needs_what_the_students_machine_has_gets_no_0_unasked() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    let with_header = |name: &str| format!("#include <{name}>\n{}", printing("a + b"));
    hand_in(&workspace, "a", &[("sum.c", &with_header("windows.h"))]);
    hand_in(&workspace, "b", &[("hw.c", &with_header("windows.h"))]);
    hand_in(&workspace, "c", &[("sum.py", "import absent_package")]);
    let makefile = ("Makefile", "CFLAGS = -DZERO=0\n");
    let with_flag = printing("a + b + ZERO");
    hand_in(&workspace, "d", &[("sum.c", &with_flag), makefile]);
    hand_in(&workspace, "e", &[("sum.c", &with_flag)]);
    hand_in(&workspace, "f", &[("sum.c", &printing("a + b")), makefile]);
    let with_debugging = printing("a + b + ZERO")
        .replace("int main", "#ifndef ZERO\n#define ZERO 1\n#endif\nint main");
    hand_in(&workspace, "g", &[("sum.c", &with_debugging), makefile]);
    let plain = ("Makefile", "CFLAGS = -Wall\n");
    hand_in(&workspace, "h", &[("sum.c", &printing("a - b")), plain]);
    let line = "default layout sum windows.h";
    workspace.grader("batch").exits(0).says(line);
    let expected = "a layout, b layout, c layout, d which-file, g which-file";
    assert_eq!(asked(&workspace), expected);
    assert_eq!(score(&workspace, "e"), 0);
    assert_eq!(score(&workspace, "f"), 100);

    workspace
        .write("confirmed.txt", line)
        .grader("batch")
        .exits(0);
    assert_eq!(asked(&workspace), "c layout, d which-file, g which-file");
    assert_eq!(score(&workspace, "b"), 0);
}

#[test]
fn a_program_under_another_problems_name_leaves_that_one_without_a_0() {
    let workspace = sum_and_product();
    hand_in(&workspace, "misnamed", &[("sum.c", &printing("a * b"))]);
    hand_in(&workspace, "partial", &[("sum.c", &printing("a + b"))]);
    hand_in(
        &workspace,
        "swapped",
        &[
            ("sum.c", &printing("a * b")),
            ("product.c", &printing("a + b")),
        ],
    );
    workspace.grader("batch").exits(0);
    assert_eq!(
        asked(&workspace),
        "misnamed other-problem, swapped other-problem, swapped other-problem"
    );
}

#[test]
fn code_for_another_compiler_or_a_newer_runtime_is_a_question() {
    needs!("node");
    let workspace = Workspace::with_sum("");
    let windows = "#include <stdio.h>\nint main() { int a; scanf_s(\"%d\", &a); }";
    hand_in(&workspace, "c", &[("sum.c", windows)]);
    hand_in(
        &workspace,
        "js",
        &[("sum.js", "require('fs').readFileSync(0); Math.notYet(1)")],
    );
    hand_in(
        &workspace,
        "js-typo",
        &[(
            "sum.js",
            "require('fs').readFileSync(0); const own = {}; own.typo(1)",
        )],
    );
    workspace.grader("batch").exits(0);
    assert_eq!(asked(&workspace), "c layout, js layout");
}
