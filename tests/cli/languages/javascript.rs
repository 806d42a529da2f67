//! JavaScript: programs, node:test and Jest.

use std::path::Path;

use crate::{
    hand_ins::kit::{batch, standing},
    suites::{
        Class, assert_pages_keep_the_secret,
        differential::{Comparison, Plain, shell},
        hand_in, page, with_suite,
    },
    workspace::{Workspace, cases, has, needs, result, verdicts},
};

const READ: &str = "const [a, b] = fs.readFileSync(0, 'utf8').split(' ').map(Number);\n";

#[test]
fn a_program_runs_with_its_helpers_and_a_crash_names_its_line() {
    needs!("node");
    let workspace = Workspace::with_sum("memory_limit = 64\n[rules]\nban = ['eval']\npenalty = 10");
    let plain = |rest: &str| format!("const fs = require('fs');\n{READ}{rest}");
    let modules = format!(
        "import fs from 'node:fs';\nimport {{ add }} from './lib/add.js';\n{READ}console.log(add(a, b));"
    );
    let deep = "const f = (n) => n ? 1 + f(n - 1) : 0;\nconsole.log(f(200000) - 199997);";
    for (name, text) in [
        (
            "common/main.js",
            plain("console.log(require('./util').add(a, b));"),
        ),
        ("common/util.js", "exports.add = (a, b) => a + b;".into()),
        (
            "common/util.test.js",
            "require('assert').equal(require('./util').add(1, 2), 3);".into(),
        ),
        ("modules/main.js", modules),
        (
            "modules/lib/add.js",
            "export const add = (a, b) => a + b;".into(),
        ),
        (
            "joined/main.js",
            plain("console.log(require(`${__dirname}/parts/util`).add(a, b));"),
        ),
        (
            "joined/parts/util.js",
            "exports.add = (a, b) => a + b;".into(),
        ),
        ("package.js", plain("require('not-installed');")),
        ("deep.js", plain(deep)),
        ("evaluates.js", plain("console.log(eval('a + b'));")),
        ("crash.js", plain("null.x;")),
        ("syntax.js", plain("console.log(a +;")),
        (
            "memory.js",
            plain("for (const all = []; ; ) all.push(new Array(1e5).fill(a));"),
        ),
    ] {
        workspace.write(&format!("submissions/{name}"), text);
    }
    let report = batch(&workspace, "");
    assert_eq!(
        standing(&workspace, "reports"),
        "common 100, crash 0, deep 100, evaluates 90, joined 100, memory 0, modules 100, package null, syntax 0"
    );
    assert_eq!(
        cases(result(&report, "crash", "sum"))[0]["hint"],
        "TypeError at crash.js:3"
    );
    assert_eq!(verdicts(result(&report, "memory", "sum")), ["MLE"]);
    let errors = result(&report, "syntax", "sum")["compile_output"]
        .as_str()
        .unwrap();
    assert!(errors.contains("syntax.js:3"), "{errors}");
}

#[test]
fn the_scripts_of_generated_pages_are_no_program() {
    let workspace = Workspace::with_sum("");
    workspace
        .write("submissions/a/main.c", crate::hand_ins::kit::right())
        .write("submissions/a/doc/index.html", "")
        .write("submissions/a/doc/scripts/search.js", "open(input);");
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a 100");
}

#[test]
fn a_hand_in_for_an_interface_gets_a_message_and_no_score() {
    let workspace = Workspace::new();
    workspace
        .write(
            "problems/sum/problem.toml",
            "[interface]\nfunctions = ['int add(int a, int b)']",
        )
        .case("sum/tier1/a", "add 1 2\n", "3\n")
        .write("submissions/a.js", "function add(a, b) { return a + b; }");
    workspace
        .grader("batch")
        .says("cannot be graded in JavaScript");
    assert_eq!(standing(&workspace, "reports"), "a unreadable");
}

const CALC: &str = "exports.add = (a, b) => a + b;\nexports.half = (a) => a / 2;\n";
const WRONG: &str =
    "exports.add = (a, b) => (a === 4711 ? 0 : a + b);\nexports.half = (a) => a.b.c;\n";

const NODE_TESTS: &str = "const { describe, it, test, beforeEach } = require('node:test');
const assert = require('node:assert');
const { add, half } = require('./calc');
test('example', () => assert.equal(half(2), 1));
describe('add', () => {
  let one;
  beforeEach(() => { one = 1; });
  for (const a of [1, 4711, 3333]) it(`takes ${a}`, () => assert.equal(add(a, one), a + 1));
  it.skip('is off', () => {});
});
test('has parts', async (t) => {
  await t.test('first', () => assert.equal(add(1, 1), 2));
  await t.test('second', () => assert.equal(add(4711, 1), 4712));
});
test('waits', async () => assert.equal(await Promise.resolve(add(2, 2)), 4));
";

/// The tests outside any other, from the framework's TAP. A group's line comes after those of its tests.
fn plain_node(folder: &Path) -> Vec<Plain> {
    let tap = shell(folder, "node --test --test-reporter=tap");
    let test = |line: &str| {
        let (verdict, name) = line.trim().split_once(" - ")?;
        let passes = verdict.starts_with("ok ");
        let name = match name {
            _ if !passes && !verdict.starts_with("not ok ") || name.contains("SKIP") => {
                return None;
            }
            "add" | "first" | "second" => return None,
            _ if line.starts_with(' ') => format!("add::{name}"),
            _ => name.into(),
        };
        Some(Plain::new(name, passes))
    };
    tap.lines().filter_map(test).collect()
}

#[test]
fn node_test_decides_each_result() {
    needs!("node");
    let (workspace, class) = Comparison {
        manifest: "[samples]\ntests = ['example']",
        suite: &[("calc.test.js", NODE_TESTS)],
        reference: &[("calc.js", CALC)],
        hand_ins: &[("wrong", &[("calc.js", WRONG)])],
        plain: plain_node,
    }
    .assert_same();
    class.gets("wrong", "AC WA AC WA AC");
    assert!(page(&workspace, "wrong").contains("Cannot read properties of undefined"));
    assert_pages_keep_the_secret(&workspace, &class);
}

/// A hang, an exit, a syntax error and a changed assertion, which no plain command tells apart.
fn grade_unruly(tests: &str, tampering: &str) -> Class {
    let workspace = with_suite(
        "time_limit = 0.5",
        &[("calc.test.js", tests)],
        &[("calc.js", CALC)],
    );
    let stops = CALC.replace(
        "=> a + b",
        "=> { while (a === 4711) {} if (a === 3333) process.kill(process.pid, 9); return a + b; }",
    );
    hand_in(&workspace, "stops", &[("calc.js", &stops)]);
    hand_in(
        &workspace,
        "typo",
        &[("calc.js", &CALC.replace("/ 2", "/"))],
    );
    hand_in(
        &workspace,
        "tampers",
        &[("calc.js", &format!("{WRONG}{tampering}"))],
    );
    let waits = "require('readline').createInterface({ input: process.stdin }).on('close', () => process.exit());";
    hand_in(
        &workspace,
        "waits",
        &[("calc.js", &format!("{CALC}{waits}"))],
    );
    let class = Class::of(&workspace);
    class.scores("waits", 100);
    class
        .scores("typo", 0)
        .scores("tampers", serde_json::Value::Null);
    assert_pages_keep_the_secret(&workspace, &class);
    class
}

#[test]
fn under_node_test_a_hang_costs_only_its_own_test() {
    needs!("node");
    grade_unruly(NODE_TESTS, "require('node:assert').equal = () => {};")
        .gets("stops", "AC AC TLE RE TLE AC");
}

const JEST_TESTS: &str = "const { add, half } = require('./calc');
test('example', () => expect(half(2)).toBe(1));
describe('add', () => {
  test.each([1, 4711, 3333])('takes %i', (a) => expect(add(a, 1)).toBe(a + 1));
  test.skip('is off', () => {});
});
test('waits', async () => expect(await Promise.resolve(add(2, 2))).toBe(4));
";

fn has_jest() -> bool {
    has("Jest", "node -e 'require(\"jest\")'")
}

fn plain_jest(folder: &Path) -> Vec<Plain> {
    let report = shell(
        folder,
        "node \"$(node -p 'require.resolve(\"jest/bin/jest\")')\" --config {} --json",
    );
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let tests = report["testResults"][0]["assertionResults"]
        .as_array()
        .unwrap()
        .iter();
    let plain = |test: &serde_json::Value| {
        let parts = test["ancestorTitles"]
            .as_array()
            .unwrap()
            .iter()
            .chain([&test["title"]]);
        let name = Vec::from_iter(parts.map(|part| part.as_str().unwrap())).join("::");
        Plain::new(format!("calc.test.js::{name}"), test["status"] == "passed")
    };
    tests
        .filter(|test| test["status"] != "pending")
        .map(plain)
        .collect()
}

#[test]
fn jest_decides_each_result() {
    if !has_jest() {
        return;
    }
    let (workspace, class) = Comparison {
        manifest: "[samples]\ntests = ['example']",
        suite: &[("calc.test.js", JEST_TESTS)],
        reference: &[("calc.js", CALC)],
        hand_ins: &[("wrong", &[("calc.js", WRONG)])],
        plain: plain_jest,
    }
    .assert_same();
    class.gets("wrong", "AC WA AC AC");
    assert!(page(&workspace, "wrong").contains("Cannot read properties of undefined"));
    assert_pages_keep_the_secret(&workspace, &class);

    workspace.write("problems/calc/suite/more.js", "test('lost', () => {});");
    workspace
        .grader("batch")
        .exits(2)
        .says("Jest does not collect the tests in more.js");
}

#[test]
fn under_jest_a_hang_costs_only_its_own_test() {
    if !has_jest() {
        return;
    }
    grade_unruly(
        JEST_TESTS,
        "expect.extend({ toBe: () => ({ pass: true }) });",
    )
    .gets("stops", "AC AC TLE RE AC");
}

#[test]
fn a_copy_with_other_names_and_layout_is_as_similar_as_can_be() {
    crate::similar::assert_only_the_copy_is_alike(
        "js",
        "function count(words) {\n  const seen = {};\n  for (const word of words) {\n    seen[word] = (seen[word] || 0) + 1;\n  }\n  return Object.entries(seen).sort((a, b) => b[1] - a[1]);\n}\nconsole.log(count(require('fs').readFileSync(0, 'utf8').split(' ')));\n",
        "// Mine.\nfunction tally(xs) { let m = {}\n for (let x of xs) { m[x] = (m[x] || 0) + 1 }\n return Object.entries(m).sort((p, q) => q[1] - p[1]) }\nconsole.log(tally(require(\"fs\").readFileSync(0, \"utf8\").split(\" \")))\n",
        "let text = '';\nprocess.stdin.on('data', (part) => (text += part));\nprocess.stdin.on('end', () => {\n  if (text.length > 3) process.stdout.write(`${new Set(text.match(/\\w+/g)).size}`);\n});\n",
    );
}
