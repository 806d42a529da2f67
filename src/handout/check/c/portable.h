/* Stands before the grader's C and C++ driver, in place of what that asks of Linux. */
#include <stdio.h>
#include <stdlib.h>

static const char *portable_input(void) {
    FILE *file = fopen("../input", "rb");
    long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : 0;
    char *input = (char *) malloc(size);
    if (!input || !size || fseek(file, 0, SEEK_SET) || !fread(input, size, 1, file)) abort();
    return input;
}

static void portable_write(int channel, const char *bytes, long long size) {
    static FILE *replies;
    if (!replies && !(replies = fopen("../replies", "wb"))) abort();
    fwrite(bytes, 1, size, channel == 1 ? stdout : replies);
    fflush(channel == 1 ? stdout : replies);
}

#ifndef __cplusplus
void grader_note(const char *words) { fputs(words, stderr); }
#else
#include <cxxabi.h>

#include <iostream>
#include <new>
#include <string>
#include <typeinfo>
#ifdef _LIBCPP_VERSION
/* A Mac's library lays these out as GCC's does, and declares none of them. */
namespace __cxxabiv1 {
struct Head { const void *table, *name; };
struct __pointer_type_info : Head { unsigned flags; const std::type_info *__pointee; static const char *tag() { return "__pointer_type"; } };
struct __si_class_type_info : Head { const std::type_info *__base_type; static const char *tag() { return "__si_class"; } };
struct __base_class_type_info { const std::type_info *__base_type; long flags; };
struct __vmi_class_type_info : Head { unsigned flags, __base_count; __base_class_type_info __base_info[1]; static const char *tag() { return "__vmi_class"; } };
}
template <class Pointer> static Pointer portable_cast(const std::type_info *type) {
    bool fits = std::string(typeid(*type).name()).find(std::remove_pointer<Pointer>::type::tag()) != std::string::npos;
    return fits ? reinterpret_cast<Pointer>(type) : nullptr;
}
#define dynamic_cast portable_cast
#endif
#endif
