//! The folders in `second_release/` are workspaces as the release at bc5c03e left them, less their pages.
//! In `assignments/`, hw1 has late rules, marks, an override and a history, and hw2 has one problem of each kind.

use crate::{hand_ins::kit::standing, workspace::Workspace};

const HW1: &str = "101 100, 102 72, 103 97, 104 missing, 105 45";

fn stored(name: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.copy(&format!("tests/cli/second_release/{name}"), ".");
    workspace
}

#[test]
fn its_assignments_open_whole_and_unchanged() {
    let workspace = stored("assignments");
    let files = [
        "course.toml",
        "marks.csv",
        "overrides.csv",
        "reports/hw1/canvas.csv",
        "reports/hw1/class.json",
        "reports/hw1/history.json",
        "reports/hw2/class.json",
    ];
    let before = files.map(|name| workspace.read(name));
    for command in ["export canvas -a hw1", "export xlsx -a hw2", "show 101"] {
        let ran = workspace.grader(command).exits(0);
        ran.never_says("changed").never_says("cannot tell");
    }
    assert_eq!(files.map(|name| workspace.read(name)), before);

    let shown = workspace.grader("show 102 -a hw1 --json").exits(0).json();
    let (shown, class) = (
        &shown["assignments"][0],
        workspace.json("reports/hw1/class.json"),
    );
    assert_eq!(shown["problems"], class["problems"]);
    assert_eq!(shown["results"][0], class["results"][1]);
    assert_eq!(shown["history"].as_array().unwrap().len(), 2);
}

#[test]
fn a_change_to_any_kind_of_stored_problem_is_noticed() {
    for file in [
        "echo/lib/words.txt",
        "package/data/secret/small/a.in",
        "shapes/suite/test_shapes.py",
    ] {
        let workspace = stored("assignments");
        workspace.append(&format!("problems/{file}"), "1\n");
        let problem = file.split('/').next().unwrap();
        let ran = workspace.grader("show 101 -a hw2");
        ran.says(&format!("the problem {problem} has changed"));
    }
}

#[test]
fn a_new_batch_moves_none_of_its_scores() {
    let workspace = stored("assignments");
    let history = workspace.json("reports/hw1/history.json");
    workspace
        .grader("batch -a hw1")
        .exits(0)
        .never_says("moved");
    assert_eq!(standing(&workspace, "reports/hw1"), HW1);
    assert_eq!(workspace.json("reports/hw1/history.json"), history);
    let page = workspace.read("reports/hw1/feedback/101.html");
    assert!(page.contains("Check what scanf returns."));
}
