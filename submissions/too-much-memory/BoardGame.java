public class BoardGame {
    // Every cell gets four ints in a row, so that they sit together in the cache.
    private static final int COLOR = 0, PARENT = 1, SIZE = 2, FREE = 3;

    private final int[] data;
    private final int width;
    private int regions = 0;

    public BoardGame(int h, int w) {
        width = w + 2; // an empty frame round the board
        data = new int[(h + 2) * width * 4];
    }

    private int index(int x, int y) {
        return ((x + 1) * width + y + 1) * 4;
    }

    private int find(int p) {
        while (data[p + PARENT] != p) p = data[p + PARENT];
        return p;
    }

    private void link(int p, int q) {
        if (data[q + COLOR] == 0) return;
        int a = find(p), b = find(q);
        data[a + FREE]--;
        data[b + FREE]--;
        if (a == b || data[p + COLOR] != data[q + COLOR]) return;
        int big = data[a + SIZE] > data[b + SIZE] ? a : b;
        int small = a + b - big;
        data[small + PARENT] = big;
        data[big + SIZE] += data[small + SIZE];
        data[big + FREE] += data[small + FREE];
        regions--;
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) {
            int p = index(x[i], y[i]);
            data[p + COLOR] = stoneType;
            data[p + PARENT] = p;
            data[p + SIZE] = 1;
            data[p + FREE] = 4;
            regions++;
            link(p, index(x[i] - 1, y[i]));
            link(p, index(x[i] + 1, y[i]));
            link(p, index(x[i], y[i] - 1));
            link(p, index(x[i], y[i] + 1));
        }
    }

    public boolean surrounded(int x, int y) {
        return data[find(index(x, y)) + FREE] == 0;
    }

    public char getStoneType(int x, int y) {
        return (char) data[index(x, y) + COLOR];
    }

    public int countConnectedRegions() {
        return regions;
    }
}
