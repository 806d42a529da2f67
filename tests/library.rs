//! The library's public face, as a program that embeds the grader uses it.

use std::{fs, path::Path};

use grader::{Error, Report, Status, Verdict, Workspace};

#[test]
fn a_workspace_grades_a_hand_in_and_its_report_reads_back() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    };
    for (tier, answer) in [("tier1", "1"), ("tier2", "2")] {
        write(&format!("problems/one/{tier}/a.in"), "");
        write(&format!("problems/one/{tier}/a.ans"), answer);
    }
    let hand_in = write(
        "b0429.c",
        "#include <stdio.h>\nint main(void) { puts(\"1\"); }",
    );

    let workspace = Workspace::open(root.path()).unwrap();
    let report = workspace
        .grade(&hand_in, Path::new(env!("CARGO_BIN_EXE_grader")))
        .unwrap();
    let report = Report::read(&write(
        "report.json",
        &serde_json::to_string(&report).unwrap(),
    ))
    .unwrap();
    let [result] = &report.results[..] else {
        panic!("{report:?}")
    };
    assert_eq!(
        (
            result.student.as_str(),
            result.status,
            result.score.unwrap().value()
        ),
        ("b0429", Status::Graded, 50.0)
    );
    assert_eq!(result.tiers[1].cases[0].verdict, Verdict::WrongAnswer);
    assert!(matches!(
        workspace.grade(&hand_in, Path::new("/no/launcher")),
        Err(Error::Fault(_))
    ));
}
