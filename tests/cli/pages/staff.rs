//! The filters of the class's page, and the page of similar hand-ins.

use crate::{
    browser::Browser,
    hand_ins::kit::{batch, printing, right, sum_and_product, wrong},
    workspace::{Workspace, needs},
};

#[test]
fn a_filter_shows_exactly_those_whom_it_counts() {
    needs!("chromium");
    let workspace = sum_and_product();
    workspace
        .write("class.csv", "id,name\na,Wa Later\nb,Ce Missing\nc,C\nd,D\n")
        .write("submissions/a/sum.c", right())
        .write("submissions/a/product.c", printing("a * b"))
        .write("submissions/b/sum.c", wrong())
        .write("submissions/b/product.c", printing("a * b"))
        .write("submissions/c/sum.c", right());
    batch(&workspace, "--roster class.csv");
    let mut browser = Browser::new(&workspace);
    browser.open_file("reports/index.html");
    for (button, ids) in [
        ("1 with no hand-in", "d"),
        ("1 lacking a problem", "c"),
        ("1 WA", "b"),
        ("1 WA", "a b c d"),
    ] {
        browser.press(button);
        assert_eq!(browser.texts("#grid tbody th").join(" "), ids);
    }
}

/// A function of many lines, which differs with the seed.
fn function(name: &str, seed: usize) -> String {
    let line = |index: usize| {
        let operator = |step: usize| {
            ["+", "-", "*", "//", "%", "^", "|"]
                [(index * index * seed + step * (index + seed)) / step % 7]
        };
        format!(
            "    a = (a {} {index}) {} (b {} {seed}{index})\n",
            operator(1),
            operator(2),
            operator(3)
        )
    };
    format!(
        "def {name}(a, b):\n{}    return a\nprint({name}(1, 2))\n",
        String::from_iter((1..80).map(line))
    )
}

#[test]
fn the_page_of_similar_hand_ins_names_labels_scrolls_and_prints() {
    needs!("chromium", "pdftotext", "python3");
    let workspace = Workspace::with_sum("");
    let starter = "import sys\nwords = sorted(sys.stdin.read().split(), key=len, reverse=True)  # a long line that must reach its end\n";
    let (first, second) = (function("f", 3), function("g", 5));
    workspace
        .write("problems/sum/starter/sum.py", starter)
        .write(
            "class.csv",
            "id,name\na,Name A\nb,Name B\nc,Name C\nd,Name D\n",
        )
        .write("submissions/a/sum.py", format!("{starter}{first}{second}"))
        .write("submissions/b/sum.py", format!("{starter}{second}{first}"));
    for id in ["c", "d"] {
        workspace.write(
            &format!("submissions/{id}/sum.py"),
            "a, b = map(int, input().split())\nprint(a + b)\n",
        );
    }
    batch(&workspace, "--roster class.csv");
    workspace.grader("similar").exits(0);
    let mut browser = Browser::new(&workspace);
    browser.open_file("reports/index.html");
    browser.click("a[href='similar.html']");
    browser.wait_for("document.title === 'Similar hand-ins' && document.readyState === 'complete'");
    let pairs = browser.texts(".pair summary");
    assert!(
        pairs[0].ends_with("a Name A and b Name B flagged"),
        "{pairs:?}"
    );
    assert_eq!(pairs[1], "100% c Name C and d Name D identical");

    browser.click(".pair summary");
    assert!(browser.texts("i.starter").join(" ").contains("sorted"));
    browser.click(".sides pre a");
    let is_in_sight = "((pane) => ((match) => match.top >= pane.getBoundingClientRect().top && match.bottom < innerHeight)(pane.querySelector('.chosen').getBoundingClientRect()))(all('.scroll')[1])";
    assert_eq!(browser.value(is_in_sight), true);
    assert!(browser.printed().contains("its end"));
    batch(&workspace, "");
    assert!(
        workspace
            .read("reports/index.html")
            .contains("href=\"similar.html\"")
    );
}
