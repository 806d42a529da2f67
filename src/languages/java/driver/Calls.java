package grader;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Makes one case's calls, and writes a line for each. See problem/wire.rs. */
final class Calls {
    /** The code lacks something that the interface declares. */
    static final class Misfit extends Exception {
        private static final long serialVersionUID = 1;

        Misfit(String message) {
            super(message);
        }
    }

    private static final int SPELLINGS = 1, SIGNATURE = 2, RESULT = 3, PARAMETERS = 4;
    private static final int MOST_LISTED = 8;

    private final ByteBuffer input;
    private final OutputStream answers;
    private final PrintStream printed = System.out;
    private final Map<String, Parts> records = new HashMap<>();
    private final List<Target> targets = new ArrayList<>();
    /** The class, or those that may have the functions. */
    private final List<Class<?>> owners = new ArrayList<>();
    private boolean hasClass;
    private Object instance;

    /** One of the interface's methods, and the student's that answers to it. */
    private final class Target {
        final String[] row;
        final Kind[] kinds;
        final Kind returns;
        Executable found;
        Reader[] readers;

        Target(String[] row) {
            this.row = row;
            returns = new Kind(row[RESULT]);
            kinds = new Kind[row.length - PARAMETERS];
            for (int i = 0; i < kinds.length; i++) {
                kinds[i] = new Kind(row[PARAMETERS + i].replace("&", ""));
            }
        }

        /** Of several that fit, the one whose types are spelled most as in the interface. */
        void find(boolean isConstructor) throws Misfit, ClassNotFoundException {
            List<Executable> all = isConstructor ? Arrays.asList(owners.get(0).getDeclaredConstructors()) : methods();
            List<String> spellings = Arrays.asList(row[SPELLINGS].split(" "));
            int best = Integer.MAX_VALUE;
            for (Executable candidate : all) {
                int cost = isConstructor ? 0 : spellings.indexOf(candidate.getName());
                if (cost < 0 || candidate.getParameterCount() != kinds.length || !isCallable(candidate)) continue;
                for (int i = 0; i < kinds.length; i++) {
                    cost += candidate.getParameterTypes()[i] == kinds[i].declared() ? 0 : spellings.size();
                }
                Reader[] fitting = cost < best ? Reader.forParameters(kinds, candidate, records) : null;
                if (fitting != null) {
                    best = cost;
                    found = candidate;
                    readers = fitting;
                }
            }
            if (found == null) {
                String lack = hasClass ? "missing method: " + owners.get(0).getSimpleName() + " has no " : "missing function: there is no static ";
                String has = listed(all.toArray(new Executable[0]), spellings.get(0));
                boolean lacksStatic = !hasClass && has.contains(spellings.get(0) + "(") && !has.contains("static ");
                throw new Misfit(lack + row[SIGNATURE] + "; the code has " + has + (lacksStatic ? ", without `static`" : ""));
            }
            // Now, so that what a static block prints or throws is no part of a call.
            Class.forName(found.getDeclaringClass().getName(), true, found.getDeclaringClass().getClassLoader());
        }

        private boolean isCallable(Executable candidate) {
            boolean lacksResult = candidate instanceof Method && ((Method) candidate).getReturnType() == void.class && returns.tag != 'v';
            return !lacksResult && !candidate.isSynthetic() && (hasClass || Modifier.isStatic(candidate.getModifiers())) && candidate.trySetAccessible();
        }
    }

    Calls(byte[] input, OutputStream answers) {
        this.input = ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN);
        this.answers = answers;
    }

    private List<Executable> methods() {
        List<Executable> all = new ArrayList<>();
        for (Class<?> first : owners) {
            for (Class<?> owner = first; owner != null; owner = owner.getSuperclass()) {
                all.addAll(Arrays.asList(owner.getDeclaredMethods()));
            }
            if (first.getInterfaces().length > 0 || first.getSuperclass() != Object.class) {
                all.addAll(Arrays.asList(first.getMethods()));
            }
        }
        return all;
    }

    /** The student's own, as they would write them: those with a name like this one, or else all. */
    static String listed(Executable[] all, String name) {
        TreeSet<String> alike = new TreeSet<>(), others = new TreeSet<>();
        for (Executable one : all) {
            if (one.isSynthetic() || one.getDeclaringClass().getModule().isNamed()) continue;
            String text = one.toGenericString().replaceAll("([\\w$]+[.$])+|public | throws .*", "").replace(",", ", ");
            (Parts.squashed(one.getName()).equals(Parts.squashed(name)) ? alike : others).add(text);
        }
        List<String> shown = new ArrayList<>(alike.isEmpty() ? others : alike);
        return shown.isEmpty() ? "none at all" : String.join(", ", shown.subList(0, Math.min(shown.size(), MOST_LISTED)));
    }

    /** `classNames` has commas between them. */
    void makeOn(ClassLoader loader, String classNames) throws ReflectiveOperationException, IOException, Misfit {
        for (String name : classNames.split(",")) {
            owners.add(loader.loadClass(name));
        }
        String[] header = Reader.text(input, input.getLong()).split("\n");
        hasClass = !header[0].isEmpty();
        for (int i = 1; i < header.length; i++) {
            String[] row = header[i].split("\t");
            if (row[0].equals("R")) {
                records.put(row[1], new Parts(row, owners.get(0), records));
            } else {
                targets.add(new Target(row));
            }
        }
        long flushEvery = input.getLong();
        long count = input.getLong();
        for (long call = 1; call <= count; call++) {
            int word = (int) input.getLong();
            StringBuilder line = new StringBuilder();
            if (word >> 2 > 0 || hasClass) {
                make(word >> 2, (word & 2) != 0, (word & 1) != 0, line);
            }
            answers.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
            if (call % flushEvery == 0) {
                answers.flush();
            }
        }
        answers.flush();
    }

    private void markPrinting() {
        System.out.flush();
        printed.print("\1\2\1");
        printed.flush();
    }

    private void make(int index, boolean prints, boolean mustThrow, StringBuilder line) throws ReflectiveOperationException, Misfit {
        Target target = targets.get(index);
        if (target.found == null) target.find(index == 0);
        Object[] arguments = new Object[target.readers.length];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = target.readers[i].read(input);
        }
        if (prints) markPrinting();
        Object result = null;
        try {
            if (index > 0) {
                result = ((Method) target.found).invoke(instance, arguments);
            } else {
                // The old object must not count against the new one's memory.
                instance = mustThrow ? instance : null;
                Object made = ((Constructor<?>) target.found).newInstance(arguments);
                instance = mustThrow ? instance : made;
            }
        } catch (InvocationTargetException failed) {
            // Neither endless recursion nor a starter's empty method is an answer.
            boolean isAccident = failed.getCause() instanceof VirtualMachineError
                    || String.valueOf(failed.getCause().getMessage()).endsWith("is not written yet");
            if (!mustThrow || isAccident) throw failed;
            line.append('!');
            for (Class<?> kind = failed.getCause().getClass(); kind != null; kind = kind.getSuperclass()) {
                line.append(kind.getName()).append(' ');
            }
        }
        if (prints) markPrinting();
        if (line.length() > 0) return;
        for (int i = 0; i < arguments.length; i++) {
            if (target.row[PARAMETERS + i].charAt(0) == '&') {
                Writer.write(arguments[i], target.kinds[i], line, records);
                line.append('\t');
            }
        }
        if (target.returns.tag != 'v') Writer.write(result, target.returns, line, records);
    }
}
