package grader;

import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A declared type: the one that a code starts with. See problem/wire.rs. */
final class Kind {
    private static final String PRIMITIVE_TAGS = "ildbc";
    private static final Class<?>[] PLAIN = {int.class, long.class, double.class, boolean.class, char.class};
    private static final Class<?>[] BOXED = {Integer.class, Long.class, Double.class, Boolean.class, Character.class};

    final char tag;
    final Kind[] inner;
    /** A record's name. */
    final String name;
    private final String rest;

    Kind(String code) {
        tag = code.charAt(0);
        name = tag == 'R' ? code.substring(1, code.indexOf(';')) : "";
        String left = code.substring(tag == 'R' ? name.length() + 2 : 1);
        inner = new Kind[tag == 'M' ? 2 : "[LS?".indexOf(tag) >= 0 ? 1 : 0];
        for (int i = 0; i < inner.length; i++) {
            inner[i] = new Kind(left);
            left = inner[i].rest;
        }
        rest = left;
    }

    Kind bare() {
        return tag == '?' ? inner[0] : this;
    }

    boolean isPrimitive() {
        return PRIMITIVE_TAGS.indexOf(tag) >= 0;
    }

    /** The class as the interface spells it; Object for a record. */
    Class<?> declared() {
        switch (tag) {
            case 's': return String.class;
            case '[': return Array.newInstance(inner[0].declared(), 0).getClass();
            case 'L': return List.class;
            case 'S': return Set.class;
            case 'M': return Map.class;
            case '?': return boxed(inner[0].declared());
            case 'R': return Object.class;
            default: return PLAIN[PRIMITIVE_TAGS.indexOf(tag)];
        }
    }

    static Class<?> boxed(Class<?> type) {
        for (int i = 0; i < PLAIN.length; i++) {
            if (type == PLAIN[i]) return BOXED[i];
        }
        return type;
    }
}
