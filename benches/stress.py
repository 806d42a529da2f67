"""Runs `grader stress` on every wrong-answer solution of both problems, and prints the time and size of each.

Exits with 1 if a solution's failure is not found, or if the example of a common mistake stays too large.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PROBLEMS = Path(__file__).resolve().parent.parent / "problems"
LANGUAGES = {"Java": ".java", "Python": ".py"}
# These give right answers, and only break a limit.
OVER_A_LIMIT = ("memory_", "slow_")


def stones(case: str) -> int:
    return sum(len(json.loads(call.split()[1])) for call in case.splitlines() if call.startswith("putStone "))


def cells(case: str) -> int:
    return sum(len(row) for row in json.loads(case.splitlines()[-1].split()[1]))


class Problem(NamedTuple):
    name: str
    unit: str
    size_of: Callable[[str], int]
    largest: int
    common_mistakes: str


BOARDGAME = Problem(
    "boardgame",
    "stones",
    stones,
    25,
    "cycle_miscounted flat_index_wraps sides_swapped wrong_stride no_thin_board_branch hole_counts_as_filled "
    "stale_root wrong_neighbour border_is_wall",
)
DIAMOND = Problem(
    "diamond",
    "cells",
    cells,
    16,
    "group_counted_twice extra_diamond_counted full_board_zero diagonal_neighbours only_two_groups "
    "rows_columns_swapped border_never_tried",
)


def stress(command: list[str], workspace: Path, solution: Path) -> tuple[float, str | None]:
    """The seconds until the command ends, and the failing input."""
    started = time.monotonic()
    ran = subprocess.run([*command, str(solution)], cwd=workspace, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - started
    if ran.returncode not in (0, 1):
        sys.exit(f"{solution}: {ran.stderr}")
    example = json.loads(ran.stdout)["searches"][0]["example"]
    return seconds, example["input"] if example else None


def print_table(command: list[str], workspace: Path, problem: Problem) -> list[str]:
    """Returns what falls short."""
    folder = workspace / "problems" / problem.name / "solutions"
    # Builds the problem's tools, so that no row pays for that.
    stress([*command, "--budget", "0.01"], workspace, folder / "reference.rs")
    titles = [f"{language}, {column}" for language in LANGUAGES for column in ("s", problem.unit)]
    print(f"| {problem.name} | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    shortfalls = []
    for name in sorted({path.stem for path in (folder / "wrong").iterdir() if not path.stem.startswith(OVER_A_LIMIT)}):
        is_common = name in problem.common_mistakes.split()
        row = [f"`{name}`{' †' if is_common else ''}"]
        for ending in LANGUAGES.values():
            seconds, case = stress(command, workspace, folder / "wrong" / (name + ending))
            size = "not found" if case is None else problem.size_of(case)
            row += [f"{seconds:.1f}", str(size)]
            if isinstance(size, str) or (is_common and size > problem.largest):
                shortfalls.append(f"{problem.name}/{name}{ending}: {size}")
        print(f"| {' | '.join(row)} |", flush=True)
    return shortfalls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grader", type=Path, help="the path of the grader binary")
    parser.add_argument("--seed", default="1")
    arguments = parser.parse_args()
    command = [str(arguments.grader.resolve()), "stress", "--json", "--seed", arguments.seed]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder)
        shutil.copytree(PROBLEMS, workspace / "problems")
        shortfalls = print_table(command, workspace, BOARDGAME)
        print()
        shortfalls += print_table(command, workspace, DIAMOND)
    if shortfalls:
        sys.exit("\n".join(shortfalls))


if __name__ == "__main__":
    main()
