import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** `Limit CASE...` prints the seconds that boardgame's calls take once they have been read, then their answers. */
public class Limit {
    private record Call(char method, int[] x, int[] y, char stone) {}

    private static int[] integers(String word) {
        return Arrays.stream(word.split("[\\[,\\]]")).filter(part -> !part.isEmpty()).mapToInt(Integer::parseInt).toArray();
    }

    public static void main(String[] paths) throws IOException {
        List<Call> calls = new ArrayList<>();
        for (String path : paths) {
            for (String line : Files.readAllLines(Path.of(path))) {
                String[] words = (line + " 0 0 00").split(" ");
                calls.add(new Call(line.charAt(0), integers(words[1]), integers(words[2]), (words[3] + " ").charAt(1)));
            }
        }
        List<Object> answers = new ArrayList<>();
        BoardGame game = null;
        long started = System.nanoTime();
        for (Call call : calls) {
            switch (call.method) {
                case 'n' -> game = new BoardGame(call.x[0], call.y[0]);
                case 'p' -> game.putStone(call.x, call.y, call.stone);
                case 's' -> answers.add(game.surrounded(call.x[0], call.y[0]));
                default -> answers.add(game.countConnectedRegions());
            }
        }
        System.out.println((System.nanoTime() - started) / 1e9);
        answers.forEach(System.out::println);
    }
}
