// Mistake: every call of surrounded flood-fills the group afresh. Right, but too slow
// when one huge group is asked about again and again.

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

class BoardGame {
    private static final int[][] STEPS = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

    private static class Stone {
        char type;
        Stone parent = this;
    }

    private final int h, w;
    private final Map<Integer, Stone> stones = new HashMap<>();
    private int regions;

    public BoardGame(int h, int w) {
        this.h = h;
        this.w = w;
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) put(x[i], y[i], stoneType);
    }

    public boolean surrounded(int x, int y) {
        char type = getStoneType(x, y);
        Set<String> seen = new HashSet<>();
        Deque<int[]> pending = new ArrayDeque<>();
        seen.add(x + "," + y);
        pending.push(new int[] {x, y});
        while (!pending.isEmpty()) {
            int[] cell = pending.pop();
            for (int[] step : STEPS) {
                int row = cell[0] + step[0], column = cell[1] + step[1];
                Stone neighbour = at(row, column);
                if (neighbour == null) return false;
                if (neighbour.type == type && seen.add(row + "," + column)) {
                    pending.push(new int[] {row, column});
                }
            }
        }
        return true;
    }

    public char getStoneType(int x, int y) {
        return stones.get(key(x, y)).type;
    }

    public int countConnectedRegions() {
        return regions;
    }

    private void put(int x, int y, char type) {
        Stone stone = new Stone();
        stone.type = type;
        stones.put(key(x, y), stone);
        regions++;
        for (int[] step : STEPS) touch(stone, at(x + step[0], y + step[1]));
    }

    private void touch(Stone stone, Stone neighbour) {
        if (neighbour == null) return;
        Stone mine = root(stone), theirs = root(neighbour);
        if (neighbour.type == stone.type && mine != theirs) {
            mine.parent = theirs;
            regions--;
        }
    }

    private int key(int x, int y) {
        return x * w + y;
    }

    private boolean onBoard(int x, int y) {
        return x >= 0 && x < h && y >= 0 && y < w;
    }

    private Stone at(int x, int y) {
        return onBoard(x, y) ? stones.get(key(x, y)) : null;
    }

    private Stone root(Stone stone) {
        while (stone.parent != stone) {
            stone.parent = stone.parent.parent;
            stone = stone.parent;
        }
        return stone;
    }
}
