/** Reads check.data. Contents are held as strings with a char for each byte. */
final class CheckPlan {
    private final java.nio.ByteBuffer data;

    CheckPlan(byte[] bytes) throws java.io.IOException {
        data = java.nio.ByteBuffer.wrap(bytes).order(java.nio.ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < 24 || !take(16).equals("self-check 1\r\n\0\n") || word() != bytes.length) {
            throw new java.io.IOException("check.data is damaged; get the handout again");
        }
    }

    static String decoded(String raw) {
        return new String(raw.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1), java.nio.charset.StandardCharsets.UTF_8);
    }

    private String take(int size) {
        byte[] bytes = new byte[size];
        data.get(bytes);
        return new String(bytes, java.nio.charset.StandardCharsets.ISO_8859_1);
    }

    int word() {
        return (int) data.getLong();
    }

    String raw() {
        return take(word());
    }

    String text() {
        return decoded(raw());
    }

    java.util.List<String> texts() {
        java.util.List<String> texts = new java.util.ArrayList<>();
        for (int left = word(); left > 0; left--) texts.add(text());
        return texts;
    }

    java.util.Map<String, String> pairs() {
        java.util.Map<String, String> pairs = new java.util.LinkedHashMap<>();
        for (int left = word(); left > 0; left--) pairs.put(text(), raw());
        return pairs;
    }
}
