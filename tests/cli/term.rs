//! One class through a term, with every grade checked at every step.

use std::{fs, process::Stdio, thread, time::Duration};

use crate::{
    hand_ins::kit::{
        BROKEN_MACHINE, GRADEBOOK, NO_CANVAS_POLICY, blackboard_zip, canvas_zip, exported,
        half_right, printing, right, standing, two_tiers,
    },
    workspace::Workspace,
};

/// Another TA, in another time zone, who has the files and none of the reports.
fn second_ta(first: &Workspace, files: &[&str]) -> Workspace {
    let second = Workspace::new();
    for file in files.iter().chain(&["course.toml", "problems"]) {
        second.copy(first.path(file).to_str().unwrap(), file);
    }
    second
}

#[test]
fn every_grade_is_right_at_every_step() {
    let course = two_tiers("");
    let (hw1, hw2) = (
        || standing(&course, "reports/hw1"),
        || standing(&course, "reports/hw2"),
    );
    // The answer of tier 2 has a typing mistake.
    course
        .write("problems/sum/solutions/reference.c", right())
        .case("sum/tier2/b", "70001 -3\n", "69989\n")
        .write("gradebook.csv", GRADEBOOK)
        .write("confirmed.txt", NO_CANVAS_POLICY)
        .write(
            "course.toml",
            "# Algorithms, spring\nroster = \"gradebook.csv\"  # from Grades > Export\n",
        )
        .write(
            "hw1.zip",
            canvas_zip(&[
                (101, false, right()),
                (102, false, half_right()),
                (103, true, right()),
            ]),
        );
    course
        .grader("batch hw1.zip --assignment hw1 --late-penalty 10%")
        .exits(0)
        .says("[assignment.hw1]")
        .says("nearly everyone fails tier2/b (3 of 3)");
    assert_eq!(
        course.read("course.toml"),
        "# Algorithms, spring\nroster = \"gradebook.csv\"  # from Grades > Export\n\n[assignment.hw1]\nproblems = [\"sum\"]\nhand_ins = [\"hw1.zip\"]\nlate_penalty = \"10%\"\n"
    );
    assert_eq!(hw1(), "101 40, 102 40, 103 36, 104 missing");

    // A regrade request is met with an override, and then the case is mended.
    course
        .write(
            "overrides.csv",
            "student,problem,points,add,reason,comment\nb01,sum,60,,asked nicely,\n",
        )
        .grader("batch")
        .exits(0)
        .says("101 sum: 40 → 60 (override: asked nicely)");
    course.grader("export canvas").exits(0);
    course
        .case("sum/tier2/b", "70001 -3\n", "69998\n")
        .grader("export canvas")
        .exits(2)
        .says("the problem sum has changed");
    course
        .grader("batch")
        .exits(0)
        .says("103 sum: 36 → 90 (the problem changed)")
        .says("override for 101 A (sum) sets 60, but the hand-in earns 100")
        .says("export again");
    assert_eq!(hw1(), "101 60, 102 40, 103 90, 104 missing");
    course.write("overrides.csv", "student,problem,points,add,reason,comment\nb01,sum,,5,found our typo,Thanks <b>a lot</b>\n").grader("batch").exits(0);
    assert_eq!(hw1(), "101 105, 102 40, 103 90, 104 missing");
    let page = course.read("reports/hw1/feedback/101.html");
    assert!(
        page.contains("the staff added 5")
            && page.contains("Thanks &#60;b&#62;a lot")
            && !page.contains("our typo"),
        "{page}"
    );

    // A late download is a trial until it is added, and an extension follows.
    course.write(
        "late.zip",
        canvas_zip(&[(102, true, right()), (104, true, half_right())]),
    );
    course
        .grader("batch late.zip")
        .exits(0)
        .says("TRIAL")
        .says("with --add")
        .never_says("--replace-class");
    assert_eq!(hw1(), "101 105, 102 40, 103 90, 104 missing");
    course
        .grader("batch late.zip --add")
        .exits(0)
        .says("102 sum: 40 → 90 (a new attempt; late: 10% off)");
    assert_eq!(hw1(), "101 105, 102 90, 103 90, 104 36");
    course
        .append(
            "course.toml",
            "[assignment.hw1.extensions]\n\"c@uni.example\" = \"on time\"\n",
        )
        .grader("export xlsx")
        .exits(2)
        .says("the rules in course.toml have changed");
    course
        .grader("batch")
        .exits(0)
        .says("103 sum: 90 → 100 (on time by an extension)");
    let settled = "101 105, 102 90, 103 100, 104 36";
    assert_eq!(hw1(), settled);

    // The second assignment, whose download then lands on the first one's.
    let second = canvas_zip(&[
        (101, false, printing("a * b")),
        (102, false, printing("b * a")),
        (104, true, printing("a * b")),
    ]);
    course
        .case("product/tier1/p", "2 5\n", "10\n")
        .write("hw2.zip", &second)
        .grader("batch hw2.zip --assignment hw2 --late-penalty 25")
        .exits(0)
        .says("problems = [\"product\"]");
    assert_eq!(hw2(), "101 100, 102 100, 103 missing, 104 75");
    course.grader("batch").exits(2).says("--assignment");
    course
        .grader("batch hw2.zip --assignment hw1")
        .exits(0)
        .says("another assignment's download")
        .never_says("--add");
    let rules = course.read("course.toml");
    course
        .grader("batch hw2.zip --assignment hw1 --add")
        .exits(2)
        .says("the hand-ins of hw2");
    let misplaced = [101, 102, 103].map(|id| (id, true, printing("a * b")));
    course
        .write("more.zip", canvas_zip(&misplaced))
        .grader("batch more.zip --assignment hw1 --add")
        .exits(1)
        .says("DOES NOT COUNT");
    assert_eq!(course.read("course.toml"), rules);
    let first = fs::read(course.path("hw1.zip")).unwrap();
    course
        .write(
            "hw1.zip",
            canvas_zip(&[101, 102, 103].map(|id| (id, false, printing("a * b")))),
        )
        .grader("batch --assignment hw1")
        .exits(1)
        .says("DOES NOT COUNT");
    course
        .grader("export canvas --assignment hw1")
        .exits(2)
        .says("the hand-ins (hw1.zip, late.zip) have changed");
    course
        .write("hw1.zip", first)
        .grader_with(BROKEN_MACHINE, "batch --assignment hw1")
        .exits(3)
        .says("keep their earlier scores");
    assert_eq!(hw1(), settled);
    course
        .grader("batch --assignment hw1")
        .exits(0)
        .never_says("moved");

    // A student asks how their score came about.
    course
        .grader("show b03")
        .exits(0)
        .says("hw1 sum")
        .says("hw2 product")
        .says("earlier    36 since")
        .says("the problem changed")
        .says("on time by an extension");
    course
        .grader("run d@uni.example --assignment hw1")
        .exits(1)
        .says("WA tier2/b")
        .says("The current grade of 104 on sum is 36 (raw 40; late: 10% off)");
    course
        .grader("compare 104 reference --problem sum")
        .exits(1)
        .says("reference is right");

    let other = second_ta(
        &course,
        &[
            "gradebook.csv",
            "overrides.csv",
            "confirmed.txt",
            "hw1.zip",
            "late.zip",
            "hw2.zip",
        ],
    );
    for name in ["hw1", "hw2"] {
        other.grader(&format!("batch --assignment {name}")).exits(0);
    }
    for ta in [&course, &other] {
        ta.grader("export canvas --assignment hw1")
            .exits(0)
            .never_says("changed");
        ta.grader("export canvas --column HW2")
            .exits(0)
            .says("104 D: empty → 75.00");
        assert_eq!(
            exported(ta, "reports/hw1"),
            "HW1 (1)|105.00|90.00|100.00|36.00"
        );
        assert_eq!(
            exported(ta, "reports/hw2"),
            "HW2 (2)|100.00|100.00|0.00|75.00"
        );
    }
}

#[test]
fn a_second_ta_in_another_zone_gets_the_same_grades() {
    let first = Workspace::with_sum("");
    let metadata = "submission_1:\n  :submitters:\n  - :email: a@uni.example\n  :created_at: 2031-03-09 14:00:00 Z\n";
    first
        .write("hw1/submission_metadata.yml", metadata)
        .write("hw1/submission_1/main.c", right());
    first
        .grader_with(
            ("TZ", "Asia/Taipei"),
            "batch hw1 --assignment hw1 --late-penalty 10%/day --due 2031-03-09T21:00",
        )
        .exits(0);
    let second = second_ta(&first, &["hw1"]);
    second
        .grader_with(("TZ", "America/New_York"), "batch")
        .exits(0);
    assert_eq!(
        [&first, &second].map(|ta| standing(ta, "reports/hw1")),
        ["a@uni.example 90"; 2]
    );
}

#[test]
fn whenever_a_batch_is_killed_the_files_agree_with_each_other() {
    let course = two_tiers("");
    let attempts =
        Vec::from_iter((0..60).map(|number| format!("{}{number}", (b'a' + number % 26) as char)));
    course.write(
        "hw1.zip",
        blackboard_zip(&Vec::from_iter(
            attempts
                .iter()
                .map(|login| (login.as_str(), "2031-03-10-10-00-00", right())),
        )),
    );
    let rules = |points: u64| {
        format!(
            "[assignment.hw1]\nproblems = [\"sum\"]\nhand_ins = [\"hw1.zip\"]\ntime_zone = \"UTC\"\ndue = 2031-03-09\nlate_penalty = {points}\n"
        )
    };
    course
        .write("confirmed.txt", "hw1 deadline 2031-03-09T23:59:59Z\n")
        .write("course.toml", rules(50))
        .grader("batch")
        .exits(0);
    for round in 1..=12 {
        let mut batch = course
            .write("course.toml", rules(round))
            .command("batch")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The journal is there only while the files are being renamed.
        let sign = course.path(if round % 2 == 0 {
            "reports/hw1/.draft/.journal"
        } else {
            "reports/hw1/.draft/class.json"
        });
        while !sign.exists() && batch.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(50));
        }
        batch.kill().and_then(|()| batch.wait()).unwrap();
        let shown = course.grader("show a0 --json").exits(0).json();
        let score = &shown["assignments"][0]["results"][0]["score"];
        assert_eq!(
            &shown["assignments"][0]["history"]
                .as_array()
                .unwrap()
                .last()
                .unwrap()["to"],
            score
        );
        assert!(
            course
                .read("reports/hw1/scores.csv")
                .ends_with(&format!(",{score}\n"))
        );
        for login in &attempts {
            assert!(
                course
                    .read(&format!("reports/hw1/feedback/{login}.html"))
                    .contains(&format!(">{score} / 100<"))
            );
        }
    }
}
