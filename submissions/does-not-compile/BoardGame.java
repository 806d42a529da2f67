import java.util.HashMap;
import java.util.HashSet;

public class BoardGame {
    HashMap<String, Character> board = new HashMap<>();

    public BoardGame(int h, int w) {}

    public void putStone(int[] x, int[] y, char stoneType) {
        for (int i = 0; i < x.length; i++) {
            board.put(x[i] + "," + y[i], stoneType)
        }
    }

    boolean closed(int x, int y, char color, HashSet<String> seen) {
        String key = x + "," + y;
        if (!board.containsKey(key)) return false;
        if (board.get(key) != color || !seen.add(key)) return true;
        // & and not &&, so that the whole group gets visited
        return closed(x - 1, y, color, seen) & closed(x + 1, y, color, seen)
                & closed(x, y - 1, color, seen) & closed(x, y + 1, color, seen);
    }

    public boolean surrounded(int x, int y) {
        return closed(x, y, getStoneType(x, y), new HashSet<>());
    }

    public char getStoneType(int x, int y) {
        return board.get(x + "," + y);
    }

    public int countConnectedRegions() {
        HashSet<String> seen = new HashSet<>();
        int count = 0;
        for (String key : board.keySet()) {
            if (seen.contains(key)) continue;
            String[] parts = key.split(",");
            closed(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]), board.get(key), seen);
            count++;
        }
        return count;
    }
}
