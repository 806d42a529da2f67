//! The limits hold for all of a run's processes together, and none of them outlives it.

use std::fs;

use super::machine::{Machine, on_each_machine};
use crate::{
    run::support::{assert_case, assert_no_score, c_main, grade},
    workspace::Workspace,
};

/// Each with its verdict and a part of its message.
const ROWS: [(&str, &str, &str, &str); 18] = [
    (
        "answers-in-an-orphan",
        "if (fork()) return 0; usleep(50000);",
        "AC",
        "",
    ),
    (
        "answers-too-late-in-an-orphan",
        "if (fork()) return 0; sleep(3);",
        "WA",
        "",
    ),
    (
        "writes-one-large-file",
        "if (ftruncate(creat(\"disk\", 0600), 100 << 20)) return 1;",
        "AC",
        "",
    ),
    (
        "waits-for-a-spinner",
        "if (!fork()) for (;;); wait(0);",
        "TLE",
        "",
    ),
    (
        "spins-in-an-orphan",
        "if (!fork()) { setsid(); if (fork()) _exit(0); for (;;); } pause();",
        "TLE",
        "",
    ),
    (
        "spins-in-turns",
        "for (int i = 0; i < 12; i++) { if (!fork()) spin(150); wait(0); }",
        "TLE",
        "",
    ),
    (
        "spins-in-children-that-nobody-waits-for",
        "signal(SIGCHLD, SIG_IGN); for (int i = 0; i < 20; i++) { if (!fork()) spin(100); wait(0); }",
        "TLE",
        "",
    ),
    (
        "holds-memory-in-children",
        "for (int i = 0; i < 4; i++) if (!fork()) { setsid(); hold(30); pause(); } pause();",
        "MLE",
        "",
    ),
    (
        "shares-memory-with-children",
        "hold(45); for (int i = 0; i < 4; i++) if (!fork()) pause(); usleep(100000);",
        "AC",
        "",
    ),
    (
        "shares-memory-by-vfork",
        "hold(45); if (!vfork()) { usleep(100000); _exit(0); }",
        "AC",
        "",
    ),
    (
        "prints-in-children",
        "for (int i = 0; i < 3; i++) { if (!fork()) { write(1, block, sizeof block); _exit(0); } wait(0); }",
        "OLE",
        "printed",
    ),
    ("writes-a-little", "fill(3, \".\", 0);", "AC", ""),
    (
        "writes-in-several-places",
        "if (!fork()) { fill(150, getenv(\"HOME\"), 0); _exit(0); } wait(0); fill(150, getenv(\"TMPDIR\"), 0);",
        "OLE",
        "256 MiB of files",
    ),
    (
        "writes-deleted-files",
        "fill(300, \".\", 1); pause();",
        "OLE",
        "256 MiB of files",
    ),
    (
        "starts-many",
        "for (int i = 0; i < 200; i++) if (!fork()) pause();",
        "AC",
        "",
    ),
    (
        "starts-too-many",
        "for (int i = 0; i < 400; i++) if (!fork()) { setsid(); pause(); } pause();",
        "RE",
        "more than 256",
    ),
    (
        "leaves-a-daemon",
        "if (!fork()) { setsid(); if (fork()) _exit(0); pause(); } wait(0);",
        "AC",
        "",
    ),
    (
        "leaves-one-that-keeps-moving",
        "if (!fork()) for (int i = 0; i < 100000; i++) { if (fork()) _exit(0); setsid(); usleep(100); } usleep(5000);",
        "AC",
        "",
    ),
];

const HELPERS: &str = r#"
static char block[1 << 20];
static void spin(int millis) { while (clock() < millis * 1000L); _exit(0); }
static void hold(int mib) { volatile char *held = malloc(mib << 20); for (int i = 0; i < mib << 20; i += 4096) held[i] = 1; }
static void fill(int mib, const char *folder, int is_deleted) {
    for (char name[4096]; mib--;) {
        sprintf(name, "%s/%d", folder, mib);
        if (posix_fallocate(creat(name, 0600), 0, sizeof block) || is_deleted && unlink(name)) exit(1);
    }
}
"#;

fn count_processes(name: &str) -> usize {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let names = processes.flat_map(|process| fs::read_to_string(process.path().join("comm")));
    names.filter(|own| own.trim() == name).count()
}

on_each_machine!(limits_hold_for_all_processes_together);
fn limits_hold_for_all_processes_together(machine: Machine) {
    let workspace = Workspace::new();
    workspace.write(
        "problems/sum/problem.toml",
        "time_limit = 1\nmemory_limit = 80\noutput_limit = 2",
    );
    let name = workspace
        .path("")
        .file_name()
        .unwrap()
        .display()
        .to_string();
    let mut body = format!("char row[99]; scanf(\"%98s\", row); prctl(PR_SET_NAME, {name:?});");
    for (row, code, ..) in ROWS {
        workspace.case(&format!("sum/tier1/{row}"), row, "3");
        body += &format!("if (!strcmp(row, {row:?})) {{ {code} }}\n");
    }
    let source = c_main(&(body + "puts(\"3\");"));
    let source = source.replace(
        "int main",
        &format!("#include <sys/prctl.h>\n#include <sys/wait.h>\n{HELPERS}int main"),
    );
    let result = machine.grade(workspace.write("sum.c", source), "sum.c", "");
    for (row, _, verdict, words) in ROWS {
        assert_case(&result, row, verdict, words);
    }
    assert_eq!(count_processes(&name), 0);
}

on_each_machine!(a_program_cannot_pass_its_death_off_as_the_machines);
fn a_program_cannot_pass_its_death_off_as_the_machines(machine: Machine) {
    let workspace = Workspace::new();
    workspace.write("problems/sum/problem.toml", "time_limit = 5");
    let ways = ["raise", "child", "limit"];
    for way in ways {
        workspace.case(&format!("sum/tier1/{way}"), way, "3");
    }
    let source = c_main(
        "int way = getchar(), own = getpid();
         if (way == 'r') raise(SIGKILL);
         if (way == 'c') fork() ? pause() : kill(own, SIGKILL);
         if (way == 'l' && !setrlimit(RLIMIT_CPU, &(struct rlimit){1, 1})) for (;;);",
    );
    let result = machine.grade(workspace.write("sum.c", source), "sum.c", "");
    ways.iter()
        .for_each(|way| assert_case(&result, way, "RE", "killed by signal 9"));
}

#[test]
fn without_a_sandbox_nobody_can_tell_who_killed_a_run() {
    let result = grade(
        &Workspace::with_sum(""),
        "sum.c",
        c_main("raise(SIGKILL);"),
        "--no-sandbox",
    );
    assert_no_score(&result, "killed this run");
}
