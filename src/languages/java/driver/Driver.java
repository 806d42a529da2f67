package grader;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Runs a submission on a large stack. The modes are "stdio", "calls" (one case of a class problem)
 * and "shared" (case after case, each in a fresh class loader). There are no lambdas here, since the
 * first one costs more start-up time than most cases take.
 */
public final class Driver implements Runnable, Thread.UncaughtExceptionHandler {
    private static final long STACK_BYTES = 256L << 20;
    private static final int MOST_FRAMES = 6;
    /** Well under the sandbox's cap, which a shared JVM is not watched closely enough for. */
    private static final int MOST_SHARED_THREADS = 64;
    private static final PrintStream LOG = System.err;
    /** Made beforehand, for when the student's static fields have left no room to build a message. */
    private static final byte[] OUT_OF_MEMORY = "\n[crash]\njava.lang.OutOfMemoryError\n".getBytes(StandardCharsets.UTF_8);
    /** Whether a handout's self-check started this. It passes files, since not every system can pass a descriptor. */
    private static final boolean IS_SELF_CHECK = System.getProperty("grader.selfCheck") != null;
    private static String[] arguments;
    /**
     * With commas between, the class to start from and then: for functions, all others that may have them; for a program,
     * those whose assertions are switched on.
     */
    private static String classNames;

    private final Class<?> submission;
    private final Calls calls;

    private Driver(Class<?> submission, Calls calls) {
        this.submission = submission;
        this.calls = calls;
    }

    public static void main(String[] args) throws Exception {
        OutputStream side = openSideChannel();
        classNames = args[2];
        // A program that starts another JVM on its own classes finds them by this.
        System.setProperty("java.class.path", args[1]);
        String className = classNames.split(",")[0];
        if (args[0].equals("shared")) {
            serve(args[1], className, side);
            return;
        }
        arguments = IS_SELF_CHECK ? readArguments() : java.util.Arrays.copyOfRange(args, 3, args.length);
        // Up to "ready" none of the student's code has run, so a failure is the grader's own.
        ClassLoader loader = loader(args[1]);
        boolean stdio = args[0].equals("stdio");
        String[] names = classNames.split(",");
        for (int i = 1; stdio && i < names.length; i++) {
            loader.setClassAssertionStatus(names[i], true);
        }
        Class<?> submission = loader.loadClass(className);
        Calls calls = stdio ? null : new Calls(System.in.readAllBytes(), new BufferedOutputStream(side));
        side.write("ready\n".getBytes(StandardCharsets.UTF_8));
        Driver driver = new Driver(submission, calls);
        Thread.setDefaultUncaughtExceptionHandler(driver);
        driver.runOnStack(STACK_BYTES);
        System.out.flush();
        if (!stdio) {
            Runtime.getRuntime().halt(0);
        }
    }

    static OutputStream openSideChannel() throws IOException {
        return new FileOutputStream(IS_SELF_CHECK ? "../replies" : "/proc/self/fd/3");
    }

    /** Each ends with a zero byte. On a command line, Windows would expand a star and lose what its code page lacks. */
    private static String[] readArguments() throws IOException {
        try (InputStream file = new FileInputStream("../arguments")) {
            String[] words = new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\0", -1);
            return java.util.Arrays.copyOf(words, words.length - 1);
        }
    }

    static byte[] receive(InputStream requests) throws IOException {
        return requests.readNBytes(ByteBuffer.wrap(requests.readNBytes(4)).order(ByteOrder.LITTLE_ENDIAN).getInt());
    }

    static void send(OutputStream side, byte[] body) throws IOException {
        side.write(ByteBuffer.allocate(4 + body.length).order(ByteOrder.LITTLE_ENDIAN).putInt(body.length).put(body).array());
    }

    private static URLClassLoader loader(String classPath) throws IOException {
        String[] parts = classPath.split(":");
        URL[] urls = new URL[parts.length];
        for (int i = 0; i < parts.length; i++) {
            urls[i] = new File(parts[i]).toURI().toURL();
        }
        return new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
    }

    /** Any failure, or any trace that a case leaves behind, ends this JVM without an answer. */
    private static void serve(String classPath, String className, OutputStream side) throws Exception {
        InputStream requests = new java.io.BufferedInputStream(new FileInputStream(FileDescriptor.in));
        Thread.setDefaultUncaughtExceptionHandler(new Driver(null, null));
        List<Object> untouched = sharedState();
        while (true) {
            byte[] request = receive(requests);
            ByteArrayOutputStream answers = new ByteArrayOutputStream();
            if (request.length > 0) {
                System.setIn(new ByteArrayInputStream(new byte[0]));
                long firstThread = new Thread().getId();
                try (URLClassLoader loader = loader(classPath)) {
                    new Driver(loader.loadClass(className), new Calls(request, answers)).runOnStack(STACK_BYTES / 4);
                }
                if (!sharedState().equals(untouched) || new Thread().getId() - firstThread > MOST_SHARED_THREADS) {
                    Runtime.getRuntime().halt(1);
                }
            }
            send(side, answers.toByteArray());
        }
    }

    private static List<Object> sharedState() {
        ThreadGroup all = Thread.currentThread().getThreadGroup().getParent();
        List<Object> state = new ArrayList<>(List.of(all.activeCount(), System.out, System.err, Locale.getDefault()));
        state.add(java.util.TimeZone.getDefault());
        state.add(Thread.getDefaultUncaughtExceptionHandler());
        state.add(System.getProperties().clone());
        // A stream that a case has closed shows an error once it is written to.
        for (PrintStream stream : List.of(System.out, System.err)) {
            stream.print("");
            state.add(stream.checkError());
        }
        return state;
    }

    private void runOnStack(long bytes) throws InterruptedException {
        Thread thread = new Thread(null, this, "main", bytes);
        thread.setContextClassLoader(submission.getClassLoader());
        thread.start();
        thread.join();
    }

    @Override
    public void run() {
        try {
            if (calls == null) {
                runMain();
            } else {
                calls.makeOn(submission.getClassLoader(), classNames);
            }
        } catch (Throwable thrown) {
            crash(thrown);
        }
    }

    /** As in plain Java, another thread's exception ends only that thread. Running out of memory ends the run. */
    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            crash(thrown);
        }
        LOG.print("Exception in thread \"" + thread.getName() + "\" ");
        thrown.printStackTrace(LOG);
    }

    private static void crash(Throwable thrown) {
        try {
            report(thrown);
        } catch (OutOfMemoryError full) {
            LOG.write(OUT_OF_MEMORY, 0, OUT_OF_MEMORY.length);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private void runMain() throws ReflectiveOperationException {
        Method main;
        try {
            main = submission.getDeclaredMethod("main", String[].class);
        } catch (NoSuchMethodException absent) {
            main = submission.getDeclaredMethod("main");
        }
        main.setAccessible(true);
        Object instance = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = submission.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private static void report(Throwable thrown) {
        while (thrown.getCause() != null && (thrown instanceof InvocationTargetException
                || thrown instanceof ExceptionInInitializerError || thrown.getCause() instanceof OutOfMemoryError)) {
            thrown = thrown.getCause();
        }
        StringBuilder text = new StringBuilder("\n[crash]\n");
        text.append(thrown instanceof Calls.Misfit ? thrown.getMessage() : thrown.toString());
        int shown = 0;
        String previous = "";
        for (StackTraceElement frame : thrown.getStackTrace()) {
            String line = "\nat " + frame.getClassName() + "." + frame.getMethodName()
                    + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
            boolean students = frame.getModuleName() == null && !frame.getClassName().startsWith("grader.")
                    && frame.getLineNumber() > 0;
            if (students && !line.equals(previous) && shown++ < MOST_FRAMES) {
                text.append(line);
                previous = line;
            }
        }
        System.out.flush();
        LOG.println(text);
    }
}
