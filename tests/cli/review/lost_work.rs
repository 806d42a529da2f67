//! No tab, restart or older copy of a file drops a mark silently, and what is typed is saved as it was typed.

use serde_json::json;

use super::{Server, deductions::class, marking_page, saved, style};
use crate::workspace::needs;

#[test]
fn an_older_copy_is_noticed_after_a_restart_or_a_kill() {
    let workspace = class();
    let server = Server::start(&workspace, "");
    saved(server.change(&server.tab(0), style("5", json!([]))));
    let older = workspace.read("marks.csv");
    saved(server.change(&server.tab(0), style("7", json!([5]))));
    server.stop();

    let server = Server::start(&workspace, "");
    workspace.write("marks.csv", &older);
    assert_eq!(
        server.tab(0)["undone"],
        json!(["a (sum) had Style 7, and now has Style 5 there"])
    );
    saved(server.change(&server.tab(0), json!({"kind": "restore"})));
    let older = workspace.read("marks.csv");
    let deduct = json!({"kind": "deduct", "item": "Style", "name": "Dead code", "place": [0, 2], "applies": true});
    saved(server.change(&server.tab(1), deduct));
    drop(server);

    workspace.write("marks.csv", older);
    let server = Server::start(&workspace, "");
    assert_eq!(
        server.tab(0)["undone"],
        json!(["b (sum) had the deduction “Dead code” at line 2, and now has nothing there"])
    );
    let tab = saved(server.change(&server.tab(1), json!({"kind": "restore"})));
    assert_eq!(
        tab["open"]["items"][0]["deductions"][1]["places"],
        json!([[0, 2]])
    );
}

#[test]
fn a_second_tab_overwrites_no_override_that_it_has_not_shown() {
    needs!("chromium");
    let workspace = class();
    let (mut browser, server) = marking_page(&workspace, "");
    browser.keys("gUnsaved");
    let first = browser.new_tab();
    browser.open(&server.address);
    browser.keys("o5\n");
    browser.switch_to(first);
    browser.press("Override");
    assert_eq!(browser.value("all('#override [name=add]')[0].value"), "5");

    let tab = server.tab(0);
    saved(server.change(&tab, json!({"kind": "override", "points": "", "add": "6", "seen": tab["open"]["override_token"]})));
    browser.keys("1\n");
    assert!(
        browser
            .text("#override .refusal")
            .contains("changed in another tab")
    );
    assert_eq!(browser.value("all('#override [name=add]')[0].value"), "6");
    assert!(workspace.read("overrides.csv").contains("a,sum,,6,"));
    assert!(workspace.read("marks.csv").contains("Unsaved"));
}

#[test]
fn what_is_typed_is_saved_as_it_is_or_refused_in_the_pages_words() {
    needs!("chromium");
    let workspace = class();
    let (mut browser, server) = marking_page(&workspace, "");
    browser.keys("o\t\tOnly a reason\n");
    assert!(
        browser
            .text("#override .refusal")
            .contains("a reason alone changes nothing")
    );
    browser.keys("⎋o5\t\t2\n");
    assert_eq!(browser.text("#override-words"), "Added: 5. 2");
    browser.keys("o\t\t- see the mail\nr.5\ng");
    browser.paste("Use the built-ins:\nmax, sum, list");
    browser.keys("\ng42\ngThird\n");
    assert_eq!(
        browser.texts("#score, #override-words"),
        ["105.5 / 120", "Added: 5. - see the mail"]
    );
    browser.double_click("#general .comment:nth-child(2) button:last-child");
    assert_eq!(
        browser.texts("#general .comment"),
        [
            "Use the built-ins:\nmax, sum, list EditDelete",
            "Third EditDelete"
        ]
    );

    browser.keys("gTyped");
    let leaves = "dispatchEvent(new Event('beforeunload', {cancelable: true}))";
    assert_eq!(browser.value(leaves), false);
    assert_eq!(browser.text("#status"), "Saved.");
    browser.keys("\n");
    assert_eq!(browser.value(leaves), true);
    server.stop();
    workspace.grader("batch").exits(0);
}

#[test]
fn full_marks_given_after_a_loss_do_not_cancel_the_restored_deduction() {
    let workspace = class();
    let server = Server::start(&workspace, "");
    saved(server.change(&server.tab(1), style("5", json!([]))));
    let older = workspace.read("marks.csv");
    let deduct = json!({"kind": "deduct", "item": "Style", "name": "Dead code", "applies": true});
    saved(server.change(&server.tab(0), deduct));
    workspace.write("marks.csv", older);
    saved(server.change(&server.tab(0), json!({"kind": "full_marks"})));
    let tab = saved(server.change(&server.tab(0), json!({"kind": "restore"})));
    assert_eq!(tab["open"]["score"], "115 / 120");
    assert_eq!(tab["undone"], json!([]));
}

#[test]
fn a_missing_file_of_deductions_raises_no_score_unasked() {
    let workspace = class();
    let rows = |name: &str| format!("student,problem,item,deduction\na,sum,Style,{name}\n");
    let score = || {
        workspace.grader("batch").exits(0);
        workspace.json("reports/class.json")["results"][0]["score"].take()
    };
    workspace
        .write("marks.csv", rows("Magic number"))
        .write("marks-bo.csv", rows("Dead code"));
    assert_eq!(score(), 113);
    std::fs::remove_file(workspace.path("marks-bo.csv")).unwrap();
    assert_eq!([score(), score()], [json!(null), json!(null)]);
    workspace.write("marks-bo.csv", rows("Dead code"));
    assert_eq!(score(), 113);

    let server = Server::start(&workspace, "");
    let take_off =
        json!({"kind": "deduct", "item": "Style", "name": "Dead code", "applies": false});
    saved(server.change(&server.tab(0), take_off));
    server.stop();
    assert_eq!(score(), 118);
}
