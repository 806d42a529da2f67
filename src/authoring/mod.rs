//! Makes problems and their cases. It knows nothing of terminals.

pub mod generate;
pub mod import;
pub mod init;
pub mod new;
pub mod starter;
