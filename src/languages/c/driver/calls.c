/* The half of the C and C++ drivers that is the same for every problem, compiled once. See problem/wire.rs.
 * It does without string.h and calls the kernel directly, since a student's task may well be to write strlen.
 * A handout's self-check defines GRADER_SELF_CHECK, and then it uses only standard C, for Windows and macOS. */
#define _GNU_SOURCE 1
#pragma GCC optimize("no-tree-loop-distribute-patterns")
#include "calls.h"

#include <stdio.h>
#include <stdlib.h>
#ifndef GRADER_SELF_CHECK
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

enum { SIDE_CHANNEL = 3, DEEPEST = 1000, WINDOW_BYTES = 1 << 17 };

#ifdef GRADER_SELF_CHECK
/* Only ELF lets a weak function be absent. */
#define OPTIONAL_FUNCTION(name) static void (*name)
#else
#define OPTIONAL_FUNCTION(name) __attribute__((weak)) void name
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* Null, unless the program has the sanitizers. */
OPTIONAL_FUNCTION(__lsan_ignore_object)(const void *memory);
OPTIONAL_FUNCTION(__lsan_disable)(void);
OPTIONAL_FUNCTION(__lsan_enable)(void);
OPTIONAL_FUNCTION(__lsan_do_leak_check)(void);
OPTIONAL_FUNCTION(grader_clear_stack)(void);
#ifdef __cplusplus
}
#endif

static const char *input, *lack = "";
static char *answers;
static long long length, room, line_start, depth, must_throw, is_too_deep;

#ifdef __cplusplus
static void dispatch_catching(long long method);
static void flush_streams(void);
#else
#define dispatch_catching grader_dispatch
#define flush_streams() fflush(NULL)
#endif

__attribute__((noreturn)) static void finish(int status) {
    flush_streams();
    _Exit(status);
}

static void *or_out_of_memory(void *memory) {
    if (memory) return memory;
    fputs("\n[crash]\nout of memory (ENOMEM)\n", stderr);
    finish(1);
}

#ifdef GRADER_SELF_CHECK
static FILE *replies;

void grader_note(const char *words) { fputs(words, stderr); }

static void start_streams(void) {
    FILE *file = fopen("../input", "rb");
    long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : 0;
    char *bytes = (char *) or_out_of_memory(malloc(size));
    if (!size || fseek(file, 0, SEEK_SET) || !fread(bytes, size, 1, file)) abort();
    input = bytes;
    if (!(replies = fopen("../replies", "wb"))) abort();
    /* Windows cannot buffer by lines. */
    setvbuf(stdout, NULL, _IONBF, 0);
}

static void report(void) {
    fwrite(answers, 1, length, replies);
    fflush(replies);
    length = 0;
}

static void write_mark(void) { fwrite("\1\2\1", 1, 3, stdout); }
#else
static char *window;
static long long window_left;

/* Before the student's globals are made, since one of them might read standard input. The window on the side channel
 * saves a system call for each answer. It is mapped first, so that the input lies between it and the student's arrays. */
__attribute__((constructor(102))) static void map_streams(void) {
    long size = WINDOW_BYTES, address = -1;
    if (syscall(SYS_ftruncate, (long) SIDE_CHANNEL, size) == 0)
        address = syscall(SYS_mmap, 0L, size, (long) (PROT_READ | PROT_WRITE), (long) MAP_SHARED, (long) SIDE_CHANNEL, 0L);
    if (address != -1) window_left = syscall(SYS_lseek, (long) SIDE_CHANNEL, size, SEEK_SET);
    window = (char *) address;
    size = syscall(SYS_lseek, 0, 0L, SEEK_END);
    address = syscall(SYS_mmap, 0L, size, (long) PROT_READ, (long) MAP_PRIVATE, 0L, 0L);
    input = (const char *) or_out_of_memory(address == -1 ? NULL : (void *) address);
}

static void report(void) {
    long long done = 0;
    for (; done < length && window_left > 0; window_left--) *window++ = answers[done++];
    if (done < length) syscall(SYS_write, SIDE_CHANNEL, answers + done, length - done);
    length = 0;
}

/* So that what was printed just before a crash is kept. */
static void start_streams(void) { setvbuf(stdout, NULL, _IOLBF, 0); }

static void write_mark(void) { syscall(SYS_write, 1, "\1\2\1", 3L); }
#endif

const char *grader_take_bytes(long long count) {
    input += count;
    return input - count;
}

long long grader_take_integer(void) {
    long long word;
    __builtin_memcpy(&word, grader_take_bytes(sizeof word), sizeof word);
    return word;
}

double grader_take_real(void) {
    double word;
    __builtin_memcpy(&word, grader_take_bytes(sizeof word), sizeof word);
    return word;
}

int grader_take_null(void) {
    if (grader_take_integer() == -1) return 1;
    input -= sizeof(long long);
    return 0;
}

void grader_keep(const void *memory) {
    if (__lsan_ignore_object) __lsan_ignore_object(memory);
}

void grader_keep_all(int starts) {
    if (__lsan_disable) (starts ? __lsan_disable : __lsan_enable)();
}

void *grader_allocate(long long count, long long size) {
    /* Under the sanitizers, an access past the last item must be seen. */
    void *memory = or_out_of_memory(calloc(count + (!__lsan_disable || size == 1 || !count), size));
    grader_keep(memory);
    return memory;
}

char *grader_take_text(void) {
    long long size = grader_take_integer();
    char *text = size < 0 ? NULL : (char *) grader_allocate(size, 1);
    for (long long i = 0; i < size; i++) text[i] = *input++;
    return text;
}

int grader_must_throw(void) { return must_throw != 0; }

void grader_put(const char *json) {
    for (; *json; json++) {
        if (length == room) answers = (char *) or_out_of_memory(realloc(answers, room = 2 * room + 4096));
        answers[length++] = *json;
    }
}

void grader_show_integer(long long value) {
    char digits[24] = "", *first = digits + sizeof digits - 1;
    unsigned long long size = value < 0 ? -(unsigned long long) value : (unsigned long long) value;
    do *--first = (char) ('0' + size % 10);
    while (size /= 10);
    if (value < 0) *--first = '-';
    grader_put(first);
}

void grader_show_real(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.17g", value);
    grader_put(__builtin_isfinite(value) ? digits : value > 0 ? "\"Infinity\"" : value < 0 ? "\"-Infinity\"" : "\"NaN\"");
}

void grader_show_text(const char *text, long long size) {
    if (size < 0) grader_keep(text);
    grader_put(text ? "\"" : "null");
    for (long long i = 0; text && (size < 0 ? text[i] != 0 : i < size); i++) {
        unsigned char c = text[i];
        char escaped[8] = {text[i]};
        if (c < ' ' || c == '"' || c == '\\') snprintf(escaped, sizeof escaped, "\\u%04x", c);
        grader_put(escaped);
    }
    grader_put(text ? "\"" : "");
}

int grader_enter(void) {
    is_too_deep |= depth == DEEPEST;
    if (is_too_deep) return 0;
    depth++;
    grader_put("[");
    return 1;
}

void grader_leave(void) {
    depth--;
    grader_put("]");
}

void grader_look_for(const char *words) { lack = words; }

void grader_misfit(const char *more) {
    flush_streams();
    fprintf(stderr, "\n[crash]\n%s%s\n", lack, more);
    finish(1);
}

static void mark_printing(void) {
    flush_streams();
    write_mark();
}

/* The linker's --wrap sends the start-up code here, so a student's own main is never called. */
#ifdef __cplusplus
extern "C"
#endif
int __wrap_main(void) {
    start_streams();
    grader_take_bytes(grader_take_integer());
    long long flush_every = grader_take_integer(), count = grader_take_integer();
    for (long long call = 1; call <= count; call++) {
        long long word = grader_take_integer();
        line_start = length;
        depth = is_too_deep = 0;
        must_throw = word & 1;
        if (word & 2) mark_printing();
        if (must_throw) dispatch_catching(word >> 2);
        if (!must_throw) grader_dispatch(word >> 2);
        if (word & 2) mark_printing();
        if (is_too_deep) {
            length = line_start;
            grader_put("\"<a value with a cycle in it, or over 1000 deep>\"");
        }
        grader_put("\n");
        if (call % flush_every == 0 || call == count) report();
    }
    if (__lsan_do_leak_check) {
        /* No method has this number: the C++ glue destroys its object. */
        grader_dispatch(-1);
        if (grader_clear_stack) grader_clear_stack();
        __lsan_do_leak_check();
    }
    finish(0);
}
