//! The self-check that students get.

use crate::handout::SelfCheck;

pub struct Check;

impl SelfCheck for Check {
    fn commands(&self) -> &'static [&'static str] {
        &["g++ check.cpp -o check", "./check"]
    }

    fn needs(&self) -> &'static str {
        "It needs GCC or Clang; on Windows MinGW-w64, and there the second line is `.\\check`. That line compiles your code anew each time."
    }
}
