//! The library's public face, as a program that embeds the grader uses it.

use std::{fs, path::Path};

use grader::{Error, Report, Status, Verdict, Workspace};

#[test]
fn a_workspace_grades_a_hand_in_or_a_class_and_its_report_reads_back() {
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

    write(
        "course.toml",
        "[assignment.hw1]\nproblems = [\"one\"]\nhand_ins = [\"in\"]\n",
    );
    write("overrides.csv", "student,problem,add\nb0429,one,5\n");
    write("in/b0429.c", &fs::read_to_string(&hand_in).unwrap());
    let launcher = Path::new(env!("CARGO_BIN_EXE_grader"));
    let class = workspace.grade_class(Some("hw1"), launcher).unwrap();
    let stored = Report::read(&root.path().join("reports/hw1/class.json")).unwrap();
    assert_eq!(
        [class, stored].map(|report| report.results[0].score.unwrap().value()),
        [55.0; 2]
    );
    assert!(matches!(
        workspace.grade_class(Some("hw2"), launcher),
        Err(Error::Usage(_))
    ));

    assert!(matches!(
        workspace.grade(&hand_in, Path::new("/no/launcher")),
        Err(Error::Fault(_))
    ));
}
