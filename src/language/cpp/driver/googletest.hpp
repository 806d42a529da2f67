// Reports GoogleTest's tests.
#pragma GCC system_header
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "suite.h"

namespace grader_driver {

class Listener : public testing::EmptyTestEventListener {
    static std::string id(const testing::TestInfo &test) { return std::string(test.test_case_name()) + "." + test.name(); }

    void OnTestStart(const testing::TestInfo &test) override { grader_begin(id(test).c_str()); }

    void OnTestEnd(const testing::TestInfo &test) override {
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
            return grader_end(id(test).c_str(), outcome, message.c_str());
        }
        grader_end(id(test).c_str(), result.Passed() ? "pass" : "skip", "");
    }

    // For the list of those that are switched off.
    void OnTestIterationEnd(const testing::UnitTest &all, int) override {
        for (int outer = 0; !grader_wanted() && outer < all.total_test_case_count(); outer++) {
            for (int inner = 0; inner < all.GetTestCase(outer)->total_test_count(); inner++) {
                const testing::TestInfo &test = *all.GetTestCase(outer)->GetTestInfo(inner);
                if (test.should_run()) continue;
                grader_begin(id(test).c_str());
                grader_end(id(test).c_str(), "skip", "");
            }
        }
    }
};

}  // namespace grader_driver

int grader_run_tests(char *program) {
    testing::TestEventListeners &listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new grader_driver::Listener);
    std::string choice = std::string("--gtest_filter=") + (grader_wanted() ? grader_wanted() : "*");
    std::replace(choice.begin(), choice.end(), '\n', ':');
    char *words[] = {program, &choice[0], nullptr};
    return __real_main(2, words);
}
