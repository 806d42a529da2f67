//! Tests the self-checks on programs: their arguments, files, crashes, flags and drivers.

use super::{Handout, OUT};
use crate::workspace::{Workspace, needs};

/// Each prints its input. With arguments, it writes the input to the first instead, and exits with the second's length.
/// A `!` at the start makes it crash, and a `?` hang.
pub const ECHOES: [(&str, &str, &str); 5] = [
    (
        "python",
        "solution.py",
        "import sys, time\ntext = sys.stdin.buffer.read()\n\
        if text[:1] == b'!': [][0]\nif text[:1] == b'?': time.sleep(99)\n\
        if sys.argv[1:]: open(sys.argv[1], 'wb').write(text + open('in/more', 'rb').read()); sys.exit(len(sys.argv[2]))\nsys.stdout.buffer.write(text)",
    ),
    ("c", "solution.c", C),
    ("cpp", "solution.cpp", C),
    (
        "rust",
        "solution.rs",
        r#"fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap(); let args: Vec<_> = std::env::args().collect();
        assert!(!text.starts_with('!')); while text.starts_with('?') { std::thread::park() }
        if args.len() > 1 { std::fs::write(&args[1], text + &std::fs::read_to_string("in/more").unwrap()).unwrap(); std::process::exit(args[2].len() as i32) }
        print!("{text}") }"#,
    ),
    (
        "java",
        "Main.java",
        r#"import java.nio.file.*; public class Main { public static void main(String[] args) throws Exception {
        String text = new String(System.in.readAllBytes()); if (text.startsWith("!")) text.charAt(99); if (text.startsWith("?")) Thread.sleep(99000);
        if (args.length > 0) { Files.writeString(Path.of(args[0]), text + Files.readString(Path.of("in/more"))); System.exit(args[1].length()); }
        System.out.print(text); } }"#,
    ),
];
const C: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **args) { FILE *out = count > 1 ? fopen(args[1], "wb") : stdout;
    for (int c, i = 0; (c = getchar()) != EOF; i++) { if (!i && c == '!') abort(); if (!i && c == '?') sleep(99); fputc(c, out); }
    if (count > 1) fputc(fgetc(fopen("in/more", "rb")), out);
    return count > 1 ? (int) strlen(args[2]) : 0; }"#;

pub fn with_echo(manifest: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("problems/echo/problem.toml", manifest)
        .case("echo/tier1/a", "hidden-input", "hidden-input");
    workspace
}

fn runs_are_told((language, name, source): (&str, &str, &str)) {
    let workspace = with_echo("time_limit = 0.3\nrules.ban = ['sorted']");
    workspace
        .case("echo/samples/right", "é 1", "é 1")
        .case("echo/samples/wrong", "a\nb", "a\nc");
    for (sample, input, exit, written) in [
        ("files", "a", "3", "a\n+"),
        ("status", "a", "2", "a\n+"),
        ("content", "b", "3", "a\n+"),
        ("crash", "!", "'nonzero'", ""),
    ] {
        let path = format!("problems/echo/samples/{sample}");
        workspace
            .case(&format!("echo/samples/{sample}"), input, "")
            .write(&format!("{path}.files/in/more"), "+");
        workspace
            .write(
                &format!("{path}.toml"),
                format!("args = ['the out', '\" *']\nexit = {exit}"),
            )
            .write(&format!("{path}.writes/the out"), written);
    }
    workspace.case("echo/samples/hang", "?", "");
    let handout = Handout::new(&workspace, "echo", language);
    handout.holds_no("hidden-input");
    handout.write(name, source).check().exits(1)
        .says("ok   files\n").says("ok   right\n").says("Samples passed: 2 of 7")
        .says("FAIL wrong: the output is wrong from line 2 on").says("  expected:\n    c\n  got:\n    b\n")
.says("  input: samples/wrong.in")
        .says("FAIL status: the exit status, 3, is wrong").says("expected exit status: 2")
        .says("FAIL content: the out is wrong").says("FAIL crash: it crashed")
        .says("FAIL hang: it did not end, and was stopped after 3 s")
        .says("the time limit (0.3 s), the memory limit (1024 MiB), the rules on what your code may use.");
    assert!(!workspace.path(OUT).join(".check-run").exists());
    let data = std::fs::read(workspace.path(OUT).join("check.data")).unwrap();
    handout
        .write("check.data", &data[..data.len() - 1])
        .check()
        .exits(1)
        .says("check.data is damaged");
}

#[test]
fn arguments_files_crashes_and_hangs_are_told() {
    needs!("python3", "java");
    // Together, since each waits for a hang. C++ has the check that C has.
    std::thread::scope(|scope| {
        for echo in ECHOES.into_iter().filter(|echo| echo.0 != "cpp") {
            scope.spawn(move || runs_are_told(echo));
        }
    });
}

#[test]
fn c_has_the_problems_flags_and_its_library() {
    let workspace = Workspace::with_sum("flags.c = ['-DMORE=1']");
    workspace
        .case("sum/samples/a", "", "3")
        .write("problems/sum/lib/two.h", "int two(void);")
        .write("problems/sum/lib/two.c", "int two(void) { return 2; }");
    workspace.write("problems/sum/lib/two.py", "python-only");
    let handout = Handout::new(&workspace, "sum", "c");
    handout.holds_no("python-only");
    handout.agrees("solution.c", "\u{feff}#include <stdio.h>\r\n#include \"two.h\"\r\nvoid main() { printf(\"%d\\r\\n\", two() + MORE); }").exits(0);
    handout
        .write("solution.c", "int main() { oops }")
        .check()
        .exits(1)
        .says("your code does not compile")
        .says("solution.c:1");
    std::fs::remove_file(workspace.path(OUT).join("solution.c")).unwrap();
    handout.check().exits(1).says("solution.c is not here");
}

#[test]
fn the_staffs_driver_starts_the_students_code() {
    needs!("python3");
    let workspace = Workspace::new();
    workspace.grader("new shapes --driver").exits(0);
    let reference = workspace.read("problems/shapes/solutions/reference/shapes.py");
    let handout = Handout::new(&workspace, "shapes", "python");
    handout.holds_no("class Box");
    handout.check().exits(1).says("cannot import name 'Box'");
    handout.agrees("shapes.py", &reference).exits(0);

    let workspace = Workspace::with_sum("");
    workspace.case("sum/samples/a", "", "3").write(
        "problems/sum/starter/add.c",
        "int add(int a, int b) { return 0; }",
    );
    workspace.write(
        "problems/sum/driver/main.c",
        "#include <stdio.h>\nint add(int, int);\nint main(void) { printf(\"%d\", add(1, 2)); }",
    );
    let handout = Handout::new(&workspace, "sum", "c");
    handout.check().exits(1).says("got:\n    0");
    handout
        .agrees(
            "add.c",
            "int add(int a, int b) { return a + b; }\nint main() { return 1; }",
        )
        .exits(0);
}

#[test]
fn a_package_has_its_validators_flags_and_keeps_its_solution() {
    needs!("python3");
    let (workspace, (language, name, source)) = (Workspace::new(), ECHOES[0]);
    workspace
        .write(
            "problems/pack/problem.yaml",
            "validator_flags: float_tolerance 0.1",
        )
        .write("problems/pack/.timelimit", "2")
        .write(
            "problems/pack/problem_statement/problem.en.tex",
            r"\includegraphics[width=2cm, angle=9]{map} \emph{proof}",
        )
        .write("problems/pack/problem_statement/map.png", "a map")
        .write("problems/pack/problem_statement/solution.tex", "hidden")
        .write("problems/pack/problem_statement/proof.png", "hidden")
        .case("pack/data/secret/1", "hidden-input", "hidden-input")
        .case("pack/data/sample/1", "YES 1.05", "yes 1")
        .case("pack/data/sample/2", "yes 1.2", "yes 1");
    let handout = Handout::new(&workspace, "pack", language);
    handout.agrees(name, source).says("ok   1").says("FAIL 2");
    assert_eq!(workspace.read(&format!("{OUT}/map.png")), "a map");
    assert_eq!(handout.run(&["grep", "-rlx", "hidden", "."]).stdout, "");
    handout.holds_no("hidden-input");
}
