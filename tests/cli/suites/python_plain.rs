//! pytest, unittest, doctest and gradescope-utils, each against its plain command.

use std::path::Path;

use serde_json::{Value, json};

use super::{
    Files,
    differential::{Comparison, Plain, shell},
    python::{CALC, has_package},
};
use crate::workspace::{cases, needs};

const REFERENCE: Files = &[("calc.py", CALC)];
const HAND_INS: &[(&str, Files)] = &[
    (
        "subtracts",
        &[(
            "calc.py",
            "def add(a, b): return a - b\ndef half(a): return a // 2\n",
        )],
    ),
    (
        "lacks-add",
        &[("calc.py", "def half(a): return 4 // (a - 2)\n")],
    ),
];

fn of_calc<'c>(suite: Files<'c>, plain: fn(&Path) -> Vec<Plain>) -> Comparison<'c> {
    Comparison {
        manifest: "time_limit = 20",
        suite,
        reference: REFERENCE,
        hand_ins: HAND_INS,
        plain,
    }
}

fn pytest(folder: &Path) -> Vec<Plain> {
    let printed = shell(
        folder,
        "python3 -m pytest -v --continue-on-collection-errors",
    );
    let mut tests = Vec::<Plain>::new();
    for line in printed.lines() {
        let words = Vec::from_iter(line.split_whitespace());
        if let [name, word @ ("PASSED" | "FAILED" | "ERROR"), ..] = words[..] {
            // An error in a fixture's teardown is a second line for its test.
            tests.retain(|test| test.name != name);
            tests.push(Plain::new(name, word == "PASSED"));
        }
    }
    tests
}

/// Reads the summary, since under `-s` the code prints into pytest's lines of progress.
fn pytest_by_summary(folder: &Path) -> Vec<Plain> {
    let test = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [word @ ("PASSED" | "FAILED"), name, ..] => Some(Plain::new(name, word == "PASSED")),
        _ => None,
    };
    let printed = shell(folder, "python3 -m pytest -q -rpf");
    printed.lines().filter_map(test).collect()
}

fn unittest(folder: &Path) -> Vec<Plain> {
    let printed = shell(folder, "python3 -m unittest -v 2>&1");
    let test = |line: &str| {
        let (about, word) = line.split_once(" ... ")?;
        let (method, place) = about.strip_suffix(')')?.split_once(" (")?;
        // Python before 3.11 has only the class in the brackets.
        let class = place.strip_suffix(&format!(".{method}")).unwrap_or(place);
        let is_counted = !method.starts_with(' ') && !word.starts_with("skipped");
        is_counted.then(|| Plain::new(format!("{class}.{method}"), word == "ok"))
    };
    printed.lines().filter_map(test).collect()
}

/// Reads the summary that doctest prints under `-v`.
fn doctest_summary(printed: &str, main: &str) -> Vec<Plain> {
    let test = |line: &str| {
        let (name, passes) = match Vec::from_iter(line.split_whitespace())[..] {
            [_, "test" | "tests", "in", name] => (name, true),
            [_, "of", _, "in", name] => (name, false),
            _ => return None,
        };
        Some(Plain::new(name.replace("__main__", main), passes))
    };
    printed.lines().filter_map(test).collect()
}

fn gradescope_results(folder: &Path) -> Value {
    serde_json::from_str(&shell(folder, "python3 run_tests.py")).unwrap()
}

fn gradescope(folder: &Path) -> Vec<Plain> {
    let results = gradescope_results(folder);
    let test = |test: &Value| {
        let method = test["name"].as_str().unwrap().split(' ').next().unwrap();
        Plain {
            score: test["score"].as_f64(),
            ..Plain::new(format!("test_calc.T.{method}"), test["status"] == "passed")
        }
    };
    // We list a leaderboard's test too, without points.
    let column = |column: &Value| Plain {
        score: Some(0.0),
        ..Plain::new(
            format!("test_calc.T.test_{}", column["name"].as_str().unwrap()),
            !column["value"].is_null(),
        )
    };
    let [tests, columns] = ["tests", "leaderboard"].map(|key| results[key].as_array().unwrap());
    Vec::from_iter(tests.iter().map(test).chain(columns.iter().map(column)))
}

#[test]
fn pytest_finds_its_own_configuration_and_tests() {
    if !has_package("pytest") {
        return;
    }
    let tests = "import calc\ndef test_half(): assert calc.half(8) == 4\ndef should_add(): assert calc.add(1, 2) == 3\n";
    let examples = "'''\n>>> import calc\n>>> print(calc.add(2, 2), ' ')\n4\n'''\n";
    let suites: [Files; 4] = [
        &[
            (
                ".pytest.toml",
                "[pytest]\npython_functions = [\"test_*\", \"should_*\"]\n",
            ),
            ("test_calc.py", tests),
        ],
        &[
            ("pyproject.toml", "[project]\nname = \"hw\"\n"),
            (
                "tox.ini",
                "[pytest]\npython_files = spec_*.py\naddopts = --doctest-modules\ndoctest_optionflags = NORMALIZE_WHITESPACE\n",
            ),
            ("spec_calc.py", tests),
            ("usage.py", examples),
            ("test_more.txt", ">>> import calc\n>>> calc.half(2)\n1\n"),
        ],
        &[
            (
                "setup.cfg",
                "[tool:pytest]\ntestpaths = graded\naddopts = -k 'not slow'\n",
            ),
            ("graded/test_calc.py", tests),
            ("graded/test_slow.py", tests),
            ("drafts/test_old.py", tests),
        ],
        &[
            (
                "laws.py",
                "class Laws:\n    def test_zero(self): assert self.f(0, 5) == 5\n",
            ),
            (
                "add_test.py",
                "import calc, laws\nclass TestAdd(laws.Laws):\n    f = staticmethod(calc.add)\n",
            ),
            ("test_calc.py", tests),
        ],
    ];
    for suite in suites {
        of_calc(suite, pytest).assert_same();
    }
}

#[test]
fn pytests_fixtures_hooks_and_plugins_decide() {
    if !has_package("pytest") || !has_package("pytest_rerunfailures") {
        return;
    }
    let tests = r#"
import pytest, calc
tries = []

@pytest.fixture
def checked():
    yield
    assert calc.add(2, 2) == 4

@pytest.mark.flaky(reruns=2)
def test_warms_up():
    tries.append(0)
    assert len(tries) > calc.add(-1, -1)

def test_torn_down(checked): pass
def test_cached(cache): assert cache.get("a/b", 1) == calc.half(2)
def test_forgiven(): assert calc.add(5, 5) == 10

@pytest.mark.parametrize("f", [calc.half, lambda a: calc.add(a, -4), calc.half])
@pytest.mark.parametrize("a", [8])
def test_named(f, a): assert f(a) == 4
"#;
    let hooks = "import pytest\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport(item):\n    report = yield\n    if item.name == 'test_forgiven': report.outcome = 'passed'\n    return report\n";
    let renames = "def add(a, b): return a + b\ndef divide(a): return a // 2\nhalf = divide\n";
    let comparison = Comparison {
        hand_ins: &[
            HAND_INS[0],
            HAND_INS[1],
            ("renames", &[("calc.py", renames)]),
        ],
        ..of_calc(&[], pytest)
    };
    let (_, class) = Comparison {
        suite: &[
            ("test_calc.py", tests),
            ("conftest.py", hooks),
            ("pytest.ini", "[pytest]\nlog_cli = true\n"),
        ],
        ..comparison
    }
    .assert_same();
    class.scores("renames", 100);
    let printed = class.result("subtracts").to_string();
    assert!(!printed.contains("\"debug\""), "{printed}");
}

#[test]
fn pytest_captures_the_streams_as_it_always_does() {
    if !has_package("pytest") {
        return;
    }
    let tests = r#"
from calc import greet
def test_capfd(capfd): greet(); assert capfd.readouterr().out == "Hi\n"
def test_capsys(capsys): greet(); assert capsys.readouterr().out == "Hi\n"
def test_uncaptured(): greet()
"#;
    let right = "def greet(): print('Hi')\n";
    let logs = "import logging, sys\nlog = logging.getLogger('calc')\nlog.addHandler(logging.StreamHandler(sys.stdout))\ndef greet(): log.error('here'); print('Hi')\n";
    let keeps = "from sys import stdout\ndef greet(): print('Hi', file=stdout, flush=True)\n";
    let reads = format!("{right}import sys\nsys.stdin.read()\n");
    let tells = "def greet(): print('so', 'far'); raise KeyError\n";
    for options in ["", "--capture=sys", "-s"] {
        let configuration = format!("[pytest]\naddopts = {options}\n");
        let comparison = Comparison {
            manifest: "time_limit = 20",
            suite: &[("test_calc.py", tests), ("pytest.ini", &configuration)],
            reference: &[("calc.py", right)],
            hand_ins: &[
                ("logs", &[("calc.py", logs)]),
                ("keeps", &[("calc.py", keeps)]),
                ("reads", &[("calc.py", &reads)]),
                ("tells", &[("calc.py", tells)]),
            ],
            plain: pytest_by_summary,
        };
        let (_, class) = comparison.assert_same();
        assert_eq!(cases(class.result("tells"))[2]["debug"], "so far");
    }
}

#[test]
fn a_seed_in_the_students_code_reaches_the_tests() {
    if !has_package("pytest") || !has_package("numpy") {
        return;
    }
    let tests = r#"
import random, numpy as np, calc
def test_python(): calc.start(1); assert random.random() == random.Random(1).random()
def test_numpy(): calc.start(2); assert np.random.rand() == np.random.RandomState(2).rand()
"#;
    let both =
        "import numpy\nfrom random import seed\ndef start(n): seed(n); numpy.random.seed(n)\n";
    let one = "import random\ndef start(n): random.seed(n)\n";
    Comparison {
        reference: &[("calc.py", both)],
        hand_ins: &[("one", &[("calc.py", one)])],
        ..of_calc(&[("test_calc.py", tests)], pytest)
    }
    .assert_same();
}

#[test]
fn unittest_discovers_its_own_tests() {
    needs!("python3");
    let laws = "import unittest\nclass Base(unittest.TestCase): pass\nclass Laws:\n    def test_zero(self): self.assertEqual(self.f(0, 5), 5)\n";
    let inherits =
        "import calc, laws\nclass Add(laws.Laws, laws.Base):\n    f = staticmethod(calc.add)\n";
    let table = r#"
import unittest, calc
class Row(unittest.TestCase):
    def runTest(self): self.assertEqual(calc.add(self.a, self.b), self.a + self.b)
def load_tests(loader, tests, pattern):
    rows = [Row() for _ in range(3)]
    for row, b in zip(rows, (1, 2, 0)): row.a, row.b = 7, b
    return unittest.TestSuite(rows)
"#;
    let halves = r#"
import unittest, calc
class Half(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.one = calc.half(2)
    def test_one(self): self.assertEqual(self.one, 1)
    @unittest.skip("later")
    def test_off(self): pass
"#;
    let gathers = "def load_tests(loader, tests, pattern):\n    return loader.discover(__path__[0], 'check_*.py')\n";
    let suites: [Files; 3] = [
        &[
            ("laws.py", laws),
            ("test_add.py", inherits),
            ("test_half.py", halves),
        ],
        &[
            ("test_table.py", table),
            ("test_half.py", halves),
            ("test_twice.py", "from test_half import Half\n"),
        ],
        &[
            ("checks/__init__.py", gathers),
            ("checks/check_half.py", halves),
            ("more/__init__.py", ""),
            ("more/test_table.py", table),
        ],
    ];
    for suite in suites {
        of_calc(suite, unittest).assert_same();
    }
}

#[test]
fn doctest_has_the_flags_and_names_that_the_staff_give_it() {
    needs!("python3");
    let script = r#"
"""
>>> print(calc.half(8), " ", ONE)
4 1
"""
import calc, doctest
def adds():
    """
    >>> [calc.add(1, 2), object()]
    [3, <object ...>]
    """
if __name__ == "__main__":
    doctest.testmod(extraglobs={"ONE": 1}, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    doctest.testfile("half.txt", globs={"half": calc.half})
"#;
    let suite = [("check.py", script), ("half.txt", ">>> half(2)\n1\n")];
    let plain = |folder: &Path| doctest_summary(&shell(folder, "python3 check.py -v"), "check");
    of_calc(&suite, plain).assert_same();

    let starter = |body: &str| {
        format!(
            "def show(a):\n    '''\n    >>> show([1, 2])\n    1 2\n    '''\n    {body}\nif __name__ == '__main__':\n    import doctest\n    doctest.testmod(optionflags=doctest.NORMALIZE_WHITESPACE)\n"
        )
    };
    Comparison {
        manifest: "",
        suite: &[("calc.py", &starter("pass"))],
        reference: &[("calc.py", &starter("print(*a)"))],
        hand_ins: &[
            ("by-lines", &[("calc.py", &starter("print(*a, sep='\\n')"))]),
            ("as-list", &[("calc.py", &starter("print(a)"))]),
        ],
        plain: |folder| doctest_summary(&shell(folder, "python3 calc.py -v"), "calc"),
    }
    .assert_same();
}

#[test]
fn gradescope_utils_gives_the_scores_and_the_leaderboard() {
    if !has_package("gradescope_utils") {
        return;
    }
    let tests = r#"
import unittest, calc
from gradescope_utils.autograder_utils.decorators import *

class T(unittest.TestCase):
    @weight(val=6)
    @tags("a", "b")
    def test_half(self): self.assertEqual(calc.half(8), 4)

    @partial_credit(weight=2)
    def test_over(self, set_score): set_score(calc.add(2, 3))

    @partial_credit(0)
    def test_bonus(self, set_score): set_score(calc.add(0.75, 0.75))

    @partial_credit(0)
    def test_penalty(self, set_score): set_score(calc.add(-1, 1))

    @partial_credit(3)
    def test_then_fails(self, set_score):
        set_score(1)
        self.assertEqual(calc.add(1, 1), 2)
        set_score(3)

    @weight(9)
    @leaderboard(column_name="steps", sort_order="asc")
    def test_steps(self, set_leaderboard_value): set_leaderboard_value(calc.add(7, 2))
"#;
    let runner = "import unittest\nfrom gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\nJSONTestRunner().run(unittest.defaultTestLoader.discover('tests'))\n";
    let suite = [("tests/test_calc.py", tests), ("run_tests.py", runner)];
    let (workspace, class) = of_calc(&suite, gradescope).assert_same();
    class.scores("reference", 15.5).scores("subtracts", 4);
    assert_eq!(class.result("reference")["max_score"], 11);

    workspace.grader("verify").exits(0);
    workspace.grader("run submissions/reference").exits(0);
    workspace.grader("run submissions/subtracts").exits(1);
    workspace.grader("export gradescope").exits(0);
    let exported = workspace.json("reports/gradescope.json");
    assert_eq!(exported["score"], 4);
    assert_eq!(
        exported["leaderboard"],
        json!([{"name": "steps", "value": 5, "order": "asc"}])
    );
}
