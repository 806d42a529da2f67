/* Linked into C and C++ programs. On a fatal signal it prints the call stack's addresses, which the
 * grader turns into the student's lines. It is valid as C and as C++, and it calls the kernel
 * directly because a student's global may well be called `write`. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 24 };

static char report[1024];
static int length;
static int frames;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *unused) {
    int is_faulting = 0;
    unsigned long address = _Unwind_GetIPInfo(frame, &is_faulting);
    (void)unused;
    /* A return address already belongs to the next line. */
    length += snprintf(report + length, sizeof report - length, " %lx", is_faulting ? address : address - 1);
    return ++frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void on_fatal_signal(int number) {
    /* A null from malloc that nobody checked. */
    const char *cause = number == SIGSEGV && errno == ENOMEM ? "\n[crash]\nout of memory (ENOMEM)" : "";
    length = snprintf(report, sizeof report, "%s\n[frames]", cause);
    _Unwind_Backtrace(add_frame, 0);
    syscall(SYS_write, 2, report, length);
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
