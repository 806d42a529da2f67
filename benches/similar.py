"""Measures `grader similar`, and prints the tables of docs/internals/benchmarks.md. copydetect is the baseline.

`speed` makes up its own classes. `ir-plag FOLDER` and `conplag FOLDER` read those labelled sets, as their makers
publish them; each task or problem is run as one class.
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import shutil
import tempfile
from pathlib import Path

from speed import ROOT, cells, timed, write

# Two hand-ins, and whether one is a copy of the other.
Label = tuple[str, str, bool]
LINES = 300
# They come to about 9 tokens a line. The Java of the two labelled sets has 5 to 6.
STATEMENTS = [
    "total += {0};",
    "count = {0};",
    "seen.add({0});",
    "\n// The next step.",
    "\nint spare = {0};",
    "if ({0} > count) {{\n    total = {1};\n}}",
    "for (int i = 0; i < items.length; i++) {{\n    count += items[i] * ({0});\n}}",
    "while (total < {0}) {{\n    total++;\n}}",
    "items[Math.abs({0}) % items.length] = {1};",
]
TERMS = ["total", "count", "items.length", "items[0]", "seen.size()", "Math.max(total, count)", "1", "2"]


def hand_in(seed: int) -> str:
    draw = random.Random(seed)

    def value() -> str:
        return f"{draw.choice(TERMS)} {draw.choice('+-*/%')} {draw.choice(TERMS)}"

    methods = range(LINES // 20)
    lines = ["import java.util.*;", "public class Main {"]
    for method in methods:
        lines += [f"    static int step{method}(int[] items, List<Integer> seen) {{"]
        lines += ["        int total = 0, count = 0;"]
        body: list[str] = []
        while len(body) < 15:
            body += draw.choice(STATEMENTS).format(value(), value()).split("\n")
        lines += ["        " + line for line in body]
        lines += ["        return total;", "    }"]
    lines += ["    public static void main(String[] args) {"]
    lines += [f"        System.out.println(step{method}(new int[9], new ArrayList<>()));" for method in methods]
    return "\n".join([*lines, "    }", "}", ""])


def speed(grader: str) -> None:
    cells("Work", "grader", "Baseline", "Ratio")
    cells(*["---"] * 4)
    measured = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for students in (200, 2000):
            for student in range(students):
                # The last is a renamed copy of the first.
                text = hand_in(student) if student < students - 1 else hand_in(0).replace("total", "sum")
                write(folder / f"class{students}/s{student:04}/Main.java", text)
            command = [grader, "similar", f"class{students}", "--problem", "boardgame"]
            measured[students] = sorted(timed(command, folder) for _ in range(3))[1]
            pairs = json.loads((folder / "reports/similar.json").read_text())["pairs"]
            assert [pair["students"] for pair in pairs if pair["flagged"]] == [["s0000", f"s{students - 1:04}"]]
        theirs, _ = timed(["copydetect", "-t", "class200", "-e", "java", "-d", "0.9", "-a"], folder)
    (small, _), (large, peak) = measured.values()
    work = f"200 hand-ins of {LINES} lines"
    cells(work, f"{small:.2f} s", f"copydetect: {theirs:.1f} s", f"{theirs / small:.0f}× faster")
    cells("2,000 of them", f"{large:.1f} s, {peak} MiB", "200 of them", f"{large / small:.1f}× its time")


def ir_plag(folder: Path) -> list[tuple[dict[str, Path], list[Label]]]:
    """Each task's original against all its other files."""
    classes = []
    for task in sorted(folder.glob("case-*")):
        files = {"-".join(path.relative_to(task).parts[:-1]): path for path in task.rglob("*.java")}
        labels = [("original", name, name.startswith("plagiarized")) for name in files if name != "original"]
        classes.append((files, labels))
    return classes


def conplag(folder: Path) -> list[tuple[dict[str, Path], list[Label]]]:
    """Its first version, in which the solutions still have their templates."""
    classes: dict[str, tuple[dict[str, Path], list[Label]]] = {}
    with (folder / "labels.csv").open() as sheet:
        for label in csv.DictReader(sheet):
            files, labels = classes.setdefault(label["problem"], ({}, []))
            first, second = label["sub1"], label["sub2"]
            files.update({name: folder / f"version_1/{first}_{second}/{name}.java" for name in (first, second)})
            labels.append((first, second, label["verdict"] == "1"))
    return list(classes.values())


def quality(grader: str, classes: list[tuple[dict[str, Path], list[Label]]]) -> None:
    scored = []
    for files, labels in classes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for student, path in files.items():
                (folder / "class" / student).mkdir(parents=True)
                shutil.copy(path, folder / "class" / student)
            timed([grader, "similar", "class", "--all-files", "--min", "0"], folder)
            pairs = json.loads((folder / "reports/similar.json").read_text())["pairs"]
        found = {frozenset(pair["students"]): pair for pair in pairs}
        scored += [(found[frozenset((first, second))], is_copy) for first, second, is_copy in labels]
    copies, others = ([pair for pair, is_copy in scored if is_copy == wanted] for wanted in (True, False))
    gaps = [copy["similarity"] - other["similarity"] for copy in copies for other in others]
    area = sum((gap > 0) + (gap == 0) / 2 for gap in gaps) / len(gaps)
    flagged = [f"{sum(pair['flagged'] for pair in pairs)} of {len(pairs)}" for pairs in (copies, others)]
    cells("AUC", "Copies flagged", "Others flagged")
    cells(f"{area:.3f}", *flagged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "ir-plag", "conplag"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--grader", type=Path, default=ROOT / "target/release/grader")
    options = parser.parse_args()
    grader = str(options.grader.resolve())
    if options.what == "speed":
        speed(grader)
    else:
        quality(grader, (ir_plag if options.what == "ir-plag" else conplag)(options.folder))


if __name__ == "__main__":
    main()
