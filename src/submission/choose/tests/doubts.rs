//! Tests of hand-ins whose work may be in another file than the one that would be graded.

use super::*;

#[test]
fn the_samples_do_not_choose_between_versions_of_the_work() {
    let pair = |first, second| [(first, PY_OTHER), (second, PY_MAIN)];
    Course::with(&[SUM]).check(&[
        (&pair("sum.py", "old/sum.py"), "sum.py! | sum.py!"),
        (&pair("main.py", "old/main.py"), "main.py! | main.py!"),
        (&pair("v1/sum.py", "v2/sum.py"), "sum.py! | sum.py!"),
        (&pair("sum.py", "SumFinal.py"), "sum.py! | SumFinal.py!"),
        (&pair("hw1.py", "old.py"), "hw1.py! | old.py!"),
        (
            &[
                ("sum.py", PY_MAIN),
                ("lecture.py", "name = input()\ngreet(name)"),
            ],
            "sum.py | lecture.py!",
        ),
        (&pair("sum_v1.py", "sum_v2.py"), "sum_v1.py! | sum_v2.py!"),
        (&pair("sum_v2.py", "old/sum.py"), "sum_v2.py! | sum.py!"),
        (&pair("test.py", "sum.pyw"), "test.py +sum.pyw?"),
        (&pair("sum.py", "sum_final"), "sum.py +sum_final?"),
    ]);
}

#[test]
fn a_notebook_may_hold_the_work() {
    Course::with(&[SUM]).check(&[
        (
            &[("sum.py", PY_MAIN), ("sum_final.ipynb", "{}")],
            "sum.py +sum_final.ipynb?",
        ),
        (
            &[("sum.py", PY_MAIN), ("notes.ipynb", "{}")],
            "sum.py +notes.ipynb?",
        ),
    ]);
}

#[test]
fn a_source_that_no_problem_uses_makes_a_lacking_one_a_question() {
    let first = ("sum/p1.py", PY_MAIN);
    let starter: Files = &[("problems/product/starter/product.py", "print(input())")];
    Course::with(&[PRODUCT, SUM, starter]).check(&[
        (&[first, ("sum/p2.py", PY_OTHER)], "ask; p1.py! | p2.py!"),
        (&[first, ("sum/p2.py", PY_ADD)], "ask; p1.py"),
        (&[first, ("sum/p2.kt", "")], "ask; p1.py +p2.kt +sum/p2.kt"),
        (
            &[
                first,
                ("sum/p2.py", PY_OTHER),
                ("product.py", "print(input())"),
            ],
            "ask; p1.py! | p2.py!",
        ),
        (&[first, ("sum/copy.py", PY_MAIN)], "missing; p1.py"),
        (&[first, ("sum/empty.py", "")], "missing; p1.py"),
        (
            &[("sum/p1.py", PY_CALLER), ("sum/util.py", PY_ADD)],
            "missing; p1.py util.py",
        ),
    ]);
}

#[test]
fn a_file_that_is_left_out_may_still_be_a_part_of_the_work() {
    let stating = [
        ("problems/sum/problem.toml", "hand_in = ['sum.py']"),
        ("problems/product/problem.toml", "hand_in = ['util.py']"),
    ];
    Course::with(&[SUM, PRODUCT, &stating]).check(&[
        (
            &[("sum.py", PY_CALLER), ("util.py", PY_ADD)],
            "util.py; sum.py?",
        ),
        (
            &[("sum.py", PY_OTHER), ("sum 2.py", PY_MAIN)],
            "ask; sum.py?",
        ),
    ]);
    let class = "class Calc:\n  def add(self, a, b): return a + b";
    let in_package = format!("from .util import add\n{class}");
    let two_up = format!("from src.app.util import add\n{class}");
    Course::with(&[CALC_CLASS]).check(&[
        (
            &[("calc.py", "class Mine: pass"), ("lecture/demo.py", class)],
            "demo.py?!",
        ),
        (
            &[("pkg/calc.py", &in_package), ("pkg/util.py", PY_ADD)],
            "calc.py util.py?",
        ),
        (
            &[("src/app/calc.py", &two_up), ("src/app/util.py", PY_ADD)],
            "calc.py util.py app.py?",
        ),
    ]);
    let stated = [
        (
            "problems/calc/problem.toml",
            "hand_in = ['calc.js']\n[suite]\nrun = ['node']\nresults = 'tap'",
        ),
        ("problems/calc/suite/test.js", ""),
        ("problems/calc/solutions/reference/calc.js", "1"),
    ];
    Course::with(&[&stated]).check(&[(&[("calc.js", "2")], "calc.js")]);
}

#[test]
fn a_file_that_only_shares_a_word_with_the_code_does_not_decide_the_score() {
    let uses = |import| format!("{import}\nclass Calc {{ Stack<Integer> all; }}");
    let old = ("lab2/Stack.java", "class Stack {}");
    Course::with(&[CALC_CLASS]).check(&[
        (
            &[("hw/Calc.java", &uses("import java.util.Stack;")), old],
            "Calc.java",
        ),
        (
            &[("hw/Calc.java", &uses("import java.util.*;")), old],
            "hw/Calc.java lab2/Stack.java?",
        ),
    ]);
    Course::with(&[SUM]).check(&[(
        &[("sum.py", "input('see add.py')"), ("add.py", PY_ADD)],
        "sum.py",
    )]);
}

#[test]
fn a_copy_in_another_folder_earns_nothing_beside_a_version_that_is_broken() {
    let broken = "def add(xs):\n    return sum(xs\nprint(add(input()))";
    let uncalled = "def main():\n    pass";
    Course::with(&[SUM]).check(&[
        (
            &[("main.py", broken), ("old/main.py", PY_MAIN)],
            "main.py! | (main.py!)",
        ),
        (
            &[("main.py", uncalled), ("old/draft.py", PY_MAIN)],
            "draft.py!",
        ),
        (
            &[("main.py", PY_MAIN), ("old/draft.py", uncalled)],
            "main.py",
        ),
    ]);
    let calc = "class Calc { int add(int a, int b) { return a + b; } }";
    let typo = calc.replace("class", "public clas");
    Course::with(&[CALC_CLASS]).check(&[
        (
            &[("src/Calc.java", &typo), ("backup/Calc.java", calc)],
            "Calc.java!",
        ),
        (&[("Calc.java", ""), ("old/Calc.java", calc)], "Calc.java!"),
    ]);
    Course::with(&[CALC_SUITE]).check(&[(
        &[("calc_final.py", PY_OLD_ADD), ("old/calc.py", PY_ADD)],
        "calc.py?!",
    )]);
}
