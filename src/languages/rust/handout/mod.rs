//! The self-check that students get.

use crate::handout::SelfCheck;

pub struct Check;

impl SelfCheck for Check {
    fn commands(&self) -> &'static [&'static str] {
        &["rustc check.rs", "./check"]
    }

    fn needs(&self) -> &'static str {
        "It needs Rust 1.79 or later. On Windows, the second line is `.\\check`. That line compiles your code anew each time."
    }
}
