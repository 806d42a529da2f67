//! The zip that Gradescope builds an autograder from.

use super::Make;
use crate::autograder::Order;

pub const FORMAT: super::Format = super::Format {
    name: "gradescope-autograder",
    about: "The problems and the grader, as an autograder for Gradescope",
    file: "gradescope-autograder.zip",
    make: Make::FromProblems(|request, told| {
        let order = Order {
            root: &request.root,
            assignment: request.assignment.clone(),
            problems: &request.problems,
            binary: request.binary.as_deref(),
            visibility: request.visibility,
            out: request.out.as_deref(),
        };
        order.pack(told)
    }),
};
