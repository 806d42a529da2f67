//! Finds a problem's statement and the pictures that it shows. Nothing else of their folder is taken, since a Kattis
//! package keeps slides on the solution there.

use std::{fs, path::Path};

use super::file;
use crate::{
    error::{AtPath, Result},
    file_name::extension,
    model::{Messages, Topic},
    problem::{File, Problem},
    text::pattern,
};

/// Each folder that may have a statement, and the statement's name there.
const PLACES: [(&str, &str); 3] = [
    ("", "statement"),
    ("statement", "problem"),
    ("problem_statement", "problem"),
];
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "svg", "pdf"];

/// Whether a text shows a picture in Markdown, in HTML, or in LaTeX, which may leave out the extension.
fn shows(text: &File, picture: &str) -> bool {
    let bare = picture.rsplit_once('.').map_or(picture, |(bare, _)| bare);
    let [whole, bare] = [picture, bare].map(regex::escape);
    let mention = format!(
        r#"(\]\(|src=")(\./)?{whole}|\\(includegraphics|illustration)\S*?(\[[^\]]*\])?\{{({whole}|{bare})\}}"#
    );
    regex::bytes::Regex::new(&mention).is_ok_and(|mention| mention.is_match(&text.bytes))
}

fn file_names(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).max_depth(3);
    let entries = entries.sort_by_file_name().into_iter().flatten();
    entries
        .filter(|entry| entry.path().is_file())
        .filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned()))
        .collect()
}

pub fn files(problem: &Problem, told: &mut Messages) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for (folder, title) in PLACES {
        let folder = problem.folder.join(folder);
        let read = |name: &String| -> Result<File> {
            let path = folder.join(name);
            Ok(file(name, fs::read(&path).reading(&path)?))
        };
        // A language code may stand before the extension, as in `problem.pt-BR.tex`.
        let text_name = pattern(&format!(
            r"^{title}(\.\w\w(-\w\w)?)?\.(md|tex|txt|html|pdf)$"
        ));
        let names = file_names(&folder).into_iter();
        let (texts, others): (Vec<_>, Vec<_>) = names.partition(|name| text_name.is_match(name));
        let texts = texts.iter().map(read).collect::<Result<Vec<_>>>()?;
        for name in &others {
            if PICTURES.contains(&extension(name)) && texts.iter().any(|text| shows(text, name)) {
                files.push(read(name)?);
            }
        }
        for text in texts {
            if memchr::memmem::find(&text.bytes, b"<!--").is_some() {
                told.warnings.push(Topic::HandoutFiles.warning(format!(
                    "{} has a comment (<!-- -->), which students can read; check that it is not a note among staff",
                    text.name
                )));
            }
            files.push(text);
        }
    }
    if files.is_empty() {
        told.warnings.push(Topic::HandoutFiles.warning(format!(
            "the handout has no statement; write {}",
            problem.folder.join("statement.md").display()
        )));
    }
    Ok(files)
}
