//! The cache stays within its bounds, and what a regrade skips changes nothing.

use std::{fs, process::Command};

use crate::{
    hand_ins::kit::{batch, outcomes, right, wrong},
    workspace::Workspace,
};

#[test]
fn unused_entries_go_by_themselves_and_all_on_request() {
    let workspace = Workspace::with_sum("");
    let counts = || {
        [".grader/results", ".grader/outlines"]
            .map(|kind| fs::read_dir(workspace.path(kind)).unwrap().count())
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
        assert_eq!(counts(), [left; 2]);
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
    assert!(counts() == [0; 2] && workspace.path(".grader/builds/notes.txt").exists());
}

#[test]
fn a_regrade_mends_damaged_outlines_and_edited_pages() {
    let workspace = Workspace::with_sum("");
    workspace
        .write("submissions/a/one.c", right())
        .write("submissions/a/two.c", "int unused(void) { return 0; }")
        .write("submissions/b/sum.c", wrong());
    let regraded_pages = || {
        assert_eq!(outcomes(&batch(&workspace, "")), ["a 100", "b 0"]);
        ["a", "b"].map(|student| {
            fs::read_to_string(workspace.path(&format!("reports/feedback/{student}.html"))).unwrap()
        })
    };
    let first = regraded_pages();
    for file in fs::read_dir(workspace.path(".grader/outlines")).unwrap() {
        let path = file.unwrap().path();
        let (text, no_main) = (fs::read_to_string(&path).unwrap(), r#""mains":[]"#);
        let a_main = r#""mains":[{"scopes":[],"offset":0,"is_void":false}]"#;
        fs::write(path, text.replace(no_main, a_main)).unwrap();
    }
    workspace.append("reports/feedback/b.html", "edited");
    assert_eq!(regraded_pages(), first);
}

#[test]
fn workspaces_share_the_drivers_builds_and_never_use_a_damaged_one() {
    let (store, workspaces) = (Workspace::new(), [(); 3].map(|()| Workspace::with_sum("")));
    let path = store.path("").display().to_string();
    let grade = |workspace: &Workspace| {
        workspace
            .write("sum.c", crate::hand_ins::kit::right())
            .grader_with(("GRADER_SUPPORT_CACHE", &path), "run sum.c")
            .exits(0);
    };
    grade(&workspaces[0]);
    let entries = Vec::from_iter(std::fs::read_dir(&path).unwrap().flatten());
    assert_eq!(entries.len(), 1);
    let object = format!("{}/crash.o", entries[0].file_name().display());
    let time = |path: std::path::PathBuf| path.metadata().unwrap().modified().unwrap();

    grade(&workspaces[1]);
    let copy = workspaces[1].path(&format!(".grader/builds/{object}"));
    assert_eq!(time(copy), time(store.path(&object)));

    store.write(&object, "damaged");
    grade(&workspaces[2]);
}
