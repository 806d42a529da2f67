//! Draws the board of the valid input on stdin, with a best cell for the extra diamond in brackets.

use std::io::Write;
use std::ops::Range;
use std::process::ExitCode;

const MAX_ROWS: usize = 24;
const MAX_COLUMNS: usize = 30;

type Cell = (usize, usize);
type Board = Vec<Vec<u8>>;

fn read(input: &str) -> Option<Board> {
    let rows = input
        .lines()
        .last()?
        .strip_prefix("maximumDiamond [\"")?
        .strip_suffix("\"]")?;
    let board: Board = rows.split("\",\"").map(Vec::from).collect();
    board
        .iter()
        .all(|row| !row.is_empty() && row.len() == board[0].len())
        .then_some(board)
}

/// The diamonds linked to `start` once it holds one, not counting an extra diamond.
fn reach(board: &Board, start: Cell) -> usize {
    let mut left = board.clone();
    left[start.0][start.1] = b'*';
    let mut taken = 0;
    let mut pending = vec![start];
    while let Some((row, column)) = pending.pop() {
        if left.get(row).and_then(|cells| cells.get(column)) == Some(&b'*') {
            left[row][column] = b'.';
            taken += usize::from(board[row][column] == b'*');
            pending.extend([(row.wrapping_sub(1), column), (row + 1, column)]);
            pending.extend([(row, column.wrapping_sub(1)), (row, column + 1)]);
        }
    }
    taken
}

/// At most `room` of `side` rows or columns, round `centre`.
fn window(side: usize, centre: usize, room: usize) -> Range<usize> {
    let start = centre
        .saturating_sub(room / 2)
        .min(side.saturating_sub(room));
    start..side.min(start + room)
}

fn draw(board: &Board) -> String {
    let (height, width) = (board.len(), board[0].len());
    let best = (0..height)
        .flat_map(|row| (0..width).map(move |column| (row, column)))
        .filter(|&(row, column)| board[row][column] == b'.')
        .map(|cell| (reach(board, cell), cell))
        .max_by_key(|&(taken, cell)| (taken, std::cmp::Reverse(cell)));
    let marked = best.map(|(_, cell)| cell);
    let centre = marked.unwrap_or((0, 0));
    let rows = window(height, centre.0, MAX_ROWS);
    let columns = window(width, centre.1, MAX_COLUMNS);

    let mut header = String::from("   ");
    for column in columns.clone() {
        header += &format!("{column:>2} ");
    }
    let mut lines = vec![header];
    for row in rows.clone() {
        let mut line = format!("{row:>2} ");
        for column in columns.clone() {
            let is_marked = marked == Some((row, column));
            let (open, close) = if is_marked { ('[', ']') } else { (' ', ' ') };
            line.extend([open, char::from(board[row][column]), close]);
        }
        lines.push(line);
    }
    lines.push(match best {
        Some((taken, (row, column))) => {
            format!("[ ] marks a best cell for the extra diamond: row {row}, column {column} gives {taken}.")
        }
        None => "No cell is free for the extra diamond.".into(),
    });
    if rows.len() < height || columns.len() < width {
        lines.push(format!(
            "This is only part of the {height} x {width} board."
        ));
    }
    lines
        .iter()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

fn main() -> ExitCode {
    let input = std::io::read_to_string(std::io::stdin());
    let Some(board) = input.ok().as_deref().and_then(read) else {
        eprintln!("not a valid Diamond Game input");
        return ExitCode::FAILURE;
    };
    match std::io::stdout().write_all(draw(&board).as_bytes()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
