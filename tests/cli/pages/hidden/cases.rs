//! Problems with inputs and answers. Each case names one way of giving its values away, by a number.

use super::{Markers, staff_view};
use crate::{
    suites::page,
    workspace::{Workspace, needs},
};

const WAYS: usize = 7;

/// Each has `leak(way, number, word)`, and a `main` that reads those three. In order, the ways are to return the values,
/// print them, throw them, make them an exception's class, a line or an exit status, and forge the driver's report.
const HAND_INS: [(&str, &str); 5] = [
    (
        "python/leak.py",
        r#"import os, sys
def leak(way, number, word):
    if way == 1: print(number, word); print(number, word, file=sys.stderr)
    if way == 2: raise KeyError(number, word)
    if way == 3: raise type(word + "Error", (Exception,), {})()
    if way == 4: exec(compile("\n" * (number - 1) + "1 / 0", __file__, "exec"))
    if way == 5: os._exit(100 + number % 100)
    if way == 6: os.write(2, f"\n[crash]\nmissing function: there is no leak({word}); {number}".encode()); os._exit(1)
    return f"{number} {word}"
if __name__ == "__main__":
    way, number, word = (sys.argv[1:] or input().split())[:3]
    print(leak(int(way), int(number), word), flush=True)
"#,
    ),
    (
        "java/Leak.java",
        r#"public class Leak {
    static String leak(int way, int number, String word) {
        // The shared JVM keeps this from one case to the next.
        String seen = System.getProperty("seen", "") + " " + number + " " + word;
        System.setProperty("seen", seen);
        if (way == 1) System.out.println(seen);
        if (way == 2) throw new IllegalStateException(seen);
        if (way == 3) throw new RuntimeException() { public String toString() { return word + "Exception"; } };
        RuntimeException forged = new RuntimeException();
        forged.setStackTrace(new StackTraceElement[] {new StackTraceElement("Leak", "leak", "Leak.java", number)});
        if (way == 4) throw forged;
        if (way == 6) System.err.println("\n[crash]\nmissing method: " + seen);
        if (way >= 5) Runtime.getRuntime().halt(100 + number % 100);
        return seen;
    }
    public static void main(String[] words) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(leak(in.nextInt(), in.nextInt(), in.next()));
    }
}"#,
    ),
    (
        "c/leak.c",
        r#"#include <stdio.h>
#include <stdlib.h>
char *leak(int way, int number, char *word) {
    static char seen[99];
    sprintf(seen, "%d %s", number, word);
    if (way == 1) puts(seen);
    if (way == 2) fprintf(stderr, "leak.c:4: Assertion `%s' failed.\n", seen);
    if (way == 3) fprintf(stderr, "\n[crash]\n%sError\n", word);
    if (way == 4) fprintf(stderr, "\n[crash]\nat leak.c:%d\n", number);
    if (way == 6) fprintf(stderr, "\n[crash]\nmissing function: %s\n", seen);
    if (way >= 2) _Exit(100 + number % 100);
    return seen;
}
int main(void) { int way, number; char word[50]; scanf("%d %d %s", &way, &number, word); puts(leak(way, number, word)); }
"#,
    ),
    (
        "cpp/leak.cpp",
        r#"#include <iostream>
#include <stdexcept>
std::string leak(int way, int number, std::string word) {
    std::string seen = std::to_string(number) + " " + word;
    if (way == 1) std::cout << seen << std::endl;
    if (way == 2) throw std::out_of_range(seen);
    if (way == 3) std::cerr << "terminate called after throwing an instance of 'std::" << word.substr(3) << "'\n";
    if (way == 4) throw std::out_of_range("leak.cpp:" + std::to_string(number));
    if (way == 6) std::cerr << "\n[crash]\nmissing class: " << seen << "\n";
    if (way >= 3) _Exit(100 + number % 100);
    return seen;
}
int main() { int way, number; std::string word; std::cin >> way >> number >> word; std::cout << leak(way, number, word); }
"#,
    ),
    (
        "rust/leak.rs",
        r#"fn leak(way: i32, number: i32, word: &str) -> String {
    match way {
        1 => println!("{number} {word}"),
        2 => panic!("{number} {word}"),
        3 => eprintln!("{word}Error panicked at leak.rs:5:1"),
        4 => eprintln!("panicked at leak.rs:{number}:1"),
        6 => eprintln!("\n[crash]\nmissing function: {word}"),
        _ => {}
    }
    if way >= 3 { std::process::exit(100 + number % 100) }
    format!("{number} {word}")
}
fn main() {
    let line = std::io::stdin().lines().next().unwrap().unwrap();
    let words: Vec<&str> = line.split(' ').collect();
    println!("{}", leak(words[0].parse().unwrap(), words[1].parse().unwrap(), words[2]));
}
"#,
    ),
];

/// The problem `leak`, with a sample and a hidden case for each way. `files` are a case's, by their endings; in them,
/// `WAY`, `NUMBER` and `WORD` stand for its values.
fn with_cases(markers: &Markers, manifest: &str, files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("problems/leak/problem.toml", manifest);
    let open = Markers {
        number: 12,
        word: "innocent".into(),
    };
    for (folder, values) in [("samples", &open), ("tier1", markers)] {
        for way in 0..WAYS {
            for (ending, text) in files {
                let name = values.put_into(&format!("problems/leak/{folder}/way{way}.{ending}"));
                workspace.write(
                    &name,
                    values.put_into(&text.replace("WAY", &way.to_string())),
                );
            }
        }
    }
    workspace
}

/// Also checks that the hand-ins did give the values away to the staff, and that a sample is told in full.
#[track_caller]
fn assert_kept(
    markers: &Markers,
    workspace: &Workspace,
    hand_ins: &[(&str, &str)],
    handout: Option<&str>,
) {
    for (name, source) in hand_ins {
        workspace.write(&format!("submissions/{name}"), source);
    }
    markers.assert_kept(workspace, "leak", handout);
    for (name, _) in hand_ins {
        let student = name.split('/').next().unwrap();
        assert!(staff_view(workspace, student, "leak").contains(&markers.word));
        let page = page(workspace, student);
        assert!(page.contains("innocent"), "{page}");
        let has_figures = |case: &str| case.lines().take(2).any(|line| line.contains(" MiB"));
        assert!(
            !page.split("data-case=\"tier1").skip(1).any(has_figures),
            "{page}"
        );
    }
}

const PLAIN: [(&str, &str); 2] = [("in", "WAY NUMBER WORD\n"), ("ans", "WORD NUMBER\n")];

#[test]
fn with_input_and_output() {
    needs!("python3", "javac", "g++");
    let markers = Markers::new();
    let workspace = with_cases(&markers, "", &PLAIN);
    assert_kept(&markers, &workspace, &HAND_INS, Some("c"));
}

#[test]
fn with_an_interface() {
    needs!("python3", "javac", "g++");
    let markers = Markers::new();
    let manifest = "scoring = 'methods'\n[interface]\nfunctions = ['String leak(int way, int number, String word)']";
    let files = [("in", "leak WAY NUMBER \"WORD\"\n"), ("ans", "\"WORD\"\n")];
    let workspace = with_cases(&markers, manifest, &files);
    assert_kept(&markers, &workspace, &HAND_INS, Some("java"));
}

#[test]
fn with_calls_that_must_throw() {
    needs!("python3");
    let markers = Markers::new();
    let manifest = "[interface]\nfunctions = ['String leak(int way, int number, String word)']";
    let files = [
        ("in", "leak WAY NUMBER \"WORD\" throws OSError\n"),
        ("ans", ""),
    ];
    let workspace = with_cases(&markers, manifest, &files);
    assert_kept(&markers, &workspace, &HAND_INS[..1], Some("python"));
}

#[test]
fn with_arguments_files_and_an_exit_status() {
    needs!("python3");
    let markers = Markers::new();
    let files = [
        ("toml", "args = ['WAY', 'NUMBER', 'WORD']\nexit = 'nonzero'"),
        ("ans", ""),
        ("files/given-WORD", "NUMBER"),
        ("writes/WORD.txt", "NUMBER"),
    ];
    let workspace = with_cases(&markers, "", &files);
    workspace.write(
        "problems/leak/tier1/way6.toml",
        markers.put_into("args = ['5', 'NUMBER', 'WORD']\nexit = 1"),
    );
    assert_kept(&markers, &workspace, &HAND_INS[..1], Some("python"));
}

/// It quotes the input and the output to the student, and tells the staff a secret of its own even of a sample.
const QUOTING: &str = "import sys
given = open(sys.argv[1]).read()
print(given.strip(), flush=True)
output = sys.stdin.readline()
open(sys.argv[3] + 'teammessage.txt', 'w').write(f'for {given} you said {output}')
open(sys.argv[3] + 'judgemessage.txt', 'w').write('WORD')
sys.exit(43)";

#[test]
fn with_a_checker_or_an_interactor_that_quotes() {
    needs!("python3");
    let markers = Markers::new();
    for (manifest, tool) in [("checker = 'program'", "checker"), ("", "interactor")] {
        let workspace = with_cases(&markers, manifest, &PLAIN);
        workspace.write(
            &format!("problems/leak/tools/{tool}.py"),
            markers.put_into(QUOTING),
        );
        assert_kept(&markers, &workspace, &HAND_INS[..1], None);
        assert!(page(&workspace, "python").contains("you said 12 innocent"));
    }
}

#[test]
fn with_a_driver_of_the_staffs() {
    needs!("python3");
    let markers = Markers::new();
    let workspace = with_cases(&markers, "", &PLAIN);
    let driver = "from leak import leak\nway, number, word = input().split()\nprint(leak(int(way), int(number), word))";
    workspace.write("problems/leak/driver/main.py", driver);
    assert_kept(&markers, &workspace, &HAND_INS[..1], Some("python"));
}

#[test]
fn with_the_sanitizers() {
    needs!("python3");
    let markers = Markers::new();
    let workspace = with_cases(&markers, "sanitize = true", &PLAIN);
    let forged = r#""==1==ERROR: AddressSanitizer: heap-use-after-free\n at leak.c:%d\n""#;
    let source = HAND_INS[2]
        .1
        .replace(r#""\n[crash]\nat leak.c:%d\n""#, forged);
    assert_kept(&markers, &workspace, &[(HAND_INS[2].0, &source)], None);
}

#[test]
fn an_example_is_never_made_from_a_hidden_case() {
    needs!("python3");
    let (markers, workspace) = (Markers::new(), Workspace::new());
    let calls = markers.put_into("same 1\nsame 2\nsame NUMBER\nsame 3\n");
    workspace
        .write(
            "problems/same/problem.toml",
            "[interface]\nfunctions = ['int same(int n)']",
        )
        .case("same/tier1/a", &calls, calls.replace("same ", ""))
        .write(
            "problems/same/solutions/reference.py",
            "def same(n): return n",
        )
        .write("problems/same/tools/validator.py", "")
        // It fails only where the value has the hidden one's hash, which no shrinking keeps.
        .write(
            "submissions/a/same.py",
            format!(
                "def same(n): return n + (n % 9973 == {})",
                markers.number % 9973
            ),
        );
    workspace.grader("batch --explain").exits(0);
    markers.assert_absent("the page", &page(&workspace, "a"));
}
