public class DiamondGame {
    int count(String[] board, boolean[][] seen, int r, int c) {
        if (r < 0 || c < 0 || r >= seen.length || c >= seen[0].length || seen[r][c]) return 0;
        if (board[r][c] != '*') return 0;
        seen[r][c] = true;
        return 1 + around(board, seen, r, c);
    }

    int around(String[] board, boolean[][] seen, int r, int c) {
        return count(board, seen, r - 1, c) + count(board, seen, r + 1, c)
                + count(board, seen, r, c - 1) + count(board, seen, r, c + 1);
    }

    public int maximumDiamond(String[] diamondsBoard) {
        int n = diamondsBoard.length, m = diamondsBoard[0].length(), best = 0;
        for (int r = 0; r < n; r++) {
            for (int c = 0; c < m; c++) {
                boolean[][] seen = new boolean[n][m];
                int total = count(diamondsBoard, seen, r, c) + around(diamondsBoard, seen, r, c);
                best = Math.max(best, total);
            }
        }
        return best;
    }
}
