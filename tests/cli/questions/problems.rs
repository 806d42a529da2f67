//! A slip in setting up a problem is refused or asked about, and costs no student anything.

use super::{asked, confirm};
use crate::{
    hand_ins::kit::batch,
    suites::{Class, hand_in, page, with_suite},
    workspace::{Workspace, has, needs},
};

const SUM: &str = "print(sum(map(int, input().split())))\n";

#[test]
fn a_samples_name_takes_no_hidden_test_of_that_name() {
    needs!("python3");
    let test = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_add(self): assert calc.add(1, 2) == 3\n  def test_more(self): assert calc.add(2, 2) == 4\n";
    let calc = [("calc.py", "def add(a, b): return a + b")];
    let suite = [("test_open.py", test), ("test_hidden.py", test)];
    let workspace = with_suite("[samples]\ntests = ['test_add']", &suite, &calc);
    hand_in(&workspace, "a", &calc);
    workspace
        .grader("batch")
        .exits(2)
        .says("the sample `test_add` could be test_hidden.T.test_add, test_open.T.test_add");
}

#[test]
fn a_name_that_a_suite_makes_from_its_data_is_not_shown() {
    needs!("python3");
    let test = "import calc\nprint('1..2')\nfor word in ['zebra']:\n  print('ok' if calc.up(word) == word.upper() else 'not ok', '- raises', word)\nprint('ok' if calc.up('') == '' else 'not ok', '- takes nothing')\n";
    let workspace = with_suite(
        "[suite]\nrun = ['python3', 'check.py']\nresults = 'tap'",
        &[("check.py", test)],
        &[("calc.py", "up = str.upper")],
    );
    hand_in(&workspace, "a", &[("calc.py", "def up(word): return 'x'")]);
    Class::of(&workspace).scores("a", 0);
    let page = page(&workspace, "a");
    assert!(
        page.contains("takes nothing") && !page.contains("zebra"),
        "{page}"
    );
}

#[test]
fn a_line_of_the_starter_costs_no_penalty_unasked() {
    needs!("python3");
    let rules = "[rules]\nban = ['sorted']\nallow_imports = []\npenalty = '50%'";
    let (workspace, given) = (
        Workspace::with_sum(rules),
        "import math\nassert sorted([1])\n",
    );
    workspace
        .write("problems/sum/starter/sum.py", given)
        .write("submissions/a.py", format!("{given}{SUM}"))
        .write("submissions/b.py", format!("{given}{SUM}x = 1\n"))
        .write("submissions/c.py", format!("{given}{SUM}x = sorted([2])\n"))
        .write("submissions/d.py", format!("import math\n{SUM}"));
    batch(&workspace, "");
    assert_eq!(asked(&workspace), "a may-break-rule, b may-break-rule");
    assert_eq!(confirm(&workspace), "a 100, b 100, c 50, d 100");
}

#[test]
fn an_import_of_the_generated_starter_costs_no_penalty_unasked() {
    needs!("python3");
    let manifest = "[interface]\nfunctions = ['int x(Spot at)']\nrecords = { Spot = '(int x)' }\n[rules]\nallow_imports = []\npenalty = '50%'";
    let code = "from dataclasses import dataclass\n@dataclass\nclass Spot:\n    x: int\ndef x(at): return at.x\n";
    let workspace = Workspace::new();
    workspace
        .write("problems/sum/problem.toml", manifest)
        .case("sum/tier1/a", "x [3]\n", "3\n")
        .write("submissions/a.py", code);
    batch(&workspace, "");
    assert_eq!(confirm(&workspace), "a 100");
}

#[test]
fn a_handout_holds_no_solution_that_was_left_in_the_starter() {
    let marked = format!("### BEGIN SOLUTION\nx = 1\n### END SOLUTION\n{SUM}");
    let (documented, longer) = (
        format!("'Adds.'\n# To do\n{SUM}"),
        format!("{SUM}print()\n"),
    );
    for (name, text, cause) in [
        ("starter/mine.py", &documented, "your reference, as mine.py"),
        ("lib/sum.py.orig", &longer, "your reference, as sum.py.orig"),
        (
            "lib/reference.pyc",
            &marked.replace("BEGIN", ""),
            "reference.pyc is built",
        ),
        ("starter/mine.py", &marked, "BEGIN SOLUTION"),
    ] {
        let workspace = Workspace::with_sum("");
        workspace
            .case("sum/samples/a", "1 1\n", "2\n")
            .write("problems/sum/solutions/reference.py", SUM)
            .write(&format!("problems/sum/{name}"), text)
            .grader("handout sum python --out given")
            .exits(2)
            .says(cause);
        assert!(!workspace.path("given").exists());
    }
}

#[test]
fn a_students_own_check_of_their_function_costs_no_penalty_unasked() {
    needs!("python3");
    let manifest =
        "[interface]\nfunctions = ['int one()']\n[rules]\nban = ['sorted']\npenalty = '50%'";
    let code = "def one(): return 1\nif __name__ == '__main__':\n\n    assert sorted([one()])\n";
    let workspace = Workspace::new();
    workspace
        .write("problems/sum/problem.toml", manifest)
        .case("sum/tier1/a", "one\n", "1\n")
        .write("submissions/a.py", code)
        .write("submissions/b.py", format!("{code}x = sorted([])\n"));
    batch(&workspace, "");
    assert_eq!(confirm(&workspace), "a 100, b 50");
}

#[test]
fn a_tests_own_timeout_is_not_cut_short_unasked() {
    needs!("python3");
    let test = "import unittest, calc\nTIMEOUT = 30\nclass T(unittest.TestCase):\n  def test_add(self): assert calc.add(1, 2) == 3\n";
    let workspace = with_suite(
        "",
        &[("test_calc.py", test)],
        &[("calc.py", "def add(a, b): return a + b")],
    );
    hand_in(
        &workspace,
        "a",
        &[("calc.py", "def add(a, b):\n  while True: pass")],
    );
    workspace
        .grader("batch")
        .exits(0)
        .says("seems to allow a test 30 s");
    assert_eq!(asked(&workspace), "a problem-setting");
    Class::of(workspace.write("problems/calc/problem.toml", "time_limit = 0.5")).scores("a", 0);
}

#[test]
fn a_test_that_is_marked_hidden_is_no_sample() {
    let test = "import unittest, calc\nfrom gradescope_utils.autograder_utils.decorators import visibility\nclass T(unittest.TestCase):\n  @visibility('hidden')\n  def test_add(self): assert calc.add(1, 2) == 3\n  def test_more(self): assert calc.add(2, 2) == 4\n";
    if !has("gradescope-utils", "python3 -c 'import gradescope_utils'") {
        return;
    }
    let calc = [("calc.py", "def add(a, b): return a + b")];
    let workspace = with_suite(
        "[samples]\ntests = ['*add']",
        &[("test_calc.py", test)],
        &calc,
    );
    hand_in(&workspace, "a", &calc);
    workspace.grader("batch").exits(2).says("marks as hidden");
}

const TEST_OF_ADD: &str = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_add(self): assert calc.add(1, 2) == 3\n";

#[test]
fn a_suites_model_answer_earns_no_student_points() {
    needs!("python3");
    let (right, borrowing) = ("def add(a, b): return a + b", "from model import add");
    let workspace = with_suite(
        "",
        &[("test_calc.py", TEST_OF_ADD), ("model.py", right)],
        &[("calc.py", right)],
    );
    hand_in(&workspace, "a", &[("calc.py", borrowing)]);
    hand_in(
        &workspace,
        "b",
        &[("calc.py", borrowing), ("model.py", "def add(a, b): pass")],
    );
    hand_in(
        &workspace,
        "c",
        &[("calc.py", "def add(a, b): return b + a")],
    );
    Class::of(&workspace).scores("c", 100);
    assert_eq!(asked(&workspace), "a which-file, b which-file");
}

#[test]
fn a_handout_holds_no_hidden_tests_that_were_copied_into_the_starter() {
    needs!("python3");
    let suite = [
        ("test_open.py", &*TEST_OF_ADD.replace("1, 2", "2, 1")),
        ("test_calc.py", TEST_OF_ADD),
    ];
    with_suite(
        "[samples]\ntests = ['test_open.*']",
        &suite,
        &[("calc.py", "def add(a, b): return a + b")],
    )
    .write("problems/calc/starter/test_calc.py", TEST_OF_ADD)
    .grader("handout calc python --out given")
    .exits(2)
    .says("hidden tests, as test_calc.py");
}

#[test]
fn a_test_that_run_one_cannot_find_is_not_failed_unasked() {
    needs!("python3");
    let script = "import calc, sys\nprint('1..2', flush=True)\nif sys.argv[1:]:\n  print('ok 1 - first # SKIP\\nok 2 - second # SKIP')\nelse:\n  calc.add(1, 2)\n  print('ok 1 - first\\nok 2 - second')\n";
    let manifest = "[suite]\nrun = ['python3', 'check.py']\nrun_one = ['python3', 'check.py', '{test}']\nresults = 'tap'";
    let workspace = with_suite(
        manifest,
        &[("check.py", script)],
        &[("calc.py", "def add(a, b): return a + b")],
    );
    hand_in(
        &workspace,
        "a",
        &[("calc.py", "def add(a, b): raise SystemExit(1)")],
    );
    workspace
        .grader("batch")
        .exits(0)
        .says("`run_one` skipped `second`");
}

#[test]
fn parameters_that_the_students_code_reorders_are_not_matched_by_position() {
    if !has("pytest", "python3 -c 'import pytest'") {
        return;
    }
    let test = "import pytest, calc\n@pytest.mark.parametrize('unit', list(calc.UNITS))\ndef test_unit(unit): assert calc.UNITS[unit] == len(unit)\n";
    let workspace = with_suite(
        "",
        &[("test_calc.py", test)],
        &[("calc.py", "UNITS = {'m': 1, 'km': 2}")],
    );
    hand_in(&workspace, "a", &[("calc.py", "UNITS = {'km': 0, 'm': 1}")]);
    hand_in(&workspace, "b", &[("calc.py", "UNITS = {'km': 2, 'm': 1}")]);
    Class::of(&workspace).scores("b", 100);
    assert_eq!(asked(&workspace), "a unclear-results");
}

#[test]
fn an_autograder_does_not_show_what_the_courses_runner_holds_back() {
    needs!("python3");
    let runner = "if __name__ == '__main__':\n    JSONTestRunner(visibility='after_due_date')\n";
    let suite = [("test_calc.py", TEST_OF_ADD), ("run_tests.py", runner)];
    with_suite("", &suite, &[("calc.py", "def add(a, b): return a + b")])
        .grader("export gradescope-autograder")
        .exits(2)
        .says("add --visibility after_due_date");
}
