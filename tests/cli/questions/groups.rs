//! Nobody gets another student's score, or a 0, from a guess about groups.

use super::asked;
use crate::hand_ins::kit::{batch, blackboard_zip, half_right, right, standing, two_tiers, wrong};

/// Students a, c and e hand in, and b, d and f do not.
fn scores_with(groups: &str) -> String {
    let workspace = two_tiers("");
    for student in ["a", "c", "e"] {
        workspace.write(&format!("submissions/{student}.c"), right());
    }
    batch(workspace.write("groups.csv", groups), "--groups groups.csv");
    standing(&workspace, "reports")
}

#[test]
fn a_name_that_may_stand_for_no_group_shares_nothing() {
    for [first, second, third] in [["1", "2", "x"], ["Red", "Blue", "no partner"]] {
        let groups = format!(
            "id,group\na,{first}\nb,{first}\nc,{second}\nd,{second}\ne,{third}\nf,{third}\n"
        );
        assert_eq!(
            scores_with(&groups),
            "a 100, b 100, c 100, d 100, e 100, f unreadable"
        );
    }
}

#[test]
fn partners_who_are_listed_by_each_others_ids_get_no_0() {
    assert_eq!(
        scores_with("id,group\na,b\nb,a\nc,d\nd,\ne,\nf,\n"),
        "a 100, b unreadable, c 100, d unreadable, e 100, f unreadable"
    );
}

#[test]
fn a_rosters_teams_share_nothing_where_everyone_hands_in_their_own() {
    let workspace = two_tiers("");
    let (first, last) = ("2031-03-09-19-00-00", "2031-03-09-20-00-00");
    let uploads = [
        ("a", first, right()),
        ("b", last, half_right()),
        ("c", first, wrong()),
        ("d", last, right()),
    ];
    workspace
        .write("roster.csv", "id,team\na,1\nb,1\nc,2\nd,2\n")
        .write("hw1.zip", blackboard_zip(&uploads));
    batch(&workspace, "hw1.zip --roster roster.csv");
    assert_eq!(
        standing(&workspace, "reports"),
        "a null, b null, c null, d null"
    );
    batch(&workspace, "--groups none");
    assert_eq!(standing(&workspace, "reports"), "a 100, b 40, c 0, d 100");
}

#[test]
fn a_folder_of_further_hand_ins_is_asked_about() {
    let workspace = two_tiers("");
    workspace
        .write("roster.csv", "id,name\nann,\nbo,\ncy,Student Three\n")
        .write("submissions/cy.c", half_right())
        .write("submissions/ThreeStudent_again.c", right())
        .write("submissions/ann.c", half_right())
        .write("submissions/bo.c", half_right())
        .write("submissions/again/ann/sum.c", right());
    batch(&workspace, "--roster roster.csv");
    assert_eq!(asked(&workspace), "ann which-attempt, cy which-attempt");
}

#[test]
fn a_time_or_an_extension_for_one_partner_is_asked_about_for_the_other() {
    let workspace = two_tiers("");
    let course = "[assignment.default]\ngroups = 'groups.csv'\nlate_penalty = '10%'\ndue = 2031-03-09T21:00:00\nhanded_in = { a = 'late', c = 'late', d = 'late' }\nextensions = { c = 2031-03-12T21:00:00 }\n";
    workspace
        .write("groups.csv", "id,group\na,1\nb,1\nc,2\nd,2\n")
        .write("course.toml", course)
        .write("submissions/a.c", right())
        .write("submissions/c.c", right());
    batch(&workspace, "");
    assert_eq!(asked(&workspace), "b lateness, c lateness, d deadline");
}

#[test]
fn a_number_that_is_mistyped_into_gradescope_moves_no_hand_in() {
    for (roster, scores) in [
        (
            "student id,name,email\n11,Cy C,cy@uni.example\n12,Di D,di@uni.example\n",
            "cy@uni.example 100, di@uni.example missing",
        ),
        (
            "student id,name\n11,Cy C\n12,Di D\n13,Ed E\n",
            "11 unreadable, 12 missing, 13 100, cy@uni.example 100",
        ),
    ] {
        let record = |number, name, sid, user| {
            format!(
                "submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: '{sid}'\n    :email: {user}@uni.example\n"
            )
        };
        let workspace = two_tiers("");
        let mut index = record(1, "Cy C", 12, "cy");
        if roster.contains("Ed") {
            index += &record(2, "Ed E", 13, "ed");
            workspace.write("hw1/submission_2/sum.c", right());
        }
        workspace
            .write("hw1/submission_metadata.yml", index)
            .write("hw1/submission_1/sum.c", right())
            .write("roster.csv", roster);
        batch(&workspace, "hw1 --roster roster.csv");
        assert_eq!(standing(&workspace, "reports"), scores);
    }
}

#[test]
fn a_file_of_groups_that_may_be_misread_gives_no_0() {
    assert_eq!(
        scores_with("id,group\na,1\nb,\nc,2\nd,\ne,3\nf,\n"),
        "a 100, b unreadable, c 100, d unreadable, e 100, f unreadable"
    );
    two_tiers("")
        .write("submissions/a.c", right())
        .write("groups.csv", "id,group,hw2 group\na,1,2\nb,1,3\n")
        .grader("batch --groups groups.csv")
        .exits(2)
        .says("group, hw2 group");
}

#[test]
fn two_sections_groups_of_one_name_do_not_share_their_work() {
    let workspace = two_tiers("");
    let uploads = [
        ("a", "2031-03-09-19-00-00", right()),
        ("c", "2031-03-09-20-00-00", half_right()),
    ];
    workspace
        .write("roster.csv", "id,section\na,A\nb,A\nc,B\nd,B\n")
        .write("groups.csv", "id,group\na,1\nb,1\nc,1\nd,1\n")
        .write("hw1.zip", blackboard_zip(&uploads));
    batch(
        &workspace,
        "hw1.zip --roster roster.csv --groups groups.csv",
    );
    assert_eq!(
        standing(&workspace, "reports"),
        "a 100, b unreadable, c 40, d unreadable"
    );
}

#[test]
fn an_extension_is_asked_about_for_a_partner_whom_only_the_platform_shows() {
    let workspace = two_tiers("");
    let course = "[assignment.default]\nhand_ins = ['hw1']\nlate_penalty = '10%'\nextensions = { 101 = 'on time' }\n";
    workspace
        .write("course.toml", course)
        .write("confirmed.txt", "canvas has no late policy\n")
        .write("hw1/a_LATE_101_777_sum.c", right())
        .write("hw1/b_LATE_102_777_sum.c", right());
    batch(&workspace, "");
    assert_eq!(asked(&workspace), "102 deadline");
}

#[test]
fn a_student_without_a_submission_in_moodle_gets_no_groups_score_unasked() {
    let workspace = two_tiers("");
    let sheet = "Identifier,Full name,Status,Group,Grade,Maximum Grade\nParticipant 1,Student A,Submitted for grading,Lab 1,,100\nParticipant 2,Student B,No submission,Lab 1,,100\n";
    workspace.write("worksheet.csv", sheet).write(
        "submissions/Student A_1_assignsubmission_file/sum.c",
        right(),
    );
    batch(&workspace, "--roster worksheet.csv");
    assert_eq!(asked(&workspace), "2 group-work");
}
