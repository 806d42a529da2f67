//! The student's own work is graded: never given code in its place, and none of it is left behind.

use super::{
    choosing::{Row, check},
    kit::{batch, half_right, outcomes, printing, right, two_tiers, wrong, zip},
};
use crate::workspace::{Workspace, needs, result};

#[test]
fn a_starter_that_passes_the_sample_loses_to_a_file_that_fails_it() {
    let workspace = two_tiers("");
    let (starter, own) = (&printing("0"), &printing("a ? a + b : 1"));
    workspace
        .case("sum/samples/zero", "0 0\n", "0\n")
        .write("problems/sum/starter/sum.c", starter);
    let rows: &[Row] = &[
        ("beside", &[("sum.c", starter), ("mine.c", own)], "100"),
        ("untouched", &[("sum.c", starter)], "0"),
    ];
    check(&workspace, "", rows);
}

#[test]
fn a_demo_earns_nobody_points() {
    let (demo, wrong) = (("examples/demo.c", &*right()), wrong());
    // Without `starter/`, only the rest of the class shows that it may have been given.
    for (is_in_starter, outcome) in [(true, "0"), (false, "unreadable")] {
        let workspace = two_tiers("");
        if is_in_starter {
            workspace.write("problems/sum/starter/examples/demo.c", demo.1);
            check(&workspace, "", &[("alone", &[demo], "unreadable")]);
        }
        let rows: &[Row] = &[
            ("wrong", &[demo, ("sum.c", &wrong)], outcome),
            ("empty", &[demo, ("sum.c", "// To do")], outcome),
            ("broken", &[demo, ("sum.c", "int main( {")], outcome),
        ];
        check(&workspace, "", rows);
    }
}

#[test]
fn a_language_of_the_course_is_built_with_its_helpers_first() {
    let workspace = Workspace::with_sum("");
    workspace.write(
        "languages/parts.toml",
        r#"extensions = ["part"]
build = ["sh", "-c", "cat \"$@\" > whole && sh whole < /dev/null > /dev/null", "sh", "{sources}"]
run = ["sh", "./whole"]"#,
    );
    let (main, add) = ("read a b\nAdder", "Adder() { echo $((a + b)); }\n");
    let rows: &[Row] = &[
        ("named", &[("sum.part", main), ("adder.part", add)], "100"),
        ("unnamed", &[("b.part", main), ("x.part", add)], "100"),
    ];
    check(&workspace, "", rows);
}

#[test]
fn autolab_may_have_given_a_file_the_wrong_ending() {
    let workspace = Workspace::with_sum("");
    let entries = [
        (
            "a@uni.example_1_handin.c",
            "print(sum(map(int, input().split())))".into(),
        ),
        ("b@uni.example_1_handin.c", wrong()),
    ];
    let report = batch(workspace.write("class.zip", zip(&entries)), "class.zip");
    assert_eq!(
        outcomes(&report),
        ["a@uni.example unreadable", "b@uni.example 0"]
    );
}

#[test]
fn a_problem_may_state_its_files() {
    let workspace = two_tiers("hand_in = ['sum.c']");
    let (right, half) = (&right(), &half_right());
    workspace
        .write("submissions/whole.c", right)
        .write("overrides.csv", "student,problem,file\nnamed,sum,mine.c\n");
    let rows: &[Row] = &[
        ("stated", &[("hw/sum.c", half), ("hw/demo.c", right)], "40"),
        ("other", &[("mine.c", right)], "unreadable"),
        ("named", &[("mine.c", right), ("sum.c", half)], "100"),
        ("whole", &[], "100"),
    ];
    check(&workspace, "", rows);
    workspace
        .write("problems/sum/problem.toml", "hand_in = ['../sum.c']")
        .grader("batch")
        .exits(2)
        .says("`hand_in` has `../sum.c`");
}

#[test]
fn a_suite_may_take_files_of_any_type() {
    needs!("python3");
    let workspace = Workspace::new();
    let test = r#"echo 1..3
check() { if [ "$(cat $2)" = "$3" ]; then echo "ok $1 $2"; else echo "not ok $1 $2"; fi; }
check 1 queries/a.sql one; check 2 queries/b.sql two; check 3 answers.md three"#;
    let right = [
        ("queries/a.sql", "one"),
        ("queries/b.sql", "two"),
        ("answers.md", "three"),
    ];
    workspace.write("problems/db/suite/test.sh", test).write(
        "problems/db/problem.toml",
        "hand_in = ['queries/*.sql', 'answers.md']\n[suite]\nrun = ['sh', 'test.sh']\nresults = 'tap'",
    );
    for (name, text) in right {
        workspace.write(&format!("problems/db/solutions/reference/{name}"), text);
    }
    workspace
        .write("submissions/right.zip", zip(&right))
        .write("submissions/part/hw/queries/a-1.sql", "one")
        .write("submissions/flat/answers.md", "three")
        .write("submissions/flat/a.sql", "one");
    let report = batch(&workspace, "");
    assert_eq!(result(&report, "right", "db")["score"], 100);
    assert_eq!(result(&report, "flat", "db")["status"], "unreadable");
    assert_eq!(
        result(&report, "part", "db")["score"]
            .as_f64()
            .map(f64::round),
        Some(33.0)
    );
}
