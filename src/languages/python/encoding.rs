//! Reads the encoding that a Python source states.

use crate::text::{decode_with_label, pattern};

/// Decodes a Python source, which may state its encoding in a `coding:` comment.
pub fn decode(bytes: &[u8]) -> String {
    decode_with_label(bytes, stated_label(bytes).as_deref())
}

/// The WHATWG label for the codec that a `coding:` comment on the first or second line names.
fn stated_label(bytes: &[u8]) -> Option<String> {
    static DECLARED: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        pattern(r"\A(?:[ \t\x0c]*(?:#[^\n]*)?\r?\n)??[ \t\x0c]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
    });
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1000)]);
    if !start.contains("coding") {
        return None;
    }
    let codec = DECLARED.captures(&start)?[1]
        .to_lowercase()
        .replace('_', "-");
    let label = match codec.as_str() {
        "latin-1" => "latin1",
        "cp932" | "mskanji" => "shift_jis",
        "cp936" => "gbk",
        "cp949" | "uhc" => "euc-kr",
        "cp950" | "big5hkscs" => "big5",
        "cp874" => "windows-874",
        "mac-roman" => "macintosh",
        label => label,
    };
    Some(label.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn pythons_name_for_an_encoding_is_understood() {
        let (big5, ..) = encoding_rs::BIG5.encode("功");
        let source = [b"# coding: cp950\n", &big5[..]].concat();
        assert!(super::decode(&source).ends_with('功'));
    }
}
