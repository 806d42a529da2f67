/* Compiles the student's code with the handout's. */

/* `void main()` leaves any exit status behind, so another `main` calls it. */
#define VOID_MAIN "void students_main(); int main(int argc, char **argv) { students_main(argc, argv); return 0; } void students_main("

/* Returns the compiler's messages if it fails. */
static const char *compile(Texts options, Texts units) {
#ifdef __cplusplus
    const char *named = getenv("CXX"), *usual[] = {"g++", "clang++"};
#else
    const char *named = getenv("CC"), *usual[] = {"gcc", "clang"};
#endif
#ifdef __clang__
    usual[0] = usual[1];
#endif
    Texts command = {NULL, 0};
    push(&command, as_text(named && *named && !strchr(named, ' ') ? named : usual[0]));
    for (long i = 0; i < units.count; i++) push(&command, as_text(joined("./", units.items[i].bytes)));
    for (long i = 0; i < options.count; i++) {
#ifdef __APPLE__
        if (!strcmp(options.items[i].bytes, "-Wl,--allow-multiple-definition")) continue;
        if (!strcmp(options.items[i].bytes, "-Wl,--wrap=main")) options.items[i] = as_text("-Wl,-e,___wrap_main");
#endif
        push(&command, options.items[i]);
    }
#ifdef _WIN32
    if (units.count) push(&command, as_text("-Wl,--stack,268435456"));
#endif
    long status = run_in(RUN "build", command, 300, 64 << 20);
    if (status == NOT_STARTED || status == 127) give_up(command.items[0].bytes, " does not run; put it on your PATH");
    return status ? read_file(RUN "log").bytes : NULL;
}

static int has_function(const char *code, const char *name) {
    for (const char *at = code; (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name);
        int starts_word = at == code || (!isalnum((unsigned char) at[-1]) && at[-1] != '_');
        after += strspn(after, " \t\r\n");
        if (starts_word && (*after == '(' || *after == '<')) return 1;
    }
    return 0;
}

/* The glue is the code that calls the student's. Each of its lines has ways to write it, and the first is in use. */
typedef struct { long rank; Texts ways; } Line;
typedef struct { Line *lines; long count; } Glue;

static Line read_line(Table table) {
    Line line = {get_number(table, "rank"), get_list(table, "ways")};
    return line;
}

static Glue read_glue(Table data, const char *code) {
    Texts lines = get_list(data, "glue"), respellings = get_list(data, "respellings");
    Glue glue = {NEW(Line, lines.count), lines.count};
    for (long i = 0; i < lines.count; i++) glue.lines[i] = read_line(read_list(lines.items[i]));
    for (long i = 0; i < respellings.count; i++) {
        Table line = read_list(respellings.items[i]);
        if (has_function(code, get_string(line, "other")) && !has_function(code, get_string(line, "usual"))) {
            glue.lines[get_number(line, "index")] = read_line(line);
        }
    }
    return glue;
}

/* Of the lines that the compiler's messages name, those of the lowest rank take their next way. */
static int fall_back(Glue glue, const char *file, const char *errors) {
    int has_changed = 0;
    for (long rank = 0; rank < 3 && !has_changed; rank++) {
        for (long i = 0; i < glue.count; i++) {
            char place[99];
            Texts *ways = &glue.lines[i].ways;
            snprintf(place, sizeof place, "%s:%ld:", file, i + 1);
            if (glue.lines[i].rank != rank || ways->count < 2 || !strstr(errors, place)) continue;
            ways->items++;
            ways->count--;
            has_changed = 1;
        }
    }
    return has_changed;
}

/* The text has no byte order mark. */
static Text read_source(const char *name) {
    Text text = read_file(name);
    if (text.size < 0) give_up(name, " is not here; your code belongs in it");
    return strncmp(text.bytes, "\xef\xbb\xbf", 3) ? text : slice(text, 3, text.size);
}

/* Returns the text of the required files and the headers. `helpers` gets the other sources that have no `main`. */
static const char *copy_sources(Table data, Texts *helpers) {
    Texts required = get_list(data, "required"), extensions = get_list(data, "extensions"), names = entries(".");
    const char *code = "";
    for (long i = 0; i < required.count; i++) if (!holds(names, required.items[i].bytes)) push(&names, required.items[i]);
    for (long i = 0; i < names.count; i++) {
        const char *name = names.items[i].bytes, *dot = strrchr(name, '.');
        int is_check = !strcmp(name, "check.c") || !strcmp(name, "check.cpp");
        int is_code = !is_check && *name != '.' && dot && holds(extensions, dot + 1) && size_of(name) >= 0;
        if (!is_code && !holds(required, name)) continue;
        Text text = read_source(name);
        write_file(joined(RUN "build/", name), text);
        if (holds(required, name) || dot[1] == 'h') code = joined(code, text.bytes);
        if (dot[1] == 'c' && !has_function(text.bytes, "main")) push(helpers, names.items[i]);
    }
    write_files(get_list(data, "files"));
    Texts wrappers = get_list(data, "wrappers");
    for (long i = 0; i < wrappers.count; i++) {
        Table wrapper = read_list(wrappers.items[i]);
        Text text = read_source(get_string(wrapper, "name"));
#ifndef __cplusplus
        if (has(data, "is_plain_program")) text = replaced(text, "void main(", VOID_MAIN);
#endif
        const char *whole = joined(joined(get_string(wrapper, "before"), text.bytes), get_string(wrapper, "after"));
        write_file(joined(RUN "build/", get_string(wrapper, "name")), as_text(whole));
    }
    return code;
}

static void build(Table data) {
    Texts helpers = {NULL, 0}, none = {NULL, 0}, units = get_list(data, "units"), driver = get_list(data, "driver_arguments");
    const char *code = copy_sources(data, &helpers), *glue_file = get_string(data, "glue_file"), *errors;
    Glue glue = read_glue(data, code);
    if (driver.count && (errors = compile(driver, none))) give_up("the handout's own code does not compile here:\n", errors);
    for (;;) {
        const char *text = "";
        for (long i = 0; i < glue.count; i++) text = joined(text, joined(glue.lines[i].ways.items[0].bytes, "\n"));
        if (glue.count) write_file(joined(RUN "build/", glue_file), as_text(text));
        if (!(errors = compile(get_list(data, "options"), units))) return;
        if (fall_back(glue, glue_file, errors)) continue;
        /* The student's other sources come along only where the program does not build without them. */
        long count = units.count;
        for (long i = 0; i < helpers.count; i++) {
            const char *name = helpers.items[i].bytes;
            int is_given = has(get_list(data, "files"), joined("build/", name)), is_included = strstr(code, joined(name, "\"")) != NULL;
            if (!holds(units, name) && !is_given && !is_included) push(&units, helpers.items[i]);
        }
        if (units.count == count) give_up("your code does not compile:\n", errors);
    }
}
