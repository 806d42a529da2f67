//! The traits that a language implements in order to have handouts. They keep all knowledge of a language and its test
//! frameworks in that language's folder.

use super::{Subject, Table, suite::SampleFiles};
use crate::{
    error::Result,
    model::Source,
    problem::{
        File,
        interface::{Wanted, snake_case},
        suite::{Framework, Test},
    },
};

/// The fixed facts about a language that a handout depends on.
pub struct Profile {
    /// What students type to run the self-check.
    pub commands: &'static [&'static str],
    /// What they must have installed, in sentences for them.
    pub needs: &'static str,
    /// The text of a file for which the staff gave no starter.
    pub placeholder: &'static str,
    /// The stem of a file that stands for its folder, and so is known only by its whole path.
    pub folder_module: Option<&'static str>,
    /// The extensions of compiled files that work on any machine.
    pub portable_binaries: &'static [&'static str],
    /// The extensions of compiled files that may not work on a student's machine.
    pub native_binaries: &'static [&'static str],
    /// Whether its self-check can match a regular expression.
    pub has_regex: bool,
}

/// One language's self-check, which is the program that students run to try their code on the samples.
pub trait SelfCheck {
    fn profile(&self) -> &'static Profile;

    /// The program as one source file, sealed with [`crate::submission::sealed`].
    fn program(&self) -> File;

    /// The settings with which the program builds and starts the code in `own`, whose first file is the main one.
    /// The program writes those under `files` into its temporary folder, over its copies of the student's files.
    fn build(&self, subject: &Subject, own: &[Source]) -> Result<Table>;

    /// The name of the student's file, without its extension, where the problem suggests none.
    fn default_stem(&self, subject: &Subject) -> String {
        match subject.problem.wanted() {
            Wanted::Class(class) if class != "Check" => snake_case(&class),
            _ => "solution".into(),
        }
    }

    /// The libraries that go beside the student's files.
    fn library(&self, subject: &Subject) -> Vec<File> {
        subject.lib.iter().map(|lib| lib.file.clone()).collect()
    }

    /// Whether the file called `name` is the compiled form of the one called `source`.
    fn is_compiled_from(&self, _name: &str, _source: &str) -> bool {
        false
    }

    /// How this language hands out the samples of a framework, if it can.
    fn sample_tests(&self, _framework: &Framework) -> Option<&'static dyn SampleTests> {
        None
    }
}

/// How the sample tests of one framework are handed out.
pub trait SampleTests {
    /// The name of each test that is written in this source, even if it is disabled or commented out.
    fn declared_tests(&self, source: &str) -> Vec<String>;

    /// A test's name as [`Self::declared_tests`] spells it, if the test is in this file.
    fn name_in(&self, file: &File, test: &Test) -> Option<String>;

    /// Whether a file of the suite is a part or a setting of the framework, and so holds no test's values.
    fn is_support(&self, _file: &File) -> bool {
        false
    }

    /// Why the tests in this source would not work on a student's machine, if that is so.
    fn obstacle(&self, _source: &str) -> Option<&'static str> {
        None
    }

    fn runner(&self, subject: &Subject, own: &[Source], files: &SampleFiles) -> Runner;
}

/// What runs the samples on a student's machine.
pub enum Runner {
    /// The self-check, with its build settings and `samples`.
    SelfCheck(Table),
    /// The framework's own commands, with any files that were generated for them. The suite's files keep their paths.
    Framework(Instructions, Vec<File>),
}

/// What the README tells students about running the samples.
pub struct Instructions {
    pub commands: Vec<String>,
    /// The paragraphs that follow the commands.
    pub notes: String,
}
