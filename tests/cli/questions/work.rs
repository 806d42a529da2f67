//! Questions about which of a student's files and attempts is the work.

use super::{asked, confirm};
use crate::{
    hand_ins::kit::{
        batch, half_right, printing, right, standing, sum_and_product, two_tiers, wrong,
    },
    workspace::Workspace,
};

#[test]
fn a_copys_number_does_not_choose_a_problem() {
    let workspace = Workspace::with_sum("");
    workspace.case("sum2/tier1/a", "2 5\n", "10\n");
    workspace
        .write("submissions/a/sum-2.c", right())
        .write("submissions/b/sum2.c", printing("a * b"));
    batch(&workspace, "");
    assert_eq!(
        standing(&workspace, "reports"),
        "a unreadable, a unreadable, b missing, b 100"
    );
}

#[test]
fn an_example_does_not_win_over_the_file_with_the_problems_name() {
    let workspace = Workspace::with_sum("");
    workspace
        .write("submissions/a/sum.c", wrong())
        .write("submissions/a/lecture.c", right());
    workspace
        .write("submissions/b/sum.c", wrong())
        .write("submissions/b/sum_final.c", printing("b + a"));
    batch(&workspace, "");
    assert_eq!(
        standing(&workspace, "reports"),
        "a unreadable, b unreadable"
    );
}

#[test]
fn an_attempt_that_needs_an_earlier_ones_helper_is_no_zero() {
    let workspace = two_tiers("");
    let main = format!("#include \"add.h\"\n{}", printing("add(a, b)"));
    workspace
        .write("first/a/sum.c", &main)
        .write("first/a/add.h", "int add(int a, int b) { return a + b; }")
        .write("second/a/sum.c", main + "// tidied");
    batch(&workspace, "first second");
    assert_eq!(asked(&workspace), "a which-file");
}

#[test]
fn naming_the_file_lets_an_earlier_attempt_count() {
    let workspace = sum_and_product();
    workspace
        .write("first/a/sum.c", right())
        .write("second/a/product.c", printing("a * b"));
    batch(&workspace, "first second");
    assert_eq!(standing(&workspace, "reports"), "a 100, a unreadable");
    batch(
        workspace.write("overrides.csv", "student,problem,file\na,sum,sum.c\n"),
        "",
    );
    assert_eq!(standing(&workspace, "reports"), "a 100, a 100");
}

#[test]
fn a_stray_hand_in_with_a_students_id_may_be_their_newer_one() {
    let workspace = two_tiers("");
    workspace
        .write("roster.csv", "id\nann\nbo\n")
        .write("submissions/ann/sum.c", right());
    workspace
        .write("submissions/bo/sum.c", half_right())
        .write("submissions/bo_again/sum.c", right());
    batch(&workspace, "--roster roster.csv");
    assert_eq!(asked(&workspace), "bo which-attempt");
}

const REPORT: &str = "[[rubric]]\nname = \"Report\"\npoints = 20\n";

#[test]
fn marks_wait_for_a_look_at_an_attempt_that_adds_only_a_report() {
    let workspace = two_tiers(REPORT);
    workspace
        .write("submissions/a/sum.c", right())
        .write("marks.csv", "student,problem,item,points\na,sum,Report,0\n");
    batch(&workspace, "");
    workspace
        .write("later/a/sum.c", right())
        .write("later/a/report.md", "It adds.");
    batch(&workspace, "later --add");
    assert_eq!(asked(&workspace), "a marks-before-attempt");
    assert_eq!(confirm(&workspace), "a 100");
}

#[test]
fn another_tas_new_row_may_be_about_work_that_was_replaced() {
    for (manifest, file, rows, question) in [
        (
            REPORT,
            "marks-b.csv",
            "student,problem,item,points\na,sum,Report,5\n",
            "a stale-marks",
        ),
        (
            "",
            "overrides-b.csv",
            "student,problem,points\na,sum,5\n",
            "a stale-override",
        ),
    ] {
        let workspace = two_tiers(manifest);
        batch(workspace.write("submissions/a.c", wrong()), "");
        batch(workspace.write("submissions/a.c", right()), "");
        batch(workspace.write(file, rows), "");
        assert_eq!(asked(&workspace), question);
    }
}

#[test]
fn an_addition_does_not_count_twice_once_its_case_is_mended() {
    let workspace = Workspace::with_sum("[[tier]]\npoints = 100\nscoring = 'each'");
    workspace
        .case("sum/tier1/b", "2 2\n", "5\n")
        .case("sum/tier1/c", "2 3\n", "6\n")
        .case("sum/tier1/d", "2 4\n", "7\n")
        .write("submissions/a.c", right())
        .write("overrides.csv", "student,problem,add\na,sum,25\n");
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a 50");
    batch(workspace.case("sum/tier1/b", "2 2\n", "4\n"), "");
    assert_eq!(asked(&workspace), "a addition-before-regrade");
    assert_eq!(confirm(&workspace), "a 75");
}

#[test]
fn a_score_in_the_reasons_column_is_refused() {
    let workspace = two_tiers("");
    workspace.write("submissions/a.c", wrong()).write(
        "overrides.csv",
        "student,problem,points,add,reason,comment\na,sum,,,50,agreed\n",
    );
    workspace.grader("batch").exits(2).says("move the number");
}
