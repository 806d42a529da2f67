//! The format for the zip that Gradescope builds an autograder from. `autograder/` packs it.

use super::Producer;
use crate::autograder::ZipRequest;

pub const FORMAT: super::Format = super::Format {
    name: "gradescope-autograder",
    about: "The problems and the grader, as an autograder for Gradescope",
    file: "gradescope-autograder.zip",
    produce: Producer::FromProblems(|request, messages| {
        let zip_request = ZipRequest {
            root: &request.root,
            assignment: request.assignment.clone(),
            problems: &request.problems,
            binary: request.binary.as_deref(),
            visibility: request.visibility,
            out: request.out.as_deref(),
        };
        zip_request.pack(messages)
    }),
};
