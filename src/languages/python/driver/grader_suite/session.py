"""One run of a suite, as the three frameworks' adapters share it."""

from __future__ import annotations

import os
import sys

from . import gradescope, randomness
from .controls import Controls
from .examples import StaffExamples
from .files import Files, relative
from .peeking import Peeking
from .reports import Reports, describe, outcome_of

UNKNOWN_RUNNER = (
    "is a program that the examples do not use, so it may be what runs the real tests; give `run` and `results` "
    'under [suite] in problem.toml, or `framework = "doctest"` if the examples are all the tests'
)


class Session:
    def __init__(self, reports: Reports, files: Files, examples: StaffExamples) -> None:
        self.reports, self.files, self.examples = reports, files, examples
        self.controls = Controls(reports, files)
        self.peeking = Peeking(self.controls, files)
        # The running test, and the first thing that has gone wrong in it.
        self.test: str | None = None
        self.function: object = None
        self.outcome, self.message = "", ""
        self.counts: dict[str, int] = {}
        # The files that the reference's run must use, each with the error for when it does not.
        self.unused = dict.fromkeys(files.programs, UNKNOWN_RUNNER)
        self.opened: set[str] = set()
        self.commands: list[str] = []
        if reports.is_listing:
            sys.addaudithook(self.note_use)

    def note_use(self, event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":
            self.opened.add(relative(arguments[0]))
        elif event in ("subprocess.Popen", "os.system"):
            self.commands.append(str(arguments[:2]))

    def count(self, key: str) -> int:
        """Returns how often this key has been counted, from 1."""
        self.counts[key] = self.counts.get(key, 0) + 1
        return self.counts[key]

    def unique(self, test: str) -> str:
        """Returns an id for one more test. The framework counts each of several tests that share an id."""
        number = self.count(test)
        return test if number == 1 else f"{test} #{number}"

    def collected(self, tests: list[str]) -> None:
        self.examples.is_collecting = False
        self.reports.say("collected", *tests)

    def begin(self, test: str, name: str, function: object = None) -> None:
        self.test, self.function, self.outcome, self.message = test, function, "", ""
        self.controls.places_seen.clear()
        randomness.start_stream(test)
        self.reports.say("begin", test, name, *gradescope.before_test(function))

    def note(self, outcome: str, message: str = "") -> None:
        """Records one result of the running test. The first that is not a pass counts."""
        if not self.outcome or self.outcome in ("pass", "skip") and outcome != "pass":
            self.outcome, self.message = outcome, message

    def note_error(self, error: BaseException) -> None:
        self.note(outcome_of(error), describe(error))

    def end(self, case: object = None) -> None:
        """Ends the running test; `case` is its TestCase. One that was interrupted has no outcome, and stays open."""
        if not self.outcome:
            return
        if self.outcome == "pass":
            self.controls.check_pass(self.function, case)
        self.reports.say("end", self.test, self.outcome, self.message, *gradescope.after_test(self.function))
        self.test = None
        randomness.start_stream("")
        if self.outcome == "memory":
            os._exit(0)

    def finish(self) -> None:
        self.controls.check_framework()
        for name, cause in self.unused.items():
            if name not in self.opened and not any(os.path.basename(name) in line for line in self.commands):
                self.reports.unusable(name, cause)
        self.reports.say("done")
        os._exit(0)
