//! Work that is spread over folders, uploads and the members of a group.

use super::{
    choosing::{Row, check},
    kit::{GRADEBOOK, batch, half_right, outcomes, right, two_tiers, wrong, zip},
};
use crate::workspace::{Workspace, needs};

const MAIN: &str = "#include <stdio.h>\nint add(int, int);\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }";
const ADD: &str = "int add(int a, int b) { return a + b; }";
const OLD_ADD: &str = "int add(int a, int b) { return a - b; }";

#[test]
fn a_helper_in_another_folder_is_found_or_asked_about() {
    needs!("python3");
    let main =
        "import random\nfrom util import f\nrandom.seed(1)\nprint(f(*map(int, input().split())))";
    let (new, old) = ("def f(a, b): return a + b", "def f(a, b): return a - b");
    let workspace = two_tiers("");
    workspace.write("overrides.csv", "student,problem,file\nnamed,sum,sum.py; v2/util.py\nnamed-c,sum,sum.c; src/add.c\ntwo,sum,sum.c; final.c\n");
    let rows: &[Row] = &[
        ("below", &[("sum.c", MAIN), ("src/add.c", ADD)], "100"),
        ("beside", &[("app/sum.c", MAIN), ("lib/add.c", ADD)], "100"),
        (
            "module",
            &[
                ("app/sum.py", main),
                ("lib/util.py", new),
                ("old/random.py", ""),
            ],
            "100",
        ),
        (
            "versions",
            &[("sum.py", main), ("v1/util.py", old), ("v2/util.py", new)],
            "unreadable",
        ),
        (
            "named",
            &[("sum.py", main), ("util.py", old), ("v2/util.py", new)],
            "100",
        ),
        (
            "named-c",
            &[("sum.c", MAIN), ("add_old.c", OLD_ADD), ("src/add.c", ADD)],
            "100",
        ),
        (
            "two",
            &[("sum.c", &wrong()), ("final.c", &right())],
            "unreadable",
        ),
    ];
    check(&workspace, "", rows);
}

#[test]
fn work_that_cannot_be_read_does_not_lose_to_a_draft() {
    let (sum, draft) = (&right(), &half_right());
    let rows: &[Row] = &[
        (
            "text",
            &[("sum.txt", sum), ("draft.c", draft)],
            "unreadable",
        ),
        (
            "notepad",
            &[("sum.c.txt", sum), ("old/sum.c", draft)],
            "unreadable",
        ),
        (
            "packed",
            &[("final.rar", "Rar!"), ("draft.c", draft)],
            "unreadable",
        ),
        ("packed-too", &[("all.rar", "Rar!"), ("sum.c", sum)], "100"),
        ("copy", &[("sum.c.txt", draft), ("sum.c", draft)], "40"),
        (
            "notes",
            &[("sum.txt", "It fails (sometimes)."), ("sum.c", draft)],
            "40",
        ),
    ];
    check(&two_tiers(""), "", rows);
}

#[test]
fn an_upload_that_only_adds_a_file_is_no_zero() {
    let upload = |who: &str, day: u8, file: &str| format!("{who} - Mar {day}, 2031 904 PM/{file}");
    let (a, b, c) = ("1-7 - Student A", "2-7 - Student B", "3-7 - Student C");
    let workspace = Workspace::with_sum("");
    let first = [
        (upload(a, 1, "sum.c"), MAIN),
        (upload(a, 2, "add.c"), ADD),
        (upload(b, 1, "add.c"), ADD),
        (upload(c, 1, "sum.c"), &right()),
    ];
    let second = [
        (upload(b, 3, "sum.c"), MAIN),
        (upload(c, 3, "sum.c").replace("PM", "PM (1)"), &wrong()),
    ];
    workspace
        .write("one.zip", zip(&first))
        .write("two.zip", zip(&second));
    workspace.write(
        "roster.csv",
        "id,name\na,Student A\nb,Student B\nc,Student C\n",
    );
    batch(&workspace, "one.zip -a hw --roster roster.csv");
    assert_eq!(
        outcomes(&batch(&workspace, "two.zip -a hw --add")),
        ["1 unreadable", "2 100", "3 null"]
    );
    assert_eq!(
        workspace.json("reports/hw/class.json")["results"][2]["raw_score"],
        0
    );

    let entries = [
        ("a_101_9001_sum.c", right()),
        ("b_102_9002_check.c", "int main() {}".into()),
    ];
    let workspace = Workspace::with_sum("");
    workspace
        .write("hw.zip", zip(&entries))
        .write("sheet.csv", GRADEBOOK)
        .write("groups.csv", "id,group\n101,Red\n102,Red\n103,\n104,\n");
    let report = batch(&workspace, "hw.zip --roster sheet.csv --groups groups.csv");
    assert_eq!(outcomes(&report)[..2], ["101 unreadable", "102 unreadable"]);
}

#[test]
fn only_what_is_surely_a_team_shares_a_score() {
    let workspace = Workspace::with_sum("");
    workspace.write("submissions/a/sum.c", right());
    let large = String::from_iter((0..6).map(|index| format!("s{index},Rest\n")));
    for (roster, partner) in [
        ("id,team\na,N/A\nb,N/A\n", "missing"),
        ("id,team\na,-\nb,-\n", "missing"),
        ("id,team\na,TBD\nb,TBD\n", "unreadable"),
        (
            &format!("id,team\na,Rest\nb,Rest\n{large}c,Red\nd,Red\n"),
            "unreadable",
        ),
        ("id,team\na,Team 1\nb,team 1\n", "100"),
        (
            "id,section,team\na,A,1\nb,B,1\nc,A,1\nd,B,1\n",
            "unreadable",
        ),
        ("id,section,team\na,A,1\nb,B,1\n", "100"),
        ("id,team\na,Team 1\nb,Team\u{a0}1\n", "100"),
        ("id,team\na,Red\nb,Rde\nc,Red\n", "unreadable"),
        ("id,Lab Group\na,1\nb,1\n", "unreadable"),
    ] {
        let _ = std::fs::remove_dir_all(workspace.path("reports"));
        let report = batch(workspace.write("roster.csv", roster), "--roster roster.csv");
        assert_eq!(
            outcomes(&report)[..2],
            ["a 100".into(), format!("b {partner}")],
            "{roster}"
        );
    }
}

#[test]
fn moodle_may_put_the_team_before_each_name() {
    let workspace = Workspace::with_sum("");
    workspace.write("d/Team A-Student B_701_assignsubmission_file/sum.c", right()).write(
        "sheet.csv",
        "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade\nParticipant 701,Student B,b@uni.example,,Team A,,100\nParticipant 702,Student C,c@uni.example,,Team A,,100\n",
    );
    assert_eq!(
        outcomes(&batch(&workspace, "d --roster sheet.csv")),
        ["701 100", "702 100"]
    );
}

#[test]
fn a_folder_added_for_one_of_a_gradescope_group_counts_for_all() {
    let index = "submission_1:\n  :submitters:\n  - :sid: '101'\n  - :sid: '102'\n  :created_at: 2031-03-09 10:00:00.000000000 Z\n";
    let workspace = Workspace::with_sum("");
    workspace
        .write("d/submission_metadata.yml", index)
        .write("d/submission_1/sum.c", wrong())
        .write("fix/101/sum.c", right());
    batch(&workspace, "d -a hw");
    assert_eq!(
        outcomes(&batch(&workspace, "fix -a hw --add")),
        ["101 100", "102 100"]
    );
}

#[test]
fn a_file_named_for_an_earlier_attempt_is_pointed_out() {
    let workspace = two_tiers("");
    workspace
        .write("d/a/final.c", half_right())
        .write("e/a/final.c", half_right())
        .write("e/a/fixed.c", right());
    workspace.write("overrides.csv", "student,problem,file\na,sum,final.c\n");
    workspace
        .grader("batch d -a hw")
        .never_says("several attempts");
    workspace
        .grader("batch e -a hw --add")
        .says("several attempts");
}
