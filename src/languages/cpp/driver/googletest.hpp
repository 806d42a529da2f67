// Reports GoogleTest's tests.
#pragma GCC system_header
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "suite.h"

namespace grader_driver {

class Listener : public testing::EmptyTestEventListener {
    // The id of the running test; empty for one that is not wanted.
    std::string running;

    static std::string name(const testing::TestInfo &test) { return std::string(test.test_case_name()) + "." + test.name(); }

    static std::string without_parameter(const std::string &name) { return name.substr(0, name.find('/', name.find('.'))); }

    // A parameter's own name may be what the student's code prints for it, so such a test is known by its number.
    static std::string id(const testing::TestInfo &test) {
        std::string plain = name(test), stem = without_parameter(plain);
        if (stem == plain) return plain;
        const testing::TestCase &group = *testing::UnitTest::GetInstance()->current_test_case();
        int number = 0;
        for (int index = 0; group.GetTestInfo(index) != &test; index++) number += without_parameter(name(*group.GetTestInfo(index))) == stem;
        std::string numbered = stem + "/#" + std::to_string(number);
        if (grader_wanted()) return grader_is_wanted(numbered.c_str()) ? numbered : plain;
        return plain == stem + "/" + std::to_string(number) ? plain : numbered;
    }

    void OnTestProgramStart(const testing::UnitTest &) override { has_started = true; }

    void OnTestStart(const testing::TestInfo &test) override {
        running = id(test);
        if (grader_is_wanted(running.c_str())) return grader_begin(running.c_str(), name(test).c_str());
        running.clear();
#ifdef GTEST_SKIP
        GTEST_SKIP();
#endif
    }

    void OnTestEnd(const testing::TestInfo &test) override {
        if (running.empty()) return;
        const testing::TestResult &result = *test.result();
        for (int index = 0; index < result.total_part_count(); index++) {
            const testing::TestPartResult &part = result.GetTestPartResult(index);
            if (!part.failed()) continue;
            std::string message = part.summary();
            const char *outcome = "fail";
            if (part.file_name()) {
                message.erase(message.find_last_not_of('\n') + 1);
                message += std::string("\nat ") + part.file_name() + ":" + std::to_string(part.line_number());
            } else if (message.find("C++ exception") != std::string::npos) {
                outcome = message.find("std::bad_alloc") == std::string::npos ? "error" : "memory";
            }
            return grader_end(running.c_str(), outcome, message.c_str());
        }
        grader_end(running.c_str(), result.Passed() ? "pass" : "skip", "");
    }

    void OnTestIterationEnd(const testing::UnitTest &all, int) override {
        bool has_failed_outside = all.ad_hoc_test_result().Failed() && all.successful_test_count() && !all.failed_test_count();
        for (int outer = 0; outer < all.total_test_case_count(); outer++) {
            const testing::TestCase &group = *all.GetTestCase(outer);
            has_failed_outside |= group.ad_hoc_test_result().Failed() && group.successful_test_count() && !group.failed_test_count();
            // For the list of those that are switched off.
            for (int inner = 0; !grader_wanted() && inner < group.total_test_count(); inner++) {
                if (group.GetTestInfo(inner)->should_run()) continue;
                std::string own = name(*group.GetTestInfo(inner));
                grader_begin(own.c_str(), own.c_str());
                grader_end(own.c_str(), "skip", "");
            }
        }
        if (has_failed_outside) grader_unclear("a check failed in the set-up or tear-down of tests that all passed");
    }

  public:
    bool has_started = false;
};

}  // namespace grader_driver

int grader_run_tests(char *program) {
    testing::TestEventListeners &listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    grader_driver::Listener *listener = new grader_driver::Listener;
    listeners.Append(listener);
    std::string choice = std::string("--gtest_filter=") + (grader_wanted() ? grader_wanted() : "*");
    // The filter lets in all parameters of a test that is known by its number, and the listener skips the others.
    for (size_t at; (at = choice.find("/#")) != std::string::npos;) choice.replace(at + 1, choice.find('\n', at) - at - 1, "*");
    std::replace(choice.begin(), choice.end(), '\n', ':');
    int count = 2;
    char *words[] = {program, &choice[0], nullptr};
    int status = __real_main(count, words);
    if (listener->has_started) return status;
    // The suite's `main` was one for something else.
    testing::InitGoogleTest(&count, words);
    return RUN_ALL_TESTS();
}
