//! Suites for the frameworks of compiled languages, and for TAP and JUnit XML, each with its plain command.

use std::path::Path;

use regex::Regex;

use super::{
    Class, Files,
    differential::{Comparison, Plain, shell},
};
use crate::workspace::{has, needs};

/// `result` matches each test in what a framework printed, with the groups `name` and, for a failure, `failed`.
fn results_in(printed: &str, result: &str) -> Vec<Plain> {
    let result = Regex::new(result).unwrap();
    let found = result.captures_iter(printed);
    Vec::from_iter(found.map(|test| Plain::new(&test["name"], test.name("failed").is_none())))
}

/// Each hand-in is the reference with one edit of its last file: a student, a text, and what stands in its place.
/// All but the one called `right` must lose some points, and keep some.
#[track_caller]
fn compare(
    manifest: &str,
    suite: Files,
    reference: Files,
    edits: [(&str, &str, &str); 3],
    plain: fn(&Path) -> Vec<Plain>,
) -> Class {
    let ((name, source), others) = reference.split_last().unwrap();
    let sources = edits.map(|(_, old, new)| source.replace(old, new));
    let files = sources
        .each_ref()
        .map(|source| [others, &[(*name, source)]].concat());
    let hand_ins = Vec::from_iter(
        edits
            .iter()
            .zip(&files)
            .map(|(edit, files)| (edit.0, &files[..])),
    );
    let comparison = Comparison {
        manifest,
        suite,
        reference,
        hand_ins: &hand_ins,
        plain,
    };
    let (_, class) = comparison.assert_same();
    for (student, ..) in edits {
        let score = class.result(student)["score"].as_f64().unwrap();
        assert!(
            score > 0.0 && (score == 100.0) == (student == "right"),
            "{student}: {score}"
        );
    }
    class
}

const POINT: &str = "public class Point {
    final int x, y;
    Point(int x, int y) { this.x = x; this.y = y; }
    int norm() { return Math.abs(x) + Math.abs(y); }
    Point negated() { return new Point(-x, -y); }
    public String toString() { return x + \"/\" + y; }
}";

#[test]
fn junit() {
    if !has(
        "JUnit",
        "command -v javac && ls /usr/share/java/junit-platform-console.jar",
    ) {
        return;
    }
    let suite = [
        ("Base.java", "public abstract class Base {
            abstract Point make();
            @org.junit.Test public void inherited() { org.junit.Assert.assertEquals(3, make().norm()); } }"),
        ("Heir.java", "public class Heir extends Base { Point make() { return new Point(-1, 2); } }"),
        ("Third.java", "public class Third extends junit.framework.TestCase {
            public void testOld() { assertEquals(-1, new Point(1, 0).negated().x); } }"),
        ("Rows.java", r#"import org.junit.*; import org.junit.runners.Parameterized; import org.junit.runners.Parameterized.*;
            @org.junit.runner.RunWith(Parameterized.class) public class Rows {
            @Parameters(name = "{index}: {0}") public static Object[][] rows() {
                return new Object[][] {{new Point(3, 4), 7}, {new Point(-1, 2), 3}, {new Point(3, 4), 7}, {new Point(0, -2), 2}}; }
            @Parameter(0) public Point point; @Parameter(1) public int norm;
            @Test public void row() { Assert.assertEquals(norm, point.norm()); } }"#),
        ("Contract.java", "interface Contract {
            @org.junit.jupiter.api.Test default void byInterface() { assert new Point(-5, 0).norm() == 5; } }"),
        ("Signer.java", "class Signer implements Contract {}"),
        ("Fifth.java", r#"import java.util.stream.Stream; import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;
            import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
            class Fifth {
            static Stream<Point> points() { return Stream.of(new Point(1, 1), new Point(-1, 1)); }
            @ParameterizedTest @MethodSource("points") void each(Point point) { assertEquals(2, point.norm()); }
            @ParameterizedTest @CsvSource({"1, 1", "-2, 2"}) void table(int x, int norm) { assertEquals(norm, new Point(x, 0).norm()); }
            @TestFactory Stream<DynamicTest> made() {
                return points().map(point -> DynamicTest.dynamicTest("of " + point, () -> assertEquals(-1, point.negated().y))); }
            @RepeatedTest(2) void again() { assertEquals(0, new Point(0, 0).norm()); }
            @Nested class Inner { @Test void nested() { assertEquals(1, new Point(0, -1).norm()); } }
            static class Static { @Test void apart() { assertEquals(2, new Point(-2, 0).negated().x); } } }"#),
    ];
    let edits = [
        ("right", "x + \"/\" + y", "\"a point\""),
        ("signed", "Math.abs(x)", "x"),
        ("throws", "new Point(-x, -y)", "new Point(-x * y / y, -y)"),
    ];
    compare("", &suite, &[("Point.java", POINT)], edits, |folder| {
        let script = r#"jars=$(ls /usr/share/java/junit4.jar /usr/share/java/junit-*[a-z].jar | grep -v standalone | tr '\n' :)
            javac -cp "$jars" -d classes *.java && java -ea -cp "$jars:classes" org.junit.platform.console.ConsoleLauncher \
                --scan-classpath classes -n '.*' --reports-dir xml >&2
            sed -E 's/<testcase name="([a-zA-Z]*)(\([^)]*\))?([^"]*)" classname="([^"]*)"/<testcase "\4.\1\3"/' xml/*.xml"#;
        let result = r#"<testcase "(?<name>[^"]*)"[^>]*>\s*(?<failed><failure|<error)?"#;
        // The report has them in no order.
        let mut tests = results_in(&shell(folder, script), result);
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        tests
    });
}

const CALC_H: &str =
    "#pragma once\nint add(int a, int b);\nint half(int a);\nconst char *label(int a);\n";
const CALC: &str = "#include \"calc.h\"
int add(int a, int b) { return a + b; }
int half(int a) { return a / 2; }
const char *label(int a) { return a < 0 ? \"low\" : \"high\"; }
";

const CPP_REFERENCE: Files = &[("calc.h", CALC_H), ("calc.cpp", CALC)];
const SHIFTS: (&str, &str, &str) = ("shifts", "a / 2", "a >> 1");
const THROWS: (&str, &str, &str) = (
    "throws",
    "return a + b;",
    "if (a == 1) throw a; return a + b;",
);

#[test]
fn catch2() {
    if !has(
        "Catch2",
        "command -v g++ && ls /usr/include/catch2/catch.hpp",
    ) {
        return;
    }
    let suite = [
        (
            "main.cpp",
            "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n",
        ),
        (
            "cases.h",
            "#include <catch2/catch.hpp>\n#include \"calc.h\"\n#define HALVES(a, b) TEST_CASE(\"halves \" #a) { CHECK(half(a) == b); }\n",
        ),
        (
            "test_made.cpp",
            "#include \"cases.h\"\nHALVES(4, 2)\nHALVES(-3, -1)\n",
        ),
        (
            "test_kinds.cpp",
            r#"#include "cases.h"
            struct Two { int two = add(1, 1); };
            TEST_CASE("-first, *odd* [name]") { CHECK(add(0, 0) == 0); }
            TEST_CASE_METHOD(Two, "fixture") { REQUIRE(two == 2); }
            TEMPLATE_TEST_CASE("typed", "", char, long) { CHECK(add(sizeof(TestType), 1) == sizeof(TestType) + 1); }
            SCENARIO("sections") { GIVEN("one") { CHECK(half(2) == 1); } GIVEN("less") { CHECK(half(-1) == 0); } }
            TEST_CASE("generated") { int a = GENERATE(0, 1, 2); CHECK(add(a, 0) == a); }
            TEST_CASE("expected to fail", "[!shouldfail]") { CHECK(half(-5) == -3); }
            TEST_CASE("hidden", "[.]") { CHECK(false); }
            #ifdef PART_TWO
            TEST_CASE("later") { CHECK(false); }
            #endif"#,
        ),
    ];
    let edits = [("right", "a + b", "b + a"), SHIFTS, THROWS];
    let class = compare("", &suite, CPP_REFERENCE, edits, |folder| {
        // Catch2 itself takes long to build, so that is done once.
        let main = concat!(env!("CARGO_TARGET_TMPDIR"), "/catch2_main.o");
        let script = format!(
            "[ '{main}' -nt /usr/include/catch2/catch.hpp ] || g++ -c main.cpp -o '{main}'; g++ '{main}' test_*.cpp calc.cpp && ./a.out -r xml"
        );
        let result =
            r#"(?s)<TestCase name="(?<name>[^"]*)".*?<OverallResult success="(?<failed>false)?"#;
        results_in(&shell(folder, &script), result)
    });
    assert!(
        class.0["warnings"]
            .to_string()
            .contains("`#ifdef PART_TWO` in test_kinds.cpp")
    );
}

#[test]
fn googletest() {
    if !has("GoogleTest", "command -v g++ && ls /usr/include/gtest") {
        return;
    }
    let suite = [
        (
            "cases.h",
            "#include <gtest/gtest.h>\n#include \"calc.h\"\n#define HALVES(name, a, b) TEST(Half, name) { EXPECT_EQ(half(a), b); }\nextern int one;\nint run_all(int, char **);\n",
        ),
        (
            "test_made.cpp",
            "#include \"cases.h\"\nHALVES(Even, 4, 2)\nHALVES(Odd, -3, -1)\nint run_all(int count, char **words) { testing::InitGoogleTest(&count, words); return RUN_ALL_TESTS(); }\n",
        ),
        (
            "test_kinds.cpp",
            r#"#include "cases.h"
            int one;
            struct Values : testing::TestWithParam<int> {};
            TEST_P(Values, Adds) { EXPECT_EQ(add(GetParam(), one), GetParam() + 1); }
            INSTANTIATE_TEST_SUITE_P(Plain, Values, testing::Values(1, 2));
            INSTANTIATE_TEST_SUITE_P(Named, Values, testing::Values(-1, 1), [](auto &about) { return label(about.param); });
            template <class T> struct Types : testing::Test {};
            typedef testing::Types<char, long> Both;
            TYPED_TEST_SUITE(Types, Both);
            TYPED_TEST(Types, Halves) { EXPECT_EQ(half(-int(sizeof(TypeParam))), -int(sizeof(TypeParam) / 2)); }
            int main(int count, char **words) { one = 1; return run_all(count, words); }"#,
        ),
    ];
    let edits = [("right", "\"low\"", "\"negative\""), SHIFTS, THROWS];
    compare("", &suite, CPP_REFERENCE, edits, |folder| {
        let printed = shell(folder, "g++ *.cpp -lgtest -pthread && ./a.out");
        results_in(
            &printed,
            r"\[ +(OK|(?<failed>FAILED)) +\] (?<name>[^ ,]+).* ms\)",
        )
    });
}

#[test]
fn cargo() {
    let suite = [
        (
            "Cargo.toml",
            "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[features]\ndefault = [\"more\"]\nmore = []\nlater = []\n",
        ),
        (
            "tests/common/mod.rs",
            "macro_rules! halves { ($name:ident, $a:expr, $b:expr) => { #[test] fn $name() { assert_eq!(calc::half($a), $b); } } }\n",
        ),
        (
            "tests/made.rs",
            "#[macro_use] mod common;\nhalves!(even, 4, 2);\nhalves!(odd, -3, -1);\n",
        ),
        (
            "tests/parts/main.rs",
            "mod inner;\nuse crate::inner::add;\n",
        ),
        (
            "tests/parts/inner.rs",
            r#"pub use calc::add;
            #[test] #[should_panic(expected = "overflow")] fn overflows() { add(i32::MAX, 1); }
            #[test] fn returns() -> Result<(), i32> { match add(1, 2) { 3 => Ok(()), other => Err(other) } }
            #[cfg(feature = "more")] #[test] fn by_default() { assert_eq!(add(2, 2), 4); }
            #[cfg(feature = "later")]
            #[test] fn not_yet() { panic!() }"#,
        ),
    ];
    let calc =
        "pub fn add(a: i32, b: i32) -> i32 { a + b }\npub fn half(a: i32) -> i32 { a / 2 }\n";
    let edits = [
        ("right", "a + b", "b + a"),
        SHIFTS,
        ("wraps", "a + b", "a.wrapping_mul(b)"),
    ];
    let class = compare("", &suite, &[("src/lib.rs", calc)], edits, |folder| {
        // Each test gets the name of its file before its own.
        let script = r#"cargo test --offline --no-fail-fast --target-dir target --tests -- --test-threads=1 2>&1 |
            awk '/Running/ { file = $2; sub(/.*\//, "", file); sub(/\.rs/, "", file) } { sub(/^test /, "test " file "::"); print }'"#;
        let result = r"(?m)^test (?<name>\S+)( - should panic)? \.\.\. (ok|(?<failed>FAILED))";
        results_in(&shell(folder, script), result)
    });
    assert!(class.0["warnings"].to_string().contains("later"));
}

#[test]
fn node_by_tap_and_by_xml() {
    needs!("node", "python3");
    let tests = r#"const { describe, it, test } = require("node:test"), assert = require("node:assert");
        // What the hand-in writes to standard error comes among the results.
        const call = name => (a, b = 1) => {
            const run = require("node:child_process").spawnSync("python3", ["calc.py", name, a, b], { encoding: "utf8" });
            if (run.status) throw Error(run.stderr);
            process.stdout.write(run.stderr);
            return Number(run.stdout);
        };
        const calc = { add: call("add"), half: call("half") };
        describe("add", () => {
            it("is small", () => assert.equal(calc.add(1, 2), 3));
            describe("more", () => [2, 3].forEach(a => it(`doubles # ${a}`, () => assert.equal(calc.add(a, a), 2 * a))));
        });
        describe("half", () => {
            it("is small", () => assert.equal(calc.half(2), 1));
            it("rounds", () => assert.equal(calc.half(-3), -1));
        });
        test("alone", () => assert.equal(calc.half(0), 0));"#;
    let reporter = r#"module.exports = async function* (events) {
        const path = [];
        for await (const { type, data } of events) {
            if (type == "test:start") path.splice(data.nesting, Infinity, data.name);
            if (/pass|fail/.test(type) && data.details.type != "suite") yield `\n${type} ${path.join("::")}\n`;
        } };"#;
    fn by_group(folder: &Path) -> Vec<Plain> {
        let printed = shell(folder, "node --test-reporter=./reporter.js calc.test.js");
        results_in(&printed, "(?m)^test:(pass|(?<failed>fail)) (?<name>.*)")
    }
    // Node's XML has the class `test` in place of the groups.
    fn by_class(folder: &Path) -> Vec<Plain> {
        let renamed = |test: Plain| {
            Plain::new(
                format!("test.{}", test.name.rsplit("::").next().unwrap()),
                test.passes,
            )
        };
        by_group(folder).into_iter().map(renamed).collect()
    }
    let suite = [("calc.test.js", tests), ("reporter.js", reporter)];
    let calc = "import sys\nname, a, b = sys.argv[1], *map(int, sys.argv[2:])\nprint(a + b if name == 'add' else int(a / 2))\n";
    let edits = [
        (
            "right",
            "import sys",
            "import sys; sys.stderr.write('ok so far # ')",
        ),
        ("floors", "int(a / 2)", "a // 2"),
        (
            "stops",
            "print(",
            r"a == b and sys.exit('\x1b[31m\0\nok 9 - other'); print(",
        ),
    ];
    for (results, plain) in [("tap", by_group as fn(&Path) -> _), ("junit", by_class)] {
        let manifest = format!(
            "time_limit = 5\n[suite]\nrun = [\"node\", \"--test-reporter={results}\", \"calc.test.js\"]\nresults = \"{results}\""
        );
        compare(&manifest, &suite, &[("calc.py", calc)], edits, plain);
    }
}
