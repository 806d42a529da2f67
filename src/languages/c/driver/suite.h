/* What the harness of a C or C++ suite calls. judge/kind/suite/events.rs has the form of the plan and of the reports. */
#ifndef GRADER_SUITE_H
#define GRADER_SUITE_H
#ifdef __cplusplus
extern "C" {
#endif

/* The harness's own: it runs the tests by way of __real_main. */
int grader_run_tests(char *program);
int __real_main(int count, char **words);

/* The ids of the tests to run, each ending in a line break; null for all. */
const char *grader_wanted(void);
int grader_is_wanted(const char *test);
/* The id of the next test of this name, valid until the next call. From the second on, it is the name, GRADER_NUMBER and a number. */
const char *grader_next_id(const char *name);
#define GRADER_NUMBER '\1'
void grader_begin(const char *test, const char *name);
void grader_end(const char *test, const char *outcome, const char *message);
/* Says why the results may not be the whole truth. */
void grader_unclear(const char *cause);
/* Ends the process, which has called a function that the hand-in never defines. */
void grader_undefined(const char *symbol);

#ifdef __cplusplus
}
#endif
#endif
