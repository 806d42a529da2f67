import java.util.HashSet;
import java.util.Set;

class DiamondGame {
    // Both have a margin of one cell. Label 0 means "no diamond" and has size 0.
    int[][] label = new int[52][52];
    boolean[][] diamond = new boolean[52][52];
    int[] size = new int[2501];

    void paint(int i, int j, int id) {
        if (!diamond[i][j] || label[i][j] != 0) {
            return;
        }
        label[i][j] = id;
        size[id]++;
        paint(i + 1, j, id);
        paint(i - 1, j, id);
        paint(i, j + 1, id);
        paint(i, j - 1, id);
    }

    public int maximumDiamond(String[] diamondsBoard) {
        int n = diamondsBoard.length, m = diamondsBoard[0].length();
        for (int i = 1; i <= n; i++) {
            for (int j = 1; j <= m; j++) {
                diamond[i][j] = diamondsBoard[i - 1].charAt(j - 1) == '*';
            }
        }
        for (int i = 1; i <= n; i++) {
            for (int j = 1; j <= m; j++) {
                paint(i, j, (i - 1) * m + j);
            }
        }
        int answer = 0;
        for (int i = 1; i <= n; i++) {
            for (int j = 1; j <= m; j++) {
                // On a diamond this just finds its own group, which covers the full board.
                Set<Integer> ids = new HashSet<>();
                ids.add(label[i][j]);
                ids.add(label[i + 1][j]);
                ids.add(label[i - 1][j]);
                ids.add(label[i][j + 1]);
                ids.add(label[i][j - 1]);
                int total = 0;
                for (int id : ids) {
                    total += size[id];
                }
                answer = Math.max(answer, total);
            }
        }
        return answer;
    }

    public static void main(String[] args) {
        System.out.println(new DiamondGame().maximumDiamond(new String[] {"*.*", "..*"}));
    }
}
