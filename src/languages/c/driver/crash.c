/* Linked into C, C++ and Rust programs. On a fatal signal it prints the call stack's addresses, which the
 * grader turns into the student's lines. So it does on SIGQUIT, by which the grader asks where a run is once its
 * time is over. It is valid as C and as C++, and it calls the kernel directly because a student's global may well
 * be called `write`. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

/* A sample may lie deep in a library's sort. */
enum { MOST_FRAMES = 24, MOST_SAMPLED_FRAMES = 56 };

struct report {
    char text[1024];
    int length, frames_left;
};

#ifdef ONLY_SAMPLES
/* Rust reports its own crashes, and its programs are loaded anywhere. */
extern char __executable_start;
#define LOAD_ADDRESS ((unsigned long)&__executable_start >> 32 ? (unsigned long)&__executable_start : 0)
#else
#define LOAD_ADDRESS 0
#endif

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *data) {
    struct report *report = (struct report *)data;
    int is_faulting = 0;
    unsigned long address = _Unwind_GetIPInfo(frame, &is_faulting) - LOAD_ADDRESS;
    /* A return address already belongs to the next line. */
    report->length += snprintf(report->text + report->length, sizeof report->text - report->length, " %lx",
                               is_faulting ? address : address - 1);
    return --report->frames_left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void print_stack(const char *heading, int most_frames) {
    struct report report;
    report.length = snprintf(report.text, sizeof report.text, "%s", heading);
    report.frames_left = most_frames;
    _Unwind_Backtrace(add_frame, &report);
    report.text[report.length++] = '\n';
    syscall(SYS_write, 2, report.text, report.length);
}

static void on_sample(int number) {
    int error = errno;
    (void)number;
    print_stack("\n[sample]", MOST_SAMPLED_FRAMES);
    errno = error;
}

__attribute__((constructor(101))) static void catch_samples(void) {
    static struct sigaction action;
    action.sa_handler = on_sample;
    action.sa_flags = SA_RESTART;
    sigaction(SIGQUIT, &action, 0);
}

#ifndef ONLY_SAMPLES
static void on_fatal_signal(int number) {
    /* A null from malloc that nobody checked. */
    int lacks_memory = number == SIGSEGV && errno == ENOMEM;
    print_stack(lacks_memory ? "\n[crash]\nout of memory (ENOMEM)\n[frames]" : "\n[frames]", MOST_FRAMES);
    syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
}

__attribute__((constructor(101))) static void catch_fatal_signals(void) {
    static char spare_stack[1 << 16];
    static const int fatal[] = {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS};
    static stack_t stack;
    static struct sigaction action;
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, 0);
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK | SA_RESETHAND;
    for (unsigned i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, 0);
}
#endif
