"""Runs each of the staff's scripts that calls doctest, and then `python -m doctest FILE` for the examples left."""

from __future__ import annotations

import ast
import doctest
import functools
import importlib
import os
import runpy
import sys

from .files import importable_name, relative
from .reports import MOST_CHARACTERS, describe, outcome_of
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NO_EXAMPLES = (
    "has `>>>` outside any docstring, where doctest does not look; if another program runs these tests, "
    "give `run` and `results` under [suite] in problem.toml"
)


def imports_doctest(path: str) -> bool:
    with open(path, "rb") as file:
        source = file.read()
    nodes = ast.walk(ast.parse(source, path)) if b"doctest" in source else ()
    return any("doctest" in (getattr(node, "module", 0), isinstance(node, ast.alias) and node.name) for node in nodes)


class Runs:
    """Reports each docstring or file that any DocTestRunner runs, with the flags that the staff gave that runner."""

    def __init__(self, session: Session) -> None:
        self.session = session
        # The start of the ids of the tests that the running script or file has, and how many it has had.
        self.start, self.count = "", 0
        self.covered: set[str] = set()
        runner: Any = doctest.DocTestRunner
        self.plain_run = runner.run
        runner.run = lambda *arguments, **options: self.run(*arguments, **options)
        runner.report_failure, runner.report_unexpected_exception = self.report_failure, self.report_exception

    def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        source, wanted, got = (text.strip() or "nothing" for text in (example.source, example.want, got))
        self.session.note("fail", f">>> {source}\nexpected: {wanted}\ngot: {got}"[:MOST_CHARACTERS])

    def report_exception(self, out: Any, test: doctest.DocTest, example: doctest.Example, exc_info: Any) -> None:
        self.session.note(outcome_of(exc_info[1]), f"{describe(exc_info[1])}\n>>> {example.source.strip()}")

    def run(self, runner: Any, test: Any, compileflags: Any = None, out: Any = None, clear_globs: bool = True) -> Any:
        session, result = self.session, doctest.TestResults(0, 0)
        # The student's module may run its own examples as it is imported.
        if not test.examples or session.test is not None or self.is_called_by_student():
            return result
        path = relative(test.filename)
        is_text = bool(path) and not path.endswith(".py")
        name = path if is_text else test.name.replace("__main__", self.start.rstrip("."))
        test_id = session.unique(name if name.startswith(self.start) else self.start + name)
        self.covered.add(path)
        self.count += 1
        if session.reports.wants(test_id):
            session.begin(test_id, name)
            if all(example.options.get(doctest.SKIP) for example in test.examples):
                session.note("skip")
            result = self.plain_run(runner, test, compileflags, lambda _: None, clear_globs)
            session.note("fail" if result.failed else "pass")
            session.end()
        return result

    def is_called_by_student(self) -> bool:
        frame: Any = sys._getframe()
        while frame and relative(frame.f_code.co_filename) not in self.session.files.own:
            frame = frame.f_back
        return frame is not None

    def run_file(self, path: str, action: Callable[[str], object]) -> bool:
        """Calls `action` with the file's name as a module, or as a text file. It returns false after an error."""
        name = importable_name(path) if path.endswith(".py") else path
        self.start, self.count = name + "." if path.endswith(".py") else name, 0
        if not self.session.reports.wants_some(self.start):
            return True
        self.session.reports.enter(self.start)
        try:
            action(name)
        except BaseException as error:
            if self.session.test is not None:
                raise
            # A script may end with `exit`, and starter code may go on to a program that it lacks.
            if not self.count or not isinstance(error, SystemExit) and path not in self.session.examples.calls:
                self.session.reports.broken(self.start, error)
                return False
        return True


def run_script(path: str, name: str) -> None:
    runpy.run_path(os.path.abspath(path), run_name="__main__")


def run_starter(calls: ast.Module, name: str) -> None:
    """Runs the student's module as the staff's version of it runs its own examples."""
    module, main = importlib.import_module(name), sys.modules["__main__"]
    sys.modules["__main__"] = module
    try:
        exec(compile(calls, "<starter>", "exec"), {**vars(module), "__name__": "__main__"})
    finally:
        sys.modules["__main__"] = main


def run_examples(name: str) -> None:
    if os.path.isfile(name):
        doctest.testfile(name, module_relative=False, encoding="utf-8-sig", report=False)
    else:
        doctest.testmod(importlib.import_module(name), report=False)


def run(session: Session) -> None:
    runs, files, starters = Runs(session), session.files, session.examples.calls
    scripts: dict[str, Callable[[str], object]] = {
        path: functools.partial(run_script, path)
        for path in sorted(files.staff)
        if path.endswith(".py") and imports_doctest(path)
    }
    scripts.update({path: functools.partial(run_starter, calls) for path, calls in starters.items() if calls.body})
    for path, cause in session.examples.unreadable.items():
        session.reports.unusable(path, cause)
    # Looking into a file is no use of it.
    session.opened.clear()
    for path, script in scripts.items():
        if not runs.run_file(path, script):
            runs.covered.add(path)
    for path in [path for path in [*files.tests, *starters] if path not in runs.covered]:
        # A starter may lie in another folder than the student's file.
        if path in starters and any(os.path.basename(own) == os.path.basename(path) for own in runs.covered):
            continue
        if runs.run_file(path, run_examples) and not runs.count and path not in starters:
            session.reports.unusable(path, NO_EXAMPLES)
