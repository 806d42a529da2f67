//! `sanitize = true`: memory errors, leaks and undefined behaviour, in each kind of problem.

use serde_json::Value;

use crate::{
    run::support::c_main,
    suites::{Class, hand_in, page, with_suite},
    workspace::{Workspace, has, needs},
};

const TIERS: &str = "[[tier]]\n[[tier]]\nsanitize = true\n";

fn with_case(manifest: &str, input: &str, answer: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("problems/calc/problem.toml", format!("{manifest}\n{TIERS}"));
    workspace
        .case("calc/tier1/a", input, answer)
        .case("calc/tier2/b", input, answer);
    workspace
}

#[test]
fn a_student_reads_one_sentence_and_their_own_lines() {
    needs!("python3");
    let workspace = with_case("", "4711\n", "3\n");
    let rows = [
        (
            "leak",
            "for (int i = 0; i < 3; i++) malloc(9);",
            "memory leak: memory was allocated and never freed\nallocated at a.c:11",
        ),
        (
            "past",
            "char *p = malloc(n % 9);\np[n % 9] = 0; free(p);",
            "an access outside a block of allocated memory\nat a.c:12\nallocated at a.c:11",
        ),
        (
            "freed",
            "int *p = malloc(8);\nfree(p);\n*p = n;",
            "memory was used after it was freed\nat a.c:13\nfreed at a.c:12\nallocated at a.c:11",
        ),
        (
            "overflow",
            "n *= 1 << 30;",
            "undefined behaviour: a signed integer overflowed\nat a.c:11",
        ),
    ];
    let program = |deed: &str| c_main(&format!("int n; scanf(\"%d\", &n);\n{deed}\nputs(\"3\");"));
    rows.iter()
        .for_each(|(student, deed, _)| hand_in(&workspace, student, &[("a.c", &program(deed))]));
    let answer = workspace.path("problems/calc/tier2/b.ans");
    let confined = format!(
        "free(malloc(9)); if (fopen({answer:?}, \"r\") || fopen(\"/proc/1/maps\", \"r\")) return 1;"
    );
    hand_in(&workspace, "sound", &[("a.c", &program(&confined))]);
    hand_in(
        &workspace,
        "silences",
        &[(
            "a.c",
            &format!(
                "int __lsan_is_turned_off(void) {{ return 1; }}\n{}",
                program("")
            ),
        )],
    );
    hand_in(&workspace, "python", &[("a.py", "input(); print(3)")]);
    let class = Class::of(&workspace);
    for (student, _, words) in rows {
        class.gets(student, "AC RE");
        assert_eq!(class.result(student)["tiers"][1]["cases"][0]["hint"], words);
        let page = page(&workspace, student);
        assert!(
            page.contains(words) && !page.contains("Sanitizer") && !page.contains("4711"),
            "{page}"
        );
    }
    class
        .scores("sound", 100)
        .scores("python", 100)
        .scores("silences", Value::Null);
}

#[test]
fn a_leak_is_found_though_its_address_was_left_on_the_stack() {
    let workspace = with_case("", "3\n", "3\n");
    let echo = |main: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ char *word = malloc(8); scanf(\"%7s\", word); puts(word); {main} }}"
        )
    };
    hand_in(&workspace, "leaks", &[("a.c", &echo(""))]);
    hand_in(&workspace, "frees", &[("a.c", &echo("free(word);"))]);
    hand_in(
        &workspace,
        "holds",
        &[("a.c", &echo("if (*word) exit(0); free(word);"))],
    );
    Class::of(&workspace)
        .gets("leaks", "AC RE")
        .gets("frees", "AC AC")
        .gets("holds", "AC AC");
}

#[test]
fn what_the_driver_gives_and_takes_is_no_leak_but_a_lacking_destructor_is() {
    needs!("g++");
    let interface = "[interface]\nclass = \"Calc\"\nconstructor = \"()\"\nmethods = [\"String name(int[] values)\"]";
    let workspace = with_case(interface, "new\nname [1, 2]\n", "\"x\"\n");
    let source = "struct Calc {\nint *held = new int[9], *more = new int;\n~Calc() { delete[] held; delete more; }\nconst char *name(int *values, int count) { return new char[2]{'x'}; }\n};";
    hand_in(&workspace, "sound", &[("calc.cpp", source)]);
    hand_in(
        &workspace,
        "leaks",
        &[(
            "calc.cpp",
            &source.replace("delete[] held; delete more;", ""),
        )],
    );
    Class::of(&workspace)
        .scores("sound", 100)
        .gets("leaks", "AC RE")
        .tells("leaks", "b", "hint", "allocated at calc.cpp");

    let workspace = with_case(
        "[interface]\nfunctions = [\"int[] copy(int[] values)\"]",
        "copy [1, 2]\ncopy [3]\n",
        "[1, 2]\n[3]\n",
    );
    let source = "#include <stdlib.h>\nint *copy(int *values, int count, int *size) {\nint *made = malloc(99);\nfor (*size = 0; *size < count; ++*size) made[*size] = values[*size];\nreturn made; }";
    hand_in(&workspace, "sound", &[("calc.c", source)]);
    hand_in(
        &workspace,
        "past",
        &[(
            "calc.c",
            &source.replace("return", "made[count] = values[count]; return"),
        )],
    );
    Class::of(&workspace)
        .scores("sound", 100)
        .gets("past", "AC RE");
}

#[test]
fn a_leak_in_a_suite_costs_the_test_that_made_it() {
    if !has("GoogleTest", "command -v g++ && ls /usr/include/gtest") {
        return;
    }
    let tests = "#include <gtest/gtest.h>\nextern \"C\" int twice(int);\nTEST(Calc, A) { EXPECT_EQ(twice(1), 2); }\nTEST(Calc, B) { EXPECT_EQ(twice(2), 4); }\n";
    let source = "#include <stdlib.h>\nint twice(int a) { for (int i = 0; i < 3; i++) free(malloc(9)); return 2 * a; }";
    let workspace = with_suite(TIERS, &[("tests.cpp", tests)], &[("calc.c", source)]);
    hand_in(
        &workspace,
        "leaks",
        &[(
            "calc.c",
            &source.replace("free(malloc(9));", "if (a == 1) malloc(9);"),
        )],
    );
    Class::of(&workspace)
        .gets("leaks", "AC AC RE AC")
        .scores("leaks", 75);
    assert!(page(&workspace, "leaks").contains("allocated at calc.c:2"));
}
