/* Reads check.data. It holds tables, and a table is a list of keys and values in turn. */
#define DAMAGED "check.data is damaged; get the handout again"
typedef Texts Table;

/* Each item is written as its size, a colon, its bytes and a zero byte. */
static Texts read_list(Text data) {
    Texts items = {NULL, 0};
    for (long at = 0; at < data.size;) {
        char *colon;
        long size = strtol(data.bytes + at, &colon, 10), start = (long) (colon + 1 - data.bytes);
        if (*colon != ':' || size < 0 || size >= data.size - start || data.bytes[start + size]) give_up(DAMAGED, "");
        push(&items, slice(data, start, start + size));
        at = start + size + 1;
    }
    return items;
}

static Text get(Table table, const char *key) {
    for (long i = 1; i < table.count; i += 2) if (!strcmp(table.items[i - 1].bytes, key)) return table.items[i];
    return as_text("");
}

static const char *get_string(Table table, const char *key) { return get(table, key).bytes; }
static int has(Table table, const char *key) { return get(table, key).size > 0; }
static long get_number(Table table, const char *key) { return atol(get_string(table, key)); }
static Texts get_list(Table table, const char *key) { return read_list(get(table, key)); }

static void write_files(Table files) {
    for (long i = 1; i < files.count; i += 2) write_file(joined(RUN, files.items[i - 1].bytes), files.items[i]);
}
