//! `grader stress --class`

use serde_json::{Value, json};

use crate::workspace::{Workspace, needs, result};

const RIGHT: &str = "#include <stdio.h>\nint largest(int *values, int count) {\n    int top = values[0];\n    for (int i = 0; i < count; i++) if (values[i] > top) top = values[i];\n    return top;\n}\n";
const GENERATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    srand(atoi(words[1]));
    for (int i = 0; i < atoi(words[2]); i++) printf("%s%d", i ? ", " : "largest [", rand() % 19 - 9);
    puts("]");
}"#;
/// Tier 2 takes no negative number.
const VALIDATOR: &str = r#"#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    char text[9999] = "";
    fread(text, 1, 9998, stdin);
    return !*text || strstr(text, "[]") || count > 1 && *words[1] == '2' && strchr(text, '-');
}"#;

#[test]
fn full_marks_that_thin_tests_gave_are_found_grouped_and_caught() {
    needs!("gcc");
    let workspace = Workspace::new();
    workspace
        .write(
            "problems/top/problem.toml",
            "[interface]\nfunctions = [\"int largest(int[] values)\"]",
        )
        .write("problems/top/solutions/reference.c", RIGHT)
        .write("problems/top/tools/generator.c", GENERATOR)
        .write("problems/top/tools/validator.c", VALIDATOR)
        .case("top/tier1/a", "largest [1, 5, 2]\n", "5\n")
        .case("top/tier2/a", "largest [7, 3]\n", "7\n")
        .case("top/tier2/b", "largest [4, 1]\n", "4\n");
    for (student, source) in [
        ("right", RIGHT.to_owned()),
        ("zero-a", RIGHT.replace("= values[0]", "= 0")),
        (
            "zero-b",
            RIGHT.replace("= values[0]", "= 0").replace("top", "best"),
        ),
        ("skips-last", RIGHT.replace("i < count", "i + 1 < count")),
        ("failing", RIGHT.replace("> top", "< top")),
    ] {
        workspace.write(&format!("submissions/{student}/top.c"), source);
    }
    workspace.grader("batch").exits(0);
    let standing = workspace.read("reports/class.json");
    workspace
        .grader("stress --class")
        .exits(1)
        .says("3 of 4 hand-ins with full marks went wrong")
        .says("--save adds");

    for (folder, refusal) in [
        ("problems/top/tier2", "does not fit the tier"),
        ("submissions/new", "holds hand-ins"),
    ] {
        workspace
            .grader(&format!("stress --class --save {folder}"))
            .exits(2)
            .says(refusal);
    }
    let validator = workspace.path("problems/top/tools/validator.c");
    std::fs::remove_file(&validator).unwrap();
    workspace
        .grader("stress --class --save")
        .exits(2)
        .says("no validator");
    std::fs::write(validator, VALIDATOR).unwrap();
    assert_eq!(
        std::fs::read_dir(workspace.path("problems/top/tier2"))
            .unwrap()
            .count(),
        4
    );

    let found = workspace
        .grader("stress --class --save --json")
        .exits(1)
        .json();
    let search = &found["searches"][0];
    let causes = Vec::from_iter(
        search["causes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|cause| cause["students"].clone()),
    );
    assert_eq!(
        Value::from(causes),
        json!([["zero-a", "zero-b"], ["skips-last"]])
    );
    assert_eq!(search["causes"][0]["example"]["input"], "largest [-1]\n");
    assert_eq!(workspace.read("reports/class.json"), standing);

    let graded = workspace.grader("batch --json").exits(0).json();
    let moves = found["moves"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(moves.iter().map(|one| &one["student"])),
        ["skips-last", "zero-a", "zero-b"]
    );
    for one in moves {
        assert_eq!(
            result(&graded, one["student"].as_str().unwrap(), "top")["score"],
            one["to"]
        );
    }
    workspace.grader("verify").exits(0);
    workspace
        .grader("stress --class")
        .exits(0)
        .says("0 of 1 hand-in");
}

#[test]
fn a_problem_without_a_generator_is_refused() {
    let workspace = Workspace::with_sum("");
    workspace.write(
        "problems/sum/solutions/reference.c",
        crate::run::support::SUM_IN_C,
    );
    workspace.write("submissions/ann.c", crate::run::support::SUM_IN_C);
    workspace
        .grader("stress --class")
        .exits(2)
        .says("there is no generator");
}
