//! Draws the board of the valid input on stdin, with the cells of its last call in brackets.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

const MAX_ROWS: usize = 24;
const MAX_WIDTH: usize = 90;

type Cell = (i32, i32);

#[derive(Default)]
struct Board {
    h: i32,
    w: i32,
    stones: BTreeMap<Cell, char>,
    marked: Vec<Cell>,
    /// What the brackets mean.
    legend: String,
}

fn numbers(array: &str) -> Option<Vec<i32>> {
    array
        .trim_matches(['[', ']'])
        .split(',')
        .map(|number| number.parse().ok())
        .collect()
}

fn read(input: &str) -> Option<Board> {
    let mut board = Board::default();
    for line in input.lines() {
        board.marked.clear();
        board.legend.clear();
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["new", h, w] => (board.h, board.w) = (h.parse().ok()?, w.parse().ok()?),
            ["putStone", xs, ys, quoted_type] => {
                let stone_type = quoted_type.chars().nth(1)?;
                board
                    .marked
                    .extend(numbers(xs)?.into_iter().zip(numbers(ys)?));
                board
                    .stones
                    .extend(board.marked.iter().map(|&cell| (cell, stone_type)));
                board.legend = "[ ] marks what the last putStone adds.".into();
            }
            ["surrounded" | "getStoneType", x, y] => {
                board.marked.push((x.parse().ok()?, y.parse().ok()?));
                board.legend = format!("[ ] marks the stone asked about: x = {x}, y = {y}.");
            }
            ["countConnectedRegions"] => {}
            _ => return None,
        }
    }
    (board.h > 0 && board.w > 0).then_some(board)
}

/// `lines` in order, with `None` wherever some are skipped between two of them.
fn with_gaps(lines: &BTreeSet<i32>) -> Vec<Option<i32>> {
    let mut slots = Vec::new();
    for &line in lines {
        if !slots.is_empty() && !lines.contains(&(line - 1)) {
            slots.push(None);
        }
        slots.push(Some(line));
    }
    slots
}

/// The rows or columns to draw in `room` slots: all if they fit, else those on or beside a
/// stone, nearest to `centre` first. Stones that lie far apart thus share one picture.
fn choose(
    side: i32,
    used: impl Iterator<Item = i32>,
    centre: i32,
    room: usize,
) -> Vec<Option<i32>> {
    if side as usize <= room {
        return (0..side).map(Some).collect();
    }
    let mut wanted: Vec<i32> = used
        .chain([centre])
        .flat_map(|line| line - 1..=line + 1)
        .collect();
    wanted.retain(|line| (0..side).contains(line));
    wanted.sort_unstable_by_key(|&line| (line.abs_diff(centre), line));
    wanted.dedup();
    let mut lines = BTreeSet::new();
    for line in wanted {
        lines.insert(line);
        if with_gaps(&lines).len() > room {
            lines.remove(&line);
            break;
        }
    }
    with_gaps(&lines)
}

fn label(line: Option<i32>) -> String {
    line.map_or("~".into(), |line| line.to_string())
}

fn draw(board: &Board) -> String {
    let Board {
        h,
        w,
        stones,
        marked,
        legend,
    } = board;
    let centre = marked
        .first()
        .or(stones.keys().next())
        .copied()
        .unwrap_or((0, 0));
    let width = ((w - 1).to_string().len() + 1).max(3);
    let columns = choose(
        *w,
        stones.keys().map(|cell| cell.1),
        centre.1,
        MAX_WIDTH / width,
    );
    let visible = stones.keys().filter(|cell| columns.contains(&Some(cell.1)));
    let rows = choose(*h, visible.map(|cell| cell.0), centre.0, MAX_ROWS);
    let margin = (h - 1).to_string().len().max(3);

    let mut header = format!("{:>margin$} ", "x\\y");
    for &column in &columns {
        header += &format!("{:>width$}", label(column) + " ");
    }
    let mut lines = vec![header];
    let mut shown = 0;
    for &row in &rows {
        let mut line = format!("{:>margin$} ", label(row));
        for &column in &columns {
            let cell = row.zip(column);
            let stone = cell.and_then(|cell| stones.get(&cell)).copied();
            shown += usize::from(stone.is_some());
            let symbol = stone.unwrap_or('.');
            let text = match cell {
                Some(cell) if marked.contains(&cell) => format!("[{symbol}]"),
                Some(_) => format!("{symbol} "),
                None => String::new(),
            };
            line += &format!("{text:>width$}");
        }
        lines.push(line);
    }
    if !legend.is_empty() {
        lines.push(legend.clone());
    }
    if rows.iter().flatten().count() < *h as usize || columns.iter().flatten().count() < *w as usize
    {
        lines.push(format!(
            "Part of the {h} x {w} board, with {shown} of its {} stones.",
            stones.len()
        ));
    }
    if rows.contains(&None) || columns.contains(&None) {
        lines.push("~ stands for rows or columns that are left out.".into());
    }
    lines
        .iter()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

fn main() -> ExitCode {
    let input = std::io::read_to_string(std::io::stdin());
    let Some(board) = input.ok().as_deref().and_then(read) else {
        eprintln!("not a valid Board Game input");
        return ExitCode::FAILURE;
    };
    match std::io::stdout().write_all(draw(&board).as_bytes()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
