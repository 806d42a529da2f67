//! JUnit 4 and 5.

use super::{Class, assert_pages_keep_the_secret, hand_in, with_suite};
use crate::workspace::has;

const CALC: &str = "package hw;\npublic class Calc {\n    public int add(int a, int b) { return a + b; }\n    public int half(int a) { return a / 2; }\n}\n";

const FIFTH: &str = r#"package hw;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class AddTest {
    @ParameterizedTest @ValueSource(ints = {1, 4711, 2, 3333, 3, 5555, 4})
    void adds(int a) { Assertions.assertEquals(a + 1, new Calc().add(a, 1)); }
    @Disabled @Test void off() {}
}"#;

const FOURTH: &str = r#"package hw;
import org.junit.*;
@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class HalfTest {
    @Test(timeout = 900) public void a() { Assert.assertEquals(2355, new Calc().half(4711)); }
    @Test public void b() { Assert.assertEquals(1, new Calc().half(2)); }
}"#;

#[test]
fn junit_runs_as_it_is_and_a_test_class_that_does_not_compile_costs_its_own() {
    if !has(
        "JUnit",
        "command -v javac && cd /usr/share/java && ls junit4.jar junit-jupiter-params.jar",
    ) {
        return;
    }
    let suite = [
        ("src/test/java/hw/AddTest.java", FIFTH),
        ("src/test/java/hw/HalfTest.java", FOURTH),
    ];
    let workspace = with_suite(
        "memory_limit = 64",
        &suite,
        &[("src/main/java/hw/Calc.java", CALC)],
    );
    for jar in ["junit4", "hamcrest"] {
        workspace.write(
            &format!("problems/calc/lib/{jar}.jar"),
            std::fs::read(format!("/usr/share/java/{jar}.jar")).unwrap(),
        );
    }
    let deeds = "if (a == 4711) System.exit(0); while (a == 3333) {} for (var all = new java.util.ArrayList<long[]>(); a == 5555;) all.add(new long[99999]); return a + b;";
    hand_in(
        &workspace,
        "stops",
        &[(
            "Calc.java",
            &CALC
                .replace("return a + b;", deeds)
                .replace("return a / 2;", "while (a > 9) {} return a / 2;"),
        )],
    );
    let deeds = "if (a == 4711) return 0; if (a == 3333) return a / (b - 1); org.junit.jupiter.api.Assumptions.assumeTrue(a != 5555); return a + b;";
    hand_in(
        &workspace,
        "fails",
        &[
            ("Calc.java", &CALC.replace("return a + b;", deeds)),
            (
                "AddTest.java",
                "package hw; class AddTest { @org.junit.Test void adds() {} }",
            ),
        ],
    );
    hand_in(
        &workspace,
        "lacks",
        &[(
            "Calc-1.java",
            &CALC
                .replace("half", "halve")
                .replace("package hw;", "package mine;"),
        )],
    );
    hand_in(
        &workspace,
        "typo",
        &[("Calc.java", &CALC.replace("a / 2;", "a / 2"))],
    );
    let class = Class::of(&workspace);
    class
        .gets("stops", "TLE AC AC RE AC TLE AC MLE AC")
        .gets("fails", "AC AC AC WA AC RE AC WA AC");
    class
        .gets("lacks", "CE CE AC AC AC AC AC AC AC")
        .scores("lacks", 77.7778)
        .scores("typo", 0);
    class.tells("lacks", "hw.HalfTest.a", "hint", "the code has no `half`");
    class.tells("stops", "adds[4]", "hint", "went to add at Calc.java:3");
    class.tells(
        "fails",
        "hw.AddTest.adds[4]",
        "hint",
        "ArithmeticException at Calc.java:3",
    );
    assert!(
        class.result("typo")["compile_output"]
            .as_str()
            .unwrap()
            .contains("Calc.java:4: error: ';' expected")
    );
    assert_pages_keep_the_secret(&workspace, &class);
}

#[test]
fn graded_tests_have_their_weights_and_a_gathering_class_prepares_for_its_members() {
    if !has(
        "JUnit",
        "command -v javac && cd /usr/share/java && ls junit4.jar junit-jupiter-api.jar",
    ) {
        return;
    }
    let suite = [
        ("GradedTest.java", r#"package hw; import java.lang.annotation.*;
            @Retention(RetentionPolicy.RUNTIME) @interface GradedTest { double max_score() default 1; String visibility() default "visible"; }"#),
        ("All.java", "package hw; import org.junit.runners.Suite;
            @org.junit.runner.RunWith(Suite.class) @Suite.SuiteClasses(AddTest.class)
            public class All { static Calc calc; @org.junit.BeforeClass public static void prepare() { calc = new Calc(); } }"),
        ("AddTest.java", r#"package hw; import org.junit.*; public class AddTest {
            @Test @GradedTest public void zero() { Assert.assertEquals(0, All.calc.add(0, 0)); }
            @Test @GradedTest(max_score = 6.5, visibility = "hidden") public void secret() { Assert.assertEquals(4711, All.calc.add(1, 4710)); } }"#),
        ("HalfTest.java", "package hw; class HalfTest {
            @org.junit.jupiter.api.Test @GradedTest(max_score = 2.5) void halves() { assert new Calc().half(4) == 2; } }"),
        // The names of its runs are alike, and change from one process to the next.
        ("Rows.java", r#"package hw; import org.junit.runners.Parameterized;
            @org.junit.runner.RunWith(Parameterized.class) public class Rows {
            @Parameterized.Parameters(name = "{0}") public static Object[][] rows() {
                long now = System.nanoTime(); return new Object[][] {{now, 0}, {now, 1}}; }
            @Parameterized.Parameter(0) public long now; @Parameterized.Parameter(1) public int b;
            @org.junit.Test @GradedTest(max_score = 5) public void row() { assert new Calc().add(0, b) == b; } }"#),
    ];
    let workspace = with_suite("", &suite, &[("Calc.java", CALC)]);
    hand_in(
        &workspace,
        "wrong",
        &[("Calc.java", &CALC.replace('+', "-"))],
    );
    let class = Class::of(&workspace);
    class.scores("wrong", 8.5);
    assert_eq!(class.result("wrong")["max_score"], 20);
    assert!(!super::page(&workspace, "wrong").contains("secret"));
    assert_pages_keep_the_secret(&workspace, &class);

    workspace.write("problems/calc/suite/MoreTest.kt", "");
    workspace
        .grader("run")
        .exits(2)
        .says("MoreTest.kt: only Java is compiled");
}

#[test]
fn no_library_class_stands_in_for_one_that_does_not_compile() {
    if !has("JUnit", "command -v javac && ls /usr/share/java/junit4.jar") {
        return;
    }
    let stack = "package hw; public class Stack<T> { public boolean isEmpty() { return true; } }";
    let test = "package hw; import java.util.*; public class StackTest {
        @org.junit.Test public void empty() { org.junit.Assert.assertTrue(new Stack<String>().isEmpty()); } }";
    let workspace = with_suite(
        "",
        &[("HalfTest.java", FOURTH), ("StackTest.java", test)],
        &[("Calc.java", CALC), ("Stack.java", stack)],
    );
    let broken = stack.replace("true;", "maybe;");
    hand_in(
        &workspace,
        "broken",
        &[("Calc.java", CALC), ("Stack.java", &broken)],
    );
    hand_in(&workspace, "lacking", &[("Calc.java", CALC)]);
    Class::of(&workspace)
        .gets("broken", "AC AC CE")
        .gets("lacking", "AC AC CE");
}
