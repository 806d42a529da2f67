//! Writes a draft of a mail for each student, with their feedback page attached.

use std::fs;

use mail_builder::{MessageBuilder, headers::raw::Raw};

use super::{ClassExport, OutputFiles};
use crate::{
    error::{AtPath, Result},
    model::{Messages, StudentResult, Topic},
    report::pages::{Feedback, feedback_name, shown},
    text,
};

pub const FOLDER: &str = "mail";
/// A header that tells our drafts from the TA's own files in the same folder.
const MARKER_HEADER: &str = "X-Grader";

/// The student's email address. Students type some of their ids themselves, so only a bare address is taken: nothing in
/// it can add a recipient or a header.
fn address(result: &StudentResult) -> Option<String> {
    let is_plain = |id: &str| {
        id.chars()
            .all(|c| c.is_alphanumeric() || "@.+-_'".contains(c))
    };
    let is_address = |id: &String| {
        id.matches('@').count() == 1 && id.split('@').all(|part| !part.is_empty()) && is_plain(id)
    };
    let mut ids = result.ids();
    ids.sort_by_key(|id| id.kind != crate::model::IdKind::Email);
    ids.into_iter().map(|id| id.text).find(is_address)
}

fn draft(class: &ClassExport, results: &[StudentResult]) -> std::io::Result<Vec<u8>> {
    let title = |result: &StudentResult| {
        class
            .report
            .problem(&result.problem)
            .map_or(result.problem.clone(), |problem| problem.title.clone())
    };
    let titles = Vec::from_iter(results.iter().map(title));
    let scores = results.iter().zip(&titles).map(|(result, title)| {
        format!("{title}: {} / {}\n", shown(result.score), result.max_score)
    });
    let body = format!(
        "{}\nThe attached page explains every lost point.\n",
        String::from_iter(scores)
    );
    let about = class
        .report
        .assignment_title()
        .map_or(titles.join(", "), Into::into);
    let mut message = MessageBuilder::new()
        .subject(text::visible_line(format!(
            "Feedback on {about} for {}",
            results[0].student
        )))
        // Outlook then opens it as a message to send.
        .header("X-Unsent", Raw::new("1"))
        .header(MARKER_HEADER, Raw::new("feedback"))
        .text_body(body)
        .attachment(
            "text/html",
            "feedback.html",
            Feedback::new(&class.report, results).to_string(),
        );
    if let Some(address) = address(&results[0]) {
        message = message.to(address);
    }
    message.write_to_vec()
}

/// The drafts for these students. Earlier drafts for any other student are removed.
pub fn drafts(
    class: &ClassExport,
    students: &[&[StudentResult]],
    messages: &mut Messages,
) -> Result<OutputFiles> {
    let mut files = Vec::new();
    for results in students {
        let name = format!(
            "{FOLDER}/{}.eml",
            feedback_name(&results[0].student)
                .strip_suffix(".html")
                .unwrap_or_default()
        );
        files.push((name, draft(class, results).writing(&class.folder)?));
    }
    let unaddressed = Vec::from_iter(
        students
            .iter()
            .map(|results| &results[0])
            .filter(|first| address(first).is_none()),
    );
    messages.warnings.extend((!unaddressed.is_empty()).then(|| {
        Topic::NoPage.warning(format!(
            "these drafts have NO ADDRESS; grade with a roster that has an email column: {}",
            text::listed(unaddressed.iter().map(|first| &first.student))
        ))
    }));
    messages.lines.push(format!(
        "{}. Open each in your mail program and send it; the grader sends nothing.",
        text::count(files.len(), "draft")
    ));
    // An older draft must not go out for a student whose score is open again.
    let is_ours = |entry: &fs::DirEntry| {
        fs::read(entry.path()).is_ok_and(|bytes| {
            memchr::memmem::find(&bytes, format!("\n{MARKER_HEADER}: ").as_bytes()).is_some()
        })
    };
    let old = fs::read_dir(class.folder.join(FOLDER))
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_ours);
    let old = old.map(|entry| format!("{FOLDER}/{}", entry.file_name().to_string_lossy()));
    let removed = old
        .filter(|name| files.iter().all(|(new, _)| new != name))
        .collect();
    Ok(OutputFiles {
        place: FOLDER,
        files,
        removed,
    })
}
