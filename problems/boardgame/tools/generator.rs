//! Prints one Board Game input. The same arguments always give the same bytes.
//!
//! A plan says which stones go where, and in what order. A script then cuts the plan into
//! `putStone` calls and spends the rest of its calls on questions.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;

const USAGE: &str =
    "usage: generator KIND H W STONES CALLS COUNTS SEED, or generator stress SEED SIZE
KIND is random, mixed, islands, fort, snake, comb, spiral or slab";
const MAX_SIDE: i32 = 10_001;

type Cell = (i32, i32);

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

    fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low + 1) as usize) as i32
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

struct Recipe<'a> {
    kind: &'a str,
    h: i32,
    w: i32,
    /// The most stones to put; `fort` ignores it.
    stones: usize,
    /// Calls of `putStone` and `surrounded` together.
    calls: usize,
    /// The most calls of `countConnectedRegions`.
    counts: usize,
}

#[derive(Clone, Copy)]
struct Stone {
    cell: Cell,
    stone_type: char,
    /// Part of a walled group, and so worth asking about.
    walled: bool,
}

fn neighbours((x, y): Cell) -> [Cell; 4] {
    [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
}

fn rectangle((top, left): Cell, rows: i32, columns: i32) -> Vec<Cell> {
    (top..top + rows)
        .flat_map(|x| (left..left + columns).map(move |y| (x, y)))
        .collect()
}

struct Plan {
    h: i32,
    w: i32,
    stones: Vec<Stone>,
    /// Cells that hold a stone or must stay empty.
    taken: BTreeSet<Cell>,
}

impl Plan {
    fn on_board(&self, (x, y): Cell) -> bool {
        (0..self.h).contains(&x) && (0..self.w).contains(&y)
    }

    fn add(&mut self, cell: Cell, stone_type: char, walled: bool) {
        if self.on_board(cell) && self.taken.insert(cell) {
            self.stones.push(Stone {
                cell,
                stone_type,
                walled,
            });
        }
    }

    /// Adds `group`, then the other type of stone on every free cell beside it.
    fn add_walled(&mut self, group: &[Cell], random: &mut Random) {
        let (inner, outer) = random.pick(&[('O', 'X'), ('X', 'O')]);
        for &cell in group {
            self.add(cell, inner, true);
        }
        for cell in group.iter().flat_map(|&cell| neighbours(cell)) {
            self.add(cell, outer, false);
        }
    }

    fn scatter(&mut self, stones: usize, random: &mut Random) {
        while self.stones.len() < stones && self.taken.len() < (self.h * self.w) as usize {
            let cell = (random.between(0, self.h - 1), random.between(0, self.w - 1));
            self.add(cell, random.pick(&['O', 'X']), false);
        }
    }

    /// In each corner, a stone that is surrounded and one that only the border keeps open.
    fn add_corners(&mut self, random: &mut Random) {
        for (x, inner_x) in [(self.h - 1, self.h - 2), (0, 1)] {
            for (y, inner_y) in [(self.w - 1, self.w - 2), (0, 1)] {
                self.add_walled(&[(x, y), (inner_x, inner_y)], random);
            }
        }
    }

    /// Stones that are neighbours only if one row's end runs into the next row's start.
    fn add_seam(&mut self, random: &mut Random) {
        let x = random.between(0, self.h - 1);
        let stone_type = random.pick(&['O', 'X']);
        self.add((x, self.w - 1), stone_type, false);
        self.add((x + 1, 0), stone_type, false);
    }

    /// A small walled group: closed, or open by one gap in its wall or by a hole inside.
    fn add_island(&mut self, reach: i32, random: &mut Random) {
        let (rows, columns) = (random.between(1, reach), random.between(1, reach));
        // Mistakes gather at the borders and at small coordinates.
        let mut start = |side: i32, length: i32| {
            let last = (side - length).max(0);
            let (low, any) = (random.between(0, last.min(30)), random.between(0, last));
            random.pick(&[0, last, last - 1, low, low, any, any, any])
        };
        let (top, left) = (start(self.h, rows), start(self.w, columns));
        let mut group = rectangle((top, left), rows, columns);
        if group.iter().any(|cell| self.taken.contains(cell)) {
            return;
        }
        let mut empty = Vec::new();
        match random.below(6) {
            0 | 1 => group.retain(|_| random.below(4) > 0),
            2 => empty = rectangle((top + 1, left + 1), rows - 2, columns - 2),
            3 => empty.push(random.pick(&group)),
            4 => {
                let cell = random.pick(&group);
                empty.push(random.pick(&neighbours(cell)));
            }
            _ => {}
        }
        empty.retain(|&cell| self.on_board(cell));
        self.taken.extend(empty);
        let first = self.stones.len();
        self.add_walled(&group, random);
        if random.below(3) > 0 {
            random.shuffle(&mut self.stones[first..]);
        }
    }

    fn add_islands(&mut self, stones: usize, random: &mut Random) {
        self.add_corners(random);
        for _ in 0..4 {
            self.add_seam(random);
        }
        let reach = if stones > 20_000 { 9 } else { 5 };
        // Bounded, since a small board fills up.
        for _ in 0..stones {
            if self.stones.len() < stones {
                self.add_island(reach, random);
            }
        }
        self.stones.truncate(stones);
    }

    /// The whole inside of a small board as one walled group, now and then with a hole.
    fn add_fort(&mut self, random: &mut Random) {
        if self.h * self.w >= 20 && random.below(3) > 0 {
            self.taken.insert((self.h / 2, self.w / 2));
        }
        self.add_walled(&rectangle((1, 1), self.h - 2, self.w - 2), random);
        self.scatter(self.stones.len() + random.below(5), random);
    }

    /// One huge group in the far corner, lying along the board's longer side, and its wall.
    fn add_giant(&mut self, kind: &str, stones: usize, random: &mut Random) {
        let (short, long) = (self.h.min(self.w), self.h.max(self.w));
        let columns = match kind {
            "snake" | "comb" => long,
            _ => long.min((stones as f64).sqrt() as i32),
        } - 2;
        let rows = short.min(stones as i32 / (columns + 2).max(1)) - 2;
        let mut group = rectangle((0, 0), rows, columns);
        group.retain(|&(x, y)| match kind {
            "snake" => x % 2 == 0 || y == if x % 4 == 1 { columns - 1 } else { 0 },
            "comb" => x == 0 || y % 2 == 0,
            "spiral" => {
                // Nested rings, each cut below its top left corner and led into the next.
                let ring = x.min(y).min(rows - 1 - x).min(columns - 1 - y);
                (ring % 2 == 0) != (y == ring && x == ring + 1)
            }
            _ => true,
        });
        for cell in &mut group {
            let (x, y) = (cell.0 + short - rows - 1, cell.1 + long - columns - 1);
            *cell = if self.h > self.w { (y, x) } else { (x, y) };
        }
        self.add_walled(&group, random);
    }
}

/// Stones to put in at most two calls, and the share of the questions that follows them.
struct Round<'a> {
    stones: &'a [Stone],
    weight: usize,
}

/// Rounds of uneven size. A third of the questions waits for the finished board.
fn uneven_rounds<'a>(stones: &'a [Stone], calls: usize, random: &mut Random) -> Vec<Round<'a>> {
    let mut ends: Vec<usize> = (1..stones.len()).collect();
    random.shuffle(&mut ends);
    ends.truncate((calls / 4).saturating_sub(1));
    ends.sort_unstable();
    let mut rounds = Vec::new();
    let mut start = 0;
    for end in ends {
        rounds.push(Round {
            stones: &stones[start..end],
            weight: 2,
        });
        start = end;
    }
    rounds.push(Round {
        stones: &stones[start..],
        weight: rounds.len() + 1,
    });
    rounds
}

/// Each round puts a quarter of what is left of shuffled stones. That is fair to a solution that
/// flood-fills from every new stone: the further it is to an empty cell, the fewer the stones.
/// Most questions come just before and just after the last stone.
fn shrinking_rounds(mut stones: &[Stone]) -> Vec<Round<'_>> {
    let mut rounds = Vec::new();
    while !stones.is_empty() {
        let (now, later) = stones.split_at(stones.len().div_ceil(4));
        let weight = if later.len() <= 1 { 300 } else { 1 };
        rounds.push(Round {
            stones: now,
            weight,
        });
        stones = later;
    }
    rounds
}

#[derive(Default)]
struct Script {
    lines: Vec<String>,
    board: BTreeSet<Cell>,
    placed: Vec<Cell>,
    walled: Vec<Cell>,
    asked: Vec<Cell>,
}

impl Script {
    fn put(&mut self, stones: &[Stone]) {
        for stone_type in types_in(stones) {
            let (mut xs, mut ys) = (Vec::new(), Vec::new());
            for stone in stones.iter().filter(|stone| stone.stone_type == stone_type) {
                xs.push(stone.cell.0.to_string());
                ys.push(stone.cell.1.to_string());
                self.board.insert(stone.cell);
                self.placed.push(stone.cell);
                if stone.walled {
                    self.walled.push(stone.cell);
                }
            }
            let (xs, ys) = (xs.join(","), ys.join(","));
            self.lines
                .push(format!("putStone [{xs}] [{ys}] \"{stone_type}\""));
        }
    }

    fn ask(&mut self, (x, y): Cell) {
        self.lines.push(format!("surrounded {x} {y}"));
        self.asked.push((x, y));
    }

    /// Favours stones whose answer has just changed, may be true, or was given before.
    fn choose_question(&self, latest: &[Stone], random: &mut Random) -> Cell {
        match random.below(8) {
            0 | 1 => {
                let cell = random.pick(latest).cell;
                let mut near = neighbours(cell).to_vec();
                near.retain(|cell| self.board.contains(cell));
                near.push(cell);
                random.pick(&near)
            }
            2 | 3 if !self.asked.is_empty() => random.pick(&self.asked),
            4..=6 if !self.walled.is_empty() => random.pick(&self.walled),
            _ => random.pick(&self.placed),
        }
    }

    fn play(&mut self, rounds: &[Round], recipe: &Recipe, random: &mut Random) {
        let puts: usize = rounds
            .iter()
            .map(|round| types_in(round.stones).len())
            .sum();
        let questions = recipe.calls.saturating_sub(puts);
        let total_weight: usize = rounds.iter().map(|round| round.weight).sum();
        if recipe.counts > rounds.len() {
            self.lines.push("countConnectedRegions".into());
        }
        let mut weight = 0;
        for (index, round) in rounds.iter().enumerate() {
            self.put(round.stones);
            weight += round.weight;
            let due = questions * weight / total_weight;
            if weight == total_weight && self.asked.len() + self.placed.len() <= due {
                for cell in self.placed.clone() {
                    self.ask(cell);
                }
            }
            while self.asked.len() < due && !round.stones.is_empty() {
                self.ask(self.choose_question(round.stones, random));
            }
            if (index + 1) * recipe.counts / rounds.len() > index * recipe.counts / rounds.len() {
                self.lines.push("countConnectedRegions".into());
            }
        }
    }
}

/// The types among `stones`, the first stone's first.
fn types_in(stones: &[Stone]) -> Vec<char> {
    let mut types = Vec::new();
    for stone in stones {
        if !types.contains(&stone.stone_type) {
            types.push(stone.stone_type);
        }
    }
    types
}

fn generate(recipe: &Recipe, random: &mut Random) -> Option<String> {
    let Recipe {
        kind, h, w, stones, ..
    } = *recipe;
    let mut plan = Plan {
        h,
        w,
        stones: Vec::new(),
        taken: BTreeSet::new(),
    };
    let giant = matches!(kind, "snake" | "comb" | "spiral" | "slab");
    match kind {
        "random" => plan.scatter(stones, random),
        "mixed" => {
            plan.add_islands(stones / 3, random);
            plan.scatter(stones, random);
        }
        "islands" => plan.add_islands(stones, random),
        "fort" => plan.add_fort(random),
        _ if giant => plan.add_giant(kind, stones, random),
        _ => return None,
    }
    if kind != "islands" {
        random.shuffle(&mut plan.stones);
    }
    let rounds = if giant {
        // A stone of the wall comes last, so that the whole group waits for one gap to close.
        if let Some(gap) = plan.stones.iter().rposition(|stone| !stone.walled) {
            plan.stones[gap..].rotate_left(1);
        }
        shrinking_rounds(&plan.stones)
    } else {
        uneven_rounds(&plan.stones, recipe.calls, random)
    };
    let mut script = Script::default();
    script.play(&rounds, recipe, random);
    Some(format!("new {h} {w}\n{}\n", script.lines.join("\n")))
}

/// The size chooses the kind, so that every sweep meets every kind whatever its seeds.
/// Up to size 20 a board has at most 25 cells, which keeps the first failures small.
fn stress_recipe(size: i32, random: &mut Random) -> Recipe<'static> {
    let side = match size {
        ..=20 => 5,
        21..=70 => size / 2,
        71..=80 => 101,
        81..=90 => 1001,
        _ => MAX_SIDE,
    };
    let some = random.between(side / 2 + 1, side);
    let (kind, mut h, mut w) = match (size, size % 5) {
        (1, _) => ("random", random.between(1, 2), random.between(2, 3)),
        (2, _) => ("fort", 3, 3),
        (_, 3) => ("random", 1, some),
        (..=20, 0) => ("fort", random.between(4, 5), 5),
        (..=20, 4) => ("fort", 4, random.between(4, 5)),
        (..=20, _) => ("random", random.between(2, 4), some),
        // The longest side comes early too, on a board that is still cheap to allocate.
        (29 | 39 | 49 | 59, _) => ("islands", random.between(2, 6), MAX_SIDE),
        (21..=70, 0) => (
            random.pick(&["snake", "comb", "spiral", "slab"]),
            some,
            side,
        ),
        (21..=70, 1) => ("random", some, side),
        (21..=70, 2) => ("mixed", some, side),
        (_, 0) => ("islands", side, side),
        _ => ("islands", some, side),
    };
    if random.below(2) == 0 {
        (h, w) = (w, h);
    }
    let cells = (h * w) as usize;
    let stones = match kind {
        "random" | "mixed" => cells - random.below(cells / 4 + 1),
        _ => cells,
    };
    let stones = stones.min(600);
    let counts = if h.max(w) > 101 { 3 } else { 30 };
    Recipe {
        kind,
        h,
        w,
        stones,
        calls: (6 * stones).clamp(8, 600),
        counts,
    }
}

fn run(arguments: &[&str]) -> Option<String> {
    let side = |text: &str| {
        text.parse()
            .ok()
            .filter(|side| (1..=MAX_SIDE).contains(side))
    };
    match *arguments {
        ["stress", seed, size] => {
            let size: i32 = size.parse().ok().filter(|size| (1..=100).contains(size))?;
            let mut random = Random(seed.parse::<u64>().ok()? ^ ((size as u64) << 48));
            generate(&stress_recipe(size, &mut random), &mut random)
        }
        [kind, h, w, stones, calls, counts, seed] => {
            let recipe = Recipe {
                kind,
                h: side(h)?,
                w: side(w)?,
                stones: stones.parse::<u16>().ok()?.into(),
                calls: calls.parse::<u16>().ok()?.into(),
                counts: counts.parse::<u16>().ok()?.into(),
            };
            generate(&recipe, &mut Random(seed.parse().ok()?))
        }
        _ => None,
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(input) = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    match std::io::stdout().write_all(input.as_bytes()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
