import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares a text with the expected one, as the grader's checkers do. */
final class CheckRule {
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
    /** These match a first or a last byte with its two neighbours, where those continue its word or its number. */
    private static final Pattern
            JOINS_BEFORE = Pattern.compile("(?s).[-\\d]\\d|\\d[.,]\\d| \\.\\d|.[A-Z][A-Z]|.[A-Za-z][a-z]|.(\\p{Punct})\\1"),
            JOINS_AFTER = Pattern.compile("(?s)\\d\\d.|\\d[.,]\\d|\\d[eE][^A-Za-z]|[A-Za-z][A-Za-z\\d].|(\\p{Punct})\\1.");

    private final CheckTable rule;

    CheckRule(CheckTable rule) {
        this.rule = rule;
    }

    boolean accepts(String expected, String got) {
        switch (rule.text("rule")) {
            case "any": return true;
            case "tokens": return sameTokens(tokens(expected), tokens(got));
            case "unordered": return Arrays.equals(sortedLines(expected), sortedLines(got));
            case "contains": return contains(expected, "  " + got + "  ");
            case "regex": return matches(CheckTable.decoded(expected), got);
            case "value": return sameValue(expected, got);
            case "throws": return got.startsWith("!") && (expected.isEmpty() || hasClass(expected, got.substring(1)));
            default: return expected.equals(got);
        }
    }

    private boolean isClose(String expected, String got, boolean hasTolerance) {
        if (!NUMBER.matcher(expected).matches() || !NUMBER.matcher(got).matches()) return false;
        double wanted = Double.parseDouble(expected), given = Double.parseDouble(got);
        double bound = hasTolerance ? Math.max(rule.number("absolute"), rule.number("relative") * Math.abs(wanted)) : 0;
        double error = Math.abs(wanted - given), rounding = Math.max(Math.abs(wanted), Math.abs(given)) * Math.ulp(1.0);
        return Double.isFinite(error) && (error <= bound || bound > 0 && error - rounding <= bound * (1 + 1e-12));
    }

    private List<String> tokens(String text) {
        List<String> tokens = new ArrayList<>();
        Matcher token = Pattern.compile(rule.has("exact_spaces") ? "\\S+|\\s+" : "\\S+").matcher(text);
        while (token.find()) tokens.add(token.group());
        return tokens;
    }

    private boolean sameTokens(List<String> wanted, List<String> given) {
        boolean isSame = wanted.size() == given.size();
        for (int i = 0; isSame && i < wanted.size(); i++) {
            String expected = wanted.get(i), got = given.get(i);
            // Unlike equalsIgnoreCase, this folds only ASCII.
            isSame = expected.equals(got)
                    || rule.has("ignores_case") && got.matches("(?i)" + Pattern.quote(expected))
                    || rule.has("has_tolerance") && isClose(expected, got, true);
        }
        return isSame;
    }

    private static Object[] sortedLines(String text) {
        return Arrays.stream(text.split("\n")).sorted().toArray();
    }

    /** The text has two blanks before and after it. */
    private static boolean contains(String expected, String text) {
        int at = 2;
        for (String line : expected.split("\n")) {
            for (boolean isFound = line.isEmpty(); !isFound; ) {
                int start = text.indexOf(line, at), end = start + line.length();
                if (start < 0) return false;
                isFound = !JOINS_BEFORE.matcher(text.substring(start - 2, start + 1)).matches()
                        && !JOINS_AFTER.matcher(text.substring(end - 1, end + 2)).matches();
                at = isFound ? end : start + 1;
            }
        }
        return true;
    }

    private static boolean matches(String pattern, String got) {
        String text = CheckTable.decoded(got);
        boolean isUtf8 = got.equals(new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
        return isUtf8 && (text.matches(pattern) || (text + "\n").matches(pattern));
    }

    private static List<String> items(String value) {
        List<String> items = new ArrayList<>();
        for (int at = 1, start = 1, depth = 1; at < value.length() && value.length() > 2; at++) {
            char sign = value.charAt(at);
            if (sign == '"') at = Math.max(at, value.indexOf('"', at + 1));
            if (sign == '[' || sign == '<') depth++;
            if (sign == ']' || sign == '>') depth--;
            if (depth == 0 || depth == 1 && sign == ',') {
                items.add(value.substring(start, at));
                start = at + 1;
            }
        }
        return items;
    }

    /** In the expected value, angle brackets hold items in any order, ~ marks a double, and = one without a tolerance. */
    private boolean sameValue(String expected, String got) {
        char mark = expected.charAt(0);
        if (mark == '~' || mark == '=') return isClose(expected.substring(1), got, mark == '~');
        if (mark == '{' && got.startsWith("{\"\":[")) {
            return sameValue(expected.substring(4, expected.length() - 1), got.substring(4, got.length() - 1));
        }
        if (mark != '[' && mark != '<' || !got.startsWith("[") || expected.equals(got)) return expected.equals(got);
        List<String> left = items(got);
        for (String item : items(expected)) {
            int index = 0, end = mark == '<' ? left.size() : Math.min(left.size(), 1);
            while (index < end && !sameValue(item, left.get(index))) index++;
            if (index == end) return false;
            left.remove(index);
        }
        return left.isEmpty();
    }

    /** A class also goes by the last parts of its name. */
    private static boolean hasClass(String names, String thrown) {
        String classes = " " + thrown.replaceAll("[$:]", ".") + " ";
        return Arrays.stream(names.replaceAll("[$:]", ".").split(" "))
                .anyMatch(name -> classes.contains(" " + name + " ") || classes.contains("." + name + " "));
    }
}
