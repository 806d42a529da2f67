//! Groups, and downloads whose names are easy to misread.

use super::kit::{batch, exported, outcomes, right, rows, standing, wrong, zip};
use crate::workspace::{Workspace, result};

const SHEET: &str = "Student,ID,SIS User ID,SIS Login ID,Section,HW1 (1)\nPoints Possible,,,,,100\n\
    \"A, Student\",101,b01,a@uni.example,S,\n\"B, Student\",102,b02,b@uni.example,S,\n\"C, Student\",103,b03,c@uni.example,S,\n\"D, Student\",104,b04,d@uni.example,S,\n";

fn with_download(entries: &[(&str, String)], sheet: &str) -> Workspace {
    let workspace = Workspace::with_sum("");
    workspace
        .write("hw.zip", zip(entries))
        .write("sheet.csv", sheet);
    workspace
}

fn graded(workspace: &Workspace, arguments: &str) -> String {
    outcomes(&batch(
        workspace,
        &format!("hw.zip --roster sheet.csv {arguments}"),
    ))
    .join(", ")
}

#[test]
fn members_whom_canvas_does_not_name_keep_their_cells() {
    for name in ["team4", "rustaceans"] {
        let workspace = with_download(
            &[
                (&format!("{name}_101_9001_main.c"), right()),
                ("cstudent_103_9002_main.c", wrong()),
            ],
            SHEET,
        );
        assert_eq!(
            graded(&workspace, ""),
            "101 100, 102 unreadable, 103 0, 104 unreadable"
        );
        workspace
            .grader("export canvas --roster sheet.csv")
            .says("left as they were");
        assert_eq!(exported(&workspace, "reports"), "HW1 (1)|100.00||0.00|");
        assert_eq!(
            graded(&workspace, "--groups none"),
            "101 100, 102 missing, 103 0, 104 missing"
        );
    }
}

#[test]
fn stated_groups_share_their_last_attempt_and_its_lateness() {
    let workspace = with_download(
        &[
            ("team4_101_9001_main.c", wrong()),
            ("team4_LATE_102_9002_main.c", right()),
        ],
        SHEET,
    );
    workspace.write(
        "groups.csv",
        "Student ID;Group\nb01;Team 4\nb02;Team 4\nb03;Team 4\nb04;\n",
    );
    workspace
        .grader("batch hw.zip -a hw1 --roster sheet.csv --groups groups.csv --late-penalty 10")
        .exits(0);
    assert!(
        workspace
            .read("course.toml")
            .contains("groups = \"groups.csv\"")
    );
    assert_eq!(
        standing(&workspace, "reports/hw1"),
        "101 90, 102 90, 103 90, 104 missing"
    );
    assert_eq!(
        result(&workspace.json("reports/hw1/class.json"), "103", "sum")["group"],
        "Team 4"
    );

    workspace.write(
        "groups.csv",
        "id,group\nb01,Team 4\nb02,Team 4\nb33,Team 4\nb04,\n",
    );
    workspace.grader("export canvas").says("or their groups");
    workspace.grader("batch").says("no row for this student");
    workspace
        .write("groups.csv", "id,group\nb01,Team 4\nb01,Team 5\n")
        .grader("batch")
        .exits(2)
        .says("groups.csv:3: b01 is in another group");
}

#[test]
fn canvass_own_list_of_groups_serves_without_a_roster_and_is_remembered() {
    let workspace = with_download(&[("team4_101_9001_main.c", right())], SHEET);
    workspace.write("groups.csv", "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id\n\"A, Student\",101,102,a,S,Team 4,7\n\"B, Student\",102,101,b,S,Team 4,7\n");
    for arguments in ["hw.zip --groups groups.csv", "hw.zip"] {
        assert_eq!(
            outcomes(&batch(&workspace, arguments)),
            ["101 100", "102 100"]
        );
    }
}

#[test]
fn a_rosters_groups_are_shared_only_where_they_are_known_to_be_teams() {
    let sheet = |heading| format!("id,{heading}\na,x\nb,x\nc,x\nd,y\ne,y\n");
    let table = [
        (
            "team",
            &["a/m.c"][..],
            "a 100, b 100, c 100, d missing, e missing",
        ),
        (
            "group",
            &["x/m.c"],
            "a 100, b 100, c 100, d missing, e missing",
        ),
        (
            "group",
            &["a/m.c"],
            "a 100, b unreadable, c unreadable, d missing, e missing",
        ),
        (
            "group",
            &["a/m.c", "b/n.c"],
            "a 100, b 100, c missing, d missing, e missing",
        ),
        (
            "team",
            &["a/m.c", "b/n.c"],
            "a null, b null, c unreadable, d missing, e missing",
        ),
    ];
    for (heading, files, expected) in table {
        let workspace = with_download(
            &Vec::from_iter(files.iter().map(|&name| (name, right()))),
            &sheet(heading),
        );
        assert_eq!(graded(&workspace, ""), expected, "{heading} {files:?}");
    }
}

#[test]
fn moodles_teams_are_told_apart_in_any_language() {
    let entries = [
        ("Team 1-11_703_assignsubmission_file/main.c", right()),
        ("Team 11-1_701_assignsubmission_file/main.c", wrong()),
    ];
    for heading in ["Group", "Groep", "Ryhmä"] {
        let members = [(701, "Team 1-11"), (702, "Team 1-11"), (703, "Team 11-1")];
        let rows = members
            .map(|(id, team)| format!("Deelnemer {id},Student {id},,{team},,100,Ja\n"))
            .concat();
        let workspace = with_download(
            &entries,
            &format!(
                "Identificatie,Volledige naam,Status,{heading},Cijfer,Maximum,Wijzigbaar\n{rows}"
            ),
        );
        assert_eq!(graded(&workspace, ""), "701 100, 702 100, 703 0");
    }
}

#[test]
fn a_moodle_team_that_the_sheet_lacks_is_no_student() {
    let sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 701,Student A,,100\nParticipant 702,Student B,,100\n";
    let workspace = with_download(
        &[
            ("Owls_701_assignsubmission_file/main.c", right()),
            ("Student B_702_assignsubmission_file/main.c", right()),
        ],
        sheet,
    );
    batch(&workspace, "hw.zip");
    workspace
        .grader("export moodle --roster sheet.csv")
        .says("NOT ON THE SHEET: 701");
    assert_eq!(rows(&workspace.read("reports/moodle.csv"))[1][2], "");
    assert_eq!(
        graded(&workspace, "--replace-class"),
        "701 unreadable, 702 100, Owls 100"
    );
}

#[test]
fn cells_that_are_not_ours_stay_as_they_are() {
    let sheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\r\nParticipant 701,Student A,,100,\"- good\r\n- tidy \"\r\n";
    let workspace = with_download(
        &[("Student A_701_assignsubmission_file/main.c", right())],
        sheet,
    );
    graded(&workspace, "");
    workspace
        .grader("export moodle --roster sheet.csv")
        .exits(0);
    assert_eq!(
        rows(&workspace.read("reports/moodle.csv"))[1][2..],
        ["100.00", "100", "- good\r\n- tidy "]
    );
}

#[test]
fn blackboards_groups_are_shared_or_asked_about() {
    let entries = [
        ("Lab_Owls_attempt_2031-03-09-21-04-55_main.c", right()),
        ("Lab_c_attempt_2031-03-09-21-04-55_main.c", wrong()),
        (
            "Lab_c_attempt_2031-03-09-21-04-55.txt",
            "Name: Student C (c)\n".into(),
        ),
    ];
    let workspace = with_download(&entries, "username\na\nb\nc\n");
    assert_eq!(
        graded(&workspace, ""),
        "Owls 100, a unreadable, b unreadable, c 0"
    );
    workspace.write("groups.csv", "username,group\na,Owls\nb,Owls\nc,\n");
    assert_eq!(
        graded(&workspace, "--groups groups.csv --replace-class"),
        "a 100, b 100, c 0"
    );
}

#[test]
fn autolabs_name_for_the_file_may_have_two_underscores() {
    let entries = [
        ("3_my_a@uni.example_two_sum.c", right()),
        ("1_my_s_b@uni.example_two_sum.c", wrong()),
    ];
    let workspace = with_download(&entries, "email\na@uni.example\ns_b@uni.example\n");
    assert_eq!(
        graded(&workspace, ""),
        "a@uni.example 100, s_b@uni.example 0"
    );
}

#[test]
fn anonymous_ids_are_exported_to_nobody() {
    let workspace = with_download(
        &[("anon_Abcde_9001_main.c", right())],
        &SHEET.replace("a@uni.example", "abcde"),
    );
    batch(&workspace, "hw.zip");
    workspace
        .grader("export canvas --roster sheet.csv")
        .exits(2)
        .says("anonymous ids");
}

#[test]
fn gradescopes_records_may_each_end_with_a_mark() {
    let record = |number, sid| {
        format!(
            "submission_{number}:\n  :submitters:\n  - :name: Student\n    :sid: '{sid}'\n  :output: |+\n    text\n\n...\n"
        )
    };
    let index = format!("---\n{}{}", record(1, "b01"), record(2, "b02"));
    let entries = [
        ("submission_metadata.yml", index),
        ("submission_1/main.c", right()),
        ("submission_2/main.c", wrong()),
    ];
    assert_eq!(
        graded(&with_download(&entries, "id\nb01\nb02\n"), ""),
        "b01 100, b02 0"
    );
}

#[test]
fn classroom_clones_are_named_by_their_logins() {
    let workspace = Workspace::with_sum("");
    workspace.write(
        "roster.csv",
        "identifier,github_username,github_id,name\nb01,Ann,1,\nb02,mary-ann,2,\nb03,cy,3,\n",
    );
    for (login, program) in [("ann", right()), ("mary-ann", wrong())] {
        workspace
            .write(&format!("clones/lab-3-{login}/main.c"), program)
            .write(&format!("clones/lab-3-{login}/.git/HEAD"), "");
    }
    assert_eq!(
        outcomes(&batch(&workspace, "clones --roster roster.csv")),
        ["Ann 100", "cy missing", "mary-ann 0"]
    );
    workspace.write("clones/lab-3-cy2031/main.c", right());
    assert_eq!(
        outcomes(&batch(&workspace, "clones")),
        ["Ann 100", "cy unreadable", "cy2031 100", "mary-ann 0"]
    );
}
