//! Open questions, as the marking page lists them and takes their answers.

use serde_json::json;

use super::{Server, comment, marking_page, saved};
use crate::{
    hand_ins::kit::{half_right, right, standing, two_tiers, zip},
    workspace::needs,
};

#[test]
fn every_question_is_listed_and_answered_without_a_file_being_named() {
    needs!("chromium");
    let workspace = two_tiers("");
    workspace
        .write("submissions/a/one.c", half_right())
        .write("submissions/a/two.c", right())
        .write("submissions/b.zip", "broken")
        .write("submissions/c.c", right())
        .write("submissions/d.c", right() + "// d")
        .write("submissions/e.c", right() + "// e")
        .write("overrides.csv", "student,problem,add\ne,sum,90\n")
        .grader("batch --late-penalty 10% --due 2026-03-01T12:00Z")
        .exits(0);
    let (mut browser, server) = marking_page(&workspace, "");
    browser.keys("q");
    let listed = browser.text("#questions");
    assert!(listed.starts_with("4 open questions"), "{listed}");
    for advice in [".csv", ".txt", ".toml", "overrides", "row"] {
        assert!(!listed.contains(advice), "{listed}");
    }

    browser.keys("qjcWhich?\n");
    browser.press("Choose the file");
    browser.click("#files input");
    browser.press("Grade it");
    browser.wait_for("!all('dialog').length");
    assert_eq!(browser.texts("#code .comment"), ["Which? EditDelete"]);
    browser.keys("]");
    browser.press("Set the score");
    browser.keys("12\n]");
    browser.press("Say when it came");
    browser.keys("soon\n");
    browser.wait_for("all('#time .refusal')[0].innerText.startsWith('NOT SAVED')");
    assert!(!browser.text("#time .refusal").contains(".toml"));
    browser.value("all('#time input')[0].select()");
    browser.keys("2026-03-01 13:00Z\n");
    browser.wait_for("!all('dialog').length");
    assert_eq!(browser.text("#score"), "90 / 100");

    browser.keys("]");
    browser.press("The others were on time, for all");
    browser.press("Take it back");
    assert_eq!(browser.text("#score"), "? / 100");
    browser.press("The others");
    browser.keys("]");
    browser.press("The bonus is meant");
    assert!(browser.texts("#questions").is_empty());
    server.stop().never_says("NO SCORE");
    for command in ["export xlsx", "batch"] {
        workspace.grader(command).exits(0).never_says("NO SCORE");
        assert_eq!(
            standing(&workspace, "reports"),
            "a 40, b unreadable, c 90, d 100, e 190"
        );
    }
    let page = workspace.read("reports/feedback/a.html");
    assert!(
        page.contains(r#"</code><p class="comment">Which?"#),
        "{page}"
    );
}

#[test]
fn a_comment_keeps_its_line_when_the_same_code_is_uploaded_again() {
    let workspace = two_tiers("");
    workspace
        .write("hw1.zip", zip(&[("a_101_5_sum.c", right())]))
        .grader("batch hw1.zip --assignment hw1")
        .exits(0);
    let server = Server::start(&workspace, "");
    saved(server.change(&server.tab(0), comment("Here")));
    workspace.write("hw1.zip", zip(&[("a_101_9_sum-1.c", right())]));
    workspace
        .grader("batch")
        .exits(0)
        .never_says("comments name");
    assert_eq!(server.tab(0)["open"]["comments"][0]["place"], json!([0, 2]));
}
