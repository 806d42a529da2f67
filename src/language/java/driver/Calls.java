package grader;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Makes one case's calls, and writes a line for each: JSON, or nothing for a void one. See problem/wire.rs. */
final class Calls {
    /** The class lacks something that the interface declares. */
    static final class Misfit extends Exception {
        private static final long serialVersionUID = 1;

        Misfit(String message) {
            super(message);
        }
    }

    private static final int NAME = 0, RESULT = 1, PARAMETERS = 2, SIGNATURE = 3;

    private final ByteBuffer input;
    private final OutputStream answers;

    Calls(byte[] input, OutputStream answers) {
        this.input = ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN);
        this.answers = answers;
    }

    void makeOn(Class<?> submission) throws ReflectiveOperationException, IOException, Misfit {
        String[] header = text().split("\n");
        Executable[] found = new Executable[header.length - 1];
        boolean[] returns = new boolean[found.length];
        long flushEvery = input.getLong();
        long count = input.getLong();
        Object instance = null;
        for (long call = 1; call <= count; call++) {
            int index = (int) input.getLong();
            if (found[index] == null) {
                String[] declared = header[index + 1].split("\t");
                found[index] = find(submission, declared, index == 0);
                found[index].setAccessible(true);
                returns[index] = !declared[RESULT].equals("void");
            }
            Class<?>[] kinds = found[index].getParameterTypes();
            Object[] arguments = new Object[kinds.length];
            for (int i = 0; i < kinds.length; i++) {
                arguments[i] = read(kinds[i]);
            }
            StringBuilder line = new StringBuilder();
            if (index == 0) {
                // The old object must not count against the new one's memory.
                instance = null;
                instance = ((Constructor<?>) found[0]).newInstance(arguments);
            } else {
                Object result = ((Method) found[index]).invoke(instance, arguments);
                if (returns[index]) {
                    show(result, line);
                }
            }
            answers.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
            if (call % flushEvery == 0) {
                answers.flush();
            }
        }
        answers.flush();
    }

    private static Executable find(Class<?> submission, String[] declared, boolean constructor) throws Misfit {
        String[] names = declared[PARAMETERS].isEmpty() ? new String[0] : declared[PARAMETERS].split(",");
        Class<?>[] kinds = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) {
            kinds[i] = kind(names[i]);
        }
        try {
            if (constructor) {
                return submission.getDeclaredConstructor(kinds);
            }
            for (Class<?> owner = submission; owner != null; owner = owner.getSuperclass()) {
                for (Method method : owner.getDeclaredMethods()) {
                    if (method.getName().equals(declared[NAME]) && Arrays.equals(method.getParameterTypes(), kinds)) {
                        return method;
                    }
                }
            }
            return submission.getMethod(declared[NAME], kinds);
        } catch (NoSuchMethodException absent) {
            throw new Misfit("missing method: " + submission.getSimpleName() + " has no " + declared[SIGNATURE]);
        }
    }

    private static Class<?> kind(String name) {
        switch (name) {
            case "int": return int.class;
            case "long": return long.class;
            case "double": return double.class;
            case "boolean": return boolean.class;
            case "char": return char.class;
            case "String": return String.class;
            default: return Array.newInstance(kind(name.substring(0, name.length() - 2)), 0).getClass();
        }
    }

    private String text() {
        byte[] bytes = new byte[(int) input.getLong()];
        input.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private Object read(Class<?> kind) {
        if (kind == String.class) return text();
        long word = input.getLong();
        if (kind == int.class) return (int) word;
        if (kind == long.class) return word;
        if (kind == double.class) return Double.longBitsToDouble(word);
        if (kind == boolean.class) return word != 0;
        if (kind == char.class) return (char) word;
        if (kind == int[].class) {
            int[] numbers = new int[(int) word];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = (int) input.getLong();
            }
            return numbers;
        }
        Object array = Array.newInstance(kind.getComponentType(), (int) word);
        for (int i = 0; i < word; i++) {
            Array.set(array, i, read(kind.getComponentType()));
        }
        return array;
    }

    private static void show(Object value, StringBuilder line) {
        if (value instanceof java.util.List) {
            value = ((java.util.List<?>) value).toArray();
        }
        if (value != null && value.getClass().isArray()) {
            line.append('[');
            for (int i = 0; i < Array.getLength(value); i++) {
                show(Array.get(value, i), line.append(i > 0 ? "," : ""));
            }
            line.append(']');
        } else if (value == null || value instanceof Boolean
                || value instanceof Number && Double.isFinite(((Number) value).doubleValue())) {
            line.append(value);
        } else {
            line.append('"');
            for (char c : value.toString().toCharArray()) {
                if (c < ' ' || c == '"' || c == '\\') {
                    line.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
                } else {
                    line.append(c);
                }
            }
            line.append('"');
        }
    }
}
