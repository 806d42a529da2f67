//! A stated environment: it is installed from its lock file, and every program of the problem runs in it.

use std::{fs, io::Write};

use serde_json::Value;

use crate::{
    hand_ins::kit::{outcomes, zip},
    workspace::{Ran, Workspace, needs},
};

/// Adds a version of the package `adder`, whose `add` has this body.
fn publish(workspace: &Workspace, version: u32, body: &str) {
    let about = format!("adder-{version}.0.dist-info");
    let wheel = zip(&[
        (
            "adder.py".to_owned(),
            format!("def add(a, b): return {body}\n"),
        ),
        (
            format!("{about}/METADATA"),
            format!("Metadata-Version: 2.1\nName: adder\nVersion: {version}.0\n"),
        ),
        (
            format!("{about}/WHEEL"),
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".into(),
        ),
        (format!("{about}/RECORD"), String::new()),
    ]);
    workspace.write(&format!("wheels/adder-{version}.0-py3-none-any.whl"), wheel);
}

/// Runs the grader as on a machine that keeps its environments in `machine`, and finds packages only in `wheels/`.
fn grader_on(machine: &Workspace, workspace: &Workspace, arguments: &str) -> Ran {
    let mut command = workspace.command(arguments);
    command
        .env("XDG_CACHE_HOME", machine.path(""))
        .env("UV_OFFLINE", "1")
        .env("UV_FIND_LINKS", workspace.path("wheels"));
    command.output().unwrap().into()
}

const USES_ADDER: &str = "import adder\nprint(adder.add(*map(int, input().split())))";

#[test]
fn every_machine_gets_the_versions_of_the_lock_file() {
    needs!("uv", "python3");
    let workspace = Workspace::with_sum("environment = 'requirements.txt'");
    let [first, second] = [(); 2].map(|()| Workspace::new());
    publish(&workspace, 1, "a + b");
    workspace
        .write("problems/sum/requirements.txt", "\u{feff}adder\r\n")
        .write("submissions/a.py", USES_ADDER);
    let scores = |machine| {
        outcomes(
            &grader_on(machine, &workspace, "batch --json")
                .exits(0)
                .json(),
        )
    };
    assert_eq!(scores(&first), ["a 100"]);
    let lock = "problems/sum/requirements.lock.txt";
    assert!(workspace.read(lock).ends_with("\nadder==1.0\n"));

    publish(&workspace, 2, "a - b");
    assert_eq!(scores(&second), ["a 100"]);
    fs::remove_file(workspace.path(lock)).unwrap();
    assert_eq!(scores(&first), ["a 0"]);
    workspace.write("problems/sum/requirements.txt", "adder<2");
    assert_eq!(scores(&first), ["a 100"]);
}

#[test]
fn the_courses_environment_serves_each_problem_without_its_own_and_goes_to_gradescope() {
    needs!("uv", "python3");
    let (workspace, machine) = (Workspace::with_sum("checker = 'program'"), Workspace::new());
    publish(&workspace, 1, "a + b");
    workspace
        .write("course.toml", "environment = 'requirements.txt'")
        .write("requirements.txt", "adder")
        .write(
            "problems/sum/tools/checker.py",
            "import adder\nexit(42 if int(input()) == adder.add(1, 2) else 43)",
        )
        .case("total/tier1/a", "1 2\n", "3\n")
        .write("problems/total/problem.toml", "environment = 'none.txt'")
        .write("problems/total/none.txt", "")
        .write("submissions/a/sum.py", USES_ADDER)
        .write("submissions/a/total.py", format!("{USES_ADDER}\n# total"));
    let report = grader_on(&machine, &workspace, "batch --json")
        .exits(0)
        .json();
    assert_eq!(outcomes(&report), ["a 100", "a null"]);

    if cfg!(target_arch = "x86_64") {
        grader_on(
            &machine,
            &workspace,
            "export gradescope-autograder --problem sum",
        )
        .exits(0);
        let container = crate::autograder::unpacked(&workspace, "reports");
        publish(&workspace, 2, "a - b");
        container
            .set_mode("source/bin/uv", 0o755)
            .write("sum.py", USES_ADDER);
        let mut command = container.command("run ../../sum.py");
        command
            .current_dir(container.path("source/course"))
            .env(
                "PATH",
                format!("{}:/usr/bin:/bin", container.path("source/bin").display()),
            )
            .env("XDG_CACHE_HOME", container.path("cache"))
            .env("UV_OFFLINE", "1")
            .env("UV_FIND_LINKS", workspace.path("wheels"));
        Ran::from(command.output().unwrap())
            .exits(0)
            .says("100 / 100");
    }
}

#[test]
fn an_environment_that_cannot_be_installed_is_a_judge_error_with_the_tools_message() {
    needs!("uv", "python3");
    let (workspace, machine) = (
        Workspace::with_sum("environment = 'r.txt'"),
        Workspace::new(),
    );
    publish(&workspace, 1, "a + b");
    workspace
        .write("problems/sum/r.txt", "adder==7")
        .write("submissions/a.py", USES_ADDER);
    let ran = grader_on(&machine, &workspace, "batch --json").exits(3);
    let report = ran.says("uv could not install it").says("adder==7").json();
    assert_eq!(report["results"][0]["score"], Value::Null);
    assert!(!workspace.path("problems/sum/r.lock.txt").exists());
}

#[test]
#[ignore = "downloads packages from conda-forge"]
fn a_conda_environment_gives_commands_their_programs() {
    // Debian has no package of micromamba, so CI need not have it.
    if std::process::Command::new("micromamba")
        .arg("--version")
        .output()
        .is_err()
    {
        let _ = writeln!(
            std::io::stderr(),
            "skipped the conda environment: micromamba is not installed"
        );
        return;
    }
    let manifest = "environment = 'environment.yml'\nhand_in = ['sum.jq']\n[[test]]\nname = 'Sums'\n\
        run = 'command -v jq | grep environments && test $(echo [1,2] | jq -f sum.jq) = 3'";
    let (workspace, machine) = (
        crate::suites::with_suite(manifest, &[], &[("sum.jq", "add")]),
        Workspace::new(),
    );
    workspace
        .write(
            "problems/calc/environment.yml",
            "name: course\ndependencies: [jq]",
        )
        .write("submissions/a/sum.jq", ".[0] + .[1]")
        .write("submissions/b/sum.jq", "length");
    let report = grader_on(&machine, &workspace, "batch --json")
        .exits(0)
        .json();
    assert_eq!(outcomes(&report), ["a 100", "b 0"]);
    assert!(
        workspace
            .read("problems/calc/environment.lock.yml")
            .contains("- jq=")
    );
}
