// Tries your code on the samples: `java Check.java`. Write nothing here; README.md says where.

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Contents are held as strings with a char for each byte. */
public final class Check {
    private static final int OUTPUT = 0, FILE = 1, REPLY = 2;
    private static final int DROP_CR = 1, TRIM = 2, OR_NEWLINE = 4, IS_TEXT = 8, LOCATE = 16, SHOW = 32;

    private final File run;
    private final CheckPlan plan;
    private final CheckPatterns.Node[] nodes;
    private final String note;
    private final int seconds, mostOutput;
    private final List<String> crashSigns;
    private final CheckBuild build;

    private Check(File here, File run) throws IOException, ClassNotFoundException {
        this.run = run;
        File data = new File(here, "check.data");
        if (!data.isFile()) throw new IOException("check.data is not here; run this in the handout's folder");
        plan = new CheckPlan(Files.readAllBytes(data.toPath()));
        nodes = new CheckPatterns.Node[plan.word()];
        Arrays.setAll(nodes, index -> new CheckPatterns.Node(plan));
        note = plan.text();
        seconds = plan.word();
        mostOutput = plan.word();
        crashSigns = plan.texts();
        build = new CheckBuild(here, run, plan);
    }

    static String read(File file) throws IOException {
        return new String(Files.readAllBytes(file.toPath()), StandardCharsets.ISO_8859_1);
    }

    static void write(File folder, Map<String, String> files) throws IOException {
        for (Map.Entry<String, String> entry : files.entrySet()) {
            File file = new File(folder, entry.getKey());
            file.getParentFile().mkdirs();
            try (java.io.OutputStream out = new java.io.FileOutputStream(file)) {
                out.write(entry.getValue().getBytes(StandardCharsets.ISO_8859_1));
            }
        }
    }

    private static void remove(File file) {
        // First as a file or a link, so that no link is followed.
        File[] inside = file.delete() ? null : file.listFiles();
        if (inside != null) Arrays.stream(inside).forEach(Check::remove);
        file.delete();
    }

    /** What went wrong with the run, if anything. */
    private String execute(int lowest, int highest) throws IOException, InterruptedException {
        File output = new File(run, "output"), log = new File(run, "log");
        java.lang.Process child = new ProcessBuilder(build.command).directory(new File(run, "work"))
                .redirectInput(new File(run, "input")).redirectOutput(output).redirectError(log).start();
        long start = System.nanoTime();
        try {
            for (boolean hasEnded = false; !hasEnded; ) {
                hasEnded = child.waitFor(20, TimeUnit.MILLISECONDS);
                if (Math.max(output.length(), log.length()) > mostOutput) return "it printed too much";
                if (!hasEnded && System.nanoTime() - start > seconds * 1e9) return "it did not end, and was stopped after " + seconds + " s";
            }
        } finally {
            child.destroyForcibly().waitFor();
        }
        // Windows has 32 bits for a status, where the grader has 8.
        int status = child.exitValue() & 255;
        if (Math.abs(child.exitValue()) > 0xffff || status != 0 && crashSigns.stream().anyMatch(read(log)::contains)) return "it crashed";
        return lowest <= status && status <= highest ? "" : "the exit status, " + status + ", is wrong";
    }

    private static String show(String title, String text, long from, int column) {
        String[] lines = text.split("\n", -1);
        StringBuilder shown = new StringBuilder("\n  " + title + ":");
        if (text.isEmpty() || from >= lines.length) return shown + "\n    (nothing)";
        for (int i = (int) from; i < Math.min(lines.length, from + 12); i++) {
            String line = i == from && column > 100 ? "..." + lines[i].substring(Math.min(column - 60, lines[i].length())) : lines[i];
            shown.append("\n    ").append(CheckPlan.decoded(line.length() > 200 ? line.substring(0, 200) + "..." : line));
        }
        return shown + (lines.length > from + 12 ? "\n    ..." : "");
    }

    private String fetch(int source, int index, int column, String name, int flags) throws IOException {
        File file = new File(run, source == FILE ? "work/" + name : source == REPLY ? "replies" : "output");
        if (!file.isFile()) return null;
        String text = File.separatorChar == '\\' && (flags & IS_TEXT) != 0 ? read(file).replace("\r\n", "\n") : read(file);
        if (source == OUTPUT || source == FILE) return text;
        String[] pieces = text.split(source == REPLY ? "\n" : "\1\2\1", index + 2);
        if (index + 1 >= pieces.length) return null;
        return source == REPLY ? Arrays.stream(pieces[index].split("\t")).skip(column).findFirst().orElse("") : pieces[index];
    }

    private static String trimmed(String text) {
        StringBuilder kept = new StringBuilder();
        for (String line : text.split("\n")) kept.append(withoutEnd(line, " \t\r")).append('\n');
        return withoutEnd(kept.toString(), "\n");
    }

    private static String withoutEnd(String text, String letters) {
        int end = text.length();
        while (end > 0 && letters.indexOf(text.charAt(end - 1)) >= 0) end--;
        return text.substring(0, end);
    }

    /** Reads one of a sample's demands. Unless the sample has failed already, it holds the run against it. */
    private String objection(String trouble, boolean hasFailed) throws IOException {
        int source = plan.word(), index = plan.word(), column = plan.word(), flags = plan.word(), pattern = plan.word();
        String place = plan.text(), complaint = plan.text(), expected = plan.raw();
        Map<String, String> legible = plan.pairs();
        if (hasFailed || !trouble.isEmpty() && (source == OUTPUT || source == FILE)) return "";
        String text = fetch(source, index, column, place, flags);
        if (text == null) return place + ": " + (!trouble.isEmpty() ? trouble : source == FILE ? "it was not written" : "the program ended here");
        if ((flags & DROP_CR) != 0) text = text.replace("\r", "");
        if ((flags & TRIM) != 0) text = trimmed(text);
        CheckPatterns matcher = new CheckPatterns(nodes, text);
        if (matcher.fits(pattern) || (flags & OR_NEWLINE) != 0 && new CheckPatterns(nodes, text + "\n").fits(pattern)) return "";
        String[] fitting = text.substring(0, (flags & LOCATE) != 0 ? matcher.furthest : 0).split("\n", -1);
        int line = fitting.length - 1, from = fitting[line].length();
        String message = place + (matcher.complaint.isEmpty() ? complaint : matcher.complaint) + (line > 0 ? " from line " + (line + 1) + " on" : "");
        for (Map.Entry<String, String> change : legible.entrySet()) {
            text = text.replace(change.getKey(), change.getValue());
            expected = expected.replace(change.getKey(), change.getValue());
        }
        return (flags & SHOW) == 0 ? message : message + show("expected", expected, line, from) + show("got", text, line, from);
    }

    private boolean passesSample() throws IOException, InterruptedException {
        String name = plan.text(), about = plan.text(), arguments = "", failure = "";
        // In a file, since Windows would expand a star in them and lose what its code page lacks.
        for (int left = plan.word(); left > 0; left--) arguments += plan.raw() + "\0";
        remove(new File(run, "work"));
        new File(run, "work").mkdirs();
        write(run, Map.of("arguments", arguments));
        write(run, build.beside);
        write(run, plan.pairs());
        String trouble = execute(plan.word(), plan.word());
        for (int left = plan.word(); left > 0; left--) failure += objection(trouble, !failure.isEmpty());
        if (failure.isEmpty()) failure = trouble;
        String said = read(new File(run, "log")).replace("\r", "").replace("[crash]\n", "").trim();
        String shown = said.isEmpty() ? "" : show("standard error", said, Math.max(0, said.lines().count() - 12), 0);
        System.out.println(failure.isEmpty() ? "ok   " + name : "FAIL " + name + ": " + failure + shown + "\n  " + about);
        return failure.isEmpty();
    }

    private boolean passes() throws IOException, InterruptedException {
        int count = plan.word(), passed = 0;
        for (int i = 0; i < count; i++) passed += passesSample() ? 1 : 0;
        System.out.println("\nSamples passed: " + passed + " of " + count + ".\n" + note);
        return passed == count;
    }

    private static File folder() throws java.net.URISyntaxException {
        File place = new File(Check.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        File folder = place.isFile() ? place.getParentFile() : place;
        return new File(folder, "check.data").isFile() ? folder : new File("").getAbsoluteFile();
    }

    public static void main(String[] args) throws Exception {
        File here = folder(), run = new File(here, ".check-run");
        boolean passes = false;
        remove(run);
        try {
            passes = new Check(here, run).passes();
        } catch (IOException trouble) {
            System.out.println("Cannot check: " + trouble.getMessage());
        } finally {
            remove(run);
        }
        System.exit(passes ? 0 : 1);
    }
}
