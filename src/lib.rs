//! Grades a class's programs in a sandbox and explains every lost point.
//!
//! The `grader` binary is the product. The library offers three things: load a [`Workspace`], grade
//! a hand-in or a class with it, and read a [`Report`].
//!
//! ```no_run
//! use std::path::Path;
//!
//! let workspace = grader::Workspace::open(Path::new("."))?;
//! let report = workspace.grade(Path::new("BoardGame.java"), Path::new("/usr/local/bin/grader"))?;
//! for result in &report.results {
//!     println!("{}: {:?} of {}", result.problem, result.score, result.max_score);
//! }
//! # Ok::<(), grader::Error>(())
//! ```

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!(
    "grader runs on Linux, on x86-64 or aarch64; on Windows use WSL 2, and on macOS a Linux virtual machine"
);

mod authoring;
mod autograder;
mod build;
mod cache;
mod check;
mod class;
mod cli;
mod compare;
mod course;
mod doctor;
mod error;
mod export;
mod file_name;
mod gradebook;
mod grading;
mod handout;
mod interrupt;
mod judge;
mod languages;
mod library;
mod model;
mod notebook;
mod platforms;
mod problem;
mod report;
mod review;
mod roster;
mod rules;
mod sandbox;
mod section;
mod sheet;
mod similarity;
mod source;
mod stored_form;
mod stress;
mod submission;
mod syntax;
mod text;
mod ui;
mod verify;
mod workspace;
mod yaml;

#[doc(hidden)]
pub use cli::main;
pub use error::Error;
pub use model::{CaseResult, Points, Report, Status, StudentResult, TierResult, Verdict};
pub use workspace::Workspace;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1000,
        ..Config::default()
    }
}
