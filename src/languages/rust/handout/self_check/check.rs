//! Tries your code on the samples: `rustc check.rs`, then `./check`. Write nothing here; README.md says where.

mod build;
mod rules;
mod table;

use std::io::{stdout, Write};
use std::iter::FromIterator;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use build::{inside, write_files, RUN};
use rules::{accepts, find, lines};
use table::Table;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Drops the blanks at the lines' ends, and the empty lines at the end.
fn trimmed(text: &[u8]) -> Vec<u8> {
    fn trim(text: &[u8]) -> &[u8] {
        let last = text.iter().rposition(|byte| !b" \t\r\n".contains(byte));
        &text[..last.map_or(0, |last| last + 1)]
    }
    Vec::from_iter(lines(trim(text)).into_iter().map(trim)).join(&b'\n')
}

/// Returns the text that an expectation is about, or `None` if the run did not get that far.
fn fetch(rule: &Table) -> Option<Vec<u8>> {
    let mut text = fs::read(inside(rule.text("file"))).ok()?;
    if rule.has("terminator") {
        let (terminator, mut start) = (rule.bytes("terminator"), 0);
        for _ in 0..rule.number::<usize>("piece") {
            start = find(&text, terminator, start)? + terminator.len();
        }
        text = text[start..find(&text, terminator, start)?].to_vec();
    }
    if rule.has("column") {
        let field = text.split(|&byte| byte == b'\t').nth(rule.number("column"));
        text = field.unwrap_or_default().to_vec();
    }
    if rule.text("rule") == "lines" {
        text.retain(|&byte| byte != b'\r');
    }
    Some(if rule.has("trims") {
        trimmed(&text)
    } else {
        text
    })
}

fn show(title: &str, text: &str, from: usize, column: usize) -> String {
    let mut lines = Vec::from_iter(text.split('\n').skip(from).take(13).map(String::from));
    if text.is_empty() || lines.is_empty() {
        lines = vec!["(nothing)".into()];
    } else if column > 100 {
        lines[0] = format!(
            "...{}",
            String::from_iter(lines[0].chars().skip(column - 60))
        );
    }
    let mut shown = format!("\n  {title}:");
    for (index, line) in lines.iter().enumerate() {
        let start = String::from_iter(line.chars().take(if index < 12 { 200 } else { 0 }));
        let more = if start.len() < line.len() { "..." } else { "" };
        shown += &format!("\n    {start}{more}");
    }
    shown
}

/// Shows both texts from the first line in which they differ.
fn difference(rule: &Table, got: &[u8]) -> String {
    let expected = rule.bytes("shown");
    let goes_by_line = ["lines", "exact", "tokens"].contains(&rule.text("rule"));
    let pairs = lines(expected).into_iter().zip(lines(got));
    let line = pairs
        .take_while(|(a, b)| goes_by_line && accepts(rule, a, b))
        .count();
    let texts = [expected, got].map(|text| rule.replace_in(text));
    let [a, b] = [0, 1].map(|index| {
        texts[index]
            .split('\n')
            .nth(line)
            .unwrap_or_default()
            .chars()
    });
    let column = a.zip(b).take_while(|(a, b)| a == b).count();
    let both = show("expected", &texts[0], line, column) + &show("got", &texts[1], line, column);
    match line {
        0 => both,
        _ => format!(" from line {} on{both}", line + 1),
    }
}

/// `trouble` is what went wrong with the run as a whole. It is told with the call that it interrupted, if any.
fn first_failure(sample: &Table, trouble: Option<String>) -> Option<String> {
    for rule in sample.tables("expectations") {
        let place = rule.text("place");
        let lack = match rule.has("terminator") {
            true => "the program ended here",
            false if trouble.is_some() => break,
            false => "it was not written",
        };
        let Some(got) = fetch(&rule) else {
            return Some(format!("{place}: {}", trouble.unwrap_or(lack.into())));
        };
        if !accepts(&rule, rule.bytes("expected"), &got) {
            let shown = rule.has("shows").then(|| difference(&rule, &got));
            return Some([place, rule.text("complaint"), &shown.unwrap_or_default()].concat());
        }
    }
    trouble
}

fn read_log() -> Outcome<String> {
    Ok(String::from_utf8_lossy(&fs::read(inside("log"))?).into_owned())
}

/// Returns what went wrong with the run, if anything.
fn run(data: &Table, sample: &Table) -> Outcome<Option<String>> {
    let name = if sample.has("program") { sample } else { data }.text("program");
    let program = env::current_dir()?.join(inside("build")).join(name);
    let mut command = Command::new(&program);
    if cfg!(target_os = "linux") {
        command = Command::new("/bin/sh");
        command.args(["-c", "ulimit -s 262144 2>/dev/null; exec \"$0\" \"$@\""]);
        command.arg(program);
    }
    let mut child = command
        .args(sample.texts("arguments"))
        .current_dir(inside("work"))
        .env("RUST_BACKTRACE", "0")
        .stdin(fs::File::open(inside("input"))?)
        .stdout(fs::File::create(inside("output"))?)
        .stderr(fs::File::create(inside("log"))?)
        .spawn()?;
    let (start, seconds): (_, u64) = (Instant::now(), data.number("seconds"));
    let size = |name| fs::metadata(inside(name)).map_or(0, |about| about.len());
    let status = loop {
        std::thread::sleep(Duration::from_millis(5));
        let trouble = match child.try_wait()? {
            _ if size("output").max(size("log")) > data.number("output_limit") => {
                "it printed too much".into()
            }
            Some(status) => break status,
            None if start.elapsed().as_secs() < seconds => continue,
            None => format!("it did not end, and was stopped after {seconds} s"),
        };
        let _ = child.kill();
        child.wait()?;
        return Ok(Some(trouble));
    };
    let (log, signs) = (read_log()?, data.texts("crash_signs"));
    let right = sample.number::<i32>("lowest_status")..=sample.number("highest_status");
    // Windows has 32 bits for a status, where the grader has 8.
    let code = status.code().filter(|code| code.unsigned_abs() <= 0xffff);
    Ok(match code.map(|code| code & 255) {
        None => Some(format!("it crashed ({status})")),
        Some(1..) if signs.iter().any(|sign| log.contains(sign)) => Some("it crashed".into()),
        Some(code) if !right.contains(&code) => Some(format!("the exit status, {code}, is wrong")),
        _ => None,
    })
}

fn passes(data: &Table, sample: &Table) -> Outcome<bool> {
    let _ = fs::remove_dir_all(inside("work"));
    fs::create_dir_all(inside("work"))?;
    write_files(data, "data_files")?;
    write_files(sample, "files")?;
    let (name, about) = (sample.text("name"), sample.text("about"));
    let Some(mut failure) = first_failure(sample, run(data, sample)?) else {
        writeln!(stdout(), "ok   {name}")?;
        return Ok(true);
    };
    let log = read_log()?.replace("[crash]\n", "");
    if !log.trim().is_empty() {
        let from = log.trim().lines().count().saturating_sub(12);
        failure += &show("standard error", log.trim(), from, 0);
    }
    writeln!(stdout(), "FAIL {name}: {failure}\n  {about}")?;
    Ok(false)
}

fn passes_all() -> Outcome<bool> {
    let places = [env::current_exe()?, file!().into(), "./check.rs".into()];
    let mut places = places.iter().map(|file| file.with_file_name("check.data"));
    let path = places.find(|path| path.is_file());
    let path = path.ok_or("check.data is not here; run this in the handout's folder")?;
    let bytes = fs::read(&path)?;
    let data = Table::new(Table::new(&bytes).bytes("self-check 2"));
    let (samples, mut passed) = (data.tables("samples"), 0);
    if samples.is_empty() {
        return Err("check.data is damaged; get the handout again".into());
    }
    env::set_current_dir(path.with_file_name("."))?;
    let _ = fs::remove_dir_all(RUN);
    build::build(&data)?;
    for sample in &samples {
        passed += usize::from(passes(&data, sample)?);
    }
    let (count, note) = (samples.len(), data.text("not_checked"));
    writeln!(stdout(), "\nSamples passed: {passed} of {count}.\n{note}")?;
    Ok(passed == count)
}

fn main() {
    let passes = passes_all().unwrap_or_else(|cause| {
        let _ = writeln!(stdout(), "Cannot check: {cause}");
        false
    });
    let _ = fs::remove_dir_all(RUN);
    std::process::exit(i32::from(!passes));
}
