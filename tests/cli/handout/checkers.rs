//! Tests that each self-check compares as the grader's checkers do. The program echoes its input, so a sample's input is
//! the output to be judged.

use super::{
    Handout,
    programs::{ECHOES, with_echo},
};
use crate::workspace::{Workspace, needs};

/// A checker, an answer, outputs that it takes, and outputs that it does not.
const CHECKERS: [(&str, &str, &[&str], &[&str]); 7] = [
    (
        "lines",
        "a b\né",
        &["a b \t\né\n\n"],
        &["a  b\né", "a b", "\na b\né"],
    ),
    ("exact", "a\n", &["a\n"], &["a \n", "a\n\n"]),
    (
        "tokens",
        "a 1\nb",
        &[" a\n1\u{b}b"],
        &["A 1 b", "a 1.0 b", "a 1 b c"],
    ),
    (
        "float",
        "x 100 0 1e999",
        &["x 1.000001e2 -.000001 1e999", "x +100. 0 1e999"],
        &[
            "x 100.0002 0 1e999",
            "x 100 nan 1e999",
            "x 0x64 0 1e999",
            "x 100 0d 1e999",
            "x 100 0 1",
        ],
    ),
    (
        "unordered",
        "a\n\nb\na",
        &["b\na\n\na"],
        &["a\n\nb", "a\nb\na", "a\n\nb\na\nb"],
    ),
    (
        "contains",
        "3\neven\n\nOK?",
        &["Number? It is 3cm, even! nameOK?", "13 3even even OK?!"],
        &[
            "13 even OK?",
            "-3 even OK?",
            "3.5 even OK?",
            ".3 even OK?",
            "1,3 even OK?",
            "3e5 even OK?",
            "3 uneven OK?",
            "3 even2 OK?",
            "3 even NOK?",
            "3 even OK??",
            "even 3 OK?",
        ],
    ),
    (
        "regex",
        "(?i)sum: \\d+|none\n\\w{2}\\b.*[[:punct:]&&[^-]]$",
        &["SUM: 12\néa b]", "none\nab^"],
        &["sum: \nab!", "none\nabc!", "none\nab-", "none"],
    ),
];

fn checkers_agree((language, name, source): (&str, &str, &str)) {
    for (checker, answer, right, wrong) in CHECKERS {
        if checker == "regex" && !["python", "java"].contains(&language) {
            continue;
        }
        let workspace = with_echo(&format!("checker = '{checker}'"));
        for (index, output) in right.iter().chain(wrong).enumerate() {
            workspace.case(&format!("echo/samples/{index}"), output, answer);
        }
        Handout::new(&workspace, "echo", language)
            .agrees(name, source)
            .says("ok   0")
            .says(&format!("passed: {} of", right.len()));
    }
    let workspace = Workspace::new();
    workspace
        .write(
            "problems/pack/problem.yaml",
            "validator_flags: space_change_sensitive",
        )
        .write("problems/pack/.timelimit", "2")
        .case("pack/data/secret/1", "a\n", "a\n")
        .case("pack/data/sample/case", "YES  é\n", "yes  é\n")
        .case("pack/data/sample/accent", "yes É\n", "yes é\n")
        .case("pack/data/sample/space", "yes 1\n", "yes  1\n");
    Handout::new(&workspace, "pack", language)
        .agrees(name, source)
        .says("ok   case")
        .says("passed: 1 of 3");
}

#[test]
fn in_python() {
    needs!("python3");
    checkers_agree(ECHOES[0]);
}

/// C++ has the same check.
#[test]
fn in_c() {
    checkers_agree(ECHOES[1]);
}

#[test]
fn in_rust() {
    checkers_agree(ECHOES[3]);
}

#[test]
#[ignore = "it compiles the check and the driver for each checker"]
fn in_java() {
    needs!("java");
    checkers_agree(ECHOES[4]);
}
