//! What lies in a program's working folder: its own data, the problem's, and the case's.

use std::process::Command;

use serde_json::Value;

use crate::{
    run::support::{assert_full_marks, c_main, grade},
    suites::{Files, hand_in},
    workspace::{Workspace, needs, result, verdicts},
};

#[test]
fn a_students_data_lies_where_their_program_looks_for_it() {
    needs!("python3", "javac");
    let workspace = Workspace::with_sum("time_limit = 10");
    let by_path = |path: &str| {
        format!(
            "import pathlib\nHERE = pathlib.Path(__file__).parent\ninput()\nprint(open({path}).read())"
        )
    };
    let in_c = c_main(r#"putchar(fgetc(fopen("three.dat", "r")));"#);
    let in_java = "public class Main { public static void main(String[] a) throws Exception {
        System.out.println((char) Main.class.getResourceAsStream(\"/three.txt\").read()); } }";
    let rows = [
        ("beside", ("sum.py", by_path("'three.txt'")), "three.txt"),
        (
            "by-file",
            ("hw/sum.py", by_path("HERE / 'data' / 'three.csv'")),
            "hw/data/three.csv",
        ),
        (
            "from-the-top",
            ("src/sum.py", by_path("'data/three.json'")),
            "data/three.json",
        ),
        (
            "above",
            ("src/sum.py", by_path("HERE.parent / 'three.bin'")),
            "three.bin",
        ),
        ("compiled", ("sum.c", in_c), "three.dat"),
        (
            "resource",
            ("src/main/java/Main.java", in_java.into()),
            "src/main/resources/three.txt",
        ),
    ];
    for (student, (source, text), data) in &rows {
        hand_in(&workspace, student, &[(source, text), (data, "3")]);
    }
    hand_in(
        &workspace,
        "other-data",
        &[("sum.py", &by_path("'three.txt'")), ("three.txt", "4")],
    );
    let mut packer = Command::new("tar");
    packer
        .args(["-czf", "packed.tar.gz", "-C", "by-file", "hw"])
        .current_dir(workspace.path("submissions"));
    assert!(packer.status().unwrap().success());
    let report = workspace.grader("batch --json").exits(0).json();
    for student in rows.iter().map(|(student, ..)| *student).chain(["packed"]) {
        assert_full_marks(result(&report, student, "sum"));
    }
    assert_eq!(result(&report, "other-data", "sum")["score"], 0);
    // The report holds no data, so these read the hand-ins again.
    workspace.grader("clean").exits(0);
    workspace
        .grader("compare packed other-data")
        .says("tier1/a")
        .never_says("no longer in the cache");
}

#[test]
fn a_students_file_never_stands_in_for_one_that_the_case_decides() {
    let workspace = Workspace::new();
    workspace
        .write("problems/copy/tier1/absent.toml", "args = ['missing.txt']")
        .write("problems/copy/tier1/absent.ans", "no file")
        .write("problems/copy/tier1/writes.toml", "args = ['in.txt']")
        .write("problems/copy/tier1/writes.files/in.txt", "a")
        .write("problems/copy/tier1/writes.writes/out.txt", "a")
        .write("problems/copy/tier1/writes.ans", "done");
    let program = |copy: &str| {
        let body = format!(
            r#"FILE *in = fopen(words[1], "r"); if (in) {{ {copy} }} puts(in ? "done" : "no file");"#
        );
        c_main(&body).replace("main(void)", "main(int count, char **words)")
    };
    let stale = [("missing.txt", "b"), ("in.txt", "b"), ("out.txt", "a")];
    for (student, copy) in [
        ("right", r#"fputc(fgetc(in), fopen("out.txt", "a"));"#),
        ("idle", ""),
    ] {
        hand_in(&workspace, student, &[("copy.c", &program(copy))]);
        hand_in(&workspace, student, &stale);
    }
    let report = workspace.grader("batch --json").exits(0).json();
    assert_eq!(verdicts(result(&report, "right", "copy")), ["AC", "AC"]);
    assert_eq!(verdicts(result(&report, "idle", "copy")), ["AC", "WA"]);
}

#[test]
fn a_case_may_have_a_file_with_the_scripts_name() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    workspace.write("problems/sum/tier1/a.files/main.py", "3");
    assert_full_marks(&grade(
        &workspace,
        "main.py",
        "print(open('main.py').read()) # main.py",
        "",
    ));
}

#[test]
fn data_that_is_too_large_to_take_along_is_no_zero() {
    let workspace = Workspace::with_sum("");
    hand_in(
        &workspace,
        "big",
        &[(
            "sum.c",
            &c_main(r#"puts(fopen("table.dat", "r") ? "3" : "0");"#),
        )],
    );
    let table = std::fs::File::create(workspace.path("submissions/big/table.dat")).unwrap();
    table.set_len(65 << 20).unwrap();
    let report = workspace
        .grader("batch --json")
        .says("table.dat could not be put beside the code")
        .json();
    assert_eq!(result(&report, "big", "sum")["score"], Value::Null);
}

#[test]
fn no_case_in_the_shared_jvm_finds_what_an_earlier_one_wrote() {
    needs!("javac");
    let workspace = Workspace::new();
    workspace.write(
        "problems/count/problem.toml",
        "time_limit = 20\n[interface]\nfunctions = ['int next()']",
    );
    for number in 1..=3 {
        workspace.case(
            &format!("count/tier1/{number}"),
            format!("next\n{}", "\n".repeat(number)),
            number.to_string(),
        );
    }
    let source = "public class Count { static int next() throws Exception {
        int n = 1; while (!new java.io.File(\"seen\" + n).createNewFile()) n++; return n; } }";
    assert_eq!(
        verdicts(&grade(&workspace, "Count.java", source, "-j1")),
        ["AC", "WA", "WA"]
    );
}

#[test]
fn what_a_program_names_is_there_or_costs_it_no_points() {
    needs!("python3");
    let workspace = Workspace::with_sum("time_limit = 10");
    let python =
        |line: &str| format!("import importlib, subprocess, sys, tarfile\ninput()\n{line}\n");
    let rows: [(&str, String, Files, Value); 7] = [
        (
            "src/main.py",
            python("print(open('src/w.txt').read())"),
            &[("src/w.txt", "3")],
            100.into(),
        ),
        (
            "main.py",
            python("open('logs/run.log', 'w'); print(3)"),
            &[("logs/.gitkeep", "")],
            100.into(),
        ),
        (
            "main.py",
            python("subprocess.run('./go.sh')"),
            &[("go.sh", "#!/bin/sh\necho 3")],
            100.into(),
        ),
        (
            "main.py",
            python("subprocess.run([sys.executable, 'worker.py'])"),
            &[("worker.py", "print(3)")],
            100.into(),
        ),
        (
            "main.py",
            python("importlib.import_module('plugins.' + 'a' * 2).go()"),
            &[("plugins/aa.py", "def go(): print(3)")],
            100.into(),
        ),
        (
            "src/main.rs",
            "fn main() { print!(include_str!(\"../w.txt\")) }".into(),
            &[("w.txt", "3")],
            100.into(),
        ),
        (
            "main.py",
            python("print(open('.env').read())"),
            &[(".env", "3")],
            Value::Null,
        ),
    ];
    for (index, (main, text, others, _)) in rows.iter().enumerate() {
        hand_in(
            &workspace,
            &format!("s{index}"),
            &[&[(*main, &**text)], *others].concat(),
        );
    }
    hand_in(
        &workspace,
        "archive",
        &[
            (
                "main.py",
                &python("print(len(tarfile.open('w.tar').getnames()) + 2)"),
            ),
            ("w.txt", ""),
        ],
    );
    let mut packer = Command::new("tar");
    packer
        .args(["-cf", "w.tar", "w.txt"])
        .current_dir(workspace.path("submissions/archive"));
    assert!(packer.status().unwrap().success());
    let report = workspace.grader("batch --json").json();
    for (index, (.., score)) in rows.iter().enumerate() {
        let result = result(&report, &format!("s{index}"), "sum");
        assert_eq!(result["score"], *score, "{result:#}");
    }
    assert_eq!(result(&report, "archive", "sum")["score"], Value::Null);
}
