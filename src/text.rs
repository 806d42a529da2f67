//! Helpers for text: decoding files however people saved them, making untrusted text safe to show, and wording lists.

use std::{borrow::Cow, fmt::Write, fs, path::Path};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use unicode_width::UnicodeWidthChar;

use crate::error::{AtPath, Result};

/// Guesses the legacy encoding of bytes that are not UTF-8. More text gives a better guess.
pub fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Decodes a file, keeping its line ends. A byte order mark (BOM) wins, then valid UTF-8, and only then a guess.
pub fn decode_exactly(bytes: &[u8]) -> Cow<'_, str> {
    // The detector could recognise UTF-8 too, but it is far too slow for a class's report.
    let encoding = match str::from_utf8(bytes) {
        Ok(_) => UTF_8,
        Err(_) => guess_encoding(bytes),
    };
    encoding.decode(bytes).0
}

/// Decodes a file and makes every line end in LF.
pub fn decode(bytes: &[u8]) -> String {
    let text = decode_exactly(bytes);
    if text.contains('\r') {
        text.replace("\r\r\n", "\n")
            .replace("\r\n", "\n")
            .replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// As [`decode`], but it reuses the buffer if that is plain UTF-8 with LF line ends already.
pub fn decode_owned(bytes: Vec<u8>) -> String {
    match !has_bom(&bytes) && !bytes.contains(&b'\r') {
        true => String::from_utf8(bytes).unwrap_or_else(|other| decode(other.as_bytes())),
        false => decode(&bytes),
    }
}

/// As [`decode`], for a file that may state its encoding by a WHATWG label such as `big5`.
///
/// The label takes the place of the guess. It is ignored where the file is Unicode or its bytes do not fit the label,
/// because editors convert a file without updating what it says of itself.
pub fn decode_with_label(bytes: &[u8], label: Option<&str>) -> String {
    if let Some(encoding) = label.and_then(|label| Encoding::for_label(label.as_bytes()))
        && !is_unicode(bytes)
        && let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(bytes)
    {
        return decode(text.as_bytes());
    }
    decode(bytes)
}

/// Reads and decodes a file that the user supplied.
pub fn read(path: &Path) -> Result<String> {
    Ok(decode(&fs::read(path).reading(path)?))
}

fn has_bom(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some()
}

fn is_unicode(bytes: &[u8]) -> bool {
    has_bom(bytes) || str::from_utf8(bytes).is_ok()
}

/// Undoes what saving on Windows does to a file of an imported package: a BOM, UTF-16 and CRLF. It changes nothing
/// else, since the package's validators may rely on every other byte.
pub fn clean_package_file(bytes: Vec<u8>) -> Vec<u8> {
    if (has_bom(&bytes) || bytes.contains(&b'\r')) && is_unicode(&bytes) {
        decode_exactly(&bytes).replace("\r\n", "\n").into_bytes()
    } else {
        bytes
    }
}

/// Converts a case file to UTF-8 with LF line ends and a final newline. A file that is not Unicode stays as it is,
/// since it may be binary.
pub fn clean_case_file(bytes: Vec<u8>) -> Vec<u8> {
    if !is_unicode(&bytes) {
        return bytes;
    }
    let mut text = decode_owned(bytes);
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.into_bytes()
}

fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
        || matches!(c, '\u{fffe}' | '\u{ffff}')
}

fn escape(bytes: &[u8], kept: &[char]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if is_invisible(c) && !kept.contains(&c) {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// Spells out control characters, invisible characters and bad bytes. Line breaks and tabs stay.
pub fn visible(text: impl AsRef<[u8]>) -> String {
    escape(text.as_ref(), &['\n', '\t'])
}

/// As [`visible`], for text that must stay on one line.
pub fn visible_line(text: impl AsRef<[u8]>) -> String {
    escape(text.as_ref(), &[])
}

/// Restores the zero-width joiners in a person's name that [`visible_line`] has spelled out. Persian and Indic names
/// are written with them.
pub fn with_joiners(name: &str) -> String {
    name.replace("\\u{200c}", "\u{200c}")
        .replace("\\u{200d}", "\u{200d}")
}

/// Cuts a text to `limit` characters, and adds an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Cuts or pads to exactly `columns` terminal columns.
pub fn fit(text: &str, columns: usize) -> String {
    let (mut fitted, mut used) = (String::new(), 0);
    for c in text.chars() {
        let width = c.width().unwrap_or(0);
        if used + width > columns {
            break;
        }
        fitted.push(c);
        used += width;
    }
    fitted + &" ".repeat(columns - used)
}

/// Makes a text [`visible`], and leaves out its middle if it has more than `limit` bytes.
pub fn excerpt(bytes: &[u8], limit: usize) -> String {
    if bytes.len() <= limit {
        return visible(bytes);
    }
    let (head, tail) = (&bytes[..limit * 3 / 4], &bytes[bytes.len() - limit / 4..]);
    format!("{}\n… (cut) …\n{}", visible(head), visible(tail))
}

/// Keeps only the letters and digits, in lower case, for comparing names loosely.
pub fn squashed(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Joins names as "a, b, c", and only counts the rest of a long list.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MAX_NAMES: usize = 20;
    let names: Vec<S> = names.into_iter().collect();
    let shown: Vec<String> = names
        .iter()
        .take(MAX_NAMES)
        .map(|name| shorten(name.as_ref(), 80))
        .collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Compiles a regular expression that is a constant of the grader's. It panics on an invalid one, which the tests would
/// catch.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid built-in pattern")
}

/// Whether two texts are equal apart from the amount and kind of whitespace between their words.
pub fn differ_only_in_blanks(first: &str, second: &str) -> bool {
    first.split_whitespace().eq(second.split_whitespace())
}

/// Splits a text into its runs of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Whether a script or a build file has this name of a file or a program as a word of its own.
pub fn mentions_name(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && !"._-+".contains(c))
        .any(|word| word == name)
}

/// Finds the first `NAME:LINE` in a text whose name is one of these file names.
pub fn first_place<'n>(
    text: &str,
    names: impl Iterator<Item = &'n str>,
) -> Option<(&'n str, usize)> {
    let place_of = |name: &'n str| {
        // `calc.py` is not in `test_calc.py`.
        let stands_alone = |&(start, _): &(usize, &str)| {
            !text[..start].ends_with(|c: char| c.is_alphanumeric() || "_-".contains(c))
        };
        let (start, found) = text.match_indices(&format!("{name}:")).find(stands_alone)?;
        let digits = text[start + found.len()..]
            .chars()
            .take_while(char::is_ascii_digit);
        Some((start, name, String::from_iter(digits.take(6)).parse().ok()?))
    };
    names
        .filter_map(place_of)
        .min()
        .map(|(_, name, line)| (name, line))
}

/// Words a number with its noun, as in "1 case" and "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_read_alike() {
        let utf16: Vec<u8> = "1 é\r\n2"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let forms = [
            b"\xef\xbb\xbf1 \xc3\xa9\r\n2\r\n".to_vec(),
            [&[0xff, 0xfe], &utf16[..]].concat(),
            "1 é\r2".into(),
        ];
        for form in forms {
            assert_eq!(clean_case_file(form), "1 é\n2\n".as_bytes());
        }
    }

    #[test]
    fn a_stated_encoding_replaces_only_the_guess() {
        let (big5, ..) = encoding_rs::BIG5.encode("功");
        assert_eq!(decode_with_label(&big5, Some("big5")), "功");
        assert_eq!(decode_with_label("é".as_bytes(), Some("big5")), "é");
        for label in ["utf-8", "no such encoding"] {
            assert_eq!(decode_with_label(&big5, Some(label)), decode(&big5));
        }
    }

    #[test]
    fn binary_case_files_are_left_alone() {
        assert_eq!(
            clean_case_file(b"\x80\r\n\x01\x02".to_vec()),
            b"\x80\r\n\x01\x02"
        );
    }

    #[test]
    fn unseen_characters_are_spelled_out() {
        assert_eq!(
            visible(b"a\x1b[2J\xff\xe2\x80\x8b\n"),
            "a\\u{1b}[2J\\xff\\u{200b}\n"
        );
    }
}
