//! The class's page and the students' feedback pages. Each is one file that works offline, and the
//! templates escape every value.

mod case;
mod causes;
pub mod code;
mod feedback;
mod grid;
mod index;
mod losses;
pub mod result;
mod sections;
#[cfg(test)]
mod tests;

use crate::{cache::Key, model::Points};

pub use feedback::{Feedback, write_feedback};
pub use index::{index, with_link_to_similar};

/// The file name of a student's page. An id that is no safe file name gets a hash too, so that two students never share
/// a page.
pub fn feedback_name(student: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.@ ".contains(c);
    let safe: String = student
        .trim_start_matches(['.', '-'])
        .chars()
        .take(60)
        .map(|c| if is_safe(c) { c } else { '_' })
        .collect();
    if safe == student {
        format!("{safe}.html")
    } else {
        format!(
            "{safe}-{}.html",
            &Key::default().with(student).finish()[..8]
        )
    }
}

/// Whether the grader wrote this page.
pub fn is_feedback(page: &[u8]) -> bool {
    String::from_utf8_lossy(&page[..page.len().min(1000)]).contains("<title>Feedback for ")
}

/// A score as text, to two decimals. An unknown one is a question mark, never a zero.
pub fn shown(score: Option<Points>) -> String {
    score.map_or("?".into(), |score| score.rounded().to_string())
}

/// A score with its maximum, as in "12.5 / 20".
pub fn out_of(score: Option<Points>, most: Points) -> String {
    format!("{} / {}", shown(score), most.rounded())
}

/// The CSS class of a score.
pub fn score_class(score: Option<Points>, most: Points) -> &'static str {
    match score {
        None => "unknown",
        Some(score) if score >= most => "full",
        Some(score) if score.value() > 0.0 => "some",
        Some(_) => "none",
    }
}
