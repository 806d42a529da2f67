"""Reads what the decorators of gradescope-utils leave on a test's function, as its JSONTestRunner does."""

from __future__ import annotations

import os

from .files import ROOT, Files
from .imports import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def marks(function: object, *names: str) -> list[Any]:
    return [getattr(function, f"__{name}__", None) for name in names]


def before_test(function: object) -> list[object]:
    """Returns the test's weight, its visibility, the text that hides its errors, and its leaderboard column."""
    weight, visibility, hidden, column = marks(function, "weight", "visibility", "hide_errors", "leaderboard_column")
    # A leaderboard's test has no points, whatever its weight.
    return [0 if column else weight, visibility, hidden, column, *marks(function, "leaderboard_sort_order")]


def after_test(function: object) -> list[object]:
    """Returns the score that the test gave itself, and its leaderboard value."""
    score, column, value = marks(function, "score", "leaderboard_column", "leaderboard_value")
    try:
        return [None if column or score is None else float(score), value]
    except (TypeError, ValueError):
        return [0, value]


def point_at_hand_in(files: Files) -> None:
    """Gives `check_submitted_files` a folder with only the student's files, in place of /autograder/submission."""

    def redirect(module: Any) -> None:
        base = os.path.join(os.path.dirname(ROOT), "submission")
        for name in files.own:
            os.makedirs(os.path.dirname(os.path.join(base, name)), exist_ok=True)
            if not os.path.lexists(os.path.join(base, name)):
                os.symlink(os.path.join(ROOT, name), os.path.join(base, name))
        module.SUBMISSION_BASE = base
        module.check_submitted_files.__defaults__ = (base,)

    after_import("gradescope_utils.autograder_utils.files", redirect)
