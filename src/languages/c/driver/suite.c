/* The half of a C or C++ suite's harness that is the same for every framework. It is valid as C and as C++. It does
 * without string.h and malloc, and calls the kernel directly, since a student's task may well be to write those. */
#define _GNU_SOURCE 1
#pragma GCC optimize("no-tree-loop-distribute-patterns")
#include "suite.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __cplusplus
#include <cxxabi.h>
#endif

enum { SIDE_CHANNEL = 3, MOST_BYTES = 4000, MOST_TESTS = 5000 };

static char secret[64], line[8 * MOST_BYTES];
static const char *wanted;
static long length, own_process;

static void add_field(const char *text) {
    line[length++] = '\t';
    for (long index = 0; text[index] && index < MOST_BYTES; index++) {
        char letter = text[index];
        char escape = letter == '\\' ? '\\' : letter == '\t' ? 't' : letter == '\n' ? 'n' : letter == '\r' ? 'r' : 0;
        if (escape) line[length++] = '\\';
        line[length++] = escape ? escape : letter;
    }
}

static void say(const char *kind, const char *first, const char *second, const char *third) {
    fflush(NULL);
    length = snprintf(line, sizeof line, "\n%s\t%s\t%ld", secret, kind, syscall(SYS_lseek, 2, 0L, SEEK_CUR));
    add_field(first);
    add_field(second);
    add_field(third);
    line[length++] = '\n';
    syscall(SYS_write, SIDE_CHANNEL, line, length);
}

/* The grader gives no arguments. With some, a test has started the program again, as a death test does, and it must
 * then behave as it would without the harness. */
static int is_started_by_a_test(int count) { return count > 1; }

/* Before the student's globals are made, since one of them might read standard input, or crash. */
__attribute__((constructor(102))) static void read_plan(int count) {
    if (is_started_by_a_test(count)) return;
    own_process = syscall(SYS_getpid);
    long size = syscall(SYS_lseek, 0, 0L, SEEK_END);
    /* The zeros after it end it. */
    char *plan = (char *) syscall(SYS_mmap, 0L, size + 1, (long) (PROT_READ | PROT_WRITE), (long) (MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    syscall(SYS_pread64, 0, plan, size, 0L);
    for (unsigned index = 0; *plan != '\n' && index + 1 < sizeof secret; index++) secret[index] = *plan++;
    if (plan[1] != 'a') wanted = plan + sizeof "\nsome";
    /* So that what was printed just before a crash is kept. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    say("ready", "", "", "");
}

const char *grader_wanted(void) { return wanted; }

int grader_is_wanted(const char *test) {
    const char *rest = wanted;
    while (rest && *rest) {
        const char *own = test;
        while (*own && *own == *rest) own++, rest++;
        if (!*own && *rest == '\n') return 1;
        while (*rest++ != '\n') {}
    }
    return !rest;
}

const char *grader_next_id(const char *name) {
    /* A name may lie in a buffer that the next one overwrites, so its FNV-1a hash is kept. */
    static unsigned long long seen[MOST_TESTS];
    static int count;
    static char id[MOST_BYTES];
    unsigned long long hash = 14695981039346656037ULL;
    int number = 1;
    for (const char *letter = name; *letter; letter++) hash = (hash ^ (unsigned char) *letter) * 1099511628211ULL;
    for (int index = 0; index < count; index++) number += seen[index] == hash;
    if (count < MOST_TESTS) seen[count++] = hash;
    if (number == 1) return name;
    snprintf(id, sizeof id, "%s%c%d", name, GRADER_NUMBER, number);
    return id;
}

void grader_begin(const char *test, const char *name) { say("begin", test, name, ""); }

void grader_end(const char *test, const char *outcome, const char *message) { say("end", test, outcome, message); }

void grader_unclear(const char *cause) { say("unclear", cause, "", ""); }

void grader_undefined(const char *symbol) {
#ifdef __cplusplus
    const char *plain = symbol[0] == '_' ? abi::__cxa_demangle(symbol, 0, 0, 0) : 0;
    if (plain) symbol = plain;
#endif
    fflush(NULL);
    dprintf(2, "\n[crash]\nmissing function: %s is declared and never defined\n", symbol);
    /* In a death test's child, any other status would pass for the death that it expects. */
    syscall(SYS_exit_group, syscall(SYS_getpid) == own_process);
}

/* The linker's --wrap sends these calls here. */
#ifdef __cplusplus
extern "C" {
#endif

int __real_mkstemp(char *pattern);

/* GoogleTest captures output in /tmp, whatever TMPDIR says, and without namespaces a run has none. The working folder
 * serves. */
int __wrap_mkstemp(char *pattern) {
    static const char outside[] = "/tmp/", inside[] = "././/";
    int index = 0;
    while (outside[index] && pattern[index] == outside[index]) index++;
    if (!outside[index]) {
        while (index--) pattern[index] = inside[index];
    }
    return __real_mkstemp(pattern);
}

/* Null, unless the program has the sanitizers. */
__attribute__((weak)) void grader_clear_stack(void);

int __wrap_main(int count, char **words) {
    if (is_started_by_a_test(count)) return __real_main(count, words);
    grader_run_tests(words[0]);
    say("done", "", "", "");
    if (grader_clear_stack) grader_clear_stack();
    return 0;
}

#ifdef __cplusplus
}
#endif
