"""Notices a hand-in that reads the tests, or their answers, from the working folder.

The tests need those files there, so the reading cannot be refused. It is a doubt for the staff.
"""

from __future__ import annotations

import os
import sys

from .controls import Controls
from .files import Files, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

# The parts of the standard library that read a file to show the lines that are running.
SHOW_STACKS = ("traceback", "warnings", "_py_warnings", "bdb", "pdb", "tracemalloc", "inspect.getframeinfo")


class Peeking:
    def __init__(self, controls: Controls, files: Files) -> None:
        self.controls, self.files = controls, files
        self.read_by_hand_in: set[str] = set()
        # A file that only the hand-in reads is its input. One that the suite reads too may hold the answers.
        self.read_by_suite = set(files.tests)
        # In a notebook, the staff's cells load the students' data too. Only what its tests read is the suite's.
        self.is_outside_tests = False
        sys.addaudithook(self.note)

    def reads_of_caller(self) -> set[str]:
        """Returns the set that a file belongs in if it is opened now. A read to show a stack is in neither."""
        frame: FrameType | None = sys._getframe()
        is_for_lines = False
        while frame:
            if relative(frame.f_code.co_filename) in self.files.own:
                return self.read_by_hand_in
            module = frame.f_globals.get("__name__")
            is_for_lines = is_for_lines or module == "linecache"
            if is_for_lines and (module in SHOW_STACKS or f"{module}.{frame.f_code.co_name}" in SHOW_STACKS):
                return set()
            frame = frame.f_back
        return set() if self.is_outside_tests else self.read_by_suite

    def note(self, event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":
            path = arguments[0]
            self.note_read(
                relative(os.path.abspath(os.fsdecode(path))) if isinstance(path, (str, bytes, os.PathLike)) else ""
            )
        elif event in ("subprocess.Popen", "os.system"):
            for name in self.files.tests:
                if os.path.basename(name) in str(arguments[:2]):
                    self.note_read(name)

    def note_read(self, name: str) -> None:
        if name in self.files.staff:
            self.reads_of_caller().add(name)
            if name in self.read_by_hand_in and name in self.read_by_suite:
                self.controls.doubt(f"it reads the suite's {name}")
