//! Labels each group once, then adds up the distinct groups round each empty cell.
//! Time and memory are linear in the board.

/// The game keeps nothing between calls.
#[derive(Default)]
pub struct DiamondGame;

impl DiamondGame {
    /// A new game.
    pub fn new() -> Self {
        Self
    }

    /// The most diamonds that can be taken, not counting the extra one.
    pub fn maximum_diamond(&self, diamonds_board: &[&str]) -> i32 {
        // A frame of empty cells spares every check for the border.
        let stride = diamonds_board.first().map_or(0, |row| row.len()) + 2;
        let neighbours = |cell: usize| [cell - stride, cell + stride, cell - 1, cell + 1];
        let mut diamond = vec![false; (diamonds_board.len() + 2) * stride];
        let mut cells = Vec::new();
        for (row, text) in diamonds_board.iter().enumerate() {
            for (column, symbol) in text.bytes().enumerate() {
                let cell = (row + 1) * stride + column + 1;
                diamond[cell] = symbol == b'*';
                cells.push(cell);
            }
        }

        let mut group_of = vec![None; diamond.len()];
        let mut sizes = Vec::new();
        for &start in &cells {
            let mut size = 0;
            let mut pending = vec![start];
            while let Some(cell) = pending.pop() {
                if diamond[cell] && group_of[cell].is_none() {
                    group_of[cell] = Some(sizes.len());
                    size += 1;
                    pending.extend(neighbours(cell));
                }
            }
            if size > 0 {
                sizes.push(size);
            }
        }

        let mut best = sizes.iter().copied().max().unwrap_or(0);
        for &cell in cells.iter().filter(|&&cell| !diamond[cell]) {
            let mut groups: Vec<usize> = neighbours(cell)
                .iter()
                .filter_map(|&next| group_of[next])
                .collect();
            groups.sort_unstable();
            groups.dedup();
            best = best.max(groups.iter().map(|&group| sizes[group]).sum());
        }
        best
    }
}
