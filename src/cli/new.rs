//! `grader new`: makes a small working problem.

use clap::Args;

use super::{Outcome, generate::Generate};
use crate::{
    authoring::new::{Kind, write_problem},
    error::Result,
    ui,
};

/// Make a small working problem to edit
#[derive(Args)]
#[command(after_help = "Examples:
  grader new largest
  grader new running-sum --class
  grader new queue --class Deque
  grader new warm-up --functions
  grader new guess --interactive
  grader new shapes --suite
  grader new words --commands
  grader new testing --student-tests")]
pub struct New {
    /// The problem's folder under problems/
    name: String,
    /// Students hand in a class [default name: NAME in CamelCase]
    #[arg(long, value_name = "CLASS", group = "kind")]
    class: Option<Option<String>>,
    /// Students hand in functions
    #[arg(long, group = "kind")]
    functions: bool,
    /// Students hand in code that a program of yours starts
    #[arg(long, group = "kind")]
    driver: bool,
    /// Students hand in a program that takes arguments, and reads and writes files
    #[arg(long, group = "kind")]
    files: bool,
    /// Students hand in a program that talks to one of yours
    #[arg(long, group = "kind")]
    interactive: bool,
    /// Students hand in code that your unit tests use
    #[arg(long, group = "kind")]
    suite: bool,
    /// Students hand in files of any kind, which commands of yours test
    #[arg(long, group = "kind")]
    commands: bool,
    /// Students hand in tests, which must catch the bugs in solutions of yours
    #[arg(long, group = "kind")]
    student_tests: bool,
}

impl New {
    pub fn execute(self) -> Result<Outcome> {
        let name = &self.name;
        let flagged = [
            (self.functions, Kind::Functions),
            (self.driver, Kind::Driver),
            (self.files, Kind::Files),
            (self.interactive, Kind::Interactive),
            (self.suite, Kind::Suite),
            (self.commands, Kind::Commands),
            (self.student_tests, Kind::StudentTests),
        ];
        let kind = flagged
            .into_iter()
            .find_map(|(is_given, kind)| is_given.then_some(kind));
        ui::print_messages(&write_problem(
            name,
            &kind
                .or(self.class.map(Kind::Class))
                .unwrap_or(Kind::Program),
        )?);
        if self.suite || self.commands || self.student_tests {
            let own = match self.student_tests {
                true => "buggy solutions in its solutions/wrong/",
                false => "tests in its suite/",
            };
            ui::say(format!(
                "Put your {own} and your solution in solutions/reference/, then run:\n  grader verify --problem {name}"
            ));
            return Ok(Outcome::Done);
        }
        Generate {
            problems: vec![name.clone()],
            ..Generate::default()
        }
        .execute()?;
        ui::say(format!(
            "Edit its files, then run:\n  grader generate --problem {name}\n  grader verify --problem {name}"
        ));
        Ok(Outcome::Done)
    }
}
