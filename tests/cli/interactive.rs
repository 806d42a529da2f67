//! Interactive and multi-pass problems.

use serde_json::Value;

use crate::{
    run::support::{assert_case, assert_full_marks, assert_no_score, c_main, case, grade},
    workspace::{Workspace, needs},
};

const ASK: &str = "puts(\"1\"); fflush(stdout);";
const HEAR: &str = "int n = 0; if (scanf(\"%d\", &n) != 1) return 43;";

/// The interactor says 1, and wants to hear 2.
fn with_interactor(body: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("problems/talk/problem.toml", "time_limit = 0.4")
        .write("problems/talk/tier1/a.in", "1\n");
    workspace.write("problems/talk/tools/interactor.c", c_main(body));
    workspace
}

fn usual() -> String {
    format!("{ASK} {HEAR} return n == 2 ? 42 : 43;")
}

fn graded(workspace: &Workspace, body: &str) -> Value {
    grade(
        workspace,
        "talk.c",
        c_main(&format!("int n; scanf(\"%d\", &n); {body}")),
        "",
    )
}

#[test]
fn the_first_to_go_wrong_decides() {
    let workspace = with_interactor(&usual());
    for (body, verdict, words) in [
        ("puts(\"2\");", "AC", ""),
        ("puts(\"3\");", "WA", "the interactor rejected"),
        ("", "WA", "the interactor rejected"),
        ("puts(\"3\"); fflush(stdout); abort();", "WA", "rejected"),
        ("puts(\"3\"); fflush(stdout); for (;;);", "WA", "rejected"),
        ("abort();", "RE", "aborted"),
        ("puts(\"2\"); return 1;", "RE", "exit status 1"),
        ("puts(\"2\"); fflush(stdout); for (;;);", "TLE", "took more"),
        ("sleep(5);", "TLE", "took more"),
        ("for (;;) putchar(' ');", "OLE|TLE", ""),
    ] {
        let result = graded(&workspace, body);
        let found = case(&result, "a")["verdict"].as_str().unwrap();
        assert_case(
            &result,
            "a",
            verdict
                .split('|')
                .find(|own| *own == found)
                .unwrap_or(verdict),
            words,
        );
    }
    assert_eq!(
        case(&graded(&workspace, "puts(\"3\");"), "a")["talk"],
        "  judge:   1\n  program: 3\n"
    );
    workspace.grader("run talk.c").says("program: 3");
}

#[test]
fn a_deadlock_ends_long_before_the_limit() {
    let workspace = with_interactor(&usual());
    workspace.write("problems/talk/problem.toml", "time_limit = 3000");
    assert_case(
        &graded(&workspace, "puts(\"2\"); scanf(\"%d\", &n);"),
        "a",
        "TLE",
        "flush the output",
    );
}

#[test]
fn the_interactors_time_is_not_the_programs() {
    needs!("python3", "javac");
    let slow = with_interactor(&format!(
        "usleep(700000); while (clock() < CLOCKS_PER_SEC / 2); {}",
        usual()
    ));
    assert_full_marks(&graded(&slow, "puts(\"2\");"));
    slow.write("problems/talk/problem.toml", "time_limit = 0.9");
    assert_full_marks(&grade(&slow, "talk.py", "print(int(input()) + 1)", ""));
    let java = "class A { public static void main(String[] a) { System.out.println(new java.util.Scanner(System.in).nextInt() + 1); } }";
    assert_full_marks(&grade(&slow, "A.java", java, ""));
    let chatty = with_interactor(&format!(
        "for (int i = 0; i < 5000; i++) {{ {ASK} {HEAR} }} return 42;"
    ));
    assert_full_marks(&graded(
        &chatty,
        "do { puts(\"2\"); fflush(stdout); } while (scanf(\"%d\", &n) == 1);",
    ));
}

#[test]
fn a_broken_interactor_is_no_zero() {
    for (body, words) in [
        ("abort();", "crashed"),
        (&format!("{ASK} {HEAR} return 0;"), "exited with 0"),
        ("no C", "does not build"),
    ] {
        assert_no_score(&graded(&with_interactor(body), "puts(\"2\");"), words);
    }
    let mute = with_interactor(&usual().replace("fflush(stdout);", ""));
    mute.write(
        "problems/talk/solutions/reference.c",
        c_main("getchar(); puts(\"2\");"),
    );
    assert_no_score(&graded(&mute, "puts(\"2\");"), "must flush");
}

#[test]
fn a_package_may_run_a_program_again_on_what_its_validator_wrote() {
    needs!("python3");
    let validator = |talks: bool| {
        format!(
            "import os, sys\nn = int(open(sys.argv[1]).read())\nif {}: print(n, flush=True)\nif int(input()) != 2 * n: sys.exit(43)\n\
         notes = sys.argv[3]\nif not os.path.exists(notes + 'seen'): open(notes + 'nextpass.in', 'w').write(str(2 * n))\n\
         open(notes + 'seen', 'w').close()\nsys.exit(42)",
            u8::from(talks)
        )
    };
    for (kinds, talks) in [("multi-pass", false), ("[interactive, multi-pass]", true)] {
        let workspace = Workspace::new();
        workspace.write(
            "problems/talk/problem.yaml",
            format!("problem_format_version: 2025-09\ntype: {kinds}\nlimits:\n  time_limit: 1\n"),
        );
        workspace
            .write("problems/talk/output_validator/v.py", validator(talks))
            .case("talk/data/secret/a", "1\n", "");
        assert_full_marks(&graded(&workspace, "printf(\"%d\\n\", 2 * n);"));
        let once = graded(&workspace, "puts(\"2\");");
        assert!(
            once["score"] == 0 && once.to_string().contains("pass 2: "),
            "{once:#}"
        );
        workspace.write(
            "problems/talk/output_validator/v.py",
            validator(talks).replace("'seen', 'w'", "'other', 'w'"),
        );
        assert_no_score(
            &graded(&workspace, "printf(\"%d\\n\", 2 * n);"),
            "more than 2 passes",
        );
    }
}

#[test]
fn a_package_with_only_samples_can_be_verified_but_grades_nobody() {
    let workspace = Workspace::new();
    let right = c_main("getchar(); puts(\"2\");");
    workspace
        .write(
            "problems/talk/problem.yaml",
            "validation: custom interactive\n",
        )
        .case("talk/data/sample/a", "1\n", "");
    workspace
        .write("problems/talk/output_validators/v.c", c_main(&usual()))
        .write("problems/talk/submissions/accepted/a.c", &right);
    workspace
        .grader("verify")
        .exits(0)
        .says("no student can be graded yet");
    workspace
        .write("a.c", right)
        .grader("run a.c")
        .exits(2)
        .says("no cases in data/secret/");
}

#[test]
fn a_program_that_never_stops_asking_is_too_slow() {
    let patient = with_interactor(&format!("for (;;) {{ {ASK} {HEAR} usleep(20000); }}"));
    let result = graded(
        &patient,
        "do { puts(\"2\"); fflush(stdout); } while (scanf(\"%d\", &n) == 1);",
    );
    assert_case(&result, "a", "TLE", "kept asking");
    patient.write("problems/talk/problem.toml", "output_limit = 1");
    assert_case(&graded(&patient, "for (;;) puts(\"2\");"), "a", "OLE", "");
}
