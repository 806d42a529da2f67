//! Deductions: in the files, and on the marking page.

use serde_json::json;

use super::{Server, marking_page, refused, saved, style};
use crate::{
    browser::Browser,
    hand_ins::kit::{right, standing, two_tiers},
    marks::RUBRIC,
    workspace::{Workspace, needs},
};

const DEDUCTIONS: &str =
    "deductions = { \"Magic number\" = 2, \"Dead code\" = 5, Unreadable = 19 } # ours\n";
const HEADER: &str = "student,problem,item,points,deduction,comment,file,line\n";

/// Four right hand-ins, a to d, which all differ. It has been graded once.
pub fn class() -> Workspace {
    let workspace = two_tiers(&format!("{RUBRIC}{DEDUCTIONS}"));
    for id in ["a", "b", "c", "d"] {
        workspace.write(
            &format!("submissions/{id}/sum.c"),
            format!("{}// {id}\n", right()),
        );
    }
    workspace.grader("batch").exits(0);
    workspace
}

#[test]
fn each_counts_once_down_to_zero_and_stated_points_come_first() {
    let workspace = class();
    let rows = "a,sum,Style,,Magic number,,sum.c,1\na,sum,,,magic  NUMBER,Twice,sum.c,2\n\
        b,sum,Style,,Dead code\nb,sum,Style,,Unreadable\nc,sum,Style,,Dead code\nc,sum,Style,17\nd,sum,Style,20\n";
    workspace
        .write("marks.csv", format!("{HEADER}{rows}"))
        .write(
            "marks-ann.csv",
            format!("{HEADER}a,sum,Style,,Dead code\nd,sum,Style,,Magic number\n"),
        )
        .grader("batch")
        .exits(0)
        .says("CONFLICT: 20 (marks.csv:8), Magic number (marks-ann.csv:3)");
    assert_eq!(
        standing(&workspace, "reports"),
        "a 113, b 100, c 117, d null"
    );
    let page = |id: &str| workspace.read(&format!("reports/feedback/{id}.html"));
    assert!(page("a").contains("Magic number: 2 off (sum.c:1, sum.c:2)"));
    assert!(page("b").contains("cannot lose more than its points"));
    assert!(page("c").contains(">Dead code<"));

    let manifest = workspace.read("problems/sum/problem.toml");
    workspace.write(
        "problems/sum/problem.toml",
        manifest.replace("\" = 2,", "\" = 3.5,"),
    );
    workspace
        .grader("export xlsx")
        .says("the problem sum has changed");
    workspace.grader("batch").exits(0);
    workspace
        .grader("show a")
        .says("111.5")
        .says("“Magic number” now takes off 3.5, not 2");

    workspace.write("submissions/a/sum.c", right());
    workspace
        .grader("batch")
        .says("CHANGED since it was marked");
    workspace
        .write("marks-ann.csv", HEADER)
        .grader("batch")
        .says("GONE")
        .says("a (sum) Style: Dead code");
}

#[test]
fn mistakes_in_the_files_are_named() {
    let workspace = class();
    for (row, words) in [
        (
            "a,sum,Style,,Magic numbre",
            "marks.csv:2: Style has no deduction `Magic numbre`",
        ),
        ("a,sum,Style,2,Magic number", "leave `points` empty"),
    ] {
        workspace.write("marks.csv", format!("{HEADER}{row}\n"));
        workspace.grader("batch").exits(2).says(words);
    }
    for (rubric, words) in [
        (
            format!("{RUBRIC}deductions = {{ Late = -2 }}"),
            "without a sign",
        ),
        (
            format!("{RUBRIC}deductions = {{ Late = 1, late = 2 }}"),
            "has a deduction “Late” already",
        ),
        (
            "[[rubric]]\nname = \"Style\"\ndeductions = { Late = 1 }".into(),
            "Style has no points",
        ),
    ] {
        two_tiers(&rubric).grader("verify").exits(2).says(words);
    }
}

fn uses(browser: &mut Browser) -> String {
    browser
        .texts(".deduction > :last-child")
        .join(" ")
        .replace(" Edit", "")
}

#[test]
fn one_key_applies_one_and_an_edit_moves_everyone() {
    needs!("chromium");
    let workspace = class();
    let (mut browser, server) = marking_page(&workspace, "");
    // With its line found, a hand-in with one deduction takes two keys.
    browser.keys("jj");
    browser.keys("1a");
    assert_eq!(browser.texts("#status, #who"), ["a: 118 / 120.", "b"]);
    browser.keys("2");
    assert_eq!(browser.text("#score"), "115 / 120");
    browser.keys("2");
    assert_eq!(browser.text("#score"), "? / 120");
    browser.keys("jd");
    browser.paste("No <b>newline");
    browser.keys("\n-.5\n");
    assert_eq!(
        browser.texts("#score, .deducted"),
        ["119.5 / 120", "No <b>newline −0.5Take off"]
    );
    browser.keys("1aa");
    assert_eq!(browser.texts("#done, #who"), ["3 of 4 marked", "d"]);
    browser.keys("r9\n1");
    assert!(browser.text("#status").contains("Style is set to 9"));
    browser.keys("[1");
    assert_eq!(
        (browser.text("#score"), uses(&mut browser)),
        ("118 / 120".into(), "×3 ×0 ×0 ×1".into())
    );
    drop(browser);
    server.stop();
    assert_eq!(
        standing(&workspace, "reports"),
        "a 118, b 117.5, c 118, d 109"
    );

    let (mut browser, server) = marking_page(&workspace, "");
    browser.keys("]]");
    browser.press("×3");
    assert_eq!(browser.texts("#users button, #remove"), ["a", "b", "c"]);
    browser.value("all('#deduction [name=name]')[0].select()");
    browser.paste("=Name it");
    browser.keys("\t4\n");
    assert_eq!(
        browser.text(".deduction").replace('\n', " "),
        "1 =Name it −4 ×3 Edit"
    );
    browser.press("×0");
    browser.click("#remove");
    browser.keys("4");
    assert_eq!(browser.text("#score"), "115.5 / 120");
    server.stop();
    assert!(workspace.read("problems/sum/problem.toml").contains(
        "deductions = { \"=Name it\" = 4, Unreadable = 19, \"No <b>newline\" = 0.5 } # ours\n"
    ));
    for command in ["export xlsx", "batch"] {
        workspace
            .grader(command)
            .exits(0)
            .never_says("changed")
            .never_says("GONE");
        assert_eq!(
            standing(&workspace, "reports"),
            "a 116, b 115.5, c 115.5, d 109"
        );
    }
    workspace.grader("show a").says("“=Name it” takes off 4");
    assert!(
        workspace
            .read("reports/feedback/b.html")
            .contains(r#"class="deducted">No &#60;b&#62;newline"#)
    );
}

#[test]
fn no_tab_and_no_ta_wipes_out_a_deduction_unseen() {
    let workspace = class();
    let [ann, bob] = ["--as ann", "--as bob"].map(|name| Server::start(&workspace, name));
    let deduct = json!({"kind": "deduct", "item": "Style", "name": "Dead code", "applies": true});
    let old_tab = ann.tab(0);
    saved(ann.change(&old_tab, deduct.clone()));
    refused(
        ann.change(&old_tab, style("20", json!([]))),
        "changed in another tab",
    );
    let open = &saved(bob.change(&old_tab, json!({"kind": "full_marks"})))["open"];
    assert_eq!(open["score"], "115 / 120");
    let dead_code = &open["items"][0]["deductions"][1];
    assert_eq!(dead_code["other_sheets"], json!(["marks-ann.csv"]));

    saved(bob.change(&bob.tab(1), json!({"kind": "full_marks"})));
    let tab = saved(ann.change(&ann.tab(1), deduct));
    assert_eq!(tab["open"]["items"][0]["is_disputed"], true);
    let keep = json!({"kind": "points", "item": "Style", "points": "", "seen": [20], "seen_deductions": ["Dead code"], "settles": true});
    assert_eq!(saved(ann.change(&tab, keep))["open"]["score"], "115 / 120");

    let edit = |now| json!({"kind": "deduction", "item": "Style", "was": {"name": "Dead code", "points": 5}, "now": now});
    refused(bob.change(&tab, edit(json!(null))), "in use");
    refused(
        bob.change(&tab, edit(json!({"name": "unreadable", "points": "1"}))),
        "already",
    );
    refused(
        bob.change(&tab, edit(json!({"name": "Unused", "points": "21"}))),
        "from 0 to 20",
    );
    saved(bob.change(&tab, edit(json!({"name": "Unused", "points": "6"}))));
    refused(
        ann.change(&tab, edit(json!({"name": "Other", "points": "1"}))),
        "changed in another tab",
    );
    assert_eq!(ann.tab(0)["open"]["score"], "114 / 120");
    assert_eq!(workspace.read("marks-ann.csv").matches("Unused").count(), 2);
}

#[test]
fn a_deduction_keeps_its_key_after_a_restart_and_a_rename() {
    let workspace = class();
    let digits = || {
        let tab = Server::start(&workspace, "").tab(0);
        let deductions = tab["open"]["items"][0]["deductions"].as_array().unwrap();
        String::from_iter(deductions.iter().map(|one| one["digit"].as_str().unwrap()))
    };
    let replace = |old: &str, new: &str| {
        let manifest = workspace.read("problems/sum/problem.toml");
        workspace.write("problems/sum/problem.toml", manifest.replace(old, new));
    };
    assert_eq!(digits(), "123");
    replace("\"Magic number\" = 2, ", "");
    assert_eq!(digits(), "23");
    replace("Unreadable", "Cryptic");
    assert_eq!(digits(), "23");
    replace("Cryptic = 19", "Cryptic = 19, Slow = 1, Long = 1");
    assert_eq!(digits(), "2314");
}

#[test]
fn a_named_ta_has_their_own_file_of_overrides() {
    let workspace = class();
    let server = Server::start(&workspace, "--as ann");
    let tab = server.tab(0);
    let change = json!({"kind": "override", "points": "90", "add": "", "seen": tab["open"]["override_token"]});
    saved(server.change(&tab, change));
    server.stop();
    assert!(workspace.read("overrides-ann.csv").contains("a,sum,90,"));
    workspace.grader("batch").exits(0);
    assert!(standing(&workspace, "reports").starts_with("a 90,"));
}

#[test]
fn a_deduction_gives_no_points_where_there_is_no_work() {
    let workspace = class();
    workspace
        .write("class.csv", "id\na\nb\nc\nd\ne\n")
        .write("marks.csv", format!("{HEADER}e,sum,Style,,Dead code\n"))
        .grader("batch --roster class.csv --replace-class")
        .exits(0);
    let class = workspace.json("reports/class.json");
    assert_eq!(class["results"][4]["score"], 0);
}
