//! Small programs, archives and readers that the tests of class grading share.

use std::io::Write;

use flate2::{Compression, Crc, write::GzEncoder};
use serde_json::Value;

use crate::workspace::Workspace;

/// Reads `a` and `b`, and prints `expression`.
pub fn printing(expression: &str) -> String {
    format!(
        "#include <stdio.h>\nint main() {{ int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", {expression}); }}\n"
    )
}

pub fn right() -> String {
    printing("a + b")
}

pub fn wrong() -> String {
    printing("a - b")
}

/// Passes the first tier of [`two_tiers`] only.
pub fn half_right() -> String {
    printing("a + (b < 0 ? -b : b)")
}

/// `sum`, with tiers of 40 and 60 points; the second has a negative number.
pub fn two_tiers(settings: &str) -> Workspace {
    let workspace = Workspace::with_sum(&format!(
        "{settings}\n[[tier]]\npoints = 40\n[[tier]]\npoints = 60\n"
    ));
    workspace.case("sum/tier2/b", "70001 -3\n", "69998\n");
    workspace
}

pub fn sum_and_product() -> Workspace {
    let workspace = Workspace::with_sum("");
    workspace.case("product/tier1/p", "2 5\n", "10\n");
    workspace
}

/// Written byte by byte, since zip libraries take no name that is not UTF-8.
pub fn zip<N: AsRef<[u8]>, C: AsRef<[u8]>>(entries: &[(N, C)]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (name, content) in entries {
        let (name, content) = (name.as_ref(), content.as_ref());
        let mut crc = Crc::new();
        crc.update(content);
        let size = (content.len() as u32).to_le_bytes();
        let lengths = (name.len() as u32).to_le_bytes();
        let header = [
            &[20, 0, 0, 0, 0, 0, 0, 0, 33, 0][..],
            &crc.sum().to_le_bytes(),
            &size,
            &size,
            &lengths,
        ]
        .concat();
        let offset = (body.len() as u32).to_le_bytes();
        directory.extend([b"PK\x01\x02\x14\0", &header[..], &[0; 10], &offset, name].concat());
        body.extend([b"PK\x03\x04", &header[..], name, content].concat());
    }
    let count = (entries.len() as u16).to_le_bytes();
    let [size, offset] = [&directory, &body].map(|part| (part.len() as u32).to_le_bytes());
    [
        &body[..],
        &directory,
        b"PK\x05\x06\0\0\0\0",
        &count,
        &count,
        &size,
        &offset,
        &[0, 0],
    ]
    .concat()
}

/// Each entry is a raw name and its content, or `-> target` for a link.
pub fn tar_gz(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let mut content = *content;
        if let Some(target) = content.strip_prefix("-> ") {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
            content = "";
        }
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&archive.into_inner().unwrap()).unwrap();
    packed.finish().unwrap()
}

pub fn encoded(text: &str, encoding: &'static encoding_rs::Encoding) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// The report of a batch that ends well.
#[track_caller]
pub fn batch(workspace: &Workspace, arguments: &str) -> Value {
    workspace
        .grader(&format!("batch --json {arguments}"))
        .exits(0)
        .json()
}

/// A line such as `b01 100` or `b02 missing` for each result.
pub fn outcomes(report: &Value) -> Vec<String> {
    let outcome = |result: &Value| {
        let what = if result["status"] == "graded" {
            &result["score"]
        } else {
            &result["status"]
        };
        format!(
            "{} {}",
            result["student"].as_str().unwrap(),
            what.to_string().trim_matches('"')
        )
    };
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(outcome)
        .collect()
}

pub fn rows(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.as_bytes());
    reader
        .records()
        .map(|row| row.unwrap().iter().map(Into::into).collect())
        .collect()
}

/// A Canvas download: each student's id, whether they were late, and their program.
pub fn canvas_zip(uploads: &[(u32, bool, String)]) -> Vec<u8> {
    let entry = |(id, is_late, program): &(u32, bool, String)| {
        let (mark, upload) = if *is_late { ("LATE_", 8) } else { ("", 7) };
        (
            format!("student{id}_{mark}{id}_{upload}{id}_main.c"),
            program.clone(),
        )
    };
    zip(&Vec::from_iter(uploads.iter().map(entry)))
}

/// A Blackboard download: each student's login, the time of the attempt, and the program.
pub fn blackboard_zip(attempts: &[(&str, &str, String)]) -> Vec<u8> {
    let entry = |(login, time, program): &(&str, &str, String)| {
        (
            format!("Lab_{login}_attempt_{time}_main.c"),
            program.clone(),
        )
    };
    zip(&Vec::from_iter(attempts.iter().map(entry)))
}

/// Canvas's export of the students 101 to 104, with the columns HW1 and HW2.
pub const GRADEBOOK: &str = "Student,ID,SIS User ID,SIS Login ID,Section,HW1 (1),HW2 (2)\nPoints Possible,,,,,100,100\n\
    A,101,b01,a@uni.example,S,,\nB,102,b02,b@uni.example,S,,\nC,103,b03,c@uni.example,S,,\nD,104,b04,d@uni.example,S,,\n";

/// The standing scores in a folder of reports, as "101 100, 102 missing".
#[track_caller]
pub fn standing(workspace: &Workspace, folder: &str) -> String {
    outcomes(&workspace.json(&format!("{folder}/class.json"))).join(", ")
}

/// The filled column of a Canvas export: its heading, and each student's cell.
#[track_caller]
pub fn exported(workspace: &Workspace, folder: &str) -> String {
    let rows = rows(&workspace.read(&format!("{folder}/canvas.csv")));
    let cells = rows
        .iter()
        .filter(|row| !row[0].contains("Points Possible"))
        .map(|row| row.last().unwrap().as_str());
    Vec::from_iter(cells).join("|")
}

/// No compiler is found under it.
pub const BROKEN_MACHINE: (&str, &str) = ("PATH", "/nowhere");

/// The line of `confirmed.txt` without which no late student's grade goes to Canvas.
pub const NO_CANVAS_POLICY: &str = "canvas has no late policy\n";
