//! Tests the suites whose samples run with their framework's own command, by running the commands in the README.

use std::{fs, process::Command};

use super::OUT;
use crate::{
    run::support::only_result,
    workspace::{Ran, Workspace, has, needs},
};

type Files<'f> = &'f [(&'f str, &'f str)];

/// Every hidden file and the reference have this word, and no file of a handout may.
const SECRET: &str = "Zqx4711";

/// A problem `calc` with these files, in which `SECRET` stands for the word.
fn problem(samples: &str, files: Files) -> Workspace {
    let workspace = Workspace::new();
    workspace.write(
        "problems/calc/problem.toml",
        format!("samples.tests = [{samples}]"),
    );
    for (name, text) in files {
        workspace.write(
            &format!("problems/calc/{name}"),
            text.replace("SECRET", SECRET),
        );
    }
    workspace
}

fn hand_out(workspace: &Workspace, language: &str) -> Ran {
    let ran = workspace.grader(&format!("handout calc {language} --out '{OUT}'"));
    for entry in walkdir::WalkDir::new(workspace.path(OUT))
        .into_iter()
        .flatten()
    {
        let bytes = fs::read(entry.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&bytes).contains(SECRET),
            "{entry:?}"
        );
    }
    ran
}

/// Runs the README's commands with this solution, leaving out the first `skipped` lines.
fn follow_readme(workspace: &Workspace, (name, source): (&str, &str), skipped: usize) -> Ran {
    let readme = workspace
        .write(&format!("{OUT}/{name}"), source)
        .read(&format!("{OUT}/README.md"));
    let lines = readme.split("```").nth(1).unwrap().trim().lines();
    let script = Vec::from_iter(lines.skip(skipped)).join(" && ");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(workspace.path(OUT));
    shell.output().unwrap().into()
}

/// Students may hand in the whole folder, with all that the commands have left in it.
#[track_caller]
fn assert_folder_scores_zero(workspace: &Workspace) {
    let result = only_result(&mut workspace.command(&format!("run --json --problem calc '{OUT}'")));
    assert_eq!(result["score"].as_f64(), Some(0.0), "{result:#}");
}

#[test]
fn pytest() {
    if !has("pytest", "python3 -m pytest --version") {
        return;
    }
    let shown = "import pytest\nfrom calc import add\n@pytest.mark.parametrize('n', [2, 3])\ndef test_doubles(n): assert add(n, n) == 2 * n\n";
    let workspace = problem(
        "'test_doubles'",
        &[
            (
                "solutions/reference/src/calc.py",
                "def add(a, b): return a + b  # SECRET",
            ),
            ("suite/tests/test_shown.py", shown),
            (
                "suite/tests/test_kept.py",
                "from calc import add\ndef test_words(word): assert add(word, '') == 'SECRET'",
            ),
            (
                "suite/conftest.py",
                "import pytest\n@pytest.fixture\ndef word(): return 'SECRET'",
            ),
            ("suite/pytest.ini", "[pytest]\nfilterwarnings = error\n"),
        ],
    );
    hand_out(&workspace, "python")
        .exits(0)
        .says("tests/test_shown.py, pytest.ini");
    let follow = |source| follow_readme(&workspace, ("src/calc.py", source), 0);
    // The two differ in size, since Python tells a changed file by that and its time in seconds.
    follow("def add(a, b): return b + a")
        .exits(0)
        .says("2 passed");
    follow("def add(a, b): return a * b  # wrong")
        .exits(1)
        .says("1 failed, 1 passed");
    assert_folder_scores_zero(&workspace);

    for (more, cause) in [
        (
            "@pytest.mark.skip\ndef test_later(): add('SECRET', '')",
            "also test_later, which is none",
        ),
        (
            "# def test_old(): add('SECRET', '')",
            "also test_old, which is none",
        ),
        (
            "@pytest.fixture(autouse=True)\ndef start(word): pass",
            "FixtureLookupError: ('word'",
        ),
    ] {
        workspace.write(
            "problems/calc/suite/tests/test_shown.py",
            shown.to_owned() + more,
        );
        hand_out(&workspace, "python").exits(2).says(cause);
    }
    workspace
        .write("problems/calc/suite/tests/test_shown.py", shown)
        .write(
            "problems/calc/problem.toml",
            "samples.tests = ['test_doubles[2]']",
        );
    hand_out(&workspace, "python")
        .exits(2)
        .says("test_doubles[3], which is none");
}

fn junit(imports: &str, jars: &[&str], passed: &str) {
    needs!("java");
    let calc = |body| {
        format!(
            "package hw; public class Calc {{ static int add(int a, int b) {{ return {body}; }} }}"
        )
    };
    let class = |name, test| {
        format!("package hw; {imports} public class {name} {{ @Test public void {test} }}")
    };
    let shown = class("Shown", "adds() { assertEquals(5, Calc.add(2, 3)); }");
    let workspace = problem(
        "'Shown.*'",
        &[
            (
                "solutions/reference/src/hw/Calc.java",
                &calc("a + b /* SECRET */"),
            ),
            ("suite/test/hw/Shown.java", &shown),
            (
                "suite/test/hw/KeptTest.java",
                &class(
                    "KeptTest",
                    "adds() { assertEquals(7, Calc.add(0, \"SECRET\".length())); }",
                ),
            ),
        ],
    );
    let mut jar = zip::ZipWriter::new(
        fs::File::create(workspace.path("problems/calc/suite/junit-data.jar")).unwrap(),
    );
    jar.start_file(SECRET, zip::write::SimpleFileOptions::default())
        .unwrap();
    jar.finish().unwrap();
    hand_out(&workspace, "java").exits(0);
    for jar in jars {
        let bytes = fs::read(format!("/usr/share/java/{jar}.jar")).unwrap();
        workspace.write(&format!("{OUT}/{jar}.jar"), bytes);
    }
    let follow = |body| follow_readme(&workspace, ("src/hw/Calc.java", &calc(body)), 0);
    follow("b + a").exits(0).says(passed);
    follow("a * b").exits(1).says("but was");
    assert_folder_scores_zero(&workspace);

    let with_old_test = shown + "\n// @Test public void old() {}";
    workspace.write("problems/calc/suite/test/hw/Shown.java", with_old_test);
    hand_out(&workspace, "java")
        .exits(2)
        .says("also old, which is none");
}

#[test]
fn junit_4() {
    if has("JUnit 4", "test -f /usr/share/java/junit4.jar") {
        let imports = "import org.junit.Test; import static org.junit.Assert.*;";
        junit(imports, &["junit4", "hamcrest-core"], "OK (1 test)");
    }
}

#[test]
fn junit_5() {
    if has(
        "JUnit 5",
        "test -f /usr/share/java/junit-platform-console-standalone.jar",
    ) {
        let imports =
            "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;";
        junit(
            imports,
            &["junit-platform-console-standalone"],
            "1 tests successful",
        );
    }
}

/// `tests` are a sample and a hidden test, up to their bodies.
fn cpp(header: &str, tests: [&str; 2], assertion: &str, passed: &str) -> Workspace {
    let file = |test, sum| {
        format!("#include <{header}>\n#include \"calc.h\"\n{test} {{ {assertion}({sum}); }}\n")
    };
    let workspace = problem(
        "'*dds'",
        &[
            ("solutions/reference/calc.h", "int add(int, int);"),
            ("starter/calc.h", "int add(int, int);"),
            (
                "solutions/reference/calc.cpp",
                "int add(int a, int b) { return a + b; } // SECRET",
            ),
            ("suite/tests/shown.cpp", &file(tests[0], "add(2, 3) == 5")),
            (
                "suite/tests/kept.cpp",
                &file(tests[1], "add(0, sizeof \"SECRET\") == 8"),
            ),
            ("suite/Makefile", "# SECRET"),
        ],
    );
    hand_out(&workspace, "cpp").exits(0);
    let right = "int add(int a, int b) { return b + a; }";
    follow_readme(&workspace, ("calc.cpp", right), 0)
        .exits(0)
        .says(passed);
    let wrong = "int add(int a, int b) { return a * b; }\nint main() { return 0; }";
    follow_readme(&workspace, ("calc.cpp", wrong), 1)
        .exits(1)
        .says("FAILED");
    assert_folder_scores_zero(&workspace);
    workspace
}

#[test]
fn catch2() {
    if has("Catch2", "test -f /usr/include/catch2/catch.hpp") {
        let tests = [
            "TEST_CASE(\"it adds\", \"[a]\")",
            "TEST_CASE(\"it counts\")",
        ];
        cpp(
            "catch2/catch.hpp",
            tests,
            "CHECK",
            "All tests passed (1 assertion",
        );
    }
}

#[test]
fn googletest() {
    if has("GoogleTest", "test -f /usr/include/gtest/gtest.h") {
        let tests = ["TEST(Calc, Adds)", "TEST(Calc, Counts)"];
        let workspace = cpp(
            "gtest/gtest.h",
            tests,
            "EXPECT_TRUE",
            "[  PASSED  ] 1 test.",
        );
        let by_macro =
            "#define ZERO(name) GTEST_TEST(Calc, name) { EXPECT_EQ(add(0, 0), 0); }\nZERO(Made)\n";
        workspace.append("problems/calc/suite/tests/shown.cpp", by_macro);
        hand_out(&workspace, "cpp")
            .exits(2)
            .says("also have Calc.Made, which is none");
    }
}
