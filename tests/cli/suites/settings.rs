//! Tiers and samples over tests, and suites that would give wrong grades.

use serde_json::json;

use super::{
    Class, hand_in, page,
    python::{CALC, UNITTEST},
    with_suite,
};
use crate::workspace::{Workspace, needs};

fn calc(manifest: &str) -> Workspace {
    let workspace = with_suite(
        manifest,
        &[("test_calc.py", UNITTEST)],
        &[("calc.py", CALC)],
    );
    hand_in(
        &workspace,
        "ann",
        &[(
            "calc.py",
            &CALC.replace("a + b", "a - b").replace("a // 2", "4"),
        )],
    );
    workspace
}

#[test]
fn tiers_and_samples_take_tests_by_their_globs() {
    needs!("python3");
    let workspace = calc(
        "[samples]\ntests = [\"test_1\"]\n[[tier]]\npoints = 40\ntests = [\"*Half*\"]\n[[tier]]\n",
    );
    let class = Class::of(&workspace);
    class.gets("ann", "AC WA WA").scores("ann", 20);
    let page = page(&workspace, "ann");
    assert!(
        page.contains("-1 != 3") && !page.contains("4 != 2"),
        "{page}"
    );
    let run = workspace
        .grader("run ann --tier 1 --no-cache --json")
        .json();
    assert_eq!(
        json!([run["results"][0]["score"], run["results"][0]["max_score"]]),
        json!([20, 40])
    );

    workspace
        .grader("export xlsx")
        .exits(0)
        .never_says("has changed");
    workspace.write(
        "problems/calc/problem.toml",
        "scoring = \"all\"\n[[tier]]\ntests = [\"*Half*\"]\n",
    );
    workspace
        .grader("export xlsx")
        .says("the problem calc has changed");
    workspace
        .grader("run ann")
        .says("0 / 100")
        .says("are in no tier");
}

#[test]
fn a_suite_that_would_give_wrong_grades_is_refused() {
    needs!("python3");
    let random_names = "import os, unittest, calc\nclass T(unittest.TestCase): pass\nsetattr(T, 'test_' + os.urandom(8).hex(), lambda self: calc.add)\n";
    let own_copy = UNITTEST.replace("import calc", "import model as calc");
    let rows: [(&[(&str, &str)], &str); 9] = [
        (
            &[("problem.toml", "[[tier]]\ntests = [\"test_5\"]")],
            "`test_5` names no test",
        ),
        (
            &[("problem.toml", "[[tier]]\ntests = [\"*\"]\n[[tier]]")],
            "tier 2 is left with no test",
        ),
        (
            &[("problem.toml", "[suite]\nframework = \"pytset\"")],
            "did you mean pytest",
        ),
        (
            &[("problem.toml", "[suite]\nrun = [\"./test\"]")],
            "need both `run`",
        ),
        (&[("tier1/a.in", "1")], "has no effect beside suite/"),
        (
            &[(
                "solutions/reference/calc.py",
                "def add(a, b): return 3\ndef half(a): return a // 2",
            )],
            "test_calc.Calc.test_2: WA",
        ),
        (&[("suite/test_calc.py", "x = 1")], "there is no test here"),
        (
            &[("suite/test_calc.py", random_names)],
            "change from run to run",
        ),
        (
            &[("suite/test_calc.py", &own_copy), ("suite/model.py", CALC)],
            "empty files pass every test",
        ),
    ];
    for (files, words) in rows {
        let workspace = calc("");
        for (name, text) in files {
            workspace.write(&format!("problems/calc/{name}"), text);
        }
        workspace.grader("batch").exits(2).says(words);
    }
}

#[test]
fn the_new_suite_verifies() {
    needs!("python3");
    let workspace = Workspace::new();
    workspace.grader("new shapes --suite").exits(0);
    workspace.write(
        "problems/shapes/solutions/lax.py",
        "def area(width, height): return width * height",
    );
    workspace.append(
        "problems/shapes/problem.toml",
        "\n[solutions]\n\"lax.py\" = 60\n",
    );
    workspace
        .grader("verify")
        .exits(0)
        .says("0 failures, 0 warnings");
}

#[test]
fn a_compiled_class_without_a_source_is_an_error() {
    let suite = [
        ("CalcTest.java", "import org.junit.Test; class Node {}"),
        ("Node$1.class", "\0"),
        ("Secret.class", "\0"),
    ];
    let workspace = with_suite("", &suite, &[("Calc.java", "class Calc {}")]);
    let refused = workspace
        .grader("verify")
        .says("Secret.class: a compiled class cannot be used");
    assert_ne!(refused.status, Some(0));
}
