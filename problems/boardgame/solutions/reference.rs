//! A union-find over the stones alone, so memory does not depend on the board's size.

use std::collections::HashMap;

struct Stone {
    stone_type: char,
    parent: usize,
    /// At a root: the stones in the group.
    size: usize,
    /// At a root: the sides of the group's stones that face an empty cell or the border.
    open_sides: usize,
}

/// A board of `O` and `X` stones.
pub struct BoardGame {
    stone_at: HashMap<(i32, i32), usize>,
    stones: Vec<Stone>,
    regions: i32,
}

impl BoardGame {
    /// An empty board. Its size is not needed: a side on the border just stays open for ever.
    pub fn new(_h: i32, _w: i32) -> Self {
        Self {
            stone_at: HashMap::new(),
            stones: Vec::new(),
            regions: 0,
        }
    }

    /// Puts a stone on each of the empty cells `(x[i], y[i])`.
    pub fn put_stone(&mut self, x: &[i32], y: &[i32], stone_type: char) {
        for (&row, &column) in x.iter().zip(y) {
            self.put_one(row, column, stone_type);
        }
    }

    /// Whether the group of the stone at `(x, y)` touches neither an empty cell nor the border.
    pub fn surrounded(&self, x: i32, y: i32) -> bool {
        self.stones[self.root(self.stone_at[&(x, y)])].open_sides == 0
    }

    /// The type of the stone at `(x, y)`.
    pub fn get_stone_type(&self, x: i32, y: i32) -> char {
        self.stones[self.stone_at[&(x, y)]].stone_type
    }

    /// The number of groups, of both types together.
    pub fn count_connected_regions(&self) -> i32 {
        self.regions
    }

    fn put_one(&mut self, x: i32, y: i32, stone_type: char) {
        let stone = self.stones.len();
        self.stones.push(Stone {
            stone_type,
            parent: stone,
            size: 1,
            open_sides: 4,
        });
        self.stone_at.insert((x, y), stone);
        self.regions += 1;
        for cell in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)] {
            let Some(&neighbour) = self.stone_at.get(&cell) else {
                continue;
            };
            let (mine, theirs) = (self.root(stone), self.root(neighbour));
            self.stones[mine].open_sides -= 1;
            self.stones[theirs].open_sides -= 1;
            if mine != theirs && self.stones[neighbour].stone_type == stone_type {
                self.join(mine, theirs);
            }
        }
    }

    /// Union by size keeps every path logarithmic, so queries need not compress.
    fn root(&self, mut stone: usize) -> usize {
        while self.stones[stone].parent != stone {
            stone = self.stones[stone].parent;
        }
        stone
    }

    fn join(&mut self, mut small: usize, mut large: usize) {
        if self.stones[small].size > self.stones[large].size {
            std::mem::swap(&mut small, &mut large);
        }
        self.stones[small].parent = large;
        self.stones[large].size += self.stones[small].size;
        self.stones[large].open_sides += self.stones[small].open_sides;
        self.regions -= 1;
    }
}
