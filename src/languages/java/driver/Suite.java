package grader;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * Runs a JUnit suite and reports each test. Its arguments are the versions of JUnit at hand, with commas
 * between, and the staff's classes. judge/kind/suite/events.rs has the form of the plan and of the reports.
 */
public final class Suite {
    /** One version of JUnit. */
    interface Runner {
        void run(Suite suite, List<Class<?>> classes);

        /** A test of its own, whose classes then start sooner. */
        Class<?> example();
    }

    private static final int MOST_FRAMES = 6;
    private static final int MOST_CHARACTERS = 4000;
    private static final List<String> LIBRARIES =
            Arrays.asList("grader.", "org.junit.", "junit.", "org.opentest4j.", "org.assertj.", "org.hamcrest.");

    /** Null for all. */
    final List<String> wanted;
    private final String secret;
    private final OutputStream side;
    private final FileOutputStream log = new FileOutputStream(FileDescriptor.err);
    /** Given up when memory runs out, so that this can still be told. */
    private byte[] reserve = new byte[1 << 20];

    private Suite(List<String> plan, OutputStream side) {
        this.secret = plan.get(0);
        this.wanted = plan.get(1).equals("all") ? null : plan.subList(2, plan.size());
        this.side = side;
    }

    public static void main(String[] args) throws Exception {
        List<Runner> runners = new ArrayList<>();
        for (String name : args[0].split(",")) {
            runners.add((Runner) Class.forName("grader." + name).getDeclaredConstructor().newInstance());
        }
        if (args.length == 1) {
            Suite rehearsal = new Suite(Arrays.asList("", "all"), OutputStream.nullOutputStream());
            for (Runner runner : runners) {
                runner.run(rehearsal, Arrays.asList(runner.example()));
            }
            System.exit(0);
        }
        String[] plan = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n");
        Suite suite = new Suite(Arrays.asList(plan), new FileOutputStream("/proc/self/fd/3", true));
        suite.say("ready");
        try {
            List<Class<?>> classes = new ArrayList<>();
            for (String name : Arrays.asList(args).subList(1, args.length)) {
                if (isBuilt(name)) {
                    addWithInner(Class.forName(name, false, Suite.class.getClassLoader()), classes);
                }
            }
            for (Runner runner : runners) {
                runner.run(suite, classes);
            }
            suite.say("done");
        } catch (Throwable thrown) {
            suite.reserve = null;
            suite.log.write(("\n[crash]\n" + describe(thrown) + "\n").getBytes(StandardCharsets.UTF_8));
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }

    static boolean isBuilt(String className) {
        return ClassLoader.getSystemResource(className.replace('.', '/') + ".class") != null;
    }

    private static void addWithInner(Class<?> outer, List<Class<?>> classes) {
        if (!Modifier.isAbstract(outer.getModifiers())) {
            classes.add(outer);
        }
        for (Class<?> inner : outer.getDeclaredClasses()) {
            if (Modifier.isStatic(inner.getModifiers())) {
                addWithInner(inner, classes);
            }
        }
    }

    static String escaped(String text) {
        return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r");
    }

    synchronized void say(String kind, String... fields) {
        System.out.flush();
        long printed = 0;
        // An interrupt that a test left pending would close the channel.
        boolean interrupted = Thread.interrupted();
        try {
            printed = log.getChannel().position();
        } catch (IOException closed) {
            // What a test printed is only a help.
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        StringBuilder line = new StringBuilder("\n").append(secret).append('\t').append(kind).append('\t').append(printed);
        for (String field : fields) {
            line.append('\t').append(escaped(field));
        }
        try {
            side.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** An element of an annotation whose class is the course's own, or null if it has none of this name. */
    private static Object element(Annotation annotation, String name) {
        try {
            Method element = annotation.annotationType().getDeclaredMethod(name);
            element.setAccessible(true);
            return element.invoke(annotation);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    /** Begins a test, with the weight and the visibility that Gradescope's `@GradedTest` gives it. */
    void begin(String id, String name, Collection<Annotation> annotations) {
        String weight = "";
        String visibility = "";
        for (Annotation annotation : annotations) {
            if (annotation.annotationType().getSimpleName().equals("GradedTest")) {
                Object stated = element(annotation, "max_score");
                // JGrade calls it so. An annotation with neither gives "null", which the grader refuses.
                weight = String.valueOf(stated == null ? element(annotation, "points") : stated);
                stated = element(annotation, "visibility");
                visibility = stated == null ? "" : stated.toString().toLowerCase(java.util.Locale.ROOT);
            }
        }
        // That is the annotation's default, so it does not show that the staff meant to publish the test.
        say("begin", id, name, weight, visibility.equals("visible") ? "" : visibility);
    }

    /** Ends a test, or with `kind` "broken" all that are left of a class. */
    void fail(String kind, String id, Throwable thrown, boolean isSkip) {
        while (thrown.getCause() != null
                && (thrown instanceof ExceptionInInitializerError || thrown.getCause() instanceof OutOfMemoryError)) {
            thrown = thrown.getCause();
        }
        String outcome = isSkip ? "skip" : thrown instanceof AssertionError ? "fail" : "error";
        if (thrown instanceof OutOfMemoryError) {
            reserve = null;
            outcome = "memory";
        }
        String words = describe(thrown);
        if (words.contains("timed out after ")) {
            outcome = "timeout";
        }
        say(kind, id, outcome, words);
        // JUnit leaves such a test's thread running, which the next tests would pay for.
        if (reserve == null || outcome.equals("timeout")) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static String describe(Throwable thrown) {
        String words = thrown.toString();
        StringBuilder text = new StringBuilder(words.substring(0, Math.min(words.length(), MOST_CHARACTERS)));
        int shown = 0;
        String previous = "";
        for (StackTraceElement frame : thrown.getStackTrace()) {
            boolean isOwn = frame.getModuleName() == null && frame.getLineNumber() > 0;
            for (String library : LIBRARIES) {
                isOwn &= !frame.getClassName().startsWith(library);
            }
            String line = "\nat " + frame.getFileName() + ":" + frame.getLineNumber();
            if (isOwn && !line.equals(previous) && shown++ < MOST_FRAMES) {
                text.append(line);
                previous = line;
            }
        }
        return text.toString();
    }
}
