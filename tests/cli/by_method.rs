//! `scoring = "methods"`.

use crate::{
    run::support::{assert_no_score, grade},
    workspace::{Workspace, needs},
};

const RIGHT: &str = "import time\nclass Bag:\n def __init__(self): self.all = []\n def put(self, n): self.all.append(n)\n def size(self): return len(self.all)\n \
    def total(self): return sum(self.all)\n def top(self): return max(self.all)\n def pop(self): return self.all.pop()\n";

fn bag(calls: &str, answers: &str) -> Workspace {
    let workspace = Workspace::new();
    let methods = "['void put(int n)', 'int size()', 'int total()', 'int top()', 'int pop()']";
    workspace.write("problems/bag/problem.toml", format!("time_limit = 0.5\n[interface]\nclass = 'Bag'\nmethods = {methods}\n[[tier]]\npoints = 90\nscoring = 'methods'"));
    workspace
        .case("bag/tier1/a", calls, answers)
        .case("bag/tier1/b", "size\n", "0\n");
    workspace
}

/// Each change is a method's name and what it does first.
fn with(changes: &[(&str, &str)]) -> String {
    let change = |source: String, (name, first): &(&str, &str)| {
        let at = source.find(&format!("def {name}(")).unwrap();
        format!(
            "{}{}",
            &source[..at],
            source[at..].replacen("): ", &format!("): {first}; "), 1)
        )
    };
    changes.iter().fold(RIGHT.to_owned(), change)
}

#[test]
fn a_wrong_answer_a_crash_or_a_hang_costs_that_method_alone() {
    needs!("python3");
    let workspace = bag(
        "size\nput 3\ntotal\ntop\nput 4\nsize\ntotal\ntop\n",
        "0\n3\n3\n2\n7\n4\n",
    );
    workspace.write("problems/bag/solutions/reference.py", RIGHT);
    let (wrong, crash, hang) = ("return -1", "1 / 0", "time.sleep(9)");
    for (changes, score, words) in [
        (&[][..], 90, ""),
        (
            &[("total", wrong)],
            60,
            "size earns its 30; total loses its 30 (WA on a); top earns its 30",
        ),
        (&[("total", crash)], 60, "total loses its 30 (RE on a)"),
        (&[("total", hang)], 60, "total loses its 30 (TLE on a)"),
        (
            &[("total", crash), ("top", wrong)],
            30,
            "top loses its 30 (WA on a)",
        ),
        (&[("total", hang), ("top", hang)], 30, "size earns"),
        (&[("size", crash), ("total", hang)], 30, "top earns"),
        (&[("put", crash)], 0, "size loses"),
        (&[("put", hang)], 0, "size loses"),
        // The clock runs out in `top`.
        (
            &[("total", "time.sleep(0.28)"), ("top", "time.sleep(0.05)")],
            60,
            "total loses",
        ),
    ] {
        let result = grade(&workspace, "bag.py", with(changes), "");
        assert!(
            result["score"] == score
                && result["tiers"][0]["message"]
                    .as_str()
                    .unwrap_or_default()
                    .contains(words),
            "{changes:?}: {result:#}"
        );
    }
    assert_eq!(grade(&workspace, "bag.py", "class Bag(", "")["score"], 0);
    workspace
        .write(
            "submissions/a/bag.py",
            with(&[("total", crash), ("top", wrong)]),
        )
        .grader("batch")
        .exits(0);
    assert!(
        workspace
            .read("reports/feedback/a.html")
            .contains("top loses its 30")
    );
}

#[test]
fn without_a_method_that_changes_things_only_the_reference_knows_the_answers() {
    needs!("python3");
    let workspace = bag("put 3\nput 4\npop\nsize\ntotal\n", "4\n1\n3\n");
    assert_no_score(
        &grade(&workspace, "bag.py", with(&[("pop", "1 / 0")]), ""),
        "add a reference solution",
    );
    workspace.write("problems/bag/solutions/reference.py", RIGHT);
    assert_eq!(
        grade(&workspace, "bag.py", with(&[("pop", "1 / 0")]), "")["score"],
        60
    );
    assert_eq!(
        grade(
            &workspace,
            "bag.py",
            with(&[("pop", "1 / 0"), ("total", "return 0")]),
            ""
        )["score"],
        30
    );
}

#[test]
fn a_methods_name_does_not_say_whether_it_changes_the_object() {
    needs!("python3");
    let workspace = bag("put 3\nput 4\npop\nsize\ntotal\n", "4\n1\n3\n");
    let renamed = |text: String| {
        text.replace("def pop", "def undo")
            .replace("int pop", "int undo")
    };
    let manifest = renamed(workspace.read("problems/bag/problem.toml"));
    workspace.write("problems/bag/problem.toml", manifest).case(
        "bag/tier1/a",
        "put 3\nput 4\nundo\nsize\ntotal\n",
        "4\n1\n3\n",
    );
    let graded = |method| {
        grade(
            &workspace,
            "bag.py",
            renamed(with(&[(method, "1 / 0")])),
            "",
        )
    };
    assert_no_score(&graded("pop"), "add a reference solution");
    // The other answers still match the stored ones, so there is nothing to ask.
    assert_eq!(graded("size")["score"], 60);
}
