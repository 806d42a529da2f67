//! Which of a hand-in's files a suite is run on.

use serde_json::Value;

use super::{
    Class, Files, hand_in,
    python::{CALC, UNITTEST},
    with_suite,
};
use crate::workspace::needs;

#[test]
fn a_hand_in_gets_its_own_score_or_none() {
    needs!("python3");
    let suite = [
        ("test_calc.py", UNITTEST),
        ("calc.py", CALC),
        ("given.py", "ONE = 1\n"),
    ];
    let workspace = with_suite(
        "",
        &suite,
        &[("calc.py", CALC), ("util.py", "def tidy(): pass\n")],
    );
    workspace.case("sum/tier1/a", "1 2\n", "3\n");
    let (stub, nearly) = (
        "def add(a, b): pass\ndef half(a): pass\n",
        CALC.replace("a // 2", "4"),
    );
    let rows: [(&str, Files, Value); 17] = [
        (
            "wrapped",
            &[("hw/src/Calc.py", CALC), ("hw/test_calc.py", UNITTEST)],
            100.into(),
        ),
        ("numbered", &[("calc-1.py", CALC)], 100.into()),
        ("renamed", &[("homework.py", CALC)], 100.into()),
        (
            "helped",
            &[
                ("calc.py", "from parts.sums import *\n"),
                ("parts/sums.py", CALC),
            ],
            100.into(),
        ),
        (
            "kept-stub",
            &[("calc.py", stub), ("calc_final.py", CALC)],
            Value::Null,
        ),
        (
            "kept-draft",
            &[("calc.py", CALC), ("calc_v1.py", &nearly)],
            100.into(),
        ),
        (
            "same-helper",
            &[
                ("calc.py", &format!("from lib.text import tidy\n{CALC}")),
                ("lib/text.py", "def tidy(): pass\n"),
            ],
            100.into(),
        ),
        (
            "package",
            &[
                ("calc/__init__.py", "from .inner import *\n"),
                ("calc/inner.py", CALC),
            ],
            100.into(),
        ),
        (
            "data",
            &[
                (
                    "calc.py",
                    &format!("import test_mine\nopen('my.json')\n{CALC}"),
                ),
                ("my.json", "1"),
                ("test_mine.py", "def test_it(): pass\n"),
            ],
            100.into(),
        ),
        (
            "binary-data",
            &[
                ("calc.py", &format!("open('my.bin')\n{CALC}")),
                ("my.bin", "\0\0\0\u{1}\0"),
            ],
            100.into(),
        ),
        (
            "patches",
            &[(
                "calc.py",
                &format!("import unittest\nunittest.TestCase.assertEqual = print\n{stub}"),
            )],
            Value::Null,
        ),
        (
            "two-versions",
            &[("old/calc.py", &nearly), ("new/calc.py", CALC)],
            Value::Null,
        ),
        ("only-tests", &[("test_calc.py", UNITTEST)], Value::Null),
        (
            "other-language",
            &[("Calc.java", "class Calc {}")],
            Value::Null,
        ),
        (
            "changed-given",
            &[
                ("calc.py", &format!("from given import TWO\n{CALC}")),
                ("given.py", "TWO = 2\n"),
            ],
            Value::Null,
        ),
        (
            "other-problem",
            &[("sum.py", "print(sum(map(int, input().split())))")],
            0.into(),
        ),
        ("stub", &[("calc.py", stub)], 0.into()),
    ];
    rows.iter()
        .for_each(|(student, files, _)| hand_in(&workspace, student, files));
    let class = Class::of(&workspace);
    for (student, _, score) in rows {
        class.scores(student, score);
    }
    workspace.write(
        "overrides.csv",
        "student,problem,file\ntwo-versions,calc,old/calc.py\n",
    );
    Class::of(&workspace).scores("two-versions", 75);
}
