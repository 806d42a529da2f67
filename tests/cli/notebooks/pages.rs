//! Notebooks in the marking page, the handout, `[rules]` and `grader similar`.

use serde_json::json;

use super::*;
use crate::{browser::Browser, review::server::Server, workspace::needs};

/// A picture of one pixel.
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

fn with_essay() -> Assignment {
    let mut source = nbgrader_source();
    source.push(graded(
        "markdown",
        "essay",
        "grade solution",
        5.0,
        "The secret is 4711.",
    ));
    Assignment::new("", &source)
}

#[test]
fn the_handout_has_no_solution_and_no_hidden_test() {
    if !has_tools() {
        return;
    }
    for assignment in [with_essay(), Assignment::new("", &otter_master())] {
        let handout = assignment.workspace.read("handout/hw.ipynb");
        assert!(handout.contains("double(2) == 4"), "{handout}");
        for secret in ["4711", "2 * x", "stack.append"] {
            assert!(!handout.contains(secret), "{handout}");
        }
    }
}

#[test]
fn the_marking_page_shows_markdown_plots_and_rubric_items_and_runs_no_script() {
    needs!("chromium");
    if !has_tools() {
        return;
    }
    let assignment = with_essay();
    let mut cells = assignment.answered(&RIGHT);
    assignment.hand_in("b-silent", &cells);
    let script = "<img src=x onerror=\"window.ran = 1\"><script>window.ran = 1</script>";
    cells[13]["source"] = format!("It is **linear**. {script}").into();
    cells[3]["outputs"] = json!([
        {"output_type": "display_data", "data": {"image/png": PIXEL}, "metadata": {}},
        {"output_type": "display_data", "data": {"text/html": script, "text/plain": script}, "metadata": {}},
        {"output_type": "display_data", "data": {"image/svg+xml": format!("<svg xmlns='http://www.w3.org/2000/svg'>{script}</svg>")}, "metadata": {}},
    ]);
    assignment.hand_in("a-writes", &cells);
    let class = assignment.grade();
    class.scores("b-silent", 10).scores("a-writes", Value::Null);

    let server = Server::start(&assignment.workspace, "");
    let mut browser = Browser::new(&assignment.workspace);
    browser.open(&server.address);
    browser.wait_for("document.querySelector('#code .output img')?.naturalWidth === 1");
    assert_eq!(browser.texts("#code .markdown strong"), ["linear"]);
    assert_eq!(browser.texts("#code span.item"), ["To mark: essay"]);
    assert_eq!(browser.texts("#code .output pre"), [script]);
    assert_eq!(
        browser.value("window.ran === undefined && !document.querySelector('#code script')"),
        true
    );
    assignment.workspace.write(
        "marks.csv",
        "student,problem,item,points\na-writes,calc,essay,4\n",
    );
    drop(server);
    assignment.grade().scores("a-writes", 14);
}

#[test]
fn rules_and_similar_read_the_students_code_cells() {
    if !has_tools() {
        return;
    }
    let mut source = nbgrader_source();
    source.push(graded(
        "code",
        "sorts",
        "grade locked",
        0.0,
        "assert sorted([2, 1]) == [1, 2]",
    ));
    let assignment = Assignment::new("[rules]\nban = [\"sorted\"]\npenalty = 4", &source);
    let [double, push, mean] = RIGHT;
    let copied = |name: &str| {
        let steps = (2..14).map(|step| {
            format!(
                "    if len({name}) % {step} == {}:\n        total += {name}[0] {} 0\n",
                step - 1,
                ["*", "* 1 *", "* -"][step % 3]
            )
        });
        format!(
            "def mean({name}):\n    total = sum({name})\n{}    return total / len({name})",
            String::from_iter(steps)
        )
    };
    assignment.hand_in("keeps", &assignment.answered(&RIGHT));
    assignment.hand_in(
        "breaks",
        &assignment.answered(&[double, &format!("{push}\n%time sorted(stack)"), mean]),
    );
    assignment.hand_in(
        "source",
        &assignment.answered(&[double, push, &copied("values")]),
    );
    assignment.hand_in("copy", &assignment.answered(&[double, push, &copied("xs")]));
    let class = assignment.grade();
    class.scores("keeps", 10).scores("breaks", 6);
    assert_eq!(
        class.result("breaks")["breaches"][0]["cell"],
        json!({"cell": 8, "line": 2})
    );
    assignment.workspace.grader("similar").exits(0);
    let found = assignment.workspace.json("reports/similar.json");
    assert_eq!(
        found["pairs"][0]["students"],
        json!(["copy", "source"]),
        "{found:#}"
    );
    assert!(
        !assignment
            .workspace
            .read("reports/similar.html")
            .contains("# %%")
    );
}
