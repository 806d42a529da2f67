public class DiamondGame {
    String[] board;
    int[][] lastRound = new int[50][50];
    int round;

    // The board sits at offset 1, so that r - 1 and c - 1 are never negative.
    int collect(int r, int c) {
        if (lastRound[r][c] == round) return 0;
        lastRound[r][c] = round;
        if (r < 1 || c < 1 || r > board.length || c > board[0].length()) return 0;
        if (board[r - 1].charAt(c - 1) != '*') return 0;
        return 1 + collectAround(r, c);
    }

    int collectAround(int r, int c) {
        return collect(r - 1, c) + collect(r + 1, c) + collect(r, c - 1) + collect(r, c + 1);
    }

    public int maximumDiamond(String[] diamondsBoard) {
        board = diamondsBoard;
        int best = 0;
        for (int r = 1; r <= board.length; r++) {
            for (int c = 1; c <= board[0].length(); c++) {
                round++;
                best = Math.max(best, collect(r, c) + collectAround(r, c));
            }
        }
        return best;
    }
}
