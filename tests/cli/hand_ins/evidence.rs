//! Files that are known by their content, and chosen by trying them.

use encoding_rs::WINDOWS_1251;

use super::{
    choosing::{Row, check},
    kit::{batch, encoded, outcomes, printing, right, wrong, zip},
};
use crate::workspace::{Workspace, needs, result};

pub const ADDER: &str = "def add(a, b): return a + b\nif __name__ == '__main__':\n    print(add(*map(int, input().split())))\n";

#[test]
fn a_demo_is_not_the_program_and_the_result_says_which_is() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    workspace.write("submissions/a/adder.py", ADDER).write(
        "submissions/a/demo.py",
        "import adder\nprint(adder.add(1, 1))",
    );
    let report = batch(&workspace, "");
    assert_eq!(outcomes(&report), ["a 100"]);
    let message = result(&report, "a", "sum")["message"].to_string();
    assert!(
        message.contains("adder.py was graded") && message.contains("the first case"),
        "{message}"
    );
}

#[test]
fn a_broken_old_version_is_not_linked_in() {
    let whole = &format!(
        "int add(int a, int b) {{ return a + b; }}\n{}",
        printing("add(a, b)")
    );
    let split = &format!("int add(int, int);\n{}", printing("add(a, b)"));
    let broken = "int add(int a, int b) { return a + ; }";
    let rows: &[Row] = &[
        ("whole", &[("sum.c", whole), ("old.c", broken)], "100"),
        (
            "split",
            &[
                ("sum.c", split),
                ("add.c", "int add(int a, int b) { return a + b; }"),
                ("old/add.c", broken),
            ],
            "100",
        ),
    ];
    check(&Workspace::with_sum(""), "", rows);
}

#[test]
fn work_in_a_folder_with_a_name_of_clutter_gets_no_zero() {
    let rows: &[Row] = &[
        ("venv-only", &[("venv/main.c", &right())], "100"),
        ("hidden", &[(".work/main.c", &right())], "unreadable"),
        (
            "modules",
            &[("node_modules/main.c", &right())],
            "unreadable",
        ),
    ];
    check(&Workspace::with_sum(""), "", rows);
}

#[test]
fn classes_of_one_name_go_to_their_problems_by_their_methods() {
    needs!("python3");
    let workspace = Workspace::new();
    for (problem, method, answer) in [("p", "twoSum", "2\n"), ("q", "threeSum", "3\n")] {
        let manifest =
            format!("[interface]\nclass = \"Solution\"\nmethods = [\"int {method}(int a)\"]");
        workspace
            .write(&format!("problems/{problem}/problem.toml"), manifest)
            .case(
                &format!("{problem}/tier1/a"),
                format!("{method} 1\n"),
                answer,
            );
    }
    let [two, three] = [("twoSum", 2), ("threeSum", 3)].map(|(method, times)| {
        format!("class Solution:\n    def {method}(self, a): return a * {times}\n")
    });
    check(
        &workspace,
        "",
        &[("a", &[("first.py", &three), ("second.py", &two)], "100 100")],
    );
}

#[test]
fn a_file_is_known_by_its_content() {
    let workspace = Workspace::with_sum("");
    let only_c = right()
        .replace("int a, b;", "int a, b, class, *new = malloc(4);")
        .replace("<stdio.h>", "<stdio.h>\n#include <stdlib.h>");
    workspace
        .write("submissions/zipped/handin.py", zip(&[("main.c", right())]))
        .write("submissions/capital/HW1.C", only_c)
        .write("submissions/binary/main.c", b"\x7fELF\x02\x01\x01\0\0\0")
        .write("submissions/paper/main.py", b"%PDF-1.7\n\xe2\xe3");
    assert_eq!(
        outcomes(&batch(&workspace, "")),
        [
            "binary unreadable",
            "capital 100",
            "paper unreadable",
            "zipped 100"
        ]
    );
}

#[test]
fn every_usual_packing_of_a_tar_is_opened() {
    needs!("xz", "bzip2");
    let workspace = Workspace::with_sum("");
    workspace
        .write("main.c", right())
        .write("submissions/b03.c", wrong())
        .write("roster.csv", "id\nb01\nb02\nb03\n");
    let script = "tar cJf submissions/b01.tar.xz main.c && tar cjf submissions/b02.tar.bz2 main.c";
    let packed = std::process::Command::new("sh")
        .args(["-c", script])
        .current_dir(workspace.path(""))
        .status();
    assert!(packed.unwrap().success());
    assert_eq!(
        outcomes(&batch(&workspace, "--roster roster.csv")),
        ["b01 100", "b02 100", "b03 0"]
    );
}

#[test]
fn a_student_whose_id_is_part_of_a_strangers_gets_no_zero() {
    let workspace = Workspace::with_sum("");
    workspace
        .write("roster.csv", "id\nb01\nb02\nb03\nb04\nb05\nb06\nb07\n")
        .write("submissions/b01.c", right());
    for name in ["b02.tar.lz", "hw_b03 (1).c", "b04_b05/main.c", "b07.md"] {
        workspace.write(&format!("submissions/{name}"), right());
    }
    let all = outcomes(&batch(&workspace, "--roster roster.csv"));
    let on_roster = Vec::from_iter(all.iter().filter(|line| line.find(' ') == Some(3)));
    assert_eq!(
        on_roster,
        [
            "b01 100",
            "b02 unreadable",
            "b03 unreadable",
            "b04 unreadable",
            "b05 unreadable",
            "b06 missing",
            "b07 unreadable"
        ]
    );
}

#[test]
fn python_is_read_in_the_encoding_that_it_declares() {
    needs!("python3");
    let workspace = Workspace::new();
    workspace.case("yes/tier1/a", "\n", "да\n").write(
        "submissions/a.py",
        encoded("# coding: cp1251\nprint('да')\n", WINDOWS_1251),
    );
    assert_eq!(outcomes(&batch(&workspace, "")), ["a 100"]);
}

#[test]
fn the_staffs_file_wins_or_there_is_no_score() {
    let workspace = Workspace::with_sum("");
    workspace.write(
        "problems/sum/lib/main.c",
        format!("int add(int, int);\n{}", printing("add(a, b)")),
    );
    let (add, demo) = (
        "int add(int a, int b) { return a + b; }",
        "int main() { return 0; }",
    );
    let rows: &[Row] = &[
        ("beside", &[("add.c", add), ("main.c", demo)], "100"),
        (
            "inside",
            &[("main.c", &format!("{add}\n{demo}"))],
            "unreadable",
        ),
    ];
    check(&workspace, "", rows);
}

#[test]
fn the_ta_names_the_file_once() {
    let workspace = Workspace::with_sum("");
    workspace
        .case("sum/tier1/b", "5 5\n", "10\n")
        .write("submissions/a/new.c", right())
        .write("submissions/a/old.c", printing("3"));
    workspace.grader("batch").exits(0).says("overrides.csv");
    assert_eq!(outcomes(&batch(&workspace, "")), ["a unreadable"]);
    for (file, outcome) in [
        ("new.c", "a 100"),
        ("old.c", "a 0"),
        ("gone.c", "a unreadable"),
    ] {
        workspace.write(
            "overrides.csv",
            format!("student,problem,file\na,sum,{file}\n"),
        );
        assert_eq!(outcomes(&batch(&workspace, "--replace-class")), [outcome]);
    }
}
