//! What is told of a run that went over a limit, and what `--explain` keeps between batches.

use std::fs;

use serde_json::Value;

use crate::{
    authoring::{c_program, printing},
    run::support::{assert_case, c_main, case, grade},
    suites::hand_in,
    workspace::{Workspace, cases, needs, result},
};

/// In each, `spin` never leaves line 3.
const SPINNERS: [(&str, &str); 5] = [
    (
        "a.py",
        "def spin(n):\n    n = abs(n)\n    while sum(range(9)) > n: pass\nspin(1)\n",
    ),
    (
        "b.c",
        "volatile int n = 1;\nstatic void spin(void) {\n    while (n) n = 1;\n}\nint main(void) { spin(); }\n",
    ),
    (
        "c.cpp",
        "#include <sstream>\nvoid spin(double n) {\n    while (std::ostringstream() << n) {}\n}\nint main() { spin(1e300); }\n",
    ),
    (
        "d.rs",
        "use std::hint::black_box;\nfn spin() {\n    while black_box(vec![1; 999]).contains(&1) {}\n}\nfn main() { spin() }\n",
    ),
    (
        "E.java",
        "public class E { static volatile int n = 1;\nstatic void spin() {\n    while (n > 0) n = 1;\n}\npublic static void main(String[] a) { spin(); } }\n",
    ),
];

#[test]
fn a_timeout_names_its_place_in_each_language() {
    needs!("python3", "g++", "javac");
    let workspace = Workspace::with_sum("time_limit = 0.6");
    for (file, source) in SPINNERS {
        hand_in(&workspace, &file.replace('.', "-"), &[(file, source)]);
    }
    let report = workspace.grader("batch --json").exits(0).json();
    for (file, _) in SPINNERS {
        let case = cases(result(&report, &file.replace('.', "-"), "sum"))[0];
        let words = format!("took more than 0.6 s; most of the time went to spin at {file}:3");
        assert_eq!([&case["message"], &case["hint"]], [&words; 2]);
        assert_eq!(case["debug"], Value::Null);
    }
}

#[test]
fn no_place_is_named_where_a_run_only_ended_up() {
    let source = "#include <time.h>\nvoid first(void) { while (clock() < CLOCKS_PER_SEC * 0.35); }\nvoid last(void) { for (;;) clock(); }\nint main(void) {\nfirst();\nlast();\n}";
    let result = grade(&Workspace::with_sum("time_limit = 0.4"), "a.c", source, "");
    let message = case(&result, "a")["message"].as_str().unwrap();
    assert!(
        message.starts_with("took more") && !message.contains("last"),
        "{message}"
    );
}

#[test]
fn what_a_program_does_once_it_is_asked_for_its_place_is_of_no_account() {
    let body = "void answer(int _) { puts(\"3\"); fputs(\"late\", stderr); exit(0); } signal(SIGQUIT, answer); for (;;);";
    let workspace = Workspace::with_sum("time_limit = 0.1");
    let result = grade(&workspace, "a.c", c_main(body), "");
    assert_case(&result, "a", "TLE", "");
    let case = case(&result, "a");
    assert_eq!(case["message"], "took more than 0.1 s");
    assert_eq!(case["debug"], Value::Null);
}

#[test]
fn a_timeout_names_its_place_under_a_driver() {
    needs!("python3");
    let slow = "def add(a, b):\n    while a == 4: abs(a)\n    return a + b\n";
    let place = "; most of the time went to add at calc.py:2";
    let workspace = Workspace::new();
    let manifest = "time_limit = 0.4\n[interface]\nfunctions = ['int add(int a, int b)']";
    workspace
        .write("problems/calc/problem.toml", manifest)
        .case("calc/tier1/a", "add 4 1\n", "5\n");
    assert_case(&grade(&workspace, "calc.py", slow, ""), "a", "TLE", place);
}

#[test]
fn going_over_the_memory_limit_tells_the_amount() {
    let workspace = Workspace::with_sum("memory_limit = 32\ntime_limit = 10");
    let used = |body| {
        let result = grade(&workspace, "a.c", c_main(body), "");
        assert_case(&result, "a", "MLE", "32 MiB of memory; it used ");
        let case = case(&result, "a");
        let amount = format!(
            " {} MiB",
            case["memory_kib"].as_u64().unwrap().div_ceil(1024)
        );
        let (limit, told) = case["message"].as_str().unwrap().split_once("; ").unwrap();
        assert_eq!(case["hint"], limit);
        assert!(told.contains(&amount), "{case}");
        told.contains("asked for more")
    };
    assert!(!used(
        "volatile char *p = malloc(1 << 26); for (int i = 0; i < 1 << 26; i += 999) p[i] = 1;"
    ));
    assert!(used("*(volatile char *) malloc(1L << 60) = 1;"));
}

/// The `.grader/` files that hold results, with their sizes. Whatever is searched for adds to them.
fn remembered(workspace: &Workspace) -> Vec<(std::path::PathBuf, u64)> {
    let files = fs::read_dir(workspace.path(".grader/results")).unwrap();
    let mut files = Vec::from_iter(
        files
            .flatten()
            .map(|file| (file.path(), file.metadata().unwrap().len())),
    );
    files.sort();
    files
}

#[test]
fn examples_are_bounded_by_work_shared_by_copies_and_kept() {
    let workspace = Workspace::with_sum("");
    let generator = |first| c_program(&format!("printf(\"%d 1\\n\", atoi(argv[2]) + {first})"));
    let crashing = printing("a < 9 ? a + b : (abort(), 0)");
    workspace
        .case("sum/tier1/hidden", "987654 1\n", "987655\n")
        .write("problems/sum/solutions/reference.c", printing("a + b"))
        .write("problems/sum/tools/generator.c", generator(0))
        .write("submissions/one.c", &crashing)
        .write("submissions/copy.c", &crashing)
        .write("submissions/rare.c", printing("a < 999 ? a + b : 0"))
        .write("submissions/right.c", printing("a + b"));
    let explain = |effort: &str| {
        let arguments = format!("batch --explain --explain-time {effort} --json");
        let report = workspace.grader(&arguments).exits(0).json();
        ["one", "copy", "rare", "right"].map(|student| result(&report, student, "sum").clone())
    };
    let inputs = |results: &[Value; 4]| {
        results
            .each_ref()
            .map(|result| match &result["example"]["input"] {
                Value::String(input) => input.trim().to_owned(),
                _ => format!("lacks {}", result["lacks_example"]),
            })
    };
    // The 25th case is the first to fail.
    assert_eq!(
        inputs(&explain("0.5")),
        ["lacks true", "lacks true", "lacks true", "lacks null"]
    );
    assert!(
        workspace
            .read("reports/feedback/rare.html")
            .contains("and found none")
    );
    let first = explain("4");
    assert_eq!(inputs(&first), ["9 1", "9 1", "lacks true", "lacks null"]);
    for (result, file) in first.iter().zip(["at one.c:", "at copy.c:"]) {
        let message = result["example"]["message"].as_str().unwrap();
        assert!(message.contains(file), "{message}");
    }

    let known = remembered(&workspace);
    assert_eq!(explain("4"), first);
    assert_eq!(remembered(&workspace), known);
    workspace.write("problems/sum/tools/generator.c", generator(1000));
    assert_eq!(inputs(&explain("4"))[..3], ["1001 1"; 3]);
}

#[test]
fn growth_is_told_beside_the_references() {
    // They use CPU time by its own clock, so that their growth is the same on any machine.
    let taking = |microseconds: &str| {
        c_main(&format!(
            "long n; scanf(\"%ld\", &n); while (clock() < {microseconds}); puts(\"0\");"
        ))
    };
    let workspace = Workspace::new();
    workspace
        .write(
            "problems/slow/problem.toml",
            "time_limit = 0.2\n[[tier]]\ngenerate.big = '77 4096'",
        )
        .case("slow/tier1/big", "4096\n", "0\n")
        .write(
            "problems/slow/tools/generator.c",
            c_program("puts(argv[2])"),
        )
        .write("problems/slow/solutions/reference.c", taking("n * 5"))
        .write("submissions/square.c", taking("n * n / 15"))
        .write("submissions/stuck.c", taking("(n == 4096) * 600000"));
    let explain = || workspace.grader("batch --explain --json").exits(0).json();
    let report = explain();
    let growth = &result(&report, "square", "slow")["growth"];
    for (field, range) in [("factor", 3.5..4.8), ("reference_factor", 1.7..2.4)] {
        let factor = growth[field].as_f64().unwrap_or_default();
        assert!(range.contains(&factor), "{growth}");
    }
    let stuck = result(&report, "stuck", "slow");
    assert!(stuck.get("growth").or(stuck.get("lacks_example")).is_none());

    assert_eq!(&result(&explain(), "square", "slow")["growth"], growth);
    assert!(
        workspace
            .read("reports/feedback/square.html")
            .contains("doubling the input takes you ")
    );
    workspace
        .grader("show square")
        .says("doubling the input takes you ")
        .says("× as long; the reference ");
}
