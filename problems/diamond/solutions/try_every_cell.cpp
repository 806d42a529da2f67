// Flood-fills from every cell in turn, as if it held a diamond. Quadratic in the board, but an
// intended solution, so the cases must accept it.

#include <algorithm>
#include <string>
#include <vector>

class DiamondGame {
public:
    int maximumDiamond(const std::vector<std::string>& diamondsBoard) {
        rows = static_cast<int>(diamondsBoard.size());
        columns = static_cast<int>(diamondsBoard[0].size());
        int best = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                board = diamondsBoard;
                int extra = board[row][column] == '.' ? 1 : 0;
                board[row][column] = '*';
                best = std::max(best, take(row, column) - extra);
            }
        }
        return best;
    }

private:
    std::vector<std::string> board;
    int rows = 0, columns = 0;

    int take(int row, int column) {
        if (row < 0 || row >= rows || column < 0 || column >= columns) return 0;
        if (board[row][column] != '*') return 0;
        board[row][column] = '.';
        return 1 + take(row - 1, column) + take(row + 1, column) + take(row, column - 1) +
               take(row, column + 1);
    }
};
