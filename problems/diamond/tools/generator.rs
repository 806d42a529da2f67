//! Prints one Diamond Game input. The same arguments always give the same bytes.

use std::io::Write;
use std::process::ExitCode;

const USAGE: &str = "usage: generator KIND ROWS COLUMNS PERCENT SEED, or generator stress SEED SIZE
KIND is random, checker, comb, spiral or rings, of whose diamonds PERCENT in 100 are kept;
or junction, top, bottom, left or right, whose groups grow to cover PERCENT of the board";
const MAX_SIDE: usize = 50;
const BORDERS: [&str; 4] = ["top", "bottom", "left", "right"];

type Cell = (usize, usize);
type Board = Vec<Vec<bool>>;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) % bound as u64) as usize
    }

    fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

struct Recipe<'a> {
    kind: &'a str,
    rows: usize,
    columns: usize,
    percent: usize,
}

impl Recipe<'_> {
    fn neighbours(&self, (row, column): Cell) -> Vec<Cell> {
        let mut cells = vec![
            (row.wrapping_sub(1), column),
            (row + 1, column),
            (row, column.wrapping_sub(1)),
            (row, column + 1),
        ];
        cells.retain(|&(row, column)| row < self.rows && column < self.columns);
        cells
    }

    /// How many cells lie between this one and the nearest border.
    fn ring(&self, (row, column): Cell) -> usize {
        row.min(column)
            .min(self.rows - 1 - row)
            .min(self.columns - 1 - column)
    }

    fn pattern(&self, random: &mut Random, has_diamond: impl Fn(Cell) -> bool) -> Board {
        let mut board = vec![vec![false; self.columns]; self.rows];
        for (row, cells) in board.iter_mut().enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                *cell = has_diamond((row, column)) && random.below(100) < self.percent;
            }
        }
        board
    }

    /// Grows one group from each neighbour of `centre`, never letting two touch. They take turns,
    /// so their sizes tend to be equal.
    fn meeting(&self, centre: Cell, random: &mut Random) -> Board {
        let mut owner = vec![vec![None; self.columns]; self.rows];
        let mut frontiers = Vec::new();
        for (group, start) in self.neighbours(centre).into_iter().enumerate() {
            owner[start.0][start.1] = Some(group);
            frontiers.push(self.neighbours(start));
        }
        let turns = self.rows * self.columns * self.percent / 100 / frontiers.len().max(1);
        for _ in 1..turns {
            for (group, frontier) in frontiers.iter_mut().enumerate() {
                while !frontier.is_empty() {
                    let cell = frontier.swap_remove(random.below(frontier.len()));
                    let around = self.neighbours(cell);
                    let is_rival = |&(row, column): &Cell| {
                        owner[row][column].is_some_and(|other| other != group)
                    };
                    if cell != centre
                        && owner[cell.0][cell.1].is_none()
                        && !around.iter().any(is_rival)
                    {
                        owner[cell.0][cell.1] = Some(group);
                        frontier.extend(around);
                        break;
                    }
                }
            }
        }
        owner
            .iter()
            .map(|row| row.iter().map(Option::is_some).collect())
            .collect()
    }

    fn board(&self, random: &mut Random) -> Option<Board> {
        let mut middle = |side: usize| random.between(side / 3, side - 1 - side / 3);
        let (row, column) = (middle(self.rows), middle(self.columns));
        Some(match self.kind {
            "random" => self.pattern(random, |_| true),
            "checker" => self.pattern(random, |(row, column)| (row + column) % 2 == 0),
            "comb" => self.pattern(random, |(row, column)| row == 0 || column % 2 == 0),
            "rings" => self.pattern(random, |cell| self.ring(cell) % 2 != 1),
            // Rings, each cut below its top left corner and led into the next.
            "spiral" => self.pattern(random, |cell| {
                let ring = self.ring(cell);
                (ring % 2 == 1) == (cell == (ring + 1, ring))
            }),
            "junction" => self.meeting((row, column), random),
            "top" => self.meeting((0, column), random),
            "bottom" => self.meeting((self.rows - 1, column), random),
            "left" => self.meeting((row, 0), random),
            "right" => self.meeting((row, self.columns - 1), random),
            _ => return None,
        })
    }
}

/// The size chooses the kind, so that every sweep meets every kind whatever its seeds.
/// Up to size 20 a board has at most 16 cells, which keeps the first failures small.
fn stress_recipe(size: usize, random: &mut Random) -> Recipe<'static> {
    let (shortest, longest) = match size {
        1 => (1, 2),
        2..=20 => (3, 4),
        21..=90 => (size / 4, size / 2),
        _ => (MAX_SIDE, MAX_SIDE),
    };
    let mut rows = random.between(shortest, longest);
    let mut columns = random.between(shortest, longest);
    let (kind, percent) = match size % 10 {
        1 if size <= 21 => ("random", 100),
        8 if size == 8 => ("random", 0),
        2 => {
            (rows, columns) = random.pick(&[(1, columns), (rows, 1), (2, columns), (rows, 2)]);
            ("random", 65)
        }
        3 => (random.pick(&BORDERS), random.between(20, 80)),
        4 => ("random", random.between(65, 90)),
        5 => ("junction", random.between(20, 80)),
        6 => (
            random.pick(&["checker", "comb", "spiral", "rings"]),
            random.between(90, 100),
        ),
        _ => ("random", random.between(25, 55)),
    };
    Recipe {
        kind,
        rows,
        columns,
        percent,
    }
}

fn run(arguments: &[&str]) -> Option<Board> {
    let number = |text: &str, low: usize, high: usize| {
        text.parse()
            .ok()
            .filter(|number| (low..=high).contains(number))
    };
    match *arguments {
        ["stress", seed, size] => {
            let size = number(size, 1, 100)?;
            let mut random = Random(seed.parse::<u64>().ok()? ^ ((size as u64) << 48));
            stress_recipe(size, &mut random).board(&mut random)
        }
        [kind, rows, columns, percent, seed] => {
            let recipe = Recipe {
                kind,
                rows: number(rows, 1, MAX_SIDE)?,
                columns: number(columns, 1, MAX_SIDE)?,
                percent: number(percent, 0, 100)?,
            };
            recipe.board(&mut Random(seed.parse().ok()?))
        }
        _ => None,
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(board) = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let symbol = |&diamond: &bool| if diamond { '*' } else { '.' };
    let rows: Vec<String> = board
        .iter()
        .map(|row| row.iter().map(symbol).collect())
        .collect();
    match writeln!(
        std::io::stdout(),
        "maximumDiamond [\"{}\"]",
        rows.join("\",\"")
    ) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
