import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** The driver that a TA would write for boardgame alone. */
public class Harness {
    private static int[] numbers(String json) {
        String[] words = json.substring(1, json.length() - 1).split(",");
        int[] numbers = new int[words.length];
        for (int i = 0; i < words.length; i++) numbers[i] = Integer.parseInt(words[i]);
        return numbers;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        StringBuilder answers = new StringBuilder();
        BoardGame game = null;
        for (String line; (line = input.readLine()) != null; ) {
            String[] call = line.split(" ");
            switch (call[0]) {
                case "new": game = new BoardGame(Integer.parseInt(call[1]), Integer.parseInt(call[2])); break;
                case "putStone": game.putStone(numbers(call[1]), numbers(call[2]), call[3].charAt(1)); break;
                case "surrounded": answers.append(game.surrounded(Integer.parseInt(call[1]), Integer.parseInt(call[2]))).append('\n'); break;
                default: answers.append(game.countConnectedRegions()).append('\n');
            }
        }
        System.out.print(answers);
    }
}
