//! The self-check that students get.

use crate::handout::SelfCheck;

pub struct Check;

impl SelfCheck for Check {
    fn commands(&self) -> &'static [&'static str] {
        &["python3 check.py"]
    }

    fn needs(&self) -> &'static str {
        "It needs Python 3.8 or later. On Windows, write `py` for `python3`."
    }
}
