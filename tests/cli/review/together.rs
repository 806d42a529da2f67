//! Alike hand-ins that are marked together, and a class that is split among TAs.

use serde_json::json;

use super::{Server, marking_page};
use crate::{
    hand_ins::kit::{half_right, right, standing, two_tiers},
    marks::RUBRIC,
    workspace::needs,
};

#[test]
fn a_set_gets_one_deduction_one_comment_and_partial_credit() {
    needs!("chromium", "python3");
    let workspace = two_tiers(&format!("{RUBRIC}deductions = {{ Unchecked = 3 }}\n"));
    for (blanks, id) in ["a", "b", "c"].into_iter().enumerate() {
        let code =
            "\n".repeat(blanks) + "a, b = map(int, input().split())\nprint([a + b][b < 0])\n";
        workspace.write(&format!("submissions/{id}/sum.py"), code);
    }
    for (id, code) in [("x", right()), ("y", right()), ("z", half_right())] {
        workspace.write(&format!("submissions/{id}/{id}_sum.c"), code);
    }
    workspace.grader("batch").exits(0);
    let (mut browser, server) = marking_page(&workspace, "");
    browser.choose("#part", "IndexError");
    assert_eq!(
        browser.texts("#who, .chosen > code"),
        ["a", "print([a + b][b < 0])"]
    );
    browser.click("#set label:last-child input");
    browser.keys("1cTest the sign\n");
    browser.keys("o70\n");
    assert!(
        browser
            .text("#override .refusal")
            .contains("could take b past the maximum")
    );
    browser.keys("⎋o30\t\t\tNearly");
    browser.press("Save");
    browser.keys("]");
    assert_eq!(browser.texts("#who, #score"), ["b", "87 / 120"]);
    browser.keys("]a");

    browser.choose("#part", "identical");
    browser.keys("jcTidy\na");
    assert_eq!(browser.texts("#done"), ["2 of 2 marked"]);
    server.stop().says("5 of 6");
    assert_eq!(
        standing(&workspace, "reports"),
        "a 87, b 87, c 60, x 120, y 120, z null"
    );
    let page = |id: &str| workspace.read(&format!("reports/feedback/{id}.html"));
    assert!(page("b").contains("Unchecked: 3 off (sum.py:3)") && page("b").contains("Nearly"));
    assert!(page("b").contains("Test the sign") && !page("c").contains("Test the sign"));
    assert!(page("y").contains(r#"</code><p class="comment">Tidy"#));
}

#[test]
fn sections_and_shares_have_their_own_progress() {
    needs!("chromium");
    let workspace = two_tiers(RUBRIC);
    let mut roster = String::from("id,section\n");
    for number in 10..20 {
        roster += &format!("s{number},{}\n", ["Lab A", "Lab B", ""][number % 3]);
        let download = if number == 11 { "late" } else { "submissions" };
        workspace.write(
            &format!("{download}/s{number}.c"),
            format!("{}// {number}", right()),
        );
    }
    workspace
        .write("class.csv", roster)
        .grader("batch --roster class.csv")
        .exits(0);
    workspace
        .grader("review --section C")
        .exits(2)
        .says("no such section");
    let share = |number: usize| {
        let tab = Server::start(&workspace, &format!("--share {number}/3")).tab(0);
        let own = tab["list"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| one["is_in_part"] == json!(true));
        Vec::from_iter(own.map(|one| one["label"].as_str().unwrap().to_owned())).join(" ")
    };
    let shares = ["s10 s12 s13", "s14 s15 s16", "s11 s17 s18 s19"];
    assert_eq!([1, 2, 3].map(share), shares);
    workspace.grader("batch late --add").exits(0);
    assert_eq!([1, 2, 3].map(share), shares);

    let (mut browser, server) = marking_page(&workspace, "--share 2/3 --as ann");
    browser.keys("aaa");
    assert_eq!(
        browser.texts("#done, #status"),
        ["3 of 3 marked", "Every hand-in of this part is marked."]
    );
    assert_eq!(
        browser.value("[...all('#part')[0].options].map((one) => one.text).join('; ')"),
        "Whole class (3 of 10); Share 1 of 3 (0 of 3); Share 2 of 3 (3 of 3); Share 3 of 3 (0 of 4); \
         No section (1 of 3); Lab A (1 of 3); Lab B (1 of 4)"
    );
    server
        .stop()
        .says("3 of 3 hand-ins of share 2 of 3 are marked");
    Server::start(&workspace, "--section lab-b")
        .stop()
        .says("1 of 4 hand-ins of Lab B");
}

#[test]
fn a_members_own_marks_are_neither_undone_nor_skipped_unseen() {
    needs!("chromium");
    let workspace = two_tiers(&format!("{RUBRIC}deductions = {{ Unchecked = 3 }}\n"));
    for id in ["x", "y", "z"] {
        workspace.write(&format!("submissions/{id}/sum.c"), right());
    }
    workspace.grader("batch").exits(0);
    let (mut browser, server) = marking_page(&workspace, "");
    browser.keys("]1[");
    browser.choose("#part", "identical");
    browser.keys("11");
    assert_eq!(
        browser.text("#status"),
        "Took off “Unchecked”, and for 1 other."
    );
    browser.keys("r10\n");
    assert!(
        browser
            .text("#status")
            .contains("y has other marks for Style")
    );
    server.stop();
    assert_eq!(standing(&workspace, "reports"), "x null, y 117, z null");
}
