/* Tries your code on the samples: compile this file alone, and run it. Write nothing here; README.md says where. */
#include "system.h"
#include "process.h"
#include "table.h"
#include "rules.h"
#include "build.h"

/* Drops the blanks at the lines' ends, and the empty lines at the end. */
static Text trimmed(Text text) {
    Text kept = {NEW(char, text.size), 0};
    for (long i = 0; i <= text.size; i++) {
        const char *blanks = i == text.size ? " \t\r\n" : text.bytes[i] == '\n' ? " \t\r" : "";
        while (kept.size && memchr(blanks, kept.bytes[kept.size - 1], strlen(blanks))) kept.bytes[--kept.size] = 0;
        if (i < text.size) kept.bytes[kept.size++] = text.bytes[i];
    }
    return kept;
}

/* Returns one piece of a text, and frees the text. Its size is -1 if it must end with a terminator and does not. */
static Text take_piece(Text text, const char *terminator, long index, int must_end) {
    Texts pieces = split(text, terminator);
    int is_there = index + must_end < pieces.count;
    Text piece = is_there ? copied(pieces.items[index].bytes, pieces.items[index].size) : copied("", 0);
    if (!is_there && must_end) piece.size = -1;
    free(pieces.items);
    free(text.bytes);
    return piece;
}

/* Returns the text that an expectation is about. Its size is -1 if the run did not get that far. */
static Text fetch(Table rule) {
    Text text = read_file(joined(RUN, get_string(rule, "file")));
    if (has(rule, "terminator")) text = take_piece(text, get_string(rule, "terminator"), get_number(rule, "piece"), 1);
    if (text.size < 0) return text;
    if (has(rule, "column")) text = take_piece(text, "\t", get_number(rule, "column"), 0);
#ifdef _WIN32
    if (!has_rule(rule, "bytes")) text = replaced(text, "\r\n", "\n");
#endif
    if (has_rule(rule, "lines")) text = replaced(text, "\r", "");
    return has(rule, "trims") ? trimmed(text) : text;
}

static void show(const char *title, Text text, long from, long column) {
    Texts lines = split(text, "\n");
    printf("  %s:\n", title);
    if (!text.size || from >= lines.count) puts("    (nothing)");
    for (long i = from; text.size && i < lines.count && i < from + 12; i++) {
        long start = i == from && column > 100 && column - 60 <= lines.items[i].size ? column - 60 : 0;
        long size = lines.items[i].size - start;
        printf("    %s%.*s%s\n", start ? "..." : "", size > 200 ? 200 : (int) size, lines.items[i].bytes + start, size > 200 ? "..." : "");
    }
    if (lines.count > from + 12) puts("    ...");
}

/* Shows both texts from the first line in which they differ. */
static void show_difference(Table rule, Text got) {
    Text expected = get(rule, "shown");
    Texts wanted = split(expected, "\n"), given = split(got, "\n"), changes = get_list(rule, "replacements");
    long line = 0, column = 0, shared = wanted.count < given.count ? wanted.count : given.count;
    int goes_by_line = has_rule(rule, "lines") || has_rule(rule, "exact") || has_rule(rule, "tokens");
    while (goes_by_line && line < shared && accepts(rule, wanted.items[line], given.items[line])) line++;
    while (line < shared && column < given.items[line].size && byte_at(wanted.items[line], column) == byte_at(given.items[line], column)) column++;
    for (long i = 1; i < changes.count; i += 2) {
        expected = replaced(expected, changes.items[i - 1].bytes, changes.items[i].bytes);
        got = replaced(got, changes.items[i - 1].bytes, changes.items[i].bytes);
    }
    printf(line ? " from line %ld on\n" : "\n", line + 1);
    show("expected", expected, line, column);
    show("got", got, line, column);
}

/* Prints the sample's first failure, if it has one. What went wrong with the run is told with the call that it interrupted. */
static int report_failure(Table sample, const char *trouble) {
    Texts expectations = get_list(sample, "expectations");
    const char *name = get_string(sample, "name");
    for (long i = 0; i < expectations.count; i++) {
        Table rule = read_list(expectations.items[i]);
        if (*trouble && !has(rule, "terminator")) break;
        Text got = fetch(rule);
        if (got.size >= 0 && accepts(rule, get(rule, "expected"), got)) continue;
        const char *lack = has(rule, "terminator") ? "the program ended here" : "it was not written";
        printf("FAIL %s: %s", name, get_string(rule, "place"));
        if (got.size < 0) printf(": %s\n", *trouble ? trouble : lack);
        else printf("%s%s", get_string(rule, "complaint"), has(rule, "shows") ? "" : "\n");
        if (got.size >= 0 && has(rule, "shows")) show_difference(rule, got);
        return 1;
    }
    if (*trouble) printf("FAIL %s: %s\n", name, trouble);
    return *trouble != 0;
}

/* Returns what went wrong with the run, if anything. */
static const char *run(Table data, Table sample) {
    static char trouble[199];
    Texts arguments = get_list(sample, "arguments"), signs = get_list(data, "crash_signs"), command = {NULL, 0};
    push(&command, as_text("../build/program.exe"));
    for (long i = 0; i < arguments.count; i++) push(&command, arguments.items[i]);
    long status = run_in(RUN "work", command, get_number(data, "seconds"), get_number(data, "output_limit"));
    if (status == NOT_STARTED) give_up("your program was built, but does not start", "");
    if (status == TOO_LONG) return "it printed too much";
    if (status == TOO_SLOW) return joined(joined("it did not end, and was stopped after ", get_string(data, "seconds")), " s");
    if (status == CRASHED) return joined(joined("it crashed (", cause_of_crash), ")");
#ifdef _WIN32
    /* There an abort is an exit status like any other. */
    push(&signs, as_text("Assertion failed: "));
#endif
    for (long i = 0; status && i < signs.count; i++) if (find_text(read_file(RUN "log"), signs.items[i], 0) >= 0) return "it crashed";
    snprintf(trouble, sizeof trouble, "the exit status, %ld, is wrong", status);
    return status < get_number(sample, "lowest_status") || status > get_number(sample, "highest_status") ? trouble : "";
}

static int passes(Table data, Table sample) {
    remove_all(RUN "work");
    make_folders(RUN "work/");
    write_files(get_list(data, "data_files"));
    write_files(get_list(sample, "files"));
    int has_failed = report_failure(sample, run(data, sample));
    Text said = trimmed(replaced(replaced(read_file(RUN "log"), "\r", ""), "\n[crash]\n", ""));
    long lines = split(said, "\n").count;
    if (has_failed && said.size) show("standard error", said, lines > 12 ? lines - 12 : 0, 0);
    printf(has_failed ? "  %s\n" : "ok   %s\n", get_string(sample, has_failed ? "about" : "name"));
    fflush(stdout);
    return !has_failed;
}

/* Enters the folder of this file if it has check.data. */
static int enter_folder(const char *file) {
    char *folder = joined(file, "");
    for (size_t end = strlen(folder); end && !strchr("/\\", folder[end - 1]);) folder[--end] = 0;
    return size_of(joined(folder, "check.data")) >= 0 && !chdir(joined(folder, "."));
}

int main(int argc, char **argv) {
    if (!(argc && enter_folder(argv[0])) && !enter_folder(__FILE__) && !enter_folder("")) {
        give_up("check.data is not here; run this in the handout's folder", "");
    }
    remove_all(".check-run");
    Table data = get_list(read_list(read_file("check.data")), "self-check 2");
    Texts samples = get_list(data, "samples");
    long passed = 0;
    if (!samples.count) give_up(DAMAGED, "");
    build(data);
    for (long i = 0; i < samples.count; i++) passed += passes(data, read_list(samples.items[i]));
    printf("\nSamples passed: %ld of %ld.\n%s\n", passed, samples.count, get_string(data, "not_checked"));
    remove_all(".check-run");
    return passed != samples.count;
}
