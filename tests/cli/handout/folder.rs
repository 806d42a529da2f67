//! Tests what a handout's folder holds, what is refused, and what happens when students hand the folder back in.

use std::fs;

use crate::{
    hand_ins::kit::{batch, outcomes, right, wrong},
    workspace::{Workspace, needs},
};

#[test]
fn no_file_is_replaced_unasked() {
    let workspace = Workspace::with_sum("");
    workspace.case("sum/samples/a", "2 2\n", "4\n");
    let write = |more: &str| workspace.grader(&format!("handout sum c --out out {more}"));
    write("").exits(0).says("the handout has no statement");
    assert_eq!(workspace.read("out/samples/a.ans"), "4\n");
    assert_eq!(
        workspace.read("out/solution.c"),
        workspace.grader("starter sum c").stdout
    );
    workspace
        .write("problems/sum/statement.md", "Add.")
        .write("out/solution.c", "mine")
        .write("out/notes", "");
    write("")
        .exits(2)
        .says("out has another solution.c; nothing was written");
    assert!(!workspace.path("out/statement.md").exists());
    write("--force")
        .exits(0)
        .says("Replaced solution.c")
        .says("out also holds notes");
    assert_eq!(workspace.read("out/statement.md"), "Add.");
    write("").exits(0).never_says("Replaced");
    workspace
        .grader("handout sum c --out out/notes")
        .exits(2)
        .says("out/notes is in the way");
}

#[test]
fn what_cannot_be_checked_is_refused_with_its_cause() {
    const SAMPLE: [(&str, &str); 2] = [("samples/a.in", "1"), ("samples/a.ans", "1")];
    type Files = &'static [(&'static str, &'static str)];
    let refusals: [(&str, &str, Files, &str); 10] = [
        (
            "checker = 'regex'",
            "c",
            &SAMPLE,
            "a check in C has no regular expressions",
        ),
        ("", "c", &[], "it has no samples; add a case to samples/"),
        ("", "pyton", &SAMPLE, "did you mean python?"),
        (
            "languages = ['java']",
            "c",
            &SAMPLE,
            "its `languages` leave out C",
        ),
        (
            "checker = 'program'",
            "c",
            &[SAMPLE[0], SAMPLE[1], ("tools/checker.py", "")],
            "a checker program judges it",
        ),
        (
            "",
            "c",
            &[SAMPLE[0], SAMPLE[1], ("tools/interactor.py", "")],
            "a program of yours talks to the student's",
        ),
        (
            "",
            "c",
            &[("driver/main.py", "")],
            "its driver/ has no source in C",
        ),
        (
            "",
            "c",
            &[SAMPLE[0], SAMPLE[1], ("lib/fast.o", "")],
            "lib/fast.o is built for one kind of machine",
        ),
        (
            "",
            "c",
            &[SAMPLE[0], SAMPLE[1], ("lib/Check.c", "")],
            "two files of the handout would be called check.c",
        ),
        (
            "interface.functions = ['int f()']",
            "c",
            &[("tier1/a.in", "f throws"), ("tier1/a.ans", "")],
            "its cases expect exceptions, and C has none",
        ),
    ];
    for (manifest, language, files, words) in refusals {
        let workspace = Workspace::with_sum(manifest);
        for (name, text) in files {
            workspace.write(&format!("problems/sum/{name}"), text);
        }
        workspace
            .grader(&format!("handout sum {language} --out out"))
            .exits(2)
            .says(words);
        assert!(!workspace.path("out").exists());
    }
}

#[test]
fn a_language_without_a_self_check_is_refused() {
    Workspace::with_sum("")
        .write(
            "languages/shell.toml",
            "extensions = ['sh']\nrun = ['sh', '{main}']",
        )
        .grader("handout sum shell --out out")
        .exits(2)
        .says(
            "there is no self-check in `shell`, and so no handout; there are self-checks in java",
        );
}

#[test]
fn a_self_check_that_is_handed_in_is_not_the_work() {
    let workspace = Workspace::with_sum("");
    workspace.case("sum/samples/a", "2 2\n", "4\n");
    for language in ["c", "cpp", "java", "python", "rust"] {
        workspace
            .grader(&format!("handout sum {language} --out {language}"))
            .exits(0);
        let entries = fs::read_dir(workspace.path(language)).unwrap().flatten();
        for check in entries.filter(|entry| {
            entry
                .file_name()
                .to_string_lossy()
                .to_lowercase()
                .starts_with("check.")
        }) {
            workspace.write(
                &format!("submissions/a/{}", check.file_name().display()),
                fs::read(check.path()).unwrap(),
            );
        }
    }
    let report = batch(workspace.write("submissions/a/solution.c", wrong()), "");
    assert_eq!(outcomes(&report), ["a 0"]);
}

#[test]
fn an_unchanged_starter_beside_other_work_is_no_zero() {
    let workspace = Workspace::with_sum("");
    let starter = workspace.grader("starter sum c").exits(0).stdout;
    for student in ["alone", "notebook", "bare", "right"] {
        workspace.write(
            &format!("submissions/{student}/solution.c"),
            starter.replace('\n', "\r\n"),
        );
    }
    workspace
        .write("submissions/alone/README.md", "Add.")
        .write("submissions/notebook/solution.ipynb", "{}")
        .write("submissions/bare/solution", right())
        .write("submissions/right/mine.c", right());
    assert_eq!(
        outcomes(&batch(&workspace, "")),
        [
            "alone 0",
            "bare unreadable",
            "notebook unreadable",
            "right 100"
        ]
    );

    let workspace = Workspace::with_sum("");
    workspace.write(
        "problems/sum/driver/main.c",
        "#include \"add.h\"\nint main() { return add(); }\n",
    );
    let work = "#include <stdio.h>\nstatic int add() { return puts(\"3\") < 0; }\n";
    workspace
        .write("submissions/a/add.h", "// Your code here.\n")
        .write("submissions/a/mine.c", work);
    assert_eq!(outcomes(&batch(&workspace, "")), ["a 100"]);
}

#[test]
fn code_written_into_the_self_check_is_no_zero() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    workspace.case("sum/samples/a", "2 2\n", "4\n");
    workspace.grader("handout sum python --out out").exits(0);
    let read = |name| fs::read_to_string(workspace.path("out").join(name)).unwrap();
    let (starter, check) = (read("solution.py"), read("check.py"));
    let work = "print(sum(map(int, input().split())))\n";
    let opening = check.lines().next().unwrap();
    workspace.write(
        "overrides.csv",
        "student,problem,file\nnamed,sum,check.py\n",
    );
    for (student, solution, check) in [
        ("above", &*starter, format!("{work}{check}")),
        ("below", &starter, format!("{check}{work}")),
        ("named", &starter, format!("{opening}\n{work}")),
        (
            "signed",
            &format!("# Mine\n{starter}"),
            format!("{check}{work}"),
        ),
        ("resaved", &starter, check.replace('\n', " \r\n")),
        ("wrong", "print(input())", format!("{check}# my notes")),
    ] {
        workspace
            .write(&format!("submissions/{student}/solution.py"), solution)
            .write(&format!("submissions/{student}/check.py"), check);
    }
    assert_eq!(
        outcomes(&batch(&workspace, "")),
        [
            "above unreadable",
            "below unreadable",
            "named 100",
            "resaved 0",
            "signed unreadable",
            "wrong 0"
        ]
    );
}
