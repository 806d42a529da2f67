// The half of the C++ driver that is the same for every problem, compiled once. See problem/wire.rs.
#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>

namespace grader_driver {

void dispatch(long long method);

static const char *input;
static std::string *answers;

// Before the student's globals are made, since one of them might read standard input.
__attribute__((constructor(102))) static void read_input() {
    auto *all = new std::string;
    char chunk[1 << 16];
    for (long got; (got = syscall(SYS_read, 0, chunk, sizeof chunk)) > 0;) all->append(chunk, got);
    input = all->data();
    answers = new std::string;
}

template <class Word> static Word take_word() {
    Word word;
    std::memcpy(&word, input, sizeof word);
    input += sizeof word;
    return word;
}

long long take_integer() { return take_word<long long>(); }
double take_double() { return take_word<double>(); }

const char *take_bytes(long long count) {
    input += count;
    return input - count;
}

void put(const char *json) { *answers += json; }
void show(bool value) { put(value ? "true" : "false"); }
void show(long long value) { *answers += std::to_string(value); }

void show(double value) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.17g", value);
    put(std::isfinite(value) ? digits : std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

void show_text(const char *text, std::size_t size) {
    put("\"");
    for (unsigned char c : std::string(text, size)) {
        char escaped[8] = {static_cast<char>(c)};
        if (c < ' ' || c == '"' || c == '\\') std::snprintf(escaped, sizeof escaped, "\\u%04x", c);
        put(escaped);
    }
    put("\"");
}

void show(char value) { show_text(&value, 1); }

[[noreturn]] static void finish(int status) {
    std::cout.flush();
    std::fflush(nullptr);
    std::_Exit(status);
}

[[noreturn]] void missing(const char *what) {
    std::cout.flush();
    std::fflush(nullptr);
    std::fprintf(stderr, "\n[crash]\nmissing method: %s\n", what);
    finish(1);
}

}  // namespace grader_driver

// The linker's --wrap sends the start-up code here, so a student's own main is never called.
extern "C" int __wrap_main() {
    using namespace grader_driver;
    // So that what was printed just before a crash is kept.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    take_bytes(take_integer());
    long long flush_every = take_integer(), count = take_integer();
    for (long long call = 1; call <= count; call++) {
        dispatch(take_integer());
        put("\n");
        if (call % flush_every == 0 || call == count) {
            syscall(SYS_write, 3, answers->data(), answers->size());
            answers->clear();
        }
    }
    finish(0);
}
