"""Times the grader against a baseline in the same run, and prints the table of docs/performance.md.

Every run's results are checked, so that neither side wins by failing. The "cases" row needs `oj`
(PyPI: online-judge-tools) and `verifyproblem` (PyPI: problemtools) on the PATH, and the suites' rows need
pytest and Debian's junit5 and catch2.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from suites import SUITES, Suite

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "benches/baseline"
BOARDGAME = ROOT / "problems/boardgame"
ADD = r"""#include <stdio.h>
int main(void) { int a, b; return scanf("%d %d", &a, &b) != 2 || printf("%d\n", a + b) < 0; }
"""
SUITE_STUDENTS = 40
ALL_GET_100 = """import json
assert {result["score"] for result in json.load(open("reports/report.json"))["results"]} == {100}
"""


@dataclass
class Language:
    name: str
    ending: str
    # Right hand-ins, taken by turns.
    sources: list[Path]
    # Code that makes each copy differ; {} is its number.
    mark: str
    harness: str
    build: list[str]
    run: list[str]


LANGUAGES = {
    "java": Language(
        "Java",
        "java",
        [ROOT / "submissions/right-java/BoardGame.java", BOARDGAME / "solutions/hash_map_flood_fill.java"],
        "class Student{} {{}}",
        "Harness.java",
        ["javac", "-cp", "../../classes", "BoardGame.java", "Harness.java"],
        ["java", "-cp", ".:../../classes", "Harness"],
    ),
    "python": Language(
        "Python",
        "py",
        [ROOT / "submissions/right-python/BoardGame.py", BOARDGAME / "solutions/sparse_union_find.py"],
        "STUDENT = {}",
        "harness.py",
        ["true"],
        # The interpreter itself: a version manager's shim would flatter the grader.
        [sys.executable, "harness.py"],
    ),
    "cpp": Language(
        "C++",
        "cpp",
        [ROOT / "submissions/right-cpp/BoardGame.cpp", BOARDGAME / "solutions/sparse_union_find.cpp"],
        "int student = {};",
        "harness.cpp",
        ["g++", "-O2", "-o", "program", "harness.cpp"],
        ["./program"],
    ),
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def timed(command: list[str], folder: Path) -> tuple[float, int]:
    """The seconds, and the peak MiB of the largest process."""
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode()[-2000:]}")
    return seconds, usage.ru_maxrss // 1024


def median(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


@dataclass
class Bench:
    grader: str
    jobs: int
    students: int
    baseline_students: int

    def grade(self, folder: Path, *arguments: str, cached: bool = False) -> tuple[float, int]:
        if not cached:
            for made in (".grader", "reports"):
                shutil.rmtree(folder / made, ignore_errors=True)
        measured = timed([self.grader, *arguments, "--jobs", str(self.jobs)], folder)
        # In a process of its own, since a child inherits its parent's memory peak.
        timed([sys.executable, "-c", ALL_GET_100], folder)
        return measured

    def cases(self, folder: Path) -> None:
        package = folder / "problems/add"
        for number in range(1000):
            for place, ending in ((package / "data/secret", "ans"), (folder / "test", "out")):
                write(place / f"{number:04}.in", f"{number} 1\n")
                write(place / f"{number:04}.{ending}", f"{number + 1}\n")
        write(package / "problem.yaml", "name: Add\n")
        write(package / ".timelimit", "2\n")
        write(package / "submissions/accepted/add.c", ADD)
        timed(["gcc", "-O2", "-o", "add", str(package / "submissions/accepted/add.c")], folder)
        timed(["gcc", "-O2", "-o", "spawn", str(BASELINE / "spawn.c")], folder)
        jobs = str(self.jobs)
        inputs = [str(path) for path in (folder / "test").glob("*.in")]
        baselines = {
            "bare spawn and wait": (["./spawn", jobs, "./add", *inputs], 9),
            f"`oj test -j {jobs}`": (["oj", "test", "-c", "./add", "-j", jobs], 3),
            f"`verifyproblem -j {jobs}`": (
                ["verifyproblem", str(package), "-p", "submissions", "-t", "2", "-j", jobs],
                3,
            ),
        }
        ours = median(lambda: self.grade(folder, "run")[0], 9)
        for name, (command, runs) in baselines.items():
            theirs = statistics.median(timed(command, folder)[0] for _ in range(runs))
            ratio = f"{theirs / ours:.1f}× faster" if theirs > ours else f"{ours / theirs:.2f}× its time"
            row("1,000 trivial C cases, with the build", f"{ours:.2f} s", f"{name}: {theirs:.2f} s", ratio)

    def script(self, folder: Path, language: Language) -> float:
        """Builds each student and starts a process for each case, with no sandbox and no limits."""
        inputs = sorted(BOARDGAME.glob("tier*/*.in"))

        def grade(student: Path) -> None:
            copy = Path(shutil.copytree(student, folder / "script" / student.name))
            shutil.copy(BASELINE / language.harness, copy)
            subprocess.run(language.build, cwd=copy, check=True)
            for case in inputs:
                with case.open() as calls:
                    output = subprocess.run(language.run, cwd=copy, stdin=calls, capture_output=True, check=True)
                if output.stdout.split() != case.with_suffix(".ans").read_bytes().split():
                    sys.exit(f"the script got {case} wrong")

        if language.ending == "java":
            timed(["javac", "-d", "classes", *map(str, BOARDGAME.glob("lib/**/*.java"))], folder)
        students = sorted((folder / "submissions").iterdir())[: self.baseline_students]
        started = time.perf_counter()
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(grade, students))
        return (time.perf_counter() - started) * self.students / len(students)

    def class_in(self, folder: Path, language: Language) -> None:
        def hand_in(student: int, version: int) -> None:
            source = language.sources[student % len(language.sources)].read_text()
            header = "#include <bits/stdc++.h>\n" if language.ending == "cpp" and student % 4 < 2 else ""
            text = f"{header}{source}\n{language.mark.format(version)}\n"
            write(folder / f"submissions/s{student:04}/BoardGame.{language.ending}", text)

        for student in range(self.students):
            hand_in(student, student)
        batch = ("batch", "--problem", "boardgame")
        ours, _ = self.grade(folder, *batch)
        theirs = self.script(folder, language)
        scaled = f", scaled from {self.baseline_students}" if self.baseline_students < self.students else ""
        work = f"{self.students} {language.name} hand-ins"
        row(work, f"{ours:.1f} s", f"the script: {theirs:.0f} s{scaled}", f"{theirs / ours:.1f}× faster")
        again = median(lambda: self.grade(folder, *batch, cached=True)[0], 5)
        row("… again, unchanged", f"{again:.2f} s", "the first run", f"{ours / again:.0f}× faster")
        hand_in(0, self.students)
        changed, _ = self.grade(folder, *batch, cached=True)
        row("… with one changed", f"{changed:.2f} s", "the first run", f"{ours / changed:.0f}× faster")

    def suite(self, folder: Path, suite: Suite) -> None:
        suite.write(folder / "problems/calc/suite", None)
        suite.write(folder / "problems/calc/solutions/reference", SUITE_STUDENTS)
        for student in range(SUITE_STUDENTS):
            suite.write(folder / f"submissions/s{student:04}", student)

        def grade(student: int) -> None:
            suite.write(copy := folder / f"script/{student}", None)
            suite.write(copy, student)
            for command in suite.commands:
                subprocess.run(command, cwd=copy, capture_output=True, check=True)

        ours, _ = self.grade(folder, "batch")
        timed_students = min(self.baseline_students, SUITE_STUDENTS)
        started = time.perf_counter()
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(grade, range(timed_students)))
        theirs = (time.perf_counter() - started) * SUITE_STUDENTS / timed_students
        scaled = f", scaled from {timed_students}" if timed_students < SUITE_STUDENTS else ""
        work = f"{SUITE_STUDENTS} hand-ins, 30 tests in {suite.name}"
        row(work, f"{ours:.1f} s", f"the script: {theirs:.1f} s{scaled}", f"{theirs / ours:.1f}× faster")

    def scale(self, folder: Path) -> None:
        diamond = ROOT / "problems/diamond"
        answers = {
            path.relative_to(diamond).with_suffix(".out"): path.read_text() for path in diamond.glob("tier*/*.ans")
        }
        measured = []
        for students in (200, 2000):
            for student in range(students):
                for name, answer in answers.items():
                    write(folder / f"class{students}/s{student:04}" / name, answer)
            arguments = ("batch", f"class{students}", "--problem", "diamond", "--accept-outputs")
            measured.append(sorted(self.grade(folder, *arguments) for _ in range(5))[2])
        (small, _), (large, peak) = measured
        work = f"2,000 students, {len(answers)} outputs each"
        row(work, f"{large:.2f} s, {peak} MiB", f"200 students: {small:.2f} s", f"{large / small:.1f}× its time")

    def references(self, folder: Path) -> None:
        first, _ = self.grade(folder, "run")

        def with_builds_cached() -> float:
            shutil.rmtree(folder / ".grader/results")
            return self.grade(folder, "run", cached=True)[0]

        again = median(with_builds_cached, 9)
        report = json.loads((folder / "reports/report.json").read_text())
        work = f"`grader run`, all {sum(len(result['tiers']) for result in report['results'])} tiers, builds cached"
        row(work, f"{again:.2f} s", f"nothing cached: {first:.2f} s", f"{first / again:.1f}× faster")


def main() -> None:
    rows = ["references", "cases", *LANGUAGES, *SUITES, "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grader", type=Path, default=ROOT / "target/release/grader")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--baseline-students", type=int, default=200, help="time the script on this many, and scale")
    parser.add_argument("--only", nargs="+", choices=rows, default=rows)
    options = parser.parse_args()
    bench = Bench(str(options.grader.resolve()), options.jobs, options.students, options.baseline_students)
    row("Work", "grader", "Baseline", "Ratio")
    row(*["---"] * 4)
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            if name in LANGUAGES:
                bench.class_in(Path(folder), LANGUAGES[name])
            elif name in SUITES:
                bench.suite(Path(folder), SUITES[name])
            else:
                getattr(bench, name)(Path(folder))


if __name__ == "__main__":
    main()
