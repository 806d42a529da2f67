// Mistake: the extra diamond joins at most three groups.

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class DiamondGame {
    private static final int[][] STEPS = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

    private String[] board;
    private int rows, columns;
    private int[][] groupOf;
    private final Map<Integer, Integer> sizes = new HashMap<>();

    public int maximumDiamond(String[] diamondsBoard) {
        board = diamondsBoard;
        rows = board.length;
        columns = board[0].length();
        groupOf = new int[rows][columns];
        int best = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                if (!hasDiamond(row, column) || groupOf[row][column] != 0) continue;
                int group = sizes.size() + 1;
                sizes.put(group, fill(row, column, group));
                best = Math.max(best, sizes.get(group));
            }
        }
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                if (!hasDiamond(row, column)) best = Math.max(best, linkedBy(row, column));
            }
        }
        return best;
    }

    private int linkedBy(int row, int column) {
        List<Integer> groups = new ArrayList<>();
        for (int[] step : STEPS) {
            int r = row + step[0], c = column + step[1];
            if (hasDiamond(r, c)) groups.add(groupOf[r][c]);
        }
        groups.sort((first, second) -> sizes.get(second) - sizes.get(first));
        return groups.stream().distinct().limit(3).mapToInt(sizes::get).sum();
    }

    private int fill(int row, int column, int group) {
        if (!hasDiamond(row, column) || groupOf[row][column] != 0) return 0;
        groupOf[row][column] = group;
        int size = 1;
        for (int[] step : STEPS) size += fill(row + step[0], column + step[1], group);
        return size;
    }

    private boolean hasDiamond(int row, int column) {
        return row >= 0 && row < rows && column >= 0 && column < columns
                && board[row].charAt(column) == '*';
    }
}
