//! Random values of random types, through each language's starter, driver and snippet.

use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};
use serde_json::{Map, Value, json};

use crate::{
    run::support::{assert_full_marks, grade},
    workspace::{Workspace, needs},
};

const RECORDS: &str = "records.Spot = '(int x, String name)'\nrecords.Node = '(long value, Node left, Node right)'\nrecords.Pair = '(Spot first, double weight)'";

#[derive(Clone)]
enum Kind {
    /// By its plain and its boxed name.
    Named(&'static str, &'static str),
    Array(Box<Kind>),
    List(Box<Kind>),
    Set(Box<Kind>),
    Map(Box<Kind>, Box<Kind>),
}

/// The first six can be keys.
const NAMED: [(&str, &str); 10] = [
    ("int", "Integer"),
    ("long", "Long"),
    ("boolean", "Boolean"),
    ("char", "Character"),
    ("String", "String"),
    ("Spot", "Spot"),
    ("double", "Double"),
    ("Node", "Node"),
    ("Pair", "Pair"),
    ("Integer", "Integer"),
];

struct Draw(TestRng);

impl Draw {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn named(&mut self, among: usize) -> Kind {
        let (plain, boxed) = NAMED[self.below(among)];
        Kind::Named(plain, boxed)
    }

    fn kind(&mut self, depth: usize, has_maps: bool) -> Kind {
        match if depth == 0 {
            0
        } else {
            self.below(4 + usize::from(has_maps))
        } {
            0 => self.named(NAMED.len()),
            1 => Kind::Array(self.kind(depth - 1, has_maps).into()),
            2 => Kind::List(self.kind(depth - 1, has_maps).into()),
            3 => Kind::Set(self.named(6).into()),
            _ => Kind::Map(self.named(6).into(), self.kind(depth - 1, has_maps).into()),
        }
    }

    fn scalar(&mut self, name: &str, depth: usize) -> Value {
        let pick =
            |draw: &mut Self, all: Value| all[draw.below(all.as_array().unwrap().len())].clone();
        match name {
            "int" => json!([i32::MIN + 1, -1, 0, i32::MAX, self.0.next_u32() as i32])
                [self.below(5)]
            .clone(),
            "long" => {
                json!([i64::MIN + 1, -1, i64::MAX, self.0.next_u64() as i64])[self.below(4)].clone()
            }
            "boolean" => pick(self, json!([true, false])),
            "char" => pick(self, json!(["a", " ", "\"", "\\", "\n", "'"])),
            "double" => json!([
                0.1,
                -2.0,
                1e300,
                "NaN",
                "-Infinity",
                f64::from(self.0.next_u32()) / 7.0
            ])[self.below(6)]
            .clone(),
            "String" => pick(self, json!(["", " a\tb ", "\"\\\n", "棋é😀", "null", "1"])),
            "Integer" => pick(self, json!([null, -1, 7])),
            "Spot" => json!([self.scalar("int", 0), self.scalar("String", 0)]),
            "Pair" => json!([self.scalar("Spot", 0), self.scalar("double", 0)]),
            _ if depth > 2 || self.below(3) == 0 => Value::Null,
            _ => json!([
                self.scalar("long", 0),
                self.scalar(name, depth + 1),
                self.scalar(name, depth + 1)
            ]),
        }
    }

    fn value(&mut self, kind: &Kind) -> Value {
        let count = self.below(3);
        match kind {
            Kind::Named(name, _) => self.scalar(name, 0),
            Kind::Array(item) | Kind::List(item) => (0..count).map(|_| self.value(item)).collect(),
            Kind::Set(item) => {
                let mut items = Vec::from_iter((0..count).map(|_| self.value(item)));
                items.dedup();
                items.into()
            }
            Kind::Map(key, item) => {
                let text = |key: Value| key.as_str().map_or(key.to_string(), Into::into);
                Map::from_iter((0..count).map(|_| (text(self.value(key)), self.value(item)))).into()
            }
        }
    }
}

impl Kind {
    fn spelled(&self, is_boxed: bool) -> String {
        match self {
            Self::Named(plain, boxed) => if is_boxed { boxed } else { plain }.to_string(),
            Self::Array(item) => format!("{}[]", item.spelled(false)),
            Self::List(item) => format!("List<{}>", item.spelled(true)),
            Self::Set(item) => format!("Set<{}>", item.spelled(true)),
            Self::Map(key, item) => format!("Map<{}, {}>", key.spelled(true), item.spelled(true)),
        }
    }
}

/// `echo` gives the body that returns `a`, from the starter's line that declares it. `main` has `CALLS` for a snippet.
fn round_trip(language: &str, file: &str, echo: impl Fn(&str) -> String, main: &str) {
    let seeds = std::env::var("ROUND_TRIPS").map_or(1, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut draw, is_c) = (
            Draw(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])),
            language == "c",
        );
        let (mut functions, mut cases, workspace) =
            (vec!["int last()".to_owned()], Vec::new(), Workspace::new());
        for index in 0..40 {
            let kind = draw.kind(if is_c { 2 } else { 3 }, !is_c);
            functions.push(format!("{0} echo{index}({0} a)", kind.spelled(false)));
            let mut values = Vec::from_iter((0..4).map(|_| draw.value(&kind)));
            let may_be_null = !matches!(kind, Kind::Named(plain, boxed) if plain != boxed)
                && (!is_c || matches!(kind, Kind::Named(..)));
            values.extend((may_be_null && draw.below(4) == 0).then_some(Value::Null));
            let calls = Vec::from_iter(values.iter().map(|value| format!("echo{index} {value}\n")));
            workspace.case(
                &format!("echo/tier1/{index}"),
                calls.concat(),
                String::from_iter(values.iter().map(|value| format!("{value}\n"))),
            );
            cases.extend(
                calls
                    .into_iter()
                    .filter(|call| call.len() < 90)
                    .max_by_key(String::len),
            );
        }
        workspace.write(
            "problems/echo/problem.toml",
            format!("[interface]\nfunctions = {functions:?}\n{RECORDS}"),
        );
        let starter = workspace
            .grader(&format!("starter echo {language}"))
            .exits(0)
            .stdout;
        let lines = Vec::from_iter(starter.lines());
        let line =
            |(index, line): (usize, &&str)| match index.checked_sub(1).map(|above| lines[above]) {
                Some(above) if above.contains("echo") && above.ends_with(['{', ':']) => {
                    echo(above) + "\n"
                }
                _ => format!("{line}\n"),
            };
        let source = String::from_iter(lines.iter().enumerate().map(line));
        assert_full_marks(&grade(&workspace, file, &source, ""));

        // The program as its own reference, but for the last call, which the starter leaves unwritten.
        let reference = "def __getattr__(name): return lambda a=0: a\n\
            class Spot:\n def __init__(self, x, name): self.x, self.name = x, name\nclass Pair: pass\nclass Node: pass";
        let size = |cases: &[String]| cases.iter().map(String::len).sum::<usize>();
        while size(&cases) > 1900 {
            cases.pop();
        }
        let generator = format!("print({:?})", cases.concat() + "last");
        workspace
            .write("problems/echo/solutions/reference.py", reference)
            .write("problems/echo/tools/generator.py", generator);
        let found = workspace
            .grader(&format!("stress --json --problem echo {file}"))
            .json();
        let snippet = found
            .to_string()
            .contains("snippet")
            .then(|| found["searches"][0]["example"]["snippet"].as_str())
            .flatten();
        let snippet = snippet
            .unwrap_or_else(|| panic!("{found:#}"))
            .trim_end()
            .rsplit_once('\n')
            .unwrap()
            .0;
        let pasted = Workspace::with_sum("checker = 'contains'");
        pasted.case("sum/tier1/a", "\n", "done\n");
        let program = match language {
            "java" => source.replacen(
                "{\n",
                &format!("{{\n{}\n", main.replace("CALLS", snippet)),
                1,
            ),
            _ => source + &main.replace("CALLS", snippet),
        };
        assert_full_marks(&grade(&pasted, file, program, ""));
    }
}

#[test]
fn java() {
    needs!("javac", "python3");
    round_trip(
        "java",
        "Solution.java",
        |_| "return a;".into(),
        "public static void main(String[] all) {\nCALLS\nSystem.out.println(\" done\"); }",
    );
}

#[test]
fn python() {
    needs!("python3");
    round_trip(
        "python",
        "echo.py",
        |_| "    return a".into(),
        "CALLS\nprint(' done')",
    );
}

#[test]
fn cpp() {
    needs!("g++", "python3");
    round_trip(
        "cpp",
        "echo.cpp",
        |_| "return a;".into(),
        "#include <cmath>\n#include <iostream>\nint main() {\nCALLS\nstd::cout << \" done\"; }",
    );
}

#[test]
fn c() {
    needs!("python3");
    let echo = |head: &str| {
        let lengths = [
            ("*result_length,", "*result_lengths = (int *) a_lengths;"),
            ("*result_length", "*result_length = a_length;"),
        ];
        let set = String::from_iter(
            lengths
                .iter()
                .filter(|(sign, _)| head.contains(sign))
                .map(|(_, statement)| *statement),
        );
        format!(
            "{set} return {}a;",
            if head.split('(').next().unwrap().contains('*') {
                "(void *) "
            } else {
                ""
            }
        )
    };
    round_trip(
        "c",
        "echo.c",
        echo,
        "#include <math.h>\nint main(void) {\nCALLS\nputs(\" done\"); }",
    );
}

#[test]
fn rust() {
    needs!("python3");
    let echo = |head: &str| {
        if head.contains("&[&str]") {
            "a.iter().map(|text| text.to_string()).collect()"
        } else {
            "a.to_owned()"
        }
        .into()
    };
    round_trip(
        "rust",
        "echo.rs",
        echo,
        "fn main() {\nCALLS\nprintln!(\" done\"); }",
    );
}
