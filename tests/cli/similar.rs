//! `grader similar`, on generated classes.

use serde_json::{Value, json};

use crate::workspace::{Workspace, needs};

/// A seeded writer of Python functions. Two seeds give two honest students.
struct Writer(u64);

impl Writer {
    fn pick<'c>(&mut self, choices: &[&'c str]) -> &'c str {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }

    fn value(&mut self) -> String {
        let terms = [
            "total",
            "count",
            "len(items)",
            "items[0]",
            "abs(total)",
            "max(items)",
            "1",
            "2",
        ];
        format!(
            "{} {} {}",
            self.pick(&terms),
            self.pick(&["+", "-", "*", "//", "%"]),
            self.pick(&terms)
        )
    }

    fn function(&mut self, number: usize) -> String {
        let forms = [
            "total += V",
            "count = V",
            "items.append(V)",
            "if V > count:\n        total = count",
            "for item in items:\n        count += item * (V)",
            "while total < V:\n        total += 1",
        ];
        let body = String::from_iter(
            (0..7).map(|_| format!("    {}\n", self.pick(&forms).replace('V', &self.value()))),
        );
        format!("def step{number}(items):\n    total = count = 0\n{body}    return total\n\n")
    }
}

const MAIN: &str = "items = list(map(int, input().split()))\nprint(step0(items), step1(items), step2(items), step3(items), step4(items))\n";

fn functions(seed: u64) -> Vec<String> {
    let mut writer = Writer(seed);
    (0..5).map(|number| writer.function(number)).collect()
}

fn honest(seed: u64) -> String {
    functions(seed).concat() + MAIN
}

fn renamed(source: &str) -> String {
    source
        .replace("total", "acc")
        .replace("count", "n")
        .replace("items", "xs")
        .replace("step", "phase")
}

fn class_of(size: u64) -> Workspace {
    let workspace = Workspace::with_sum("");
    for student in 0..size {
        workspace.write(
            &format!("submissions/s{student:02}/main.py"),
            honest(student),
        );
    }
    workspace
}

fn flagged(found: &Value) -> Vec<String> {
    let pairs = found["pairs"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|pair| pair["flagged"] == true);
    let mut pairs = Vec::from_iter(pairs.map(|pair| {
        format!(
            "{} {}",
            pair["students"][0].as_str().unwrap(),
            pair["students"][1].as_str().unwrap()
        )
    }));
    pairs.sort();
    pairs
}

#[test]
fn five_disguised_copies_are_the_top_five_of_a_hundred_and_nobody_else_is_flagged() {
    let workspace = class_of(95);
    let reordered = String::from_iter(functions(1).into_iter().rev()) + MAIN;
    let padded =
        String::from_iter((5..20).map(|number| Writer(900 + number as u64).function(number)))
            + &honest(3);
    workspace
        .write(
            "submissions/t0/main.py",
            renamed(&honest(0)).replace(":\n", ":  # mine\n\n"),
        )
        .write("submissions/t1/main.py", renamed(&reordered))
        .write(
            "submissions/t2/main.py",
            renamed(&format!("from parts import *\n{MAIN}")),
        )
        .write("submissions/t2/parts.py", renamed(&functions(2).concat()))
        .write("submissions/t3/main.py", renamed(&padded))
        .write(
            "submissions/t4/main.py",
            renamed(&honest(4))
                .replace("    return", "    spare = 0\n    return")
                .replacen("):", ")", 1),
        );
    let found = workspace.grader("similar --json").exits(0).json();
    assert_eq!(
        flagged(&found),
        ["s00 t0", "s01 t1", "s02 t2", "s03 t3", "s04 t4"]
    );
    assert!(
        found["pairs"].as_array().unwrap()[..5]
            .iter()
            .all(|pair| pair["flagged"] == true && pair["problem"] == "sum")
    );
    assert_eq!(found, workspace.json("reports/similar.json"));
    assert_eq!(
        workspace.grader("similar --json --min 0").json()["pairs"]
            .as_array()
            .unwrap()
            .len(),
        4950
    );
    assert!(!workspace.path("reports/class.json").exists());
}

#[test]
fn a_tiny_problem_that_all_solve_alike_has_no_flags() {
    for size in [2, 4, 40] {
        let workspace = Workspace::with_sum("");
        for student in 0..size {
            let source = [
                "a, b = map(int, input().split())\nprint(a + b)\n",
                "print(sum(int(word) for word in input().split()))\n",
            ][usize::from(student > 1)];
            workspace.write(&format!("submissions/s{student}.py"), source);
        }
        workspace.grader("similar").exits(0).says("0 flagged pairs");
    }
}

#[test]
fn a_class_that_mostly_has_one_source_is_told() {
    let workspace = class_of(3);
    for student in 0..8 {
        workspace.write(&format!("submissions/t{student}/main.py"), honest(0));
    }
    workspace
        .grader("similar")
        .exits(0)
        .says("most hand-ins have a close match");
}

#[test]
fn a_ring_of_five_among_thirteen_is_one_cluster() {
    let workspace = class_of(9);
    for student in 0..4 {
        workspace.write(&format!("submissions/t{student}/main.py"), honest(0));
    }
    let found = workspace.grader("similar --json").json();
    assert_eq!(
        found["problems"][0]["clusters"],
        json!([["s00", "t0", "t1", "t2", "t3"]])
    );
}

#[test]
fn an_alias_another_ending_or_a_later_upload_for_another_problem_hides_no_copy() {
    let workspace = class_of(0);
    workspace.case("other/tier1/a", "1\n", "1\n");
    for student in 0..12 {
        workspace.write(&format!("early/s{student}/sum.py"), honest(student));
    }
    workspace
        .write("early/alias/sum.py", "from parts import go as run\nrun()\n")
        .write(
            "early/alias/parts.py",
            format!(
                "{}def go():\n    {}",
                functions(0).concat(),
                MAIN.replace("\np", "; p")
            ),
        )
        .write("early/ending/sum.py.txt", honest(1))
        .write("early/twice/sum.py", honest(2))
        .write("late/twice/other.py", "print(1)\n")
        .write("late/none/other.py", "print(1)\n");
    let found = workspace
        .grader("similar early late --json")
        .exits(0)
        .json();
    assert_eq!(flagged(&found), ["alias s0", "ending s1", "s2 twice"]);
    assert!(
        found["warnings"]
            .to_string()
            .contains("sum: no file was found for it, and so none compared, from none")
    );
}

#[test]
fn nobody_was_first_where_attempts_alternate() {
    let workspace = class_of(0);
    let upload = |student: &str, day: u8, source: String| {
        workspace.write(
            &format!("class/hw_{student}_attempt_2031-03-{day}-09-00-00_main.py"),
            source,
        );
    };
    upload("author", 10, honest(0));
    upload("copier", 12, honest(0));
    upload("other", 11, honest(1));
    let first =
        || workspace.grader("similar class --json").exits(0).json()["pairs"][0]["first"].clone();
    assert_eq!(first(), "author");
    upload("author", 14, honest(0) + "# again\n");
    assert_eq!(first(), Value::Null);
}

#[test]
fn given_code_and_partners_do_not_count_and_earlier_classes_do() {
    let workspace = class_of(12);
    let with_given = |student: u64| {
        honest(50).replace("step", "given") + &functions(student)[0] + "step0([1])\n"
    };
    workspace
        .write("submissions/s00/main.py", with_given(0))
        .write("submissions/s01/main.py", with_given(1));
    workspace
        .write("submissions/s03/main.py", honest(2) + "# ours\n")
        .write("groups.csv", "id,group\ns02,a\ns03,a\n");
    workspace
        .write("old/x/a.py", renamed(&honest(5)))
        .write("old/y/a.py", honest(77))
        .write("old/z/a.py", honest(77));
    assert_eq!(
        flagged(&workspace.grader("similar --json").json()),
        ["s00 s01", "s02 s03"]
    );

    workspace.write("skeleton.py", honest(50).replace("step", "given"));
    let found = workspace
        .grader("similar --json --starter skeleton.py --groups groups.csv --past old")
        .exits(0)
        .json();
    assert_eq!(flagged(&found), ["s05 old/x"]);
    assert_eq!(found["pairs"][0]["first"], "old/x");
    workspace.write("problems/sum/lib/given.py", workspace.read("skeleton.py"));
    assert_eq!(
        flagged(&workspace.grader("similar --json").json()),
        ["s02 s03"]
    );
    workspace
        .grader("similar --past submissions")
        .exits(2)
        .says("that is this class");
}

#[test]
fn the_page_has_the_evidence_and_no_students_page_has() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    let program = |seed, answer| {
        format!(
            "{}def never():\n    {}\nprint({answer} or never())\n",
            functions(seed).concat(),
            MAIN.replace("\np", "; p")
        )
    };
    workspace.write(
        "submissions/a_101_9_main.py",
        program(1, 41) + "# </pre><script>alert(1)</script>\u{1b}\n",
    );
    workspace
        .write("submissions/b_102_7_main.py", renamed(&program(1, 41)))
        .write("submissions/c_103_8_main.py", program(2, 3));
    workspace.grader("batch").exits(0);
    let before = [
        workspace.read("reports/class.json"),
        workspace.read("reports/feedback/101.html"),
    ];
    workspace
        .grader("similar")
        .exits(0)
        .says("flagged; same rare wrong output; 102 was first");
    assert_eq!(
        workspace.json("reports/similar.json")["problems"][0]["clusters"],
        json!([["101", "102"]])
    );
    let page = workspace.read("reports/similar.html");
    assert!(
        page.contains("as nobody else does")
            && page.contains("href=\"#p0-1-0\"")
            && page.contains("id=\"p0-1-0\"")
    );
    assert!(
        page.contains("alert(1)") && !page.contains("<script>alert") && !page.contains('\u{1b}')
    );
    assert_eq!(
        before,
        [
            workspace.read("reports/class.json"),
            workspace.read("reports/feedback/101.html")
        ]
    );
}

#[test]
fn any_text_is_compared_by_words_without_a_problem() {
    let workspace = Workspace::new();
    let essay = |seed| {
        let mut writer = Writer(seed);
        Vec::from_iter((0..400).map(|_| {
            writer.pick(&[
                "a", "heap", "is", "not", "sorted", "yet", "its", "top", "stays", "small",
            ])
        }))
        .join(" ")
    };
    for student in 0..4 {
        workspace.write(&format!("essays/s{student}.md"), essay(student));
    }
    workspace.write(
        "essays/t/mine.txt",
        essay(2).to_uppercase().replace(" YET ", ",\nyet "),
    );
    assert_eq!(
        flagged(
            &workspace
                .grader("similar essays --all-files --json")
                .exits(0)
                .json()
        ),
        ["s2 t"]
    );
    workspace
        .grader("similar essays")
        .exits(2)
        .says("--all-files");
}

/// `copy` is `original` with other names and another layout, and `other` is unrelated.
#[track_caller]
pub fn assert_only_the_copy_is_alike(ending: &str, original: &str, copy: &str, other: &str) {
    let workspace = Workspace::with_sum("");
    for (student, source) in [("a", original), ("b", copy), ("c", other)] {
        workspace.write(&format!("submissions/{student}.{ending}"), source);
    }
    let report = workspace.grader("similar --json").exits(0).json();
    let (first, rest) = report["pairs"].as_array().unwrap().split_first().unwrap();
    let similarity = |pair: &Value| pair["similarity"].as_f64().unwrap();
    assert_eq!(first["students"], json!(["a", "b"]));
    assert!(
        similarity(first) > 0.95 && rest.iter().all(|pair| similarity(pair) < 0.3),
        "{report:#}"
    );
}
