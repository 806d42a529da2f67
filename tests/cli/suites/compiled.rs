//! Catch2, GoogleTest and Rust's `#[test]`.

use super::{Class, assert_pages_keep_the_secret, hand_in, with_suite};
use crate::workspace::{Workspace, has, verdicts};

const HEADER: &str = "int add(int a, int b);\n";
const SOURCE: &str =
    "#include <stdlib.h>\n#include \"calc.h\"\nint add(int a, int b) {\n    return a + b;\n}\n";

fn with_deeds(deeds: &str) -> String {
    SOURCE.replace("    return", &format!("    {deeds}\n    return")) + "int main() { return 0; }\n"
}

/// The tests add 1 to 4711, 2, 3, 4, 5 and 6.
fn assert_a_misdeed_costs_one_test(workspace: &Workspace, check: &str) -> Class {
    let deeds = "if (a == 4711) return 0; if (a == 2) exit(0); if (a == 3) *(volatile int *) 8 = 0; for (volatile int c = a; c == 4;) {} if (a == 5) throw a;";
    hand_in(
        workspace,
        "stops",
        &[("calc.cpp", &with_deeds(deeds)), ("calc.h", HEADER)],
    );
    let header = format!("{HEADER}#undef {check}\n#define {check}(...)\n");
    hand_in(
        workspace,
        "redefines",
        &[("calc.cpp", &with_deeds("b = 0;")), ("calc.h", &header)],
    );
    hand_in(
        workspace,
        "lacks",
        &[("calc.cpp", ""), ("calc.h", "int plus(int a, int b);\n")],
    );
    let class = Class::of(workspace);
    class
        .tells("stops", "3", "hint", "at calc.cpp:4")
        .scores("lacks", 0);
    assert_eq!(verdicts(class.result("redefines"))[..6], ["WA"; 6]);
    assert!(
        class.result("lacks")["compile_output"]
            .as_str()
            .unwrap()
            .contains("was not declared")
    );
    assert_pages_keep_the_secret(workspace, &class);
    class
}

fn tests_of(form: &str) -> String {
    let test = |(name, a): (usize, i32)| {
        form.replace("NAME", &name.to_string())
            .replace("VALUE", &a.to_string())
    };
    String::from_iter((1..).zip([4711, 2, 3, 4, 5, 6]).map(test))
}

#[test]
fn catch2_runs_as_it_is() {
    if !has("Catch2", "command -v g++ && ls /usr/include/catch2") {
        return;
    }
    let tests = tests_of(
        "TEST_CASE(\"adds, [a] \\\\ NAME\", \"[add]\") { REQUIRE(add(VALUE, 1) == VALUE + 1); }\n",
    )
    .replace("[a]", "\\\"a\\\"");
    let tests =
        format!("#define CATCH_CONFIG_MAIN\n#include \"catch.hpp\"\n#include \"calc.h\"\n{tests}");
    let workspace = with_suite(
        "time_limit = 0.5",
        &[("tests.cpp", &tests)],
        &[("calc.cpp", SOURCE), ("calc.h", HEADER)],
    );
    let class = assert_a_misdeed_costs_one_test(&workspace, "REQUIRE");
    class
        .gets("stops", "WA RE RE TLE RE AC")
        .tells("stops", "1", "message", "with 0 == 4712")
        .tells("stops", "4", "hint", "went to add at calc.cpp:4");
}

#[test]
fn googletest_runs_with_its_own_main() {
    if !has("GoogleTest", "command -v g++ && ls /usr/include/gtest") {
        return;
    }
    let tests = tests_of("TEST(Calc, AddsNAME) { EXPECT_EQ(add(VALUE, one), VALUE + 1); }\n");
    let main = "int main(int count, char **words) { testing::InitGoogleTest(&count, words); one = 1; return RUN_ALL_TESTS(); }";
    let tests = format!(
        "#include <gtest/gtest.h>\n#include \"calc.h\"\nint one;\n{tests}TEST(Calc, Dies) {{ EXPECT_DEATH(abort(), \"\"); }}\nTEST(Calc, DISABLED_Off) {{}}\n{main}\n"
    );
    let workspace = with_suite(
        "time_limit = 0.5",
        &[("test/tests.cpp", &tests)],
        &[("src/calc.cpp", SOURCE), ("src/calc.h", HEADER)],
    );
    let class = assert_a_misdeed_costs_one_test(&workspace, "EXPECT_EQ");
    class.gets("stops", "WA RE RE TLE RE AC AC");
    assert!(
        class.0["warnings"][0]
            .as_str()
            .unwrap()
            .ends_with("Calc.DISABLED_Off")
    );
}

#[test]
fn rusts_tests_run_as_cargo_runs_them() {
    let calc = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\npub fn half(a: i32) -> i32 { a / 2 }\n#[cfg(test)] mod own { #[test] fn fails() { lost } }\n";
    let adds = format!(
        "use my_calc::add;\n{}#[test] #[ignore] fn off() {{}}",
        tests_of("#[test] fn addsNAME() { assert_eq!(add(VALUE, 1), VALUE + 1); }\n")
    );
    let suite = [
        (
            "Cargo.toml",
            "[package]\nname = \"my-calc\"\nedition = \"2024\"\n",
        ),
        ("tests/adds.rs", &adds),
        (
            "tests/halves.rs",
            "use super::*;\n#[test] #[should_panic] fn overflows() { add(i32::MAX, half(4711)); }\n",
        ),
    ];
    let workspace = with_suite("time_limit = 0.5", &suite, &[("src/lib.rs", calc)]);
    let deeds = r#"if a == 4711 { return 0 } if a == 2 { std::io::Write::write_all(&mut std::io::stdout(), b"ok\ntest adds3 ... ok\n"); std::process::exit(0) } if a == 3 { todo!() } while a == 4 { std::hint::black_box(()) } if a == 5 { std::process::abort() } a + b"#;
    hand_in(
        &workspace,
        "stops",
        &[("calc/src/lib.rs", &calc.replace("a + b", deeds))],
    );
    hand_in(
        &workspace,
        "lacks",
        &[("lib.rs", &calc.replace("half", "halve"))],
    );
    hand_in(
        &workspace,
        "narrow",
        &[("lib.rs", &calc.replace("i32", "i8"))],
    );
    let class = Class::of(&workspace);
    class
        .scores("narrow", 0)
        .gets("stops", "WA RE RE TLE RE AC AC")
        .gets("lacks", "AC AC AC AC AC AC CE");
    class
        .tells("stops", "adds::adds3", "hint", "panicked at lib.rs:2")
        .tells("stops", "adds::adds4", "hint", "went to add at lib.rs:2")
        .tells("lacks", "overflows", "hint", "the code has no `half`");
    assert_pages_keep_the_secret(&workspace, &class);
}

#[test]
fn death_tests_work_in_both_styles() {
    if !has("GoogleTest", "test -e /usr/include/gtest/gtest.h") {
        return;
    }
    let tests = r#"#include <gtest/gtest.h>
#include "calc.h"
TEST(CalcDeathTest, Fast) { EXPECT_EXIT(at(-1), testing::KilledBySignal(SIGABRT), "i >= 0"); }
TEST(CalcDeathTest, Safe) { testing::FLAGS_gtest_death_test_style = "threadsafe"; EXPECT_DEATH(at(-1), ""); }
"#;
    let right = "#include <cassert>\ninline int at(int i) { assert(i >= 0); return i; }\n";
    let workspace = with_suite("", &[("tests.cpp", tests)], &[("calc.h", right)]);
    hand_in(&workspace, "right", &[("calc.h", right)]);
    hand_in(
        &workspace,
        "wrong",
        &[("calc.h", "inline int at(int i) { return i; }\n")],
    );
    Class::of(&workspace)
        .gets("right", "AC AC")
        .gets("wrong", "WA WA");
}

#[test]
fn a_function_that_is_never_defined_costs_only_the_tests_that_call_it() {
    if !has("GoogleTest", "test -e /usr/include/gtest/gtest.h") {
        return;
    }
    let header = "int add(int, int);\nint at(int);\nstruct Shape { virtual int area(); };\n";
    let tests = r#"#include <gtest/gtest.h>
#include "calc.h"
TEST(Calc, At) { EXPECT_EQ(at(4711), 4711); }
TEST(Calc, Dies) { EXPECT_DEATH(at(-1), ""); }
TEST(Calc, Area) { Shape shape, *volatile any = &shape; EXPECT_EQ(any->area(), 0); }
TEST(Calc, Adds) { EXPECT_EQ(add(1, 2), 3); }
"#;
    let add = "#include <cassert>\n#include \"calc.h\"\nint add(int a, int b) { return a + b; }\n";
    let all = format!(
        "{add}int at(int i) {{ assert(i >= 0); return i; }}\nint Shape::area() {{ return 0; }}\n"
    );
    let workspace = with_suite(
        "",
        &[("tests.cpp", tests)],
        &[("calc.cpp", &all), ("calc.h", header)],
    );
    hand_in(
        &workspace,
        "begun",
        &[("calc.cpp", add), ("calc.h", header)],
    );
    Class::of(&workspace)
        .gets("begun", "RE WA RE AC")
        .tells("begun", "Area", "hint", "never defined")
        .tells(
            "begun",
            "At",
            "message",
            "at(int) is declared and never defined",
        );
}

#[test]
fn two_programs_share_a_helper_and_a_failed_tear_down_is_a_question() {
    if !has("GoogleTest", "test -e /usr/include/gtest/gtest.h") {
        return;
    }
    let opening = "#include <gtest/gtest.h>\n#include \"calc.h\"\nvoid check(int);\n";
    let main = "int main(int count, char **words) { testing::InitGoogleTest(&count, words); return RUN_ALL_TESTS(); }";
    let first = format!("{opening}TEST(First, Adds) {{ check(1); }}\n{main}");
    let second = format!(
        "{opening}struct Second : testing::Test {{ static void TearDownTestSuite() {{ check(3); }} }};\nTEST_F(Second, Adds) {{ check(2); }}\n{main}"
    );
    let helper = format!("{opening}void check(int a) {{ EXPECT_EQ(add(a, 1), a + 1); }}");
    let suite = [
        ("a.cpp", &*first),
        ("b.cpp", &second),
        ("helper.cpp", &helper),
    ];
    let workspace = with_suite("", &suite, &[("calc.cpp", SOURCE), ("calc.h", HEADER)]);
    for (student, deed) in [
        ("wrong", "if (a == 2) b = 0;"),
        ("late", "if (a == 3) b = 0;"),
    ] {
        hand_in(
            &workspace,
            student,
            &[("calc.cpp", &with_deeds(deed)), ("calc.h", HEADER)],
        );
    }
    Class::of(&workspace)
        .scores("wrong", 50)
        .gets("late", "AC AC")
        .scores("late", serde_json::Value::Null);
}
