/* Compiles the student's code with the handout's. */
typedef struct { Row *items; long count; } Rows;

/* The compiler's words if it fails. */
static const char *compile(Words words, Words units) {
#ifdef __cplusplus
    const char *named = getenv("CXX"), *usual[] = {"g++", "clang++"};
#else
    const char *named = getenv("CC"), *usual[] = {"gcc", "clang"};
#endif
#ifdef __clang__
    usual[0] = usual[1];
#endif
    Words command = {NULL, 0};
    add(&command, named && *named && !strchr(named, ' ') ? named : usual[0]);
    for (long i = 0; i < units.count; i++) add(&command, joined("./", units.items[i]));
    for (long i = 0; i < words.count; i++) {
#ifdef __APPLE__
        if (!strcmp(words.items[i], "-Wl,--allow-multiple-definition")) continue;
        if (!strcmp(words.items[i], "-Wl,--wrap=main")) words.items[i] = "-Wl,-e,___wrap_main";
#endif
        add(&command, words.items[i]);
    }
#ifdef _WIN32
    if (units.count) add(&command, "-Wl,--stack,268435456");
#endif
    long status = run_in(RUN "build", command, 300);
    if (status == NOT_STARTED || status == 127) give_up(command.items[0], " does not run; put it on your PATH");
    return status ? read_file(RUN "log").bytes : NULL;
}

/* The glue's lines. A later row takes the place of an earlier one where the code fits its condition. */
static Rows take_glue(Text code) {
    long left = take_word();
    Rows lines = {NEW(Row, left), 0};
    while (left--) {
        Row row;
        row.line = take_word();
        row.rank = take_word();
        row.condition = take_word();
        row.ways = take_words();
        if (row.condition < 0) lines.items[lines.count++] = row;
        else if (fits(code, row.condition)) lines.items[row.line] = row;
    }
    return lines;
}

/* Each line of the glue has a rank and several ways. Those of the lowest rank that the compiler names take their next. */
static int fall_back(Rows lines, const char *glue, const char *words) {
    int has_changed = 0;
    for (long rank = 0; rank < 3 && !has_changed; rank++) {
        for (long i = 0; i < lines.count; i++) {
            char place[99];
            Words *ways = &lines.items[i].ways;
            snprintf(place, sizeof place, "%s:%ld:", glue, i + 1);
            if (lines.items[i].rank != rank || ways->count < 2 || !strstr(words, place)) continue;
            ways->items++;
            ways->count--;
            has_changed = 1;
        }
    }
    return has_changed;
}

static Text read_source(const char *name) {
    Text text = read_file(name);
    return strncmp(text.bytes, "\xef\xbb\xbf", 3) ? text : copied(text.bytes + 3, text.size - 3);
}

/* Gives the place in the plan of the files that every run finds. */
static long build(void) {
    Words endings = take_words(), needed = take_words(), all = entries("."), own = {NULL, 0}, none = {NULL, 0};
    Text code = copied("", 0);
    for (long i = 0; i < needed.count; i++) {
        if (size_of(needed.items[i]) < 0) give_up(needed.items[i], " is not here; your code belongs in it");
        if (!holds(all, needed.items[i])) add(&all, needed.items[i]);
    }
    for (long i = 0; i < all.count; i++) {
        const char *name = all.items[i], *dot = strrchr(name, '.');
        int is_check = !strcmp(name, "check.c") || !strcmp(name, "check.cpp");
        if (is_check || *name == '.' || !dot || !holds(endings, dot + 1) || size_of(name) < 0) continue;
        write_file(joined(RUN "build/", name), read_source(name));
        add(&own, name);
        if (holds(needed, name) || dot[1] == 'h') code = replaced(code, "", read_file(name).bytes);
    }
    Words given = take_files();
    long beside = plan_at;
    take_files();
    for (long left = take_word(); left > 0; left--) {
        const char *name = take_text().bytes, *before = take_text().bytes, *after = take_text().bytes;
        write_file(joined(RUN "build/", name), text_of(joined(joined(before, with_changes(read_source(name), take_pairs()).bytes), after)));
    }
    const char *glue = take_text().bytes, *words;
    Rows lines = take_glue(code);
    Words support = take_words(), options = take_words(), units = take_words();
    long has_main = take_word();
    if (support.count && (words = compile(support, none))) give_up("the handout's own code does not compile here:\n", words);
    for (;;) {
        Text text = copied("", 0);
        for (long i = 0; i < lines.count; i++) text = replaced(text, "", joined(lines.items[i].ways.items[0], "\n"));
        if (lines.count) write_file(joined(RUN "build/", glue), text);
        if (!(words = compile(options, units))) return beside;
        if (fall_back(lines, glue, words)) continue;
        /* The student's other sources come along only where the program does not build without them. */
        long count = units.count;
        for (long i = 0; i < own.count; i++) {
            const char *name = own.items[i];
            int is_spare = holds(units, name) || holds(given, joined("build/", name)) || strrchr(name, '.')[1] != 'c';
            if (!is_spare && find(code, joined(name, "\""), 0) < 0 && !fits(read_file(name), has_main)) add(&units, name);
        }
        if (units.count == count) give_up("your code does not compile:\n", words);
    }
}
