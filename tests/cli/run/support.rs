//! What the tests of running, limits and the sandbox share.

use std::{
    os::unix::process::CommandExt,
    process::{Child, Command},
};

use serde_json::Value;

use crate::workspace::{GRADER, Ran, Workspace, cases};

pub const SUM_IN_C: &str = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";

/// A C program with the usual headers, and `body` as its `main`.
pub fn c_main(body: &str) -> String {
    let headers = [
        "fcntl",
        "pthread",
        "signal",
        "stdio",
        "stdlib",
        "string",
        "sys/resource",
        "time",
        "unistd",
    ];
    format!(
        "{}int main(void) {{ {body} }}\n",
        headers
            .map(|name| format!("#include <{name}.h>\n"))
            .concat()
    )
}

/// Writes `file`, grades it, and gives its one result.
#[track_caller]
pub fn grade(workspace: &Workspace, file: &str, source: impl AsRef<[u8]>, options: &str) -> Value {
    let mut command = workspace
        .write(file, source)
        .command(&format!("run --json --all-cases {options}"));
    only_result(command.arg("--").arg(file))
}

#[track_caller]
pub fn only_result(command: &mut Command) -> Value {
    Ran::from(command.output().unwrap()).json()["results"][0].take()
}

#[track_caller]
pub fn case<'r>(result: &'r Value, name: &str) -> &'r Value {
    cases(result)
        .into_iter()
        .find(|case| case["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {result}"))
}

#[track_caller]
pub fn assert_case(result: &Value, name: &str, verdict: &str, words: &str) {
    let case = case(result, name);
    assert!(
        case["verdict"] == verdict,
        "{verdict} expected: {case}\n{}\n{}",
        result["message"],
        result["compile_output"]
    );
    assert!(
        case["message"].as_str().unwrap_or_default().contains(words),
        "no `{words}` in {case}"
    );
}

#[track_caller]
pub fn assert_full_marks(result: &Value) {
    assert!(result["score"] == 100, "{result:#}");
}

/// For a program that needs what only namespaces give, on a machine that may lack them.
#[track_caller]
pub fn assert_full_marks_or_a_refusal(workspace: &Workspace, result: &Value) {
    let isolation = workspace.json("reports/report.json")["isolation"].take();
    if isolation.to_string().contains("namespaces") || !result["score"].is_null() {
        assert_full_marks(result);
    } else {
        assert_no_score(result, "allow user namespaces");
    }
}

#[track_caller]
pub fn assert_no_score(result: &Value, words: &str) {
    assert!(
        result["status"] == "error" && result["score"].is_null(),
        "{result:#}"
    );
    assert!(
        result["message"].as_str().unwrap().contains(words),
        "no `{words}` in {}",
        result["message"]
    );
}

/// The grader, started by a shell that first runs `set_up`.
pub fn after_shell(workspace: &Workspace, set_up: &str, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell
        .args([
            "-c",
            &format!("{set_up} && exec \"$0\" {arguments}"),
            GRADER,
        ])
        .current_dir(workspace.path(""));
    shell
}

/// Whose account a test uses.
#[derive(Clone, Copy, PartialEq)]
pub enum User {
    Current,
    /// `nobody` where the tests run as root, and else the current one.
    Ordinary,
}

impl User {
    fn other_id(self) -> Option<u32> {
        (self == Self::Ordinary && rustix::process::geteuid().is_root()).then_some(65534)
    }

    pub fn command(self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        if let Some(id) = self.other_id() {
            command
                .uid(id)
                .gid(id)
                .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        }
        command
    }

    /// Hands the workspace over, with a copy of the binary, whose own folder may be closed to this user.
    pub fn grader(self, workspace: &Workspace, arguments: &str) -> Command {
        let Some(id) = self.other_id() else {
            return workspace.command(arguments);
        };
        let script = format!("cp -u \"$0\" grader && chown -R {id}:{id} .");
        let handed = Command::new("sh")
            .args(["-c", &script, GRADER])
            .current_dir(workspace.path(""))
            .status();
        assert!(handed.unwrap().success());
        let mut command = self.command(workspace.path("grader"));
        command
            .args(arguments.split(' '))
            .current_dir(workspace.path(""));
        command
    }
}

/// A child that ends with the test, even a failed one.
pub struct Owned(pub Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
