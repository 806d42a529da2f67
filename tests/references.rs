//! Checks each problem's reference solution against a brute force that shares no code with it.

#[path = "../problems/boardgame/solutions/reference.rs"]
mod boardgame;
#[path = "../problems/diamond/solutions/reference.rs"]
mod diamond;

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Cell = (i32, i32);
/// The occupied cells of a board, each with its symbol.
type Pieces = BTreeMap<Cell, char>;

fn neighbours((x, y): Cell) -> [Cell; 4] {
    [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
}

/// Grows a group from `start` until it stops changing.
fn group(pieces: &Pieces, start: Cell) -> BTreeSet<Cell> {
    let mut members = BTreeSet::from([start]);
    loop {
        let joining: Vec<Cell> = members
            .iter()
            .flat_map(|&cell| neighbours(cell))
            .filter(|cell| pieces.get(cell) == pieces.get(&start) && !members.contains(cell))
            .collect();
        if joining.is_empty() {
            return members;
        }
        members.extend(joining);
    }
}

fn groups(pieces: &Pieces) -> Vec<BTreeSet<Cell>> {
    let mut found: Vec<BTreeSet<Cell>> = Vec::new();
    for &cell in pieces.keys() {
        if !found.iter().any(|members| members.contains(&cell)) {
            found.push(group(pieces, cell));
        }
    }
    found
}

/// Plays every game: the extra diamond on each empty cell or on none, and each group taken.
fn most_diamonds(rows: &[String]) -> usize {
    let (diamonds, empty): (Pieces, Pieces) = (0..)
        .zip(rows)
        .flat_map(|(x, row)| {
            (0..)
                .zip(row.chars())
                .map(move |(y, symbol)| ((x, y), symbol))
        })
        .partition(|&(_, symbol)| symbol == '*');
    let mut best = 0;
    for extra in empty.into_keys().map(Some).chain([None]) {
        let mut board = diamonds.clone();
        board.extend(extra.map(|cell| (cell, '*')));
        for members in groups(&board) {
            best = best.max(members.iter().filter(|&&cell| Some(cell) != extra).count());
        }
    }
    best
}

fn diamond_boards() -> impl Strategy<Value = Vec<String>> {
    (1..=7_usize, 1..=7_usize, 0..=10_u8).prop_flat_map(|(rows, columns, tenths)| {
        let symbol = (0..10_u8).prop_map(move |roll| if roll < tenths { '*' } else { '.' });
        vec(vec(symbol, columns).prop_map(String::from_iter), rows)
    })
}

/// A board's size, all its cells in some order, and for each call how many to put and their type.
fn games() -> impl Strategy<Value = (Cell, Vec<Cell>, Vec<(usize, char)>)> {
    (1..=7, 1..=7).prop_flat_map(|(h, w): Cell| {
        let cells: Vec<Cell> = (0..h).flat_map(|x| (0..w).map(move |y| (x, y))).collect();
        let calls = vec(
            (1..=3_usize, prop_oneof![Just('O'), Just('X')]),
            cells.len(),
        );
        (Just((h, w)), Just(cells).prop_shuffle(), calls)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2022),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn diamond_reference_finds_the_best_game(rows in diamond_boards()) {
        let board: Vec<&str> = rows.iter().map(String::as_str).collect();
        let answer = diamond::DiamondGame::new().maximum_diamond(&board);
        prop_assert_eq!(usize::try_from(answer), Ok(most_diamonds(&rows)));
    }

    #[test]
    fn boardgame_reference_is_right_after_every_call(((h, w), cells, calls) in games()) {
        let mut game = boardgame::BoardGame::new(h, w);
        let mut stones = Pieces::new();
        prop_assert_eq!(game.count_connected_regions(), 0);
        let mut free = cells.into_iter();
        for (count, stone_type) in calls {
            let (xs, ys): (Vec<i32>, Vec<i32>) = free.by_ref().take(count).unzip();
            if xs.is_empty() {
                break;
            }
            game.put_stone(&xs, &ys, stone_type);
            stones.extend(xs.into_iter().zip(ys).map(|cell| (cell, stone_type)));

            let groups = groups(&stones);
            prop_assert_eq!(usize::try_from(game.count_connected_regions()), Ok(groups.len()));
            for members in &groups {
                // No stone lies off the board, so the border needs no rule of its own.
                let surrounded = members
                    .iter()
                    .flat_map(|&cell| neighbours(cell))
                    .all(|cell| stones.contains_key(&cell));
                for &(x, y) in members {
                    prop_assert_eq!(game.surrounded(x, y), surrounded, "at ({}, {})", x, y);
                    prop_assert_eq!(game.get_stone_type(x, y), stones[&(x, y)]);
                }
            }
        }
    }
}
