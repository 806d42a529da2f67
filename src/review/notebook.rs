//! Shows a notebook on the marking page with its Markdown, its saved outputs and its rubric items.
//!
//! Nothing that a student wrote becomes markup. HTML is shown as text, a link leads nowhere, and a picture is shown only
//! if it lies in the notebook itself, as an `<img>`, in which no script runs.

use std::{path::Path, sync::LazyLock};

use askama::Template;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde_json::Value;

use super::mask::NameMask;
use crate::{
    cache::Cache,
    model::Source,
    notebook::{self, Alignment, CellKind, Notebook, joined, script::Script},
    report::pages::code::File,
    text,
};

const MAX_OUTPUT_BYTES: usize = 10_000;
/// The most outputs that are shown of one cell.
const MAX_OUTPUTS: usize = 50;

/// One saved output of a cell.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div class="output">{% if let Some(address) = picture %}<img alt="A saved plot" src="{{ address }}">{% else %}<pre>{{ text }}</pre>{% endif %}</div>"#
)]
struct Output {
    picture: Option<String>,
    text: String,
}

/// The address that holds a picture, if the bundle of an output or an attachment has one.
fn picture_in(bundle: &Value) -> Option<String> {
    let encoded = ["png", "jpeg", "gif"].into_iter().find_map(|kind| {
        let data = joined(&bundle[format!("image/{kind}")])?;
        Some(format!(
            "data:image/{kind};base64,{}",
            data.replace(char::is_whitespace, "")
        ))
    });
    encoded.or_else(|| {
        let drawing = joined(&bundle["image/svg+xml"])?;
        let escaped = drawing.bytes().map(|byte| format!("%{byte:02X}"));
        Some(format!("data:image/svg+xml,{}", String::from_iter(escaped)))
    })
}

fn output(saved: &Value, mask: &impl Fn(&str) -> String) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\x1b\[[0-9;]*m"));
    let error = || {
        Some(format!(
            "{}: {}",
            saved["ename"].as_str()?,
            saved["evalue"].as_str()?
        ))
    };
    let words = joined(&saved["text"])
        .or_else(|| joined(&saved["data"]["text/plain"]))
        .or_else(error);
    let words = words.unwrap_or("(an output that is only HTML or a widget is not shown)".into());
    let words = text::excerpt(COLOUR.replace_all(&words, "").as_bytes(), MAX_OUTPUT_BYTES);
    let (picture, text) = (picture_in(&saved["data"]), mask(&words));
    Output { picture, text }.to_string()
}

/// Renders a Markdown cell. `attachments` are the pictures that were pasted into it.
fn markdown(source: &str, attachments: &Value, mask: &impl Fn(&str) -> String) -> String {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"<!-- (BEGIN|END) QUESTION -->"));
    let source = COMMENT.replace_all(source, "");
    let as_text = |words: &str| Event::Text(mask(&text::visible(words)).into());
    let harmless = |event| match event {
        Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => Some(as_text(&words)),
        Event::InlineMath(formula) | Event::DisplayMath(formula) => {
            Some(as_text(&format!("${formula}$")))
        }
        Event::Code(code) => Some(Event::Code(mask(&text::visible(&*code)).into())),
        Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => None,
        Event::Start(Tag::Image {
            link_type,
            dest_url,
            id,
            ..
        }) => {
            let address = match dest_url.strip_prefix("attachment:") {
                Some(name) => picture_in(&attachments[name.replace("%20", " ")])
                    .or_else(|| picture_in(&attachments[name])),
                None => dest_url
                    .starts_with("data:image/")
                    .then(|| dest_url.to_string()),
            };
            let (dest_url, title) = (address.unwrap_or("data:,".into()).into(), "".into());
            Some(Event::Start(Tag::Image {
                link_type,
                dest_url,
                title,
                id,
            }))
        }
        other => Some(other),
    };
    let mut html = String::from("<div class=\"markdown\">");
    let events = Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_MATH);
    pulldown_cmark::html::push_html(&mut html, events.filter_map(harmless));
    html + "</div>"
}

/// Adds to a file's lines what its notebook has beyond code, if it was a notebook. `template` is the staff's notebook.
pub fn decorate(
    file: &mut File,
    source: &Source,
    template: Option<&notebook::Template>,
    workspace: &Path,
    mask: Option<&NameMask>,
) {
    let Some(script) = Script::read(&source.text) else {
        return;
    };
    let mask = |words: &str| mask.map_or(words.to_owned(), |mask| mask.prose(words));
    let saved =
        Cache::kept_notebook(workspace, &script.hash).and_then(|bytes| Notebook::read(&bytes).ok());
    for (index, (cell, &header)) in script.cells.iter().zip(&script.headers).enumerate() {
        let json = saved
            .as_ref()
            .map_or(&Value::Null, |saved| &saved.json["cells"][index]);
        let html = if cell.kind == CellKind::Markdown {
            let whole = joined(&json["source"]).unwrap_or(cell.source.clone());
            markdown(&whole, &json["attachments"], &mask)
        } else {
            let outputs = json["outputs"].as_array().into_iter().flatten();
            outputs
                .take(MAX_OUTPUTS)
                .map(|saved| output(saved, &mask))
                .collect()
        };
        file.add_to_cell(header, cell, html);
    }
    if let Some(&first) = script.headers.first().filter(|_| saved.is_none()) {
        file.label_cell(
            first,
            "The saved outputs are no longer in the cache; run the batch again to see them.",
        );
    }
    let Some(template) = template else {
        return;
    };
    let (alignment, mut labels) = (Alignment::new(template, &script.cells), Vec::new());
    for (staff, cell) in template.cells.iter().enumerate() {
        labels.extend(cell.item.iter().flat_map(|item| {
            alignment
                .cells_for(staff)
                .into_iter()
                .map(move |own| (own, item))
        }));
    }
    labels.sort();
    labels.dedup();
    for (own, item) in labels {
        file.label_cell(script.headers[own], &format!("To mark: {item}"));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_students_html_stays_text() {
        let source = "<script>a()</script>\n\n<img src=x onerror=a()> [b](javascript:a()) ![c](http://c/c.png \"d\") **e**";
        let html = markdown(source, &Value::Null, &str::to_owned);
        for absent in ["<script", "<img src=x", "javascript:", "http:", "<a"] {
            assert!(!html.contains(absent), "{html}");
        }
        assert!(
            html.contains("&lt;script&gt;") && html.contains("<strong>e</strong>"),
            "{html}"
        );
        let saved = json!({"data": {"image/png": "AA\"><script>", "text/html": "<script>"}});
        assert!(!output(&saved, &str::to_owned).contains("<script"));
    }
}
