//! `course.toml` and `--assignment`.

use crate::{
    hand_ins::kit::{
        GRADEBOOK, NO_CANVAS_POLICY, batch, blackboard_zip, canvas_zip, exported, half_right,
        outcomes, printing, right, standing, sum_and_product, two_tiers, utf16, wrong,
    },
    workspace::Workspace,
};

fn with_rules(hand_ins: &str, rules: &str) -> Workspace {
    let workspace = two_tiers("");
    workspace.write(
        "course.toml",
        format!("[assignment.hw1]\nproblems = [\"sum\"]\nhand_ins = {hand_ins}\n{rules}\n"),
    );
    workspace
}

fn graded(workspace: &Workspace) -> String {
    batch(workspace, "");
    standing(workspace, "reports/hw1")
}

#[test]
fn the_best_attempt_is_the_best_after_penalties() {
    let workspace = with_rules(
        "[\"late.zip\", \"hw1.zip\"]",
        "due = 2031-03-09T21:00:00\nlate_penalty = \"25%/day\"",
    );
    let on_time = "2031-03-09-20-00-00";
    workspace.write(
        "hw1.zip",
        blackboard_zip(&[
            ("a", on_time, half_right()),
            ("b", on_time, half_right()),
            ("c", "2031-03-08-20-00-00", right()),
            ("c", on_time, half_right()),
        ]),
    );
    workspace.write(
        "late.zip",
        blackboard_zip(&[
            ("a", "2031-03-10-09-00-00", right()),
            ("b", "2031-03-12-09-00-00", right()),
        ]),
    );
    assert_eq!(graded(&workspace), "a 75, b 25, c 40");
    assert_eq!(
        graded(workspace.append("course.toml", "attempt = \"best\"\n")),
        "a 75, b 40, c 100"
    );
    workspace
        .grader("show b")
        .exits(0)
        .says("raw 40, score 40; COUNTS")
        .says("3 days late: 75% off; raw 100, score 25")
        .says("another attempt counts");
    assert_eq!(
        graded(workspace.append(
            "course.toml",
            "[assignment.hw1.extensions]\nb = 2031-03-11T21:00:00\n"
        )),
        "a 75, b 75, c 100"
    );
}

#[test]
fn an_unreadable_attempt_is_asked_about_only_if_it_could_be_the_best() {
    let workspace = with_rules("[\"one\", \"two\"]", "attempt = \"best\"");
    workspace
        .write("one/a.c", right())
        .write("one/b.c", half_right())
        .write("two/a.zip", "broken")
        .write("two/b.zip", "broken");
    assert_eq!(graded(&workspace), "a 100, b unreadable");
}

#[test]
fn canvas_attempts_go_by_their_uploads_in_whichever_order_they_are_listed() {
    for order in ["[\"one\", \"two\"]", "[\"two\", \"one\"]"] {
        let workspace = with_rules(order, "");
        workspace
            .write("one/a_101_70_main.c", wrong())
            .write("two/a_101_80_main.c", right());
        assert_eq!(graded(&workspace), "101 100");
    }
}

#[test]
fn lateness_that_the_files_do_not_tell_is_a_question() {
    let workspace = with_rules(
        "[\"hw1.zip\", \"by-mail\"]",
        "roster = \"gradebook.csv\"\ndue = 2031-03-09\nlate_penalty = \"10%/day\"",
    );
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("by-mail/b03.c", right())
        .write(
            "hw1.zip",
            canvas_zip(&[(101, false, right()), (102, true, right())]),
        );
    workspace
        .grader("batch")
        .exits(0)
        .says("by how many days")
        .says("does not say whether it is late")
        .says("[assignment.hw1.handed_in]");
    workspace.grader("export canvas").exits(0);
    assert_eq!(exported(&workspace, "reports/hw1"), "HW1 (1)|100.00|||0.00");
    workspace.append(
        "course.toml",
        "[assignment.hw1.handed_in]\n102 = 2031-03-11T08:00:00\n103 = \"on time\"\n",
    );
    assert_eq!(graded(&workspace), "101 100, 102 80, 104 missing, b03 100");

    // What was stated of one attempt does not pass to the next.
    workspace
        .write("late.zip", canvas_zip(&[(103, true, right())]))
        .write("later/b_LATE_102_9999_main.c", right());
    workspace
        .grader("batch late.zip --add")
        .exits(2)
        .says("name the download, as in \"103 in by-mail\"");
    let course = workspace.read("course.toml");
    workspace
        .write(
            "course.toml",
            course.replace("103 =", "\"103 in by-mail\" ="),
        )
        .grader("batch late.zip --add")
        .exits(0)
        .says("NO SCORE for b03")
        .says("the attempt in late.zip counts as later than that in by-mail");
    workspace
        .grader("batch later --add")
        .exits(2)
        .says("name the download, as in \"102 in hw1.zip\"");
    workspace.write(
        "course.toml",
        workspace
            .read("course.toml")
            .replace("102 =", "\"102 in hw1.zip\" ="),
    );
    workspace
        .grader("batch later --add")
        .exits(0)
        .says("102 sum: 80 → ?");
}

#[test]
fn a_flag_that_departs_from_the_file_makes_a_trial() {
    let workspace = with_rules("\"hw1.zip\"", "late_penalty = \"10%\"");
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("other.csv", "student,problem,points\n101,sum,1\n")
        .write("hw1.zip", canvas_zip(&[(101, true, right())]));
    assert_eq!(graded(&workspace), "101 90");
    for flags in [
        "--time-limit 9",
        "--late-penalty none",
        "--roster gradebook.csv",
        "--overrides other.csv",
        "--accept-outputs",
        "--tier 1",
        "--student 101",
    ] {
        let report = workspace
            .grader(&format!("batch --json --replace-class {flags}"))
            .exits(0)
            .says("TRIAL")
            .json();
        assert!(
            report["partial"] == true && standing(&workspace, "reports/hw1") == "101 90",
            "{flags}"
        );
    }
    assert_eq!(
        batch(
            &workspace,
            "./hw1.zip --assignment hw1 --problem sum --late-penalty 10%"
        )["partial"],
        false
    );
}

#[test]
fn one_problem_of_an_assignment_is_regraded_as_in_the_whole_batch() {
    let workspace = sum_and_product();
    workspace
        .write("in/a/sum.c", right())
        .write("in/a/product.c", printing("a * b"))
        .write("in/b/sum.c", right())
        .write("in/b/product.c", right())
        .write("in/c/main.c", printing("a * b"));
    let whole = outcomes(&batch(&workspace, "in --assignment hw1"));
    assert_eq!(
        whole,
        [
            "a 100",
            "a 100",
            "b 0",
            "b 100",
            "c unreadable",
            "c unreadable"
        ]
    );
    batch(&workspace, "--problem sum");
    assert_eq!(standing(&workspace, "reports/hw1"), whole.join(", "));
    workspace.write(
        "course.toml",
        workspace.read("course.toml").replace("\"product\", ", ""),
    );
    workspace
        .grader("export xlsx")
        .exits(2)
        .says("the problems are sum, but the grades are for product, sum");
}

#[test]
fn the_first_batch_guesses_no_problems_and_no_name() {
    let workspace = sum_and_product();
    workspace
        .write("in/a/sum.c", right())
        .write("in/b/sum.c", right())
        .write("in/c/sum.c", right())
        .write("in/c/product.c", right());
    workspace
        .grader("batch in --assignment hw1")
        .exits(2)
        .says("most have files for sum; a few have files for product");
    workspace
        .grader("batch in --assignment ../hw1 --problem sum")
        .exits(2)
        .says("not a valid name for an assignment");
    workspace
        .grader("batch in --assignment hw1 --problem sum --roster nowhere.csv")
        .exits(2);
    workspace
        .grader("batch in --assignment hw1 --problem sum --student a")
        .exits(0)
        .says("no assignment hw1 yet");
    assert!(!workspace.path("course.toml").exists());
    batch(&workspace, "in --assignment hw1 --problem sum");
    for slip in ["--assignment hw11", "in --assignment HW1"] {
        workspace
            .grader(&format!("batch {slip}"))
            .exits(2)
            .says("did you mean hw1?");
    }
    workspace
        .grader("batch in --assignment hw2")
        .exits(2)
        .says("Check that this is hw2's download");
}

#[test]
fn an_assignment_takes_over_the_rules_that_flags_gave_its_hand_ins() {
    let workspace = two_tiers("");
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("hw1.zip", canvas_zip(&[(101, true, right())]))
        .write("late.zip", canvas_zip(&[(102, true, right())]));
    workspace
        .grader("batch hw1.zip late.zip --roster gradebook.csv --late-penalty 10%")
        .exits(0)
        .says("[assignment.default]");
    batch(&workspace, "hw1.zip --assignment hw1");
    assert_eq!(
        standing(&workspace, "reports/hw1"),
        "101 90, 102 90, 103 missing, 104 missing"
    );
    assert!(!workspace.read("course.toml").contains("default"));
}

#[test]
fn the_file_is_edited_as_it_was_saved() {
    let text =
        "# ours\r\n[assignment.hw1]\r\nproblems = [\"sum\"]\r\nhand_ins = \"one\"  # the first\r\n";
    for (saved, start) in [
        (format!("\u{feff}{text}").into_bytes(), "\u{feff}"),
        (utf16(text), ""),
    ] {
        let workspace = two_tiers("");
        workspace
            .write("course.toml", saved)
            .write("one/a.c", right())
            .write("two/b.c", right());
        batch(&workspace, "two/ --add");
        assert_eq!(
            workspace.read("course.toml"),
            format!("{start}{}", text.replace("\"one\"", "[\"one\", \"two\"]"))
        );
    }
}

#[test]
fn what_the_file_names_and_the_course_lacks_is_told_with_its_line() {
    let mistakes = [
        (
            "\"hw.zip\"",
            "",
            "course.toml:3: there is no folder or archive hw.zip",
        ),
        (
            "\"hw1.zip\"",
            "ignore_methods = [\"size\"]",
            "course.toml:4: cannot ignore size",
        ),
        (
            "\"hw1.zip\"",
            "roster = \"roster.csv\"\n[assignment.hw1.extensions]\nb0492 = \"on time\"",
            "course.toml:6: there is no student `b0492` in this class; did you mean b0429?",
        ),
        (
            "\"hw1.zip\"",
            "due = 2030-03-09\nlate_penalty = 5",
            "course.toml:4: the deadline lies 364 days before the first hand-in",
        ),
    ];
    for (hand_ins, rules, words) in mistakes {
        let workspace = with_rules(hand_ins, rules);
        workspace.write("roster.csv", "id\nb0429\n").write(
            "hw1.zip",
            blackboard_zip(&[("b0429", "2031-03-09-20-00-00", right())]),
        );
        workspace.grader("batch").exits(2).says(words);
    }
}

#[test]
fn scores_go_only_into_their_own_column() {
    let workspace = with_rules(
        "\"in\"",
        "column = \"Lab 1\"\n[assignment.hw2]\nproblems = [\"sum\"]\nhand_ins = [\"in\"]",
    );
    batch(workspace.write("in/101.c", right()), "--assignment hw2");
    workspace.write("sheet.csv", "Student,ID,Section,Lab 1 (1)\nA,101,S,7\n");
    workspace
        .grader("export canvas --roster sheet.csv --assignment hw2")
        .exits(2)
        .says("no column is clearly the one");
    workspace
        .grader("export canvas --roster sheet.csv --assignment hw2 --column 'Lab 1'")
        .exits(2)
        .says("is the column of hw1");
    workspace
        .grader("batch --assignment hw1 --out reports/hw2")
        .exits(2)
        .says("it holds the grades of hw2");

    workspace
        .write("overrides.csv", "student,problem,points\n101,sum,5\n")
        .grader("batch --assignment hw2")
        .exits(2)
        .says("column headed `assignment`");
    workspace.write(
        "overrides.csv",
        "student,problem,points,assignment\n101,sum,5,hw1\n",
    );
    assert_eq!(
        ["hw1", "hw2"].map(|name| outcomes(&batch(&workspace, &format!("--assignment {name}")))),
        [["101 5"], ["101 100"]]
    );
}

#[test]
fn points_are_added_after_the_penalty_and_stop_at_zero() {
    let workspace = with_rules(
        "\"hw1.zip\"",
        "roster = \"gradebook.csv\"\nlate_penalty = \"50%\"",
    );
    workspace.write("gradebook.csv", GRADEBOOK).write(
        "hw1.zip",
        canvas_zip(&[
            (101, true, right()),
            (102, false, half_right()),
            (103, false, right()),
        ]),
    );
    workspace.write(
        "overrides.csv",
        "student;problem;add;comment\n101;sum;+2,5;\n102;sum;−50;\n103;sum;;Neat\n104;sum;5;\n",
    );
    batch(workspace.write("confirmed.txt", NO_CANVAS_POLICY), "");
    workspace.grader("export canvas").exits(0);
    assert_eq!(
        exported(&workspace, "reports/hw1"),
        "HW1 (1)|52.50|0.00|100.00|5.00"
    );
    assert!(
        workspace
            .read("reports/hw1/feedback/103.html")
            .contains("Neat")
    );
    for (row, words) in [
        ("101,sum,50,x5,,", "not a number to add"),
        ("101,sum,5.5,5,,", "not both"),
        (
            "101,sum,,5,\"open,\n102,sum,,5,said \"x\",",
            "takes in the next row",
        ),
        (
            "101,sum,,5,copied, we think,Sorry",
            "more cells than the header",
        ),
    ] {
        workspace
            .write(
                "overrides.csv",
                format!("student,problem,points,add,reason,comment\n{row}\n"),
            )
            .grader("batch")
            .exits(2)
            .says(words);
    }
}

#[test]
fn an_id_that_two_students_have_is_never_settled_by_a_guess() {
    let workspace = with_rules("\"hw1.zip\"", "roster = \"gradebook.csv\"");
    workspace
        .write("gradebook.csv", GRADEBOOK.replace("b02", "101"))
        .write(
            "hw1.zip",
            canvas_zip(&[(101, false, right()), (102, false, wrong())]),
        );
    workspace
        .write("overrides.csv", "student,problem,points\n101,sum,5\n")
        .grader("batch")
        .exits(2)
        .says("write id:101 for 101 / b01");
    assert_eq!(
        graded(workspace.write("overrides.csv", "student,problem,points\nid:101,sum,5\n")),
        "101 5, 102 0, 103 missing, 104 missing"
    );
}

#[test]
fn shards_of_an_assignment_merge_into_its_folder() {
    let workspace = with_rules("\"hw1.zip\"", "late_penalty = \"10%\"");
    workspace.write(
        "hw1.zip",
        canvas_zip(&[(101, true, right()), (102, false, half_right())]),
    );
    for index in 1..=2 {
        batch(&workspace, &format!("--shard {index}/2"));
    }
    let merge = "merge reports/hw1/shards/1-of-2.json reports/hw1/shards/2-of-2.json --assignment";
    workspace
        .grader(&format!("{merge} hw2"))
        .exits(2)
        .says("the shards of hw1");
    workspace
        .grader(&format!("{merge} hw1"))
        .exits(0)
        .never_says("changed");
    assert_eq!(standing(&workspace, "reports/hw1"), "101 90, 102 40");
}

#[test]
fn a_download_that_does_not_do_what_the_ta_expects_is_told() {
    let workspace = with_rules("\"lab\"", "");
    batch(
        workspace
            .write("lab/a_101_90_main.c", half_right())
            .write("hw1/a_101_70_main.c", right()),
        "",
    );
    workspace
        .grader("batch hw1")
        .exits(0)
        .says("take the place of its hand-ins, change `hand_ins`");
    workspace
        .grader("batch hw1 --add --late-penalty 5")
        .exits(0)
        .says("NOT added");
    workspace
        .grader("batch hw1 --add")
        .exits(0)
        .says("NO SCORE for 101 a (sum): the attempt in lab counts as later than that in hw1");

    let workspace = with_rules("[\"one\", \"two\"]", "");
    workspace
        .write("one/HW1_a_attempt_2031-03-09-20-00-00_main.c", right())
        .write("two/HW2_a_attempt_2031-03-16-20-00-00_main.c", right());
    workspace
        .grader("batch")
        .exits(0)
        .says("DIFFERENT assignments of the platform (HW1, HW2)");
}

#[test]
fn a_hand_in_that_went_away_is_not_exported_as_a_zero() {
    let workspace = with_rules("\"in\"", "roster = \"gradebook.csv\"");
    for id in 101..=103 {
        workspace.write(&format!("in/{id}.c"), right());
    }
    batch(workspace.write("gradebook.csv", GRADEBOOK), "");
    std::fs::remove_file(workspace.path("in/103.c")).unwrap();
    workspace.grader("batch").exits(0).says("now have NONE");
    batch(&workspace, "");
    workspace
        .grader("export canvas")
        .exits(0)
        .says("hw1 hand-in-gone sum 103 none");
    assert_eq!(
        exported(&workspace, "reports/hw1"),
        "HW1 (1)|100.00|100.00||0.00"
    );
    for (titles, status) in [
        (["HW1 Resubmission", "Sum of parts"], 2),
        (["HW 1.5", "HW1: Sums"], 0),
    ] {
        workspace
            .write(
                "sheet.csv",
                GRADEBOOK
                    .replace("HW1", titles[0])
                    .replace("HW2", titles[1]),
            )
            .grader("export canvas --roster sheet.csv")
            .exits(status);
    }
    assert!(exported(&workspace, "reports/hw1").starts_with("HW1: Sums"));
}

#[test]
fn a_class_keeps_its_rules_however_it_gets_its_name() {
    let workspace = two_tiers("");
    workspace.case("product/tier1/a", "2 5\n", "10\n");
    let late = |id, program| canvas_zip(&[(id, true, program)]);
    workspace
        .write("hw1.zip", late(101, right()))
        .write("late.zip", late(102, right()))
        .write(
            "hw2.zip",
            late(101, crate::hand_ins::kit::printing("a * b")),
        );
    batch(&workspace, "hw1.zip -p sum --late-penalty 10%");
    batch(&workspace, "hw2.zip -p product --late-penalty 50%");
    workspace
        .grader("batch late.zip --add -a hw1 -p sum")
        .exits(2)
        .says("no assignment hw1 to add to");
    workspace
        .grader("batch late.zip -p sum --shard 1/2")
        .exits(2)
        .says("--replace-class");
    batch(&workspace, "hw1.zip late.zip -a hw1 -p sum");
    batch(&workspace, "hw2.zip -a hw2");
    assert_eq!(standing(&workspace, "reports/hw1"), "101 90, 102 90");
    assert_eq!(standing(&workspace, "reports/hw2"), "101 50");
    assert_eq!(
        workspace
            .read("course.toml")
            .matches("[assignment.")
            .count(),
        2
    );
}
