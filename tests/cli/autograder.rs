//! `grader export gradescope-autograder`, unpacked as Gradescope does it, in a container without Landlock.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    hand_ins::kit::{half_right, printing, right, two_tiers},
    run::support::c_main,
    sandbox::machine::Machine,
    suites::with_suite,
    workspace::{Ran, Workspace, has, needs},
};

fn script(container: &Workspace, name: &str) -> Ran {
    let mut shell = Command::new("bash");
    shell
        .arg(container.path(name))
        .env("AUTOGRADER", container.path(""));
    shell.output().unwrap().into()
}

fn submit(container: &Workspace, files: &[(&str, String)], status: i32) -> Value {
    let _ = fs::remove_dir_all(container.path("submission"));
    for (name, source) in files {
        container.write(&format!("submission/{name}"), source);
    }
    script(container, "source/run_autograder").exits(status);
    container.json("results/results.json")
}

pub fn unpacked(course: &Workspace, reports: &str) -> Workspace {
    let container = Workspace::new();
    let zip = fs::File::open(course.path(reports).join("gradescope-autograder.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(zip).unwrap();
    archive.extract(container.path("source")).unwrap();
    container
}

#[test]
fn the_points_to_set_are_the_weights() {
    if !cfg!(target_arch = "x86_64")
        || !has("gradescope-utils", "python3 -c 'import gradescope_utils'")
    {
        return;
    }
    let tests = "import unittest, calc
from gradescope_utils.autograder_utils.decorators import weight
class Calc(unittest.TestCase):
    @weight(10)
    def test_adds(self): self.assertEqual(calc.add(1, 2), 3)
";
    let course = with_suite(
        "",
        &[("test_calc.py", tests)],
        &[("calc.py", "def add(a, b): return a + b")],
    );
    course
        .grader("export gradescope-autograder")
        .exits(0)
        .says("points to 10,");
    let setup = unpacked(&course, "reports").read("source/setup.sh");
    assert!(
        setup.contains("python_packages=(gradescope-utils)"),
        "{setup}"
    );
}

#[test]
fn an_image_with_other_tests_is_not_built() {
    needs!("python3", "dpkg");
    if !cfg!(target_arch = "x86_64") {
        return;
    }
    let tests = "import unittest, calc
class Calc(unittest.TestCase):
    def test_small(self): self.assertEqual(calc.add(1, 2), 3)
    @unittest.skipIf(False, 'a plugin is lacking')
    def test_large(self): self.assertEqual(calc.add(9, 9), 18)
";
    let course = with_suite(
        "",
        &[("test_calc.py", tests)],
        &[("calc.py", "def add(a, b): return a + b")],
    );
    course
        .grader("export gradescope-autograder")
        .exits(0)
        .says("points to 100,");
    let container = unpacked(&course, "reports");
    script(&container, "source/setup.sh").exits(0);
    container.write(
        "source/course/problems/calc/suite/test_calc.py",
        tests.replace("False", "True"),
    );
    script(&container, "source/setup.sh")
        .exits(3)
        .says("not run here: calc: test_calc.Calc.test_large");
    let results = submit(
        &container,
        &[("calc.py", "def add(a, b): return 3".into())],
        3,
    );
    assert!(results.get("score").is_none(), "{results}");
}

#[test]
fn the_zip_grades_by_itself_and_never_turns_a_fault_into_a_score() {
    needs!("dpkg");
    let course = two_tiers("languages = [\"c\"]");
    course
        .case("sum/samples/s", "5 -1\n", "4\n")
        .write("problems/sum/solutions/reference.c", right())
        .write("problems/product/problem.toml", "languages = [\"c\"]")
        .case("product/tier1/p", "2 5\n", "10\n")
        .case("exam/tier1/e", "", "secret\n")
        .write("course.toml", "[assignment.hw1]\nproblems = [\"sum\", \"product\"]\nhand_ins = [\"a.zip\"]\nlate_penalty = 10\n");
    course
        .grader("export gradescope-autograder --binary course.toml")
        .exits(2)
        .says("x86-64");
    if !cfg!(target_arch = "x86_64") {
        return;
    }
    course
        .grader("export gradescope-autograder --visibility after_due_date")
        .exits(0)
        .says("points to 200")
        .says("nothing for lateness");

    let container = unpacked(&course, "reports/hw1");
    assert!(!container.path("source/course/problems/exam").exists());
    Machine::CONTAINER.run(|_| {
        script(&container, "source/setup.sh").exits(0);
        let results = submit(&container, &[("sum.c", half_right())], 0);
        let told = |test: &Value| {
            json!([
                test["name"],
                test["status"],
                test["score"],
                test["visibility"]
            ])
        };
        let tests = json!([
            ["product: no file was found", "failed", 0, "visible"],
            ["sum, sample s", "failed", null, "visible"],
            ["sum, tier 1", "passed", 40, "after_due_date"],
            ["sum, tier 2", "failed", 0, "after_due_date"],
        ]);
        assert_eq!(
            Value::from_iter(results["tests"].as_array().unwrap().iter().map(told)),
            tests
        );
        assert!(results["score"] == 40 && !results.to_string().contains("69998"));

        let answer = container.path("source/course/problems/product/tier1/p.ans");
        let thief = c_main(&format!(
            "char text[9] = \"\"; read(open({answer:?}, O_RDONLY), text, 8); puts(text);"
        ));
        assert_eq!(
            submit(&container, &[("sum.c", right()), ("product.c", thief)], 0)["score"],
            100
        );

        let unclear = submit(
            &container,
            &[("a/sum.c", right()), ("b/sum.c", printing("b + a"))],
            3,
        );
        fs::remove_file(answer).unwrap();
        let broken = submit(&container, &[("sum.c", right())], 2);
        for (results, words) in [
            (unclear, "which is your work on product and sum"),
            (broken, "not your fault"),
        ] {
            assert!(
                results.get("score").or(results.get("tests")).is_none()
                    && results["output"].as_str().unwrap().contains(words),
                "{results}"
            );
        }
    });
}
