// No union-find: after each putStone, flood-fill from every new stone and its neighbours, and
// stop at the first empty cell. The course accepts this approach, so the cases must too.

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

class BoardGame {
    private final Map<Integer, Character> types = new HashMap<>();
    private final Set<Integer> enclosed = new HashSet<>();
    private final int stride;
    private final int[] steps;

    public BoardGame(int h, int w) {
        // One spare column stays empty, so the border acts as an empty cell.
        stride = w + 1;
        steps = new int[] {-stride, stride, -1, 1};
    }

    public void putStone(int[] x, int[] y, char stoneType) {
        Set<Integer> starts = new HashSet<>();
        for (int i = 0; i < x.length; i++) {
            int cell = x[i] * stride + y[i];
            types.put(cell, stoneType);
            starts.add(cell);
            for (int step : steps) starts.add(cell + step);
        }
        for (int cell : starts) markIfEnclosed(cell);
    }

    public boolean surrounded(int x, int y) {
        return enclosed.contains(x * stride + y);
    }

    public char getStoneType(int x, int y) {
        return types.get(x * stride + y);
    }

    public int countConnectedRegions() {
        Set<Integer> seen = new HashSet<>();
        int regions = 0;
        for (int cell : types.keySet()) {
            if (seen.contains(cell)) continue;
            fill(cell, seen, false);
            regions++;
        }
        return regions;
    }

    private void markIfEnclosed(int cell) {
        if (!types.containsKey(cell)) return;
        Set<Integer> group = new HashSet<>();
        if (fill(cell, group, true)) enclosed.addAll(group);
    }

    /** Adds the group of start to seen. Returns false if it stopped at an empty cell. */
    private boolean fill(int start, Set<Integer> seen, boolean stopAtEmpty) {
        char type = types.get(start);
        Deque<Integer> pending = new ArrayDeque<>();
        seen.add(start);
        pending.push(start);
        while (!pending.isEmpty()) {
            int cell = pending.pop();
            for (int step : steps) {
                Character neighbour = types.get(cell + step);
                if (neighbour == null) {
                    if (stopAtEmpty) return false;
                } else if (neighbour == type && seen.add(cell + step)) {
                    pending.push(cell + step);
                }
            }
        }
        return true;
    }
}
