"""Times the grader against a baseline in the same run, and prints the table of docs/internals/benchmarks.md.

Every run's results are checked, so that neither side wins by failing. The "cases" row needs `oj`
(PyPI: online-judge-tools) and `verifyproblem` (PyPI: problemtools) on the PATH, and the suites' rows need
pytest, pandas and Debian's junit5 and catch2. The notebooks' row needs nbgrader and pandas.

With `--against`, another build of the grader does the same work by turns, and a column has the ratio of the times.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Callable

import notebooks
from suites import SUITES, Suite

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "benches/baseline"
LIMIT = ROOT / "benches/limit"
BOARDGAME = ROOT / "problems/boardgame"
INPUTS = sorted(BOARDGAME.glob("tier*/*.in"))
ADD = r"""#include <stdio.h>
int main(void) { int a, b; return scanf("%d %d", &a, &b) != 2 || printf("%d\n", a + b) < 0; }
"""
TOTAL = """static long long sum;
void add(int n) { sum += n; }
long long total(void) { return sum; }
"""
SUITE_STUDENTS = 40
LOOP_CASES = 10
LOOPS = {
    "Python": ("loop.py", "n = int(input())\nwhile n >= 0:\n    n += 1\n"),
    "C": ("loop.c", "int main(void) {\n    volatile unsigned n = 0;\n    for (;;) n++;\n}\n"),
}
# A larger class is graded once.
MOST_FOR_TURNS = 24
MADE = (".grader", "reports", "course.toml")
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
    # In baseline/, and in limit/.
    harness: str
    limit: str
    # In their words, {} is one of those files without its ending.
    build: list[str]
    run: list[str]
    # The runtime's options for the limit. With Java's defaults it would be no limit, since the grader's are quicker.
    quickest: tuple[str, ...] = ()

    def built(self, student: Path, program: Path, folder: Path) -> list[str]:
        """The command that runs it in `folder`."""
        shutil.copytree(student, folder, dirs_exist_ok=True)
        shutil.copy(program, folder)
        subprocess.run([word.format(program.stem) for word in self.build], cwd=folder, check=True)
        return [word.format(program.stem) for word in self.run]


LANGUAGES = {
    "java": Language(
        "Java",
        "java",
        [ROOT / "submissions/right-java/BoardGame.java", BOARDGAME / "solutions/hash_map_flood_fill.java"],
        "class Student{} {{}}",
        "Harness.java",
        "Limit.java",
        ["javac", "-cp", "../../classes", "BoardGame.java", "{}.java"],
        ["java", "-cp", ".:../../classes", "{}"],
        ("-XX:+UseSerialGC", "-Xmn32m", "-Xms1g", "-XX:+UseTransparentHugePages", "-XX:TieredStopAtLevel=1"),
    ),
    "python": Language(
        "Python",
        "py",
        [ROOT / "submissions/right-python/BoardGame.py", BOARDGAME / "solutions/sparse_union_find.py"],
        "STUDENT = {}",
        "harness.py",
        "limit.py",
        ["true"],
        # The interpreter itself: a version manager's shim would flatter the grader.
        [sys.executable, "{}.py"],
    ),
    "cpp": Language(
        "C++",
        "cpp",
        [ROOT / "submissions/right-cpp/BoardGame.cpp", BOARDGAME / "solutions/sparse_union_find.cpp"],
        "int student = {};",
        "harness.cpp",
        "limit.cpp",
        ["g++", "-O2", "-o", "program", "{}.cpp"],
        ["./program"],
    ),
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def cells(*texts: str) -> None:
    print(f"| {' | '.join(texts)} |", flush=True)


@dataclass
class Rival:
    """Another build of the grader. It works in the same folder, with a cache and reports of its own."""

    grader: str
    # Our time divided by its time, for each turn since the last row.
    ratios: list[float] = field(default_factory=list)

    def take_turn(self, folder: Path, measure: Callable[[str], float], ours: float) -> None:
        self.swap(folder)
        self.ratios.append(ours / measure(self.grader))
        self.swap(folder)

    @staticmethod
    def swap(folder: Path) -> None:
        for name in MADE:
            own, other, spare = (folder / f"{name}{ending}" for ending in ("", "-other", "-spare"))
            for old, new in ((own, spare), (other, own), (spare, other)):
                if old.exists():
                    old.rename(new)

    def cell(self) -> str:
        ratios, self.ratios = self.ratios, []
        return f"{statistics.median(ratios):.2f}× ({len(ratios)})"


def speed_up(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}× faster" if theirs > ours else f"{ours / theirs:.2f}× its time"


def answers_of(cases: list[Path]) -> list[bytes]:
    return [word for case in cases for word in case.with_suffix(".ans").read_bytes().split()]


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


def own_peak(command: list[str], folder: Path) -> tuple[float, float]:
    """The seconds, and the peak MB of that process without its children."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.002)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed in {folder}")
    return time.perf_counter() - started, peak * 1024 / 1e6


def median(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


@dataclass
class Turn:
    """The seconds for one class, measured one after the other."""

    grader: float
    script: float
    limit: float


@dataclass
class Bench:
    grader: str
    jobs: int
    turns: int
    sizes: list[int]
    baseline_students: int
    rival: Rival | None

    def row(self, work: str, ours: str, baseline: str, ratio: str, limit: str = "") -> None:
        cells(work, ours, baseline, ratio, limit, *([self.rival.cell()] if self.rival else []))

    def class_row(self, work: str, turns: list[Turn], note: str = "") -> None:
        """A ratio is the median of the turns' own, since the machine's speed drifts between them."""
        ours, theirs, limit = (statistics.median(times) for times in zip(*map(astuple, turns)))
        ratios = [turn.script / turn.grader for turn in turns]
        middle = statistics.median(ratios)
        shown = ratios if middle > 1 else [1 / ratio for ratio in ratios]
        spread = f" ({min(shown):.1f}–{max(shown):.1f})" if len(turns) > 1 else ""
        most = statistics.median(turn.script / turn.limit for turn in turns)
        ratio = speed_up(1, middle) + spread
        self.row(work, f"{ours:.1f} s", f"the script: {theirs:.0f} s{note}", ratio, f"{limit:.1f} s, {most:.1f}×")

    def grade(self, folder: Path, *arguments: str, removing: tuple[str, ...] = MADE) -> tuple[float, int]:
        def measure(grader: str) -> tuple[float, int]:
            for made in removing:
                shutil.rmtree(folder / made, ignore_errors=True)
                (folder / made).unlink(missing_ok=True)
            measured = timed([grader, *arguments, "--jobs", str(self.jobs)], folder)
            # In a process of its own, since a child inherits its parent's memory peak.
            timed([sys.executable, "-c", ALL_GET_100], folder)
            return measured

        ours = measure(self.grader)
        if self.rival:
            self.rival.take_turn(folder, lambda grader: measure(grader)[0], ours[0])
        return ours

    def run_built(self, folder: Path) -> tuple[float, int]:
        return self.grade(folder, "run", removing=(".grader/results",))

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
        spawn = ["./spawn", jobs, "./add", *inputs]
        verify = ["verifyproblem", str(package), "-p", "submissions", "-t", "2", "-j", jobs]
        cold = partial(self.grade, folder, "run")
        for build, grade, name, command, runs in (
            ("with the build", cold, "bare spawn and wait", spawn, 9),
            ("already built", partial(self.run_built, folder), "bare spawn and wait", spawn, 9),
            ("with the build", cold, f"`oj test -j {jobs}`", ["oj", "test", "-c", "./add", "-j", jobs], 5),
            ("with the build", cold, f"`verifyproblem -j {jobs}`", verify, 5),
        ):
            # By turns, since the machine's speed drifts.
            pairs = [(grade()[0], timed(command, folder)[0]) for _ in range(runs)]
            ours, theirs = map(statistics.median, zip(*pairs))
            work = f"1,000 trivial C cases, {build}"
            self.row(work, f"{ours:.2f} s", f"{name}: {theirs:.2f} s", speed_up(ours, theirs))

    def big(self, folder: Path) -> None:
        write(folder / "total.c", TOTAL)
        write(
            folder / "problems/total/problem.toml",
            'time_limit = 20\n[interface]\nfunctions = ["void add(int n)", "long total()"]\n',
        )
        for megabytes, count in ((10, 20), (95, 3)):
            shutil.rmtree(folder / "problems/total/tier1", ignore_errors=True)
            for case in range(count):
                path, size, total = folder / f"problems/total/tier1/{case}.in", 0, 0
                write(path, "")
                with path.open("w") as calls, path.with_suffix(".ans").open("w") as answers:
                    while size < megabytes * 1e6:
                        total += 3 * (100 + case)
                        size += calls.write(f"add {100 + case}\n" * 3 + "total\n") + answers.write(f"{total}\n")
            arguments = ["run", "total.c", "--jobs", str(self.jobs)]

            def measure(grader: str, arguments: list[str] = arguments) -> tuple[float, float]:
                return own_peak([grader, *arguments], folder)

            for work in (f"{count} cases of {megabytes} MB of calls", "… again, unchanged"):
                seconds, peak = measure(self.grader)
                if self.rival:
                    self.rival.take_turn(folder, lambda grader: measure(grader)[0], seconds)
                ratio = f"{peak / megabytes:.1f}× its size"
                self.row(work, f"{seconds:.1f} s, {peak:.0f} MB", "the largest case", ratio)

    def script(self, folder: Path, language: Language, students: list[Path]) -> float:
        """The seconds for each student: a build, then a process for each case, with no sandbox or limits."""

        def grade(student: Path) -> None:
            command = language.built(student, BASELINE / language.harness, copy := folder / "script" / student.name)
            for case in INPUTS:
                with case.open() as calls:
                    output = subprocess.run(command, cwd=copy, stdin=calls, capture_output=True, check=True)
                if output.stdout.split() != answers_of([case]):
                    sys.exit(f"the script got {case} wrong")

        shutil.rmtree(folder / "script", ignore_errors=True)
        started = time.perf_counter()
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(grade, students))
        return (time.perf_counter() - started) / len(students)

    def limit(self, folder: Path, language: Language, students: list[Path]) -> float:
        """The seconds for each student of their own code alone, in one process and with its input ready."""

        def built(student: Path) -> Callable[[], float]:
            command = language.built(student, LIMIT / language.limit, copy := folder / "limit" / student.name)
            command[1:1] = language.quickest

            def measure() -> float:
                output = subprocess.run([*command, *INPUTS], cwd=copy, capture_output=True, check=True)
                seconds, *answers = output.stdout.split()
                if answers != answers_of(INPUTS):
                    sys.exit(f"{language.limit} got a wrong answer")
                return float(seconds)

            return measure

        with ThreadPoolExecutor(self.jobs) as pool:
            measures = list(pool.map(built, students[: len(language.sources)]))
            runs = [pool.submit(measures[at % len(measures)]) for at in range(len(students))]
            return statistics.mean(run.result() for run in runs) / self.jobs

    def class_in(self, folder: Path, language: Language) -> None:
        def hand_in(student: int, version: int) -> Path:
            source = language.sources[student % len(language.sources)].read_text()
            header = "#include <bits/stdc++.h>\n" if language.ending == "cpp" and student % 4 < 2 else ""
            path = folder / f"submissions/s{student:04}/BoardGame.{language.ending}"
            write(path, f"{header}{source}\n{language.mark.format(version)}\n")
            return path.parent

        if language.ending == "java":
            timed(["javac", "-d", "classes", *map(str, BOARDGAME.glob("lib/**/*.java"))], folder)
        batch = ("batch", "--problem", "boardgame")
        baselines: list[tuple[float, float]] = []
        for size in sorted(self.sizes):
            work, is_scaled = f"{size} {language.name} hand-ins", self.baseline_students < size
            turns, next_turns, next_ratios = [], [], []
            for _ in range(1 if size > MOST_FOR_TURNS else self.turns):
                students = [hand_in(student, student) for student in range(size)][: self.baseline_students]
                ours, _ = self.grade(folder, *batch)
                baselines.append((self.script(folder, language, students), self.limit(folder, language, students)))
                # A long run is held against those just before and just after it.
                nearest = baselines[-2:] if is_scaled else baselines[-1:]
                script, limit = (statistics.mean(times) * size for times in zip(*nearest))
                turns.append(Turn(ours, script, limit))
                if language.ending == "cpp" and size <= MOST_FOR_TURNS:
                    for student in range(size):
                        hand_in(student, -1 - student)
                    next_turns.append(replace(turns[-1], grader=self.grade(folder, *batch, removing=())[0]))
                    next_ratios += [self.rival.ratios.pop()] if self.rival else []
            self.class_row(work, turns, f", scaled from {self.baseline_students}" if is_scaled else "")
            if next_turns:
                if self.rival:
                    self.rival.ratios = next_ratios
                self.class_row(f"… {size} others, with the cache of those", next_turns)
        again = median(lambda: self.grade(folder, *batch, removing=())[0], 5)
        self.row("… again, unchanged", f"{again:.2f} s", "the first run", f"{ours / again:.0f}× faster")
        hand_in(0, max(self.sizes))
        changed, _ = self.grade(folder, *batch, removing=())
        self.row("… with one changed", f"{changed:.2f} s", "the first run", f"{ours / changed:.0f}× faster")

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

        ours = median(lambda: self.grade(folder, "batch")[0], self.turns)
        timed_students = min(self.baseline_students, SUITE_STUDENTS)
        started = time.perf_counter()
        with ThreadPoolExecutor(self.jobs) as pool:
            list(pool.map(grade, range(timed_students)))
        theirs = (time.perf_counter() - started) * SUITE_STUDENTS / timed_students
        scaled = f", scaled from {timed_students}" if timed_students < SUITE_STUDENTS else ""
        work = f"{SUITE_STUDENTS} hand-ins, 30 tests in {suite.name}"
        self.row(work, f"{ours:.1f} s", f"the script: {theirs:.1f} s{scaled}", speed_up(ours, theirs))

    def notebooks(self, folder: Path) -> None:
        notebooks.write(folder / "problems/hw/suite", None)
        for student in range(SUITE_STUDENTS):
            notebooks.write(folder / f"submissions/s{student:04}", student)
        ours = median(lambda: self.grade(folder, "batch")[0], self.turns)
        theirs = notebooks.time_nbgrader(folder, SUITE_STUDENTS, self.jobs)
        baseline = f"`nbgrader autograde`, {self.jobs} at a time: {theirs:.1f} s"
        self.row(f"{SUITE_STUDENTS} notebooks that import pandas", f"{ours:.1f} s", baseline, speed_up(ours, theirs))

    def timeouts(self, folder: Path) -> None:
        for case in range(LOOP_CASES):
            for ending in ("in", "ans"):
                write(folder / f"problems/loop/tier1/{case}.{ending}", f"{case}\n")
        for language, (name, source) in LOOPS.items():
            write(folder / name, source)
            for made in MADE[:2]:
                shutil.rmtree(folder / made, ignore_errors=True)
            started = time.perf_counter()
            command = [self.grader, "run", name, "--all-cases", "--jobs", str(self.jobs)]
            subprocess.run(command, cwd=folder, capture_output=True, check=False)
            ours, limit = time.perf_counter() - started, LOOP_CASES * 2 / self.jobs
            (tier,) = json.loads((folder / "reports/report.json").read_text())["results"][0]["tiers"]
            if sum("most of the time went to" in case["message"] for case in tier["cases"]) != LOOP_CASES:
                sys.exit(f"not every case of {name} timed out with a hint")
            work, baseline = f"an endless loop on {LOOP_CASES} cases, in {language}", f"the time limits: {limit:.0f} s"
            cells(work, f"{ours:.1f} s", baseline, speed_up(ours, limit), "", *([""] if self.rival else []))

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
        self.row(work, f"{large:.2f} s, {peak} MiB", f"200 students: {small:.2f} s", f"{large / small:.1f}× its time")

    def references(self, folder: Path) -> None:
        first, _ = self.grade(folder, "run")
        again = median(lambda: self.run_built(folder)[0], 9)
        report = json.loads((folder / "reports/report.json").read_text())
        work = f"`grader run`, all {sum(len(result['tiers']) for result in report['results'])} tiers, builds cached"
        self.row(work, f"{again:.2f} s", f"nothing cached: {first:.2f} s", f"{first / again:.1f}× faster")


def main() -> None:
    rows = ["references", "cases", "big", *LANGUAGES, *SUITES, "notebooks", "timeouts", "scale"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grader", type=Path, default=ROOT / "target/release/grader")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--students", type=int, nargs="+", default=[24, 200])
    parser.add_argument("--baseline-students", type=int, default=24, help="time the script on this many, and scale")
    parser.add_argument("--turns", type=int, default=3, help="for the classes of up to 24")
    parser.add_argument("--against", type=Path, help="another build of the grader, such as the last release")
    parser.add_argument("--only", nargs="+", choices=rows, default=rows)
    options = parser.parse_args()
    grader = str(options.grader.resolve())
    rival = Rival(str(options.against.resolve())) if options.against else None
    bench = Bench(grader, options.jobs, options.turns, options.students, options.baseline_students, rival)
    header = ["Work", "grader", "Baseline", "Ratio", "Limit", *(["Of the other's time (turns)"] if rival else [])]
    cells(*header)
    cells(*["---"] * len(header))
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
