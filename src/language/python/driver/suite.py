"""Runs a suite and reports each test: `suite.py FRAMEWORK FOLDERS MODULES FILE...`.

FOLDERS are where modules are looked for, and MODULES are those that students hand in, each with
colons between. judge/kind/suite/events.rs has the form of the plan and of the reports.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import doctest
    from collections.abc import Callable, Iterator
    from typing import Any

    import pytest

SIDE_CHANNEL = 3
SIGQUIT = 3
MOST_FRAMES = 6
MOST_CHARACTERS = 4000
# Holds the staff's version of a module that students hand in, for the examples in its docstrings.
EXAMPLES = ".examples"
ROOT = os.getcwd()
# pytest's: all passed, some failed, none was chosen.
SOUND_STATUSES = (0, 1, 5)


def escaped(text: object) -> str:
    return str(text).replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


def describe(error: BaseException) -> str:
    """Its words, then the innermost lines of the suite and the hand-in."""
    try:
        words = f"{type(error).__name__}: {error}"
    except Exception:
        words = type(error).__name__
    places: list[str] = []
    trace = error.__traceback__
    while trace:
        path = os.path.abspath(trace.tb_frame.f_code.co_filename)
        place = f"at {os.path.relpath(path, ROOT)}:{trace.tb_lineno}"
        if path.startswith(ROOT + "/") and path.endswith(".py") and os.path.exists(path) and place not in places[-1:]:
            places.append(place)
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename:
        words = f"{type(error).__name__}: {error.msg}"
        places.append(f"at {os.path.relpath(error.filename, ROOT)}:{error.lineno}")
    words = words.replace(ROOT + "/", "").rstrip(": ")[:MOST_CHARACTERS]
    return "\n".join([words, *places[::-1][:MOST_FRAMES]])


def outcome_of(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, MemoryError):
        return "memory"
    if name in ("SkipTest", "Skipped", "XFailed"):
        return "skip"
    return "fail" if isinstance(error, AssertionError) or name == "Failed" else "error"


class Reports:
    def __init__(self) -> None:
        secret, choice, *wanted = sys.stdin.buffer.read().decode().split("\n")
        self.secret: str = secret
        self.wanted = None if choice == "all" else set(wanted)
        self.write, self.seek = os.write, os.lseek
        self.test: str | None = None
        self.marks: object = None
        self.outcome, self.message = "", ""

    def wants(self, test: str) -> bool:
        return self.wanted is None or escaped(test) in self.wanted

    def wants_some(self, start: str) -> bool:
        return self.wanted is None or any(test.startswith(escaped(start)) for test in self.wanted)

    def say(self, kind: str, *fields: object) -> None:
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream and not stream.closed:
                stream.flush()
        try:
            printed = self.seek(2, 0, os.SEEK_CUR)
        except OSError:
            printed = 0
        line = "\t".join(escaped("" if field is None else field) for field in (self.secret, kind, printed, *fields))
        self.write(SIDE_CHANNEL, f"\n{line}\n".encode(errors="replace"))

    def finish(self) -> None:
        self.say("done")
        os._exit(0)

    def broken(self, start: str, error: BaseException) -> None:
        self.say("broken", start, outcome_of(error), describe(error))

    def begin(self, test: str, marks: object = None) -> None:
        """`marks` is the function, with what gradescope-utils's decorators set on it."""
        self.test, self.marks, self.outcome, self.message = test, marks, "", ""
        self.say("begin", test, test, getattr(marks, "__weight__", None), getattr(marks, "__visibility__", None))

    def note(self, outcome: str, message: str) -> None:
        """The first thing that goes wrong in a test counts."""
        if not self.outcome or self.outcome in ("pass", "skip") and outcome != "pass":
            self.outcome, self.message = outcome, message

    def note_error(self, error: BaseException) -> None:
        self.note(outcome_of(error), describe(error))

    def end(self) -> None:
        """A test that was interrupted has no outcome, and stays open."""
        if not self.outcome:
            return
        marks = [getattr(self.marks, name, None) for name in ("__score__", "__hide_errors__")]
        self.say("end", self.test, self.outcome, self.message, *marks)
        self.test = None
        if self.outcome == "memory":
            os._exit(0)


def stand_in_for_gradescope() -> None:
    """Its decorators only set attributes, so a suite that uses them needs no more than this."""
    import functools
    import types

    def setting(attribute: str, usual: object = None) -> Callable[..., Any]:
        def decorator(value: object = usual, *_: object) -> Callable[[Any], Any]:
            def decorate(function: Any) -> Any:
                setattr(function, attribute, value)
                return function

            return decorate

        return decorator

    def passing(parameter: str, attribute: str, own: str) -> Callable[..., Any]:
        def decorator(value: object, *_: object, **__: object) -> Callable[[Any], Any]:
            def decorate(function: Any) -> Any:
                @functools.wraps(function)
                def test(*arguments: object, **named: object) -> Any:
                    return function(*arguments, **named, **{parameter: functools.partial(setattr, test, attribute)})

                setattr(test, own, value)
                return test

            return decorate

        return decorator

    def check_submitted_files(paths: list[str], base: str = ROOT) -> list[str]:
        return [path for path in paths if not os.path.isfile(os.path.join(base, path))]

    decorators = {name: setting(f"__{name}__") for name in ("weight", "number", "visibility", "tags")}
    decorators["hide_errors"] = setting("__hide_errors__", "Test failed")
    decorators["partial_credit"] = passing("set_score", "__score__", "__weight__")
    decorators["leaderboard"] = passing("set_leaderboard_value", "__leaderboard_value__", "__leaderboard_column__")
    package = "gradescope_utils.autograder_utils"
    contents: dict[str, dict[str, Any]] = {
        "gradescope_utils": {},
        package: {},
        f"{package}.decorators": decorators,
        f"{package}.files": {"check_submitted_files": check_submitted_files, "SUBMISSION_BASE": ROOT},
        f"{package}.json_test_runner": {"JSONTestRunner": None},
    }
    for name, content in contents.items():
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update(content)
        above, _, last = name.rpartition(".")
        if above:
            setattr(sys.modules[above], last, sys.modules[name])


def module_name(path: str) -> str:
    """It also puts the folder that the name starts from on the path."""
    folder, parts = os.path.dirname(path), [os.path.splitext(os.path.basename(path))[0]]
    while folder and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    if os.path.abspath(folder) not in sys.path:
        sys.path.insert(0, os.path.abspath(folder))
    return ".".join(parts)


def load(name: str) -> Any:
    __import__(name)
    return sys.modules[name]


def run_pytest(reports: Reports, files: list[str]) -> None:
    import pytest

    class Plugin:
        def __init__(self) -> None:
            self.functions: dict[str, object] = {}

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
            items[:] = [item for item in items if reports.wants(item.nodeid)]
            self.functions = {item.nodeid: getattr(item, "function", None) for item in items}

        def pytest_collectstart(self, collector: pytest.Collector) -> None:
            if isinstance(collector, pytest.File):
                reports.say("enter", collector.nodeid + "::")

        @pytest.hookimpl(tryfirst=True)
        def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
            # pytest would end the whole run on an `exit` at import, and hide the error's own lines.
            try:
                if type(collector) is pytest.Module:
                    _ = collector.obj
            except BaseException as error:
                is_wrapped = type(error).__name__ == "CollectError"
                reports.broken(collector.nodeid + "::", is_wrapped and error.__cause__ or error)
                return pytest.CollectReport(collector.nodeid, "passed", None, [])
            return None

        def pytest_collectreport(self, report: pytest.CollectReport) -> None:
            if not report.passed:
                reports.say("broken", report.nodeid, "skip" if report.skipped else "error", report.longreprtext[-1000:])

        def pytest_runtest_logstart(self, nodeid: str) -> None:
            reports.begin(nodeid, self.functions.get(nodeid))

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Iterator[None]:
            # Its own account of a failure takes longer than most tests, and is not shown.
            for name in ("repr_failure", "_repr_failure_py"):
                setattr(item, name, getattr(item, name) if hasattr(item, "dtest") else lambda *_, **__: "")
            made: Any = yield
            report = made.get_result()
            if report.skipped:
                reports.note("skip", call.excinfo and describe(call.excinfo.value) or "")
            elif report.failed and call.excinfo and not hasattr(item, "dtest"):
                reports.note_error(call.excinfo.value)

        def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
            if report.failed:
                reports.note("fail", report.longreprtext[-MOST_CHARACTERS:])
            elif report.passed and report.when == "call":
                reports.note("pass", "")

        def pytest_runtest_logfinish(self) -> None:
            reports.end()

        @pytest.hookimpl(trylast=True)
        def pytest_sessionfinish(self, exitstatus: int) -> None:
            # Every fixture is torn down by now, and the rest of pytest's ending is slow.
            if exitstatus in SOUND_STATUSES:
                reports.finish()

    settings = [name for name in ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg") if os.path.exists(name)]
    if not settings:
        # Or else it would look in the folders above.
        with open("pytest.ini", "w", encoding="utf-8") as file:
            file.write("[pytest]\n")
    options = ["-c", [*settings, "pytest.ini"][0], f"--rootdir={ROOT}", f"--confcutdir={ROOT}", "--capture=no", "-qq"]
    options += ["--maxfail=0", "--continue-on-collection-errors", "--tb=short", "--no-header", "--no-summary"]
    options += [f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "randomly", "random_order", "pastebin")]
    files = [name for name in files if reports.wants_some(name + "::")]
    status = pytest.main([*options, *files], plugins=[Plugin()])
    if status not in SOUND_STATUSES:
        os._exit(int(status))


def run_unittest(reports: Reports, files: list[str]) -> None:
    import unittest

    def begin(test: unittest.TestCase) -> None:
        if reports.test is None:
            reports.begin(test.id(), getattr(test, getattr(test, "_testMethodName", ""), None))

    class Result(unittest.TestResult):
        def startTest(self, test: unittest.TestCase) -> None:
            begin(test)

        def stopTest(self, test: unittest.TestCase) -> None:
            reports.end()

        def addSuccess(self, test: unittest.TestCase) -> None:
            reports.note("pass", "")

        def addError(self, test: unittest.TestCase, err: Any) -> None:
            if isinstance(test, unittest.TestCase):
                reports.note_error(err[1])
            elif test.id().startswith("setUp"):
                # It stands for a class or a module: "setUpClass (test_calc.TestCalc)".
                reports.broken(test.id().split("(")[-1].rstrip(")") + ".", err[1])

        addFailure = addError

        def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
            if err:
                words, *places = describe(err[1]).split("\n")
                reports.note(outcome_of(err[1]), "\n".join([words + subtest.id()[len(test.id()) :], *places]))

        def addSkip(self, test: unittest.TestCase, reason: str) -> None:
            if isinstance(test, unittest.TestCase):
                begin(test)
            self.addError(test, (None, unittest.SkipTest(reason)))

        def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
            reports.note("skip", "an expected failure")

        def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
            reports.note("fail", "an unexpected success")

    class Suite(unittest.TestSuite):
        def __iter__(self) -> Iterator[unittest.TestCase | unittest.TestSuite]:
            for test in super().__iter__():
                if isinstance(test, unittest.TestCase):
                    reports.say("enter", test.id().rpartition(".")[0] + ".")
                yield test

    def flattened(tests: Any) -> list[unittest.TestCase]:
        return [tests] if isinstance(tests, unittest.TestCase) else [one for part in tests for one in flattened(part)]

    # A `load_tests` may name its tests after another module.
    names = [module_name(path) for path in files if path.endswith(".py")]
    may_be_anywhere = any(not test.startswith(tuple(names)) for test in reports.wanted or ())
    seen: set[str] = set()
    for name in [name for name in names if may_be_anywhere or reports.wants_some(name + ".")]:
        reports.say("enter", name + ".")
        try:
            tests = flattened(unittest.defaultTestLoader.loadTestsFromModule(load(name)))
        except BaseException as error:
            reports.broken(name + ".", error)
            continue
        wanted = {test.id(): test for test in tests if reports.wants(test.id()) and test.id() not in seen}
        seen.update(wanted)
        Suite(wanted.values()).run(Result())
    if any(not path.endswith(".py") for path in files):
        run_doctest(reports, [path for path in files if not path.endswith(".py")])


def examples_in(path: str, name: str) -> list[doctest.DocTest]:
    import ast
    import doctest

    with open(path, encoding="utf-8-sig") as file:
        text = file.read()
    parse = doctest.DocTestParser().get_doctest
    if not path.endswith(".py"):
        return [parse(text, {"__name__": "__main__"}, name, path, 0)]
    if not path.startswith(EXAMPLES):
        return doctest.DocTestFinder().find(load(name))
    names, found = vars(load(name)), []
    holders: list[tuple[str, Any]] = [(name, ast.parse(text))]
    for title, holder in holders:
        found.append(parse(ast.get_docstring(holder) or "", names, title, path[len(EXAMPLES) + 1 :], None))
        inner = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        if isinstance(holder, (ast.Module, ast.ClassDef)):
            holders += [(f"{title}.{part.name}", part) for part in holder.body if isinstance(part, inner)]
    return sorted(found)


def run_doctest(reports: Reports, files: list[str]) -> None:
    import doctest

    class Runner(doctest.DocTestRunner):
        def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
            source, wanted, got = (text.strip() or "nothing" for text in (example.source, example.want, got))
            reports.note("fail", f">>> {source}\nexpected: {wanted}\ngot: {got}"[:MOST_CHARACTERS])

        def report_unexpected_exception(self, out: Any, test: Any, example: doctest.Example, exc_info: Any) -> None:
            reports.note(outcome_of(exc_info[1]), f"{describe(exc_info[1])}\n>>> {example.source.strip()}")

    for path in files:
        name = path
        if path.endswith(".py"):
            name = module_name(path[len(EXAMPLES) + 1 :] if path.startswith(EXAMPLES) else path)
        if not reports.wants_some(name):
            continue
        reports.say("enter", name)
        try:
            tests = examples_in(path, name)
        except BaseException as error:
            reports.broken(name, error)
            continue
        for test in [test for test in tests if test.examples and reports.wants(test.name)]:
            reports.begin(test.name)
            if all(example.options.get(doctest.SKIP) for example in test.examples):
                reports.note("skip", "")
            Runner(verbose=False).run(test)
            reports.note("pass", "")
            reports.end()


def main() -> None:
    framework, folders, modules, *files = sys.argv[1:]
    reports = Reports()
    paths = [os.path.abspath(folder) for folder in folders.split(":")]
    # The framework comes from the system or from lib/, and never from the hand-in.
    sys.path[:1] = [path for path in paths if not path.startswith(ROOT)]
    # Importing makes little garbage, and looking for it would take a tenth of a short run.
    gc.disable()
    __import__(framework)
    gc.freeze()
    gc.enable()
    stand_in_for_gradescope()
    import random

    # Tests that draw their values draw the same for every student.
    random.seed(0)
    sys.path[:0] = [path for path in paths if path.startswith(ROOT)]
    for name in modules.split(":"):
        sys.modules.pop(name, None)
    sys.argv = [framework]
    # The grader asks so where a run is, once its time is over.
    faulthandler.register(SIGQUIT, 2, all_threads=False)
    reports.say("ready")
    try:
        {"pytest": run_pytest, "unittest": run_unittest, "doctest": run_doctest}[framework](reports, files)
    except BaseException as error:
        os.write(2, f"\n[crash]\n{describe(error)}\n".encode(errors="replace"))
        os._exit(1)
    reports.finish()


if __name__ == "__main__":
    main()
