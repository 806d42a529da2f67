//! `grader export feedback`

use std::{collections::BTreeMap, fs::File, io::read_to_string};

use crate::{
    hand_ins::kit::{batch, half_right, right, two_tiers, zip},
    marks::course,
    workspace::Workspace,
};

/// Each entry's name, and the total on its page.
fn totals(workspace: &Workspace, name: &str) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(File::open(workspace.path(name)).unwrap()).unwrap();
    let count = archive.len();
    let entry = |index| {
        let file = archive.by_index(index).unwrap();
        let name = String::from_utf8(file.name_raw().to_vec()).unwrap();
        let page = read_to_string(file).unwrap();
        (
            name,
            page.split_once("<b>Total")
                .unwrap()
                .1
                .split([':', '<'])
                .nth(1)
                .unwrap()
                .trim()
                .to_owned(),
        )
    };
    (0..count).map(entry).collect()
}

fn listed(entries: &[(&str, &str)]) -> BTreeMap<String, String> {
    entries
        .iter()
        .map(|&(name, total)| (name.into(), total.into()))
        .collect()
}

#[test]
fn only_settled_pages_go_back_to_canvas_or_into_mails() {
    let workspace = course();
    workspace
        .write(
            "marks.csv",
            "student,problem,item,points\n101,sum,Style,15\n103,sum,Style,0\n",
        )
        .grader("batch")
        .exits(0);
    workspace
        .grader("export feedback")
        .exits(0)
        .says("not settled: 102")
        .says("no upload on the platform to attach it to; use --to eml: 104");
    let pages = [
        ("feedback_101_7101_feedback.html", "115 / 120"),
        ("feedback_103_8103_feedback.html", "90 / 120"),
    ];
    assert_eq!(
        totals(&workspace, "reports/hw1/feedback.zip"),
        listed(&pages)
    );
    workspace
        .grader("export feedback --to moodle")
        .exits(2)
        .says("Moodle's numbers");

    workspace
        .grader("export feedback --to eml")
        .exits(0)
        .says("3 drafts");
    let draft = workspace.read("reports/hw1/mail/103.eml");
    for part in [
        "To: <c@uni.example>",
        "X-Unsent: 1",
        "sum: 90 / 120",
        "filename=\"feedback.html\"",
    ] {
        assert!(draft.contains(part), "{part} in {draft}");
    }
    workspace
        .write(
            "overrides.csv",
            "student,problem,comment\n101,sum,Well done\n",
        )
        .grader("export feedback")
        .exits(2)
        .says("comments have changed");
    workspace
        .write(
            "marks.csv",
            "student,problem,item,points\n101,sum,Style,15\n",
        )
        .grader("batch")
        .exits(0)
        .says("(feedback.zip, mail); export again");
    workspace
        .write("reports/hw1/mail/mine.eml", "mine")
        .grader("export feedback --to eml")
        .exits(0);
    assert!(
        !workspace.path("reports/hw1/mail/103.eml").exists()
            && workspace.path("reports/hw1/mail/mine.eml").exists()
    );
}

#[test]
fn moodle_and_brightspace_get_their_own_names_back() {
    let downloads = [
        (
            [
                "Ann_B C_731_assignsubmission_file/main.c",
                "Émile D_732_assignsubmission_file/main.c",
            ],
            [
                "Participant_731_assignsubmission_file_feedback.html",
                "Participant_732_assignsubmission_file_feedback.html",
            ],
        ),
        (
            [
                "481-7001 - Ann C - Mar 9, 2031 904 PM/main.c",
                "482-7001 - Émile D - Mar 9, 2031 905 PM - main.c",
            ],
            [
                "481-7001 - Ann C - Mar 9, 2031 904 PM/feedback.html",
                "482-7001 - Émile D - Mar 9, 2031 905 PM/feedback.html",
            ],
        ),
    ];
    let workspace = two_tiers("");
    for (uploads, pages) in downloads {
        batch(
            workspace.write(
                "hw.zip",
                zip(&[(uploads[0], right()), (uploads[1], half_right())]),
            ),
            "hw.zip",
        );
        workspace.grader("export feedback").exits(0).says("2 pages");
        assert_eq!(
            totals(&workspace, "reports/feedback.zip"),
            listed(&[(pages[0], "100 / 100"), (pages[1], "40 / 100")])
        );
    }
}

#[test]
fn a_group_shares_a_page_only_while_it_tells_nothing_of_one_member() {
    let workspace = course();
    workspace
        .write("groups.csv", "id,group\n101,\n102,T\n103,\n104,T\n")
        .append("course.toml", "groups = \"groups.csv\"\n");
    workspace
        .write(
            "marks.csv",
            "student,problem,item,points\n102,sum,Style,5\n104,sum,Style,5\n",
        )
        .grader("batch")
        .exits(0);
    workspace.grader("export feedback").exits(0);
    assert_eq!(
        totals(&workspace, "reports/hw1/feedback.zip"),
        listed(&[("feedback_102_7102_feedback.html", "45 / 120")])
    );
    workspace
        .write("overrides.csv", "student,problem,add\n104,sum,-10\n")
        .grader("batch")
        .exits(0);
    workspace
        .grader("export feedback")
        .exits(0)
        .says("not their marks or scores; use --to eml: 102, 104");
    assert_eq!(totals(&workspace, "reports/hw1/feedback.zip"), listed(&[]));
}
