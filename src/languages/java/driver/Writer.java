package grader;

import java.lang.reflect.Array;
import java.util.Iterator;
import java.util.Map;

/** Writes a result as JSON. See problem/wire.rs. */
final class Writer {
    private static final int DEEPEST = 1000;
    private static final Kind UNKNOWN = new Kind("v");

    private final StringBuilder line;
    private final Map<String, Parts> records;
    private boolean isTooDeep;

    private Writer(StringBuilder line, Map<String, Parts> records) {
        this.line = line;
        this.records = records;
    }

    static void write(Object value, Kind kind, StringBuilder line, Map<String, Parts> records)
            throws ReflectiveOperationException, Calls.Misfit {
        int start = line.length();
        Writer writer = new Writer(line, records);
        writer.show(value, kind, 0);
        if (writer.isTooDeep) {
            line.setLength(start);
            writer.text("<a value with a cycle in it, or over 1000 deep>");
        }
    }

    private void show(Object value, Kind kind, int depth) throws ReflectiveOperationException, Calls.Misfit {
        Kind item = kind.inner.length > 0 ? kind.inner[0] : UNKNOWN;
        if (value == null || value instanceof Boolean || value instanceof Number && Double.isFinite(((Number) value).doubleValue())) {
            line.append(value);
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof Number) {
            text(value.toString());
        } else if (isTooDeep || depth == DEEPEST) {
            isTooDeep = true;
        } else if (value instanceof java.util.Optional) {
            show(((java.util.Optional<?>) value).orElse(null), kind, depth);
        } else if (value.getClass().isArray()) {
            line.append('[');
            for (int i = 0; i < Array.getLength(value); i++) {
                line.append(i > 0 ? "," : "");
                show(Array.get(value, i), item, depth + 1);
            }
            line.append(']');
        } else if (kind.tag == 'R') {
            Parts record = records.get(kind.name);
            for (int i = 0; i < record.kinds.length; i++) {
                line.append(i > 0 ? ',' : '[');
                show(record.part(value, i), record.kinds[i], depth + 1);
            }
            line.append(']');
        } else if (value instanceof Map && kind.tag == 'M') {
            showEntries((Map<?, ?>) value, kind, depth + 1);
        } else if (value instanceof Iterable || value instanceof Iterator) {
            Iterator<?> items = value instanceof Iterable ? ((Iterable<?>) value).iterator() : (Iterator<?>) value;
            line.append('[');
            for (String comma = ""; items.hasNext(); comma = ",") {
                line.append(comma);
                show(items.next(), item, depth + 1);
            }
            line.append(']');
        } else {
            text(value.toString());
        }
    }

    private void showEntries(Map<?, ?> map, Kind kind, int depth) throws ReflectiveOperationException, Calls.Misfit {
        String comma = "";
        line.append("{\"\":[");
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            line.append(comma).append('[');
            show(entry.getKey(), kind.inner[0], depth);
            line.append(',');
            show(entry.getValue(), kind.inner[1], depth);
            line.append(']');
            comma = ",";
        }
        line.append("]}");
    }

    private void text(String text) {
        line.append('"');
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                line.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                line.append(c);
            }
        }
        line.append('"');
    }
}
