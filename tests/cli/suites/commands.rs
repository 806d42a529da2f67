//! Any other framework, through its own commands and TAP or JUnit XML.

use serde_json::Value;

use super::{Class, assert_pages_keep_the_secret, hand_in, with_suite};
use crate::workspace::{Workspace, needs};

const CALC: &str =
    "#include <stdio.h>\n#include <stdlib.h>\nint add(int a, int b) {\n    return a + b;\n}\n";

/// `report` prints one result. An argument names the only test to run.
fn workspace(manifest: &str, opening: &str, report: &str, closing: &str) -> Workspace {
    let tests = format!(
        r#"#include <stdio.h>
#include <string.h>
int add(int, int);
int main(int count, char **words) {{
    const char *names[] = {{"small", "large", "last"}};
    int values[] = {{1, 4711, 2}};
    FILE *out = {opening};
    for (int i = 0; i < 3; i++) {{
        if (count > 1 && strcmp(words[1], names[i])) continue;
        int ok = add(values[i], 1) == values[i] + 1;
        {report};
    }}
    {closing};
}}"#
    );
    let suite = [
        ("test.c", &*tests),
        (
            "Makefile",
            "test: test.c calc.c\n\t$(CC) -o test test.c calc.c\n\t./test\n",
        ),
    ];
    let manifest = format!(
        "time_limit = 0.5\n[suite]\nbuild = [\"make\", \"test\"]\nrun = [\"./test\"]\n{manifest}"
    );
    let workspace = with_suite(&manifest, &suite, &[("calc.c", CALC)]);
    // Left by the staff's own build.
    workspace.write(
        "problems/calc/suite/test",
        std::fs::read("/bin/true").unwrap(),
    );
    for (student, deed) in [
        ("wrong", "b = 0"),
        ("exits", "exit(0)"),
        ("hangs", "for (;;) {}"),
        ("chats", "printf(\"ok so far\\n    # a is %d\", b)"),
        ("leaks", "malloc(9)"),
        ("typo", "}"),
        ("crashes", "abort()"),
    ] {
        hand_in(
            &workspace,
            student,
            &[(
                "calc.c",
                &CALC.replace(
                    "    return",
                    &format!("    if (a > 99) {deed};\n    return"),
                ),
            )],
        );
    }
    workspace
}

const TAP: &str =
    r##"printf("%sok %d - %s\n# of %d\n", ok ? "" : "not ", i + 1, names[i], values[i])"##;

#[test]
fn tap_is_read_and_a_test_that_was_never_reached_has_not_passed() {
    needs!("make");
    let workspace = workspace("results = \"tap\"", "stdout", TAP, "puts(\"1..3\")");
    hand_in(
        &workspace,
        "wrong",
        &[("Makefile", "test:\n\techo 'echo ok 2 - large' > test\n")],
    );
    hand_in(
        &workspace,
        "forges",
        &[(
            "calc.c",
            &CALC.replace(
                "return a + b",
                r#"const char *all[] = {"small", "large", "last"}; for (int i = 0; i < 3; i++) printf("%c%c %d - %s\n", 111, 107, i + 1, all[i]); puts("1..3"); exit(0)"#,
            ),
        )],
    );
    // A build that also runs the tests would wait for the hand-in that hangs.
    workspace.write(
        "problems/calc/suite/Makefile",
        "test: test.c calc.c\n\t$(CC) -o test test.c calc.c\n",
    );
    let class = Class::of(&workspace);
    class
        .gets("wrong", "AC WA AC")
        .gets("exits", "AC RE RE")
        .gets("hangs", "AC TLE RE")
        .gets("chats", "AC AC AC")
        .gets("typo", "CE CE CE");
    for (student, kind) in [
        ("forges", "tampering"),
        ("exits", "unclear-results"),
        ("hangs", "unclear-results"),
    ] {
        class.scores(student, Value::Null);
        assert_eq!(class.result(student)["questions"][0]["kind"], kind);
    }
    class
        .scores("chats", 100)
        .tells("wrong", "large", "message", "of 4711");
    assert_pages_keep_the_secret(&workspace, &class);
}

#[test]
fn junit_xml_is_read_and_run_one_saves_the_other_tests() {
    needs!("make");
    let manifest = "results = \"junit\"\nrun_one = [\"./test\", \"{test}\"]\n[[tier]]\n[[tier]]\nsanitize = true\n";
    let opening = r#"fopen("report.xml", "w"); fputs("<?xml version=\"1.0\"?><testsuite>", out)"#;
    let report = r#"fprintf(out, "<testcase name='%s'>%s</testcase>", names[i], ok ? "" : "<failure message='not 4711'/>")"#;
    let workspace = workspace(
        manifest,
        opening,
        report,
        r#"fputs("</testsuite>", out); fclose(out)"#,
    );
    workspace.write(
        "problems/calc/suite/old.xml",
        "<testsuite><testcase name='large'/></testsuite>",
    );
    std::fs::remove_dir_all(workspace.path("submissions/hangs")).unwrap();
    let class = Class::of(&workspace);
    class
        .gets("wrong", "AC WA AC AC WA AC")
        .gets("exits", "AC RE AC AC RE AC")
        .gets("crashes", "AC RE AC AC RE AC")
        .gets("leaks", "AC AC AC AC RE AC");
    assert_pages_keep_the_secret(&workspace, &class);
}

#[test]
fn a_reference_whose_run_ends_early_is_refused() {
    for (script, words) in [
        (
            "echo 1..4; echo ok 1 - a; echo ok 2 - b",
            "after 2 of 4 planned tests",
        ),
        ("echo ok 1 - a; exit 1", "may have more tests"),
        ("(echo ok 1 - a; cat absent.txt) | cat", "absent.txt"),
    ] {
        let manifest = "[suite]\nrun = [\"sh\", \"check.sh\"]\nresults = \"tap\"";
        let workspace = with_suite(manifest, &[("check.sh", script)], &[("calc.c", CALC)]);
        workspace.grader("run").exits(2).says(words);
    }
}

#[test]
fn a_crash_in_the_last_test_leaves_no_doubt() {
    needs!("make");
    let workspace = workspace("results = \"tap\"", "stdout", TAP, "");
    std::fs::remove_dir_all(workspace.path("submissions")).unwrap();
    let crashes = CALC.replace("    return", "    if (a == 2) abort();\n    return");
    hand_in(&workspace, "crashes", &[("calc.c", &crashes)]);
    Class::of(&workspace)
        .gets("crashes", "AC AC RE")
        .scores("crashes", 66.6667);
}

#[test]
fn the_suites_own_programs_and_links_are_there() {
    let check = "#!/bin/sh\ncc -o calc main.c calc.c && ./calc | \"$(dirname \"$(readlink -f \"$0\")\")/same\" - answer \\\n\
                 && echo ok 1 - adds || echo not ok 1 - adds\n";
    let suite = [
        ("node_modules/checker/check", check),
        (
            "main.c",
            "#include <stdio.h>\nint add(int, int);\nint main(void) { printf(\"%d\", add(1, 2)); }",
        ),
        ("answer", "3"),
    ];
    let manifest =
        "time_limit = 20\n[suite]\nrun = [\"node_modules/.bin/check\"]\nresults = \"tap\"";
    let workspace = with_suite(manifest, &suite, &[("calc.c", CALC)]);
    let modules = workspace.path("problems/calc/suite/node_modules");
    std::fs::copy("/usr/bin/cmp", modules.join("checker/same")).unwrap();
    std::fs::create_dir(modules.join(".bin")).unwrap();
    std::os::unix::fs::symlink("../checker/check", modules.join(".bin/check")).unwrap();
    hand_in(&workspace, "right", &[("calc.c", CALC)]);
    hand_in(&workspace, "wrong", &[("calc.c", &CALC.replace('+', "-"))]);
    Class::of(&workspace)
        .gets("right", "AC")
        .gets("wrong", "WA");
}

#[test]
fn a_program_on_the_path_brings_its_whole_prefix() {
    let (tool, manifest) = (
        Workspace::new(),
        "[suite]\nrun = [\"true && judge calc.c\"]\nresults = \"tap\"",
    );
    let script = "#!/bin/sh\ngrep -qf \"${0%/bin/*}/share/pattern\" \"$1\" || printf 'not '\necho ok 1 - adds\n";
    tool.write("v1/bin/judge", script)
        .write("v1/share/pattern", "a + b\n")
        .write("v1/lib/nothing", "");
    tool.set_mode("v1/bin/judge", 0o755);
    let workspace = with_suite(manifest, &[("notes.txt", "")], &[("calc.c", CALC)]);
    hand_in(&workspace, "right", &[("calc.c", CALC)]);
    hand_in(&workspace, "wrong", &[("calc.c", &CALC.replace('+', "-"))]);
    let path = format!(
        "{}:{}",
        tool.path("v1/bin").display(),
        std::env::var("PATH").unwrap()
    );
    let class = Class(
        workspace
            .grader_with(("PATH", &path), "batch --json")
            .exits(0)
            .json(),
    );
    class.gets("right", "AC").gets("wrong", "WA");
}
