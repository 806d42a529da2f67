/* Follows Unity's own source, in which UnityDefaultTestRun was renamed, and stands in for that function. */
#pragma GCC system_header
#undef UnityDefaultTestRun
#include "suite.h"

static int grader_is_wanted(const char *test) {
    const char *rest = grader_wanted();
    while (rest && *rest) {
        const char *own = test;
        while (*own && *own == *rest) own++, rest++;
        if (!*own && *rest == '\n') return 1;
        while (*rest++ != '\n') {}
    }
    return !rest;
}

void UnityDefaultTestRun(UnityTestFunction function, const char *test, const int line);
void UnityDefaultTestRun(UnityTestFunction function, const char *test, const int line) {
    UNITY_COUNTER_TYPE failures = Unity.TestFailures, ignores = Unity.TestIgnores;
    if (!grader_is_wanted(test)) return;
    grader_begin(test);
    grader_unitys_own_run(function, test, line);
    /* Unity has printed the message. */
    grader_end(test, Unity.TestFailures != failures ? "fail" : Unity.TestIgnores != ignores ? "skip" : "pass", "");
}

int grader_run_tests(char *program) {
    char *words[2] = {0, 0};
    words[0] = program;
    return __real_main(1, words);
}
