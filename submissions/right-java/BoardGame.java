import edu.princeton.cs.algs4.WeightedQuickUnionUF;
import java.util.HashMap;

// Stones are numbered in the order they arrive, so a huge board costs nothing.
class BoardGame {
    static final int MAX_STONES = 40000;
    static final int[] DX = {0, 0, 1, -1};
    static final int[] DY = {1, -1, 0, 0};

    int height, width;
    HashMap<Long, Integer> idAt = new HashMap<>();
    WeightedQuickUnionUF uf = new WeightedQuickUnionUF(MAX_STONES);
    char[] type = new char[MAX_STONES];
    int[] freeSides = new int[MAX_STONES]; // only valid at a root

    public BoardGame(int h, int w) {
        height = h;
        width = w;
    }

    // -1 if there is no stone
    int lookUp(int x, int y) {
        if (x < 0 || y < 0 || x >= height || y >= width) {
            return -1;
        }
        return idAt.getOrDefault((long) x * width + y, -1);
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) {
            int id = idAt.size();
            idAt.put((long) x[i] * width + y[i], id);
            type[id] = stoneType;
            freeSides[id] = 4;
            for (int d = 0; d < 4; d++) {
                int other = lookUp(x[i] + DX[d], y[i] + DY[d]);
                if (other == -1) {
                    continue;
                }
                freeSides[uf.find(id)]--;
                freeSides[uf.find(other)]--;
                if (type[other] == stoneType && !uf.connected(id, other)) {
                    int sum = freeSides[uf.find(id)] + freeSides[uf.find(other)];
                    uf.union(id, other);
                    freeSides[uf.find(id)] = sum;
                }
            }
        }
    }

    public boolean surrounded(int x, int y) {
        return freeSides[uf.find(lookUp(x, y))] == 0;
    }

    public char getStoneType(int x, int y) {
        return type[lookUp(x, y)];
    }

    public int countConnectedRegions() {
        int unused = MAX_STONES - idAt.size();
        return uf.count() - unused;
    }

    public static void main(String[] args) {
        BoardGame game = new BoardGame(3, 4);
        game.putStone(new int[] {1, 1}, new int[] {1, 2}, 'O');
        game.putStone(new int[] {0, 0, 1, 1, 2, 2}, new int[] {1, 2, 0, 3, 1, 2}, 'X');
        System.out.println(game.surrounded(1, 1) + " should be true");
        System.out.println(game.countConnectedRegions() + " should be 5");
    }
}
