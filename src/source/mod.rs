//! Source files, and the graph of which file needs which.
//!
//! Choosing a hand-in's files rests on this module. It knows nothing of problems or of running.

mod file;
mod graph;
mod need;

pub use file::{Files, Origin, SourceFile, folder_of};
pub use graph::{Graph, ResolveRules, ResolvedFile};
pub use need::supplies;
