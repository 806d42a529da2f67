//! Python's handouts. The self-check in `self_check/` starts the grader's own driver, so it needs only the
//! interpreter's arguments and environment.

mod suite;

use super::Python;
use crate::{
    error::Result,
    handout::{Profile, SampleTests, SelfCheck, Subject, Table, file, staging},
    languages::built_in::BuiltIn,
    model::Source,
    problem::{File, suite::Framework},
    submission::with_checksum,
};

/// Python's self-check.
pub struct Check;

/// `{run}` in the interpreter's `arguments` stands for the check's temporary folder.
fn settings(subject: &Subject, files: &[File], arguments: &[&str]) -> Table {
    let environment = subject.language.env.iter();
    let fixed = environment.filter(|(_, value)| !value.contains('{'));
    Table::default()
        .with_files("files", files)
        .with_list("arguments", arguments)
        .with_list("environment", fixed.flat_map(|(name, value)| [name, value]))
}

impl SelfCheck for Check {
    fn profile(&self) -> &'static Profile {
        &Profile {
            commands: &["python3 check.py"],
            needs: "It needs Python 3.8 or later. On Windows, write `py` for `python3`.",
            placeholder: "# Your code here.\n",
            folder_module: Some("__init__"),
            portable_binaries: &[],
            native_binaries: &["whl", "pyc"],
            has_regex: true,
        }
    }

    fn program(&self) -> File {
        file(
            "check.py",
            with_checksum(include_str!("self_check/check.py"), "#"),
        )
    }

    fn build(&self, subject: &Subject, own: &[Source]) -> Result<Table> {
        let staged = staging::stage_starter(subject, own)?;
        let mut files = staging::given_files(&staged, own);
        files.extend(staging::driver_files(Python.support_files()));
        let mode = if subject.has_calls() {
            "calls"
        } else {
            "stdio"
        };
        let main = format!("{{run}}/build/{}", staged.main);
        let arguments = ["{run}/support/driver.py", "--self-check", mode, &main];
        Ok(settings(subject, &files, &arguments))
    }

    /// Under the name of its class, such as `queue`, the file could hide a standard module.
    fn default_stem(&self, _: &Subject) -> String {
        "solution".into()
    }

    fn sample_tests(&self, framework: &Framework) -> Option<&'static dyn SampleTests> {
        match framework {
            _ if framework.is("pytest") => Some(&suite::Pytest),
            _ if framework.is("unittest") || framework.is("doctest") => {
                Some(&suite::StandardLibrary)
            }
            _ => None,
        }
    }
}
