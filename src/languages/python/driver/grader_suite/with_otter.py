"""Runs otter's tests on a notebook's variables, with otter's own classes."""

from __future__ import annotations

import ast
import doctest
import random
from typing import Any

import otter
from otter.test_files import exception_test, ok_test

from .imports import instrument
from .reports import MOST_CHARACTERS, describe, outcome_of


class InactiveNotebook:
    """Stands for `otter.Notebook`. The grader runs the tests, and nothing is to be exported."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: None


def compile_watched(source: str, filename: str, mode: str, *more: Any) -> Any:
    """Compiles a test so that the values that it compares can be looked at."""
    tree = ast.parse(source, filename, mode)
    instrument(tree, "the test", is_all_checks=True)
    return compile(tree, filename, mode, *more)  # type: ignore[call-overload]


class Otter:
    def __init__(self, settings: dict[str, Any], variables: dict[str, Any]) -> None:
        self.settings, self.variables = settings, variables
        # The cases of one file share its module.
        self.files: dict[str, Any] = {}
        self.failures: list[tuple[str, str]] = []
        vars(otter)["Notebook"] = InactiveNotebook
        vars(doctest)["compile"] = vars(exception_test)["compile"] = compile_watched
        runner: Any = doctest.DocTestRunner
        runner.report_failure, runner.report_unexpected_exception = self.note_failure, self.note_error

    def note_failure(self, _out: object, _test: object, example: doctest.Example, got: str) -> None:
        expected = example.want.strip() or "nothing"
        self.failures.append(("fail", f"{example.source.strip()}\nexpected {expected}, got {got.strip() or 'nothing'}"))

    def note_error(self, _out: object, _test: object, example: doctest.Example, raised: Any) -> None:
        self.failures.append((outcome_of(raised[1]), f"{describe(raised[1])}\nin the test: {example.source.strip()}"))

    def seed(self, code: str) -> None:
        """Sets the assignment's seed before a cell, as otter does."""
        seed, variable = self.settings.get("seed"), self.settings.get("seed_variable")
        if seed is None or code.startswith("%%"):
            return
        if variable:
            self.variables[variable] = seed
        else:
            import numpy

            numpy.random.seed(seed)
            random.seed(seed)

    def run_case(self, case: dict[str, Any]) -> None:
        if "doctest" in case:
            if not ok_test.run_doctest("test", case["doctest"], self.variables)[0]:
                self.failures.append(("fail", "the test failed"))
            return
        module = case["module"]
        if module not in self.files:
            self.files[module] = exception_test.ExceptionTestFile.from_string(module)
        try:
            self.files[module].test_cases[case["index"]].body.call_func(self.variables)
        except (Exception, SystemExit) as error:
            self.failures.append((outcome_of(error), describe(error)))

    def run(self, step: dict[str, Any]) -> tuple[str, str]:
        """Returns the outcome and the message of one test. It has several cases if its question is all or nothing."""
        results = []
        if step["starts_question"]:
            self.seed("")
        for case in step["cases"]:
            self.failures.clear()
            self.run_case(case)
            for outcome, message in self.failures[:1]:
                advice = f"\n{case['advice']}" if case["advice"] else ""
                results.append((outcome.replace("skip", "error"), message[:MOST_CHARACTERS] + advice))
        return results[0] if results else ("pass", "")
