//! The grades follow from the course's files, and no file is passed over unseen.

use std::fs;

use crate::{
    hand_ins::kit::{
        GRADEBOOK, batch, canvas_zip, exported, half_right, right, standing, two_tiers, wrong,
    },
    workspace::Workspace,
};

const ROW: &str = "student,problem,points\na,sum,70\n";

fn class() -> Workspace {
    let workspace = two_tiers("");
    workspace
        .write("submissions/a.c", wrong())
        .write("submissions/b.c", right());
    workspace
}

#[test]
fn each_ta_may_have_a_file_of_overrides() {
    let workspace = class();
    workspace
        .write("overrides.csv", ROW)
        .write("overrides-second.csv", "student,problem,add\nb,sum,-5\n");
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a 70, b 95");
    workspace.write("overrides-third.csv", ROW);
    workspace
        .grader("batch")
        .exits(2)
        .says("overrides-third.csv:2")
        .says("overrides.csv:2");
}

#[test]
fn a_file_that_is_only_named_like_the_overrides_is_refused() {
    for name in [
        "Overrides.csv",
        "override.csv",
        "hw1-overrides.csv",
        "overrides (1).csv",
        "overrides.csv.txt",
        "overrides.xlsx",
        "overrides_ta.csv",
    ] {
        let workspace = class();
        batch(&workspace, "");
        workspace.write(name, ROW);
        for command in ["batch", "export xlsx"] {
            workspace
                .grader(command)
                .exits(2)
                .says(name)
                .says("NOT be read");
        }
    }
}

#[test]
fn a_ta_who_lacks_the_overrides_gets_no_grades() {
    for (arguments, name) in [
        ("", "overrides.csv"),
        ("--assignment hw1", "overrides-ta.csv"),
    ] {
        let workspace = class();
        batch(workspace.write(name, ROW), arguments);
        fs::remove_file(workspace.path(name)).unwrap();
        workspace
            .grader("export xlsx")
            .exits(2)
            .says(&format!("{name} is missing"));
        fs::remove_dir_all(workspace.path("reports")).unwrap();
        workspace
            .grader("batch")
            .exits(2)
            .says(&format!("{name} is missing"));
    }
}

#[test]
fn a_note_that_was_private_never_becomes_public() {
    let note = "a,sum,0,copied from b";
    let workspace = class();
    batch(
        workspace.write(
            "overrides.csv",
            format!("student,problem,points,comment\n{note}\n"),
        ),
        "",
    );
    let renamed = format!("student,problem,points,reason,version,out_of\n{note},v");
    assert!(workspace.read("overrides.csv").starts_with(&renamed));
    // A spreadsheet still has the old heading, and saves it with a new column.
    workspace.write(
        "overrides.csv",
        format!("student,problem,points,comment,add\n{note},\nb,sum,,,5\n"),
    );
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a 0, b 105");
    assert!(!workspace.read("reports/feedback/a.html").contains("copied"));
    assert!(
        workspace
            .read("overrides.csv")
            .starts_with("student,problem,points,reason,add,")
    );
}

#[test]
fn no_export_writes_grades_from_before_a_change() {
    for (file, content, words) in [
        (
            "problems/sum/starter/a.c",
            "int main() {}",
            "the problem sum has changed",
        ),
        (
            "problems/sum/tier1/a.ans",
            "4\n",
            "the problem sum has changed",
        ),
        (
            "problems/sum/problem.toml",
            "time_limit = ",
            "the problem sum has broken",
        ),
        (
            "submissions/a.c",
            &right(),
            "the hand-ins (submissions) have changed",
        ),
        (
            "course.toml",
            "[assignment.default]\nlate_penalty = 5\n",
            "the rules in course.toml have changed",
        ),
        (
            "course.toml",
            "[assignment.default]\nhand_ins = [\"submissions\", \"x.zip\"]\n",
            "x.zip) have changed",
        ),
    ] {
        let workspace = class();
        batch(&workspace, "");
        workspace.write(file, content);
        for format in ["xlsx", "feedback"] {
            workspace
                .grader(&format!("export {format}"))
                .exits(2)
                .says(words);
        }
        assert!(!workspace.path("reports/xlsx.xlsx").exists());
    }
}

#[test]
fn a_merge_conflict_is_named() {
    let workspace = two_tiers("[[rubric]]\nname = \"Style\"\npoints = 20\n");
    batch(workspace.write("submissions/a.c", right()), "");
    let rows = "<<<<<<< HEAD\na,sum,Style,5\n=======\na,sum,Style,7\n>>>>>>> theirs\n";
    workspace.write("marks.csv", format!("student,problem,item,points\n{rows}"));
    for command in ["batch", "review --no-open"] {
        workspace
            .grader(command)
            .exits(2)
            .says("marks.csv:2: a merge conflict");
    }
}

#[test]
fn a_name_keeps_its_joiner() {
    let (workspace, name) = (
        class(),
        "\u{639}\u{644}\u{6cc}\u{200c}\u{631}\u{636}\u{627}",
    );
    batch(
        workspace.write("roster.csv", format!("id,name\na,{name}\nb,B\n")),
        "--roster roster.csv",
    );
    assert!(workspace.read("reports/scores.csv").contains(name));
}

#[test]
fn a_ta_without_the_reports_loses_no_download_and_no_rule() {
    let workspace = two_tiers("");
    workspace
        .write("hw1/a.c", right())
        .write("late/b.c", right());
    batch(&workspace, "hw1 --late-penalty 10");
    workspace.append(
        "course.toml",
        "handed_in = { a = \"late\", b = \"late\" }\n",
    );
    fs::remove_dir_all(workspace.path("reports")).unwrap();
    workspace.grader("batch late").exits(2).says("with --add");
    batch(&workspace, "late --add");
    fs::remove_dir_all(workspace.path("reports")).unwrap();
    batch(&workspace, "hw1 --assignment hw1");
    assert_eq!(standing(&workspace, "reports/hw1"), "a 90, b 90");
}

#[test]
fn a_ta_without_the_reports_is_asked_about_an_override_for_other_files() {
    let workspace = class();
    batch(workspace.write("overrides.csv", ROW), "");
    fs::remove_dir_all(workspace.path("reports")).unwrap();
    batch(workspace.write("submissions/a.c", right()), "");
    assert_eq!(standing(&workspace, "reports"), "a null, b 100");
}

#[test]
fn the_end_of_a_reason_does_not_become_a_comment() {
    let (workspace, header) = (class(), "student,problem,points,add,reason,comment\n");
    workspace.write(
        "overrides.csv",
        format!("{header}a,sum,0,,copied from b, reported\n"),
    );
    workspace
        .grader("batch")
        .exits(2)
        .says("`reported` would be shown to the student");
    batch(
        workspace.write(
            "overrides.csv",
            format!("{header}a, sum, 0, , \"copied, from b\", See me\n"),
        ),
        "",
    );
    assert!(workspace.read("reports/feedback/a.html").contains("See me"));
}

#[test]
fn an_export_replaces_no_text_and_no_grade_of_a_student_without_a_hand_in() {
    let workspace = two_tiers("");
    let sheet = "Student,ID,SIS User ID,SIS Login ID,Section,HW1 (1)\nPoints Possible,,,,,100\nA,101,,a,S,Excused\nB,102,,b,S,70\nC,103,,c,S,0.00\n";
    workspace
        .write("gradebook.csv", sheet)
        .write("hw1.zip", canvas_zip(&[(101, false, right())]))
        .write(
            "overrides.csv",
            "student,problem,add\n102,sum,5\n103,sum,5\n",
        );
    batch(&workspace, "hw1.zip --roster gradebook.csv");
    workspace
        .grader("export canvas")
        .exits(0)
        .says("101 (Excused)")
        .says("102 (70)");
    assert_eq!(exported(&workspace, "reports"), "HW1 (1)|Excused|70|5.00");
}

#[test]
fn one_problem_is_not_scaled_up_to_the_column_of_its_assignment() {
    let workspace = two_tiers("");
    let course = "[assignment.hw1]\nproblems = ['sum', 'product']\nhand_ins = ['hw1']\nroster = 'gradebook.csv'\nscale = true\n";
    workspace
        .case("product/tier1/a", "2 3\n", "6\n")
        .write("course.toml", course)
        .write(
            "gradebook.csv",
            GRADEBOOK.replace("100.00", "10").replace(",100", ",10"),
        )
        .write("hw1/101/sum.c", right());
    batch(&workspace, "");
    workspace
        .grader("export canvas --problem sum")
        .exits(2)
        .says("leave out --problem");
    workspace
        .grader("export canvas")
        .exits(0)
        .says("empty → 5.00");
    workspace
        .write("fresh.csv", GRADEBOOK)
        .grader("export canvas --problem sum --roster fresh.csv")
        .exits(2)
        .says("leave out --problem");
}

#[test]
fn an_export_to_a_fresh_sheet_does_without_the_batchs_roster() {
    let workspace = two_tiers("");
    workspace
        .write("gradebook.csv", GRADEBOOK)
        .write("hw1.zip", canvas_zip(&[(101, false, right())]));
    batch(&workspace, "hw1.zip --roster gradebook.csv");
    fs::rename(workspace.path("gradebook.csv"), workspace.path("fresh.csv")).unwrap();
    workspace
        .grader("export canvas --column HW1 --roster fresh.csv")
        .exits(0)
        .says("empty → 100.00");
}

#[test]
fn an_addition_of_half_the_points_may_not_pass_the_maximum_at_all() {
    let workspace = two_tiers("");
    workspace
        .write("submissions/a.c", half_right())
        .write("overrides.csv", "student,problem,add\na,sum,65\n");
    batch(&workspace, "");
    assert_eq!(standing(&workspace, "reports"), "a null");
}
