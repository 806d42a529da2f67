//! The self-check that students get.

use crate::handout::SelfCheck;

pub struct Check;

impl SelfCheck for Check {
    fn commands(&self) -> &'static [&'static str] {
        &["java Check.java"]
    }

    fn needs(&self) -> &'static str {
        "It needs a JDK, version 11 or later."
    }
}
