// What C++ adds to the C driver's half: its streams and its exceptions.
#include <cxxabi.h>

#include <iostream>
#include <new>
#include <string>
#include <typeinfo>

#include "calls.c"

#if defined GRADER_SELF_CHECK && defined _LIBCPP_VERSION
// Clang's library, as on macOS, lays out these classes as GCC's does, but declares none of them.
namespace __cxxabiv1 {
struct Head { const void *table, *name; };
struct __pointer_type_info : Head { unsigned flags; const std::type_info *__pointee; };
struct __si_class_type_info : Head { const std::type_info *__base_type; };
struct __base_class_type_info { const std::type_info *__base_type; long flags; };
struct __vmi_class_type_info : Head { unsigned flags, __base_count; __base_class_type_info __base_info[1]; };
}
#define AS(kind, type) \
    (std::string(typeid(*type).name()).find(#kind) == std::string::npos ? nullptr : reinterpret_cast<const abi::kind *>(type))
#else
#define AS(kind, type) dynamic_cast<const abi::kind *>(type)
#endif

static void flush_streams() {
    std::cout.flush();
    fflush(nullptr);
}

static void put_with_bases(const std::type_info *type) {
    const char *name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    grader_put(name ? name : type->name());
    grader_put(" ");
    if (auto *pointer = AS(__pointer_type_info, type)) {
        put_with_bases(pointer->__pointee);
    } else if (auto *derived = AS(__si_class_type_info, type)) {
        put_with_bases(derived->__base_type);
    } else if (auto *several = AS(__vmi_class_type_info, type)) {
        const abi::__base_class_type_info *bases = several->__base_info;
        for (unsigned i = 0; i < several->__base_count; i++) put_with_bases(bases[i].__base_type);
    }
}

// A starter's empty method is no answer.
static bool is_unwritten() {
    try {
        throw;
    } catch (const std::exception &thrown) {
        return std::string(thrown.what()).find("is not written yet") != std::string::npos;
    } catch (...) {
        return false;
    }
}

static void dispatch_catching(long long method) {
    try {
        grader_dispatch(method);
    } catch (...) {
        const std::type_info *type = abi::__cxa_current_exception_type();
        if (*type == typeid(std::bad_alloc) || is_unwritten()) throw;
        length = line_start;
        grader_put("!");
        put_with_bases(type);
    }
}
