//! Tests the suites whose samples a self-check runs. Nothing of their other tests may go out.

use super::Handout;
use crate::workspace::{Workspace, needs};

#[test]
fn unittest_and_doctest_samples() {
    needs!("python3");
    let workspace = Workspace::new();
    workspace.grader("new shapes --suite").exits(0);
    workspace
        .write("problems/shapes/problem.toml", "samples.tests = ['test_example', 'test_first', 'test_then', 'test_it.txt']")
        .write("problems/shapes/suite/test_it.txt", ">>> from shapes import area\n>>> area(1, 1)\n1\n")
        .append("problems/shapes/suite/test_samples.py", "\n    def test_first(self): Samples.side = area(2, 2)\n    def test_then(self): self.assertEqual(area(self.side, 1), 4)\n");
    let handout = Handout::new(&workspace, "shapes", "python");
    handout.holds_no("test_negative_size");
    handout.holds_no("width * height");
    handout
        .agrees("shapes.py", "def area(a, b): return a * b")
        .exits(0);
    handout
        .agrees("shapes.py", "def area(a, b): return a + b")
        .says("ok   test_samples.Samples.test_first")
        .says("5 != 6")
        .says("Expected:");
    handout
        .write("shapes.py", "import os; os._exit(0)")
        .check()
        .exits(1)
        .says("Samples passed: 0 of 4");

    let refuses = |words: &str| {
        workspace
            .grader("handout shapes python --out other")
            .exits(2)
            .says(words)
    };
    workspace
        .write("problems/shapes/suite/table.py", "ROWS = []")
        .append("problems/shapes/suite/test_samples.py", "import table\n");
    refuses("the samples do not work without the other files of suite/")
        .says("No module named 'table'");
    workspace.append(
        "problems/shapes/suite/test_shapes.py",
        "import test_samples\n",
    );
    refuses("test_shapes.py uses it, so it may hold the values of hidden tests");
    workspace.write(
        "problems/shapes/problem.toml",
        "samples.tests = ['test_negative_size']",
    );
    refuses(
        "test_shapes.py: this cannot be handed out, since it has samples and also test_shapes.Shapes.test_area",
    );
    workspace
        .grader("handout shapes java --out other")
        .exits(2)
        .says("its tests are for unittest, and those cannot be handed out in Java");
}

#[test]
fn rust_samples() {
    let workspace = Workspace::new();
    workspace
        .write("problems/calc/problem.toml", "samples.tests = ['adds*']")
        .write("problems/calc/solutions/reference/src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a + b }")
        .write("problems/calc/suite/tests/shown.rs", "use calc::add;\n#[test] fn adds() { assert_eq!(add(2, 2), 4) }\n#[test] fn adds_more() { assert_eq!(add(1, 2), 3) }")
        .write("problems/calc/suite/tests/kept.rs", "use calc::add;\n#[test] fn secret_test() { assert_eq!(add(-1, 1), 0) }");
    let handout = Handout::new(&workspace, "calc", "rust");
    handout.holds_no("secret_test");
    handout
        .write("src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a * b }")
        .check()
        .exits(1)
        .says("ok   shown::adds\nFAIL shown::adds_more: the test fails")
        .says("left: 2");
}
