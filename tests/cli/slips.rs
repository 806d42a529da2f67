//! Everyday slips in the assignment `default`. None may lead to a wrong grade unseen.

use std::fs;

use crate::{
    hand_ins::kit::{
        BROKEN_MACHINE, GRADEBOOK, NO_CANVAS_POLICY, batch, blackboard_zip, canvas_zip, exported,
        half_right, printing, right, standing, sum_and_product, two_tiers, wrong,
    },
    workspace::{Workspace, needs},
};

const FIRST: &str = "101 100, 102 90, 103 100, 104 missing";

/// `sum` is graded from hw1.zip; hw2.zip holds the same students' `product`.
fn graded() -> Workspace {
    let workspace = sum_and_product();
    let class = |program: String| {
        canvas_zip(&[
            (101, false, program.clone()),
            (102, true, program.clone()),
            (103, false, program),
        ])
    };
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("confirmed.txt", NO_CANVAS_POLICY)
        .write("hw1.zip", class(right()))
        .write("hw2.zip", class(printing("a * b")));
    batch(
        &workspace,
        "hw1.zip --problem sum --roster gradebook.csv --late-penalty 10%",
    );
    assert_eq!(standing(&workspace, "reports"), FIRST);
    workspace
}

#[test]
fn the_wrong_download_does_not_stand() {
    let workspace = graded();
    workspace
        .grader("batch hw2.zip --problem sum")
        .exits(1)
        .says("3 of the 3 students with points on sum have other files in hw2.zip");
    fs::rename(workspace.path("hw2.zip"), workspace.path("hw1.zip")).unwrap();
    workspace
        .grader("batch hw1.zip --problem sum")
        .exits(1)
        .says("DOES NOT COUNT")
        .never_says("--replace-class");
    workspace
        .write("hw1.zip", canvas_zip(&[(104, true, right())]))
        .grader("batch hw1.zip --problem sum")
        .exits(1)
        .says("lacks their hand-ins (101 A, 102 B, 103 C)");
    assert_eq!(standing(&workspace, "reports"), FIRST);
}

#[test]
fn late_hand_ins_are_added_by_following_the_advice() {
    let workspace = graded();
    workspace.write("late.zip", canvas_zip(&[(104, true, right())]));
    workspace
        .grader("batch late.zip --problem sum")
        .exits(0)
        .says("run the same command with --add")
        .never_says("--replace-class");
    batch(&workspace, "late.zip --problem sum --add");
    workspace
        .grader("batch hw1.zip --problem sum")
        .exits(0)
        .says("hand_ins hw1.zip, late.zip");
    workspace
        .grader("export canvas --roster gradebook.csv --column HW1")
        .exits(0);
    assert_eq!(
        exported(&workspace, "reports"),
        "HW1 (1)|100.00|90.00|100.00|90.00"
    );
}

#[test]
fn two_assignments_are_never_scaled_into_one_column() {
    let workspace = graded();
    batch(
        &workspace,
        "hw2.zip --problem product --roster gradebook.csv --late-penalty 50%",
    );
    workspace
        .grader("export canvas --roster gradebook.csv --column HW2 --scale")
        .exits(0);
    assert_eq!(
        exported(&workspace, "reports/product"),
        "HW2 (2)|100.00|50.00|100.00|0.00"
    );
    workspace.write("gradebook.csv", GRADEBOOK.replace("HW2", "Lab"));
    for scale in ["", "--scale"] {
        workspace
            .grader(&format!(
                "export canvas --roster gradebook.csv --column Lab {scale}"
            ))
            .exits(2)
            .says("with --assignment")
            .never_says("--scale");
    }
}

#[test]
fn a_student_who_has_only_an_override_is_not_dropped_with_the_roster() {
    let workspace = graded();
    workspace.write(
        "overrides.csv",
        "student,problem,points\nd@uni.example,sum,70\n",
    );
    assert_eq!(batch(&workspace, "")["results"][3]["score"], 70);
    fs::remove_file(workspace.path("gradebook.csv")).unwrap();
    workspace.grader("batch").exits(2).says("gradebook.csv");
    assert_eq!(
        workspace.json("reports/class.json")["results"][3]["score"],
        70
    );
}

#[test]
fn a_fault_leaves_the_score_of_an_unchanged_hand_in() {
    let workspace = graded();
    workspace.write(
        "hw1.zip",
        canvas_zip(&[
            (101, false, right()),
            (102, true, right()),
            (103, false, printing("b + a")),
        ]),
    );
    workspace
        .grader_with(
            BROKEN_MACHINE,
            "batch hw1.zip --problem sum --late-penalty 20%",
        )
        .exits(3)
        .says("NO SCORE for 103");
    assert_eq!(
        standing(&workspace, "reports"),
        "101 100, 102 80, 103 error, 104 missing"
    );
    workspace
        .case("sum/tier1/b", "2 2", "4")
        .grader_with(BROKEN_MACHINE, "batch hw1.zip --problem sum")
        .exits(3)
        .says("have changed since");
    workspace
        .grader("export canvas --roster gradebook.csv --column HW1")
        .exits(0)
        .says("NO SCORE for 101 A (sum), 102 B (sum): the problem or the rules have changed");
}

#[test]
fn last_years_deadline_never_applies() {
    let workspace = Workspace::with_sum("");
    let class = |logins: &[&str], time| {
        blackboard_zip(&Vec::from_iter(
            logins.iter().map(|&login| (login, time, right())),
        ))
    };
    batch(
        workspace.write("hw.zip", class(&["ann", "bo"], "2031-03-09-20-00-00")),
        "hw.zip --late-penalty 10%/day --due 2031-03-09",
    );
    workspace
        .write("hw.zip", class(&["ann", "bo"], "2032-03-08-20-00-00"))
        .grader("batch hw.zip")
        .exits(2)
        .says("364 days before the first hand-in");
    workspace
        .write("hw.zip", class(&["bo", "cy"], "2032-03-08-20-00-00"))
        .grader("batch hw.zip")
        .exits(2)
        .says("364 days before the first hand-in");
    batch(&workspace, "--late-penalty 10%/day --due 2032-03-09");
    assert_eq!(standing(&workspace, "reports"), "bo 100, cy 100");
}

#[test]
fn a_run_that_graded_nothing_leaves_no_score_to_export() {
    let workspace = Workspace::with_sum("");
    workspace.write("a.c", right()).write("b/essay.pdf", "%PDF");
    for failing in [
        "run b",
        "run nowhere.c",
        "run my file.c",
        "run a.c --problem summ",
    ] {
        workspace.grader("run a.c").exits(0);
        workspace.grader("export gradescope").exits(0);
        workspace.grader(failing).exits(2);
        workspace
            .grader("export gradescope")
            .exits(2)
            .says("graded nothing");
        assert!(!workspace.path("reports/gradescope.json").exists());
    }
}

#[test]
fn a_run_gives_no_score_where_a_file_fits_no_problem() {
    let workspace = sum_and_product();
    workspace
        .write("a/sum.c", right())
        .write("a/q2.c", printing("a * b"))
        .grader("run a")
        .exits(1)
        .says("unreadable")
        .never_says("--problem");
    workspace
        .grader("export gradescope")
        .exits(2)
        .says("product has no score");
}

#[test]
fn a_grade_never_goes_to_a_like_number_of_another_kind() {
    let sheet = "Student,ID,SIS User ID,Section,HW1 (1)\nB,102,7,S,\nC,103,8,S,\nX,555,101,S,\n";
    for names in [
        ["a_101_1_main.c", "b_102_2_main.c", "c_103_3_main.c"],
        ["101.c", "102.c", "103.c"],
    ] {
        let workspace = Workspace::with_sum("");
        for name in names {
            workspace.write(&format!("submissions/{name}"), right());
        }
        batch(workspace.write("sheet.csv", sheet), "");
        workspace
            .grader("export canvas --roster sheet.csv")
            .exits(0)
            .says("NOT ON THE SHEET: 101");
        assert_eq!(exported(&workspace, "reports"), "HW1 (1)|100.00|100.00|");
    }
}

#[test]
fn another_time_limit_is_a_trial() {
    let workspace = graded();
    let before = ["course.toml", "reports/class.json"].map(|name| workspace.read(name));
    workspace
        .grader("batch --time-limit 5 --late-penalty 50%")
        .exits(0)
        .says("TRIAL");
    assert_eq!(
        ["course.toml", "reports/class.json"].map(|name| workspace.read(name)),
        before
    );
}

#[test]
fn an_export_lists_each_grade_that_it_replaces_and_each_file_that_changed() {
    let workspace = two_tiers("");
    workspace
        .write("submissions/101.c", wrong())
        .write("submissions/102.c", half_right());
    workspace.write(
        "sheet.csv",
        "Student,ID,Section,HW1 (1)\nA,101,S,85\nB,102,S,40\n",
    );
    batch(&workspace, "--roster sheet.csv");
    let export = || workspace.grader("export canvas --roster sheet.csv");
    export()
        .exits(0)
        .says("101 A: 85 → 0.00")
        .never_says("102 B")
        .never_says("changed");
    workspace
        .write("submissions/101.c", right())
        .append("sheet.csv", "C,103,S,\n");
    export()
        .exits(2)
        .says("the hand-ins (submissions) have changed")
        .says("the students on the roster have changed");
}

#[test]
fn a_cause_that_many_share_is_named() {
    needs!("python3");
    let workspace = Workspace::new();
    workspace
        .write(
            "problems/tally/problem.toml",
            "[interface]\nclass = \"Tally\"\nmethods = [\"int total()\"]",
        )
        .case("tally/tier1/a", "total\n", "0\n");
    for (students, program) in [
        (["a", "b"], "class Tally: pass"),
        (["c", "d"], "import course_helper\nclass Tally: pass"),
        (["e", "f"], "class Tally:\n def total(self): return 0"),
    ] {
        for id in students {
            workspace.write(&format!("submissions/{id}.py"), program);
        }
    }
    workspace
        .grader("batch")
        .exits(0)
        .says("2 of 6 python hand-ins fail for one cause, `missing method: Tally has no")
        .says("`No module named 'course_helper'`; check what students were told and given: c, d");
}

#[test]
fn pages_that_cannot_be_written_leave_every_file_as_it_was() {
    let workspace = graded();
    let scores = workspace.read("reports/scores.csv");
    fs::remove_dir_all(workspace.path("reports/feedback")).unwrap();
    workspace
        .write("reports/feedback", "in the way")
        .grader("batch hw1.zip --problem sum --late-penalty 50%")
        .exits(3)
        .says("reports/feedback");
    assert_eq!(
        (
            workspace.read("reports/scores.csv"),
            standing(&workspace, "reports")
        ),
        (scores, FIRST.into())
    );
}

#[test]
fn one_student_is_no_reason_to_doubt_the_penalty() {
    graded()
        .grader("batch hw1.zip --problem sum --student 101")
        .exits(0)
        .never_says("marked late");
}

#[test]
fn the_rules_and_the_history_outlive_class_json() {
    let workspace = graded();
    fs::remove_file(workspace.path("reports/class.json")).unwrap();
    batch(&workspace, "hw1.zip --problem sum");
    assert_eq!(standing(&workspace, "reports"), FIRST);
    fs::remove_file(workspace.path("reports/class.json")).unwrap();
    workspace
        .grader("batch --late-penalty none")
        .exits(0)
        .says("102 sum: 90 → 100")
        .says("1 hand-in marked late, with no penalty");
    workspace
        .grader("show 102")
        .exits(0)
        .says("earlier    90 since");
}

#[test]
fn only_what_must_be_remembered_is_written() {
    let workspace = sum_and_product();
    workspace
        .write("submissions/a/sum.c", right())
        .write("hw1/a/sum.c", right());
    for arguments in ["", "submissions", "--problem sum", "--late-penalty none"] {
        batch(&workspace, arguments);
        assert!(!workspace.path("course.toml").exists());
    }
    batch(&workspace, "hw1");
    assert_eq!(
        workspace.read("course.toml"),
        "format = 1\n\n[assignment.default]\nhand_ins = [\"hw1\"]\n"
    );
    assert!(workspace.path("reports/index.html").exists());
}

#[test]
fn two_downloads_that_are_added_at_once_both_count() {
    let workspace = graded();
    workspace
        .write("one.zip", canvas_zip(&[(104, false, right())]))
        .write("other.zip", canvas_zip(&[(103, true, printing("b + a"))]));
    std::thread::scope(|scope| {
        for download in ["one.zip", "other.zip"] {
            let workspace = &workspace;
            scope.spawn(move || {
                workspace
                    .grader(&format!("batch {download} --add"))
                    .exits(0)
            });
        }
    });
    assert_eq!(
        standing(&workspace, "reports"),
        "101 100, 102 90, 103 90, 104 100"
    );
}
