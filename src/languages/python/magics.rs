//! Turns a notebook's code cell into plain Python with the same number of lines, so that it can be parsed, and run
//! where there is no IPython.
//!
//! A magic that wraps Python, such as `%time`, leaves that Python. Any other magic or shell command does nothing.

use std::sync::LazyLock;

use regex::Regex;

use crate::{notebook::script::Script, text};

/// The magics whose argument, or whose cell, is Python that they run.
const WRAPPING: [&str; 4] = ["time", "timeit", "capture", "prun"];

/// What is still open at the end of a line.
#[derive(Default)]
struct Open {
    brackets: usize,
    quote: Option<&'static str>,
    has_backslash: bool,
}

impl Open {
    fn is_anything(&self) -> bool {
        self.brackets > 0 || self.quote.is_some() || self.has_backslash
    }

    fn read(&mut self, line: &str) {
        let (bytes, mut at) = (line.as_bytes(), 0);
        self.has_backslash = false;
        while let Some(&byte) = bytes.get(at) {
            let starts_with = |quote: &&str| bytes[at..].starts_with(quote.as_bytes());
            at += match (self.quote, byte) {
                (_, b'\\') => {
                    self.has_backslash = at + 1 == bytes.len();
                    2
                }
                (Some(_), _) => self
                    .quote
                    .take_if(|quote| starts_with(&*quote))
                    .map_or(1, str::len),
                (None, b'#') => break,
                (None, b'"' | b'\'') => {
                    self.quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(starts_with);
                    self.quote.map_or(1, str::len)
                }
                (None, _) => {
                    self.brackets += usize::from(b"([{".contains(&byte));
                    self.brackets = self.brackets.saturating_sub(b")]}".contains(&byte).into());
                    1
                }
            };
        }
        if !self.has_backslash {
            self.quote.take_if(|quote| quote.len() == 1);
        }
    }
}

/// The Python that stands for a line with a magic, a shell command or a request for help. It is `None` for other lines.
fn substitute(line: &str) -> Option<String> {
    static MAGIC: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^(\s*)([\w., ]+=\s*)?(?:!|%(\w+)(?:\s+-\w(?: ?\d+)?)*\s*(.*))")
    });
    static OTHER: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(\s*)(\?|[\w.]+\?\??\s*$|(pip|conda) install )"));
    let Some(magic) = MAGIC.captures(line) else {
        return OTHER
            .captures(line)
            .map(|found| format!("{}pass", &found[1]));
    };
    let part = |index| magic.get(index).map_or("", |part| part.as_str());
    let code = match part(4) {
        code if WRAPPING.contains(&part(3)) && !code.is_empty() => code,
        _ if part(2).is_empty() => "pass",
        _ => "None",
    };
    Some(format!("{}{}{code}", part(1), part(2)))
}

/// One line of plain Python for each line of the cell.
pub fn as_code(source: &str) -> Vec<String> {
    let all = source.split('\n');
    let cell_magic = source.trim_start().strip_prefix("%%");
    let name = cell_magic.map(|rest| text::words(rest).next().unwrap_or_default());
    let first = source
        .lines()
        .find(|line| !line.trim().is_empty())
        .unwrap_or_default();
    let writes_module = name == Some("writefile") && first.trim_end().ends_with(".py");
    if name.is_some_and(|name| !WRAPPING.contains(&name)) && !writes_module {
        return all.map(|_| "#".into()).collect();
    }
    let (mut open, mut lines) = (Open::default(), Vec::new());
    // IPython takes the first line's indentation off the whole cell.
    let indent = &first[..first.len() - first.trim_start().len()];
    for line in all.map(|line| line.strip_prefix(indent).unwrap_or(line)) {
        let line = match open.is_anything() {
            true => line.to_owned(),
            false if line.trim_start().starts_with("%%") => "#".into(),
            false => substitute(line).unwrap_or(line.to_owned()),
        };
        open.read(&line);
        lines.push(line.replace('\0', "\\0"));
    }
    // The cell cannot run, and what it leaves open would swallow the next cells. A lone bracket is an error that ends here.
    if open.is_anything() {
        lines.fill("#".into());
        lines[0] = ")".into();
    }
    lines
}

/// Gives a notebook's script that runs without IPython the `display` that every notebook has. The definition takes the
/// place of the script's first line, a comment, so that no line moves.
pub fn define_display(text: &mut String) {
    if Script::read(text).is_some() && !text.contains("__future__") {
        text.replace_range(..text.find('\n').unwrap_or(0), "display = print");
    }
}

#[cfg(test)]
mod tests {
    use super::as_code;

    #[test]
    fn magics_become_plain_lines_and_other_code_stays() {
        for (cell, code) in [
            ("%matplotlib inline\nx = 1", "pass\nx = 1"),
            ("if x:\n    !pip install a", "if x:\n    pass"),
            (
                "files = !ls\n%time y = sorted(x)",
                "files = None\ny = sorted(x)",
            ),
            ("%timeit -n 10 f(x)\nlen?", "f(x)\npass"),
            ("%%time\nx = 1", "#\nx = 1"),
            ("%%writefile a.py\nx = 1", "#\nx = 1"),
            ("\n  if x:\n    y", "\nif x:\n  y"),
            ("%%bash\necho 'a", "#\n#"),
            ("x = (5\n%two)\ny != 2", "x = (5\n%two)\ny != 2"),
            ("s = '''a\n!b # )\n'''\n!c", "s = '''a\n!b # )\n'''\npass"),
            ("s = 'it\\'s (' # why?\n!c", "s = 'it\\'s (' # why?\npass"),
            ("s = '''open\nx = 1", ")\n#"),
        ] {
            assert_eq!(as_code(cell).join("\n"), code, "{cell}");
        }
    }
}
