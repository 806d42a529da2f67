//! What a feedback page tells its student about each lost point.

use crate::{
    browser::Browser,
    hand_ins::kit::{batch, printing},
    workspace::{Workspace, needs},
};

#[test]
fn two_causes_share_their_tiers_loss_and_print_unfolded() {
    needs!("chromium", "pdftotext");
    let workspace = Workspace::with_sum(
        "[[tier]]\npoints = 37.3333\n[[tier]]\npoints = 10\nscoring = \"each\"",
    );
    let long = format!("5 -5 {}the end\n", "filler ".repeat(60));
    workspace
        .case("sum/samples/s", long, "0\n")
        .case("sum/tier1/negative", "5 -2\n", "3\n")
        .case("sum/tier1/zero", "0 2\n", "2\n")
        .case("sum/tier2/a", "1 1\n", "2\n")
        .case("sum/tier2/b", "1 2\n", "3\n")
        .case("sum/tier2/c", "1 -1\n", "0\n")
        .write(
            "submissions/a.c",
            printing("a ? a + (b < 0 ? -b : b) : *(volatile int *)0"),
        )
        .write("overrides.csv", "student,problem,add\na,sum,1\n");
    batch(&workspace, "");
    let mut browser = Browser::new(&workspace);
    browser.open_file("reports/feedback/a.html");
    assert_eq!(
        browser.texts(".sum, .lost"),
        ["Total: 7.67 / 47.33", "Points lost: 39.66"]
    );
    assert_eq!(browser.texts(".loss"), ["−22", "−18.66", "+1"]);
    assert_eq!(
        browser.texts(".names"),
        [
            "In 3 cases: samples/s, tier1/negative, tier2/c.",
            "In the case tier1/zero."
        ]
    );
    assert!(!browser.text("main").contains("the end") && browser.printed().contains("the end"));
}

#[test]
fn each_failing_test_is_named_and_is_a_cause_of_its_own() {
    needs!("chromium", "pytest");
    let workspace = Workspace::new();
    let tests = "from calc import *\n\ndef test_add():\n    assert add(4711, 1) == 4712\n\ndef test_neg():\n    assert neg(1) == -1\n\ndef test_any():\n    assert add(0, 0) == 0\n";
    let code = "def add(a, b):\n    return a + b\n\ndef neg(a):\n    return -a\n";
    workspace
        .write("problems/calc/suite/test_calc.py", tests)
        .write("problems/calc/solutions/reference/calc.py", code)
        .write(
            "submissions/a/calc.py",
            code.replace('+', "*").replace('-', ""),
        );
    batch(&workspace, "");
    let mut browser = Browser::new(&workspace);
    browser.open_file("reports/feedback/a.html");
    let names = browser.texts(".names");
    assert!(
        names.len() == 2 && names[0].contains("test_add") && names[1].contains("test_neg"),
        "{names:?}"
    );
    assert_eq!(browser.texts(".loss"), ["−33.34", "−33.33"]);
    assert!(!workspace.read("reports/feedback/a.html").contains("4711"));

    browser.open_file("reports/index.html");
    browser.click("[data-hard*=test_add]");
    let source = browser.text("dialog pre");
    assert!(
        source.contains("add(4711, 1)") && !source.contains("test_neg"),
        "{source}"
    );
}

#[test]
fn a_python_student_reads_python_and_the_whole_sample() {
    needs!("python3");
    let workspace = Workspace::new();
    let numbers = Vec::from_iter((100..160).map(|number| number.to_string())).join(",");
    workspace
        .write(
            "problems/has/problem.toml",
            "[interface]\nfunctions = [\"boolean has(int[] all, String word)\"]\n",
        )
        .case(
            "has/samples/s",
            format!("has [{numbers}] \"null\"\n"),
            "true\n",
        )
        .case("has/tier1/a", "has [1] \"a\"\n", "true\n")
        .write(
            "problems/has/solutions/reference.py",
            "def has(all, word):\n    return True\n",
        )
        .write(
            "submissions/a.py",
            "def has(all, word):\n    return False\n",
        );
    batch(&workspace, "--explain");
    let page = workspace.read("reports/feedback/a.html");
    for words in [
        "returned False, expected True",
        "158,159] &#34;null&#34;",
        "at the end of your file",
    ] {
        assert!(page.contains(words), "{words} in {page}");
    }
    assert!(!page.contains("<code>main") && !page.contains("large or an unusual"));
}
