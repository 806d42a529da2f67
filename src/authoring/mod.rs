//! The commands that make problems and their cases, one in each file. They return what to say, and print nothing.

pub mod example;
pub mod generate;
pub mod import;
pub mod init;
pub mod new;
pub mod starter;
