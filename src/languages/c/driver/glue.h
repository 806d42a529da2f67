/* What the glue of a C program uses, for places whose type only the compiler knows. It is valid in every C standard. */
#pragma GCC system_header
#include "calls.h"

#define GRADER_IS(place, type) __builtin_types_compatible_p(__typeof__(place), type)
#define GRADER_POINTS_TO(place, type) (GRADER_IS(place, type *) || GRADER_IS(place, const type *))
#define GRADER_IS_NUMBER(place) (__builtin_classify_type(place) != __builtin_classify_type((void *) 0))

/* Not memcpy, which the student may have written. */
static __inline__ void grader_copy(const void *to, const void *from, unsigned long size) {
    while (size--) ((volatile char *) to)[size] = ((const char *) from)[size];
}

#define GRADER_SET_NUMBER(place, value) \
    if (!GRADER_IS_NUMBER(place)) grader_misfit(""); \
    { __typeof__(place) grader_value = value; grader_copy(&(place), &grader_value, sizeof grader_value); }

/* The place is a pointer, or an array of its own. */
#define GRADER_SET_TEXT(place) { \
    char *grader_text = grader_take_text(); \
    unsigned long grader_at; \
    if (sizeof (place)[0] != 1) grader_misfit(""); \
    if (GRADER_IS(place, __typeof__(&(place)[0]))) grader_copy(&(place), &grader_text, sizeof grader_text); \
    else for (grader_at = 0; grader_text && grader_text[grader_at] && grader_at + 1 < sizeof(place); grader_at++) \
        grader_copy(&(place)[grader_at], &grader_text[grader_at], 1); \
}

/* The place is a pointer to the record, or the record itself. */
#define GRADER_SET_RECORD(place, type, take) { \
    void *grader_record = take(); \
    if (GRADER_POINTS_TO(place, type)) grader_copy(&(place), &grader_record, sizeof grader_record); \
    else if (GRADER_IS(place, type) && grader_record) grader_copy(&(place), grader_record, sizeof(type)); \
    else grader_misfit(grader_record ? "" : ", which cannot take a null"); \
}

#define GRADER_SHOW_RECORD(place, type, show) \
    if (GRADER_POINTS_TO(place, type)) { void *grader_record; grader_copy(&grader_record, &(place), sizeof grader_record); grader_keep(grader_record); show(grader_record); } \
    else if (GRADER_IS(place, type)) show(&(place)); \
    else grader_misfit("");
