pub struct DiamondGame {}

fn take(grid: &mut [Vec<u8>], r: usize, c: usize) -> i32 {
    if r >= grid.len() || c >= grid[r].len() || grid[r][c] != b'*' {
        return 0;
    }
    grid[r][c] = b'.';
    // 0 - 1 wraps to a huge index, which the first check catches.
    1 + take(grid, r + 1, c)
        + take(grid, r, c + 1)
        + take(grid, r.wrapping_sub(1), c)
        + take(grid, r, c.wrapping_sub(1))
}

impl DiamondGame {
    pub fn new() -> DiamondGame {
        DiamondGame {}
    }

    pub fn maximum_diamond(&self, diamonds_board: &[&str]) -> i32 {
        let grid: Vec<Vec<u8>> = diamonds_board.iter().map(|row| row.bytes().collect()).collect();
        let mut results = Vec::new();
        for (r, row) in grid.iter().enumerate() {
            for (c, _) in row.iter().enumerate().filter(|(_, ch)| **ch == b'.') {
                let mut copy = grid.clone();
                copy[r][c] = b'*';
                results.push(take(&mut copy, r, c) - 1);
            }
        }
        let whole_board = (grid.len() * grid[0].len()) as i32;
        results.into_iter().max().unwrap_or(whole_board)
    }
}
