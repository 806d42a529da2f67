//! Tests of which problem a file is for, and of which files make up its program.

use super::*;

#[test]
fn a_file_goes_to_the_problem_that_it_names() {
    Course::with(&[PRODUCT, SUM]).check(&[
        (
            &[("HW1_Sum.sol.c", C_MAIN), ("product-1.c", C_OTHER)],
            "product-1.c; HW1_Sum.sol.c",
        ),
        (
            &[("sum/a.c", C_MAIN), ("product/src/b.c", C_OTHER)],
            "b.c; a.c",
        ),
        (&[("sum.c", C_MAIN), ("report.pdf", "")], "missing; sum.c"),
        (
            &[("sum.c", C_MAIN), ("hw2.c", C_OTHER)],
            "ask; hw2.c! | sum.c",
        ),
        (&[("sum_and_product.c", C_MAIN)], "ask; ask"),
        (
            &[("sum.c", C_MAIN), ("rest.RAR", "")],
            "ask; sum.c +rest.RAR?",
        ),
        (&[("sum.c", C_MAIN), ("product.docx", "")], "ask; sum.c"),
        (
            &[("sum.py", PY_MAIN), ("test_it.py", "import unittest, sum")],
            "missing; sum.py",
        ),
    ]);
}

#[test]
fn every_file_that_could_be_the_main_one_is_offered() {
    Course::with(&[SUM]).check(&[
        (
            &[("sum.c", C_OTHER), ("sum-1.c", C_MAIN)],
            "sum.c! | sum-1.c!",
        ),
        (
            &[("sum.c", C_MAIN), ("sum.py", PY_MAIN)],
            "sum.c! | sum.py!",
        ),
        (&[("sum.c", C_MAIN), ("backup/sum.c", C_MAIN)], "sum.c"),
        (&[("a.py", PY_MAIN), ("__init__.py", "")], "a.py"),
        (
            &[("a.py", PY_MAIN), ("test.py", PY_OTHER)],
            "a.py! | test.py!",
        ),
        (
            &[("a.py", PY_MAIN), ("test_a.py", "import a\nprint(a)")],
            "a.py | (test_a.py a.py!)",
        ),
        (
            &[("sum.py", PY_MAIN), ("main.py", "print('Hi')")],
            "sum.py | (main.py!)",
        ),
        (&[("util.c", "int one;"), ("work.7z", "")], "ask"),
        (&[(".work/main.c", C_MAIN)], "ask"),
    ]);
}

#[test]
fn c_takes_what_is_included_and_what_links() {
    let (main, header) = (("m.c", C_CALLER), ("add.h", C_HEADER));
    let test = "#include \"add.h\"\nvoid check() { assert(add(1, 2) == 3); }";
    Course::with(&[SUM]).check(&[
        (
            &[main, header, ("add.c", C_ADD), ("test_add.c", test)],
            "m.c add.c add.h",
        ),
        (
            &[main, ("add-1.h", C_HEADER), ("add-1.c", C_ADD)],
            "m.c add-1.c add.h",
        ),
        (
            &[
                ("src/m.c", C_CALLER),
                ("include/add.h", C_HEADER),
                ("lib/add.c", C_ADD),
            ],
            "src/m.c lib/add.c add.h",
        ),
        (
            &[main, header, ("add.c", C_ADD), ("old/add.c", C_OLD_ADD)],
            "m.c add.c add.h?",
        ),
        (
            &[main, header, ("v1/add.c", C_OLD_ADD), ("v2/add.c", C_ADD)],
            "ask",
        ),
        (
            &[main, header, ("src/add.c", C_ADD), ("add_old.c", C_OLD_ADD)],
            "m.c add.h add_old.c?!",
        ),
        (&[("sum.c", C_MAIN), ("old.c", C_ADD)], "sum.c"),
        (
            &[
                main,
                header,
                (
                    "add.c",
                    &format!("{C_ADD}\n#ifdef TEST\nint main() {{}}\n#endif\n"),
                ),
            ],
            "m.c add.c add.h",
        ),
    ]);
}

#[test]
fn python_takes_what_is_imported_loaded_or_started() {
    let main = ("sum.py", PY_CALLER);
    Course::with(&[SUM]).check(&[
        (
            &[
                ("hw/sum.py", PY_CALLER),
                ("hw/util.py", PY_OLD_ADD),
                ("util.py", PY_ADD),
            ],
            "sum.py util.py?!",
        ),
        (&[main, ("util-1.py", PY_ADD)], "sum.py util.py"),
        (&[main, ("lib/util.py", PY_ADD)], "sum.py util.py"),
        (
            &[
                ("sum.py", "from lib import util\ninput()"),
                ("lib/util.py", PY_ADD),
            ],
            "sum.py lib/util.py",
        ),
        (
            &[main, ("v1/util.py", PY_OLD_ADD), ("v2/util.py", PY_ADD)],
            "ask",
        ),
        (
            &[
                ("sum.py", "input(); subprocess.run(['python3', 'job.py'])"),
                ("job.py", PY_ADD),
            ],
            "sum.py job.py",
        ),
        (
            &[
                ("sum.py", "importlib.import_module('plugins.' + input())"),
                ("plugins/a.py", PY_ADD),
            ],
            "sum.py plugins/a.py",
        ),
        (
            &[("sum.py", "print(input() == 'util')"), ("util.py", PY_ADD)],
            "sum.py",
        ),
        (
            &[("main.py", "print('Hi')"), (".venv/sum.py", PY_MAIN)],
            "main.py?",
        ),
        (
            &[
                ("sum.py", "from .util import add\ninput()"),
                ("util.py", PY_ADD),
            ],
            "sum.py util.py?",
        ),
        (
            &[("sum.py", "input(open('w.txt'))"), ("w.txt", "3")],
            "sum.py +w.txt",
        ),
    ]);
}

#[test]
fn a_class_is_found_by_what_declares_it() {
    let (calc, util) = (("Calc.java", JAVA_CALC), ("Util.java", JAVA_UTIL));
    let test = "import org.junit.Test; class CalcTest { Calc calc; }";
    Course::with(&[CALC_CLASS, SUM]).check(&[
        (
            &[("hw.java", JAVA_CALC), util, ("CalcTest.java", test)],
            "hw.java Util.java; missing",
        ),
        (
            &[calc, util, ("UtilNew.java", JAVA_OLD_UTIL)],
            "ask; missing",
        ),
        (
            &[
                ("Calc.java", "class Calc { String name = \"Util\"; }"),
                util,
            ],
            "Calc.java; ask",
        ),
        (&[("sum.java", JAVA_CALC), util], "sum.java Util.java; ask"),
        (
            &[
                ("Calc.h", "class Calc { public: int add(int, int); };"),
                (
                    "Calc.cpp",
                    "#include \"Calc.h\"\nint Calc::add(int, int) {}",
                ),
            ],
            "Calc.h Calc.cpp; missing",
        ),
    ]);
}

#[test]
fn a_driver_gets_the_module_that_it_imports() {
    Course::with(&[SUM, &[("problems/sum/driver/main.py", PY_CALLER)]]).check(&[
        (
            &[("src/util.py", PY_ADD), ("main.py", "print(0)")],
            "util.py",
        ),
        (&[("hw.py", PY_ADD), ("main.py", PY_CALLER)], "hw.py"),
        (
            &[("util.py", PY_OLD_ADD), ("final.py", PY_ADD)],
            "util.py | (final.py!)",
        ),
        (&[("util.rs", "pub fn add() {}")], "ask"),
    ]);
}

#[test]
fn the_named_files_are_graded() {
    let course = Course::with(&[SUM]);
    let files = &[
        ("a.py", PY_CALLER),
        ("b.py", PY_OTHER),
        ("v1/util.py", PY_OLD_ADD),
        ("v2/util.py", PY_ADD),
    ];
    for (named, expected) in [
        ("b.py", "b.py"),
        ("a.py", "ask"),
        ("a.py; v2/util.py", "a.py util.py"),
        ("b.py; v2/util.py", "ask"),
    ] {
        let named = Named {
            problem: "sum",
            files: named,
        };
        assert_eq!(described(&course.works(files, &[named])[0]), expected);
    }
}

#[test]
fn a_language_without_a_grammar_takes_the_files_that_are_named() {
    let ocaml: Files = &[("languages/ocaml.toml", "extensions = ['ml']\nrun = ['./a']")];
    let (main, utils) = (
        ("sum.ml", "Io.print (Utils.add 1 2)"),
        ("utils.ml", "let add = Io.plus"),
    );
    let io = ("io.ml", "let print = print_int");
    Course::with(&[SUM, ocaml]).check(&[
        (&[main, utils], "sum.ml utils.ml | (utils.ml)"),
        (
            &[main, utils, io],
            "sum.ml utils.ml io.ml | (io.ml) | (utils.ml io.ml)",
        ),
    ]);
}
