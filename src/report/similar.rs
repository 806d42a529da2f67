//! Writes `similar.json` and `similar.html`, which are for the staff alone.

use std::{io::Write, path::Path};

use askama::Template;

use super::Store;
use crate::{
    error::Result,
    model::{MarkedFile, Similar, SimilarOn, SimilarPair},
    notebook::script::Script,
    text,
};

const COLOURS: usize = 6;

/// A piece of one line, and the number of the matching part that it belongs to, if any.
struct Segment {
    text: String,
    part: Option<usize>,
    /// Whether it is code that everyone was given.
    is_starter: bool,
    /// The other side's links lead here.
    starts_part: bool,
}

/// Cuts a file into lines, and those into segments. Where matching parts lie within each other, the inner one shows.
fn lines_of(file: &MarkedFile) -> Vec<Vec<Segment>> {
    let source = &file.source.text;
    let (mut marks, mut parts) = (file.marks.clone(), vec![(None, false); source.len()]);
    marks.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.len()));
    for (bytes, part) in marks {
        parts
            .get_mut(bytes)
            .unwrap_or_default()
            .fill((Some(part), false));
    }
    for bytes in file.starter.iter().cloned() {
        parts.get_mut(bytes).unwrap_or_default().fill((None, true));
    }
    let (mut start, mut started) = (0, std::collections::HashSet::new());
    let line = |line: &str| {
        let (mut at, mut segments) = (start, Vec::new());
        for same in
            parts[start..start + line.trim_end_matches(['\n', '\r']).len()].chunk_by(PartialEq::eq)
        {
            let text = text::visible(source.get(at..at + same.len()).unwrap_or_default());
            segments.push(Segment {
                text,
                part: same[0].0,
                is_starter: same[0].1,
                starts_part: same[0].0.is_some_and(|part| started.insert(part)),
            });
            at += same.len();
        }
        start += line.len();
        segments
    };
    let mut lines = Vec::from_iter(source.split_inclusive('\n').map(line));
    // A notebook's script has the cells' metadata in its headers, which only get in the reader's way.
    if let Some(script) = Script::read(source) {
        let plain = |text| {
            vec![Segment {
                text,
                part: None,
                is_starter: false,
                starts_part: false,
            }]
        };
        lines[0].clear();
        for (number, header) in (1..).zip(script.headers) {
            lines[header - 1] = plain(format!("# Cell {number}"));
        }
    }
    lines
}

fn percent(share: &f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// The template of `similar.html`.
#[derive(Template)]
#[template(path = "similar.html")]
struct Page<'s> {
    found: &'s Similar,
}

impl<'s> Page<'s> {
    /// The pairs on one problem that are shown side by side, each with its position among all pairs. The flagged ones
    /// come first.
    fn shown(&self, on: &SimilarOn) -> Vec<(usize, &'s SimilarPair)> {
        let pairs = self.found.pairs.iter().enumerate();
        let own = pairs.filter(|(_, pair)| pair.problem == on.problem && pair.evidence.is_some());
        let mut shown = Vec::from_iter(own);
        shown.sort_by_key(|(_, pair)| !pair.flagged);
        shown
    }

    /// The students' ids, each with its name if that is known.
    fn labels(&self, students: &[String], separator: &str) -> String {
        let label = |id: &String| self.found.labels.get(id).unwrap_or(id).clone();
        Vec::from_iter(students.iter().map(label)).join(separator)
    }

    fn flagged(&self, on: &SimilarOn) -> usize {
        self.found
            .pairs
            .iter()
            .filter(|pair| pair.problem == on.problem && pair.flagged)
            .count()
    }

    fn first_pair(&self, on: &SimilarOn, cluster: &[String]) -> Option<usize> {
        let found = self
            .shown(on)
            .into_iter()
            .find(|(_, pair)| pair.flagged && cluster.contains(&pair.students[0]));
        found.map(|(number, _)| number)
    }

    /// Each bar's count, its height in pixels, and whether it reaches the threshold.
    fn bars(&self, on: &SimilarOn) -> Vec<(usize, usize, bool)> {
        let most = on.closest.iter().copied().max().unwrap_or(0).max(1);
        let bar = |(index, &count): (usize, &usize)| {
            (
                count,
                (count * 120).div_ceil(most),
                (index + 1) as f64 / on.closest.len() as f64 > on.threshold,
            )
        };
        on.closest.iter().enumerate().map(bar).collect()
    }
}

pub fn write(found: &Similar, folder: &Path) -> Result<()> {
    let mut store = Store::open(folder)?;
    store.add_json("similar.json", found)?;
    store.add("similar.html", |file| Page { found }.write_into(file))?;
    if let Ok(index) = std::fs::read_to_string(folder.join("index.html")) {
        let index = super::pages::with_link_to_similar(&index);
        store.add("index.html", |file| file.write_all(index.as_bytes()))?;
    }
    store.commit()
}
