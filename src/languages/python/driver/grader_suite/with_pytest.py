"""Runs pytest as its plain command does, in the working folder and with the suite's own configuration."""

from __future__ import annotations

import fnmatch
import os
import sys

import pytest
from _pytest import capture
from _pytest.assertion import rewrite
from _pytest.reports import CollectReport

from .controls import failing_test
from .files import ROOT, relative
from .imports import instrument
from .reports import MOST_CHARACTERS, Reports, describe, outcome_of
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# All passed, some failed, none was chosen.
SOUND_STATUSES = (0, 1, 5)
USUAL_NAMES = ["test_*.py", "*_test.py"]
CONFIGURATION_NAMES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
NOT_COLLECTED = (
    "looks like tests, but pytest does not collect it; start its name with test_, "
    "have pytest's configuration collect it, or remove it"
)


class Plugin:
    def __init__(self, session: Session) -> None:
        self.session, self.reports, self.files = session, session.reports, session.files
        self.ids: dict[pytest.Item, str] = {}
        self.has_usual_names = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        # The workers of pytest-xdist would run the tests where this plugin does not see them.
        vars(config.option).update(numprocesses=0, dist="no", tx=[])
        # Live logs would put pytest's own progress among what the code printed.
        config.option.log_cli_level = None
        yield

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        for name in sorted(self.files.staff):
            if os.path.basename(name) in CONFIGURATION_NAMES and name != relative(config.inipath):
                cause = f"is not read by pytest {pytest.__version__} in suite/; keep one configuration file, at the top"
                self.reports.unusable(name, cause)
        self.has_usual_names = config.getini("python_files") == USUAL_NAMES
        names = [os.path.basename(name) for name in self.files.staff]
        if self.has_usual_names and not any(fnmatch.filter(names, usual) for usual in USUAL_NAMES):
            for name in self.files.named_on_the_command_line():
                config.addinivalue_line("python_files", os.path.basename(name))

    def note_visit(self, path: object) -> None:
        """A file that the configuration leaves out is never visited, or is ruled out by `python_files`."""
        if self.has_usual_names and relative(path) in self.files.tests:
            self.session.unused[relative(path)] = NOT_COLLECTED

    def pytest_collect_file(self, file_path: object) -> None:
        self.note_visit(file_path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> CollectReport | None:
        if not isinstance(collector, pytest.File) or isinstance(collector, pytest.Package):
            return None
        start, nothing = collector.nodeid + "::", CollectReport(collector.nodeid, "passed", None, [])
        is_students = collector.nodeid in self.files.own and type(collector).__name__ != "DoctestModule"
        if is_students or not self.reports.wants_some(start):
            return nothing
        self.reports.enter(start)
        # pytest would end the whole run on an `exit` at import, and hide the error's own lines.
        try:
            if type(collector) is pytest.Module and hasattr(collector.obj, "load_tests"):
                cause = 'has `load_tests`, which pytest ignores; remove that, or set `framework = "unittest"`'
                self.reports.unusable(collector.nodeid, cause)
        except BaseException as error:
            is_wrapped = type(error).__name__ == "CollectError"
            self.refuse_lack(collector.nodeid, describe(error))
            self.reports.broken(start, is_wrapped and error.__cause__ or error)
            return nothing
        return None

    def refuse_lack(self, test: str, message: str) -> None:
        """`importorskip` would make the list of tests, and so each score, depend on the machine."""
        if message.startswith("Skipped: could not import"):
            self.reports.unusable(test, f"is skipped for want of a package; install that: {message.splitlines()[0]}")

    def pytest_collectreport(self, report: CollectReport) -> None:
        if not report.passed:
            outcome = "skip" if report.skipped else "error"
            self.reports.say("broken", report.nodeid, outcome, report.longreprtext[-1000:])

    def is_students_test(self, item: Any) -> bool:
        """`from calc import *` brings the student's own tests into a file of the staff's."""
        test = getattr(item, "cls", None) or getattr(item, "function", None)
        home = getattr(test, "__module__", None)
        return self.files.has_own_module(home) and any(test is own for own in vars(sys.modules[str(home)]).values())

    def pytest_itemcollected(self, item: Any) -> None:
        if self.is_students_test(item):
            return
        if hasattr(item, "callspec"):
            # pytest's own id spells out the parameters, which may be the student's objects.
            function = f"{item.parent.nodeid}::{item.originalname}"
            self.ids[item] = f"{function}[#{self.session.count(function + '[]')}]"
        else:
            self.ids[item] = self.session.unique(item.nodeid)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Iterator[None]:
        yield
        for item in items:
            if item not in self.ids:
                self.pytest_itemcollected(item)
        self.session.collected(list(self.ids.values()))
        items[:] = [item for item in items if item in self.ids and self.reports.wants(self.ids[item])]

    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        self.session.controls.check_owner(fixturedef.func, "a fixture")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        control: Any = pytest.Function.from_parent(session, name="control", callobj=failing_test)
        self.session.controls.claims["pytest.Function.runtest"] = lambda _: [control.runtest()]
        for name, hook in vars(session.config.hook).items():
            for implementation in getattr(hook, "get_hookimpls", list)():
                self.session.controls.check_owner(implementation.function, name)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        # A plugin may run a test several times within this hook.
        self.session.begin(self.ids[item], item.nodeid, getattr(item, "function", None))
        case = getattr(item, "instance", None) if type(item).__name__ == "TestCaseFunction" else None
        ended: Any = yield
        if ended.excinfo is None or self.session.outcome != "pass":
            self.session.end(case)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Iterator[None]:
        is_doctest = hasattr(item, "dtest")
        # Its own account of a failure takes longer than most tests, and is not shown.
        for name in () if is_doctest else ("repr_failure", "_repr_failure_py"):
            setattr(item, name, lambda *_, **__: "")
        made: Any = yield
        if call.excinfo and not is_doctest:
            made.get_result().grader_error = (outcome_of(call.excinfo.value), describe(call.excinfo.value))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcome, message = getattr(report, "grader_error", None) or ("fail", report.longreprtext[-MOST_CHARACTERS:])
        is_subtest = hasattr(report, "context")
        if str(report.outcome) == "rerun":
            self.session.outcome = ""
        elif report.failed:
            self.session.note("fail" if outcome == "skip" else outcome, message)
        elif report.skipped and not is_subtest:
            self.refuse_lack(report.nodeid, message)
            self.session.note("skip", message)
        elif report.when == "call" and not is_subtest:
            self.session.note("pass")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_report_teststatus(self) -> Iterator[None]:
        # Without its letter for each result, the output is only what the code printed.
        status: Any = yield
        category, _, word = status.get_result()
        status.force_result((category, "", word))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        # Every fixture is torn down by now, and the rest of pytest's ending is slow.
        if exitstatus in SOUND_STATUSES:
            self.session.finish()


class PluginBefore7(Plugin):
    def pytest_collect_file(self, path: object) -> None:
        self.note_visit(path)


def extend_rewriting(session: Session) -> None:
    """pytest compiles the tests itself, to rewrite their assertions."""
    module: Any = rewrite
    rewrite_asserts, find_spec = module.rewrite_asserts, module.AssertionRewritingHook.find_spec

    def rewrite_and_instrument(tree: Any, source: bytes, path: str, *more: Any) -> None:
        rewrite_asserts(tree, source, path, *more)
        if relative(path) in session.files.staff:
            instrument(tree, relative(path))

    def find_in_suite(*arguments: Any, **options: Any) -> Any:
        # Rewriting an installed plugin takes up to seconds, and no run could keep the result for the next.
        spec = find_spec(*arguments, **options)
        return spec if spec and relative(spec.origin) else None

    # A fork server has imported the plugins, and pytest would warn that it cannot rewrite them.
    module.AssertionRewritingHook._warn_already_imported = lambda *_: None
    module.rewrite_asserts, module.AssertionRewritingHook.find_spec = rewrite_and_instrument, find_in_suite


def capture_into_log(reports: Reports) -> None:
    """Has pytest capture as it always does, but into the run's log.

    Its streams decide what `capfd` sees and what reading the input does, so `-s` would change results. In its own
    temporary files, the output would be lost in a crash and escape the limit.
    """
    module: Any = capture
    make_captures = module._get_multicapture

    def redirect_descriptor(own: Any) -> None:
        os.dup2(own.targetfd_save, own.tmpfile.fileno(), inheritable=False)
        own.snap = lambda: ""
        if own.targetfd == 1:
            # A system call for each `print` would count against the time limit.
            own.tmpfile.reconfigure(write_through=False)
            reports.streams.append(own.tmpfile)

    def copy_stream(own: Any) -> None:
        snap = own.snap

        def snap_and_copy() -> Any:
            text = snap()
            own.writeorg(text)
            return text

        own.snap = snap_and_copy

    def make_logging_captures(method: str) -> Any:
        captures = make_captures(method)
        # The other methods leave the output in the log already.
        change = {"fd": redirect_descriptor, "sys": copy_stream}.get(method)
        if change:
            change(captures.out)
            change(captures.err)
        return captures

    module._get_multicapture = make_logging_captures


def run(session: Session) -> None:
    # pytest looks for its configuration in ever higher folders, and this ends the search before it leaves the run.
    with open("../pytest.ini", "w", encoding="utf-8") as file:
        file.write("[pytest]\n")
    extend_rewriting(session)
    capture_into_log(session.reports)
    options = [f"--rootdir={ROOT}", f"--confcutdir={ROOT}", "--maxfail=0", "--continue-on-collection-errors"]
    options += ["--verbosity=-2", "--tb=short", "--no-header", "--no-summary", "-olog_cli=false"]
    options += [f"-pno:{name}" for name in ("faulthandler", "randomly", "random_order", "pastebin")]
    plugin = Plugin if hasattr(pytest, "version_tuple") else PluginBefore7
    status = pytest.main(options, plugins=[plugin(session)])
    if status not in SOUND_STATUSES:
        os._exit(int(status))
