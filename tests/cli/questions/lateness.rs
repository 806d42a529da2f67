//! Questions about lateness and attempts, and what the platforms' own files answer.

use super::{asked, confirm};
use crate::{
    hand_ins::kit::{
        GRADEBOOK, batch, blackboard_zip, canvas_zip, exported, half_right, right, standing,
        two_tiers, wrong, zip,
    },
    workspace::Workspace,
};

const WORKSHEET: &str = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade)\n";

/// Each row is a Status and a time.
fn moodle(rows: &[(&str, &str)]) -> Workspace {
    let workspace = two_tiers("");
    workspace.write("worksheet.csv", WORKSHEET);
    for (id, (status, time)) in (1..).zip(rows) {
        workspace
            .append("worksheet.csv", &format!("Participant {id},Student {id},s{id}@uni.example,{status},,100.00,Yes,\"{time}\",-\n"))
            .write(&format!("submissions/Student {id}_{id}_assignsubmission_file/sum.c"), right());
    }
    workspace
}

#[test]
fn a_moodle_worksheet_gives_the_times() {
    let workspace = moodle(&[
        ("Submitted for grading", "Sunday, 9 March 2031, 9:00 PM"),
        (
            "Submitted for grading - 1 day 2 hours late",
            "Monday, 10 March 2031, 11:00 PM",
        ),
        (
            "Submitted for grading - Extension granted until: Friday",
            "Monday, 10 March 2031, 8:00 PM",
        ),
        ("Zur Bewertung abgegeben", "Montag, 10. März 2031, 20:00"),
    ]);
    batch(
        &workspace,
        "--roster worksheet.csv --late-penalty 10%/day --due 2031-03-09T21:00",
    );
    assert_eq!(
        standing(&workspace, "reports"),
        "1 100, 2 80, 3 null, 4 null"
    );
    assert_eq!(asked(&workspace), "3 deadline, 4 lateness");
    workspace
        .grader("show 4")
        .says("[assignment.default.handed_in]")
        .says("4 = TIME");

    let later = workspace
        .read("worksheet.csv")
        .replace("9:00 PM", "9:30 PM");
    workspace
        .write("worksheet.csv", later)
        .grader("export xlsx")
        .exits(2)
        .says("times");
}

#[test]
fn a_deadline_that_only_moodle_knows_is_a_question() {
    let time = "Thursday, 13 March 2031, 11:00 PM";
    let workspace = moodle(&[
        ("Submitted for grading - 4 days 2 hours late", time),
        ("Submitted for grading - 2 hours late", time),
        (
            "Submitted for grading - 4 days 2 hours late - Extension granted until: Thursday",
            time,
        ),
        ("Submitted for grading", time),
    ]);
    batch(
        &workspace,
        "--roster worksheet.csv --late-penalty 10%/day --due 2031-03-09T21:00",
    );
    assert_eq!(
        standing(&workspace, "reports"),
        "1 50, 2 null, 3 null, 4 null"
    );
}

#[test]
fn a_stated_time_is_not_dropped_when_another_attempt_comes() {
    let workspace = two_tiers("");
    let course = "[assignment.default]\nhand_ins = ['hw1.zip']\nlate_penalty = '10%'\ndue = 2031-03-09T21:00:00\nhanded_in = { a = 'on time' }\n";
    let uploads = [
        ("a", "2031-03-10-09-00-00", right()),
        ("a", "2031-03-11-09-00-00", wrong()),
    ];
    workspace
        .write("course.toml", course)
        .write("hw1.zip", blackboard_zip(&uploads))
        .grader("batch")
        .exits(2)
        .says("a has several attempts");
}

#[test]
fn a_best_attempt_that_was_saved_over_is_a_question() {
    let workspace = two_tiers("");
    workspace.write("course.toml", "[assignment.default]\nattempt = 'best'\n");
    for student in ["a", "b", "c"] {
        workspace.write(&format!("submissions/{student}.c"), right());
    }
    batch(&workspace, "");
    batch(workspace.write("submissions/a.c", half_right()), "");
    assert_eq!(asked(&workspace), "a best-attempt-gone");
    assert_eq!(confirm(&workspace), "a 40, b 100, c 100");
}

#[test]
fn an_export_leaves_out_whoever_has_uploaded_since_the_batch() {
    let submitted = ("Submitted for grading", "Sunday, 9 March 2031, 9:00 PM");
    let workspace = moodle(&[submitted, submitted]);
    let row = |id, (status, time)| {
        format!(
            "Participant {id},Student {id},s{id}@uni.example,{status},,100.00,Yes,\"{time}\",-\n"
        )
    };
    workspace.append("worksheet.csv", &row(3, ("No submission", "-")));
    batch(&workspace, "--roster worksheet.csv");
    let later = ("Submitted for grading", "Monday, 10 March 2031, 9:00 PM");
    let rows = [row(1, submitted), row(2, later), row(3, later)].concat();
    workspace
        .write("fresh.csv", WORKSHEET.to_owned() + &rows)
        .grader("export moodle --roster fresh.csv")
        .exits(0)
        .says("1 score from")
        .says("and run the batch): 2, 3");
}

#[test]
fn a_student_who_has_left_a_gradescope_group_is_asked_about() {
    let export = |members: &[&str]| {
        let member = |id| format!("  - :sid: {id}\n    :email: {id}@uni.example\n");
        let members = String::from_iter(members.iter().map(member));
        let index = format!(
            "submission_1:\n  :submitters:\n{members}  :created_at: 2031-03-09 20:00:00.000000000 Z\n"
        );
        zip(&[
            ("e/submission_metadata.yml", index),
            ("e/submission_1/sum.c", right()),
        ])
    };
    let workspace = two_tiers("");
    workspace
        .write("hw1.zip", export(&["a", "b"]))
        .write("final.zip", export(&["a"]));
    batch(&workspace, "hw1.zip final.zip");
    assert_eq!(asked(&workspace), "b group-work");
    assert_eq!(confirm(&workspace), "a 100, b 100");
}

#[test]
fn hand_ins_without_a_time_are_one_question_under_a_penalty() {
    let workspace = two_tiers("");
    for (student, program) in [("a", right()), ("b", right()), ("c", wrong())] {
        workspace.write(&format!("submissions/{student}.c"), program);
    }
    batch(&workspace, "--late-penalty 10%");
    assert_eq!(standing(&workspace, "reports"), "a null, b null, c 0");
    batch(
        workspace.append(
            "course.toml",
            "[assignment.default.handed_in]\nb = \"late\"\n",
        ),
        "",
    );
    assert_eq!(confirm(&workspace), "a 100, b 90, c 0");
    batch(workspace.write("submissions/c.c", right()), "");
    assert!(asked(&workspace).ends_with("c no-times"));
}

#[test]
fn the_ta_says_once_that_canvas_does_not_deduct_too() {
    let workspace = two_tiers("");
    let uploads = canvas_zip(&[(101, false, right()), (102, true, right())]);
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("hw1.zip", &uploads)
        .write("hw2.zip", &uploads);
    batch(
        &workspace,
        "hw1.zip --roster gradebook.csv --late-penalty 10%",
    );
    assert_eq!(
        standing(&workspace, "reports"),
        "101 100, 102 90, 103 missing, 104 missing"
    );
    workspace
        .grader("export canvas --column HW1")
        .exits(0)
        .says("Canvas may deduct for that too): 102");
    assert_eq!(exported(&workspace, "reports"), "HW1 (1)|100.00||0.00|0.00");
    confirm(&workspace);
    batch(
        &workspace,
        "hw2.zip -a hw2 -p sum --roster gradebook.csv --late-penalty 20%",
    );
    workspace.grader("export canvas -a hw2").exits(0);
    assert_eq!(
        exported(&workspace, "reports/hw2"),
        "HW2 (2)|100.00|80.00|0.00|0.00"
    );
}

#[test]
fn an_older_attempt_in_a_newer_download_is_a_question() {
    let gradescope = |number: u32, hour: u32, program: String| {
        let index = format!(
            "submission_{number}:\n  :submitters:\n  - :name: A\n    :sid: a\n    :email: a@uni.example\n  :created_at: 2031-03-09 {hour}:00:00.000000000 Z\n"
        );
        zip(&[
            ("e/submission_metadata.yml".to_owned(), index),
            (format!("e/submission_{number}/sum.c"), program),
        ])
    };
    let workspace = two_tiers("");
    workspace
        .write("hw1.zip", gradescope(2, 20, wrong()))
        .write("final.zip", gradescope(1, 18, right()));
    batch(&workspace, "hw1.zip");
    batch(&workspace, "final.zip --add");
    assert_eq!(asked(&workspace), "a which-attempt");
    batch(&workspace, "final.zip --replace-class");
    assert_eq!(standing(&workspace, "reports"), "a 100");
}

fn pages(workspace: &Workspace) -> Vec<String> {
    let file = std::fs::File::open(workspace.path("reports/feedback.zip")).unwrap();
    let mut archive = ::zip::ZipArchive::new(file).unwrap();
    let count = archive.len();
    let name =
        |index| String::from_utf8_lossy(archive.by_index(index).unwrap().name_raw()).into_owned();
    (0..count).map(name).collect()
}

#[test]
fn a_moodle_team_gets_one_page_under_its_own_number() {
    let workspace = two_tiers("");
    workspace.write(
        "worksheet.csv",
        WORKSHEET.replace("Status,", "Status,Group,"),
    );
    for (id, team) in [
        (7, "North"),
        (8, "North"),
        (9, "South"),
        (10, "South"),
        (6, "West"),
    ] {
        workspace.append(
            "worksheet.csv",
            &format!("Participant {id},Student {id},s{id}@uni.example,-,{team},,100.00,Yes,-,-\n"),
        );
    }
    workspace
        .write("submissions/North_6_assignsubmission_file/sum.c", right())
        .write("submissions/South_7_assignsubmission_file/sum.c", wrong());
    batch(&workspace, "--roster worksheet.csv");
    workspace.grader("export feedback").exits(0);
    assert_eq!(
        pages(&workspace),
        [6, 7].map(|team| format!("Participant_{team}_assignsubmission_file_feedback.html"))
    );
}

#[test]
fn those_who_share_a_canvas_attachment_share_a_page() {
    let workspace = two_tiers("");
    for name in ["a_101_90", "b_102_90", "c_103_91"] {
        workspace.write(&format!("submissions/{name}_sum.c"), right());
    }
    batch(&workspace, "");
    workspace.grader("export feedback").exits(0);
    assert_eq!(
        pages(&workspace),
        [
            "feedback_101_90_feedback.html",
            "feedback_103_91_feedback.html"
        ]
    );
    batch(
        workspace.write("overrides.csv", "student,problem,points\n102,sum,40\n"),
        "",
    );
    workspace
        .grader("export feedback")
        .exits(0)
        .says("use --to eml: 101, 102");
    assert_eq!(pages(&workspace), ["feedback_103_91_feedback.html"]);
}

#[test]
fn a_worksheet_that_does_not_belong_with_the_download_gives_no_score() {
    let graded = || {
        let workspace = moodle(&[("Submitted for grading", "Sunday, 9 March 2031, 8:00 PM"); 2]);
        batch(
            &workspace,
            "--roster worksheet.csv --late-penalty 10%/day --due 2031-03-09T21:00",
        );
        workspace
    };
    let (upload, new_code) = (
        "submissions/Student 1_1_assignsubmission_file/sum.c",
        right() + "// new",
    );
    let later = |workspace: &Workspace| {
        workspace
            .read("worksheet.csv")
            .replacen("Sunday, 9", "Monday, 10", 1)
            .replacen("for grading", "for grading - 23 hours late", 1)
    };
    for is_worksheet_first in [false, true] {
        let workspace = graded();
        let mut changes = [
            (upload, new_code.clone()),
            ("worksheet.csv", later(&workspace)),
        ];
        changes.rotate_left(is_worksheet_first.into());
        batch(workspace.write(changes[0].0, &changes[0].1), "");
        assert_eq!(asked(&workspace), "1 worksheet-time");
        batch(workspace.write(changes[1].0, &changes[1].1), "");
        assert_eq!(standing(&workspace, "reports"), "1 90, 2 100");
    }

    let workspace = graded();
    let row = "Participant 3,Student 3,s3@uni.example,Submitted for grading,,100.00,Yes,\"Monday, 10 March 2031, 8:00 PM\",-\n";
    batch(workspace.append("worksheet.csv", row), "");
    assert_eq!(
        standing(&workspace, "reports"),
        "1 100, 2 100, 3 unreadable"
    );

    let workspace = graded();
    let of_another_assignment = workspace
        .read("worksheet.csv")
        .replace("Participant ", "Participant 7");
    batch(workspace.write("worksheet.csv", of_another_assignment), "");
    assert_eq!(asked(&workspace), "1 no-times, 2 no-times");
}

#[test]
fn a_student_with_an_extension_gets_no_0_before_it_is_over() {
    let workspace = two_tiers("");
    workspace
        .write(
            "course.toml",
            "roster = 'roster.csv'\n[assignment.default]\nextensions = { b = 'on time' }\n",
        )
        .write("roster.csv", "id\na\nb\nc\n")
        .write("submissions/a.c", right());
    batch(&workspace, "");
    assert_eq!(asked(&workspace), "b extension");
    confirm(&workspace);
    assert_eq!(
        workspace.json("reports/class.json")["results"][1]["score"],
        0
    );
}

#[test]
fn a_draft_whose_stated_time_is_earlier_does_not_count_unasked() {
    let workspace = two_tiers("");
    let course = "[assignment.default]\nhand_ins = ['hw1.zip', 'mail']\ndue = 2031-03-09T21:00:00\nhanded_in = { a = 2031-03-07T09:00:00 }\n";
    workspace
        .write("course.toml", course)
        .write(
            "hw1.zip",
            blackboard_zip(&[("a", "2031-03-09-20-00-00", right())]),
        )
        .write("mail/a.c", right() + "// draft");
    batch(&workspace, "");
    assert_eq!(asked(&workspace), "a deadline");
}

#[test]
fn a_line_that_excused_one_attempt_does_not_pass_to_a_later_one() {
    let workspace = two_tiers("");
    let course = "[assignment.default]\nhand_ins = ['hw1.zip', 'mail']\nlate_penalty = '10%'\ndue = 2031-03-09T21:00:00\nhanded_in = { a = 'on time' }\n";
    workspace
        .write("course.toml", course)
        .write(
            "hw1.zip",
            blackboard_zip(&[("a", "2031-03-10-09-00-00", half_right())]),
        )
        .write("mail/a.c", right())
        .grader("batch")
        .exits(2)
        .says("name the download");
}

#[test]
fn a_day_without_its_hour_is_a_question_where_the_hour_matters() {
    let workspace = two_tiers("");
    for student in ["a", "b", "c"] {
        workspace.write(&format!("submissions/{student}.c"), right());
    }
    workspace.write(
        "course.toml",
        "format = 1\ntime_zone = 'UTC'\n[assignment.default]\ndue = 2031-03-09T17:00:00\nlate_penalty = 10\n\
         [assignment.default.handed_in]\na = 2031-03-08\nb = 2031-03-09\nc = 2031-03-10\n",
    );
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a 100, b null, c 90");
}

#[test]
fn a_late_mark_that_only_the_later_download_has_is_a_question() {
    let workspace = two_tiers("");
    workspace
        .write("one.zip", zip(&[("ann_101_9001_sum.c", right())]))
        .write("two.zip", zip(&[("ann_LATE_101_9001_sum.c", right())]));
    batch(&workspace, "one.zip two.zip --late-penalty 10");
    assert_eq!(asked(&workspace), "101 lateness");
}

#[test]
fn an_addition_that_waived_a_penalty_does_not_count_beside_an_extension() {
    let workspace = two_tiers("");
    workspace
        .write("hw1.zip", canvas_zip(&[(101, true, half_right())]))
        .write("confirmed.txt", "canvas has no late policy\n");
    batch(&workspace, "hw1.zip --late-penalty 10");
    workspace
        .write("overrides.csv", "student,problem,add\n101,sum,10\n")
        .append(
            "course.toml",
            "[assignment.default.extensions]\n101 = 'on time'\n",
        );
    batch(&workspace, "");
    assert_eq!(asked(&workspace), "101 addition-before-regrade");
}

#[test]
fn a_stated_time_that_contradicts_canvas_is_asked_about() {
    let workspace = two_tiers("");
    let hand_ins = [
        (101, false, right()),
        (102, true, right()),
        (103, true, right()),
    ];
    workspace.write("hw1.zip", canvas_zip(&hand_ins));
    batch(
        &workspace,
        "hw1.zip --late-penalty 10%/day --due 2031-03-09T21:00Z",
    );
    workspace.append(
        "course.toml",
        "[assignment.default.handed_in]\n101 = 2031-03-10T09:00:00\n102 = 2031-03-09T09:00:00\n103 = 2031-03-10T09:00:00\n",
    );
    batch(&workspace, "");
    assert_eq!(
        standing(&workspace, "reports"),
        "101 null, 102 null, 103 90"
    );
    let line = "default deadline 2031-03-10T09:00:00Z 2031-03-09T21:00:59Z";
    workspace
        .grader("batch")
        .says("Canvas has it as late, but its time under `handed_in` is before `due`")
        .says(line);
    batch(workspace.write("confirmed.txt", line), "");
    assert_eq!(standing(&workspace, "reports"), "101 90, 102 null, 103 90");
}
