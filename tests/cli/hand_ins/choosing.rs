//! Which file is graded on which problem. Each row is a student: their files, and the outcome.

use super::kit::{batch, outcomes, printing, right, sum_and_product, wrong};
use crate::workspace::{Workspace, needs};

pub type Row<'r> = (&'r str, &'r [(&'r str, &'r str)], &'r str);

/// An outcome has a word for each problem, in the order of their names.
#[track_caller]
pub fn check(workspace: &Workspace, arguments: &str, rows: &[Row]) {
    for (student, files, _) in rows {
        for (name, content) in *files {
            workspace.write(&format!("submissions/{student}/{name}"), content);
        }
    }
    let report = batch(workspace, arguments);
    let all = outcomes(&report);
    let outcome = |student: &str| {
        all.iter()
            .filter_map(|line| line.strip_prefix(&format!("{student} ")))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let misses: Vec<_> = rows
        .iter()
        .filter(|row| outcome(row.0) != row.2)
        .map(|row| (row.0, outcome(row.0)))
        .collect();
    assert!(misses.is_empty(), "{misses:?}");
}

#[test]
fn a_zero_is_given_only_where_nothing_could_be_the_work() {
    let (sum, product) = (&right(), &printing("a * b"));
    let rows: &[Row] = &[
        (
            "names",
            &[("HW1_Sum.sol.c", sum), ("product-1.c", product)],
            "100 100",
        ),
        (
            "folders",
            &[("sum/main.c", sum), ("product/src/main.c", product)],
            "100 100",
        ),
        ("one", &[("sum.c", sum), ("report.pdf", "")], "missing 100"),
        (
            "unnamed",
            &[("sum.c", sum), ("hw2.c", product)],
            "unreadable 100",
        ),
        (
            "both",
            &[("sum_and_product.c", sum)],
            "unreadable unreadable",
        ),
        (
            "kotlin",
            &[("sum.c", sum), ("hw2.kt", "")],
            "unreadable 100",
        ),
        (
            "notepad",
            &[("sum.c", sum), ("hw2.c.txt", product)],
            "unreadable 100",
        ),
        ("rar", &[("sum.c", sum), ("rest.RAR", "")], "unreadable 100"),
        (
            "paper",
            &[("sum.c", sum), ("product.docx", "")],
            "unreadable 100",
        ),
        (
            "second",
            &[("sum.c", &wrong()), ("sum2.c", sum)],
            "unreadable unreadable",
        ),
    ];
    check(&sum_and_product(), "", rows);
}

#[test]
fn a_file_for_another_problem_is_never_graded_as_the_selected_one() {
    let rows: &[Row] = &[
        ("other", &[("product.c", &right())], "missing"),
        ("unnamed", &[("hw.c", &right())], "100"),
    ];
    check(&sum_and_product(), "--problem sum", rows);
}

#[test]
fn of_files_that_could_be_meant_only_one_that_alone_passes_gets_a_score() {
    let (right, wrong) = (&right(), &wrong());
    let rows: &[Row] = &[
        (
            "versions",
            &[("sum.c", wrong), ("sum-1.c", right)],
            "unreadable",
        ),
        (
            "both-pass",
            &[("sum.c", right), ("sum-1.c", &printing("b + a"))],
            "unreadable",
        ),
        (
            "none-passes",
            &[("sum.c", wrong), ("sum-1.c", &printing("a"))],
            "unreadable",
        ),
        (
            "languages",
            &[("sum.c", right), ("sum.py", "print(input())")],
            "unreadable",
        ),
        (
            "old-one",
            &[("sum.c", right), ("old/sum.c", wrong)],
            "unreadable",
        ),
        (
            "called-test",
            &[("test.c", right), ("old.c", wrong)],
            "unreadable",
        ),
        (
            "copies",
            &[("sum.c", right), ("backup/sum.c", right)],
            "100",
        ),
        (
            "packed",
            &[("util.c", "int one;"), ("work.7z", "")],
            "unreadable",
        ),
    ];
    check(&Workspace::with_sum(""), "", rows);
}

#[test]
fn c_helpers_are_gathered() {
    let main = &format!("#include \"add.h\"\n{}", printing("add(a, b)"));
    let header = "int add(int, int);";
    let (plus, minus) = (
        "#include \"add.h\"\nint add(int a, int b) { return a + b; }",
        "#include \"add.h\"\nint add(int a, int b) { return a - b; }",
    );
    let (inline, bad_inline) = ("#define add(a, b) a + b\n", "#define add(a, b) a - b\n");
    let test = "#include \"add.h\"\n#include <nowhere.h>\nvoid check() { assert(add(1, 2) == 3); }";
    let rows: &[Row] = &[
        (
            "flat",
            &[
                ("sum.c", main),
                ("add.h", header),
                ("add.c", plus),
                ("test_add.c", test),
            ],
            "missing 100",
        ),
        (
            "numbered",
            &[("sum-2.c", main), ("add-1.h", header), ("add-1.c", plus)],
            "missing 100",
        ),
        (
            "ide",
            &[
                ("sum/src/m.c", main),
                ("sum/include/add.h", header),
                ("sum/lib/add.c", plus),
            ],
            "missing 100",
        ),
        (
            "nearer",
            &[
                ("sum/m.c", main),
                ("sum/add.h", inline),
                ("sum/old/add.h", bad_inline),
            ],
            "missing 100",
        ),
        (
            "tied",
            &[
                ("sum/m.c", main),
                ("sum/v1/add.h", bad_inline),
                ("sum/v2/add.h", inline),
            ],
            "missing unreadable",
        ),
        (
            "apart",
            &[
                ("sum/m.c", main),
                ("sum/add.h", header),
                ("sum/add.c", plus),
                ("product/m.c", main),
                ("product/add.h", header),
                ("product/other.c", minus),
            ],
            "0 100",
        ),
    ];
    check(&sum_and_product(), "", rows);
}

#[test]
fn python_helpers_are_gathered() {
    needs!("python3");
    let whole = "print(sum(map(int, input().split())))";
    let add = "def add(a, b): return a + b";
    let calls =
        |import: &str, call: &str| format!("{import}\nprint({call}(*map(int, input().split())))");
    let rows: &[Row] = &[
        (
            "numbered",
            &[
                ("sum.py", &calls("import util", "util.add")),
                ("util-1.py", add),
            ],
            "missing 100",
        ),
        (
            "package",
            &[
                (
                    "sum.py",
                    &calls("from lib import (\n  util,\n)", "util.add"),
                ),
                ("lib/util.py", add),
            ],
            "missing 100",
        ),
        (
            "library",
            &[
                ("sum.py", add),
                ("main.py", &calls("from sum import add", "add")),
            ],
            "unreadable 100",
        ),
        (
            "tested",
            &[("sum.py", whole), ("test_it.py", "import unittest, sum")],
            "missing 100",
        ),
        (
            "borrows",
            &[("sum.py", whole), ("hw2.py", "import sum\ninput()")],
            "unreadable 100",
        ),
        (
            "lends",
            &[
                ("sum.py", &calls("from hw2 import add", "add")),
                ("hw2.py", &format!("{add}\nread = input")),
            ],
            "unreadable 100",
        ),
        (
            "benchmark",
            &[("sum/sum.py", whole), ("sum/bench.py", "import sum")],
            "missing 100",
        ),
        (
            "blank",
            &[("sum/a.py", whole), ("sum/__init__.py", "")],
            "missing 100",
        ),
        (
            "itertools",
            &[
                ("sum/a.py", "from itertools import b\nprint(b)"),
                ("sum/b.py", whole),
            ],
            "unreadable 100",
        ),
    ];
    check(&sum_and_product(), "", rows);
}

fn with_adder() -> Workspace {
    let workspace = Workspace::with_sum("");
    workspace
        .write(
            "problems/adder/problem.toml",
            "[interface]\nclass = \"Calc\"\nmethods = [\"int add(int a, int b)\"]",
        )
        .case("adder/tier1/a", "add 1 2\n", "3\n");
    workspace
}

#[test]
fn a_java_class_is_found_by_what_it_declares() {
    needs!("javac");
    let class = "public class Calc { public int add(int a, int b) { return Util.add(a, b); } }";
    let util = |sign: &str| {
        format!("class Util {{ static int add(int a, int b) {{ return a {sign} b; }} }}")
    };
    let (plus, minus) = (&util("+"), &util("-"));
    let test = "import org.junit.Test; class CalcTest { Calc calc; }";
    let rows: &[Row] = &[
        (
            "renamed",
            &[
                ("hw (1).java", class),
                ("Util-1.java", plus),
                ("CalcTest.java", test),
            ],
            "100 missing",
        ),
        (
            "tied",
            &[
                ("Calc.java", class),
                ("a/Util.java", minus),
                ("b/Util.java", plus),
            ],
            "unreadable missing",
        ),
        (
            "twice",
            &[
                ("Calc.java", class),
                ("Util.java", minus),
                ("UtilNew.java", plus),
            ],
            "unreadable missing",
        ),
        (
            "torn",
            &[("sum.java", class), ("Util.java", plus)],
            "100 unreadable",
        ),
        (
            "notepad",
            &[("adder/Calc.java.txt", class), ("adder/Util.java", plus)],
            "unreadable missing",
        ),
        ("misspelt", &[("Calc.java", "class calc {}")], "0 missing"),
    ];
    check(&with_adder(), "", rows);
}

#[test]
fn a_cpp_class_may_be_split_and_have_tests() {
    needs!("g++");
    let header = ("Calc.h", "class Calc { public: int add(int, int); };");
    let body = (
        "Calc.cpp",
        "#include \"Calc.h\"\nint Calc::add(int a, int b) { return a + b; }",
    );
    let test = (
        "calc_test.cpp",
        "#include <gtest/gtest.h>\n#include \"Calc.h\"\nTEST(A, B) {}",
    );
    let rows: &[Row] = &[
        ("split", &[header, body, test], "100 missing"),
        ("c", &[("Calc.c", "")], "unreadable missing"),
    ];
    check(&with_adder(), "", rows);
}
