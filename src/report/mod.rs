//! Everything that is made from a report: files, pages, gradebooks. It knows nothing of running.

pub mod adjust;
pub mod class;
pub mod export;
pub mod merge;
mod pages;
mod scores;
pub mod statistics;
mod store;

pub use store::Store;
