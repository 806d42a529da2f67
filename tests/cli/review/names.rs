//! Finding students on the marking page, and hiding who they are.

use serde_json::json;

use super::{Server, marking_page, refused, saved};
use crate::{
    hand_ins::kit::{half_right, printing, right, two_tiers},
    workspace::{Workspace, needs},
};

fn class() -> Workspace {
    let workspace = two_tiers("show_cases = true");
    let chatty =
        printing(r#"printf("Ottoline Quarrel\n") + fprintf(stderr, "by OttolineQuarrel")"#);
    workspace
        .write("class.csv", "id,name\n11,Ottoline Quarrel\n12,Zed O'Vantry\n40,Ysolde Pike-Marr\n41,Wendeline Fox\n")
        .write("submissions/11/quarrelottoline_sum.c", chatty)
        .write("submissions/12/sum.c", half_right())
        .write("submissions/40/ysoldepike.c", right() + "int pike = ysolde;\n")
        .write("submissions/41/wfox_one.c", right())
        .write("submissions/41/wendelinefox.c", half_right())
        .write("marks.csv", "student,problem,comment\n11,sum,\"Ottoline, this is Zed's code\"\n")
        .write("overrides.csv", "student,problem,add,reason\n11,sum,1,Ysolde told us\n")
        .grader("batch --roster class.csv")
        .exits(0)
        .says("NO SCORE for 41 Wendeline Fox (sum)");
    workspace
}

#[test]
fn hidden_names_show_in_no_output_message_file_name_or_comment() {
    needs!("chromium");
    let workspace = class();
    let (mut browser, _server) = marking_page(&workspace, "--anonymous");
    for _ in 0..4 {
        browser.keys("]g");
        let all = browser.value("['#result', '#marks', '#questions', 'header', '.file h4'].map((one) => document.querySelector(one).textContent).join()");
        let all = all.as_str().unwrap().to_lowercase();
        for name in ["ottoline", "quarrel", "zed", "ysolde", "pike", "wendeline"] {
            assert!(!all.contains(name), "{name} in {all}");
        }
        browser.keys("⎋");
    }

    // A text with a hidden name is neither saved so nor lost.
    let server = Server::start(&workspace, "");
    let tab = server.tab(0);
    refused(
        server.change(
            &tab,
            json!({"kind": "comment", "text": "▒▒▒, no", "item": ""}),
        ),
        "show names",
    );
    saved(server.change(&tab, json!({"kind": "override", "points": "", "add": "2", "seen": tab["open"]["override_token"]})));
    assert!(
        workspace
            .read("overrides.csv")
            .contains("11,sum,2,Ysolde told us")
    );
}

#[test]
fn a_student_is_found_by_id_or_name_and_never_by_score() {
    needs!("chromium");
    let workspace = class();
    let (mut browser, _server) = marking_page(&workspace, "");
    for (typed, id) in [
        ("40", "40"),
        ("ovantry", "12"),
        ("pike-m", "40"),
        ("o’van", "12"),
    ] {
        browser.keys(&format!("s{typed}\n"));
        assert!(browser.text("#who").starts_with(id), "{typed}");
    }
    browser.open_file("reports/index.html");
    for (typed, id) in [
        ("ovantry", "12"),
        ("O'Van", "12"),
        ("pikemarr", "40"),
        ("Pike-Marr", "40"),
    ] {
        browser.value("all('#search')[0].select()");
        browser.paste(typed);
        assert_eq!(browser.texts("#grid tbody th"), [id]);
    }
}
