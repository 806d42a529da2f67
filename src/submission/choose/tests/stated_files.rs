//! Tests of problems that list their files in `hand_in`.

use super::*;

#[test]
fn stated_files_are_taken_and_no_others() {
    let manifest = "hand_in = ['m.c', 'add.c', 'add.h', 'queries/*.sql']";
    let stated: Files = &[
        ("problems/sum/problem.toml", manifest),
        ("problems/sum/starter/add.c", C_OLD_ADD),
    ];
    let (main, header, add) = (("m.c", C_CALLER), ("add.h", C_HEADER), ("add.c", C_ADD));
    let query = ("queries/1.sql", "select 1");
    let whole = "m.c add.c add.h +queries/1.sql";
    Course::with(&[SUM, stated]).check(&[
        (&[main, header, add, query], whole),
        (
            &[main, header, add, query, ("sum.c", C_MAIN), ("w.txt", "")],
            whole,
        ),
        (&[main, header, ("add-1.c", C_ADD), query], whole),
        (
            &[
                main,
                header,
                ("add.c", C_OLD_ADD),
                ("src/add.c", C_ADD),
                query,
            ],
            whole,
        ),
        (
            &[("hw/m.c", C_MAIN), ("hw/queries/1.sql", "1")],
            "m.c +queries/1.sql",
        ),
        (&[main, header, add], "m.c add.c add.h"),
        (
            &[main, header, add, ("1.sql", "select 1")],
            "m.c add.c add.h?",
        ),
        (&[main, header, ("plus.c", C_ADD)], "m.c add.h?"),
        (&[("m.c", C_MAIN), ("old/m.c", C_OTHER)], "m.c?"),
        (&[("a/m.c", C_MAIN), ("b/m.c", C_OTHER)], "ask"),
        (&[("m.c", C_MAIN), ("m-1.c", C_OTHER)], "ask"),
        (&[("sum.c", C_MAIN)], "ask"),
        (&[("add.c", C_OLD_ADD)], "add.c!"),
        (&[], "missing"),
    ]);
}

#[test]
fn a_glob_gives_a_suite_no_tests_and_asks_about_a_misnamed_file() {
    let stated: Files = &[("problems/calc/problem.toml", "hand_in = ['*.py']")];
    let calc = ("calc.py", PY_ADD);
    Course::with(&[CALC_SUITE, stated]).check(&[
        (&[calc, ("util.py", PY_OLD_ADD)], "calc.py util.py"),
        (
            &[calc, ("conftest.py", "a = 1"), ("test_calc.py", "b = 1")],
            "calc.py",
        ),
        (&[("Calc.py", PY_ADD)], "Calc.py?"),
    ]);
}

#[test]
fn problems_that_state_their_files_take_none_of_each_others() {
    let stated: Files = &[
        (
            "problems/product/problem.toml",
            "hand_in = ['b.py', 'main.py']",
        ),
        ("problems/sum/problem.toml", "hand_in = ['a.py', 'main.py']"),
    ];
    let course = Course::with(&[PRODUCT, SUM, stated]);
    course.check(&[
        (&[("a.py", PY_MAIN), ("b.py", PY_OTHER)], "b.py; a.py"),
        (&[("a.py", PY_MAIN)], "missing; a.py"),
        (&[("sum/main.py", PY_MAIN)], "missing; main.py"),
        (&[("a.py", PY_MAIN), ("c.py", PY_OTHER)], "ask; a.py?"),
    ]);
    let named = Named {
        problem: "sum",
        files: "A.py",
    };
    let works = course.works(&[("A.py", PY_MAIN)], &[named]);
    assert_eq!(described(&works[1]), "a.py");
}

#[test]
fn a_stated_pattern_takes_no_test_and_no_other_problems_program() {
    let stating = |pattern| {
        ["problems/sum/problem.toml", "problems/product/problem.toml"].map(|file| (file, pattern))
    };
    let test = ("test_sum.py", "import unittest");
    Course::with(&[SUM, PRODUCT, &stating("hand_in = ['*.py']")]).check(&[
        (
            &[("sum.py", PY_MAIN), ("product.py", PY_OTHER), test],
            "product.py sum.py; sum.py product.py",
        ),
        (&[("sum.py", PY_MAIN)], "sum.py?!; sum.py"),
    ]);
    Course::with(&[SUM, PRODUCT, &stating("hand_in = ['main.py']")]).check(&[
        (&[("main.py", PY_MAIN)], "main.py?!; main.py?!"),
        (
            &[("sum/main.py", PY_MAIN), ("product/main.py", PY_OTHER)],
            "main.py; main.py",
        ),
    ]);
}
