/* Tries your code on the samples: compile this file alone, and run it. Write nothing here; README.md says where. */
#if !defined _WIN32 && !defined __APPLE__
#define _XOPEN_SOURCE 700
#endif
#include "system.h"
#include "patterns.h"
#include "plan.h"
#include "build.h"

enum { OUTPUT, WRITTEN, REPLY };
enum { DROP_CR = 1, TRIM = 2, OR_NEWLINE = 4, IS_TEXT = 8, LOCATE = 16, SHOW = 32 };

static Words crash_signs;

static long count_lines(Text text, long end) {
    long count = 0;
    while (end-- > 0) count += text.bytes[end] == '\n';
    return count;
}

static void show(const char *title, Text text, long from, long column) {
    printf("  %s:\n", title);
    if (!text.size || count_lines(text, text.size) < from) puts("    (nothing)");
    for (long line = 0, at = 0; text.size && at <= text.size && line <= from + 12; line++) {
        long end = find(text, "\n", at) < 0 ? text.size : find(text, "\n", at);
        int is_cut = line == from && column > 100 && at + column - 60 <= end;
        if (is_cut) at += column - 60;
        if (line == from + 12) puts("    ...");
        else if (line >= from) printf("    %s%.*s%s\n", is_cut ? "..." : "", end - at > 200 ? 200 : (int) (end - at), text.bytes + at, end - at > 200 ? "..." : "");
        at = end + 1;
    }
}

/* Its size is -1 unless a mark ends it. */
static Text piece_of(Text text, const char *mark, long index) {
    long start = 0, end = find(text, mark, 0);
    while (end >= 0 && index--) end = find(text, mark, start = end + (long) strlen(mark));
    Text piece = copied(text.bytes + start, end < 0 ? 0 : end - start);
    if (end < 0) piece.size = -1;
    free(text.bytes);
    return piece;
}

static Text fetch(long source, long index, long column, const char *name, long flags) {
    Text text = read_file(source == WRITTEN ? joined(RUN "work/", name) : source == REPLY ? RUN "replies" : RUN "output");
#ifndef _WIN32
    flags = 0;
#endif
    if (text.size > 0 && flags & IS_TEXT) text = replaced(text, "\r\n", "\n");
    if (source == OUTPUT || source == WRITTEN) return text;
    text = piece_of(text, source == REPLY ? "\n" : "\1\2\1", index);
    return source == REPLY && text.size >= 0 ? piece_of(replaced(text, "", "\t"), "\t", column) : text;
}

/* Reads one of a sample's demands. Unless the sample has failed already, it holds the run against it. */
static int objects(const char *sample, const char *trouble, int has_failed) {
    long source = take_word(), index = take_word(), column = take_word(), flags = take_word(), pattern = take_word();
    const char *place = take_text().bytes;
    complaint = take_text().bytes;
    Text expected = take_text();
    Words legible = take_pairs();
    if (has_failed || (*trouble && (source == OUTPUT || source == WRITTEN))) return has_failed;
    Text text = fetch(source, index, column, place, flags);
    if (text.size < 0) {
        printf("FAIL %s: %s: %s\n", sample, place, *trouble ? trouble : source == WRITTEN ? "it was not written" : "the program ended here");
        return 1;
    }
    if (flags & DROP_CR) text = replaced(text, "\r", "");
    if (flags & TRIM) text = trimmed(text);
    furthest = 0;
    if (fits(text, pattern)) return 0;
    long end = flags & LOCATE ? furthest : 0, line = count_lines(text, end);
    if (flags & OR_NEWLINE && fits(replaced(text, "", "\n"), pattern)) return 0;
    for (column = 0; column < end && text.bytes[end - column - 1] != '\n';) column++;
    printf("FAIL %s: %s%s", sample, place, complaint);
    if (line) printf(" from line %ld on", line + 1);
    puts("");
    if (flags & SHOW) show("expected", with_changes(expected, legible), line, column);
    if (flags & SHOW) show("got", with_changes(text, legible), line, column);
    return 1;
}

static int passes_sample(long beside) {
    const char *name = take_text().bytes, *about = take_text().bytes;
    Words arguments = take_words(), command = {NULL, 0};
    char trouble[199] = "";
    add(&command, "../build/program.exe");
    for (long i = 0; i < arguments.count; i++) add(&command, arguments.items[i]);
    remove_all(RUN "work");
    make_folders(RUN "work/");
    long at = plan_at;
    plan_at = beside;
    take_files();
    plan_at = at;
    take_files();
    long lowest = take_word(), highest = take_word(), status = run_in(RUN "work", command, seconds);
    Text said = replaced(read_file(RUN "log"), "\r", "");
    if (status == NOT_STARTED) give_up("your program was built, but does not start", "");
    else if (status == TOO_SLOW) snprintf(trouble, sizeof trouble, "it did not end, and was stopped after %ld s", seconds);
    else if (status == TOO_LONG) strcpy(trouble, "it printed too much");
    else if (status == CRASHED) snprintf(trouble, sizeof trouble, "it crashed (%s)", cause_of_crash);
    else if (status < lowest || status > highest) snprintf(trouble, sizeof trouble, "the exit status, %ld, is wrong", status);
    for (long i = 0; i < crash_signs.count; i++) if (status > 0 && find(said, crash_signs.items[i], 0) >= 0) strcpy(trouble, "it crashed");
    int has_failed = 0;
    for (long left = take_word(); left > 0; left--) has_failed = objects(name, trouble, has_failed);
    if (!has_failed) printf(*trouble ? "FAIL %s: %s\n" : "ok   %s%s\n", name, trouble);
    has_failed |= *trouble != 0;
    said = trimmed(replaced(said, "\n[crash]\n", ""));
    long lines = count_lines(said, said.size);
    if (has_failed && said.size) show("standard error", said, lines > 11 ? lines - 11 : 0, 0);
    if (has_failed) printf("  %s\n", about);
    fflush(stdout);
    return !has_failed;
}

static int enter_folder_of(const char *file) {
    char *folder = joined(file, "");
    for (size_t end = strlen(folder); end && !strchr("/\\", folder[end - 1]);) folder[--end] = 0;
    return size_of(joined(folder, "check.data")) >= 0 && !chdir(joined(folder, "."));
}

int main(int count, char **words) {
    if (!(count && enter_folder_of(words[0])) && !enter_folder_of(__FILE__) && !enter_folder_of("")) {
        give_up("check.data is not here; run this in the handout's folder", "");
    }
    remove_all(".check-run");
    plan = read_file("check.data");
    if (memcmp(take(16).bytes, "self-check 1\r\n\0\n", 16) || take_word() != plan.size) take(-1);
    long left = take_word(), passed = 0;
    for (Node *node = nodes = NEW(Node, left); left--; node++) {
        node->kind = take_word();
        node->count = take_word();
        node->words = NEW(long, node->count);
        for (long i = 0; i < node->count; i++) node->words[i] = take_word();
        node->letters = take_text();
    }
    const char *note = take_text().bytes;
    seconds = take_word();
    most_output = take_word();
    crash_signs = take_words();
    long beside = build(), samples = take_word();
    for (long i = 0; i < samples; i++) passed += passes_sample(beside);
    printf("\nSamples passed: %ld of %ld.\n%s\n", passed, samples, note);
    remove_all(".check-run");
    return passed != samples;
}
