//! Programs with arguments, files and exit statuses; `languages` and `[flags]`.

use crate::{
    hand_ins::{
        choosing::{Row, check},
        kit::{right, wrong},
    },
    run::support::{assert_case, assert_full_marks, assert_no_score, c_main, grade},
    workspace::{Workspace, needs},
};

const COPY: &str = "import os, sys\nout = open(sys.argv[2], 'wb')\nif not os.path.exists(sys.argv[1]): sys.exit(1)\nout.write(open(sys.argv[1], 'rb').read())\nout.close()\nprint('copied')";

fn copying() -> Workspace {
    let workspace = Workspace::new();
    for (name, content) in [("text", &b"a\nb\n"[..]), ("binary", b"\0\r\n")] {
        let place = format!("problems/copy/tier1/{name}");
        workspace
            .write(&format!("{place}.toml"), "args = ['data/x.in', 'y.out']")
            .write(&format!("{place}.ans"), "copied\n");
        workspace
            .write(&format!("{place}.files/data/x.in"), content)
            .write(&format!("{place}.writes/y.out"), content);
    }
    workspace
        .write(
            "problems/copy/tier1/absent.toml",
            "args = ['x', 2]\nexit = 1",
        )
        .write("problems/copy/tier1/absent.ans", "");
    workspace
}

#[test]
fn files_and_the_exit_status_are_judged() {
    needs!("python3");
    let workspace = copying();
    let graded = |from: &str, to: &str| grade(&workspace, "copy.py", COPY.replace(from, to), "");
    assert_full_marks(&graded("", ""));
    assert_case(
        &graded("exit(1)", "exit(0)"),
        "absent",
        "WA",
        "exit status 0, expected 1",
    );
    assert_case(
        &graded("exit(1)", "exit(2)"),
        "absent",
        "WA",
        "exit status 2, expected 1",
    );
    assert_case(
        &graded("sys.exit(1)", "pass"),
        "absent",
        "RE",
        "FileNotFoundError",
    );
    assert_case(
        &graded("sys.argv[2]", "'other'"),
        "text",
        "WA",
        "did not write y.out",
    );
    assert_case(
        &graded(".read()", ".read().upper()"),
        "text",
        "WA",
        "y.out: line 1: expected \"a\", got \"A\"",
    );
    let blanks = graded(".read()", ".read().replace(b'\\n', b' \\n')");
    assert_case(&blanks, "text", "AC", "");
    assert_case(&blanks, "binary", "WA", "y.out");
    // A changed expectation is no cached result's.
    workspace.write("problems/copy/tier1/text.writes/y.out", "c\n");
    assert_case(&graded("", ""), "text", "WA", "expected \"c\"");
}

#[test]
fn a_program_may_need_no_input() {
    let workspace = Workspace::new();
    workspace.write("problems/hello/tier1/a.ans", "hello\n");
    assert_full_marks(&grade(
        &workspace,
        "hello.c",
        c_main("puts(\"hello\");"),
        "",
    ));
}

#[test]
fn only_the_named_languages_count() {
    needs!("python3");
    let rows: &[Row] = &[
        ("c", &[("sum.c", &right())], "100"),
        ("other", &[("sum.py", "print(3)")], "0"),
        ("both", &[("sum.py", "print(3)"), ("sum.c", &wrong())], "0"),
    ];
    check(&Workspace::with_sum("languages = ['C']"), "", rows);
    Workspace::with_sum("languages = ['jav']")
        .grader("verify")
        .exits(2)
        .says("did you mean java?");
}

#[test]
fn flags_reach_the_compiler_and_a_slip_in_them_is_no_zero() {
    let source = c_main("int unused; printf(\"%d\\n\", THREE);");
    let graded = |flags: &str| {
        grade(
            &Workspace::with_sum(&format!("[flags]\nc = [{flags}]")),
            "sum.c",
            &source,
            "",
        )
    };
    assert_full_marks(&graded("'-DTHREE=3', '-Wall'"));
    assert!(
        graded("'-DTHREE=3', '-Wall', '-Werror'")["compile_output"]
            .as_str()
            .unwrap()
            .contains("unused")
    );
    assert_no_score(&graded("'-std=c111'"), "correct the problem's [flags]");
    Workspace::with_sum("[flags]\npython = ['-O']")
        .grader("verify")
        .exits(2)
        .says("has no compiler");
}

#[test]
fn each_kind_of_new_problem_verifies() {
    needs!("python3");
    let workspace = Workspace::new();
    for kind in ["functions", "driver", "files", "interactive"] {
        workspace.grader(&format!("new {kind} --{kind}")).exits(0);
    }
    workspace.grader("verify").exits(0).says("0 failures");
    workspace.grader("generate --check").exits(0);
    assert_eq!(
        workspace.read("problems/files/tier1/three.writes/out.txt"),
        "fig\nlime\nplum\n"
    );
    workspace
        .grader("stress --problem functions problems/functions/solutions/wrong/starts_at_zero.py")
        .exits(1)
        .says("print(largest([]))  # expected None");
}
