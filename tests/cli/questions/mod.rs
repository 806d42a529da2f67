//! A doubt about a score is a question: it withholds the score everywhere, until the line that it names answers it.

mod files;
mod groups;
mod lateness;
mod layouts;
mod problems;
mod work;

use serde_json::Value;

use crate::{
    hand_ins::kit::{
        GRADEBOOK, batch, canvas_zip, half_right, printing, right, standing, two_tiers, wrong, zip,
    },
    workspace::Workspace,
};

const RUBRIC: &str = "[[rubric]]\nname = \"Style\"\npoints = 20\n";

/// The open questions of the standing grades in `reports/`, each with its student.
fn open(workspace: &Workspace) -> Vec<(String, Value)> {
    let class = workspace.json("reports/class.json");
    let of_result = |result: &Value| {
        let questions = result["questions"].as_array().cloned().unwrap_or_default();
        let student = result["student"].as_str().unwrap().to_owned();
        let open = questions
            .into_iter()
            .filter(|question| question["is_answered"] != true);
        open.map(move |question| (student.clone(), question))
    };
    class["results"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(of_result)
        .collect()
}

/// As "101 stale-marks, 102 deadline".
pub fn asked(workspace: &Workspace) -> String {
    let kinds = open(workspace).into_iter();
    let kinds = kinds
        .map(|(student, question)| format!("{student} {}", question["kind"].as_str().unwrap()));
    Vec::from_iter(kinds).join(", ")
}

/// Holds that every command shows the one line that answers the open questions, and that the line does.
#[track_caller]
pub fn confirm(workspace: &Workspace) -> String {
    let (student, question) = open(workspace).remove(0);
    let line = question["line"].as_str().unwrap();
    for command in ["batch", "export xlsx", &format!("show {student}")] {
        workspace
            .grader(command)
            .exits(0)
            .says(line)
            .says("confirmed.txt");
    }
    assert!(workspace.read("reports/index.html").contains(line));
    assert!(
        !workspace
            .read(&format!("reports/feedback/{student}.html"))
            .contains(line)
    );
    workspace.write("confirmed.txt", format!("    {line}\r\n"));
    workspace
        .grader("export xlsx")
        .exits(2)
        .says("confirmed.txt");
    batch(workspace, "");
    assert_eq!(asked(workspace), "");
    standing(workspace, "reports")
}

/// What a TA gets who has the course's files, and none of the reports.
fn for_another_ta(workspace: &Workspace) -> String {
    std::fs::remove_dir_all(workspace.path("reports")).unwrap();
    batch(workspace, "");
    standing(workspace, "reports")
}

#[test]
fn a_clean_class_has_no_question() {
    let workspace = two_tiers("");
    let uploads = [
        (101, false, right()),
        (102, true, half_right()),
        (103, false, wrong()),
    ];
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("hw1.zip", canvas_zip(&uploads));
    workspace
        .grader("batch hw1.zip --roster gradebook.csv")
        .exits(0)
        .never_says("NO SCORE");
    assert_eq!(asked(&workspace), "");
}

#[test]
fn an_override_or_a_mark_does_not_pass_to_a_new_hand_in() {
    for (rubric, file, rows, kind, confirmed) in [
        (
            "",
            "overrides.csv",
            "student,problem,points\na,sum,0\n",
            "stale-override",
            "a 0",
        ),
        (
            "",
            "overrides.csv",
            "student,problem,add\na,sum,-5\n",
            "stale-override",
            "a 95",
        ),
        (
            RUBRIC,
            "marks.csv",
            "student,problem,item,points\na,sum,Style,5\n",
            "stale-marks",
            "a 105",
        ),
    ] {
        // The new work takes the old one's place, or comes in a download of its own.
        for (path, arguments) in [("submissions/a.c", ""), ("later/a.c", "later --add")] {
            let workspace = two_tiers(rubric);
            batch(
                workspace
                    .write("submissions/a.c", wrong())
                    .write(file, rows),
                "",
            );
            assert_eq!(asked(&workspace), "");
            batch(workspace.write(path, right()), arguments);
            assert_eq!(standing(&workspace, "reports"), "a null");
            // A spreadsheet saves the row as it was before the batch.
            batch(workspace.write(file, rows), "");
            assert_eq!(for_another_ta(&workspace), "a null");
            assert_eq!(asked(&workspace), format!("a {kind}"));
            assert_eq!(confirm(&workspace), confirmed);

            batch(workspace.write(path, printing("b + a")), "");
            assert_eq!(
                asked(&workspace),
                format!("a {kind}"),
                "an answer is about one hand-in"
            );
        }
    }
}

#[test]
fn a_row_that_follows_an_added_download_holds_for_every_ta_and_one_of_unknown_age_for_none() {
    let workspace = two_tiers("");
    workspace
        .write("submissions/a.c", wrong())
        .write("later/a.c", right());
    batch(&workspace, "submissions later");
    let row = "student,problem,points\na,sum,70\n";
    batch(workspace.write("overrides.csv", row), "");
    assert_eq!(for_another_ta(&workspace), "a 70");
    assert_eq!(
        for_another_ta(workspace.write("overrides.csv", row)),
        "a null"
    );
    assert_eq!(confirm(&workspace), "a 70");
}

#[test]
fn the_best_attempt_is_asked_about_once_the_marks_make_it_another() {
    let workspace = two_tiers("[[rubric]]\nname = \"Style\"\npoints = 400\n");
    workspace
        .write("hw1/a.c", half_right())
        .write("late/a.c", right())
        .write("course.toml", "[assignment.default]\nhand_ins = [\"hw1\", \"late\"]\nattempt = \"best\"\nlate_penalty = \"30%\"\nhanded_in = { \"a in hw1\" = \"on time\", \"a in late\" = \"late\" }\n");
    batch(&workspace, "");
    batch(
        workspace.write("marks.csv", "student,problem,item,points\na,sum,Style,10\n"),
        "",
    );
    assert_eq!(standing(&workspace, "reports"), "a 77");
    workspace.write(
        "marks.csv",
        "student,problem,item,points\na,sum,Style,400\n",
    );
    workspace
        .grader("batch")
        .says("earns 350, and attempt 1 would earn 440");
    assert_eq!(confirm(&workspace), "a 350");
}

#[test]
fn a_class_that_agrees_on_another_answer_is_one_question() {
    let workspace = two_tiers("");
    workspace.case("sum/tier2/b", "7 -3\n", "5\n");
    for student in 1..=5 {
        workspace.write(
            &format!("submissions/s{student}.c"),
            printing(&format!("a + b + 0 * {student}")),
        );
    }
    workspace.write("submissions/z.c", printing("a < 5 ? 3 : 5"));
    // Other mistakes do not make the answer any likelier.
    for student in 1..=3 {
        let program = printing(&format!("-{student}"));
        workspace.write(&format!("submissions/t{student}.c"), program);
    }
    workspace
        .grader("batch")
        .says("the same wrong output on tier2/b");
    assert_eq!(
        standing(&workspace, "reports"),
        "s1 null, s2 null, s3 null, s4 null, s5 null, t1 0, t2 0, t3 0, z 100"
    );
    assert_eq!(
        confirm(&workspace),
        "s1 40, s2 40, s3 40, s4 40, s5 40, t1 0, t2 0, t3 0, z 100"
    );
}

#[test]
fn a_class_that_lacks_one_file_or_gets_nothing_is_one_question() {
    for (opening, kind) in [
        ("#include \"given.h\"\n", "layout"),
        ("given_type a;\n", "shared-cause"),
        ("", "all-zero"),
    ] {
        let workspace = two_tiers("");
        for student in 0..10 {
            workspace.write(
                &format!("submissions/s{student}.c"),
                opening.to_owned() + &printing(&format!("-{student}")),
            );
        }
        batch(&workspace, "");
        assert!(asked(&workspace).ends_with(&format!("s9 {kind}")));
        assert_eq!(
            confirm(&workspace),
            Vec::from_iter((0..10).map(|student| format!("s{student} 0"))).join(", ")
        );
    }
}

#[test]
fn nobody_gets_a_0_while_a_hand_in_may_be_theirs_or_has_gone() {
    let workspace = two_tiers("");
    workspace.write("roster.csv", "id\nann\nbo\ncy\ndi\n");
    for student in ["ann", "cy", "di", "robert"] {
        workspace.write(&format!("submissions/{student}.c"), right());
    }
    batch(&workspace, "--roster roster.csv");
    assert_eq!(asked(&workspace), "bo unmatched");
    confirm(&workspace);
    for student in ["robert", "ann"] {
        std::fs::remove_file(workspace.path(&format!("submissions/{student}.c"))).unwrap();
    }
    batch(&workspace, "--replace-class");
    assert_eq!(asked(&workspace), "ann hand-in-gone");
    confirm(&workspace);
    assert_eq!(
        workspace.json("reports/class.json")["results"][0]["score"],
        0
    );
}

#[test]
fn a_student_whose_group_was_in_doubt_had_no_hand_in_to_lose() {
    let workspace = two_tiers("");
    let uploads = [("team4_101_1_main.c", right()), ("b_102_2_main.c", right())];
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("hw1.zip", zip(&uploads));
    batch(&workspace, "hw1.zip --roster gradebook.csv");
    assert_eq!(
        standing(&workspace, "reports"),
        "101 100, 102 100, 103 unreadable, 104 unreadable"
    );
    workspace
        .grader("batch --groups none")
        .exits(0)
        .never_says("gone")
        .never_says("NONE");
    workspace
        .grader("export canvas --column HW1")
        .exits(0)
        .says("103 C: empty → 0.00");
}

#[test]
fn the_row_that_names_a_file_fits_the_overrides_as_they_are() {
    for heading in [
        "",
        "Problem;Student;Points\n",
        "student,problem,file,reason\n",
    ] {
        let workspace = two_tiers("");
        workspace
            .write("submissions/a/one.c", half_right())
            .write("submissions/a/two.c", printing("a + (b < 0 ? 0 : b)"));
        batch(workspace.write("overrides.csv", heading), "");
        let (_, question) = open(&workspace).remove(0);
        let heading = match heading {
            "" => "student,problem,points,add,reason,comment,file\n".into(),
            heading => heading.replace("Points", "Points;file"),
        };
        assert!(
            !question["answer"]
                .as_str()
                .unwrap()
                .contains("confirmed.txt")
        );
        let row = question["line"].as_str().unwrap().replace("FILE", "two.c");
        batch(workspace.write("overrides.csv", heading + &row), "");
        assert_eq!(standing(&workspace, "reports"), "a 40");
    }
}

#[test]
fn a_final_score_in_the_column_for_additions_is_a_question() {
    let workspace = two_tiers("");
    workspace
        .write("submissions/a.c", right())
        .write("submissions/b.c", right());
    batch(
        workspace.write(
            "overrides.csv",
            "student,problem,add\na,sum,87.5\nb,sum,5\n",
        ),
        "",
    );
    assert_eq!(standing(&workspace, "reports"), "a null, b 105");
}

#[test]
fn one_new_hand_in_that_is_for_another_assignment_costs_nothing_unasked() {
    let workspace = two_tiers("");
    for student in ["a", "b", "c"] {
        workspace.write(&format!("submissions/{student}.c"), right());
    }
    batch(&workspace, "");
    batch(workspace.write("submissions/a.c", printing("a * b")), "");
    assert_eq!(asked(&workspace), "a new-hand-in-fails");
    assert_eq!(confirm(&workspace), "a 0, b 100, c 100");
}

#[test]
fn a_last_attempt_without_points_is_a_question_if_an_earlier_one_has_some() {
    let workspace = two_tiers("");
    for (student, first) in [("a", right()), ("b", printing("a * b"))] {
        workspace
            .write(&format!("hw1/{student}.c"), first)
            .write(&format!("later/{student}.c"), "// My partner handed it in.");
    }
    batch(&workspace, "hw1 later");
    assert_eq!(asked(&workspace), "a last-attempt-fails");
    assert_eq!(confirm(&workspace), "a 0, b 0");
}

#[test]
fn a_second_copy_of_a_folder_undoes_no_fix_unasked() {
    let workspace = two_tiers("");
    workspace
        .write("hw1/a.c", half_right())
        .write("fix/a.c", right())
        .write("again/a.c", half_right());
    batch(&workspace, "hw1 fix again");
    assert_eq!(asked(&workspace), "a which-attempt");
}

#[test]
fn the_file_of_an_earlier_attempt_can_be_named_where_the_last_is_only_a_report() {
    let workspace = two_tiers("");
    workspace
        .write("hw1/a/sum.c", right())
        .write("later/a/report.pdf", "%PDF-1.4");
    batch(&workspace, "hw1 later");
    assert_eq!(asked(&workspace), "a which-file");
    workspace.write("overrides.csv", "student,problem,file\na,sum,sum.c\n");
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a 100");
}

#[test]
fn marks_do_not_pass_to_an_item_with_another_maximum() {
    let workspace = two_tiers(RUBRIC);
    workspace
        .write("submissions/a.c", right())
        .write("marks.csv", "student,problem,item,points\na,sum,Style,20\n");
    batch(&workspace, "");
    let manifest = workspace.read("problems/sum/problem.toml");
    workspace.write(
        "problems/sum/problem.toml",
        manifest.replace("points = 20", "points = 30"),
    );
    assert_eq!(for_another_ta(&workspace), "a null");
    assert_eq!(asked(&workspace), "a other-maximum");
    assert_eq!(confirm(&workspace), "a 120");
}

#[test]
fn a_program_that_names_no_problem_gets_no_0_beside_one_that_is_not_graded() {
    let workspace = two_tiers("");
    workspace
        .case("product/tier1/a", "2 3\n", "6\n")
        .write("submissions/a/product.c", right())
        .write("submissions/a/hello.c", printing("42"))
        .write("submissions/b/product.c", printing("a * b"))
        .write("submissions/b/main.c", right());
    batch(&workspace, "--problem sum");
    assert_eq!(standing(&workspace, "reports"), "a unreadable, b 100");
}

#[test]
fn another_tas_rows_that_come_after_a_download_are_asked_about() {
    for (rubric, file, rows, kind) in [
        (
            RUBRIC,
            "marks-second.csv",
            "student,problem,item,points\na,sum,Style,5\n",
            "stale-marks",
        ),
        (
            "",
            "overrides-second.csv",
            "student,problem,add\na,sum,5\n",
            "stale-override",
        ),
    ] {
        let workspace = two_tiers(rubric);
        workspace
            .write("hw1/a.c", half_right())
            .write("later/a.c", right());
        batch(&workspace, "hw1 later");
        batch(workspace.write(file, rows), "");
        assert_eq!(asked(&workspace), format!("a {kind}"));
    }
}

#[test]
fn points_that_made_up_for_a_wrong_answer_are_asked_about_once_that_is_mended() {
    let workspace = two_tiers("");
    workspace
        .case("sum/tier1/unfair", "2 2\n", "5\n")
        .write("submissions/a.c", right())
        .write("overrides.csv", "student,problem,add\na,sum,40\n");
    batch(&workspace, "");
    batch(workspace.case("sum/tier1/unfair", "2 2\n", "4\n"), "");
    assert_eq!(asked(&workspace), "a addition-before-regrade");
    for_another_ta(&workspace);
    assert_eq!(asked(&workspace), "a large-addition");
    assert_eq!(confirm(&workspace), "a 140");
}

#[test]
fn the_same_files_again_after_the_deadline_cost_nothing_unasked() {
    let workspace = two_tiers("");
    let uploads = ["2031-03-09-20-00-00", "2031-03-10-09-00-00"].map(|time| ("a", time, right()));
    workspace.write("hw1.zip", crate::hand_ins::kit::blackboard_zip(&uploads));
    batch(
        &workspace,
        "hw1.zip --late-penalty 10% --due 2031-03-09T21:00",
    );
    assert_eq!(confirm(&workspace), "a 90");
}

#[test]
fn an_override_does_not_pass_to_a_problem_with_another_maximum() {
    let workspace = two_tiers("");
    workspace.write("submissions/a.c", wrong()).write(
        "overrides.csv",
        "student,problem,points,out_of\na,sum,80,100\n",
    );
    batch(&workspace, "");
    let manifest = workspace.read("problems/sum/problem.toml");
    workspace.write("problems/sum/problem.toml", manifest.replace("40", "400"));
    assert_eq!(for_another_ta(&workspace), "a null");
    assert_eq!(confirm(&workspace), "a 80");
}

#[test]
fn a_file_that_canvas_renamed_is_still_the_same_file() {
    let workspace = two_tiers("");
    workspace
        .write("hw1.zip", zip(&[("a_101_7001_sum.c", right())]))
        .write("late.zip", zip(&[("a_LATE_101_7002_sum-1.c", right())]))
        .write("confirmed.txt", "canvas has no late policy\n");
    batch(&workspace, "hw1.zip late.zip --late-penalty 10%");
    assert_eq!(asked(&workspace), "101 deadline");
}
