/* Reads check.data. */
#define RUN ".check-run/"
typedef struct { long line, rank, condition; Words ways; } Row;

static Text plan;
static long plan_at, seconds, most_output;

static void give_up(const char *cause, const char *more) {
    static int is_leaving;
    printf("Cannot check: %s%s\n", cause, more);
    if (!is_leaving++) remove_all(".check-run");
    exit(1);
}

static Text take(long size) {
    if (size < 0 || size > plan.size - plan_at) give_up("check.data is damaged; get the handout again", "");
    plan_at += size;
    return copied(plan.bytes + plan_at - size, size);
}

static long take_word(void) {
    long long word;
    char *bytes = take(8).bytes;
    memcpy(&word, bytes, 8);
    free(bytes);
    return (long) word;
}

static Text take_text(void) { return take(take_word()); }

static Words take_words(void) {
    Words words = {NULL, 0};
    for (long left = take_word(); left > 0; left--) add(&words, take_text().bytes);
    return words;
}

/* Each first, followed by its second. */
static Words take_pairs(void) {
    Words words = {NULL, 0};
    for (long left = 2 * take_word(); left > 0; left--) add(&words, take_text().bytes);
    return words;
}

static Text with_changes(Text text, Words pairs) {
    for (long i = 0; i < pairs.count; i += 2) text = replaced(text, pairs.items[i], pairs.items[i + 1]);
    return text;
}

/* Writes them, and gives their names. */
static Words take_files(void) {
    Words names = {NULL, 0};
    for (long left = take_word(); left > 0; left--) {
        add(&names, take_text().bytes);
        write_file(joined(RUN, names.items[names.count - 1]), take_text());
    }
    return names;
}

static long run_in(const char *folder, Words command, long most_seconds) {
    if (chdir(folder)) give_up("cannot enter ", folder);
    long status = run_here(command, most_seconds, most_output);
    if (chdir("../..")) give_up("cannot leave ", folder);
    return status;
}
