// Tries your code on the samples: `java Check.java`. Write nothing here; README.md says where.

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs each sample and prints its verdict. Bytes are held as a string with a char for each. */
public final class Check {
    private final File run;
    private final CheckTable data;
    private final List<String> command;

    private Check(File here, File run) throws IOException, ClassNotFoundException {
        this.run = run;
        File file = new File(here, "check.data");
        if (!file.isFile()) throw new IOException("check.data is not here; run this in the handout's folder");
        data = new CheckTable(new CheckTable(read(file)).bytes("self-check 2"));
        if (!data.has("samples")) throw new IOException(CheckTable.DAMAGED);
        command = new CheckBuild(run, data).build(here);
    }

    static String read(File file) throws IOException {
        return new String(Files.readAllBytes(file.toPath()), StandardCharsets.ISO_8859_1);
    }

    static void write(File file, String bytes) throws IOException {
        file.getParentFile().mkdirs();
        try (java.io.OutputStream out = new java.io.FileOutputStream(file)) {
            out.write(bytes.getBytes(StandardCharsets.ISO_8859_1));
        }
    }

    private static void remove(File file) {
        // First as a file or a link, so that no link is followed.
        File[] inside = file.delete() ? null : file.listFiles();
        if (inside != null) Arrays.stream(inside).forEach(Check::remove);
        file.delete();
    }

    /** Returns what went wrong with the run, if anything. */
    private String execute(CheckTable sample) throws IOException, InterruptedException {
        File output = new File(run, "output"), log = new File(run, "log");
        java.lang.Process child = new ProcessBuilder(command).directory(new File(run, "work"))
                .redirectInput(new File(run, "input")).redirectOutput(output).redirectError(log).start();
        long start = System.nanoTime();
        try {
            while (!child.waitFor(20, TimeUnit.MILLISECONDS) && output.length() + log.length() <= 2 * data.number("output_limit")) {
                if (System.nanoTime() - start > data.number("seconds") * 1e9) {
                    return "it did not end, and was stopped after " + data.text("seconds") + " s";
                }
            }
        } finally {
            child.destroyForcibly().waitFor();
        }
        if (Math.max(output.length(), log.length()) > data.number("output_limit")) return "it printed too much";
        // Windows has 32 bits for a status, where the grader has 8.
        int status = child.exitValue() & 255;
        boolean hasCrashSign = data.texts("crash_signs").stream().anyMatch(read(log)::contains);
        if (Math.abs(child.exitValue()) > 0xffff || status != 0 && hasCrashSign) return "it crashed";
        boolean isRight = sample.number("lowest_status") <= status && status <= sample.number("highest_status");
        return isRight ? "" : "the exit status, " + status + ", is wrong";
    }

    /** Returns the text that an expectation is about, or null if the run did not get that far. */
    private String fetch(CheckTable rule) throws IOException {
        File file = new File(run, rule.text("file"));
        if (!file.isFile()) return null;
        String text = read(file);
        if (File.separatorChar == '\\' && !rule.text("rule").equals("bytes")) text = text.replace("\r\n", "\n");
        if (rule.has("terminator")) {
            String[] pieces = text.split(rule.bytes("terminator"), -1);
            if (rule.number("piece") + 1 >= pieces.length) return null;
            text = pieces[(int) rule.number("piece")];
        }
        if (rule.has("column")) text = Arrays.stream(text.split("\t")).skip((int) rule.number("column")).findFirst().orElse("");
        if (rule.text("rule").equals("lines")) text = text.replace("\r", "");
        if (!rule.has("trims")) return text;
        return text.replaceAll("(?<![ \t\r])[ \t\r]++(?=\n|\\z)", "").replaceAll("(?<!\n)\n++\\z", "");
    }

    private static String show(String title, String text, int from, int column) {
        String[] lines = text.split("\n", -1);
        StringBuilder shown = new StringBuilder("\n  " + title + ":");
        if (text.isEmpty() || from >= lines.length) return shown + "\n    (nothing)";
        if (column > 100) lines[from] = "..." + lines[from].substring(Math.min(column - 60, lines[from].length()));
        for (String line : Arrays.copyOfRange(lines, from, Math.min(lines.length, from + 12))) {
            shown.append("\n    ").append(CheckTable.decoded(line.length() > 200 ? line.substring(0, 200) + "..." : line));
        }
        return shown + (lines.length > from + 12 ? "\n    ..." : "");
    }

    /** Shows both texts from the first line in which they differ. */
    private static String difference(CheckTable rule, String got) throws IOException {
        String expected = rule.bytes("shown");
        String[] wanted = expected.split("\n", -1), given = got.split("\n", -1);
        int line = 0, shared = Math.min(wanted.length, given.length);
        boolean goesByLine = List.of("lines", "exact", "tokens").contains(rule.text("rule"));
        while (goesByLine && line < shared && new CheckRule(rule).accepts(wanted[line], given[line])) line++;
        int column = line < shared ? Arrays.mismatch(wanted[line].toCharArray(), given[line].toCharArray()) : 0;
        for (Map.Entry<String, String> change : new CheckTable(rule.bytes("replacements")).entries.entrySet()) {
            expected = expected.replace(change.getKey(), change.getValue());
            got = got.replace(change.getKey(), change.getValue());
        }
        return (line > 0 ? " from line " + (line + 1) + " on" : "") + show("expected", expected, line, column) + show("got", got, line, column);
    }

    /** What went wrong with the run as a whole is told with the call that it interrupted, if any. */
    private String firstFailure(CheckTable sample, String trouble) throws IOException {
        for (String expectation : CheckTable.list(sample.bytes("expectations"))) {
            CheckTable rule = new CheckTable(expectation);
            if (!trouble.isEmpty() && !rule.has("terminator")) break;
            String got = fetch(rule), lack = rule.has("terminator") ? "the program ended here" : "it was not written";
            if (got == null) return rule.text("place") + ": " + (trouble.isEmpty() ? lack : trouble);
            if (!new CheckRule(rule).accepts(rule.bytes("expected"), got)) {
                return rule.text("place") + rule.text("complaint") + (rule.has("shows") ? difference(rule, got) : "");
            }
        }
        return trouble;
    }

    private boolean passes(CheckTable sample) throws IOException, InterruptedException {
        remove(new File(run, "work"));
        new File(run, "work").mkdirs();
        data.writeFiles("data_files", run);
        sample.writeFiles("files", run);
        List<String> arguments = CheckTable.list(sample.bytes("arguments"));
        write(new File(run, "arguments"), arguments.isEmpty() ? "" : String.join("\0", arguments) + "\0");
        String name = sample.text("name"), failure = firstFailure(sample, execute(sample));
        String said = read(new File(run, "log")).replace("\r", "").replace("[crash]\n", "").trim();
        String log = said.isEmpty() ? "" : show("standard error", said, (int) Math.max(0, said.lines().count() - 12), 0);
        System.out.println(failure.isEmpty() ? "ok   " + name : "FAIL " + name + ": " + failure + log + "\n  " + sample.text("about"));
        return failure.isEmpty();
    }

    private boolean passesAll() throws IOException, InterruptedException {
        List<String> samples = CheckTable.list(data.bytes("samples"));
        int passed = 0;
        for (String sample : samples) passed += passes(new CheckTable(sample)) ? 1 : 0;
        System.out.println("\nSamples passed: " + passed + " of " + samples.size() + ".\n" + data.text("not_checked"));
        return passed == samples.size();
    }

    private static int exitStatus() throws Exception {
        File source = new File(Check.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        File beside = source.isFile() ? source.getParentFile() : source;
        File here = new File(beside, "check.data").isFile() ? beside : new File("").getAbsoluteFile();
        File run = new File(here, ".check-run");
        remove(run);
        try {
            return new Check(here, run).passesAll() ? 0 : 1;
        } catch (IOException trouble) {
            System.out.println("Cannot check: " + trouble.getMessage());
            return 1;
        } finally {
            remove(run);
        }
    }

    public static void main(String[] args) throws Exception {
        // A regular expression needs a deep stack for a long output.
        java.util.concurrent.FutureTask<Integer> check = new java.util.concurrent.FutureTask<>(Check::exitStatus);
        new Thread(null, check, "check", 256L << 20).start();
        System.exit(check.get());
    }
}
