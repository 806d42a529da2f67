// Reports Catch2's tests, in version 2 or 3. It follows Catch2's own header.
#pragma GCC system_header
#include <string>
#include <vector>

#include "suite.h"

namespace grader_driver {

#if CATCH_VERSION_MAJOR >= 3
typedef Catch::EventListenerBase ListenerBase;
typedef void AssertionReply;
inline std::string text(Catch::StringRef text) { return std::string(text.data(), text.size()); }
#else
typedef Catch::TestEventListenerBase ListenerBase;
typedef bool AssertionReply;
inline std::string text(const std::string &text) { return text; }
#endif

struct Listener : ListenerBase {
    using ListenerBase::ListenerBase;
    std::string test, message;
    const char *outcome = "pass";
    bool has_crashed = false, should_fail = false;

    void testCaseStarting(const Catch::TestCaseInfo &about) override {
        test = grader_next_id(about.name.c_str()), message = "", outcome = "pass", should_fail = about.expectedToFail();
        grader_begin(test.c_str(), about.name.c_str());
    }

    AssertionReply assertionEnded(const Catch::AssertionStats &stats) override {
        const Catch::AssertionResult &result = stats.assertionResult;
        has_crashed |= result.getResultType() == Catch::ResultWas::FatalErrorCondition;
        if (!result.isOk() && message.empty()) {
            std::string words = text(result.getMessage());
            if (result.getResultType() == Catch::ResultWas::ThrewException) {
                outcome = words == "std::bad_alloc" ? "memory" : "error";
                message = "an exception: " + words;
            } else {
                outcome = "fail";
                message = result.hasExpression() ? result.getExpressionInMacro() + "\nwith " + result.getExpandedExpression() : words;
            }
            for (const auto &note : stats.infoMessages) message += note.message == words ? "" : "\n" + note.message;
            message += std::string("\nat ") + result.getSourceInfo().file + ":" + std::to_string(result.getSourceInfo().line);
        }
        return AssertionReply(true);
    }

    void testCaseEnded(const Catch::TestCaseStats &stats) override {
        // After a signal, the test stays open, and the process's end tells the rest.
        if (has_crashed) return;
        const Catch::Counts &count = stats.totals.testCases;
        // A test that only may fail has not passed if it does.
        bool has_passed = count.passed || (should_fail && count.failedButOk);
        bool has_failed = count.failed || count.failedButOk;
        if (has_passed) message = "";
        grader_end(test.c_str(), has_passed ? "pass" : !has_failed ? "skip" : message.empty() ? "fail" : outcome, message.c_str());
    }
};

}  // namespace grader_driver

typedef grader_driver::Listener GraderListener;
CATCH_REGISTER_LISTENER(GraderListener)

int grader_run_tests(char *program) {
    std::string choice;
    for (const char *next = grader_wanted(); next && *next; next++) {
        // Tests of one name can only be chosen together.
        if (*next == GRADER_NUMBER) while (*next != '\n') next++;
        // The plan doubles a backslash as Catch2 does.
        bool is_special = std::string(",[]*~\"").find(*next) != std::string::npos;
        // Else the whole choice would be taken for an option.
        is_special |= choice.empty() && *next == '-';
        choice += *next == '\n' ? (next[1] ? "," : "") : std::string(is_special ? "\\" : "") + *next;
    }
    std::vector<const char *> words = {program, "--order", "decl", "--rng-seed", "1", "--out", "/dev/null"};
    if (grader_wanted()) words.push_back(choice.c_str());
    words.push_back(nullptr);
    return __real_main(static_cast<int>(words.size()) - 1, const_cast<char **>(words.data()));
}
