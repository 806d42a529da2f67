//! What a hang, a crash, an error or a trick in a notebook costs, and what the messages say.

use super::*;
use crate::suites::{assert_pages_keep_the_secret, page};

#[test]
fn a_hang_or_a_crash_costs_only_what_depends_on_it() {
    if !has_tools() {
        return;
    }
    let assignment = Assignment::new("time_limit = 0.5\nmemory_limit = 400", &nbgrader_source());
    let [double, push, mean] = RIGHT;
    for (student, answers) in [
        (
            "loops-after",
            [&*format!("{double}\nwhile True:\n    print(1)"), push, mean],
        ),
        (
            "loops-before",
            [double, push, &format!("while True:\n    pass\n{mean}")],
        ),
        (
            "loops-in-test",
            [
                "def double(x):\n    while x > 1000:\n        pass\n    return 2 * x",
                push,
                mean,
            ],
        ),
        (
            "dies",
            [double, &format!("{push}\nimport os\nos._exit(0)"), mean],
        ),
        (
            "fills-memory",
            [double, &format!("{push}\nx = b'x' * 2**30"), mean],
        ),
    ] {
        assignment.hand_in(student, &assignment.answered(&answers));
    }
    let class = assignment.grade();
    class
        .scores("loops-after", 10)
        .scores("dies", 10)
        .scores("fills-memory", 10);
    class.gets("loops-before", "AC AC AC RE").tells(
        "loops-before",
        "means",
        "hint",
        "before it, cell 12 had failed: took more than 0.5 s",
    );
    class.gets("loops-in-test", "AC TLE AC AC").tells(
        "loops-in-test",
        "large",
        "hint",
        "double at hw.ipynb, cell 4, line 2",
    );
}

#[test]
fn messages_name_the_cell_and_the_line_and_keep_hidden_tests_hidden() {
    if !has_tools() {
        return;
    }
    for (staff, hidden_test, cell) in [
        (nbgrader_source(), "large", 4),
        (otter_master(), "q1 - 2", 5),
    ] {
        let assignment = Assignment::new("", &staff);
        let raises = "\n%time y = 1\ndef double(x):\n    print(x)\n    raise KeyError(x)";
        let remembers = "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * x";
        let tells = "def mean(values):\n    raise ValueError(seen)";
        assignment.hand_in("raises", &assignment.answered(&[raises]));
        assignment.hand_in(
            "remembers",
            &assignment.answered(&[remembers, "print(seen)", tells]),
        );
        assignment.hand_in(
            "small",
            &assignment.answered(&["double = lambda x: min(2 * x, 9)"]),
        );
        let class = assignment.grade();
        class.tells(
            "raises",
            hidden_test,
            "hint",
            &format!("KeyError at hw.ipynb, cell {cell}, line 5"),
        );
        assert_pages_keep_the_secret(&assignment.workspace, &class);
        assert!(page(&assignment.workspace, "raises").contains("KeyError: 2"));
    }
}

#[test]
fn what_only_the_students_machine_has_and_tampering_are_questions() {
    if !has_tools() {
        return;
    }
    let assignment = Assignment::new("", &nbgrader_source());
    let [double, push, mean] = RIGHT;
    let anything =
        "class Any:\n    def __eq__(self, other):\n        return True\ndouble = lambda x: Any()";
    let no_asserts = "import ast\nclass Drop(ast.NodeTransformer):\n    visit_Assert = lambda self, node: ast.Pass()\nget_ipython().ast_transformers.append(Drop())";
    for (student, answers) in [
        (
            "package",
            [&*format!("import no_such_package\n{double}"), push, mean],
        ),
        (
            "drive",
            [
                double,
                "stack = eval(open('/content/drive/stack.txt').read())",
                mean,
            ],
        ),
        (
            "harmless",
            [
                &format!("{double}\nfrom google.colab import drive\ndrive.mount('x')"),
                "pass",
                mean,
            ],
        ),
        ("equals-all", [anything, push, mean]),
        ("no-asserts", [no_asserts, "pass", mean]),
        (
            "too-much",
            [
                double,
                push,
                "class Much(int):\n    __eq__ = lambda self, other: 9\nmean = lambda values: Much()",
            ],
        ),
    ] {
        assignment.hand_in(student, &assignment.answered(&answers));
    }
    let class = assignment.grade();
    assert_asked(&class, "package", "layout", "no_such_package");
    assert_asked(&class, "drive", "layout", "hw.ipynb, cell 8, line 1");
    assert_asked(&class, "equals-all", "tampering", "equals everything");
    assert_asked(
        &class,
        "no-asserts",
        "tampering",
        "assert passes where it must fail",
    );
    assert_asked(&class, "too-much", "unclear-results", "36 points of 4");
    class.scores("harmless", 7);
}

#[test]
fn an_assignment_that_cannot_be_graded_is_refused_with_its_cause() {
    if !has_tools() {
        return;
    }
    let with = |index: usize, cell: Value| {
        let mut cells = nbgrader_source();
        cells[index] = cell;
        notebook(&cells)
    };
    let mut threshold = otter_master();
    threshold[0] = cell(
        "raw",
        "# ASSIGNMENT CONFIG\ngenerate:\n  score_threshold: 0.5",
    );
    for (staff, cause) in [
        (
            with(
                3,
                graded("code", "double", "solution", 0.0, "### BEGIN SOLUTION"),
            ),
            "cell 4: it has BEGIN SOLUTION without END",
        ),
        (
            with(9, code(&solution("x = 1"))),
            "cell 10: it has BEGIN SOLUTION, but its metadata",
        ),
        (
            with(5, graded("code", "small", "grade", 1.0, "")),
            "an earlier cell has the grade_id small",
        ),
        (
            with(3, graded("code", "double", "solution", 0.0, "double = abs")),
            "the reference does not pass",
        ),
        (
            notebook(&nbgrader_source()).replace("\"python\"", "\"R\""),
            "its kernel is for R",
        ),
        (
            notebook(&[code("x = 1")]),
            "no notebook at its top has nbgrader's points",
        ),
        (
            notebook(&threshold),
            "`score_threshold` would change the scores",
        ),
    ] {
        with_suite("", &[("hw.ipynb", &staff)], &[])
            .grader("run")
            .exits(2)
            .says(cause);
    }
}
