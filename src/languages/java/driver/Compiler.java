package grader;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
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

/**
 * A warm javac. Sources come in and classes go out through pipes, as name and content by turns, and
 * nothing touches the disk, so one student's classes cannot reach another's build. A failure gets
 * an empty reply and no message: the grader then asks a cold javac.
 */
public final class Compiler {
    public static void main(String[] options) throws Exception {
        OutputStream side = Driver.openSideChannel();
        InputStream requests = new BufferedInputStream(System.in);
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        JavaFileManager libraries = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        while (true) {
            InputStream request = new java.io.ByteArrayInputStream(Driver.receive(requests));
            List<JavaFileObject> sources = new ArrayList<>();
            while (request.available() > 0) {
                String name = new String(Driver.receive(request), StandardCharsets.UTF_8);
                String text = new String(Driver.receive(request), StandardCharsets.UTF_8);
                sources.add(new SimpleJavaFileObject(new URI("source", null, "/" + name, null), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoreErrors) {
                        return text;
                    }
                });
            }
            Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();
            ByteArrayOutputStream reply = new ByteArrayOutputStream();
            JavaFileManager files = collecting(libraries, classes);
            if (javac.getTask(new StringWriter(), files, null, Arrays.asList(options), null, sources).call()) {
                for (Map.Entry<String, ByteArrayOutputStream> compiled : classes.entrySet()) {
                    Driver.send(reply, compiled.getKey().getBytes(StandardCharsets.UTF_8));
                    Driver.send(reply, compiled.getValue().toByteArray());
                }
            }
            Driver.send(side, reply.toByteArray());
        }
    }

    private static JavaFileManager collecting(JavaFileManager libraries, Map<String, ByteArrayOutputStream> classes) {
        return new ForwardingJavaFileManager<JavaFileManager>(libraries) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject source) {
                return new SimpleJavaFileObject(URI.create("class:/output"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                        classes.put(name.replace('.', '/') + ".class", bytes);
                        return bytes;
                    }
                };
            }
        };
    }
}
