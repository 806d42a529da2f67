//! What the machine or the cache does is never a student's zero.

use std::fs;

use crate::{
    hand_ins::kit::{batch, outcomes, right},
    run::support::{User, assert_full_marks, assert_no_score, c_main, grade},
    workspace::{Ran, Workspace, needs},
};

#[test]
fn identical_programs_run_once_and_nothing_moves() {
    let workspace = Workspace::with_sum("");
    let random = c_main(
        "struct timespec now; clock_gettime(CLOCK_REALTIME, &now); printf(\"%ld\\n\", 3 + now.tv_nsec / 1000 % 2);",
    );
    for student in 0..12 {
        workspace.write(&format!("submissions/s{student:x}/main.c"), &random);
    }
    let first = outcomes(&batch(&workspace, ""));
    assert!(
        first.iter().all(|outcome| outcome[2..] == first[0][2..]),
        "{first:?}"
    );
    assert_eq!(outcomes(&batch(&workspace, "")), first);
}

#[test]
fn a_damaged_build_is_made_again() {
    let workspace = Workspace::with_sum("");
    assert_full_marks(&grade(&workspace, "sum.c", right(), ""));
    let damages: [fn(&std::path::Path); 2] = [
        |file| fs::write(file, "").unwrap(),
        |file| fs::remove_file(file).unwrap(),
    ];
    for (round, damage) in damages.into_iter().enumerate() {
        let entries = walkdir::WalkDir::new(workspace.path(".grader/builds"))
            .into_iter()
            .flatten();
        let files = Vec::from_iter(
            entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != ".seal"),
        );
        assert!(!files.is_empty());
        files.iter().for_each(|file| damage(file.path()));
        workspace.case("sum/tier1/a", format!("{round} 0\n"), format!("{round}\n"));
        assert_full_marks(&grade(&workspace, "sum.c", right(), ""));
    }
}

const WRITER: &str = "static char block[1 << 20]; for (int i = 0; i < COUNT; i++) { char name[9]; sprintf(name, \"f%d\", i); \
    FILE *file = fopen(name, \"w\"); if (!file || !fwrite(block, sizeof block, 1, file) || fclose(file)) return 1; } puts(\"3\");";

#[test]
fn a_full_disk_is_named_and_nothing_of_it_is_remembered() {
    let private_disk = ["-rm", "sh", "-c"];
    if !std::process::Command::new("unshare")
        .args(private_disk)
        .arg("mount -t tmpfs disk /tmp")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        return eprintln!("skipped: this machine lets no test mount a small disk");
    }
    let workspace = Workspace::with_sum("time_limit = 20");
    workspace.write("sum.c", c_main(&WRITER.replace("COUNT", "20")));
    // With namespaces of its own, a run would write to memory.
    let script = "echo 0 >/proc/sys/user/max_user_namespaces && mkdir .grader && mount -t tmpfs -o size=16m disk .grader && \"$0\" run sum.c --json >full.json; \
        mount -o remount,size=2g .grader && \"$0\" run sum.c --json >roomy.json";
    let mut command = std::process::Command::new("unshare");
    command
        .args(private_disk)
        .args([script, crate::workspace::GRADER])
        .current_dir(workspace.path(""))
        .output()
        .unwrap();
    assert_no_score(&workspace.json("full.json")["results"][0], "the disk of");
    assert_full_marks(&workspace.json("roomy.json")["results"][0]);
}

#[test]
fn a_used_up_process_limit_is_named() {
    needs!("javac", "prlimit");
    let workspace = Workspace::with_sum("");
    workspace.write(
        "Main.java",
        "public class Main { public static void main(String[] s) { System.out.println(3); } }",
    );
    let grader = User::Ordinary.grader(&workspace, "run Main.java");
    for most in [1, 8] {
        let mut limited = User::Ordinary.command("prlimit");
        limited
            .arg(format!("--nproc={most}"))
            .arg(grader.get_program())
            .args(grader.get_args())
            .current_dir(workspace.path(""));
        Ran::from(limited.output().unwrap())
            .exits(3)
            .says("ulimit -u")
            .never_says("not installed");
    }
}

#[test]
fn a_compilers_words_name_only_the_students_files() {
    let workspace = Workspace::with_sum("");
    let huge = format!(
        "int t[100000][100000], u[100000][100000];\n{}",
        c_main("printf(\"%d\", t[getpid()][1] + u[getpid()][2]);")
    );
    for source in [
        huge,
        "int lacking(void);\nint start(void) { return lacking(); }".into(),
    ] {
        let result = grade(&workspace, "sum.c", source, "");
        let words = format!("{} {}", result["compile_output"], result["message"]);
        assert!(
            result["score"] == 0
                && !["crash.c", ".grader", "/usr/", "/tmp/"]
                    .iter()
                    .any(|ours| words.contains(ours)),
            "{words}"
        );
    }
}

#[test]
fn an_empty_input_is_warned_of() {
    let workspace = Workspace::with_sum("");
    workspace
        .case("sum/tier1/b", "", "3\n")
        .write("sum.c", right())
        .grader("run sum.c")
        .says("b.in: this input file is empty");
}
