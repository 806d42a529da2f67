//! One class in each language, which hands back every type at every depth.

use serde_json::{Value, json};

use crate::{
    run::support::{assert_case, case, grade},
    workspace::{Workspace, needs},
};

const TYPES: [&str; 6] = ["int", "long", "double", "boolean", "char", "String"];
const DEPTHS: std::ops::RangeInclusive<usize> = 0..=3;

fn extremes(kind: &str) -> Value {
    match kind {
        "int" => json!([i32::MIN, 0, i32::MAX]),
        "long" => json!([i64::MIN, (1i64 << 53) + 1, i64::MAX]),
        "double" => json!([
            0.1,
            -2.0,
            1e300,
            5e-324,
            1e17,
            "NaN",
            "Infinity",
            "-Infinity"
        ]),
        "boolean" => json!([true, false]),
        "char" => json!(["a", " ", "\"", "\\", "\n", "\u{0}"]),
        _ => json!(["", " a  b ", "\"\\\n\t\r\u{0}", "棋é😀\u{2028}", "# NaN"]),
    }
}

/// `echo` writes one method from its name, its scalar type and its depth; `class` puts them all in the class.
/// The class also prints, has a `main`, lacks `absent`, and fails on its second line in `crash`.
fn drives(file: &str, echo: impl Fn(&str, usize, usize) -> String, class: &str, exception: &str) {
    let workspace = Workspace::new();
    let (mut declared, mut written) = (
        vec!["int absent(int[] a)".to_owned(), "int crash()".into()],
        String::new(),
    );
    let (mut calls, mut answers) = (String::from("new 1\n"), String::new());
    for (index, kind) in TYPES.into_iter().enumerate() {
        let mut values = extremes(kind).as_array().unwrap().clone();
        for depth in DEPTHS {
            let (name, array) = (
                format!("{}{depth}", kind.to_lowercase()),
                "[]".repeat(depth),
            );
            declared.push(format!("{kind}{array} {name}({kind}{array} a)"));
            written += &echo(&name, index, depth);
            for value in &values {
                calls += &format!("{name} {value}\n");
                answers += &format!("{value}\n");
            }
            values = vec![json!([]), Value::Array(values)];
        }
    }
    let manifest =
        format!("[interface]\nclass = \"Echo\"\nconstructor = \"(int n)\"\nmethods = {declared:?}");
    workspace
        .write("problems/echo/problem.toml", manifest)
        .case("echo/tier1/types", calls, answers);
    workspace.case("echo/tier1/absent", "new 1\nabsent [1]\n", "1\n");
    workspace.case(
        "echo/tier1/crash",
        "new 1\nint0 1\nnew 2\ncrash\n",
        "1\n1\n",
    );

    let result = grade(&workspace, file, class.replace("METHODS", &written), "");
    assert_case(&result, "types", "AC", "");
    assert_eq!(case(&result, "types")["debug"], "made");
    assert_case(&result, "absent", "RE", "missing method: Echo has no");
    for words in ["input line 4", exception, &format!("{file}:2")] {
        assert_case(&result, "crash", "RE", words);
    }
    let message = case(&result, "crash")["message"]
        .as_str()
        .unwrap()
        .to_lowercase();
    assert!(
        !["driver", "calls", "reflect"]
            .iter()
            .any(|frame| message.contains(frame)),
        "{message}"
    );
}

fn nested(container: &str, scalar: &str, depth: usize) -> String {
    format!(
        "{}{scalar}{}",
        format!("{container}<").repeat(depth),
        ">".repeat(depth)
    )
}

#[test]
fn java() {
    needs!("javac");
    let echo = |name: &str, kind: usize, depth| {
        format!(
            "{0}{1} {name}({0}{1} a) {{ return a; }}\n",
            TYPES[kind],
            "[]".repeat(depth)
        )
    };
    let class = "package hw.one; class Echo {
        int crash() { return (new int[0])[0]; }
        Echo(int n) { System.out.println(\"made\"); }
        public static void main(String[] args) { System.exit(1); }
        METHODS }";
    drives("Echo.java", echo, class, "ArrayIndexOutOfBoundsException");
}

#[test]
fn python() {
    needs!("python3");
    let class = "class Echo:\n def crash(self): return [][0]\n def __init__(self, n): print('made')\nMETHODS\n\
                 if __name__ == '__main__': exit(1)";
    drives(
        "HW2-1.py",
        |name, _, _| format!(" def {name}(self, a): return a\n"),
        class,
        "IndexError",
    );
}

#[test]
fn cpp() {
    needs!("g++");
    let echo = |name: &str, kind: usize, depth| {
        let kind = nested(
            "vector",
            ["int", "long long", "double", "bool", "char", "string"][kind],
            depth,
        );
        format!(
            "{kind} {name}({} a) {{ return a; }}\n",
            if depth % 2 == 0 {
                format!("const {kind} &")
            } else {
                kind.clone()
            }
        )
    };
    let class = "#include <vector>
        struct Base { int crash() { return std::vector<int>().at(0); } };
        #include <cstdio>
        #include <string>
        using namespace std;
        class Echo : public Base { public: Echo(int) { puts(\"made\"); } METHODS };
        int main() { return 1; }";
    drives("echo.cpp", echo, class, "std::out_of_range");
}

#[test]
fn rust() {
    let echo = |name: &str, kind: usize, depth: usize| {
        let scalar = ["i32", "i64", "f64", "bool", "char", "String"][kind];
        let taken = match (scalar, depth) {
            ("String", 0) => "&str".into(),
            (_, 1 | 2) => format!("&[{}]", nested("Vec", scalar, depth - 1)),
            _ => nested("Vec", scalar, depth),
        };
        format!(
            "fn {name}(&self, a: {taken}) -> {} {{ a.to_owned() }}\n",
            nested("Vec", scalar, depth)
        )
    };
    let class = "struct Echo; impl Echo {
        fn crash(&mut self) -> i32 { Vec::<i32>::new()[0] }
        fn new(_: i32) -> Self { println!(\"made\"); Echo }
        METHODS }
        fn main() { std::process::exit(1) }";
    drives("echo.rs", echo, class, "index out of bounds");
}

#[test]
fn a_failure_is_told_with_a_return_that_the_compiler_misses() {
    needs!("g++");
    let workspace = Workspace::with_sum("");
    for (file, body, is_told) in [
        ("a.cpp", "if (a > b) return a + b;\n", true),
        ("b.c", "if (a > b) return a + b;\n", true),
        ("c.cpp", "for (;;) if (--a < b) return 0;\n", false),
    ] {
        let source = format!(
            "#include <stdio.h>\nint add(int a, int b) {{ {body}}}\nint main() {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"-%d\", add(a, b)); }}"
        );
        let result = grade(&workspace, file, source, "");
        let hint = case(&result, "a")["hint"].to_string();
        let words = format!("without its `return` at {file}:3");
        assert_eq!(hint.contains(&words), is_told, "{result:#}");
    }
}
