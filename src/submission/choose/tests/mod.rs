//! Tests of which files are chosen for which problem, and the fixtures that they share. Nothing is built or run.

mod doubts;
mod given_code;
mod programs;
mod stated_files;
mod suites;

use crate::{
    Workspace,
    cache::write_file,
    grading::selector_for,
    model::Program,
    submission::{HandIn, Named, RequiredResult, Work, read_one},
};

/// Each file's path and text.
type Files<'f> = &'f [(&'f str, &'f str)];

const C_MAIN: &str = "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }";
const C_OTHER: &str = "int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", a * b); }";
const C_CALLER: &str = "#include \"add.h\"\nint main() { scanf(\"\"); return add(1, 2); }";
const C_HEADER: &str = "int add(int, int);";
const C_ADD: &str = "#include \"add.h\"\nint add(int a, int b) { return a + b; }";
const C_OLD_ADD: &str = "#include \"add.h\"\nint add(int a, int b) { return a - b; }";
const PY_MAIN: &str = "print(sum(map(int, input().split())))";
const PY_OTHER: &str = "print(max(map(int, input().split())))";
const PY_CALLER: &str = "from util import add\nprint(add(*map(int, input().split())))";
const PY_ADD: &str = "def add(a, b): return a + b";
const PY_OLD_ADD: &str = "def add(a, b): return a - b";
const JAVA_CALC: &str = "class Calc { int add(int a, int b) { return Util.add(a, b); } }";
const JAVA_UTIL: &str = "class Util { static int add(int a, int b) { return a + b; } }";
const JAVA_OLD_UTIL: &str = "class Util { static int add(int a, int b) { return a - b; } }";

const SUM: Files = &[
    ("problems/sum/tier1/a.in", "1 2"),
    ("problems/sum/tier1/a.ans", "3"),
];
const PRODUCT: Files = &[
    ("problems/product/tier1/a.in", "1 2"),
    ("problems/product/tier1/a.ans", "2"),
];
const CALC_CLASS: Files = &[
    (
        "problems/adder/problem.toml",
        "[interface]\nclass = 'Calc'\nmethods = ['int add(int a, int b)']",
    ),
    ("problems/adder/tier1/a.in", "add 1 2"),
    ("problems/adder/tier1/a.ans", "3"),
];
const CALC_SUITE: Files = &[
    (
        "problems/calc/suite/test_calc.py",
        "import unittest, calc\nclass T(unittest.TestCase):\n  def test_add(self): calc.add(1, 2)",
    ),
    ("problems/calc/solutions/reference/calc.py", PY_ADD),
];

/// A workspace, and the hand-ins that are tried in it.
struct Course {
    folder: tempfile::TempDir,
    workspace: Workspace,
}

fn names(program: &Program) -> String {
    let sources = program.files.iter().map(|file| file.name.clone());
    let data = program.data.iter().map(|file| format!("+{}", file.name));
    Vec::from_iter(sources.chain(data)).join(" ")
}

/// A program is its files' names, with `+` before data. `|` separates programs that running must choose between, of
/// which the unlikely are in parentheses. `?` marks a score that needs more than a build, and `!` points that may not
/// be the student's.
fn described(work: &Work) -> String {
    match work {
        Work::Program(program) => names(program),
        Work::Choice(choice) => {
            let starts = choice.starts.iter().map(|start| {
                let conditions = start
                    .conditions
                    .iter()
                    .filter(|condition| condition.proof != RequiredResult::Build);
                let mark = "?".repeat(conditions.count().min(1))
                    + if start.attribution_doubt.is_some() {
                        "!"
                    } else {
                        ""
                    };
                match start.is_likely {
                    true => format!("{}{mark}", names(&start.programs[0])),
                    false => format!("({}{mark})", names(&start.programs[0])),
                }
            });
            Vec::from_iter(starts).join(" | ")
        }
        Work::Outputs(_) => "outputs".into(),
        Work::Missing(_) => "missing".into(),
        Work::Unreadable(_) | Work::Doubtful(_) => "ask".into(),
    }
}

impl Course {
    fn with(parts: &[Files]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in parts.concat() {
            write_file(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        let workspace = Workspace::open(folder.path()).unwrap();
        Self { folder, workspace }
    }

    fn hand_in(&self, files: Files) -> HandIn {
        let folder = tempfile::tempdir_in(self.folder.path()).unwrap().keep();
        std::fs::create_dir(folder.join("s")).unwrap();
        for (name, text) in files {
            write_file(&folder.join("s").join(name), text.as_bytes()).unwrap();
        }
        read_one(&self.workspace.reader().unwrap(), &folder.join("s")).unwrap()
    }

    fn works(&self, files: Files, named: &[Named]) -> Vec<Work> {
        selector_for(&self.workspace).select_as_named(&self.hand_in(files), named)
    }

    /// Each row is a hand-in, and its work on each problem in the order of their names.
    #[track_caller]
    fn check(&self, rows: &[(Files, &str)]) {
        let mut misses = Vec::new();
        for (files, expected) in rows {
            let found = Vec::from_iter(self.works(files, &[]).iter().map(described)).join("; ");
            if found != *expected {
                let names = Vec::from_iter(files.iter().map(|(name, _)| name));
                misses.push(format!("{names:?}: `{found}`, not `{expected}`"));
            }
        }
        assert!(misses.is_empty(), "\n{}", misses.join("\n"));
    }
}
