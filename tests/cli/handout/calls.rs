//! Tests the self-checks on classes and functions. Each language has one solution, and the samples' answers make it
//! right or wrong.

use super::Handout;
use crate::workspace::{Workspace, needs};

const BAG: &str = r#"checker = "float"
[interface]
class = "Bag"
methods = ["Set<String> asSet(String[] words)", "Map<Integer, Double> halves(int[] all)", "int show(inout int[] all)", "void fail(int how)"]
prints = ["show"]"#;

/// Only the first is right.
const SAMPLES: [(&str, &str, &str); 9] = [
    (
        "right",
        "asSet [\"b,]>\",\"é\\\"\\n\",\"a\"]\nhalves [3,20,1]\nshow [1]\nfail 1 throws IndexOutOfBoundsException LookupError logic_error\nshow [5]",
        "[\"a\",\"b,]>\",\"é\\\"\\n\"]\n{\"1\":0.5000001,\"3\":1.5,\"20\":10}\n[2]\n\"got  1.0\"\n7\n[6]\n\"got 5\"\n7",
    ),
    ("set", "asSet [\"a\",\"b\"]", "[\"a\"]"),
    ("map", "halves [1]", "{\"1\":0.5001}"),
    ("changed", "show [1]", "[1]\n\"got 1\"\n7"),
    ("printed", "show [1]", "[2]\n\"got 2\"\n7"),
    ("returned", "show [1]", "[2]\n\"got 1\"\n8"),
    ("unthrown", "fail 0 throws", ""),
    ("crash", "halves []\nfail 1", "{}"),
    ("exit", "fail 2", ""),
];

fn bag_agrees(language: &str, name: &str, source: &str) {
    let workspace = Workspace::new();
    workspace.write("problems/bag/problem.toml", BAG).case(
        "bag/tier1/a",
        "asSet [\"hidden-word\"]",
        "[\"hidden-word\"]",
    );
    for (sample, input, answer) in SAMPLES {
        workspace.case(&format!("bag/samples/{sample}"), input, answer);
    }
    workspace.case("bag/samples/class", "fail 1 throws Other", "");
    let handout = Handout::new(&workspace, "bag", language);
    handout.holds_no("hidden-word");
    handout.agrees(name, source)
        .says("ok   right")
        .says("FAIL map: input line 1: halves [1]: it returned a wrong value\n  expected:\n    [[1,0.5001]]\n  got:\n    [[1,0.5]]\n")
        .says("FAIL changed: input line 1: show [1]: it left a wrong value in all")
        .says("FAIL printed: input line 1: show [1]: what it printed is wrong")
        .says("FAIL unthrown: input line 1: fail 0 throws, but it threw nothing")
        .says("FAIL crash: input line 2: fail 1: ")
        .says("FAIL exit: input line 1: fail 2: the program ended here");
}

#[test]
fn a_python_class() {
    needs!("python3");
    bag_agrees(
        "python",
        "solution.py",
        "import os\nclass Bag:
    def as_set(self, words): print('debug'); return set(words)
    def halves(self, all): return {n: n / 2 for n in all}
    def show(self, all): print('got', all[0]); all[0] += 1; return 7
    def fail(self, how): return os._exit(0) if how == 2 else [0][how]",
    );
}

#[test]
fn a_java_class() {
    needs!("java");
    bag_agrees(
        "java",
        "Bag.java",
        r#"package hw; import java.util.*; class Bag {
        Set<String> asSet(String[] words) { System.out.println("debug"); return new LinkedHashSet<>(List.of(words)); }
        Map<Integer, Double> halves(int[] all) { Map<Integer, Double> map = new HashMap<>(); for (int n : all) map.put(n, n / 2.0); return map; }
        int show(int[] all) { System.out.println("got " + all[0]++); return 7; }
        void fail(int how) { if (how == 2) System.exit(0); (new int[1])[how]++; } }"#,
    );
}

#[test]
fn a_cpp_class() {
    needs!("g++");
    bag_agrees(
        "cpp",
        "bag.cpp",
        r#"#include <cstdio>
        #include <cstdlib>
        #include <map>
        #include <string>
        #include <vector>
        #define int long long
        struct Bag {
        std::vector<std::string> as_set(std::vector<std::string> words) { puts("debug"); return words; }
        std::map<int, double> halves(std::vector<int> all) { std::map<int, double> map; for (int n : all) map[n] = n / 2.0; return map; }
        int show(std::vector<int> &all) { printf("got %lld\n", all[0]++); return 7; }
        void fail(int how) { if (how == 2) exit(0); std::vector<int>(1).at(how); } };
        signed main() { return 1; }"#,
    );
}

#[test]
fn a_rust_class() {
    bag_agrees(
        "rust",
        "bag.rs",
        r#"use std::collections::*; #[derive(Default)] struct Bag; impl Bag {
        fn asSet(&self, words: Vec<String>) -> HashSet<String> { println!("debug"); words.into_iter().collect() }
        fn halves(&self, all: &[i32]) -> HashMap<i32, f64> { all.iter().map(|&n| (n, n as f64 / 2.0)).collect() }
        fn show(&self, all: &mut [i32]) -> i32 { println!("got {}", all[0]); all[0] += 1; 7 }
        fn fail(&self, how: usize) { if how == 2 { std::process::exit(0) } vec![0][how]; }
        fn new() -> Self { Self } } fn main() {}"#,
    );
}

#[test]
fn c_functions() {
    let workspace = Workspace::new();
    let manifest = "checker = 'unordered'\n[interface]\nfunctions = ['int[] same(int[] all)', 'Spot turnRound(Spot spot)', 'int third(int[] all)']\nrecords.Spot = '(int x, int y)'";
    workspace
        .write("problems/few/problem.toml", manifest)
        .case("few/tier1/a", "same []", "[]");
    for (sample, input, answer) in [
        ("right", "same [1,12,1]\nturnRound [1,2]", "[12,1,1]\n[2,1]"),
        ("items", "same [1,2,2]", "[1,1,2]"),
        ("parts", "turnRound [1,2]", "[1,2]"),
        ("third", "third [1,2,3]", "3"),
    ] {
        workspace.case(&format!("few/samples/{sample}"), input, answer);
    }
    let handout = Handout::new(&workspace, "few", "c");
    handout.check().exits(1).says("same is not written yet");
    let source = "typedef struct Spot { int x, y; } Spot;\nint *same(int *all, int count, int *length) { *length = count; return all; }\n\
        Spot turnRound(Spot spot) { return (Spot) {spot.y, spot.x}; }\nint main() { return 1; }\n";
    handout.agrees("solution.c", source).says("ok   right").says("Samples passed: 1 of 4")
        .says("there is no int third(const int *all, int all_length); keep the starter's name and types")
        .says("same has other types than in the starter");
}

#[test]
fn a_sample_that_a_check_could_misjudge_is_left_out() {
    needs!("python3");
    let workspace = Workspace::new();
    let manifest = "checker = 'float'\ninterface.functions = ['Set<Double> same(double[] all)']";
    workspace
        .write("problems/few/problem.toml", manifest)
        .case("few/tier1/a", "same []", "[]")
        .case("few/samples/apart", "same [2.0000001,1]", "[1,2]")
        .case("few/samples/close", "same [1,1.000001]", "[1,1.000001]");
    Handout::new(&workspace, "few", "python")
        .write("solution.py", "def same(all): return all")
        .check()
        .exits(0)
        .says("ok   apart\n\nSamples passed: 1 of 1.\nNot checked here: the sample close, ");
}
