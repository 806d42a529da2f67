#include <algorithm>
#include <queue>
#include <string>
#include <vector>
using namespace std;

class DiamondGame {
    // Takes a copy of the board and clears what it reaches. The start is not counted.
    int bfs(vector<string> board, int startRow, int startCol) {
        const int dr[] = {1, -1, 0, 0}, dc[] = {0, 0, 1, -1};
        int n = board.size(), m = board[0].size(), taken = 0;
        queue<pair<int, int>> todo;
        todo.push({startRow, startCol});
        board[startRow][startCol] = '.';
        for (; !todo.empty(); todo.pop()) {
            for (int d = 0; d < 4; d++) {
                int r = todo.front().first + dr[d], c = todo.front().second + dc[d];
                if (r < 0 || r >= n || c < 0 || c >= m || board[r][c] != '*') continue;
                board[r][c] = '.';
                taken++;
                todo.push({r, c});
            }
        }
        return taken;
    }

public:
    int maximumDiamond(vector<string> diamondsBoard) {
        int n = diamondsBoard.size(), m = diamondsBoard[0].size(), best = -1;
        for (int r = 0; r < n; r++)
            for (int c = 0; c < m; c++)
                if (diamondsBoard[r][c] == '.') best = max(best, bfs(diamondsBoard, r, c));
        return best == -1 ? n * m : best;  // no empty cell: take everything
    }
};
