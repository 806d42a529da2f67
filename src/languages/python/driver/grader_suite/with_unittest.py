"""Runs unittest's own discovery, as `python -m unittest discover FOLDER` does for each folder with tests."""

from __future__ import annotations

import os
import sys
import unittest
from fnmatch import fnmatch
from types import FunctionType

from .files import file_of, import_root, importable_name, relative
from .reports import describe, outcome_of
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NOT_COLLECTED = "looks like tests, but unittest does not collect it; start its name with test_, or remove it"


def is_discovered(path: str) -> bool:
    """Returns whether a file's name is one that unittest looks for."""
    name, ending = os.path.splitext(os.path.basename(path))
    return name.startswith("test") and name.isidentifier() and ending == ".py"


def flattened(tests: Any) -> list[Any]:
    return [one for part in tests for one in flattened(part)] if isinstance(tests, unittest.BaseTestSuite) else [tests]


def keep_only(suite: Any, is_kept: Callable[[Any], bool]) -> None:
    """Filters in place, since a suite may be of the staff's own class."""
    suite._tests = [part for part in suite if isinstance(part, unittest.BaseTestSuite) or is_kept(part)]
    for part in suite:
        if isinstance(part, unittest.BaseTestSuite):
            keep_only(part, is_kept)


def class_name(test: object) -> str:
    return f"{type(test).__module__}.{type(test).__qualname__}"


class Loader(unittest.TestLoader):
    """Tells the grader which module it is importing, and gives each test an id."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # The tests in the order in which they run, each with its id.
        self.found: list[tuple[Any, str]] = []
        self.modules: list[str] = []
        self.visited: set[str] = set()
        self.is_in_module = False

    def _find_test_path(self, full_path: str, *arguments: Any, **options: Any) -> Any:
        """Discovery calls this for each file and folder. It returns the tests, and whether to look inside."""
        loader: Any = super()
        plain, path = loader._find_test_path, relative(full_path)
        was_visited = path in self.visited
        self.visited.add(path)
        if self.is_in_module:
            return plain(full_path, *arguments, **options)
        staff = self.session.files.staff
        is_package = os.path.exists(os.path.join(full_path, "__init__.py"))
        is_staffs = path in staff and is_discovered(path) or is_package and any(n.startswith(path + "/") for n in staff)
        if was_visited or not is_staffs:
            return None, False
        return self.load(loader._get_name_from_path(full_path), lambda: plain(full_path, *arguments, **options))

    def load_named(self, module: str) -> Any:
        tests, _ = self.load(module, lambda: (self.loadTestsFromModule(sys.modules[module]), False))
        return tests or unittest.TestSuite()

    def load(self, module: str, find: Callable[[], tuple[Any, bool]]) -> tuple[Any, bool]:
        reports, start = self.session.reports, module + "."
        if not reports.wants_some(start):
            return None, False
        reports.enter(start)
        self.is_in_module = True
        try:
            # unittest would keep only the text of an error at import.
            __import__(module)
            tests, looks_inside = find()
        except BaseException as error:
            reports.broken(start, error)
            return None, False
        finally:
            self.is_in_module = False
        self.modules.append(module)
        for test in flattened(tests or unittest.TestSuite()):
            if type(test).__module__ == "unittest.loader":
                # It stands for a `load_tests` that failed.
                reports.broken(start, getattr(test, "_exception", unittest.SkipTest("")))
            elif not self.session.files.has_own_module(type(test).__module__):
                # A test's own id may spell out a student's object, so the class and the method serve.
                name = test.id() if hasattr(test, "_dt_test") else f"{class_name(test)}.{test._testMethodName}"
                self.found.append((test, self.session.unique(name if name.startswith(start) else start + name)))
        return tests, looks_inside

    def refuse_pytests_tests(self) -> None:
        """Refuses a module with a test that only pytest would collect."""
        staff = self.session.files.staff
        used: set[object] = {base for test, _ in self.found for base in type(test).__mro__}
        used.update(getattr(test, "_testFunc", object) for test, _ in self.found)

        def is_left_out(name: str, value: Any) -> bool:
            if isinstance(value, FunctionType):
                is_test = name.startswith("test_") and name != "test_suite" and not value.__code__.co_argcount
                return is_test and file_of(value) in staff and value not in used
            if isinstance(value, type) and name.startswith("Test") and not issubclass(value, unittest.TestCase):
                methods = [getattr(value, own) for own in dir(value) if own.startswith("test")]
                return any(file_of(own) in staff for own in methods) and value not in used
            return False

        for module in [sys.modules[name] for name in self.modules]:
            for name in [name for name, value in vars(module).items() if is_left_out(name, value)]:
                cause = f'has {name}, which unittest ignores; make it a TestCase, or set `framework = "pytest"`'
                self.session.reports.unusable(relative(module.__file__), cause)


class Result(unittest.TestResult):
    def __init__(self, session: Session, pending: list[tuple[Any, str]]) -> None:
        super().__init__()
        self.session, self.pending = session, pending
        self.last_started = ""
        self.enter_next_class()

    def enter_next_class(self) -> None:
        for _, test_id in self.pending[:1]:
            self.session.reports.enter(test_id.rpartition(".")[0] + ".")

    def startTest(self, test: unittest.TestCase) -> None:
        index = next((index for index, (own, _) in enumerate(self.pending) if own is test), None)
        if self.session.test is None and index is not None:
            function = getattr(test, test._testMethodName, None)
            self.last_started = self.pending.pop(index)[1]
            self.session.begin(self.last_started, test.id(), function)

    def stopTest(self, test: unittest.TestCase) -> None:
        if self.session.test is not None:
            self.session.end(test)
        if self.session.test is None:
            self.enter_next_class()

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.session.note("pass")

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if isinstance(test, unittest.TestCase):
            self.session.note_error(err[1])
        elif test.id().startswith("setUp"):
            # It stands for the next tests of a class or a module: "setUpClass (test_calc.TestCalc)".
            start = test.id().split("(")[-1].rstrip(")") + "."
            while self.pending and (class_name(self.pending[0][0]) + ".").startswith(start):
                self.session.reports.broken(self.pending.pop(0)[1], err[1])
            self.enter_next_class()
        elif self.last_started:
            # A class or a module failed to tear down, which no single test is blamed for.
            self.session.reports.broken(self.last_started, err[1])

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            words, *places = describe(err[1]).split("\n")
            self.session.note(outcome_of(err[1]), "\n".join([words + subtest.id()[len(test.id()) :], *places]))

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        # Python 3.12.1 does not start a test that it skips.
        self.startTest(test)
        self.addError(test, (None, unittest.SkipTest(reason)))

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.session.note("skip", "an expected failure")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.session.note("fail", "an unexpected success")


def run(session: Session) -> None:
    files, loader, suite = session.files, Loader(session), unittest.TestSuite()
    session.unused.update(dict.fromkeys(files.tests, NOT_COLLECTED))
    # Discovery does not enter a folder that is no package, such as Gradescope's usual tests/.
    folders = sorted({import_root(path) for path in files.staff if is_discovered(path)})
    for folder in folders:
        suite.addTest(loader.discover(os.path.abspath(folder), top_level_dir=os.path.abspath(folder)))
    for path in [] if folders else files.named_on_the_command_line():
        suite.addTest(loader.load_named(importable_name(path)))
    if session.reports.is_listing:
        loader.refuse_pytests_tests()
    session.collected([test_id for _, test_id in loader.found])
    pending = [(test, test_id) for test, test_id in loader.found if session.reports.wants(test_id)]
    wanted = {id(test) for test, _ in pending}
    keep_only(suite, lambda test: id(test) in wanted)
    # unittest frees each test once it has run, and with it all that the test held.
    loader.found.clear()
    suite.run(Result(session, pending))
    # unittest has no word on a text file of examples, so doctest runs one that the suite has not used itself.
    texts = [path for path in files.tests if fnmatch(os.path.basename(path), "test*.txt")]
    texts = [path for path in texts if path not in session.opened and session.reports.wants(path)]
    if texts:
        from .with_doctest import Runs, run_examples

        runs = Runs(session)
        for path in texts:
            runs.run_file(path, run_examples)
