//! nbgrader's and otter's assignments. This file has one small assignment for each, and builds students' notebooks.

mod damage;
mod differential;
mod hand_ins;
mod pages;
mod running;

use serde_json::{Value, json};

use crate::{
    suites::{Class, hand_in, with_suite},
    workspace::{Workspace, has},
};

pub fn has_tools() -> bool {
    const MODULES: &str = "('IPython', 'nbgrader', 'otter', 'pandas', 'matplotlib')";
    let probe = format!(
        "python3 -c \"from importlib.util import find_spec; assert all(map(find_spec, {MODULES}))\""
    );
    has("nbgrader, otter-grader, pandas or matplotlib", &probe)
}

pub fn cell(kind: &str, source: &str) -> Value {
    let mut cell = json!({"cell_type": kind, "metadata": {}, "source": source});
    if kind == "code" {
        (cell["outputs"], cell["execution_count"]) = (json!([]), Value::Null);
    }
    cell
}

pub fn code(source: &str) -> Value {
    cell("code", source)
}

/// A cell with nbgrader's metadata. `flags` are the names of those that are set.
pub fn graded(kind: &str, id: &str, flags: &str, points: f64, source: &str) -> Value {
    let (mut cell, has) = (cell(kind, source), |flag| flags.contains(flag));
    cell["metadata"]["nbgrader"] = json!({
        "grade_id": id, "schema_version": 3,
        "grade": has("grade"), "solution": has("solution"), "locked": has("locked"), "task": false,
    });
    if has("grade") {
        cell["metadata"]["nbgrader"]["points"] = points.into();
    }
    cell
}

pub fn notebook(cells: &[Value]) -> String {
    let kernel = json!({"name": "python3", "display_name": "Python 3", "language": "python"});
    let minor = if cells.iter().any(|cell| cell["id"].is_string()) {
        5
    } else {
        4
    };
    json!({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": minor}).to_string()
}

pub fn source_of(cell: &Value) -> String {
    match &cell["source"] {
        Value::Array(lines) => lines.iter().flat_map(Value::as_str).collect(),
        whole => whole.as_str().unwrap().to_owned(),
    }
}

/// The three answers that earn all points in both assignments.
pub const RIGHT: [&str; 3] = [
    "def double(x):\n    return 2 * x",
    "stack.append(double(limit))",
    "def mean(values):\n    return sum(values) / len(values)",
];

fn solution(answer: &str) -> String {
    format!("### BEGIN SOLUTION\n{answer}\n### END SOLUTION")
}

/// nbgrader's source notebook: 10 points of tests. Running the second answer or its test twice changes the result.
pub fn nbgrader_source() -> Vec<Value> {
    let hidden = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(4711) == 9422\n### END HIDDEN TESTS";
    vec![
        cell("markdown", "# Homework"),
        graded("code", "setup", "locked", 0.0, "limit = 21\nstack = []"),
        cell("markdown", "Write `double`."),
        graded("code", "double", "solution", 0.0, &solution(RIGHT[0])),
        graded(
            "code",
            "small",
            "grade locked",
            1.0,
            "assert double(2) == 4, f'got {double(2)}'",
        ),
        graded("code", "large", "grade locked", 2.0, hidden),
        cell("markdown", "Push the doubled limit."),
        graded("code", "push", "solution", 0.0, &solution(RIGHT[1])),
        graded(
            "code",
            "pushed",
            "grade locked",
            3.0,
            "assert stack.pop() == 42 and not stack",
        ),
        code("samples = [[2, 2], [1, 2]]"),
        cell("markdown", "Write `mean`."),
        graded("code", "mean", "solution", 0.0, &solution(RIGHT[2])),
        graded(
            "code",
            "means",
            "grade locked",
            4.0,
            "2 * (mean(samples[0]) == 2) + 2 * (mean(samples[1]) == 1.5)",
        ),
    ]
}

/// otter's master notebook with the same questions: 10 points of tests.
pub fn otter_master() -> Vec<Value> {
    let test = |source: &str| {
        let mut cell = code(source);
        let result = json!({"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": {"text/plain": "True"}});
        cell["outputs"] = json!([result]);
        cell
    };
    let mut cells = vec![
        cell("raw", "# ASSIGNMENT CONFIG\ngenerate:\n  seed: 7"),
        cell("markdown", "# Homework"),
        code("import random\nlimit = 21\nstack = []"),
    ];
    let questions = [
        (
            "q1\npoints: 3",
            &[
                "double(2) == 4",
                "# HIDDEN\ndouble(4711) == 9422",
                "random.randrange(1000) == 331",
            ][..],
        ),
        (
            "q2\npoints: 3",
            &["# HIDDEN\nstack.pop() == 42 and not stack"],
        ),
        (
            "q3\npoints: 4\nall_or_nothing: true",
            &["mean([2, 2]) == 2", "# HIDDEN\nmean([1, 2]) == 1.5"],
        ),
    ];
    for ((settings, tests), answer) in questions.into_iter().zip(RIGHT) {
        cells.extend([
            cell("raw", &format!("# BEGIN QUESTION\nname: {settings}")),
            cell("markdown", &format!("Answer {}.", &settings[..2])),
            cell("raw", "# BEGIN SOLUTION"),
            code(&format!("# BEGIN SOLUTION\n{answer}\n# END SOLUTION")),
            cell("raw", "# END SOLUTION"),
            cell("raw", "# BEGIN TESTS"),
        ]);
        cells.extend(tests.iter().copied().map(test));
        cells.extend([cell("raw", "# END TESTS"), cell("raw", "# END QUESTION")]);
    }
    cells
}

/// The problem `calc`, and the students' copy of its notebook.
pub struct Assignment {
    pub workspace: Workspace,
    pub released: Vec<Value>,
}

impl Assignment {
    pub fn new(manifest: &str, staff: &[Value]) -> Self {
        let workspace = with_suite(manifest, &[("hw.ipynb", &notebook(staff))], &[]);
        workspace
            .grader("handout calc python --out handout")
            .exits(0);
        let released = workspace.json("handout/hw.ipynb")["cells"]
            .as_array()
            .unwrap()
            .clone();
        Self {
            workspace,
            released,
        }
    }

    /// The students' copy with these answers in its first answer cells.
    pub fn answered(&self, answers: &[&str]) -> Vec<Value> {
        let mut cells = self.released.clone();
        let is_stub = |cell: &&mut Value| {
            source_of(cell) == "..." || source_of(cell).starts_with("# YOUR CODE")
        };
        for (cell, answer) in cells.iter_mut().filter(is_stub).zip(answers) {
            cell["source"] = (*answer).into();
        }
        cells
    }

    pub fn hand_in(&self, student: &str, cells: &[Value]) {
        hand_in(&self.workspace, student, &[("hw.ipynb", &notebook(cells))]);
    }

    /// Grades the class, in which some may have no score.
    pub fn grade(&self) -> Class {
        Class(self.workspace.grader("batch --json").json())
    }
}

/// Asserts that the student has no score, and a question of this kind with these words.
#[track_caller]
pub fn assert_asked(class: &Class, student: &str, kind: &str, words: &str) {
    let result = class.result(student);
    let question = &result["questions"][0];
    assert!(
        result["score"].is_null() && question["kind"] == kind,
        "{result:#}"
    );
    assert!(
        question["text"].as_str().unwrap().contains(words),
        "{question:#}"
    );
}
