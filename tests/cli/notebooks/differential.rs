//! Undamaged notebooks get the scores that nbgrader and otter themselves give.

use std::process::Command;

use serde_json::Value;

use super::*;

/// Runs a shell command in a folder of the workspace, and returns its last line.
fn shell(workspace: &Workspace, folder: &str, command: &str) -> String {
    let output = Command::new("sh")
        .args(["-ec", command])
        .current_dir(workspace.path(folder))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .last()
        .unwrap_or_default()
        .to_owned()
}

fn assert_same_scores(class: &Class, theirs: &str, expected: &[f64]) {
    let theirs: Vec<f64> = serde_json::from_str(theirs).unwrap();
    let ours =
        (0..theirs.len()).map(|student| class.result(&format!("s{student}"))["score"].as_f64());
    assert_eq!(
        Vec::from_iter(ours),
        Vec::from_iter(theirs.iter().copied().map(Some)),
        "{:#}",
        class.0
    );
    assert_eq!(theirs, expected);
}

#[test]
fn scores_equal_nbgraders() {
    if !has_tools() {
        return;
    }
    let mut source = nbgrader_source();
    source.push(graded(
        "code",
        "auto",
        "grade locked",
        5.0,
        "### AUTOTEST double(3); mean([1, 3])",
    ));
    let autotests = "python3:\n  dispatch: 'type({{snippet}})'\n  normalize: 'str({{snippet}})'\n  check: 'assert {{snippet}} == \"{{value}}\"'\n  \
        templates:\n    default:\n      - {test: '{{snippet}}', fail: wrong}\n";
    let workspace = with_suite(
        "",
        &[
            ("hw.ipynb", &notebook(&source)),
            ("autotests.yml", autotests),
        ],
        &[],
    );
    shell(
        &workspace,
        "",
        "mkdir -p course/source; cp -r problems/calc/suite course/source/hw; cd course; nbgrader generate_assignment hw",
    );
    let released = workspace.json("course/release/hw/hw.ipynb")["cells"]
        .as_array()
        .unwrap()
        .clone();
    let assignment = Assignment {
        workspace,
        released,
    };
    let [double, push, mean] = RIGHT;
    let students: [&[&str]; 8] = [
        &RIGHT,
        &[],
        &["def double(x):\n    return x * x", push, mean],
        &[
            double,
            push,
            "def mean(values):\n    return sum(values) // len(values)",
        ],
        &[
            "import sys\ndef double(x):\n    print(x, file=sys.stderr)\n    return 2 * x",
            push,
            mean,
        ],
        &[
            "%matplotlib inline\n!echo hello\n%time double = lambda x: 2 * x",
            "import asyncio\nawait asyncio.sleep(0)\nstack.append(42)",
            mean,
        ],
        &[&format!("{double}\n1 / 0"), "stack.append(42", mean],
        &[
            double,
            "stack.append(int(input()))",
            "import sys\nsys.exit(1)",
        ],
    ];
    for (number, answers) in students.iter().enumerate() {
        let cells = assignment.answered(answers);
        assignment.hand_in(&format!("s{number}"), &cells);
        assignment.workspace.write(
            &format!("course/submitted/s{number}/hw/hw.ipynb"),
            notebook(&cells),
        );
    }
    let scores = "from nbgrader.api import Gradebook; book = Gradebook('sqlite:///gradebook.db'); \
        print([book.find_submission('hw', f's{number}').score for number in range(8)])";
    let theirs = shell(
        &assignment.workspace,
        "course",
        &format!("nbgrader autograde hw; python3 -c \"{scores}\""),
    );
    assert_same_scores(
        &assignment.grade(),
        &theirs,
        &[15.0, 0.0, 5.0, 8.0, 7.0, 15.0, 12.0, 3.0],
    );
}

/// Grades each hand-in with otter, in a copy of `autograder`, and returns the scores as JSON.
fn otter_scores(workspace: &Workspace, autograder: &str, seed: &str) -> String {
    let grade = format!(
        "import glob, os, shutil\nfrom otter.execute import grade_notebook\nscores = []\n\
        for path in sorted(glob.glob(os.path.abspath('submissions/*/hw.ipynb'))):\n    \
        folder = shutil.copytree('{0}', path.replace('submissions', 'runs')[:-9])\n    \
        shutil.copy(path, folder)\n    os.chdir(folder)\n    \
        scores.append(grade_notebook('hw.ipynb', tests_glob=glob.glob('./tests/*.py'), cwd=folder, test_dir='./tests', seed={seed}).total)\n\
        print(scores)\n",
        workspace.path(autograder).display()
    );
    workspace.write("with_otter.py", grade);
    shell(workspace, "", "python3 with_otter.py")
}

#[test]
fn scores_under_a_master_notebook_equal_otters() {
    if !has_tools() {
        return;
    }
    let assignment = Assignment::new("", &otter_master());
    let [double, push, mean] = RIGHT;
    let students: [&[&str]; 4] = [
        &RIGHT,
        &[],
        &[
            "def double(x):\n    return x * x",
            push,
            "def mean(values):\n    return sum(values) // len(values)",
        ],
        // The first question has been checked by the time that its function is spoilt.
        &[
            double,
            "stack.append(42)\ndouble = None",
            &format!("{mean}\n1 / 0"),
        ],
    ];
    for (number, answers) in students.iter().enumerate() {
        assignment.hand_in(&format!("s{number}"), &assignment.answered(answers));
    }
    let workspace = &assignment.workspace;
    let assign = "cp -r problems/calc/suite master; cd master; otter assign --no-run-tests hw.ipynb dist; python3 -m zipfile -e dist/autograder/*.zip zip";
    shell(workspace, "", assign);
    assert_same_scores(
        &assignment.grade(),
        &otter_scores(workspace, "master/zip", "7"),
        &[10.0, 1.0, 2.0, 10.0],
    );
}

#[test]
fn scores_under_files_of_tests_equal_otters() {
    if !has_tools() {
        return;
    }
    let functions = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q1'\npoints = 4\n\n\
        @test_case(points=1)\ndef small(double):\n    assert double(2) == 4\n\n\
        @test_case(hidden=True)\ndef large(env):\n    assert env['double'](4711) == 9422\n";
    let examples = "OK_FORMAT = True\ntest = {'name': 'q2', 'suites': [{'cases': [\
        {'code': '>>> table.a.tolist()\\n[1, 2]', 'hidden': False}, {'code': '>>> len(table) + 4711\\n4713'}]}]}\n";
    let cells = |double: &str, table: &str| -> Vec<Value> {
        let start = "import otter\nimport pandas as pd\ngrader = otter.Notebook()";
        [start, double, "grader.check('q1')", table]
            .map(code)
            .into()
    };
    let table = "table = pd.read_csv('data.csv')\ntable.plot()\ndouble = None";
    let suite = [
        ("tests/q1.py", functions),
        ("tests/q2.py", examples),
        ("data.csv", "a\n1\n2\n"),
    ];
    let workspace = with_suite(
        "",
        &suite,
        &[("hw.ipynb", &notebook(&cells(RIGHT[0], table)))],
    );
    workspace.write(
        "problems/calc/starter/hw.ipynb",
        notebook(&cells("def double(x):\n    ...", "table = ...")),
    );
    workspace
        .grader("handout calc python --out handout")
        .exits(0);
    for name in ["tests/q1.py", "tests/q2.py", "hw.ipynb"] {
        assert!(
            !workspace.read(&format!("handout/{name}")).contains("4711"),
            "{name}"
        );
    }
    assert!(
        workspace
            .read("handout/tests/q1.py")
            .contains("double(2) == 4")
    );
    let assignment = Assignment {
        workspace,
        released: Vec::new(),
    };
    assignment.hand_in("s0", &cells("double = lambda x: x + x", table));
    assignment.hand_in(
        "s1",
        &cells(
            "double = lambda x: x * x",
            "table = pd.DataFrame({'a': [2, 1]})",
        ),
    );
    let theirs = otter_scores(&assignment.workspace, "problems/calc/suite", "None");
    assert_same_scores(&assignment.grade(), &theirs, &[5.0, 1.5]);
}
