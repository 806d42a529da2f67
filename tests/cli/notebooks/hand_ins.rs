//! Which notebook is graded, which of its cells, and a notebook that is handed in for another kind of problem.

use super::*;
use crate::workspace::{needs, result};

#[test]
fn the_notebook_is_known_by_its_cells_and_a_damaged_one_is_named() {
    if !has_tools() {
        return;
    }
    let assignment = Assignment::new("", &nbgrader_source());
    let text = |answers: &[&str]| notebook(&assignment.answered(answers));
    let (right, part, blank) = (text(&RIGHT), text(&RIGHT[..1]), text(&[]));
    let other = notebook(&[cell("markdown", "# Another homework"), code("x = 1")]);
    let imports = text(&[
        "from helper import double",
        "stack.append(int(open('n.txt').read()))",
    ]);
    let runs = text(&[
        "%run helper",
        "lines = !cat n.txt\nstack.append(int(lines[0]))",
    ]);
    let large = right.clone() + &" ".repeat(32 << 20);
    let students: [(&str, crate::suites::Files); 12] = [
        (
            "renamed",
            &[
                ("work/Final (2).IPYNB", &part),
                ("hw.ipynb", &blank),
                ("scratch.ipynb", &other),
            ],
        ),
        (
            "checkpoint",
            &[
                ("hw.ipynb", &part),
                (".ipynb_checkpoints/hw-checkpoint.ipynb", &right),
            ],
        ),
        (
            "helper",
            &[
                ("hw.ipynb", &imports),
                ("helper.py", RIGHT[0]),
                ("n.txt", "42"),
            ],
        ),
        ("two", &[("hw.ipynb", &part), ("hw-final.ipynb", &right)]),
        (
            "runs",
            &[
                ("hw.ipynb", &runs),
                ("helper.py", RIGHT[0]),
                ("n.txt", "42"),
            ],
        ),
        ("browser", &[("hw.ipynb.json", &part)]),
        ("other", &[("hw.ipynb", &other)]),
        ("script", &[("hw.ipynb", &blank), ("hw.py", RIGHT[0])]),
        ("cut", &[("hw.ipynb", &right[..200])]),
        ("page", &[("hw.ipynb", "<!DOCTYPE html>")]),
        ("large", &[("hw.ipynb", &large)]),
        (
            "draft",
            &[("hw.ipynb", &part), ("final.ipynb", &right[..200])],
        ),
    ];
    for (student, files) in students {
        hand_in(&assignment.workspace, student, files);
    }
    let class = assignment.grade();
    class
        .scores("renamed", 3)
        .scores("checkpoint", 3)
        .scores("helper", 6)
        .scores("runs", 6)
        .scores("browser", 3);
    assert_asked(
        &class,
        "two",
        "which-file",
        "could each be the work as hw.ipynb",
    );
    assert_asked(
        &class,
        "other",
        "which-file",
        "may be for another assignment",
    );
    assert_asked(&class, "script", "which-file", "hw.py");
    assert_asked(
        &class,
        "cut",
        "unreadable",
        "hw.ipynb: the notebook is cut short",
    );
    assert_asked(&class, "page", "unreadable", "it is a web page");
    assert_asked(&class, "large", "unreadable", "32 MiB at most");
    assert_asked(
        &class,
        "draft",
        "which-file",
        "final.ipynb (the notebook is cut short)",
    );
}

#[test]
fn the_staffs_cells_are_restored_and_an_unclear_answer_is_a_question() {
    if !has_tools() {
        return;
    }
    let assignment = Assignment::new("", &nbgrader_source());
    let edit = |student: &str, change: &dyn Fn(&mut Vec<Value>)| {
        let mut cells = assignment.answered(&RIGHT[..2]);
        change(&mut cells);
        assignment.hand_in(student, &cells);
    };
    let with_source = |cell: &Value, source: &str| {
        let mut copy = cell.clone();
        copy["source"] = source.into();
        copy
    };
    edit("no-tests", &|cells| {
        cells.retain(|cell| cell["metadata"]["nbgrader"]["locked"] != true)
    });
    edit("edits-test", &|cells| cells[12]["source"] = "4".into());
    edit("test-first", &|cells| cells.swap(3, 4));
    edit("copies-all", &|cells| {
        *cells = cells
            .iter()
            .flat_map(|cell| [cell.clone(), cell.clone()])
            .collect()
    });
    edit("keeps-stub", &|cells| {
        cells.insert(4, assignment.released[3].clone())
    });
    edit("two-answers", &|cells| {
        cells.insert(4, with_source(&cells[3], "double = abs"))
    });
    edit("answers-in-test", &|cells| {
        cells[12]["source"] = RIGHT[2].into()
    });
    edit("answers-below", &|cells| cells.push(code(RIGHT[2])));
    edit("no-answer", &|cells| drop(cells.remove(11)));
    let class = assignment.grade();
    for student in [
        "no-tests",
        "edits-test",
        "test-first",
        "copies-all",
        "keeps-stub",
    ] {
        class.scores(student, 6);
    }
    assert_asked(
        &class,
        "two-answers",
        "which-cell",
        "only cell 4 is the answer",
    );
    assert_asked(
        &class,
        "answers-in-test",
        "which-cell",
        "wrote in locked cells",
    );
    assert_asked(
        &class,
        "answers-below",
        "which-cell",
        "the student's cells that follow it",
    );
    assert_asked(
        &class,
        "no-answer",
        "which-cell",
        "no cell where the answer for means belongs",
    );
}

#[test]
fn an_assignment_may_have_several_notebooks() {
    if !has_tools() {
        return;
    }
    let second = |answer: &str| {
        let test = graded("code", "small", "grade locked", 5.0, "assert x == 1");
        notebook(&[
            cell("markdown", "# Part two"),
            graded("code", "x", "solution", 0.0, answer),
            test,
        ])
    };
    let assignment = Assignment::new("", &nbgrader_source());
    let first = notebook(&assignment.answered(&RIGHT));
    assignment
        .workspace
        .write("problems/calc/suite/two.ipynb", second("x = 1"));
    hand_in(
        &assignment.workspace,
        "swapped",
        &[("two.ipynb", &first), ("hw.ipynb", &second("x = 2 - 1"))],
    );
    hand_in(&assignment.workspace, "one", &[("hw.ipynb", &first)]);
    let class = assignment.grade();
    class.scores("swapped", 15).scores("one", 10).tells(
        "one",
        "two/small",
        "hint",
        "two.ipynb was not handed in",
    );
}

#[test]
fn for_another_problem_a_notebook_counts_as_its_code_cells() {
    needs!("python3");
    let workspace = Workspace::with_sum("");
    let cells = |last: &str| {
        let read = code("%time numbers = open(0).read().split()\n!pip install numpy");
        notebook(&[cell("markdown", "print(1)"), read, code(last)])
    };
    hand_in(
        &workspace,
        "right",
        &[("sum.ipynb", &cells("  display(sum(map(int, numbers)))"))],
    );
    hand_in(
        &workspace,
        "scratch",
        &[("sum.ipynb", &cells("\nprint(nothing)"))],
    );
    let report = workspace.grader("batch --json").json();
    assert_eq!(result(&report, "right", "sum")["score"], 100, "{report:#}");
    let scratch = result(&report, "scratch", "sum");
    assert_eq!(scratch["questions"][0]["kind"], "which-cell", "{scratch:#}");
    assert!(
        scratch
            .to_string()
            .contains("NameError at sum.ipynb, cell 3, line 2"),
        "{scratch:#}"
    );

    let test = "import unittest, calc\nclass Calc(unittest.TestCase):\n    def test_double(self):\n        self.assertEqual(calc.double(2), 4)\n";
    let workspace = with_suite("", &[("test_calc.py", test)], &[("calc.py", RIGHT[0])]);
    hand_in(
        &workspace,
        "right",
        &[(
            "calc.ipynb",
            &notebook(&[code("%load_ext x\ndisplay(1)"), code(RIGHT[0])]),
        )],
    );
    Class::of(&workspace).scores("right", 100);
}

#[test]
fn a_courses_own_command_gets_the_notebook_as_it_is() {
    let (right, wrong) = (notebook(&[code("x = 1")]), notebook(&[code("x = 2")]));
    let manifest = "hand_in = [\"hw.ipynb\"]\n[[test]]\nname = \"json\"\nrun = \"grep -q 'x = 1.*nbformat' hw.ipynb\"\n";
    let workspace = with_suite(manifest, &[], &[("hw.ipynb", &right)]);
    hand_in(&workspace, "right", &[("hw.ipynb", &right)]);
    hand_in(&workspace, "wrong", &[("hw.ipynb", &wrong)]);
    Class::of(&workspace)
        .scores("right", 100)
        .scores("wrong", 0);
}

#[test]
fn under_otter_a_check_inside_a_cell_runs_at_its_line_and_an_untouched_answer_gets_0() {
    if !has_tools() {
        return;
    }
    let mut master = otter_master();
    let essay = [
        "# BEGIN QUESTION\nname: essay\nmanual: true\npoints: 2",
        "# BEGIN SOLUTION",
    ];
    master.extend(essay.map(|source| cell("raw", source)));
    master.extend([
        cell("markdown", "Because."),
        cell("raw", "# END SOLUTION"),
        cell("raw", "# END QUESTION"),
    ]);
    let assignment = Assignment::new("", &master);
    assignment.hand_in("untouched", &assignment.released);
    let merged = format!(
        "{}\ngrader.check(\"q1\")\nstack.append(42)\ndouble = None\nraise KeyError",
        RIGHT[0]
    );
    let mut cells = assignment.answered(&[&merged, "pass", RIGHT[2]]);
    cells.retain(|cell| source_of(cell) != "grader.check(\"q1\")");
    assignment.hand_in("merged", &cells);
    let class = assignment.grade();
    class
        .scores("untouched", 1)
        .gets("merged", "AC AC AC AC AC");
    assert!(class.result("merged")["questions"].is_null());
}
