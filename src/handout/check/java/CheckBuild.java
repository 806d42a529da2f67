import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles the student's code with the handout's. */
final class CheckBuild {
    private static final int STAFF = 0, CLASS = 1, FUNCTIONS = 2;

    private final File run;
    /** The files that every run finds. */
    final Map<String, String> beside;
    final List<String> command;

    CheckBuild(File here, File run, CheckPlan plan) throws IOException, ClassNotFoundException {
        this.run = run;
        plan.texts();
        for (String name : plan.texts()) {
            if (!new File(here, name).isFile()) throw new IOException(name + " is not here; your code belongs in it");
        }
        Map<String, String> own = new LinkedHashMap<>();
        for (String name : here.list()) {
            boolean isSource = name.endsWith(".java") && !name.startsWith(".") && !name.equals("Check.java");
            if (isSource) own.put("build/" + name, Check.read(new File(here, name)));
        }
        Map<String, String> given = plan.pairs();
        Check.write(run, own);
        Check.write(run, given);
        beside = plan.pairs();
        command = plan.texts();
        List<String> options = plan.texts(), flagged = plan.texts(), support = plan.texts(), library = plan.texts(), sources = plan.texts();
        List<String> places = new ArrayList<>(), made = new ArrayList<>();
        for (String place : plan.texts()) places.add(new File(run, place).getPath());
        for (List<String> words : List.of(options, flagged)) words.addAll(List.of("-cp", String.join(File.pathSeparator, places)));
        String words = compile(support, options, "support", new ArrayList<>());
        if (words == null) words = compile(library, options, "library", new ArrayList<>());
        if (words != null) throw new IOException("the handout's own code does not compile with this JDK:\n" + words);
        words = compile(sources, flagged, "classes", made);
        // The student's other sources come along only where the program does not build without them.
        own.keySet().removeIf(name -> sources.contains(name) || library.contains("library/" + new File(name).getName()));
        if (words != null && sources.addAll(own.keySet())) words = compile(sources, flagged, "classes", made);
        if (words != null) throw new IOException("your code does not compile:\n" + words);
        List<URL> path = new ArrayList<>();
        for (String place : places) path.add(new File(place).toURI().toURL());
        int wanted = plan.word();
        String name = plan.text();
        command.add(0, new File(System.getProperty("java.home"), "bin/java").getPath());
        command.add(wanted == STAFF ? name : entry(wanted, name, made, path));
    }

    /** The compiler's words if it fails. The classes of the first source are added to `made`. */
    private String compile(List<String> names, List<String> options, String into, List<String> made) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) throw new IOException("this Java has no compiler; install a JDK, version 11 or later");
        List<JavaFileObject> sources = new ArrayList<>();
        for (String name : names) {
            File file = new File(run, name);
            String text = CheckPlan.decoded(Check.read(file).replaceFirst("^\u00ef\u00bb\u00bf", ""));
            sources.add(new SimpleJavaFileObject(file.toURI(), JavaFileObject.Kind.SOURCE) {
                @Override public CharSequence getCharContent(boolean ignoresErrors) { return text; }
                @Override public String getName() { return file.getName(); }
                // The grader takes a public class in a file of any name.
                @Override public boolean isNameCompatible(String simple, JavaFileObject.Kind kind) { return !simple.contains("-"); }
            });
        }
        Files.createDirectories(new File(run, into).toPath());
        List<String> all = new ArrayList<>(options);
        all.addAll(List.of("-d", new File(run, into).getPath()));
        StringWriter words = new StringWriter();
        try (JavaFileManager files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            @Override
            public JavaFileObject getJavaFileForOutput(JavaFileManager.Location place, String name, JavaFileObject.Kind kind, FileObject source) throws IOException {
                if (source == sources.get(0)) made.add(name);
                return super.getJavaFileForOutput(place, name, kind, null);
            }
        }) {
            return sources.isEmpty() || compiler.getTask(words, files, null, all, null, sources).call() ? null : words.toString();
        }
    }

    /** The class to start from; for functions, all that may have them. */
    private static String entry(int wanted, String name, List<String> made, List<URL> path) throws IOException, ClassNotFoundException {
        List<Class<?>> found = new ArrayList<>();
        try (URLClassLoader loader = new URLClassLoader(path.toArray(new URL[0]), ClassLoader.getPlatformClassLoader())) {
            for (String own : made) {
                Class<?> type = loader.loadClass(own);
                boolean fits = wanted == CLASS ? type.getSimpleName().equals(name)
                        : wanted == FUNCTIONS ? !type.isAnonymousClass()
                        : Arrays.stream(type.getDeclaredMethods()).anyMatch(method -> method.getName().equals("main"));
                if (fits) found.add(type);
            }
        }
        if (found.isEmpty()) throw new IOException(wanted == CLASS ? "there is no class " + name : wanted == FUNCTIONS ? "there is no class" : "there is no main method");
        found.sort(Comparator.comparing((Class<?> type) -> type.getName().contains("$"))
                .thenComparing(type -> !Modifier.isPublic(type.getModifiers())).thenComparing(type -> !type.getName().equals("Main")));
        return String.join(",", found.stream().limit(wanted == FUNCTIONS ? found.size() : 1).map(Class::getName).toArray(String[]::new));
    }
}
