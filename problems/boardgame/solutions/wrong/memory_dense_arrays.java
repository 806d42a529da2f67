// Mistake: three ints for every cell of the board. Right, but at 12 bytes a cell the largest
// board needs 1145 MiB.

class BoardGame {
    private final int h, w;
    private final int[] type, parent, openSides;
    private int regions;

    public BoardGame(int h, int w) {
        this.h = h;
        this.w = w;
        type = new int[h * w];
        parent = new int[h * w];
        openSides = new int[h * w];
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) {
            int cell = x[i] * w + y[i];
            type[cell] = stoneType;
            parent[cell] = cell;
            openSides[cell] = 4;
            regions++;
            if (x[i] > 0) touch(cell, cell - w);
            if (x[i] < h - 1) touch(cell, cell + w);
            if (y[i] > 0) touch(cell, cell - 1);
            if (y[i] < w - 1) touch(cell, cell + 1);
        }
    }

    public boolean surrounded(int x, int y) {
        return openSides[root(x * w + y)] == 0;
    }

    public char getStoneType(int x, int y) {
        return (char) type[x * w + y];
    }

    public int countConnectedRegions() {
        return regions;
    }

    private void touch(int cell, int neighbour) {
        if (type[neighbour] == 0) return;
        int mine = root(cell), theirs = root(neighbour);
        openSides[mine]--;
        openSides[theirs]--;
        if (type[neighbour] == type[cell] && mine != theirs) {
            parent[mine] = theirs;
            openSides[theirs] += openSides[mine];
            regions--;
        }
    }

    private int root(int cell) {
        while (parent[cell] != cell) {
            parent[cell] = parent[parent[cell]];
            cell = parent[cell];
        }
        return cell;
    }
}
