//! `[rules]`, from `problem.toml` to scores, pages and exports. What is a use is tested in `src/rules/`.

use serde_json::{Value, json};

use crate::{
    suites::{Class, hand_in, page},
    workspace::{Workspace, needs},
};

const PLAIN: &str = "print(sum(map(int, input().split())))  # sorted\n";
const SORTS: &str =
    "from builtins import sorted as tidy\n\nprint(sum(tidy(map(int, input().split()))))\n";

fn with_rules(rules: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("problems/calc/problem.toml", format!("[rules]\n{rules}\n"));
    workspace
        .case("calc/tier1/a", "1 2\n", "3\n")
        .case("calc/tier2/a", "2 2\n", "4\n");
    hand_in(&workspace, "plain", &[("a.py", PLAIN)]);
    hand_in(&workspace, "sorts", &[("a.py", SORTS)]);
    workspace
}

#[test]
fn a_breach_is_told_with_its_line_and_costs_the_penalty_once() {
    needs!("python3");
    let workspace = with_rules("ban = [\"sorted\", \"sort\", \"qsort\"]\npenalty = \"50%\"");
    let unsure =
        format!("class Bag:\n    def sort(self): pass\ndef tidy(any):\n    any.sort()\n{PLAIN}");
    hand_in(&workspace, "unsure", &[("a.py", &unsure)]);
    let in_c = "#include <stdio.h>\n#include <stdlib.h>\nvoid *kept = qsort;\nint main(void) { puts(\"3\"); }\n";
    hand_in(&workspace, "half", &[("a.c", in_c)]);
    workspace.write(
        "languages/sh.toml",
        "extensions = [\"sh\"]\nrun = [\"sh\", \"{main}\"]",
    );
    hand_in(
        &workspace,
        "shell",
        &[("a.sh", "read a b; echo $((a + b))")],
    );
    let class = Class::of(&workspace);
    class
        .scores("plain", 100)
        .scores("sorts", 50)
        .scores("half", 25)
        .scores("unsure", Value::Null)
        .scores("shell", Value::Null);
    let unsure = crate::workspace::result(&class.0, "unsure", "calc");
    assert_eq!(unsure["raw_score"], 100);
    assert_eq!(unsure["questions"][0]["kind"], "may-break-rule");
    for page in [
        page(&workspace, "sorts"),
        workspace.read("reports/index.html"),
    ] {
        assert!(
            page.contains("a.py:3: uses sorted") && page.contains("50 points off"),
            "{page}"
        );
    }
    workspace.grader("show sorts").says("a.py:3");

    workspace
        .grader("run submissions/sorts")
        .exits(1)
        .says("50 / 100")
        .says("a.py:3");
    workspace.grader("export autolab").exits(0);
    assert_eq!(
        workspace.json("reports/autolab.json")["scores"],
        json!({"tier1": 25, "tier2": 25})
    );
    workspace.grader("export gradescope").exits(0);
    assert_eq!(workspace.json("reports/gradescope.json")["score"], 50);

    workspace.write(
        "problems/calc/problem.toml",
        "[rules]\nban = [\"sorted\"]\npenalty = 500\n",
    );
    workspace
        .grader("export xlsx")
        .says("the problem calc has changed");
    Class::of(&workspace).scores("sorts", 0).scores("half", 50);
}

#[test]
fn without_a_penalty_a_breach_is_only_reported_and_the_reference_may_have_none() {
    needs!("python3");
    let workspace = with_rules("allow_imports = []");
    let class = Class::of(&workspace);
    class.scores("sorts", 100);
    assert_eq!(class.result("sorts")["breaches"][0]["line"], 1);
    workspace.write("problems/calc/solutions/reference.py", SORTS);
    workspace
        .grader("verify")
        .exits(1)
        .says("reference.py breaks a rule");
}
