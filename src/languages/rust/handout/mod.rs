//! Rust's handouts. The self-check in `self_check/` starts `rustc`, so it needs the glue, the edits to its copy of the
//! student's code, and the arguments of each build.

mod suite;

use crate::{
    build::with_flags,
    error::Result,
    handout::{Profile, SampleTests, SelfCheck, Subject, Table, file, glue, staging},
    model::Source,
    problem::{File, suite::Framework},
    submission::with_checksum,
};

/// Pairs of an old and a new text, which make room for the driver's `main`.
const WITHOUT_MAIN: [&str; 4] = [
    "fn main(",
    "fn _students_main(",
    "fn main (",
    "fn _students_main(",
];

/// Rust's self-check.
pub struct Check;

/// An edit of the check's copy of a student's file: the `replacements` are made, and `after` is appended.
fn edit(own: &Source, replacements: &[&str], after: impl AsRef<[u8]>) -> Table {
    let edit = Table::default()
        .with("name", &own.name)
        .with("after", after);
    edit.with_list("replacements", replacements)
}

/// One run of `rustc`.
fn compilation(subject: &Subject, arguments: Vec<String>) -> Table {
    Table::default().with_list("arguments", with_flags(arguments, subject.flags()))
}

impl SelfCheck for Check {
    fn profile(&self) -> &'static Profile {
        &Profile {
            commands: &["rustc check.rs", "./check"],
            needs: "It needs Rust 1.79 or later. On Windows, the second line is `.\\check`. That line compiles your code again each time.",
            placeholder: "/* Your code here. */\n",
            folder_module: Some("mod"),
            portable_binaries: &[],
            native_binaries: &["rlib"],
            has_regex: false,
        }
    }

    fn program(&self) -> File {
        let mut text = include_str!("self_check/check.rs").to_owned();
        for (name, module) in [
            ("build", include_str!("self_check/build.rs")),
            ("rules", include_str!("self_check/rules.rs")),
            ("table", include_str!("self_check/table.rs")),
        ] {
            text = text.replace(
                &format!("mod {name};"),
                &format!("mod {name} {{\n{module}}}\n"),
            );
        }
        file("check.rs", with_checksum(&text, "//"))
    }

    fn build(&self, subject: &Subject, own: &[Source]) -> Result<Table> {
        let mut own = own.to_vec();
        if subject.has_calls() {
            for pair in WITHOUT_MAIN.chunks(2) {
                own[0].text = own[0].text.replace(pair[0], pair[1]);
            }
        }
        let staged = staging::stage_starter(subject, &own)?;
        let after = staging::appended(&staged, &own[0]);
        let edits = subject
            .has_calls()
            .then(|| edit(&own[0], &WITHOUT_MAIN, after));
        let [mut arguments, _] = subject.language.fixed_options();
        arguments.retain(|word| word != "-o");
        arguments.extend(
            ["--cfg=grader_self_check", "-o", "program.exe", &staged.main].map(String::from),
        );
        Ok(glue::settings(subject, &own, glue::staged_lines)?
            .with(
                "glue_file",
                staged.glue.as_ref().map_or("", |glue| glue.file),
            )
            .with_files("files", &staging::given_files(&staged, &own))
            .with_list("edits", edits)
            .with("program", "program.exe")
            .with_list("compilations", [compilation(subject, arguments)]))
    }

    fn sample_tests(&self, framework: &Framework) -> Option<&'static dyn SampleTests> {
        framework.is("rust").then_some(&suite::Tests)
    }
}
