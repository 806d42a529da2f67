//! Brightspace, from its download to its sheet.

use super::kit::{batch, outcomes, printing, right, wrong, zip};
use crate::workspace::Workspace;

const ITEM: &str =
    "Lab 3 Points Grade <Numeric MaxPoints:10 Weight:5 Category:Labs CategoryWeight:40>";

fn with_download(entries: &[(&str, String)], names: &[&str]) -> Workspace {
    let row = |(index, name)| format!("#00{index},#s{index},{name},Student,7,,#\r\n");
    let rows = String::from_iter(names.iter().enumerate().map(row));
    let header = format!(
        "OrgDefinedId,Username,Last Name,First Name,Lab 2 Points Grade <Numeric MaxPoints:10>,{ITEM},End-of-Line Indicator"
    );
    let workspace = Workspace::with_sum("");
    workspace
        .write("hw.zip", zip(entries))
        .write("grades.csv", format!("\u{feff}{header}\r\n{rows}"));
    workspace
}

#[test]
fn a_class_goes_from_the_download_to_the_sheet() {
    let entries = [
        (
            "48213-7001 - Student A - Mar 9, 2031 904 PM/main.c",
            right(),
        ),
        (
            "48213-7001 - Student A - Mar 9, 2031 1204 AM/main.c",
            wrong(),
        ),
        (
            "48214-7001 - s1 Student B - March 10, 2031 12:30 PM - main.c",
            right(),
        ),
        ("index.html", String::new()),
    ];
    let workspace = with_download(&entries, &["A", "B", "C"]);
    let report = batch(
        &workspace,
        "hw.zip -a lab3 --roster grades.csv --late-penalty 10%/day --due '2031-03-09 21:04'",
    );
    assert_eq!(outcomes(&report), ["002 missing", "48213 100", "48214 90"]);
    workspace
        .grader("export brightspace")
        .exits(2)
        .says("--scale");
    workspace.grader("export brightspace --scale").exits(0);
    assert_eq!(
        workspace.read("reports/lab3/brightspace.csv"),
        format!(
            "\u{feff}OrgDefinedId,Username,{ITEM},End-of-Line Indicator\n#000,#s0,10.00,#\n#001,#s1,9.00,#\n#002,#s2,0.00,#\n"
        )
    );
}

#[test]
fn a_name_that_is_not_surely_one_students_gives_nobody_a_zero() {
    let entry = |who: &str| format!("{who} - Mar 9, 2031 904 PM/main.c");
    let (first, second) = (entry("11-7 - Student A"), entry("12-7 - Student B"));
    let workspace = with_download(
        &[(&first, right()), (&second, right())],
        &["A", "B", "B", "C"],
    );
    assert_eq!(
        outcomes(&batch(&workspace, "hw.zip --roster grades.csv")),
        [
            "001 unreadable",
            "002 unreadable",
            "003 missing",
            "11 100",
            "12 100"
        ]
    );
    let with_numbers = workspace
        .read("grades.csv")
        .replace("Lab 2 Points Grade <Numeric MaxPoints:10>", "User ID")
        .replace("s2,B,Student,7", "s2,B,Student,12");
    workspace.write("grades.csv", with_numbers.replace(",7,", ",,"));
    assert_eq!(
        outcomes(&batch(&workspace, "hw.zip")),
        ["001 missing", "003 missing", "11 100", "12 100"]
    );

    let workspace = with_download(&[(&first, right()), (&second, right())], &["A", "Bee"]);
    assert_eq!(
        outcomes(&batch(&workspace, "hw.zip --roster grades.csv")),
        ["001 unreadable", "11 100", "12 100"]
    );
}

#[test]
fn a_helper_from_an_earlier_upload_comes_along() {
    let entries = [
        (
            "11-7 - Student A - Mar 9, 2031 900 PM/add.h",
            "#define add(a, b) a + b\n".into(),
        ),
        (
            "11-7 - Student A - Mar 9, 2031 900 PM/old.c",
            printing("b + a"),
        ),
        (
            "11-7 - Student A - Mar 9, 2031 901 PM/main.c",
            format!("#include \"add.h\"\n{}", printing("add(a, b)")),
        ),
    ];
    assert_eq!(
        outcomes(&batch(&with_download(&entries, &[]), "hw.zip")),
        ["11 100"]
    );
}

#[test]
fn what_cannot_be_placed_in_time_or_on_the_sheet_is_refused() {
    let workspace = with_download(
        &[("11-7 - Student A - 9 avril 2031 21 h 04/main.c", right())],
        &["A"],
    );
    workspace
        .grader("batch hw.zip")
        .exits(2)
        .says("language to English");
    workspace
        .write(
            "hw.zip",
            zip(&[("11-7 - Student A - 9 March, 2031 2104/main.c", right())]),
        )
        .grader("batch hw.zip")
        .exits(0);
    workspace
        .grader("export brightspace --roster grades.csv --column 'Lab 3' --scale")
        .exits(2)
        .says("as its roster");
}
