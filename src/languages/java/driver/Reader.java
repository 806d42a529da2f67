package grader;

import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** Reads a value of a declared type into the type that the student's code takes. */
final class Reader {
    private final Kind kind;
    private final Class<?> target;
    /** The class of the container, or of the number, that is made. */
    private Class<?> made;
    private Reader[] inner = {};
    private Parts record;

    private Reader(Kind kind, Class<?> target) {
        this.kind = kind;
        this.target = target;
    }

    /** One for each of the first parameters, or null where one cannot hold its value. */
    static Reader[] forParameters(Kind[] kinds, Executable taker, Map<String, Parts> records) {
        Type[] types = taker.getParameterTypes();
        for (int i = 0; i < types.length; i++) {
            // Generic types cost more start-up time than most cases take.
            if (types[i] != kinds[i].declared() || "LSM".indexOf(kinds[i].tag) >= 0 || kinds[i].tag == '[' && !isPlain(kinds[i])) {
                Type[] generic = taker.getGenericParameterTypes();
                types = generic.length == types.length ? generic : types;
                break;
            }
        }
        Reader[] readers = new Reader[types.length];
        for (int i = 0; i < types.length; i++) {
            readers[i] = of(kinds[i], types[i], records);
            if (readers[i] == null) return null;
        }
        return readers;
    }

    private static boolean isPlain(Kind kind) {
        return kind.tag == '[' ? isPlain(kind.inner[0]) : kind.isPrimitive() || kind.tag == 's';
    }

    private static Class<?> erased(Type type) {
        if (type instanceof Class) return (Class<?>) type;
        if (type instanceof ParameterizedType) return erased(((ParameterizedType) type).getRawType());
        if (type instanceof TypeVariable) return erased(((TypeVariable<?>) type).getBounds()[0]);
        if (type instanceof WildcardType) return erased(((WildcardType) type).getUpperBounds()[0]);
        return Array.newInstance(erased(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
    }

    /** Null where the type cannot hold such a value. */
    static Reader of(Kind kind, Type type, Map<String, Parts> records) {
        Reader reader = new Reader(kind, erased(type));
        Class<?> target = Kind.boxed(reader.target);
        if (kind.tag == 'R') {
            reader.record = records.get(kind.name);
            return reader.record.fits(target) ? reader : null;
        } else if (kind.bare().inner.length == 0) {
            reader.made = Kind.boxed(kind.declared());
            boolean isWider = reader.made == Integer.class && (target == Long.class || target == Double.class);
            reader.made = isWider ? target : reader.made;
            return target.isAssignableFrom(reader.made) ? reader : null;
        }
        Type[] held = {Object.class, Object.class};
        if (kind.tag != 'M' && target.isArray()) {
            reader.made = target;
            held[0] = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType() : target.getComponentType();
        } else if (kind.tag == '[' && target == Object.class) {
            reader.made = kind.declared();
            held[0] = reader.made.getComponentType();
        } else {
            reader.made = container(kind.tag, target);
            held = type instanceof ParameterizedType ? ((ParameterizedType) type).getActualTypeArguments() : held;
        }
        reader.inner = new Reader[kind.inner.length];
        for (int i = 0; i < kind.inner.length; i++) {
            reader.inner[i] = reader.made == null || i >= held.length ? null : of(kind.inner[i], held[i], records);
            if (reader.inner[i] == null) return null;
        }
        return reader;
    }

    private static Class<?> container(char tag, Class<?> target) {
        Class<?>[] usual = tag == 'M' ? new Class<?>[] {HashMap.class, TreeMap.class}
                : tag == 'S' ? new Class<?>[] {HashSet.class, TreeSet.class} : new Class<?>[] {ArrayList.class, LinkedList.class};
        for (Class<?> one : usual) {
            if (target.isAssignableFrom(one) || target == Iterator.class && tag != 'M') return one;
        }
        boolean isOfItsKind = (tag == 'M' ? Map.class : Collection.class).isAssignableFrom(target)
                && (tag == 'S') == java.util.Set.class.isAssignableFrom(target);
        return isOfItsKind && !target.isInterface() && target.getName().startsWith("java.") ? target : null;
    }

    static String text(ByteBuffer input, long size) {
        byte[] bytes = new byte[(int) size];
        input.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    @SuppressWarnings("unchecked")
    Object read(ByteBuffer input) throws ReflectiveOperationException, Calls.Misfit {
        long word = input.getLong();
        if (kind.isPrimitive()) return primitive(kind.tag, word);
        if (word < 0 && target.isPrimitive()) throw new Calls.Misfit("missing method: an argument is null, which no " + target + " can be; take an " + kind.declared().getSimpleName());
        if (word < 0) return null;
        if (kind.tag == '?') return primitive(kind.inner[0].tag, input.getLong());
        if (kind.tag == 's') return text(input, word);
        if (kind.tag == 'R') return record.read(input);
        if (made.isArray()) return array(input, (int) word);
        Object container = made == ArrayList.class ? new ArrayList<>((int) word) : made.getConstructor().newInstance();
        for (long i = 0; i < word; i++) {
            if (kind.tag == 'M') {
                ((Map<Object, Object>) container).put(inner[0].read(input), inner[1].read(input));
            } else {
                ((Collection<Object>) container).add(inner[0].read(input));
            }
        }
        return target == Iterator.class ? ((Collection<?>) container).iterator() : container;
    }

    private Object primitive(char tag, long word) {
        if (tag == 'd') return Double.longBitsToDouble(word);
        if (tag == 'b') return word != 0;
        if (tag == 'c') return (char) word;
        if (made == Integer.class) return (int) word;
        if (made == Double.class) return (double) word;
        return word;
    }

    private Object array(ByteBuffer input, int length) throws ReflectiveOperationException, Calls.Misfit {
        if (made == int[].class && kind.inner[0].tag == 'i') {
            int[] numbers = new int[length];
            for (int i = 0; i < length; i++) {
                numbers[i] = (int) input.getLong();
            }
            return numbers;
        }
        Object array = Array.newInstance(made.getComponentType(), length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, inner[0].read(input));
        }
        return array;
    }
}
