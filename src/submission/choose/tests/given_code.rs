//! Tests that code which was handed out is never graded in place of the student's, but completes a program that lacks
//! it.

use super::*;

#[test]
fn given_code_never_stands_in_for_the_students_file() {
    let demo = ("examples/demo.py", PY_MAIN);
    let (stub, caller) = (("sum.py", "print(input())"), ("main.py", PY_CALLER));
    let stub_helper = ("util.py", "def add(a, b): pass");
    let starter: Files = &[
        ("problems/sum/starter/examples/demo.py", demo.1),
        ("problems/sum/starter/sum.py", stub.1),
        ("problems/sum/starter/main.py", caller.1),
        ("problems/sum/starter/util.py", stub_helper.1),
    ];
    let edited = &format!("{PY_MAIN}\nprint()");
    let commented = &format!("# By me\n{PY_MAIN}");
    Course::with(&[SUM, starter]).check(&[
        (&[demo, ("sum.py", PY_OTHER)], "sum.py"),
        (&[("a.py", commented), ("b.py", PY_OTHER)], "b.py"),
        (&[demo, ("sum.py", "# To do")], "sum.py"),
        (&[demo, ("sum.py", "print(input()")], "sum.py"),
        (&[demo, stub, ("mine.py", PY_OTHER)], "mine.py"),
        (&[demo, stub], "missing"),
        (
            &[(demo.0, edited), ("sum.py", PY_OTHER)],
            "sum.py! | demo.py!",
        ),
        (&[demo], "demo.py!"),
        (&[stub, ("sum.ipynb", "{}")], "ask"),
        (&[stub, ("homework.docx", "")], "ask"),
        (&[demo, stub, ("photo.jpg", "")], "ask"),
        (&[stub, ("notes.py", PY_ADD)], "notes.py?"),
        (&[demo, caller, ("util.py", PY_ADD)], "main.py util.py"),
        (
            &[caller, stub_helper, ("util (1).py", PY_ADD)],
            "main.py util.py",
        ),
        (&[caller, stub_helper, ("src/util.py", PY_ADD)], "util.py?"),
        (
            &[caller, ("util.py", PY_ADD), ("sum.py", PY_OTHER)],
            "sum.py | main.py util.py!",
        ),
        (
            &[
                ("a.py", "import util\ninput()"),
                stub_helper,
                ("src/util.py", PY_ADD),
            ],
            "a.py util.py?!",
        ),
    ]);
}

#[test]
fn a_given_helper_in_c_does_not_fill_in_for_the_students() {
    let (main, header) = (("m.c", C_CALLER), ("add.h", C_HEADER));
    let demo = ("examples/demo.c", C_ADD);
    let starter: Files = &[
        ("problems/sum/starter/m.c", main.1),
        ("problems/sum/starter/examples/demo.c", demo.1),
    ];
    let (own_main, misspelt) = (
        &format!("int x;\n{C_CALLER}"),
        "int ad(int a) { return a; }",
    );
    Course::with(&[SUM, starter]).check(&[
        (
            &[main, header, demo, ("add.c", C_OLD_ADD)],
            "m.c add.c add.h",
        ),
        (
            &[("m.c", own_main), header, demo, ("add.c", misspelt)],
            "m.c add.h examples/demo.c?!",
        ),
    ]);
}

#[test]
fn a_suite_is_run_on_the_students_version_of_a_given_file() {
    let (stub, demo) = (
        ("calc.py", "def add(a, b): pass"),
        ("examples/calc.py", PY_ADD),
    );
    let starter: Files = &[
        ("problems/calc/starter/calc.py", stub.1),
        ("problems/calc/starter/examples/calc.py", demo.1),
    ];
    let course = Course::with(&[CALC_SUITE, starter]);
    for (files, text) in [
        ([demo, ("calc.py", PY_OLD_ADD)], PY_OLD_ADD),
        ([demo, ("calc.py", "")], ""),
        ([stub, ("mine.py", PY_OLD_ADD)], PY_OLD_ADD),
    ] {
        match &course.works(&files, &[])[0] {
            Work::Program(program) => assert_eq!(program.files[0].text, text),
            other => panic!("{other:?}"),
        }
    }
    course.check(&[(&[stub, demo], "missing"), (&[demo], "calc.py!")]);
}

#[test]
fn the_starter_supplies_a_file_that_only_the_tests_import() {
    let more: Files = &[
        (
            "problems/calc/suite/test_tax.py",
            "import unittest, tax\nclass T(unittest.TestCase):\n  def test_rate(self): tax.rate()",
        ),
        (
            "problems/calc/solutions/reference/tax.py",
            "def rate(): return 1",
        ),
        ("problems/calc/starter/tax.py", "def rate(): pass"),
    ];
    Course::with(&[CALC_SUITE, more]).check(&[(&[("calc.py", PY_ADD)], "calc.py tax.py")]);
}
