// Flood-fills from every cell in turn, as if it held a diamond. Quadratic in the board, but an
// intended solution, so the cases must accept it.

public class DiamondGame {
    public int maximumDiamond(String[] diamondsBoard) {
        int best = 0;
        for (int row = 0; row < diamondsBoard.length; row++) {
            for (int column = 0; column < diamondsBoard[row].length(); column++) {
                char[][] board = new char[diamondsBoard.length][];
                for (int i = 0; i < board.length; i++) board[i] = diamondsBoard[i].toCharArray();
                int extra = board[row][column] == '.' ? 1 : 0;
                board[row][column] = '*';
                best = Math.max(best, take(board, row, column) - extra);
            }
        }
        return best;
    }

    private static int take(char[][] board, int row, int column) {
        if (row < 0 || row >= board.length || column < 0 || column >= board[row].length) return 0;
        if (board[row][column] != '*') return 0;
        board[row][column] = '.';
        return 1 + take(board, row - 1, column) + take(board, row + 1, column)
                + take(board, row, column - 1) + take(board, row, column + 1);
    }
}
