import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A part of check.data, which is a list of keys and values in turn. Bytes are held as a string with a char for each. */
final class CheckTable {
    static final String DAMAGED = "check.data is damaged; get the handout again";
    final Map<String, String> entries = new LinkedHashMap<>();

    CheckTable(String data) throws IOException {
        List<String> items = list(data);
        for (int i = 1; i < items.size(); i += 2) entries.put(decoded(items.get(i - 1)), items.get(i));
    }

    /** Each item is written as its size, a colon, its bytes and a zero byte. */
    static List<String> list(String data) throws IOException {
        List<String> items = new ArrayList<>();
        for (int at = 0; at < data.length(); ) {
            int start = data.indexOf(':', at) + 1;
            String size = data.substring(at, Math.max(at, start - 1));
            int end = size.matches("\\d{1,9}") ? start + Integer.parseInt(size) : -1;
            if (!data.startsWith("\0", end)) throw new IOException(DAMAGED);
            items.add(data.substring(start, end));
            at = end + 1;
        }
        return items;
    }

    static String decoded(String bytes) {
        return new String(bytes.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    }

    String bytes(String key) {
        return entries.getOrDefault(key, "");
    }

    boolean has(String key) {
        return !bytes(key).isEmpty();
    }

    String text(String key) {
        return decoded(bytes(key));
    }

    double number(String key) {
        return has(key) ? Double.parseDouble(bytes(key)) : 0;
    }

    List<String> texts(String key) throws IOException {
        List<String> texts = list(bytes(key));
        texts.replaceAll(CheckTable::decoded);
        return texts;
    }

    void writeFiles(String key, File folder) throws IOException {
        for (Map.Entry<String, String> file : new CheckTable(bytes(key)).entries.entrySet()) {
            Check.write(new File(folder, file.getKey()), file.getValue());
        }
    }
}
