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
    class.tells(
        "lacks",
        "hw.HalfTest.a",
        "hint",
        "symbol:   method half(int)",
    );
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
