/* Follows Unity's own source, in which two functions were renamed, and stands in for those. */
#pragma GCC system_header
#undef UnityDefaultTestRun
#undef UnityConcludeTest
#include "suite.h"

/* Only a runner that Unity's script has generated calls this from outside, and no test can be picked out of its run. */
void UnityConcludeTest(void);
void UnityConcludeTest(void) {
    static int has_told;
    if (!has_told++) grader_unclear("a generated runner runs tests past Unity's RUN_TEST; write a main that calls RUN_TEST for each");
    grader_unitys_own_conclusion();
}

void UnityDefaultTestRun(UnityTestFunction function, const char *test, const int line);
void UnityDefaultTestRun(UnityTestFunction function, const char *test, const int line) {
    UNITY_COUNTER_TYPE failures = Unity.TestFailures, ignores = Unity.TestIgnores;
    const char *id = grader_next_id(test);
    if (!grader_is_wanted(id)) return;
    grader_begin(id, test);
    grader_unitys_own_run(function, test, line);
    /* Unity has printed the message. */
    grader_end(id, Unity.TestFailures != failures ? "fail" : Unity.TestIgnores != ignores ? "skip" : "pass", "");
}

int grader_run_tests(char *program) {
    char *words[2] = {0, 0};
    words[0] = program;
    return __real_main(1, words);
}
