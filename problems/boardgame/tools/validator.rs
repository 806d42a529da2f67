//! `validator [TIER]` checks the Board Game input on stdin, which is in canonical form.
//! Exit status: 0 valid, 1 invalid (the line and the cause go to stderr), 2 wrong usage.

use std::collections::HashSet;
use std::io::Read;
use std::process::ExitCode;

const MAX_STONES: usize = 40_000;

struct Limits {
    side: i64,
    /// Calls of `putStone` and `surrounded` together.
    calls: usize,
    counts: usize,
    allows_get_stone_type: bool,
}

fn limits(tier: Option<&str>) -> Option<Limits> {
    let (side, calls, counts) = match tier {
        None => (10_001, 6999, 100),
        Some("1") => (3, 99, 100),
        Some("2") => (1001, 6999, 100),
        Some("3") => (101, 999, 100),
        Some("4") => (101, 3999, 100),
        Some("5") => (10_001, 3999, 3),
        Some(_) => return None,
    };
    Some(Limits {
        side,
        calls,
        counts,
        allows_get_stone_type: tier.is_none(),
    })
}

fn integer(name: &str, text: &str, low: i64, high: i64) -> Result<i64, String> {
    match text.parse::<i64>() {
        Ok(value) if value.to_string() != text => Err(format!("{name} must be written as {value}")),
        Ok(value) if (low..=high).contains(&value) => Ok(value),
        Ok(value) => Err(format!(
            "{name} is {value}, but must be from {low} to {high}"
        )),
        Err(_) => Err(format!("{name} must be an integer from {low} to {high}")),
    }
}

fn elements<'a>(name: &str, text: &'a str) -> Result<Vec<&'a str>, String> {
    match text
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        None => Err(format!("{name} must be an array such as [0,1]")),
        Some("") => Err(format!(
            "{name} is empty, but a call puts at least one stone"
        )),
        Some(inside) => Ok(inside.split(',').collect()),
    }
}

fn at_most(what: &str, count: usize, limit: usize) -> Result<(), String> {
    if count > limit {
        return Err(format!("more than {limit} {what}"));
    }
    Ok(())
}

struct Board<'a> {
    limits: &'a Limits,
    h: i64,
    w: i64,
    stones: HashSet<(i64, i64)>,
    calls: usize,
    counts: usize,
}

impl<'a> Board<'a> {
    fn new(line: &str, limits: &'a Limits) -> Result<Self, String> {
        let ["new", h, w] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err("the first call must be `new H W`".into());
        };
        Ok(Self {
            limits,
            h: integer("h", h, 1, limits.side)?,
            w: integer("w", w, 1, limits.side)?,
            stones: HashSet::new(),
            calls: 0,
            counts: 0,
        })
    }

    fn cell(&self, x: &str, y: &str) -> Result<(i64, i64), String> {
        Ok((
            integer("x", x, 0, self.h - 1)?,
            integer("y", y, 0, self.w - 1)?,
        ))
    }

    fn require_stone(&self, x: &str, y: &str) -> Result<(), String> {
        if !self.stones.contains(&self.cell(x, y)?) {
            return Err(format!("there is no stone at ({x}, {y})"));
        }
        Ok(())
    }

    fn put(&mut self, xs: &str, ys: &str, stone_type: &str) -> Result<(), String> {
        let (xs, ys) = (elements("x", xs)?, elements("y", ys)?);
        if xs.len() != ys.len() {
            return Err(format!(
                "x has {} elements, but y has {}",
                xs.len(),
                ys.len()
            ));
        }
        if !matches!(stone_type, "\"O\"" | "\"X\"") {
            return Err("stoneType must be \"O\" or \"X\"".into());
        }
        for (x, y) in xs.into_iter().zip(ys) {
            if !self.stones.insert(self.cell(x, y)?) {
                return Err(format!("there is already a stone at ({x}, {y})"));
            }
        }
        at_most("stones", self.stones.len(), MAX_STONES)
    }

    fn call(&mut self, line: &str) -> Result<(), String> {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["putStone", xs, ys, stone_type] => {
                self.calls += 1;
                self.put(xs, ys, stone_type)?;
            }
            ["surrounded", x, y] => {
                self.calls += 1;
                self.require_stone(x, y)?;
            }
            ["countConnectedRegions"] => self.counts += 1,
            ["getStoneType", x, y] if self.limits.allows_get_stone_type => {
                self.require_stone(x, y)?
            }
            ["getStoneType", _, _] => return Err("only samples may call getStoneType".into()),
            ["new", ..] => return Err("a case has only one board".into()),
            _ => return Err("not a method of BoardGame with its arguments".into()),
        }
        at_most(
            "calls of putStone and surrounded",
            self.calls,
            self.limits.calls,
        )?;
        at_most(
            "calls of countConnectedRegions",
            self.counts,
            self.limits.counts,
        )
    }
}

fn validate(input: &str, limits: &Limits) -> Result<(), (usize, String)> {
    let mut lines = input.lines();
    let mut board = Board::new(lines.next().unwrap_or(""), limits).map_err(|cause| (1, cause))?;
    for (number, line) in (2..).zip(lines) {
        board.call(line).map_err(|cause| (number, cause))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let tier = arguments
        .next()
        .map(|tier| tier.to_string_lossy().into_owned());
    let (Some(limits), None) = (limits(tier.as_deref()), arguments.next()) else {
        eprintln!("usage: validator [TIER], where TIER is from 1 to 5");
        return ExitCode::from(2);
    };
    let mut input = Vec::new();
    let outcome = match std::io::stdin().read_to_end(&mut input) {
        Ok(_) => validate(&String::from_utf8_lossy(&input), &limits),
        Err(error) => Err((1, format!("cannot read the input: {error}"))),
    };
    if let Err((line, cause)) = outcome {
        eprintln!("line {line}: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
