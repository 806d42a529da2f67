/* Texts and files, on Windows and on POSIX systems. The check is short-lived, so it frees little. */
#if !defined _WIN32 && !defined __APPLE__
#define _XOPEN_SOURCE 700
#endif
#ifdef _WIN32
#include <direct.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#endif
#include <ctype.h>
#include <dirent.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN ".check-run/"

/* A zero byte follows the last byte, except in a slice. */
typedef struct { char *bytes; long size; } Text;
typedef struct { Text *items; long count; } Texts;

__attribute__((noreturn)) static void give_up(const char *cause, const char *more);

static void *checked(void *memory) {
    if (!memory) give_up("out of memory", "");
    return memory;
}
#define NEW(type, count) ((type *) checked(calloc((size_t) (count) + 1, sizeof(type))))

static Text copied(const char *bytes, long size) {
    Text text = {NEW(char, size), size};
    memcpy(text.bytes, bytes, size);
    return text;
}

static Text slice(Text text, long start, long end) {
    Text part = {text.bytes + start, end - start};
    return part;
}

static int equal(Text a, Text b) { return a.size == b.size && !memcmp(a.bytes, b.bytes, a.size); }

static char *joined(const char *first, const char *second) {
    return strcat(strcpy(NEW(char, strlen(first) + strlen(second)), first), second);
}

static int holds(Texts texts, const char *word) {
    while (texts.count--) if (!strcmp(texts.items[texts.count].bytes, word)) return 1;
    return 0;
}

static long find_text(Text text, Text wanted, long from) {
    for (; from + wanted.size <= text.size; from++) if (!memcmp(text.bytes + from, wanted.bytes, wanted.size)) return from;
    return -1;
}

static Text as_text(const char *bytes) {
    Text text = {(char *) bytes, (long) strlen(bytes)};
    return text;
}

static long find(Text text, const char *wanted, long from) { return find_text(text, as_text(wanted), from); }

static void push(Texts *texts, Text text) {
    if (!(texts->count & (texts->count + 1))) texts->items = (Text *) checked(realloc(texts->items, 2 * (texts->count + 1) * sizeof text));
    texts->items[texts->count++] = text;
}

static Texts split(Text text, const char *separator) {
    Texts pieces = {NULL, 0};
    long start = 0;
    for (long end; (end = find(text, separator, start)) >= 0; start = end + (long) strlen(separator)) push(&pieces, slice(text, start, end));
    push(&pieces, slice(text, start, text.size));
    return pieces;
}

static Text replaced(Text text, const char *old, const char *with) {
    Texts pieces = split(text, old);
    Text made = {NEW(char, text.size + pieces.count * strlen(with)), 0};
    for (long i = 0; i < pieces.count; i++) {
        if (i) made.size += (long) strlen(strcpy(made.bytes + made.size, with));
        memcpy(made.bytes + made.size, pieces.items[i].bytes, pieces.items[i].size);
        made.size += pieces.items[i].size;
    }
    return made;
}

static long size_of(const char *path) {
    struct stat about;
    return stat(path, &about) || !S_ISREG(about.st_mode) ? -1 : (long) about.st_size;
}

/* The size is -1 where there is no such file. */
static Text read_file(const char *path) {
    Text text = {NULL, size_of(path)};
    FILE *file = text.size < 0 ? NULL : fopen(path, "rb");
    text.bytes = NEW(char, file ? text.size : 0);
    text.size = file ? (long) fread(text.bytes, 1, text.size, file) : -1;
    if (file) fclose(file);
    return text;
}

/* Makes the folders before the last slash. */
static void make_folders(const char *name) {
    char *path = joined(name, "");
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = 0;
#ifdef _WIN32
        _mkdir(path);
#else
        mkdir(path, 0777);
#endif
    }
}

static void write_file(const char *path, Text text) {
    make_folders(path);
    FILE *file = fopen(path, "wb");
    if (!file || (long) fwrite(text.bytes, 1, text.size, file) != text.size || fclose(file)) give_up("cannot write ", path);
}

static Texts entries(const char *folder) {
    Texts names = {NULL, 0};
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..")) push(&names, as_text(joined(entry->d_name, "")));
    }
    if (listing) closedir(listing);
    return names;
}

static void remove_all(const char *path) {
    /* First as a file or a link, so that no link is followed. */
    if (!unlink(path) || !rmdir(path)) return;
    for (Texts names = entries(path); names.count--;) remove_all(joined(joined(path, "/"), names.items[names.count].bytes));
    rmdir(path);
}

static void give_up(const char *cause, const char *more) {
    static int is_leaving;
    printf("Cannot check: %s%s\n", cause, more);
    if (!is_leaving++) remove_all(".check-run");
    exit(1);
}
