//! Makes the files and pages of a report, and stores them safely. It knows nothing of running programs.

pub mod pages;
pub mod scores;
pub mod similar;
pub mod statistics;
mod store;

pub use store::Store;
