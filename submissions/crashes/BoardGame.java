public class BoardGame {
    static final int MAX = 1001 + 2; // the biggest board, plus an empty frame

    static class Stone {
        char color;
        int free = 4;
        int rank;
        Stone leader;
    }

    Stone[][] grid = new Stone[MAX][MAX];
    int regions;

    public BoardGame(int h, int w) {}

    static Stone top(Stone s) {
        return s.leader == null ? s : top(s.leader);
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) {
            int r = x[i] + 1, c = y[i] + 1;
            Stone s = new Stone();
            s.color = stoneType;
            grid[r][c] = s;
            regions++;
            Stone[] near = {grid[r - 1][c], grid[r + 1][c], grid[r][c - 1], grid[r][c + 1]};
            for (Stone t : near) {
                if (t == null) continue;
                Stone a = top(s), b = top(t);
                a.free--;
                b.free--;
                if (a == b || t.color != stoneType) continue;
                Stone high = a.rank > b.rank ? a : b;
                Stone low = high == a ? b : a;
                low.leader = high;
                high.free += low.free;
                high.rank = Math.max(high.rank, low.rank + 1);
                regions--;
            }
        }
    }

    public boolean surrounded(int x, int y) {
        return top(grid[x + 1][y + 1]).free == 0;
    }

    public char getStoneType(int x, int y) {
        return grid[x + 1][y + 1].color;
    }

    public int countConnectedRegions() {
        return regions;
    }
}
