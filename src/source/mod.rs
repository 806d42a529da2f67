//! Source files, and the graph of which file needs which. It knows nothing of problems or of running.

mod file;
mod graph;
mod need;

pub use file::{Files, Origin, SourceFile};
pub use graph::{Graph, Helper, Resolution};
pub use need::supplies;
