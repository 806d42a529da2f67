//! The cache stays within its bounds.

use std::{fs, process::Command};

use crate::{
    hand_ins::kit::{right, wrong},
    workspace::Workspace,
};

#[test]
fn unused_entries_go_by_themselves_and_all_on_request() {
    let workspace = Workspace::with_sum("");
    let results = || {
        fs::read_dir(workspace.path(".grader/results"))
            .unwrap()
            .count()
    };
    let let_pass = |days: &str| {
        let script = format!(
            "for each in .grader/.trimmed .grader/*/*; do touch -c -r $each -d '-{days} days' $each; done"
        );
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .current_dir(workspace.path(""))
                .status()
                .unwrap()
                .success()
        );
    };
    workspace
        .write("used/sum.c", right())
        .write("unused/sum.c", wrong())
        .grader("run unused")
        .exits(1);
    workspace.grader("run used").exits(0);
    for left in [2, 1] {
        let_pass("20");
        workspace
            .grader("run used")
            .exits(0)
            .says("took 1 from the cache");
        assert_eq!(results(), left);
    }

    workspace
        .grader_with(("GRADER_CACHE_MIB", "0"), "run used")
        .exits(0)
        .says("Ran 1 case.");
    workspace
        .grader_with(("GRADER_CACHE_MIB", "2G"), "run used")
        .exits(2)
        .says("whole number of MiB");

    let other = workspace
        .write(".grader/scratch/0123abcd-elsewhere/a", "")
        .path(".grader/scratch/0123abcd-elsewhere");
    workspace
        .grader("clean")
        .exits(2)
        .says("another grader is using");
    fs::remove_dir_all(other).unwrap();
    workspace.write(".grader/builds/notes.txt", "mine");
    workspace
        .grader("clean")
        .exits(0)
        .says("KiB in .grader: ")
        .says("the results of 1 program.");
    assert!(results() == 0 && workspace.path(".grader/builds/notes.txt").exists());
}
