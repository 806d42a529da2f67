//! `validator [TIER]` checks the Diamond Game input on stdin, which is in canonical form.
//! Exit status: 0 valid, 1 invalid (the line and the cause go to stderr), 2 wrong usage.

use std::io::Read;
use std::ops::RangeInclusive;
use std::process::ExitCode;

type Sides = RangeInclusive<usize>;

fn sides(tier: Option<&str>) -> Option<Sides> {
    match tier {
        None | Some("2" | "4") => Some(1..=50),
        Some("1") => Some(1..=5),
        Some("3") => Some(1..=20),
        Some("5") => Some(50..=50),
        Some(_) => None,
    }
}

fn check_call(line: &str, sides: &Sides) -> Result<(), String> {
    let rows: Vec<&str> = line
        .strip_prefix("maximumDiamond [\"")
        .and_then(|rest| rest.strip_suffix("\"]"))
        .ok_or("expected a call with at least one row, such as maximumDiamond [\"*.\",\".*\"]")?
        .split("\",\"")
        .collect();
    let columns = rows.first().map_or(0, |row| row.len());
    for (index, row) in rows.iter().enumerate() {
        if let Some(symbol) = row.chars().find(|symbol| !matches!(symbol, '*' | '.')) {
            return Err(format!(
                "row {index} holds {symbol:?}, but only '*' and '.' are allowed"
            ));
        }
        if row.len() != columns {
            return Err(format!(
                "row {index} has {} cells, but row 0 has {columns}",
                row.len()
            ));
        }
    }
    for (name, count) in [("rows", rows.len()), ("columns", columns)] {
        if !sides.contains(&count) {
            let (low, high) = (sides.start(), sides.end());
            return Err(format!(
                "{count} {name}, but there must be from {low} to {high}"
            ));
        }
    }
    Ok(())
}

fn validate(input: &str, sides: &Sides) -> Result<(), (usize, String)> {
    let mut lines = input.lines();
    check_call(lines.next().unwrap_or(""), sides).map_err(|cause| (1, cause))?;
    // A second call would fail solutions that rightly expect a fresh object for each board.
    match lines.next() {
        Some(_) => Err((2, "a case has only one call".into())),
        None => Ok(()),
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let tier = arguments
        .next()
        .map(|tier| tier.to_string_lossy().into_owned());
    let (Some(sides), None) = (sides(tier.as_deref()), arguments.next()) else {
        eprintln!("usage: validator [TIER], where TIER is from 1 to 5");
        return ExitCode::from(2);
    };
    let mut input = Vec::new();
    let outcome = match std::io::stdin().read_to_end(&mut input) {
        Ok(_) => validate(&String::from_utf8_lossy(&input), &sides),
        Err(error) => Err((1, format!("cannot read the input: {error}"))),
    };
    if let Err((line, cause)) = outcome {
        eprintln!("line {line}: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
