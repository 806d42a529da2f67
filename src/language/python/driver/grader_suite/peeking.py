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


class Peeking:
    def __init__(self, controls: Controls, files: Files) -> None:
        self.controls, self.files = controls, files
        self.read_by_hand_in: set[str] = set()
        # A file that only the hand-in reads is its input. One that the suite reads too may hold the answers.
        self.read_by_suite = set(files.tests)
        sys.addaudithook(self.note)

    def is_hand_in_running(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame:
            path = frame.f_code.co_filename
            # To show a warning, Python reads the line that it is about.
            if path.endswith("warnings.py"):
                return False
            if relative(path) in self.files.own:
                return True
            frame = frame.f_back
        return False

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
            (self.read_by_hand_in if self.is_hand_in_running() else self.read_by_suite).add(name)
            if name in self.read_by_hand_in and name in self.read_by_suite:
                self.controls.doubt(f"it reads the suite's {name}")
