/** Holds one text, a char for each byte, against the patterns that the grader made of the answers. */
final class CheckPatterns {
    private static final int TEXT = 0, BYTE = 1, ALL = 2, FIRST = 3, MANY = 4, NOT = 5, NUMBER = 6, ANY_ORDER = 7;

    static final class Node {
        final int kind;
        final int[] words;
        final String letters;

        Node(CheckPlan plan) {
            kind = plan.word();
            words = new int[plan.word()];
            java.util.Arrays.setAll(words, index -> plan.word());
            letters = plan.raw();
        }
    }

    private final Node[] nodes;
    private final String text;
    int furthest;
    String complaint = "";

    CheckPatterns(Node[] nodes, String text) {
        this.nodes = nodes;
        this.text = text;
    }

    boolean fits(int pattern) {
        return match(pattern, 0) == text.length();
    }

    /** Where the match ends, or -1. */
    private int match(int pattern, int at) {
        int[] words = nodes[pattern].words;
        String letters = nodes[pattern].letters;
        furthest = Math.max(furthest, at);
        int end = -1;
        switch (nodes[pattern].kind) {
            case TEXT:
                return text.startsWith(letters, at) ? at + letters.length() : -1;
            case BYTE:
                int place = at + words[0];
                return letters.charAt(place >= 0 && place < text.length() ? text.charAt(place) : 256) != 0 ? at + words[1] : -1;
            case ALL:
                for (int i = 0; i < words.length && at >= 0; i++) at = match(words[i], at);
                return at;
            case FIRST:
                for (int i = 0; i < words.length && end < 0; i++) end = match(words[i], at);
                return end;
            case MANY:
                while ((end = match(words[0], at)) > at) at = end;
                return at;
            case NOT:
                if (match(words[0], at) < 0) return at;
                if (!letters.isEmpty()) complaint = CheckPlan.decoded(letters);
                return -1;
            case NUMBER:
                return number(letters, at);
            case ANY_ORDER:
                return anyOrder(words.clone(), at);
            default:
                return graph(words, at);
        }
    }

    private int number(String letters, int at) {
        java.nio.ByteBuffer bounds = java.nio.charset.StandardCharsets.ISO_8859_1.encode(letters).order(java.nio.ByteOrder.LITTLE_ENDIAN);
        int end = at;
        while (end < text.length() && "+-.0123456789eE".indexOf(text.charAt(end)) >= 0) end++;
        try {
            double value = Double.parseDouble(text.substring(at, end));
            return bounds.getDouble() <= value && value <= bounds.getDouble() ? end : -1;
        } catch (NumberFormatException none) {
            return -1;
        }
    }

    private int anyOrder(int[] parts, int at) {
        for (int done = 0; done < parts.length; done++) {
            int next = done, end = -1;
            while (next < parts.length && (end = match(parts[next], at)) < 0) next++;
            if (end < 0) return -1;
            parts[next] = parts[done];
            at = end;
        }
        return at;
    }

    private int graph(int[] states, int start) {
        java.util.ArrayDeque<int[]> pending = new java.util.ArrayDeque<>();
        java.util.Set<Long> seen = new java.util.HashSet<>();
        for (int[] step = {0, start}; step != null; step = pending.pollLast()) {
            if (step[0] == 1 && step[1] == text.length()) return step[1];
            int[] edges = nodes[states[step[0]]].words;
            for (int i = 0; i < edges.length; i += 2) {
                int end = match(edges[i], step[1]);
                if (end >= 0 && seen.add((long) end * states.length + edges[i + 1])) pending.add(new int[] {edges[i + 1], end});
            }
        }
        return -1;
    }
}
