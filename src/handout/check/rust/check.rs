//! Tries your code on the samples: `rustc check.rs`, then `./check`. Write nothing here; README.md says where.

mod build;
mod patterns;
mod plan;

use std::io::{stdout, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use build::{inside, write_all, RUN};
use patterns::{mismatch, Node};
use plan::{with_changes, Outcome, Pairs, Plan};

const OUTPUT: i64 = 0;
const FILE: i64 = 1;
const REPLY: i64 = 2;

const LOCATE: i64 = 16;
const SHOW: i64 = 32;

fn show(title: &str, text: &str, from: usize, column: usize) -> String {
    let mut shown = format!("\n  {title}:");
    if text.is_empty() || text.matches('\n').count() < from {
        return shown + "\n    (nothing)";
    }
    for (index, line) in text.split('\n').skip(from).take(13).enumerate() {
        let skipped = if index == 0 && column > 100 {
            column - 60
        } else {
            0
        };
        let line = line
            .as_bytes()
            .get(skipped..)
            .filter(|_| index < 12)
            .unwrap_or(b"...");
        shown += if skipped > 0 { "\n    ..." } else { "\n    " };
        shown += &String::from_utf8_lossy(&line[..line.len().min(200)]);
        shown += if line.len() > 200 { "..." } else { "" };
    }
    shown
}

fn fetch(source: i64, index: i64, column: i64, name: &str) -> Option<Vec<u8>> {
    let (file, mark) = match source {
        OUTPUT => return fs::read(inside("output")).ok(),
        FILE => return fs::read(inside("work").join(name)).ok(),
        REPLY => ("replies", "\n"),
        _ => ("output", "\x01\x02\x01"),
    };
    let text = String::from_utf8_lossy(&fs::read(inside(file)).ok()?).into_owned();
    let piece = text
        .split_inclusive(mark)
        .nth(index as usize)?
        .strip_suffix(mark)?;
    Some(match source {
        REPLY => piece.split('\t').nth(column as usize).unwrap_or("").into(),
        _ => piece.into(),
    })
}

fn command(program: &Path) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "ulimit -s 262144 2>/dev/null; exec \"$0\" \"$@\""])
        .arg(program);
    shell
}

struct Check {
    plan: Plan,
    nodes: Vec<Node>,
    seconds: u64,
    most_output: u64,
    crash_signs: Vec<String>,
    beside: Pairs,
}

impl Check {
    /// What went wrong with the run, if anything. The first word is the program.
    fn run(&self, words: &[String], lowest: i64, highest: i64) -> Outcome<Option<String>> {
        let mut child = command(&env::current_dir()?.join(inside("build")).join(&words[0]))
            .args(&words[1..])
            .current_dir(inside("work"))
            .env("RUST_BACKTRACE", "0")
            .stdin(fs::File::open(inside("input"))?)
            .stdout(fs::File::create(inside("output"))?)
            .stderr(fs::File::create(inside("log"))?)
            .spawn()?;
        let (start, size) = (Instant::now(), |name| {
            fs::metadata(inside(name)).map_or(0, |about| about.len())
        });
        let status = loop {
            let status = child.try_wait()?;
            let trouble = if size("output").max(size("log")) > self.most_output {
                "it printed too much".into()
            } else if let Some(status) = status {
                break status;
            } else if start.elapsed().as_secs() >= self.seconds {
                format!("it did not end, and was stopped after {} s", self.seconds)
            } else {
                std::thread::sleep(Duration::from_millis(5));
                continue;
            };
            let _ = child.kill();
            child.wait()?;
            return Ok(Some(trouble));
        };
        let said = with_changes(&fs::read(inside("log"))?, &[]);
        let has_sign = self.crash_signs.iter().any(|sign| said.contains(sign));
        // Windows has 32 bits for a status, where the grader has 8.
        let code = status
            .code()
            .filter(|code| (-0xffff..=0xffff).contains(code));
        Ok(match code.map(|code| i64::from(code & 255)) {
            None => Some(format!("it crashed ({status})")),
            Some(code) if code != 0 && has_sign => Some("it crashed".into()),
            Some(code) if code < lowest || code > highest => {
                Some(format!("the exit status, {code}, is wrong"))
            }
            _ => None,
        })
    }

    /// Reads one of a sample's demands. Unless the sample has failed already, it holds the run against it.
    fn objection(&mut self, trouble: Option<&str>, has_failed: bool) -> Outcome<Option<String>> {
        let plan = &mut self.plan;
        let (source, index, column) = (plan.word()?, plan.word()?, plan.word()?);
        let (flags, pattern) = (plan.word()?, plan.word()?);
        let (place, complaint) = (plan.text()?, plan.raw()?);
        let (expected, legible) = (plan.raw()?, plan.pairs()?);
        if has_failed || trouble.is_some() && (source == OUTPUT || source == FILE) {
            return Ok(None);
        }
        let Some(given) = fetch(source, index, column, &place) else {
            let lack = match source {
                FILE => "it was not written",
                _ => trouble.unwrap_or("the program ended here"),
            };
            return Ok(Some(format!("{place}: {lack}")));
        };
        let Some(wrong) = mismatch(&self.nodes, pattern, flags, &given) else {
            return Ok(None);
        };
        let fitting = &wrong.text[..if flags & LOCATE != 0 { wrong.at } else { 0 }];
        let line = fitting.iter().filter(|&&byte| byte == b'\n').count();
        let column = fitting
            .iter()
            .rev()
            .take_while(|&&byte| byte != b'\n')
            .count();
        let mut message = place + &String::from_utf8_lossy(&wrong.complaint.unwrap_or(complaint));
        if line > 0 {
            message += &format!(" from line {} on", line + 1);
        }
        if flags & SHOW != 0 {
            message += &show("expected", &with_changes(&expected, &legible), line, column);
            message += &show("got", &with_changes(&wrong.text, &legible), line, column);
        }
        Ok(Some(message))
    }

    fn passes_sample(&mut self) -> Outcome<bool> {
        let (name, about, words) = (self.plan.text()?, self.plan.text()?, self.plan.texts()?);
        let _ = fs::remove_dir_all(inside("work"));
        fs::create_dir_all(inside("work"))?;
        write_all(&self.beside)?;
        write_all(&self.plan.pairs()?)?;
        let (lowest, highest) = (self.plan.word()?, self.plan.word()?);
        let (trouble, mut failure) = (self.run(&words, lowest, highest)?, None);
        for _ in 0..self.plan.word()? {
            failure = self
                .objection(trouble.as_deref(), failure.is_some())?
                .or(failure);
        }
        let Some(mut failure) = failure.or(trouble) else {
            writeln!(stdout(), "ok   {name}")?;
            return Ok(true);
        };
        let log = with_changes(&fs::read(inside("log"))?, &[]).replace("[crash]\n", "");
        if !log.trim().is_empty() {
            let from = log.trim().lines().count().saturating_sub(12);
            failure += &show("standard error", log.trim(), from, 0);
        }
        writeln!(stdout(), "FAIL {name}: {failure}\n  {about}")?;
        Ok(false)
    }
}

fn passes() -> Outcome<bool> {
    let places = [
        env::current_exe()?,
        PathBuf::from(file!()),
        "./check.rs".into(),
    ];
    let mut places = places.iter().map(|file| file.with_file_name("check.data"));
    let data = places.find(|data| data.is_file());
    let data = data.ok_or("check.data is not here; run this in the handout's folder")?;
    let mut plan = Plan::new(fs::read(&data)?)?;
    env::set_current_dir(data.with_file_name("."))?;
    let _ = fs::remove_dir_all(RUN);
    let nodes = plan.list(|plan| {
        Ok(Node {
            kind: plan.word()?,
            words: plan.list(Plan::word)?,
            letters: plan.raw()?,
        })
    })?;
    let note = plan.text()?;
    let mut check = Check {
        seconds: plan.word()? as u64,
        most_output: plan.word()? as u64,
        crash_signs: plan.texts()?,
        beside: build::build(&mut plan, &nodes)?,
        plan,
        nodes,
    };
    let (count, mut passed) = (check.plan.word()?, 0);
    for _ in 0..count {
        passed += i64::from(check.passes_sample()?);
    }
    writeln!(stdout(), "\nSamples passed: {passed} of {count}.\n{note}")?;
    Ok(passed == count)
}

fn main() {
    let passes = passes().unwrap_or_else(|cause| {
        let _ = writeln!(stdout(), "Cannot check: {cause}");
        false
    });
    let _ = fs::remove_dir_all(RUN);
    std::process::exit(i32::from(!passes));
}
