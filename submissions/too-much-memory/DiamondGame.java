public class DiamondGame {
    public int maximumDiamond(String[] diamondsBoard) {
        int width = diamondsBoard[0].length();
        String flat = String.join("", diamondsBoard);
        int cells = flat.length();
        if (flat.indexOf('.') < 0) return cells;

        // One search for each empty cell. In case a cell is queued more than once, every search
        // gets plenty of room.
        int room = 128 * cells;
        int[] queue = new int[cells * room];
        int best = 0;
        for (int start = 0; start < cells; start++) {
            if (flat.charAt(start) == '*') continue;
            boolean[] seen = new boolean[cells];
            int first = start * room, end = first;
            queue[end++] = start;
            for (int at = first; at < end; at++) {
                int p = queue[at];
                int left = p % width > 0 ? p - 1 : -1;
                int right = p % width < width - 1 ? p + 1 : -1;
                for (int q : new int[] {p - width, p + width, left, right}) {
                    if (q >= 0 && q < cells && flat.charAt(q) == '*' && !seen[q]) {
                        seen[q] = true;
                        queue[end++] = q;
                    }
                }
            }
            best = Math.max(best, end - first - 1);
        }
        return best;
    }
}
