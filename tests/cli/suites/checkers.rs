//! A Gradescope autograder and check50's checks, run as they are.

use serde_json::Value;

use super::{Class, SECRET, assert_pages_keep_the_secret, hand_in, page, with_suite};
use crate::{
    questions::asked,
    sandbox::machine::Machine,
    workspace::{Workspace, has, needs},
};

const RUN_AUTOGRADER: &str = "#!/usr/bin/env bash
cp /autograder/submission/*.py /autograder/source/
cd /autograder/source
python3 grade.py
";

const GRADE: &str = r#"
import json
from calc import add
from more import twice
def test(name, got, wanted, points, visibility):
    return dict(name=name, score=points * (got == wanted), max_score=points, visibility=visibility, output=f"got {got}")
tests = [test("Adds", add(1, 2), 3, 2, "visible"), test("Adds more", add(4711, 0), 4711, 5, "hidden"), test("Doubles", twice(2), 4, 3, "after_due_date")]
json.dump({"tests": tests}, open("/autograder/results/results.json", "w"))
"#;

const CALC: (&str, &str) = ("calc.py", "def add(a, b): return a + b");
const MORE: (&str, &str) = ("more.py", "def twice(a): return a + a");

fn with_autograder(grade: &str) -> Workspace {
    let solution = ("more.py", "def twice(a): return 2 * a");
    let suite = [
        ("run_autograder", RUN_AUTOGRADER),
        ("grade.py", grade),
        solution,
    ];
    with_suite("time_limit = 2", &suite, &[CALC, MORE])
}

fn has_namespaces() -> bool {
    has(
        "a kernel that allows user namespaces",
        "unshare -Urmpnf --mount-proc true",
    )
}

#[test]
fn an_autograder_gives_its_own_scores_and_keeps_its_visibility() {
    needs!("python3");
    if !has_namespaces() {
        return;
    }
    let workspace = with_autograder(GRADE);
    let forges = "import os, json\njson.dump({'score': 10}, open('/autograder/results/results.json', 'w'))\nos._exit(0)";
    for (student, calc) in [
        ("right", CALC.1),
        ("partly", "def add(a, b): return 3 if b else a + 0.5"),
        ("peeks", "def add(a, b): return open('grade.py').read()"),
        ("hangs", "def add(a, b):\n while True: pass"),
        ("forges", forges),
    ] {
        hand_in(&workspace, student, &[("calc.py", calc), MORE]);
    }
    hand_in(&workspace, "lacks", &[CALC]);
    let class = Class::of(&workspace);
    class
        .scores("right", 10)
        .scores("partly", 5)
        .gets("partly", "AC WA AC");
    assert_eq!(class.result("right")["max_score"], 10);
    // The autograder's own more.py must not be graded for the student who has none.
    class.gets("lacks", "RE RE RE").gets("hangs", "TLE TLE TLE");
    for student in ["forges", "hangs", "lacks"] {
        class.scores(student, Value::Null);
    }
    let shown = page(&workspace, "partly");
    assert!(shown.contains("hidden test 1") && !shown.contains("Adds more"));
    assert_pages_keep_the_secret(&workspace, &class);
    workspace
        .grader("export gradescope-autograder")
        .exits(2)
        .says("is a Gradescope autograder already");
}

#[test]
fn an_autograder_gets_the_hand_in_as_it_is() {
    needs!("python3");
    if !has_namespaces() {
        return;
    }
    let script = r#"#!/usr/bin/env python3
import json, os
os.chdir("/autograder/submission")
checks = {
    "code": b"a + b" in open("calc.py", "rb").read(),
    "line ends": b"\r" not in open("calc.py", "rb").read(),
    "Makefile": os.path.exists("Makefile"),
    "notes": os.path.exists("docs/notes.csv"),
    "own files": not os.path.exists("run_autograder"),
}
tests = [dict(name=name, score=int(ok), max_score=1) for name, ok in checks.items()]
json.dump({"tests": tests}, open("/autograder/results/results.json", "w"))
"#;
    let all = [CALC, ("Makefile", "all:\n"), ("docs/notes.csv", "a,b\n")];
    let workspace = with_suite("", &[("run_autograder", script)], &all);
    hand_in(&workspace, "all", &all);
    hand_in(&workspace, "all", &[("run_autograder", "true")]);
    hand_in(
        &workspace,
        "bare",
        &[("calc.py", "def add(a, b):\r\n return a + b\r\n")],
    );
    hand_in(
        &workspace,
        "apart",
        &[("src/calc.py", CALC.1), all[1], all[2]],
    );
    Class::of(&workspace)
        .gets("all", "AC AC AC AC AC")
        .gets("bare", "AC WA WA WA AC")
        .scores("bare", 2)
        .scores("apart", Value::Null);
}

#[test]
fn an_autograder_that_reads_who_handed_in_is_one_question() {
    needs!("python3");
    if !has_namespaces() {
        return;
    }
    let reads = "assert json.load(open('/autograder/submission_metadata.json'))['users']";
    let workspace = with_autograder(&format!("{GRADE}{reads}"));
    hand_in(&workspace, "a", &[CALC, MORE]);
    hand_in(&workspace, "b", &[("calc.py", "add = max"), MORE]);
    let line = "default problem-setting metadata calc";
    workspace.grader("batch").exits(0).says(line);
    assert_eq!(asked(&workspace), "a problem-setting, b problem-setting");
    Class::of(workspace.write("confirmed.txt", line))
        .scores("a", 10)
        .scores("b", 8);
}

#[test]
fn an_autograder_that_cannot_run_gives_nobody_a_score() {
    needs!("python3");
    if !has_namespaces() {
        return;
    }
    let workspace = with_autograder("import absent_package");
    hand_in(&workspace, "a", &[CALC, MORE]);
    workspace
        .grader("batch")
        .exits(2)
        .says("wrote no results.json")
        .says("absent_package");
    Machine::CONTAINER.run(|_| {
        workspace
            .grader("batch")
            .exits(3)
            .says("only with user namespaces");
    });
}

const CHECKS: &str = r#"
import check50

@check50.check()
def exists():
    """calc.py exists"""
    check50.exists("calc.py")

@check50.check(exists)
def adds():
    """adds two numbers"""
    check50.run("python3 calc.py").stdin("4711", prompt=False).stdout("4712").exit(0)

@check50.check(adds)
def adds_again():
    """adds others"""
    check50.run("python3 calc.py").stdin("1", prompt=False).stdout("2").exit(0)

@check50.check(exists)
def is_short():
    """has one line"""
    if len(open("calc.py").readlines()) > 1:
        raise check50.Failure("it is too long")
"#;

#[test]
fn check50_decides_each_check() {
    needs!("check50");
    let settings = "check50:\n  files:\n    - !exclude \"*\"\n    - !require calc.py\n";
    let right = ("calc.py", "print(int(input()) + 1)\n");
    let workspace = with_suite(
        "",
        &[(".cs50.yml", settings), ("__init__.py", CHECKS)],
        &[right],
    );
    hand_in(&workspace, "right", &[right]);
    hand_in(&workspace, "wrong", &[("calc.py", "print(input())\n")]);
    let class = Class::of(&workspace);
    class
        .scores("right", 100)
        .gets("wrong", "AC WA WA AC")
        .scores("wrong", 50);
    class.tells("wrong", "adds", "message", SECRET);
    assert!(page(&workspace, "wrong").contains("it needs adds, which did not pass"));
    assert_pages_keep_the_secret(&workspace, &class);
}
