//! Shows a student's files on a page, line by line, with the failures and the comments at their lines.

use std::ops::Range;

use askama::Template;

use crate::{
    model::{Place, Source},
    notebook::{Cell, CellKind, script::Script},
    syntax::colours::Colour,
    text,
};

/// What a note at a line is.
#[derive(Clone, Copy, PartialEq)]
pub enum NoteKind {
    /// The program fails at the line.
    Fault,
    Comment,
    Deduction,
}

impl NoteKind {
    fn class(self) -> &'static str {
        match self {
            Self::Fault => "fault",
            Self::Comment => "comment",
            Self::Deduction => "deducted",
        }
    }
}

/// A message that is shown under one line of code.
pub struct Note {
    pub place: Place,
    pub kind: NoteKind,
    pub message: String,
}

/// One line of code, with its notes.
pub struct Line {
    /// Its pieces of text, each after its CSS class, which may be empty.
    pieces: Vec<(&'static str, String)>,
    notes: Vec<Note>,
    /// Its CSS class. In a notebook, `cell` is a cell's heading, and a line that is `left-out` is not shown.
    class: &'static str,
    /// Escaped HTML that follows its text, such as a cell's outputs.
    html: String,
}

/// One source file, cut into lines.
pub struct File<'r> {
    /// Its position among the program's files, as a [`Place`] gives it.
    pub index: usize,
    name: &'r str,
    lines: Vec<Line>,
    is_cut: bool,
}

/// The template of a program's files.
#[derive(Template)]
#[template(path = "code.html")]
pub struct CodeView<'r> {
    pub files: Vec<File<'r>>,
}

impl askama::filters::HtmlSafe for CodeView<'_> {}

fn style(colour: Colour) -> &'static str {
    match colour {
        Colour::Comment => "aside",
        Colour::Text => "text",
        Colour::Number => "number",
        Colour::Keyword => "keyword",
        Colour::Type => "type",
        Colour::Name => "called",
    }
}

fn lines_of(text: &str, colours: &[(Range<usize>, Colour)]) -> Vec<Line> {
    let (mut stretches, mut end) = (Vec::new(), 0);
    for (range, colour) in colours {
        if let Some((plain, coloured)) = text.get(end..range.start).zip(text.get(range.clone())) {
            stretches.extend([("", plain), (style(*colour), coloured)]);
            end = range.end;
        }
    }
    stretches.push(("", &text[end..]));
    let mut lines = vec![Vec::new()];
    for (style, stretch) in stretches {
        for (index, part) in stretch.split('\n').enumerate() {
            lines.extend((index > 0).then(Vec::new));
            if let Some(line) = lines.last_mut()
                && !part.is_empty()
            {
                line.push((style, text::visible(part)));
            }
        }
    }
    lines.pop_if(|last| last.is_empty());
    lines
        .into_iter()
        .map(|pieces| Line {
            pieces,
            notes: Vec::new(),
            class: "",
            html: String::new(),
        })
        .collect()
}

impl<'r> File<'r> {
    pub fn coloured(index: usize, source: &'r Source, colours: &[(Range<usize>, Colour)]) -> Self {
        let mut file = Self {
            index,
            name: &source.name,
            lines: lines_of(&source.text, colours),
            is_cut: false,
        };
        if let Some(script) = Script::read(&source.text) {
            file.show_cells(&script, &source.text);
        }
        file
    }

    /// Shows a notebook's script as its cells: each has a heading, and the lines that the student wrote.
    fn show_cells(&mut self, script: &Script, text: &str) {
        let written = Vec::from_iter(text.split('\n'));
        self.lines[0].class = "left-out";
        for ((number, cell), &header) in (1..).zip(&script.cells).zip(&script.headers) {
            self.lines[header - 1].pieces = vec![("", format!("Cell {number}"))];
            self.lines[header - 1].class = "cell";
            let lines = self.lines[header..].iter_mut().zip(&written[header..]);
            for ((line, written), original) in lines.zip(cell.source.split('\n')) {
                if original != *written {
                    let style = if cell.kind == CellKind::Code {
                        "text"
                    } else {
                        "aside"
                    };
                    line.pieces = vec![(style, text::visible(original))];
                }
            }
        }
    }

    /// Adds to the heading of the cell whose header is this line of the script.
    pub fn label_cell(&mut self, header: usize, label: &str) {
        self.lines[header - 1]
            .pieces
            .push(("item", text::visible_line(label)));
    }

    /// Shows escaped HTML with a cell of a notebook: in place of its lines if it is Markdown, and else after them.
    pub fn add_to_cell(&mut self, header: usize, cell: &Cell, html: String) {
        let last = (header + cell.source.split('\n').count()).min(self.lines.len()) - 1;
        if cell.kind == CellKind::Markdown {
            self.lines[header..=last]
                .iter_mut()
                .for_each(|line| line.class = "left-out");
            self.lines[header - 1].html += &html;
        } else {
            self.lines[last].html += &html;
        }
    }

    /// Replaces each piece of text. `rewrite` is also told whether the piece is a comment or a string.
    pub fn rewrite(&mut self, rewrite: impl Fn(&str, bool) -> String) {
        let is_prose = [Colour::Comment, Colour::Text].map(style);
        for (style, piece) in self.lines.iter_mut().flat_map(|line| &mut line.pieces) {
            *piece = rewrite(piece, is_prose.contains(style));
        }
    }

    pub fn has_comments(&self) -> bool {
        self.lines
            .iter()
            .flat_map(|line| &line.notes)
            .any(|note| note.kind != NoteKind::Fault)
    }
}

impl<'r> CodeView<'r> {
    pub fn plain(sources: &'r [Source]) -> Self {
        let files = sources.iter().enumerate();
        Self {
            files: files
                .map(|(index, source)| File::coloured(index, source, &[]))
                .collect(),
        }
    }

    pub fn with_notes(mut self, notes: impl IntoIterator<Item = Note>) -> Self {
        for note in notes {
            let file = self.files.get_mut(note.place.file);
            if let Some(line) = file.and_then(|file| file.lines.get_mut(note.place.line - 1)) {
                line.notes.push(note);
            }
        }
        self
    }

    /// Cuts long files, to keep a page that holds a whole class within bounds. No line with a note is cut.
    pub fn shortened(mut self) -> Self {
        const MAX_LINES: usize = 3000;
        let mut left = MAX_LINES;
        for file in &mut self.files {
            let noted = file.lines.iter().rposition(|line| !line.notes.is_empty());
            let kept = left.max(noted.map_or(0, |index| index + 1));
            file.is_cut = file.lines.len() > kept;
            file.lines.truncate(kept);
            left = left.saturating_sub(file.lines.len());
        }
        self
    }
}
