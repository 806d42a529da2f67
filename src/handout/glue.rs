//! The glue for a compiled language, which is the generated code that calls a student's methods.
//!
//! The grader writes it to fit each student's code. A self-check cannot, so it gets glue that fits the starter. As in
//! `build/glue.rs`, a line may have several ways to write it, which the check tries in turn.

use super::{Subject, Table, staging::stage_starter, starter};
use crate::{build::stage::Staged, error::Result, model::Source, text};

/// One line's rank, and the ways to write it.
pub type Line = (usize, Vec<String>);

/// Takes the glue's lines out of the grader's layout of some files.
pub type Reader = fn(&Subject, &Staged, &[Source]) -> Vec<Line>;

/// The lines of the glue that staging wrote.
pub fn staged_lines(_: &Subject, staged: &Staged, _: &[Source]) -> Vec<Line> {
    let lines = staged.glue.iter().flat_map(|glue| glue.choices());
    lines.map(|(rank, ways)| (rank, ways.to_vec())).collect()
}

/// The staff's starter, or the generated one if the staff's leaves a method for students to add.
fn complete_starter(subject: &Subject, own: &[Source]) -> Result<Vec<Source>> {
    let outlines = own.iter().map(|own| subject.language.outline(&own.text));
    let signatures = outlines.flat_map(|outline| outline.signatures);
    let defined = Vec::from_iter(signatures.filter(|own| own.has_body).map(|own| own.name));
    let interface = subject.problem.task.interface().into_iter();
    let mut methods = interface.flat_map(|interface| &interface.methods[1..]);
    if methods.all(|method| method.spellings().iter().any(|name| defined.contains(name))) {
        return Ok(own.to_vec());
    }
    Ok(vec![Source {
        name: own[0].name.clone(),
        ..starter::generated(subject)?
    }])
}

fn encode((rank, ways): &Line) -> Table {
    // What the starter has says nothing about the student's code.
    let starters_methods = |way: &String| match way.contains("; the code has ") {
        true => text::pattern(r#"; the code has (?:[^"\\]|\\.)*""#)
            .replace_all(way, "; keep the starter's name and types\"")
            .into_owned(),
        false => way.clone(),
    };
    let line = Table::default().with_number("rank", rank);
    line.with_list("ways", ways.iter().map(starters_methods))
}

/// Starts a build's settings with `glue`, the lines, and `respellings`. Each of the latter replaces the line at its
/// `index` if the student's code has the function `other` and lacks the function `usual`.
pub fn settings(subject: &Subject, own: &[Source], read: Reader) -> Result<Table> {
    let Some(interface) = subject.problem.task.interface() else {
        return Ok(Table::default());
    };
    let starter = complete_starter(subject, own)?;
    let staged = stage_starter(subject, &starter)?;
    let (lines, mut respellings) = (read(subject, &staged, &starter), Vec::new());
    for (method, usual) in interface.methods.iter().zip(&staged.spellings).skip(1) {
        let word = text::pattern(&format!(r"\b{usual}\b"));
        for other in method.spellings().iter().filter(|other| *other != usual) {
            let mut respelled = starter.clone();
            for source in &mut respelled {
                source.text = word.replace_all(&source.text, other).into_owned();
            }
            let others = read(subject, &stage_starter(subject, &respelled)?, &respelled);
            for (index, line) in others.iter().enumerate() {
                if others.len() == lines.len() && lines[index] != *line {
                    let line = encode(line).with_number("index", index);
                    respellings.push(line.with("usual", usual).with("other", other));
                }
            }
        }
    }
    let settings = Table::default().with_list("glue", lines.iter().map(encode));
    Ok(settings.with_list("respellings", respellings))
}
