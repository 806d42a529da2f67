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
    let workspace = with_suite("", &suite, &[("calc.py", CALC)]);
    workspace.case("sum/tier1/a", "1 2\n", "3\n");
    let (stub, nearly) = (
        "def add(a, b): pass\ndef half(a): pass\n",
        CALC.replace("a // 2", "4"),
    );
    let rows: [(&str, Files, Value); 11] = [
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
            100.into(),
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
