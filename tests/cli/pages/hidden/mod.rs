//! Hidden tests stay hidden, and so do the staff's notes.
//!
//! Each test puts markers into all that is hidden or private, and grades hand-ins that print, throw and forge what they
//! can reach. No marker may be in anything that students get.

mod cases;
mod suites;

use std::{fs, process::Command};

use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::workspace::{Ran, Workspace};

/// How a marked word starts, so that a hand-in can search for one without knowing it.
const PREFIX: &str = "Zqx";

/// Values that appear nowhere by chance.
struct Markers {
    number: u32,
    word: String,
}

impl Markers {
    /// The same for every run.
    fn new() -> Self {
        let letters = proptest::collection::vec(proptest::char::range('a', 'z'), 8);
        let drawn = (700_000..999_999u32, letters).new_tree(&mut TestRunner::deterministic());
        let (number, letters) = drawn.unwrap().current();
        Self {
            number,
            word: format!("{PREFIX}{}", String::from_iter(letters)),
        }
    }

    /// Replaces `NUMBER` and `WORD`.
    fn put_into(&self, text: &str) -> String {
        text.replace("NUMBER", &self.number.to_string())
            .replace("WORD", &self.word)
    }

    #[track_caller]
    fn assert_absent(&self, place: &str, text: &str) {
        // The hand-ins also exit with a status that is made of the number.
        let status = 100 + self.number % 100;
        let markers = [
            self.number.to_string(),
            self.word[PREFIX.len()..].to_owned(),
            format!("status {status}"),
            format!("status, {status}"),
        ];
        for marker in markers {
            let leak = text.lines().find(|line| line.contains(&marker));
            assert_eq!(leak, None, "{place} leaks");
        }
    }

    /// Grades the class on its one problem, and searches all that goes to students. `language` is that of a handout.
    #[track_caller]
    fn assert_kept(&self, workspace: &Workspace, problem: &str, language: Option<&str>) {
        let hand_ins = fs::read_dir(workspace.path("submissions")).unwrap();
        let students =
            Vec::from_iter(hand_ins.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        // With a score from the staff, even a hand-in that raises a question has a page to hand back.
        let rows = students
            .iter()
            .map(|student| format!("{student},{problem},1,copied from {}\n", self.word));
        workspace.write(
            "overrides.csv",
            format!("student,problem,points,reason\n{}", String::from_iter(rows)),
        );
        let graded = workspace.grader("batch --all-cases --json").json();
        for result in graded["results"].as_array().unwrap() {
            assert_ne!(result["status"], "error", "{result:#}");
            assert!(result["program"].is_object(), "{result:#}");
        }
        workspace.grader("export feedback --to eml").exits(0);
        for student in &students {
            let page = format!("reports/feedback/{student}.html");
            self.assert_absent(&page, &workspace.read(&page));
            self.assert_absent("a mail", &decoded_mail(workspace, student));

            workspace.grader(&format!(
                "autograde submissions/{student} --results results.json"
            ));
            self.assert_absent("Gradescope", &workspace.read("results.json"));
            workspace.grader(&format!("run submissions/{student} --out single"));
            for format in ["gradescope", "autolab"] {
                // Neither is written for a hand-in without a score.
                workspace.grader(&format!("export {format} --out single"));
                let written = fs::read_to_string(workspace.path(&format!("single/{format}.json")));
                self.assert_absent(format, &written.unwrap_or_default());
            }
        }
        if let Some(language) = language {
            workspace
                .grader(&format!("handout {problem} {language} --out handout"))
                .exits(0);
            self.assert_absent_from_handout(workspace);
        }
    }

    #[track_caller]
    fn assert_absent_from_handout(&self, workspace: &Workspace) {
        let files = walkdir::WalkDir::new(workspace.path("handout")).into_iter();
        for file in files.flatten().filter(|file| file.file_type().is_file()) {
            let bytes = fs::read(file.path()).unwrap();
            self.assert_absent("the handout", &String::from_utf8_lossy(&bytes));
        }
    }
}

/// The text of a draft and of its attachment.
fn decoded_mail(workspace: &Workspace, student: &str) -> String {
    const DECODE: &str = "import email, sys
for part in email.message_from_file(open(sys.argv[1])).walk():
    print(part.items(), (part.get_payload(decode=True) or b'').decode())";
    let mut decode = Command::new("python3");
    decode.args(["-c", DECODE]);
    decode.arg(workspace.path(&format!("reports/mail/{student}.eml")));
    let text = Ran::from(decode.output().unwrap()).exits(0).stdout;
    assert!(text.contains("Feedback for"), "{text}");
    text
}

/// What the staff's results say of the cases, without the overrides.
fn staff_view(workspace: &Workspace, student: &str, problem: &str) -> String {
    let class = workspace.json("reports/class.json");
    let result = crate::workspace::result(&class, student, problem);
    format!("{}{}", result["tiers"], result["compile_output"])
}
