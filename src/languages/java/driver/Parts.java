package grader;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** One of the interface's records: made by its constructor, and read by its fields or getters. */
final class Parts {
    final Kind[] kinds;
    private final String name;
    private final String[] names;
    private final Class<?> submission;
    private final Map<String, Parts> records;
    private final Map<Class<?>, AccessibleObject[]> getters = new HashMap<>();
    private Class<?> type;
    private Constructor<?> constructor;
    private Reader[] readers;
    /** For each argument of the constructor, the part that it is. */
    private int[] passed;
    /** Null for a part that has none. */
    private Field[] fields;
    private boolean[] isPassed;

    /** `row` is its line of the interface. */
    Parts(String[] row, Class<?> submission, Map<String, Parts> records) {
        this.name = row[1];
        this.submission = submission;
        this.records = records;
        names = new String[row.length / 2 - 1];
        kinds = new Kind[names.length];
        for (int i = 0; i < names.length; i++) {
            names[i] = row[2 * i + 2];
            kinds[i] = new Kind(row[2 * i + 3]);
        }
    }

    static String squashed(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    boolean fits(Class<?> target) {
        if (target.getSimpleName().equals(name)) {
            type = target;
        }
        String own = submission.getName();
        for (String place : new String[] {own + "$", own.substring(0, own.lastIndexOf('.') + 1), ""}) {
            try {
                type = type != null ? type : submission.getClassLoader().loadClass(place + name);
            } catch (ClassNotFoundException elsewhere) {
                continue;
            }
        }
        return type != null && target.isAssignableFrom(type);
    }

    private Field field(Class<?> of, String part) {
        for (Class<?> owner = of; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                boolean isIt = !Modifier.isStatic(field.getModifiers()) && squashed(field.getName()).equals(squashed(part));
                if (isIt && field.trySetAccessible()) return field;
            }
        }
        return null;
    }

    /** By their names, where all are the parts'; else in order. */
    private int[] order(Constructor<?> candidate) {
        int[] named = new int[candidate.getParameterCount()], plain = new int[named.length];
        int found = 0;
        for (int i = 0; i < named.length; i++) {
            plain[i] = i;
            for (int part = 0; part < names.length; part++) {
                if (squashed(candidate.getParameters()[i].getName()).equals(squashed(names[part]))) {
                    named[i] = part;
                    found++;
                }
            }
        }
        return found == named.length ? named : plain;
    }

    /** Whether it takes some of the parts, and the class has fields for the others. */
    private boolean takeUp(Constructor<?> candidate) {
        passed = order(candidate);
        Kind[] taken = new Kind[passed.length];
        for (int i = 0; i < passed.length; i++) {
            taken[i] = kinds[passed[i]];
        }
        Reader[] first = Reader.forParameters(taken, candidate, records);
        if (first == null || !candidate.trySetAccessible()) return false;
        readers = new Reader[kinds.length];
        fields = new Field[kinds.length];
        isPassed = new boolean[kinds.length];
        for (int i = 0; i < passed.length; i++) {
            readers[passed[i]] = first[i];
            isPassed[passed[i]] = true;
        }
        for (int i = 0; i < kinds.length; i++) {
            fields[i] = field(type, names[i]);
            if (!isPassed[i] && fields[i] != null) readers[i] = Reader.of(kinds[i], fields[i].getGenericType(), records);
            if (readers[i] == null) return false;
        }
        constructor = candidate;
        return true;
    }

    private void findConstructor() throws Calls.Misfit {
        for (int count = kinds.length; count >= 0; count--) {
            for (Constructor<?> candidate : type.getDeclaredConstructors()) {
                if (candidate.getParameterCount() == count && takeUp(candidate)) return;
            }
        }
        boolean isInner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
        throw new Calls.Misfit("missing method: " + name + " has no constructor that takes (" + String.join(", ", names)
                + "); the code has " + (isInner ? "an inner class that is not static" : Calls.listed(type.getDeclaredConstructors(), "")));
    }

    Object read(ByteBuffer input) throws ReflectiveOperationException, Calls.Misfit {
        if (constructor == null) findConstructor();
        Object[] values = new Object[kinds.length], arguments = new Object[passed.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = readers[i].read(input);
        }
        for (int i = 0; i < passed.length; i++) {
            arguments[i] = values[passed[i]];
        }
        Object made = constructor.newInstance(arguments);
        for (int i = 0; i < values.length; i++) {
            // In `Node(int value, Node parent)`, the second argument is not the part `left`.
            if (!isPassed[i] || values[i] != null && fields[i] != null && fields[i].get(made) == null) {
                fields[i].set(made, values[i]);
            }
        }
        return made;
    }

    private AccessibleObject getter(Class<?> of, String part) throws Calls.Misfit {
        Field field = field(of, part);
        if (field != null && !Modifier.isPrivate(field.getModifiers())) return field;
        for (Class<?> owner = of; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                for (String prefix : new String[] {"", "get", "is"}) {
                    boolean isIt = method.getParameterCount() == 0 && squashed(method.getName()).equals(prefix + squashed(part));
                    if (isIt && method.trySetAccessible()) return method;
                }
            }
        }
        if (field != null) return field;
        throw new Calls.Misfit("missing method: " + of.getSimpleName() + " has no field or getter " + part + ", for " + name);
    }

    Object part(Object value, int index) throws ReflectiveOperationException, Calls.Misfit {
        AccessibleObject[] known = getters.get(value.getClass());
        if (known == null) {
            known = new AccessibleObject[names.length];
            getters.put(value.getClass(), known);
        }
        if (known[index] == null) known[index] = getter(value.getClass(), names[index]);
        return known[index] instanceof Field ? ((Field) known[index]).get(value) : ((Method) known[index]).invoke(value);
    }
}
