//! Tests that are commands, stated as `[[test]]` tables, and `skip` under any suite.

use serde_json::Value;

use super::{Class, SECRET, assert_pages_keep_the_secret, hand_in, page, with_suite};
use crate::{
    questions::asked,
    workspace::{Workspace, needs},
};

const MANIFEST: &str = r#"
hand_in = ["calc.c"]
[suite]
build = "cc -c calc.c"
[[test]]
name = "Adds"
run = "cc adds.c calc.o -o adds && ./adds"
points = 30
[[test]]
name = "Few steps"
run = "test ! -e adds && cc steps.c calc.o -o steps && ./steps"
needs = ["Adds"]
measure = { pattern = 'steps: (\d+)', full = 300, zero = 600 }
points = 70
time_limit = 1.5
"#;

fn calc(sum: &str, steps: &str) -> String {
    format!(
        "#include <stdio.h>\nint add(int a, int b) {{ return {sum}; }}\nint steps() {{ {steps}; }}\n"
    )
}

fn with_commands(manifest: &str, reference: &str) -> Workspace {
    let adds = format!(
        "int add(); int main() {{ __builtin_puts(\"{SECRET}\"); return add({SECRET}, 1) != 4712; }}"
    );
    let steps = "int steps(); int main() { __builtin_printf(\"steps: %d\\n\", steps()); }";
    with_suite(
        manifest,
        &[("adds.c", &adds), ("steps.c", steps)],
        &[("calc.c", reference)],
    )
}

#[test]
fn each_command_is_a_case_with_its_own_points() {
    let workspace = with_commands(MANIFEST, &calc("a + b", "return 288"));
    for (student, sum, steps) in [
        ("right", "b + a", "return 300"),
        ("slow", "a + b", "return 450"),
        ("wrong", "a - b", "return 1"),
        ("hangs", "a + b", "for (;;)"),
        ("broken", "a +", "return 1"),
        ("leaves", "(__builtin_exit(0), 0)", "return 300"),
        ("boasts", "a + b", "printf(\"steps: %d\\n\", 1); return 500"),
    ] {
        hand_in(&workspace, student, &[("calc.c", &calc(sum, steps))]);
    }
    let class = Class::of(&workspace);
    class
        .scores("right", 100)
        .scores("slow", 65)
        .scores("wrong", 0);
    class
        .gets("hangs", "AC TLE")
        .scores("hangs", 30)
        .gets("broken", "CE CE");
    class.tells("wrong", "Adds", "debug", SECRET);
    assert!(page(&workspace, "wrong").contains("it needs Adds, which did not pass"));
    assert_eq!(
        asked(&workspace),
        "boasts unclear-results, leaves tampering"
    );
    assert_pages_keep_the_secret(&workspace, &class);
    workspace.grader("batch").exits(0).says("Ran 0 cases");
    workspace
        .grader("compare submissions/right submissions/slow")
        .says("Few steps");
}

#[test]
fn a_hand_in_that_may_fail_for_want_of_a_file_or_a_program_is_a_question() {
    needs!("make");
    let manifest =
        "hand_in = ['Makefile', 'main.c']\n[[test]]\nname = 'Runs'\nrun = 'make main && ./main'";
    let main = (
        "main.c",
        "#include \"status.h\"\nint main() { return STATUS; }\n",
    );
    let makefile = ("Makefile", "main: main.c\n\tcc -o main main.c\n");
    let workspace = with_suite(
        manifest,
        &[("status.h", "#define STATUS 0\n")],
        &[main, makefile],
    );
    hand_in(&workspace, "right", &[main, makefile]);
    hand_in(
        &workspace,
        "wrong",
        &[("main.c", "int main() { return 1; }"), makefile],
    );
    hand_in(
        &workspace,
        "includes",
        &[
            main,
            ("Makefile", "include config.mk\n"),
            ("config.mk", makefile.1),
        ],
    );
    let uses_own = (
        "main.c",
        "#include \"status.h\"\nint main() { return MINE; }\n",
    );
    hand_in(
        &workspace,
        "edits",
        &[uses_own, makefile, ("status.h", "#define MINE 0\n")],
    );
    hand_in(
        &workspace,
        "typo",
        &[main, ("Makefile", "main:\n\tgcccc -o main main.c\n")],
    );
    Class::of(&workspace)
        .scores("right", 100)
        .scores("wrong", 0);
    assert_eq!(
        asked(&workspace),
        "edits which-file, includes which-file, typo layout"
    );
}

#[test]
fn a_tier_runs_the_tests_that_its_own_need() {
    let tiers = "[[tier]]\ntests = ['Adds']\n[[tier]]\npoints = 10\n";
    let workspace = with_commands(&format!("{MANIFEST}{tiers}"), &calc("a + b", "return 1"));
    for (sum, score) in [("a + b", 5), ("a - b", 0)] {
        workspace.write("calc.c", calc(sum, "return 450"));
        let report = workspace.grader("run calc.c --tier 2 --json").json();
        assert_eq!(report["results"][0]["score"], score, "{report:#}");
    }
}

#[test]
fn a_reference_below_full_marks_must_have_its_score_stated() {
    let slow = calc("a + b", "return 450");
    let workspace = with_commands(MANIFEST, &slow);
    hand_in(
        &workspace,
        "right",
        &[("calc.c", &calc("a + b", "return 1"))],
    );
    workspace
        .grader("batch")
        .exits(2)
        .says("gets 65 of 100")
        .says("steps: 450");
    let with_score = |score| format!("{MANIFEST}[solutions]\nreference = {score}");
    workspace.write("problems/calc/problem.toml", with_score(65));
    Class::of(&workspace).scores("right", 100);
    workspace.write("problems/calc/problem.toml", with_score(70));
    workspace.grader("batch").exits(2).says("gets 65 of 100");
}

#[test]
fn files_of_any_type_need_no_language_and_no_suite_folder() {
    let manifest = "hand_in = ['*.sql']\n[[test]]\nname = 'First'\nrun = 'grep -q SELECT 1.sql'\n\
        [[test]]\nname = 'Second'\nrun = 'grep -q JOIN 2.sql || exec absent-tool'";
    let workspace = with_suite(manifest, &[], &[("1.sql", "SELECT"), ("2.sql", "JOIN")]);
    hand_in(
        &workspace,
        "half",
        &[("hw/1.sql", "DROP"), ("hw/2.sql", "a JOIN b")],
    );
    hand_in(
        &workspace,
        "unlucky",
        &[("1.sql", "SELECT 1"), ("2.sql", "DROP")],
    );
    let class = Class(workspace.grader("batch --json").exits(3).json());
    class
        .scores("half", 50)
        .gets("unlucky", "AC JE")
        .scores("unlucky", Value::Null);
    class.tells("unlucky", "Second", "message", "need absent-tool");
    workspace.grader("show half").exits(0).says("First");
}

#[test]
fn a_skipped_test_counts_for_nobody_even_if_the_reference_fails_it() {
    needs!("python3");
    let tests = "import unittest, calc\nclass T(unittest.TestCase):\n \
        def test_add(self): self.assertEqual(calc.add(1, 2), 3)\n \
        def test_extra(self): self.assertEqual(calc.add('a', 1), 'a1')\n";
    let right = [("calc.py", "def add(a, b): return a + b")];
    let workspace = with_suite(
        "suite.skip = ['*extra*']",
        &[("test_calc.py", tests)],
        &right,
    );
    hand_in(&workspace, "right", &right);
    Class::of(&workspace)
        .gets("right", "AC")
        .scores("right", 100);
    workspace.write(
        "problems/calc/problem.toml",
        "suite.skip = ['*extra*', 'bonus']",
    );
    workspace
        .grader("batch")
        .exits(2)
        .says("`bonus` names no test");
}
