//! Whatever lies beside a program, it gets its own score or none.

use proptest::{
    prelude::Strategy, sample::subsequence, strategy::ValueTree, test_runner::TestRunner,
};

use super::{
    evidence::ADDER,
    kit::{batch, outcomes, printing},
};
use crate::workspace::{Workspace, needs};

type Files = Vec<(&'static str, String)>;

const FOLDERS: [&str; 14] = [
    "",
    "",
    "",
    "src/",
    "old/",
    "backup/v1/",
    "tests/",
    "venv/lib/python3.11/site-packages/",
    "env/",
    ".idea/",
    "cmake-build-debug/",
    "out/production/",
    "__MACOSX/",
    "Copy of hw/",
];

fn java(class: &str, printed: &str) -> String {
    format!(
        "public class {class} {{ public static void main(String[] s) {{ var in = new java.util.Scanner(System.in); int a = in.nextInt(), b = in.nextInt(); System.out.println({printed}); }} }}"
    )
}

fn right_programs() -> Vec<Files> {
    let calls = format!("#include \"add.h\"\n{}", printing("add(a, b)"));
    vec![
        vec![("adder.py", ADDER.into())],
        vec![
            (
                "main.py",
                "from util import add\nprint(add(*map(int, input().split())))".into(),
            ),
            ("util.py", "def add(a, b): return a + b".into()),
        ],
        vec![("sum.c", printing("a + b"))],
        vec![
            ("main.c", calls),
            ("add.h", "int add(int, int);".into()),
            ("add.c", "int add(int a, int b) { return a + b; }".into()),
        ],
        vec![
            ("Main.java", java("Main", "Util.add(a, b)")),
            (
                "Util.java",
                "class Util { static int add(int a, int b) { return a + b; } }".into(),
            ),
        ],
    ]
}

/// Demos, old versions, tests and tools' files. Some pass the first case, and fail the second.
fn clutter() -> Files {
    let texts = [
        ("demo.py", "import adder\nprint(adder.add(1, 1))"),
        ("main.py", "print('Hi, PyCharm')"),
        ("sum.py", "print(3)"),
        (
            "adder.py",
            "def add(a, b): return a - b\nprint(add(*map(int, input().split())))",
        ),
        ("adder-1.py", "def add(a, b) return"),
        ("util.py", "def add(a, b): return 3"),
        ("util (1).py", "def add(a, b): return a * b"),
        ("test_adder.py", "import unittest, adder\nunittest.main()"),
        ("setup.py", "from setuptools import setup\nsetup()"),
        ("__init__.py", ""),
        ("add.c", "int add(int a, int b) { return 3; }"),
        ("add_old.c", "int add(int a, int b) { return a * b; }"),
        ("old.c", "int add(int a, int b) { return a + ; }"),
        ("add.h", "long add(long);"),
        (
            "test.c",
            "#include <assert.h>\nint add(int, int);\nint main() { assert(add(1, 2) == 3); }",
        ),
        (
            "CMakeCCompilerId.c",
            "int main(int argc, char **argv) { return argc; }",
        ),
        (
            "Util.java",
            "class Util { static int add(int a, int b) { return 3; } }",
        ),
        (
            "Util-1.java",
            "class Util { static int add(int a) { return a; } }",
        ),
        (
            "MainTest.java",
            "import org.junit.Test; class MainTest { @Test void t() { Main.main(null); } }",
        ),
        ("notes.txt", "to do"),
        ("a.out", "\x7fELF"),
    ];
    let programs = [
        ("sum.c", printing("3")),
        ("sum_v1.c", printing("a - b")),
        ("main.c", printing("a * b")),
        ("Demo.java", java("Demo", "Util.add(1, 1)")),
        ("Main.java", java("Main", "3")),
    ];
    Vec::from_iter(
        texts
            .map(|(name, text)| (name, text.to_owned()))
            .into_iter()
            .chain(programs),
    )
}

#[test]
fn clutter_leaves_a_right_program_its_full_score_or_none() {
    needs!("python3", "javac");
    let students = std::env::var("CLUTTERED_HAND_INS").map_or(80, |count| count.parse().unwrap());
    let folder = || proptest::sample::select(&FOLDERS[..]);
    let hand_in = (
        proptest::sample::select(right_programs()),
        proptest::sample::select(&FOLDERS[..4]),
        subsequence(clutter(), 1..=5),
        proptest::array::uniform5(folder()),
    );
    let (workspace, mut runner, mut drawn) = (
        Workspace::with_sum(""),
        TestRunner::deterministic(),
        Vec::new(),
    );
    workspace.case("sum/tier1/b", "20 22\n", "42\n");
    for student in 0..students {
        let (own, home, clutter, folders) = hand_in.new_tree(&mut runner).unwrap().current();
        let mut names = Vec::new();
        // The program's own files come last, and so replace clutter of their name.
        for (folder, (name, text)) in folders
            .into_iter()
            .zip(clutter)
            .chain(own.into_iter().map(|file| (home, file)))
        {
            workspace.write(&format!("submissions/s{student:04}/{folder}{name}"), text);
            names.push(format!("{folder}{name}"));
        }
        drawn.push(names);
    }
    let all = outcomes(&batch(&workspace, ""));
    let wrong =
        Vec::from_iter(all.iter().zip(&drawn).filter(|(outcome, _)| {
            !outcome.ends_with(" 100") && !outcome.ends_with(" unreadable")
        }));
    assert!(
        wrong.is_empty(),
        "{}",
        Vec::from_iter(wrong.iter().map(|row| format!("{row:?}"))).join("\n")
    );
    let full = all
        .iter()
        .filter(|outcome| outcome.ends_with(" 100"))
        .count();
    // Most of the clutter is another version of the program, and that is a question.
    assert!(
        full * 3 > students,
        "only {full} of {students} have a score"
    );
}

/// Starters and demos that everyone was given. Each program among them passes the sample, and some pass every case.
fn given() -> Files {
    let calls = format!("#include \"add.h\"\n{}", printing("add(b, a)"));
    let texts = [
        ("adder.py", "input()\nprint(3)"),
        ("solved.py", "print(sum(map(int, input().split())))"),
        (
            "demo.py",
            "import util\na, b = input().split()\nprint(int(a) + int(b))",
        ),
        ("show.py", "import adder\nprint(3)"),
        ("util.py", "def add(x, y): return x + y"),
        ("add.c", "int add(int x, int y) { return x + y; }"),
        ("plus.c", "int add(int x, int y) { return 3; }"),
        ("demo.c", &calls),
        ("sum.c", &printing("3")),
        ("example.c", &printing("b + a")),
        ("Main.java", &java("Main", "3")),
        ("Demo.java", &java("Demo", "b + a")),
        (
            "Util.java",
            "class Util { static int add(int x, int y) { return x + y; } }",
        ),
    ];
    texts.map(|(name, text)| (name, text.to_owned())).into()
}

#[test]
fn given_code_leaves_a_program_its_own_score_or_none() {
    needs!("python3", "javac");
    let students = std::env::var("CLUTTERED_HAND_INS").map_or(80, |count| count.parse().unwrap());
    // Each is what the student wrote in place of `a + b`, and its score. The second fails only the sample.
    let sums = [
        ("a + b", 100),
        ("a + b + 1 / a", 100),
        ("a - b", 0),
        ("a + ", 0),
    ];
    let hand_in = (
        proptest::sample::select(right_programs()),
        proptest::sample::select(sums.to_vec()),
        proptest::sample::select(&FOLDERS[..4]),
        subsequence(given(), 1..=4),
        proptest::array::uniform4(proptest::sample::select(&["", "", "src/", "examples/"][..])),
    );
    let (workspace, mut runner) = (Workspace::with_sum(""), TestRunner::deterministic());
    workspace
        .case("sum/samples/a", "1 2\n", "3\n")
        .case("sum/tier1/a", "20 22\n", "42\n");
    for (name, text) in given() {
        workspace.write(&format!("problems/sum/starter/{name}"), text);
    }
    let mut drawn = Vec::new();
    for student in 0..students {
        let (own, (sum, score), home, given, folders) =
            hand_in.new_tree(&mut runner).unwrap().current();
        let mut names = Vec::new();
        let own = own.into_iter().map(|file| (home, file));
        for (folder, (name, text)) in folders.into_iter().zip(given).chain(own) {
            let sum = if name.ends_with(".py") {
                sum.replace('/', "//")
            } else {
                sum.into()
            };
            let path = format!("submissions/s{student:04}/{folder}{name}");
            workspace.write(&path, text.replace("a + b", &sum));
            names.push(format!("{folder}{name}"));
        }
        drawn.push((format!("s{student:04} {score}"), sum, names));
    }
    let all = outcomes(&batch(&workspace, ""));
    let scored = all.iter().zip(&drawn);
    let scored = Vec::from_iter(scored.filter(|(outcome, _)| !outcome.ends_with(" unreadable")));
    let wrong = Vec::from_iter(scored.iter().filter(|(outcome, own)| **outcome != own.0));
    assert!(wrong.is_empty(), "{wrong:?}");
    assert!(
        scored.len() * 2 > students,
        "only {} of {students} have a score",
        scored.len()
    );
}
