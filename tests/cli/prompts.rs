//! Programs that prompt for their input, and cases that expect a text on standard error.

use std::process::Command;

use crate::{
    hand_ins::kit::{batch, outcomes},
    questions::asked,
    sandbox::machine::{Machine, on_each_machine},
    workspace::{Workspace, needs, verdicts},
};

const IN_PYTHON: &str =
    "a = int(input('First: '))\nb = int(input('And then? '))\nprint('Sum:', a + b)\n";
const IN_C: &str = "#include <stdio.h>\nint main() { int a, b; printf(\"a=\"); scanf(\"%d\", &a); \
    printf(\"b=\"); scanf(\"%d\", &b); printf(\"Sum: %d\\n\", a + b); }";

/// The problem `sum`, whose input is two lines.
fn with_prompts() -> Workspace {
    let workspace = Workspace::with_sum("prompts = true");
    workspace.case("sum/tier1/a", "1\n2\n", "Sum: 3\n");
    workspace
}

#[test]
fn any_prompt_is_free_and_all_else_is_compared() {
    needs!("python3", "javac", "g++", "node");
    let java = "public class Main { public static void main(String[] words) { var in = new java.util.Scanner(System.in); \
        System.out.print(\"a: \"); int a = in.nextInt(); System.out.print(\"b: \"); System.out.println(\"Sum: \" + (a + in.nextInt())); } }";
    let cpp = "#include <iostream>\nint main() { int a, b; std::cout << \"Two numbers: \"; std::cin >> a >> b; std::cout << \"Sum: \" << a + b; }";
    let node = "const lines = require('readline').createInterface({ input: process.stdin, output: process.stdout });\n\
        lines.question('a: ', (a) => lines.question('b: ', (b) => { console.log('Sum: ' + (+a + +b)); lines.close(); }));";
    let sleepy = format!("import time\ntime.sleep(0.1)\n{IN_PYTHON}input('Press Enter')");
    let workspace = with_prompts();
    let rows = [
        ("c.c", IN_C, "100"),
        ("cpp.cpp", cpp, "100"),
        ("editor.py", &format!("import readline\n{IN_PYTHON}"), "100"),
        (
            "endless.py",
            "while True:\n try: input('Again? ')\n except EOFError: pass",
            "0",
        ),
        (
            "eof.py",
            &sleepy.replace("input('Press Enter')", "import sys; sys.stdin.read()"),
            "100",
        ),
        (
            "extra.py",
            &IN_PYTHON.replace("'Sum:'", "'Not the Sum:'"),
            "0",
        ),
        ("java.java", java, "100"),
        ("node.js", node, "100"),
        (
            "piecewise.py",
            "print('Sum:', end=' ', flush=True)\nprint(int(input()) + int(input()))",
            "100",
        ),
        ("python.py", IN_PYTHON, "100"),
        (
            "whole.py",
            "print('Sum:', sum(map(int, open('/dev/stdin').read().split())))",
            "100",
        ),
    ];
    for (name, source, _) in rows {
        workspace.write(&format!("submissions/{name}"), source);
    }
    let expected =
        rows.map(|(name, _, score)| format!("{} {score}", name.split('.').next().unwrap()));
    assert_eq!(outcomes(&batch(&workspace, "")), expected);
}

#[test]
fn a_pause_or_an_unflushed_prompt_is_no_silent_zero() {
    needs!("python3");
    let workspace = with_prompts();
    let late = "import sys\ndef ask():\n print('n? ', end='')\n return int(sys.stdin.readline())\nprint('Sum:', ask() + ask())\n";
    for (name, source) in [
        (
            "getchar.c",
            &*IN_C.replace("\\n\", a + b);", "\", a + b); getchar(); getchar();"),
        ),
        ("late.py", late),
        ("line.c", &IN_C.replace("=\")", "=\\n\")")),
        ("pause.py", &format!("{IN_PYTHON}input('Press Enter')")),
        ("wrong.py", &late.replace('+', "-")),
    ] {
        workspace.write(&format!("submissions/{name}"), source);
    }
    let outcomes = outcomes(&batch(&workspace, ""));
    assert_eq!([&outcomes[0], &outcomes[4]], ["getchar 100", "wrong 0"]);
    assert_eq!(
        asked(&workspace),
        "late unclear-results, line problem-setting, pause unclear-results"
    );
    workspace
        .grader("run submissions/pause.py")
        .says("Press Enter to exit");
    workspace
        .write("problems/sum/solutions/reference.c", IN_C)
        .grader("batch --explain")
        .says("sum has no generator");
}

on_each_machine!(many_lines_and_a_long_one_arrive_whole);
fn many_lines_and_a_long_one_arrive_whole(machine: Machine) {
    let workspace = Workspace::with_sum("prompts = true");
    let input = "1\n".repeat(300) + &"1 ".repeat(5000);
    let source = "#include <stdio.h>\nint main() { int a, sum = 0; freopen(\"/dev/stdin\", \"r\", stdin); while (sum < 300 && printf(\"? \"), scanf(\"%d\", &a) == 1) sum += a; printf(\"%d\", sum); }";
    workspace
        .case("sum/tier1/a", input, "5300\n")
        .write("sum.c", source);
    assert_eq!(verdicts(&machine.grade(&workspace, "sum.c", "")), ["AC"]);
}

#[test]
fn a_case_may_expect_a_text_on_standard_error() {
    needs!("python3");
    let workspace = with_prompts();
    workspace.write("problems/sum/tier1/a.toml", "stderr = 'done'");
    for (student, text) in [("right", "done"), ("silent", ""), ("wrong", "gone")] {
        let source = format!("import sys\n{IN_PYTHON}print({text:?}, file=sys.stderr)");
        workspace.write(&format!("submissions/{student}.py"), source);
    }
    assert_eq!(
        outcomes(&batch(&workspace, "")),
        ["right 100", "silent 0", "wrong 0"]
    );
    workspace.grader("show wrong").says("standard error");
}

#[test]
fn generate_stress_and_the_self_check_leave_the_prompts_out() {
    needs!("python3");
    let workspace = Workspace::new();
    let generator = "import sys\nprint(int(sys.argv[1]) % 50)\nprint(int(sys.argv[2]))";
    workspace
        .write("problems/sum/problem.toml", "prompts = true")
        .write("problems/sum/solutions/reference.c", IN_C)
        .write("problems/sum/tools/generator.py", generator)
        .write("problems/sum/samples/a.in", "1\n2\n")
        .write("problems/sum/tier1/a.in", "70\n70\n");
    workspace.grader("generate").exits(0);
    assert_eq!(workspace.read("problems/sum/tier1/a.ans"), "Sum: 140\n");

    workspace
        .write("right.py", IN_PYTHON)
        .write("wrong.py", IN_PYTHON.replace('+', "*"));
    workspace.grader("stress right.py --budget 1").exits(0);
    workspace
        .grader("stress wrong.py --budget 5")
        .exits(1)
        .never_says("And then");

    workspace.grader("handout sum python --out out").exits(0);
    for (source, passes) in [("right.py", true), ("wrong.py", false)] {
        workspace.write("out/solution.py", workspace.read(source));
        let check = Command::new("python3")
            .arg("check.py")
            .current_dir(workspace.path("out"))
            .output();
        assert_eq!(check.unwrap().status.success(), passes);
    }
}
