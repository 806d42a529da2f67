//! Each platform's naming, recognised without a flag.

use serde_json::{Value, json};

use super::kit::{batch, outcomes, right, sum_and_product, tar_gz, wrong, zip};
use crate::workspace::{Workspace, result};

fn graded<C: AsRef<[u8]>>(entries: &[(&str, C)], arguments: &str) -> Value {
    let workspace = Workspace::with_sum("");
    batch(
        workspace.write("download.zip", zip(entries)),
        &format!("download.zip {arguments}"),
    )
}

#[test]
fn canvas() {
    let entries = [
        ("studenta_101_9001_main.c", right().into_bytes()),
        ("studenta_101_9002_._main.c", wrong().into()),
        ("studentb_LATE_102_9003_main-1.c", right().into()),
        ("student_c_late_103_9004_2031_03_my file.c", right().into()),
        (
            "學生丁_104_9005_hw.tar-1.gz",
            tar_gz(&[("main.c", &right())]),
        ),
        ("7_105_9006_hw-1.tar.gz", tar_gz(&[("main.c", &wrong())])),
        ("_106_9007_main.c", right().into()),
        ("studentg_107_text.html", right().into()),
        ("studenth_LATE_108_link.html", Vec::new()),
    ];
    let report = graded(&entries, "");
    let expected = [
        "101 100",
        "102 100",
        "103 100",
        "104 100",
        "105 0",
        "106 100",
        "107 unreadable",
        "108 unreadable",
    ];
    assert_eq!(outcomes(&report), expected);
    let people = ["101", "102", "103", "104", "105", "106"].map(|id| result(&report, id, "sum"));
    assert_eq!(
        json!(people.map(|it| &it["name"])),
        json!(["studenta", "studentb", "student_c", "學生丁", "7", null])
    );
    assert_eq!(
        people.map(|it| it["late"] == true),
        [false, true, true, false, false, false]
    );
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("3 hand-ins marked late")
    );
}

#[test]
fn anonymous_canvas_ids_keep_their_case() {
    let entries = [
        ("anon_k7Qx2_9001_main.c", right()),
        ("LATE_anon_K7qX2_9002_main.c", right()),
        ("anon_m3Rt5_text.html", right()),
    ];
    assert_eq!(
        outcomes(&graded(&entries, "--late-penalty 10")),
        ["K7qX2 90", "k7Qx2 100", "m3Rt5 unreadable"]
    );
}

#[test]
fn names_that_only_look_like_canvas_stay_apart() {
    let entries = [
        ("hw_2031_03_a/main.c", right()),
        ("hw_2031_03_b/main.c", wrong()),
    ];
    assert_eq!(
        outcomes(&graded(&entries, "")),
        ["hw_2031_03_a 100", "hw_2031_03_b 0"]
    );
    let entries = [("a_2031_03_hw.c", right()), ("b_2031_03_hw.c", wrong())];
    assert_eq!(
        outcomes(&graded(&entries, "")),
        ["a_2031_03_hw 100", "b_2031_03_hw 0"]
    );
}

#[test]
fn moodle() {
    let entries = [
        ("Student A_701_assignsubmission_file/src/main.c", right()),
        ("Student B_702_assignsubmission_file_/main.c", wrong()),
        ("學生 丙_703_assignsubmission_file_main.c", right()),
        ("Participant_704_assignsubmission_file/main.c", right()),
        (
            "Participant_704_assignsubmission_onlinetext/onlinetext.html",
            String::new(),
        ),
        (
            "Student E_705_assignsubmission_onlinetext/onlinetext.html",
            right(),
        ),
        ("Default group_assignsubmission_file/main.c", right()),
    ];
    let report = graded(&entries, "");
    assert_eq!(
        outcomes(&report),
        [
            "701 100",
            "702 0",
            "703 100",
            "704 100",
            "705 unreadable",
            "Default group 100"
        ]
    );
    assert_eq!(result(&report, "703", "sum")["name"], "學生 丙");
}

#[test]
fn a_moodle_teams_number_is_no_students() {
    let workspace = Workspace::with_sum("");
    workspace.write("submissions/Team 4_703_assignsubmission_file/main.c", right()).write(
        "sheet.csv",
        "Identifier,Full name,Group\nParticipant 701,A,Team 4\nParticipant 702,B,Team 4\nParticipant 703,C,Team 5\n",
    );
    assert_eq!(
        outcomes(&batch(&workspace, "--roster sheet.csv")),
        ["701 100", "702 100", "703 missing"]
    );
}

#[test]
fn blackboard() {
    let receipt = |name: &str| format!("Name: {name}\r\nAssignment: Lab_3\r\n");
    let entries = [
        (
            "Lab_3_s_a_attempt_2031-03-08-10-00-00.txt",
            receipt("Student A (s_a)"),
        ),
        ("Lab_3_s_a_attempt_2031-03-08-10-00-00_main.c", wrong()),
        (
            "Lab_3_s_a_attempt_2031-03-09-21-04-55.txt",
            receipt("Student A (s_a)"),
        ),
        ("Lab_3_s_a_attempt_2031-03-09-21-04-55_main.c", right()),
        ("Lab_3_s_b_attempt_2031-03-11-00-00-01_main.c", right()),
        (
            "Lab_3_s_c_attempt_2031-03-09-09-00-00.txt",
            receipt("Student C (s_c)") + "Submission Field:\nint main",
        ),
    ];
    let report = graded(&entries, "--late-penalty 10%/day --due 2031-03-09");
    assert_eq!(outcomes(&report), ["s_a 100", "s_b 80", "s_c unreadable"]);
    assert_eq!(result(&report, "s_a", "sum")["name"], "Student A");
}

#[test]
fn autolab() {
    let entries = [
        ("s_a@uni.example_9_handin.c", wrong()),
        ("s_a@uni.example_10_handin.c", right()),
        ("s_a@uni.example_10_lab_autograde.txt", String::new()),
        ("annotated_s_a@uni.example_11_handin.c", wrong()),
        ("archive/s_a@uni.example_12_handin.c", wrong()),
        ("3_b@uni.example_two_sum.c", right()),
        ("c@uni.example/1_handin.c", wrong()),
        ("c@uni.example/2_handin.c", right()),
        ("c@uni.example/2_autograde.txt", String::new()),
        ("d@uni.example_d@uni.example_3_handin.c", right()),
        ("e@uni.example_3_e@uni.example_two_sum.c", right()),
    ];
    let expected = [
        "b@uni.example 100",
        "c@uni.example 100",
        "d@uni.example 100",
        "e@uni.example 100",
        "s_a@uni.example 100",
    ];
    assert_eq!(outcomes(&graded(&entries, "")), expected);
}

#[test]
fn work_that_only_an_earlier_attempt_has_is_no_zero() {
    let workspace = sum_and_product();
    workspace
        .write("submissions/a@uni.example/1_product.c", wrong())
        .write("submissions/a@uni.example/2_sum.c", right());
    assert_eq!(
        outcomes(&batch(&workspace, "")),
        ["a@uni.example unreadable", "a@uni.example 100"]
    );
}

#[test]
fn gradescope() {
    let metadata = "---
submission_1:
  :submitters:
  - :name: Student A
    :sid: '0041877'
    :email: a@uni.example
  - :name: Student B
    :sid:
    :email: b@uni.example
  :created_at: 2031-03-09 21:04:55.120000000 Z
  :history:
  - :created_at: 2031-03-01 21:04:55.120000000 Z
submission_2:
  :submitters:
  - {':name': Student C, ':sid': 0, ':email': c@uni.example}
  :created_at: 2031-03-09 13:00:00.000000000 -07:00
submission_3:
  :submitters:
  - {':name': Student D, ':sid': 0, ':email': d@uni.example}
";
    let entries = [
        (
            "assignment_5_export/submission_metadata.yml",
            metadata.into(),
        ),
        ("assignment_5_export/submission_1/main.c", right()),
        ("assignment_5_export/submission_2/main.c", right()),
        ("assignment_5_export/submission_3/main.c", wrong()),
    ];
    let report = graded(&entries, "--late-penalty 25 --due 2031-03-09T21:00Z");
    assert_eq!(
        outcomes(&report),
        [
            "0041877 75",
            "b@uni.example 75",
            "c@uni.example 100",
            "d@uni.example 0"
        ]
    );
    assert_eq!(report["results"][3]["questions"][0]["kind"], "no-times");
}
