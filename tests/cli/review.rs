//! `grader review`

mod deductions;
mod lost_work;
mod names;
mod questions;
pub mod server;
mod together;

use serde_json::{Value, json};

use crate::{
    browser::Browser,
    hand_ins::kit::{canvas_zip, exported, half_right, right, standing, two_tiers},
    marks::{RUBRIC, course},
    workspace::{Workspace, needs},
};
use server::Server;

fn style(points: &str, seen: Value) -> Value {
    json!({"kind": "points", "item": "Style", "points": points, "seen": seen, "settles": false})
}

fn comment(text: &str) -> Value {
    json!({"kind": "comment", "text": text, "item": "", "place": [0, 2]})
}

#[track_caller]
fn saved(tab: Value) -> Value {
    assert_eq!(tab["refusal"], Value::Null);
    tab
}

#[track_caller]
fn refused(tab: Value, words: &str) {
    assert!(
        tab["refusal"].as_str().unwrap().contains(words),
        "{}",
        tab["refusal"]
    );
}

/// A browser with the marking page open, and its server.
fn marking_page(workspace: &Workspace, arguments: &str) -> (Browser, Server) {
    let (mut browser, server) = (Browser::new(workspace), Server::start(workspace, arguments));
    browser.open(&server.address);
    (browser, server)
}

#[test]
fn a_class_of_30_is_marked_by_keyboard_across_a_restart() {
    needs!("chromium");
    let workspace = two_tiers(&format!(
        "{RUBRIC}[[rubric]]\nname = \"Tests\"\npoints = 10\n"
    ));
    let ids = 101..=130;
    let program = |id: u32| {
        if id.is_multiple_of(3) {
            half_right()
        } else {
            right() + "// </code><img src=x>\n"
        }
    };
    let rows = String::from_iter(
        ids.clone()
            .map(|id| format!("N{id},{id},s{id},s{id}@uni.example,S,\n")),
    );
    workspace
        .write("hw1.zip", canvas_zip(&Vec::from_iter(ids.clone().map(|id| (id, false, program(id))))))
        .write("gradebook.csv", format!("Student,ID,SIS User ID,SIS Login ID,Section,HW1 (1)\nPoints Possible,,,,,130\n{rows}"))
        .grader("batch hw1.zip --assignment hw1 --roster gradebook.csv")
        .exits(0);

    let mut browser = Browser::new(&workspace);
    let mut server = Server::start(&workspace, "");
    browser.open(&server.address);
    assert_eq!(
        browser.texts("#code .keyword, #code .aside, img"),
        ["#include", "// </code><img src=x>"]
    );
    for id in ids.clone() {
        if id == 116 {
            // Killed, with no chance to tidy up.
            drop(server);
            browser.keys("r1\n");
            assert!(browser.texts("#status")[0].starts_with("NOT SAVED"));
            browser.keys("⎋");
            server = Server::start(&workspace, "");
            browser.open(&server.address);
            assert_eq!(browser.texts("#done"), ["15 of 30 marked"]);
        }
        assert_eq!(browser.texts("#who"), [format!("{id} N{id}")]);
        browser.keys("jjc");
        browser.paste(&format!("=For <b>{id}</b>, \"you\""));
        browser.keys("\n");
        match id {
            101 => browser.keys("gNo tests\n"),
            102 => browser.keys("gno t↓\n"),
            103 => browser.keys("o-2.5\t\tWhy\n"),
            104 => browser.keys("r99\n5\nn⎋"),
            _ => {}
        }
        assert_eq!(browser.value("all('#rubric input')[0].value"), "");
        browser.keys(&format!("r{}\n{}.5n", id % 20, id % 7));
    }
    assert_eq!(
        browser.texts("#done, #status"),
        ["30 of 30 marked", "Every hand-in is marked."]
    );
    browser.keys("sn117\n");
    assert_eq!(browser.texts("#who"), ["117 N117"]);
    browser.keys("h");
    assert_eq!(
        browser.value("/N1\\d\\d/.test(document.body.innerText + all('#list')[0].textContent)"),
        false
    );
    server.stop().says("30 of 30 hand-ins are marked");

    let score = |id: u32| {
        f64::from(if id.is_multiple_of(3) { 40 } else { 100 } + id % 20 + id % 7)
            + if id == 103 { -2.0 } else { 0.5 }
    };
    let wanted = format!(
        "HW1 (1)|{}",
        Vec::from_iter(ids.clone().map(|id| format!("{:.2}", score(id)))).join("|")
    );
    // The page has left the reports as a batch makes them.
    for command in ["show 101", "batch"] {
        workspace.grader(command).exits(0);
        workspace.grader("export canvas").exits(0);
        assert_eq!(exported(&workspace, "reports/hw1"), wanted);
        for id in ids.clone() {
            let page = workspace.read(&format!("reports/hw1/feedback/{id}.html"));
            let own = format!(
                r#"}}</code><p class="comment">=For &#60;b&#62;{id}&#60;/b&#62;, &#34;you&#34;</p>"#
            );
            assert!(
                page.contains(&own) && page.matches("=For").count() == 1,
                "{page}"
            );
            assert_eq!(
                (page.contains("No tests"), page.contains("Why")),
                (id <= 102, false)
            );
        }
    }
    assert!(workspace.read("marks.csv").contains("\"'=For <b>101</b>"));
}

#[test]
fn only_the_pages_own_requests_are_served() {
    let workspace = course();
    let server = Server::start(&workspace, "");
    let (host, secret) = (server.host(), server.secret());
    assert!(host.starts_with("127.0.0.1:"));
    let tab = server.tab(0);
    let sight = json!({"hides_names": false, "hand_in": tab["open"]["key"], "version": tab["open"]["version"]});
    let body = json!({"sight": sight, "change": comment("planted")}).to_string();
    let own = format!("Host: {host}\r\nContent-Type: application/json\r\n");
    let post = format!("POST /{secret}/state");
    for (start, headers) in [
        ("GET /", own.clone()),
        (&format!("POST /{}/state", "0".repeat(32)), own.clone()),
        (&post, format!("{own}Origin: http://other.example\r\n")),
        (&post, format!("{own}Origin: http://127.0.0.1:1\r\n")),
        (&post, format!("{own}Origin: null\r\n")),
        (&post, format!("{own}Sec-Fetch-Site: same-site\r\n")),
        (&post, own.replace("127.0.0.1", "other.example")),
        (&post, own.replace("application/json", "text/plain")),
    ] {
        assert_eq!(
            server.request(start, &headers, &body).0,
            403,
            "{start} {headers}"
        );
    }
    assert!(!workspace.path("marks.csv").exists());
    assert_eq!(
        server
            .request(&post, &format!("{own}Origin: http://{host}\r\n"), &body)
            .0,
        200
    );
    assert!(workspace.read("marks.csv").contains("planted"));
}

#[test]
fn two_tabs_two_tas_and_a_spreadsheet_lose_nothing() {
    let workspace = course();
    workspace.write(
        "marks.csv",
        "Student;Problem;Item;Points;Mine\r\n# to do\r\n102;sum;Style;7;keep\r\n",
    );
    workspace.write(
        "overrides.csv",
        "student,problem,points,comment\n104,sum,1,a private note\n",
    );
    let server = Server::start(&workspace, "");
    let old_tab = server.tab(0);
    saved(server.change(&old_tab, style("12,5", json!([]))));
    refused(
        server.change(&old_tab, style("3", json!([]))),
        "changed in another tab",
    );
    saved(server.change(&old_tab, comment("One")));
    refused(
        server.change(&server.tab(1), style("21", json!([7]))),
        "from 0 to 20",
    );
    let in_spreadsheet = workspace.read("marks.csv");
    assert!(
        in_spreadsheet.contains("# to do\r\n102;sum;Style;7;keep\r\n101;sum;Style;12,5;"),
        "{in_spreadsheet}"
    );

    saved(server.change(&old_tab, comment("Two")));
    saved(server.change(&server.tab(1), style("9", json!([7]))));
    let late = server.tab(2);
    saved(server.change(&late, json!({"kind": "override", "points": "", "add": "1", "reason": "", "comment": "Thanks", "seen": late["open"]["override_token"]})));
    workspace.write("marks.csv", in_spreadsheet + "103;sum;Style;10\r\n");
    assert_eq!(
        server.tab(0)["undone"],
        json!([
            "101 A (sum) had “One” and “Two”, and now has “One” there",
            "102 B (sum) had Style 9, and now has Style 7 there"
        ])
    );
    assert_eq!(
        saved(server.change(&old_tab, json!({"kind": "restore"})))["undone"],
        json!([])
    );

    let ann = Server::start(&workspace, "--as ann");
    let tab = saved(ann.change(&ann.tab(0), style("4", json!([12.5]))));
    assert_eq!(tab["open"]["score"], "? / 120");
    ann.stop().says("CONFLICT");
    let mut settling = style("4", json!([4, 12.5]));
    settling["settles"] = true.into();
    saved(server.change(&old_tab, settling));
    server.stop();
    assert_eq!(
        standing(&workspace, "reports/hw1"),
        "101 104, 102 49, 103 100, 104 missing"
    );
    let page = |id| workspace.read(&format!("reports/hw1/feedback/{id}.html"));
    assert!(
        page(101).contains(">One<")
            && page(101).contains(">Two<")
            && page(103).contains("Thanks")
            && !page(104).contains("private")
    );
}

#[test]
fn a_file_is_named_a_group_is_marked_once_and_a_new_hand_in_is_read_again() {
    let workspace = two_tiers(RUBRIC);
    workspace
        .write("submissions/a/one.c", half_right())
        .write("submissions/a/two.c", right())
        .write("submissions/c.c", right())
        .write("class.csv", "id,group\na,T\nb,T\nc,\n");
    workspace
        .grader("review")
        .exits(2)
        .says("`grader batch` first");
    workspace
        .grader("batch --roster class.csv --groups class.csv")
        .exits(0)
        .says("could each be the work");
    let server = Server::start(&workspace, "");
    let tab = server.tab(0);
    assert_eq!(
        (
            &tab["open"]["asks_for_file"],
            &tab["open"]["files"][1]["name"]
        ),
        (&json!(true), &json!("two.c"))
    );
    let tab = saved(server.change(&tab, json!({"kind": "files", "files": [1]})));
    saved(server.change(&tab, style("5", json!([]))));
    workspace.write("marks-own.csv", "student,problem,comment\na,sum,For a\n");
    let mut edit = comment("For a alone");
    edit["was"] = server.tab(0)["open"]["comments"][0]["id"].take();
    saved(server.change(&tab, edit));
    assert_eq!(
        [0, 1].map(|member| server.tab(member)["open"]["comments"]
            .as_array()
            .unwrap()
            .len()),
        [1, 0]
    );
    saved(server.change(&server.tab(2), comment("Here")));
    let old_tab = saved(server.change(&server.tab(2), style("6", json!([]))));
    assert_eq!(old_tab["progress"], json!([3, 3]));

    workspace
        .write("submissions/c.c", right() + "// new\n")
        .grader("batch")
        .exits(0);
    refused(
        server.change(&old_tab, comment("On the old code")),
        "other code",
    );
    let tab = server.tab(2);
    assert_eq!(
        (&tab["open"]["is_stale"], &tab["progress"]),
        (&json!(true), &json!([2, 3]))
    );
    saved(server.change(&tab, json!({"kind": "confirm"})));
    server.stop();
    assert_eq!(standing(&workspace, "reports"), "a 105, b 105, c 106");
    workspace.grader("batch").exits(0).never_says("CHANGED");
    assert!(
        workspace
            .read("reports/feedback/c.html")
            .contains("On an earlier hand-in, c.c, line 2: Here")
    );

    // An older value comes back while no page is watching.
    workspace.write(
        "marks.csv",
        workspace.read("marks.csv").replace("Style,6", "Style,2"),
    );
    assert_eq!(
        Server::start(&workspace, "").tab(0)["undone"],
        json!(["c (sum) had Style 6, and now has Style 2 there"])
    );
    workspace
        .grader("batch")
        .exits(0)
        .says("GONE")
        .says("c (sum) Style 6");
}
