//! The folders in `second_release/` are workspaces as the release at bc5c03e left them, less their pages.
//! In `assignments/`, hw1 has late rules, marks, an override and a history, and hw2 has one problem of each kind.
//! In `no_assignment/`, two problems were graded in `/course`, each from its own download and under its own penalty.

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
    // 104 has an extension and no hand-in, which that release did not ask about.
    workspace
        .write("confirmed.txt", "hw1 extension sum 104 none\n")
        .grader("batch -a hw1")
        .exits(0)
        .never_says("moved");
    assert_eq!(standing(&workspace, "reports/hw1"), HW1);
    assert_eq!(workspace.json("reports/hw1/history.json"), history);
    let page = workspace.read("reports/hw1/feedback/101.html");
    assert!(page.contains("Check what scanf returns."));
}

#[test]
fn the_rules_of_a_class_without_an_assignment_move_to_the_course_once() {
    let workspace = stored("no_assignment");
    let grades = || {
        [
            standing(&workspace, "reports"),
            standing(&workspace, "reports/product"),
        ]
    };
    let expected = ["101 100, 102 90", "101 75, 102 0"]
        .map(|some| format!("{some}, 103 missing, 104 missing, 105 missing"));
    let shown = workspace.grader("show 101").exits(0).never_says("changed");
    shown
        .says("100 / 100")
        .says("75 / 100")
        .says("first graded");
    assert_eq!(grades(), expected);
    let course = workspace.read("course.toml");
    assert!(course.contains("[assignment.default]\nproblems = [\"sum\"]\nhand_ins = [\"hw1\"]\n"));
    assert!(
        course.ends_with("required_files = [\"overrides.csv\"]\n"),
        "{course}"
    );
    workspace.grader("export xlsx --problem product").exits(0);
    assert_eq!(workspace.read("course.toml"), course);

    std::fs::remove_dir_all(workspace.path("reports")).unwrap();
    workspace.grader("batch").exits(0);
    workspace.grader("batch --problem product").exits(0);
    assert_eq!(grades(), expected);
}

#[test]
fn a_class_that_was_kept_apart_keeps_its_own_rules() {
    let workspace = stored("no_assignment");
    let whole = workspace.json("reports/class.json");
    for (folder, problem) in [("one", "sum"), ("two", "product")] {
        let mut class = whole.clone();
        for (list, key) in [("problems", "name"), ("results", "problem")] {
            class[list]
                .as_array_mut()
                .unwrap()
                .retain(|own| own[key] == problem);
        }
        workspace.write(&format!("{folder}/class.json"), class.to_string());
    }
    std::fs::remove_dir_all(workspace.path("reports")).unwrap();
    workspace
        .grader("show 101 --out one")
        .exits(0)
        .says("100 / 100");
    workspace
        .grader("batch --out two")
        .exits(2)
        .says("--assignment two");
    workspace
        .grader("batch hw2 --problem product --out two")
        .exits(0)
        .never_says("moved");
    assert!(standing(&workspace, "two").starts_with("101 75, 102 0"));
}

#[test]
fn an_override_that_may_be_older_than_an_added_hand_in_is_asked_about() {
    let workspace = stored("assignments");
    let mut class = workspace.json("reports/hw1/class.json");
    class["results"][1]["override"] = serde_json::json!({"points": 60});
    workspace
        .write("reports/hw1/class.json", class.to_string())
        .append("overrides.csv", "102,sum,60,,,\n");
    workspace
        .grader("batch -a hw1")
        .exits(0)
        .says("hw1 stale-override sum 102");
}
