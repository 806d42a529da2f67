//! The kinds of test that a problem can have. Each problem has exactly one.

use super::{Task, interface::Interface, notebooks::Notebooks, suite::Suite};

/// How a problem's cases exercise a program.
#[derive(Debug, Clone, Default)]
pub enum Tests {
    /// A whole program gets each case's input, arguments and files, and its output is checked.
    #[default]
    Io,
    /// Our driver makes each case's calls to a class or to functions.
    Calls(Interface),
    /// A program of the staff's decides what the student's program reads next.
    Interactive(Interaction),
    /// The staff's unit tests are the cases.
    Suite(Box<Suite>),
}

/// How a checker program and a student's program take turns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interaction {
    /// The checker talks to the program while it runs. Otherwise it reads the output of each pass once that has ended.
    pub is_live: bool,
    /// How often the checker may have the program run on one case.
    pub most_passes: usize,
}

impl Task {
    pub fn interface(&self) -> Option<&Interface> {
        match &self.tests {
            Tests::Calls(interface) => Some(interface),
            _ => None,
        }
    }

    pub fn suite(&self) -> Option<&Suite> {
        match &self.tests {
            Tests::Suite(suite) => Some(suite),
            _ => None,
        }
    }

    /// The staff's notebooks, if the problem is nbgrader's or otter's.
    pub fn notebooks(&self) -> Option<&Notebooks> {
        self.suite()?.notebooks.as_ref()
    }

    /// How the checker and the program take turns. For a problem that is not interactive, that is one pass without a
    /// conversation.
    pub fn interaction(&self) -> Interaction {
        match self.tests {
            Tests::Interactive(interaction) => interaction,
            _ => Interaction {
                is_live: false,
                most_passes: 1,
            },
        }
    }

    /// Whether the staff's code calls the student's, which then needs no `main`.
    pub fn calls_students_code(&self) -> bool {
        matches!(self.tests, Tests::Calls(_) | Tests::Suite(_)) || !self.driver.is_empty()
    }
}
