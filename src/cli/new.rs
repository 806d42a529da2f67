//! `grader new`

use clap::Args;

use super::{Outcome, generate::Generate};
use crate::{authoring::new::write_problem, error::Result, ui};

/// Make a small working problem to start from
#[derive(Args)]
#[command(after_help = "Examples:
  grader new largest
  grader new running-sum --class
  grader new queue --class Deque")]
pub struct New {
    /// The problem's folder under problems/
    name: String,
    /// Students hand in a class [default name: NAME in CamelCase], not a program that reads stdin
    #[arg(long, value_name = "CLASS")]
    class: Option<Option<String>>,
}

impl New {
    pub fn execute(self) -> Result<Outcome> {
        let name = &self.name;
        ui::told(&write_problem(name, self.class)?);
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
