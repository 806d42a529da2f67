"""Reads the grader's plan and writes the reports. build/suite/events.rs has the form of both."""

from __future__ import annotations

import os
import sys

from .files import ROOT
from .randomness import start_stream

SIDE_CHANNEL = 3
MOST_FRAMES = 6
MOST_CHARACTERS = 4000


def escaped(text: object) -> str:
    return str(text).replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


def describe(error: BaseException) -> str:
    """Returns an error's message, then the innermost lines of the suite and the hand-in."""
    try:
        words = f"{type(error).__name__}: {error}"
    except Exception:
        words = type(error).__name__
    places: list[str] = []
    trace = error.__traceback__
    while trace:
        path = os.path.abspath(trace.tb_frame.f_code.co_filename)
        place = f"at {os.path.relpath(path, ROOT)}:{trace.tb_lineno}"
        is_source = path.startswith(ROOT + "/") and path.endswith((".py", ".ipynb"))
        if is_source and os.path.exists(path) and place not in places[-1:]:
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
        self.wanted = set(wanted)
        # A notebook's plan has its steps in place of the tests' ids.
        self.steps = wanted[0] if choice == "steps" else ""
        # The reference's first run takes every test, and so makes the list of them.
        self.is_listing = choice == "all"
        # A test may replace these two with mocks.
        self.write, self.seek = os.write, os.lseek
        # What these hold back was printed before the next report.
        self.streams = [sys.__stdout__, sys.__stderr__]

    def wants(self, test: str) -> bool:
        return self.is_listing or escaped(test) in self.wanted

    def wants_some(self, start: str) -> bool:
        start = escaped(start)
        return self.is_listing or any(test.startswith(start) for test in self.wanted)

    def say(self, kind: str, *fields: object) -> None:
        for stream in self.streams:
            if stream and not stream.closed:
                stream.flush()
        try:
            printed = self.seek(2, 0, os.SEEK_CUR)
        except OSError:
            printed = 0
        line = "\t".join(escaped("" if field is None else field) for field in (self.secret, kind, printed, *fields))
        self.write(SIDE_CHANNEL, f"\n{line}\n".encode(errors="replace"))

    def enter(self, start: str) -> None:
        """Reports that what runs next serves the tests whose ids start so, and starts their random values."""
        start_stream(start)
        self.say("enter", start)

    def broken(self, start: str, error: BaseException) -> None:
        """Reports that the tests whose ids start so cannot run."""
        self.say("broken", start, outcome_of(error), describe(error))

    def unusable(self, file: str, cause: str) -> None:
        """Refuses the suite over one of the staff's files. Only the listing does that, so no student is blamed."""
        if self.is_listing:
            self.say("unusable", f"{file} {cause}")
