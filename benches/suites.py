"""A course's unit tests in three frameworks, for speed.py: 30 tests of ten small functions, in a class or a module."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

FUNCTIONS = range(10)
TESTS = [(function, value, value * (function + 2) + 1) for function in FUNCTIONS for value in (0, 7, 1000)]
JARS = "jupiter-api jupiter-engine platform-console platform-launcher platform-reporting platform-engine"
JUNIT = ":".join(
    f"/usr/share/java/{name}.jar" for name in [*(f"junit-{jar}" for jar in JARS.split()), "opentest4j", "picocli"]
)


@dataclass
class Suite:
    name: str
    tests: dict[str, str]
    # In each, NUMBER makes a student's copy differ from all others.
    solution: dict[str, str]
    # What a TA's script runs for each student, in a folder with both.
    commands: list[list[str]]

    def write(self, folder: Path, number: int | None) -> None:
        """The tests for None, or else that student's files."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in (self.tests if number is None else self.solution).items():
            (folder / name).write_text(text.replace("NUMBER", str(number)))


def each_test(form: str) -> str:
    return "".join(form.format(function, value, answer) for function, value, answer in TESTS)


def each_function(form: str) -> str:
    return "".join(form.format(function, function + 2) for function in FUNCTIONS)


SUITES = {
    "pytest": Suite(
        "pytest",
        {"test_calc.py": "import calc\n" + each_test("\ndef test_f{0}_{1}():\n    assert calc.f{0}({1}) == {2}\n")},
        {"calc.py": "STUDENT = NUMBER\n" + each_function("\ndef f{0}(x):\n    return x * {1} + 1\n")},
        [[sys.executable, "-m", "pytest", "-q"]],
    ),
    "pandas": Suite(
        "pytest, with pandas",
        {
            "test_calc.py": "import pandas as pd\nimport calc\n"
            + each_test("\ndef test_f{0}_{1}():\n    assert calc.f{0}(pd.Series([{1}])).tolist() == [{2}]\n")
        },
        {"calc.py": "STUDENT = NUMBER\n" + each_function("\ndef f{0}(x):\n    return x * {1} + 1\n")},
        [[sys.executable, "-m", "pytest", "-q"]],
    ),
    "junit": Suite(
        "JUnit 5",
        {
            "CalcTest.java": "import org.junit.jupiter.api.*;\nclass CalcTest {\n"
            + each_test("@Test void f{0}_{1}() {{ Assertions.assertEquals({2}, new Calc().f{0}({1})); }}\n")
            + "}\n"
        },
        {
            "Calc.java": "public class Calc {\nint student = NUMBER;\n"
            + each_function("int f{0}(int x) {{ return x * {1} + 1; }}\n")
            + "}\n"
        },
        [
            ["javac", "-cp", JUNIT, "Calc.java", "CalcTest.java"],
            ["java", "-cp", f"{JUNIT}:.", "org.junit.platform.console.ConsoleLauncher", "-c", "CalcTest"],
        ],
    ),
    "catch2": Suite(
        "Catch2",
        {
            "tests.cpp": '#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n#include "calc.h"\n'
            + each_test('TEST_CASE("f{0} of {1}") {{ REQUIRE(f{0}({1}) == {2}); }}\n')
        },
        {
            "calc.h": "const int student = NUMBER;\n" + each_function("int f{0}(int x);\n"),
            "calc.cpp": '#include "calc.h"\n' + each_function("int f{0}(int x) {{ return x * {1} + 1; }}\n"),
        },
        [["g++", "-o", "tests", "tests.cpp", "calc.cpp"], ["./tests"]],
    ),
}
