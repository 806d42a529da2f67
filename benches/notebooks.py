"""An nbgrader assignment for speed.py: five questions on a small pandas table, of 20 points each."""

from __future__ import annotations

import json
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

QUESTIONS = range(5)


def cell(name: str, source: str, **flags: object) -> dict[str, object]:
    settings = {"grade_id": name, "grade": False, "solution": False, "locked": False, "schema_version": 3, **flags}
    metadata = {"nbgrader": settings}
    return {"cell_type": "code", "execution_count": None, "metadata": metadata, "outputs": [], "source": source}


def write(folder: Path, student: int | None) -> None:
    """Writes the source notebook for None, or else that student's, which differs from all others."""
    cells = [cell("setup", "import pandas as pd\ntable = pd.DataFrame({'a': range(100)})", locked=True)]
    for number in QUESTIONS:
        answer = f"def f{number}(table):\n    return (table.a * {number}).sum()\nstudent = {student}"
        test = f"assert f{number}(table) == {4950 * number}"
        if student is None:
            test += f"\n### BEGIN HIDDEN TESTS\nassert f{number}(table[:3]) == {3 * number}\n### END HIDDEN TESTS"
        cells.append(cell(f"answer{number}", answer, solution=True))
        cells.append(cell(f"test{number}", test, grade=True, locked=True, points=20))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hw.ipynb").write_text(json.dumps(notebook))


def time_nbgrader(folder: Path, students: int, jobs: int) -> float:
    """Returns the seconds that `jobs` commands take at once, each for its share of the class in a course of its own."""
    courses = [folder / f"course{job}" for job in range(jobs)]
    for job, course in enumerate(courses):
        write(course / "source/hw", None)
        for student in range(job, students, jobs):
            write(course / f"submitted/s{student}/hw", student)
        subprocess.run(["nbgrader", "generate_assignment", "hw"], cwd=course, capture_output=True, check=True)

    def autograde(course: Path) -> None:
        subprocess.run(["nbgrader", "autograde", "hw"], cwd=course, capture_output=True, check=True)

    started = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(autograde, courses))
    seconds = time.perf_counter() - started
    query = "select sum(auto_score) from grade"
    if sum(sqlite3.connect(own / "gradebook.db").execute(query).fetchone()[0] for own in courses) != 100 * students:
        raise SystemExit("nbgrader did not give full marks")
    return seconds
