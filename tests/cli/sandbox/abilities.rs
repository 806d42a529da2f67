//! A program that uses an ordinary machine prints in the sandbox what it prints without, or gets no score.

use std::{fs::File, process::Command};

use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};

use super::machine::{Machine, on_each_machine};
use crate::{
    run::support::{assert_full_marks, assert_no_score, c_main, case, grade},
    suites::with_suite,
    workspace::{Workspace, has},
};

/// The steps of `abilities.c` that every kind of confinement gives, and those that need namespaces.
const EVERYWHERE: &str = "write write write describe chmod utime truncate fallocate link symlink rename unlink sendfile \
    copy_file_range lock list script program signal user proc software";
const WITH_NAMESPACES: [&str; 7] = ["tmp", "shm", "tcp", "udp", "unix", "terminal", "segment"];

/// What a program prints for an input, in a new account with no sandbox.
fn plainly(program: &[&str], input: &str) -> Vec<u8> {
    let account = Workspace::new();
    for folder in ["work", "home", "tmp"] {
        std::fs::create_dir(account.path(folder)).unwrap();
    }
    let output = Command::new(program[0])
        .args(&program[1..])
        .env_clear()
        .envs([("PATH", "/usr/bin:/bin"), ("LANG", "C.UTF-8")])
        .envs([
            ("HOME", account.path("home")),
            ("TMPDIR", account.path("tmp")),
        ])
        .current_dir(account.path("work"))
        .stdin(File::open(account.write("input", input).path("input")).unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{input}: {output:?}");
    output.stdout
}

on_each_machine!(seeded_steps_come_out_as_on_a_plain_machine);
fn seeded_steps_come_out_as_on_a_plain_machine(machine: Machine) {
    let workspace = Workspace::new();
    workspace
        .write("steps.c", include_str!("abilities.c"))
        .write("problems/steps/problem.toml", "time_limit = 10");
    let mut compiler = Command::new("cc");
    assert!(
        compiler
            .args(["-w", "-o", "plain", "steps.c"])
            .current_dir(workspace.path(""))
            .status()
            .unwrap()
            .success()
    );
    let program = workspace.path("plain").display().to_string();

    let step = (
        select(Vec::from_iter(EVERYWHERE.split_whitespace())),
        0..12,
        0..200,
    );
    let steps = prop::collection::vec(
        step.prop_map(|(name, a, b)| format!("{name} {a} {b}\n")),
        25,
    );
    let mut seeded = TestRunner::deterministic();
    let specials = [""; 14].into_iter().chain(WITH_NAMESPACES);
    let names = Vec::from_iter(specials.enumerate().map(|(index, special)| {
        let mut input = steps.new_tree(&mut seeded).unwrap().current();
        if !special.is_empty() {
            input.insert(index, format!("{special} 1 {index}\n"));
        }
        let (name, input) = (format!("{index}{special}"), input.concat());
        workspace.case(
            &format!("steps/tier1/{name}"),
            &input,
            plainly(&[&program], &input),
        );
        (name, special)
    }));
    let result = machine.grade(&workspace, "steps.c", "");
    for (name, special) in names {
        let case = case(&result, &name);
        let is_excused = case["verdict"] == "JE"
            && case["message"]
                .to_string()
                .contains("allow user namespaces");
        assert!(
            case["verdict"] == "AC"
                || is_excused && !special.is_empty() && !machine.has_namespaces(),
            "{case:#}"
        );
    }
    assert_eq!(result["score"].is_null(), !machine.has_namespaces());
}

on_each_machine!(pythons_library_works_as_on_a_plain_machine);
fn pythons_library_works_as_on_a_plain_machine(machine: Machine) {
    if !has("the system's Python", "test -x /usr/bin/python3") {
        return;
    }
    let everywhere = r#"
import getpass, logging, os, pathlib, shutil, sqlite3, subprocess, sys, tempfile
logging.basicConfig(filename=pathlib.Path(__file__).parent / "debug.log")
with tempfile.TemporaryDirectory() as folder:
    sqlite3.connect(folder + "/data").execute("create table t(a)")
    shutil.copytree(folder, "copy")
    os.replace(shutil.copy("copy/data", pathlib.Path.home()), "moved")
print(os.path.getsize("moved"), os.listdir(tempfile.gettempdir()), bool(getpass.getuser()))
print(subprocess.run([sys.executable, "-c", "print(input() * 2)"], input=input(), text=True, capture_output=True).stdout)
"#;
    let with_namespaces = r#"
import http.server, multiprocessing, threading, urllib.request
server = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
open("page", "w").write("served")
print(urllib.request.urlopen(f"http://localhost:{server.server_port}/page").read())
with multiprocessing.Manager() as manager:
    print(manager.list(multiprocessing.Pool(2).map(abs, [-1, -2])))
"#;
    for (program, is_given) in [
        (everywhere, true),
        (with_namespaces, machine.has_namespaces()),
    ] {
        let workspace = Workspace::with_sum("time_limit = 10");
        let plain = Workspace::new();
        let path = plain
            .write("sum.py", program)
            .path("sum.py")
            .display()
            .to_string();
        workspace.case(
            "sum/tier1/a",
            "ab",
            plainly(&["/usr/bin/python3", &path], "ab"),
        );
        let result = machine.grade(workspace.write("sum.py", program), "sum.py", "");
        match is_given {
            true => assert_full_marks(&result),
            false => assert_no_score(&result, "bind 127.0.0.1:0"),
        }
    }
}

on_each_machine!(a_build_finds_itself_by_the_path_that_it_recorded);
fn a_build_finds_itself_by_the_path_that_it_recorded(machine: Machine) {
    let manifest = r#"[suite]
build = ['cc -shared -fPIC calc.c -o libcalc.so && cc test.c -L. -lcalc -Wl,-rpath,$PWD -o test && echo $PWD/test > where']
run = ["sh", "where"]
results = "tap""#;
    let test = "int add(int, int), puts(const char *);\nint main(void) { puts(add(1, 2) == 3 ? \"ok - adds\" : \"not ok - adds\"); }";
    let calc = "int add(int a, int b) { return a + b; }\n";
    let workspace = with_suite(manifest, &[("test.c", test)], &[("calc.c", calc)]);
    workspace.write("calc.c", calc);
    // The second grader has the build from the cache, and launchers of its own.
    for limit in [2, 3] {
        workspace.write(
            "problems/calc/problem.toml",
            format!("time_limit = {limit}\n{manifest}"),
        );
        assert_full_marks(&machine.grade(&workspace, "calc.c", ""));
    }
}

#[test]
fn a_program_that_forks_or_reopens_its_output_gets_pipes() {
    let workspace = Workspace::with_sum("");
    workspace
        .case("sum/tier1/a", "a\nb\nc\n", "a\nb\nc\n")
        .case(
            "sum/tier1/long",
            "line\n".repeat(600_000),
            "line\n".repeat(600_000),
        );
    let shell = r#"char line[9]; for (int n = 0; fgets(line, 9, stdin); n++) {
        fputs(line, stdout); if (n < 3) { fflush(stdout); if (!fork()) exit(1); wait(0); } }"#;
    let reopens = r#"char line[9]; fputs(fgets(line, 9, stdin), stdout); fflush(stdout);
        for (FILE *out = fopen("/dev/stdout", "w"); fgets(line, 9, stdin);) fputs(line, out);"#;
    for body in [shell, reopens] {
        assert_full_marks(&grade(&workspace, "sum.c", c_main(body), ""));
    }
}

on_each_machine!(java_starts_a_second_jvm_and_finds_it);
fn java_starts_a_second_jvm_and_finds_it(machine: Machine) {
    if !has("the system's Java", "test -x /usr/bin/javac") {
        return;
    }
    let main = r#"public class Main { public static void main(String[] a) throws Exception {
        java.nio.file.Files.getFileStore(java.nio.file.Path.of("."));
        Process child = new ProcessBuilder("java", "-cp", System.getProperty("java.class.path"), "Worker").start();
        long children = ProcessHandle.current().children().count() + new java.io.File("/usr").list().length * 0;
        child.getOutputStream().close();
        System.out.println(children + child.waitFor()); } }"#;
    let worker = "public class Worker { public static void main(String[] a) throws Exception { System.in.read(); System.exit(2); } }";
    let workspace = Workspace::with_sum("time_limit = 20");
    workspace
        .write("work/Main.java", main)
        .write("work/Worker.java", worker);
    assert_full_marks(&machine.grade(&workspace, "work", ""));
}
