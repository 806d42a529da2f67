//! `first_release/` is a workspace as the first release left it, and `commands.txt` what was run in it.

use serde_json::Value;

use crate::{
    hand_ins::kit::{BROKEN_MACHINE, NO_CANVAS_POLICY, batch, exported, standing},
    workspace::{Workspace, without_measurements},
};

const GRADES: &str = "101 36, 102 87.5, 103 unreadable, 104 missing, 105 100";

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy("tests/cli/first_release", ".");
    let here = workspace.path("").canonicalize().unwrap();
    workspace.write(
        "reports/class.json",
        workspace
            .read("reports/class.json")
            .replace("/course", here.to_str().unwrap()),
    );
    workspace
}

/// Fields may have been added since.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .for_each(|(name, then)| assert_holds(&now[name], then, name)),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => now
            .iter()
            .zip(then)
            .for_each(|(now, then)| assert_holds(now, then, place)),
        _ => assert!(
            now == then || ["isolation", "grader", "warnings", "hand_ins"].contains(&place),
            "{place}: {now}, not {then}"
        ),
    }
}

#[test]
fn its_grades_are_exported_and_shown_as_they_are() {
    let workspace = workspace();
    let sheet = workspace.read("reports/canvas.csv");
    workspace
        .grader("export canvas --roster gradebook.csv")
        .exits(0)
        .never_says(" changed");
    assert_eq!(workspace.read("reports/canvas.csv"), sheet);
    workspace
        .grader("show a@uni.example")
        .exits(0)
        .says("36 / 100")
        .says("late: 10% off");
    workspace
        .grader("compare 101 105")
        .exits(1)
        .says("105 is right");
}

#[test]
fn its_commands_give_the_same_report() {
    let workspace = workspace();
    // One message has other words now.
    let [class, scores, sheet] = ["class.json", "scores.csv", "canvas.csv"].map(|name| {
        let stored = workspace.read(&format!("reports/{name}"));
        stored.replace("or no zip", "or not a zip")
    });
    let then = without_measurements(serde_json::from_str(&class).unwrap());
    workspace.write("confirmed.txt", NO_CANVAS_POLICY);
    for command in workspace.read("commands.txt").lines() {
        workspace.grader(command).exits(0).never_says("moved");
    }
    assert_holds(&workspace.json("reports/class.json"), &then, "");
    assert_eq!(
        [
            workspace.read("reports/scores.csv"),
            workspace.read("reports/canvas.csv")
        ],
        [scores, sheet]
    );
    // That release took a `comment` column for the staff's own note.
    assert!(
        !workspace
            .read("reports/feedback/102.html")
            .contains("like 105")
    );
}

#[test]
fn its_rules_and_its_scores_outlast_a_regrade_a_fault_and_the_move_to_an_assignment() {
    let workspace = workspace();
    workspace.grader_with(BROKEN_MACHINE, "batch").exits(3);
    assert_eq!(standing(&workspace, "reports"), GRADES);
    batch(workspace.write("confirmed.txt", NO_CANVAS_POLICY), "");
    assert_eq!(standing(&workspace, "reports"), GRADES);
    batch(&workspace, "--assignment hw1 --roster gradebook.csv");
    workspace.grader("export canvas").exits(0);
    assert_eq!(
        exported(&workspace, "reports/hw1"),
        exported(&workspace, "reports")
    );
}
