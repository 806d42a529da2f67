/* Linked into programs that have the sanitizers. The leak check takes every address on the stack for a live pointer,
 * and its own frames lie on what the program's functions left there. So a plain leak is often missed, unless that
 * part of the stack is cleared first. */

enum { CLEARED_WORDS = 8192 };

__attribute__((noinline)) void grader_clear_stack(void) {
    volatile long words[CLEARED_WORDS];
    for (int index = 0; index < CLEARED_WORDS; index++) words[index] = 0;
    (void) words;
}

/* The linker's --wrap sends the start-up code here, unless a driver of ours takes it and clears the stack itself. */
__attribute__((weak)) int __real_main(int count, char **words, char **environment);

__attribute__((weak)) int __wrap_main(int count, char **words, char **environment) {
    int status = __real_main(count, words, environment);
    grader_clear_stack();
    return status;
}

/* Global objects' destructors have run by now, and may have left more. */
__attribute__((destructor(101))) static void clear_stack_at_exit(void) { grader_clear_stack(); }
