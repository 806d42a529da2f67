//! The files and pages that are made from a report. It knows nothing of running.

pub mod pages;
pub mod scores;
pub mod similar;
pub mod statistics;
mod store;

pub use store::Store;
