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
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles the student's code with the handout's. */
final class CheckBuild {
    private final File run;
    private final CheckTable data;
    private final List<String> classPath = new ArrayList<>();
    /** The classes of the first source in the last compilation. */
    private final List<String> made = new ArrayList<>();

    CheckBuild(File run, CheckTable data) throws IOException {
        this.run = run;
        this.data = data;
        for (String place : data.texts("class_path")) classPath.add(new File(run, place).getPath());
    }

    /** Returns the command that starts the program. */
    List<String> build(File here) throws IOException, ClassNotFoundException {
        for (String name : data.texts("required")) {
            if (!new File(here, name).isFile()) throw new IOException(name + " is not here; your code belongs in it");
        }
        List<String> sources = data.texts("sources"), library = data.texts("library"), helpers = new ArrayList<>();
        for (String name : here.list()) {
            if (!name.endsWith(".java") || name.startsWith(".") || name.equals("Check.java")) continue;
            Check.write(new File(run, "build/" + name), Check.read(new File(here, name)));
            if (!sources.contains("build/" + name) && !library.contains("library/" + name)) helpers.add("build/" + name);
        }
        data.writeFiles("files", run);
        String errors = compile(data.texts("driver"), "plain_options", "support");
        if (errors == null) errors = compile(library, "plain_options", "library");
        if (errors != null) throw new IOException("the handout's own code does not compile with this JDK:\n" + errors);
        errors = compile(sources, "options", "classes");
        // The student's other sources come along only where the program does not build without them.
        if (errors != null && sources.addAll(helpers)) errors = compile(sources, "options", "classes");
        if (errors != null) throw new IOException("your code does not compile:\n" + errors);
        List<String> command = data.texts("jvm_arguments");
        command.add(0, new File(System.getProperty("java.home"), "bin/java").getPath());
        command.add(entry(data.text("entry"), data.text("class")));
        return command;
    }

    /** Returns the compiler's messages if it fails. */
    private String compile(List<String> names, String optionsKey, String into) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) throw new IOException("this Java has no compiler; install a JDK, version 11 or later");
        List<JavaFileObject> sources = new ArrayList<>();
        for (String name : names) {
            File file = new File(run, name);
            String text = CheckTable.decoded(Check.read(file).replaceFirst("^\u00ef\u00bb\u00bf", ""));
            sources.add(new SimpleJavaFileObject(file.toURI(), JavaFileObject.Kind.SOURCE) {
                @Override public CharSequence getCharContent(boolean ignoresErrors) { return text; }
                @Override public String getName() { return file.getName(); }
                // The grader takes a public class in a file of any name.
                @Override public boolean isNameCompatible(String simple, JavaFileObject.Kind kind) { return !simple.contains("-"); }
            });
        }
        Files.createDirectories(new File(run, into).toPath());
        List<String> all = data.texts(optionsKey);
        all.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), "-d", new File(run, into).getPath()));
        made.clear();
        StringWriter messages = new StringWriter();
        try (JavaFileManager files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            @Override
            public JavaFileObject getJavaFileForOutput(JavaFileManager.Location place, String name, JavaFileObject.Kind kind, FileObject source) throws IOException {
                if (source == sources.get(0)) made.add(name);
                return super.getJavaFileForOutput(place, name, kind, null);
            }
        }) {
            return sources.isEmpty() || compiler.getTask(messages, files, null, all, null, sources).call() ? null : messages.toString();
        }
    }

    /** Returns the class to start from, or for functions all classes that may have them. */
    private String entry(String kind, String name) throws IOException, ClassNotFoundException {
        if (kind.equals("staff")) return name;
        List<URL> path = new ArrayList<>();
        for (String place : classPath) path.add(new File(place).toURI().toURL());
        List<Class<?>> found = new ArrayList<>();
        try (URLClassLoader loader = new URLClassLoader(path.toArray(new URL[0]), ClassLoader.getPlatformClassLoader())) {
            for (String own : made) {
                Class<?> type = loader.loadClass(own);
                boolean fits = kind.equals("class") ? type.getSimpleName().equals(name)
                        : kind.equals("functions") ? !type.isAnonymousClass()
                        : Arrays.stream(type.getDeclaredMethods()).anyMatch(method -> method.getName().equals("main"));
                if (fits) found.add(type);
            }
        }
        if (found.isEmpty()) throw new IOException(kind.equals("main") ? "there is no main method" : "there is no class " + name);
        found.sort(Comparator.comparing((Class<?> type) -> type.getName().contains("$"))
                .thenComparing(type -> !Modifier.isPublic(type.getModifiers())).thenComparing(type -> !type.getName().equals("Main")));
        return String.join(",", found.stream().limit(kind.equals("functions") ? found.size() : 1).map(Class::getName).toArray(String[]::new));
    }
}
