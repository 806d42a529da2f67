//! `[[rubric]]` and `marks.csv`, through scores, pages and exports.

use crate::{
    hand_ins::kit::{
        GRADEBOOK, NO_CANVAS_POLICY, canvas_zip, exported, half_right, right, standing, two_tiers,
        wrong,
    },
    workspace::Workspace,
};

pub const RUBRIC: &str = "[[rubric]]\nname = \"Style\"\npoints = 20\n";
const HEADER: &str = "student,problem,item,points,comment,file,line\n";

/// 101 is right, 102 half right and 103 right but late; 104 handed in nothing. It has been graded once.
pub fn course() -> Workspace {
    let workspace = two_tiers(RUBRIC);
    workspace
        .write(
            "hw1.zip",
            canvas_zip(&[
                (101, false, right()),
                (102, false, half_right()),
                (103, true, right()),
            ]),
        )
        .write("gradebook.csv", GRADEBOOK.replace(",100,100", ",120,100"))
        .write("confirmed.txt", NO_CANVAS_POLICY)
        .grader("batch hw1.zip --assignment hw1 --roster gradebook.csv --late-penalty 10%")
        .exits(0)
        .says("not marked yet: Style");
    workspace
}

#[test]
fn marks_count_once_they_are_all_there_and_agree() {
    let workspace = course();
    let scores = || standing(&workspace, "reports/hw1");
    assert_eq!(scores(), "101 null, 102 null, 103 null, 104 missing");
    assert!(
        workspace
            .read("reports/hw1/feedback/101.html")
            .contains("yet to finish marking")
    );

    workspace.write("marks.csv", format!("{HEADER}101,sum,Style,15,Name <this> value,main.c,2\nb03,sum,style,20,,,\n102,sum,,,Only a comment,,\n"));
    workspace
        .grader("export canvas")
        .exits(2)
        .says("the marks have changed");
    workspace.grader("batch").exits(0).says("NO SCORE for 102");
    assert_eq!(scores(), "101 115, 102 null, 103 108, 104 missing");
    workspace.grader("export canvas").exits(0);
    assert_eq!(
        exported(&workspace, "reports/hw1"),
        "HW1 (1)|115.00||108.00|0.00"
    );
    assert!(
        workspace
            .read("reports/hw1/scores.csv")
            .contains("101,A,40,60,15,115,115,graded")
    );
    let page = workspace.read("reports/hw1/feedback/101.html");
    assert!(
        page.contains("Total for hw1: 115 / 120")
            && page.contains(r#"<p class="comment">Name &#60;this&#62; value"#)
    );
    assert!(
        !workspace
            .read("reports/hw1/feedback/103.html")
            .contains("this&#62;")
    );

    workspace.write(
        "marks-ann.csv",
        format!("{HEADER}101,sum,Style,12,,,\n103,sum,Style,20,,,\n"),
    );
    workspace
        .grader("batch")
        .exits(0)
        .says("CONFLICT: 12 (marks-ann.csv:2), 15 (marks.csv:2)");
    assert_eq!(scores(), "101 null, 102 null, 103 108, 104 missing");

    // The marks outlive a new hand-in, and the warning outlives the batch that brought it.
    workspace.write(
        "hw1.zip",
        canvas_zip(&[
            (101, false, right()),
            (102, false, half_right()),
            (103, true, right() + "// again\n"),
        ]),
    );
    for command in ["batch", "batch", "export canvas"] {
        workspace
            .grader(command)
            .exits(0)
            .says("NO SCORE for 103 C (sum): the hand-in has CHANGED since it was marked");
    }
    workspace
        .write("marks.csv", HEADER)
        .write("marks-ann.csv", HEADER)
        .grader("batch")
        .exits(0)
        .says("GONE")
        .says("103 C (sum) Style 20");
    workspace
        .write("b01.c", wrong())
        .grader("run b01.c")
        .exits(1)
        .says("0 / 100");
}

#[test]
fn every_wrong_row_is_told_with_its_line_and_no_grade_moves() {
    let workspace = course();
    let rows = [
        ("101,sum,Style,21,,,", "from 0 to 20"),
        ("101,sum,Style,-2,,,", "the points that it earns"),
        ("101,sum,Styel,2,,,", "did you mean Style"),
        ("101,sum,,2,,,", "for no item"),
        ("999,sum,Style,2,,,", "no student `999`"),
        ("101,summ,Style,2,,,", "no problem called"),
        ("101,sum,Style,7,5,,", "is two cells"),
        (
            "101,sum,Style,7,good, but long,main.c,2",
            "more cells than the header",
        ),
    ];
    workspace.write(
        "marks.csv",
        HEADER.to_owned() + &String::from_iter(rows.map(|(row, _)| format!("{row}\n"))),
    );
    let ran = workspace.grader("batch").exits(2);
    for (line, (_, words)) in (2..).zip(rows) {
        let place = format!("marks.csv:{line}: ");
        assert!(
            ran.stderr
                .lines()
                .any(|told| told.contains(&place) && told.contains(words)),
            "{words} in {}",
            ran.stderr
        );
    }
    assert_eq!(
        standing(&workspace, "reports/hw1"),
        "101 null, 102 null, 103 null, 104 missing"
    );
}
