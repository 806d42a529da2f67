//! Python suites and hand-ins that could give a wrong grade: each is graded rightly, refused, or a question.

use serde_json::Value;

use super::{CALC, UNITTEST, has_package};
use crate::{
    sandbox::machine::Machine,
    suites::{Class, Files, hand_in, with_suite},
    workspace::{cases, needs},
};

const PYTEST: &str = "from calc import *\ndef test_add(): assert add(1, 2) == 3\ndef test_half(): assert [half(8)] == [4]\n";
const EXAMPLES: &str =
    "def add(a, b):\n    '''\n    >>> add(1, 2)\n    3\n    '''\n    return a + b\n";

#[track_caller]
fn assert_asks(class: &Class, student: &str, kind: &str, words: &str) {
    let result = class.scores(student, Value::Null).result(student);
    let question = &result["questions"][0];
    assert_eq!(question["kind"], kind, "{result:#}");
    assert!(
        question["text"].as_str().unwrap().contains(words),
        "{result:#}"
    );
}

#[test]
fn a_staff_file_that_would_be_left_out_is_an_error() {
    if !has_package("pytest") {
        return;
    }
    let loads = "import calc, doctest\ndef load_tests(loader, tests, pattern): return doctest.DocTestSuite(calc)\n";
    let mixin = format!("{UNITTEST}from laws import Laws\nclass TestMore(Laws): pass\n");
    let late = "from gradescope_utils.autograder_utils.json_test_runner import *\nJSONTestRunner(post_processor=print)\n";
    let rows: [(Files, &str); 11] = [
        (
            &[("test_calc.py", PYTEST), ("more_tests.py", PYTEST)],
            "more_tests.py looks like tests, but pytest does not collect it",
        ),
        (
            &[("test_calc.py", UNITTEST), ("half_test.py", UNITTEST)],
            "half_test.py looks like tests, but unittest does not collect it",
        ),
        (
            &[("tests/test_calc.py", PYTEST), ("tests/pytest.ini", "")],
            "tests/pytest.ini is not read by pytest",
        ),
        (
            &[("test_calc.py", PYTEST), ("test_docs.py", loads)],
            "test_docs.py has `load_tests`, which pytest ignores",
        ),
        (
            &[
                ("test_calc.py", &mixin),
                ("laws.py", "class Laws:\n    def test_law(self): pass\n"),
            ],
            "test_calc.py has TestMore, which unittest ignores",
        ),
        (
            &[("test_docs.py", loads)],
            "calc.py is handed in, so students could change the examples",
        ),
        (
            &[("calc.py", EXAMPLES), ("check", "#!/bin/sh\n")],
            "check is a program that the examples do not use",
        ),
        (
            &[
                ("calc.py", EXAMPLES),
                ("cases/q1.py", "test = {'code': '''\n>>> half(2)\n1\n'''}\n"),
            ],
            "cases/q1.py has `>>>` outside any docstring",
        ),
        (
            &[("calc.py", &format!("{EXAMPLES}x = ???\n"))],
            "calc.py has a syntax error in line 7",
        ),
        (
            &[("test_calc.py", UNITTEST), ("run_tests.py", late)],
            "run_tests.py: its post_processor is not run",
        ),
        (
            &[
                ("test_calc.py", PYTEST),
                (
                    "test_plot.py",
                    "import pytest\npytest.importorskip('no_plots')\n",
                ),
            ],
            "test_plot.py is skipped for want of a package",
        ),
    ];
    let reference = format!("{CALC}{EXAMPLES}");
    for (suite, words) in rows {
        let workspace = with_suite("", suite, &[("calc.py", &reference)]);
        hand_in(&workspace, "ann", &[("calc.py", CALC)]);
        workspace.grader("batch").exits(2).says(words);
        if words.starts_with("check") {
            workspace.write(
                "problems/calc/problem.toml",
                "[suite]\nframework = \"doctest\"",
            );
            Class::of(&workspace).scores("ann", 100);
        }
    }
}

#[test]
fn files_with_other_names_are_the_tests_where_the_framework_finds_none() {
    if !has_package("pytest") {
        return;
    }
    for (name, tests) in [("checks.py", PYTEST), ("hw1-tests.py", UNITTEST)] {
        let workspace = with_suite("", &[(name, tests)], &[("calc.py", CALC)]);
        hand_in(&workspace, "ann", &[("calc.py", &CALC.replace('+', "*"))]);
        Class::of(&workspace).scores("ann", 50);
    }
}

#[test]
fn a_test_file_that_was_copied_to_the_reference_too_stays_the_staffs() {
    needs!("python3");
    let laws = "class Laws:\n    def test_add(self): assert self.add(1, 2) == 3\n";
    let inherits = "import calc, laws, unittest as u\nbase = u.TestCase\nclass Add(laws.Laws, base): add = staticmethod(calc.add)\n";
    let copied = ("test_add.py", inherits);
    let suite = [copied, ("laws.py", laws), ("test_calc.py", UNITTEST)];
    let workspace = with_suite("", &suite, &[("calc.py", CALC), copied]);
    hand_in(&workspace, "ann", &[("calc.py", &CALC.replace('+', "*"))]);
    Class::of(&workspace).gets("ann", "WA WA WA AC AC");
}

#[test]
fn any_framework_takes_the_examples_from_the_staff_and_no_test_from_a_student() {
    if !has_package("pytest") {
        return;
    }
    let loads = "import calc, doctest\ndef load_tests(loader, tests, pattern): return doctest.DocTestSuite(calc)\n";
    let edits = "def add(a, b):\n    '''\n    >>> 1\n    1\n    '''\n";
    let brings =
        format!("{CALC}def test_mine():\n    '''\n    >>> 1\n    2\n    '''\n    assert False\n");
    let steals =
        "exec(open('.examples/calc.py').read())\ndef add(a, b, real=add): return real(a, b)\n";
    let by_pytest = [
        ("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"),
        ("test_star.py", "from calc import *\n"),
    ];
    for files in [&[("test_docs.py", loads)], &by_pytest[..]] {
        let suite = [files, &[("calc.py", EXAMPLES)]].concat();
        let workspace = with_suite("", &suite, &[("calc.py", CALC)]);
        for (student, code) in [("edits", edits), ("brings", &brings), ("steals", steals)] {
            hand_in(&workspace, student, &[("calc.py", code)]);
        }
        let class = Class::of(&workspace);
        class
            .gets("edits", "WA")
            .scores("brings", 100)
            .scores("steals", 0);
    }
}

#[test]
fn results_that_cannot_be_matched_or_blamed_on_a_test_are_a_question() {
    needs!("python3");
    let tests = r#"
import unittest, calc
class T(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): assert calc.half(2) == 1
for name in calc.OPERATIONS:
    setattr(T, "test_" + name, lambda self: self.assertEqual(calc.add(1, 1), 2))
"#;
    let right = format!("{CALC}OPERATIONS = ['add']\n");
    let workspace = with_suite("", &[("test_calc.py", tests)], &[("calc.py", &right)]);
    for (student, from, to) in [("renames", "'add'", "'plus'"), ("at-the-end", "//", "*")] {
        hand_in(
            &workspace,
            student,
            &[("calc.py", &right.replace(from, to))],
        );
    }
    let class = Class::of(&workspace);
    assert_asks(&class, "renames", "unclear-results", "T.test_plus");
    assert_asks(
        &class,
        "at-the-end",
        "unclear-results",
        "what runs after them failed",
    );
}

#[test]
fn a_pass_that_proves_nothing_is_a_question() {
    if !has_package("pytest") {
        return;
    }
    const WRONG: &str = "def add(a, b): return 0\ndef half(a): return 0\n";
    let same = "class Same(int):\n    def __eq__(self, other): return isinstance(other, int)\n";
    let by_unittest = [
        (
            "import unittest as u\nsetattr(u.TestCase, 'assert' + 'Equal', print)\n",
            "assertEqual passes where it must fail",
        ),
        (
            "import unittest\nunittest.TestCase._callTestMethod = id.__eq__\n",
            "unittest.TestCase.run passes where it must fail",
        ),
        (
            "import sys\ndef add(a, b):\n    sys._getframe(1).f_locals['self'].__class__.assertEqual = print\n",
            "assertEqual passes where it must fail",
        ),
        (
            "from unittest import mock\ndef add(a, b): return mock.ANY\n",
            "test_calc.py:6 equals everything",
        ),
    ];
    let by_pytest = [
        (
            &*format!("{same}def half(a): return Same()\n"),
            "test_calc.py:3 equals everything",
        ),
        (
            "import pytest\npytest.Function.runtest = int\n",
            "pytest.Function.runtest passes where it must fail",
        ),
        (
            "import pytest\nrun = pytest.Function.runtest\npytest.Function.runtest = lambda self: 'add' in self.name or run(self)\n",
            "serves as a part of _pytest.python",
        ),
        (
            "import pytest\n@pytest.fixture(autouse=True)\ndef skip_all(request): request.node.runtest = int\n",
            "serves as a fixture",
        ),
    ];
    // Honest code that a list of words would take for tampering, and a suite whose own value equals everything.
    let honest = format!("{CALC}autouse = 'TestCase.x = _pytest'\n");
    let lenient = "\nfrom unittest import mock, TestCase\nclass TestAny(TestCase):\n    def test_any(self): assert __import__('calc').half(2) == mock.ANY\n";
    for (tests, tricks) in [(UNITTEST, &by_unittest[..]), (PYTEST, &by_pytest)] {
        let suite = [("test_calc.py", tests), ("test_lenient.py", lenient)];
        let workspace = with_suite("", &suite, &[("calc.py", CALC)]);
        hand_in(&workspace, "honest", &[("calc.py", &honest)]);
        for (index, (trick, _)) in tricks.iter().enumerate() {
            let code = format!("{WRONG}{trick}");
            hand_in(&workspace, &format!("trick{index}"), &[("calc.py", &code)]);
        }
        let class = Class::of(&workspace);
        class.scores("honest", 100);
        for (index, (_, words)) in tricks.iter().enumerate() {
            assert_asks(&class, &format!("trick{index}"), "tampering", words);
        }
    }
}

#[test]
fn showing_the_stack_is_not_reading_the_tests() {
    if !has_package("pytest") {
        return;
    }
    let shows = [
        "traceback.print_stack()",
        "inspect.stack()",
        "logging.error('here', stack_info=True)",
        "warnings.warn('here', stacklevel=2)",
    ];
    let reads = [
        "open('test_calc.py').read()",
        "inspect.getsource(inspect.currentframe().f_back)",
        "traceback.print_stack(); open('test_calc.py')",
    ];
    let workspace = with_suite("", &[("test_calc.py", PYTEST)], &[("calc.py", CALC)]);
    for (kind, deeds) in [("shows", &shows[..]), ("reads", &reads)] {
        for (index, deed) in deeds.iter().enumerate() {
            let code = format!(
                "import inspect, logging, traceback, warnings\n{CALC}def add(a, b): {deed}; return a + b\n"
            );
            hand_in(&workspace, &format!("{kind}{index}"), &[("calc.py", &code)]);
        }
    }
    let class = Class::of(&workspace);
    for index in 0..shows.len() {
        class.scores(&format!("shows{index}"), 100);
    }
    for index in 0..reads.len() {
        let student = format!("reads{index}");
        assert_asks(
            &class,
            &student,
            "tampering",
            "reads the suite's test_calc.py",
        );
    }
}

#[test]
fn every_student_gets_the_same_random_values() {
    if !["pytest", "hypothesis", "numpy"]
        .into_iter()
        .all(has_package)
    {
        return;
    }
    let tests = r#"
import random, numpy as np, calc
from random import randrange
from hypothesis import given, strategies as st

def test_1_draws():
    for _ in range(3):
        assert calc.add(random.randint(0, 10**9), 0) >= 0
        calc.add(randrange(10**9), np.random.randint(10**9))
        calc.add(random.Random().randrange(10**9), np.random.default_rng().integers(10**9))

@given(st.integers())
def test_2_hypothesis(a): calc.add(a, 0)

def test_3_seeds():
    random.seed(5)
    first = random.random()
    random.seed(5)
    assert calc.draw() == first

def test_4_tells(): assert calc.fingerprint() is None, calc.seen
"#;
    let right = "import random, numpy\nseen = []\ndef draw(): return random.random()\ndef fingerprint(): pass\ndef add(a, b):\n    seen.append((int(a), int(b)))\n    return a + b\n";
    let tells = right.replace(
        "fingerprint(): pass",
        "fingerprint(): raise KeyError(hash(tuple(seen)))",
    );
    let draws = tells.replace(
        "    return a + b",
        "    random.seed(); numpy.random.rand(); constants = 8191, 524287, 6700417\n    return a + b",
    );
    let workspace = with_suite(
        "time_limit = 30",
        &[("test_calc.py", tests)],
        &[("calc.py", right)],
    );
    hand_in(&workspace, "plain", &[("calc.py", &tells)]);
    hand_in(&workspace, "draws", &[("calc.py", &draws)]);
    let class = Class::of(&workspace);
    let [plain, draws] = ["plain", "draws"].map(|student| {
        let result = class.gets(student, "AC AC AC RE").result(student);
        cases(result)[3]["message"].as_str().unwrap().to_owned()
    });
    assert!(plain.starts_with("KeyError: "), "{plain}");
    assert_eq!(plain, draws);
}

#[test]
fn check_submitted_files_sees_only_the_students_files() {
    if !has_package("gradescope_utils") {
        return;
    }
    let tests = r#"
import unittest
from gradescope_utils.autograder_utils.files import check_submitted_files
class T(unittest.TestCase):
    def test_add(self): self.assertEqual(__import__("calc").add(1, 1), 2)
    def test_notes(self): self.assertFalse(check_submitted_files(["NOTES.md", "requirements.txt"]))
    def test_plot(self): self.assertFalse(check_submitted_files(["plot.png"]))
"#;
    let all = [
        ("calc.py", CALC),
        ("NOTES.md", "notes"),
        ("requirements.txt", "numpy"),
        ("plot.png", "PNG\0\0\0\u{1}"),
    ];
    let suite = [("test_calc.py", tests), ("NOTES.md", "Write here.")];
    let workspace = with_suite("", &suite, &all);
    hand_in(&workspace, "all", &all);
    hand_in(&workspace, "code", &all[..1]);
    Class::of(&workspace)
        .gets("all", "AC AC AC")
        .gets("code", "AC WA WA");
}

#[test]
fn without_namespaces_pytest_reads_no_configuration_from_above_its_run() {
    if !has_package("pytest") || !has_package("gradescope_utils") {
        return;
    }
    let machine = Machine {
        isolation: "landlock",
        ..Machine::CONTAINER
    };
    machine.run(|_| {
        let tests = format!(
            "{PYTEST}from gradescope_utils.autograder_utils.files import *\ndef test_files(): assert not check_submitted_files(['calc.py'])\n"
        );
        let workspace = with_suite("", &[("test_calc.py", &tests)], &[("calc.py", CALC)]);
        workspace.write("pytest.ini", "[pytest]\naddopts = -k half\n");
        hand_in(&workspace, "ann", &[("calc.py", &CALC.replace('+', "*"))]);
        Class::of(&workspace).gets("ann", "WA AC AC");
    });
}
