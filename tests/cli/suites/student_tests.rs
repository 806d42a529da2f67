//! Students' own tests, graded by the bugs that they catch.

use serde_json::Value;

use super::{Class, Files, assert_pages_keep_the_secret, hand_in, page, with_suite};
use crate::{
    questions::asked,
    workspace::{Workspace, has, needs},
};

const RIGHT: &str = "def add(a, b): return a + b  # 4711\ndef half(a): return a / 2\n";

fn with_bugs(manifest: &str, suite: Files) -> Workspace {
    let workspace = with_suite(manifest, suite, &[("calc.py", RIGHT)]);
    workspace
        .write(
            "problems/calc/solutions/wrong/minus4711.py",
            RIGHT.replace('+', "-"),
        )
        .write(
            "problems/calc/solutions/wrong/floor/calc.py",
            RIGHT.replace('/', "//"),
        );
    workspace
}

/// A file of unittest's with one test for each assertion.
fn tests(assertions: &[&str]) -> String {
    let test = |(number, assertion)| format!(" def test_{number}(self): assert {assertion}\n");
    let methods = String::from_iter(assertions.iter().enumerate().map(test));
    format!("import unittest, calc\nclass T(unittest.TestCase):\n{methods}")
}

const ADDS: &str = "calc.add(1, 2) == 3";
const HALVES: &str = "calc.half(1) == 0.5";

#[test]
fn each_bug_that_a_right_test_catches_earns_its_share() {
    needs!("python3");
    let workspace = with_bugs(
        "show_cases = true\n[student_tests]\nfiles = ['test_calc.py']",
        &[],
    );
    let peeks = "False, open('calc' + '.py').read()";
    for (student, assertions) in [
        ("all", &[ADDS, HALVES][..]),
        ("half", &[ADDS, "calc.half(4) == 2"]),
        ("mistaken", &[ADDS, "calc.half(1) == 7", peeks]),
        ("fails", &["False"]),
        ("searches", &["'a / 2' in open('calc.py').read()"]),
        ("stops", &["__import__('os')._exit(0)", ADDS]),
    ] {
        hand_in(&workspace, student, &[("test_calc.py", &tests(assertions))]);
    }
    hand_in(&workspace, "all", &[("calc.py", "def add(a, b): return 0")]);
    hand_in(
        &workspace,
        "misnamed",
        &[("calc_tests.py", &tests(&[ADDS]))],
    );
    let class = Class::of(&workspace);
    class
        .scores("all", 100)
        .scores("half", 50)
        .scores("mistaken", 50);
    assert_eq!(
        asked(&workspace),
        "fails unclear-results, misnamed unreadable, searches tampering, stops unclear-results"
    );
    let told = "catch 1 of 2 bugs; dropped, since they fail on a right solution: test_1, test_2";
    assert!(page(&workspace, "mistaken").contains(told));
    assert_pages_keep_the_secret(&workspace, &class);

    hand_in(
        &workspace,
        "half",
        &[("test_calc.py", &tests(&[HALVES, ADDS]))],
    );
    Class::of(&workspace).scores("half", 100);
    workspace
        .grader("show mistaken")
        .exits(0)
        .says("catch 1 of 2 bugs");
}

#[test]
fn tests_get_their_helpers_and_those_that_cannot_reach_the_reference_are_a_question() {
    needs!("python3");
    let workspace = with_bugs("[student_tests]\nfiles = ['test_calc.py']", &[]);
    let (one, both) = (tests(&[ADDS]), tests(&[ADDS, HALVES]));
    let with_helper = "import cases\n".to_owned() + &tests(&[ADDS, "calc.half(1) == cases.HALF"]);
    let own_name = both.replace("unittest, calc", "unittest, mine as calc");
    let pasted = both.replace("calc.", "") + RIGHT;
    let rows: [(&str, Files); 5] = [
        (
            "helper",
            &[
                ("test_calc.py", &with_helper),
                ("cases.py", "HALF = float(open('half.dat').read())"),
                ("half.dat", "0.5"),
            ],
        ),
        (
            "library",
            &[("test_calc.py", &format!("import absent_library\n{both}"))],
        ),
        ("own", &[("test_calc.py", &own_name), ("mine.py", RIGHT)]),
        ("pasted", &[("test_calc.py", &pasted)]),
        ("two", &[("test_calc.py", &one), ("test_more.py", &both)]),
    ];
    for (student, files) in rows {
        hand_in(&workspace, student, files);
    }
    Class::of(&workspace).scores("helper", 100);
    assert_eq!(
        asked(&workspace),
        "library unclear-results, own unclear-results, pasted which-file, two which-file"
    );
}

#[test]
fn they_are_a_tier_beside_the_staffs_tests_whatever_the_students_code_does() {
    needs!("python3");
    let staff = tests(&[ADDS, HALVES]);
    let manifest = "[student_tests]\nfiles = ['test_mine.py']\npoints = 20";
    let workspace = with_bugs(manifest, &[("test_calc.py", &staff)]);
    let (own, one_test) = (RIGHT.replace("4711", ""), tests(&[HALVES]));
    let (code, mine) = (("calc.py", &*own), ("test_mine.py", &*one_test));
    hand_in(&workspace, "both", &[code, mine]);
    hand_in(&workspace, "code", &[code]);
    hand_in(&workspace, "broken", &[("calc.py", "def add("), mine]);
    hand_in(&workspace, "tests", &[mine]);
    hand_in(&workspace, "given", &[code, ("test_mine.py", &staff)]);
    let class = Class::of(&workspace);
    class
        .scores("both", 90)
        .scores("code", 80)
        .scores("broken", 10);
    class.scores("tests", Value::Null).scores("given", 80);
    assert_eq!(class.result("code")["max_score"], 100);
    let report = workspace
        .grader("run submissions/both --tier 2 --json")
        .json();
    assert_eq!(report["results"][0]["score"], 10);
    workspace
        .grader("verify")
        .exits(0)
        .says("nothing shows that the bugs can be caught");
    workspace
        .write("problems/calc/solutions/reference/test_mine.py", &one_test)
        .grader("verify")
        .exits(1)
        .says("no test catches solutions/wrong/minus4711.py");
}

/// Grades one student whose tests catch one of two bugs, and have one that is wrong.
fn assert_catches_one_of_two(reference: Files, file: &str, tests: &str) {
    let workspace = with_suite(&format!("student_tests.files = ['{file}']"), &[], reference);
    let (name, right) = reference[0];
    for (bug, operator) in [("minus", "a - b"), ("times", "a * b")] {
        let path = format!("problems/calc/solutions/wrong/{bug}/{name}");
        workspace.write(&path, right.replace("a + b", operator));
    }
    hand_in(&workspace, "a", &[(file, tests)]);
    Class::of(&workspace)
        .gets("a", "AC WA")
        .scores("a", Value::from(50));
    assert!(
        page(&workspace, "a")
            .to_lowercase()
            .contains("solution: test")
    );
}

#[test]
fn with_pytest() {
    if has("pytest", "python3 -m pytest --version") {
        let tests = "from calc import add\ndef test_four(): assert add(2, 2) == 4\ndef test_five(): assert add(2, 2) == 5";
        assert_catches_one_of_two(&[("calc.py", RIGHT)], "test_calc.py", tests);
        let workspace = with_bugs("[student_tests]\nfiles = ['test_calc.py']", &[]);
        let tests = (
            "test_calc.py",
            "import calc\ndef test_add(one): assert calc.add(one, one) == 2",
        );
        let fixture = (
            "conftest.py",
            "import pytest\n@pytest.fixture\ndef one(): return 1",
        );
        hand_in(&workspace, "a", &[tests, fixture]);
        Class::of(&workspace).scores("a", 50);
    }
}

#[test]
fn with_junit() {
    if has("JUnit 4", "test -e /usr/share/java/junit4.jar") {
        let right = "class Calc { static int add(int a, int b) { return a + b; } }";
        let tests = "import org.junit.*;\npublic class CalcTest {\n\
            @Test public void testFour() { Assert.assertEquals(4, Calc.add(2, 2)); }\n\
            @Test public void testFive() { Assert.assertEquals(5, Calc.add(2, 2)); }\n}";
        assert_catches_one_of_two(&[("Calc.java", right)], "CalcTest.java", tests);
    }
}

#[test]
fn with_googletest() {
    if has("GoogleTest", "test -e /usr/include/gtest/gtest.h") {
        let right = "int add(int a, int b) { return a + b; }";
        let tests = "#include <gtest/gtest.h>\n#include \"calc.h\"\n\
            TEST(Calc, TestFour) { EXPECT_EQ(4, add(2, 2)); }\nTEST(Calc, TestFive) { EXPECT_EQ(5, add(2, 2)); }";
        let reference = [("calc.cpp", right), ("calc.h", "int add(int, int);")];
        assert_catches_one_of_two(&reference, "calc_test.cpp", tests);
    }
}

#[test]
fn with_rusts_own() {
    let right = "pub fn add(a: i32, b: i32) -> i32 { a + b }";
    let tests = "mod calc;\n#[test]\nfn test_four() { assert_eq!(calc::add(2, 2), 4) }\n\
        #[test]\nfn test_five() { assert_eq!(calc::add(2, 2), 5) }";
    assert_catches_one_of_two(&[("calc.rs", right)], "tests.rs", tests);
}

#[test]
fn with_nodes_own() {
    needs!("node");
    let tests = "const test = require('node:test'), assert = require('assert'), { add } = require('./calc');\n\
        test('test four', () => assert.equal(add(2, 2), 4));\ntest('test five', () => assert.equal(add(2, 2), 5));";
    assert_catches_one_of_two(
        &[("calc.js", "exports.add = (a, b) => a + b;")],
        "calc.test.js",
        tests,
    );
}

#[test]
fn with_gos_own() {
    needs!("go");
    let right = "package calc\nfunc Add(a, b int) int { return a + b }";
    let tests = "package calc\nimport \"testing\"\n\
        func TestFour(t *testing.T) { if Add(2, 2) != 4 { t.Fail() } }\n\
        func TestFive(t *testing.T) { if Add(2, 2) != 5 { t.Fail() } }";
    assert_catches_one_of_two(&[("calc.go", right)], "calc_test.go", tests);
}
