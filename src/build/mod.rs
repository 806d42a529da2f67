//! Turns a program into something to run: toolchains, staging, compilers and their fast paths. It knows nothing of scores.

pub mod builder;
pub mod compile;
pub mod crash;
pub mod data;
mod environment;
pub mod executable;
pub mod fast_paths;
pub mod flags;
pub mod glue;
pub mod libraries;
pub mod outlines;
pub mod precompile;
pub mod problem_settings;
pub mod sanitize;
pub mod script;
pub mod self_test;
pub mod software;
pub mod stacks;
pub mod staff_driver;
pub mod stage;
pub mod suite;
pub mod support;
pub mod target;
pub mod template;
pub mod toolchain;
pub mod warm_compilers;

pub use crate::build::flags::with_flags;
pub use builder::{Build, Builder};
pub use executable::{CaseFiles, Executable, Mode};
pub use staff_driver::StaffDriver;
pub use support::Reuse;
pub use target::Target;
