//! Programs that get one verdict under every version of their toolchain. `.ci/toolchains` runs these on the newest.

use std::process::Command;

use crate::{
    run::support::{assert_full_marks, grade, only_result},
    workspace::{Workspace, needs},
};

fn version(command: &str) -> u32 {
    let output = Command::new("sh").args(["-c", command]).output().unwrap();
    String::from_utf8_lossy(&output.stdout)
        .split(|c: char| !c.is_ascii_digit())
        .find_map(|number| number.parse().ok())
        .unwrap()
}

#[test]
fn c_with_a_void_main_ends_well() {
    let source = "#include <stdio.h>\nvoid main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }";
    assert_full_marks(&grade(&Workspace::with_sum(""), "sum.c", source, ""));
}

#[test]
fn old_style_c_is_taken() {
    let source = "add(a, b) { return a + b; }\nmain() { int a, b; long *p = &a; scanf(\"%d %d\", p, &b); printf(\"%d\\n\", add(a, b)); }";
    assert_full_marks(&grade(&Workspace::with_sum(""), "sum.c", source, ""));
}

#[test]
fn a_program_can_tell_that_it_is_on_a_judge() {
    needs!("g++");
    let source = "#include <cstdio>\nint main() {\n#ifndef ONLINE_JUDGE\nfreopen(\"in.txt\", \"r\", stdin);\n#endif\nint a = 0, b = 0; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }";
    assert_full_marks(&grade(&Workspace::with_sum(""), "sum.cpp", source, ""));
}

#[test]
fn python_recurses_deeply_through_a_cache() {
    needs!("python3");
    // These two versions have a fixed limit for calls that pass through C.
    let depth = if (12..=13).contains(&version(
        "python3 -c 'import sys; print(sys.version_info.minor)'",
    )) {
        400
    } else {
        4000
    };
    let source = format!(
        "import functools\n@functools.lru_cache(None)\ndef f(n): return f(n - 1) if n else 3\nprint(f({depth}))"
    );
    assert_full_marks(&grade(&Workspace::with_sum(""), "sum.py", source, ""));
}

#[test]
fn a_java_source_is_taken_under_a_platforms_name() {
    needs!("javac");
    let mut sources = vec![
        "public class Main { public static void main(String[] s) { System.out.println(3); } }",
    ];
    if version("javac -version") >= 25 {
        sources.extend([
            "void main() { IO.println(3); }",
            "class Adder { void main() { System.out.println(3); } }",
        ]);
    }
    for source in sources {
        assert_full_marks(&grade(&Workspace::with_sum(""), "Main-1.java", source, ""));
    }
}

#[test]
fn a_toolchains_libraries_may_lie_under_another_prefix() {
    let workspace = Workspace::with_sum("");
    workspace
        .write("libs/lib/three.c", "int three(void) { return 3; }")
        .write("tool/bin/tool.c", "#include <stdio.h>\nint three(void);\nint main(void) { printf(\"%d\\n\", three()); }")
        .write("languages/three.toml", "name = \"Three\"\nextensions = [\"three\"]\nrun = [\"{tool}\"]\nprobe = 'echo \"tool=$(command -v three)\"; echo \"file=$(command -v three)\"; echo \"read=$(command -v three)\"; echo version=1'\n")
        .write("sum.three", "print");
    let script = "gcc -shared -fPIC libs/lib/three.c -o libs/lib/libthree.so && gcc tool/bin/tool.c -Llibs/lib -lthree -o tool/bin/three";
    assert!(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(workspace.path(""))
            .status()
            .unwrap()
            .success()
    );
    let path = format!(
        "{}:{}",
        workspace.path("tool/bin").display(),
        std::env::var("PATH").unwrap()
    );
    assert_full_marks(&only_result(
        workspace
            .command("run sum.three --json")
            .env("PATH", path)
            .env("LD_LIBRARY_PATH", workspace.path("libs/lib")),
    ));
}
