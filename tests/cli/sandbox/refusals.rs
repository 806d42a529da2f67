//! A refusal is never the student's fault, and the staff see what was refused.

use serde_json::Value;

use super::machine::{LANDLOCK, Machine, NAMESPACES, forbid_listeners, on_each_machine, without};
use crate::{
    run::support::{assert_case, assert_full_marks, c_main, case},
    suites::{Class, hand_in, page, with_suite},
    workspace::{Ran, Workspace, has},
};

on_each_machine!(only_what_an_offline_machine_allows_excuses_a_failure);
fn only_what_an_offline_machine_allows_excuses_a_failure(machine: Machine) {
    let workspace = Workspace::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (answer, port) = (
        workspace.path("problems/sum/tier1/answer.ans"),
        listener.local_addr().unwrap().port(),
    );
    let source = c_main(&format!(
        r#"int way = getchar();
           struct sockaddr_in address = {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}};
           if (way == 'a') return !fopen({answer:?}, "r");
           if (way == 's') return !!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address);
           if (way == 'p') bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&(struct sockaddr_in){{AF_INET}}, sizeof address);
           if (way == 'f' || way == 'r') fopen("/tmp/grader-test-log", "w");
           if (way == 'h') while (bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address)) sleep(1);
           puts(way == 'r' || way == 'h' ? "3" : "0");"#
    ));
    workspace
        .write("problems/sum/problem.toml", "time_limit = 0.3")
        .write("sum.c", format!("#include <arpa/inet.h>\n{source}"));
    for way in [
        "answer", "service", "wrong", "probes", "fails", "recovers", "hangs",
    ] {
        workspace.case(&format!("sum/tier1/{way}"), way, "3");
    }
    let result = machine.grade(&workspace, "sum.c", "");
    for (way, verdict) in [
        ("answer", "RE"),
        ("service", "RE"),
        ("wrong", "WA"),
        ("probes", "WA"),
        ("recovers", "AC"),
    ] {
        assert_case(&result, way, verdict, "");
    }
    if machine.has_namespaces() {
        assert_case(&result, "fails", "WA", "");
        assert_case(&result, "hangs", "AC", "");
    } else {
        assert_case(
            &result,
            "fails",
            "JE",
            "refused writing /tmp/grader-test-log, which an ordinary machine allows; allow user namespaces",
        );
        assert_case(
            &result,
            "hangs",
            "JE",
            &format!("refused bind 127.0.0.1:{port}"),
        );
        assert_eq!(result["score"], Value::Null);
    }
    if machine.isolation != "separate users" {
        assert_eq!(
            case(&result, "answer")["refused"][0],
            format!("reading {}", answer.display())
        );
    }
}

#[test]
fn where_calls_are_unseen_a_denial_on_either_stream_excuses_a_failure() {
    Machine::CONTAINER.run(|machine| {
        forbid_listeners();
        let source = c_main(
            r#"int way = getchar();
               struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
               if (way != 'w' && bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address))
                   fprintf(way == 'o' ? stdout : stderr, "cannot listen: %m\n");
               else puts(way == 'w' ? "0" : "3");"#,
        );
        let workspace = Workspace::new();
        workspace.write("sum.c", format!("#include <arpa/inet.h>\n{source}"));
        for way in ["output", "error", "wrong"] {
            workspace.case(&format!("sum/tier1/{way}"), way, "3");
        }
        let result = machine.grade(&workspace, "sum.c", "");
        assert_case(&result, "error", "JE", "cannot listen");
        assert_case(&result, "output", "JE", "cannot listen");
        assert_case(&result, "wrong", "WA", "");
    });
}

on_each_machine!(doctor_says_what_a_run_has);
fn doctor_says_what_a_run_has(machine: Machine) {
    let workspace = Workspace::new();
    let doctor = |arguments| {
        Ran::from(
            machine
                .user
                .grader(&workspace, arguments)
                .env("PATH", "/none")
                .output()
                .unwrap(),
        )
    };
    let health = doctor("doctor --json").json();
    let is_given = |name: &str| {
        let mut features = health["features"].as_array().unwrap().iter();
        features.find(|feature| feature["name"] == name).unwrap()["is_given"] == true
    };
    assert!(is_given("child processes"));
    assert_eq!(
        [is_given("loopback"), is_given("its own /tmp and /dev/shm")],
        [machine.has_namespaces(); 2]
    );
    assert_eq!(
        doctor("doctor").stdout.contains("allow user namespaces"),
        !machine.has_namespaces()
    );
}

#[test]
fn the_staff_see_which_file_their_own_toolchain_lacks() {
    let (workspace, tool) = (Workspace::with_sum(""), Workspace::new());
    let (settings, folder) = (tool.write("settings", "").path("settings"), tool.path(""));
    // It fails without a word.
    let language = format!(
        "extensions = ['sh']\nrun = ['sh', '-c', 'cat {settings:?} 2>/dev/null && sh $0', '{{main}}']\n"
    );
    workspace
        .write("languages/sh.toml", &language)
        .write("submissions/b0429.sh", "echo 3");
    let refusal = format!("reading {}", settings.display());
    workspace
        .grader("run submissions/b0429.sh")
        .says(&format!("the sandbox refused {refusal}"));
    workspace.grader("batch").exits(0);
    assert!(workspace.read("reports/index.html").contains(&refusal));
    assert!(!page(&workspace, "b0429").contains("settings"));

    workspace.append(
        "languages/sh.toml",
        "[self_test]\nfile = 'a.sh'\nsource = 'cat'",
    );
    workspace
        .grader("run submissions/b0429.sh")
        .exits(3)
        .says("self-test")
        .says(&refusal);

    workspace
        .write("languages/sh.toml", language)
        .write("problems/sum/problem.toml", format!("read = [{folder:?}]"));
    assert_full_marks(&workspace.grader("run submissions/b0429.sh --json").json()["results"][0]);
    workspace.write(
        "problems/sum/problem.toml",
        format!("read = [{:?}]", workspace.path("")),
    );
    workspace
        .grader("run submissions/b0429.sh")
        .exits(3)
        .says("holds the course");
}

#[test]
fn a_reference_that_fails_tells_what_it_was_refused() {
    let tool = Workspace::new();
    let settings = tool.write("settings", "").path("settings");
    let check = format!("cat {settings:?} 2>/dev/null || printf 'not '\necho ok 1 - works\n");
    let manifest = "[suite]\nrun = ['sh', 'check']\nresults = 'tap'";
    let workspace = with_suite(manifest, &[("check", &check)], &[("calc.c", "int one;")]);
    workspace.grader("run").exits(2).says(&format!(
        "the sandbox refused: reading {}",
        settings.display()
    ));
}

#[test]
fn in_a_suite_a_refusal_costs_the_score_and_never_a_test() {
    if !has("the system's Python", "test -x /usr/bin/python3") {
        return;
    }
    let tests = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_1(self): self.assertEqual(calc.add(1, 1), 2)\n    def test_2(self): self.assertEqual(calc.add(2, 2), 4)\n";
    let calc = |body: &str| format!("def add(a, b):\n    {body}\n    return a + b\n");
    let (logs, right) = ("open('/tmp/grader-test-log', 'w')", calc("pass"));
    let workspace = with_suite("", &[("test_calc.py", tests)], &[("calc.py", &right)]);
    hand_in(
        &workspace,
        "late",
        &[("calc.py", &calc(&format!("a < 2 or {logs}")))],
    );
    hand_in(
        &workspace,
        "early",
        &[("calc.py", &format!("{logs}\n{right}"))],
    );
    hand_in(&workspace, "wrong", &[("calc.py", &calc("b = 1"))]);
    let lacking: &[i64] = if rustix::process::geteuid().is_root() {
        &[NAMESPACES, LANDLOCK]
    } else {
        &[NAMESPACES]
    };
    without(lacking, || {
        let class = Class(
            workspace
                .grader_with(("PATH", "/usr/bin:/bin"), "batch --json")
                .exits(3)
                .json(),
        );
        class
            .gets("late", "AC JE")
            .gets("early", "JE JE")
            .gets("wrong", "AC WA");
        class.scores("late", Value::Null).tells(
            "early",
            "test_1",
            "message",
            "writing /tmp/grader-test-log",
        );
    });
}
