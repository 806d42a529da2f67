//! A Python case that is forked is judged, confined and measured as one that is started anew.

use std::process::Command;

use serde_json::Value;

use crate::{
    shared_jvm::same_in_both_modes,
    workspace::{Workspace, cases, needs, result, verdicts},
};

fn with_echo(manifest: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("problems/echo/problem.toml", manifest);
    for n in 0..3 {
        let line = format!("{n}\n");
        workspace.case(&format!("echo/tier1/{n}"), &line, &line);
    }
    workspace
}

fn told(workspace: &Workspace, options: &str) -> Value {
    let command = format!("run echo.py --json --all-cases {options}");
    let report = workspace.grader(&command).json();
    cases(&report["results"][0])[0].clone()
}

#[test]
fn a_program_cannot_tell_but_by_its_command_line() {
    needs!("python3");
    let workspace = with_echo("");
    let program = r#"
import os, sys
modules = sorted(set(sys.modules) - {"driver"})
import gc, resource, signal
def is_open(number):
    try:
        return bool(os.fstat(number))
    except OSError:
        return False
streams = [(s.encoding, s.errors, s.line_buffering, s.seekable(), s.tell()) for s in (sys.stdin, sys.stdout)]
limits = [resource.getrlimit(getattr(resource, name)) for name in dir(resource) if name.startswith("RLIMIT_")]
facts = [modules, sys.path, sys.argv, sys.flags, dict(os.environ), os.getcwd(), streams, limits, gc.isenabled(), hash("a"),
    list(filter(is_open, range(64))), os.getpgrp() == os.getpid(), signal.pthread_sigmask(signal.SIG_BLOCK, [])]
import zlib
print([zlib.crc32(repr(fact).encode()) for fact in facts], file=sys.stderr)
print("-c" in getattr(sys, "orig_argv", ["-c"] * ("driver" in dir(sys.modules["__main__"]))))
"#;
    workspace.write("echo.py", program);
    let (forked, anew) = (told(&workspace, ""), told(&workspace, "--strict-isolation"));
    assert!(anew["debug"].as_str().unwrap().starts_with('['), "{anew}");
    assert_eq!(forked["debug"], anew["debug"]);
    let was_forked = |case: &Value| case["message"].as_str().unwrap().contains("True");
    assert!(was_forked(&forked), "{forked}");
    assert!(!was_forked(&anew));
}

#[test]
fn every_ending_is_judged_the_same() {
    needs!("python3");
    let workspace = with_echo("time_limit = 0.4\nmemory_limit = 128\noutput_limit = 1\n");
    let students = [
        (
            "counts-its-cases",
            "import builtins\nprint(getattr(builtins, 'seen', 0))\nbuiltins.seen = getattr(builtins, 'seen', 0) + 1",
            ["AC", "WA", "WA"],
        ),
        (
            "needs-other-numbers-each-time",
            "import random\nprint(input() if random.random() != random.Random(0).random() else '')",
            ["AC"; 3],
        ),
        (
            "opens-its-streams",
            "open(1, 'w').write(open('/dev/stdin').read())",
            ["AC"; 3],
        ),
        (
            "prints-as-it-exits",
            "import atexit\natexit.register(print, input())",
            ["AC"; 3],
        ),
        (
            "prints-from-a-thread",
            "import threading\nthreading.Timer(0.02, print, [input()]).start()",
            ["AC"; 3],
        ),
        (
            "recurses",
            "def down(n):\n    return n and down(n - 1)\nprint(int(input()) + down(30000))",
            ["AC"; 3],
        ),
        (
            "sets-a-tight-recursion-limit",
            "import sys\nsys.setrecursionlimit(1003)\ndef down(n):\n    return n and down(n - 1)\nn = int(input())\nprint(n + down(1000 + 50 * n) + sys.getrecursionlimit() - 1003)",
            ["AC", "RE", "RE"],
        ),
        (
            "has-a-hook-for-errors",
            "import sys\nn = int(input())\nsys.excepthook = lambda *_: (__builtins__.print(n), n < 2 and sys.exit())\n1 // 0",
            ["AC", "AC", "RE"],
        ),
        (
            "exits",
            "n = int(input())\nprint(n)\nraise SystemExit(n)",
            ["AC", "RE", "RE"],
        ),
        (
            "crashes",
            "import os\nn = int(input())\nprint(n if n < 1 else 1 // 0 if n < 2 else os.abort())",
            ["AC", "RE", "RE"],
        ),
        (
            "floods",
            "import os\nn = int(input())\nos.write(1, b'%d' % n if n < 2 else b'a' * 2000000)",
            ["AC", "AC", "OLE"],
        ),
        (
            "spins",
            "def spin(n):\n    while n == 2: pass\n    return n\nprint(spin(int(input())))",
            ["AC", "AC", "TLE"],
        ),
        (
            "sleeps",
            "import time\nn = int(input())\ntime.sleep(9 * (n == 2))\nprint(n)",
            ["AC", "AC", "TLE"],
        ),
    ];
    for (student, program, _) in students {
        workspace.write(&format!("submissions/{student}.py"), program);
    }
    // The parent has imported these. One that this Python loads as it starts, as a .pth file can
    // have it do, is not the student's in a plain run either.
    let is_left_to_programs = |name: &&str| {
        let ask = format!("import sys; sys.exit('{name}' in sys.modules)");
        let asked = Command::new("python3").args(["-c", &ask]).status();
        asked.unwrap().success()
    };
    let mut own = "line = input()\n".to_owned();
    for name in ["ctypes", "struct"].into_iter().filter(is_left_to_programs) {
        workspace.write(&format!("submissions/own/{name}.py"), "MORE = ''");
        own += &format!("import {name}\nline += {name}.MORE\n");
    }
    workspace.write("submissions/own/echo.py", own + "print(line)");
    let report = same_in_both_modes(|options| workspace.grader(&format!("batch {options}")));
    for (student, _, expected) in students.into_iter().chain([("own", "", ["AC"; 3])]) {
        let found = verdicts(result(&report, student, "echo"));
        assert_eq!(found, expected, "{student}");
    }
}

#[test]
fn a_fork_is_charged_the_interpreters_start_and_size() {
    needs!("python3");
    let workspace = with_echo("memory_limit = 48\n");
    workspace.write(
        "echo.py",
        "import sys, time\nprint(time.process_time(), file=sys.stderr)\nprint(input())",
    );
    let case = told(&workspace, "");
    let own: f64 = case["debug"].as_str().unwrap().trim().parse().unwrap();
    let charged = case["time_ms"].as_f64().unwrap() / 1000.0;
    // A fork's own clock starts at the fork, and no interpreter starts in 3 ms.
    assert!(charged > own + 0.003, "{case}");

    // With the interpreter itself, this is just over the limit.
    workspace.write("echo.py", "held = b'a' * (42 << 20)\nprint(input())");
    for options in ["", "--strict-isolation"] {
        assert_eq!(told(&workspace, options)["verdict"], "MLE");
    }
}

#[test]
fn every_answer_of_a_fork_arrives_however_long_or_abruptly_it_ends() {
    needs!("python3");
    let workspace = Workspace::new();
    let manifest = "[interface]\nclass = \"Echo\"\nmethods = [\"String echo(int n)\"]\n";
    workspace.write("problems/echo/problem.toml", manifest);
    for (name, length, calls) in [("long", 100, 3000), ("many", 9, 21000), ("short", 2, 3)] {
        let (input, answer) = (
            format!("echo {length}\n"),
            format!("{:?}\n", "a".repeat(length)),
        );
        workspace.case(
            &format!("echo/tier1/{name}"),
            input.repeat(calls),
            answer.repeat(calls),
        );
    }
    let echo = "import os\nclass Echo:\n    calls = 0\n    def echo(self, n):\n        self.calls += 1\n        if self.calls == LAST: os._exit(0)\n        return 'a' * n\n";
    workspace
        .write("submissions/right.py", echo.replace("LAST", "0"))
        .write("submissions/leaves.py", echo.replace("LAST", "2500"));
    let report = same_in_both_modes(|options| workspace.grader(&format!("batch {options}")));
    assert_eq!(verdicts(result(&report, "right", "echo")), ["AC"; 3]);
    let left = cases(result(&report, "leaves", "echo"))[0]["message"].to_string();
    assert!(left.contains("input line 2500: echo 100"), "{left}");
}

#[test]
fn a_suite_starts_with_the_staffs_libraries_and_nothing_of_another_students() {
    use crate::suites::{Class, hand_in, with_suite};
    needs!("python3");
    let test = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_add(self): self.assertEqual(calc.add(1, 2), 3)\n";
    let reference = "import colorsys\ndef add(a, b): return a + b\n";
    let workspace = with_suite("", &[("test_calc.py", test)], &[("calc.py", reference)]);
    for student in ["a", "b", "c"] {
        let marks = format!(
            "import sys\nloaded = sys.modules['colorsys']\nassert not hasattr(loaded, 'by')\nloaded.by = '{student}'\nadd = lambda a, b: a + b\n"
        );
        hand_in(&workspace, student, &[("calc.py", &marks)]);
    }
    let own = [
        ("calc.py", "from colorsys import add\n"),
        ("colorsys.py", "def add(a, b): return b + a\n"),
    ];
    hand_in(&workspace, "namesake", &own);
    let class = Class::of(&workspace);
    for student in ["a", "b", "c", "namesake"] {
        class.scores(student, 100);
    }
}
