// Mistake: the branches for first, last and middle lines forget that a board of one row
// or one column has no second line.

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class BoardGame {
    private static class Stone {
        char type;
        Stone parent = this;
        int openSides = 4;
    }

    private final int h, w;
    private final List<Map<Integer, Stone>> rows = new ArrayList<>();
    private final List<Map<Integer, Stone>> columns = new ArrayList<>();
    private int regions;

    public BoardGame(int h, int w) {
        this.h = h;
        this.w = w;
        for (int x = 0; x < h; x++) rows.add(new HashMap<>());
        for (int y = 0; y < w; y++) columns.add(new HashMap<>());
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) put(x[i], y[i], stoneType);
    }

    public boolean surrounded(int x, int y) {
        return root(rows.get(x).get(y)).openSides == 0;
    }

    public char getStoneType(int x, int y) {
        return rows.get(x).get(y).type;
    }

    public int countConnectedRegions() {
        return regions;
    }

    private void put(int x, int y, char type) {
        Stone stone = new Stone();
        stone.type = type;
        rows.get(x).put(y, stone);
        columns.get(y).put(x, stone);
        regions++;
        for (int row : linesBeside(x, h)) touch(stone, rows.get(row).get(y));
        for (int column : linesBeside(y, w)) touch(stone, columns.get(column).get(x));
    }

    private void touch(Stone stone, Stone neighbour) {
        if (neighbour == null) return;
        Stone mine = root(stone), theirs = root(neighbour);
        mine.openSides--;
        theirs.openSides--;
        if (neighbour.type == stone.type && mine != theirs) {
            mine.parent = theirs;
            theirs.openSides += mine.openSides;
            regions--;
        }
    }

    private int[] linesBeside(int line, int lines) {
        if (line == 0) return new int[] {1};
        if (line == lines - 1) return new int[] {line - 1};
        return new int[] {line - 1, line + 1};
    }

    private Stone root(Stone stone) {
        while (stone.parent != stone) {
            stone.parent = stone.parent.parent;
            stone = stone.parent;
        }
        return stone;
    }
}
