//! The corners of the format that real packages use.

use super::{MODERN, Package};
use crate::{
    authoring::{c_program, printing},
    workspace::needs,
};

fn with_a_case(yaml: &str) -> Package {
    let package = Package::new(yaml);
    package.cases("secret", &[1]);
    package
}

#[test]
fn an_included_demo_does_not_start_the_program() {
    needs!("javac");
    let package = with_a_case("");
    let main = |printed| {
        format!("public static void main(String[] s) {{ System.out.println({printed}); }}")
    };
    package.file(
        "include/java/Kattio.java",
        format!(
            "public class Kattio {{ static int sum = 101; {} }}",
            main("0")
        ),
    );
    package
        .0
        .write(
            "Sum.java",
            format!("public class Sum {{ {} }}", main("Kattio.sum")),
        )
        .grader("run Sum.java")
        .exits(0);
}

#[test]
fn an_included_main_finds_a_file_that_a_platform_numbered() {
    needs!("python3");
    let package = with_a_case("");
    package.file(
        "include/python3/__main__.py",
        "import solution\nprint(solution.add(*map(int, input().split())))",
    );
    package
        .0
        .write("solution-1.py", "def add(a, b): return a + b")
        .grader("run solution-1.py")
        .exits(0);
}

#[test]
fn a_promised_library_that_is_lacking_is_no_students_fault() {
    needs!("javac");
    let package = with_a_case(&format!("{MODERN}languages: [c, javaalgs4]\n"));
    let source = "import edu.princeton.cs.algs4.StdOut;\npublic class Sum { public static void main(String[] s) { StdOut.println(101); } }";
    package
        .0
        .write("Sum.java", source)
        .grader("run Sum.java")
        .exits(3)
        .says("algs4");
    package
        .file("submissions/accepted/Sum.java", source)
        .0
        .grader("verify")
        .exits(0)
        .says("algs4");
}

#[test]
fn validators_get_the_cases_files_or_are_skipped_with_a_reason() {
    let package = with_a_case(MODERN);
    let needs_the_file = c_program("return fopen(\"extra.txt\", \"r\") ? 42 : 1;");
    package
        .file("data/secret/1.files/extra.txt", "1")
        .file("output_validator/check.c", &needs_the_file)
        .file("input_validators/has.c", &needs_the_file);
    package
        .file("input_validators/shape.sh", "exit 42\n")
        .run(&printing("a + b"))
        .exits(0);
    package
        .0
        .grader("verify")
        .exits(0)
        .says("shape.sh is in no language");
}

#[test]
fn verify_takes_what_problemtools_takes() {
    needs!("python3");
    let package = with_a_case(MODERN);
    package
        .file(
            "submissions/time_limit_exceeded/endless.c",
            c_program("for (;;) puts(\"and so on, and so on\");"),
        )
        .file(
            "submissions/accepted/old.py",
            "print sum(map(int, raw_input().split()))\n",
        )
        .file("submissions/accepted/two/first.py", "input()\nprint(0)\n")
        .file(
            "submissions/accepted/two/second.py",
            "print(sum(map(int, input().split())))\n",
        )
        .file(
            "submissions/submissions.yaml",
            "accepted/two:\n  entrypoint: second.py\n",
        );
    package.0.grader("verify").exits(0).says("Python 2");
}

#[test]
fn outputs_need_not_include_the_samples() {
    let package = with_a_case("");
    package
        .cases("sample", &[7])
        .0
        .write("outputs/1.out", "101\n")
        .grader("run outputs --accept-outputs")
        .exits(0);
}

#[test]
fn the_next_pass_finds_the_feedback_folder_as_it_was_left() {
    needs!("python3");
    let validator = "import os, sys
feedback = sys.argv[3]
if open(sys.argv[1]).read() != '0 0':
    os.makedirs(feedback + 'seen/nothing')
    open(feedback + '._state', 'w').close()
    open(feedback + 'nextpass.in', 'w').write('0 0')
    sys.exit(42)
is_whole = sorted(os.listdir(feedback)) == ['._state', 'seen'] and os.path.isdir(feedback + 'seen/nothing')
sys.exit(42 if is_whole else 43)";
    let package = with_a_case(&format!("{MODERN}type: multi-pass\n"));
    package.file("output_validator/validator.py", validator);
    package.run(&printing("a + b")).exits(0);
}

#[test]
fn a_timeout_is_a_question_where_the_limit_was_derived_without_a_solution() {
    let package = with_a_case(&format!("{MODERN}limits: {{time_resolution: 0.2}}\n"));
    std::fs::remove_file(package.0.path("problems/sum/.timelimit")).unwrap();
    package.file("submissions/accepted/other.kt", "fun main() {}");
    let result = |body| package.run(&c_program(body)).json()["results"][0].take();
    assert_eq!(result("puts(\"0\")")["score"], 0);
    assert_eq!(
        result("sleep(60)")["questions"][0]["kind"],
        "problem-setting"
    );
    package.file(".timelimit", "0.2");
    assert_eq!(result("sleep(60)")["score"], 0);
}
