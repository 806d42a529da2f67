// What C++ adds to the C driver's half: its streams and its exceptions.
#include <cxxabi.h>

#include <iostream>
#include <new>
#include <string>
#include <typeinfo>

#include "calls.c"

static void flush_streams() {
    std::cout.flush();
    fflush(nullptr);
}

static void put_with_bases(const std::type_info *type) {
    const char *name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    grader_put(name ? name : type->name());
    grader_put(" ");
    if (auto *pointer = dynamic_cast<const abi::__pointer_type_info *>(type)) {
        put_with_bases(pointer->__pointee);
    } else if (auto *derived = dynamic_cast<const abi::__si_class_type_info *>(type)) {
        put_with_bases(derived->__base_type);
    } else if (auto *several = dynamic_cast<const abi::__vmi_class_type_info *>(type)) {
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
