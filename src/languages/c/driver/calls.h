/* What the glue of a C or C++ program calls. It includes nothing, so that it clashes with no name of the student's. */
#ifndef GRADER_CALLS_H
#define GRADER_CALLS_H
#ifdef __cplusplus
extern "C" {
#endif

/* The glue's own. */
void grader_dispatch(long long method);

long long grader_take_integer(void);
double grader_take_real(void);
/* Whether the next value is null, which is then taken. */
int grader_take_null(void);
const char *grader_take_bytes(long long count);
/* A copy that ends in a zero byte, or a null pointer. */
char *grader_take_text(void);
/* With zeros. Without the sanitizers, and for text or no items, it has room for one more. */
void *grader_allocate(long long count, long long size);
int grader_must_throw(void);

/* Memory that the driver gives or is given is no leak of the student's. Between 1 and 0, nothing allocated is. */
void grader_keep(const void *memory);
void grader_keep_all(int starts);

void grader_put(const char *json);
void grader_show_integer(long long value);
void grader_show_real(double value);
/* A size of -1 stands for all up to a zero byte. */
void grader_show_text(const char *text, long long size);
/* Opens a record, unless the value is too deep or has a cycle. */
int grader_enter(void);
void grader_leave(void);

/* What to say if the student's code turns out not to fit the call under way. */
void grader_look_for(const char *lack);
__attribute__((noreturn)) void grader_misfit(const char *more);

#ifdef __cplusplus
}
#endif
#endif
