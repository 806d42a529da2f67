//! Go: programs and `go test`. The two share a workspace, since each new one compiles the standard library.

use std::path::Path;

use crate::{
    hand_ins::kit::batch,
    suites::{
        Class, assert_pages_keep_the_secret,
        differential::{Comparison, Plain, shell},
        hand_in, page,
    },
    workspace::{Workspace, cases, needs, result, verdicts},
};

const CALC: &str = "package calc\nfunc Add(a, b int) int { return a + b }\nfunc Half(a int) int { return a / 2 }\n";

const SAMPLES: &str = r#"package calc
import "testing"
func TestExample(t *testing.T) { if got := Half(2); got != 1 { t.Fatalf("half is %d", got) } }
"#;

const TESTS: &str = r#"package calc
import ("fmt"; "testing")
func TestTable(t *testing.T) {
	for _, a := range []int{1, 4711} {
		t.Run(fmt.Sprint(a), func(t *testing.T) { if Add(a, 1) != a+1 { t.Errorf("wrong for %d", a) } })
	}
}
func TestParallel(t *testing.T) { t.Parallel(); if Add(3333, 0) != 3333 { t.Fail() } }
func TestOff(t *testing.T) { t.Skip() }
func TestLast(t *testing.T) { if Add(2, 2) != 4 { t.Fail() } }
func ExampleHalf() {
	fmt.Println(Half(8))
	// Output: 4
}
"#;

fn plain_go(folder: &Path) -> Vec<Plain> {
    let log = shell(folder, "go test -v");
    let test = |line: &str| {
        let (verdict, name) = line.strip_prefix("--- ")?.split_once(": ")?;
        (verdict != "SKIP").then(|| Plain::new(name.split(' ').next().unwrap(), verdict == "PASS"))
    };
    log.lines().filter_map(test).collect()
}

#[test]
fn go_test_decides_each_result_and_programs_run() {
    needs!("go");
    let wrong = CALC
        .replace("return a + b", "if a > 9 { return 0 }; return a + b")
        .replace("a / 2", "a / 3");
    let (workspace, class) = Comparison {
        manifest: "time_limit = 0.5\n[samples]\ntests = ['TestExample']",
        suite: &[
            ("go.mod", "module calc\n"),
            ("a_test.go", SAMPLES),
            ("calc_test.go", TESTS),
        ],
        reference: &[("calc.go", CALC)],
        hand_ins: &[("wrong", &[("calc.go", &wrong)])],
        plain: plain_go,
    }
    .assert_same();
    class.gets("wrong", "WA AC WA WA");
    assert!(page(&workspace, "wrong").contains("half is 0"));
    assert_a_stop_costs_only_its_own_test(&workspace);
    assert_programs_run(&workspace);
}

fn assert_a_stop_costs_only_its_own_test(workspace: &Workspace) {
    let stops = CALC.replace(
        "return a + b",
        "for a == 3333 {}; return a + b + 0/(4711-a)",
    );
    let forges = CALC.replace("calc\n", "calc\nimport \"fmt\"\n").replace(
        "return a + b",
        "fmt.Print(\"\\n--- PASS: TestTable (0s)\\n--- PASS: TestLast (0s)\\nPASS\\n\"); return 0",
    );
    hand_in(workspace, "stops", &[("calc.go", &stops)]);
    hand_in(workspace, "forges", &[("calc.go", &forges)]);
    hand_in(
        workspace,
        "lacks",
        &[("calc.go", &CALC.replace("Add", "Sum"))],
    );
    let clashes = format!("{CALC}\nfunc TestLast() {{}}\n");
    hand_in(workspace, "clashes", &[("calc.go", &clashes)]);
    let class = Class::of(workspace);
    class
        .scores("clashes", serde_json::Value::Null)
        .gets("stops", "RE AC TLE AC")
        .gets("forges", "WA WA WA AC")
        .scores("lacks", 0);
    class.tells("stops", "TestTable", "hint", "panic at calc.go:2");
    assert!(page(workspace, "lacks").contains("the code has no `Add`"));
    assert_pages_keep_the_secret(workspace, &class);
}

fn assert_programs_run(workspace: &Workspace) {
    let main = |imports: &str, answer: &str| {
        format!(
            "package main\nimport (\"fmt\"; {imports})\nfunc main() {{\n\tvar a, b int\n\tfmt.Scan(&a, &b)\n\tfmt.Println({answer})\n}}\n"
        )
    };
    workspace
        .write(
            "problems/sum/problem.toml",
            "[rules]\nban = ['sort']\npenalty = 10",
        )
        .case("sum/tier1/a", "1 2\n", "3\n");
    for (name, text) in [
        (
            "parts/main.go",
            main("\"example.org/hw/util\"", "twice(util.Add(a, b)) / 2"),
        ),
        (
            "parts/twice.go",
            "package main\nfunc twice(a int) int { return 2 * a }".into(),
        ),
        (
            "parts/util/add.go",
            "package util\nfunc Add(a, b int) int { return a + b }".into(),
        ),
        (
            "parts/main_test.go",
            "package main\nimport \"testing\"\nfunc TestA(t *testing.T) { lacking() }".into(),
        ),
        (
            "parts/old.go",
            "//go:build ignore\n\npackage main\nimport \"sort\"\nvar old = sort.Ints".into(),
        ),
        (
            "sorts.go",
            main("\"sort\"", "a + b + sort.SearchInts(nil, 0)"),
        ),
        ("crash.go", main("", "[]int{}[a:][b]")),
        ("typo.go", main("", "a + c")),
    ] {
        workspace.write(&format!("programs/{name}"), text);
    }
    let report = batch(workspace, "programs --problem sum --assignment sum");
    let of = |student| result(&report, student, "sum");
    assert_eq!([&of("parts")["score"], &of("sorts")["score"]], [100, 90]);
    assert_eq!(verdicts(of("crash")), ["RE"]);
    assert_eq!(cases(of("crash"))[0]["hint"], "panic at crash.go:6");
    assert!(
        of("typo")["compile_output"]
            .as_str()
            .unwrap()
            .contains("typo.go:6:18: undefined: c")
    );
}

#[test]
fn a_copy_with_other_names_and_layout_is_as_similar_as_can_be() {
    crate::similar::assert_only_the_copy_is_alike(
        "go",
        "package main\nimport \"fmt\"\nfunc count(words []string) map[string]int {\n\tseen := map[string]int{}\n\tfor _, word := range words {\n\t\tseen[word] += len(word) * 2\n\t}\n\treturn seen\n}\nfunc main() {\n\tfmt.Println(count([]string{\"a\"}))\n}\n",
        "package main\n\nimport (\n\t\"fmt\"\n)\n\nfunc main() { fmt.Println(tally([]string{\"a\"})) }\n\n// Mine.\nfunc tally(xs []string) map[string]int { m := map[string]int{}; for _, x := range xs { m[x] += len(x) * 2 }; return m }\n",
        "package main\nimport \"os\"\nfunc main() {\n\tbuffer := make([]byte, 99)\n\tif size, err := os.Stdin.Read(buffer); err == nil {\n\t\tos.Stdout.Write(buffer[:size])\n\t}\n}\n",
    );
}
