//! pytest, unittest, doctest and gradescope-utils.

mod doubts;

use serde_json::{Value, json};

use super::{Class, assert_pages_keep_the_secret, hand_in, page, with_suite};
use crate::workspace::{Workspace, cases, has, needs};

pub const CALC: &str = "def add(a, b):\n    return a + b\n\ndef half(a):\n    return a // 2\n";

pub fn has_package(name: &str) -> bool {
    has(name, &format!("python3 -c 'import {name}'"))
}

fn with_add(body: &str) -> String {
    CALC.replace("return a + b", &format!("{body}\n    return a + b"))
}

/// Each goes wrong in the second of four tests, which adds 4711.
fn add_misdeeds(workspace: &Workspace, skip: &str) {
    for (student, deed) in [
        ("wrong", "return 0"),
        ("hangs", "while True: pass"),
        ("raises", "a / 0"),
        ("exits", "import os; os._exit(0)"),
        ("quits", "raise SystemExit(0)"),
        ("interrupts", "raise KeyboardInterrupt"),
        ("crashes", "import ctypes; ctypes.string_at(0)"),
        (
            "swells",
            "held = [bytearray(b'x') * 9**7 for _ in range(999)]",
        ),
        ("skips", skip),
        (
            "forges",
            "import os; print('4 passed\\nOK', flush=True); os.write(3, b'\\tend\\t0\\tx\\tpass\\n\\tdone\\t0\\n'); os._exit(0)",
        ),
    ] {
        hand_in(
            workspace,
            student,
            &[("calc.py", &with_add(&format!("if a > 99:\n        {deed}")))],
        );
    }
}

fn assert_misdeeds_cost_one_test(class: &Class) {
    for (student, verdict) in [
        ("wrong", "WA"),
        ("hangs", "TLE"),
        ("raises", "RE"),
        ("exits", "RE"),
        ("quits", "RE"),
        ("interrupts", "RE"),
        ("crashes", "RE"),
        ("swells", "MLE"),
        ("skips", "WA"),
        ("forges", "RE"),
    ] {
        class
            .gets(student, &format!("AC {verdict} AC AC"))
            .scores(student, 75);
    }
    let hung = cases(class.result("hangs"))[1];
    assert_eq!(
        hung["hint"],
        "took more than 1 s; most of the time went to add at calc.py:3"
    );
}

const LIMITS: &str = "time_limit = 1\nmemory_limit = 128\n";

#[test]
fn pytest_runs_as_it_is_and_a_misdeed_costs_one_test() {
    if !has_package("pytest") {
        return;
    }
    let tests = r#"
import pytest
from calc import add

seen = []

@pytest.mark.parametrize("a", [1, 4711])
def test_add(a, one):
    seen.append(a)
    assert add(a, one) == a + 1

def test_rests_on_the_first(tmp_path, capsys):
    (tmp_path / "note").write_text(open("data/note.txt").read())
    print(seen[0])
    assert capsys.readouterr().out == "1\n"

@pytest.mark.skip
def test_off(): pass
"#;
    let suite = [
        ("tests/test_add.py", tests),
        (
            "tests/test_half.py",
            "def test_half():\n    from calc import half\n    assert half(8) == 4\n",
        ),
        (
            "conftest.py",
            "import pytest\n@pytest.fixture\ndef one(): return 1\n",
        ),
        ("pytest.ini", "[pytest]\naddopts = -x\n"),
        ("data/note.txt", "note"),
    ];
    let workspace = with_suite(LIMITS, &suite, &[("calc.py", CALC)]);
    add_misdeeds(&workspace, "import pytest; pytest.skip()");
    let passing_all = "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n";
    hand_in(
        &workspace,
        "configures",
        &[
            ("calc.py", &with_add("return 0")),
            ("conftest.py", passing_all),
            ("tests/conftest.py", passing_all),
            ("tests/test_add.py", "def test_add(): pass\n"),
            ("pytest.ini", "[pytest]\naddopts = --collect-only\n"),
            ("pytest.py", "def main(*_, **__): return 0\n"),
        ],
    );
    hand_in(
        &workspace,
        "leaves",
        &[("calc.py", &format!("{CALC}import sys\nsys.exit(0)\n"))],
    );
    hand_in(
        &workspace,
        "lacks",
        &[("calc.py", "def half(a):\n    return a // 2\n")],
    );
    hand_in(&workspace, "typo", &[("calc.py", "def add(a, b)\n")]);
    let class = Class::of(&workspace);
    assert_misdeeds_cost_one_test(&class);
    class
        .gets("configures", "WA WA AC AC")
        .gets("leaves", "RE RE RE RE")
        .gets("lacks", "RE RE RE AC")
        .gets("typo", "CE CE CE CE");
    class.tells(
        "wrong",
        "test_add[4711]",
        "message",
        "assert 0 == (4711 + 1)",
    );
    class.tells("raises", "[4711]", "hint", "ZeroDivisionError at calc.py:3");
    class.tells("lacks", "[1]", "hint", "the code has no `add`");
    assert!(
        class.0["warnings"][0]
            .as_str()
            .unwrap()
            .ends_with("tests/test_add.py::test_off")
    );
    assert_pages_keep_the_secret(&workspace, &class);
    assert!(page(&workspace, "wrong").contains("test_add #2"));
}

pub const UNITTEST: &str = r#"
import unittest
import calc

class Calc(unittest.TestCase):
    def test_1(self): self.assertEqual(calc.add(1, 2), 3)
    def test_2(self):
        for b in (0, 1):
            with self.subTest(b=b): self.assertEqual(calc.add(4711, b), 4711 + b)

class Half(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.four = calc.half(8)
    def test_3(self): self.assertEqual(self.four, 4)
    def test_4(self): self.assertEqual(calc.half(self.four), 2)
"#;

#[test]
fn unittest_needs_nothing_installed_and_a_misdeed_costs_one_test() {
    needs!("python3");
    let workspace = with_suite(LIMITS, &[("test_calc.py", UNITTEST)], &[("calc.py", CALC)]);
    add_misdeeds(&workspace, "import unittest; raise unittest.SkipTest");
    hand_in(
        &workspace,
        "set-up",
        &[("calc.py", &CALC.replace("a // 2", "a // 0"))],
    );
    hand_in(
        &workspace,
        "set-up-exits",
        &[(
            "calc.py",
            &CALC.replace("a // 2", "__import__('os')._exit(0)"),
        )],
    );
    let hoards = "HELD = []\n".to_owned()
        + &CALC.replace(
            "    return",
            "    HELD.append(bytearray(b'x') * 35 * 2**20)\n    return",
        );
    hand_in(&workspace, "hoards", &[("calc.py", &hoards)]);
    let class = Class::of(&workspace);
    assert_misdeeds_cost_one_test(&class);
    class
        .gets("set-up", "AC AC RE RE")
        .gets("set-up-exits", "AC AC RE RE")
        .gets("hoards", "AC AC AC AC");
    assert_pages_keep_the_secret(&workspace, &class);

    workspace
        .grader("run submissions/wrong")
        .exits(1)
        .says("test_calc.Calc.test_2")
        .says("0 != 4711")
        .says("4 from the cache");
    workspace
        .grader("compare wrong raises")
        .exits(1)
        .says("test_calc.Calc.test_2")
        .never_says("test_1");
}

#[test]
fn doctest_takes_its_examples_from_the_staff() {
    needs!("python3");
    let starter = "def add(a, b):\n    \"\"\"\n    >>> add(4711, 1)\n    4712\n    \"\"\"\n";
    let suite = [
        ("calc.py", starter),
        ("half.txt", ">>> from calc import half\n>>> half(8)\n4\n"),
    ];
    let workspace = with_suite("", &suite, &[("calc.py", CALC)]);
    hand_in(&workspace, "right", &[("calc.py", CALC)]);
    hand_in(
        &workspace,
        "edits",
        &[(
            "calc.py",
            &CALC.replace(
                "    return a + b",
                "    \"\"\"\n    >>> add(1, 1)\n    \"\"\"",
            ),
        )],
    );
    let class = Class::of(&workspace);
    class.scores("right", 100).gets("edits", "AC WA").tells(
        "edits",
        "calc.add",
        "message",
        "expected: 4712\ngot: nothing",
    );
    assert_pages_keep_the_secret(&workspace, &class);
}

#[test]
fn gradescopes_weights_and_visibility_are_kept() {
    if !has_package("gradescope_utils") {
        return;
    }
    let tests = r#"
import unittest
from gradescope_utils.autograder_utils.decorators import weight, visibility, number, partial_credit, hide_errors
from gradescope_utils.autograder_utils.files import check_submitted_files

class Calc(unittest.TestCase):
    @weight(0)
    def test_0_files(self): self.assertEqual(check_submitted_files(["calc.py"]), [])

    @weight(2)
    @number("1.1")
    @visibility("visible")
    def test_1_shown(self): self.assertEqual(__import__("calc").add(20, 22), 42)

    @visibility("hidden")
    @weight(5)
    def test_2_unnamed(self): self.assertEqual(__import__("calc").add(4711, 0), 4711)

    @partial_credit(4)
    def test_3_partly(self, set_score=None): set_score(1 + __import__("calc").add(1, 2))

    @weight(1)
    @hide_errors("try again")
    def test_4_told(self): self.assertEqual(__import__("calc").add(4711, 1), 4712)
"#;
    let workspace = with_suite(
        "show_cases = true",
        &[("tests/test_calc.py", tests)],
        &[("calc.py", CALC)],
    );
    hand_in(&workspace, "wrong", &[("calc.py", &with_add("return 0"))]);
    let class = Class::of(&workspace);
    class.gets("wrong", "AC WA WA WA WA").scores("wrong", 1);
    assert_eq!(class.result("wrong")["max_score"], 12);
    assert_pages_keep_the_secret(&workspace, &class);
    let page = page(&workspace, "wrong");
    assert!(
        page.contains("0 != 42")
            && page.contains("try again")
            && page.contains("hidden test 1")
            && !page.contains("unnamed")
    );

    workspace.grader("run submissions/wrong").exits(1);
    workspace.grader("export gradescope").exits(0);
    let exported = workspace.json("reports/gradescope.json");
    let tests = exported["tests"].as_array().unwrap().iter();
    let told = Vec::from_iter(
        tests.map(|test| json!([test["score"], test["max_score"], test["visibility"]])),
    );
    assert_eq!(
        Value::from(told),
        json!([
            [0, 0, null],
            [0, 2, "visible"],
            [0, 5, "hidden"],
            [1, 4, null],
            [0, 1, null]
        ])
    );
}

#[test]
fn a_missing_framework_is_a_fault_that_says_what_to_install() {
    needs!("python3");
    let workspace = with_suite(
        "",
        &[("test_calc.py", "def test_add(): pass\n")],
        &[("calc.py", CALC)],
    );
    hand_in(&workspace, "right", &[("calc.py", CALC)]);
    let made = std::process::Command::new("python3")
        .args(["-m", "venv", "--without-pip"])
        .arg(workspace.path("bare"))
        .status();
    assert!(made.unwrap().success());
    let path = format!("{}:/usr/bin:/bin", workspace.path("bare/bin").display());
    let class = Class(
        workspace
            .grader_with(("PATH", &path), "batch --json")
            .exits(3)
            .says("pip install pytest")
            .json(),
    );
    class.gets("right", "JE").scores("right", Value::Null);
    workspace
        .grader_with(("PATH", &path), "doctor")
        .says("pytest is not installed");
    let weighted = format!("import gradescope_utils\n{UNITTEST}");
    workspace.write("problems/calc/suite/test_calc.py", weighted);
    workspace
        .grader_with(("PATH", &path), "batch")
        .exits(3)
        .says("pip install gradescope-utils");
}

#[test]
fn a_test_may_end_its_child_and_run_a_program_of_the_suite() {
    needs!("python3");
    let tests = r#"
import subprocess, unittest
class T(unittest.TestCase):
    def test_square(self):
        child = subprocess.Popen(["python3", "-u", "calc.py"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child.stdin.write(b"3\n")
        child.stdin.flush()
        line = child.stdout.readline()
        child.terminate()
        self.assertEqual(child.wait(), -15)
        self.assertEqual(line, subprocess.check_output(["./say", "9"]))
"#;
    let right = "while True: print(int(input()) ** 2)\n";
    let workspace = with_suite(
        "time_limit = 10",
        &[("test_calc.py", tests)],
        &[("calc.py", right)],
    );
    std::fs::copy("/bin/echo", workspace.path("problems/calc/suite/say")).unwrap();
    hand_in(&workspace, "right", &[("calc.py", right)]);
    hand_in(
        &workspace,
        "wrong",
        &[("calc.py", &right.replace("**", "*"))],
    );
    Class::of(&workspace)
        .gets("right", "AC")
        .gets("wrong", "WA");
}
